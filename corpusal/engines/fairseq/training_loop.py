"""A fairseq training run: BPE, updates, early stopping, resuming and checkpoint averaging."""

import math
import os
import shutil
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import count, islice
from pathlib import Path

import torch

from corpusal.engines.base import TrainingData
from corpusal.engines.batching import is_out_of_memory
from corpusal.engines.checkpoints import load_checkpoint, save_checkpoint
from corpusal.engines.fairseq import files
from corpusal.engines.fairseq.corpus import Batch, Bitext, encode_pairs
from corpusal.engines.fairseq.device import open_device
from corpusal.engines.fairseq.network import (
    Network,
    Weights,
    build_network,
    new_shape,
    read_checkpoint,
    read_dictionary,
    save_network,
)
from corpusal.engines.fairseq.settings import FairseqSettings
from corpusal.engines.fairseq.steps import Rank, Stepper
from corpusal.engines.fairseq.subwords import (
    SentencePieces,
    bpe_file_name,
    learn_bpe,
    open_subwords,
)
from corpusal.engines.notices import BASE_KEPT, report_long_pairs
from corpusal.errors import InputError
from corpusal.runtime.local import LocalExecutor
from corpusal.runtime.progress import Task, note, task
from corpusal.runtime.worker import allowance

_LAST = "last.pt"
_SHOW_SECONDS = 1  # between readings of the loss, each of which waits for the device
_SAVE_SECONDS = 600  # the most work that an interruption can cost, however long an epoch is


@dataclass(frozen=True)
class Run:
    settings: FairseqSettings
    source: str
    target: str
    folder: Path
    work: Path
    seed: int
    base: files.BaseFiles | None = None


@dataclass
class History:
    updates: int = 0
    dev_losses: dict[int, float] = field(default_factory=dict)  # by update

    def best(self, most: int) -> list[int]:
        return sorted(self.dev_losses, key=self.dev_losses.__getitem__)[:most]

    def validations_since_best(self) -> int:
        return sum(update > best for best in self.best(1) for update in self.dev_losses)


def train(run: Run, data: TrainingData, ranks: int | None = None) -> dict[str, float]:
    """`ranks` is the number of processes: by default, one for each GPU of this call."""
    if not (run.work / "ready").exists():
        with task("Preparing the text"):
            _write_vocabulary(run, data)
            if data.pairs.is_empty():
                save_network(_start_network(run), run.folder)
                return {"updates": 0}
            _write_bitexts(run, data)
        (run.work / "ready").touch()
    gpus = allowance().gpus
    ranks = ranks or min(max(len(gpus), 1), run.settings.batches_per_update)
    if ranks == 1:
        return _train_rank(run, Rank())
    (run.work / "ranks").unlink(missing_ok=True)
    with LocalExecutor(ranks, gpus=gpus, threads=max(1, allowance().threads // ranks)) as processes:
        group = [Rank(number, ranks) for number in range(ranks)]
        return dict(processes.completed(partial(_train_rank, run), group))[0]


def _write_vocabulary(run: Run, data: TrainingData) -> None:
    paths = [files.dictionary_file(run.folder, language) for language in (run.source, run.target)]
    if base := run.base:
        open_subwords(base.bpe, run.settings.moses)
        shutil.copyfile(base.bpe, run.folder / bpe_file_name(base.bpe))
        for given, path in zip(
            (base.source_dictionary, base.target_dictionary), paths, strict=True
        ):
            read_dictionary(given)
            path.write_text(given.read_text(encoding="utf-8-sig"), encoding="utf-8")
        shape, _ = read_checkpoint(base.checkpoint)
        positions = min(
            shape.get(f"max_{side}_positions", math.inf) for side in ("source", "target")
        )
        if positions < files.POSITIONS:
            (run.folder / files.POSITIONS_FILE).write_text(f"{positions}\n", encoding="ascii")
        return
    learn_bpe(data, run.settings.bpe_size, run.folder / files.SENTENCEPIECE_FILE)
    pieces = SentencePieces(run.folder / files.SENTENCEPIECE_FILE).vocabulary()
    # With the four special tokens, a multiple of 8 suits half precision.
    pieces += [f"madeupword{n:04d}" for n in range(-(len(pieces) + 4) % 8)]
    for path in paths:
        path.write_text("".join(f"{piece} 1\n" for piece in pieces), encoding="utf-8")


def _write_bitexts(run: Run, data: TrainingData) -> None:
    languages = run.source, run.target
    longest = min(run.settings.max_length, files.max_pieces(run.folder))
    subwords = open_subwords(files.bpe_file(run.folder), run.settings.moses)
    dictionaries = [read_dictionary(files.dictionary_file(run.folder, each)) for each in languages]
    dev = data.pairs.clear() if data.dev is None else data.dev
    for name, pairs in (("training", data.pairs), ("dev", dev)):
        bitext = encode_pairs(pairs, subwords, languages, dictionaries, longest)
        bitext.save(run.work / f"{name}.npz")
        report_long_pairs(name, len(bitext.usable), pairs.height, longest)


def _start_network(run: Run) -> Network:
    build = partial(build_network, run.folder, run.source, run.target, dropout=run.settings.dropout)
    if run.base is None:
        return build(new_shape(run.settings))
    shape, weights = read_checkpoint(run.base.checkpoint)
    try:
        return build(shape, weights)
    except (RuntimeError, ValueError, KeyError) as error:
        if is_out_of_memory(error):
            raise
        cause = str(error).strip().splitlines()[-1].strip()
        raise InputError(
            f"it does not fit {run.base.source_dictionary} and {run.base.target_dictionary}"
            f" ({cause}). Name the dictionaries that it was trained with.",
            run.base.checkpoint,
        ) from None


def _train_rank(run: Run, rank: Rank) -> dict[str, float]:
    settings, seed = run.settings, run.seed % 2**31
    device = open_device(settings.half_precision)
    if rank.count > 1:
        for backend in ("GLOO", "NCCL") if Path("/sys/class/net/lo").exists() else ():
            os.environ.setdefault(f"{backend}_SOCKET_IFNAME", "lo")  # the ranks share a machine
        torch.distributed.init_process_group(
            torch.distributed.Backend.default_device_backend_map[device.name],
            store=torch.distributed.FileStore(str(run.work / "ranks"), rank.count),  # type: ignore[attr-defined]
            world_size=rank.count,
            rank=rank.number,
        )
    torch.manual_seed(seed)
    network = _start_network(run)
    pairs, dev = (Bitext.load(run.work / f"{name}.npz") for name in ("training", "dev"))
    stepper = Stepper(network.model, settings, device, seed, rank)
    loop = _Loop(run, stepper, pairs, dev if len(dev.usable) else None, is_leader=rank.number == 0)
    title = f"Training {run.source}-{run.target}"
    if loop.is_leader:
        with task(title, loop.limit, "updates") as progress:
            loop.train(progress)
    else:
        loop.train(None)
    figures = loop.average()
    if loop.is_leader:
        save_network(network, run.folder)
    return figures | {"pairs": len(pairs.usable)}


class _Loop:
    """Only the leading rank writes. An update depends on the seed and its number alone, so a
    resumed run ends with the weights of an unbroken one."""

    def __init__(
        self, run: Run, stepper: Stepper, pairs: Bitext, dev: Bitext | None, is_leader: bool
    ) -> None:
        self.run, self.stepper, self.pairs, self.dev = run, stepper, pairs, dev
        self.is_leader = is_leader
        settings = run.settings
        self.per_epoch = -(
            -len(pairs.batches(settings.batch_tokens)) // settings.batches_per_update
        )
        self.limit = min(filter(None, (settings.max_updates, settings.max_epochs * self.per_epoch)))
        self.history = History()

    def train(self, progress: Task | None) -> None:
        settings, history = self.run.settings, self._resume()
        interval = settings.validate_every or self.per_epoch
        if progress:
            progress.advance(history.updates)
        saved, shown = time.monotonic(), -math.inf
        for batches in self._updates(history.updates):
            stale = settings.patience and history.validations_since_best() >= settings.patience
            if stale or history.updates >= self.limit:
                break
            self.stepper.update(self.pairs, batches, history.updates)
            history.updates += 1
            figures = {}
            due = history.updates % interval == 0 or history.updates == self.limit
            if due or time.monotonic() - shown > _SHOW_SECONDS:
                figures["loss"], shown = self.stepper.recent_loss(), time.monotonic()
            if due and self.dev:
                figures["dev_loss"] = self._validate(self.dev)
            if due or time.monotonic() - saved > _SAVE_SECONDS:
                self._save()
                saved = time.monotonic()
            if progress:
                progress.advance(**figures)

    def average(self) -> dict[str, float]:
        """Leave the mean of the best checkpoints in the network.

        In a short run the earlier ones are far behind, so while the mean is worse on dev than the
        best checkpoint alone, the worst is left out.
        """
        updates = self.history.updates
        figures = {"updates": updates, "epochs": round(updates / self.per_epoch, 2)}
        if self.dev is None:
            return figures
        if torch.distributed.is_initialized():
            torch.distributed.barrier()  # the leader has written them
        chosen = self.history.best(self.run.settings.average)
        while True:
            self.stepper.set_weights(mean_weights([self._path(update) for update in chosen]))
            loss = self.stepper.loss(self.dev)
            if len(chosen) == 1 or loss <= self.history.dev_losses[chosen[0]]:
                if chosen == [0] and self.is_leader:
                    note(BASE_KEPT)
                return figures | {"dev_loss": loss, "averaged": len(chosen)}
            chosen.pop()

    def _updates(self, done: int) -> Iterator[list[Batch]]:
        first_epoch, skip = divmod(done, self.per_epoch)
        size = self.run.settings.batches_per_update
        for epoch in count(first_epoch):
            batches = self.pairs.batches(
                self.run.settings.batch_tokens, (self.run.seed % 2**31, epoch)
            )
            groups = (batches[start : start + size] for start in range(0, len(batches), size))
            yield from islice(groups, skip if epoch == first_epoch else 0, None)

    def _path(self, update: int) -> Path:
        return self.run.work / f"checkpoint-{update}.pt"

    def _validate(self, dev: Bitext) -> float:
        update = self.history.updates
        loss = self.history.dev_losses[update] = self.stepper.loss(dev)
        if self.is_leader and update in self.history.best(self.run.settings.average):
            save_checkpoint(self.stepper.weights(), self._path(update))
        return loss

    def _save(self) -> None:
        if self.is_leader:
            state = self.stepper.state() | {"history": asdict(self.history)}
            save_checkpoint(state, self.run.work / _LAST)
            kept = {self._path(update) for update in self.history.best(self.run.settings.average)}
            for path in set(self.run.work.glob("checkpoint-*.pt")) - kept:
                path.unlink()

    def _resume(self) -> History:
        if (self.run.work / _LAST).exists():
            state = load_checkpoint(self.run.work / _LAST)
            self.history = History(**state["history"])
            self.stepper.restore(state)
            if self.is_leader:
                note(f"Resuming training at update {self.history.updates:,}.")
        elif self.run.base and self.dev:
            self._validate(self.dev)  # fine-tuning must beat the base model to be kept
        return self.history


def mean_weights(paths: list[Path]) -> Weights:
    total: Weights = {}
    for path in paths:
        for name, tensor in load_checkpoint(path).items():
            total[name] = total.get(name, 0) + tensor.float()
    return {name: tensor / len(paths) for name, tensor in total.items()}
