"""The strategies in a real project, on word vectors that the test can average for itself."""

import gzip
import shutil
from pathlib import Path

import numpy as np
import pytest

from corpusal import Project
from corpusal.embeddings import neighbours
from corpusal.errors import CancelledError, InputError, ProjectError, UsageError
from corpusal.runtime.progress import Watcher, watching
from corpusal.selection import stored_vectors
from corpusal.store.embeddings import VectorStore

pytestmark = pytest.mark.slow

WORDS = [f"{a}{b}{c}" for a in "bdklmnst" for b in "aeiou" for c in "lnr"]
RANDOM = np.random.default_rng(0)
TABLE = dict(zip(WORDS, RANDOM.standard_normal((len(WORDS), 12)).round(3), strict=True))
TEXTS = [" ".join(RANDOM.choice(WORDS, RANDOM.integers(3, 9))) for _ in range(260)]
LABELED, LATER, POOL = TEXTS[:40], TEXTS[40:60], TEXTS[60:]


def vec_lines(width=12):
    return [" ".join([word, *map(str, vector[:width])]) for word, vector in TABLE.items()]


def add_labeled(project, write, texts, name):
    return project.add_labeled(
        write(f"{name}.en", texts), write(f"{name}.es", map(str.upper, texts))
    )


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    for name, lines in (("l.en", LABELED), ("l.es", map(str.upper, LABELED)), ("u.en", POOL)):
        (folder / name).write_text("\n".join(lines))
    project = Project.create(folder / "project", source="en", target="es")
    project.add_labeled(folder / "l.en", folder / "l.es")
    project.add_pool(folder / "u.en")
    return project.folder


@pytest.fixture
def project(template, tmp_path):
    return Project(shutil.copytree(template, tmp_path / "project"))


@pytest.fixture
def empty(tmp_path):
    return Project.create(tmp_path / "empty", source="en", target="es")


@pytest.fixture
def options(write):
    return {"vectors": str(write("words.vec", vec_lines()))}


def means(texts):
    vectors = np.array([np.mean([TABLE[word] for word in text.split()], axis=0) for text in texts])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def sources(project, states):
    query = "SELECT source FROM sentences WHERE list_contains(?, state) ORDER BY id"
    return project.sql(query, [states])["source"].to_list()


def picks(project, batch):
    return project.selections(batch.batch)["source"].to_list()


def assert_scores_equal_brute_force(project, options):
    scored = project.score("ss-bow", options=options)
    query = (
        "SELECT score FROM scores WHERE iteration = ? AND strategy = 'ss-bow' ORDER BY sentence_id"
    )
    pool, owned = (means(sources(project, states)) for states in (["pool"], ["labeled", "pending"]))
    scores = project.sql(query, [scored.iteration])["score"]
    np.testing.assert_allclose(scores, 1 - (pool @ owned.T).max(axis=1), atol=1e-5, rtol=0)


def test_scores_stay_right_as_batches_and_files_come_and_go(project, write, options):
    first = project.select("ss-bow", sentences=30, options=options)
    assert_scores_equal_brute_force(project, options)
    returned = ["id\tsource\ttarget"] + [
        f"{row['sentence_id']}\t{row['source']}\t{row['source'][::-1]}"
        for row in project.selections(first.batch).to_dicts()
    ]
    project.export(project.folder / "sent.tsv")
    steps = [
        lambda: project.cancel(first.batch),
        lambda: (project.import_translations(write("late.tsv", returned)), project.accept()),
        lambda: project.undo(project.history()[-2].id),
        lambda: add_labeled(project, write, LATER + POOL[:9], "more"),
        project.undo,
    ]
    for step in steps:
        step()
        assert_scores_equal_brute_force(project, options)
    once_each = "SELECT count(*) = count(DISTINCT sentence_id) FROM embeddings"
    assert project.sql(once_each).item()
    assert project.embeddings()[0].sentences == len(LABELED + POOL)  # undoing took the others


def test_each_arm_of_a_simulation_searches_its_own_labeled_set(project, write, options):
    project.add_test(write("test.en", ["never seen"]), write("test.es", ["nunca visto"]))
    arms = ",".join(f"{name}:vectors={options['vectors']}" for name in ("coreset", "ss-bow"))
    project.simulate(strategies=arms, sentences=10, rounds=2, train=False)
    query = "SELECT source FROM selections WHERE strategy = 'ss-bow' ORDER BY batch, rank"
    owned = list(LABELED)
    for _ in range(2):
        nearest = (means(POOL) @ means(owned).T).max(axis=1)
        owned += [POOL[row] for row in np.argsort(nearest)[:10]]
    assert project.sql(query)["source"].to_list() == owned[len(LABELED) :]
    assert [each.model for each in project.embeddings()] == [options["vectors"]]


def test_the_next_round_reads_no_vector_that_was_searched(project, options, monkeypatch):
    old = set(project.sql("SELECT id FROM sentences WHERE state = 'labeled'")["id"])
    project.select("ss-bow", sentences=10, options=options)
    asked, read = set(), VectorStore.read
    monkeypatch.setattr(VectorStore, "read", lambda s, ids: asked.update(ids) or read(s, ids))
    project.select("ss-bow", sentences=10, options=options)
    assert len(asked) == len(POOL) and not asked & old


def test_a_batch_shows_the_neighbours_that_it_was_bought_for(project, options, cli):
    # As in a model cache, where only the link's name shows the format.
    (blob := project.folder / "blob").write_bytes(
        gzip.compress(Path(options["vectors"]).read_bytes())
    )
    (link := project.folder / "linked.vec.gz").symlink_to(blob)
    cli("select", "--strategy", "ss-bow", "--sentences", 5, "--vectors", link)
    project.select("ss-bow", sentences=100, options=options)
    rows = project.selections(1)
    cosines = means(rows["source"]) @ means(LABELED).T
    assert rows["nearest"].to_list() == [LABELED[row] for row in cosines.argmax(axis=1)]
    assert f"nearest labeled: {rows['nearest'][0]}" in cli("batch", "show", 1).stdout
    assert (
        project.selections(project.select("random", sentences=5).batch)["nearest"].is_null().all()
    )


def test_coreset_picks_equal_scikit_activeml(project, options):
    from skactiveml.pool import k_greedy_center

    labels = np.array([0] * len(LABELED) + [np.nan] * len(POOL))
    expected, _ = k_greedy_center(means(LABELED + POOL), labels, 40, random_state=0)
    batch = project.select("coreset", sentences=40, options=options)
    assert picks(project, batch) == [(LABELED + POOL)[row] for row in expected]


def test_coreset_on_a_shortlist_takes_the_farthest_and_still_fills_the_budget(project, options):
    batch = project.select("coreset", sentences=10, options=options | {"farthest": 1})
    ranked = np.argsort((means(POOL) @ means(LABELED).T).max(axis=1))
    assert batch.sentences == 10
    assert set(picks(project, batch)) <= {POOL[row] for row in ranked[:40]}


def test_coreset_buys_one_of_a_cluster_where_the_s_score_buys_all(empty, write):
    add_labeled(empty, write, ["north north"], "memory")
    empty.add_pool(write("pool.en", ["south one", "south two", "south three", "east one"]))
    options = {"vectors": write("compass.vec", ["north 0 1", "south 0 -1", "east 1 0"])}
    ranking = empty.select("ss-bow", sentences=2, options=options)
    assert picks(empty, ranking) == ["south one", "south two"]
    empty.cancel(ranking.batch)
    spread = empty.select("coreset", sentences=2, options=options)
    assert picks(empty, spread) == ["south one", "east one"]


@pytest.mark.parametrize("strategy", ["ss-bow", "coreset"])
def test_an_approximate_search_buys_the_exact_batch(
    project, options, strategy, monkeypatch, reports
):
    for name, value in (("SMALLEST_APPROXIMATE", 10), ("SEARCH_BLOCK", 8), ("_RECALL_SAMPLE", 20)):
        monkeypatch.setattr(neighbours, name, value)
    guessed = project.select(strategy, words=150, options=options | {"approximate": True})
    assert any("found the true nearest neighbour of" in note for note in reports.notes)
    assert not project.sql("SELECT bool_and(exact) FROM neighbours").item() or strategy == "coreset"
    bought = picks(project, guessed)
    project.cancel(guessed.batch)
    assert bought == picks(project, project.select(strategy, words=150, options=options))


def test_a_sentence_with_no_known_word_scores_zero(project, write, options, reports):
    project.add_pool(write("odd.en", ["entirely unheard words"]))
    assert project.score("ss-bow", options=options).lowest == 0
    assert any("score of 0, for 1 sentence" in note for note in reports.notes)
    assert picks(project, project.select("coreset", words=9999, options=options))[-1].startswith(
        "ent"
    )


def test_with_nothing_labeled_coreset_starts_cold_and_the_s_score_warns(empty, write, reports):
    empty.add_pool(write("pool.en", POOL))
    options = {"vectors": write("words.vec", vec_lines())}
    assert empty.score("ss-bow", options=options).lowest == 2
    assert any("all sentences tie" in note for note in reports.notes)
    farthest = POOL[np.argmin(means(POOL) @ means(POOL[:1])[0])]
    assert picks(empty, empty.select("coreset", sentences=2, options=options)) == [
        POOL[0],
        farthest,
    ]


def test_a_changed_file_is_a_new_embedder_and_a_moved_one_is_not(project, write, options, cli):
    first = project.score("ss-bow", options=options)
    moved = write("project/vectors/copy.vec", vec_lines()).relative_to(project.folder)
    assert project.score("ss-bow", options={"vectors": moved}).signature == first.signature

    write("words.vec", vec_lines(width=5))
    assert project.score("ss-bow", options=options).signature != first.signature
    wide, narrow = project.embeddings()
    assert (wide.width, narrow.width) == (12, 5)
    with pytest.raises(ProjectError, match=r"5 wide, but those stored as .* are 12 wide"):
        VectorStore(project._database, wide.embedder).add("m", np.array([1]), np.ones((1, 5), "f"))

    cli("embed", "delete", wide.embedder)
    assert project.sql("SELECT DISTINCT embedder FROM embeddings").item() == narrow.embedder
    assert narrow.embedder in cli("embed", "list").stdout
    assert "no embedder" in cli("embed", "delete", wide.embedder, code=1).stderr


def test_stopped_embedding_keeps_its_work_and_goes_on(project, options, monkeypatch):
    class Stop(Watcher):
        totals = ()

        def started(self, task):
            self.totals += (task.total,) * task.title.startswith("Embedding")

        def advanced(self, task):
            if task.title.startswith("Embedding") and task.done == 200:
                raise CancelledError

    monkeypatch.setattr(stored_vectors, "FAST_SHARD", 100)
    with watching(stop := Stop()):
        with pytest.raises(CancelledError):
            project.embed(model=options["vectors"])
        assert project.embed(model=options["vectors"]).sentences == 240
        assert_scores_equal_brute_force(project, options)
    assert stop.totals == (240, 40)
    stored = project.sql("SELECT vector FROM embeddings ORDER BY sentence_id")["vector"].to_list()
    np.testing.assert_allclose(stored, means(LABELED + POOL), atol=1e-6)


def test_word_vectors_are_trained_once_and_again_when_the_text_has_doubled(empty, write):
    def models():
        return sorted(path.name for path in (empty.folder / "models/embedders").iterdir())

    add_labeled(empty, write, LABELED, "memory")
    empty.add_pool(write("first.en", LATER))
    empty.add_test(write("test.en", ["never seen"]), write("test.es", ["nunca visto"]))
    first = empty.select("ss-bow", sentences=5)
    empty.add_pool(write("second.en", POOL[:59]))
    assert empty.embed().embedder in first.signature
    assert models() == ["fasttext-60.bin"]
    empty.add_pool(write("third.en", POOL[59:60]))
    assert empty.embed().embedder not in first.signature
    assert models() == ["fasttext-120.bin", "fasttext-60.bin"]


@pytest.mark.parametrize(
    ("strategy", "settings", "error", "message"),
    [
        ("ss-bow", {"vectors": "absent.vec"}, InputError, "no such file"),
        ("coreset", {"embedding": "bert"}, UsageError, "Use bow, ce or pe"),
        ("coreset", {"embedding": "pe", "vectors": "a.vec"}, UsageError, "vectors goes with"),
        ("coreset", {"farthest": 0}, UsageError, "greater than or equal to 1"),
    ],
)
def test_bad_settings_are_refused(project, strategy, settings, error, message):
    with pytest.raises(error, match=message):
        project.select(strategy, sentences=1, options=settings)
