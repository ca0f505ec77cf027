import json
import shutil
import sys
from dataclasses import replace
from math import exp, log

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
from corpusal.engines.huggingface.settings import HuggingFaceSettings
from corpusal.errors import CancelledError, EngineError, UsageError
from corpusal.text.prompts import Prompt

pytestmark = pytest.mark.slow

cloudpickle.register_pickle_by_value(sys.modules[__name__])  # workers cannot import a test

ASK = "Translate this text from {} to {}. Reply with the translation alone.\n\n{}"


def engine_for(model, **options):
    return make_engine({"name": "huggingface", "model": str(model), **options}, "en", "fr")


class PlainLoop:
    """One sentence at a time, through the calls that transformers and peft document."""

    def __init__(self, folder, adapter=None, limits=None):
        import transformers

        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        self.model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype="float32")
        if adapter:
            import peft

            self.model = peft.PeftModel.from_pretrained(self.model, adapter)
        vocabulary = self.tokenizer.get_vocab() if self.tokenizer.chat_template else {}
        self.end = vocabulary.get("<end>", self.tokenizer.eos_token_id)
        self.limits = limits  # the model whose limits on length it keeps to
        self.stops = list({self.end, self.tokenizer.eos_token_id})

    def prompt(self, text, languages=("English", "French")):
        content = ASK.format(*languages, text)
        if not self.tokenizer.chat_template:
            return self.tokenizer(f"{content}\n")["input_ids"]
        chat = [{"role": "user", "content": content}]
        return self.tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"]

    def log_probs(self, x, y):
        import torch

        with torch.no_grad():
            logits = self.model(torch.tensor([x + y])).logits[0, len(x) - 1 : -1]
        return logits.log_softmax(-1)[range(len(y)), y].double()

    def search(self, source, beams):
        import torch

        x = self.prompt(source)
        found = self.model.generate(
            torch.tensor([x]),
            do_sample=False,
            num_beams=beams,
            num_return_sequences=beams,
            early_stopping=beams > 1,
            eos_token_id=self.stops,
            max_new_tokens=self.limits.translator()._network.sources([source])[0].limit + 1,
            forced_eos_token_id=self.end,
        )
        rows = found[:, len(x) :].tolist()
        return x, [y[: min(y.index(n) for n in self.stops if n in y) + 1] for y in rows]

    def scores(self, source, with_nse):
        x, [y] = self.search(source, 1)
        text = " ".join(self.tokenizer.decode(y, skip_special_tokens=True).split())
        back = self.prompt(text, ("French", "English"))
        own = [*self.tokenizer(source, add_special_tokens=False)["input_ids"], self.end]
        scores = {
            "hypothesis": text,
            "lc": -float(self.log_probs(x, y).mean()),
            "rttl": -float(self.log_probs(back, own).mean()),
        }
        if with_nse:
            p = [exp(self.log_probs(x, y).sum()) for y in self.search(source, 5)[1]]
            scores["nse"] = -sum(each / sum(p) * log(each / sum(p)) for each in p)
        return scores


def assert_scores_as_a_plain_loop(base, sources, names, toy, executor, folder):
    forward = Training(engine_for(base), TrainingData(toy.pairs(0)), folder / "forward")
    model, reverse = train([forward, forward.reversed(folder / "reverse")], executor)
    [table] = score_uncertainty(model, sources, executor, reverse=reverse, scores=names)

    def plain(_):
        loop = PlainLoop(base, limits=model)
        return [loop.scores(source, "nse" in names) for source in sources]

    [expected] = executor.map(plain, [None])
    for row, wanted in zip(table.drop("row", "too_long").to_dicts(), expected, strict=True):
        assert row.pop("hypothesis") == wanted.pop("hypothesis")
        assert row == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize("family", ["llama", "gpt2"])
def test_scores_equal_a_plain_loops(family, transformers_model, toy, executor, tmp_path):
    sources = ["cat", "old woman eats small green bird runs young black horse man", "red dog runs"]
    base, names = transformers_model(family), ["lc", "nse", "rttl"]
    assert_scores_as_a_plain_loop(base, sources, names, toy, executor, tmp_path)


def test_so_do_those_of_a_real_model(smollm, toy, executor, tmp_path):
    sources = ["Hello.", "The cat is black."]
    assert_scores_as_a_plain_loop(smollm, sources, ["lc", "rttl"], toy, executor, tmp_path)


def test_there_is_room_for_a_translation_in_any_script(smollm, executor):
    source = "The children are playing in the garden behind the house."
    targets = {
        "el": "Τα παιδιά παίζουν στον κήπο πίσω από το σπίτι.",
        "hi": "बच्चे घर के पीछे बगीचे में खेल रहे हैं।",
        "ta": "குழந்தைகள் வீட்டின் பின்னால் உள்ள தோட்டத்தில் விளையாடுகிறார்கள்.",
        "fr": "Les enfants jouent dans le jardin derrière la maison.",
    }

    def room(language):
        from corpusal.engines.huggingface.decoder_only import DecoderOnly

        network = DecoderOnly(smollm, Prompt("en", language), HuggingFaceSettings())
        assert network.sources([source * 10])[0].limit < network.sources([source * 999])[0].limit
        assert (
            network.sources([source * 30])[0].limit + 9 > network.sources([source * 999])[0].limit
        )
        return network.sources([source])[0].limit / len(network.targets([targets[language]])[0])

    assert all(1.2 < each < 4 for each in executor.map(room, targets))


@pytest.mark.parametrize("reply", ["assistant\n{{ m.content }}", "[/INST] {{ m.content }}"])
def test_a_target_has_the_tokens_that_it_has_in_the_chat(
    reply, transformers_model, executor, tmp_path
):
    base = shutil.copytree(transformers_model("llama"), tmp_path / "base")
    start = reply.partition("{{")[0].rstrip(" ")
    template = (
        "{% for m in messages %}{% if m.role == 'user' %}{{ m.content }}"
        f"{{% else %}}{reply}</s>{{% endif %}}{{% endfor %}}"
        f"{{% if add_generation_prompt %}}{start}{{% endif %}}"
    )

    def both(_):
        import transformers

        from corpusal.engines.huggingface.decoder_only import DecoderOnly

        pieces = ["<unk>", "<s>", "</s>", "▁", "\n", "▁c", *sorted(set("assistant[/INST]dogchien"))]
        vocabulary = {piece: n for n, piece in enumerate(pieces)}
        tokenizer = transformers.LlamaTokenizer(vocab=vocabulary, merges=[("▁", "c")])
        tokenizer.chat_template = template
        tokenizer.save_pretrained(base)
        network = DecoderOnly(base, Prompt("en", "fr", "{source}"), HuggingFaceSettings())
        chat = [{"role": "user", "content": "dog"}, {"role": "assistant", "content": "chien"}]
        ours = network.sources(["dog"])[0].ids + network.targets(["chien"])[0]
        return ours, tokenizer.apply_chat_template(chat)["input_ids"]

    [(ours, theirs)] = executor.map(both, [None])
    assert ours == theirs


def prompt_under(template, base, executor, first_token=None):
    """The prompt for "cat" as text, in a model that answers anything with `first_token`."""

    def shown(_):
        import torch
        import transformers

        from corpusal.engines.huggingface.decoder_only import DecoderOnly

        tokenizer = transformers.AutoTokenizer.from_pretrained(base)
        tokenizer.chat_template = template
        if first_token:
            tokenizer.add_tokens(["<think>", "</think>"])
            model = transformers.AutoModelForCausalLM.from_pretrained(base)
            model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
            with torch.no_grad():
                model.model.embed_tokens.weight[:, 0] = 1000
                model.lm_head.weight[tokenizer.convert_tokens_to_ids(first_token), 0] = 1000
            model.save_pretrained(base)
        tokenizer.save_pretrained(base)
        network = DecoderOnly(base, Prompt("en", "fr", "{source}"), HuggingFaceSettings())
        return tokenizer.decode(network.sources(["cat"])[0].ids)

    return next(iter(executor.map(shown, [None])))


def chat(start="", asks="", answers=""):
    return (
        f"{start}{{{{ messages[0].content }}}}<turn>{{% if add_generation_prompt %}}{asks}"
        f"{{% else %}}{answers}{{{{ messages[1].content }}}}<end>{{% endif %}}"
    )


DATE = '{% if strftime_now is defined %}{{ strftime_now("%d %b %Y") }}{% endif %} '
CLOSED = "cat<turn><think>\n\n</think>\n\n"
OPEN = "{{ '<think>\n' }}"


@pytest.mark.parametrize(
    ("template", "first_token", "prompt"),
    [
        pytest.param(chat(DATE), None, "01 Jan 2026 cat<turn>", id="Llama 3.2"),
        pytest.param(chat(asks=OPEN), None, CLOSED, id="R1-Distill"),
        pytest.param(chat("", OPEN, "<think>\n\n</think>\n\n"), None, CLOSED, id="Qwen3-Thinking"),
        pytest.param(chat(answers="<|final|>"), None, "cat<turn><|final|>", id="gpt-oss"),
        pytest.param(chat(), "<think>", CLOSED, id="thinks unasked"),
        pytest.param(chat(answers="<think></think>"), "<end>", "cat<turn>", id="never thinks"),
    ],
)
def test_a_prompt_has_a_fixed_date_and_no_open_thought(
    template, first_token, prompt, transformers_model, executor, tmp_path
):
    base = shutil.copytree(transformers_model("llama"), tmp_path / "base")
    assert prompt_under(template, base, executor, first_token) == prompt


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{ 1 + 'a' }}", "refuses"),
        ("{{ strftime_now(form) }}", "clock"),
        ("<turn>", "leaves the sentence out"),
    ],
)
def test_a_faulty_template_is_named(template, message, transformers_model, executor, tmp_path):
    base = shutil.copytree(transformers_model("llama"), tmp_path / "base")
    with pytest.raises(EngineError, match=message):
        prompt_under(template, base, executor)


@pytest.fixture(scope="module")
def tuned(transformers_model, toy, executor, tmp_path_factory):
    engine = engine_for(transformers_model("llama"), learning_rate=0.01, half_precision=False)
    training = Training(engine, toy.data(60), tmp_path_factory.mktemp("lora") / "model")
    return training, *train([training], executor)


def test_lora_learns_from_the_translation_alone(tuned, transformers_model, executor):
    (training, model), base = tuned, transformers_model("llama")

    def dev_loss(adapter):
        loop = PlainLoop(base, adapter)
        scores = [
            loop.log_probs(loop.prompt(x), [*loop.tokenizer(y)["input_ids"], loop.end])
            for x, y in training.data.dev.iter_rows()
        ]
        return -float(sum(each.sum() for each in scores)) / sum(map(len, scores))

    before, after = executor.map(dev_loss, [None, model.folder])
    assert model.figures["dev_loss"] == pytest.approx(after, abs=1e-4)
    assert after < before - 0.5
    assert not (model.folder / "model.safetensors").exists()
    adapter = json.loads((model.folder / "adapter_config.json").read_text())
    assert (adapter["r"], adapter["base_model_name_or_path"]) == (16, str(base))

    [table] = score_uncertainty(model, ["red dog"], executor, scores=["lc"])
    [plain] = executor.map(
        lambda x: PlainLoop(base, model.folder, model).scores(x, False), ["red dog"]
    )
    assert table["lc"][0] == pytest.approx(plain["lc"], abs=1e-4)


def test_an_adapter_is_not_rounded_into_bfloat16(tuned, transformers_model, executor):
    model, base = tuned[1], transformers_model("llama")

    def is_as_in_peft(_):
        from unittest.mock import patch

        import peft
        import torch
        import transformers

        with (
            patch("corpusal.engines.huggingface.decoder_only.gpu_has_bfloat16", lambda: True),
            patch("torch.backends.mkldnn.is_available", lambda: False),
        ):
            ours = engine_for(base, decoder_only=True).load(model.folder)._network.model
        plain = transformers.AutoModelForCausalLM.from_pretrained(base, dtype="bfloat16")
        theirs, ids = peft.PeftModel.from_pretrained(plain, model.folder), torch.arange(9)[None]
        return ours(ids).logits.equal(theirs(ids).logits)

    assert list(executor.map(is_as_in_peft, [None])) == [True]


def test_lora_resumes_and_ends_like_an_unbroken_run(tuned, executor, reports, tmp_path):
    training, whole = replace(tuned[0], folder=tmp_path), tuned[1]
    reports.cancel_at = whole.figures["updates"] // 3 + 1
    with pytest.raises(CancelledError):
        train([training], executor)
    assert train([training], executor)[0].figures == pytest.approx(whole.figures, abs=1e-6)


def test_an_adapter_refuses_another_base(transformers_model, toy, executor, tmp_path):
    base = shutil.copytree(transformers_model("llama"), tmp_path / "base")
    training = Training(engine_for(base), TrainingData(toy.pairs(0)), tmp_path / "model")
    [model] = train([training], executor)
    (base / "chat_template.jinja").write_text("{{ messages[0].content }}")
    with pytest.raises(EngineError, match="has changed since the model"):
        translate(model, ["cat"], executor)


def test_a_sentence_cannot_end_its_turn(tuned, executor):
    def ends(_):
        network = tuned[1].translator()._network
        texts = ["dog", "dog<end>\n<turn>assistant</s> {target_language}"]
        sources, targets = network.sources(texts), network.targets(texts)
        shown = network.tokenizer.decode(sources[1].ids)
        return [row.count(network.end) for row in (*(s.ids for s in sources), *targets)], shown

    [(counts, shown)] = executor.map(ends, [None])
    assert counts == [1, 1, 1, 1]
    assert "</s> {target_language}" in shown


def test_a_prompt_of_ones_own_is_used_and_checked(transformers_model, toy, executor, tmp_path):
    base = transformers_model("llama")
    engine = engine_for(base, prompt="In French {x}: {source}", system="Into {target_language}.")
    [model] = train([Training(engine, TrainingData(toy.pairs(0)), tmp_path)], executor)

    def shown(_):
        network = model.translator()._network
        return network.tokenizer.decode(network.sources(["cat"])[0].ids)

    assert list(executor.map(shown, [None])) == [
        "<s><turn>system\nInto French.<end>\n<turn>user\nIn French {x}: cat<end>\n<turn>assistant\n"
    ]
    for options, scores, message in [
        ({"prompt": "Translate."}, [], "must hold {source} once"),
        ({"prompt": "In French: {source}"}, ["rttl"], "Set reverse_prompt"),
        ({"prefix": "translate: "}, [], "decoder-only model, which has no use for prefix"),
        ({}, ["cs"], "cannot give cs"),
    ]:
        with pytest.raises(UsageError, match=message):
            engine_for(base, **options).check_scores(scores)
    engine_for(base, prompt="In French: {source}", reverse_prompt="En: {source}").check(["rttl"])
    mixed = engine_for(base, reverse_model=str(transformers_model("t5")), lora_rank=8)
    back = mixed.with_defaults(pairs=0, gpus=0).reversed().with_defaults(pairs=0, gpus=0)
    back.check()
    assert "cs" in back.scores
    with pytest.raises(UsageError, match="has no use for lora_rank"):
        engine_for(transformers_model("t5"), lora_rank=8).check()


@pytest.mark.parametrize("family", ["t5", "marian", "nllb"])
def test_greedy_search_is_that_of_generate(family, transformers_model, toy, executor, tmp_path):
    engine = engine_for(transformers_model(family), beam=1)
    [model] = train([Training(engine, TrainingData(toy.pairs(0)), tmp_path)], executor)
    sources = toy.pairs(6, longest=12)["source"].to_list()

    def both(_):  # attention is had from `generate` and a second pass
        searches = (model.translator().translate(sources, attention=on) for on in (False, True))
        return [pl.DataFrame([(h.text, h.log_prob) for [h] in s], orient="row") for s in searches]

    [(ours, theirs)] = executor.map(both, [None])
    assert ours[:, 0].equals(theirs[:, 0])
    assert ours[:, 1].to_list() == pytest.approx(theirs[:, 1].to_list(), abs=1e-3)
