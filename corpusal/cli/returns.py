"""`corpusal returns`."""

from typing import Annotated

import typer

from corpusal.cli.options import Json, open_project
from corpusal.cli.orders import describe_order
from corpusal.cli.output import say, say_json, say_table, tell
from corpusal.corpus.records import Reviewed
from corpusal.errors import UsageError
from corpusal.text.display import counted

app = typer.Typer(help="Review the rows that came back.", no_args_is_help=True)

Ids = Annotated[
    list[int] | None, typer.Argument(help="Sentence ids, as `returns list` gives them.")
]
OfOrder = Annotated[str | None, typer.Option(help="Only this order's rows.")]
OfBatch = Annotated[int | None, typer.Option(help="Only this batch's rows.")]
OfVendor = Annotated[str | None, typer.Option(help="Only this vendor's rows.")]
Where = Annotated[str | None, typer.Option(metavar="SQL", help="A condition on `returns`.")]
Every = Annotated[bool, typer.Option("--all", help="Every held row.")]

_COLUMNS = {
    "id": "sentence_id",
    "order": "order_reference",
    **{name: name for name in ("vendor", "status", "source", "target", "problem", "comment")},
}


@app.command("list")
def list_rows(
    ids: Ids = None,
    order: OfOrder = None,
    batch: OfBatch = None,
    vendor: OfVendor = None,
    where: Where = None,
    status: Annotated[
        str | None,
        typer.Option(
            help="held, accepted, refused, replaced, skipped or all.",
            show_default="held; all with ids or --where",
        ),
    ] = None,
    limit: Annotated[int, typer.Option(min=0, help="Rows to show; 0 for all.")] = 50,
    json: Json = False,
) -> None:
    """List the held rows, or others, with their queries and the translators' comments.

    Example: corpusal returns list --where "comment IS NOT NULL"
    """
    status = status or ("all" if ids or where else "held")
    rows = open_project().returns(
        ids or (),
        order=order,
        batch=batch,
        vendor=vendor,
        where=where,
        status=None if status == "all" else status,
    )
    if json:
        say_json(rows)
        return
    if rows.is_empty():
        say("No row is held." if status == "held" else "There is no such row.")
        return
    shown = rows.head(limit or rows.height)
    columns = {
        header: name
        for header, name in _COLUMNS.items()
        if shown[name].count() and (name != "status" or status == "all")
    }
    say_table([*columns], shown.select(*columns.values()).iter_rows())
    if shown.height < rows.height:
        tell(f"The first {shown.height} of {rows.height:,}; --limit 0 shows all.")
    if status == "held":
        tell(
            "Next: `corpusal returns accept ID …` or `refuse`, or import the vendor's mended file."
        )


@app.command()
def accept(
    ids: Ids = None,
    order: OfOrder = None,
    batch: OfBatch = None,
    vendor: OfVendor = None,
    where: Where = None,
    every: Every = False,
    refused: Annotated[bool, typer.Option("--refused", help="Refused rows, not held.")] = False,
    over_budget: Annotated[
        bool, typer.Option("--over-budget", help="Even late work that passes the budget.")
    ] = False,
    json: Json = False,
) -> None:
    """Bill held rows, and train on them.

    Example: corpusal returns accept --order 7 --where "problem = 'copied source'"
    """
    _check_named(ids, order, batch, vendor, where, every)
    project = open_project()
    reviewed = project.accept(
        ids or (),
        order=order,
        batch=batch,
        vendor=vendor,
        where=where,
        status="refused" if refused else None,
        over_budget=over_budget,
    )
    _say_reviewed(reviewed, "Accepted", "onto", project.settings.currency, json)


@app.command()
def refuse(
    ids: Ids = None,
    order: OfOrder = None,
    batch: OfBatch = None,
    vendor: OfVendor = None,
    where: Where = None,
    every: Every = False,
    accepted: Annotated[bool, typer.Option("--accepted", help="Accepted rows, not held.")] = False,
    json: Json = False,
) -> None:
    """Turn rows down. An accepted one, named by its id, goes off the bill and out of training.

    Example: corpusal returns refuse 8231 977
    """
    _check_named(ids, order, batch, vendor, where, every)
    project = open_project()
    status = "accepted" if accepted else None
    reviewed = project.refuse(
        ids or (), order=order, batch=batch, vendor=vendor, where=where, status=status
    )
    _say_reviewed(reviewed, "Refused", "off", project.settings.currency, json)


def _check_named(*choices: object) -> None:
    if not any(choices):
        raise UsageError("Name the rows: by id, --order, --batch, --vendor, --where or --all.")


def _say_reviewed(reviewed: Reviewed, verb: str, way: str, currency: str, json: bool) -> None:
    if json:
        say_json(reviewed)
        return
    billed = f", which takes {counted(reviewed.words, 'word')} {way} the bill" * bool(
        reviewed.words
    )
    say(f"{verb} {counted(reviewed.rows, 'row')}{billed}.")
    say(*(describe_order(order, currency) for order in reviewed.orders))
