"""The checks on returns, and the glossary, run on a model's translations of a test set."""

from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from corpusal.checks.problems import find_problems
from corpusal.corpus.glossary import stored_terms
from corpusal.models.records import Evaluation, FailedLine, OutputChecks, Rate
from corpusal.runtime import progress
from corpusal.store import Database, read_sql
from corpusal.text.messages import find_codes, prose
from corpusal.text.terminology import find_terms, missing_terms

# Each check's name and how its problem begins, the gravest first.
_CHECKS = {
    "placeholders": "placeholders differ",
    "links": "links differ",
    "numbers": "numbers differ",
    "glossary terms": "glossary term missing",
    "no translation": "no translation",
    "wrong language": "wrong language",
    "machine output": "machine output",
    "letters lost": "letters lost",
    "odd length": "odd length",
}
_EXAMPLES = 5


def with_checks(database: Database, evaluations: Iterable[Evaluation]) -> list[Evaluation]:
    return [
        replace(each, checks=check_output(database, each.model, each.test_set))
        for each in evaluations
    ]


def check_output(database: Database, model: int, test_set: str) -> OutputChecks | None:
    """By today's glossary. None if the model's translations of the set are not stored."""
    with database.reading() as db:
        lines = db.frame(read_sql("models/checked_output"), model=model, test_set=test_set)
        glossary = stored_terms(db)
    if lines.is_empty():
        return None
    with progress.task("Checking the translations"):
        lines = _with_problems(lines, glossary, database.settings.source, database.settings.target)
    rates, failures = {}, []
    for check, words in _CHECKS.items():
        fails = lines["problem"].str.contains(f"(?:^|; ){words}").fill_null(False)
        is_concerned = lines[check] | fails if check in lines.columns else None
        if fails.any() or (is_concerned is not None and is_concerned.any()):
            concerned = lines.height if is_concerned is None else int(is_concerned.sum())
            rates[check] = Rate(int(fails.sum()), concerned)
            failures.append(lines.filter(fails))
    failed = Rate(lines["problem"].count(), lines.height)
    return OutputChecks(failed, rates, _worst(failures))


def _with_problems(
    lines: pl.DataFrame, glossary: pl.DataFrame, source_language: str, language: str
) -> pl.DataFrame:
    """With each line's `problem`, and for some checks a column that says if they concern it."""
    sources, outputs = lines["source"], lines["hypothesis"]
    found = find_problems(sources, outputs, source_language, language)
    missing = missing_terms(glossary, sources, outputs, source_language)
    problems = []
    rows = zip(outputs, lines["reference"], found, missing, strict=True)
    for output, reference, problem, terms in rows:
        if not output:
            problem = "no translation (blank)"
        elif output == reference:  # such as a name that stays as it is
            problem = None
        lacks = f"glossary term missing: {', '.join(map(str, terms))}" if terms else None
        problems.append("; ".join(filter(None, (problem, lacks))) or None)
    kinds = [{code.kind for code in find_codes(source)} for source in sources]
    return lines.with_columns(
        pl.Series("problem", problems, pl.String),
        pl.Series("placeholders", [bool(each - {"link", "entity"}) for each in kinds]),
        pl.Series("links", ["link" in each for each in kinds]),
        pl.Series("numbers", [_has_digits(source) for source in sources]),
        pl.Series("glossary terms", [*map(bool, find_terms(glossary, sources, source_language))]),
    )


def _has_digits(source: str) -> bool:
    return any(map(str.isdecimal, prose(source)))


def _worst(failures: list[pl.DataFrame]) -> tuple[FailedLine, ...]:
    """The checks take turns, each with its lines that fail most checks, and then the shortest.

    Reports are passed on, so a line with personal data is no example.
    """
    if not failures:
        return ()
    order = -pl.col("problem").str.count_matches("; ").cast(int), pl.col("source").str.len_chars()
    ranked = pl.concat(
        lines.filter(~pl.col("is_private")).sort(*order, "position").with_row_index("turn")
        for lines in failures
    )
    ranked = ranked.sort("turn", maintain_order=True)
    chosen = ranked.filter(pl.col("position").is_first_distinct())
    rows = chosen.head(_EXAMPLES).select("position", "source", "hypothesis", "problem")
    return tuple(FailedLine(*row) for row in rows.iter_rows())
