"""The plot of docs/benchmarks.md, from the points that results.py has written.

python benchmarks/saving/plot.py benchmarks/saving/points.csv docs/images/saving.png
"""

import argparse
from pathlib import Path

import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from run import PAPERS_BEST, RANDOM_TO

TITLES = {"multi30k": "Multi30k en-fr", "tatoeba": "Tatoeba en-es", "mixed": "Mixed pool en-fr"}
DEFAULTS = {"coverage": ("#0072b2", "s"), "coverage --like": ("#009e73", "D")}
LOOKS = {"random": ("#555555", "o--"), **DEFAULTS, PAPERS_BEST: ("#d55e00", "X")}
LABELS = {"coverage": "coverage, the default", PAPERS_BEST: f"{PAPERS_BEST}, the paper's best"}
MOST_MEASURED = 1 - 1 / RANDOM_TO[-1]  # a larger saving needs a run of random with more words


def mark_saving(axes: Axes, words: int, bleu: float, saving: float, colour: str) -> None:
    """A line to the words that random needs for the same BLEU."""
    shown = min(saving, MOST_MEASURED)
    end = words / (1 - shown)
    axes.plot([words, end], [bleu, bleu], ":", color=colour)
    text = f"{'over ' * (saving > shown)}{shown:.0%} of the words saved"
    place, offset = ((words, bleu), (12, -14)) if saving > shown else ((end, bleu), (8, -8))
    axes.annotate(text, place, offset, textcoords="offset points", color=colour)


def draw_panel(axes: Axes, points: pl.DataFrame) -> None:
    for strategy, (colour, style) in LOOKS.items():
        seeds = points.filter(strategy=strategy)
        means = seeds.group_by("words").agg(pl.mean("bleu", "saving")).sort("words")
        label = LABELS.get(strategy, strategy)
        axes.plot(seeds["words"], seeds["bleu"], "_", color=colour, alpha=0.5, markersize=12)
        axes.plot(means["words"], means["bleu"], style, color=colour, label=label)
        for words, bleu, saving in means.filter(pl.col("saving") > 0).rows():
            mark_saving(axes, words, bleu, saving, colour)
    axes.set(xlabel="Words bought", xticks=points["words"].unique())
    axes.margins(x=0.08)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e8e8e8")
    axes.set_axisbelow(True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("points", type=Path)
    parser.add_argument("plot", type=Path)
    args = parser.parse_args()

    points = pl.read_csv(args.points)
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    panels = figure.subplots(1, len(TITLES))
    for axes, (setting, title) in zip(panels, TITLES.items(), strict=True):
        draw_panel(axes, points.filter(setting=setting))
        axes.set_title(title)
    panels[0].set_ylabel("BLEU on the test set (dashes: seeds)")
    handles, labels = panels[-1].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels), frameon=False)
    figure.savefig(args.plot, dpi=130)


if __name__ == "__main__":
    main()
