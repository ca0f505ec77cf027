"""Makes a salvaged database whole: facts that refer to lost ones go, and the rest is derived."""

from corpusal.corpus.indexing import index_again
from corpusal.corpus.screening import screen_all
from corpusal.settings import Settings
from corpusal.store import Connection, read_sql
from corpusal.store.salvage import advance_sequences, tables_with
from corpusal.store.second_copy import PARTS

_LINES = {
    "term": ["glossary"],
    "pool_line": ["pool"],
    "translation": ["labeled"],
    "held_out_line": ["dev", "test"],
    "personal_sentence": ["pool", "labeled"],
    "person_word": ["pool", "labeled"],
}
# Tables that are of use only together, by what the user calls them.
_GROUPS = {
    "stored scores; `corpusal score` makes them again": ("score_run", "score"),
    "embeddings; `corpusal embed` makes them again": (
        "embedder", "embedding", "neighbour", "searched",
    ),
    "topics; `corpusal topics` finds them again": ("topic",),
    "the aim; set it again with `corpusal aim`": ("aim", "aim_line", "aim_member"),
    "models' translations of the pool": ("pool_hypothesis",),
    "models' scores; `corpusal evaluate` measures them again": ("test_hypothesis", "quality"),
    "the record of what each model was trained on; train again before you trust a score": (
        "trained_sentence", "forgotten_sentence",
    ),
    "the expert's batches and rankings; `corpusal oov import` takes ranked files again": (
        "oov_batch", "oov_sentence", "oov_translation", "oov_option", "oov_rank",
    ),
    "the expert's weights; `corpusal oov train` fits them again": ("oov_weights",),
}  # fmt: skip
_NOT_LINES = ("sentence", "personal_sentence", "person_word")
_OF_SIMULATIONS = ("experiment", "start", "start_sentence", "simulation", "arm", "coverage")
_SHARED_WITH_SIMULATIONS = ("batch", "selection", "experiment_model")


def mend_text(db: Connection, incomplete: set[str]) -> None:
    """Mark the files to add again, and keep their sentences meanwhile. It works in any format."""
    tables = [table for table in tables_with(db, "origin_id") if table not in _NOT_LINES]
    supplying = " UNION ".join(f'SELECT DISTINCT origin_id FROM private."{t}"' for t in tables)
    returns = "returned_row" if "returned_row" in tables else "translation WHERE copies = 0"
    db.run(f"""
        CREATE OR REPLACE TEMP TABLE supplying AS {supplying};
        CREATE OR REPLACE TEMP TABLE in_ledger AS
        SELECT sentence_id FROM private.selection WHERE experiment_id = 0
        UNION SELECT sentence_id FROM private.{returns}
        """)
    short = [role for table in incomplete for role in _LINES.get(table, ())]
    db.run(read_sql("recovery/mend_text"), short=short or [""])


def rebuild(db: Connection, incomplete: set[str], settings: Settings, rules: str) -> list[str]:
    """After `mend_text`, in today's format. Returns what has been lost besides files and orders."""
    lost = []
    for what, tables in _GROUPS.items():
        if incomplete.intersection(tables):
            lost.append(what)
            for table in tables:
                db.run(f"DELETE FROM private.{table}")
    db.run(read_sql("recovery/mend_ledger"))
    db.run(read_sql("states/forget"))
    query = """
        SELECT id FROM private.returned_row
        WHERE status = 'accepted'
            AND id NOT IN (SELECT row_id FROM private.translation WHERE row_id IS NOT NULL)
    """
    db.run(read_sql("returns/accept"), accepted=db.frame(query))
    advance_sequences(db)

    query = """
        UPDATE private.project
        SET source = coalesce(source, $source), case_fold = coalesce(case_fold, $case_fold);
        UPDATE private.sentence SET topic = NULL WHERE topic NOT IN (SELECT id FROM private.topic);
        SELECT source, case_fold FROM private.project
    """
    ((source, case_fold),) = db.rows(query, source=settings.source, case_fold=settings.case_fold)
    index_again(db, source, case_fold)
    screen_all(db, rules, source)  # which settles the states and the counts too
    if _drop_broken_simulations(db, incomplete):
        lost.append("simulations; `corpusal simulate` runs them again")
    known = {*_LINES, *_OF_SIMULATIONS, *(table for group in _GROUPS.values() for table in group)}
    known |= {part.table for part in PARTS}
    return lost + [f"rows of the table {table}" for table in sorted(incomplete - known)]


def _drop_broken_simulations(db: Connection, incomplete: set[str]) -> bool:
    """Returns whether any went."""
    query = """
        SELECT
            EXISTS (FROM private.start) OR EXISTS (FROM private.arm),
            EXISTS (FROM private.start_sentence ANTI JOIN private.sentence ON id = sentence_id)
            OR EXISTS (FROM private.simulation WHERE aim_id NOT IN (SELECT id FROM private.aim)
                AND aim_id IS NOT NULL)
    """
    ((has_any, is_broken),) = db.rows(query)
    if not is_broken and incomplete.isdisjoint((*_OF_SIMULATIONS, *_SHARED_WITH_SIMULATIONS)):
        return False
    db.run("""
        DELETE FROM private.score
        WHERE run_id IN (SELECT id FROM private.score_run WHERE experiment_id <> 0);
        DELETE FROM private.experiment WHERE id <> 0
        """)
    for table in tables_with(db, "experiment_id"):
        db.run(f'DELETE FROM private."{table}" WHERE experiment_id <> 0')
    db.run(read_sql("simulation/delete"), names=[""])  # what only they needed
    return bool(has_any)
