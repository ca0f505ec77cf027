"""One budget split between French and German, against an equal split, on Multi30k.

    python benchmarks/saving/languages.py DATA WORK [--seeds 3]

Each seed draws memories of 5,000 French and 200 German pairs; the rest is the pool. Each arm buys
once, takes the hidden references back as a vendor's files, and trains both languages from scratch.
Run it again to resume.
"""

import argparse
import json
import random
import shutil
from pathlib import Path

import polars as pl
from corpora import FROM_SCRATCH, read_pairs, write_pairs

from corpusal import Project

MEMORIES = {"fr": 5000, "de": 200}
MONEY = 3000  # 30,000 words
ARMS = {"equal": MONEY, "joint, 25% less": 0.75 * MONEY, "joint": MONEY}
DEV_LINES = 300


def prepare(data: Path, folder: Path, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    project = Project.create(folder / "start", source="en", target=[*MEMORIES], rate="0.10")
    with (project.folder / "corpusal.toml").open("a") as settings:
        settings.write(f"[engine]\n{FROM_SCRATCH}")
    for code, size in MEMORIES.items():
        pairs = read_pairs(data / "train", code)
        random.Random(seed).shuffle(pairs)  # alike in both languages
        tests = (read_pairs(data / f"test_{year}_flickr", code) for year in (2016, 2017))
        parts = {
            "labeled": pairs[:size],
            "pool": pairs[max(MEMORIES.values()) :],
            "dev": read_pairs(data / "val", code)[:DEV_LINES],
            "test": [pair for test in tests for pair in test],
        }
        for role, part in parts.items():
            getattr(project, f"add_{role}")(*write_pairs(folder / f"{role}-{code}", part, code))


def run_arm(folder: Path, arm: str, seed: int) -> list[dict[str, object]]:
    shutil.rmtree(folder / "arm", ignore_errors=True)
    project = Project(shutil.copytree(folder / "start", folder / "arm"))
    views = [*map(project.in_language, project.targets)]
    if arm == "equal":
        for view in views:
            view.select(money=ARMS[arm] / len(views))
    else:
        project.select_all(money=ARMS[arm])
    rows = []
    for view in views:
        if view.batches():
            view.fill(back := project.folder / f"back-{view.target}.tsv")
            project.import_translations(back, accept_doubtful=True, accept_copies=True)
        view.train(seed=seed)
        view.evaluate()
        scores = dict(view.sql("SELECT metric, value FROM metrics WHERE test_set = 'test'").rows())
        words = view.status().words_bought
        rows.append({"arm": arm, "seed": seed, "language": view.target, "words": words} | scores)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()

    rows = []
    for arm in ARMS:
        for seed in range(1, args.seeds + 1):
            folder = args.work / f"seed-{seed}"
            if not (folder / "start").exists():
                prepare(args.data / "multi30k", folder, seed)
            if not (done := folder / f"{arm}.json").exists():
                done.write_text(json.dumps(run_arm(folder, arm, seed)))
            rows += json.loads(done.read_text())
    table = pl.DataFrame(rows).select("arm", "seed", "language", "words", "bleu", "chrf")
    figures = pl.col("words", "bleu", "chrf").mean().round(2)
    with pl.Config(tbl_rows=-1):
        print(table.group_by("arm", "language", maintain_order=True).agg(figures))
        print(table.group_by("arm", "seed", maintain_order=True).agg(figures))
        print(table.group_by("arm", maintain_order=True).agg(figures))


if __name__ == "__main__":
    main()
