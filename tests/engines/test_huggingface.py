import shutil
import sys
from contextlib import contextmanager
from dataclasses import replace
from math import exp, log
from unittest.mock import Mock, patch

import cloudpickle
import polars as pl
import pytest

from corpusal.engines import (
    Training,
    TrainingData,
    make_engine,
    score_uncertainty,
    train,
    translate,
)
from corpusal.engines.huggingface.direction import language_code
from corpusal.errors import CancelledError, EngineError, UsageError

pytestmark = pytest.mark.slow

cloudpickle.register_pickle_by_value(sys.modules[__name__])  # workers cannot import a test


def engine_for(model, source="en", target="fr", **options):
    return make_engine({"name": "huggingface", "model": str(model), **options}, source, target)


def as_transformers_documents_it(family, folder, source):
    """The scores of one sentence, through the calls that each family's model card shows."""
    import torch
    import transformers

    codes = {"nllb": ("eng_Latn", "fra_Latn"), "m2m100": ("en", "fr")}
    codes = (codes | {"mbart50": ("en_XX", "fr_XX")}).get(family)
    prefix = {"t5": "translate English to French: ", "marian": ">>fra<< "}.get(family, "")
    languages = dict(zip(("src_lang", "tgt_lang"), codes or (), strict=False))
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **languages)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, attn_implementation="eager")
    x = tokenizer(prefix + source, return_tensors="pt")
    words = len(tokenizer.tokenize(source))
    tag = tokenizer(text_target="")["input_ids"][:-1]
    five = model.eval().generate(
        **x,
        forced_bos_token_id=tag[0] if tag else None,
        forced_eos_token_id=None,
        num_beams=5,
        num_return_sequences=5,
        early_stopping=True,
        max_new_tokens=len(tag) + 16 * (words // 8 + 1) + 10,
    )

    @torch.no_grad()
    def force(ids):
        ids = [*ids[1:], tokenizer.eos_token_id]
        y = ids[: ids.index(tokenizer.eos_token_id) + 1]
        output = model(**x, labels=torch.tensor([y]), output_attentions=True)
        log_p = output.logits[0].log_softmax(-1)[range(len(y)), y][len(tag) :]
        return log_p.double(), output.cross_attentions[-1][0].mean(0)[len(tag) :, -words - 1 : -1]

    log_p, alpha = force(five[0].tolist())
    p = [exp(force(ids)[0].sum()) for ids in five.tolist()]
    text = tokenizer.decode(five[0][1 + len(tag) :], skip_special_tokens=True)
    return alpha.numpy(), {
        "hypothesis": " ".join(text.split()),
        "lc": -float(log_p.mean()),
        "nse": -sum(each / sum(p) * log(each / sum(p)) for each in p),
        "cs": -float(alpha.sum(0).clamp(max=1).log().mean()),
    }


@pytest.mark.parametrize("family", ["t5", "marian", "m2m100", "nllb", "mbart50"])
def test_a_base_model_is_scored_as_it_is(family, transformers_model, toy, executor, tmp_path):
    base, sources = transformers_model(family), ["red dog runs", "cat"]
    [model] = train([Training(engine_for(base), TrainingData(toy.pairs(0)), tmp_path)], executor)
    [table] = score_uncertainty(model, sources, executor)
    expected = executor.map(lambda each: as_transformers_documents_it(family, base, each), sources)
    [beams] = executor.map(lambda _: model.translator().translate(sources, attention=True), [None])
    rows = table.drop("row", "too_long").to_dicts()
    for row, [best], (alpha, wanted) in zip(rows, beams, expected, strict=True):
        assert row.pop("hypothesis") == wanted.pop("hypothesis")
        assert row == pytest.approx(wanted, abs=1e-3)
        assert best.attention == pytest.approx(alpha, abs=1e-4)


@pytest.mark.parametrize(("penalty", "end_bias"), [(1.0, 0), (1.0, 2), (0.0, 2)])
def test_beam_search_finds_what_generate_finds_alone(
    penalty, end_bias, transformers_model, executor
):
    """With sentences that leave the batch at different steps, by their end token or their limit."""
    base = transformers_model("marian")
    texts = ["cat", "red dog runs", "dog " * 9, "red cat runs " * 6, "runs red"]

    def search(_):
        from corpusal.engines.huggingface.beam_search import beam_search

        network = engine_for(base).load(base)._network
        network.model.generation_config.length_penalty = penalty
        network.model.final_logits_bias[0, network.end] = end_bias
        sources, alone = network.sources(texts), []
        for source in sources:
            found = network.model.generate(
                **network.encoder_input([source]),
                num_beams=4,
                num_return_sequences=4,
                early_stopping=True,
                max_new_tokens=source.limit + 1,
                forced_eos_token_id=network.end,
            )
            alone.append([ids[: ids.index(network.end) + 1] for ids in found[:, 1:].tolist()])
        return beam_search(network, sources, 4), alone

    together, alone = next(executor.map(search, [None]))
    assert together == alone


def test_a_multilingual_model_is_its_own_reverse(transformers_model, toy, executor, tmp_path):
    base, nothing = transformers_model("nllb"), TrainingData(toy.pairs(0))
    forward = Training(engine_for(base), nothing, tmp_path / "forward")
    model, reverse = train([forward, forward.reversed(tmp_path / "reverse")], executor)
    [row] = pl.concat(score_uncertainty(model, ["red dog"], executor, reverse=reverse)).to_dicts()

    def round_trip(_):
        import transformers

        tokenizer = transformers.NllbTokenizer.from_pretrained(
            base, src_lang="fra_Latn", tgt_lang="eng_Latn"
        )
        batch = tokenizer(row["hypothesis"], text_target="red dog", return_tensors="pt")
        logits = transformers.AutoModelForSeq2SeqLM.from_pretrained(base)(**batch).logits
        return -logits.log_softmax(-1).gather(2, batch["labels"][..., None])[0, 1:].mean().item()

    assert row["rttl"] == pytest.approx(next(executor.map(round_trip, [None])), abs=1e-4)


def test_a_one_way_model_takes_a_reverse_model_or_says_so(transformers_model):
    base = transformers_model("marian")
    with pytest.raises(UsageError, match=r"from fr back to en.*reverse_model"):
        engine_for(base).check(["rttl"])
    engine = engine_for(base, reverse_model=str(transformers_model("t5")))
    engine.check(["rttl"])
    assert engine.reversed().settings()["prefix"] == "translate French to English: "


def test_only_a_many_to_many_mbart_is_its_own_reverse(transformers_model, tmp_path):
    one_way = shutil.copytree(transformers_model("mbart50"), tmp_path / "mbart-50-one-to-many-mmt")
    with pytest.raises(UsageError, match=r"from fr back to en.*reverse_model"):
        engine_for(one_way).check(["rttl"])
    engine_for(one_way, reverse_model=str(one_way)).check(["rttl"])
    engine_for(one_way.rename(tmp_path / "mbart-50-many-to-many-mmt")).check(["rttl"])


def test_a_special_token_is_one_token_in_a_prefix_but_not_in_a_sentence(
    transformers_model, executor
):
    base = transformers_model("t5")

    def encode(_):
        network = engine_for(base, prefix="<2fr> ").load(base)._network
        tag = network.tokenizer.convert_tokens_to_ids("<2fr>")
        plain, literal = network.sources(["red dog", "<2fr>"])
        return plain.ids, network.tokenizer("<2fr> red dog")["input_ids"], literal.ids.count(tag)

    [(ids, expected, tags)] = executor.map(encode, [None])
    assert (ids, tags) == (expected, 1)


def out_of_memory(*_, **__):
    raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB")


@contextmanager
def patched_in_the_worker(executor, name, replacement):
    def start(_):
        patch(name, replacement).start()

    list(executor.map(start, [None]))
    try:
        yield
    finally:
        list(executor.map(lambda _: patch.stopall(), [None]))


@pytest.mark.parametrize(
    ("failing", "place"),
    [("torch.optim.AdamW.step", "in the optimiser's step"), ("torch.nn.Module.to", "on loading")],
)
def test_running_out_of_memory_in_training_is_named(
    failing, place, transformers_model, toy, executor, tmp_path
):
    training = Training(engine_for(transformers_model("t5")), toy.data(5), tmp_path)
    with (
        patched_in_the_worker(executor, failing, out_of_memory),
        pytest.raises(EngineError, match=f"Memory ran out {place}"),
    ):
        train([training], executor)


def test_a_model_too_large_to_load_is_not_called_damaged(
    transformers_model, toy, executor, tmp_path
):
    engine = engine_for(transformers_model("t5"))
    [model] = train([Training(engine, TrainingData(toy.pairs(0)), tmp_path)], executor)
    with (
        patched_in_the_worker(executor, "torch.nn.Module.to", out_of_memory),
        pytest.raises(EngineError, match="Memory ran out on loading"),
    ):
        translate(model, ["dog"], executor)


def test_a_dev_batch_that_does_not_fit_gives_the_same_loss_in_parts(
    transformers_model, toy, executor, tmp_path
):
    engine = engine_for(transformers_model("t5"), max_updates=1)
    whole = Training(engine, toy.data(3), tmp_path / "whole")

    def cross_entropy(logits, labels, reduction, label_smoothing):
        if len(labels) > 150:
            out_of_memory()
        real = labels >= 0
        return -logits[real].log_softmax(1).gather(1, labels[real, None]).sum()

    with patched_in_the_worker(executor, "torch.nn.functional.cross_entropy", cross_entropy):
        [in_parts] = train([replace(whole, folder=tmp_path / "parts")], executor)
    assert in_parts.figures == pytest.approx(train([whole], executor)[0].figures, rel=1e-4)


@pytest.mark.parametrize(("generation", "used"), [(7, False), (8, True)], ids=["T4", "A100"])
def test_bfloat16_is_used_only_where_the_gpu_has_it(generation, used, executor):
    def autocasts(_):
        import torch

        from corpusal.engines.huggingface.fine_tuning import _Tuning
        from corpusal.engines.huggingface.settings import HuggingFaceSettings

        network = Mock(device=torch.device("cuda"))
        network.force.return_value = torch.zeros(1, 1, 2), torch.zeros(1, 1).long(), None
        gpu = {"is_available": lambda: True, "current_device": lambda: 0}
        gpu |= {"get_device_properties": lambda _: Mock(major=generation)}
        gpu |= {"_check_bf16_tensor_supported": lambda _: True}
        with patch.multiple(torch.cuda, **gpu), patch.object(torch, "autocast") as autocast:
            _Tuning(network, HuggingFaceSettings(), [], [], None, 1)._loss([])
        return autocast.call_args.kwargs["enabled"]

    assert list(executor.map(autocasts, [None])) == [used]


def test_t5_asks_for_a_prefix_that_it_does_not_list(transformers_model):
    with pytest.raises(UsageError, match=r"lists none for en to es. Set prefix"):
        engine_for(transformers_model("t5"), "en", "es").check()
    assert engine_for(transformers_model("t5"), "en-GB", "fr_CA").settings()["prefix"]


def test_fine_tuning_resumes_and_ends_like_an_unbroken_run(
    transformers_model, toy, executor, reports, tmp_path
):
    options = {"max_epochs": 25, "learning_rate": 0.003, "batch_tokens": 200, "patience": 0}
    data = TrainingData(toy.pairs(15), toy.pairs(4, seed=1))
    unbroken = Training(engine_for(transformers_model("t5"), **options), data, tmp_path / "a")
    broken = replace(unbroken, folder=tmp_path / "b")
    reports.cancel_at = 3
    with pytest.raises(CancelledError):
        train([broken], executor)
    models = train([broken, unbroken], executor)
    assert any("Resuming" in note for note in reports.notes)
    one, other = ((each.folder / "model.safetensors").read_bytes() for each in models)
    assert one == other != (transformers_model("t5") / "model.safetensors").read_bytes()


@pytest.mark.parametrize(
    ("known", "cases"),
    [
        (
            "por_Latn zho_Hans zho_Hant ary_Arab arb_Arab kor_Hang nno_Latn nob_Latn prs_Arab"
            " pes_Arab srp_Cyrl hrv_Latn deu_Latn",
            {"pt-BR": "por_Latn", "zh": "zho_Hans", "zh_TW": "zho_Hant", "ar": "arb_Arab"}
            | {"ko": "kor_Hang", "no": "nob_Latn", "fa": "pes_Arab", "fa-AF": "prs_Arab"}
            | {"sr": "srp_Cyrl", "sr-Latn": None, "gsw": None},
        ),
        (
            "pbt_Arab quy_Latn fuv_Latn",
            {"ps": "pbt_Arab", "qu-PE": "quy_Latn", "ff": "fuv_Latn", "ff-Adlm": None},
        ),
        ("fr_XX es zh_CN", {"fra": "fr_XX", "es-419": "es", "zh": "zh_CN", "br": None}),
        ("por pob spa", {"pt-BR": "pob", "pt": "por", "pt-PT": "por"}),
        ("pob por", {"pt-BR": "pob", "pt": "por", "pt-PT": "por"}),
        ("pt_BR pt pt_PT", {"pt-br": "pt_BR", "pt-AO": "pt", "pt-PT": "pt_PT"}),
    ],
)
def test_language_codes(known, cases):
    def code(language):
        try:
            return language_code(language, "", known.split())
        except UsageError:
            return None

    assert {language: code(language) for language in cases} == cases


def test_a_wrong_model_is_named(transformers_model, toy, executor, tmp_path):
    with pytest.raises(EngineError, match="no model folder"):
        engine_for(tmp_path / "absent").check()
    with pytest.raises(EngineError, match="not a model's folder"):
        engine_for(tmp_path).check()
    for name in ("model.safetensors", "tokenizer.json"):
        (tmp_path / name).write_text("{}")
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(EngineError, match="bert model, which writes no text"):
        engine_for(tmp_path).check()
    (tmp_path / "config.json").write_text('{"model_type": "marian", "is_encoder_decoder": true}')
    for engine, message in [
        (engine_for(tmp_path), "could not be loaded"),
        (engine_for(transformers_model("m2m100"), target="tlh"), "no code for the language tlh"),
        (engine_for(transformers_model("nllb"), source_code="en"), "no language 'en'"),
    ]:
        with pytest.raises((EngineError, UsageError), match=message):
            train([Training(engine, TrainingData(toy.pairs(0)), tmp_path / "model")], executor)
        assert not (tmp_path / "model/model.json").exists()
