"""`plan` against `select` with the same budget, as whole commands on copies of a project.

    python benchmarks/plan_speed.py PROJECT WORK [--words 50000]

"First" is with no cache, as after adding text; "later" follows a batch.
"""

import argparse
import shutil
import statistics
from pathlib import Path

from million_sentences import CORPUSAL, measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--words", type=int, default=50_000)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()

    def seconds(command: str) -> tuple[float, float]:
        copy = args.work / "copy"
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(args.project, copy, ignore=shutil.ignore_patterns("cache", "models"))
        run = (*CORPUSAL, "-C", copy)
        first = measure(*run, command, "--words", args.words).seconds
        if command == "plan":
            measure(*run, "select", "--words", args.words)
        return first, measure(*run, command, "--words", args.words).seconds

    runs = [(seconds("plan"), seconds("select")) for _ in range(args.runs)]
    for at, when in enumerate(("first", "later")):
        plan, select = (statistics.median(run[which][at] for run in runs) for which in (0, 1))
        print(f"{when}: plan {plan:.1f} s, select {select:.1f} s: {plan / select:.2f} times")


if __name__ == "__main__":
    main()
