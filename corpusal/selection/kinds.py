"""Whether a pool is plainly of several kinds, judged from a draw of its lines in about a second.

Kinds of text differ even in their hundred commonest words and signs. Two documents of one kind
differ in their subject, which those hardly show.
"""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import polars as pl
import pyarrow.compute as pc
from numpy.typing import NDArray

from corpusal.selection.splits import falls_apart
from corpusal.store import Connection, read_sql
from corpusal.text.idlists import IdLists

Floats = NDArray[np.float64]

_DRAW = {"of_pool": 20_000, "of_labeled": 2_000, "of_file": 300, "files": 200}
_TOKEN = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]|[\pL\pM]+|[^\s\pN]"
_COMMONEST = 100
_FEWEST_LINES, _MOST_COMPARED = 30, 2_000
# How often a line of one text must outscore a line of the other. Years of news reached 0.64 and
# sets of captions 0.78, while news against debates gave 0.88. One short article reached 0.94.
_PLAINLY, _PLAINLY_IF_SHORT, _SHORT = 0.84, 0.96, 200
_NO_DRAW = 0.62  # the same measure on all words, for labeled text that is no draw from the pool
_LEVEL, _LEVEL_IF_PLAIN = 0.5, 0.3
_FEWEST_ALIKE = 10  # lines
_MOST_SPLIT = 5_000  # lines


@dataclass(frozen=True)
class Kinds:
    odd_files: list[str]  # the files, folders or endings whose text differs plainly from the rest
    like_labeled: float | None  # the share of the pool's lines, if only a part is like it
    is_mixed: bool  # though neither of those shows it


def find_kinds(db: Connection, language: str) -> Kinds:
    drawn = db.arrow(read_sql("selection/drawn_lines"), token=_TOKEN, **_DRAW)
    tokens = drawn["tokens"].combine_chunks()
    words = pc.dictionary_encode(tokens.flatten())
    lines = IdLists(tokens.offsets.to_numpy().astype(np.int64), words.indices.to_numpy())
    origins, is_labeled, is_even = (column.to_numpy() for column in drawn.columns[:3])

    def some(is_meant: NDArray[np.bool_]) -> IdLists:
        rows = np.flatnonzero(is_meant)
        return lines.take(rows[:: 1 + len(rows) // (_MOST_COMPARED + 1)])

    odd, is_pool = [], is_even & ~is_labeled
    for name, members in _groups(db, set(origins[~is_labeled].tolist())).items():
        is_member = np.isin(origins, members)
        if _differ_plainly(some(is_member), some(is_pool & ~is_member)):
            odd.append(name)
    labeled, pool = (lines.take(np.flatnonzero(rows)) for rows in (is_labeled, is_pool))
    alike = _part_alike(labeled, pool)
    if odd or alike is not None:
        return Kinds(odd, alike, is_mixed=False)
    rows = np.sort(np.random.default_rng(0).permutation(np.flatnonzero(is_pool))[:_MOST_SPLIT])
    text, spelling = pl.Series(drawn["source"].take(rows)), pl.Series(words.dictionary)
    return Kinds([], None, falls_apart(lines.take(rows), text, spelling, language))


def _groups(db: Connection, drawn: set[int]) -> dict[str, list[int]]:
    """The origins of each folder, ending and file. A small file counts only with its fellows."""
    groups = defaultdict(list)
    query = "SELECT id, name, coalesce(path, name) FROM private.origin ORDER BY id"
    files = [(id, name, PurePath(path)) for id, name, path in db.rows(query) if id in drawn]
    folders: dict[str, str] = {}
    above = {folder for *_, path in files for folder in path.parent.parents}
    for id, name, path in files:  # a glob of an outer folder would seem to mean the inner ones too
        folder = path.parent.name
        shown = f"{name} and the files beside it" if path.parent in above else f"{folder}/*"
        groups[folders.setdefault(folder, shown)].append(id)
    for id, name, _ in files:
        groups[name].append(id)
    for id, _, path in files:
        groups[f"*{path.suffix}"].append(id)
    names = {tuple(ids): name for name, ids in reversed(groups.items()) if len(ids) < len(files)}
    lone = {(id,): name for id, name, _ in files if (id,) in names}
    return {name: list(ids) for ids, name in reversed((names | lone).items())}


def can_be_told(one: IdLists, other: IdLists) -> bool:
    """Whether two sets of lines differ more than two draws from one text would."""
    chance = np.sqrt((1 / len(one) + 1 / len(other)) / 12)  # the measure's standard error
    return bool(_ahead(*_scores(one, other)) > 0.5 + 2 * chance)


def _differ_plainly(one: IdLists, other: IdLists) -> bool:
    fewest = min(len(one), len(other))
    least = _PLAINLY_IF_SHORT if fewest < _SHORT else _PLAINLY
    return fewest >= _FEWEST_LINES and _ahead(*_scores(one, other, _COMMONEST)) >= least


def _part_alike(labeled: IdLists, pool: IdLists) -> float | None:
    """If a part of the pool is of the labeled text's kind, its lines spread over the scores as the
    labeled ones do, and its size comes out level at two heights. Mere neighbours thin out."""
    if min(len(labeled), len(pool)) < _FEWEST_LINES:
        return None
    ours, theirs = _scores(labeled, pool)
    low, high = ((theirs > np.quantile(ours, q)).sum() / (1 - q) for q in (0.3, 0.7))
    level = _LEVEL_IF_PLAIN if _differ_plainly(labeled, pool) else _LEVEL
    is_no_draw = _ahead(ours, theirs) >= max(_NO_DRAW, 0.5 + 1 / np.sqrt(len(labeled)))
    is_part = is_no_draw and high >= max(level * low, _FEWEST_ALIKE)
    return float(min(low, high) / len(pool)) if is_part else None


def _scores(one: IdLists, other: IdLists, commonest: int = 0) -> tuple[Floats, Floats]:
    """How much each line is like `one`, by naive Bayes with the line itself left out."""
    size = max(one.ids.max(initial=0), other.ids.max(initial=0)) + 1
    ours, theirs = (np.bincount(lines.ids, minlength=size) for lines in (one, other))
    rates = ours / len(one) + theirs / len(other)
    is_used = rates >= np.sort(rates)[-min(commonest, size)]
    totals = np.array([ours @ is_used, theirs @ is_used]) + 1

    def score(lines: IdLists, ours: NDArray[np.int64], theirs: NDArray[np.int64]) -> Floats:
        counts = np.array([ours[lines.ids], theirs[lines.ids]])
        is_known = is_used[lines.ids] & counts.any(axis=0)
        logs = np.log(counts / totals[:, None] + 0.5 / totals.min())
        rows = np.arange(len(lines)).repeat(lines.lengths())
        sums, known = (np.bincount(rows, is_known * x, len(lines)) for x in (logs[0] - logs[1], 1))
        return np.asarray(sums / np.sqrt(known + 2))

    return score(one, ours - 1, theirs), score(other, ours, theirs - 1)


def _ahead(ours: Floats, theirs: Floats) -> float:
    """The area under the ROC curve."""
    return float(np.sort(theirs).searchsorted(ours).mean() / len(theirs))
