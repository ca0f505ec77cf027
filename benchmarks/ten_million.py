"""A pool of ten million sentences, beside the million that it is made from.

    python benchmarks/ten_million.py WORK_FOLDER

WORK_FOLDER has the files of million_sentences.py, which `--write-only` is enough for.
"""

import argparse
import random
import shutil
import sys
from pathlib import Path

from million_sentences import measure, run_loop

TIMES = 10
STRAYS = 2  # words a line; n-grams then grow about as they do from a tenth to the million
NEW_WORDS = 0.01  # the share of those that no text has


def write_pool(work: Path) -> None:
    """A made-up line joins the start of one real line to the end of another, with stray words."""
    text = (work / "full-pool.en").read_text("utf-8")
    lines, chance = [line.split() for line in text.splitlines()], random.Random(1)
    lines = [words for words in lines if words]
    with (work / "large-pool.en").open("w", encoding="utf-8") as file:
        file.write(text)
        for _ in range(TIMES - 1):
            for start in lines:
                end, other = chance.choices(lines, k=2)
                words = start[: (len(start) + 1) // 2] + end[len(end) // 2 :]
                for stray in chance.choices(other, k=STRAYS):
                    if chance.random() < NEW_WORDS:
                        stray = "".join(chance.choices("aeioubcdfglmnprst", k=8))
                    words[chance.randrange(len(words))] = stray
                file.write(" ".join(words) + "\n")
    for side in ("en", "fr"):
        shutil.copy(work / f"full-labeled.{side}", work / f"large-labeled.{side}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--write-only", action="store_true")
    arguments = parser.parse_args()
    work = arguments.work
    if arguments.write_only:
        write_pool(work)
        return
    if not (work / "large-labeled.fr").exists():
        measure(sys.executable, *sys.argv, "--write-only")

    _, full, large = (run_loop(work, name) for name in ("warm", "full", "large"))
    for step, cost in large.items():
        ratio = cost.seconds / full[step].seconds
        print(f"{step:<18}{cost.seconds:7.1f} s {cost.gigabytes:5.2f} GB {ratio:5.1f}x the million")
    ours, theirs = (sum(cost.seconds for cost in costs.values()) for costs in (large, full))
    print(f"all: {ours:.0f} s against {theirs:.0f} s, {ours / theirs:.1f}x")

    from corpusal import Project

    for name in ("tenth", "full", "large"):
        if (work / name).exists():
            ngrams = Project(work / name).sql("SELECT count(*) FROM private.ngram").item()
            print(f"{name}: {ngrams:,} distinct n-grams")


if __name__ == "__main__":
    main()
