"""Calling the project without freezing the screen, and without dying of its errors.

A method marked `@reading` or `@acting` is an `async def` that runs as a Textual worker. Inside it,
`await call(project.status)` does the slow part in a thread; all else stays on the UI's own loop.
"""

from __future__ import annotations

import asyncio
import functools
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


def spawn(
    node: DOMNode,
    work: Callable[[], Coroutine[Any, Any, None]],
    group: str,
    exclusive: bool = False,
) -> Worker[None]:
    """It is cancelled when `node` goes."""
    app = node.app

    async def until_quit() -> None:
        try:
            await work()
        except NoMatches:  # on quitting, widgets go before the workers are cancelled
            if app.is_running:
                raise

    return node.run_worker(until_quit, group=group, exclusive=exclusive)


def reading(method: Work[Node, Arguments]) -> Starter[Node, Arguments]:
    """For looking. A newer call replaces one still under way, and a busy database is retried."""

    @functools.wraps(method)
    def start(node: Node, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        app = shell_of(node)

        async def work() -> None:
            try:
                with watching(_Relay(app, says_notes=False)):
                    await method(node, *args, **kwargs)
            except BusyError as error:
                app.retry_later(error)
            except CorpusalError as error:
                app.complain(error)

        spawn(node, work, method.__name__, exclusive=True)

    return start


def acting(title: str) -> Callable[[Work[Node, Arguments]], Starter[Node, Arguments]]:
    """For changing something. `title` shows meanwhile, and afterwards the page reloads."""

    def decorate(method: Work[Node, Arguments]) -> Starter[Node, Arguments]:
        @functools.wraps(method)
        def start(node: Node, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
            app = shell_of(node)
            relay, own = _Relay(app, says_notes=True), Task(title)

            async def work() -> None:
                relay.started(own)
                app.show_activity()
                try:
                    with watching(relay):
                        await method(node, *args, **kwargs)
                except CorpusalError as error:
                    app.complain(error)
                finally:
                    relay.finished(own)
                app.changed()

            # The app owns it, so that closing a dialog does not drop the outcome.
            spawn(app, work, method.__name__)

        return start

    return decorate


class _Relay(Watcher):
    """Hands progress to the top bar and notes to toasts, and stops the work when the app quits."""

    def __init__(self, app: Shell, *, says_notes: bool) -> None:
        self._app, self._says_notes = app, says_notes

    def started(self, task: Task) -> None:
        self._app.tasks.append(task)

    def advanced(self, task: Task) -> None:
        if self._app.quitting.is_set():
            raise CancelledError("Stopped, because the app is closing.")

    def finished(self, task: Task) -> None:
        if task in self._app.tasks:
            self._app.tasks.remove(task)

    def noted(self, message: str) -> None:
        if self._says_notes:
            self._app.say(message, severity="warning")
