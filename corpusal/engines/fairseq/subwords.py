"""Text to BPE pieces and back, by the BPE model in a model's folder. It needs no torch."""

import io
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import polars as pl
import sentencepiece

from corpusal.engines.base import TrainingData
from corpusal.engines.fairseq.files import CODES_FILE, SENTENCEPIECE_FILE
from corpusal.errors import EngineError, InputError
from corpusal.runtime.worker import allowance
from corpusal.text.languages import base_language

_MOST_LINES = 1_000_000  # of each kind of text; more would not change the merges
_LINES_A_PROCESS = 2500
_FIXED_PIECES = 4 + 256  # the special tokens, and bytes for characters that were never seen
_CONTROL = re.compile(r"[\s\x00-\x1f\x7f]+")


def one_line(text: str) -> str:
    is_plain = text.isprintable() and "  " not in text  # as most are, and it is quick to tell
    return (text if is_plain else _CONTROL.sub(" ", text)).strip()


class Subwords(ABC):
    @abstractmethod
    def encode(self, texts: Sequence[str], language: str) -> list[list[str]]: ...

    @abstractmethod
    def decode(self, pieces: Sequence[str], language: str) -> str: ...


class SentencePieces(Subwords):
    def __init__(self, path: Path) -> None:
        try:
            self._model = sentencepiece.SentencePieceProcessor(model_proto=path.read_bytes())
        except (RuntimeError, ValueError, OSError):
            raise InputError("it is neither a SentencePiece model nor BPE codes.", path) from None

    def encode(self, texts: Sequence[str], language: str) -> list[list[str]]:
        lines = [one_line(text) for text in texts]
        threads = allowance().threads
        return list(self._model.encode(lines, out_type=str, num_threads=threads)) if lines else []

    def decode(self, pieces: Sequence[str], language: str) -> str:
        return one_line(self._model.decode_pieces(list(pieces))) if pieces else ""

    def vocabulary(self) -> list[str]:
        model = self._model
        ordinary = (n for n in range(len(model)) if not model.is_control(n) | model.is_unknown(n))
        return [model.id_to_piece(n) for n in ordinary]


class MergeCodes(Subwords):
    """The `@@` pieces of subword-nmt or fastBPE, as in fairseq's published models."""

    def __init__(self, path: Path, moses: bool) -> None:
        from subword_nmt.apply_bpe import BPE

        lines = [line for line in path.read_text(encoding="utf-8-sig").split("\n") if line.strip()]
        if any(len(line.split(" ")) == 3 for line in lines[:1]):  # fastBPE adds counts
            lines = ["#version: 0.2", *(line.rpartition(" ")[0] for line in lines)]
        if not lines or any(len(line.split(" ")) != 2 for line in lines):
            raise InputError("it is neither a SentencePiece model nor BPE codes.", path)
        self._codes, self._moses = BPE(io.StringIO("\n".join(lines))), moses

    def encode(self, texts: Sequence[str], language: str) -> list[list[str]]:
        """This is all Python, so further cores take processes."""
        from joblib import Parallel, delayed

        starts = range(0, len(texts), _LINES_A_PROCESS)
        parts = (delayed(self._encode)(texts[n : n + _LINES_A_PROCESS], language) for n in starts)
        processes = allowance().threads if len(starts) > 2 else 1
        return list(chain.from_iterable(Parallel(processes)(parts)))

    def _encode(self, texts: Sequence[str], language: str) -> list[list[str]]:
        from sacremoses import MosesTokenizer

        lines = [one_line(text) for text in texts]
        if self._moses:
            tokenizer = MosesTokenizer(base_language(language))
            lines = [
                tokenizer.tokenize(line, aggressive_dash_splits=True, return_str=True)
                for line in lines
            ]
        return [self._codes.segment_tokens(line.split()) for line in lines]

    def decode(self, pieces: Sequence[str], language: str) -> str:
        from sacremoses import MosesDetokenizer

        words = (" ".join(pieces) + " ").replace("@@ ", "").split()
        if self._moses:
            return str(MosesDetokenizer(base_language(language)).detokenize(words))
        return " ".join(words)


def bpe_file_name(path: Path) -> str:
    """Codes are text; a SentencePiece model is binary."""
    return SENTENCEPIECE_FILE if b"\0" in path.read_bytes() else CODES_FILE


def open_subwords(path: Path, moses: bool) -> Subwords:
    try:
        is_codes = bpe_file_name(path) == CODES_FILE
        return MergeCodes(path, moses) if is_codes else SentencePieces(path)
    except UnicodeError:
        raise InputError("it is neither a SentencePiece model nor BPE codes.", path) from None


def learn_bpe(data: TrainingData, size: int, path: Path) -> None:
    """One BPE model for both languages, of at most `size` pieces."""
    counts = _word_counts(data)
    if counts.is_empty():
        raise EngineError("The labeled pairs hold no text to train on.")
    # Chinese alone has more characters than a small vocabulary has room for.
    letters = counts.select(pl.col("word").str.extract_all("."), "count").explode("word")
    shares = letters.group_by("word").agg(pl.col("count").sum())["count"].sort(descending=True)
    room = max(1, (size - _FIXED_PIECES) * 3 // 4)
    coverage = min(0.9999, max(0.98, float(shares.head(room).sum()) / float(shares.sum() or 1)))
    needed = int((shares.cum_sum() <= coverage * float(shares.sum())).sum())
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(f"{word}\t{count}" for word, count in counts.iter_rows()),
        input_format="tsv",
        model_writer=model,
        model_type="bpe",
        vocab_size=max(size, _FIXED_PIECES + needed + 16),
        hard_vocab_limit=False,
        character_coverage=coverage,
        byte_fallback=True,
        normalization_rule_name="identity",
        num_threads=allowance().threads,
        minloglevel=2,
    )
    path.write_bytes(model.getvalue())


def _word_counts(data: TrainingData) -> pl.DataFrame:
    """L weighs at least as much as the extra text, or a large pool would take all the merges."""

    def count(lines: pl.Series, weight: int = 1) -> pl.DataFrame:
        words = lines.str.extract_all(r"[^\s\x00-\x1f\x7f]{1,200}").explode().drop_nulls()
        counted = words.alias("word").value_counts()
        return counted.with_columns(pl.col("count").cast(pl.Int64) * weight)

    def thinned(lines: pl.Series) -> pl.Series:
        return lines.gather_every(max(1, -(-len(lines) // _MOST_LINES)))

    sides = [thinned(data.pairs[side]) for side in ("source", "target")]
    extra = pl.Series([], dtype=pl.String) if data.extra_text is None else thinned(data.extra_text)
    weight = max(1, len(extra) // (2 * len(sides[0])))
    parts = [count(sides[0], weight), count(sides[1], weight), count(extra)]
    return pl.concat(parts).group_by("word").agg(pl.col("count").sum()).sort("word")
