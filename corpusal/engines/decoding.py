"""Running a model over many sentences, shard by shard, on the workers."""

from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from math import ceil

import polars as pl

from corpusal.engines import uncertainty
from corpusal.engines.base import Translator
from corpusal.engines.models import Model
from corpusal.errors import EngineError, UsageError
from corpusal.runtime.executor import Executor
from corpusal.runtime.progress import note, task

Texts = Sequence[str] | pl.Series

# Shards depend on the input alone, so that batches, and so scores, are the same on any workers.
_SHARDS_WANTED = 8
_SMALLEST_SHARD, _LARGEST_SHARD = 128, 2048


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
    call = partial(_apply, function)
    with task(title, len(columns[0]), "sentences") as work, ExitStack() as stack:
        # A server does its own computing, and its limit on requests is for all of them together.
        shards: Iterator[pl.DataFrame] = map(call, _shards(columns))
        if not model.engine.addresses():
            shards = stack.enter_context(closing(executor.map(call, _shards(columns), pulse=work)))
        for shard in shards:
            too_long += int(shard["too_long"].sum()) if "too_long" in shard else 0
            work.advance(shard.height)
            yield shard.with_row_index("row", offset=done)
            done += shard.height
    if too_long:
        note(
            f"Too long for the model, and read only in part: {too_long:,} of {done:,} sentences."
            " Split them, or train with a higher max_length under [engine]."
        )


def _shards(columns: Sequence[Texts]) -> Iterator[list[list[str]]]:
    rows = len(columns[0])
    size = min(max(ceil(rows / _SHARDS_WANTED), _SMALLEST_SHARD), _LARGEST_SHARD)
    for start in range(0, rows, size):
        yield [list(column[start : start + size]) for column in columns]


def _apply(function: Callable[..., pl.DataFrame], shard: list[list[str]]) -> pl.DataFrame:
    return function(*shard)


def _translate_shard(model: Model, sources: list[str]) -> pl.DataFrame:
    translator = model.translator()
    return _table(translator, sources, translator.texts(sources))


def _score_shard(
    model: Model, reverse: Model | None, names: tuple[str, ...], sources: list[str]
) -> pl.DataFrame:
    translator = model.translator()
    n_best = uncertainty.N_BEST if "nse" in names else 1
    decoded = translator.translate(sources, n_best=n_best, attention="cs" in names)
    # The hypothesis and its lc must be the same whether or not nse is asked for.
    is_apart = "nse" in names and "nse" in model.engine.costly_scores
    best = [each[0] for each in (translator.translate(sources) if is_apart else decoded)]
    texts = [hypothesis.text for hypothesis in best]
    table = _table(translator, sources, texts)
    attention = (each.attention for each in best if each.attention is not None)
    lazy = {
        "lc": map(uncertainty.least_confidence, best),
        "nse": map(uncertainty.n_best_sequence_entropy, decoded),
        "cs": map(uncertainty.coverage_sampling, attention),
    }
    table = table.hstack([_column(model, n, lazy[n], len(sources)) for n in names if n in lazy])
    if reverse and "rttl" in names:
        return table.hstack(_round_trip_shard(reverse, sources, texts))
    return table


def _round_trip_shard(reverse: Model, sources: list[str], hypotheses: list[str]) -> pl.DataFrame:
    forced = reverse.translator().force_score(hypotheses, sources)
    values = map(uncertainty.round_trip_likelihood, forced)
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
