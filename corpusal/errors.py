"""The errors that a user can mend. Each message names the cause and the cure."""

from os import PathLike


class CorpusalError(Exception):
    """Base of every expected error. The command line shows it without a traceback."""


class UsageError(CorpusalError):
    """An argument or a setting has a wrong value, or the action does not apply."""


class AimNeededError(UsageError):
    """The pool holds several kinds of text, and the user has not said which is wanted."""


class InputError(CorpusalError):
    """A file cannot be read or written as asked."""

    def __init__(
        self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        self.cause, self.path, self.line = cause, path, line
        place = f"{path}, line {line}" if line is not None else f"{path}"
        super().__init__(cause if path is None else f"{place}: {cause}")


class LanguageNeededError(InputError):
    """The file's translations may be in any of several target languages."""


class OverwriteError(InputError):
    """Writing would replace a file that is not as corpusal left it."""


class ProjectError(CorpusalError):
    """The project is missing, damaged, or cannot be written."""


class DamageError(ProjectError):
    """What is stored cannot be read, or does not add up."""

    def __init__(
        self,
        cause: str,
        cure: str = "Run `corpusal recover`: it keeps the damaged file, and restores orders and"
        " paid translations from their second copy.",
    ) -> None:
        self.cause, self.cure = cause, cure
        super().__init__(cause, cure)

    def __str__(self) -> str:
        return f"{self.cause} {self.cure}"


class BusyError(ProjectError):
    """Another process held the database for longer than the caller would wait."""


class UntrustedError(ProjectError):
    """The project names programs to run, and this user has neither made nor trusted it."""


class QueryError(CorpusalError):
    """A user's SQL is wrong, or tries to write."""


class EmptyPoolError(CorpusalError):
    """No sentence is left that could be bought."""


class BudgetError(CorpusalError):
    """The budget buys nothing, or the action would exceed it."""


class MissingPartError(CorpusalError):
    """An optional part is not installed. The message names the command that brings it."""


class EngineError(CorpusalError):
    """A model could not be loaded, trained or run."""


class CancelledError(CorpusalError):
    """The user stopped the work."""
