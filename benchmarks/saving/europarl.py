"""Model-free curves at the paper's size: how much of three test sets each purchase covers.

    python benchmarks/saving/europarl.py DATA WORK

L has 200,000 lines of Europarl English-French, and U 1,000,000. Run it again to resume.
"""

import argparse
from pathlib import Path

import polars as pl

from corpusal import Project

TEST_SETS = {
    "newstest2013": "newstest/newstest2013",
    "original-english": "newstest/origen",
    "tico19": "tico19/test-enfr",
}
STRATEGIES = "random,coverage,dwds,sss"
WORDS, ROUNDS = 1_250_000, 4


def open_project(data: Path, folder: Path) -> Project:
    if not folder.exists():
        project = Project.create(folder.with_suffix(".draft"), source="en", target="fr")
        for name, stem in TEST_SETS.items():
            project.add_test(data / f"{stem}.en.gz", data / f"{stem}.fr.gz", name=name)
        sides = (data / "europarl-en-fr" / f"train.{language}.xz" for language in ("en", "fr"))
        project.add_corpus(*sides, labeled=200_000, pool=1_000_000)
        project.folder.rename(folder)
    return Project(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()

    project = open_project(args.data, args.work / "europarl")
    project.run_job(
        "simulate", strategies=STRATEGIES, words=WORDS, rounds=ROUNDS, train=False, name="study"
    )
    columns = ("test_set", "metric", "strategy", "final", "saving", "saving_low", "saving_high")
    with pl.Config(tbl_rows=-1, float_precision=3):
        print(project.summary("study").select(columns))
    print(project.report("study"))


if __name__ == "__main__":
    main()
