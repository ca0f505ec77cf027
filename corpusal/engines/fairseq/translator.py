"""What the two decoders share: text to pieces and back, and the limits on length."""

from collections.abc import Sequence
from pathlib import Path

from corpusal.engines.base import Translator
from corpusal.engines.batching import output_limit
from corpusal.engines.fairseq.files import bpe_file, max_pieces
from corpusal.engines.fairseq.settings import FairseqSettings
from corpusal.engines.fairseq.subwords import open_subwords

Pieces = list[str]  # without the end token


class PieceTranslator(Translator):
    def __init__(self, folder: Path, source: str, target: str, settings: FairseqSettings) -> None:
        self._subwords = open_subwords(bpe_file(folder), settings.moses)
        self._source, self._target, self._beam = source, target, settings.beam
        self._max_pieces = max_pieces(folder)
        self._max_length = min(settings.max_length, self._max_pieces)

    def too_long(self, sources: Sequence[str]) -> list[bool]:
        return [len(row) > self._max_length for row in self._subwords.encode(sources, self._source)]

    def text(self, pieces: Pieces) -> str:
        return self._subwords.decode(pieces, self._target)

    def _encode(self, texts: Sequence[str], language: str) -> list[Pieces]:
        return [row[: self._max_length] for row in self._subwords.encode(texts, language)]

    def _sources(self, texts: Sequence[str]) -> list[Pieces]:
        """To be translated. CTranslate2 would not decode an empty one at all."""
        return [row or ["<unk>"] for row in self._encode(texts, self._source)]

    def _limit(self, source_length: int) -> int:
        """The most pieces of a translation. `source_length` counts the end token."""
        return min(output_limit(source_length), self._max_pieces)
