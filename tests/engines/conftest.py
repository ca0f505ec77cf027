"""A toy language pair, real models trained on it once, and a real Dask cluster."""

import json
import os
import random
import runpy
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from http.client import HTTPConnection
from pathlib import Path

import polars as pl
import portalocker
import psutil
import pytest

from corpusal.embeddings.hub import model_folder
from corpusal.engines import Training, TrainingData, make_engine, train
from corpusal.errors import CancelledError, EngineError
from corpusal.runtime.progress import Watcher, watching

ENGLISH = "red blue green black small big old young dog cat bird horse man woman runs eats"
FRENCH = (
    "rouge bleu vert noir petit grand âgé jeune chien chat oiseau cheval homme femme court mange"
)
LEXICON = dict(zip(ENGLISH.split(), FRENCH.split(), strict=True))


class Toy:
    """Word-for-word translation, which a network of one layer learns in seconds."""

    lexicon = LEXICON

    @staticmethod
    def pairs(count, seed=0, longest=7):
        choose = random.Random(seed)
        rows = [choose.sample(list(LEXICON), choose.randint(2, longest)) for _ in range(count)]
        return pl.DataFrame(
            [(" ".join(row), " ".join(LEXICON[word] for word in row)) for row in rows],
            schema={"source": pl.String, "target": pl.String},
            orient="row",
        )

    def data(self, count=1500):
        return TrainingData(self.pairs(count, seed=1), self.pairs(30, seed=2))

    @staticmethod
    def engine(source="en", target="fr", **changes):
        options = {"bpe_size": 420, "layers": 1, "width": 32, "ffn_width": 64, "heads": 2}
        options |= {"dropout": 0.0, "batch_tokens": 300, "learning_rate": 0.02}
        options |= {"warmup_updates": 40, "max_updates": 300, "validate_every": 25}
        return make_engine(options | changes, source, target)


@pytest.fixture(scope="session")
def toy():
    return Toy()


@pytest.fixture(scope="session")
def toy_models(toy, executor, tmp_path_factory, worker_id):
    """A pre-norm en-fr model and a post-norm fr-en one, shared by all test processes."""
    base = tmp_path_factory.getbasetemp()
    folder = base if worker_id == "master" else base.parent
    post_norm = toy.engine("fr", "en", pre_norm=False, learning_rate=0.01)
    trainings = [
        Training(toy.engine(), toy.data(), folder / "toy-en-fr"),
        Training(post_norm, toy.data().flipped(), folder / "toy-fr-en"),
    ]
    with portalocker.Lock(folder / "toy.lock", timeout=900, fail_when_locked=False):
        return train(trainings, executor)


@pytest.fixture(scope="session")
def count_waits():
    """Counts a function's calls to torch that would wait for a GPU, though it runs on the CPU."""
    import torch
    from torch.overrides import TorchFunctionMode
    from torch.utils._python_dispatch import TorchDispatchMode

    class Operators(TorchDispatchMode):
        """Those whose result, or its shape, depends on the values in a tensor."""

        def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
            waits = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
            if operator.__name__.startswith(("index.", "index_put")):  # only by a mask
                self.count += any(each is not None and each.dtype == torch.bool for each in args[1])
            else:
                self.count += bool(waits & set(operator.tags))
            return operator(*args, **kwargs or {})

    class Copies(TorchFunctionMode):
        """Those to the host, which on a CPU take no operator."""

        def __torch_function__(self, function, types, args=(), kwargs=None):
            self.count += getattr(function, "__name__", "") in ("cpu", "tolist")
            return function(*args, **kwargs or {})

    def count_waits(function):
        with Operators() as operators, Copies() as copies:
            operators.count = copies.count = 0
            function()
        return operators.count + copies.count

    return count_waits


class Recorder(Watcher):
    """Keeps the reports, and cancels the training that passes `cancel_at` updates."""

    def __init__(self):
        self.notes, self.tasks, self.cancel_at = [], [], None

    def started(self, task):
        self.tasks.append(task)

    def advanced(self, task):
        if self.cancel_at is not None and task.unit == "updates" and task.done >= self.cancel_at:
            self.cancel_at = None
            raise CancelledError("Cancelled.")

    def noted(self, message):
        self.notes.append(message)


@pytest.fixture
def reports():
    with watching(recorder := Recorder()):
        yield recorder


@dataclass
class Cluster:
    address: str
    folder: Path
    scheduler: subprocess.Popen
    workers: list

    def add_worker(self, *options):
        command = ["worker", self.address, "--nthreads=1", "--no-nanny", *options]
        self.workers.append(start_dask(command, self.folder))
        return self.workers[-1]

    def wait_for(self, workers):
        from distributed import Client

        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=300)


def start_dask(arguments, folder):
    private = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    with (folder / "dask.log").open("ab") as log:
        command = [sys.executable, "-m", "dask", *arguments, *private]
        return subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)


@contextmanager
def running_cluster(folder):
    contact = folder / "scheduler.json"
    scheduler = start_dask(["scheduler", "--port=0", f"--scheduler-file={contact}"], folder)
    cluster = Cluster("", folder, scheduler, [])
    try:
        while not (contact.exists() and contact.read_text().rstrip().endswith("}")):
            assert scheduler.poll() is None, (folder / "dask.log").read_text()
            time.sleep(0.05)
        cluster.address = json.loads(contact.read_text())["address"]
        yield cluster
    finally:
        for process in (*cluster.workers, scheduler):
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """`dask scheduler` and two `dask worker`s. Idle, they still take a tenth of a core."""
    with running_cluster(tmp_path_factory.mktemp("dask")) as running:
        running.add_worker()
        running.add_worker()
        running.wait_for(2)
        yield running


@pytest.fixture
def empty_cluster(tmp_path):
    with running_cluster(tmp_path) as running:
        yield running


@pytest.fixture(scope="session")
def word_table():
    """The `[engine]` table that drives word_table.py."""
    program = [sys.executable, "-IS", str(Path(__file__).with_name("word_table.py"))]
    return {
        "name": "command",
        "train": [*program, "train", "{model}", "{source}", "{target}"],
        "translate": [*program, "translate", "{model}", "{source}", "{output}", "{n_best}"],
        "score": [*program, "score", "{model}", "{source}", "{target}"],
    }


@pytest.fixture(scope="session")
def transformers_model(executor, tmp_path_factory):
    """Makes the folder of a small untrained model of a family, with that family's tokenizer."""
    builder = Path(__file__).with_name("transformers_families.py")

    @cache
    def make(family):
        folder = tmp_path_factory.mktemp(family)
        words = [*LEXICON, *LEXICON.values()]
        call = lambda _: runpy.run_path(str(builder))["save"](family, words, folder)  # noqa: E731
        list(executor.map(call, [None]))  # where transformers is loaded anyway
        return folder

    return make


@pytest.fixture(scope="session")
def have_ended():
    """Waits for processes to end. An orphan that nobody reaps stays listed, as a zombie."""

    def is_running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    def have_ended(processes):
        for _ in range(1200):
            if not any(map(is_running, processes)):
                return True
            time.sleep(0.05)
        return False

    return have_ended


@pytest.fixture(scope="session")
def smollm():
    """The folder of a real language model of 270 MB, which is downloaded once."""
    try:
        return model_folder("HuggingFaceTB/SmolLM2-135M-Instruct")
    except EngineError as error:
        pytest.skip(str(error))


@contextmanager
def serving(command, folder):
    """Starts a real server on a free port of this machine, and gives its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
    command = [*map(str, command), "--host", "127.0.0.1", "--port", str(port)]
    with (folder / "server.log").open("wb") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
    try:
        while True:
            assert server.poll() is None, (folder / "server.log").read_text()
            with suppress(OSError), closing(HTTPConnection("127.0.0.1", port)) as connection:
                connection.request("GET", "/health")
                if connection.getresponse().status == 200:
                    break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


@pytest.fixture
def transformers_server(smollm, tmp_path):
    """`transformers serve` with SmolLM2. It returns no log-probabilities."""
    program = Path(sys.executable).with_name("transformers")
    with serving([program, "serve", smollm, "--device=cpu", "--dtype=float32"], tmp_path) as url:
        yield url


@pytest.fixture(scope="module")
def llama_server(smollm, tmp_path_factory):
    if not shutil.which("llama-server"):
        pytest.skip("needs llama.cpp's llama-server on the PATH")
    file = tmp_path_factory.mktemp("gguf") / "smollm.gguf"
    converter = Path(__file__).with_name("smollm_to_gguf.py")
    subprocess.run([sys.executable, converter, smollm, file], check=True)
    with serving(["llama-server", "-m", file, "-t", "1", "-c", "4096"], file.parent) as url:
        yield url
