"""fairseq's `Trainer`, set up from the settings: one update, the dev loss, and its state."""

import math
from argparse import Namespace
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from omegaconf import OmegaConf

from corpusal.engines.batching import cut_batch, explaining_memory, run_in_parts
from corpusal.engines.fairseq.compat import fairseq
from corpusal.engines.fairseq.corpus import Batch, Bitext
from corpusal.engines.fairseq.cpu_layers import (
    ChunkedCrossEntropy,
    use_bfloat16,
    use_quick_dropout,
)
from corpusal.engines.fairseq.network import Network
from corpusal.engines.fairseq.settings import FairseqSettings
from corpusal.errors import EngineError
from corpusal.runtime.hardware import cpu_has_bfloat16

_ADAM_BETAS = (0.9, 0.98)
_DIVERGED = "Training diverged. Lower learning_rate or raise warmup_updates under [engine]."


@dataclass(frozen=True)
class Rank:
    """One of the processes that share a training."""

    number: int = 0
    count: int = 1


def fairseq_config(settings: FairseqSettings, seed: int, work: Path, rank: Rank) -> Any:
    configs = fairseq.dataclass.configs
    schedule = fairseq.optim.lr_scheduler.inverse_square_root_schedule
    on_gpu = torch.cuda.is_available()
    groups = {
        "common": configs.CommonConfig(seed=seed, fp16=on_gpu and settings.half_precision),
        "checkpoint": configs.CheckpointConfig(save_dir=str(work)),
        "optimization": configs.OptimizationConfig(lr=[settings.learning_rate]),
        "dataset": configs.DatasetConfig(),
        "bmuf": configs.FairseqBMUFConfig(),
        "ema": configs.EMAConfig(),
        "distributed_training": configs.DistributedTrainingConfig(
            distributed_world_size=rank.count,
            distributed_rank=rank.number,
            distributed_backend="nccl" if on_gpu else "gloo",
            distributed_init_method=f"file://{work / 'ranks'}",
            # It sums gradients once an update, so one rank can redo a batch that did not fit.
            ddp_backend="legacy_ddp",
        ),
        "optimizer": fairseq.optim.adam.FairseqAdamConfig(
            _name="adam", adam_betas=str(_ADAM_BETAS), lr=[settings.learning_rate]
        ),
        "lr_scheduler": schedule.InverseSquareRootLRScheduleConfig(
            _name="inverse_sqrt",
            warmup_updates=settings.warmup_updates,
            lr=[settings.learning_rate],
        ),
    }
    plain = {name: vars(group) for name, group in groups.items()}
    return OmegaConf.create(plain | {"model": {}}, flags={"allow_objects": True})


class _Trainer(fairseq.trainer.Trainer):  # type: ignore[misc]
    def save_checkpoint(self, *_: Any) -> None:
        """fairseq calls this while it handles a failed update: pass that failure on.

        It would write crash.pt, and then replay the batch under hooks that fail themselves.
        """
        raise


class Stepper:
    def __init__(
        self, network: Network, settings: FairseqSettings, config: Any, train: Bitext
    ) -> None:
        if torch.cuda.is_available():
            criteria = fairseq.criterions.label_smoothed_cross_entropy
            kind = criteria.LabelSmoothedCrossEntropyCriterion
        else:
            kind = ChunkedCrossEntropy
            use_quick_dropout(network.model)
        criterion = kind(network.task, sentence_avg=False, label_smoothing=settings.label_smoothing)
        if kind is ChunkedCrossEntropy and settings.half_precision and cpu_has_bfloat16():
            use_bfloat16(network.model, criterion)
        # By then the ranks have summed their gradients and weights are changing: no second try.
        unrepeatable = explaining_memory("in the optimiser's step")
        network.task.optimizer_step = unrepeatable(network.task.optimizer_step)
        fairseq.metrics.reset()
        self.trainer = _Trainer(config, network.task, network.model, criterion)
        self.trainer.reset_dummy_batch(train.sample(train.usable[:1].tolist()))
        self.trainer.lr_step_update()
        self._train, self._settings = train, settings
        self._rank = Rank(self.trainer.data_parallel_rank, self.trainer.data_parallel_world_size)
        self._parts = 1  # into which each batch is cut so that it fits in memory

    def update(self, batches: list[Batch]) -> float | None:
        """One update. Its loss in nats a token, or None if half precision overflowed."""
        mine = batches[self._rank.number :: self._rank.count]

        def step(parts: int) -> Any:
            cut = [part for batch in mine for part in cut_batch(batch, parts)]
            samples = [self._train.sample(part) for part in cut] or [{}]
            return self.trainer.train_step(samples, raise_oom=True)

        try:
            logged, self._parts = run_in_parts(step, max(map(len, mine), default=0), self._parts)
        except FloatingPointError:
            raise EngineError(_DIVERGED) from None
        return float(logged["loss"]) * math.log(2) if logged else None

    @torch.no_grad()
    def loss(self, dev: Bitext) -> float:
        """The training criterion on `dev`, in nats a token. Every rank must call it."""
        model, criterion = self.trainer.get_model().eval(), self.trainer.get_criterion()

        def measure(batch: Batch, parts: int) -> torch.Tensor:
            sums = torch.zeros(2, dtype=torch.float64, device=self.trainer.device)  # loss, tokens
            for part in cut_batch(batch, parts):
                sample = dev.sample(part)
                if self.trainer.cuda:
                    sample = fairseq.utils.move_to_cuda(sample)
                loss, tokens, _ = criterion(model, sample)
                sums[0] += loss
                sums[1] += tokens
            return sums

        totals = torch.zeros(2, dtype=torch.float64, device=self.trainer.device)
        # Cut alike on every rank, however small a part each has found to fit.
        batches = dev.batches(self._settings.batch_tokens)
        for batch in batches[self._rank.number :: self._rank.count]:
            totals += run_in_parts(partial(measure, batch), len(batch), self._parts)[0]
        if self._rank.count > 1:
            torch.distributed.all_reduce(totals)
        if not totals.isfinite().all():
            raise EngineError(_DIVERGED)
        return float(totals[0] / totals[1])

    def weights(self) -> dict[str, torch.Tensor]:
        return dict(self.trainer.get_model().state_dict())

    def set_weights(self, weights: dict[str, torch.Tensor]) -> None:
        self.trainer.get_model().load_state_dict(weights, model_cfg=Namespace())

    def state(self) -> dict[str, Any]:
        return {"weights": self.weights(), "optimizer": self.trainer.optimizer.state_dict()}

    def restore(self, state: dict[str, Any], updates: int) -> None:
        self.set_weights(state["weights"])
        self.trainer._build_optimizer()  # as its own load_checkpoint does, for fp16's fp32 copy
        self.trainer.optimizer.load_state_dict(state["optimizer"])
        self.trainer.set_num_updates(updates)
