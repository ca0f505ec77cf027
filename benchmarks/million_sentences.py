"""The model-free loop at the paper's size, beside a plain script.

    python benchmarks/million_sentences.py train.en.xz train.fr.xz WORK_FOLDER

The corpus is shuffled into L = 200,000 and U = 1,000,000. Commands run as a user runs them, each in
a new process, after a smaller run that fills every cache of the installation. Other batches are
timed on copies of the project, which stays in WORK_FOLDER/full.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

WORDS = "50000"
VENDOR = "\n[vendors.north]\nbands = { 95 = 0.3, 75 = 0.6 }\n"
CORPUSAL = (sys.executable, "-m", "corpusal")


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float


def measure(*command: object, cores: int | None = None) -> Cost:
    if cores:
        allowed = sorted(os.sched_getaffinity(0))[:cores]
        command = ("taskset", "--cpu-list", ",".join(map(str, allowed)), *command)
    with tempfile.TemporaryFile("w+") as notes:
        started, words = time.perf_counter(), [str(word) for word in command]
        process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=notes)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            notes.seek(0)
            sys.exit(f"{notes.read()}{command} failed")
        return Cost(time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9)


def write_files(source: Path, target: Path, work: Path, sizes: dict[str, int]) -> None:
    from corpusal.formats import read_lines

    for side, path in (("en", source), ("fr", target)):
        lines = read_lines(path)
        random.Random(1).shuffle(lines)
        for name, size in sizes.items():
            parts = {"labeled": lines[: size // 5], "pool": lines[size // 5 : size // 5 + size]}
            for part, chosen in parts.items():
                (work / f"{name}-{part}.{side}").write_text("\n".join(chosen) + "\n", "utf-8")


def start_project(work: Path, name: str) -> tuple[object, ...]:
    """Returns the start of a command on it."""
    shutil.rmtree(work / name, ignore_errors=True)
    corpusal = (*CORPUSAL, "-C", work / name)
    measure(*corpusal, "init", "--source", "en", "--target", "fr", "--rate", "0.10")
    return corpusal


def adds(work: Path, name: str) -> dict[str, tuple[object, ...]]:
    labeled = (work / f"{name}-labeled.en", work / f"{name}-labeled.fr")
    return {
        "add labeled": ("add", "labeled", *labeled),
        "add pool": ("add", "pool", work / f"{name}-pool.en"),
    }


def run_loop(
    work: Path, name: str, words: object = WORDS, before: Callable[[str], None] = lambda _: None
) -> dict[str, Cost]:
    """`before` is called with each step's name, while the project is as that step will find it."""
    corpusal, costs = start_project(work, name), {}
    steps = adds(work, name) | {
        "select dwds": ("select", "--strategy", "dwds", "--words", words),
        "first coverage": ("select", "--words", words),
        "later coverage": ("select", "--words", words),
    }
    for step, arguments in steps.items():
        before(step)
        costs[step] = measure(*corpusal, *arguments)
    return costs


def on_copy(
    project: Path, *arguments: object, cores: int | None = None, bands: bool = False
) -> Cost:
    """What a command costs on a copy of the project."""
    with tempfile.TemporaryDirectory(dir=project.parent) as folder:
        copy = Path(shutil.copytree(project, Path(folder, "copy")))
        if bands:
            with (copy / "corpusal.toml").open("a", encoding="utf-8") as settings:
                settings.write(VENDOR)
            arguments += ("--vendor", "north")
        os.sync()  # or the command would wait for the copy to be written
        return measure(*CORPUSAL, "-C", copy, *arguments, cores=cores)


def run_full(work: Path, words: int, sentences: int) -> tuple[dict[str, Cost], dict[str, Cost]]:
    """The costs of the loop, and of the other commands that could stand at one of its steps."""
    project, others = work / "full", {}
    add_pool, select = adds(work, "full")["add pool"], ("select", "--words", words)
    core_counts = (1, 2) if len(os.sched_getaffinity(0)) > 2 else (1,)

    def before(step: str) -> None:
        if step == "select dwds":
            dwds = ("select", "--strategy", "dwds", "--sentences", sentences)
            others["select dwds, large"] = on_copy(project, *dwds)
        if arguments := {"add pool": add_pool, "later coverage": select}.get(step):
            for cores in core_counts:
                others[f"{step}, cores={cores}"] = on_copy(project, *arguments, cores=cores)
        if step == "later coverage":
            tenfold = ("select", "--words", 10 * words)
            others["later coverage, tenfold"] = on_copy(project, *tenfold)
            others["with bands"] = on_copy(project, *select, bands=True)
            others["with bands, tenfold"] = on_copy(project, *tenfold, bands=True)

    costs = run_loop(work, "full", words, before)
    corpusal = start_project(work, "unlabeled")
    measure(*corpusal, *add_pool)
    others["first coverage, no L"] = measure(*corpusal, *select, "--no-aim")
    shutil.rmtree(work / "unlabeled")
    return costs, others


def translate(workbook: Path, translations: dict[str, str]) -> None:
    import openpyxl

    book = openpyxl.load_workbook(workbook)
    header, *rows = book.worksheets[0].rows
    column = {cell.value: at for at, cell in enumerate(header)}
    for row in rows:
        row[column["target"]].value = translations.get(row[column["source"]].value)
    book.save(workbook)


def time_small_project(work: Path) -> None:
    """The commands of one purchase, five times over, in a project of 20,000 sentences."""
    corpusal = start_project(work, "small")
    for arguments in adds(work, "small").values():
        measure(*corpusal, *arguments)
    sides = ((work / f"small-pool.{side}").read_text("utf-8").split("\n") for side in ("en", "fr"))
    translations, workbook = dict(zip(*sides, strict=True)), work / "small" / "batch.xlsx"
    select = ("select", "--words", "5000")
    with tempfile.TemporaryDirectory() as empty:  # as after installing: nothing is compiled
        first = measure("env", f"NUMBA_CACHE_DIR={empty}", *corpusal, *select).seconds
    commands = (("status",), select, ("export", "--force", "-o", workbook), ("import", workbook))
    seconds = defaultdict(list)
    for name, *arguments in commands * 5:
        if name == "import":
            translate(workbook, translations)
        seconds[name].append(measure(*corpusal, name, *arguments).seconds)
    medians = {name: statistics.median(runs) for name, runs in seconds.items()}
    for name, median in (medians | {"first select": first}).items():
        print(f"small: {name:<18}{median:6.2f} s {median / medians['status']:5.1f}x status")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("source", "target", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument(
        "--write-only", action="store_true", help="only shuffle and write the files"
    )
    parser.add_argument(
        "--pool", type=int, default=1_000_000, help="lines; L and the batches keep their shares"
    )
    arguments = parser.parse_args()
    work, pool = arguments.work, arguments.pool
    words, sentences = pool // 20, pool // 10
    if arguments.write_only:
        work.mkdir(parents=True, exist_ok=True)
        sizes = {"warm": pool // 20, "small": 16_667, "tenth": pool // 10, "full": pool}
        write_files(arguments.source, arguments.target, work, sizes)
        return
    # In a process of its own: a child's peak memory starts from its parent's.
    measure(sys.executable, *sys.argv, "--write-only")
    sys.stdout.reconfigure(line_buffering=True)

    _, tenth = (run_loop(work, name, words) for name in ("warm", "tenth"))
    time_small_project(work)
    full, others = run_full(work, words, sentences)
    for step, cost in (full | others).items():
        smaller = f"   at a tenth {tenth[step].seconds:5.1f} s" if step in tenth else ""
        print(f"{step:<26}{cost.seconds:7.1f} s {cost.gigabytes:5.2f} GB{smaller}")
    took = {step: cost.seconds for step, cost in (full | others).items()}
    growth = sum(c.seconds for c in full.values()) / sum(c.seconds for c in tenth.values())
    print(f"ten times the text takes {growth:.1f}x the time")
    for step in ("later coverage", "with bands"):
        print(f"{step}: ten times the batch takes {took[f'{step}, tenfold'] / took[step]:.1f}x")
    for step in ("add pool", "later coverage"):
        speedup = took[f"{step}, cores=1"] / took.get(f"{step}, cores=2", took[step])
        print(f"{step}: {speedup:.2f}x as fast on two cores as on one")
    status, bare = (
        statistics.median(measure(*command).seconds for _ in range(5))
        for command in (
            (*CORPUSAL, "-C", work / "full", "status"),
            (sys.executable, "-c", "import duckdb"),
        )
    )
    print(f"status {status:.2f} s, import duckdb {bare:.2f} s: {status / bare:.1f}x")

    files = (work / "full-labeled.en", work / "full-pool.en")
    script = Path(__file__).with_name("plain_dwds.py")
    plain = measure(sys.executable, script, *files, words, work / "plain.json")
    result = json.loads((work / "plain.json").read_text())
    seconds = result["seconds"]
    print(
        "script:",
        *(f"{step} {s:.0f} s," for step, s in seconds.items()),
        f"{plain.gigabytes:.2f} GB",
    )
    for step, batch in (
        ("select dwds", f"{words:,} words"),
        ("select dwds, large", f"{sentences:,} sentences"),
    ):
        ours = took["add labeled"] + took["add pool"] + took[step]
        print(f"both adds and {batch} by dwds: {ours:.1f} s, {seconds['all'] / ours:.1f}x faster")
    for step in ("first coverage", "later coverage"):
        print(f"{step}: {seconds['scoring'] / took[step]:.1f}x faster than its scoring")

    from corpusal import Project

    picks = Project(work / "full").selections(1)["source"]
    shared = sum(source in result["batch"] for source in picks)
    print(f"{shared:,} of corpusal's {len(picks):,} dwds picks are the script's too")


if __name__ == "__main__":
    main()
