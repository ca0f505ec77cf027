"""Scoring a pool on a Dask scheduler with two workers, against two local workers.

python benchmarks/cluster_overhead.py DATA/multi30k MODEL_FOLDER REVERSE_FOLDER

The models are those of rttl_speed.py. The cluster listens on 127.0.0.1 only. Both sides are timed
warm, in turns, and must give the same table.
"""

import argparse
import time
from pathlib import Path
from statistics import median

import polars as pl
from distributed import LocalCluster
from tiny_bleu import read_pairs

from corpusal.engines import open_model, score_uncertainty
from corpusal.runtime.local_or_cluster import open_executor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "model", "reverse"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--sentences", type=int, default=3072)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    model, reverse = open_model(args.model), open_model(args.reverse)
    pool = read_pairs(args.data, "train")["source"].head(args.sentences)
    private = "127.0.0.1:0"
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": private},
            worker_dashboard_address=None,
        ) as cluster,
        open_executor(workers=2) as local,
        open_executor(cluster.scheduler_address) as dask,
    ):
        seconds, tables = {local: [], dask: []}, {}
        for executor in seconds:
            list(score_uncertainty(model, pool.head(512), executor, reverse=reverse))
        for _ in range(args.repeats):
            for executor, taken in seconds.items():
                started = time.perf_counter()
                shards = score_uncertainty(model, pool, executor, reverse=reverse)
                tables[executor] = pl.concat(shards)
                taken.append(time.perf_counter() - started)
    for name, executor in (("local", local), ("Dask", dask)):
        runs = ", ".join(f"{each:.1f} s" for each in seconds[executor])
        print(f"{name}: {len(pool) / median(seconds[executor]):.0f} sentences a second ({runs})")
    print(f"overhead: {median(seconds[dask]) / median(seconds[local]) - 1:+.1%}")
    print(f"same table: {tables[local].equals(tables[dask])}")


if __name__ == "__main__":
    main()
