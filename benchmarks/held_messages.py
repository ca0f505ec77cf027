"""How many true translations of software messages are held, and how many planted faults.

    pip download --no-deps django==5.2.20
    python benchmarks/held_messages.py DATA_FOLDER django-5.2.20-py3-none-any.whl [--show 20]

The checks were mended after looking at the `TUNED` catalogues. Faults are planted in the others, in
rows that passed, and count only if they are held for their codes. Exact copies are left out.
"""

import argparse
import gzip
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from zipfile import ZipFile

import polars as pl
import polib

from corpusal.checks.problems import find_problems
from corpusal.text.cleaning import clean_sources, clean_targets

TUNED = {
    "Wagtail": "de fr es",
    "Django": "de es ru ja ar tr fr nl pl pt_BR uk bg el he fa ko zh_Hans th",
}
FRESH = {"Django": "it sv cs ro hu fi vi sr be ka zh_Hant ug"}
PLANTED = 200
CODE = re.compile(r"%\(\w+\)[sdr]|%[sd]|\{\w*\}|</?[a-z]+(?: [^<>]*)?>")  # not corpusal's pattern

FAULTS: dict[str, Callable[[str], str]] = {
    "lost": lambda code: "",
    "renamed": lambda code: re.sub(r"[a-z]\w+", lambda name: f"{name[0][:-1]}ó", code, count=1),
    "capitalised": lambda code: code.upper() if code[0] != "<" else code,
    "first sign lost": lambda code: code[1:],
    "last sign lost": lambda code: code[:-1],
    "last sign doubled": lambda code: code + code[-1] if code[-1] in "}>" else code,
    "a space inside": lambda code: f"{code[0]} {code[1:]}",
    "full-width signs": lambda code: code.translate(str.maketrans("%(){}<>", "％（）｛｝＜＞")),
    "another type": lambda code: re.sub(r"s$", "d", code),
    "one more": lambda code: f"{code} %(extra)s",
}


def catalogue(project: str, language: str, data: Path, wheel: Path) -> list[tuple[str, str]]:
    if project == "Wagtail":
        files = (data / f"wagtail-ui/all.{code}.gz" for code in ("en", language))
        sides = (gzip.decompress(file.read_bytes()).decode().split("\n")[:-1] for file in files)
        pairs = dict(zip(*sides, strict=True))
    else:
        with ZipFile(wheel) as files:
            names = [n for n in files.namelist() if re.search(rf"/{language}/.*\.po$", n)]
            entries = [e for name in names for e in polib.pofile(files.read(name).decode())]
        pairs = {entry.msgid: entry.msgstr for entry in entries if entry.msgstr and not entry.fuzzy}
    sources, targets = pl.Series(list(pairs)), pl.Series(list(pairs.values()))
    return list(zip(clean_sources(sources), clean_targets(targets), strict=True))


def problems(pairs: list[tuple[str, str]], language: str) -> list[str | None]:
    return find_problems(*map(pl.Series, zip(*pairs, strict=True)), "en", language).to_list()


def planted(rows: list[tuple[str, str, str]]) -> Iterator[tuple[str, str, str, str]]:
    """Each fault's kind, and the language, source and damaged target."""
    chance = random.Random(2)
    for language, source, target in chance.sample(rows, PLANTED):
        code = chance.choice(list(CODE.finditer(target)))
        kind = chance.choice([name for name, fault in FAULTS.items() if fault(code[0]) != code[0]])
        damaged = target[: code.start()] + FAULTS[kind](code[0]) + target[code.end() :]
        yield kind, language, source, damaged


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("--show", type=int, default=0, help="print so many held true rows")
    options = parser.parse_args()
    good = []
    for title, languages in (("tuned", TUNED), ("fresh", FRESH)):
        for project, language in ((p, c) for p, codes in languages.items() for c in codes.split()):
            pairs = catalogue(project, language, options.data, options.wheel)
            pairs = [(source, target) for source, target in pairs if source != target]
            rows = list(zip(problems(pairs, language), pairs, strict=True))
            held = [(problem, *pair) for problem, pair in rows if problem]
            share = f"{len(held)} of {len(pairs)}, {len(held) / len(pairs):.2%}"
            print(f"{project} {language} ({title}): {share}")
            for row in held[: options.show]:
                print("   ", *(text[:150] for text in row), sep=" | ")
            if title == "fresh":
                good += [(language, *pair) for p, pair in rows if not p and CODE.search(pair[1])]
    caught = Counter[str]()
    for kind, language, source, target in planted(good):
        if re.search("placeholders|links", problems([(source, target)], language)[0] or ""):
            caught[kind] += 1
        else:
            print("    missed", kind, source, target, sep=" | ")
    print(f"planted faults held: {caught.total()} of {PLANTED}", dict(caught))


if __name__ == "__main__":
    main()
