"""Calling the project from workers, so that the screen stays live and errors become toasts.

A method marked `@read_worker` or `@action_worker` is an `async def` that runs as a Textual worker.
Inside it, `await call(project.status)` does the slow part in a thread; all else stays on the UI's
own loop.
"""

from __future__ import annotations

import asyncio
import functools
import threading
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, TypeVar

from textual.css.query import NoMatches
from textual.dom import DOMNode
from textual.worker import Worker

from corpusal.errors import BusyError, CancelledError, CorpusalError
from corpusal.runtime.progress import Task, Watcher, watching

from .shell import Shell, shell_of

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Node = TypeVar("Node", bound=DOMNode)
Work = Callable[Concatenate[Node, Arguments], Awaitable[None]]
Starter = Callable[Concatenate[Node, Arguments], None]


async def call(
    function: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Run a method of the project in a thread. Whatever it raises arrives as a `CorpusalError`."""
    try:
        return await asyncio.to_thread(function, *args, **kwargs)
    except CorpusalError:
        raise
    except Exception as error:
        raise CorpusalError(f"Unexpected {type(error).__name__}: {error}") from error


class OneAtATime:
    """For a `@read_worker`'s slow reads, whose threads cannot be called off and would pile up.

    A call waits for the one before it, and is dropped if a newer one comes meanwhile.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._newest: object = None

    async def call(
        self,
        function: Callable[Arguments, Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        def run() -> Result:
            with self._lock:
                if self._newest is not run:
                    raise CancelledError("A newer read has taken this one's place.")
                return function(*args, **kwargs)

        self._newest = run
        return await call(run)


def spawn(
    node: DOMNode,
    work: Callable[[], Coroutine[Any, Any, None]],
    group: str,
    exclusive: bool = False,
) -> Worker[None]:
    """Run `work` as a worker, which is cancelled when `node` is removed."""
    app = node.app

    async def until_quit() -> None:
        try:
            await work()
        except NoMatches:  # on quitting, widgets go before the workers are cancelled
            if app.is_running:
                raise

    return node.run_worker(until_quit, group=group, exclusive=exclusive)


def read_worker(method: Work[Node, Arguments]) -> Starter[Node, Arguments]:
    """For reads. A newer call cancels one still running, and a busy database is retried."""

    @functools.wraps(method)
    def start(node: Node, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        app = shell_of(node)

        async def work() -> None:
            try:
                with watching(_ProgressRelay(app, shows_notes=False)):
                    await method(node, *args, **kwargs)
            except BusyError as error:
                app.retry_later(error)
            except CorpusalError as error:
                app.show_error(error)

        spawn(node, work, method.__name__, exclusive=True)

    return start


def action_worker(title: str) -> Callable[[Work[Node, Arguments]], Starter[Node, Arguments]]:
    """For writes. The top bar shows `title` meanwhile, and afterwards the page reloads."""

    def decorate(method: Work[Node, Arguments]) -> Starter[Node, Arguments]:
        @functools.wraps(method)
        def start(node: Node, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
            app = shell_of(node)
            relay, own = _ProgressRelay(app, shows_notes=True), Task(title)

            async def work() -> None:
                relay.started(own)
                app.show_activity()
                try:
                    with watching(relay):
                        await method(node, *args, **kwargs)
                except CorpusalError as error:
                    app.show_error(error)
                finally:
                    relay.finished(own)
                app.changed()

            # The app owns it, so that closing a dialog does not drop the outcome.
            spawn(app, work, method.__name__)

        return start

    return decorate


class _ProgressRelay(Watcher):
    """Hands progress to the top bar and notes to toasts, and stops the work when the app quits."""

    def __init__(self, app: Shell, *, shows_notes: bool) -> None:
        self._app, self._shows_notes = app, shows_notes

    def started(self, task: Task) -> None:
        self._app.tasks.append(task)

    def advanced(self, task: Task) -> None:
        if self._app.quitting.is_set():
            raise CancelledError("Stopped, because the app is closing.")

    def finished(self, task: Task) -> None:
        if task in self._app.tasks:
            self._app.tasks.remove(task)

    def noted(self, message: str) -> None:
        if self._shows_notes:
            self._app.say(message, severity="warning")
