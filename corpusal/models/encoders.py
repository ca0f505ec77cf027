"""Training a project's own encoders, for a language or a domain that no public model suits."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from corpusal.embeddings.embedder import Kind
from corpusal.embeddings.hub import model_folder
from corpusal.embeddings.presets import MASKED_PRESETS, PARAPHRASE_PRESETS, from_preset
from corpusal.engines import Training, TrainingData, train, translate
from corpusal.errors import InputError, UsageError
from corpusal.formats import Layout, Purpose, read_segments
from corpusal.models.training_text import dev_pairs, labeled_pairs
from corpusal.runtime import progress
from corpusal.runtime.install import require
from corpusal.runtime.local_or_cluster import open_executor
from corpusal.selection.stored_models import project_engine
from corpusal.selection.stored_vectors import (
    default_for,
    latest_own,
    locate,
    named_model,
    own_model,
)
from corpusal.store import Database
from corpusal.store.embeddings import read_sources, usable_ids
from corpusal.text.cleaning import clean_sources

_LIBRARIES = ("torch", "transformers", "sentence_transformers", "accelerate")
_NO_LANGUAGE = "mul"  # a paraphrase file's second side is not in the project's target language


@dataclass(frozen=True)
class EncoderOptions:
    """The options that `embed train-mlm` and `embed train-paraphrase` share."""

    preset: str
    options: Mapping[str, Any]
    start: str | None
    output: Path | None
    cluster: str | None


def train_own_masked_lm(
    database: Database, files: Sequence[Path], layout: Layout, asked: EncoderOptions
) -> Path:
    """Train on the source side of L and U, and on the text of `files`."""
    require("hf", "Training a masked language model", _LIBRARIES)
    settings = from_preset(MASKED_PRESETS, asked.preset, asked.options)
    texts = read_sources(database, usable_ids(database))[1]
    for path in files:
        texts += _read(database, path, None, "pool", layout)["source"].to_list()
    if not texts:
        raise UsageError("There is no text to train on. Add a pool, or name a file of text.")
    start = model_folder(locate(database, asked.start)) if asked.start else None
    output = _output(database, "ce", asked)
    _run(partial(_train_masked_lm, texts, output, settings, start), asked.cluster)
    return output


def train_own_paraphrase(
    database: Database,
    files: tuple[Path, Path | None] | None,
    layout: Layout,
    asked: EncoderOptions,
) -> Path:
    """Tune the model of ss-ce on the pairs in `files`, or with None on back-translations of L."""
    require("hf", "Training on paraphrases", _LIBRARIES)
    settings = from_preset(PARAPHRASE_PRESETS, asked.preset, asked.options)
    output = _output(database, "pe", asked)
    # Mistakes in the input come to light before the download, and that before the long work.
    pairs = _labeled(database) if files is None else _read(database, *files, "pairs", layout)
    name = named_model(database, "ce", asked.start) or default_for(database, "ce")
    start = model_folder(locate(database, name))
    if files is None:
        pairs = _back_translations(database, pairs, settings.seed, asked.cluster)
    usable = pairs.filter(pl.col("source") != pl.col("target")).unique(maintain_order=True)
    progress.note(
        f"Tuning {name} on {len(usable):,} pairs; left out {len(pairs) - len(usable):,} that are"
        " repeated or have equal sides."
    )
    first, second = usable["source"].to_list(), usable["target"].to_list()
    _run(partial(_train_paraphrase, first, second, start, output, settings), asked.cluster)
    return output


def _labeled(database: Database) -> pl.DataFrame:
    with database.reading() as db:
        labeled = labeled_pairs(db)
    if labeled.is_empty():
        raise UsageError("There are no labeled pairs to back-translate. Add some, or give a file.")
    return labeled


def _back_translations(
    database: Database, labeled: pl.DataFrame, seed: int, cluster: str | None
) -> pl.DataFrame:
    """Each labeled source beside what a model of the way back makes of its translation."""
    with database.reading() as db:
        dev = dev_pairs(db)
    engine = project_engine(database)
    data = TrainingData(labeled, dev).flipped()
    folder = database.scratch() / database.own("back-translation")  # kept while L is
    with open_executor(cluster) as executor:
        (model,) = train([Training(engine.reversed(), data, folder, seed)], executor)
        written = clean_sources(pl.Series(translate(model, labeled["target"], executor)))
    return _without_blanks(labeled.select("source", target=written), "The back-translations")


def _read(
    database: Database, path: Path, second: Path | None, purpose: Purpose, layout: Layout
) -> pl.DataFrame:
    languages: dict[str, Any] = {"source": database.settings.source, "target": _NO_LANGUAGE}
    frames = list(read_segments(path, second, **languages, purpose=purpose, layout=layout))
    if not frames:
        raise InputError("it holds no text.", path)
    segments = pl.concat(frames)
    sides = ("source", "target") if purpose == "pairs" else ("source",)
    cleaned = [clean_sources(segments[side].fill_null("")) for side in sides]
    table = pl.DataFrame(cleaned).select(
        pl.when(segments["skip"].is_null()).then(pl.all()).name.keep()
    )
    return _without_blanks(table, str(path))


def _without_blanks(table: pl.DataFrame, origin: str) -> pl.DataFrame:
    kept = table.filter(pl.all_horizontal(pl.all() != ""))
    if skipped := len(table) - len(kept):
        progress.note(f"{origin}: skipped {skipped:,} blank or unusable of {len(table):,} lines.")
    return kept


def _output(database: Database, kind: Kind, asked: EncoderOptions) -> Path:
    if asked.output is not None:
        return asked.output.absolute()
    return database.folder / own_model(kind, latest_own(database, kind) + 1)


def _run(work: Callable[[], None], cluster: str | None) -> None:
    """On one GPU, or else on all the cores."""
    with open_executor(cluster) as executor:
        width = 1 if executor.gpus else executor.widest
        list(executor.map(operator.call, [work], width=width))


# These two import torch in the worker alone.
def _train_masked_lm(*arguments: Any) -> None:
    from corpusal.embeddings.masked_lm import train_masked_lm

    train_masked_lm(*arguments)


def _train_paraphrase(*arguments: Any) -> None:
    from corpusal.embeddings.paraphrases import train_paraphrase

    train_paraphrase(*arguments)
