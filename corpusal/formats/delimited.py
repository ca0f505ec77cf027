"""CSV and TSV.

polars writes them but does not read them: it takes a quote in a raw TSV for the start of a quoted
cell, and cannot say on which line a row is.
"""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO

import polars as pl

from corpusal.errors import UsageError
from corpusal.formats import limits, tables
from corpusal.formats.decoding import numbered_lines
from corpusal.formats.files import InputFile
from corpusal.formats.segments import Layout
from corpusal.formats.tables import HEADER_WITHIN, SAMPLE_ROWS, Recognise, Row, Table

Line = tuple[int, str]

_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|"}
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_CELL = re.compile(rf"(?:^|\t)({_QUOTED.pattern}(?=\t|\Z)|[^\t]*)")
_LONGEST_CELL = 100  # lines that a quoted TSV cell may span
_FENCE = re.compile(r"```\w*")


def read_csv(file: InputFile, layout: Layout, recognise: Recognise) -> Iterator[Table]:
    yield _read(file, layout, recognise, ",;\t|")


def read_tsv(file: InputFile, layout: Layout, recognise: Recognise) -> Iterator[Table]:
    yield _read(file, layout, recognise, "\t")


def format_of_text(file: InputFile, layout: Layout, recognise: Recognise) -> str:
    """`text`, or `tsv` or `csv` if the lines are plainly a table, as Tatoeba's lists are."""
    if layout.delimiter or layout.source_column or layout.target_column:
        return "csv"
    sample = islice(numbered_lines(file, layout.encoding), SAMPLE_ROWS)
    lines = [line for _, line in sample if line.strip()]
    if any(recognise(line.split("\t")) > 1 for line in lines[:HEADER_WITHIN] if "\t" in line):
        return "tsv"
    if sum("\t" in line.strip() for line in lines) > 0.8 * len(lines):
        return "tsv"
    return "csv" if lines and recognise(re.split("[,;](?! )", lines[0])) > 1 else "text"


def write_csv(frames: Iterable[pl.DataFrame], stream: IO[bytes]) -> None:
    for number, frame in enumerate(frames):
        # Without the byte-order mark, Excel reads the file in a local code page.
        text = tables.guard_formulas(frame).write_csv(include_header=not number)
        stream.write(text.encode("utf-8" if number else "utf-8-sig"))


def write_tsv(frames: Iterable[pl.DataFrame], stream: IO[bytes], guard: bool = False) -> None:
    """Write the text exactly; with `guard`, escape what a spreadsheet takes for a formula.

    Only a cell that starts with a quote is quoted: on the rest, `cut` and CSV readers agree.
    """
    guarded = tables.guard_formulas if guard else tables.guard_apostrophes
    text = pl.col(pl.String)
    quoted = '"' + text.str.replace_all('"', '""', literal=True) + '"'
    cells = pl.when(text.str.starts_with('"')).then(quoted).otherwise(text).name.keep()
    for number, frame in enumerate(frames):
        frame = guarded(frame).with_columns(cells)
        rows = frame.write_csv(include_header=not number, separator="\t", quote_style="never")
        stream.write(rows.encode())


def _read(file: InputFile, layout: Layout, recognise: Recognise, usual: str) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LONGEST_LINE))
    lines = numbered_lines(file, layout.encoding)
    sample = list(islice(lines, SAMPLE_ROWS))
    delimiter = _NAMES.get(layout.delimiter or "", layout.delimiter)
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise UsageError(f"--delimiter takes one character or `tab`, not {layout.delimiter!r}.")
    if sample and _FENCE.fullmatch(sample[0][1].strip()):  # pasted from a chat or a README
        sample = [(at, "" if _FENCE.fullmatch(text.strip()) else text) for at, text in sample]
    if sample and (hint := re.fullmatch(r'"?sep=(.)"?\s*', sample[0][1])):
        delimiter, sample[0] = delimiter or hint[1], (1, "")
    delimiter = delimiter or _find_delimiter(file, sample, recognise, usual)
    if delimiter == "\t":
        rows = _tab_rows(chain(sample, lines), [text for _, text in sample])
    else:
        rows = _csv_rows(file, chain(sample, lines), delimiter)
    return tables.from_rows(file, rows, recognise, layout.header)


def _find_delimiter(file: InputFile, sample: list[Line], recognise: Recognise, usual: str) -> str:
    """The delimiter that gives a known header, or else equal-length rows; a tab if none does."""
    texts = [f"{text}\n" for _, text in sample if text.strip()]
    named, regular = {}, {}
    for delimiter in dict.fromkeys(usual + ",;"):
        rows = list(csv.reader(texts, delimiter=delimiter, skipinitialspace=True))
        top = [row for row in rows[:HEADER_WITHIN] if len(row) > 1]
        named[delimiter] = max(map(recognise, top), default=0)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        regular[delimiter] = max(widths.values(), default=0) / max(len(rows), 1)
    best = max(named, key=lambda delimiter: named[delimiter])
    if named[best] > 1:
        return best
    one_column = texts and recognise([texts[0].strip().strip('"')]) and not named[best]
    if one_column or (usual == "\t" and regular["\t"]):
        return "\t"
    # Of delimiters that fit equally well, take the one that is rarest in prose.
    best = max("\t|;,", key=lambda delimiter: regular.get(delimiter, 0))
    if regular[best] <= 0.6 or best == "\t":
        return "\t"
    unspaced = sum(bool(re.search(rf'\{best}([^ ]| ")', text)) for text in texts)
    if named[best] or 2 * unspaced > len(texts):
        return best
    if usual == "\t":
        return "\t"
    raise file.error(
        f"each {best!r} could be punctuation or the end of a cell. Add --format text if each "
        f"line is one sentence, or --delimiter {best!r} if the file has columns."
    )


def _csv_rows(file: InputFile, lines: Iterator[Line], delimiter: str) -> Iterator[Row]:
    texts = (f"{text}\n" for _, text in lines)
    reader, start = csv.reader(texts, delimiter=delimiter, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        cause = "a quote that opens here is never closed, so the file may be cut off"
        if "expected after" in str(error):
            cause = "a quoted cell that starts here has text after its closing quote"
        cure = 'In CSV, a cell with quotes is written "say ""no""".'
        raise file.error(f"{cause}. {cure}", start) from None


def _tab_rows(lines: Iterator[Line], sample: list[str]) -> Iterator[Row]:
    """Rows of a file that may be raw, where quotes are text, or quoted by a spreadsheet."""
    widths = Counter(len(_CELL.findall(text)) for text in sample if text.count('"') % 2 == 0)
    if widths.keys() <= {1}:
        widths = Counter(text.count("\t") + 1 for text in sample)
    width = max(widths, key=lambda width: (width > 1, widths[width]), default=1)
    always = _quoted_by_spreadsheet(sample)
    ahead: deque[Line] = deque()
    while line := (ahead.popleft() if ahead else next(lines, None)):
        number, text = line
        cells = text.split("\t")
        if '"' in text and (text[0] == '"' or '\t"' in text):
            ahead.extend(islice(lines, _LONGEST_CELL - len(ahead)))
            texts = (f"{part}\n" for _, part in chain([line], ahead))
            with suppress(csv.Error):  # no spreadsheet wrote this row, so its quotes are text
                parsed = next(reader := csv.reader(texts, delimiter="\t", strict=True))
                more = [part for _, part in islice(ahead, reader.line_num - 1)]
                whole_rows = all(part.count("\t") + 1 == width for part in (text, *more) if part)
                if not more and len(parsed) == len(cells):
                    both = zip(cells, parsed, strict=True)
                    cells = [inner if always or '"' in inner else raw for raw, inner in both]
                elif not whole_rows and len(parsed) <= width:
                    cells = parsed
                    for _ in more:
                        ahead.popleft()
        yield number, cells


def _quoted_by_spreadsheet(sample: list[str]) -> bool:
    """Whether the quotes of a cell such as `"Yes, sir"` are a spreadsheet's or the author's."""
    cells = [cell for cell in _CELL.findall("\t".join(sample)) if cell.strip()]
    quoted = [cell[1:-1] for cell in cells if _QUOTED.fullmatch(cell)]
    bare = [cell for cell in cells if not _QUOTED.fullmatch(cell)]
    if not quoted or any('"' in cell for cell in bare):
        return False
    if any('""' in cell for cell in quoted) or not any(re.search(r"[^\W\d]", c) for c in bare):
        return True
    # Excel quotes exactly the cells that hold a comma.
    return all("," in cell for cell in quoted) and not any("," in cell for cell in bare)
