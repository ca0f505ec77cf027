"""What the two decoders share: text to pieces, over-long input, and batching."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from corpusal.engines.base import Floats, Hypothesis, Translator
from corpusal.engines.batching import Batcher, output_limit
from corpusal.engines.fairseq.files import bpe_file, max_pieces
from corpusal.engines.fairseq.settings import FairseqSettings
from corpusal.engines.fairseq.subwords import open_subwords

Pieces = list[str]  # without the end token


@dataclass(frozen=True)
class Search:
    beam: int
    n_best: int
    limit: int  # pieces before the end token is forced
    token_scores: bool
    attention: bool


class PieceTranslator(Translator):
    def __init__(
        self, folder: Path, source: str, target: str, settings: FairseqSettings, batch_tokens: int
    ) -> None:
        self._subwords = open_subwords(bpe_file(folder), settings.moses)
        self._source, self._target, self._beam = source, target, settings.beam
        self._max_pieces = max_pieces(folder)
        self._max_length = min(settings.max_length, self._max_pieces)
        self._searching, self._scoring = Batcher(batch_tokens), Batcher(batch_tokens)

    @abstractmethod
    def search(self, sources: list[Pieces], search: Search) -> list[list[Hypothesis]]: ...

    @abstractmethod
    def score(self, sources: list[Pieces], targets: list[Pieces]) -> list[Floats]: ...

    def translate(
        self,
        sources: Sequence[str],
        *,
        n_best: int = 1,
        token_scores: bool = False,
        attention: bool = False,
    ) -> list[list[Hypothesis]]:
        # CTranslate2 would not decode an empty source at all.
        pieces = [row or ["<unk>"] for row in self._encode(sources, self._source)]
        beam = max(self._beam, n_best)

        def step(rows: list[int]) -> list[list[Hypothesis]]:
            limit = min(output_limit(len(pieces[rows[0]]) + 1), self._max_pieces)
            search = Search(beam, n_best, limit, token_scores, attention)
            return self.search([pieces[row] for row in rows], search)

        return self._searching.run(step, [len(row) + 1 for row in pieces], decoding=True)

    def force_score(self, sources: Sequence[str], targets: Sequence[str]) -> list[Floats]:
        given, forced = self._encode(sources, self._source), self._encode(targets, self._target)
        return self._scoring.run(
            lambda rows: self.score([given[row] for row in rows], [forced[row] for row in rows]),
            [max(len(one), len(other)) + 1 for one, other in zip(given, forced, strict=True)],
        )

    def too_long(self, sources: Sequence[str]) -> list[bool]:
        return [len(row) > self._max_length for row in self._subwords.encode(sources, self._source)]

    def text(self, pieces: Pieces) -> str:
        return self._subwords.decode(pieces, self._target)

    def _encode(self, texts: Sequence[str], language: str) -> list[Pieces]:
        return [row[: self._max_length] for row in self._subwords.encode(texts, language)]
