"""One round of the paper's Algorithm 1 on the live experiment. Translators do the rest."""

from corpusal.errors import UsageError
from corpusal.ledger.batches import list_batches
from corpusal.ledger.buying import check_budget, open_batch
from corpusal.ledger.terms import Terms
from corpusal.models.cache import project_engine
from corpusal.models.evaluation import evaluate, read_test_sets
from corpusal.models.live import train_live
from corpusal.models.needs import check_needs
from corpusal.models.records import Round
from corpusal.runtime import progress
from corpusal.runtime.executor import Executor
from corpusal.selection import Need
from corpusal.selection.choosing import check_narrowing
from corpusal.store import Database


def iterate(database: Database, terms: Terms, preset: str | None, executor: Executor) -> Round:
    engine = project_engine(database, preset)
    needs = check_needs(database, terms.request, engine)
    check_narrowing(database, terms.request)
    with database.reading() as db:
        check_budget(db, database.settings, terms)
        pairs, test_sets, batches = (
            db.value("models/live_size"),
            read_test_sets(db),
            list_batches(db),
        )
    for batch in batches:
        if batch.is_open:
            progress.note(
                f"Batch {batch.batch} is still open: its {batch.pending:,} pending sentences are"
                " neither trained on nor bought again."
            )

    model = None
    if pairs or engine.pretrained:
        reverse = Need.REVERSE_MODEL in needs
        model = train_live(database, engine, executor, reverse=reverse, any_settings=preset is None)
        if not test_sets:
            progress.note("There is no test set to evaluate on. Add one with `corpusal add test`.")
    elif Need.MODEL in needs:
        raise UsageError(
            f"{terms.request.strategy} needs a model, and there are no labeled pairs to train one"
            " on. Buy the first batch with --strategy coverage."
        )
    else:
        progress.note("There are no labeled pairs yet, so nothing is trained.")
    evaluations = evaluate(database, [model] if model else [], test_sets, executor)
    return Round(model, tuple(evaluations), open_batch(database, terms, executor=executor))
