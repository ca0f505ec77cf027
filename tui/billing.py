"""What accepting or refusing returned rows would do to the bill, worked out before it is done."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from corpusal.corpus.records import Order
from corpusal.project import Project

# A sentence is billed once to an order, for as long as any row for it is accepted. So the chosen
# rows move it onto or off the bill only where no other accepted row stands.
_MOVED_WORDS = """
    SELECT order_reference, sum(words)::BIGINT, sum(words * rate)
    FROM (
        SELECT order_reference, sentence_id
        FROM (SELECT *, {chosen} AS is_chosen FROM returns)
        GROUP BY ALL
        HAVING bool_or(is_chosen) AND NOT bool_or(status = 'accepted' AND NOT is_chosen)
    )
    JOIN (
        SELECT DISTINCT ON (order_reference, sentence_id) order_reference, sentence_id, words, rate
        FROM selections WHERE experiment = 'live' ORDER BY rank DESC
    ) USING (order_reference, sentence_id)
    GROUP BY ALL
"""
_ALSO_ORDERED = """
    SELECT count(DISTINCT r.sentence_id)
    FROM returns r JOIN selections other USING (sentence_id)
    WHERE {chosen} AND other.order_reference <> r.order_reference
        AND other.state IN ('pending', 'returned')
"""


@dataclass(frozen=True)
class BillChange:
    order: Order  # as it stands
    words: int  # that come onto its bill, or go off it
    cost: Decimal | None  # to pay afterwards


def rows_condition(row_ids: Iterable[int]) -> str:
    """A condition on `returns`. As one string, 50,000 ids are parsed in a blink."""
    listed = ",".join(map(str, row_ids))
    return f"row_id IN (SELECT unnest(string_split('{listed}', ','))::INTEGER)"


def bill_changes(project: Project, row_ids: Iterable[int], *, accept: bool) -> list[BillChange]:
    """For each order whose bill would change if these rows were accepted, or no longer."""
    query, sign = _MOVED_WORDS.format(chosen=rows_condition(row_ids)), 1 if accept else -1
    moved = {reference: sums for reference, *sums in project.sql(query).iter_rows()}
    return [
        BillChange(order, words, _cost_after(order, sign * words, sign * Decimal(amount or 0)))
        for order in project.orders()
        if order.reference in moved
        for words, amount in [moved[order.reference]]
    ]


def count_also_ordered(project: Project, row_ids: Iterable[int]) -> int:
    """The sentences of these rows that another order has delivered, or has still to deliver."""
    return int(project.sql(_ALSO_ORDERED.format(chosen=rows_condition(row_ids))).item())


def _cost_after(order: Order, more_words: int, more: Decimal) -> Decimal | None:
    if order.rate is None:
        return None
    if not order.accepted_words + more_words:
        return Decimal(0)  # a minimum counts only where there is something to pay for
    amount = sum((band.price or 0) * band.accepted_words for band in order.bands)
    return max(amount + more, order.minimum or Decimal(0))
