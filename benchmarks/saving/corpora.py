"""The studies' settings, as projects. `tuning` and `test` are separate splits of each."""

import gzip
import lzma
import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from corpusal import Project

Pairs = list[tuple[str, str]]

SPLIT_SEEDS = {"tuning": 1, "test": 2}
WANTED_FILE = "wanted.en"  # the part of a mixed pool that is of the test set's domain
DEV_LINES = 100  # in a mixed setting

FROM_SCRATCH = """preset = "tiny"
layers = 1
bpe_size = 2000
batch_tokens = 1000
learning_rate = 0.007
patience = 2
max_updates = 4000
"""
PRETRAINED = """name = "huggingface"
model = "google-t5/t5-small"
learning_rate = 0.0005
batch_tokens = 250
beam = 1
"""

_TEMPLATES = (
    ("Order {number} for {name} has shipped to {city}.",
     "La commande {number} de {name} a été expédiée à {city}."),
    ("Dear {name}, your parcel will arrive in {city} on {day} March.",
     "Bonjour {name}, votre colis arrivera à {city} le {day} mars."),
    ("Your ticket #{number} was closed by agent {name}.",
     "Votre ticket #{number} a été fermé par l'agent {name}."),
    ("{name} logged in from {city}", "{name} s'est connecté depuis {city}"),
    ("{name} commented on your review of the hotel in {city}.",
     "{name} a commenté votre avis sur l'hôtel de {city}."),
    ("Hi {name}, thanks for contacting support. We reply within {day} hours.",
     "Bonjour {name}, merci d'avoir contacté l'assistance. Nous répondons sous {day} heures."),
)  # fmt: skip


@dataclass(frozen=True)
class Parts:
    labeled: Pairs
    pool: Pairs
    dev: Pairs
    test: Pairs  # empty in the tuning split
    wanted: Pairs = field(default_factory=list)  # more of the pool


@dataclass(frozen=True)
class Setting:
    title: str
    target: str
    words: int  # the one purchase
    engine: str  # the body of the [engine] table
    cut: Callable[[Path, str], Parts]


def _read(stem: Path, suffix: str, every: int = 1) -> list[str]:
    [path] = stem.parent.glob(f"{stem.name}.{suffix}.[gx]z")
    with (gzip if path.suffix == ".gz" else lzma).open(path, "rt", encoding="utf-8") as file:
        return [line.rstrip("\n") for line in islice(file, 0, None, every)]


def read_pairs(stem: Path, target: str, every: int = 1) -> Pairs:
    return list(zip(_read(stem, "en", every), _read(stem, target, every), strict=True))


def _shuffled(pairs: Pairs, seed: int) -> Pairs:
    """With one translation of each English sentence, so that no part leaks into another."""
    return list(dict(random.Random(seed).sample(pairs, len(pairs))).items())


def _tatoeba(data: Path, split: str) -> Parts:
    pairs = _shuffled(read_pairs(data / "tatoeba-en-es" / "all", "es"), 0)
    test, rest = pairs[:4000], _shuffled(pairs[4000:], SPLIT_SEEDS[split])
    if split == "tuning":
        return Parts(rest[:4000], rest[7000:], rest[4000:7000], [])
    return Parts(rest[:4000], rest[5000:], rest[4000:5000], test)


def _multi30k(data: Path, split: str) -> Parts:
    folder = data / "multi30k"
    pairs = _shuffled(read_pairs(folder / "train", "fr"), SPLIT_SEEDS[split])
    labeled, pool = pairs[:2000], pairs[4000:]
    dev = read_pairs(folder / "val", "fr")
    if split == "tuning":
        return Parts(labeled, pool, dev + pairs[3000:4000], [])
    years = (read_pairs(folder / f"test_{year}_flickr", "fr") for year in (2016, 2017, 2018))
    return Parts(labeled, pool, dev, [pair for year in years for pair in year])


def _small(cut: Callable[[Path, str], Parts], data: Path, split: str) -> Parts:
    parts = cut(data, split)
    return Parts(parts.labeled[:1000], parts.pool[:25_000], parts.dev[:300], parts.test[:1000])


def _captions(data: Path, chance: random.Random) -> tuple[Pairs, Pairs, Pairs]:
    pairs = _shuffled(read_pairs(data / "multi30k" / "train", "fr"), chance.getrandbits(32))
    return pairs[:5000], pairs[5000 : 5000 + DEV_LINES], pairs[-600:]


def _medicine(data: Path, chance: random.Random) -> tuple[Pairs, Pairs, Pairs]:
    """Pool, dev and test have no document in common. The longest documents stay in the pool."""
    documents: dict[str, Pairs] = defaultdict(list)
    for stem in (data / "tico19" / "dev", data / "tico19" / "test-enfr"):
        for line, pair in zip(_read(stem, "id"), read_pairs(stem, "fr"), strict=True):
            documents[line.partition(":")[0]].append(pair)
    short = sorted(name for name, pairs in documents.items() if len(pairs) < 150)
    chance.shuffle(short)
    dev: Pairs = []
    test: Pairs = []
    for part, least in ((dev, 2 * DEV_LINES), (test, 450)):
        while len(part) < least:
            part += documents.pop(short.pop())
    pool = [pair for pairs in documents.values() for pair in pairs]
    return chance.sample(pool, len(pool)), chance.sample(dev, DEV_LINES), test


def _templated(chance: random.Random, lines: int) -> Pairs:
    syllables = [first + second for first in "bdklmnprstv" for second in "aeiou"]
    names = ["".join(chance.choices(syllables, k=3)).title() for _ in range(60)]

    def fill(source: str, target: str) -> tuple[str, str]:
        slots = {
            "number": chance.randrange(10**5),
            "day": chance.randrange(2, 29),
            "name": " ".join(chance.sample(names[:40], 2)),
            "city": chance.choice(names[40:]),
        }
        return source.format(**slots), target.format(**slots)

    return [fill(*chance.choice(_TEMPLATES)) for _ in range(lines)]


def _mixed(
    domain: Callable[[Path, random.Random], tuple[Pairs, Pairs, Pairs]],
    labeled: int,
    data: Path,
    split: str,
) -> Parts:
    """The domain among debates, news and templated mail. L is short lines of the debates."""
    chance = random.Random(f"mixed {split}")
    wanted, dev, test = domain(data, chance)
    debates = read_pairs(data / "europarl-en-fr" / "train", "fr", every=20)
    debates = _shuffled(debates, chance.getrandbits(32))
    short = [pair for pair in debates[20_000:] if len(pair[0].split()) <= 20]
    years = (data / "newstest" / f"newstest{year}" for year in range(2008, 2013))
    pool = debates[:20_000] + [pair for year in years for pair in read_pairs(year, "fr")]
    pool += _templated(chance, 4000)
    chance.shuffle(pool)
    return Parts(short[:labeled], pool, dev, test if split == "test" else [], wanted)


MIXED = {
    "captions-scratch": Setting(
        "Captions, from scratch", "fr", 15_000, FROM_SCRATCH, partial(_mixed, _captions, 2000)
    ),
    "medicine-scratch": Setting(
        "Medicine, from scratch", "fr", 15_000, FROM_SCRATCH, partial(_mixed, _medicine, 2000)
    ),
    "captions-t5": Setting(
        "Captions, t5-small", "fr", 4000, PRETRAINED, partial(_mixed, _captions, 0)
    ),
    "medicine-t5": Setting(
        "Medicine, t5-small", "fr", 4000, PRETRAINED, partial(_mixed, _medicine, 0)
    ),
}
ONE_DOMAIN = {
    "multi30k": Setting("Multi30k", "fr", 40_000, FROM_SCRATCH, _multi30k),
    "tatoeba": Setting("Tatoeba", "es", 50_000, FROM_SCRATCH, _tatoeba),
}
# For forecast.py, which buys many times.
CURVES = {
    "multi30k-curve": Setting("Multi30k", "fr", 6000, FROM_SCRATCH, partial(_small, _multi30k)),
    "tatoeba-curve": Setting("Tatoeba", "es", 6000, FROM_SCRATCH, partial(_small, _tatoeba)),
}
SETTINGS = MIXED | ONE_DOMAIN | CURVES


def write_pairs(stem: Path, pairs: Pairs, target: str) -> list[Path]:
    paths = [stem.with_suffix(f".{language}") for language in ("en", target)]
    for path, lines in zip(paths, zip(*pairs, strict=True), strict=True):
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return paths


def open_project(data: Path, work: Path, name: str, split: str = "test") -> Project:
    """Made on first use."""
    folder, setting = work / f"{name}-{split}", SETTINGS[name]
    if not folder.exists():
        parts, draft = setting.cut(data, split), folder.with_suffix(".draft")
        project = Project.create(draft, source="en", target=setting.target)
        adds = {
            "dev": project.add_dev,
            "test": project.add_test,
            "labeled": project.add_labeled,
            "pool": project.add_pool,
            "wanted": project.add_pool,
        }
        for part, add in adds.items():
            if pairs := getattr(parts, part):
                add(*write_pairs(draft / part, pairs, setting.target))
        with (draft / "corpusal.toml").open("a", encoding="utf-8") as file:
            file.write(f"\n[engine]\n{setting.engine}")
        draft.rename(folder)
    return Project(folder)
