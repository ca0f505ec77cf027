"""Transformers and their training. One file, so that few test processes import them."""

import shutil
from contextlib import suppress
from dataclasses import replace
from unittest.mock import Mock, patch

import numpy as np
import pytest

from corpusal.embeddings.embedder import open_embedder
from corpusal.embeddings.presets import MASKED_PRESETS, PARAPHRASE_PRESETS, from_preset
from corpusal.errors import CancelledError, EngineError, InputError, UsageError
from corpusal.runtime.progress import Watcher, watching

pytestmark = pytest.mark.slow

TUNING = replace(
    PARAPHRASE_PRESETS["small"], batch_tokens=150, megabatch=4, epochs=12, learning_rate=0.005
)


def test_a_sentence_is_the_mean_of_the_models_outputs(tiny_model):
    from transformers import AutoModel, AutoTokenizer

    texts = ["The dog buys the car.", "Kid.", "猫", "The hound " * 200]
    model, tokenizer = (
        AutoModel.from_pretrained(tiny_model),
        AutoTokenizer.from_pretrained(tiny_model),
    )
    for text, vector in zip(texts, open_embedder("ce", tiny_model, "en").embed(texts), strict=True):
        outputs = model(**tokenizer(text, truncation=True, return_tensors="pt"))
        mean = outputs.last_hidden_state[0].mean(dim=0).detach().numpy()
        np.testing.assert_allclose(vector, mean / np.linalg.norm(mean), atol=1e-5)


def test_the_key_follows_the_weights_not_the_folder(tiny_model, tmp_path):
    copy = shutil.copytree(tiny_model, tmp_path / "copy")
    (copy / "README.md").write_text("notes")
    key = open_embedder("ce", tiny_model, "en").key
    assert open_embedder("ce", copy, "en").key == key

    weights = copy / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    damaged = open_embedder("ce", copy, "en")
    assert damaged.key != key
    with pytest.raises(EngineError, match="cannot be loaded"):
        damaged.embed(["a"])


def test_streams_span_sentences_and_keep_their_marks(tiny_masked):
    from corpusal.embeddings.masked_lm import learn_tokenizer, token_streams

    texts = ["हिन्दी भाषा", "Él está"] * 200
    tokenizer = learn_tokenizer(texts, tiny_masked)
    streams = token_streams(texts, tokenizer, 256)
    assert streams.shape == (6, 256)
    assert tokenizer.convert_ids_to_tokens(streams[0, :8].tolist()) == [
        *("[CLS]", "▁हिन्दी", "▁भाषा", "[SEP]"),
        *("[CLS]", "▁Él", "▁está", "[SEP]"),
    ]


def test_the_masked_model_learns_what_fills_a_gap(tiny_masked, tmp_path, reports):
    from transformers import pipeline

    from corpusal.embeddings.masked_lm import train_masked_lm

    train_masked_lm(["one two three four five six"] * 200, tmp_path / "model", tiny_masked)
    fill = pipeline("fill-mask", str(tmp_path / "model"), top_k=1)
    assert fill("one two[MASK] four five six")[0]["token_str"].lstrip("▁") == "three"
    assert reports.losses[-1] < reports.losses[0] / 2
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_stopped_training_resumes_to_the_same_weights(
    tiny_model, tiny_masked, paraphrases, tmp_path, monkeypatch, reports
):
    from corpusal.embeddings import trainer
    from corpusal.embeddings.masked_lm import train_masked_lm

    class Stop(Watcher):
        def advanced(self, task):
            if task.unit == "updates" and task.done == 4:
                raise CancelledError

    texts = [text for pair in paraphrases for text in pair]
    with monkeypatch.context() as patch, watching(Stop()), pytest.raises(CancelledError):
        patch.setattr(trainer, "SECONDS_BETWEEN_CHECKPOINTS", 0)
        train_masked_lm(texts, tmp_path / "model", tiny_masked)
    assert not (tmp_path / "model").exists()
    train_masked_lm(texts, tmp_path / "model", tiny_masked)
    assert reports.notes[0].startswith("Resuming from update 3 ")
    assert (
        open_embedder("ce", tmp_path / "model", "en").key
        == open_embedder("ce", tiny_model, "en").key
    )


def test_training_can_go_on_from_a_model(tiny_model, tiny_masked, paraphrases, tmp_path):
    from corpusal.embeddings.masked_lm import train_masked_lm

    settings = replace(MASKED_PRESETS["small"], epochs=1)
    train_masked_lm([pair[0] for pair in paraphrases], tmp_path / "more", settings, tiny_model)
    before, after = (
        open_embedder("ce", folder, "en").embed(["The dog."])[0]
        for folder in (tiny_model, tmp_path / "more")
    )
    assert 0.9 < before @ after < 1


def test_training_refuses_too_little_text_and_a_used_folder(tiny_model, tiny_masked, tmp_path):
    from corpusal.embeddings.masked_lm import train_masked_lm

    with pytest.raises(UsageError, match="too few for one stream"):
        train_masked_lm(["Hello."], tmp_path / "model", tiny_masked)
    assert not list(tmp_path.iterdir())
    with pytest.raises(InputError, match="already exists"):
        train_masked_lm(["Hello."] * 99, tiny_model, tiny_masked)


def test_the_loss_is_the_margin_to_the_hardest_negative_of_the_megabatch(tiny_model, paraphrases):
    import torch

    from corpusal.embeddings.encoders import encode, load_encoder
    from corpusal.embeddings.paraphrases import MarginObjective, Paraphrases

    # A third wording, joined to the first through the second, must never be its negative.
    chained = [(second, first.replace(".", "")) for first, second in paraphrases]
    data = Paraphrases.of(*zip(*paraphrases, *chained, strict=True))
    meaning = {text: n for n, pair in enumerate(paraphrases) for text in (*pair, chained[n][1])}
    encoder = load_encoder(tiny_model, mean_pooled=True)
    for module in encoder.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0
    objective = MarginObjective(encoder, data, TUNING)
    e = encode(encoder, data.texts)

    rivals = np.unique(np.concatenate(objective.batches[4:8]))
    losses = []
    for s, paraphrase in objective.batches[5]:
        others = [t for t in rivals if meaning[data.texts[t]] != meaning[data.texts[s]]]
        losses.append(max(0, 0.4 - e[s] @ e[paraphrase] + max(e[s] @ e[t] for t in others)))
    assert objective(5)["loss"].item() == pytest.approx(np.mean(losses), abs=1e-5)


def test_negatives_are_mined_in_float32_while_training_is_in_bfloat16(tiny_model, paraphrases):
    import torch

    from corpusal.embeddings.encoders import load_encoder
    from corpusal.embeddings.paraphrases import MarginObjective, Paraphrases

    encoder = load_encoder(tiny_model, mean_pooled=True).cpu()
    objective = MarginObjective(encoder, Paraphrases.of(*zip(*paraphrases, strict=True)), TUNING)
    layer = next(each for each in encoder.modules() if isinstance(each, torch.nn.Linear))
    seen = set()
    layer.register_forward_hook(lambda _, __, output: seen.add((layer.training, output.dtype)))
    with torch.autocast("cpu", torch.bfloat16):
        loss = objective(0)["loss"]
    loss.backward()
    assert layer.weight.grad.any()
    assert seen == {(False, torch.float32), (True, torch.bfloat16)}


def test_bfloat16_is_not_emulated_on_an_older_gpu(monkeypatch, tiny_masked, tmp_path):
    import torch

    from corpusal.embeddings import trainer

    gpu = {"is_available": lambda: True, "current_device": lambda: 0}
    gpu |= {"get_device_properties": lambda _: Mock(major=7)}
    gpu |= {"_check_bf16_tensor_supported": lambda _: True}
    monkeypatch.setattr(trainer, "_OneDevice", arguments := Mock(side_effect=CancelledError))
    with patch.multiple(torch.cuda, **gpu), pytest.raises(CancelledError):
        trainer.fit(None, [0], list, tiny_masked, tmp_path, title="", batch_size=1)
    assert arguments.call_args.kwargs["bf16"] is False


def test_a_models_folder_cannot_turn_safe_loading_off(tiny_model, tmp_path):
    import torch

    from corpusal.embeddings.encoders import load_encoder

    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    load_encoder(tiny_model, mean_pooled=True).save(str(tmp_path), create_model_card=False)
    (tmp_path / "model.safetensors").unlink()
    torch.save({"weight": Payload()}, tmp_path / "pytorch_model.bin")
    (tmp_path / "sentence_bert_config.json").write_text('{"model_args": {"weights_only": false}}')
    with suppress(EngineError):
        load_encoder(tmp_path, mean_pooled=False)
    assert not (tmp_path / "ran").exists()


def test_batches_hold_every_pair_once_an_epoch_and_about_the_tokens_asked():
    from corpusal.embeddings.paraphrases import plan_batches

    lengths = np.random.default_rng(0).integers(3, 20, 2000)
    batches = list(plan_batches(np.arange(2000).reshape(-1, 2), lengths, TUNING))
    assert (np.bincount(np.concatenate(batches).ravel()) == TUNING.epochs).all()
    assert max(lengths[batch].sum() for batch in batches) < TUNING.batch_tokens + 40


def test_tuning_brings_unseen_paraphrases_together(tiny_model, paraphrases, tmp_path):
    from corpusal.embeddings.paraphrases import train_paraphrase

    def found(kind, folder):
        embedder = open_embedder(kind, folder, "en")
        first, second = (embedder.embed(side) for side in zip(*paraphrases[48:], strict=True))
        return np.mean((first @ second.T).argmax(axis=1) == np.arange(16))

    train_paraphrase(*zip(*paraphrases[:48], strict=True), tiny_model, tmp_path / "tuned", TUNING)
    assert found("ce", tiny_model) < 0.3
    assert found("pe", tmp_path / "tuned") > 0.6


def test_tuning_needs_something_to_contrast(tiny_model, tmp_path):
    from corpusal.embeddings.paraphrases import train_paraphrase

    with pytest.raises(UsageError, match="two pairs that share no sentence"):
        train_paraphrase(["a", "b"], ["b", "c"], tiny_model, tmp_path / "tuned", TUNING)


@pytest.mark.parametrize(
    ("preset", "changes", "message"),
    [
        ("big", {}, "Use small or paper"),
        ("small", {"epoch": 1}, "Did you mean epochs"),
        ("small", {"epochs": 1.5}, "epochs must be a valid integer"),
        ("small", {"learning_rate": float("nan")}, "learning_rate must be a finite number"),
        ("small", {"heads": 5}, "multiple of heads"),
    ],
)
def test_bad_settings_are_refused(preset, changes, message):
    with pytest.raises(UsageError, match=message):
        from_preset(MASKED_PRESETS, preset, changes)


@pytest.mark.gpu
def test_a_gpu_gives_the_cpus_vectors(tiny_model):
    import torch

    from corpusal.embeddings.encoders import encode, load_encoder

    if not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    encoder = load_encoder(tiny_model, mean_pooled=True)
    assert encoder.device.type == "cuda"
    on_gpu = encode(encoder, ["The dog buys the car."])
    np.testing.assert_allclose(on_gpu, encode(encoder.cpu(), ["The dog buys the car."]), atol=1e-4)
