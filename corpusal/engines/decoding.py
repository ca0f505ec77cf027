"""Running a model over many sentences, shard by shard, on the workers."""

from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from math import ceil

import polars as pl

from corpusal.engines import uncertainty
from corpusal.engines.base import BatchScorer, Translator
from corpusal.engines.batching import counting_sentences
from corpusal.engines.models import Model
from corpusal.errors import EngineError, UsageError
from corpusal.runtime.executor import Executor
from corpusal.runtime.progress import note, task

Texts = Sequence[str] | pl.Series

# Shards depend on the input and the GPUs' memory alone, so that batches, and so scores, are the
# same on any number of workers.
_SHARDS_WANTED = 8
_SMALL_SHARD, _LARGEST_SHARD = 128, 2048
# A GPU's shards start at that largest size, and may grow by as much for every 8 GiB that it has.
_GPU_STEP, _LARGEST_GPU_SHARD = 8 << 30, 32_768
# While one of two workers on a GPU turns text into ids and back, the other keeps the GPU busy.
_WORKERS_A_GPU = 2


def translate(model: Model, sources: Texts, executor: Executor) -> list[str]:
    """The best translation of each source. A blank line stays blank."""
    shards = _run("Translating", model, partial(_translate_shard, model), executor, sources)
    texts = (text for shard in shards for text in shard["hypothesis"])
    return [text if source.strip() else "" for text, source in zip(texts, sources, strict=True)]


def score_uncertainty(
    model: Model,
    sources: Texts,
    executor: Executor,
    *,
    reverse: Model | None = None,
    scores: Collection[str] | None = None,
) -> Generator[pl.DataFrame, None, None]:
    """Decode each source once, and give its best hypothesis and scores, shard by shard in order.

    The columns are `row` (the position in `sources`), `hypothesis`, `too_long` and one for each
    of `scores`. The default is all that the engine can give, with `rttl` if there is a `reverse`.
    """
    if scores is None:
        scores = [*model.engine.scores, *(["rttl"] if reverse else [])]
    if unknown := set(scores) - set(uncertainty.SCORES):
        raise UsageError(f"No such score: {', '.join(sorted(unknown))}.")
    if "rttl" in scores and reverse is None:
        raise EngineError("rttl needs a reverse model, trained on the flipped pairs.")
    if lacking := set(scores) - {*model.engine.scores, "rttl"}:
        model.engine.check_scores(lacking)
    names = tuple(name for name in uncertainty.SCORES if name in scores)
    return _run("Scoring", model, partial(_score_shard, model, reverse, names), executor, sources)


def score_round_trip(
    reverse: Model, sources: Texts, hypotheses: Texts, executor: Executor
) -> Generator[pl.DataFrame, None, None]:
    """`row` and `rttl`, shard by shard, from hypotheses that an earlier pass gave."""
    if len(sources) != len(hypotheses):
        raise UsageError(f"There are {len(hypotheses)} hypotheses for {len(sources)} sources.")
    return _run(
        "Scoring", reverse, partial(_round_trip_shard, reverse), executor, sources, hypotheses
    )


def _run(
    title: str,
    model: Model,
    function: Callable[..., pl.DataFrame],
    executor: Executor,
    *columns: Texts,
) -> Generator[pl.DataFrame, None, None]:
    done = too_long = 0
    size, sharing = _plan_shards(len(columns[0]), model, executor)
    given = _shards(columns, size)
    with task(title, len(columns[0]), "sentences") as work, ExitStack() as stack:
        # A server does its own computing, and its limit on requests is for all of them together.
        shards: Iterator[pl.DataFrame] = (function(*shard) for shard in given)
        if not model.engine.addresses():
            call = partial(_apply, title, function)
            results = executor.map(call, given, sharing=sharing, pulse=work)
            shards = stack.enter_context(closing(results))
        for shard in shards:
            too_long += int(shard["too_long"].sum()) if "too_long" in shard else 0
            work.advance(max(done + shard.height - work.done, 0))  # what no batch has reported
            yield shard.with_row_index("row", offset=done)
            done += shard.height
    if too_long:
        note(
            f"Too long for the model, and read only in part: {too_long:,} of {done:,} sentences."
            " Split them, or train with a higher max_length under [engine]."
        )


def _plan_shards(rows: int, model: Model, executor: Executor) -> tuple[int, int]:
    """The sentences of a shard, and how many shards one GPU works on at once."""
    room, even = executor.room, ceil(rows / _SHARDS_WANTED)
    need = model.engine.decoding_memory(model.folder, room.memory) if room.memory else None
    if need is None:
        # Of equal size: with 128 and 22 sentences, one worker would wait for the other.
        shards = min(ceil(rows / _SMALL_SHARD), _SHARDS_WANTED)
        return min(ceil(rows / shards), _LARGEST_SHARD) if rows else 1, 1
    largest = min(_LARGEST_SHARD * ceil(room.memory / _GPU_STEP), _LARGEST_GPU_SHARD)
    size = min(max(even, _LARGEST_SHARD), largest)
    # Only a long job is worth the seconds that a second worker takes to start.
    is_long = rows > size * _WORKERS_A_GPU * executor.workers
    return size, min(room.sharing(need), _WORKERS_A_GPU) if is_long else 1


def _shards(columns: Sequence[Texts], size: int) -> Iterator[list[list[str]]]:
    for start in range(0, len(columns[0]), size):
        yield [list(column[start : start + size]) for column in columns]


def _apply(
    title: str, function: Callable[..., pl.DataFrame], shard: list[list[str]]
) -> pl.DataFrame:
    with counting_sentences(title, len(shard[0])):
        return function(*shard)


def _translate_shard(model: Model, sources: list[str]) -> pl.DataFrame:
    translator = model.translator()
    return _table(translator, sources, translator.texts(sources))


def _score_shard(
    model: Model, reverse: Model | None, names: tuple[str, ...], sources: list[str]
) -> pl.DataFrame:
    translator = model.translator()
    scores: Mapping[str, Iterable[float]]
    if isinstance(translator, BatchScorer):
        texts, scores = translator.uncertainties(sources, names)
    else:
        texts, scores = _uncertainties(model, sources, names)
    table = _table(translator, sources, texts)
    table = table.hstack([_column(model, n, scores[n], len(sources)) for n in names if n in scores])
    if reverse and "rttl" in names:
        return table.hstack(_round_trip_shard(reverse, sources, texts))
    return table


def _uncertainties(
    model: Model, sources: list[str], names: tuple[str, ...]
) -> tuple[list[str], Mapping[str, Iterable[float]]]:
    """Sentence by sentence, from the hypotheses. A score is worked out only if it is read."""
    translator = model.translator()
    n_best = uncertainty.N_BEST if "nse" in names else 1
    decoded = translator.translate(sources, n_best=n_best, attention="cs" in names)
    # The hypothesis and its lc must be the same whether or not nse is asked for.
    is_apart = "nse" in names and "nse" in model.engine.costly_scores
    best = [each[0] for each in (translator.translate(sources) if is_apart else decoded)]
    attention = (each.attention for each in best if each.attention is not None)
    return [hypothesis.text for hypothesis in best], {
        "lc": map(uncertainty.least_confidence, best),
        "nse": map(uncertainty.n_best_sequence_entropy, decoded),
        "cs": map(uncertainty.coverage_sampling, attention),
    }


def _round_trip_shard(reverse: Model, sources: list[str], hypotheses: list[str]) -> pl.DataFrame:
    translator = reverse.translator()
    values: Iterable[float]
    if isinstance(translator, BatchScorer):
        values = translator.round_trip_likelihoods(hypotheses, sources)
    else:
        values = map(uncertainty.round_trip_likelihood, translator.force_score(hypotheses, sources))
    return _column(reverse, "rttl", values, len(sources)).to_frame()


def _column(model: Model, name: str, values: Iterable[float], rows: int) -> pl.Series:
    column = pl.Series(name, [value or 0.0 for value in values], pl.Float64)  # never −0
    if len(column) != rows or not column.is_finite().all():
        raise EngineError(
            f"The model {model.folder} did not give a finite {name} for every sentence. If its"
            " training diverged, lower learning_rate under [engine] and train again."
        )
    return column


def _table(translator: Translator, sources: list[str], texts: list[str]) -> pl.DataFrame:
    if len(texts) != len(sources):
        raise EngineError(f"The engine gave {len(texts)} translations for {len(sources)} sources.")
    return pl.DataFrame({"hypothesis": texts, "too_long": translator.too_long(sources)})
