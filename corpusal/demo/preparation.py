"""What the demo runs on: its folder, its corpus, and sizes that fit a few minutes."""

import re
import shlex
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import polars as pl

from corpusal.demo.sample import generate_pairs
from corpusal.demo.sample.mixed import HEALTH, mixed_sample
from corpusal.errors import InputError, MissingPartError, UsageError
from corpusal.formats import read_lines
from corpusal.runtime.install import require
from corpusal.settings import SETTINGS_FILE, Settings
from corpusal.text.words import count_words

ROUNDS = 3

_FOLDER = "corpusal-demo"
_SAMPLE_PAIRS = 24_000
_PARALLEL_PAIRS = 2_500
_FEWEST_PAIRS = 200
_LANGUAGE_IN_NAME = re.compile(r"\.([a-z]{2}(?:[-_][A-Za-z]{2,4})?)(?:\.txt)?(?:\.(?:gz|xz|bz2))?$")
_ENGINE = """
[engine]                   # kept small, so that a model trains in under a minute
preset = "tiny"
bpe_size = 1500
width = 96
ffn_width = 192
heads = 2
learning_rate = 0.007
batch_tokens = 500
warmup_updates = 60
max_updates = 400
validate_every = 50
average = 2
"""
_TOY_ENGINE = """
[engine]                   # a toy for the tutorials, which trains in seconds
preset = "tiny"
bpe_size = 1000
layers = 1
width = 96
ffn_width = 192
heads = 2
learning_rate = 0.01
batch_tokens = 400
warmup_updates = 40
max_updates = 300
validate_every = 100
average = 1
beam = 1
"""


@dataclass(frozen=True)
class Corpus:
    source: str
    target: str
    additions: tuple[str, ...]  # the commands that add it
    words_a_round: int


def choose_folder(parent: Path, folder: Path | None) -> Path:
    """An earlier demo may have been worked in, so it is never overwritten."""
    if folder is None:
        names = (_FOLDER + (f"-{n}" if n > 1 else "") for n in count(1))
        folder = next(Path(name) for name in names if not (parent / name).exists())
    home = (parent / folder).resolve()
    if home.exists() and (home.is_file() or any(home.iterdir())):
        raise InputError("it exists already. Name a new folder for the demo.", home)
    return home


def prepare_corpus(
    home: Path, data: tuple[Path, Path] | None, source: str | None, target: str | None
) -> Corpus:
    """Make the folder, once the files have been found fit."""
    if data is None:
        if source or target:
            raise UsageError("--source and --target go with --data: the sample is English-Spanish.")
        return _write_sample(home)
    languages = Settings(source or _language(data[0]), target or _language(data[1]))
    sources, targets = (read_lines(path) for path in data)
    if len(sources) != len(targets) or len(sources) < _FEWEST_PAIRS:
        raise InputError(
            f"it has {len(sources):,} lines, and {data[1]} has {len(targets):,}. The demo needs"
            f" two aligned files of at least {_FEWEST_PAIRS} lines.",
            data[0],
        )
    _write(home, {})
    labeled = held_out = min(len(sources) // 10, 500)
    files = shlex.join(str(path.resolve()) for path in data)
    split = f"add corpus {files} --labeled {labeled} --dev {held_out // 2} --test {held_out}"
    words = _words_of(labeled, pl.Series(sources))
    return Corpus(languages.source, languages.target, (split,), words)


def can_train() -> bool:
    try:
        require("neural", "Training")
    except MissingPartError:
        return False
    return True


def set_small_engine(home: Path) -> None:
    with (home / SETTINGS_FILE).open("a", encoding="utf-8") as settings:
        settings.write(_ENGINE)


def write_tutorial_files(home: Path) -> list[str]:
    """The demo's sample, a clean parallel corpus and an engine's settings. Returns their names."""
    _write_sample(home)
    pairs = generate_pairs(_PARALLEL_PAIRS, domains=HEALTH)  # a toy model can learn one domain
    _write(home, {"parallel.en": pairs["source"], "parallel.es": pairs["target"]})
    (home / "toy-engine.toml").write_text(_TOY_ENGINE, encoding="utf-8")
    return sorted(path.name for path in home.iterdir())


def _write_sample(home: Path) -> Corpus:
    labeled = min(_SAMPLE_PAIRS // 10, 300)
    parts = mixed_sample(_SAMPLE_PAIRS, labeled, held_out=min(_SAMPLE_PAIRS // 10, 500))
    sides = {"en": "source", "es": "target"}
    _write(
        home,
        {f"{n}.{code}": part[side] for n, part in parts.items() for code, side in sides.items()},
    )
    roles = zip(("labeled", "pool", "dev", "test"), parts, strict=True)
    additions = [f"add {role} {name}.en {name}.es" for role, name in roles]
    additions.insert(2, "restore --not-personal pool.en")  # its mail reads as real mail does
    return Corpus("en", "es", tuple(additions), _words_of(labeled, parts["memory"]["source"]))


def _words_of(lines: int, sources: pl.Series) -> int:
    """In round figures. Each round buys about as much text as the start has."""
    words = pl.select(count_words(pl.lit(sources)).mean()).item() * lines
    return max(int(float(f"{words:.1g}")), 10)


def _language(path: Path) -> str:
    found = _LANGUAGE_IN_NAME.search(path.name)
    if found and found[1] not in ("gz", "xz"):
        return found[1]
    raise UsageError(f"The name {path.name} shows no language. Give --source and --target.")


def _write(home: Path, files: dict[str, pl.Series]) -> None:
    try:
        home.mkdir(parents=True, exist_ok=True)
        for name, lines in files.items():
            (home / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    except OSError as error:
        raise InputError(f"the demo cannot be written there: {error.strerror}.", home) from None
