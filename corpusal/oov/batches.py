"""Drawing a batch of pool sentences and their translations for people to rank."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from corpusal.errors import EmptyPoolError
from corpusal.oov import stored_rankings
from corpusal.oov.candidates import UnknownWord
from corpusal.oov.expert import Expert
from corpusal.oov.options import UNTRAINED, Options, as_vector
from corpusal.oov.records import RankingBatch
from corpusal.oov.sampling import sample
from corpusal.oov.systems import line_up
from corpusal.oov.weights import metric_tuned, options_table, read_rankings, weights_in_use
from corpusal.runtime.progress import note
from corpusal.store import Database, read_sql

MAX_SEARCHED = 200_000  # sentences

_BLOCK = 1_000


def open_batch(
    database: Database, expert: Expert, model: int, *, size: int, purpose: str, seed: int
) -> RankingBatch:
    """Store a batch to rank: sampled translations for training, each system's for a test."""
    gaps = _draw_sentences(database, expert, size, purpose, seed)
    options = expert.options(list(gaps.values()), paraphrases=purpose == "test")
    if purpose == "test":
        rankings = read_rankings(database, expert.model, model, expert.executor)
        systems = line_up(
            rankings["training"],
            sorted({each.batch for each in rankings["training"]}),
            metric_tuned(database),
        )
        shown = [each.translated_as([pick(each) for pick in systems.values()]) for each in options]
    else:
        latest = weights_in_use(database, model)
        weights = UNTRAINED if latest is None else as_vector(latest)
        random = np.random.default_rng(seed)
        shown = [each.translated_as(sample(each, weights, random)) for each in options]
    return _store(database, list(gaps), shown, model, purpose)


def _draw_sentences(
    database: Database, expert: Expert, size: int, purpose: str, seed: int
) -> dict[int, UnknownWord]:
    """Pool sentences with one replaceable word, new words first. Training and test share none."""
    with database.reading() as db:
        query = """
            SELECT id, source
            FROM private.sentence
            WHERE state = 'pool' AND id NOT IN (SELECT sentence_id FROM private.oov_sentence)
            ORDER BY hash(id, $seed::BIGINT), id
            LIMIT $most
        """
        pool = db.frame(query, seed=seed, most=MAX_SEARCHED)
        query = """
            SELECT DISTINCT lower(t.word), b.purpose
            FROM oov_translations t
            JOIN private.oov_batch b ON b.number = t.batch
        """
        used = dict(db.rows(query))
    fresh: dict[int, UnknownWord] = {}
    repeats: dict[int, UnknownWord] = {}
    for block in pool.iter_slices(_BLOCK):
        found = expert.replaceable(block["source"].to_list())
        for sentence, gaps in zip(block["id"], found, strict=True):
            if len(gaps) == 1 and used.get(gaps[0].word, purpose) == purpose:
                (repeats if gaps[0].word in used else fresh)[sentence] = gaps[0]
                used[gaps[0].word] = purpose
        if len(fresh) >= size:
            break
    drawn = dict([*fresh.items(), *repeats.items()][:size])
    if not drawn:
        raise EmptyPoolError(
            "No pool sentence is left that has exactly one unknown word with a candidate. Add text"
            " with `corpusal add pool`, or raise max_count or depth under [oov]."
        )
    if len(drawn) < size:
        note(f"Only {len(drawn):,} sentences have exactly one unknown word with a candidate.")
    return drawn


def _store(
    database: Database, ids: Sequence[int], shown: Sequence[Options], model: int, purpose: str
) -> RankingBatch:
    table = options_table(dict(zip(ids, shown, strict=True)))
    with database.writing() as db:
        query = """
            SELECT id
            FROM private.sentence
            WHERE id IN (SELECT unnest($ids::INTEGER[]))
                AND id NOT IN (SELECT sentence_id FROM private.oov_sentence)
        """
        free = [sentence for (sentence,) in db.rows(query, ids=list(ids))]
        if not free:
            raise EmptyPoolError("Another process took these sentences meanwhile. Sample again.")
        table = table.filter(pl.col("sentence_id").is_in(free))
        number = db.value(read_sql("oov/add_batch"), options=table, purpose=purpose, model=model)
        return stored_rankings.find_batch(db, number)
