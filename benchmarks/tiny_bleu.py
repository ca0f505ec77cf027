"""Train the preset `tiny` on all of Multi30k en-fr, and give its BLEU on test 2016.

python benchmarks/tiny_bleu.py DATA/multi30k MODEL_FOLDER [--float32]
"""

import argparse
import gzip
import resource
from pathlib import Path

import polars as pl
import sacrebleu

from corpusal.engines import Training, TrainingData, make_engine, train, translate
from corpusal.runtime.local import LocalExecutor


def read_pairs(data: Path, stem: str) -> pl.DataFrame:
    def lines(language: str) -> list[str]:
        with gzip.open(data / f"{stem}.{language}.gz", "rt", encoding="utf-8") as file:
            return file.read().splitlines()

    return pl.DataFrame({"source": lines("en"), "target": lines("fr")})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path, help="kept; an interrupted run resumes")
    parser.add_argument("--float32", action="store_true", help="sets half_precision = false")
    args = parser.parse_args()

    data = TrainingData(read_pairs(args.data, "train"), read_pairs(args.data, "val"))
    test = read_pairs(args.data, "test_2016_flickr")
    engine = make_engine({"half_precision": not args.float32}, "en", "fr", preset="tiny")
    with LocalExecutor(1, threads=1) as executor:
        [model] = train([Training(engine, data, args.model)], executor)
        hypotheses = translate(model, test["source"], executor)
    bleu = sacrebleu.BLEU()
    print(bleu.corpus_score(hypotheses, [test["target"].to_list()]), bleu.get_signature())
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(dict(model.figures), f"{(used.ru_utime + used.ru_stime) / 60:.1f} CPU minutes")


if __name__ == "__main__":
    main()
