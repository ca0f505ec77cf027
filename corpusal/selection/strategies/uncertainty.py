"""The paper's model-driven strategies. Their equations are in engines/uncertainty.py.

One decoding of a sentence gives every score that comes cheaply, and is stored with the hypothesis.
So a second strategy, another arm, or a run that was interrupted decodes nothing twice.
"""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from corpusal.engines import Model, score_round_trip, score_uncertainty
from corpusal.errors import UsageError
from corpusal.runtime import progress
from corpusal.runtime.local_or_cluster import open_executor
from corpusal.selection.candidates import Candidates, Context
from corpusal.selection.stored_models import decoding_options, is_on_disk, is_pretrained, load_model
from corpusal.selection.strategy import MadeBy, Need, Scores, Strategy
from corpusal.store import Database
from corpusal.store.models import ModelInfo, live_position, selecting_model

if TYPE_CHECKING:
    from corpusal.runtime.executor import Executor

_STORE_SECONDS = 30  # the most decoding that a kill can lose


@dataclass(frozen=True)
class _Uncertainty(Strategy):
    needs = frozenset({Need.MODEL})

    def check(self, context: Context) -> None:
        info = _find_model(context, self.name, self.needs)
        if Need.REVERSE_MODEL not in self.needs:
            load_model(context.database, info.folder).engine.check_scores([self.name])

    def basis(self, context: Context) -> Mapping[str, object]:
        info = _find_model(context, self.name, self.needs)
        model = load_model(context.database, info.folder)
        keys = [model.key[:8]]
        if Need.REVERSE_MODEL in self.needs:
            keys.append(load_model(context.database, info.reverse_folder).key[:8])
        return {"model": ",".join([str(info.model), *keys]), **decoding_options(model)}

    def made_by(self, context: Context) -> MadeBy:
        return MadeBy(model=_find_model(context, self.name, self.needs).model)

    def score(self, candidates: Candidates) -> Scores:
        return uncertainty_scores(candidates, self.name)


@dataclass(frozen=True)
class LeastConfidence(_Uncertainty):
    name = "lc"
    summary = "Least confidence: sentences whose best translation the model finds unlikely."


@dataclass(frozen=True)
class NbestSequenceEntropy(_Uncertainty):
    name = "nse"
    summary = "N-best sequence entropy: the model cannot choose among its five best."


@dataclass(frozen=True)
class CoverageSampling(_Uncertainty):
    name = "cs"
    summary = "Coverage sampling: source words that attention passed over. It lost to random."


@dataclass(frozen=True)
class RoundTripLikelihood(_Uncertainty):
    name = "rttl"
    summary = "Round trip: the source is unlikely given its translation. The paper's best."
    needs = frozenset({Need.MODEL, Need.REVERSE_MODEL})


def uncertainty_scores(candidates: Candidates, name: str) -> Scores:
    """`lc`, `nse`, `cs` or `rttl` of each candidate, under the experiment's model."""
    context = candidates.context
    needs = {Need.REVERSE_MODEL} if name == "rttl" else set()
    info = _find_model(context, name, needs)
    _warn_if_behind(context, info)
    model = load_model(context.database, info.folder)
    key = {"model": info.model, "decoding": json.dumps(decoding_options(model))}

    with context.reading() as db:
        wanted = pl.DataFrame({"sentence_id": candidates.ids})
        query = """
            SELECT w.sentence_id, h.hypothesis IS NOT NULL AS decoded, h.lc, h.nse, h.cs, h.rttl
            FROM wanted w
            LEFT JOIN (
                FROM private.pool_hypothesis WHERE model_id = $model AND decoding = $decoding
            ) h USING (sentence_id)
            ORDER BY w.sentence_id
        """
        scores = db.frame(query, wanted=wanted, **key)
    missing = scores.filter(pl.col(name).is_null())
    if missing.height:
        reverse = None
        if name == "rttl" or is_on_disk(context.database, info.reverse_folder):
            reverse = load_model(context.database, info.reverse_folder)
        fresh = []
        is_served = bool(model.engine.addresses())
        with (
            open_executor(context.cluster) as executor,
            closing(_decode(candidates, name, missing, info, model, reverse, executor)) as shards,
            _storing(context.database, key) as store,
        ):
            for shard in shards:
                # What a server left blank is asked for again next time.
                store(shard.filter(pl.col("hypothesis") != "") if is_served else shard)
                fresh.append(shard.select("sentence_id", name))
        scores = scores.update(pl.concat(fresh), on="sentence_id")
    return np.asarray(scores[name].to_numpy(), np.float64)


def _decode(
    candidates: Candidates,
    name: str,
    missing: pl.DataFrame,
    info: ModelInfo,
    model: Model,
    reverse: Model | None,
    executor: Executor,
) -> Generator[pl.DataFrame, None, None]:
    engine = model.engine
    names = {*engine.scores, *["rttl"] * bool(reverse)} - {*engine.costly_scores} | {name}
    fresh = missing.filter(~pl.col("decoded") | (name != "rttl"))["sentence_id"]
    if len(fresh):
        sources = candidates.sources(fresh.to_numpy())
        scored = score_uncertainty(model, sources, executor, reverse=reverse, scores=names)
        with closing(scored) as shards:
            for shard in shards:
                yield shard.drop("row", "too_long").with_columns(fresh.gather(shard["row"]))
    if reverse is not None and len(fresh) < missing.height:  # decoded before there was a reverse
        with candidates.context.reading() as db:
            wanted = missing.filter("decoded")
            query = """
                SELECT sentence_id, hypothesis, lc, nse, cs
                FROM private.pool_hypothesis
                WHERE model_id = $model AND sentence_id IN (SELECT sentence_id FROM wanted)
                ORDER BY sentence_id
            """
            earlier = db.frame(query, model=info.model, wanted=wanted)
        sources = candidates.sources(earlier["sentence_id"].to_numpy())
        with closing(score_round_trip(reverse, sources, earlier["hypothesis"], executor)) as shards:
            for shard in shards:
                yield earlier[shard["row"]].with_columns(shard["rttl"])


@contextmanager
def _storing(
    database: Database, key: Mapping[str, object]
) -> Iterator[Callable[[pl.DataFrame], None]]:
    """Takes shards, and writes them now and then, and when the block ends in whatever way."""
    waiting: list[pl.DataFrame] = []
    due = time.monotonic() + _STORE_SECONDS

    def flush() -> None:
        if waiting:
            with database.writing() as db:
                query = """
                    DELETE FROM private.pool_hypothesis
                    WHERE model_id = $model AND sentence_id IN (SELECT sentence_id FROM decoded);
                    -- A sentence may have been removed while it was being translated.
                    INSERT INTO private.pool_hypothesis BY NAME
                    SELECT $model AS model_id, $decoding AS decoding, *
                    FROM decoded
                    WHERE sentence_id IN (SELECT id FROM private.sentence)
                """
                db.run(query, decoded=pl.concat(waiting, how="diagonal"), **key)
            waiting.clear()

    def store(shard: pl.DataFrame) -> None:
        nonlocal due
        waiting.append(shard)
        if time.monotonic() > due:
            flush()
            due = time.monotonic() + _STORE_SECONDS

    try:
        yield store
    finally:
        flush()


def _find_model(context: Context, name: str, needs: Iterable[Need]) -> ModelInfo:
    with context.reading() as db:
        info = selecting_model(db, context.experiment)
    if Need.REVERSE_MODEL in needs and (info is None or info.reverse_folder is None):
        raise UsageError(f"{name} needs a model and its reverse. Run `corpusal train --reverse`.")
    if info is None:
        base = " --base" * is_pretrained(context.database)
        raise UsageError(f"{name} needs a model. Run `corpusal train{base}`.")
    return info


def _warn_if_behind(context: Context, info: ModelInfo) -> None:
    if context.experiment.is_live:
        with context.reading() as db:
            unseen = live_position(db).sentences_bought - info.sentences_bought
        if unseen > 0:
            progress.note(
                f"Model {info.model} has not seen the last {unseen:,} translations, so it may ask"
                " for more of the same. `corpusal iterate` trains first."
            )
