"""Stores staged rows: new sentences with their n-grams, and the lines that mention them."""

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
from corpusal.text.ngrams import NgramIndex, expected_ngrams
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
_STORE_LINES = """
    INSERT INTO private.pool_line BY NAME
    SELECT * EXCLUDE (target), nullif(target, '') AS reference FROM pooled;
    INSERT INTO private.held_out_line BY NAME SELECT * RENAME (target AS reference) FROM held
"""
_BLOCK = 50_000  # sentences


def store_rows(db: Connection, stage: Stage, placed: pl.DataFrame) -> pl.DataFrame:
    """`placed` gives the `role` and `origin_id` of each `row` to keep. Returns it with
    `sentence_id` and `is_new`, as the table `incoming` has them until the connection closes."""
    _check_text_settings(db, stage)
    finder = finder_for_new_sentences(db)
    with progress.task("Storing", stage.size, "lines") as task:
        incoming = _assign_ids(db, stage, placed)
        token_ids, index = _vocabulary(db, stage.tokeniser, stage.tokens)

        def encoded(staged: pl.DataFrame) -> tuple[int, pl.DataFrame, dict[str, pa.Table]]:
            span = incoming["row"].search_sorted(staged["row"][[0, -1]])
            block = staged.join(incoming[span[0] : span[1] + 1], on="row", maintain_order="left")
            return staged.height, block, _encode_ngrams(block.filter("is_new"), token_ids, index)

        for lines, block, ngrams in overlapped(encoded, stage.blocks()):
            _store_sentences(db, block.filter("is_new"), finder)
            pooled = block.filter(role="pool").select(*_LINE_COLUMNS, "line", "document", "note")
            held = block.filter(pl.col("role").is_in(["dev", "test"]))
            others = _cleaned_lists(held["other_targets"]).alias("other_references")
            db.run(_STORE_LINES, pooled=pooled, held=held.select(_LINE_COLUMNS).hstack([others]))
            db.run(_STORE_NGRAMS, **ngrams)
            task.advance(lines)
        # The next query holds every translation at once, and is the peak of an add's memory.
        index.clear()
        pa.default_memory_pool().release_unused()
        if (placed["role"] == "labeled").any():
            db.run(read_sql("adding/translations"), staged=stage.dataset())
    return incoming


def _assign_ids(db: Connection, stage: Stage, placed: pl.DataFrame) -> pl.DataFrame:
    twins = db.frame(read_sql("adding/twins"), staged=stage.dataset(), placed=placed.select("row"))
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
    token_ids, index = _vocabulary(db, tokeniser)
    for block in blocks:
        db.run(_STORE_NGRAMS, **_encode_ngrams(block, token_ids, index))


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


def _vocabulary(
    db: Connection, tokeniser: Tokeniser, tokens: int = 0
) -> tuple[NDArray[np.int32], NgramIndex]:
    """The project's ids for the tokeniser's tokens, and the known n-grams that they could form."""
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
    used = db.arrow(query, vocabulary=vocabulary)
    next_id, expected = next_ngram_id(db), expected_ngrams(tokens)
    index = NgramIndex(next_id, expected + min(next_id, expected))
    query = """
        -- An n-gram with a token that the new text lacks cannot occur in it.
        SELECT first, second, third, id
        FROM private.ngram
        WHERE first IN (FROM used) AND (second < 0 OR second IN (FROM used))
    """
    for known in db.blocks(query, 1_000_000, used=used):
        index.load(np.column_stack([known[column].to_numpy() for column in _NGRAM_COLUMNS]))
    return used["id"].to_numpy(), index


def _encode_ngrams(
    new: pl.DataFrame, token_ids: NDArray[np.int32], index: NgramIndex
) -> dict[str, pa.Table]:
    staged = IdLists.from_arrow(new["tokens"].rechunk().to_arrow())
    ngrams, unseen = index.encode(IdLists(staged.offsets, token_ids[staged.ids]))
    encoded = {
        "sentence_id": new["sentence_id"].to_numpy(),
        "tokens": np.diff(staged.offsets),
        "ngrams": ngrams.to_arrow(),
    }
    columns = dict(zip(_NGRAM_COLUMNS, np.ascontiguousarray(unseen.T), strict=True))
    return {"unseen": pa.table(columns), "encoded": pa.table(encoded)}
