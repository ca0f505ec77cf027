"""Bag of words: fastText vectors, trained here or read from a file, averaged over a sentence."""

import gzip
import math
import struct
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from corpusal.embeddings.vectors import Vectors, unit_rows
from corpusal.errors import InputError, UsageError
from corpusal.runtime.files import replacing
from corpusal.runtime.progress import task
from corpusal.text.tokenising import Tokeniser

LookUp = Callable[[Sequence[str]], Vectors]  # one row a word; zero for a word with no vector

_BLOCK = 50_000  # sentences tokenised at a time
_TOKENS_TO_READ = 10_000_000  # over all epochs: about a minute of one core

# A .bin opens with a magic number, a version, its training arguments and its dictionary's sizes.
_BIN_HEADER = struct.Struct("<2i12id3i")
_BIN_MAGIC, _BIN_CLASSIFIER = 793712314, 3


def train_word_vectors(texts: pl.Series, language: str, output: Path, *, threads: int = 1) -> None:
    """Train skip-gram vectors with subwords on lower-cased Moses tokens, and save a .bin.

    Only one thread gives the same vectors every time, so `threads` serve huge texts alone.
    Call this in a fresh process: see the note on `bucket`.
    """
    import fasttext

    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent, prefix=".unfinished-") as folder:
        corpus = Path(folder, "tokens.txt")
        tokens = _write_tokens(texts, language, corpus)
        if not tokens:
            raise UsageError("There is no text to train word vectors on. Add some first.")
        epochs = min(20, max(1, round(_TOKENS_TO_READ / tokens)))
        # At fastText's own rate, 0.05, a small text leaves all vectors pointing the same way.
        rate = min(0.25, max(0.05, 0.05 * math.sqrt(2 * _TOKENS_TO_READ / (epochs * tokens))))
        with task("Training word vectors"), replacing(output) as draft:
            fasttext.train_unsupervised(
                str(corpus),
                epoch=epochs,
                lr=rate,
                minCount=5 if tokens > 1_000_000 else 1,
                # Not below 100,000. On under ten threads fastText fills only part of its matrix;
                # the rest is zero only if the matrix is big enough to come fresh from the system.
                bucket=min(500_000, max(100_000, tokens // 20)),
                thread=threads if tokens > _TOKENS_TO_READ else 1,
                verbose=0,
            ).save_model(str(draft))


def bag_of_words(texts: Sequence[str], tokeniser: Tokeniser, look_up: LookUp) -> Vectors:
    """The direction of the mean of each sentence's word vectors."""
    tokens = tokeniser.encode(pl.Series(texts, dtype=pl.String))
    used, rows = np.unique(tokens.ids, return_inverse=True)
    vocabulary = list(tokeniser.vocabulary)
    words = look_up([vocabulary[token] for token in used])
    sums = np.zeros((len(texts), words.shape[1]))
    for sentence, (start, end) in enumerate(zip(tokens.offsets, tokens.offsets[1:], strict=False)):
        sums[sentence] = words[rows[start:end]].sum(axis=0, dtype=np.float64)
    return unit_rows(sums)


def read_word_vectors(path: Path) -> LookUp:
    """Open fastText's .bin, or a .vec or .vec.gz. A word is tried as written, then lower-cased."""
    try:
        return _read_bin(path) if ".bin" in path.suffixes else _read_vec(path)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot be read ({error}). Copy or download it again.", path) from None


def _read_bin(path: Path) -> LookUp:
    import fasttext

    _check_bin(path)
    model = fasttext.load_model(str(path))

    def look_up(words: Sequence[str]) -> Vectors:
        vectors = np.zeros((len(words), model.get_dimension()), np.float32)
        for row, word in enumerate(words):
            known = model.get_word_id(word) >= 0
            vectors[row] = model.get_word_vector(word if known else word.lower())
        return vectors

    return look_up


def _check_bin(path: Path) -> None:
    """fastText itself reads a cut-off file without complaint, or until memory runs out."""
    with path.open("rb") as file:
        header = file.read(_BIN_HEADER.size).ljust(_BIN_HEADER.size, b"\0")
    magic, _, width, _, _, _, _, _, _, kind, buckets, *_, words, _ = _BIN_HEADER.unpack(header)
    if magic != _BIN_MAGIC:
        raise InputError(
            "is not a fastText model. Unpack it if it is compressed; save word2vec's vectors as "
            "text, in a .vec file.",
            path,
        )
    if kind == _BIN_CLASSIFIER:
        raise InputError("is a classifier. Give a skip-gram or CBOW model, or a .vec file.", path)
    if path.stat().st_size < 4 * width * (2 * words + buckets) + 11 * words:
        raise InputError("is cut off. Copy or download it again.", path)


def _read_vec(path: Path) -> LookUp:
    rows: dict[str, int] = {}
    numbers = bytearray()
    count = width = read = 0
    with task(f"Reading {path.name}", unit="words") as work:
        for line, (word, *values) in _vec_lines(path):
            if not width and len(values) == 1 and (word + values[0]).isdigit():
                count, width = int(word), int(values[0])  # the header, which GloVe's files lack
                work.total = count
                continue
            width = width or len(values)
            vector = _parse_vector(values, width, path, line)
            rows.setdefault(word.decode(errors="replace"), read)
            numbers += vector.tobytes()
            read += 1
            if read % 10_000 == 0:
                work.advance(10_000)
    if not read or read < count:
        promised = f" of the {count:,} that its first line counts" if count else ""
        raise InputError(f"holds {read:,} vectors{promised}. Copy or download it again.", path)
    numbers += bytes(4 * width)  # a last row of zeros, for unknown words
    table = np.frombuffer(numbers, np.float32).reshape(-1, width)
    return lambda words: table[[rows.get(word, rows.get(word.lower(), -1)) for word in words]]


def _vec_lines(path: Path) -> Iterator[tuple[int, list[bytes]]]:
    # Bytes, as fastText splits on ASCII white space alone: a word may hold a no-break space.
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if fields := line.removeprefix(b"\xef\xbb\xbf").split():
                yield number, fields


def _parse_vector(values: list[bytes], width: int, path: Path, line: int) -> Vectors:
    try:
        vector = np.array(values, np.float32)
    except ValueError:
        vector = np.array([], np.float32)
    if not len(vector) or not np.isfinite(vector).all():
        cause = "is not a word and its finite numbers. A .vec file is UTF-8 text, a word a line."
        raise InputError(cause, path, line)
    if len(vector) != width:
        cause = f"has {len(vector)} numbers, but the vectors are {width} wide. Mend or remove it."
        raise InputError(cause, path, line)
    return vector


def _write_tokens(texts: pl.Series, language: str, path: Path) -> int:
    tokeniser = Tokeniser(language, case_fold=False)
    count = 0
    with path.open("w", encoding="utf-8") as file, task("Tokenising", len(texts)) as work:
        for start in range(0, len(texts), _BLOCK):
            tokens = tokeniser.encode(texts[start : start + _BLOCK])
            words = pa.array([word.lower() for word in tokeniser.vocabulary], pa.string())
            sentences = pa.LargeListArray.from_arrays(tokens.offsets, words.take(tokens.ids))
            file.writelines(f"{line}\n" for line in pc.binary_join(sentences, " ").to_pylist())
            count += len(tokens.ids)
            work.advance(len(tokens))
    return count
