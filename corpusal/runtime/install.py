"""The optional parts: whether they are there, and installing them into this environment.

An extra alone cannot bring fairseq, because pip refuses its outdated pins. So each part's
requirements are read from corpusal's own metadata, and fairseq follows without its dependencies.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import invalidate_caches, metadata
from importlib.util import find_spec

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from corpusal.errors import MissingPartError, UsageError
from corpusal.runtime.progress import task
from corpusal.runtime.subprocesses import python_command

FAIRSEQ = "fairseq==0.12.2"
DEFAULT_PARTS = ("neural", "embed")

# Each part is the extra of that name. These modules tell whether it is there.
PARTS = {
    "neural": ("torch", "ctranslate2", "sentencepiece", "omegaconf", "hydra", "fairseq"),
    "embed": ("faiss", "fasttext"),
    "hf": ("torch", "transformers"),
    "server": ("openai",),
    "oov": ("lemminflect",),
    "cluster": ("distributed",),
}

# What `check_loading` imports: each part's libraries, in the way that corpusal imports them.
_LOADED = {
    "neural": ("torch", "ctranslate2", "sentencepiece", "corpusal.engines.fairseq.training_loop"),
    "embed": ("faiss", "fasttext"),
    "hf": (
        "torch",
        "peft",
        "corpusal.engines.huggingface.fine_tuning",
        "corpusal.embeddings.masked_lm",
        "corpusal.embeddings.paraphrases",
    ),
    "server": ("openai",),
    "oov": ("lemminflect",),
    "cluster": ("distributed",),
}
_COMPILED = ("fasttext", "fairseq")  # one step each, so that a failed build holds nothing else up
_ERROR_LINES = 12
_MARK = "importing "


@dataclass(frozen=True)
class Step:
    """One run of the installer."""

    requirements: tuple[str, ...]
    compiled: bool = False


def require(part: str, purpose: str, modules: Sequence[str] | None = None) -> None:
    """Refuse to start `purpose` without the part, or without `modules` of it."""
    missing = [name for name in modules or PARTS[part] if find_spec(name) is None]
    if missing:
        raise MissingPartError(
            f"{purpose} needs {', '.join(missing)}. Install it with `corpusal setup {part}`."
        )


def plan(parts: Sequence[str] = DEFAULT_PARTS) -> list[Step]:
    """What is left to install; nothing if all is there."""
    for part in parts:
        if part not in PARTS:
            raise UsageError(f"There is no part {part!r}. Known: {', '.join(PARTS)}.")
    wanted = [each for part in parts for each in _requirements(part)]
    if "neural" in parts:
        wanted.append(Requirement(FAIRSEQ))
    torch = _version("torch")
    for each in wanted:
        if each.name == "torch" and torch and not _is_met(each):
            # The build that is there was chosen to suit the hardware, so it is never replaced.
            raise MissingPartError(
                f"torch {torch} is installed, but corpusal needs {each}. Install a newer build that"
                " suits your hardware, or uninstall it, and run `corpusal setup` again."
            )
    missing = {str(each): each.name for each in wanted if not _is_met(each)}
    plain = tuple(line for line, name in missing.items() if name not in _COMPILED)
    compiled = [Step((line,), compiled=True) for line, name in missing.items() if name in _COMPILED]
    return ([Step(plain)] if plain else []) + compiled


def install(parts: Sequence[str] = DEFAULT_PARTS) -> list[str]:
    """Install what the parts lack, and return those requirements."""
    steps, failures = plan(parts), []
    for step in steps:
        with task(f"{'Building' if step.compiled else 'Installing'} {_names(step)}"):
            run = subprocess.run(
                [*_installer(), *_arguments(step)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
                check=False,
            )
        if run.returncode:
            needs = " It needs a C++ compiler and Python's headers." if step.compiled else ""
            output = _last_lines(run.stdout)
            failures.append(f"{_names(step)} could not be installed.{needs}\n{output}")
    invalidate_caches()
    if failures:
        cure = f"All else is installed. Mend the cause and run `corpusal setup {' '.join(parts)}`."
        raise MissingPartError("\n\n".join([*failures, cure]))
    return [line for step in steps for line in step.requirements]


def check_loading(parts: Sequence[str]) -> None:
    """Import each part in a new process, and name what fails there."""
    failures = []
    for part in parts:
        code = "\n".join(
            f"print({_MARK + name!r}, flush=True); import {name}" for name in _LOADED[part]
        )
        with task(f"Loading {part}"):
            run = subprocess.run(
                python_command(code),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
            )
        if run.returncode:
            module = run.stdout.rpartition(_MARK)[2].partition("\n")[0]
            failures.append(
                f"{part} is installed, but {module} does not load (exit code {run.returncode})."
                f"\n{_last_lines(run.stderr)}".strip()
            )
    if failures:
        cure = (
            "Reinstall the library that fails, or install its version from corpusal's"
            f" constraints.txt, and run `corpusal setup {' '.join(parts)}`."
        )
        raise MissingPartError("\n\n".join([*failures, cure]))


def _last_lines(output: str) -> str:
    return "\n".join(output.strip().splitlines()[-_ERROR_LINES:])


def _requirements(extra: str) -> list[Requirement]:
    try:
        lines = metadata.requires("corpusal") or []
    except metadata.PackageNotFoundError:
        raise MissingPartError("Install corpusal first: `pip install .` in its folder.") from None
    found = []
    for requirement in map(Requirement, lines):
        if requirement.marker and requirement.marker.evaluate({"extra": extra}):
            requirement.marker = None
            # One extra may include another; a package of our name on an index is not ours.
            if canonicalize_name(requirement.name) == "corpusal":
                found += [each for name in requirement.extras for each in _requirements(name)]
            else:
                found.append(requirement)
    return found


def _version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def _is_met(requirement: Requirement) -> bool:
    version = _version(requirement.name)
    if requirement.name == "faiss-cpu" and find_spec("faiss"):  # perhaps a GPU build
        return True
    return version is not None and requirement.specifier.contains(version, prereleases=True)


def _names(step: Step) -> str:
    return ", ".join(Requirement(line).name for line in step.requirements)


def _arguments(step: Step) -> list[str]:
    if step.requirements == (FAIRSEQ,):
        return ["--no-deps", FAIRSEQ]
    torch = _version("torch")
    return [*step.requirements, *([f"torch=={torch}"] if torch and not step.compiled else [])]


def _installer() -> list[str]:
    """The install command for this environment. Those made by uv or pipx have no pip."""
    python = [sys.executable, "-P", "-m"]  # -P: no module is imported from the current folder
    if find_spec("pip") is None:
        if uv := shutil.which("uv"):
            files = os.environ.get("PIP_CONSTRAINT", "").split()
            constraints = [f"--constraint={file}" for file in files]
            return [uv, "pip", "install", "--python", sys.executable, *constraints]
        bootstrap = subprocess.run([*python, "ensurepip"], capture_output=True)
        invalidate_caches()
        if bootstrap.returncode:
            raise MissingPartError(
                "This Python has neither pip nor ensurepip, and uv is not on the PATH. Install"
                " one of them (on Debian: python3-venv), and run `corpusal setup` again."
            )
    # fairseq's pins are never met, which pip would report as an error after every install.
    return [*python, "pip", "install", "--no-input", "--no-warn-conflicts"]
