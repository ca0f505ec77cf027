"""What the default buys from mixed pools, given only a dev set, beside DSIR and random draws.

    pip install data-selection
    python benchmarks/aiming/quality.py DATA_FOLDER

Each pool is one shuffled file, L is empty, and pools.py says how many words are bought.
A cell is the share of the bought words that are of the wanted domain, and the percentage of
held-out wanted text's 1- to 3-grams that the batch has. `--alone` leaves out the other methods.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from math import log
from pathlib import Path
from statistics import mean

import numpy as np
import polars as pl
from pools import SETTINGS, Setting, make_setting

from corpusal import Project
from corpusal.text.ngram_table import NgramIndex
from corpusal.text.tokenising import Tokeniser

DEV_LINES = (50, 100, 75)  # of each run
# DSIR with its defaults and no least length. It prints a log importance weight for each line.
DSIR = """
import json, sys, numpy
from data_selection import HashedNgramDSIR
pool, sample, cache = sys.argv[1:]
dsir = HashedNgramDSIR([pool], [sample], cache_dir=cache, num_proc=1, min_example_length=0)
dsir.fit_importance_estimator(num_tokens_to_fit="auto")
dsir.compute_importance_weights()
print(json.dumps(numpy.load(dsir.log_importance_weights_dir / "0.npy").tolist()))
"""


def write(path: Path, lines: Iterable[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def within_budget(lines: Iterable[str], left: int) -> list[str]:
    bought = []
    for line in lines:
        if (words := len(line.split())) <= left:
            bought.append(line)
            left -= words
    return bought


def make_project(setting: Setting, work: Path) -> Project:
    project = Project.create(work / "project", source="en", target="fr")
    project.add_pool(write(work / "pool.txt", setting.pool))
    project.add_dev(write(work / "dev.en", setting.sample), write(work / "dev.fr", setting.sample))
    return project


def buy(project: Project, words: int, *, aim: bool) -> tuple[list[str], float | None]:
    """The batch, and the share on aim that it states."""
    batch = project.select(words=words, aim=aim)
    bought = project.selections()["source"].to_list()
    project.cancel(batch.batch)
    return bought, batch.on_aim


def buy_with_dsir(setting: Setting, work: Path, python: str, seed: int) -> list[str]:
    """Sampled by its weights without replacement, until the budget is spent."""
    files = [
        write(work / f"{name}.jsonl", (json.dumps({"text": line}) for line in lines))
        for name, lines in (("pool", setting.pool), ("sample", setting.sample))
    ]
    run = subprocess.run(
        [python, "-c", DSIR, *files, work / "dsir"], capture_output=True, check=True
    )
    draw = random.Random(seed)
    keys = [weight - log(draw.expovariate(1)) for weight in json.loads(run.stdout.splitlines()[-1])]
    ranked = sorted(zip(keys, setting.pool, strict=True), reverse=True)
    return within_budget((line for _, line in ranked), setting.words)


def measure(setting: Setting, bought: list[str]) -> tuple[float, float]:
    words = [len(line.split()) for line in bought]
    wanted = sum(n for n, line in zip(words, bought, strict=True) if line in setting.wanted)
    tokens = Tokeniser("en").encode(pl.Series(bought + setting.held_out))
    ngrams = NgramIndex(0).encode(tokens)[0]
    owned, needed = np.split(ngrams.ids, [ngrams.offsets[len(bought)]])
    return 100 * wanted / sum(words), 100 * float(np.isin(needed, owned).mean())


def share_bought(setting: Setting, bought: list[str]) -> list[float]:
    """The percentage of the wanted words that the batch has: before its first other line, within
    as many words as there are wanted ones, and in all."""
    words = np.array([len(line.split()) for line in bought])
    is_wanted = np.array([line in setting.wanted for line in bought])
    total = sum(len(line.split()) for line in setting.wanted)
    parts = is_wanted.cumprod() > 0, is_wanted & (words.cumsum() <= total), is_wanted
    return [100 * words[part].sum() / total for part in parts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("settings", nargs="*", default=list(SETTINGS))
    parser.add_argument("--dsir-python", default=sys.executable, help="one that has DSIR")
    parser.add_argument("--alone", action="store_true", help="only the default")
    parser.add_argument("--seed", type=int, default=21, help="that of the first run")
    arguments = parser.parse_args()
    errors, untold = [], []  # the stated share less the true one; the true one where none is stated
    for name in arguments.settings:
        results: dict[str, list[tuple[float, float]]] = {}
        stated, possible, reached = [], [], []
        for seed, lines in enumerate(DEV_LINES, arguments.seed):
            setting = make_setting(arguments.data, name, lines, seed)
            words, batches = setting.words, {}
            with tempfile.TemporaryDirectory() as folder:
                project = make_project(setting, work := Path(folder))
                batches["default"], share = buy(project, words, aim=True)
                if not arguments.alone:
                    batches["--no-aim"] = buy(project, words, aim=False)[0]
                    batches["DSIR"] = buy_with_dsir(setting, work, arguments.dsir_python, seed)
            if within := within_budget((x for x in setting.pool if x in setting.wanted), words):
                batches["random within"] = within
            possible.append(100 * len(" ".join(within).split()) / words)
            if "running out" in name:
                reached.append(share_bought(setting, batches["default"]))
            stated.append("none" if share is None else f"{share:.0%}")
            true = measure(setting, batches["default"])[0]
            if share is None:
                untold.append(true)
            else:
                errors.append(100 * share - true)
            for method, bought in batches.items():
                results.setdefault(method, []).append(measure(setting, bought))
        print(f"{name}: {mean(possible):.0f}% is possible; stated", *stated)
        if reached:
            print("  of it, bought at the start, early, and in all:", *np.mean(reached, 0).round())
        for method, runs in results.items():
            shares, coverages = zip(*runs, strict=True)
            print(
                f"  {method:<14}{mean(shares):4.0f}% {mean(coverages):5.1f}   ",
                *(f"{share:3.0f}% {coverage:.1f} " for share, coverage in runs),
                flush=True,
            )
    if errors:
        print(
            f"Stated less true: mean {mean(errors):.1f}, most {max(errors):.1f}, of {len(errors)}"
        )
    print(f"No share stated in {len(untold)}, whose true ones add up to {sum(untold):.0f}")


if __name__ == "__main__":
    main()
