"""Sending batches out and taking them back."""

import csv
from decimal import Decimal

import polars as pl
import pytest

from corpusal.errors import BudgetError, InputError, UsageError

SOURCES = ["Open the door", "Close the window", "Wait for me", "Read this book", "Sing a song"]
TARGETS = ["Abre la puerta", "Cierra la ventana", "Espérame", "Lee este libro", "Canta algo"]
HEADER = "id\tsource\ttarget"


def row(id, target=None):
    return f"{id}\t{SOURCES[id - 1]}\t{TARGETS[id - 1] if target is None else target}"


def targets(project):
    return dict(project.sql("SELECT id, target FROM sentences WHERE target IS NOT NULL").rows())


def reasons(result):
    return {skip.reason: skip.lines for skip in result.skipped}


def test_a_batch_comes_back_in_pieces_and_is_corrected(sent, write):
    assert sent.batch().state == "sent"
    first = write("1.tsv", [HEADER, row(1), row(2, "Cierra"), row(3, "")])
    assert sent.import_translations(first, dry_run=True).accepted == 2
    assert targets(sent) == {}
    result = sent.import_translations(first)
    assert (result.words, result.batches[0].state) == (6, "partly returned")
    assert sent.import_translations(first).action is None

    result = sent.import_translations(write("2.tsv", [HEADER, row(1), row(2), row(3), row(4)]))
    assert (result.accepted, result.corrected, result.unchanged, result.words) == (2, 1, 1, 6)
    assert sent.import_translations(first).action is None  # an old file undoes no correction
    assert targets(sent) == dict(enumerate(TARGETS[:4], 1))
    versions = sent.sql("SELECT target FROM translations WHERE sentence_id = 2 ORDER BY version")
    assert versions["target"].to_list() == ["Cierra", "Cierra la ventana"]
    assert (sent.batch().state, sent.invoice()[0].accepted_cost) == ("closed", Decimal("1.2"))

    sent.undo(result.action)
    assert (targets(sent), sent.batch().pending) == ({1: TARGETS[0], 2: "Cierra"}, 2)


def test_an_edited_return_is_matched_by_id_and_source(sent, write):
    lines = [
        "note\tid\tsource\ttarget",
        f"ok\t4.0\t{SOURCES[3]}\t{TARGETS[3]}",
        f"\t\t{SOURCES[0]}\t{TARGETS[0]}",
        "\t2\tClose the big window\tCierra la ventana grande",
        "\t977\tFrom elsewhere\tDe otro sitio",
        f"\t{row(5)}",
        f"\t{row(3, SOURCES[2])}",
    ]
    result = sent.import_translations(write("back.tsv", lines))
    assert targets(sent) == {1: TARGETS[0], 4: TARGETS[3]}
    assert reasons(result) == {
        "source differs from the one with this id": (4,),
        "id not in this project": (5,),
        "not in any batch": (6,),
    }
    assert [(q.line, q.problem) for q in result.queries if q.status == "held"] == [
        (7, "copied source")
    ]
    assert sent.import_translations(write("back.tsv", lines), accept_copies=True).accepted == 1


def test_a_sentence_translated_twice_in_one_file_is_billed_once(sent, write):
    result = sent.import_translations(write("b.tsv", [HEADER, row(1, "Abre"), row(1), row(1)]))
    assert (result.accepted, result.corrected, result.unchanged, result.words) == (1, 1, 1, 3)
    assert targets(sent) == {1: TARGETS[0]}
    assert "twice" in result.queries[0].problem


@pytest.mark.parametrize("extension", ["tsv", "csv", "jsonl", "parquet", "tsv.gz", "xlsx", "xlf"])
def test_formula_like_text_survives_the_round_trip(project, write, tmp_path, extension):
    sources = ["=Total", "-5% today", "@home", "'Tis late", 'He said "go", [sic] <b> & left']
    project.add_pool(write("u.en", sources), write("u.es", [f"{s} ñ" for s in sources]))
    project.select(sentences=5)
    project.import_translations(project.fill(tmp_path / f"back.{extension}").files[0])
    assert targets(project) == {id: f"{source} ñ" for id, source in enumerate(sources, 1)}


def test_plain_text_comes_back_by_its_source_or_its_order(sent, write, tmp_path):
    (exported,) = sent.export(tmp_path / "batch.en").files
    order = [SOURCES.index(line) for line in exported.read_text().splitlines()]
    back = write("back.es", [TARGETS[i] for i in order])
    with pytest.raises(InputError, match="neither ids nor sources"):
        sent.import_translations(back)
    with pytest.raises(InputError, match="3 lines, but batch 1 has 4"):
        sent.import_translations(write("short.es", TARGETS[:3]), batch=1)
    back.write_text(back.read_text() + "\n")  # a last blank line
    assert sent.import_translations(back, batch=1).accepted == 4
    assert sent.import_translations(exported, back).unchanged == 4
    assert targets(sent) == dict(enumerate(TARGETS[:4], 1))


def test_cancelling_frees_what_is_out_and_a_late_return_is_not_bought_again(sent, write):
    sent.import_translations(write("1.tsv", [HEADER, row(1)]))
    assert sent.cancel(1).words == 3
    assert sent.status().pool.sentences == 4
    assert sent.select(sentences=9).sentences == 4
    assert sent.import_translations(write("late.tsv", [HEADER, row(2)]), batch=1).held == 1
    assert [batch.words for batch in sent.batches()] == [3, 12]
    sent.accept([2])
    assert [batch.words for batch in sent.batches()] == [6, 9]
    assert sent.selections(2).filter(sentence_id=2)["state"].item() == "withdrawn"


@pytest.mark.parametrize("strategy", ["coverage", "sss"])
def test_rejected_sentences_are_replaced_and_never_offered_again(project, write, strategy):
    project.add_pool(write("u.en", SOURCES))
    project.select(strategy, words=6)
    first = project.selections()["sentence_id"][0]
    with pytest.raises(UsageError, match="id 99"):
        project.reject(1, [first, 99])
    assert project.reject(1, [first]).words == 6
    assert project.selections()["state"].to_list() == ["rejected", "pending", "pending"]
    assert project.select(strategy, words=99).sentences == 2


def test_a_batch_is_split_between_vendors_and_invoiced(project, write, tmp_path):
    project.add_pool(write("u.en", SOURCES[:4]), write("u.es", TARGETS[:4]))
    project.select(money="1.50")
    with pytest.raises(BudgetError, match=r"over its 1\.50"):
        project.split_batch(1, {"north": "0.2", "south": None})
    project.split_batch(1, {"north": "0.08", "south": "0.2"}, shares=[75, 25])
    (quote,) = project.export(tmp_path / "south.tsv", vendor="south").quotes
    assert (quote.vendor, quote.words, quote.cost) == ("south", 3, Decimal("0.6"))
    assert "export --batch 1 --vendor north" in project.status().next_step.command
    back = project.fill(tmp_path / "back.tsv").files[0]
    assert project.import_translations(back, vendor="south").accepted == 1
    assert [(n.vendor, n.quoted_cost, n.accepted_cost) for n in project.invoice()] == [
        ("north", Decimal("0.72"), 0),
        ("south", Decimal("0.6"), Decimal("0.6")),
    ]
    assert project.sql("SELECT vendor FROM translations").item() == "south"


def test_a_refill_goes_to_the_vendor_who_has_just_lost_a_sentence(project, write):
    project.add_pool(write("u.en", SOURCES))
    project.select(sentences=2)
    project.split_batch(1, {"north": "0.1", "south": "0.1"})
    first, second = project.selections()["sentence_id"]
    project.reject(1, [second])
    project.reject(1, [first])
    assert project.selections()["vendor"].to_list() == ["north", "south", "south", "north"]


def test_the_target_of_two_aligned_files_is_known_as_added(project, write):
    project.add_labeled(write("questions.en", SOURCES), target := write("answers.es", TARGETS))
    assert project.remove(target, with_translations=True) == len(SOURCES)


def test_a_bought_test_set_is_never_trained_on(project, write, tmp_path):
    project.add_pool(write("u.en", [*SOURCES, "open the door!"]), write("u.es", [*TARGETS, "abre"]))
    project.select(sentences=1, purpose="test", name="client", where="id = 1")
    assert project.select(sentences=9, near_copies=True).sentences == 4
    for batch in (1, 2):
        project.import_translations(project.fill(tmp_path / "b.tsv", batch=batch).files[0])
    test_set = project.sql("SELECT name, source, target FROM test_sets").rows()
    assert test_set == [("client", SOURCES[0], TARGETS[0])]
    project.export(tmp_path / "train.tsv", labeled=True)
    assert "door" not in (tmp_path / "train.tsv").read_text()


def test_queries_go_back_as_a_file_that_imports(sent, write, tmp_path):
    back = write("b.tsv", [HEADER, row(1, "Abre {0} puertas"), row(2), row(3, "")])
    result = sent.import_translations(back, strict=True, queries=tmp_path / "q.csv")
    assert result.accepted == 1
    with (tmp_path / "q.csv").open(encoding="utf-8-sig") as file:
        queries = list(csv.DictReader(file))
    assert [(q["id"], q["query"]) for q in queries] == [("1", "placeholders differ ({0} is new)")]
    assert sent.import_translations(tmp_path / "q.csv").held == 1
    mended = (tmp_path / "q.csv").read_text("utf-8-sig").replace("{0} puertas", "la puerta")
    assert sent.import_translations(write("mended.csv", mended)).accepted == 1
    assert sent.returns([1]).filter(pl.col("target").is_not_null())["status"].to_list() == [
        "replaced",
        "accepted",
    ]


def test_exports_of_ranges_and_recent_pairs(sent, write, tmp_path):
    sent.add_labeled(write("l.tsv", ["Good day\tBuen día"]))
    sent.import_translations(write("1.tsv", [HEADER, row(1)]))
    sent.select(sentences=1)

    def exported(**arguments):
        (file,) = sent.export(tmp_path / "x.parquet", **arguments).files
        return sorted(pl.read_parquet(file)["id"])

    assert exported() == exported(since=2) == [5]
    assert exported(batch=[1, 2]) == [1, 2, 3, 4, 5]
    assert exported(batch=1, pending_only=True) == [2, 3, 4]
    assert exported(labeled=True) == exported(labeled=True, since="2020-01-01") == [1, 6]
    assert exported(labeled=True, since=1) == [1]


def test_paid_work_is_not_lost_by_a_slip(sent, write, tmp_path):
    back = write("back.tsv", [HEADER, row(1), row(2, "")])
    sent.import_translations(back)
    assert sent.add_pool(tmp_path / "u.en", tmp_path / "u.es").action is None
    with pytest.raises(UsageError, match="corpusal undo 4"):
        sent.undo()
    with pytest.raises(UsageError, match="--with-translations"):
        sent.remove(back)
    assert targets(sent) == {1: TARGETS[0]}


def test_what_a_user_turned_down_stays_out(project, write, tmp_path):
    project.add_pool(write("u.en", ["Secret plan", "Buy pills 1", "Buy pills 2", "12 34", "Fine"]))
    project.exclude("id IN (1, 4)")
    project.restore("id = 4")
    project.select(sentences=1)
    project.export(tmp_path / "out.tsv", with_context=True)
    assert "Secret" not in (tmp_path / "out.tsv").read_text()
    project.reject(1, [2])
    assert project.selections()["source"].to_list() == ["Buy pills 1", "Fine"]
    assert project.status().flags == {"excluded by hand": 1, "no letters": 1, "rejected": 1}


def test_a_failed_export_sends_nothing(project, write, tmp_path):
    project.add_pool(write("u.en", SOURCES))
    project.select(sentences=1)
    with pytest.raises(InputError):
        project.export(write("a-file", "") / "out.tsv")
    assert project.batch().state == "draft"
