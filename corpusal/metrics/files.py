"""Scoring files of translations, outside any project."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from corpusal.errors import InputError
from corpusal.formats import read_lines
from corpusal.metrics import Score
from corpusal.metrics.scoring import score_translations


def score_files(
    hypotheses: Path,
    references: Sequence[Path],
    *,
    language: str,
    metrics: Iterable[str],
    baseline: Path | None = None,
    encoding: str | None = None,
) -> dict[str, Score]:
    """The text is scored as it is written, so that the scores are sacreBLEU's on the same files."""
    output = read_lines(hypotheses, encoding=encoding)

    def aligned(path: Path) -> list[str]:
        lines = read_lines(path, encoding=encoding)
        if len(lines) != len(output):
            raise InputError(
                f"it has {len(output):,} lines, but {path} has {len(lines):,}. Each needs one"
                " line a sentence, in the same order; an empty line counts.",
                hypotheses,
            )
        return lines

    return score_translations(
        output,
        [aligned(path) for path in references],
        language=language,
        metrics=metrics,
        baseline=None if baseline is None else aligned(baseline),
    )
