"""Mixed pools of real text, each with a sample of the wanted domain and more of it held out."""

import gzip
import lzma
import random
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

_BACKGROUND = {"debates": 20_000, "news": 13_000}
# By name: the wanted domains with their lines in the pool, and the other domains with theirs.
SETTINGS: dict[str, tuple[dict[str, int], dict[str, int]]] = {
    "captions": ({"captions": 5_000}, _BACKGROUND),
    "medicine": ({"medicine": 2_000}, _BACKGROUND),
    "medicine, other documents": ({"medicine apart": 2_000}, _BACKGROUND),
    "news": ({"news": 5_000}, {"debates": 20_000}),
    "everyday": ({"everyday": 5_000}, _BACKGROUND),
    "science": ({"science": 2_000}, _BACKGROUND),
    "debates": ({"debates": 4_000}, {"news": 13_000, "captions": 5_000, "everyday": 5_000}),
    "captions+medicine": ({"captions": 5_000, "medicine": 2_000}, _BACKGROUND),
    "medicine at 1%": ({"medicine": 1_000}, {"debates": 90_000, "news": 10_000}),
    "captions alone": ({"captions": 25_000}, {}),
    "news, from one document": ({"news": 5_000}, {"debates": 20_000}),
    "news alone, from one document": ({"news": 13_000}, {}),
    "debates alone": ({"debates": 20_000}, {}),
    "news alone": ({"news": 13_000}, {}),
}
_HELD_OUT = 900  # lines of each wanted domain


@dataclass(frozen=True)
class Setting:
    pool: list[str]  # shuffled, each line once
    wanted: set[str]  # those of the pool that are of a wanted domain
    sample: list[str]
    held_out: list[str]


def make_setting(data: Path, name: str, sample_lines: int, seed: int) -> Setting:
    wanted, others = SETTINGS[name]
    shuffler = random.Random(seed)
    own: list[str] = []
    sample: list[str] = []
    held_out: list[str] = []
    for domain, size in wanted.items():
        lines, apart = (shuffler.sample(part, len(part)) for part in read_domain(data, domain))
        own += lines[:size]
        apart = apart or lines[size:]
        if name.endswith("one document"):  # consecutive lines, which may span two or three
            in_order = read_domain(data, domain)[1]
            run = in_order[(start := shuffler.randrange(len(in_order) - 100)) : start + 100]
            apart = run + [line for line in apart if line not in run]
        sample += apart[: sample_lines // len(wanted)]
        held_out += apart[100 : 100 + _HELD_OUT]
    rest = [
        line
        for domain, size in others.items()
        for line in shuffler.sample(read_domain(data, domain)[0][: max(size, 20_000)], size)
    ]
    pool = list(dict.fromkeys(own + rest))
    return Setting(shuffler.sample(pool, len(pool)), set(own), sample, held_out)


@cache
def read_domain(data: Path, domain: str) -> tuple[list[str], list[str]]:
    """Lines for pools; and, if any, lines of other documents for the sample and held-out text."""
    files, apart = {
        "debates": (["europarl-en-fr/train.en.xz"], []),
        "news": (
            [f"newstest/newstest{year}.en.gz" for year in range(2008, 2013)],
            ["newstest/newstest2013.en.gz"],
        ),
        "captions": (["multi30k/train.en.gz"], ["multi30k/val.en.gz"]),
        "medicine": (["tico19/test.en.gz", "tico19/dev.en.gz"], []),
        "medicine apart": (["tico19/test.en.gz"], ["tico19/dev.en.gz"]),
        "everyday": (["tatoeba-en-es/all.en.gz"], []),
        "science": (["parasci-acl/train.s1.gz"], []),
    }[domain]
    lines = _read(data, files)
    if domain == "everyday":  # the file is sorted by length
        random.Random(0).shuffle(lines)
    return (lines[:100_000] if domain != "debates" else lines), _read(data, apart)


def _read(data: Path, names: list[str]) -> list[str]:
    lines: list[str] = []
    for name in names:
        with (lzma if name.endswith("xz") else gzip).open(data / name, "rt") as file:
            lines += (" ".join(line.split()) for line in islice(file, 120_000))
    return list(dict.fromkeys(lines))
