"""How many good rows the checks on returns hold, and how many planted faults they catch.

    python benchmarks/held_returns.py DATA_FOLDER [--split tuning] [--show 20]

Each corpus gives up to 5,000 true pairs in random order, as a batch has them. The checks were
tuned on the `tuning` split, which shares no sentence with `test`. A fault counts as caught only
if it is held for the right reason.
"""

import argparse
import random
import re
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import polars as pl
from saving.corpora import Pairs, read_pairs

from corpusal.checks.problems import find_problems
from corpusal.checks.shifts import find_shifted_runs
from corpusal.text.cleaning import clean_sources, clean_targets

ROWS = 5000
PLANTED = 200  # rows for each kind of fault
CHATTER = {
    "es": ("Aquí tienes la traducción: ", "¡Claro, con mucho gusto! "),
    "fr": ("Voici la traduction : ", "Bien sûr, avec plaisir ! "),
}
NOTES = ("TODO", "N/A", "??? see query", "TBD", "-", "#VALUE!", "xxx", "[not translated]")
UNITS = {
    "es": {"días": "semanas", "años": "meses", "horas": "minutos", "meses": "días", "km": "m"},
    "fr": {"jours": "semaines", "ans": "mois", "heures": "minutes", "mois": "jours", "km": "m"},
}
PLACEHOLDERS = ("{name}", "{{ user }}", "%s", "%(count)d", "${total}", "{0}")

Fault = Callable[[str, str], tuple[str, str]]


def corpora(data: Path, split: str) -> dict[str, tuple[str, Pairs]]:
    def sample(stem: str, language: str, every: int, tuning_every: int = 1) -> tuple[str, Pairs]:
        pairs = read_pairs(data / stem, language, every)
        tuning = dict(pairs[::tuning_every])
        is_whole = split == "tuning" or tuning_every == 1
        pairs = list(
            tuning.items() if is_whole else {s: t for s, t in pairs if s not in tuning}.items()
        )
        random.Random(1 if split == "tuning" else 2).shuffle(pairs)
        sources, targets = map(pl.Series, zip(*pairs[:ROWS], strict=True))
        return language, list(zip(clean_sources(sources), clean_targets(targets), strict=True))

    is_test = split == "test"
    return {
        "Europarl en-fr": sample("europarl-en-fr/train", "fr", 50, 4),
        "TICO-19 en-es": sample("tico19/test" if is_test else "tico19/dev", "es", 1),
        "TICO-19 en-fr": sample("tico19/test-enfr" if is_test else "tico19/dev", "fr", 1),
        "Multi30k en-fr": sample("multi30k/train", "fr", 1, 2),
        "Tatoeba en-es": sample("tatoeba-en-es/all", "es", 5, 2),
        "News en-es": sample(f"newstest/newstest{2013 if is_test else 2012}", "es", 1),
    }


def columns(pairs: Pairs) -> list[pl.Series]:
    return [pl.Series(texts, dtype=pl.String) for texts in zip(*pairs, strict=True)]


def shifted_rows(pairs: Pairs, language: str) -> set[int]:
    return {row for run in find_shifted_runs(*columns(pairs), "en", language) for row in run}


def shift(pairs: Pairs, start: int, size: int, chance: random.Random) -> None:
    """Give each of these rows a neighbour's target. Those that fall off one end fill the other."""
    by = chance.choice((1, 1, 1, 2, 3)) * chance.choice((1, -1))
    sources, targets = zip(*pairs[start : start + size], strict=True)
    pairs[start : start + size] = zip(sources, targets[by:] + targets[:by], strict=True)


def good_rows(pairs: Pairs, language: str, show: int) -> None:
    find_problems(*columns(pairs[:50]), "en", language)  # loads the identifier and CLDR
    started = time.process_time()
    problems = find_problems(*columns(pairs), "en", language).to_list()
    for row in shifted_rows(pairs, language):
        problems[row] = "shifted"
    seconds = time.process_time() - started
    held = [(problem, *pair) for problem, pair in zip(problems, pairs, strict=True) if problem]
    kinds = Counter(re.split(r" \(|:", problem)[0] for problem, _, _ in held)
    print(f"  good rows held: {len(held) / len(pairs):.2%} in {seconds:.1f} CPU s", dict(kinds))
    for row in held[:show]:
        print("   ", *row, sep="\n      ")
    small = [pairs[at : at + 40] for at in range(0, min(len(pairs), 2000) - 39, 40)]
    wrongly = sum(len(shifted_rows(file, language)) for file in small)
    print(f"  good rows taken for shifted in {len(small)} files of 40 rows: {wrongly}")


def shifts(pairs: Pairs, language: str, chance: random.Random) -> None:
    def large(sizes: range) -> list[tuple[Pairs, list[tuple[int, int]]]]:
        starts = range(20, len(pairs) - sizes.stop, sizes.stop + 40)
        return [(list(pairs), [(start, chance.choice(sizes)) for start in starts])]

    def small(run: Callable[[int], tuple[int, int]]) -> list[tuple[Pairs, list[tuple[int, int]]]]:
        sizes = [chance.randint(40, 200) for _ in range(40)]
        return [(chance.sample(pairs, size), [run(size)]) for size in sizes]

    cases = {
        "runs of 10": large(range(10, 11)),
        "runs of 10 to 60": large(range(10, 61)),
        "40 to 200 rows, a run of 10": small(lambda n: (chance.randint(0, n - 10), 10)),
        "40 to 200 rows, to the end": small(lambda n: (at := chance.randint(1, n - 10), n - at)),
        "40 to 200 rows, all": small(lambda n: (0, n))[:10],
    }
    for name, files in cases.items():
        planted = caught = beside = 0
        for file, runs in files:
            for start, size in runs:
                shift(file, start, size, chance)
            wrong = {row for start, size in runs for row in range(start, start + size)}
            found = shifted_rows(file, language)
            planted, caught = planted + len(wrong), caught + len(found & wrong)
            beside += len(found - wrong)
        each = beside / sum(len(runs) for _, runs in files)
        print(f"  shifted, {name}: {caught / planted:.1%} of {planted}; {each:.2f} good rows a run")
    sources, targets = zip(*pairs[:200], strict=True)
    found = shifted_rows(list(zip(sources, sorted(targets), strict=True)), language)
    print(f"  targets sorted on their own: {len(found)} of {len(sources)}")


def faults(language: str, chance: random.Random) -> dict[str, tuple[str, Fault]]:
    """For each kind, how the query begins, and a change that leaves unfit pairs as they are."""

    def in_number(change: Callable[[str], str], pattern: str = r"\b\d+\b") -> Fault:
        def fault(source: str, target: str) -> tuple[str, str]:
            own = [m for m in re.finditer(pattern, target) if m[0].replace(",", ".") in source]
            if not own:
                return source, target
            at = chance.choice(own)
            return source, target[: at.start()] + change(at[0]) + target[at.end() :]

        return fault

    def another_digit(digits: str) -> str:
        return digits[:-1] + chance.choice("0123456789".replace(digits[-1], ""))

    def lost_minus(source: str, target: str) -> tuple[str, str]:
        return re.sub(r"(?<=[a-z] )(?=\d)", "-", source, count=1), target

    def another_unit(source: str, target: str) -> tuple[str, str]:
        units = UNITS[language]
        return source, re.sub(
            rf"(?<=\d )({'|'.join(units)})\b", lambda m: units[m[0]], target, count=1
        )

    def saved_as(written: str, read: str) -> Fault:
        return lambda s, t: (s, t.encode(written, "replace").decode(read, "replace"))

    return {
        "another digit": ("numbers", in_number(another_digit)),
        "lost decimal mark": (
            "numbers",
            in_number(lambda n: re.sub("[.,]", "", n), r"\d+[.,]\d\d?\b"),
        ),
        "lost minus sign": ("numbers", lost_minus),
        "another unit": ("numbers", another_unit),
        "lost placeholder": (
            "placeholders",
            lambda s, t: (f"{chance.choice(PLACEHOLDERS)} {s}", t),
        ),
        "note": ("no translation", lambda s, t: (s, chance.choice(NOTES))),
        "source, barely changed": ("no translation", lambda s, t: (s, s.rstrip(".").lower())),
        "chatter about translating": ("machine", lambda s, t: (s, CHATTER[language][0] + t)),
        "other chatter": ("machine", lambda s, t: (s, CHATTER[language][1] + t)),
        "saved as ASCII": ("letters lost", saved_as("ascii", "ascii")),
        "Windows-1252 read as UTF-8": ("letters lost", saved_as("cp1252", "utf-8")),
        "UTF-8 read as Latin-1": ("letters lost", saved_as("utf-8", "latin-1")),
        "English": ("wrong language", lambda s, t: (s, f"Well, {s}")),
        "cut to a third": ("odd length", lambda s, t: (s, t[: len(t) // 3])),
    }


def other_faults(pairs: Pairs, language: str, chance: random.Random) -> None:
    for name, (query, fault) in faults(language, chance).items():
        planted = [bad for pair in pairs if (bad := fault(*pair)) != pair][:PLANTED]
        if planted:
            found = find_problems(*columns(planted + pairs[-PLANTED:]), "en", language)
            caught = found.head(len(planted)).str.contains(query).sum()
            print(f"  {name}: {caught} of {len(planted)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("tuning", "test"), default="test")
    parser.add_argument("--show", type=int, default=0, help="print so many held good rows")
    options = parser.parse_args()
    for name, (language, pairs) in corpora(options.data, options.split).items():
        print(f"{name}, {len(pairs)} pairs")
        chance = random.Random(options.split)
        good_rows(pairs, language, options.show)
        shifts(pairs, language, chance)
        other_faults(pairs, language, chance)


if __name__ == "__main__":
    main()
