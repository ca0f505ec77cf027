"""Runs transformers' `Trainer` with the paper's optimiser, progress reports and resumption."""

import hashlib
import math
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments

from corpusal.embeddings.presets import EncoderTraining
from corpusal.errors import EngineError, InputError
from corpusal.runtime.hardware import gpu_has_bfloat16
from corpusal.runtime.progress import Task, note, task

SECONDS_BETWEEN_CHECKPOINTS = 300.0


@contextmanager
def workspace(output: Path, inputs: Iterable[object]) -> Iterator[Path]:
    """A folder for checkpoints beside `output`, deleted when the block succeeds.

    It is named after the inputs, so that an interrupted run finds it again.
    """
    if output.exists() and (output.is_file() or any(output.iterdir())):
        raise InputError("already exists. Name a new folder for the model.", output)
    digest = hashlib.sha256()
    for item in inputs:
        digest.update(f"{item}\n".encode())
    folder = output.parent / f".unfinished-{digest.hexdigest()[:12]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if output.exists():
            output.rmdir()  # Windows cannot rename onto an empty folder
    except OSError as error:
        raise InputError(f"cannot be written ({error.strerror}).", output) from None
    try:
        yield folder
    except BaseException:
        if not any(folder.iterdir()):
            folder.rmdir()
        raise
    shutil.rmtree(folder)


def fit(
    model: torch.nn.Module,
    examples: Sequence[Any],
    collate: Callable[[list[Any]], dict[str, Any]],
    settings: EncoderTraining,
    folder: Path,
    *,
    title: str,
    batch_size: int,
) -> None:
    """Train on `examples` in their order, once: the caller lays out and shuffles the epochs."""
    updates = math.ceil(len(examples) / batch_size / settings.accumulate)
    cuda = torch.cuda.is_available()
    arguments = _OneDevice(
        output_dir=str(folder),
        max_steps=updates,
        per_device_train_batch_size=batch_size,
        gradient_accumulation_steps=settings.accumulate,
        learning_rate=settings.learning_rate,
        adam_beta2=0.98,
        lr_scheduler_type="inverse_sqrt",
        warmup_steps=max(1, min(settings.warmup, updates // 10)),
        bf16=gpu_has_bfloat16(),
        seed=settings.seed,
        train_sampling_strategy="sequential",
        logging_steps=max(1, min(20, updates // 10)),
        logging_nan_inf_filter=False,
        save_strategy="no",  # `_Reporter` saves by the clock
        save_total_limit=1,
        log_level="error",
        report_to="none",
        disable_tqdm=True,
        remove_unused_columns=False,
        dataloader_pin_memory=cuda,
    )
    checkpoint = _last_whole_checkpoint(folder)
    if checkpoint:
        note(f"Resuming from update {checkpoint.rpartition('-')[2]} of {updates:,}.")
    with task(title, updates, "updates") as work:
        trainer = Trainer(model, arguments, collate, examples, callbacks=[_Reporter(work)])
        trainer.remove_callback(PrinterCallback)
        trainer.train(resume_from_checkpoint=checkpoint)


def _last_whole_checkpoint(folder: Path) -> str | None:
    whole = [str(last_file.parent) for last_file in folder.glob("checkpoint-*/trainer_state.json")]
    return max(whole, key=lambda name: int(name.rpartition("-")[2]), default=None)


class _OneDevice(TrainingArguments):  # type: ignore[misc]
    """On several GPUs, `Trainer` would multiply the batch size."""

    @property
    def n_gpu(self) -> int:
        return min(1, int(super().n_gpu))


class _Reporter(TrainerCallback):  # type: ignore[misc]
    def __init__(self, work: Task) -> None:
        self.work = work
        self.saved = time.monotonic()

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.work.advance(state.global_step - self.work.done)
        if time.monotonic() - self.saved >= SECONDS_BETWEEN_CHECKPOINTS:
            control.should_save = True
            self.saved = time.monotonic()

    def on_log(self, args: Any, state: Any, control: Any, **details: Any) -> None:
        loss = details["logs"].get("loss")
        if loss is None:
            return
        if not math.isfinite(loss):
            raise EngineError("Training diverged. Lower the rate, as in --set learning_rate=1e-5.")
        self.work.advance(0, loss=loss)
