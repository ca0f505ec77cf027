"""The model-free loop at the paper's size, beside a plain script.

    python benchmarks/million_sentences.py train.en.xz train.fr.xz WORK_FOLDER

The corpus is shuffled into L = 200,000 and U = 1,000,000. Commands run as a user runs them, each in
a new process, after a small run that lets numba compile. The project stays in WORK_FOLDER/full.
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
from dataclasses import dataclass
from pathlib import Path

WORDS = "50000"
CORPUSAL = (sys.executable, "-m", "corpusal")


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float


def measure(*command: object) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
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


def run_loop(work: Path, name: str) -> dict[str, Cost]:
    corpusal = start_project(work, name)
    return {
        **{step: measure(*corpusal, *arguments) for step, arguments in adds(work, name).items()},
        "select dwds": measure(*corpusal, "select", "--strategy", "dwds", "--words", WORDS),
        "first coverage": measure(*corpusal, "select", "--words", WORDS),
        "later coverage": measure(*corpusal, "select", "--words", WORDS),
    }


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
    with tempfile.TemporaryDirectory() as empty:
        compiling = measure("env", f"NUMBA_CACHE_DIR={empty}", *corpusal, *select).seconds
    commands = (("status",), select, ("export", "--force", "-o", workbook), ("import", workbook))
    seconds = defaultdict(list)
    for name, *arguments in commands * 5:
        if name == "import":
            translate(workbook, translations)
        seconds[name].append(measure(*corpusal, name, *arguments).seconds)
    medians = {name: statistics.median(runs) for name, runs in seconds.items()}
    for name, median in (medians | {"select, compiling": compiling}).items():
        print(f"small: {name:<18}{median:6.2f} s {median / medians['status']:5.1f}x status")


def first_batch(costs: dict[str, Cost]) -> float:
    return sum(costs[step].seconds for step in ("add labeled", "add pool", "select dwds"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("source", "target", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument(
        "--write-only", action="store_true", help="only shuffle and write the files"
    )
    arguments = parser.parse_args()
    work = arguments.work
    if arguments.write_only:
        work.mkdir(parents=True, exist_ok=True)
        sizes = {"warm": 10_000, "small": 16_667, "tenth": 100_000, "full": 1_000_000}
        write_files(arguments.source, arguments.target, work, sizes)
        return
    # In a process of its own: a child's peak memory starts from its parent's.
    measure(sys.executable, *sys.argv, "--write-only")

    _, tenth, full = (run_loop(work, name) for name in ("warm", "tenth", "full"))
    for step, cost in full.items():
        print(
            f"{step:<16}{cost.seconds:7.1f} s {cost.gigabytes:5.2f} GB"
            f"   at a tenth {tenth[step].seconds:5.1f} s",
            flush=True,
        )
    status, bare = (
        statistics.median(measure(*command).seconds for _ in range(5))
        for command in (
            (*CORPUSAL, "-C", work / "full", "status"),
            (sys.executable, "-c", "import duckdb"),
        )
    )
    print(f"status {status:.2f} s, import duckdb {bare:.2f} s: {status / bare:.1f}x", flush=True)

    files = (work / "full-labeled.en", work / "full-pool.en")
    script = Path(__file__).with_name("plain_dwds.py")
    plain = measure(sys.executable, script, *files, WORDS, work / "plain.json")
    ours = first_batch(full)
    result = json.loads((work / "plain.json").read_text())
    seconds = result["seconds"]
    print(
        "script:",
        *(f"{step} {s:.0f} s," for step, s in seconds.items()),
        f"{plain.gigabytes:.2f} GB",
    )
    print(f"to the first batch: {ours:.1f} s, {seconds['all'] / ours:.1f}x faster")
    for step in ("first coverage", "later coverage"):
        print(f"{step}: {seconds['scoring'] / full[step].seconds:.1f}x faster than its scoring")
    growth = sum(c.seconds for c in full.values()) / sum(c.seconds for c in tenth.values())
    print(f"ten times the text takes {growth:.1f}x the time")

    time_small_project(work)

    from corpusal import Project

    picks = Project(work / "full").selections(1)["source"]
    shared = sum(source in result["batch"] for source in picks)
    print(f"{shared:,} of corpusal's {len(picks):,} dwds picks are the script's too")


if __name__ == "__main__":
    main()
