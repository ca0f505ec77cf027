"""Of several target languages: which one a returned file answers, and which have files to send.

Sentence ids are the same in all languages, so they never tell.
"""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from corpusal.errors import InputError, LanguageNeededError, UsageError
from corpusal.formats import Layout
from corpusal.formats.files import split_compression
from corpusal.formats.segments import Request
from corpusal.formats.stated import stated_targets
from corpusal.ledger.orders import list_orders, view_of_order
from corpusal.ledger.tariffs import is_same_vendor
from corpusal.options import ExportOptions
from corpusal.store import LIVE, Connection, Database
from corpusal.store.outputs import OutputGuard
from corpusal.text.languages import base_language


def possible_languages(
    database: Database, path: Path, target_path: Path | None, layout: Layout
) -> tuple[list[str], list[str]]:
    """Those that fit both the user's word and what the file says of itself; and the other
    languages that the file holds."""
    settings = database.settings
    possible = [*settings.targets] if database.is_joint else [settings.target]
    if not settings.several:
        return possible, []
    request = Request(settings.source, settings.target, "returns", layout, targets=settings.several)
    stated = stated_targets(path, target_path, request, is_named=not database.is_joint)
    if stated and not {*stated} & {*possible}:
        cause = f"it is in {' and '.join(stated)}, and not in {settings.target}."
        raise InputError(f"{cause} Nothing was imported.", target_path or path)
    possible = [code for code in possible if code in (stated or possible)]
    # A bare pt may be either of two targets, and is one translation all the same.
    if stated and len({*map(base_language, possible)}) > 1:
        raise LanguageNeededError(
            f"it has translations into {' and '.join(possible)}. Import it once for each, as in"
            f" `corpusal --target {possible[0]} import …`.",
            path,
        )
    ours = base_language(possible[0])
    return possible, [code for code in stated or () if base_language(code) != ours]


def orders_in(database: Database, languages: list[str]) -> list[str]:
    """The references of those languages' orders."""
    with database.reading() as db:
        return [o.reference for code in languages for o in list_orders(db.in_language(code))]


def language_of_return(
    database: Database, path: Path, possible: list[str], references: Iterable[str]
) -> str:
    """`references` are those of the orders that the file names."""
    if not database.settings.several:
        return database.settings.target
    query = "SELECT min(reference) FROM private.purchase_order WHERE reference IN $named"
    with database.reading() as db:
        found = {own.language: own.value(query, named=[*references, ""]) for own in db.languages()}
    orders = {code: f"{reference} is for {code}" for code, reference in found.items() if reference}
    if len(orders) > 1:
        raise InputError(f"{' and '.join(orders.values())}. Import a file for each.", path)
    for code, whose in orders.items():
        if code not in possible:
            meant = " or ".join(possible)
            raise InputError(f"it is given as {meant}, but {whose}. Nothing was imported.", path)
        return code
    if len(possible) > 1:
        raise LanguageNeededError(
            f"it does not say whether it is in {' or '.join(possible)}. Give its --order, or the"
            f" language before the command: `corpusal --target {possible[-1]} import …`.",
            path,
        )
    return possible[0]


def exports_by_language(database: Database, options: ExportOptions) -> dict[str, ExportOptions]:
    """Each language that has what `options` ask for, with a file and batches of its own."""
    if options.order is not None:
        return {view_of_order(database, options.order).settings.target: options}
    if options.drafts or options.since or options.experiment != LIVE:
        raise UsageError("--drafts, --since and --experiment are of one language: add --target.")
    name, compression = split_compression(path := Path(options.path))
    ending = (name.suffix or f".{database.settings.source}") + compression  # or aligned text
    with database.reading() as db:
        found = {
            own.language: replace(
                chosen, path=path.with_name(f"{name.stem}.{own.language}{ending}")
            )
            for own in db.languages()
            if (chosen := _to_export(own, options))
        }
    if not found:
        what = "labeled pairs" if options.labeled else "such an open batch"
        raise UsageError(f"No language has {what}; see `corpusal status`.")
    for own in found.values():  # before any language is marked as sent
        OutputGuard(database, options.force).check(Path(own.path).expanduser())
    return found


def _to_export(db: Connection, options: ExportOptions) -> ExportOptions | None:
    if options.labeled:
        return options if db.value("SELECT EXISTS (FROM private.labeled_pair)") else None
    vendor = options.vendor
    orders = [o for o in list_orders(db) if vendor is None or is_same_vendor(o.vendor, vendor)]
    numbers = [order.batch for order in orders if order.pending_words][-1:]
    if options.batches is not None:
        numbers = [order.batch for order in orders if order.batch in options.batches]
    return replace(options, batch=numbers) if numbers else None
