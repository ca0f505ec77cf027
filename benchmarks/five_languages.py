"""Five target languages against one, on the files that million_sentences.py has left in WORK.

    python benchmarks/five_languages.py WORK

Both projects have the French memory. The four further languages own its first half, tenth, fiftieth
and none; French text stands in for theirs, which changes no cost.
"""

import argparse
import shutil
from pathlib import Path

from million_sentences import CORPUSAL, measure

MEMORIES = {"fr": 1, "es": 0.5, "de": 0.1, "it": 0.02, "nl": 0}


def run(work: Path, targets: list[str], words: int) -> dict[str, float]:
    shutil.rmtree(project := work / "languages", ignore_errors=True)
    corpusal = (*CORPUSAL, "-C", project)
    measure(*corpusal, "init", "--source", "en", "--target", ",".join(targets), "--rate", "0.10")
    for code in (code for code in targets if MEMORIES[code]):
        for side, name in (("en", "en"), ("fr", code)):
            lines = (work / f"full-labeled.{side}").read_text("utf-8").split("\n")[:-1]
            own = lines[: int(MEMORIES[code] * len(lines))]
            (work / f"memory.{name}").write_text("\n".join(own) + "\n", "utf-8")
        measure(*corpusal, "add", "labeled", work / "memory.en", work / f"memory.{code}")
    figures = {"add pool, s": measure(*corpusal, "add", "pool", work / "full-pool.en").seconds}
    figures["disk, MB"] = (project / "corpusal.duckdb").stat().st_size / 1e6
    for batch in ("first", "later"):
        cost = measure(*corpusal, "select", "--words", words, "--no-aim")
        figures |= {f"{batch} select, s": cost.seconds, f"{batch} select, GB": cost.gigabytes}
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--words", type=int, default=50_000)
    args = parser.parse_args()
    one, five = (run(args.work, targets, args.words) for targets in (["fr"], [*MEMORIES]))
    for name in one:
        print(f"{name:<20}{one[name]:8.1f}{five[name]:8.1f}{five[name] / one[name]:6.2f}x")


if __name__ == "__main__":
    main()
