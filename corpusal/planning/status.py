"""Where a project stands, and what to do next."""

import re
import shlex
from dataclasses import replace

from corpusal.corpus.browsing import held_out_sets
from corpusal.corpus.results import Size
from corpusal.ledger.batches import list_batches
from corpusal.ledger.orders import committed_in_all, list_orders, spending
from corpusal.ledger.question import open_question
from corpusal.ledger.records import Batch
from corpusal.planning.advice import suggest
from corpusal.planning.records import Language, Status, Step, Suggestion
from corpusal.store import Database, read_sql
from corpusal.store.aims import describe_aim
from corpusal.text.display import counted


def status(database: Database) -> Status:
    settings = database.settings
    with database.reading() as db:
        query = """
            SELECT state, count(*) AS sentences, sum(words)::BIGINT AS words FROM private.sentence
            GROUP BY ALL
        """
        sizes = {state: Size(*size) for state, *size in db.rows(query)}
        query = """
            SELECT flag, count(*) FROM private.sentence WHERE state = 'excluded' GROUP BY ALL
            ORDER BY 2 DESC, 1
        """
        flags = dict(db.rows(query))
        sets = held_out_sets(db)
        batches = list_batches(db)
        unsent = db.rows("""
            -- The first pending sentence that has not gone out, if there is one.
            SELECT batch, vendor
            FROM private.ledger
            WHERE experiment_id = 0 AND state = 'pending' AND sent_at IS NULL
            ORDER BY batch, rank
            LIMIT 1
            """)
        money, in_all = spending(db), committed_in_all(db)
        held = db.value("SELECT count(*) FROM private.returned WHERE status = 'held'")
        has_dates = db.value("SELECT count(due) FROM private.purchase_order")
        overdue = tuple(order for order in list_orders(db) if order.overdue) if has_dates else ()
        aim, pool = describe_aim(db), sizes.get("pool", Size())
        suggestion = suggest(db, database, pool.words, in_all)
        question = open_question(db, database) if pool.sentences else None
        command = db.command
    open_batches = tuple(batch for batch in batches if batch.is_open)
    can_pay = settings.budget is None or in_all + (settings.rate or 0) <= settings.budget
    is_priced = bool(money.committed) or settings.rate is not None
    step = _next_step(pool, open_batches, unsent, held, can_pay, suggestion, question)
    if step.action not in ("add", "aim", "import"):  # which serve all languages
        own = step.command.replace("corpusal", command, 1)
        if settings.several:  # or one language's file would replace another's
            own = re.sub(r"(\.xlsx|\.tmx)$", rf".{settings.target}\1", own)
        step = replace(step, command=own)
    return Status(
        folder=database.folder,
        source=settings.source,
        target=settings.target,
        labeled=sizes.get("labeled", Size()),
        pool=pool,
        pending=sizes.get("pending", Size()),
        excluded=sizes.get("excluded", Size()),
        flags=flags,
        sets=tuple(sets),
        batches=len(batches),
        open_batches=open_batches,
        overdue=overdue,
        held=held,
        words_bought=money.accepted_words,
        spent=money.accepted if is_priced else None,
        words_out=money.words - money.accepted_words,
        committed=money.committed if is_priced else None,
        budget=settings.budget,
        currency=settings.currency,
        next_step=step,
        aim=aim,
        suggestion=suggestion,
        unpriced_words=money.unpriced_words,
        aim_question=question,
        committed_elsewhere=in_all - money.committed,
    )


def list_languages(database: Database) -> list[Language]:
    languages = []
    with database.reading():
        for own in database.languages():
            now, settings = status(own), own.settings
            with own.reading() as db:
                points = db.rows(read_sql("ledger/trend"), metric=settings.metric)
            languages.append(
                Language(
                    now.target, now.labeled, now.pending, now.pool, settings.rate, settings.weight,
                    now.committed, now.held, now.overdue, points[-1][3] if points else None,
                    now.next_step,
                )
            )  # fmt: skip
    return languages


def _next_step(
    pool: Size,
    open_batches: tuple[Batch, ...],
    unsent: list[tuple[int, str | None]],
    held: int,
    can_pay: bool,
    suggestion: Suggestion,
    question: str | None,
) -> Step:
    for number in (batch.batch for batch in open_batches if batch.state == "draft"):
        command = f"corpusal export --batch {number} -o batch-{number}.xlsx"
        return Step("export", f"Send batch {number} out", command, number)
    for number, vendor in unsent:
        whose = "--pending" if vendor is None else f"--vendor {shlex.quote(vendor)}"
        command = f"corpusal export --batch {number} {whose} -o FILE"
        advice = f"Send the rest of batch {number}"
        return Step("export", advice, command, number, vendor, pending=vendor is None)
    if held:
        return Step("review", f"Review {counted(held, 'held row')}", "corpusal returns list")
    if open_batches:
        number = open_batches[0].batch
        return Step("import", f"Take batch {number} back", "corpusal import FILE", number)
    if not pool.sentences:
        return Step("add", "Add untranslated text", "corpusal add pool FILE")
    if not can_pay:
        advice = "The budget is spent. Take the corpus"
        return Step("export_labeled", advice, "corpusal export --labeled -o corpus.tmx")
    if question:
        return Step("aim", "Say what you want translated", "corpusal aim", reason=question)
    if suggestion.stop:
        return Step("stop", "Stop buying, or look again", "corpusal plan", reason=suggestion.reason)
    command = f"corpusal select --words {suggestion.words}"
    return Step("select", "Choose a batch", command, reason=suggestion.reason)
