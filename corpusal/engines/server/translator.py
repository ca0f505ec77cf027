"""Prompts with the nearest pairs and the glossary's terms, of text that may be sent."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from corpusal.engines.base import Floats, Gate, Hypothesis, Translator
from corpusal.engines.server.client import Client, Question
from corpusal.engines.server.replies import Fault, Reply
from corpusal.engines.server.retrieval import Retriever
from corpusal.engines.server.settings import ServerSettings
from corpusal.errors import EngineError
from corpusal.runtime.progress import note
from corpusal.text.display import counted
from corpusal.text.private import Screen
from corpusal.text.prompts import Prompt
from corpusal.text.terminology import find_terms

_CANDIDATES = 4  # times the examples wanted, as some may not be sent


@dataclass(frozen=True)
class _PatternGate:
    """Outside a project there are only the built-in patterns to go by."""

    source: str
    target: str

    def sources(self, texts: pl.Series) -> pl.Series:
        return Screen(self.source).kinds_in(texts).is_null()

    def terms(self, pairs: pl.DataFrame) -> pl.Series:
        targets = Screen(self.target).kinds_in(pairs["target"]).is_null()
        return self.sources(pairs["source"]) & targets

    examples = terms


class ServerTranslator(Translator):
    def __init__(
        self,
        settings: ServerSettings,
        prompt: Prompt,
        gate: Gate | None,
        pairs: pl.DataFrame,
        terms: pl.DataFrame,
        replies: Path,
    ) -> None:
        self._settings, self._prompt, self._terms = settings, prompt, terms
        self._gate = gate or _PatternGate(prompt.source, prompt.target)
        longest = pl.max_horizontal(pl.col("source", "target").str.len_chars())
        self._pairs = pairs.filter(longest <= settings.max_length)
        self._retriever = Retriever(self._pairs["source"])
        self._client = Client(settings, prompt, replies)

    def texts(self, sources: Sequence[str]) -> list[str]:
        return [reply.text for reply in self._ask(sources, scores=False)]

    def translate(
        self,
        sources: Sequence[str],
        *,
        n_best: int = 1,
        token_scores: bool = False,
        attention: bool = False,
    ) -> list[list[Hypothesis]]:
        """A sentence with no translation counts as certain, so that `lc` buys it last."""
        hypotheses = []
        for reply in self._ask(sources, scores=True):
            scores = np.array(reply.token_scores or [0.0])
            kept = scores if token_scores else None
            hypotheses.append([Hypothesis(reply.text, float(scores.sum()), len(scores), kept)])
        return hypotheses

    def force_score(self, sources: Sequence[str], targets: Sequence[str]) -> list[Floats]:
        raise EngineError("A server cannot score a given translation. Use the huggingface engine.")

    def too_long(self, sources: Sequence[str]) -> list[bool]:
        return [len(source) > self._settings.max_length for source in sources]

    def _ask(self, sources: Sequence[str], scores: bool) -> list[Reply]:
        texts = pl.Series(sources, dtype=pl.String)
        may_go = self._gate.sources(texts)
        rows = (may_go & (texts.str.strip_chars() != "")).arg_true()
        questions = self._questions(texts.gather(rows).str.head(self._settings.max_length))
        replies = dict(zip(rows, self._client.ask(questions, scores=scores), strict=True))
        if withheld := int((~may_go).sum()):
            note(f"Not sent, and left blank: {counted(withheld, 'sentence')} with personal data.")
        self._name_faults({sources[row]: reply for row, reply in replies.items()})
        return [replies.get(row, Reply()) for row in range(len(sources))]

    def _questions(self, sources: pl.Series) -> list[Question]:
        wanted = self._settings.examples
        nearest = self._retriever.nearest(sources, _CANDIDATES * wanted)
        rows = pl.Series(sorted({row for each in nearest for row in each}), dtype=pl.UInt32)
        may_go = set(rows.filter(self._gate.examples(self._pairs[rows])))
        glossary = self._terms.filter(self._gate.terms(self._terms))
        questions = []
        for source, near, terms in zip(
            sources, nearest, find_terms(glossary, sources, self._prompt.source), strict=True
        ):
            chosen = [row for row in near if row in may_go][:wanted]
            examples = [self._pairs.row(row) for row in reversed(chosen)]  # the nearest last
            remark = f"Use these terms: {'; '.join(map(str, terms))}" if terms else ""
            messages = self._prompt.messages(source, examples, remark)
            questions.append(Question(source, messages))
        return questions

    def _name_faults(self, replies: dict[str, Reply]) -> None:
        for fault in Fault:
            if faulty := [source for source, reply in replies.items() if reply.fault is fault]:
                note(
                    f"Left blank: {counted(len(faulty), 'sentence')}. The request for"
                    f" {faulty[0][:60]!r} was {self._client.describe(replies[faulty[0]])}"
                )
