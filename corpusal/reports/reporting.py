"""What was measured for a simulation or for `live`, as curves, summaries and a report."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from corpusal.errors import UsageError
from corpusal.ledger.batches import list_batches
from corpusal.models.records import BASELINE, CheckedModel
from corpusal.reports.curves import Chart, curve_table, make_charts
from corpusal.reports.summary import summary_table
from corpusal.store import LIVE, Connection, Database, read_sql
from corpusal.store.experiments import (
    StoredSimulation,
    list_simulations,
)
from corpusal.store.outputs import OutputGuard

if TYPE_CHECKING:
    from pathlib import Path

    import polars as pl


def read_points(db: Connection, name: str | None) -> pl.DataFrame:
    """Of the simulation, or of `live`. With None: of the latest simulation, or else of live."""
    stored = _find(db, name)
    return db.frame(read_sql("simulation/points"), start=stored and stored.start_id)


def curves(database: Database, name: str | None) -> pl.DataFrame:
    return curve_table(_charts(database, name))


def summary(database: Database, name: str | None, against: str) -> pl.DataFrame:
    charts = _charts(database, name)
    _check_against(against, {curve.strategy for chart in charts for curve in chart.curves})
    return summary_table(charts, against)


def output_checks(
    database: Database, name: str | None, test_set: str | None = None
) -> list[CheckedModel]:
    from corpusal.models.output_checks import check_output

    with database.reading() as db:
        stored = _find(db, name)
        models = db.rows(read_sql("simulation/last_models"), start=stored and stored.start_id)
    return [
        CheckedModel(own_set, system, model, checks)
        for own_set, system, model in models
        if test_set in (None, own_set) and (checks := check_output(database, model, own_set))
    ]


def _check_against(against: str, known: set[str]) -> None:
    if against not in (BASELINE, *known):
        names = ", ".join(sorted(known))
        raise UsageError(f"{against!r} has no curve there. These have: {names}.")


def write_report(
    database: Database, name: str | None, folder: Path | None, force: bool, against: str = BASELINE
) -> Path:
    from corpusal.reports import page
    from corpusal.reports.money import Money
    from corpusal.reports.opening import opening_lines

    with database.reading() as db:
        stored = _find(db, name)
        name = stored.name if stored else LIVE
        points, left_out = read_points(db, name), _left_out(db, stored)
        money = None if stored else Money.read(db, database.settings)
    _check_against(against, set(points["strategy"]))
    if points.is_empty() and left_out and not money:
        raise UsageError(
            f"The only scores of {name} are of models that were trained on the test text:"
            f" {left_out}. Train again, and evaluate."
        )
    if points.is_empty() and not money:
        raise UsageError(
            f"Nothing has been measured for {name} yet. Run `corpusal simulate`, or `corpusal"
            " evaluate` after training."
        )
    facts = {"Languages": f"{database.settings.source} → {database.settings.target}"}
    if left_out:
        facts["Left out, as trained on test text"] = left_out
    if stored is not None:
        plan = json.loads(stored.plan)
        settings = ", ".join(f"{k} {v}" for k, v in (plan["engine settings"] or {}).items())
        facts["Start"] = f"{stored.labeled:,} labeled sentences, {stored.pool:,} in the pool"
        facts["Each round"] = plan["budget"]
        facts["Engine"] = f"{plan['engine']}: {settings}" if plan["engine"] else "none"
        if not stored.finished:
            facts["State"] = "unfinished"
    subject = f"simulation {name}" if stored else "spending and quality so far"
    title = f"{database.folder.name}: {subject}"
    folder = folder or database.folder / "reports" / database.own(name)
    guard = OutputGuard(database, force, contents="any" if money else ())
    return page.write_report(
        points,
        folder,
        title=title,
        facts=facts,
        leading=database.settings.metric,
        against=against,
        money=money,
        checked=output_checks(database, name),
        opening=() if stored else opening_lines(database),
        guard=guard,
    )


def write_languages(database: Database, folder: Path | None, force: bool) -> Path:
    """A page with the languages side by side, and below it each one's report on `live`."""
    from corpusal.planning.status import list_languages
    from corpusal.reports import page

    folder, pages = folder or database.folder / "reports" / "languages", {}
    for own in database.languages():
        with own.reading() as db:
            has_any = list_batches(db) or read_points(db, LIVE).height
        if has_any:
            pages[own.settings.target] = write_report(
                own, LIVE, folder / own.settings.target, force
            )
    return page.write_languages(
        list_languages(database),
        {target: path.relative_to(folder).as_posix() for target, path in pages.items()},
        folder,
        title=f"{database.folder.name}: all languages",
        settings=database.settings,
        guard=OutputGuard(database, force, contents=()),
    )


def _charts(database: Database, name: str | None) -> list[Chart]:
    with database.reading() as db:
        points = read_points(db, name)
    return make_charts(points, database.settings.metric)


def _left_out(db: Connection, stored: StoredSimulation | None) -> str:
    """The scores that no curve shows, as their model was trained on lines of the set."""
    query = """
        SELECT DISTINCT q.model_id, q.test_set
        FROM private.quality q
        JOIN private.experiment_model l USING (model_id)
        JOIN private.experiment e ON e.id = l.experiment_id
        WHERE q.trained_on > 0 AND e.start_id IS NOT DISTINCT FROM $start::INTEGER
        ORDER BY ALL
    """
    rows = db.rows(query, start=stored and stored.start_id)
    return ", ".join(f"model {model} on {test_set}" for model, test_set in rows)


def _find(db: Connection, name: str | None) -> StoredSimulation | None:
    """None stands for live."""
    simulations = {each.name: each for each in list_simulations(db)}
    if name is None:
        return next(reversed(simulations.values()), None)
    if name != LIVE and name not in simulations:
        known = ", ".join([LIVE, *simulations])
        raise UsageError(f"There is no simulation {name!r}. There are: {known}.")
    return simulations.get(name)
