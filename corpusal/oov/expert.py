"""Applying the expert: it translates again only the sentences that have an unknown word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from corpusal.engines import Model
from corpusal.oov.candidates import Proposer, UnknownWord
from corpusal.oov.decoding import translate_options
from corpusal.oov.options import Floats, Options
from corpusal.oov.settings import ExpertSettings
from corpusal.runtime.executor import Executor

_BLOCK = 2_000  # sentences whose options are in memory at once


@dataclass(frozen=True)
class Expert:
    proposer: Proposer
    model: Model
    executor: Executor
    settings: ExpertSettings

    def replaceable(self, sentences: Sequence[str]) -> list[list[UnknownWord]]:
        """Each sentence's unknown words that have a candidate."""
        return [
            [gap for gap in gaps if self.proposer.replacements(gap)]
            for gaps in self.proposer.gaps(sentences)
        ]

    def options(self, gaps: Sequence[UnknownWord], *, paraphrases: bool = False) -> list[Options]:
        """Translate each word's candidates; with `paraphrases`, that baseline's too."""
        untranslated = []
        for gap in gaps:
            own = self.proposer.candidates(gap)[: 1 + self.settings.replacements]
            paraphrased = self.proposer.candidates(gap, paraphrases=True)[1:] if paraphrases else []
            flags = np.arange(len(own) + len(paraphrased)) >= len(own)
            untranslated.append(
                Options(gap.source, gap.start, gap.end, (*own, *paraphrased), flags)
            )
        return translate_options(self.model, untranslated, self.settings.n_best, self.executor)

    def translate(
        self, sentences: Sequence[str], weights: Floats, *, identity: bool = True
    ) -> dict[str, str]:
        """A translation for each sentence where the expert does not keep the model's own."""
        changed: dict[str, str] = {}
        for start in range(0, len(sentences), _BLOCK):
            changed |= self._translate(sentences[start : start + _BLOCK], weights, identity)
        return changed

    def _translate(
        self, sentences: Sequence[str], weights: Floats, identity: bool
    ) -> dict[str, str]:
        changed = {}
        # Each sentence as rewritten so far, and how many of its last characters are still to do.
        waiting = {sentence: (sentence, len(sentence)) for sentence in sentences}
        while waiting:
            gaps = {}
            found = self.replaceable([rewritten for rewritten, _ in waiting.values()])
            for (sentence, (rewritten, rest)), own in zip(waiting.items(), found, strict=True):
                if ahead := [gap for gap in own if gap.start >= len(rewritten) - rest]:
                    gaps[sentence] = ahead[0]
            waiting = {}
            for sentence, options in zip(gaps, self.options([*gaps.values()]), strict=True):
                row = options.decide(weights, identity=identity)
                if sentence in changed or row != options.best(options.kept):
                    changed[sentence] = options.texts[row]
                waiting[sentence] = options.rows[row].rewritten, len(options.source) - options.end
        return changed
