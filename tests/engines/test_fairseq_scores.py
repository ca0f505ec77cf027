"""The four scores against their equations, worked out one unpadded sentence at a time."""

from functools import cache
from math import exp, log, nan

import polars as pl
import pytest
import sentencepiece

from corpusal.engines import Training, open_model, score_uncertainty, train, translate
from corpusal.errors import EngineError

pytestmark = pytest.mark.slow

SCORES = ["lc", "nse", "cs", "rttl"]


@cache
class Reference:
    """A model as fairseq's own loader reads it, with none of the engine's code."""

    def __init__(self, folder):
        from corpusal.engines.fairseq.compat import fairseq

        [model], _, task = fairseq.checkpoint_utils.load_model_ensemble_and_task(
            [str(folder / "model.pt")], arg_overrides={"data": str(folder)}
        )
        self.model, self.dictionary = model.eval().requires_grad_(False), task.source_dictionary
        self.bpe = sentencepiece.SentencePieceProcessor(str(folder / "sentencepiece.bpe.model"))
        self.generator = fairseq.sequence_generator.SequenceGenerator

    def ids(self, text):
        pieces = " ".join(self.bpe.encode(text, out_type=str))
        return self.dictionary.encode_line(pieces, add_if_not_exist=False).long()

    def text(self, ids):
        return " ".join(self.bpe.decode([self.dictionary[n] for n in ids[:-1]]).split())

    def five_best(self, x, limit):
        search = self.generator([self.model], self.dictionary, 5, max_len_b=limit, min_len=0)
        [beam] = search.generate([self.model], {"net_input": {"src_tokens": x[None]}})
        return [found["tokens"] for found in beam]

    def force(self, x, y):
        """log p(y|x), and the last layer's attention, head by head."""
        from torch import tensor

        layer, seen = self.model.decoder.layers[-1].encoder_attn, []
        hook = layer.register_forward_hook(lambda _module, _input, output: seen.append(output[1]))
        logits, _ = self.model(x[None], tensor([len(x)]), y.roll(1)[None])
        hook.remove()
        log_p = logits[0].log_softmax(-1)
        return sum(float(log_p[i, token]) for i, token in enumerate(y)), seen[0][:, 0]


@cache
def by_the_equations(forward, backward, source):
    forward, backward = Reference(forward), Reference(backward)
    x = forward.ids(source)
    five = forward.five_best(x, limit=16 * -(-len(x) // 8) + 10)
    log_p, heads = forward.force(x, five[0])
    p = [exp(forward.force(x, y)[0]) for y in five]
    alpha, words = heads.mean(0), range(len(x) - 1)
    hypothesis, back = forward.text(five[0]), backward.ids(source)
    return {
        "hypothesis": hypothesis,
        "lc": -log_p / len(five[0]),
        "nse": -sum(each / sum(p) * log(each / sum(p)) for each in p),
        "cs": -sum(log(min(max(float(alpha[:, j].sum()), 1e-10), 1)) for j in words) / len(words),
        "rttl": -backward.force(backward.ids(hypothesis), back)[0] / len(back),
    }


def scored(models, sources, executor, decoder):
    forward, backward = (open_model(each.folder, table={"decoder": decoder}) for each in models)
    return pl.concat(score_uncertainty(forward, sources, executor, reverse=backward))


@pytest.mark.parametrize("decoder", ["fairseq", "ctranslate2"])
@pytest.mark.parametrize("norm", ["pre-norm", "post-norm"])
def test_scores_equal_their_equations_in_padded_batches(toy, toy_models, executor, norm, decoder):
    models = toy_models if norm == "pre-norm" else toy_models[::-1]
    assert models[0].settings["pre_norm"] == (norm == "pre-norm")
    sources = toy.pairs(14, seed=3, longest=10)["source" if norm == "pre-norm" else "target"]
    sources = [*sources, "chat zebra </s> 漢", "dog"]
    table = scored(models, sources, executor, decoder)
    for source, row in zip(sources, table.iter_rows(named=True), strict=True):
        expected = by_the_equations(models[0].folder, models[1].folder, source)
        assert row["hypothesis"] == expected["hypothesis"]
        for name in SCORES:
            assert row[name] == pytest.approx(expected[name], abs=1e-4), (source, name)


def test_the_two_decoders_rank_a_pool_alike(toy, toy_models, executor):
    pool = toy.pairs(200, seed=5, longest=9)["source"]
    native, converted = (scored(toy_models, pool, executor, d) for d in ("fairseq", "ctranslate2"))
    for name in SCORES:
        assert pl.select(pl.corr(native[name], converted[name], method="spearman")).item() >= 0.97


def test_a_translation_that_never_ends_is_scored_with_an_end_token(toy, executor, tmp_path):
    """An all but untrained model repeats one piece until the length limit."""
    engine = toy.engine(max_updates=1, layers=2)
    [model] = train([Training(engine, toy.data(50), tmp_path)], executor)
    sources = ["red dog", "old cat eats small bird"]
    table = scored([model, model], sources, executor, "ctranslate2")
    for source, row in zip(sources, table.iter_rows(named=True), strict=True):
        assert len(Reference(tmp_path).five_best(Reference(tmp_path).ids(source), 26)[0]) == 27
        expected = by_the_equations(tmp_path, tmp_path, source)
        for name in ("lc", "cs", "rttl"):
            assert row[name] == pytest.approx(expected[name], abs=1e-4), name


def test_the_models_have_learnt(toy, toy_models, executor):
    test = toy.pairs(60, seed=6, longest=4)
    for model, (given, wanted) in zip(toy_models, [test, test[:, ::-1]], strict=True):
        assert (pl.Series(translate(model, given, executor)) == wanted).mean() > 0.6


def test_a_shard_waits_for_a_gpu_at_most_200_times(toy, toy_models, count_waits):
    from corpusal.engines.fairseq.device import Device
    from corpusal.engines.fairseq.native import FairseqTranslator

    def load(model):
        engine = model.engine
        return FairseqTranslator(model.folder, engine.source, engine.target, engine.parsed, gpu)

    def score():
        texts, _ = forward.uncertainties(shard, SCORES)
        backward.round_trip_likelihoods(texts, shard)

    gpu = Device(memory=1 << 30)  # on the CPU, with the batches of a very small GPU
    forward, backward = map(load, toy_models)
    shard = [*toy.pairs(2040, seed=3)["source"], *["red dog runs " * 20] * 8]
    assert 10 < count_waits(score) <= 200


def test_weights_that_are_not_finite_are_named(toy_models):
    from corpusal.engines.fairseq.native import FairseqTranslator

    model = toy_models[0]
    translator = FairseqTranslator(model.folder, "en", "fr", model.engine.parsed)
    translator._network.vocabulary.data[5] = nan
    with pytest.raises(EngineError, match="gives scores that are not finite"):
        translator.texts(["red dog"])
