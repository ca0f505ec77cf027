"""Reads, cleans and tokenises files into scratch space, before the write lock is taken."""

import hashlib
import io
import shutil
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import polars as pl
import pyarrow as pa

from corpusal.corpus.evidence import Evidence, split_screened
from corpusal.corpus.screening import keep_screened
from corpusal.corpus.tally import SkipTally
from corpusal.errors import InputError, ProjectError
from corpusal.formats import Layout, Purpose, read_segments
from corpusal.formats.files import InputFile
from corpusal.formats.languages import read_together
from corpusal.formats.registry import format_of_extension
from corpusal.options import CorpusOptions, FileOptions, PoolOptions, SetOptions
from corpusal.runtime import progress
from corpusal.store import Database
from corpusal.store.screens import make_screen
from corpusal.text.cleaning import clean_sources, clean_targets
from corpusal.text.identification import (
    ForeignLines,
    is_rather_in,
    load_identifier_early,
    other_language,
    prevailing_other_language,
)
from corpusal.text.junk import debris_reason, first_of_keys, junk_reason
from corpusal.text.keys import loose_key, near_key
from corpusal.text.languages import base_language
from corpusal.text.private import Screen
from corpusal.text.splitting import look_like_paragraphs
from corpusal.text.tokenising import Pieces, Tokeniser, cut_into_pieces
from corpusal.text.words import count_words

_BLOCK = 50_000  # lines
_MOST_HELPERS = 6  # threads; more would only wait for the tokeniser, each with a block in memory
_MOST_SOURCES = 3  # of one target, before it is taken for a note such as TODO
_PATH = r"^[!-~]*[/\\][!-~]*[./\\][!-~]+$"
_IS_FILLED = (pl.col("target") != "") & (pl.col("target") != pl.col("source"))
_ABANDONED_AFTER = 24 * 3600  # seconds


@dataclass(frozen=True, kw_only=True)
class AddOptions(PoolOptions, SetOptions, CorpusOptions):
    """The options of any `add`."""

    role: str  # pool, labeled, dev, test, or corpus for all four

    @classmethod
    def of(cls, role: str, options: FileOptions) -> Self:
        return replace(cls(role=role, **vars(options)), layout=options.layout or Layout())


@dataclass(frozen=True)
class StagedFile:
    name: str
    path: Path
    target_path: Path | None
    rows: range  # its place among all the staged rows
    read: int
    tally: SkipTally
    source_digest: str
    target_digest: str
    translated: pl.Series  # the rows of a pool's file that become labeled text
    has_targets: bool


class Stage:
    """Blocks of rows on disk: row, position, line, document, note, source, target, other_targets,
    context, words, loose_key, near_key, junk, private_kinds, and `tokens` as ids of `tokeniser`."""

    def __init__(self, folder: Path, database: Database, options: AddOptions) -> None:
        if options.check_language or options.role in ("pool", "corpus"):
            load_identifier_early()
        self.settings = database.settings
        self.tokeniser = Tokeniser(self.settings.source, case_fold=self.settings.case_fold)
        self.rules = keep_screened(database)
        self._screen = make_screen(self.rules, self.settings.source)
        self._foreign = ForeignLines(self.settings.source)
        self.evidence = Evidence()
        self.files: list[StagedFile] = []
        self.size = self.tokens = 0
        self._folder, self._options = folder, options
        self._blocks: list[Path] = []
        self._waiting: list[pl.DataFrame] = []
        self._describing: deque[Future[tuple[pl.DataFrame, Pieces]]] = deque()
        self._threads = min(pl.thread_pool_size() + 1, _MOST_HELPERS)
        self._helpers = ThreadPoolExecutor(self._threads)

    def add(self, name: str, path: Path, target_path: Path | None) -> None:
        tally, sources, targets = SkipTally(), hashlib.sha256(), hashlib.sha256()
        start, read, has_targets, options = self.size, 0, False, self._options
        owns_targets = options.role == "pool" and not (target_path or options.hide_translations)
        translated = [pl.Series("row", dtype=pl.Int64)]
        if target_path and not self.files:
            load_identifier_early()
        with progress.task(f"Reading {name}", unit="lines") as task:
            for segments in self._segments(path, target_path):
                if not read:
                    self._refuse_keys(path, segments.filter(pl.col("skip").is_null()))
                if not read and (target_path or owns_targets):
                    self._refuse_other_text(path, target_path, segments)
                if not read and self._suggests_splitting(segments):
                    progress.note(
                        f"{name} seems to hold paragraphs. To buy by the sentence, add it again"
                        " with --split-sentences."
                    )
                read += segments.height
                self.evidence.add_columns(len(self.files), segments)
                segments = segments.drop("person_columns", "person_names")
                kept = tally.sift(self._with_skips(segments, aligned=target_path is not None))
                has_targets |= bool((kept["target"] != "").any())
                for digest, side in ((sources, "unsplit"), (targets, "target")):
                    digest.update(_as_lines(kept[side].drop_nulls()))
                if kept["context"].count():
                    sources.update(_as_lines(kept["context"].filter(kept["unsplit"].is_not_null())))
                if self._options.role in ("dev", "test"):
                    others = kept["other_targets"].list.join("\t")
                    targets.update(_as_lines(others.filter(others != "")))
                rows = pl.int_range(self.size, self.size + kept.height)
                self._waiting.append(kept.with_columns(row=rows, position=rows - start + 1))
                if owns_targets:
                    translated.append(self._translated_rows(self._waiting[-1]))
                self.size += kept.height
                if sum(map(len, self._waiting)) >= _BLOCK:
                    self._flush()
                task.advance(segments.height)
        rows_of_file = range(start, self.size)
        self.files.append(
            StagedFile(
                name,
                path,
                target_path,
                rows_of_file,
                read,
                tally,
                sources.hexdigest(),
                targets.hexdigest(),
                pl.concat(translated),
                has_targets,
            )
        )

    def finish(self) -> None:
        self._flush(is_alone=not self._describing)
        while self._describing:
            self._write(*self._describing.popleft().result())

    def close(self) -> None:
        self._helpers.shutdown(cancel_futures=True)

    def table(self, *columns: str) -> pa.Table:
        """All the rows, mapped from the disk."""
        return pa.concat_tables(_mapped(path, columns) for path in self._blocks)

    def blocks(self, *columns: str) -> Iterator[pl.DataFrame]:
        """With all columns, unless some are named."""
        return (pl.DataFrame(_mapped(path, columns)) for path in self._blocks)

    def blocks_of(self, rows: range) -> Iterator[pl.DataFrame]:
        for block in self.blocks():
            yield block.filter(pl.col("row").is_between(rows.start, rows.stop - 1))

    def _segments(self, path: Path, target_path: Path | None) -> Iterator[pl.DataFrame]:
        settings, options = self.settings, self._options
        purpose: Purpose = "pool" if options.role == "pool" else "pairs"
        languages: dict[str, Any] = {"source": settings.source, "target": settings.target}
        for frame in read_segments(
            path,
            target_path,
            **languages,
            purpose=purpose,
            layout=options.layout,
            targets=settings.several,
        ):
            segments = frame.with_columns(
                source=clean_sources(frame["source"].fill_null("")),
                target=clean_targets(frame["target"].fill_null("")),
            )
            for name in ("note", "context"):
                if segments[name].null_count() < segments.height:
                    cleaned = clean_sources(segments[name]).replace("", None)
                    segments = segments.with_columns(cleaned)
            segments = segments.with_columns(unsplit="source")  # what tells the file again
            segments = segments.with_columns(is_marked=False)
            if options.split_sentences:
                if (segments["target"] != "").any():
                    raise InputError(
                        "it has translations, which cannot be split along with their sources."
                        " Leave out --split-sentences, or add the source side alone.",
                        path,
                    )
                sentences = split_screened(segments["source"], self._screen)
                is_marked = self._screen.marks(segments["source"]) & (sentences.list.len() > 1)
                segments = segments.with_columns(is_marked=is_marked)
                parts = segments.with_columns(source=sentences).with_row_index().explode("source")
                first = pl.when(pl.col("index").is_first_distinct()).then("unsplit")
                segments = parts.with_columns(unsplit=first).drop("index")
            yield segments

    def _refuse_keys(self, path: Path, segments: pl.DataFrame) -> None:
        """A plain list of names is not refused: its lines are flagged as junk."""
        sources, targets = segments["source"], segments["target"]
        kind = format_of_extension(InputFile(path).extension)
        if not (kind and kind.read_units) and (targets == "").all():
            return
        sides = {"sources": first_of_keys(sources, targets)}
        if self._options.role != "pool":
            sides["translations"] = first_of_keys(targets, sources)
        for side, key in sides.items():
            if key:
                raise InputError(
                    f"its {side} are a program's keys, such as {key!r}, and not text. Export it "
                    f"again with the {self.settings.source} text as the source.",
                    path,
                )

    def _translated_rows(self, rows: pl.DataFrame) -> pl.Series:
        """What nobody has translated may have a copy of its source, a stock note or a path."""
        target = pl.col("target")
        filled = rows.filter(_IS_FILLED).with_columns(words=count_words(target))
        is_stock = pl.col("source").n_unique().over("target") >= _MOST_SOURCES
        is_debris = debris_reason(target, pl.col("words")).is_not_null() | target.str.contains(
            _PATH
        )
        return filled.filter(~is_stock, ~is_debris)["row"]

    def _refuse_other_text(self, path: Path, target_path: Path | None, rows: pl.DataFrame) -> None:
        """What only stands where translations would must not pass for them."""
        source, target = map(base_language, (self.settings.source, self.settings.target))
        is_stand_in = pl.col("target").str.contains(pl.col("source"), literal=True)
        filled = rows.filter(_IS_FILLED)
        targets = filled.gather_every(filled.height // 500 + 1).filter(~is_stand_in)["target"]
        if source == target:
            return
        if target_path and is_rather_in(targets, source, target):
            raise InputError(
                f"it is in {source}, so it is no translation of {path.name}. Add one file at a"
                " time, or give a folder or a glob in quotes, as in 'new/*.txt'.",
                target_path,
            )
        if not target_path and prevailing_other_language(targets, target):
            raise InputError(
                f"what stands beside its sources, such as {targets[0][:40]!r}, does not seem to be"
                f" their translation into {target}. To read the sources alone, name their column"
                " with --source-column, or add --hide-translations.",
                path,
            )

    def _suggests_splitting(self, segments: pl.DataFrame) -> bool:
        options = self._options
        may_split = options.role == "pool" and not options.split_sentences
        return may_split and look_like_paragraphs(segments["source"])

    def _with_skips(self, segments: pl.DataFrame, *, aligned: bool) -> pl.DataFrame:
        no_source, no_target = pl.col("source") == "", pl.col("target") == ""
        role = self._options.role
        blank: pl.Expr
        if role in ("dev", "test"):  # every line stays, so that a system's output lines up
            blank = pl.when(no_source & no_target & (not aligned)).then(pl.lit("blank line"))
        else:
            blank = (
                pl.when(no_source & no_target)
                .then(pl.lit("blank line"))
                .when(no_source)
                .then(pl.lit("blank source"))
                .when(no_target & (role != "pool"))
                .then(pl.lit("blank target"))
            )
        return segments.with_columns(skip=pl.coalesce("skip", blank))

    def _flush(self, *, is_alone: bool = False) -> None:
        """Helpers describe several blocks at once. What depends on earlier blocks is done here."""
        if not self._waiting:
            return
        waiting, self._waiting = pl.concat(self._waiting), []
        for block in waiting.drop("id", "skip", "order", "comment", "unsplit").iter_slices(_BLOCK):
            if is_alone:  # a new thread would compile every pattern anew
                self._write(*self._describe(block))
                continue
            self._describing.append(self._helpers.submit(self._describe, block))
            if len(self._describing) > self._threads:
                self._write(*self._describing.popleft().result())

    def _describe(self, block: pl.DataFrame) -> tuple[pl.DataFrame, Pieces]:
        return describe_sentences(block, self._screen), cut_into_pieces(block["source"])

    def _write(self, block: pl.DataFrame, pieces: Pieces) -> None:
        tokens = self.tokeniser.encode_pieces(pieces)
        self.tokens += len(tokens.ids)
        block = block.with_columns(tokens=pl.Series(tokens.to_arrow()))
        self.evidence.add_rows(block)
        foreign = None
        if self._options.check_language:
            foreign = other_language(block["source"], self.settings.source).is_not_null()
        elif self._options.role in ("pool", "corpus"):
            foreign = self._foreign.find(block["source"], tokens, self.tokeniser.is_word())
        if foreign is not None:
            reason = pl.when(foreign).then(pl.lit("another language"))
            block = block.with_columns(junk=pl.coalesce("junk", reason))
        self._blocks.append(self._folder / f"{len(self._blocks)}.arrow")
        block.rechunk().write_ipc(self._blocks[-1], compat_level=pl.CompatLevel.oldest())


def describe_sentences(rows: pl.DataFrame, screen: Screen) -> pl.DataFrame:
    """With the `words`, keys, `junk` and the screen's survey of each `source`."""
    source = pl.col("source")
    return (
        rows.hstack(screen.survey(rows["source"]))
        .lazy()  # which works out each shared part of an expression once
        .with_columns(
            words=count_words(source),
            loose_key=loose_key(source),
            near_key=near_key(source),
        )
        .with_columns(junk=junk_reason(source, pl.col("words"), screen.language))
        .collect(engine="in-memory")
    )


def _mapped(path: Path, columns: tuple[str, ...]) -> pa.Table:
    with pa.memory_map(str(path)) as mapped:
        block = pa.ipc.open_file(mapped).read_all()
    return block.select(columns) if columns else block


def _as_lines(texts: pl.Series) -> bytes:
    lines = io.BytesIO()
    texts.to_frame().write_csv(lines, include_header=False, quote_style="never")
    return lines.getvalue()


@contextmanager
def staged(
    database: Database, options: AddOptions, files: list[tuple[str, Path, Path | None]]
) -> Iterator[Stage]:
    """Stage each (name, path, target path), and clear up afterwards."""
    try:
        scratch = database.scratch()
        for old in scratch.glob("adding-*"):  # left by a process that was killed
            if time.time() - old.stat().st_mtime > _ABANDONED_AFTER:
                shutil.rmtree(old, ignore_errors=True)
        # On a network drive, a file that is still mapped keeps its folder until a later add.
        with tempfile.TemporaryDirectory(
            prefix="adding-", dir=scratch, ignore_cleanup_errors=True
        ) as folder:
            stage = Stage(Path(folder), database, options)
            try:
                with read_together([InputFile(path) for _, path, _ in files]):
                    for file in files:
                        stage.add(*file)
                stage.finish()
            finally:
                stage.close()
            yield stage
    except OSError as error:
        raise ProjectError(
            f"Cannot write to {database.folder / 'cache'}: {error}. Nothing was added."
        ) from None
