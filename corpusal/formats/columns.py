"""Choosing a table's id, source and target columns."""

from collections.abc import Iterator, Sequence

import polars as pl

from corpusal.formats.files import InputFile
from corpusal.formats.headers import REMARKS, ColumnRole, column_role
from corpusal.formats.languages import fold, names, note_other_region
from corpusal.formats.notes import CONTEXT_LABEL
from corpusal.formats.segments import Request, as_segments
from corpusal.formats.tables import Table, unguarded
from corpusal.formats.term_columns import objections
from corpusal.runtime.progress import note
from corpusal.text.languages import base_language, closeness
from corpusal.text.private_files import person_columns

Columns = dict[str, int]  # positions by role

_OR_NO_HEADER = ", or add --no-header if the first row is text to read"
_WHOLE_NUMBER = r"^[0-9]+([.,]0+)?$"
# Beside the text there may be scores, dates, flags, bullets, item letters, and Tatoeba's credits.
_NOT_TEXT = r"^(\P{L}+|[-+.,0-9]+[eE][-+]?[0-9]+|\(?[a-z]{1,4}\)|(?i:true|false))$|^CC-BY "
_LABEL = r"^[-A-Za-z0-9_./:]+$"
_SPREADSHEET_ERROR = r"^(#(NAME\?|VALUE!|REF!|DIV/0!|N/A|NUM!|NULL!|SPILL!|ERROR!)|Err:5\d\d)$"


def choose_columns(file: InputFile, table: Table, request: Request) -> Columns:
    layout = request.layout
    asked = {"id": layout.id_column, "source": layout.source_column, "target": layout.target_column}
    given = {role: locate(file, table, name, role) for role, name in asked.items() if name}
    if len(set(given.values())) < len(given):
        raise file.error("--id-column, --source-column and --target-column must differ.")
    if table.header is None:
        columns = _by_position(file, table, request, given)
    else:
        columns = _by_name(file, table, table.header, request, given)

    needed = {"pool": ["source"], "pairs": ["source", "target"], "returns": ["target"]}
    for role in needed[request.purpose]:
        if role not in columns:
            named = f"is named {role} or {getattr(request, role)}"
            raise file.error(
                f"no column {named if table.header else f'holds the {role}'}; {describe(table)}. "
                f"Name the right one with --{role}-column{_OR_NO_HEADER * bool(table.header)}."
            )
    return columns


def read_columns(
    file: InputFile, table: Table, columns: Columns, request: Request
) -> Iterator[pl.DataFrame]:
    place = f"{file}" if table.sheet is None else f"{file}, sheet {table.sheet}"
    if table.titles:
        note(f"{place}: passed over {table.titles} title row(s).")
    if table.header is None and table.width > 1:
        chosen = ", ".join(f"column {at + 1} as {role}" for role, at in columns.items())
        note(f"{place} has no header that corpusal knows (see --header); reading {chosen}.")

    cells = {role: pl.col(str(at)) for role, at in columns.items()}
    texts = [role for role in ("source", "target") if role in cells]
    for at, found in _recognised(table, request, {}).items():
        if found.language and found.role in texts and columns[found.role] == at:
            note_other_region(file, found.language, getattr(request, found.role))
    others = _recognised(table, request, columns)
    ours = [base_language(request.source), base_language(request.target)]
    if request.purpose == "returns":  # which are imported one language at a time
        ours += map(base_language, request.targets)
    rivals = [
        repr((table.header or [])[at])
        for at, found in others.items()
        if found.role in texts or base_language(found.language or "und") in ours
    ]
    if table.header and (rivals or (table.width > 1 and request.purpose != "returns")):
        chosen = " and ".join(f"{table.header[columns[role]]!r} as {role}" for role in texts)
        passed = f"; passed over {', '.join(rivals)}" if rivals else ""
        note(f"{place}: reading {chosen}{passed}.")
    skip = pl.col("skip")
    if table.guarded:
        failed = pl.any_horizontal(cells[role].str.contains(_SPREADSHEET_ERROR) for role in texts)
        skip = skip.fill_null(pl.when(failed).then(pl.lit("spreadsheet error in a cell")))
        # Only corpusal's own exports are guarded; elsewhere the apostrophe is the author's.
        exported = {"id", "source", "target"} <= set(map(fold, table.header or []))
        if exported or request.purpose == "returns":
            cells |= {role: unguarded(cells[role]) for role in texts}
    if table.header is not None and len(columns) > 1:  # as when files are joined with `cat`
        same = [cells[role].str.strip_chars() == table.header[at] for role, at in columns.items()]
        skip = skip.fill_null(pl.when(pl.all_horizontal(same)).then(pl.lit("repeated header")))
    for at, found in others.items():
        if found == ColumnRole("context", 1) and request.purpose != "returns":
            are_labels = table.values(at).str.contains(CONTEXT_LABEL)
            if 2 * are_labels.sum() < len(are_labels):
                others[at] = ColumnRole("note", 1)
    for role in REMARKS:
        parts = [pl.col(str(at)) for at, found in others.items() if found.role == role]
        if parts:
            filled = (unguarded(part).str.strip_chars().replace("", None) for part in parts)
            cells[role] = pl.concat_str(filled, separator=" | ", ignore_nulls=True)
    for role in cells.keys() - {"source"}:
        cells[role] = pl.when(cells[role] != "").then(cells[role])
    cells |= _people(table, [columns[role] for role in texts])
    for frame in table.frames():
        if request.is_glossary:
            read = [columns[role] for role in texts]
            frame = frame.with_columns(objections(file, table, frame, read, request))
        yield as_segments(frame.select("line", skip=skip, **cells))


def _people(table: Table, texts: list[int]) -> dict[str, pl.Expr]:
    header = [name * (at not in texts) for at, name in enumerate(table.header or [])]
    telling, with_names = person_columns(header)
    if not telling:
        return {}
    listed = f"column{'s' * (len(telling) > 1)} {', '.join(header[at] for at in telling)}"
    cells = [pl.lit(""), *(pl.col(str(at)) for at in with_names)]
    return {
        "person_columns": pl.lit(listed),
        "person_names": pl.concat_str(cells, separator=" ", ignore_nulls=True),
    }


def locate(file: InputFile, table: Table, name: str, role: str) -> int:
    """The position of a column that the user gave by header, number or language code."""
    header = table.header or []
    for matches in (
        [at for at, cell in enumerate(header) if cell == name],
        [int(name) - 1] if name.isdecimal() and 0 < int(name) <= table.width else [],
        [at for at, cell in enumerate(header) if fold(cell) == fold(name)],
        [at for at, cell in enumerate(header) if closeness(names().get(fold(cell), cell), name)],
    ):
        if len(matches) == 1:
            return matches[0]
    raise file.error(f"--{role}-column {name} does not name one column; {describe(table)}.")


def describe(table: Table) -> str:
    if table.header is not None:
        return f"the columns are {', '.join(repr(name[:40]) for name in table.header[:20])}"
    cells = table.first.row(0)[2:22] if table.first.height else ()
    shown = ", ".join(repr((cell or "")[:30]) for cell in cells)
    return f"it has {table.width} column(s) and no known header, and starts {shown}"


def _recognised(table: Table, request: Request, taken: Columns) -> dict[int, ColumnRole]:
    """The roles of the known headers, by position, without the columns that are taken."""
    return {
        at: found
        for at, name in enumerate(table.header or [])
        if at not in taken.values() and (found := column_role(name, request))
    }


def _by_name(
    file: InputFile, table: Table, header: Sequence[str], request: Request, given: Columns
) -> Columns:
    recognised = _recognised(table, request, given)
    roles = {found.role for found in recognised.values()} | given.keys()
    columns = dict(given)
    for side in ("source", "target"):
        if side not in roles and closeness("id", getattr(request, side)):
            columns.update((side, at) for at in recognised if fold(header[at]) == "id")
    # `source, en, es` is a corpus with its origin. `source, target, English` has a remark, or a
    # translation back.
    by_language = {found.role for found in recognised.values() if found.language}
    by_word = {found.role for found in recognised.values() if not found.language}
    languages_win = {"source", "target"} <= by_language or not {"source", "target"} <= by_word

    def rank(at: int, found: ColumnRole) -> tuple[int, ...]:
        values = table.values(at)
        # A translator may add a column of their own and leave ours empty.
        usable = found.strength > 1 and not values.is_empty()
        if found.language:  # but an empty pt-BR is not made up for by pt-PT
            alike = (each for each in recognised.values() if each.language)
            usable &= all(
                each.strength <= found.strength for each in alike if each.role == found.role
            )
        named = usable and languages_win and found.language is not None
        return usable, named, usable and not _holds_labels(values), found.strength

    for role in ("id", "source", "target", "document", "order"):
        ranks = {
            at: rank(at, found)
            for at, found in recognised.items()
            if found.role == role and at not in columns.values()
        }
        if role in columns or not ranks:
            continue
        best = [at for at, rank in ranks.items() if rank == max(ranks.values())]
        if len(best) > 1 and role in ("source", "target"):
            raise file.error(
                f"columns {' and '.join(f'{at + 1} ({header[at]!r})' for at in best)} could each "
                f"be the {role}. Choose one with --{role}-column{_OR_NO_HEADER}."
            )
        columns[role] = best[0]
    # News corpora have a `source` that names the publisher, beside the `text`.
    if "source" not in {*given, *by_language} and "source" in columns and "target" not in columns:
        rivals = [at for at, found in recognised.items() if found.role == "source"]
        rivals.insert(0, columns["source"])  # which keeps its place in a tie
        columns["source"] = max(rivals, key=lambda at: table.values(at).n_unique())
    if not roles & {"source", "target", "other"} and (
        request.layout.header or request.purpose == "pool"
    ):
        return _by_position(file, table, request, columns)
    return columns


def _holds_labels(values: pl.Series) -> bool:
    """Whether the cells are such as `wiki` or `es-MX`, or repeat a few values."""
    return bool(values.str.contains(_LABEL).all()) or 2 * values.n_unique() <= len(values)


def _by_position(file: InputFile, table: Table, request: Request, given: Columns) -> Columns:
    def holds(at: int, pattern: str) -> bool:
        return bool(values[at].str.contains(pattern).all())

    columns = dict(given)
    values = {at: table.values(at) for at in range(table.width) if at not in given.values()}
    filled = [at for at in values if not values[at].is_empty()]
    texts = [at for at in filled if not holds(at, _NOT_TEXT)] or filled
    if people := person_columns(table.header or [])[0]:  # a ticket's `description` may be the text
        texts = [at for at in texts if at not in people]
    elif table.header:  # beside an unknown column, `context` is a note; alone, it is the text
        known = _recognised(table, request, given)
        texts = [at for at in texts if at not in known or known[at].role not in REMARKS] or texts
    if filled and filled[0] not in texts and holds(filled[0], _WHOLE_NUMBER):
        columns.setdefault("id", filled[0])
    roles = [role for role in ("source", "target") if role not in columns]
    if request.purpose == "pool" and roles == ["target"]:
        return columns
    # In a return, what follows an empty column may be a draft or a note beside an empty target.
    gap = request.purpose == "returns" and len(texts) == 2 and texts[0] + 1 not in filled
    # Under a header that names no language, a second text need not be a translation.
    is_unsure = request.purpose == "pool" and bool(table.header) and len(texts) > 1
    if roles and (len(texts) > len(roles) or is_unsure or (gap and len(roles) == 2)):
        raise file.error(
            f"{describe(table)}. Say which to read with --source-column and --target-column, "
            "and add --header if the first row names them."
        )
    if request.purpose == "returns" and len(texts) == 1 and len(roles) == 2:
        if texts[0] + 1 in values:  # the target column is there, but nobody filled it in
            texts.append(texts[0] + 1)
        else:
            roles = ["target"]
    return columns | dict(zip(roles, texts, strict=False))
