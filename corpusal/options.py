"""The options of the jobs, and of `add`, `export` and `import`. Each is declared here once.

The API, the CLI and the TUI read them. A field's name is the keyword in Python and, with hyphens,
the flag. Its type chooses the kind of flag and of form field.
"""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from datetime import date, datetime
from functools import wraps
from inspect import signature
from pathlib import Path
from types import NoneType
from typing import (
    Annotated,
    Any,
    Concatenate,
    Literal,
    ParamSpec,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
)

from corpusal.errors import UsageError
from corpusal.settings import Amount

AnyPath = str | os.PathLike[str]
Kind = Literal["switch", "whole", "path", "settings", "names", "text"]

Fields = ParamSpec("Fields")
Owner = TypeVar("Owner")
Given = TypeVar("Given")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Option:
    label: str  # beside its field in the TUI
    help: str
    flag: str = ""  # where it is not the field's name
    metavar: str | None = None
    unset: str = ""  # what happens if it is not given
    least: int = 1  # of a whole number
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Declared:
    """An option, with what its field says of it."""

    name: str
    kind: Kind
    default: Any
    option: Option

    @property
    def flag(self) -> str:
        negation = "no-" if self.default is True else ""
        return self.option.flag or f"--{negation}{self.name.replace('_', '-')}"


def declared(options: type["Options"]) -> tuple[Declared, ...]:
    hints = get_type_hints(options, include_extras=True)
    return tuple(
        Declared(field.name, _kind(annotated[0]), field.default, annotated[1])
        for field in fields(options)
        if get_origin(hints[field.name]) is Annotated and (annotated := get_args(hints[field.name]))
    )


def _kind(annotation: Any) -> Kind:
    members = set(get_args(annotation) or [annotation]) - {NoneType}
    kinds: list[tuple[set[Any], Kind]] = [
        ({bool}, "switch"),
        ({int}, "whole"),
        (set(get_args(AnyPath)), "path"),
        ({Mapping[str, Any]}, "settings"),
        ({Sequence[str]}, "names"),
    ]
    return next((kind for types, kind in kinds if members == types), "text")


def takes(
    options: Callable[Fields, Given],
) -> Callable[[Callable[[Owner, Given], Result]], Callable[Concatenate[Owner, Fields], Result]]:
    """Give a method that takes one object of `options` the signature of that class instead."""

    def decorate(method: Callable[[Owner, Given], Result]) -> Any:
        @wraps(method)
        def spread(self: Owner, /, *args: Fields.args, **kwargs: Fields.kwargs) -> Result:
            return method(self, options(*args, **kwargs))

        own, keywords = signature(method), signature(options).parameters.values()
        parameters = [own.parameters["self"], *keywords]
        spread.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
        return spread

    return decorate


def split_names(names: str | Sequence[Any] | None) -> list[Any]:
    """Values given one by one, or in a string with commas between them."""
    if isinstance(names, str):
        return [name.strip() for name in names.split(",") if name.strip()]
    return list(names or ())


@dataclass(frozen=True)
class Options:
    def __post_init__(self) -> None:
        for each in declared(type(self)):
            value, rule = getattr(self, each.name), each.option
            if each.kind == "whole" and value is not None and not _is_whole(value, rule.least):
                raise UsageError(
                    f"{each.flag} must be a whole number from {rule.least} up, not {value!r}."
                )
            if rule.choices and value not in rule.choices:
                raise UsageError(f"{each.flag} is {' or '.join(rule.choices)}, not {value!r}.")


def _is_whole(value: Any, least: int) -> bool:
    return not isinstance(value, str) and least <= value < 2**63 and value == int(value)


Words = Annotated[int | None, Option("Words", "Budget in billed source words.")]
Sentences = Annotated[int | None, Option("Sentences", "Budget in sentences.")]
Money = Annotated[Amount | None, Option("Money", "Budget as a sum of money.", metavar="SUM")]
Vendor = Annotated[str | None, Option("Vendor", "Who will translate the batch.")]
Rate = Annotated[
    Amount | None, Option("Rate", "Price of a word in this batch.", unset="from corpusal.toml")
]
Where = Annotated[
    str | None,
    Option("Only where", "Only rows of `sentences` that meet this condition.", metavar="SQL"),
]
Seed = Annotated[int, Option("Seed", "Seed of anything random.", least=0)]
Like = Annotated[
    AnyPath | None,
    Option("Text like", "Aim at this sample, in place of the project's aim.", metavar="FILE"),
]
Aiming = Annotated[
    bool, Option("Aim", "With no aim, the whole pool is taken to be what you want translated.")
]
Shortlist = Annotated[
    int | None, Option("Shortlist", "Score only the best N by a cheap strategy.", metavar="N")
]
NearCopies = Annotated[
    bool, Option("Near-copies too", "Also buy text that differs only in numbers, case or marks.")
]
Preset = Annotated[
    str | None,
    Option(
        "Preset",
        "The model's size: tiny (minutes on a CPU), small, or paper (GPUs).",
        unset="to fit the data and the hardware",
    ),
]
TestSets = Annotated[
    Sequence[str] | None,
    Option("Test sets", "A test or dev set to score on.", "--test-set", "NAME", "all test sets"),
]
Cluster = Annotated[
    str | None, Option("Cluster", "Run models on this Dask scheduler.", metavar="ADDRESS")
]


@dataclass(frozen=True)
class ChoiceOptions(Options):
    """How to choose sentences, apart from how many. A batch keeps these, for its refills."""

    strategy: Annotated[
        str | None,
        Option("Strategy", "See `corpusal strategies`.", unset="from corpusal.toml: coverage"),
    ] = None
    _: KW_ONLY
    options: Annotated[
        Mapping[str, Any] | None,
        Option("Settings", "A setting of the strategy, such as k=2.", "--set", "KEY=VALUE"),
    ] = None
    where: Where = None
    like: Like = None
    aim: Aiming = True
    shortlist: Shortlist = None
    shortlist_by: Annotated[
        str, Option("Shortlist by", "The cheap strategy that makes the shortlist.", metavar="NAME")
    ] = "coverage"
    near_copies: NearCopies = False
    seed: Seed = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.like is not None and not self.aim:
            raise UsageError("Give either --like or --no-aim.")


@dataclass(frozen=True, kw_only=True)
class ScoreOptions(ChoiceOptions):
    cluster: Cluster = None


@dataclass(frozen=True, kw_only=True)
class PurchaseOptions(ScoreOptions):
    words: Words = None
    sentences: Sentences = None
    money: Money = None
    vendor: Vendor = None
    rate: Rate = None


@dataclass(frozen=True, kw_only=True)
class PlanOptions(Options):
    words: Words = None
    money: Money = None
    vendor: Vendor = None
    rate: Rate = None
    where: Where = None
    like: Like = None
    aim: Aiming = True
    metric: Annotated[
        str | None, Option("Metric", "The one to forecast.", unset="from corpusal.toml: bleu")
    ] = None


@dataclass(frozen=True, kw_only=True)
class SelectOptions(PurchaseOptions):
    purpose: Annotated[
        str,
        Option(
            "For",
            "training, or test for a random test set that is never trained on.",
            "--for",
            choices=("training", "test"),
        ),
    ] = "training"
    name: Annotated[str | None, Option("Test set", "The name of that test set.")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.purpose == "training" and self.name is not None:
            raise UsageError("--name is the name of a test set; it goes with --for test.")
        is_biased = self.strategy not in (None, "random") or self.like or self.shortlist
        if self.purpose == "test" and is_biased:
            raise UsageError("A test set is drawn at random: a strategy would bias it.")


@dataclass(frozen=True, kw_only=True)
class SelectAllOptions(SelectOptions):
    same: Annotated[
        bool, Option("Same sentences", "With several languages: buy the same sentences in all.")
    ] = False


@dataclass(frozen=True, kw_only=True)
class IterateOptions(PurchaseOptions):
    preset: Preset = None


@dataclass(frozen=True, kw_only=True)
class TrainOptions(Options):
    preset: Preset = None
    reverse: Annotated[
        bool, Option("Also the way back", "Also train the reverse model, which rttl needs.")
    ] = False
    base: Annotated[
        bool, Option("Untrained base", "Take the engine's pretrained model as it is.")
    ] = False
    seed: Seed = 1
    cluster: Cluster = None


@dataclass(frozen=True)
class SimulateOptions(Options):
    strategies: Annotated[
        str | Sequence[str],
        Option("Strategies", "With commas between; settings after colons, as in dwds:k=2."),
    ] = "random,coverage"
    _: KW_ONLY
    words: Annotated[int | None, Option("Words", "Words to buy each round.")] = None
    sentences: Annotated[int | None, Option("Sentences", "Or sentences.")] = None
    rounds: Annotated[
        int | None, Option("Rounds", "How many batches each strategy buys.", unset="5")
    ] = None
    seeds: Annotated[int, Option("Seeds", "Runs of each strategy. Curves show their mean.")] = 1
    train: Annotated[
        bool, Option("Train models", "Without models, curves show coverage only; no torch.")
    ] = True
    preset: Preset = None
    ceiling: Annotated[
        bool, Option("Also train on all", "Also train once on everything, as the upper bound.")
    ] = False
    name: Annotated[str | None, Option("Name", "What to call the simulation.", unset="sim1…")] = (
        None
    )
    like: Like = None
    aim: Aiming = True
    shortlist: Shortlist = None
    near_copies: NearCopies = False
    until_empty: Annotated[bool, Option("Until empty", "Buy until the pool is empty.")] = False
    random_to: Annotated[
        str | Sequence[float] | None,
        Option(
            "Random to",
            "Let random buy on, to these multiples of the others' total.",
            metavar="1.33,2",
        ),
    ] = None
    first_seed: Annotated[int, Option("First seed", "The others count up from it.", least=0)] = 1
    test_sets: TestSets = None
    bpe_from_all: Annotated[
        bool, Option("BPE from all", "Learn the BPE from hidden references too, as the paper does.")
    ] = False
    keep_scores: Annotated[
        bool, Option("Keep all scores", "Store the whole pool's scores, not only the picks'.")
    ] = False
    cluster: Cluster = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.words is None) == (self.sentences is None):
            raise UsageError("Give one budget for each round: --words N or --sentences N.")
        if self.until_empty and self.rounds is not None:
            raise UsageError("Give either --rounds or --until-empty.")
        if not self.train and (self.preset or self.bpe_from_all):
            raise UsageError("--preset and --bpe-from-all do not go with --no-train.")


@dataclass(frozen=True)
class FileOptions(Options):
    """One bilingual file, or a source file and the file of its translations."""

    path: AnyPath
    target_path: AnyPath | None = None
    _: KW_ONLY
    layout: Any = None  # a `Layout`

    @property
    def paths(self) -> tuple[Path, Path | None]:
        second = None if self.target_path is None else Path(self.target_path).expanduser()
        return Path(self.path).expanduser(), second


@dataclass(frozen=True, kw_only=True)
class LabeledOptions(FileOptions):
    replaces: Annotated[
        AnyPath | None,
        Option(
            "Replaces",
            "The file of which this is a new version, if it had another path.",
            metavar="OLD",
        ),
    ] = None
    keep_old: Annotated[bool, Option("Keep old", "Do not replace an earlier version.")] = False


@dataclass(frozen=True, kw_only=True)
class PoolOptions(LabeledOptions):
    split_sentences: Annotated[bool, Option("Split", "Lines are paragraphs: segment them.")] = False
    check_language: Annotated[
        bool, Option("Check language", "Identify every line's language, not only suspects'.")
    ] = False
    hide_translations: Annotated[
        bool, Option("Hide translations", "Keep the file's translations for simulations only.")
    ] = False


@dataclass(frozen=True, kw_only=True)
class SetOptions(FileOptions):
    name: Annotated[str | None, Option("Name", "What to call the set.")] = None


Size = Annotated[int | float | str, Option("Size", "Lines, or a share of all.", metavar="N|P%")]


@dataclass(frozen=True, kw_only=True)
class CorpusOptions(FileOptions):
    labeled: Size = "10%"
    pool: Annotated[
        int | float | str | None, Option("Pool", "Likewise.", metavar="N|P%", unset="the rest")
    ] = None
    dev: Size = "0"
    test: Size = "0"
    seed: Seed = 0


Force = Annotated[bool, Option("Replace", "Replace a file that is not as corpusal wrote it.")]


@dataclass(frozen=True)
class ExportOptions(Options):
    path: AnyPath
    _: KW_ONLY
    batch: Annotated[
        int | str | Iterable[int] | None,
        Option("Batch", "A number, or 1-3, or 1,4.", unset="the latest"),
    ] = None
    labeled: Annotated[bool, Option("Labeled", "Write the pairs to train on.")] = False
    since: Annotated[
        int | datetime | str | None, Option("Since", "From this batch or date (UTC) on.")
    ] = None
    experiment: Annotated[str, Option("Arm", "An arm of a simulation, in place of live.")] = "live"
    vendor: Annotated[str | None, Option("Vendor", "Only this vendor's share.")] = None
    order: Annotated[str | int | None, Option("Order", "Only this order.")] = None
    due: Annotated[
        date | str | None, Option("Due", "When it is due: 2027-01-31.", metavar="DATE")
    ] = None
    instructions: Annotated[
        str | None, Option("Instructions", "For the translator; exports carry them.")
    ] = None
    pending_only: Annotated[
        bool, Option("Pending", "Only what has not come back.", "--pending")
    ] = False
    bare: Annotated[bool, Option("Bare", "No notes, documents, matches or terms.")] = False
    with_metadata: Annotated[bool, Option("Metadata", "Add rank, score …")] = False
    with_context: Annotated[bool, Option("Context", "Add neighbouring text.")] = False
    with_draft: Annotated[bool, Option("Draft", "Add the model's draft.")] = False
    drafts: Annotated[
        AnyPath | None, Option("Drafts", "Add your own system's drafts instead.", metavar="FILE")
    ] = None
    for_drafts: Annotated[
        bool, Option("For drafts", "Write your system's input, and mark nothing as sent.")
    ] = False
    with_held_out: Annotated[
        bool, Option("Held out", "With --labeled: the dev and test sets too, a file each.")
    ] = False
    format: Annotated[
        str | None,
        Option("Format", "Such as xliff2; for a trainer, hf, chat or prompt-completion."),
    ] = None
    force: Force = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.batch is not None:
            object.__setattr__(self, "batch", _batch_numbers(self.batch))
        if self.order is not None and (self.batch or self.since) is not None:
            raise UsageError("An order is of one batch: give --order without --batch or --since.")

    @property
    def batches(self) -> list[int] | None:
        return None if self.batch is None else _batch_numbers(self.batch)


def _batch_numbers(given: int | str | Iterable[int]) -> list[int]:
    if not isinstance(given, str):
        return [given] if isinstance(given, int) else [*given]
    numbers: list[int] = []
    for part in given.split(","):
        span = re.fullmatch(r"\s*(\d{1,6})\s*(?:(?:-|\.\.)\s*(\d{1,6})\s*)?", part)
        if span is None or int(span[2] or span[1]) < int(span[1]):
            raise UsageError(f"--batch takes a number, or 1-3, or 1,4; not {given!r}.")
        numbers += range(int(span[1]), int(span[2] or span[1]) + 1)
    return numbers


@dataclass(frozen=True, kw_only=True)
class ImportOptions(FileOptions):
    dry_run: Annotated[bool, Option("Dry run", "Report, and change nothing.")] = False
    queries: Annotated[
        AnyPath | None, Option("Queries", "Write the doubtful rows to this table, to send back.")
    ] = None
    strict: Annotated[bool, Option("Strict", "Skip doubtful rows, and hold none.")] = False
    accept_copies: Annotated[bool, Option("Copies", "Take targets that equal their source.")] = (
        False
    )
    accept_doubtful: Annotated[
        bool, Option("Doubtful", "Take rows that fail a check, and hold none.")
    ] = False
    order: Annotated[str | int | None, Option("Order", "Its order, if the file does not say.")] = (
        None
    )
    batch: Annotated[int | None, Option("Batch", "Take only this batch's sentences.")] = None
    vendor: Annotated[str | None, Option("Vendor", "Who translated the file.")] = None
    force: Force = False


JOB_OPTIONS: Mapping[str, type[Options]] = {
    "select": SelectOptions,
    "iterate": IterateOptions,
    "simulate": SimulateOptions,
    "score": ScoreOptions,
    "train": TrainOptions,
    "evaluate": Options,
}
