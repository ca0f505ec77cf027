"""Checking a project for damage, and bringing a damaged one back."""

import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from corpusal.corpus.rebuilding import mend_text, rebuild
from corpusal.corpus.upgrading import upgrade
from corpusal.errors import DamageError, ProjectError
from corpusal.project.folder import has_settings, open_folder, record_old_reports, unopened
from corpusal.runtime import interrupts, progress
from corpusal.settings import SETTINGS_FILE
from corpusal.store import Database
from corpusal.store.actions import record_action
from corpusal.store.backups import WORKSHOP, set_aside, upgrade_backups
from corpusal.store.checking import unreadable_tables, wrong_sums
from corpusal.store.locking import is_writable, take_turn
from corpusal.store.lost_files import LostFile, give_up_lost_files, list_lost_files
from corpusal.store.migrations import make_languages, migrate
from corpusal.store.salvage import Salvage, restore_from_copy, salvage
from corpusal.store.screens import current_rules
from corpusal.store.second_copy import GUARDS_SINCE, SecondCopy, all_parts
from corpusal.text.display import counted

_COPIED = {
    "action": "the history",
    "origin": "the names of added files",
    "removal": "the record of removals",
    "model": "the records of models; move their folders out of models/ before you train",
    "batch": "the records of batches",
    "purchase_order": "the vendors and prices of orders",
    "selection": "the lines of orders",
    "returned_row": "held and refused rows",
    "translation": "paid translations; import the returned files again",
    "held_out_line": "the dev and test sets",
    "sentence": "the sources of orders, and their paid translations",
}


@dataclass(frozen=True)
class Checked:
    problems: tuple[str, ...]  # none if the project is sound
    sentences: int | None = None  # None where the database cannot tell
    orders: int | None = None
    paid_translations: int | None = None
    add_again: tuple[LostFile, ...] = ()  # since an earlier recovery

    @property
    def is_sound(self) -> bool:
        return not self.problems


@dataclass(frozen=True)
class Recovered:
    before: Checked  # if it is sound, nothing was done
    after: Checked
    kept_aside: Path | None = None  # the folder that has the damaged files
    lost: tuple[str, ...] = ()  # besides the text of `after.add_again`


def check(database: Database) -> Checked:
    try:
        with database.reading() as db:
            copy = SecondCopy(database.folder)
            if unreadable := unreadable_tables(db):
                tables = [f"The table {table} cannot be read." for table in unreadable]
                return Checked((*tables, *copy.faults(None)))
            if problems := wrong_sums(db):
                return Checked((*problems, *copy.faults(None)))
            query = """
                SELECT
                    (SELECT count(*) FROM private.sentence),
                    (SELECT count(*) FROM every.translation WHERE copies = 0)
            """
            ((sentences, paid),) = db.rows(query)
            orders = sum(own.value("SELECT count(*) FROM orders") for own in db.languages())
            if database.log.exists():
                progress.note(f"Some work is only in {database.log}: back that file up too.")
            return Checked(tuple(copy.faults(db)), sentences, orders, paid, (*list_lost_files(db),))
    except DamageError as error:
        return Checked((error.cause,))


def check_folder(folder: Path) -> Checked:
    """As `check`, but a project that does not open is a result too."""
    try:
        return check(open_folder(folder, None))
    except DamageError as error:
        return Checked((error.cause,))


def recover(folder: Path, *, without_lost_files: bool = False) -> Recovered:
    recovered = _recover(folder)
    if without_lost_files and recovered.after.add_again:
        with open_folder(folder, None).writing() as db:
            give_up_lost_files(db)
        return replace(recovered, after=replace(recovered.after, add_again=()))
    return recovered


def _recover(folder: Path) -> Recovered:
    """The project is not touched until its replacement is complete, so a kill does no harm."""
    before = check_folder(folder)
    if before.is_sound:
        return Recovered(before, before)
    if not is_writable(folder):
        raise ProjectError(f"{folder} is read-only. Copy the project, and recover the copy.")
    if not has_settings(folder):
        _restore_settings(folder)
        return replace(_recover(folder), before=before)
    database = unopened(folder, None)
    if _mend_copy_alone(database, before):
        return Recovered(before, check_folder(folder))
    with take_turn(folder, write=True, timeout=None):
        aside, workshop = set_aside(database), folder / WORKSHOP
        try:
            with progress.without_notes(), interrupts.tracking_commits():
                new, format, lost = _build(database, aside)
        except BaseException:
            shutil.rmtree(aside, ignore_errors=True)
            shutil.rmtree(workshop, ignore_errors=True)
            raise
        with interrupts.postponed():
            for log in folder.glob(f"{database.log.name}*"):
                log.unlink()
            new.path.replace(database.path)
            interrupts.note_commit("the recovered database")
            shutil.rmtree(workshop)
    shutil.rmtree(folder / "cache", ignore_errors=True)
    record_old_reports(database, format)
    after = check_folder(folder)  # opening makes the second copy anew
    if aside.is_dir() and not any(aside.iterdir()):
        aside.rmdir()
    return Recovered(before, after, aside if aside.is_dir() else None, tuple(lost))


def _restore_settings(folder: Path) -> None:
    if not (copied := SecondCopy(folder).folder / SETTINGS_FILE).is_file():
        raise ProjectError(
            f"There is no copy of {SETTINGS_FILE}. Write {folder / SETTINGS_FILE} with the"
            ' languages, as in source = "en" and target = "es" on two lines, and run `corpusal'
            " recover` again. Orders keep their own prices."
        )
    shutil.copyfile(copied, folder / SETTINGS_FILE)
    progress.note(f"{SETTINGS_FILE} is as it was at the last action. Look at any later changes.")


def _mend_copy_alone(database: Database, checked: Checked) -> bool:
    """If only files of the second copy are unreadable, the database is left as it is."""
    if checked.sentences is None:
        return False
    with database.reading():
        if tuple(SecondCopy(database.folder).faults(None)) != checked.problems:
            return False
    with database.writing(copy_anew=True):
        return True


def _build(damaged: Database, aside: Path) -> tuple[Database, int, list[str]]:
    """A new database in the workshop, the format that it was saved from, and what it lacks."""
    folder, copy = damaged.folder, SecondCopy(damaged.folder)
    shutil.rmtree(folder / WORKSHOP, ignore_errors=True)
    (folder / WORKSHOP).mkdir()
    shutil.copyfile(folder / SETTINGS_FILE, folder / WORKSHOP / SETTINGS_FILE)
    new = Database(folder / WORKSHOP, damaged.common_settings)
    further = damaged.settings.targets[1:]
    new.second_copy = None
    sources = [aside / damaged.path.name, *upgrade_backups(folder)]
    with new.connect(write=True, create=True, files=True) as db:
        confirmed = copy.index(None)
        saved = salvage(db, sources, confirmed.format if confirmed else None, further)
    index = copy.index(saved.version)
    if unlisted := {*saved.further, *(index.further if index else ())} - {*further}:
        raise ProjectError(
            f"The project has work in {', '.join(sorted(unlisted))} too. List that under target in"
            f" {SETTINGS_FILE}, after the language that the project began with, and try again."
        )
    if saved.source is None and index is None:
        raise ProjectError(
            f"Nothing can be read of {damaged.path}, and {copy.folder} has no second copy. Put a"
            " backup or a snapshot in that file's place."
        )
    if copy.faults(None):
        shutil.copytree(copy.folder, aside / copy.folder.name)

    lacking = saved.incomplete & {part.name for part in all_parts(further)}
    # The copy can go in only once the tables have its format; and `upgrade` needs whole facts.
    with new.writing() as db:
        if index is not None and index.format <= saved.format:
            lacking = restore_from_copy(db, copy, index, saved)
        mend_text(db, saved.incomplete)
    upgrade(new)
    with new.writing() as db:
        if len(db.session.further) < len(further):  # they are later than the source
            make_languages(db, further)
            migrate(db)
        if index is not None and index.format > saved.format:
            lacking = restore_from_copy(db, copy, index, saved)
            mend_text(db, saved.incomplete)
        others = rebuild(db, saved.incomplete, damaged.settings, current_rules(damaged))
        record_action(db, "recover", f"the damaged files are in {aside.relative_to(folder)}")
        # Later than any index, pending or not, so that the whole copy is written again.
        version = max(saved.version or 0, confirmed.version if confirmed else 0) + 2
        db.run("UPDATE private.project SET copy_version = $version", version=version)
    lost = _describe_losses(saved, saved.source != sources[0] or saved.is_behind, lacking, others)
    has_exclusions = index is not None and index.format >= GUARDS_SINCE
    if "sentence" in saved.incomplete and not has_exclusions:
        lost.append("any exclusions of the lost sentences; make them again before you select")
    return new, saved.format, [*_set_own_history_aside(saved, aside), *lost]


def _set_own_history_aside(saved: Salvage, aside: Path) -> list[str]:
    lost = []
    if saved.own_orders:
        orders = ", ".join(saved.own_orders)
        lost.append(f"orders that only the other database has, and that may be owed: {orders}")
    if saved.own_rows:
        path = aside / "returned-rows.jsonl"
        lines = (f"{json.dumps(row, ensure_ascii=False)}\n" for row in saved.own_rows)
        path.write_text("".join(lines), encoding="utf-8")
        lost.append(
            f"{counted(len(saved.own_rows), 'returned row')} that only the other database has. They"
            f" are in {path}: `corpusal import` takes those of this project's orders, and"
            " `corpusal add labeled` the rest"
        )
    lost += [f"what only the other database did: {action}" for action in saved.own_actions]
    return lost


def _describe_losses(
    saved: Salvage, is_older: bool, lacking: set[str], others: list[str]
) -> list[str]:
    lacking = {table.partition("@")[0] for table in lacking}
    ledger = [f"some or all of {what}" for table, what in _COPIED.items() if table in lacking]
    rest = "masks, aims, scores, embeddings, simulations, rankings and records of training"
    if saved.source is None:
        return [*ledger, f"any {rest}"]
    if is_older:
        others = [f"any {rest} that are later than {saved.source.name}", *others]
    if "sentence" in saved.incomplete:
        others = ["any masks of the sentences that could not be read", *others]
    return ledger + others
