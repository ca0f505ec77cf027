"""The tables and the plot of docs/saving.md, from the projects that run.py has left in WORK.

python benchmarks/saving/results.py WORK PLOT.png
"""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl
from corpora import SETTINGS
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter
from run import PAPERS_BEST, RANDOM_TO, SIMULATION

from corpusal import Project

TITLES = {"multi30k": "Multi30k en-fr", "tatoeba": "Tatoeba en-es", "mixed": "Mixed pool en-fr"}
DEFAULTS = {"coverage": ("#0072b2", "s"), "coverage --like": ("#009e73", "D")}
MOST_MEASURED = 1 - 1 / RANDOM_TO[-1]  # a larger saving needs a run of random with more words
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


def draw_panel(axes: Axes, name: str, project: Project) -> None:
    points = by_strategy(project.curves(SIMULATION)).filter(pl.col("iteration") > 0)
    baseline = points.filter(strategy="random")
    words = baseline["words_bought"]
    axes.fill_between(words, baseline["low"], baseline["high"], color="#555555", alpha=0.15, lw=0)
    axes.plot(words, baseline["value"], "o--", color="#555555", markersize=4.5, label="random")
    rival, label = points.filter(strategy=PAPERS_BEST), f"{PAPERS_BEST}, the paper's best"
    axes.plot(rival["words_bought"], rival["value"], "x", color="#d55e00", label=label, zorder=4)
    savings = summary(project, "random")
    for row in points.filter(pl.col("strategy").is_in(list(DEFAULTS))).rows(named=True):
        default, x, y = row["strategy"], row["words_bought"], row["value"]
        colour, marker = DEFAULTS[default]
        errors = [[y - row["low"]], [row["high"] - y]]
        axes.errorbar(x, y, errors, fmt=marker, color=colour, label=default, zorder=3)
        if (saving := savings[default]["saving"] or 0) > 0:
            shown = min(saving, MOST_MEASURED)
            axes.plot([x, x / (1 - shown)], [y, y], ":", color=colour)
            text = f"{'over ' * (saving > shown)}{shown:.0%} saved"
            axes.annotate(text, (x, y), (7, 5), textcoords="offset points", color=colour)
    axes.set(title=TITLES[name], xlabel="Words bought", xticks=words.round(-2))
    axes.margins(x=0.08)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e8e8e8")
    axes.set_axisbelow(True)


def draw(projects: dict[str, Project], path: Path) -> None:
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    panels = figure.subplots(1, len(projects))
    for axes, (name, project) in zip(panels, projects.items(), strict=True):
        draw_panel(axes, name, project)
    panels[0].set_ylabel("BLEU on the test set")
    handles, labels = panels[-1].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels), frameon=False)
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("plot", type=Path)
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
    draw(projects, args.plot)


if __name__ == "__main__":
    main()
