"""Scoring a pool by rttl on the CPU: the engine against fairseq's generate and score-reference.

python benchmarks/rttl_speed.py DATA/multi30k MODEL_FOLDER REVERSE_FOLDER

Folders that hold no model get the preset `tiny`, trained on Multi30k. Both sides start from text,
use beam 5 and the same cores, and are timed without start-up and model loading. It then compares
the four scores of the engine's two decoders.
"""

import argparse
import logging
import time
from pathlib import Path

import polars as pl
from fairseq_commands import round_trip
from tiny_bleu import read_pairs

from corpusal.engines import (
    Training,
    TrainingData,
    make_engine,
    open_model,
    score_uncertainty,
    train,
)
from corpusal.runtime.hardware import count_cores
from corpusal.runtime.local import LocalExecutor

POOL = ("test_2016_flickr", "test_2017_flickr", "test_2018_flickr", "test_2017_mscoco")


def with_fairseq_alone(args, pool: list[str], max_tokens: int):
    import torch

    torch.set_num_threads(args.cores)
    return round_trip(args.model, args.reverse, max_tokens, pool)


def with_the_engine(args, pool, executor, decoder, scores=None):
    model, reverse = (open_model(f, table={"decoder": decoder}) for f in (args.model, args.reverse))
    list(score_uncertainty(model, pool[: 129 * args.cores], executor, reverse=reverse))
    started = time.perf_counter()
    table = pl.concat(score_uncertainty(model, pool, executor, reverse=reverse, scores=scores))
    return time.perf_counter() - started, table


def spearman(one, other) -> float:
    return pl.select(pl.corr(pl.Series(one), pl.Series(other), method="spearman")).item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "model", "reverse"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--sentences", type=int)
    parser.add_argument("--cores", type=int, default=count_cores())
    parser.add_argument(
        "--max-tokens", type=int, nargs="+", default=[12000, 4000], help="fairseq's default first"
    )
    parser.add_argument("--only", choices=["speed", "agreement"])
    args = parser.parse_args()
    logging.disable(logging.INFO)

    data = TrainingData(read_pairs(args.data, "train"), read_pairs(args.data, "val"))
    forward = Training(make_engine({}, "en", "fr", preset="tiny"), data, args.model)
    pool = [line for name in POOL for line in read_pairs(args.data, name)["source"]]
    pool = pool[: args.sentences]
    with LocalExecutor(args.cores, threads=1, gpus=()) as executor:
        both = forward, forward.reversed(args.reverse)
        train([each for each in both if not (each.folder / "model.json").exists()], executor)
        if args.only != "agreement":
            seconds, table = with_the_engine(args, pool, executor, "auto", ["rttl"])
            print(f"{len(pool)} sentences; the engine: {len(pool) / seconds:.0f} a second")
            for size in args.max_tokens:
                baseline, scores = with_fairseq_alone(args, pool, size)
                print(
                    f"fairseq, {size} tokens a batch: {len(pool) / baseline:.0f} a second; the"
                    f" engine is {baseline / seconds:.2f}x as fast;"
                    f" Spearman {spearman(scores, table['rttl']):.4f}"
                )
        if args.only != "speed":
            _, converted = with_the_engine(args, pool, executor, "auto")
            _, native = with_the_engine(args, pool, executor, "fairseq")
            for name in ("lc", "nse", "cs", "rttl"):
                print(f"{name}: Spearman {spearman(native[name], converted[name]):.4f}")
            print(
                f"same hypothesis: {(native['hypothesis'] == converted['hypothesis']).mean():.1%}"
            )


if __name__ == "__main__":
    main()
