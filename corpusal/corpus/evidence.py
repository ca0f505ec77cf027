"""What the files of one `add` show about being text about people, gathered as they are read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from corpusal.text.private import Screen
from corpusal.text.private_files import SHORT_FILE, Verdict, judge, signs_of
from corpusal.text.splitting import split_paragraphs


class Evidence:
    """Files are known by their number, and rows by their place among those of all the files."""

    def __init__(self) -> None:
        self._suspects: list[pl.DataFrame] = []
        self._marked: list[NDArray[np.bool_]] = []
        self._styles: list[NDArray[np.int8]] = []
        self._columns: dict[int, str] = {}
        self._cells: defaultdict[int, set[str]] = defaultdict(set)

    def add_columns(self, file: int, segments: pl.DataFrame) -> None:
        if segments["person_columns"].count():
            self._columns[file] = segments["person_columns"].drop_nulls()[0]
            self._cells[file].update(segments["person_names"].drop_nulls().unique())

    def add_rows(self, block: pl.DataFrame) -> None:
        """The next rows, surveyed, and whether their paragraph `is_marked`."""
        suspects = block.filter("may_have_sign").select("row", "source", "private_kinds")
        # Through Arrow, or the few lines would keep the whole block's text in memory.
        self._suspects.append(pl.DataFrame(suspects.to_arrow()))
        self._marked.append(block["is_marked"].to_numpy())
        self._styles.append(block["style"].to_numpy())

    def verdicts(self, files: Sequence[range]) -> list[Verdict]:
        marked, suspects = np.concatenate(self._marked), pl.concat(self._suspects)
        weights, signed = np.concatenate(self._styles), suspects["row"].to_numpy()
        weights[signed] += signs_of(suspects["source"], suspects["private_kinds"])
        # One ticket may show little, but a folder of them shows enough.
        short = [weights[rows.start : rows.stop] for rows in files if len(rows) < SHORT_FILE]
        are_all_personal = len(short) > 1 and judge(np.concatenate(short)).reason is not None
        verdicts = []
        for file, rows in enumerate(files):
            verdict = judge(weights[rows.start : rows.stop])
            reason = verdict.reason
            if file in self._columns:
                reason = f"it has the {self._columns[file]}"
            elif reason is None and are_all_personal and len(rows) < SHORT_FILE:
                reason = "the short files that came with it are"
            lines = verdict.lines | marked[rows.start : rows.stop]
            verdicts.append(replace(verdict, lines=lines, reason=reason))
        return verdicts

    def names_in_text(self, file: int, blocks: Iterable[pl.DataFrame]) -> list[str]:
        """The words of the file's columns of names that its text has too. Others are not kept."""
        if not self._cells.get(file):
            return []
        from corpusal.text.private_doubts import words_of_name
        from corpusal.text.private_lexicon import folded_word

        words = sorted({word for cell in self._cells[file] for word in words_of_name(cell)})
        found: set[str] = set()
        for block in blocks if words else ():
            texts = pl.concat(
                block["source", "target", "note", "context"].get_columns()
            ).drop_nulls()
            folded = pl.Series([folded_word(text) for text in texts], dtype=pl.String)
            found.update(folded.str.extract_many(words, overlapping=True).explode().drop_nulls())
        return sorted(found)


def split_screened(paragraphs: pl.Series, screen: Screen) -> pl.Series:
    """A list of sentences for each. One stays whole if a cut would part a value from its cue."""
    sentences = split_paragraphs(paragraphs, screen.language)
    before = _values(paragraphs, screen)
    if not before:
        return sentences
    rows = sorted({row for row, _ in before})
    pieces = pl.DataFrame({"row": rows, "text": sentences.gather(rows)}).explode("text")
    after = {(pieces["row"][at], value) for at, value in _values(pieces["text"], screen)}
    is_cut = pl.int_range(len(paragraphs)).is_in([row for row, _ in before - after])
    return pl.select(pl.when(is_cut).then(pl.concat_list(paragraphs)).otherwise(sentences))[:, 0]


def _values(texts: pl.Series, screen: Screen) -> set[tuple[int, str]]:
    found = screen.find(texts, personal=False)
    return {(row, texts[row][start:end]) for row, _, start, end in found.iter_rows()}
