"""The tables of docs/benchmarks.md and the points for plot.py, from run.py's projects in WORK.

python benchmarks/saving/results.py WORK POINTS.csv
"""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl
from corpora import MIXED, ONE_DOMAIN, SETTINGS
from run import PAPERS_BEST, SIMULATION, WITHIN_DOMAIN

from corpusal import Project

DEFAULT = "coverage"
# Zeng et al. (2019), Table 1: mean BLEU on newstest2013.
PAPER = {
    "rttl": 30.29,
    "dwds": 30.22,
    "sss": 30.21,
    "ss-pe": 30.17,
    "lc": 30.06,
    "ss-ce": 30.00,
    "nse": 29.93,
    "ss-bow": 29.84,
    "random": 29.54,
    "cs": 29.35,
}


def default_against(project: Project, against: str, metric: str) -> dict[str, Any]:
    summary = project.summary(SIMULATION, against=against)
    return summary.filter(strategy=DEFAULT, metric=metric).row(0, named=True)


def spanned(row: dict[str, Any], column: str, style: str) -> str:
    figures = (row[column + end] for end in ("", "_low", "_high"))
    value, low, high = ("none" if each is None else format(each, style) for each in figures)
    return f"{value} ({low} to {high})".replace("-", "−")


def print_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    names = list(header)
    for row in (names, ["---"] * len(names), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print()


def score_row(name: str, project: Project) -> list[object]:
    curves = project.curves(SIMULATION).filter(metric="bleu")
    start, *random = curves.filter(strategy="random")["value"]
    others = (curves.filter(strategy=arm)["value"][1:] for arm in (WITHIN_DOMAIN, DEFAULT))
    scores = (start, *random, *(score for arm in others for score in arm))
    return [SETTINGS[name].title, curves["seeds"].min(), *(f"{score:.1f}" for score in scores)]


def saving_row(name: str, project: Project, metric: str) -> list[str]:
    row = [SETTINGS[name].title]
    for against in ["random", *[WITHIN_DOMAIN] * (name in MIXED)]:
        compared = default_against(project, against, metric)
        row += [spanned(compared, "gain", "+.1f"), spanned(compared, "saving", ".0%")]
    return row


def paper_rows(project: Project) -> Iterable[list[object]]:
    bought = project.curves(SIMULATION).filter(metric="bleu", iteration=1)
    for row in bought.sort("value", descending=True).rows(named=True):
        name = row["strategy"]
        paper = f"{PAPER[name]:.2f} ({list(PAPER).index(name) + 1})" if name in PAPER else ""
        yield [f"`{name}`", f"{row['value']:.1f}", f"{row['sentences_bought']:,.0f}", paper]


def plotted_points(name: str, project: Project) -> pl.DataFrame:
    query = """
        SELECT strategy, seed, round(words_bought, -2) AS words, round(value, 2) AS bleu
        FROM metrics JOIN experiments USING (experiment)
        WHERE metric = 'bleu' ORDER BY ALL
    """
    points = project.sql(query).select(pl.lit(name).alias("setting"), pl.all())
    return points.with_columns(pl.col("strategy").replace(WITHIN_DOMAIN, "within"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("points", type=Path)
    args = parser.parse_args()

    folders = {name: args.work / f"{name}-test" for name in [*MIXED, *ONE_DOMAIN]}
    projects = {name: Project(f) for name, f in folders.items() if (f / "reports").exists()}
    mixed = {name: project for name, project in projects.items() if name in MIXED}
    print_table(
        ("BLEU", "Seeds", "None", "Random", "4×", "Within the domain", "2×", "Default"),
        (score_row(*each) for each in mixed.items()),
    )
    for metric in ("bleu", "chrf"):
        print_table(
            (metric, "Over random", "Words saved", "Over within the domain", "Words saved"),
            (saving_row(*each, metric) for each in projects.items()),
        )
    for name, project in projects.items():
        if PAPERS_BEST in project.curves(SIMULATION)["strategy"]:
            over = spanned(default_against(project, PAPERS_BEST, "bleu"), "gain", "+.1f")
            print(f"{SETTINGS[name].title}: {over} over {PAPERS_BEST}")
            print_table(("Strategy", "BLEU", "Sentences", "The paper's"), paper_rows(project))
    pl.concat(plotted_points(*each) for each in mixed.items()).write_csv(args.points)


if __name__ == "__main__":
    main()
