"""Training and scoring on one GPU: the fairseq engine beside fairseq's own commands.

python benchmarks/gpu.py DATA/europarl-en-fr/train.en.xz DATA/europarl-en-fr/train.fr.xz

For each preset, `fairseq-train --fp16` trains for `--seconds`, and the engine then makes as many
updates. Next, a model of that size scores a pool: the engine by all four scores, and
`fairseq-generate` plus `--score-reference` by rttl. Start-up, loading and the first updates are
left out on both sides. Without a GPU it runs the preset `tiny` on less text.
"""

import argparse
import gzip
import logging
import lzma
import math
import subprocess
import tempfile
import threading
import time
import tomllib
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import fairseq_commands
import polars as pl

from corpusal.engines import Training, TrainingData, make_engine, score_uncertainty, train
from corpusal.runtime.hardware import find_gpus
from corpusal.runtime.local import LocalExecutor

ON_GPU = {"presets": ["small", "paper"], "lines": 200_000, "sentences": 2048}
ON_CPU = {"presets": ["tiny"], "lines": 20_000, "sentences": 200}
FAIRSEQ_MAX_TOKENS = 12_000  # the default of fairseq-generate


def read_lines(path: Path, most: int) -> list[str]:
    opener = {".gz": gzip.open, ".xz": lzma.open}.get(path.suffix, open)
    with opener(path, "rt", encoding="utf-8") as file:
        return [" ".join(line.split()) for line in islice(file, most)]


@contextmanager
def watching_gpu(gpus):
    """Gives a list that fills with the time and nvidia-smi's utilisation, five times a second."""
    samples = []
    if not gpus:
        yield samples
        return
    command = ["nvidia-smi", f"--id={gpus[0]}", "--query-gpu=utilization.gpu", "--loop-ms=200"]
    command.append("--format=csv,noheader,nounits")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as program:

        def collect():
            for line in program.stdout:
                if line.strip().isdigit():
                    samples.append((time.time(), int(line)))

        (reader := threading.Thread(target=collect)).start()
        try:
            yield samples
        finally:
            program.terminate()
            reader.join()


@contextmanager
def timing_updates(owner, method: str, size):
    """In the worker: gives figures on the calls of a method, from the first tenth of them on."""
    import torch

    real, calls, figures = getattr(owner, method), [], {}

    def timed(*arguments):
        result = real(*arguments)
        # fairseq gives None where float16 overflowed, and does not count that as an update.
        calls.append((time.time(), *size(*arguments), method == "update" or result is not None))
        return result

    with patch.object(owner, method, timed):
        yield figures
    times, tokens, pairs, counted = zip(*calls, strict=True)
    first = len(calls) // 10
    figures |= {"start": times[first], "end": times[-1], "updates": sum(counted)}
    figures |= {"tokens": sum(tokens[first + 1 :]), "pairs": sum(pairs[first + 1 :])}
    figures["timed"] = len(calls) - first - 1
    torch.cuda.empty_cache()


def train_by_fairseq(folder: Path, engine, data, seconds: float, _) -> dict:
    from corpusal.engines.fairseq.compat import fairseq  # isort: skip
    from fairseq.trainer import Trainer

    def size(_, samples):
        return [sum(each.get(key, 0) for each in samples) for key in ("ntokens", "nsentences")]

    with timing_updates(Trainer, "train_step", size) as figures:
        bits = fairseq_commands.train(folder, engine.parsed, data, seconds)
    fairseq.metrics.reset()
    return figures | {"dev_loss": bits * math.log(2)}


def train_by_engine(engine, data, _) -> dict:
    from corpusal.engines.fairseq.steps import Stepper

    def size(stepper, pairs, batches, done):
        if done + 1 == engine.parsed.max_updates:
            stepper.recent_loss()  # waits until the device has caught up
        rows = [pair for batch in batches for pair in batch]
        return int(pairs.target.lengths[rows].sum()), len(rows)

    with tempfile.TemporaryDirectory() as folder, timing_updates(Stepper, "update", size) as timed:
        figures = engine.train(data, Path(folder), Path(folder), 1)
    return timed | {"dev_loss": figures["dev_loss"]}


def score_by_fairseq(folder: Path, pool: list[str], _) -> dict:
    logging.disable(logging.INFO)
    seconds, _ = fairseq_commands.round_trip(folder, folder, FAIRSEQ_MAX_TOKENS, pool)
    return {"start": time.time() - seconds, "end": time.time(), "sentences": len(pool)}


def score_by_engine(model, pool: list[str], executor) -> dict:
    start = time.time()
    table = pl.concat(score_uncertainty(model, pool, executor, reverse=model))
    return {"start": start, "end": time.time(), "sentences": table.height}


def rate(figures: dict, unit: str) -> float:
    return figures[unit] / (figures["end"] - figures["start"])


def report(title: str, unit: str, ours: dict, theirs: dict, samples: list) -> None:
    print(f"{title}: the engine is {rate(ours, unit) / rate(theirs, unit):.2f} times as fast")
    for name, figures in (("engine", ours), ("fairseq", theirs)):
        line = f"  {name:8}{rate(figures, unit):10,.0f} {unit} a second"
        if "dev_loss" in figures:
            line += f", {rate(figures, 'pairs'):.0f} pairs a second"
            line += f", dev loss {figures['dev_loss']:.3f} after {figures['updates']} updates"
        if busy := [share for at, share in samples if figures["start"] <= at <= figures["end"]]:
            line += f", GPU {mean(busy):.0f}% busy"
        print(line, flush=True)


def compare(preset: str, args, data, pool, work: Path, executor, samples: list) -> None:
    def engine(**changes):
        once = {"max_epochs": 0, "validate_every": 10**6, "average": 1}
        return make_engine(args.set | once | changes, "src", "tgt", preset=preset)

    def in_worker(*call):
        [result] = executor.map(partial(*call), [None])
        return result

    # fairseq takes its BPE and dictionaries from a model.
    [first] = train([Training(engine(max_updates=1), data, work / f"{preset}-bpe")], executor)
    limited = engine(max_updates=args.updates)
    theirs = in_worker(train_by_fairseq, first.folder, limited, data, args.seconds)
    ours = in_worker(train_by_engine, engine(max_updates=theirs["updates"]), data)
    report(f"{preset}, training", "tokens", ours, theirs, samples)

    # Scoring needs a model that ends its sentences. Pre-norm learns that in a short run.
    updates = min(math.ceil(rate(ours, "timed") * args.seconds), args.updates)
    quick = engine(max_updates=updates, warmup_updates=updates // 3 + 1, pre_norm=True)
    [model] = train([Training(quick, data, work / preset)], executor)
    theirs = in_worker(score_by_fairseq, model.folder, pool[: args.sentences])
    # The first run starts the workers. Each later one is sized by the last one's rate.
    ours = score_by_engine(model, pool[: args.sentences * (5 if executor.gpus else 1)], executor)
    for _ in range(2):
        size = max(int(rate(ours, "sentences") * args.seconds), ours["sentences"])
        ours = score_by_engine(model, pool[:size], executor)
        if size >= len(pool) or ours["end"] - ours["start"] > args.seconds / 2:
            break
    report(f"{preset}, scoring", "sentences", ours, theirs, samples)


def main(arguments=None) -> None:
    gpus = find_gpus()[:1]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="one sentence a line; may be .gz or .xz")
    parser.add_argument("target", type=Path)
    parser.add_argument("--presets", nargs="+")
    parser.add_argument("--lines", type=int, help="to read: half to train on, half as the pool")
    parser.add_argument("--sentences", type=int, help="that fairseq scores")
    parser.add_argument("--seconds", type=float, default=30, help="of each timed part")
    parser.add_argument("--updates", type=int, default=10_000, help="the most of a training")
    parser.add_argument("--set", type=tomllib.loads, default={}, help="lines for [engine]")
    parser.set_defaults(**ON_GPU if gpus else ON_CPU)
    args = parser.parse_args(arguments)

    sides = {side: read_lines(getattr(args, side), args.lines) for side in ("source", "target")}
    pairs = pl.DataFrame(sides).filter(pl.all_horizontal(pl.all() != ""))
    pairs = pairs.sample(fraction=1, shuffle=True, seed=1)
    half, dev = pairs.height // 2, min(1000, pairs.height // 20)
    data, pool = TrainingData(pairs[dev:half], pairs[:dev]), pairs["source"][half:].to_list()
    started = time.monotonic()
    with (
        tempfile.TemporaryDirectory() as work,
        LocalExecutor(None if gpus else 1, gpus=gpus) as executor,
        watching_gpu(gpus) as samples,
    ):
        for preset in args.presets:
            compare(preset, args, data, pool, Path(work), executor, samples)
    print(
        f"On {'a GPU' if gpus else 'the CPU'}, in {(time.monotonic() - started) / 60:.1f} minutes"
    )


if __name__ == "__main__":
    main()
