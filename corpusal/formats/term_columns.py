"""Skipping the rows of a glossary's table whose other columns object to the term."""

import re
from collections import defaultdict
from dataclasses import replace

import polars as pl

from corpusal.formats import term_status
from corpusal.formats.files import InputFile
from corpusal.formats.headers import column_role
from corpusal.formats.languages import fold
from corpusal.formats.segments import Request
from corpusal.formats.tables import Table
from corpusal.text.languages import closeness


def objections(
    file: InputFile, table: Table, frame: pl.DataFrame, read: list[int], request: Request
) -> pl.Series:
    """For each row of one of the table's frames, why it is skipped, or null.

    `read` has the positions of the source and target columns.
    """
    found = [pl.lit(None, pl.String)]
    if term_status.BANNING_WORDS.search(fold(table.sheet or "")):
        found.append(pl.lit(f"on the sheet {table.sheet!r}"))
    fields = _fields(table, read, request)
    for at, name in fields.items():
        cells = frame[str(at)].fill_null("")
        reasons = {value: term_status.objection([(name, value)]) for value in cells.unique()}
        found.append(pl.lit(cells.replace_strict(reasons, return_dtype=pl.String)))
    skips = frame.with_columns(skip=pl.coalesce("skip", *found))["skip"]
    for at, name in fields.items():
        values = frame[str(at)].filter(skips.is_null()).fill_null("").str.strip_chars().unique()
        if term_status.may_be_status(name, values.to_list()):
            raise file.error(
                f"column {at + 1} ({name!r}) may say which terms are forbidden, and its values are"
                f" not known: {', '.join(map(repr, values.sort()))}. If it does, name it `status`"
                " and mark the good terms `approved`. If not, name it `note`, or delete it."
            )
    return skips


def _fields(table: Table, read: list[int], request: Request) -> dict[int, str]:
    """The names of the columns that say something of the terms that are read, by position.

    A column is left out only if it plainly belongs to another column of terms.
    """
    header = list(table.header or [""] * table.width)
    readings = [*(replace(request, target=other) for other in request.targets), request]
    roles = ((at, column_role(name, own)) for own in readings for at, name in enumerate(header))
    codes = {at: role.language for at, role in roles if role and role.language}
    terms = sorted({*read, *codes})
    unnumbered = [re.sub(r" \d+$", "", fold(name)) for name in header]  # pandas writes `status.1`
    places = defaultdict(list)
    for at, name in enumerate(unnumbered):
        places[name].append(at)
    fields = {}
    for at, name in enumerate(header):
        if at in terms:
            continue
        owner, alike = None, places[unnumbered[at]]
        rest = column_role(term_status.FIELD_WORDS.sub("", fold(name)).replace(" ", "-"), request)
        if rest and (code := rest.language):  # `Status [fr]`, `es_forbidden`
            fits = {each: closeness(codes[each], code) for each in codes}
            owner = max(filter(fits.get, fits), key=lambda c: (fits[c], c in read), default=None)
            if owner is not None:
                name = " ".join(term_status.FIELD_WORDS.findall(fold(name)))
        elif name and len(alike) >= len(terms) > 1 and alike[0] > terms[0]:  # after each language
            owner = max(each for each in terms if each < at)
        if owner is None or owner in read:
            fields[at] = name
    return fields
