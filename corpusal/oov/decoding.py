"""The two features that come from the frozen model: its score, and Clone."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np

from corpusal.engines import Model, Translator
from corpusal.engines.base import Floats
from corpusal.errors import EngineError
from corpusal.oov.options import Options
from corpusal.oov.records import Candidate
from corpusal.runtime.executor import Executor
from corpusal.runtime.progress import task

_SHARD = 16  # sentences, each with a dozen rewritings


def translate_options(
    model: Model, sentences: Sequence[Options], n_best: int, executor: Executor
) -> list[Options]:
    """Turn each row, an untranslated candidate, into one for each of its best translations."""
    work = partial(_translate, model, n_best)
    return _run("Translating replacements", work, sentences, executor)


def rescore_options(
    model: Model, sentences: Sequence[Options], executor: Executor
) -> list[Options]:
    """Recompute the score and Clone of stored translations under `model`."""
    return _run("Scoring the ranked translations", partial(_rescore, model), sentences, executor)


def clone(with_word: Floats, without_word: Floats) -> float:
    """The log-probability of the target tokens that are aligned to the replacement.

    They are those that lose most when the word is left out of the source: at least half as much as
    any token does. Unlike attention, this works for every engine that can score.
    """
    losses = with_word - without_word
    return float(with_word[losses >= min(losses.max(), losses.max() / 2)].sum())


def _run(
    title: str,
    function: Callable[[Sequence[Options]], list[Options]],
    sentences: Sequence[Options],
    executor: Executor,
) -> list[Options]:
    shards = (sentences[start : start + _SHARD] for start in range(0, len(sentences), _SHARD))
    done: list[Options] = []
    with (
        task(title, len(sentences), "sentences") as work,
        closing(executor.map(function, shards, pulse=work)) as results,
    ):
        for shard in results:
            done += shard
            work.advance(len(shard))
    return done


def _translate(model: Model, n_best: int, sentences: Sequence[Options]) -> list[Options]:
    translator = model.translator()
    sources = list(dict.fromkeys(row.rewritten for each in sentences for row in each.rows))
    beams = dict(zip(sources, translator.translate(sources, n_best=n_best), strict=True))
    translated = []
    for sentence in sentences:
        rows: list[Candidate] = []
        for row in sentence.rows:
            rows += [
                replace(
                    row,
                    translation=found.text,
                    score=_length_scaled(found.log_prob / found.length, sentence),
                )
                for found in beams[row.rewritten]
            ]
        sizes = [len(beams[row.rewritten]) for row in sentence.rows]
        paraphrase = np.repeat(sentence.paraphrase, sizes)
        translated.append(replace(sentence, rows=tuple(rows), paraphrase=paraphrase))
    return _force_score(translator, translated, keep_scores=True)


def _rescore(model: Model, sentences: Sequence[Options]) -> list[Options]:
    return _force_score(model.translator(), sentences, keep_scores=False)


def _force_score(
    translator: Translator, sentences: Sequence[Options], keep_scores: bool
) -> list[Options]:
    pairs = dict.fromkeys(
        (source, text)
        for sentence in sentences
        for row, text in zip(sentence.rows, sentence.texts, strict=True)
        for source in (row.rewritten, _without_word(sentence))
    )
    scores = translator.force_score([source for source, _ in pairs], [text for _, text in pairs])
    if not all(np.isfinite(each).all() for each in scores):
        raise EngineError("The model gave a score that is not finite. Train it again.")
    forced = dict(zip(pairs, scores, strict=True))
    results = []
    for sentence in sentences:
        rows = []
        for row, text in zip(sentence.rows, sentence.texts, strict=True):
            tokens = forced[row.rewritten, text]
            score = row.score if keep_scores else _length_scaled(float(tokens.mean()), sentence)
            aligned = clone(tokens, forced[_without_word(sentence), text])
            rows.append(replace(row, score=score, clone=aligned))
        results.append(replace(sentence, rows=tuple(rows)))
    return results


def _length_scaled(mean_log_prob: float, sentence: Options) -> float:
    """Mean log-probability times source length: the decoder's order, on a sentence's scale."""
    return mean_log_prob * (len(sentence.source.split()) + 1)


def _without_word(sentence: Options) -> str:
    before, after = sentence.source[: sentence.start], sentence.source[sentence.end :]
    return " ".join((before + after).split()) or "…"
