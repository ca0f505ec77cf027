"""Writing the HTML report, with a question before somebody's work is replaced."""

from textual.screen import Screen

from corpusal.errors import OverwriteError

from ..shell import shell_of
from ..tasks import call
from ..text import plain
from .confirm import ConfirmDialog


async def write_report(page: Screen[None], name: str = "live") -> None:
    """The report on the real batches covers all languages. A simulation is of one."""
    shell = shell_of(page)
    project = await call(shell.open_whole) if name == "live" else shell.project

    def write(force: bool = True) -> str:
        return f"Wrote {project.report(name, force=force)}"

    try:
        shell.say(await call(write, force=False))
    except OverwriteError as error:
        if not page.is_active:  # nothing may open over another dialog
            raise
        question = plain(f"{error.path} exists, and may hold somebody's work.")
        shell.push_screen(ConfirmDialog("Replace the report?", question, "Replace", write))
