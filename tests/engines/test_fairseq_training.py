import re
import shutil
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest

from corpusal.engines import (
    Training,
    TrainingData,
    export_model,
    make_engine,
    open_model,
    train,
    translate,
)
from corpusal.errors import CancelledError, CorpusalError, EngineError, UsageError
from corpusal.runtime.files import DRAFTS, replacing
from corpusal.runtime.hardware import Allowance

pytestmark = pytest.mark.slow


def weights(folder):
    from corpusal.engines.fairseq.network import read_checkpoint

    return read_checkpoint(folder / "model.pt")[1]


def largest_difference(one, other):
    # Softmax ignores a key's bias, so its gradient is rounding noise, which Adam magnifies.
    names = [name for name in one if name.endswith((".weight", ".bias")) and "k_proj.b" not in name]
    return max(float((one[name] - other[name]).abs().max()) for name in names)


def keep_checkpoints(executor, training):
    """Train in a worker, without the clearing-up that follows."""

    def run(_):
        from corpusal.engines.fairseq.training_loop import Run, train

        (work := training.folder / "work").mkdir(parents=True)
        run = Run(training.engine.parsed, "en", "fr", training.folder, work, training.seed)
        return train(run, training.data)

    return next(executor.map(run, [None]))


def test_a_cancelled_run_resumes_and_ends_like_an_unbroken_one(toy, executor, reports, tmp_path):
    engine = toy.engine(max_updates=90, validate_every=5, patience=0, dropout=0.1)
    unbroken = Training(engine, toy.data(200), tmp_path / "unbroken")
    broken = replace(unbroken, folder=tmp_path / "broken")
    reports.cancel_at = 6
    with pytest.raises(CancelledError):
        train([broken], executor)
    assert not (broken.folder / "model.json").exists()
    first, second = train([broken, unbroken], executor)
    assert sum("Resuming training at update" in note for note in reports.notes) == 1
    assert first.figures == second.figures
    assert largest_difference(weights(first.folder), weights(second.folder)) == 0
    assert reports.tasks[-1].figures.keys() == {"loss", "dev_loss"}
    assert {path.name for path in first.folder.iterdir()} == {
        *("model.json", "model.pt", "sentencepiece.bpe.model"),
        *("dict.en.txt", "dict.fr.txt", "ctranslate2"),
    }


def test_it_stops_early_and_averages_the_best_checkpoints(toy, executor, tmp_path):
    from corpusal.engines.checkpoints import load_checkpoint

    schedule = {"validate_every": 2, "patience": 6, "warmup_updates": 5, "batch_tokens": 30}
    engine = toy.engine(average=3, half_precision=False, **schedule)  # the same run on any CPU
    figures = keep_checkpoints(executor, Training(engine, toy.data(30), tmp_path))
    losses = load_checkpoint(tmp_path / "work/last.pt")["history"]["dev_losses"]
    best = sorted(losses, key=losses.get)[:3]
    assert figures["updates"] == best[0] + 6 * 2 < 200
    paths = [tmp_path / f"work/checkpoint-{update}.pt" for update in best]
    assert set(tmp_path.glob("work/checkpoint-*")) == set(paths)
    assert figures["averaged"] > 1
    assert figures["dev_loss"] <= losses[best[0]]
    chosen = [load_checkpoint(path) for path in paths[: figures["averaged"]]]
    mean = {name: sum(each[name] for each in chosen) / len(chosen) for name in chosen[0]}
    assert largest_difference(weights(tmp_path), mean) < 1e-6


def test_a_batch_that_does_not_fit_gives_the_same_update_in_parts(toy, executor, tmp_path):
    engine = toy.engine(max_updates=4, batches_per_update=2, half_precision=False)
    whole = Training(engine, toy.data(100), tmp_path / "whole")

    def train_in_little_memory(memory):
        from unittest.mock import patch

        from corpusal.engines.fairseq import steps
        from corpusal.engines.fairseq.device import Device

        real, sizes, device = steps.smoothed_loss, [], Device(memory=memory)

        def smoothed_loss(features, *others):
            sizes.append(len(features))
            if len(features) > 100:
                raise RuntimeError("CUDA out of memory")
            return real(features, *others)

        folder = tmp_path / str(memory)
        (folder / "work").mkdir(parents=True)
        with (
            patch.object(steps, "smoothed_loss", smoothed_loss),
            patch("corpusal.engines.fairseq.training_loop.open_device", lambda _: device),
        ):
            whole.engine.train(whole.data, folder, folder / "work", whole.seed)
        return sizes

    memories = [0, 16 << 30]  # batch by batch, and merged as on a GPU
    apart, merged = executor.map(train_in_little_memory, memories)
    train([whole], executor)
    assert min(len(apart), len(merged)) > 12
    assert merged[0] > apart[0]
    for memory in memories:
        assert largest_difference(weights(whole.folder), weights(tmp_path / str(memory))) < 1e-4


def test_two_ranks_train_the_model_of_one_though_memory_runs_out(toy, executor, tmp_path):
    sizes = {"batches_per_update": 4, "batch_tokens": 80}
    engine = toy.engine(max_updates=6, validate_every=3, half_precision=False, **sizes)
    alone = Training(engine, toy.data(55), tmp_path / "alone")

    def train_two_ranks(folder):
        from unittest.mock import patch

        from corpusal.engines.fairseq import training_loop

        def train_rank(run, rank):
            from corpusal.engines.fairseq import steps, training_loop

            real = steps.smoothed_loss

            def fail_once(*_):  # in the first of this rank's two batches
                steps.smoothed_loss = real
                raise RuntimeError("CUDA out of memory")

            if rank.number == 1:
                steps.smoothed_loss = fail_once
            return training_loop._train_rank(run, rank)

        (work := folder / "work").mkdir(parents=True)
        run = training_loop.Run(engine.parsed, "en", "fr", folder, work, alone.seed)
        with patch.object(training_loop, "_train_rank", train_rank):
            figures = training_loop.train(run, alone.data, ranks=2)
        return figures, len(training_loop.Bitext.load(work / "training.npz").batches(80))

    [(figures, batches)] = executor.map(train_two_ranks, [tmp_path / "shared"])
    assert batches == 5  # so one rank is left with none in every second update
    assert figures == pytest.approx(train([alone], executor)[0].figures, rel=1e-4)
    assert largest_difference(weights(alone.folder), weights(tmp_path / "shared")) < 1e-4


@pytest.mark.parametrize("updates", [2, 30], ids=["seen on dev", "seen in the gradients"])
def test_divergence_is_named(toy, executor, tmp_path, updates):
    engine = toy.engine(learning_rate=1e20, max_updates=updates)
    with pytest.raises(EngineError, match=r"Training diverged\. Lower learning_rate"):
        train([Training(engine, toy.data(50), tmp_path)], executor)
    assert not (tmp_path / "model.json").exists()


def test_a_half_made_optimiser_step_is_not_tried_again(toy, executor, tmp_path):
    engine, data = toy.engine(max_updates=2), toy.data(50)

    def train_in_little_memory(_):
        from unittest.mock import patch

        failure = [RuntimeError("CUDA out of memory"), *[None] * 9]
        with patch("torch.optim.Adam.step", side_effect=failure):
            engine.train(data, tmp_path, tmp_path, 1)

    with pytest.raises(EngineError, match="Memory ran out in the optimiser's step"):
        list(executor.map(train_in_little_memory, [None]))


def test_ctranslate2_is_given_the_workers_gpu_or_says_why_not(toy_models, executor, reports):
    model = open_model(toy_models[0].folder, table={"decoder": "ctranslate2"})

    def translate_with_a_gpu(_):
        from unittest.mock import patch

        import ctranslate2

        from corpusal.runtime import worker

        with (
            patch.object(worker, "_allowance", Allowance(1, ("0",))),
            patch.object(ctranslate2, "Translator", wraps=ctranslate2.Translator) as opened,
        ):
            texts = model.engine.load(model.folder).texts(["red dog"])
        return texts, [call.kwargs.get("device", "cpu") for call in opened.call_args_list]

    [(texts, devices)] = executor.map(translate_with_a_gpu, [None])  # that worker sees no GPU
    assert devices == ["cuda", "cpu"]
    assert "CTranslate2 cannot use the GPU" in reports.notes[0]
    assert texts == translate(toy_models[0], ["red dog"], executor)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_named_and_the_run_goes_on_afterwards(toy, executor, reports, tmp_path):
    training = Training(toy.engine(max_updates=4, validate_every=2), toy.data(50), tmp_path)

    def fill_the_disk(_):
        """Until the first write of the finished model, which goes to /dev/full."""
        from corpusal.engines import checkpoints

        @contextmanager
        def full(path):
            if path.name == "model.pt":
                checkpoints.replacing = replacing
            with replacing(path) as draft:
                yield Path("/dev/full") if path.name == "model.pt" else draft

        checkpoints.replacing = full

    list(executor.map(fill_the_disk, [None]))
    with pytest.raises(EngineError, match="disk is full"):
        train([training], executor)
    (killed := tmp_path / DRAFTS.replace("*", "left.pt")).touch()
    assert not (tmp_path / "model.json").exists()
    assert train([training], executor)[0].figures["updates"] == 4
    assert "Resuming training at update 4." in reports.notes
    assert not killed.exists()


def test_over_long_pairs_are_counted_and_left_out(toy, executor, reports, tmp_path):
    long = pl.DataFrame({"source": ["dog " * 40], "target": ["chien"]})
    engine = toy.engine(max_updates=1, max_length=30)
    data = TrainingData(pl.concat([toy.pairs(20, longest=3), long]))
    [model] = train([Training(engine, data, tmp_path / "some")], executor)
    assert model.figures["pairs"] == 20
    assert "Left out 1 of 21 training pairs" in reports.notes[0]
    with pytest.raises(EngineError, match="Every labeled pair is longer than 30"):
        train([Training(engine, TrainingData(long), tmp_path / "none")], executor)


def test_an_empty_l_is_refused_before_any_work(toy, executor, tmp_path):
    with pytest.raises(EngineError, match="no labeled pairs"):
        train([Training(toy.engine(), TrainingData(toy.pairs(0)), tmp_path / "m")], executor)
    assert not (tmp_path / "m").exists()


def test_a_folder_of_other_files_is_never_emptied(toy, executor, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(EngineError, match="holds files but no model"):
        train([Training(toy.engine(), toy.data(5), tmp_path)], executor)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_an_exported_model_translates_in_fairseq_alone(toy, toy_models, executor, tmp_path):
    from corpusal.engines.fairseq.compat import fairseq

    export_model(toy_models[0], tmp_path / "first")
    folder = shutil.move(tmp_path / "first", tmp_path / "moved")
    hub = fairseq.models.transformer.TransformerModel.from_pretrained(
        str(folder), bpe="sentencepiece"
    )
    sources = toy.pairs(5, seed=7, longest=4)["source"].to_list()
    assert hub.translate(sources, beam=5) == translate(toy_models[0], sources, executor)


@pytest.mark.parametrize("name", ["ctranslate2/model.bin", "sentencepiece.bpe.model", "model.json"])
def test_a_damaged_model_is_named(toy_models, executor, name, tmp_path):
    export_model(toy_models[0], tmp_path / "model")
    (tmp_path / "model" / name).write_bytes((toy_models[0].folder / name).read_bytes()[:99])
    with pytest.raises(CorpusalError, match=re.escape(str(tmp_path))):
        translate(open_model(tmp_path / "model"), ["dog"], executor)


def test_the_paper_preset_has_the_settings_of_section_4_2():
    settings = make_engine({}, "en", "es", preset="paper").settings()
    published = {"layers": 6, "heads": 8, "width": 512, "ffn_width": 2048, "pre_norm": False}
    published |= {"batch_tokens": 2000, "batches_per_update": 8, "half_precision": True}
    published |= {"max_epochs": 30, "learning_rate": 0.001, "warmup_updates": 4000, "average": 5}
    published |= {"dropout": 0.1, "label_smoothing": 0.1, "bpe_size": 32_000}
    assert settings.items() >= (published | {"max_updates": 0, "patience": 0}).items()


@pytest.mark.parametrize(
    ("pairs", "gpus", "preset"),
    [(10**6, 0, "tiny"), (5000, 8, "tiny"), (50_000, 1, "small"), (200_000, 1, "paper")],
)
def test_the_default_preset_fits_data_and_hardware_and_then_stays(pairs, gpus, preset):
    engine = make_engine({"dropout": 0.3}, "en", "fr").with_defaults(pairs=pairs, gpus=gpus)
    settings = engine.with_defaults(pairs=10**7, gpus=4).settings()
    assert (settings["preset"], settings["dropout"]) == (preset, 0.3)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"name": "marian"}, "no engine 'marian'. Known: command, fairseq"),
        ({"preset": "huge"}, "'tiny', 'small', 'paper' or"),
        ({"max_update": 5}, "Did you mean max_updates"),
        ({"layers": "two"}, "layers must be a valid integer"),
        ({"layers": True}, "layers must be a valid integer"),
        ({"dropout": 1}, "dropout must be less than 1"),
        ({"learning_rate": float("nan")}, "learning_rate must be"),
        ({"width": 30}, "multiple of heads"),
        ({"max_updates": 0, "max_epochs": 0}, "cannot both be 0"),
        ({"checkpoint": "a.pt", "layers": 3}, "the checkpoint decides"),
        ({"bpe": "codes"}, "only with a checkpoint"),
    ],
)
def test_bad_settings_are_named(table, message):
    with pytest.raises(UsageError, match=message):
        make_engine(table, "en", "fr")
