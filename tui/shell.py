"""What pages, dialogs and widgets may use of the app. They import this module, never `app.py`."""

import threading
from collections.abc import Callable
from typing import ClassVar, TypeVar, cast

from textual.app import App
from textual.content import Content
from textual.dom import DOMNode
from textual.notifications import SeverityLevel
from textual.screen import Screen

from corpusal.errors import CorpusalError
from corpusal.project import Project
from corpusal.runtime.jobs import Job
from corpusal.runtime.progress import Task

from .saved_state import SavedState
from .text import plain

AnyPage = TypeVar("AnyPage", bound=Screen[None])


class Shell(App[None]):
    """The state that all pages share. `CorpusalApp` implements the methods that need the pages."""

    POLL_SECONDS = 1.0
    PAGE_KEYS: ClassVar[dict[str, str]]  # by the page's label, in the order of the tabs

    project: Project  # always one language's view
    saved: SavedState

    def __init__(self, timeout: float) -> None:
        super().__init__()
        self.timeout = timeout  # seconds to wait for a busy database
        self.jobs: list[Job] = []
        self.tasks: list[Task] = []  # of this process, outermost first
        self.hidden_tabs: set[str] = set()  # the labels of pages that have not been used
        self.quitting = threading.Event()
        self.last_file = ""  # the file that the import dialog suggests

    @property
    def language(self) -> str | None:
        """The target language that shows. None if the project has only one."""
        return self.project.target if self.project.targets[1:] else None

    def open_whole(self) -> Project:
        """The project with no language named. It reads files, so it is for a worker's thread."""
        return Project(self.project.folder, timeout=self.timeout)

    def say(self, message: str, *, severity: SeverityLevel = "information") -> None:
        """Show a toast for long enough to read it."""
        seconds = max(self.NOTIFICATION_TIMEOUT, len(message) / 15)
        self.notify(plain(message).plain, severity=severity, timeout=seconds, markup=False)

    def show_error(self, error: CorpusalError) -> None:
        self.say(str(error), severity="error")

    async def open_project(self, project: Project) -> None:
        """Show the project's first page, and start to poll for changes."""
        raise NotImplementedError

    def open_page(
        self, kind: type[AnyPage], then: Callable[[AnyPage], None], target: str | None = None
    ) -> None:
        """Switch to the page of that class, in the language `target`, and call `then` with it."""
        raise NotImplementedError

    def action_language(self, target: str | None = None) -> None:
        """Show this page in that target language, or else in the next one."""
        raise NotImplementedError

    def action_go(self, label: str) -> None:
        """Switch to the page with that label."""
        raise NotImplementedError

    def retry_later(self, error: CorpusalError) -> None:
        """Report a busy database once, and reload the page at the next poll."""
        raise NotImplementedError

    def changed(self) -> None:
        """Reload the page now, because this process has changed the project."""
        raise NotImplementedError

    def activity(self) -> Content:
        """The task or job that is running; or else, on a wide screen, the project's name."""
        raise NotImplementedError

    def show_activity(self) -> None:
        raise NotImplementedError


def shell_of(node: DOMNode) -> Shell:
    return cast(Shell, node.app)
