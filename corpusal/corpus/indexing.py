"""Stores staged rows: new sentences with their n-grams, and the lines that mention them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from corpusal.corpus.staging import Stage
from corpusal.errors import UsageError
from corpusal.runtime import progress
from corpusal.runtime.overlap import overlapped
from corpusal.settings import SETTINGS_FILE
from corpusal.store import Connection, read_sql
from corpusal.store.quotations import finder_for_new_sentences, store_quotations
from corpusal.store.states import next_ngram_id
from corpusal.text.cleaning import clean_targets
from corpusal.text.idlists import IdLists
from corpusal.text.languages import base_language
from corpusal.text.ngrams import distinct_ngrams
from corpusal.text.quotations import QuotationFinder
from corpusal.text.tokenising import Tokeniser

_NGRAM_COLUMNS = ("first", "second", "third", "id")
_SENTENCE_COLUMNS = (
    "sentence_id",
    "source",
    "context",
    "words",
    "loose_key",
    "near_key",
    "junk",
    "private_kinds",
)
_LINE_COLUMNS = ("origin_id", "position", "sentence_id", "target")
_STORE_NGRAMS = """
    INSERT INTO private.ngram BY NAME FROM unseen;
    INSERT INTO private.sentence_ngrams BY NAME FROM encoded
"""
_STORE_POOLED = """
    INSERT INTO private.pool_line BY NAME
    SELECT * EXCLUDE (target), nullif(target, '') AS reference FROM pooled
"""
_STORE_HELD = """
    INSERT INTO private.held_out_line BY NAME SELECT * RENAME (target AS reference) FROM held
"""
_BLOCK = 50_000  # sentences
_FEW_TOKENS = 1_000_000  # whose n-grams are numbered in less time than numba takes to load
_BLOCKS_AT_ONCE = 20  # DuckDB compresses a large insert on all cores, and a small one on one

# From tokens to each sentence's n-gram ids, and the new [n-gram, (first, second, third, id)].
Encoder = Callable[[IdLists], tuple[IdLists, NDArray[np.int32]]]


def store_rows(db: Connection, stage: Stage, placed: pl.DataFrame) -> pl.DataFrame:
    """`placed` gives the `role` and `origin_id` of each `row` to keep. Returns it with
    `sentence_id` and `is_new`, as the table `incoming` has them until the connection closes."""
    _check_text_settings(db, stage)
    with progress.task("Storing", stage.size, "lines") as task, ThreadPoolExecutor(1) as helper:
        if stage.tokens > _FEW_TOKENS:
            helper.submit(_load_kernels)
        incoming = _assign_ids(db, stage, placed)
        _store_text(db, stage, incoming, task)
    with progress.task("Indexing", stage.size, "lines") as task:
        _store_ngrams(db, stage, incoming.filter("is_new"), task)
    if (placed["role"] == "labeled").any():
        # This query holds every translation at once, and is the peak of an add's memory.
        pa.default_memory_pool().release_unused()
        db.run(read_sql("adding/translations"), staged=stage.table("row", "target"))
    return incoming


def _store_text(db: Connection, stage: Stage, incoming: pl.DataFrame, task: progress.Task) -> None:
    finder, blocks = finder_for_new_sentences(db), stage.blocks()
    while several := [block.drop("tokens") for block in islice(blocks, _BLOCKS_AT_ONCE)]:
        rows = pl.concat(_joined(block, incoming) for block in several)
        _store_sentences(db, rows.filter("is_new"), finder)
        if (pooled := rows.filter(role="pool")).height:
            db.run(_STORE_POOLED, pooled=pooled.select(*_LINE_COLUMNS, "line", "document", "note"))
        if (held := rows.filter(pl.col("role").is_in(["dev", "test"]))).height:
            others = _cleaned_lists(held["other_targets"]).alias("other_references")
            db.run(_STORE_HELD, held=held.select(_LINE_COLUMNS).hstack([others]))
        task.advance(sum(map(len, several)))


def _store_ngrams(db: Connection, stage: Stage, new: pl.DataFrame, task: progress.Task) -> None:
    token_ids = _token_ids(db, stage.tokeniser)
    encoder = _encoder(db, token_ids, stage.tokens)

    def encoded(block: pl.DataFrame) -> tuple[int, dict[str, pa.Table]]:
        return block.height, _encode_ngrams(_joined(block, new), token_ids, encoder)

    in_turn = map if stage.tokens <= _FEW_TOKENS else overlapped
    for lines, ngrams in in_turn(encoded, stage.blocks("row", "tokens")):
        db.run(_STORE_NGRAMS, **ngrams)
        task.advance(lines)


def _joined(block: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """Both are sorted by `row`."""
    first, last = rows["row"].search_sorted(block["row"][[0, -1]])
    return block.join(rows[first : last + 1], on="row", maintain_order="left")


def _assign_ids(db: Connection, stage: Stage, placed: pl.DataFrame) -> pl.DataFrame:
    staged = stage.table("row", "source", "context")
    twins = db.frame(read_sql("adding/twins"), staged=staged, placed=placed.select("row"))
    next_id = db.value("SELECT next_sentence_id FROM private.project")
    rows = placed.sort("row").join(twins, on="row", how="left", maintain_order="left")
    first = pl.coalesce("first_row", "row")
    is_new = (
        (first == pl.col("row")) & pl.col("id").is_null() & ~pl.col("is_blank").fill_null(False)
    )
    new_id = pl.when(is_new).then(is_new.cum_sum().cast(pl.Int32) + next_id - 1)
    sentence_id = pl.coalesce("id", new_id.gather(pl.col("row").search_sorted(first)))
    incoming = rows.select("row", "role", "origin_id", sentence_id=sentence_id, is_new=is_new)
    query = """
        CREATE OR REPLACE TEMP TABLE incoming AS FROM numbered;
        UPDATE private.project SET next_sentence_id = next_sentence_id + $new
    """
    db.run(query, numbered=incoming.drop("role"), new=incoming["is_new"].sum())
    return incoming


def store_new_sentences(db: Connection, new: pl.DataFrame, tokeniser: Tokeniser) -> None:
    """`new` has each one's `sentence_id` and `context`, and the columns of `describe_sentences`."""
    _store_sentences(db, new, finder_for_new_sentences(db))
    _index(db, new, tokeniser)


def index_again(db: Connection, language: str, case_fold: bool) -> None:
    """Tokenise every sentence anew. The counts are left for `settle` to make."""
    sentences = db.frame("SELECT id AS sentence_id, source FROM private.sentence ORDER BY id")
    db.run("""
        DELETE FROM private.token;
        DELETE FROM private.ngram;
        DELETE FROM private.sentence_ngrams;
        DELETE FROM private.ngram_count;
        UPDATE private.sentence SET in_pool = 0, in_owned = 0
    """)
    _index(db, sentences, Tokeniser(language, case_fold=case_fold))


def index_some_again(
    db: Connection, sentences: pl.DataFrame, language: str, case_fold: bool
) -> None:
    """Tokenise each `sentence_id` and `source` anew. `settle` then counts their new n-grams."""
    db.run(read_sql("adding/drop_ngrams"), chosen=sentences.select("sentence_id"))
    _index(db, sentences, Tokeniser(language, case_fold=case_fold))


def _cleaned_lists(lists: pl.Series) -> pl.Series:
    cleaned = [
        clean_targets(pl.Series(texts)).to_list() if texts else None for texts in lists.to_list()
    ]
    return pl.Series(cleaned, dtype=lists.dtype)


def _store_sentences(db: Connection, new: pl.DataFrame, finder: QuotationFinder | None) -> None:
    db.run(read_sql("adding/sentences"), fresh=new.select(_SENTENCE_COLUMNS))
    if finder is not None:
        store_quotations(db, finder.find(new))


def _index(db: Connection, sentences: pl.DataFrame, tokeniser: Tokeniser) -> None:
    blocks = [
        block.select("sentence_id", tokens=pl.Series(tokeniser.encode(block["source"]).to_arrow()))
        for block in sentences.iter_slices(_BLOCK)
    ]
    token_ids = _token_ids(db, tokeniser)
    encoder = _encoder(
        db, token_ids, sum(int(block["tokens"].list.len().sum()) for block in blocks)
    )
    for block in blocks:
        db.run(_STORE_NGRAMS, **_encode_ngrams(block, token_ids, encoder))


def _check_text_settings(db: Connection, stage: Stage) -> None:
    query = """
        UPDATE private.project SET source = $source, case_fold = $case_fold, screened_with = $rules
        WHERE NOT EXISTS (FROM private.sentence);
        -- If the rules changed while the text was staged, all of it is screened again.
        UPDATE private.project SET screened_with = NULL WHERE screened_with <> $rules;
        SELECT source, case_fold FROM private.project
    """
    now = stage.settings
    (stored,) = db.rows(query, source=now.source, case_fold=now.case_fold, rules=stage.rules)
    if base_language(stored[0]) != base_language(now.source) or stored[1] != now.case_fold:
        raise UsageError(
            f'This project\'s text was tokenised with source = "{stored[0]}" and case_fold ='
            f" {str(stored[1]).lower()}. Set them so again in {SETTINGS_FILE},"
            " or start a new project."
        )


def _token_ids(db: Connection, tokeniser: Tokeniser) -> NDArray[np.int32]:
    """The project's id for each of the tokeniser's tokens. New tokens are stored."""
    texts = pl.Series("text", list(tokeniser.vocabulary), pl.String)
    vocabulary = texts.to_frame().with_row_index("position")
    query = """
        UPDATE private.project SET index_generation = uuid();
        INSERT INTO private.token
        SELECT first_free + row_number() OVER (ORDER BY position) - 1, text
        FROM (FROM vocabulary ANTI JOIN private.token USING (text)),
            (SELECT coalesce(max(id), -1) + 1 AS first_free FROM private.token);
        SELECT id FROM vocabulary JOIN private.token USING (text) ORDER BY position
    """
    return db.frame(query, vocabulary=vocabulary)["id"].to_numpy()


def _encoder(db: Connection, token_ids: NDArray[np.int32], tokens: int) -> Encoder:
    """For a text of so many `tokens`. For few, it reads what the calls before have stored."""
    if tokens <= _FEW_TOKENS:
        return lambda text: _encode_by_query(db, text)
    from corpusal.text.ngram_table import NgramIndex, expected_ngrams

    next_id, expected = next_ngram_id(db), expected_ngrams(tokens)
    index = NgramIndex(next_id, expected + min(next_id, expected))
    query = """
        -- An n-gram with a token that the new text lacks cannot occur in it.
        SELECT first, second, third, id
        FROM private.ngram
        WHERE first IN (FROM used) AND (second < 0 OR second IN (FROM used))
    """
    for known in db.blocks(query, 1_000_000, used=pa.table({"id": token_ids})):
        index.load(np.column_stack([known[column].to_numpy() for column in _NGRAM_COLUMNS]))
    return index.encode


def _load_kernels() -> None:
    """This takes half a second, or some seconds after installing. A failure shows on first use."""
    from corpusal.text.ngram_table import NgramIndex

    index = NgramIndex(0)
    index.load(index.encode(IdLists(np.arange(2), np.zeros(1, np.int32)))[1])


def _encode_by_query(db: Connection, tokens: IdLists) -> tuple[IdLists, NDArray[np.int32]]:
    ngrams, distinct = distinct_ngrams(tokens)
    wanted = _as_table(np.column_stack([distinct, np.arange(len(distinct), dtype=np.int32)]))
    query = """
        SELECT wanted.id AS position, stored.id
        FROM private.ngram stored JOIN wanted USING (first, second, third)
    """
    known = db.arrow(query, wanted=wanted)
    ids = np.full(len(distinct), -1, np.int32)
    ids[known["position"].to_numpy()] = known["id"].to_numpy()
    new = np.flatnonzero(ids < 0)
    ids[new] = next_ngram_id(db) + np.arange(len(new))
    return IdLists(ngrams.offsets, ids[ngrams.ids]), np.column_stack([distinct[new], ids[new]])


def _encode_ngrams(
    new: pl.DataFrame, token_ids: NDArray[np.int32], encoder: Encoder
) -> dict[str, pa.Table]:
    staged = IdLists.from_arrow(new["tokens"].rechunk().to_arrow())
    ngrams, unseen = encoder(IdLists(staged.offsets, token_ids.take(staged.ids)))
    encoded = {
        "sentence_id": new["sentence_id"].to_numpy(),
        "tokens": staged.lengths(),
        "ngrams": ngrams.to_arrow(),
    }
    return {"unseen": _as_table(unseen), "encoded": pa.table(encoded)}


def _as_table(ngrams: NDArray[np.int32]) -> pa.Table:
    return pa.table(dict(zip(_NGRAM_COLUMNS, np.ascontiguousarray(ngrams.T), strict=True)))
