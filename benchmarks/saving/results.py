"""The tables of docs/benchmarks.md and the points for plot.py, from run.py's projects in WORK.

python benchmarks/saving/results.py WORK POINTS.csv
"""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl
from corpora import SETTINGS
from plot import DEFAULTS, MOST_MEASURED, TITLES
from run import PAPERS_BEST, SIMULATION

from corpusal import Project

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


def by_strategy(frame: pl.DataFrame, metric: str = "bleu") -> pl.DataFrame:
    name = pl.col("strategy").str.replace(":like=.*", " --like")
    return frame.filter(metric=metric).with_columns(name)


def summary(project: Project, against: str, metric: str = "bleu") -> dict[str, dict[str, Any]]:
    rows = by_strategy(project.summary(SIMULATION, against=against), metric)
    return rows.rows_by_key("strategy", named=True, unique=True)


def spanned(row: dict[str, Any], column: str, style: str) -> str:
    value, low, high = (format(row[column + end], style) for end in ("", "_low", "_high"))
    return f"{value} ({low} to {high})".replace("-", "−")


def words_saved(row: dict[str, Any]) -> str:
    if row["gain_high"] < 0:
        return "none"
    if row["saving_low"] > MOST_MEASURED:
        return f"over {MOST_MEASURED:.0%}"
    return spanned(row, "saving", ".0%")


def print_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    names = list(header)
    for row in (names, ["---"] * len(names), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print()


def random_row(name: str, project: Project) -> list[str]:
    curve = by_strategy(project.curves(SIMULATION)).filter(strategy="random")
    return [TITLES[name], *(f"{value:.1f}" for value in curve["value"])]


def default_rows(name: str, project: Project) -> Iterable[list[str]]:
    bleu, chrf = summary(project, "random"), summary(project, "random", "chrf")
    over_rival = summary(project, PAPERS_BEST)
    for default in filter(bleu.__contains__, DEFAULTS):
        yield [
            TITLES[name] + default.removeprefix("coverage"),
            f"{bleu[default]['mean']:.1f}",
            spanned(bleu[default], "gain", "+.1f"),
            words_saved(bleu[default]),
            words_saved(chrf[default]),
            spanned(over_rival[default], "gain", "+.1f"),
        ]


def paper_rows(project: Project) -> Iterable[list[object]]:
    bought = by_strategy(project.curves(SIMULATION)).filter(iteration=1)
    for row in bought.sort("value", descending=True).rows(named=True):
        name = row["strategy"]
        paper = f"{PAPER[name]:.2f} ({list(PAPER).index(name) + 1})" if name in PAPER else ""
        yield [f"`{name}`", f"{row['value']:.1f}", f"{row['sentences_bought']:,.0f}", paper]


def plotted_points(name: str, project: Project) -> pl.DataFrame:
    """Seed by seed. `saving` is that of all seeds together."""
    points = by_strategy(pl.read_csv(project.report(SIMULATION).with_name("points.csv")))
    savings = by_strategy(project.summary(SIMULATION)).filter(pl.col("strategy").is_in([*DEFAULTS]))
    return (
        points.filter(pl.col("strategy").is_in(["random", PAPERS_BEST, *DEFAULTS]))
        .filter(pl.col("iteration") > 0)
        .join(savings.select("strategy", "saving"), on="strategy", how="left")
        .sort("strategy", "iteration", "seed")
        .select(
            pl.lit(name).alias("setting"),
            "strategy",
            pl.col("words_bought").round_sig_figs(3).alias("words"),
            "seed",
            pl.col("value").round(1).alias("bleu"),
            pl.col("saving").round(2),
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("points", type=Path)
    args = parser.parse_args()

    projects = {name: Project(args.work / f"{name}-test") for name in SETTINGS}
    print_table(
        ("", "BLEU", "Over random", "Words saved", "By chrF", f"Over `{PAPERS_BEST}`"),
        (row for each in projects.items() for row in default_rows(*each)),
    )
    print_table(
        ("Random's BLEU", "L alone", "1x the words", "1.33x", "2x"),
        (random_row(*each) for each in projects.items()),
    )
    print_table(
        ("Strategy", "BLEU", "Sentences", "The paper's BLEU (place)"),
        paper_rows(projects["multi30k"]),
    )
    pl.concat(plotted_points(*each) for each in projects.items()).write_csv(args.points)


if __name__ == "__main__":
    main()
