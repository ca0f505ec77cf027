import gc
import runpy
import shutil
import threading
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from corpusal.runtime.local import LocalExecutor
from corpusal.runtime.progress import Watcher, watching

gc.set_threshold(100_000)  # as in the command line: a full collection is slow with torch loaded
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")
# Hypothesis also draws on the literals of whichever modules are loaded, which would make the
# examples depend on the order of the tests.
providers._get_local_constants = providers.Constants


def pytest_addoption(parser):
    parser.addoption("--data", type=Path, help="folder of real corpora and tool-written files")
    parser.addoption("--llm", action="store_true", help="the engine contract with SmolLM2 too")


@pytest.fixture(scope="session", autouse=True)
def own_configuration(tmp_path_factory):
    """Keeps the record of trusted projects out of the user's home."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("configuration")))
        yield


@pytest.fixture(scope="session", autouse=True)
def one_empty_database(tmp_path_factory):
    """The migrations run for the first new project, and the others start from a copy of that."""
    from corpusal.store import Database

    create, empty = Database.create, tmp_path_factory.mktemp("empty") / "empty.duckdb"

    def create_or_copy(database):
        if empty.exists() and not database.settings.table("database"):
            shutil.copyfile(empty, database.path)
        else:
            create(database)
            shutil.copyfile(database.path, empty)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Database, "create", create_or_copy)
        yield


@pytest.fixture(scope="session")
def shared_data(request):
    folder = request.config.getoption("--data")
    if folder is None:
        pytest.skip("needs real data: pass --data=DIR")
    return folder.resolve()


@pytest.fixture
def project(tmp_path):
    """An empty English-Spanish project at 0.10 a word."""
    from corpusal import Project

    return Project.create(tmp_path / "project", source="en", target="es", rate="0.10")


@pytest.fixture
def once(tmp_path, tmp_path_factory):
    """`once(make)` is the project that `make()` leaves in tmp_path, with the files beside it.

    It runs for the first test that asks, and the others get a copy.
    """
    from corpusal import Project

    def once(make):
        kept = tmp_path_factory.getbasetemp() / f"{make.__module__}.{make.__qualname__}"
        if kept.exists():
            shutil.copytree(kept, tmp_path, dirs_exist_ok=True)
        else:
            make()
            shutil.copytree(tmp_path, kept)
        return Project(tmp_path / "project")

    return once


class LastingWorker(LocalExecutor):
    def __exit__(self, *_):
        pass


@pytest.fixture(scope="session")
def executor():
    """One real worker for all tests, since a new one takes seconds to load torch."""
    with closing(LastingWorker(1, threads=1, gpus=())) as worker:
        yield worker


@pytest.fixture
def one_worker(executor, monkeypatch):
    """Projects run their models on `executor`."""
    monkeypatch.setattr("corpusal.runtime.local.LocalExecutor", lambda workers: executor)


@pytest.fixture
def write(tmp_path):
    """Writes bytes, text, or a list of lines to a file, and returns its path."""

    def write(name, content):
        if not isinstance(content, str | bytes):
            content = "".join(f"{line}\n" for line in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def cli(project):
    """Runs a command on `project` in this process, and checks its exit code."""
    from typer.testing import CliRunner

    from corpusal.cli import app

    def run(*arguments, code=0):
        words = ["-C", str(project.folder), *map(str, arguments)]
        result = CliRunner().invoke(app, words, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


class Notes(Watcher):
    text = ""

    def noted(self, message):
        self.text += message + "\n"


@pytest.fixture
def notes():
    with watching(watcher := Notes()):
        yield watcher


def pytest_collection_modifyitems(items):
    """Files with slow tests start first, so that the quick ones fill the end of a parallel run."""
    slow = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow)


def pytest_make_parametrize_id(val, argname):
    """Compressed bytes hold the time, and parallel workers must agree on every test's id."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def start_mock_server():
    kind = runpy.run_path(str(Path(__file__).with_name("mock_server.py")))["MockServer"]
    with ExitStack() as stack:

        def start():
            server = stack.enter_context(kind())
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start


@pytest.fixture
def mock_server(start_mock_server):
    return start_mock_server()
