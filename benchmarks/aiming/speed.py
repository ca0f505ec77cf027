"""What aiming and the leak checks cost on a million sentences, each beside the same work without.

    python benchmarks/aiming/speed.py DATA_FOLDER WORK_FOLDER

The pool is a million lines of Europarl with 2,000 of medicine among them, and the test set has
10,000 lines of news. Commands run in new processes, after a small run that lets numba compile.
"""

import argparse
import random
import shutil
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
from million_sentences import CORPUSAL, WORDS, Cost, measure


def write_files(data: Path, work: Path) -> None:
    from pools import read_domain

    from corpusal.formats import read_lines

    medicine, news = (read_domain(data, domain)[0] for domain in ("medicine", "news"))
    shuffler = random.Random(1)
    shuffler.shuffle(medicine)
    pool = shuffler.sample(read_lines(data / "europarl-en-fr" / "train.en.xz"), 998_000)
    pool = shuffler.sample(pool + medicine[:2000], 10**6)
    files = {"full": pool, "warm": pool[:20_000], "dev": medicine[2000:2100], "test": news[:10_000]}
    for name, lines in files.items():
        (work / f"{name}.txt").write_text("\n".join(lines) + "\n", "utf-8")


def add_pool(work: Path, size: str, *, checked: bool) -> Cost:
    folder = work / ("checked" if checked else "unchecked")
    shutil.rmtree(folder, ignore_errors=True)
    corpusal = (*CORPUSAL, "-C", folder)
    measure(*corpusal, "init", "--source", "en", "--target", "fr")
    if checked:
        measure(*corpusal, "add", "test", work / "test.txt", work / "test.txt")
    else:
        kinds = "email phone card iban national_id ip_address key password birth_date".split()  # noqa: SIM905
        with (folder / "corpusal.toml").open("a") as settings:
            settings.write(f"[private]\noff = {kinds}\n")
    return measure(*corpusal, "add", "pool", work / f"{size}.txt")


def batches(work: Path, *flags: str) -> list[Cost]:
    """The first batch and three later ones, from a fresh copy of the project."""
    shutil.rmtree(work / "copy", ignore_errors=True)
    corpusal = (*CORPUSAL, "-C", shutil.copytree(work / "checked", work / "copy"))
    measure(*corpusal, "add", "dev", work / "dev.txt", work / "dev.txt")
    return [measure(*corpusal, "select", "--words", WORDS, *flags) for _ in range(4)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--write-only", action="store_true", help="only write the files")
    arguments = parser.parse_args()
    work = arguments.work
    if arguments.write_only:
        work.mkdir(parents=True, exist_ok=True)
        write_files(arguments.data, work)
        return
    measure(sys.executable, *sys.argv, "--write-only")  # a child's peak starts from its parent's
    add_pool(work, "warm", checked=True)
    batches(work)

    runs = [[add_pool(work, "full", checked=on).seconds for on in (False, True)] for _ in range(2)]
    without, with_checks = map(min, zip(*runs, strict=True))
    print(f"add pool: {with_checks:.1f} s, {with_checks / without:.2f}x {without:.1f} s unchecked")
    unaimed, aimed = batches(work, "--no-aim"), batches(work)
    for name, rows in (("first", slice(1)), ("later", slice(1, None))):
        ours, plain = (
            sum(cost.seconds for cost in costs[rows]) / len(costs[rows])
            for costs in (aimed, unaimed)
        )
        print(f"{name} batch: {ours:.1f} s aimed, {ours / plain:.2f}x {plain:.1f} s unaimed")
    print(f"peak of an aimed batch: {max(cost.gigabytes for cost in aimed):.2f} GB")


if __name__ == "__main__":
    main()
