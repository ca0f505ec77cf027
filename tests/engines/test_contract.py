"""What every engine must do. To test a new one, add its `[engine]` table to `trained`."""

import shutil
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from corpusal.engines import (
    Training,
    export_model,
    make_engine,
    open_model,
    score_round_trip,
    score_uncertainty,
    train,
    translate,
)
from corpusal.errors import EngineError, InputError, UsageError

pytestmark = pytest.mark.slow

SOURCES = ["red dog", "old woman eats small green bird", "cat", "dog runs", "red dog"]
AWKWARD = ["", " ", "a\nb\r\nc\u2028d", "</s> <pad> <unk>", "{source} $(ls) 'x\"", "漢字 🙂 ثم"]


ENGINES = ["ctranslate2", "fairseq", "huggingface", "decoder-only", "command", "server"]
WITH_LLM = ["SmolLM2", "SmolLM2 in llama.cpp"]


@pytest.fixture(scope="module", params=ENGINES + WITH_LLM)
def trained(request, toy, executor, word_table, transformers_model, tmp_path_factory):
    """A training, its model, and the reverse model, which a server does not have."""
    kind, fixture = request.param, request.getfixturevalue
    if kind in WITH_LLM and not request.config.getoption("--llm"):
        pytest.skip("takes minutes: pass --llm")
    if kind in ("huggingface", "decoder-only"):
        family = "t5" if kind == "huggingface" else "llama"
        table = {"name": "huggingface", "model": str(transformers_model(family)), "beam": 5}
        table |= {"max_epochs": 4, "learning_rate": 0.02, "batch_tokens": 300, "max_length": 40}
        if kind == "decoder-only":
            table["prompt"] = "{target_language}: {source}"
    elif kind == "SmolLM2":
        table = {"name": "huggingface", "model": str(fixture("smollm")), "beam": 3}
        table |= {"max_updates": 10, "learning_rate": 0.001, "batch_tokens": 300, "max_length": 40}
    elif kind in ("server", "SmolLM2 in llama.cpp"):
        url = fixture("start_mock_server")().url if kind == "server" else fixture("llama_server")
        table = {"name": "server", "url": url, "model": "any", "max_length": 60, "examples": 2}
    elif kind == "command":
        table = word_table
    else:
        table = toy.engine(max_updates=40, max_length=40, decoder=kind).options
    folder = tmp_path_factory.mktemp("a [model]")
    training = Training(make_engine(table, "en", "fr"), toy.data(100), folder / "forward")
    if training.engine.addresses():
        return training, *train([training], executor), None
    training.engine.check([*training.engine.scores, "rttl"])
    return training, *train([training, training.reversed(folder / "reverse")], executor)


def ask(executor, model, question):
    return next(executor.map(lambda _: question(model.translator()), [None]))


def scores(model, sources, executor, reverse=None):
    return pl.concat(score_uncertainty(model, sources, executor, reverse=reverse))


def test_a_model_describes_itself(trained):
    training, model, reverse = trained
    assert open_model(model.folder) == model
    assert (model.key, model.settings) == (training.key(), training.engine.settings())
    assert model.figures["pairs"] == 100
    assert reverse is None or (reverse.engine.source, reverse.engine.target) == ("fr", "en")
    assert not (model.folder / "work").exists()


def test_the_same_training_is_not_done_twice(trained, executor, reports):
    training, model, _ = trained
    assert train([training], executor) == [model]
    assert not reports.tasks


def test_other_data_or_another_seed_is_another_model(trained, toy):
    training = trained[0]
    others = [replace(training, seed=2), replace(training, data=toy.data(99))]
    assert len({each.key() for each in (training, training.reversed(None), *others)}) == 4


def test_training_makes_true_translations_likelier_than_others(trained, toy, executor):
    if trained[2] is None:
        with pytest.raises(EngineError, match="cannot score a given translation"):
            trained[1].translator().force_score(["dog"], ["chien"])
        return
    sources, targets = toy.pairs(20, seed=9)
    right, untranslated = ask(
        executor, trained[1], lambda t: [t.force_score(sources, y) for y in (targets, sources)]
    )
    assert np.concatenate(right).mean() > np.concatenate(untranslated).mean()


def test_hypotheses_come_with_their_scores(trained, executor):
    model = trained[1]
    has_attention = "cs" in model.engine.scores
    details = {"n_best": 3, "token_scores": True, "attention": has_attention}
    beams = ask(executor, model, lambda t: t.translate(SOURCES, **details))
    assert [beam[0].text for beam in beams] == translate(model, SOURCES, executor)
    for best, *others in beams:
        assert 1 <= len(others) <= 2 if "nse" in model.engine.scores else not others
        assert best.token_scores.shape == (best.length,)
        assert best.token_scores.max() <= 0
        assert best.token_scores.sum() == pytest.approx(best.log_prob, abs=1e-3)
        if has_attention:
            assert best.attention.shape[0] == best.length
            assert best.attention.min() >= 0
            assert best.attention.sum(axis=1).max() <= 1 + 1e-5
    if has_attention:
        assert beams[2][0].attention.shape[1] < beams[1][0].attention.shape[1]


def test_a_sentence_scores_the_same_alone_as_among_others(trained, executor):
    _, model, reverse = trained
    together = scores(model, SOURCES, executor, reverse)
    names = [*model.engine.scores, *["rttl"] * bool(reverse)]
    assert together.columns == ["row", "hypothesis", "too_long", *names]
    assert together["row"].to_list() == [0, 1, 2, 3, 4]
    for row in (0, 2):
        alone = scores(model, SOURCES[row : row + 1], executor, reverse)
        assert alone.row(0)[1:] == pytest.approx(together.row(row)[1:], abs=1e-4)


def test_rttl_from_stored_hypotheses_needs_no_second_pass(trained, executor):
    training, model, reverse = trained
    if reverse is None:
        with pytest.raises(UsageError, match="cannot give rttl"):
            training.engine.check(["rttl"])
        return
    whole = scores(model, SOURCES, executor, reverse)
    [later] = score_round_trip(reverse, SOURCES, whole["hypothesis"], executor)
    assert later.equals(whole.select("row", "rttl"))


def test_awkward_text_keeps_its_place(trained, executor, reports):
    _, model, reverse = trained
    table = scores(model, [*AWKWARD, "dog " * 3000, SOURCES[0]], executor, reverse)
    assert np.isfinite(table.select(pl.col(pl.Float64)).to_numpy()).all()
    assert not table["hypothesis"].str.contains("[\n\r]").any()
    assert translate(model, ["", SOURCES[0]], executor) == ["", table["hypothesis"][-1]]
    if model.engine.name != "command":  # a program sets its own limits
        assert table["too_long"].arg_true().to_list() == [len(AWKWARD)]
        assert "read only in part: 1 of 8 sentences" in "".join(reports.notes)


def test_no_sources_no_answers(trained, executor):
    assert translate(trained[1], [], executor) == []
    assert list(score_uncertainty(trained[1], [], executor)) == []


def test_a_model_works_wherever_it_is_moved(trained, executor, tmp_path):
    model = trained[1]
    export_model(model, tmp_path / "copy")
    hidden = shutil.move(model.folder, tmp_path / "hidden")
    try:
        moved = scores(open_model(tmp_path / "copy"), SOURCES[:2], executor)
    finally:
        shutil.move(hidden, model.folder)
    assert moved.equals(scores(model, SOURCES[:2], executor))
    with pytest.raises(InputError, match="exists already"):
        export_model(model, tmp_path / "copy")


def test_what_cannot_be_given_is_refused_at_once(trained, executor, tmp_path):
    training, model, _ = trained
    with pytest.raises(EngineError, match="needs a reverse model"):
        score_uncertainty(model, SOURCES, executor, scores=["rttl"])
    with pytest.raises(UsageError, match="no setting 'colour'"):
        replace(training.engine, options={**training.engine.options, "colour": 1})
    with pytest.raises(EngineError, match="no finished model"):
        open_model(tmp_path)
