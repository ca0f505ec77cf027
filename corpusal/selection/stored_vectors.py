"""Which embedder a project uses, and giving its sentences their vectors."""

import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from corpusal.embeddings.embedder import (
    Embedder,
    Kind,
    open_embedder,
    parse_kind,
    require_libraries,
    unload,
)
from corpusal.embeddings.hub import default_model
from corpusal.embeddings.vectors import Ids, Vectors
from corpusal.errors import UsageError
from corpusal.runtime import progress
from corpusal.runtime.files import replacing
from corpusal.runtime.local_or_cluster import Cluster, open_executor
from corpusal.runtime.worker import allowance
from corpusal.store import Database
from corpusal.store.embeddings import (
    Embeddings,
    VectorStore,
    list_embeddings,
    read_sources,
    usable_ids,
)

OWN_MODELS = Path("models", "embedders")
OWN_NAMES: dict[Kind, str] = {"bow": "fasttext-{}.bin", "ce": "mlm-{}", "pe": "paraphrase-{}"}

CPU_SHARD, FAST_SHARD = 512, 8192  # sentences in one call: a few seconds of work at most
SECONDS_BETWEEN_COMMITS = 20.0
_MOST_UNCOMMITTED = 32_768

Shard = tuple[Ids, list[str]]

_one_at_a_time = threading.Lock()  # arms that run side by side would each do the same work


def choose_embedder(database: Database, kind: Kind, model: str | None = None) -> Embedder:
    """The model named; or else the project's own latest; or else a default, fetched or trained."""
    model = named_model(database, kind, model)
    require_libraries(kind, model)
    name = model or default_for(database, kind)
    embedder = open_embedder(kind, locate(database, name), database.settings.source)
    return replace(embedder, name=name)


def named_model(database: Database, kind: Kind, model: object) -> str | None:
    """`model`, or else the one that corpusal.toml sets for the S-score of this kind."""
    table = database.settings.table("strategies").get(f"ss-{kind}")
    if not model and isinstance(table, dict):
        model = table.get("vectors" if kind == "bow" else "model")
    return str(model) if model else None


def default_for(database: Database, kind: Kind) -> str:
    if kind == "bow":
        with _one_at_a_time:
            return _own_word_vectors(database)
    if number := latest_own(database, kind):
        return own_model(kind, number)
    return default_model(kind, database.settings.source)


def locate(database: Database, model: str) -> str:
    """A relative path counts from the project if it is found there, as in corpusal.toml."""
    inside = database.folder / model
    return str(inside) if inside.exists() else model


def own_model(kind: Kind, number: int) -> str:
    return (OWN_MODELS / OWN_NAMES[kind].format(number)).as_posix()


def latest_own(database: Database, kind: Kind) -> int:
    """The highest number among the models of a kind that the project has trained; 0 for none."""
    paths = (database.folder / OWN_MODELS).glob(OWN_NAMES[kind].format("*"))
    numbers = (path.stem.partition("-")[2] for path in paths)
    return max((int(number) for number in numbers if number.isdecimal()), default=0)


def embed_project(database: Database, kind: str, model: str | None, cluster: Cluster) -> Embeddings:
    """Embed the live L and U."""
    ids = usable_ids(database)
    if not len(ids):
        raise UsageError("There is no text to embed. Add some with `corpusal add pool`.")
    embedder = choose_embedder(database, parse_kind(kind), model)
    embed_lacking(database, embedder, ids, cluster)
    return next(each for each in list_embeddings(database) if each.embedder == embedder.key)


def embed_lacking(
    database: Database, embedder: Embedder, ids: Ids, cluster: Cluster = None
) -> None:
    """Embed those of `ids` that have no vector. A stop loses no finished shard."""
    store = VectorStore(database, embedder.key)
    with _one_at_a_time:
        if len(lacking := store.lacking(ids)):
            _embed(store, embedder, lacking, cluster)


def _embed(store: VectorStore, embedder: Embedder, lacking: Ids, cluster: Cluster) -> None:
    done: list[tuple[Ids, Vectors]] = []
    committed = time.monotonic()

    def commit() -> None:
        nonlocal done, committed
        shards, done = done, []
        if shards:
            store.add(embedder.name, *map(np.concatenate, zip(*shards, strict=True)))
        committed = time.monotonic()

    with (
        progress.task(f"Embedding with {embedder.name}", len(lacking), "sentences") as work,
        closing(_embedded(store.database, embedder, lacking, cluster, work)) as shards,
    ):
        try:
            for shard in shards:
                done.append(shard)
                work.advance(len(shard[0]))
                is_due = time.monotonic() - committed >= SECONDS_BETWEEN_COMMITS
                if is_due or sum(len(ids) for ids, _ in done) >= _MOST_UNCOMMITTED:
                    commit()
        finally:
            commit()


def _embedded(
    database: Database, embedder: Embedder, ids: Ids, cluster: Cluster, work: progress.Task
) -> Generator[tuple[Ids, Vectors], None, None]:
    embed = partial(_embed_shard, embedder)
    if embedder.kind == "bow":
        # Averaging is quicker than storing, and every worker would hold gigabytes of word vectors.
        try:
            yield from map(embed, _shards(database, ids, FAST_SHARD))
        finally:
            unload()
        return
    # Workers also keep torch's OpenMP runtime and FAISS's apart: together they can crash on macOS.
    with open_executor(cluster) as executor:
        size = FAST_SHARD if executor.gpus else CPU_SHARD
        yield from executor.map(embed, _shards(database, ids, size), pulse=work)


def _embed_shard(embedder: Embedder, shard: Shard) -> tuple[Ids, Vectors]:
    return shard[0], embedder.embed(shard[1])


def _shards(database: Database, ids: Ids, size: int) -> Iterator[Shard]:
    for start in range(0, len(ids), _MOST_UNCOMMITTED):
        present, texts = read_sources(database, ids[start : start + _MOST_UNCOMMITTED])
        for first in range(0, len(present), size):
            yield present[first : first + size], texts[first : first + size]


def _own_word_vectors(database: Database) -> str:
    """Trained on L and U at first use, and anew once they have doubled. Named by their size."""
    ids = usable_ids(database)
    trained_on = latest_own(database, "bow")
    if trained_on and len(ids) < 2 * trained_on:
        return own_model("bow", trained_on)
    progress.note(
        f"Training word vectors on the project's {len(ids):,} sentences"
        + (f"; the last ones saw only {trained_on:,}." if trained_on else ".")
    )
    name = own_model("bow", len(ids))
    texts = pl.Series(read_sources(database, ids)[1], dtype=pl.String)
    train = partial(_train_words, texts, database.settings.source)
    (database.folder / OWN_MODELS).mkdir(parents=True, exist_ok=True)
    # This process owns the draft, as a cancelled worker cannot clear up after itself.
    with replacing(database.folder / name) as draft, open_executor(workers=1) as fresh:
        list(fresh.map(train, [draft]))
    return name


def _train_words(texts: pl.Series, language: str, output: Path) -> None:
    from corpusal.embeddings.word_vectors import train_word_vectors

    train_word_vectors(texts, language, output, threads=allowance().threads)
