"""The whole path, with a real fairseq model."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

from corpusal import Project
from corpusal.errors import EmptyPoolError, UsageError
from corpusal.models.expert import _expert, _live_model
from corpusal.oov import stored_rankings
from corpusal.oov.records import DISCARDED, FEATURES, Weights
from corpusal.oov.simulation import find_examples
from corpusal.store import read_sql

pytestmark = pytest.mark.slow

PLAIN = [
    "red dog runs",
    "",
    "  big  cat eats 12",
    "horse sees Paris",
    "young xyzzy",
    "red dog runs",
]


@pytest.fixture
def project(trained):
    return trained


def rank_by_meaning(project, meaning, ranker="ann"):
    ranks = {
        each.id: 1 if meaning[task.source[task.start : task.end]] in each.text else DISCARDED
        for task in project.oov_tasks()
        for each in task.translations
    }
    project.oov_rank(ranks, ranker=ranker)


def set_weights(project, **values):
    weights = Weights(
        len(project.oov_weights()) + 1, 1, False, 0, 0, dict.fromkeys(FEATURES, 0.0) | values
    )
    with project._database.writing() as db:
        stored_rankings.add_weights(db, [weights])


def use_word_table(project, extra=""):
    """Trains a second model, of another engine."""
    program = [sys.executable, "-IS", str(Path(__file__).parents[1] / "engines/word_table.py")]
    arguments = {
        "train": ["{model}", "{source}", "{target}"],
        "translate": ["{model}", "{source}", "{output}", "{n_best}"],
        "score": ["{model}", "{source}", "{target}"],
    }
    lines = (f"{key} = {json.dumps([*program, key, *rest])}\n" for key, rest in arguments.items())
    path = project.folder / "corpusal.toml"
    head = path.read_text().partition("[engine]")[0]
    path.write_text(f'{head}[engine]\nname = "command"\n{extra}\n{"".join(lines)}')
    project = Project(project.folder)
    project.trust()
    project.train()
    return project


def test_other_sentences_are_byte_identical_whatever_the_weights(project, cli, write, tmp_path):
    path = write("in.en", [*PLAIN, "red mutt runs", "big sedan sees pony"])

    def output(*flags):
        cli("translate", path, "-o", tmp_path / "out.fr", *flags)
        return (tmp_path / "out.fr").read_bytes().split(b"\n")

    assert "no weights yet" in cli("translate", path, "--oov-expert", code=1).stderr
    baseline = output()
    set_weights(project, identity=-1e12, infoloss=-1e9)
    replaced = output("--oov-expert")
    assert replaced[:6] == baseline[:6]
    rewritten = project.translate(["red dog runs", "big car sees horse"])
    assert replaced[6:8] == [line.encode() for line in rewritten] != baseline[6:8]

    set_weights(project, identity=1e12, infoloss=-1e9)
    assert output("--oov-expert") == baseline
    assert output("--oov-expert", "--no-identity") == replaced

    extreme = np.random.default_rng(0).choice([-1e12, 1e12], 6).tolist()
    set_weights(project, **dict(zip(FEATURES, extreme, strict=True)))
    assert output("--oov-expert")[:6] == baseline[:6]


def test_clone_is_the_models_score_for_the_replacements_translation(project):
    found = project.oov_candidates("red mutt runs", translate=True)
    best = next(each for each in found if each.replacement == "dog")
    place = best.translation.split().index("chien")

    def forced(source):
        return model.translator().force_score([source], [best.translation])[0]

    with _live_model(project._database, None, None) as (model, _, executor):
        tokens, without = executor.map(forced, ["red dog runs", "red runs"])
    assert len(tokens) == 4  # a piece for each word, and the end
    losses = tokens - without
    aligned = losses >= losses.max() / 2
    assert aligned[place]
    assert not aligned.all()
    assert best.clone == pytest.approx(tokens[aligned].sum(), abs=1e-4)
    assert best.score == pytest.approx(tokens.sum(), abs=1e-4)


def test_rank_train_translate_evaluate(project, cli, meaning):
    assert "No training batch has been ranked" in cli("oov", "train", code=1).stderr
    assert "No sentence has had all" in cli("oov", "evaluate", code=1).stderr
    files = {path: path.read_bytes() for path in project.folder.glob("models/**/*.*")}
    rank_by_meaning(project, meaning)
    assert json.loads(cli("oov", "train", "--json").stdout)["round"] == 1
    assert "it is kept" in cli("oov", "train").stderr
    assert files == {path: path.read_bytes() for path in files}
    assert project.sql("SELECT round, rankings, model FROM oov_weights").rows() == [
        (1, "people", 1)
    ]
    assert "cross-validated" in cli("oov", "evaluate").stdout

    cli("oov", "sample", "--for", "test", "--sentences", 8)
    words = project.sql("SELECT DISTINCT batch, word FROM oov_translations")
    assert words["word"].n_unique() == words.height == 14
    for ranker in ("ann", "bo"):
        rank_by_meaning(project, meaning, ranker)
    result = project.oov_evaluate()
    accepted = {each.system: each.acceptance for each in result.standings}
    assert (result.held_out, result.sentences, result.rankings) == (True, 8, 16)
    assert accepted["expert"] >= 0.75 > 0.5 >= accepted["no replacement"]
    assert {"paraphrases", "Mirkin, by model", "without clone", "after batch 1"} < accepted.keys()
    assert result.agreements[0].kappa == pytest.approx(1)
    assert project.oov_train().round == 1  # a test batch is never learned from
    assert [(each.sentences, each.ranked) for each in project.oov_batches()] == [(6, 6), (8, 8)]
    assert "people" in cli("oov", "status").stdout


@pytest.mark.parametrize("rank", [2, DISCARDED])
def test_all_ties_or_all_discarded(project, rank):
    ranks = {each.id: rank for task in project.oov_tasks() for each in task.translations}
    project.oov_rank(ranks, ranker="ann")
    with pytest.raises(UsageError, match="all tied or all discarded"):
        project.oov_train()
    assert project.sql("FROM oov_rankings").height == len(ranks)


def test_after_retraining_it_warns_and_refits(project, cli, write, meaning):
    rank_by_meaning(project, meaning)
    first, scores = project.oov_train(), project.sql("SELECT sum(score) FROM oov_candidates").item()
    project.add_labeled(write("more.en", ["mutt runs"]), write("more.fr", ["cabot court"]))
    assert "mutt" in project.oov_words()["word"]  # the model in use has still not seen it
    project = use_word_table(project)
    assert "mutt" not in project.oov_words()["word"]

    translate = "translate", write("in.en", ["red sedan"]), "--oov-expert"
    assert "fitted to model 1, and this is model 2" in cli(*translate).stderr
    second = project.oov_train()
    assert (second.round, second.model, second.pairs) == (2, 2, first.pairs)
    rescored = project.sql("SELECT min(model), sum(score) FROM oov_candidates").row(0)
    assert rescored[0] == 2
    assert rescored[1] != pytest.approx(scores)


def test_a_model_trained_elsewhere_needs_its_words_listed(project):
    with pytest.raises(UsageError, match="known_words"):
        use_word_table(project, "pretrained = true").oov_sample()


def test_sampling_until_the_pool_is_dry(project, cli):
    assert "Only 42 sentences" in cli("oov", "sample").stderr
    with pytest.raises(EmptyPoolError, match="No pool sentence is left"):
        project.oov_sample()
    # Were the order not shuffled, the word itself would always come first.
    first = (
        "SELECT arg_min(identity, translation_id) AS kept FROM oov_candidates GROUP BY sentence_id"
    )
    assert project.sql(first)["kept"].mean() < 0.7


def test_simulation_is_labelled_and_gains_on_the_toy_language(project, cli, write):
    shown = cli("oov", "simulate", "--rounds", 2, "--sentences", 12, "--test", 24).stdout
    assert shown.startswith("Simulated from references")
    assert "Acceptance" not in shown
    chrf = {
        line[:28].strip(): line[28:].split()[0] for line in shown.splitlines() if " to " in line
    }
    assert float(chrf["no replacement"]) + 10 < float(chrf["expert"]) <= float(chrf["oracle"])
    assert (
        project.sql("SELECT rankings FROM oov_weights").rows()
        == [("simulated from references",)] * 2
    )
    assert project.sql("FROM oov_rankings").is_empty()
    assert (
        "simulated from references"
        in cli("translate", write("in.en", ["mutt"]), "--oov-expert").stderr
    )


def test_simulation_splits_by_word_and_never_tunes_on_a_test_set(project, write):
    project.add_test(write("t.en", ["mutt eats car"]), write("t.fr", ["chien mange voiture"]))
    with project._database.reading() as db:
        referenced = db.frame(read_sql("oov/referenced"), seed=0, most=1000)
    with _expert(project._database) as (expert, _):
        sides = find_examples(expert, referenced, tuning=10, test=10)
        with pytest.raises(UsageError, match="0 to tune on, and 1 to test on"):
            find_examples(expert, referenced.head(1), tuning=10, test=10)
    tuned, tested = ({each.options.word for each in side} for side in sides)
    assert [len(side) for side in sides] == [10, 10]
    assert "mutt" in tested
    assert not tuned & tested
