"""What pricing adds to `select`, and its matches beside those of an exhaustive search.

    python benchmarks/pricing.py DATA_FOLDER WORK_FOLDER

Of Europarl's distinct pairs 200,000 are labeled, and the rest, nearly a million, is the pool. That
project is built once, in WORK_FOLDER/project; everything else runs on copies.
"""

import argparse
import random
import resource
import shutil
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl
from million_sentences import CORPUSAL, WORDS, measure

LABELED = 200_000
BANDS = (100, 95, 85, 75, 50, 0)
VENDORS = """
[vendors]
no-bands = 0.10
from-75 = { rate = 0.10, bands = { 100 = 0.1, 95 = 0.3, 85 = 0.5, 75 = 0.6 } }
from-50 = { rate = 0.10, bands = { 100 = 0.1, 95 = 0.3, 85 = 0.5, 75 = 0.6, 50 = 0.9 } }
"""


def write_files(data: Path, work: Path) -> None:
    from corpusal.formats import read_lines

    sides = (read_lines(data / "europarl-en-fr" / f"train.{side}.xz") for side in ("en", "fr"))
    pairs = list(dict(zip(*sides, strict=True)).items())
    random.Random(1).shuffle(pairs)
    labeled, pool = pairs[:LABELED], pairs[LABELED:]
    for name, part, side in (
        ("labeled.en", labeled, 0),
        ("labeled.fr", labeled, 1),
        ("pool.en", pool, 0),
    ):
        (work / name).write_text("".join(f"{pair[side]}\n" for pair in part), "utf-8")


def build(work: Path) -> None:
    # In a process of its own: a child's peak memory starts from its parent's.
    measure(sys.executable, *sys.argv, "--write-only")
    shutil.rmtree(work / "copy", ignore_errors=True)
    corpusal = (*CORPUSAL, "-C", work / "copy")
    measure(*corpusal, "init", "--source", "en", "--target", "fr", "--rate", "0.10")
    measure(*corpusal, "add", "labeled", work / "labeled.en", work / "labeled.fr")
    measure(*corpusal, "add", "pool", work / "pool.en")
    measure(*corpusal, "select", "--words", WORDS)  # so that each timed batch is a later one
    (work / "copy").rename(work / "project")


def fresh_copy(work: Path) -> Path:
    shutil.rmtree(work / "copy", ignore_errors=True)
    folder = shutil.copytree(work / "project", work / "copy")
    with (folder / "corpusal.toml").open("a") as settings:
        settings.write(VENDORS)
    return folder


def time_select(work: Path, vendor: str, words: int) -> tuple[float, float]:
    """Seconds and CPU seconds, in a new process."""
    folder = fresh_copy(work)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    cost = measure(*CORPUSAL, "-C", folder, "select", "--words", words, "--vendor", vendor)
    return cost.seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def report_speed(work: Path, runs: int) -> None:
    sizes = int(WORDS), 10 * int(WORDS)
    for vendor in "no-bands", "from-75", "from-50":
        timed = [[time_select(work, vendor, words) for words in sizes] for _ in range(runs)]
        for unit, (small, large) in zip(("s", "s CPU"), np.median(timed, axis=0).T, strict=True):
            print(
                f"{vendor:<9}{sizes[0]:,} words {small:5.1f} {unit}, ten times that"
                f" {large:5.1f} {unit}: {large / small:.1f} times as long",
                flush=True,
            )


def edited(source: str, words: list[str], chance: random.Random) -> str:
    """With up to half of its words replaced, dropped, or given another before them."""
    parts = source.split()
    for _ in range(1 + int(chance.random() ** 2 * len(parts) / 2)):
        at, new = chance.randrange(len(parts)), chance.choice(words)
        parts[at : at + 1] = chance.choice([[new], [], [new, parts[at]]]) or [new] * (
            len(parts) < 2
        )
    return " ".join(parts)


def exhaustive(queries: list[str], texts: list[str]):
    """Matches as [query, text], for strings that have one character for each word."""
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cdist

    longer = np.maximum.outer(*(np.fromiter(map(len, side), np.int32) for side in (queries, texts)))
    distances = cdist(queries, texts, scorer=Levenshtein.distance, dtype=np.int32, workers=-1)
    matches = 100 * (longer - distances) // longer
    return np.where(matches < 50, 0, matches)


def orders(project, work: Path, chance: random.Random) -> dict[str, list[tuple[int, str]]]:
    """Four orders of about 50,000 words, as ids and sources."""
    found = {}
    for name, strategy in ("default batch", "coverage"), ("random batch", "random"):
        batch = project.select(strategy, words=int(WORDS), vendor="no-bands").batch
        found[name] = project.selections(batch).select("sentence_id", "source").rows()
    query = "SELECT id, source FROM sentences WHERE state = 'pool' AND words <= 8 ORDER BY id"
    found["short sentences"] = project.sql(query).rows()[:8000]
    query = "SELECT source FROM sentences WHERE state = 'labeled' ORDER BY id"
    originals = chance.sample(project.sql(query)["source"].to_list(), 2000)
    words = " ".join(originals).split()
    copies = "".join(f"{edited(source, words, chance)}\n" for source in originals)
    (work / "edited.en").write_text(copies, "utf-8")
    last = project.sql("SELECT max(id) FROM sentences").item()
    project.add_pool(work / "edited.en")
    query = "SELECT id, source FROM sentences WHERE id > ? ORDER BY id"
    return found | {"edited copies": project.sql(query, [last]).rows()}


def band(match: int) -> int:
    return next(lowest for lowest in BANDS if lowest <= match)


def report_agreement(work: Path, sample: int, seed: int) -> None:
    from corpusal import Project
    from corpusal.ledger.matching import earlier_matches, memory_matches, with_sources

    characters: dict[str, str] = {}

    def spell(source: str) -> str:
        return "".join(characters.setdefault(w, chr(len(characters))) for w in source.split())

    project, chance = Project(fresh_copy(work)), random.Random(seed)
    query = """
        SELECT id, source FROM private.sentence
        WHERE state = 'labeled' AND NOT private.is_withheld(private_kinds, public_kinds) ORDER BY id
    """
    with project._database.reading() as db:
        labeled = db.frame(query)
    memory = [spell(source) for source in labeled["source"]]
    print(f"{len(memory):,} labeled sentences. Of the rows that were searched exhaustively:")
    for name, rows in orders(project, work, chance).items():
        ids, sources = zip(*rows, strict=True)
        started = time.process_time()
        with project._database.reading() as db:
            in_memory = memory_matches(db, with_sources(db, ids), 50).rows()
        in_order = earlier_matches(pl.Series(sources), 50)["match"]
        used = time.process_time() - started

        spelled = [spell(source) for source in sources]
        chosen = chance.sample(range(len(rows)), min(sample, len(rows)))
        pairs, same_sentence = [], 0  # the true band and ours
        for start in range(0, len(chosen), 32):
            part = chosen[start : start + 32]
            queries = [spelled[row] for row in part]
            for row, old, own in zip(
                part, exhaustive(queries, memory), exhaustive(queries, spelled), strict=True
            ):
                best = (old.max(), labeled["id"][int(old.argmax())] if old.any() else None)
                same_sentence += in_memory[row] == best
                true = max(best[0], own[:row].max(initial=0))
                pairs.append((band(true), band(max(in_memory[row][0], in_order[row]))))
        shares = [
            f"{sum(t == ours for t, ours in pairs if t >= low)}/{sum(t >= low for t, _ in pairs)}"
            for low in (0, 50, 75)
        ]
        print(
            f"{name:<16}same band {shares[0]}, from 50 up {shares[1]}, from 75 up {shares[2]};"
            f" same labeled sentence {same_sentence}/{len(pairs)}"
            f" (all {len(rows):,} rows took {used:.1f} s CPU)",
            flush=True,
        )


def report_templates(seed: int) -> None:
    from corpusal.ledger.matching import earlier_matches

    chance = random.Random(seed)
    lines = [
        f"Order {number} of {chance.randrange(1, 30)} items left depot {chance.randrange(50)} today"
        for number in range(30_000)
    ]
    started = time.process_time()
    earlier_matches(pl.Series(lines), 50)
    used = time.process_time() - started
    print(f"an order of {len(lines):,} lines of one template: {used:.1f} s CPU")


def report_thai(work: Path, seed: int) -> None:
    """Each character counts as a word, so none is rare. The text is drawn from Faker's words."""
    from faker.providers.lorem.th_TH import Provider

    from corpusal import Project
    from corpusal.ledger.matching import earlier_matches, memory_matches

    chance, words = random.Random(seed), list(Provider.word_list)
    chance.shuffle(words)
    zipf = list(np.cumsum(1 / np.arange(3, len(words) + 3)))
    lengths = (2 + int(chance.gammavariate(3, 6)) for _ in range(LABELED + 900))
    lines = ["".join(chance.choices(words, cum_weights=zipf, k=length)) for length in lengths]
    shutil.rmtree(work / "copy", ignore_errors=True)
    (work / "thai.tsv").write_text(
        "".join(f"{line}\t{'word ' * (len(line) // 5)}.\n" for line in lines[:LABELED]), "utf-8"
    )
    project = Project.create(work / "copy", source="th", target="en")
    project.add_labeled(work / "thai.tsv")
    labeled = project.sql("SELECT count(*) FROM sentences WHERE state = 'labeled'").item()
    wanted = pl.DataFrame({"source": lines[LABELED:]}).with_columns(id=0)
    for lowest in 75, 50:
        started = time.process_time()
        with project._database.reading() as db:
            memory_matches(db, wanted, lowest)
        earlier_matches(wanted["source"], lowest)
        used = time.process_time() - started
        print(
            f"{len(wanted)} lines of Thai against {labeled:,}, from {lowest} up: {used:.1f} s CPU"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--runs", type=int, default=3, help="timings of each select; 0 for none")
    parser.add_argument("--sample", type=int, default=320, help="rows of each order; 0 for none")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--write-only", action="store_true", help="only write the files")
    arguments = parser.parse_args()
    work = arguments.work
    work.mkdir(parents=True, exist_ok=True)
    if arguments.write_only:
        write_files(arguments.data, work)
        return
    if not (work / "project").exists():
        build(work)
    if arguments.runs:
        report_speed(work, arguments.runs)
    if arguments.sample:
        report_agreement(work, arguments.sample, arguments.seed)
        report_templates(arguments.seed)
        report_thai(work, arguments.seed)
    shutil.rmtree(work / "copy", ignore_errors=True)


if __name__ == "__main__":
    main()
