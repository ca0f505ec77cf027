"""Which pools get the question of what is wanted, when there is no aim.

python benchmarks/aiming/question.py DATA_FOLDER
"""

import argparse
import random
import tempfile
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path

from pools import read_domain
from quality import write

from corpusal import Project

DOMAINS = ("debates", "news", "captions", "medicine", "everyday", "interface", "science")
ONE, MIXED, HIDDEN = "One domain", "Mixed", "Two domains in one file, with no memory"
Case = tuple[str, str, list[list[str]], list[str]]  # name, one of those, pool files, memory


def cases(data: Path, seed: int) -> Iterator[Case]:
    draw = random.Random(seed)
    in_order = {name: read_domain(data, name)[0][:9_000] for name in DOMAINS}
    shuffled = {name: draw.sample(lines, len(lines)) for name, lines in in_order.items()}
    for name, lines in in_order.items():
        third, own = len(lines) // 3, shuffled[name]
        yield f"{name} in one file", ONE, [lines], []
        yield f"{name} in three files", ONE, [lines[n * third :][:third] for n in range(3)], []
        yield f"{name}, with a draw of it as memory", ONE, [own[300:]], own[:300]
        yield f"{name}, with its start as memory", ONE, [lines[400:]], lines[:400]
        others = [x for other in DOMAINS if other != name for x in shuffled[other][:1_500]]
        for memory, wanted in ((100, 1_000), (500, 300)):
            pool = own[memory : memory + wanted] + others
            title = f"{wanted} of {name} among the others, with {memory} as memory"
            yield title, MIXED, [draw.sample(pool, len(pool))], own[:memory]
    for one, other in draw.sample(list(permutations(DOMAINS, 2)), 12):
        pool, second = shuffled[one][:5_000], shuffled[other][:500]
        yield f"{one}, with {other} as memory", ONE, [pool], second
        yield f"a file of {one} and one of {other}", MIXED, [pool, second], []
    for one, other in draw.sample(list(permutations(DOMAINS, 2)), 12):
        pool = shuffled[one][100:600] + shuffled[other][:3_000]
        title = f"500 of {one} among {other}, with 100 as memory"
        yield title, MIXED, [draw.sample(pool, len(pool))], shuffled[one][:100]
    for one, other in permutations(DOMAINS, 2):
        pool = shuffled[one][:3_000] + shuffled[other][:1_000]
        yield f"some {other} in a file of {one}", HIDDEN, [draw.sample(pool, len(pool))], []


def is_asked(files: list[list[str]], memory: list[str], work: Path) -> bool:
    project = Project.create(work / "project", source="en", target="fr")
    (work / "pool").mkdir()
    for number, lines in enumerate(files):
        write(work / "pool" / f"{number}.txt", lines)
    project.add_pool(work / "pool")
    if memory:
        project.add_labeled(write(work / "memory.en", memory), write(work / "memory.fr", memory))
    return project.aim_question() is not None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=22)
    arguments = parser.parse_args()
    asked: dict[str, list[bool]] = {ONE: [], MIXED: [], HIDDEN: []}
    for name, kind, files, memory in cases(arguments.data, arguments.seed):
        with tempfile.TemporaryDirectory() as folder:
            asked[kind].append(is_asked(files, memory, Path(folder)))
        if asked[kind][-1] == (kind == ONE):
            print(f"{'asked' if kind == ONE else 'not asked'}: {name}", flush=True)
    for kind, results in asked.items():
        print(f"{kind}: {sum(results)} of {len(results)} asked")


if __name__ == "__main__":
    main()
