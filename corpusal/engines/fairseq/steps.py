"""One update, the dev loss, and the state of a training. The recipe is `fairseq-train`'s."""

import math
from argparse import Namespace
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import torch
from torch import Tensor

from corpusal.engines.batching import cut_batch, explaining_memory, run_in_parts
from corpusal.engines.fairseq.corpus import Batch, Bitext
from corpusal.engines.fairseq.device import Device
from corpusal.engines.fairseq.dropout import use_quick_dropout
from corpusal.engines.fairseq.loss import smoothed_loss
from corpusal.engines.fairseq.network import Weights
from corpusal.engines.fairseq.rows import lay_out, pack
from corpusal.engines.fairseq.settings import FairseqSettings
from corpusal.engines.fairseq.transformer import Transformer
from corpusal.errors import EngineError

_ADAM_BETAS, _ADAM_EPSILON = (0.9, 0.98), 1e-8
_ROW_TOKENS = 128  # of merged batches: wider rows fill up better, but cost more attention
_DIVERGED = "Training diverged. Lower learning_rate or raise warmup_updates under [engine]."


@dataclass(frozen=True)
class Rank:
    """One of the processes that share a training."""

    number: int = 0
    count: int = 1


def learning_rate(settings: FairseqSettings, done: int) -> float:
    """fairseq's `inverse_sqrt`, after `done` updates."""
    share = done / settings.warmup_updates
    return settings.learning_rate * (share if share < 1 else 1 / math.sqrt(share))


class Stepper:
    """An update waits for the device nowhere, so the next is prepared while the device works."""

    def __init__(
        self, model: Any, settings: FairseqSettings, device: Device, seed: int, rank: Rank
    ) -> None:
        if device.name == "cpu":
            use_quick_dropout(model)
        self._model = model.to(device.name)
        self._network = Transformer(model, device.training)
        self._optimizer = torch.optim.Adam(model.parameters(), betas=_ADAM_BETAS, fused=True)
        # float16 alone needs the loss scaled. An update whose gradients overflow is skipped.
        self._scaler = torch.amp.GradScaler(device.name, enabled=device.training == torch.float16)
        self._scaler.scale(torch.zeros((), device=device.name))  # starts it, batch or no batch
        self._settings, self._device, self._seed, self._rank = settings, device, seed, rank
        self._parts = 1  # into which each pass is cut so that it fits in memory
        self._loss: Tensor | None = None

    def update(self, pairs: Bitext, batches: list[Batch], done: int) -> None:
        """The update that follows `done` others."""
        if not self._model.training:
            self._model.train()
        mine = batches[self._rank.number :: self._rank.count]
        passes = self._passes(mine)

        def step(parts: int) -> list[Tensor]:
            torch.manual_seed((self._seed + done) * self._rank.count + self._rank.number)
            self._optimizer.zero_grad()
            tokens, losses = _target_tokens(pairs, batches), []
            for part in chain.from_iterable(cut_batch(each, parts) for each in passes):
                loss = self._summed_loss(pairs, part)
                self._scaler.scale(loss / tokens).backward()  # type: ignore[no-untyped-call]
                losses.append(loss.detach())
            return losses

        losses, self._parts = run_in_parts(step, max(map(len, passes), default=0), self._parts)
        if losses:
            loss = torch.stack(losses).sum() / _target_tokens(pairs, mine)
            self._loss = loss if self._loss is None else self._loss.lerp(loss, 0.1)
        # From here the ranks act together, and weights change: there is no second try.
        with explaining_memory("in the optimiser's step"):
            if self._rank.count > 1:
                self._sum_gradients()
            [group] = self._optimizer.param_groups
            group["lr"] = learning_rate(self._settings, done)
            # fairseq's Adam adds ε before it corrects the second moment's bias, and torch's after.
            group["eps"] = _ADAM_EPSILON / math.sqrt(1 - _ADAM_BETAS[1] ** (done + 1))
            self._scaler.step(self._optimizer)
            self._scaler.update()

    def recent_loss(self) -> float:
        """A moving mean of this rank's training loss, in nats a token. It waits for the device."""
        return 0.0 if self._loss is None else _finite(self._loss)

    @torch.no_grad()
    def loss(self, dev: Bitext) -> float:
        """The training criterion on `dev`, in nats a token. Every rank must call it."""
        self._model.eval()

        def measure(batch: Batch, parts: int) -> Tensor:
            return torch.stack([self._summed_loss(dev, p) for p in cut_batch(batch, parts)]).sum()

        batches, size = dev.batches(self._settings.batch_tokens), self._settings.batches_per_update
        total = torch.zeros((), dtype=torch.float64, device=self._device.name)
        for start in range(0, len(batches), size):
            mine = batches[start : start + size][self._rank.number :: self._rank.count]
            for batch in self._passes(mine):
                total += run_in_parts(partial(measure, batch), len(batch), self._parts)[0]
        if self._rank.count > 1:
            torch.distributed.all_reduce(total)
        return _finite(total / _target_tokens(dev, batches))

    def weights(self) -> Weights:
        return dict(self._model.state_dict())

    def set_weights(self, weights: Weights) -> None:
        self._model.load_state_dict(weights, model_cfg=Namespace())

    def state(self) -> dict[str, Any]:
        """All that `restore` needs. A state with weights that are not finite is refused."""
        _finite(torch.stack([each.detach().sum() for each in self._model.parameters()]).sum())
        optimizer, scaler = self._optimizer.state_dict(), self._scaler.state_dict()
        return {"weights": self.weights(), "optimizer": optimizer, "scaler": scaler}

    def restore(self, state: dict[str, Any]) -> None:
        self.set_weights(state["weights"])
        moments = {"state": state["optimizer"]["state"]}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | moments)
        if state.get("scaler"):  # a run may resume on another kind of device
            self._scaler.load_state_dict(state["scaler"])

    def _passes(self, batches: list[Batch]) -> list[Batch]:
        """The pairs of each forward pass. A GPU takes all the batches in one."""
        return [list(chain.from_iterable(batches))] if self._device.memory and batches else batches

    def _summed_loss(self, pairs: Bitext, batch: Batch) -> Tensor:
        network, device = self._network, self._device
        rows = pack(pairs, batch, _ROW_TOKENS) if device.memory else [[pair] for pair in batch]
        source, _ = lay_out(pairs.source, rows, device)
        target, real = lay_out(pairs.target, rows, device)
        with torch.autocast(device.name, device.training, device.training != torch.float32):
            features = network.decode(source, network.encode(source), target)
        features, ids = features.flatten(0, 1).index_select(0, real), target.ids.take(real)
        smoothing = self._settings.label_smoothing
        return smoothed_loss(features, network.vocabulary, ids, smoothing, device.training)

    def _sum_gradients(self) -> None:
        """Over the ranks. One that had no batch adds zeros."""
        weights = list(self._model.parameters())
        own = [torch.zeros_like(each) if each.grad is None else each.grad for each in weights]
        total = torch.cat([each.flatten() for each in own])
        torch.distributed.all_reduce(total)
        sizes = [each.numel() for each in weights]
        for weight, part in zip(weights, total.split_with_sizes(sizes), strict=True):
            weight.grad = part.view_as(weight)


def _target_tokens(pairs: Bitext, batches: list[Batch]) -> int:
    return sum(int(pairs.target.lengths[batch].sum()) for batch in batches)


def _finite(number: Tensor) -> float:
    if not math.isfinite(value := float(number)):
        raise EngineError(_DIVERGED)
    return value
