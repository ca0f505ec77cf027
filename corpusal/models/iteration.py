"""One round of the paper's Algorithm 1 on the live experiment. Translators do the rest."""

from corpusal.ledger.batches import list_batches
from corpusal.ledger.buying import check_budget, open_batch
from corpusal.ledger.purchases import agree_purchase
from corpusal.models.evaluation import evaluate, read_test_sets
from corpusal.models.live import train_live
from corpusal.models.output_checks import with_checks
from corpusal.models.records import Round
from corpusal.options import IterateOptions
from corpusal.runtime import progress
from corpusal.runtime.local_or_cluster import open_executor
from corpusal.selection import Context, Need
from corpusal.selection.choosing import allowed_candidates
from corpusal.selection.requirements import PlannedModel, check_request, needs_of
from corpusal.selection.stored_models import project_engine, project_metrics
from corpusal.store import Database
from corpusal.store.models import count_labeled_pairs


def iterate(database: Database, options: IterateOptions) -> Round:
    """Whatever can be refused is refused before the training starts."""
    purchase = agree_purchase(database, options)
    engine = project_engine(database, options.preset)
    project_metrics(database)
    with database.reading() as db:
        pairs, test_sets, batches = count_labeled_pairs(db), read_test_sets(db), list_batches(db)
        context = Context.live(database, purchase.request)
        needs = needs_of(check_request(context, PlannedModel(engine, pairs)))
        allowed_candidates(context)
        check_budget(db, database.settings, purchase)
    for batch in batches:
        if batch.is_open:
            progress.note(
                f"Batch {batch.batch} is still open: its {batch.pending:,} pending sentences are"
                " neither trained on nor bought again."
            )

    with open_executor(options.cluster) as executor:
        models = []
        if pairs or engine.pretrained:
            reverse, any_settings = Need.REVERSE_MODEL in needs, options.preset is None
            models = [
                train_live(database, engine, executor, reverse=reverse, any_settings=any_settings)
            ]
            if not test_sets:
                progress.note("There is no test set to score on. Add one with `corpusal add test`.")
        else:
            progress.note("There are no labeled pairs yet, so nothing is trained.")
        evaluations = tuple(with_checks(database, evaluate(database, models, test_sets, executor)))
        batch = open_batch(database, purchase, cluster=executor)
    return Round(next(iter(models), None), evaluations, batch)
