"""Words saved, for docs/benchmarks.md: one purchase a setting, against random at three budgets.

    python benchmarks/saving/run.py DATA WORK [--settings multi30k ...] [--only PART]

Run it again to resume. Each setting is a project in WORK, with its report under reports/study.
"""

import argparse
from pathlib import Path

from corpora import SAMPLE_FILE, SETTINGS, open_project

SIMULATION = "study"
ENGINE = """preset = "tiny"
layers = 1
bpe_size = 2000
batch_tokens = 1000
learning_rate = 0.007
patience = 2
max_updates = 4000
"""
FIRST_SEED, SEEDS = 11, 3
RANDOM_TO = (1.33, 2)
PAPERS_BEST = "rttl"
RIVALS = {
    "multi30k": ["dwds", "sss", "lc", "nse", "cs", "rttl", "ss-bow", "ss-ce", "ss-pe"],
    "tatoeba": [PAPERS_BEST],
    "mixed": [PAPERS_BEST],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--settings", nargs="+", choices=SETTINGS, default=list(SETTINGS))
    parser.add_argument("--only", choices=("random", "default", "rivals"))
    parser.add_argument("--seeds", type=int, default=SEEDS)
    args = parser.parse_args()

    for name in args.settings:
        project = open_project(args.data, args.work, name, "test", ENGINE)
        like = [f"coverage:like={project.folder / SAMPLE_FILE}"] * (name == "mixed")
        parts = {
            "random": ([], args.seeds),
            "default": (["coverage", *like], args.seeds),
            "rivals": (RIVALS[name], 1),
        }
        for part in [args.only] if args.only else parts:
            strategies, seeds = parts[part]
            project.run_job(
                "simulate",
                strategies=["random", *strategies],
                words=SETTINGS[name].words,
                rounds=1,
                random_to=RANDOM_TO,
                seeds=seeds,
                first_seed=FIRST_SEED,
                name=SIMULATION,
            )
        print(project.report(SIMULATION))


if __name__ == "__main__":
    main()
