import gzip
import itertools
import unicodedata

import polars as pl
import pytest

from corpusal import Project
from corpusal.errors import InputError, UsageError
from corpusal.runtime import progress

pytestmark = pytest.mark.slow


def pairs(project):
    return project.sql("SELECT source, target FROM sentences ORDER BY id").rows()


def states(project):
    return dict(project.sql("SELECT source, state FROM sentences").rows())


def counts(project, ngram):
    return project.sql("SELECT pool, labeled FROM ngram_counts WHERE ngram = ?", [ngram]).row(0)


@pytest.mark.parametrize("stray", ["\r", "\u2028", "\x85", "\x0b"])
def test_a_stray_line_break_is_a_space(project, write, stray):
    project.add_labeled(write("a.en", f"one{stray}half\ntwo\n"), write("a.es", "eins\nzwei\n"))
    assert pairs(project) == [("one half", "eins"), ("two", "zwei")]


def test_a_blank_side_is_reported_and_shifts_nothing(project, write):
    (added,) = project.add_labeled(write("a.en", "a\n\nc\n"), write("a.es", "x\ny\nz\n")).files
    assert pairs(project) == [("a", "x"), ("c", "z")]
    assert (added.read, added.kept) == (3, 2)
    assert [(skip.reason, skip.lines) for skip in added.skipped] == [("blank source", (2,))]


def test_a_refused_file_changes_nothing(project, write):
    whole = gzip.compress("".join(f"Sentence {n:x} here\n" for n in range(9000)).encode())
    attempts = [
        ((write("a.en", "a\nb\nc\n"), write("a.es", "x\ny\n")), "3.*2"),
        ((write("cut.txt.gz", whole[: len(whole) // 2]),), "cut.txt.gz"),
        ((write("empty.txt", "\n\n"),), "no sentences"),
        ((project.folder / "absent.txt",), "absent.txt"),
    ]
    for files, message in attempts:
        with pytest.raises(InputError, match=message):
            project.add_pool(*files)
    assert (pairs(project), project.history()) == ([], [])
    assert not list((project.folder / "cache").iterdir())


def test_quotes_in_tsv_and_semicolons_in_text(project, write):
    project.add_labeled(write("q.tsv", '"Go away\tVete\nStay\tQuédate\nNow," he said\tAhora\n'))
    project.add_pool(write("p.txt", "Open the door\nClose it\nWait; then go\n"))
    assert [source for source, _ in pairs(project)] == [
        *('"Go away', "Stay", 'Now," he said', "Open the door", "Close it", "Wait; then go")
    ]


def test_the_same_text_again_changes_nothing_however_it_was_saved(project, write):
    first = project.add_labeled(write("a.tsv", "source\ttarget\nCafé now\tCafé ya\n"))
    saved = unicodedata.normalize("NFD", "Title;\r\nEnglish;ES\r\n;\r\nCafé  now;Café ya\r\n")
    again = project.add_labeled(write("b.csv", saved.encode("utf-16")))
    assert (again.action, again.files[0].already_added) == (None, first.action)
    assert counts(project, "café") == (0, 1)


def test_counts_follow_the_files(project, write):
    project.add_pool(write("u.en", ["Click here"] * 500 + ["Click there"]))
    assert counts(project, "click") == (501, 0)
    project.select(sentences=1)
    assert counts(project, "click") == (1, 1)
    assert project.sql("SELECT copies, state FROM sentences WHERE id = 1").row(0) == (
        500,
        "pending",
    )


def test_alternative_translations_are_all_kept(project, write, tmp_path):
    project.add_labeled(write("l.tsv", ["Go on\tSigue", "Go on\tSiga", "Go on\tSigue"]))
    assert project.sql("SELECT version, target FROM translations").rows() == [
        (1, "Sigue"),
        (2, "Siga"),
    ]
    assert counts(project, "go on") == (0, 3)
    assert project.export(tmp_path / "out.tsv", labeled=True).sentences == 2


def test_a_hidden_reference_shows_in_no_view(project, write):
    project.add_pool(write("u.en", ["Open it", "Shut it"]), write("u.es", ["SECRET", "SECRET"]))
    project.select(sentences=1)
    assert not any("SECRET" in str(project.sql(f"FROM {view}").rows()) for view in project.views())


def test_junk_is_never_bought_until_restored(project, write):
    project.add_pool(write("u.txt", ["https://example.org", "1 2 3", "Real words"]))
    assert project.status().flags == {"URL": 1, "no letters": 1}
    assert project.select(words=99).sentences == 1
    assert project.restore("flag = 'URL'") == 1
    assert project.exclude("source = 'Real words'", reason="private") == 1
    assert project.selections(1)["source", "state"].rows() == [
        ("Real words", "withdrawn"),
        ("https://example.org", "pending"),  # in its place
    ]


@pytest.mark.parametrize("order", list(itertools.permutations(["test", "labeled", "pool"])))
def test_test_text_is_neither_bought_nor_trained_on(project, write, tmp_path, order):
    files = {
        "test": ["The door is open.\tLa puerta está abierta."],
        "labeled": ["the door is  open\tla puerta", "Keep me\tGuárdame"],
        "pool": ["THE DOOR, is open\t", "Buy me\t"],
    }
    for role in order:
        getattr(project, f"add_{role}")(write(f"{role}.tsv", ["source\ttarget", *files[role]]))
        if role == "pool":
            project.select(words=99, near_copies=True)
    assert project.restore("true") == 0
    project.export(tmp_path / "batch.tsv")
    project.export(tmp_path / "train.tsv", labeled=True)
    assert "door" not in (tmp_path / "batch.tsv").read_text().lower()
    assert (tmp_path / "train.tsv").read_text().splitlines()[1].endswith("\tKeep me\tGuárdame")
    assert project.sql("FROM ngram_counts WHERE ngram = 'door'").is_empty()


def test_a_test_set_keeps_its_order_repeats_and_blanks(project, write):
    sources, targets = ["B b", "A a", "", "B b", "123"], ["b", "a", "x", "", "123"]
    project.add_test(write("t.en", sources), write("t.es", targets), name="news")
    project.add_test(write("o.en", sources[:2]), write("o.es", targets[:2]))
    query = "SELECT source, target FROM test_sets WHERE name = 'news' ORDER BY position"
    assert project.sql(query).rows() == list(zip(sources, targets, strict=True))
    assert [(s.name, s.sentences) for s in project.status().sets] == [("news", 5), ("test", 2)]
    with pytest.raises(UsageError, match="named news already"):
        project.add_test(write("n.tsv", ["New one\tNueva"]), name="news")


def test_a_corpus_is_split_by_seed_without_leakage(tmp_path, write):
    lines = [f"Sentence w{n % 170}{'.!'[n // 170]}\tFrase {n}" for n in range(200)]
    corpus = write("all.tsv", ["source\ttarget", *lines])

    def split(name, seed):
        project = Project.create(tmp_path / name, source="en", target="es")
        sizes = {"labeled": "10%", "pool": "45%", "dev": 15, "test": 20}
        (added,) = project.add_corpus(corpus, **sizes, seed=seed).files
        assert added.read == added.kept + sum(skip.count for skip in added.skipped) == 200
        assert (added.parts["dev"], added.parts["test"]) == (15, 20)
        assert added.parts["labeled"] in (20, 21)
        assert added.parts["labeled"] + added.parts["pool"] in (110, 111)
        return states(project)

    first = split("a", 1)
    assert all(first.get(source[:-1] + ".", state) == state for source, state in first.items())
    assert "excluded" not in first.values()
    assert first == split("b", 1) != split("c", 2)


def test_holdout_takes_pairs_out_of_training_until_undone(project, write):
    added = project.add_labeled(write("l.tsv", [f"Line w{n}\tLínea {n}" for n in range(20)]))
    project.holdout(dev=3, test="25%")
    assert (project.status().labeled.sentences, counts(project, "line")) == (12, (0, 12))
    with pytest.raises(UsageError, match="corpusal undo 2"):
        project.undo(added.action)
    with pytest.raises(UsageError, match="too few"):
        project.holdout(test=12)
    project.undo()
    assert (project.status().sets, counts(project, "line")) == ((), (0, 20))


def test_undo_restores_the_counts_and_ids_are_not_reused(project, write):
    project.add_pool(write("a.txt", ["Shared line", "Old line"]))
    before = project.sql("FROM ngram_counts ORDER BY ALL").rows()
    project.add_pool(write("b.txt", ["Shared line", "New line"]))
    project.select(sentences=1, where="source = 'New line'")
    with pytest.raises(UsageError, match="batch cancel 1"):
        project.undo()
    project.cancel(1)
    project.undo()
    assert project.sql("FROM ngram_counts ORDER BY ALL").rows() == before
    project.add_pool(write("b.txt", ["Shared line", "New line"]))
    assert project.sql("SELECT id FROM sentences WHERE source = 'New line'").item() == 4


def test_remove_leaves_no_trace_in_the_file(project, write, tmp_path):
    project.add_pool(write("keep.txt", ["Public words"]))
    secret = write("client/secret.txt", ["Zyzzyva merger"])
    project.add_pool(secret)
    batch = project.select(sentences=1, where="id = 2")
    project.enter_translations({2: "Fusión Qwrtp"})
    with pytest.raises(UsageError, match="--with-translations"):
        project.remove("secret.txt")
    assert project.remove(secret.parent, with_translations=True) == 1
    stored = (project.folder / "corpusal.duckdb").read_bytes().lower()
    assert b"public" in stored
    assert b"zyzzyva" not in stored
    assert b"qwrtp" not in stored
    assert project.batch().cost == batch.cost
    project.add_pool(write("more.txt", ["Public merger"]))
    assert (counts(project, "public"), counts(project, "merger")) == ((2, 0), (1, 0))


def test_a_folder_of_paragraphs_keeps_documents_and_neighbours(project, write, tmp_path):
    write("docs/a.txt", ["Mr. Ruiz came. He sat down.", "Then he left."])
    write("docs/sub/b.txt", ["Another file starts."])
    assert len(project.add_pool(tmp_path / "docs", split_sentences=True).files) == 2
    places = project.sql(
        "SELECT origin, position, line FROM pool_lines ORDER BY sentence_id"
    ).rows()
    assert places[1:] == [("docs/a.txt", 2, 1), ("docs/a.txt", 3, 2), ("docs/sub/b.txt", 1, 1)]
    project.select(sentences=9, where="id IN (2, 3)")
    project.export(tmp_path / "out.tsv", with_context=True)
    exported = pl.read_csv(tmp_path / "out.tsv", separator="\t")
    assert sorted(exported["before", "source", "after"].rows()) == [
        ("He sat down.", "Then he left.", None),
        ("Mr. Ruiz came.", "He sat down.", "Then he left."),
    ]
    assert project.add_pool(tmp_path / "docs" / "*.txt", split_sentences=True).action is None
    with pytest.raises(UsageError, match="split otherwise"):
        project.add_pool(write("copy.txt", (tmp_path / "docs" / "a.txt").read_text()))
    assert project.add_pool(tmp_path / "docs" / "a.txt").files[0].replaces == ("docs/a.txt",)


def test_paragraphs_are_pointed_out(project, write):
    notes = []
    watcher = progress.Watcher()
    watcher.noted = notes.append
    with progress.watching(watcher):
        project.add_pool(write("p.txt", ["This sentence is one of several here. " * 4]))
    assert any("--split-sentences" in note for note in notes)


def test_language_identification_is_asked_for(project, write):
    text = [
        "The committee will meet again next week.",
        "Le comité se réunira la semaine prochaine.",
    ]
    project.add_pool(write("u.txt", [*text, "Madrid"]), check_language=True)
    assert project.sql("SELECT flag FROM sentences ORDER BY id")["flag"].to_list() == [
        *(None, "another language", None)
    ]


def test_chinese_is_billed_and_counted_by_character(tmp_path, write):
    project = Project.create(tmp_path / "zh", source="zh", target="en")
    project.add_pool(write("u.txt", ["我今天想喝茶。"]))
    assert (project.status().pool.words, counts(project, "想 喝 茶")) == (7, (1, 0))
