"""`Project`. Most parts are imported inside the methods, so that opening a project stays quick."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack

from corpusal.corpus import browsing, flags, history, removal
from corpusal.corpus.targets import add_language
from corpusal.errors import UsageError
from corpusal.ledger import batches, orders
from corpusal.oov import stored_rankings
from corpusal.options import (
    AnyPath,
    ChoiceOptions,
    CorpusOptions,
    ExportOptions,
    FileOptions,
    ImportOptions,
    IterateOptions,
    LabeledOptions,
    PlanOptions,
    PoolOptions,
    ScoreOptions,
    SelectAllOptions,
    SelectOptions,
    SetOptions,
    SimulateOptions,
    TrainOptions,
    split_names,
    takes,
)
from corpusal.planning.status import list_languages, status
from corpusal.project.folder import create_folder, find_folder, open_folder
from corpusal.project.jobs import Jobs
from corpusal.project.pages import PageReads
from corpusal.runtime import trust
from corpusal.settings import Amount, Settings, parse_amount, parse_sum, parse_targets
from corpusal.store import LIVE, Database, copies, queries
from corpusal.store.experiments import ExperimentInfo, list_experiments
from corpusal.store.models import ModelInfo, list_models

if TYPE_CHECKING:
    import threading
    from datetime import date

    import polars as pl

    from corpusal.corpus import records
    from corpusal.corpus.parts import Share
    from corpusal.corpus.records import Addition, Batch
    from corpusal.formats import Layout
    from corpusal.models.records import CheckedModel, Evaluation, Round, Simulation
    from corpusal.oov import records as oov
    from corpusal.project.repair import Checked, Recovered
    from corpusal.runtime.jobs import Job
    from corpusal.store.aims import AimInfo
    from corpusal.store.embeddings import Embeddings


class RowFilter(TypedDict, total=False):
    """Which returned rows are meant. `where` is a condition on the view `returns`."""

    order: str | int | None
    batch: int | None
    vendor: str | None
    where: str | None
    status: str | None


class Project(PageReads):
    """A folder with `corpusal.toml` and `corpusal.duckdb`. It holds nothing open between calls.

    Where a number or name may be left out, it is the latest batch that was not cancelled, the model
    in use, or the latest simulation. `cluster` is the address of a Dask scheduler to work on.
    A file is replaced only if it is byte for byte what corpusal wrote there, or with `force`.
    """

    def __init__(
        self, folder: AnyPath = ".", *, target: str | None = None, timeout: float | None = None
    ) -> None:
        """`target` is the language to work on, in a project that has several.

        `timeout` is how many seconds a call waits for other processes; None has no limit.
        """
        self.folder = _path(folder).resolve()
        self._project = open_folder(self.folder, timeout)
        if target is not None:
            self._project = self._project.in_language(target)

    def __repr__(self) -> str:
        target = f", target={self.target!r}" if self.settings.several and self.target else ""
        return f"{type(self).__name__}({str(self.folder)!r}{target})"

    @property
    def settings(self) -> Settings:
        return self._project.settings

    @property
    def _database(self) -> Database:
        """For what needs one language. What does not, uses `_project` or `_any_language`."""
        if self._project.is_joint:
            raise UsageError(
                f"The project translates into {', '.join(self.targets)}, and this works on one of"
                f" them. Name it before the command, as in `corpusal --target {self.targets[-1]}`,"
                f' or in Python as Project(folder, target="{self.targets[-1]}").'
            )
        return self._project

    @property
    def _any_language(self) -> Database:
        return self._project.in_language(self.settings.target)

    @property
    def _jobs(self) -> Jobs:
        return Jobs(self, self._project)

    @classmethod
    def find(
        cls, start: AnyPath = ".", *, target: str | None = None, timeout: float | None = None
    ) -> Self:
        """Open the project in `start`, or in its nearest parent that is one."""
        return cls(find_folder(_path(start).resolve()), target=target, timeout=timeout)

    @classmethod
    def create(
        cls,
        folder: AnyPath,
        *,
        source: str,
        target: str | Sequence[str],
        rate: Amount | None = None,
        budget: Amount | None = None,
        currency: str = "",
    ) -> Self:
        """Make a project. `rate` is the price of a word; `budget` caps all batches together.

        `target` may be several languages, in a list or with commas between.
        """
        rate = None if rate is None else parse_amount(rate, "The rate")
        budget = None if budget is None else parse_sum(budget, "The budget")
        prices: dict[str, Any] = {"rate": rate, "budget": budget, "currency": currency}
        create_folder(_path(folder).resolve(), Settings(source, **parse_targets(target), **prices))
        return cls(folder)

    @property
    def is_trusted(self) -> bool:
        return trust.is_trusted(self.folder)

    def blocked_commands(self) -> list[str]:
        """What the project would run once it is trusted; nothing if it is."""
        from corpusal.selection.stored_models import blocked_commands

        commands = (each for own in self._project.languages() for each in blocked_commands(own))
        return list(dict.fromkeys(commands))

    def trust(self, *, revoke: bool = False) -> None:
        """Let the project run the programs that its settings and models name, or no longer."""
        (trust.distrust if revoke else trust.trust)(self.folder)

    def status(self) -> records.Status:
        return status(self._database)

    def snapshot(self, path: AnyPath, *, force: bool = False) -> Path:
        """Write a copy of the database that other programs may keep open."""
        copies.snapshot(self._project, _path(path), force)
        return _path(path)

    def check(self) -> Checked:
        """Read all that is stored, and verify the ledger's sums and the n-gram counts."""
        from corpusal.project.repair import check

        return check(self._project)

    @classmethod
    def recover(cls, folder: AnyPath = ".", *, without_lost_files: bool = False) -> Recovered:
        """Bring back a project that is damaged, even one that does not open.

        `without_lost_files` gives up the files that are to be added again, so that work can go on.
        """
        from corpusal.project.repair import recover

        return recover(_path(folder).resolve(), without_lost_files=without_lost_files)

    # Several target languages

    @property
    def targets(self) -> tuple[str, ...]:
        return self.settings.targets

    @property
    def target(self) -> str | None:
        """None if the project has several, and none was named."""
        return None if self._project.is_joint else self.settings.target

    def in_language(self, target: str) -> Self:
        """The project as one language sees it, where every method works as with a single one."""
        view = copy.copy(self)
        view._project = self._project.in_language(target)
        return view

    def add_language(
        self, target: str, *, rate: Amount | None = None, weight: Amount | None = None
    ) -> None:
        """`weight` multiplies the language's gains when one budget is split."""
        add_language(self._project, target, rate, weight)

    def languages(self) -> list[records.Language]:
        return list_languages(self._project)

    @takes(SelectAllOptions)
    def select_all(self, options: SelectAllOptions) -> records.Split:
        """Spend one budget where it gains most, and open a batch for each language."""
        from corpusal.planning.splitting import select_all

        return select_all(self._project, options)

    @takes(PlanOptions)
    def plan_all(self, options: PlanOptions) -> records.Split:
        """How `select_all` would split the budget. Nothing is bought."""
        from corpusal.planning.splitting import plan_all

        return plan_all(self._project, options)

    @takes(ExportOptions)
    def export_all(self, options: ExportOptions) -> dict[str, records.Exported]:
        """`export` for each language, to such as batch-1.de.xlsx: by default its open batch."""
        from corpusal.ledger.routing import exports_by_language

        exports = exports_by_language(self._project, options)
        return {code: self.in_language(code).export(**vars(own)) for code, own in exports.items()}

    # Text. Each `add_` method takes one bilingual file, or a source file and its target file.

    @takes(PoolOptions)
    def add_pool(self, options: PoolOptions) -> Addition:
        """Add text to choose from: a file, a folder or a glob.

        A bilingual file's translations become labeled text; those of `target_path` stay hidden.
        A new version of a file replaces the old one, which `replaces` names if its path differs.
        """
        return self._add("pool", options)

    @takes(LabeledOptions)
    def add_labeled(self, options: LabeledOptions) -> Addition:
        """Add translations that you already own."""
        return self._add("labeled", options)

    @takes(SetOptions)
    def add_dev(self, options: SetOptions) -> Addition:
        return self._add("dev", options)

    @takes(SetOptions)
    def add_test(self, options: SetOptions) -> Addition:
        return self._add("test", options)

    @takes(CorpusOptions)
    def add_corpus(self, options: CorpusOptions) -> Addition:
        """Split one parallel corpus. Sizes are lines or shares; the pool defaults to the rest."""
        return self._add("corpus", options)

    def add_glossary(self, path: AnyPath, *, layout: Layout | None = None) -> Addition:
        """Add terms and their translations, from a table or a TBX file."""
        from corpusal.corpus.glossary import add_glossary

        return add_glossary(self._project, _path(path), _layout(layout))

    def holdout(
        self, *, dev: Share = 0, test: Share = 0, seed: int = 0
    ) -> list[records.HeldOutSet]:
        """Take dev and test sets out of the labeled pairs."""
        from corpusal.corpus.holdout import hold_out

        return hold_out(self._database, dev, test, seed)

    def exclude(self, where: str, *, reason: str = "excluded by hand") -> int:
        """Flag the rows of `sentences` that meet an SQL condition, and refill drafts."""
        from corpusal.ledger.rejecting import exclude

        return exclude(self._project, where, reason)

    def restore(self, where: str) -> int:
        """Clear the flags of the rows of `sentences` that meet an SQL condition."""
        return flags.restore(self._project, where)

    def set_personal(self, origin: AnyPath, personal: bool = True) -> int:
        """Say whether a file is about people. Returns how many sentences that holds or frees."""
        from corpusal.ledger.rejecting import set_personal

        return set_personal(self._project, str(origin), personal=personal)

    def mask(self, where: str = "true", *, model: str | None = None) -> int:
        """Offer private sentences with placeholders for their values. Returns how many.

        `model` is a named-entity model's folder or name on Hugging Face, to find further names.
        """
        from corpusal.corpus.masking import mask

        return mask(self._project, where, model)

    def remove(self, origin: AnyPath, *, with_translations: bool = False) -> int:
        """Delete a file's text for good. Returns how many sentences went."""
        return removal.remove(self._project, str(origin), with_translations=with_translations)

    def removals(self) -> list[records.Removal]:
        """Oldest first, each with what still holds its text."""
        with self._project.reading() as db:
            return removal.list_removals(db)

    def history(self) -> list[records.Action]:
        with self._project.reading() as db:
            return history.list_actions(db)

    def undo(self, action: int | None = None) -> records.Action:
        """Revert an add or a holdout, by default the latest; or an import, by its id."""
        return history.undo(self._project, action)

    # Looking

    def sql(
        self,
        query: str,
        parameters: queries.Parameters = None,
        *,
        limit: int | None = None,
        cancel: threading.Event | None = None,
    ) -> pl.DataFrame:
        """Run one read-only statement. Setting `cancel` from another thread stops it."""
        with self._project.reading() as db:
            return queries.run_query(db, query, parameters, limit=limit, cancel=cancel)

    def export_query(
        self,
        query: str,
        path: AnyPath,
        *,
        cancel: threading.Event | None = None,
        force: bool = False,
    ) -> int:
        """Write a query's rows as TSV, CSV, XLSX, JSONL or Parquet. Returns how many."""
        return browsing.export_query(self._project, query, _path(path), cancel, force)

    def views(self) -> dict[str, list[str]]:
        """The public SQL views, each with its columns."""
        with self._project.reading() as db:
            return queries.public_views(db)

    # Choosing. The keywords of `score`, `select` and other jobs are declared in corpusal.options.

    def aim(
        self,
        files: AnyPath | Sequence[AnyPath] = (),
        *,
        where: str | None = None,
        topics: Iterable[int] = (),
        origins: str | None = None,
        labeled: bool = False,
        pool: bool = False,
    ) -> AimInfo:
        """Store what purchases aim at: sample files, a condition on `sentences`, topics, files of
        the pool ("70% ui/*, 30% help"), text like the labeled text, or the pool as it is."""
        from corpusal.planning.aiming import set_aim

        return set_aim(
            self._any_language, _paths(files), where, list(topics), origins, labeled, pool
        )

    def clear_aim(self) -> AimInfo:
        """Go back to the dev sets, or to the pool as it is."""
        from corpusal.planning.aiming import clear_aim

        return clear_aim(self._any_language)

    def topics(self, *, batch: int | None = None) -> list[records.Topic]:
        """What the pool holds, beside the labeled text, the aim and a batch."""
        from corpusal.planning.aiming import list_topics

        return list_topics(self._any_language, batch)

    @takes(ChoiceOptions)
    def aim_question(self, options: ChoiceOptions) -> str | None:
        """Why a batch with these options cannot be chosen until the aim is set; None if it can."""
        from corpusal.ledger.question import question_before
        from corpusal.selection.requirements import make_request

        return question_before(self._any_language, make_request(options, self._any_language))

    def pool_files(self, *, batch: int | None = None) -> list[records.PoolFile]:
        """Each file of the pool: its share translated, its cost to finish, its part in a batch."""
        from corpusal.planning.aiming import list_files

        return list_files(self._any_language, batch)

    def strategies(self) -> list[records.StrategyInfo]:
        """Every strategy, with what it lacks to run on this project now."""
        from corpusal.models.readiness import describe_strategies

        return describe_strategies(self._any_language)

    @takes(ScoreOptions)
    def score(self, options: ScoreOptions) -> records.Scored:
        """Score the pool and store the scores, without buying anything."""
        from corpusal.ledger.scoring import score

        return score(self._database, options)

    def import_scores(
        self, strategy: str, path: AnyPath, *, layout: Layout | None = None
    ) -> records.Scored:
        """Store a table of `id` and `score` under a name that `select` then takes as a strategy."""
        from corpusal.ledger.scoring import import_scores

        return import_scores(self._database, strategy, _path(path), _layout(layout))

    @takes(PlanOptions)
    def plan(self, options: PlanOptions) -> records.Plan:
        """What each further tenth of the budget would bring. Nothing is bought."""
        from corpusal.planning.plans import plan

        return plan(self._database, options)

    def plot_plan(self, plan: records.Plan, path: AnyPath, *, force: bool = False) -> Path:
        """Write it as .png, .svg or .pdf."""
        from corpusal.reports.plan_plot import write_plot
        from corpusal.store.outputs import OutputGuard

        write_plot(plan, _path(path), OutputGuard(self._database, force, contents=()))
        return _path(path)

    @takes(SelectOptions)
    def select(self, options: SelectOptions) -> Batch:
        """Open a batch within one budget: `words`, `sentences` or `money`."""
        from corpusal.ledger.buying import select

        return select(self._database, options)

    # Batches

    def batches(self, *, experiment: str = LIVE) -> list[Batch]:
        with self._database.reading() as db:
            return batches.list_batches(db, experiment)

    def batch(self, number: int | None = None, *, experiment: str = LIVE) -> Batch:
        with self._database.reading() as db:
            return batches.find_batch(db, number, experiment)

    def selections(
        self,
        batch: int | None = None,
        *,
        experiment: str = LIVE,
        limit: int | None = None,
        offset: int = 0,
        with_matches: bool = True,
    ) -> pl.DataFrame:
        """A batch's sentences in the order of picking, with why each was chosen.

        `with_matches` works out the match of each pending sentence for which none is stored.
        """
        with self._database.reading() as db:
            found = batches.find_batch(db, batch, experiment)
            return batches.selections(db, found, limit, offset, with_matches=with_matches)

    def outgoing(self, batch: int | None = None) -> pl.DataFrame:
        """Each row that an export would send, with its note, document, match, terms and context."""
        from corpusal.ledger.preview import outgoing

        return outgoing(self._database, batch)

    def make_up(self, batch: int | None = None, *, experiment: str = LIVE) -> records.MakeUp:
        """A batch's words by origin and by topic."""
        from corpusal.planning.aiming import make_up

        return make_up(self._database, batch, experiment)

    def reject(
        self, batch: int, ids: Iterable[int] = (), *, where: str | None = None, refill: bool = True
    ) -> Batch:
        """Strike sentences out, by id or by a condition on `sentences`, and fill the batch up."""
        from corpusal.ledger.rejecting import reject

        return reject(self._database, batch, [int(id) for id in ids], where, refill=refill)

    def cancel(self, batch: int, *, vendor: str | None = None) -> Batch:
        """Return what is still out, or one vendor's part of it, to the pool."""
        return orders.cancel_batch(self._database, batch, vendor)

    def split_batch(
        self,
        batch: int,
        vendors: Mapping[str, Amount | None],
        *,
        shares: Sequence[float] | None = None,
    ) -> list[records.Order]:
        """Share a batch's words out between vendors, given with their rates; by default evenly."""
        from corpusal.ledger.vendors import split_batch

        return split_batch(self._database, batch, vendors, shares)

    def invoice(self, batch: int | None = None) -> list[records.Order]:
        """A batch's orders, each with the words quoted and the words accepted."""
        with self._database.reading() as db:
            return orders.list_orders(db, batches.find_batch(db, batch).batch)

    def fill(
        self,
        path: AnyPath,
        *,
        batch: int | None = None,
        format: str | None = None,
        force: bool = False,
    ) -> records.Exported:
        """Write the file that a translator would return, from the pool's hidden references."""
        from corpusal.ledger.filling import fill

        return fill(self._database, batch, _path(path), format, force)

    # Orders. One is named by its reference, such as ORD7-9F2C, or by its number.

    def orders(self) -> list[records.Order]:
        with self._project.reading() as db:
            languages = db.languages() if db.is_joint else [db]
            return [order for own in languages for order in orders.list_orders(own)]

    def order(self, order: str | int) -> records.Order:
        with self._project.reading() as db:
            return orders.find_order(db, order)

    def update_order(
        self,
        order: str | int,
        *,
        due: date | str | None = None,
        vendor_reference: str | None = None,
        invoiced: Amount | None = None,
        instructions: str | None = None,
        rate: Amount | None = None,
    ) -> records.Order:
        """Set what is given. An empty string clears it. `rate` is for an order that has none."""
        details = {"due": due, "vendor_reference": vendor_reference, "invoiced": invoiced}
        details |= {"instructions": instructions}
        return orders.update_order(orders.view_of_order(self._project, order), order, details, rate)

    def rename_currency(self, name: str) -> None:
        """Correct the currency's name, on the orders and in the settings. No sum changes."""
        from corpusal.store.currency import rename_currency

        rename_currency(self._project, name)

    def cancel_order(self, order: str | int) -> records.Order:
        """Return what is still out to the pool. What comes back after this is held."""
        return orders.cancel_order(orders.view_of_order(self._project, order), order)

    @takes(ExportOptions)
    def export(self, options: ExportOptions) -> records.Exported:
        """Write batches, which marks them as sent, or with `labeled` the pairs to train on."""
        from corpusal.ledger.exporting import export

        drafter = _optional(options.drafts) or (self.translate if options.with_draft else None)
        return export(self._database, options, drafter)

    def spending(self, by: str = "batch") -> pl.DataFrame:
        """Accepted words and their cost by `batch`, `vendor` or `period`, which is the month."""
        from corpusal.ledger.spending import spending_by

        with self._database.reading() as db:
            return spending_by(db, by)

    # Returns

    @takes(ImportOptions)
    def import_translations(self, options: ImportOptions) -> records.Imported:
        """Take a returned file back. Of several languages, the file or its order says which."""
        from corpusal.ledger.returns import import_file

        return import_file(self._project, options)

    def enter_translations(
        self, translations: Mapping[int, str], *, vendor: str | None = None
    ) -> records.Imported:
        """Give or correct translations directly, by sentence id."""
        from corpusal.ledger.returns import enter_translations

        return enter_translations(self._database, translations, vendor)

    def returns(self, ids: Iterable[int] = (), **which: Unpack[RowFilter]) -> pl.DataFrame:
        """Rows of the view `returns`: by sentence id, or as `RowFilter` says."""
        from corpusal.ledger.review import RowChoice, list_rows

        with self._database.reading() as db:
            return list_rows(db, RowChoice([*map(int, ids)], **which))

    def accept(
        self, ids: Iterable[int] = (), *, over_budget: bool = False, **which: Unpack[RowFilter]
    ) -> records.Reviewed:
        """Bill held rows, and train on them. With no argument, all of them."""
        from corpusal.ledger.review import RowChoice, accept

        return accept(self._database, RowChoice([*map(int, ids)], **which), over_budget=over_budget)

    def refuse(self, ids: Iterable[int] = (), **which: Unpack[RowFilter]) -> records.Reviewed:
        """Turn held rows down; or accepted ones, by sentence id or with `status="accepted"`."""
        from corpusal.ledger.review import RowChoice, refuse

        return refuse(self._database, RowChoice([*map(int, ids)], **which))

    # Models

    @takes(TrainOptions)
    def train(self, options: TrainOptions) -> ModelInfo:
        """Train on the labeled pairs, or go on with an interrupted training, and use the model."""
        from corpusal.models.live import train

        return train(self._database, options)

    @takes(IterateOptions)
    def iterate(self, options: IterateOptions) -> Round:
        """Train unless L is empty or unchanged, evaluate, and `select` with these arguments."""
        from corpusal.models.iteration import iterate

        return iterate(self._database, options)

    def evaluate(
        self,
        model: int | None = None,
        *,
        experiment: str | None = None,
        test_sets: Sequence[str] | None = None,
        baseline: int | None = None,
        cluster: str | None = None,
    ) -> list[Evaluation]:
        """Score one model, or every model of an `experiment` (`live`, a simulation or an arm).

        `test_sets` may name dev sets too; the default is every test set. With a `baseline` model,
        each score has the p-value of its difference from that model's.
        """
        from corpusal.models.evaluation import evaluate_models

        names = split_names(test_sets)
        return evaluate_models(self._database, model, experiment, names, baseline, cluster)

    def evaluate_hypotheses(
        self,
        path: AnyPath,
        *,
        test_set: str | None = None,
        system: str = "outside",
        baseline: int | None = None,
    ) -> Evaluation:
        """Score a test set's translations made elsewhere, as a point on the curve of `system`."""
        from corpusal.models.outside import evaluate_file

        return evaluate_file(self._database, _path(path), test_set, system, baseline)

    def evaluate_scores(
        self,
        path: AnyPath,
        *,
        metric: str,
        lower_is_better: bool | None = None,
        test_set: str | None = None,
        model: int | None = None,
        system: str | None = None,
        hypotheses: AnyPath | None = None,
        baseline: int | None = None,
    ) -> Evaluation:
        """Record a file with a score for each sentence of a test set.

        They are of `model`, by default the one in use; or of an outside `system`, if that is named,
        its `hypotheses` are given, or the project has no model.
        """
        from corpusal.models.outside import ScoreFile, evaluate_file, evaluate_scores

        scores = ScoreFile(_path(path), metric, lower_is_better)
        if model is not None and (system or hypotheses):
            raise UsageError("The scores are either of a --model or of an outside --system.")
        if model is None and (system or hypotheses or not any(m.in_use for m in self.models())):
            file, name = _optional(hypotheses), system or "outside"
            return evaluate_file(self._database, file, test_set, name, baseline, scores)
        return evaluate_scores(self._database, scores, model, test_set, baseline)

    def translate(
        self, sources: Iterable[str], *, model: int | None = None, cluster: str | None = None
    ) -> list[str]:
        from corpusal.models.translating import translate

        return translate(self._database, sources, model, cluster)

    def translate_file(
        self,
        path: AnyPath,
        output: AnyPath | None = None,
        *,
        model: int | None = None,
        oov_expert: bool = False,
        identity: bool = True,
        encoding: str | None = None,
        cluster: str | None = None,
        force: bool = False,
    ) -> list[str]:
        """Line by line. `output` is written whole or not at all."""
        from corpusal.models.translating import translate_file

        if not identity and not oov_expert:
            raise UsageError("--no-identity goes with --oov-expert.")
        method = partial(self.oov_translate, identity=identity) if oov_expert else self.translate
        translator = partial(method, model=model, cluster=cluster)
        return translate_file(
            self._database, _path(path), _optional(output), encoding, translator, force
        )

    def models(self, *, experiment: str | None = LIVE) -> list[ModelInfo]:
        """The models of `live`, of a simulation or of an arm; with None, of all."""
        with self._database.reading() as db:
            return list_models(db, experiment)

    def use_model(self, model: int) -> ModelInfo:
        """Translate and select with this model, until another is trained."""
        from corpusal.models.live import use_model

        return use_model(self._database, model)

    def export_model(
        self, folder: AnyPath, *, model: int | None = None, reverse: bool = False
    ) -> Path:
        """Copy a model, or its reverse, to where its toolkit can use it without corpusal."""
        from corpusal.engines import export_model
        from corpusal.selection.stored_models import open_stored

        export_model(open_stored(self._database, model, reverse=reverse), _path(folder))
        return _path(folder)

    # Simulations

    @takes(SimulateOptions)
    def simulate(self, options: SimulateOptions) -> Simulation:
        """Compare strategies over rounds of purchases from hidden references.

        The same call again resumes; with more rounds, strategies or seeds it adds them.
        """
        from corpusal.simulation.rounds import simulate

        return simulate(self._database, options)

    def simulations(self) -> list[Simulation]:
        """Oldest first."""
        from corpusal.simulation.experiments import describe_simulations

        with self._database.reading() as db:
            return describe_simulations(db)

    def experiments(self) -> list[ExperimentInfo]:
        """`live`, and each arm of each simulation."""
        with self._database.reading() as db:
            return list_experiments(db)

    def delete_experiment(self, name: str) -> list[ExperimentInfo]:
        """Delete a simulation, or one of its arms. Returns the arms that went."""
        from corpusal.simulation.experiments import delete

        return delete(self._database, name)

    def curves(self, name: str | None = None) -> pl.DataFrame:
        """Each metric by test set, strategy and iteration: its mean over seeds, and interval."""
        from corpusal.reports.reporting import curves

        return curves(self._database, name)

    def summary(self, name: str | None = None, *, against: str = "random") -> pl.DataFrame:
        """Each strategy's mean over the rounds, and the words that it saves `against` another."""
        from corpusal.reports.reporting import summary

        return summary(self._database, name, against)

    def output_checks(
        self, name: str | None = None, *, test_set: str | None = None
    ) -> list[CheckedModel]:
        """What the checks on returns find in the translations of each curve's last model."""
        from corpusal.reports.reporting import output_checks

        return output_checks(self._database, name, test_set)

    def report(
        self,
        name: str | None = None,
        *,
        folder: AnyPath | None = None,
        against: str = "random",
        force: bool = False,
    ) -> Path:
        """Write the HTML page, with pictures and tables beside it, by default in `reports/NAME`."""
        from corpusal.reports.reporting import write_languages, write_report

        if self._project.is_joint and name in (None, LIVE):
            return write_languages(self._project, _optional(folder), force)
        return write_report(self._database, name, _optional(folder), force, against)

    # Embeddings

    def embed(
        self, embedding: str = "bow", *, model: AnyPath | None = None, cluster: str | None = None
    ) -> Embeddings:
        """Embed L and U now, rather than at the next `select`. `embedding` is bow, ce or pe.

        `model` is a file of word vectors for bow; else a folder, or a name on the Hugging Face hub.
        """
        from corpusal.selection.stored_vectors import embed_project

        return embed_project(self._database, embedding, _name(model), cluster)

    def embeddings(self) -> list[Embeddings]:
        from corpusal.store.embeddings import list_embeddings

        return list_embeddings(self._project)

    def delete_embeddings(self, embedder: str) -> None:
        """Delete an embedder's vectors and the neighbours found with them. Its model stays."""
        from corpusal.store.embeddings import VectorStore

        VectorStore(self._project, embedder).delete()

    def train_mlm(
        self,
        files: AnyPath | Sequence[AnyPath] = (),
        *,
        preset: str = "small",
        options: Mapping[str, Any] | None = None,
        start: AnyPath | None = None,
        output: AnyPath | None = None,
        layout: Layout | None = None,
        cluster: str | None = None,
    ) -> Path:
        """Train a masked language model on L, U and `files`, and return its folder.

        `options` override the preset. Unless `output` is given, it becomes the default of ss-ce.
        """
        from corpusal.models.encoders import EncoderOptions, train_own_masked_lm

        asked = EncoderOptions(preset, options or {}, _name(start), _optional(output), cluster)
        return train_own_masked_lm(self._database, _paths(files), _layout(layout), asked)

    def train_paraphrase(
        self,
        pairs: AnyPath | None = None,
        second: AnyPath | None = None,
        *,
        from_labeled: bool = False,
        preset: str = "small",
        options: Mapping[str, Any] | None = None,
        start: AnyPath | None = None,
        output: AnyPath | None = None,
        layout: Layout | None = None,
        cluster: str | None = None,
    ) -> Path:
        """Tune the model of ss-ce, or `start`, on paraphrases, and return its folder.

        They are a table `pairs`, the aligned files `pairs` and `second`, or back-translations of
        L. Unless `output` is given, the model becomes the default of ss-pe.
        """
        from corpusal.models.encoders import EncoderOptions, train_own_paraphrase

        if from_labeled == (pairs is not None):
            raise UsageError("Give either a file of paraphrases or --from-labeled.")
        asked = EncoderOptions(preset, options or {}, _name(start), _optional(output), cluster)
        files = None if pairs is None else (_path(pairs), _optional(second))
        return train_own_paraphrase(self._database, files, _layout(layout), asked)

    # Jobs. An `action` is one of score, select, train, evaluate, iterate and simulate.

    def run_job(self, action: str, /, **arguments: Any) -> Any:
        """Call that method here and return its result, while others can watch or cancel it."""
        return self._jobs.run(self._jobs.create(action, arguments, self._database.settings))

    def start_job(self, action: str, /, **arguments: Any) -> Job:
        """Call that method in a process of its own, which outlives this one."""
        return self._jobs.launch(self._jobs.create(action, arguments, self._database.settings))

    def resume_job(self, number: int, *, detach: bool = True) -> Job:
        """Run a failed, cancelled or dead job again. It does not repeat what it had finished."""
        return self._jobs.resume(number, detach=detach)

    def cancel_job(self, number: int) -> Job:
        """Ask a job to stop. Its state is `cancelling` until it has."""
        return self._jobs.board.cancel(number)

    def jobs(self) -> list[Job]:
        """Oldest first."""
        return self._jobs.board.all()

    def job(self, number: int) -> Job:
        return self._jobs.board.get(number)

    def job_log(self, number: int) -> str:
        return self._jobs.board.log(number)

    def job_curves(self, number: int) -> pl.DataFrame:
        """The `value` of each `figure`, such as the loss, as each `task` had `done` more."""
        import polars as pl

        schema = {"task": pl.String, "done": pl.Float64, "figure": pl.String, "value": pl.Float64}
        return pl.DataFrame(self._jobs.board.curves(number), schema=schema)

    # The expert. A word is unknown to the model in use, or to the labeled text if there is none.

    def oov_words(self) -> pl.DataFrame:
        """The pool's unknown words, commonest first: `word`, `count` and an `example`."""
        from corpusal.models import expert

        return expert.unknown_words(self._database)

    def oov_candidates(self, sentence: str, *, translate: bool = False) -> list[oov.Candidate]:
        """Each unknown word itself and its replacements. Only `translate` needs a model."""
        from corpusal.models import expert

        return expert.candidates(self._database, sentence, translate=translate)

    def oov_sample(
        self,
        *,
        sentences: int = 80,
        purpose: str = "training",
        seed: int = 0,
        cluster: str | None = None,
    ) -> oov.RankingBatch:
        """Draw pool sentences and translations to rank. `purpose="test"` compares the systems."""
        from corpusal.models import expert

        return expert.sample(self._database, sentences, purpose, seed, cluster)

    def oov_batches(self) -> list[oov.RankingBatch]:
        with self._database.reading() as db:
            return stored_rankings.list_batches(db)

    def oov_tasks(
        self, batch: int | None = None, *, ranker: str | None = None
    ) -> list[oov.RankingTask]:
        """The sentences of a batch, by default the latest, with the ranks that `ranker` gave."""
        with self._database.reading() as db:
            return stored_rankings.read_tasks(db, batch, ranker)

    def oov_rank(self, ranks: Mapping[int, int | None], *, ranker: str) -> None:
        """Save ranks by translation id: 1 (best) to 4, 5 to discard, or None to take one back."""
        stored_rankings.save_ranks(self._database, ranks, ranker)

    def oov_export(
        self,
        path: AnyPath,
        *,
        batch: int | None = None,
        ranker: str | None = None,
        force: bool = False,
    ) -> Path:
        """Write a batch as a table for ranking elsewhere."""
        from corpusal.oov.exchange import export_batch

        return export_batch(self._database, _path(path), batch, ranker, force)

    def oov_import(
        self, path: AnyPath, *, ranker: str | None = None, layout: Layout | None = None
    ) -> oov.ImportedRankings:
        """Take the ranks of such a table, matched by id."""
        from corpusal.oov.exchange import import_rankings

        return import_rankings(self._database, _path(path), ranker, _layout(layout))

    def oov_train(self, *, cluster: str | None = None) -> oov.Weights:
        """Fit the expert's weights to the rankings and the model in use."""
        from corpusal.models import expert

        return expert.train(self._database, cluster)

    def oov_weights(self) -> list[oov.Weights]:
        """Each round's, a simulation's before people's. The last are in use."""
        with self._database.reading() as db:
            return stored_rankings.list_weights(db)

    def oov_evaluate(self, *, cluster: str | None = None) -> oov.ExpertEvaluation:
        """Compare the expert with the baselines by people's rankings."""
        from corpusal.models import expert

        return expert.evaluate(self._database, cluster)

    def oov_simulate(
        self,
        *,
        rounds: int = 6,
        sentences: int = 80,
        test: int = 500,
        seed: int = 0,
        cluster: str | None = None,
    ) -> oov.ExpertSimulation:
        """Tune on `rounds` batches and test on `test` sentences, with references as the ranker."""
        from corpusal.models import expert

        return expert.simulate(self._database, rounds, sentences, test, seed, cluster)

    def oov_translate(
        self,
        sources: Iterable[str],
        *,
        identity: bool = True,
        model: int | None = None,
        cluster: str | None = None,
    ) -> list[str]:
        """As `translate`, but with the expert. `identity=False` never keeps a replaceable word."""
        from corpusal.models import expert

        return expert.translate(self._database, sources, identity, model, cluster)

    def _add(self, role: str, options: FileOptions) -> Addition:
        from corpusal.corpus.adding import add_text

        return add_text(self._project, role, options)


def _path(path: AnyPath) -> Path:
    return Path(path).expanduser()


def _paths(paths: AnyPath | Sequence[AnyPath]) -> list[Path]:
    return [_path(paths)] if isinstance(paths, str | os.PathLike) else [*map(_path, paths)]


def _optional(path: AnyPath | None) -> Path | None:
    return None if path is None else _path(path)


def _name(model: AnyPath | None) -> str | None:
    return None if model is None else str(model)


def _layout(layout: Layout | None) -> Layout:
    from corpusal.formats import Layout

    return layout or Layout()
