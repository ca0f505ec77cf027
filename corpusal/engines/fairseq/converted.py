"""Decoding by CTranslate2 in float32: fairseq's results, several times faster on a CPU."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np

from corpusal.engines.base import Floats, Hypothesis
from corpusal.engines.batching import Batcher
from corpusal.engines.fairseq.files import CTRANSLATE2_FOLDER
from corpusal.engines.fairseq.settings import FairseqSettings
from corpusal.engines.fairseq.translator import Pieces, PieceTranslator
from corpusal.runtime.progress import note
from corpusal.runtime.worker import allowance

_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 1024, 8192
_END = "</s>"
_FLOAT32_DIGITS = 33  # of its 38, leaving 5 for a log-probability


@dataclass(frozen=True)
class _Search:
    beam: int
    n_best: int
    limit: int  # pieces before the end token is forced
    token_scores: bool
    attention: bool


@dataclass(frozen=True)
class _Candidate:
    pieces: Pieces
    log_prob: float
    place: int | None  # in CTranslate2's result; None if that lacks the end token's step


def _open(path: Path, device: str) -> Any:
    return ctranslate2.Translator(
        str(path),
        device=device,
        compute_type="float32",  # int8 keeps BLEU, but changes which sentences are picked
        intra_threads=allowance().threads,
    )


def _open_on_gpu(path: Path) -> Any:
    """None, after a note, if CTranslate2 cannot run there. Its CUDA may not be torch's."""
    try:
        model = _open(path, "cuda")
        model.score_batch([["<unk>"]], [["<unk>"]])  # cuBLAS is loaded on first use
    except (RuntimeError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        note(
            f"CTranslate2 cannot use the GPU ({cause}), so it decodes on the CPU. Set"
            ' decoder = "auto" under [engine] to decode on the GPU with fairseq.'
        )
        return None
    return model


class CTranslate2Translator(PieceTranslator):
    def __init__(self, folder: Path, source: str, target: str, settings: FairseqSettings) -> None:
        path = folder / CTRANSLATE2_FOLDER
        on_gpu = _open_on_gpu(path) if allowance().gpus else None
        batch_tokens = _CPU_BATCH_TOKENS if on_gpu is None else _GPU_BATCH_TOKENS
        super().__init__(folder, source, target, settings)
        self._searching, self._scoring = Batcher(batch_tokens), Batcher(batch_tokens)
        self._model = _open(path, "cpu") if on_gpu is None else on_gpu

    def translate(
        self,
        sources: Sequence[str],
        *,
        n_best: int = 1,
        token_scores: bool = False,
        attention: bool = False,
    ) -> list[list[Hypothesis]]:
        pieces, beam = self._sources(sources), max(self._beam, n_best)

        def step(rows: list[int]) -> list[list[Hypothesis]]:
            limit = self._limit(len(pieces[rows[0]]) + 1)
            search = _Search(beam, n_best, limit, token_scores, attention)
            return self._search([pieces[row] for row in rows], search)

        return self._searching.run(step, [len(row) + 1 for row in pieces], decoding=True)

    def force_score(self, sources: Sequence[str], targets: Sequence[str]) -> list[Floats]:
        given, forced = self._encode(sources, self._source), self._encode(targets, self._target)
        return self._scoring.run(
            lambda rows: self._score([given[row] for row in rows], [forced[row] for row in rows]),
            [max(len(one), len(other)) + 1 for one, other in zip(given, forced, strict=True)],
        )

    def _search(self, sources: list[Pieces], search: _Search) -> list[list[Hypothesis]]:
        # Both decoders search alike, but when the last step ends more hypotheses than are wanted,
        # fairseq keeps those that ended first and CTranslate2 those that score best: nse would
        # differ. The length penalty only ranks finished hypotheses, so the steepest one that
        # float32 can hold puts the shortest first. `_finish` undoes it.
        penalty = -int(_FLOAT32_DIGITS / math.log10(search.limit + 1))
        found = self._decode(
            sources,
            length_penalty=penalty,
            beam_size=search.beam,
            num_hypotheses=search.beam,
            max_decoding_length=search.limit,
            return_scores=True,
            return_attention=search.attention,
        )
        beams = self._finish(sources, found, penalty)
        best = [beam[0] for beam in beams]
        results = [
            [
                Hypothesis(self.text(each.pieces), each.log_prob, len(each.pieces) + 1)
                for each in beam[: search.n_best]
            ]
            for beam in beams
        ]
        if search.token_scores:
            scores = self._score(sources, [each.pieces for each in best])
            for result, token_scores in zip(results, scores, strict=True):
                result[0] = replace(result[0], token_scores=token_scores)
        if search.attention:
            for result, weights in zip(results, self._attention(sources, found, best), strict=True):
                result[0] = replace(result[0], attention=weights)
        return results

    def _score(self, sources: list[Pieces], targets: list[Pieces]) -> list[Floats]:
        scored = self._model.score_batch(sources, targets, max_input_length=0)
        return [np.array(each.log_probs, np.float32) for each in scored]

    def _decode(self, sources: list[Pieces], **options: Any) -> Any:
        return self._model.translate_batch(
            sources, min_decoding_length=0, max_input_length=0, return_end_token=True, **options
        )

    def _finish(self, sources: list[Pieces], found: Any, penalty: int) -> list[list[_Candidate]]:
        """Each beam, best first. What met the length limit gets an end token, as in fairseq."""
        beams: list[list[_Candidate]] = [[] for _ in sources]
        cut: list[tuple[int, Pieces]] = []
        for row, result in enumerate(found):
            for place, (tokens, score) in enumerate(
                zip(result.hypotheses, result.scores, strict=True)
            ):
                if tokens[-1] == _END:
                    log_prob = score * len(tokens) ** penalty
                    beams[row].append(_Candidate(tokens[:-1], log_prob, place))
                else:
                    cut.append((row, tokens))
        rescored = self._scoring.run(
            lambda some: self._score([sources[cut[n][0]] for n in some], [cut[n][1] for n in some]),
            [len(tokens) for _, tokens in cut],
        )
        for (row, tokens), scores in zip(cut, rescored, strict=True):
            beams[row].append(_Candidate(tokens, float(scores.sum()), None))
        return [sorted(beam, key=lambda c: -c.log_prob / (len(c.pieces) + 1)) for beam in beams]

    def _attention(self, sources: list[Pieces], found: Any, best: list[_Candidate]) -> list[Floats]:
        # A batched beam search returns another sentence's first row. One greedy step has it right.
        first_steps = self._decode(
            sources, beam_size=1, max_decoding_length=1, return_attention=True
        )
        matrices: list[Floats] = []
        for source, result, first, candidate in zip(sources, found, first_steps, best, strict=True):
            if candidate.place is None:
                rows = self._forced_attention(source, candidate.pieces)
            else:
                rows = first.attention[0] + result.attention[candidate.place][1:]
            matrices.append(np.array(rows, np.float32))
        return matrices

    def _forced_attention(self, source: Pieces, target: Pieces) -> Any:
        [result] = self._decode(
            [source],
            target_prefix=[target],
            beam_size=1,
            max_decoding_length=len(target) + 1,
            return_attention=True,
        )
        return result.attention[0]
