"""Add and clean 200,000 Europarl pairs, beside OpusFilter.

OpusFilter removes duplicates, filters by length and script, and Moses-tokenises the source side.
It runs with one job, its default, and with a job for each core; the faster is the baseline.

python -m venv PEER && PEER/bin/pip install opusfilter
python benchmarks/clean_against_opusfilter.py DATA/europarl-en-fr --opusfilter PEER/bin/opusfilter
"""

import argparse
import json
import lzma
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET = 2.0
CORPUSAL = Path(sys.executable).with_name("corpusal")


def draw_sample(data: Path, pairs: int) -> dict[str, list[bytes]]:
    sample = {}
    for language in ("en", "fr"):
        lines = lzma.decompress((data / f"train.{language}.xz").read_bytes()).splitlines(True)
        sample[language] = random.Random(1).sample(lines, pairs)
    return sample


def timed(*command: object) -> float:
    start = time.perf_counter()
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr)
    return time.perf_counter() - start


def run_corpusal(sample: list[Path], folder: Path) -> float:
    timed(CORPUSAL, "init", folder, "--source", "en", "--target", "fr")
    return timed(CORPUSAL, "-C", folder, "add", "labeled", *sample)


def run_opusfilter(program: str, sample: list[Path], folder: Path, jobs: int) -> float:
    filters = [
        {"LengthFilter": {"unit": "word", "min_length": 1, "max_length": 250}},
        {"CharacterScoreFilter": {"scripts": ["Latin", "Latin"], "thresholds": [0.9, 0.9]}},
    ]
    tokeniser = {"Tokenizer": {"tokenizer": "moses", "languages": ["en"]}}
    unique, clean = ["unique.en", "unique.fr"], ["clean.en", "clean.fr"]
    steps = {
        "remove_duplicates": {"inputs": list(map(str, sample)), "outputs": unique},
        "filter": {"inputs": unique, "outputs": clean, "filters": filters},
        "preprocess": {"inputs": clean[:1], "outputs": ["tok.en"], "preprocessors": [tokeniser]},
    }
    settings = {
        "common": {"output_directory": str(folder), "default_n_jobs": jobs},
        "steps": [{"type": kind, "parameters": values} for kind, values in steps.items()],
    }
    folder.mkdir()
    (folder / "steps.yaml").write_text(json.dumps(settings))  # JSON is YAML
    return timed(program, folder / "steps.yaml")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--opusfilter", default="opusfilter", help="its program")
    parser.add_argument("--pairs", type=int, default=200_000)
    args = parser.parse_args()

    lines = draw_sample(args.data, args.pairs)
    for pairs in (100, args.pairs):  # the small run fills both tools' caches of compiled code
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            sample = [folder / f"sample.{language}" for language in lines]
            for path, side in zip(sample, lines.values(), strict=True):
                path.write_bytes(b"".join(side[:pairs]))
            ours = run_corpusal(sample, folder / "project")
            theirs = {
                jobs: run_opusfilter(args.opusfilter, sample, folder / f"peer-{jobs}", jobs)
                for jobs in sorted({1, os.cpu_count() or 1})
            }

    print(f"corpusal add labeled: {ours:.1f} s for {args.pairs:,} pairs")
    for jobs, seconds in theirs.items():
        print(f"OpusFilter, {jobs} job(s): {seconds:.1f} s, {seconds / ours:.1f} times as long")
    print(f"{'met' if min(theirs.values()) >= TARGET * ours else 'MISSED'}: {TARGET:.0f}x")


if __name__ == "__main__":
    main()
