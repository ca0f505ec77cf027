"""Mixed pools of real text, each with a sample of the wanted domain and more of it held out."""

import gzip
import lzma
import random
import re
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

_BACKGROUND = {"debates": 20_000, "news": 13_000}
_SHORT = {"news": 3_000, "medicine": 2_000, "short everyday": 3_000}
_MANY_SHORT = {"news": 13_000, "medicine": 3_000, "short everyday": 15_000}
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
    "medicine alone, other documents": ({"medicine apart": 2_000}, {}),
    "interface": ({"interface": 900}, _SHORT),
    "interface at 3%": ({"interface": 900}, _MANY_SHORT),
    "interface, from one document": ({"interface": 900}, _SHORT),
    "interface, running out": ({"interface": 500}, _SHORT),
    "medicine, running out": ({"medicine": 150}, _BACKGROUND),
    "science, running out": ({"science": 150}, _BACKGROUND),
    "everyday, running out": ({"everyday": 500}, _BACKGROUND),
    "interface, absent": ({"interface": 0}, _SHORT),
    "medicine, absent": ({"medicine": 0}, _BACKGROUND),
    "news, absent": ({"news": 0}, {"debates": 20_000}),
    "captions, absent": ({"captions": 0}, {"news": 8_000, "everyday": 8_000}),
    "medicine, absent beside science": ({"medicine": 0}, {"science": 2_000, "debates": 20_000}),
    "everyday, absent beside captions": ({"everyday": 0}, {"captions": 5_000, "news": 13_000}),
    "fisheries": ({"fisheries": 300}, {"debates but fisheries": 20_000}),
}
_FISH = re.compile(r"\bfish", re.IGNORECASE)
_HELD_OUT = 900  # lines of each wanted domain


@dataclass(frozen=True)
class Setting:
    pool: list[str]  # shuffled, each line once
    wanted: set[str]  # those of the pool that are of a wanted domain
    sample: list[str]
    held_out: list[str]
    words: int  # to buy


def make_setting(data: Path, name: str, sample_lines: int, seed: int) -> Setting:
    wanted, others = SETTINGS[name]
    shuffler = random.Random(seed)
    domains: dict[str, str] = {}
    sample: list[str] = []
    held_out: list[str] = []
    for domain, size in wanted.items():
        lines, apart = (shuffler.sample(part, len(part)) for part in read_domain(data, domain))
        run = []
        if name.endswith("one document"):  # consecutive lines, which may span two or three
            in_order = read_domain(data, domain)[bool(apart)]
            run = in_order[(start := shuffler.randrange(len(in_order) - 100)) : start + 100]
            lines, apart = ([line for line in part if line not in run] for part in (lines, apart))
        domains |= dict.fromkeys(lines[:size], domain)
        apart = run + (apart or lines[size:])
        sample += apart[: sample_lines // len(wanted)]
        held_out += apart[100 : 100 + _HELD_OUT]
    own = set(domains)
    for domain, size in others.items():
        for line in shuffler.sample(read_domain(data, domain)[0][: max(size, 20_000)], size):
            domains.setdefault(line, domain)
    pool = shuffler.sample(list(domains), len(domains))
    words = 10_000 if "interface" not in wanted else 4_000 if "running out" in name else 2_000
    return Setting(pool, own, sample, held_out, words)


@cache
def read_domain(data: Path, domain: str) -> tuple[list[str], list[str]]:
    """Lines for pools; and, if any, lines of other documents for the sample and held-out text."""
    if domain.endswith("fisheries"):
        debates = read_domain(data, "debates")[0]
        rows = [row for row, line in enumerate(debates) if _FISH.search(line)]
        if domain == "fisheries":
            return [debates[row] for row in rows], []
        near = {row + step for row in rows for step in range(-10, 11)}  # these are on fisheries too
        return [line for row, line in enumerate(debates) if row not in near], []
    if domain == "short everyday":
        return [x for x in read_domain(data, "everyday")[0] if len(x.split()) <= 5], []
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
        "interface": (["wagtail-ui/all.en.gz"], []),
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
