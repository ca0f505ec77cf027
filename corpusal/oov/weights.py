"""Rounds of learning from the rankings that a project keeps."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, fields, replace

import numpy as np
import polars as pl

from corpusal.engines import Model
from corpusal.errors import UsageError
from corpusal.oov import stored_rankings
from corpusal.oov.decoding import rescore_options
from corpusal.oov.mira import UNRANKED, Ranking, count_pairs, fit
from corpusal.oov.options import Floats, Options, as_vector
from corpusal.oov.records import FEATURES, SIMULATED, Candidate, Weights
from corpusal.runtime.executor import Executor
from corpusal.runtime.progress import note
from corpusal.store import Database, read_sql

_FEW_SENTENCES = 40


def train(database: Database, model: Model, number: int, executor: Executor) -> Weights:
    """Fit M to all the training batches' rankings. If it comes out the same, no round is added."""
    rankings = read_rankings(database, model, number, executor)["training"]
    if not rankings:
        raise UsageError(
            "No training batch has been ranked yet. Draw one with `corpusal oov sample`, and rank"
            " it in `corpusal tui`, or with `corpusal oov export` and `corpusal oov import`."
        )
    pairs = count_pairs(rankings)
    if not pairs:
        raise UsageError(
            "There is nothing to learn from: in each sentence, the ranked translations are all"
            " tied or all discarded. The rankings are kept; rank more sentences."
        )
    values = dict(zip(FEATURES, fit(rankings).tolist(), strict=True))
    sentences = len({each.options for each in rankings})
    if sentences < _FEW_SENTENCES:
        note("Weights from so few sentences can choose wildly. Rank a whole batch of 80 first.")
    with database.writing() as db:
        earlier = [each for each in stored_rankings.list_weights(db) if not each.simulated]
        weights = Weights(len(earlier), number, False, sentences, pairs, values)
        if weights in earlier[-1:]:
            note(f"The rankings and the model are those of round {weights.round}: it is kept.")
        else:
            weights = replace(weights, round=len(earlier) + 1)
            stored_rankings.add_weights(db, [weights])
    return weights


def weights_in_use(database: Database, model: int) -> Weights | None:
    with database.reading() as db:
        rounds = stored_rankings.list_weights(db)
    if not rounds:
        return None
    weights = rounds[-1]
    if weights.simulated:
        note(f"The expert's weights are {SIMULATED}, not learned from people.")
    if weights.model != model:
        cure = "simulate` again" if weights.simulated else "train` to refit the kept rankings"
        note(
            f"The expert's weights were fitted to model {weights.model}, and this is model {model}."
            f" Run `corpusal oov {cure}."
        )
    return weights


def metric_tuned(database: Database) -> Floats | None:
    """The weights of the latest simulation, which ranks by chrF; None if none has run."""
    with database.reading() as db:
        simulated = [each for each in stored_rankings.list_weights(db) if each.simulated]
    return as_vector(simulated[-1]) if simulated else None


def read_rankings(
    database: Database, model: Model, number: int, executor: Executor
) -> dict[str, list[Ranking]]:
    """The `training` and the `test` rankings. Scores from another model are recomputed first."""
    with database.reading() as db:
        tables = db.frame(read_sql("oov/ranked_options")).partition_by("sentence_id")
        given = db.rows(
            "SELECT sentence_id, ranker, translation_id, rank FROM oov_rankings ORDER BY ALL"
        )
    options = {table["sentence_id"][0]: _options(table) for table in tables}
    if stale := [table["sentence_id"][0] for table in tables if table["scored_by"][0] != number]:
        rescored = rescore_options(model, [options[sentence] for sentence in stale], executor)
        fresh = dict(zip(stale, rescored, strict=True))
        options |= fresh
        with database.writing() as db:
            query = """
                UPDATE private.oov_option c SET score = o.score, clone = o.clone
                FROM options o JOIN private.oov_translation t USING (sentence_id)
                WHERE c.translation_id = t.id AND c.position = o.position;

                UPDATE private.oov_sentence SET scored_by = $model
                WHERE sentence_id IN (SELECT sentence_id FROM options)
            """
            db.run(query, options=options_table(fresh), model=number)

    ranks: dict[int, dict[str, dict[int, int]]] = defaultdict(lambda: defaultdict(dict))
    for sentence, ranker, translation, rank in given:
        ranks[sentence][ranker][translation] = rank
    rankings: dict[str, list[Ranking]] = {"training": [], "test": []}
    for table, (sentence, shown) in zip(tables, options.items(), strict=True):
        for ranker, own in ranks[sentence].items():
            by_row = np.array([own.get(each, UNRANKED) for each in table["translation_id"]])
            rankings[table["purpose"][0]].append(Ranking(shown, by_row, table["batch"][0], ranker))
    return rankings


def options_table(sentences: Mapping[int, Options]) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "sentence_id": sentence,
            "word_start": options.start,
            "word_end": options.end,
            "position": position,
            "paraphrase": bool(options.paraphrase[position]),
            **asdict(row),
        }
        for sentence, options in sentences.items()
        for position, row in enumerate(options.rows)
    )


def _options(table: pl.DataFrame) -> Options:
    rows = table.select(each.name for each in fields(Candidate)).iter_rows()
    source, start, end = table.select("source", "word_start", "word_end").row(0)
    candidates = tuple(Candidate(*row) for row in rows)
    return Options(source, start, end, candidates, table["paraphrase"].to_numpy())
