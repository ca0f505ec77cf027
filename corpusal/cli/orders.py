"""`corpusal order`, and how orders, quotes and invoices are shown."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated

import typer

from corpusal.cli.options import Json, open_project
from corpusal.cli.output import say, say_json, say_table
from corpusal.corpus.records import Order, Quote
from corpusal.ledger.records import is_itemised
from corpusal.text.display import cents, counted, in_language, money

app = typer.Typer(help="Follow each vendor's part of a batch.", no_args_is_help=True)

Reference = Annotated[
    str, typer.Argument(metavar="ORDER", help="Its reference, such as ORD7-9F2C, or just 7.")
]
Due = Annotated[str | None, typer.Option(metavar="DATE", help="When it is due: 2027-01-31.")]
Instructions = Annotated[str | None, typer.Option(help="For the translator; exports carry them.")]


def describe_order(order: Order, currency: str) -> str:
    facts = [f"{order.accepted_words:,} of {counted(order.quoted_words, 'word')} accepted"]
    if order.accepted_cost is not None:
        facts.append(f"{money(order.accepted_cost, currency)} to pay")
    if order.held:
        facts.append(f"{counted(order.held, 'row')} held")
    if order.due and order.pending_words:
        facts.append(f"{'OVERDUE since' if order.overdue else 'due'} {order.due}")
    about = ", ".join(
        filter(None, (order.language, order.vendor, f"batch {order.batch}", order.state))
    )
    return f"Order {order.reference} ({about}): {', '.join(facts)}"


def describe_quote(quote: Quote, currency: str) -> list[str]:
    line = (
        f"  Quote{f' for {quote.vendor}' if quote.vendor else ''}: {counted(quote.words, 'word')}"
    )
    has_bands = is_itemised(quote.bands)
    if cost := money(quote.cost, currency):
        by_the_word = not has_bands and not quote.is_minimum
        line += f" × {_rate(quote.rate)} = {cost}" if by_the_word else f", {cost}"
    line += f"{' (the minimum)' * quote.is_minimum}, as order {quote.order}"
    return [line] + [
        f"    {band.name:<14}{band.quoted_words:>9,} × {_rate(band.price)}"
        for band in quote.bands
        if has_bands
    ]


def say_invoice(orders: Sequence[Order], json: bool) -> None:
    if json:
        say_json(orders)
        return
    rows: list[tuple[object, ...]] = []
    for order in orders:
        rows.append((
            in_language(order.reference, order.language), order.vendor, _rate(order.rate),
            f"{order.quoted_words:,}", money(order.quoted_cost), f"{order.accepted_words:,}",
            money(order.accepted_cost), f"{order.pending_words:,}",
        ))  # fmt: skip
        rows += [
            (None, band.name, _rate(band.price), f"{band.quoted_words:,}", None,
             f"{band.accepted_words:,}", None, None)
            for band in order.bands
            if is_itemised(order.bands)
        ]  # fmt: skip
    figures = "rate", "quoted words", "quote", "accepted words", "to pay", "words still out"
    say_table(("order", "vendor", *figures), rows, right=figures)
    say(*(f"{order.reference}: {remark}." for order in orders for remark in _remarks(order)))


def _remarks(order: Order) -> list[str]:
    remarks = ["what went out with drafts is at the post-editing rate"] * order.post_editing
    if order.rate is None:
        remarks.append("it has no rate; `corpusal order set ORDER --rate RATE` gives it one")
    if order.minimum and order.minimum in (order.quoted_cost, order.accepted_cost):
        remarks.append(f"the vendor's minimum is {money(order.minimum)}")
    if order.held:
        remarks.append(f"{counted(order.held, 'held row')} not billed; see `corpusal returns list`")
    if order.overdue:
        remarks.append(f"overdue since {order.due}")
    if order.invoiced is not None:
        remark = f"invoiced {money(order.invoiced)}"
        remark += f" as {order.vendor_reference}" if order.vendor_reference else ""
        if order.accepted_cost is not None:
            over = cents(order.invoiced) - cents(order.accepted_cost)
            difference = f"{money(abs(over))} {'more' if over > 0 else 'less'} than there is to pay"
            remark += f", {difference if over else 'which agrees'}"
        remarks.append(remark)
    return remarks


def _rate(rate: Decimal | None) -> str:
    """With at least the two places of a price."""
    return "" if rate is None else format(rate.normalize() + Decimal("0.00"), "f")


@app.command("list")
def list_orders(json: Json = False) -> None:
    """List the orders, with what is due, held and to pay."""
    orders = open_project().orders()
    if json:
        say_json(orders)
    elif not orders:
        say("There is no order yet. Each batch has one: `corpusal select --words N`.")
    else:
        say_table(
            ("order", "batch", "vendor", "state", "due", "words", "held", "to pay", "invoiced",
             "their reference"),
            [
                (in_language(o.reference, o.language), o.batch, o.vendor,
                 "overdue" if o.overdue else o.state, o.due,
                 f"{o.quoted_words:,}", o.held, money(o.accepted_cost), money(o.invoiced),
                 o.vendor_reference)
                for o in orders
            ],
            right=("words", "to pay", "invoiced"),
        )  # fmt: skip


@app.command()
def show(order: Reference, json: Json = False) -> None:
    """Show an order's words and cost by band, to check the vendor's invoice."""
    found = open_project().order(order)
    if json:
        say_json(found)
    else:
        say_invoice([found], json)


@app.command("set")
def update(
    order: Reference,
    due: Due = None,
    vendor_reference: Annotated[
        str | None, typer.Option(help="The vendor's own job or invoice number.")
    ] = None,
    invoiced: Annotated[
        str | None, typer.Option(metavar="SUM", help="What the vendor's invoice asks.")
    ] = None,
    instructions: Instructions = None,
    rate: Annotated[
        str | None, typer.Option(help="The price of a word, for an order that has none.")
    ] = None,
    json: Json = False,
) -> None:
    """Record an order's due date, instructions or invoice. An empty value clears one.

    Example: corpusal order set 7 --vendor-reference INV-2210 --invoiced 431.20
    """
    project = open_project()
    details = {"vendor_reference": vendor_reference, "instructions": instructions}
    updated = project.update_order(order, due=due, invoiced=invoiced, rate=rate, **details)
    if json:
        say_json(updated)
    else:
        say(describe_order(updated, project.settings.currency))
        say(*(f"  {remark[0].upper()}{remark[1:]}." for remark in _remarks(updated)))


@app.command()
def cancel(order: Reference, json: Json = False) -> None:
    """Return what is still out to the pool. Work that arrives after this is held."""
    project = open_project()
    cancelled = project.cancel_order(order)
    if json:
        say_json(cancelled)
    else:
        say(describe_order(cancelled, project.settings.currency))


@app.command()
def currency(name: Annotated[str, typer.Argument(help="Such as EUR.")]) -> None:
    """Correct the name of the orders' currency, there and in corpusal.toml. No sum changes."""
    open_project().rename_currency(name)
    say(f"The orders are now in {name.strip()}. No sum has changed.")
