"""Fine-tuning from the base model on all of L, keeping the epoch that does best on dev."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import torch

from corpusal.engines.base import TrainingData
from corpusal.engines.batching import (
    cut_batch,
    explaining_memory,
    length_sorted_batches,
    run_in_parts,
)
from corpusal.engines.checkpoints import load_checkpoint, save_checkpoint
from corpusal.engines.huggingface.network import Network, Source
from corpusal.engines.huggingface.settings import HuggingFaceSettings
from corpusal.engines.notices import BASE_KEPT, report_long_pairs
from corpusal.errors import EngineError
from corpusal.runtime.hardware import cpu_has_bfloat16, gpu_has_bfloat16
from corpusal.runtime.progress import note, task

_WARMUP_SHARE = 0.1
_SAVE_SECONDS = 600

Pair = tuple[Source, list[int]]


def fine_tune(
    network: Network,
    settings: HuggingFaceSettings,
    data: TrainingData,
    folder: Path,
    work: Path,
    seed: int,
) -> dict[str, float]:
    figures: dict[str, float] = {"updates": 0}
    if data.pairs.height:
        pairs = _encode(network, data.pairs, "training")
        dev = [] if data.dev is None else _encode(network, data.dev, "dev")
        figures = _Tuning(network, settings, pairs, dev, work, seed % 2**31).run()
    network.save(folder)
    return figures


def _encode(network: Network, frame: pl.DataFrame, name: str) -> list[Pair]:
    sources = network.sources(frame["source"].to_list())
    both = zip(sources, network.targets(frame["target"].to_list()), strict=True)
    pairs = [(s, t) for s, t in both if not s.too_long and len(t) - 1 <= network.max_length]
    report_long_pairs(name, len(pairs), frame.height, network.max_length)
    return pairs


@dataclass
class _Tuning:
    network: Network
    settings: HuggingFaceSettings
    pairs: list[Pair]
    dev: list[Pair]
    work: Path
    seed: int

    def run(self) -> dict[str, float]:
        model, settings = self.network.model, self.settings
        per_epoch = len(self._batches(self.pairs, 0))
        limit = min(filter(None, (settings.max_updates, settings.max_epochs * per_epoch)))
        optimizer = torch.optim.AdamW(self._learned().values(), weight_decay=0.0, fused=True)
        done, losses = self._resume(optimizer)
        saved = time.monotonic()
        with task("Training {}-{}".format(*self.network.languages), limit, "updates") as progress:
            progress.advance(done)
            if self.dev and not losses:
                losses[0] = self._dev_loss()  # fine-tuning must beat the base model to be kept
                save_checkpoint(self._weights(), self.work / "best-0.pt")
            for batch in self._updates(done, per_epoch):
                best = min(losses, key=losses.__getitem__, default=0)
                if done >= limit or 0 < settings.patience <= sum(n > best for n in losses):
                    break
                figures = {"loss": self._update(optimizer, batch, done, limit)}
                done += 1
                due = done % per_epoch == 0 or done == limit
                if due and self.dev:
                    figures["dev_loss"] = losses[done] = self._dev_loss()
                    if losses[done] < losses[best]:
                        save_checkpoint(self._weights(), self.work / f"best-{done}.pt")
                if (due and done < limit) or time.monotonic() - saved > _SAVE_SECONDS:
                    self._save(optimizer, done, losses)
                    saved = time.monotonic()
                progress.advance(**figures)
        figures = {"pairs": len(self.pairs), "updates": done, "epochs": round(done / per_epoch, 2)}
        if losses:
            best = min(losses, key=losses.__getitem__)
            model.load_state_dict(load_checkpoint(self.work / f"best-{best}.pt"), strict=False)
            figures["dev_loss"] = losses[best]
            if best == 0:
                note(BASE_KEPT)
        return figures

    def _learned(self) -> dict[str, torch.Tensor]:
        named = self.network.model.named_parameters()
        return {name: weight for name, weight in named if weight.requires_grad}

    def _weights(self) -> dict[str, torch.Tensor]:
        return {name: weight.detach() for name, weight in self._learned().items()}

    def _batches(self, pairs: list[Pair], epoch: int) -> list[list[Pair]]:
        random = np.random.default_rng((self.seed, epoch))
        mixed = [pairs[n] for n in random.permutation(len(pairs))]
        lengths = [self.network.length(*pair) for pair in mixed]
        batches = list(length_sorted_batches(lengths, self.settings.batch_tokens))
        return [[mixed[n] for n in batches[b]] for b in random.permutation(len(batches))]

    def _updates(self, done: int, per_epoch: int) -> Iterator[list[Pair]]:
        first, skip = divmod(done, per_epoch)
        for epoch in range(first, self.settings.max_epochs):
            yield from self._batches(self.pairs, epoch)[skip if epoch == first else 0 :]

    def _update(
        self, optimizer: torch.optim.Optimizer, batch: list[Pair], done: int, limit: int
    ) -> float:
        """It depends on the seed and `done` alone, so a resumed run ends as an unbroken one."""
        model = self.network.model.train()
        peak = self.settings.learning_rate or self.network.learning_rate
        warmup = max(1.0, _WARMUP_SHARE * limit)
        share = min((done + 1) / warmup, (limit - done) / max(limit - warmup, 1.0), 1.0)
        optimizer.param_groups[0]["lr"] = peak * share
        loss = run_in_parts(partial(self._gradients, batch, self.seed + done), len(batch))[0]
        if not math.isfinite(loss):
            raise EngineError("Fine-tuning diverged. Lower learning_rate under [engine].")
        with explaining_memory("in the optimiser's step"):
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
        model.zero_grad()  # leaves their memory to validation
        return loss

    def _gradients(self, batch: list[Pair], seed: int, parts: int) -> float:
        torch.manual_seed(seed)
        self.network.model.zero_grad()
        tokens, total = sum(len(target) for _, target in batch), 0.0
        for part in cut_batch(batch, parts):
            loss = self._loss(part) / tokens
            loss.backward()  # type: ignore[no-untyped-call]
            total += loss.item()
        return total

    def _loss(self, batch: list[Pair]) -> torch.Tensor:
        device = self.network.device.type
        has_bfloat16 = gpu_has_bfloat16 if device == "cuda" else cpu_has_bfloat16
        half = self.settings.half_precision and has_bfloat16()
        with torch.autocast(device, torch.bfloat16, enabled=half):
            logits, labels, _ = self.network.force([s for s, _ in batch], [t for _, t in batch])
        return torch.nn.functional.cross_entropy(
            logits.flatten(0, 1),
            labels.flatten(),
            reduction="sum",
            label_smoothing=self.settings.label_smoothing,
        )

    @torch.no_grad()
    def _dev_loss(self) -> float:
        self.network.model.eval()

        def measure(batch: list[Pair], parts: int) -> float:
            return sum(float(self._loss(part)) for part in cut_batch(batch, parts))

        batches = self._batches(self.dev, 0)
        total = sum(run_in_parts(partial(measure, batch), len(batch))[0] for batch in batches)
        return total / sum(len(target) for _, target in self.dev)

    def _save(self, optimizer: torch.optim.Optimizer, done: int, losses: dict[int, float]) -> None:
        state = {"weights": self._weights(), "optimizer": optimizer.state_dict()}
        save_checkpoint(state | {"done": done, "losses": losses}, self.work / "last.pt")
        best = min(losses, key=losses.__getitem__, default=0)
        for path in set(self.work.glob("best-*.pt")) - {self.work / f"best-{best}.pt"}:
            path.unlink()

    def _resume(self, optimizer: torch.optim.Optimizer) -> tuple[int, dict[int, float]]:
        if not (self.work / "last.pt").exists():
            return 0, {}
        state = load_checkpoint(self.work / "last.pt")
        self.network.model.load_state_dict(state["weights"], strict=False)
        optimizer.load_state_dict(state["optimizer"])
        note(f"Resuming training at update {state['done']:,}.")
        return state["done"], state["losses"]
