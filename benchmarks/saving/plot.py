"""The plot of the README, from the points that results.py has written.

python benchmarks/saving/plot.py benchmarks/saving/points.csv docs/images/saving.png
"""

import argparse
from pathlib import Path

import polars as pl
from corpora import MIXED
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

LOOKS = {
    "random": ("#555555", "o--", "a random draw from the pool"),
    "within": ("#d55e00", "^:", "a random draw within the wanted domain"),
    "coverage": ("#0072b2", "s-", "corpusal's default"),
}


def draw_panel(axes: Axes, points: pl.DataFrame) -> None:
    for strategy, (colour, style, label) in LOOKS.items():
        seeds = points.filter(strategy=strategy)
        means = seeds.group_by("words").agg(pl.mean("bleu")).sort("words")
        axes.plot(seeds["words"], seeds["bleu"], "_", color=colour, alpha=0.5, markersize=12)
        axes.plot(means["words"], means["bleu"], style, color=colour, label=label)
    axes.set(xlabel="Words bought", xticks=points["words"].unique())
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

    settings = pl.read_csv(args.points).partition_by("setting", as_dict=True)
    figure = Figure(figsize=(3.1 * len(settings), 3.8), layout="constrained")
    panels = figure.subplots(1, len(settings), squeeze=False)[0]
    for axes, ((name,), points) in zip(panels, settings.items(), strict=True):
        draw_panel(axes, points)
        axes.set_title(MIXED[name].title)
    panels[0].set_ylabel("BLEU on the test set (dashes: seeds)")
    handles, labels = panels[-1].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels), frameon=False)
    figure.savefig(args.plot, dpi=130)


if __name__ == "__main__":
    main()
