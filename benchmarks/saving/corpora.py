"""The study's three settings, as projects. `tuning` and `test` are separate splits of each."""

import gzip
import lzma
import random
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from corpusal import Project

Pairs = list[tuple[str, str]]

SPLIT_SEEDS = {"tuning": 1, "test": 2}
SAMPLE_FILE = "sample.txt"


@dataclass(frozen=True)
class Parts:
    labeled: Pairs
    pool: Pairs
    dev: Pairs
    test: Pairs  # empty in the tuning split
    sample: Pairs  # for --like; in no other part


@dataclass(frozen=True)
class Setting:
    target: str
    words: int  # the one purchase
    cut: Callable[[Path, str], Parts]


def read_pairs(stem: Path, target: str, every: int = 1) -> Pairs:
    def lines(language: str) -> list[str]:
        [path] = stem.parent.glob(f"{stem.name}.{language}.[gx]z")
        with (gzip if path.suffix == ".gz" else lzma).open(path, "rt", encoding="utf-8") as file:
            return [line.rstrip("\n") for line in islice(file, 0, None, every)]

    return list(zip(lines("en"), lines(target), strict=True))


def _shuffled(pairs: Pairs, seed: int) -> Pairs:
    """With one translation of each English sentence, so that no part leaks into another."""
    return list(dict(random.Random(seed).sample(pairs, len(pairs))).items())


def _tatoeba(data: Path, split: str) -> Parts:
    pairs = _shuffled(read_pairs(data / "tatoeba-en-es" / "all", "es"), 0)
    test, rest = pairs[:4000], _shuffled(pairs[4000:], SPLIT_SEEDS[split])
    if split == "tuning":
        return Parts(rest[:4000], rest[7000:], rest[4000:7000], [], [])
    return Parts(rest[:4000], rest[5000:], rest[4000:5000], test, [])


def _multi30k(data: Path, split: str) -> Parts:
    folder = data / "multi30k"
    pairs = _shuffled(read_pairs(folder / "train", "fr"), SPLIT_SEEDS[split])
    labeled, sample, pool = pairs[:2000], pairs[2000:3000], pairs[4000:]
    dev = read_pairs(folder / "val", "fr")
    if split == "tuning":
        return Parts(labeled, pool, dev + pairs[3000:4000], [], sample)
    years = (read_pairs(folder / f"test_{year}_flickr", "fr") for year in (2016, 2017, 2018))
    return Parts(labeled, pool, dev, [pair for year in years for pair in year], sample)


def _mixed(data: Path, split: str) -> Parts:
    captions, chance = _multi30k(data, split), random.Random(SPLIT_SEEDS[split])
    debates = chance.sample(read_pairs(data / "europarl-en-fr" / "train", "fr", every=20), 15_000)
    news = [
        pair
        for year in range(2008, 2013)
        for pair in read_pairs(data / "newstest" / f"newstest{year}", "fr")
    ]
    pool = captions.pool + debates + news
    pool += [_near_copy(pair, chance) for pair in chance.choices(chance.sample(pool, 300), k=9000)]
    pool += [(line, line) for line in (_junk(chance) for _ in range(4000))]
    chance.shuffle(pool)
    return Parts(captions.labeled, pool, captions.dev, captions.test, captions.sample)


def _near_copy(pair: tuple[str, str], chance: random.Random) -> tuple[str, str]:
    """Two kinds in three differ in digits alone; the third differs in a word."""
    (source, target), number = pair, chance.randrange(1, 1000)
    tag = "".join(chance.choices("ABCDEFGHKLMNPRSTVZ", k=3))
    return chance.choice(
        [
            (f"{number}. {source}", f"{number}. {target}"),
            (f"{source} (see page {number})", f"{target} (voir page {number})"),
            (f"{source} (Source: {tag})", f"{target} (Source : {tag})"),
        ]
    )


def _junk(chance: random.Random) -> str:
    number, code = chance.randrange(10_000), f"{chance.getrandbits(48):012x}"
    return chance.choice(
        [
            f"https://example.org/photos/{code}.jpg",
            f"IMG_{number:04}.JPG | 1024x768 | {code}",
            f"{number / 100} {number % 97} {number % 13} %",
            f'<div class="item-{code}" id="row{number}">',
            f"Home > Gallery > {code} > Print | Share | Login",
        ]
    )


SETTINGS = {
    "multi30k": Setting("fr", 40_000, _multi30k),
    "tatoeba": Setting("es", 50_000, _tatoeba),
    "mixed": Setting("fr", 40_000, _mixed),
}


def write_pairs(stem: Path, pairs: Pairs, target: str) -> list[Path]:
    paths = [stem.with_suffix(f".{language}") for language in ("en", target)]
    for path, lines in zip(paths, zip(*pairs, strict=True), strict=True):
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return paths


def open_project(data: Path, work: Path, name: str, split: str, engine: str) -> Project:
    """Made on first use. `engine` is the body of its [engine] table."""
    folder, setting = work / f"{name}-{split}", SETTINGS[name]
    if not folder.exists():
        parts, draft = setting.cut(data, split), folder.with_suffix(".draft")
        project = Project.create(draft, source="en", target=setting.target)
        adds = {
            "dev": project.add_dev,
            "test": project.add_test,
            "labeled": project.add_labeled,
            "pool": project.add_pool,
        }
        for part, add in adds.items():
            if pairs := getattr(parts, part):
                add(*write_pairs(draft / part, pairs, setting.target))
        sample = "".join(f"{source}\n" for source, _ in parts.sample)
        (draft / SAMPLE_FILE).write_text(sample, encoding="utf-8")
        with (draft / "corpusal.toml").open("a", encoding="utf-8") as file:
            file.write(f"\n[engine]\n{engine}")
        draft.rename(folder)
    return Project(folder)
