"""Words saved, for docs/benchmarks.md: one purchase a setting, against random draws of more words.

    python benchmarks/saving/run.py DATA WORK [--settings captions-t5 ...] [--rivals]

Run it again to resume. Each setting is a project in WORK, with its report under reports/study.
"""

import argparse
from pathlib import Path

from corpora import MIXED, ONE_DOMAIN, SETTINGS, WANTED_FILE, open_project

SIMULATION = "study"
FIRST_SEED, SEEDS = 11, 3
WITHIN_DOMAIN = f"random:to=2:where=origin = '{WANTED_FILE}'"
PAPERS_BEST = "rttl"
RIVALS = {
    "multi30k": ["dwds", "sss", "lc", "nse", "cs", "rttl", "ss-bow", "ss-ce", "ss-pe"],
    "tatoeba": [PAPERS_BEST],
}


def main() -> None:
    names = [*MIXED, *ONE_DOMAIN]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--settings", nargs="+", choices=names, default=names)
    parser.add_argument("--seeds", type=int, default=SEEDS)
    parser.add_argument("--rivals", action="store_true", help="the paper's, with one seed")
    args = parser.parse_args()

    for name in args.settings:
        project = open_project(args.data, args.work, name)
        others = RIVALS.get(name, []) if args.rivals else [WITHIN_DOMAIN] * (name in MIXED)
        project.run_job(
            "simulate",
            strategies=["random", "coverage", *others],
            words=SETTINGS[name].words,
            rounds=1,
            random_to=[4] if name in MIXED else [1.33, 2],
            seeds=1 if args.rivals else args.seeds,
            first_seed=FIRST_SEED,
            name=SIMULATION,
        )
        print(project.report(SIMULATION))


if __name__ == "__main__":
    main()
