"""The engine's beam search against fairseq's generator, on the CPU in float32.

python benchmarks/search_against_fairseq.py DATA/multi30k WORK

It trains a pre-norm and a post-norm `tiny` model on Multi30k, unless WORK has them. With each, it
compares the five best hypotheses and the four scores of 2,000 test sentences, and the CPU time.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import torch
from tiny_bleu import read_pairs

from corpusal.engines import Hypothesis, Training, TrainingData, make_engine, train, uncertainty
from corpusal.engines.batching import length_sorted_batches, output_limit
from corpusal.engines.fairseq.compat import fairseq
from corpusal.engines.fairseq.converted import CTranslate2Translator
from corpusal.engines.fairseq.native import FairseqTranslator
from corpusal.runtime.local import LocalExecutor

POOL = ("test_2016_flickr", "test_2017_flickr", "test_2018_flickr", "test_2017_mscoco")
SHAPES = {"pre-norm": {}, "post-norm": {"pre_norm": False, "learning_rate": 0.003}}


@torch.no_grad()
def by_fairseq(hub, pool: list[str]):
    """The five best and the scores of each sentence. The model is its own reverse."""
    [model], ids = hub.eval().models, [hub.encode(line) for line in pool]
    beams, scores = [None] * len(pool), np.zeros((len(pool), 4))
    collate, dictionary = fairseq.data.data_utils.collate_tokens, hub.tgt_dict

    def pad(rows, **options):
        return collate(rows, dictionary.pad(), dictionary.eos(), **options)

    def hypothesis(found):
        length, pieces = len(found["tokens"]), [dictionary[n] for n in found["tokens"][:-1]]
        text = " ".join(hub.bpe.sp.decode_pieces(pieces).split()) if pieces else ""
        return Hypothesis(text, float(found["score"]) * length, length)

    for rows in length_sorted_batches(list(map(len, ids)), 2000, decoding=True):
        sources = [ids[row] for row in rows]
        search = fairseq.sequence_generator.SequenceGenerator(
            [model], dictionary, 5, max_len_b=output_limit(len(sources[0])), min_len=0
        )
        found = search.generate([model], {"net_input": {"src_tokens": pad(sources, left_pad=True)}})
        for row, beam in zip(rows, found, strict=True):
            beams[row] = list(map(hypothesis, beam))
            attention = beam[0]["attention"][-len(ids[row]) : -1].T.numpy()
            scores[row, 0] = uncertainty.least_confidence(beams[row][0])
            scores[row, 1] = uncertainty.n_best_sequence_entropy(beams[row])
            scores[row, 2] = uncertainty.coverage_sampling(attention)
        back = pad([hub.encode(beams[row][0].text) for row in rows], left_pad=True)
        logits, _ = model(back, None, pad(sources, move_eos_to_beginning=True))
        for row, log_probs in zip(rows, logits.log_softmax(-1), strict=True):
            scores[row, 3] = -log_probs[range(len(ids[row])), ids[row]].mean()
    return beams, scores


def by_engine(translator, pool: list[str]):
    texts, scores = translator.uncertainties(pool, ("lc", "nse", "cs"))
    return np.column_stack([*scores.values(), translator.round_trip_likelihoods(texts, pool)])


def by_ctranslate2(translator, pool: list[str]):
    beams = translator.translate(pool, n_best=5, attention=True)
    return translator.force_score([beam[0].text for beam in beams], pool)


def timed(name: str, function, model, pool: list[str]):
    started = time.process_time()
    result = function(model, pool)
    print(f"  {name}: {len(pool) / (time.process_time() - started):.0f} sentences a CPU second")
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sentences", type=int, default=2000)
    parser.add_argument("--updates", type=int, default=600)
    args = parser.parse_args()
    warnings.simplefilter("ignore")  # Hydra's, about fairseq

    data = TrainingData(read_pairs(args.data, "train"), read_pairs(args.data, "val"))
    pool = [line for name in POOL for line in read_pairs(args.data, name)["source"]]
    pool = [" ".join(line.split()) for line in pool[: args.sentences]]
    for name, shape in SHAPES.items():
        engine = make_engine(shape | {"max_updates": args.updates}, "en", "fr", preset="tiny")
        with LocalExecutor(1, threads=1, gpus=()) as executor:
            [model] = train([Training(engine, data, args.work / name)], executor)
        print(f"{name}, dev loss {model.figures['dev_loss']:.2f}")
        given = model.folder, "en", "fr", engine.parsed
        own, transformer = FairseqTranslator(*given), fairseq.models.transformer.TransformerModel
        hub = transformer.from_pretrained(str(model.folder), bpe="sentencepiece")
        expected_beams, expected = timed("fairseq's generator", by_fairseq, hub, pool)
        scores = timed("the engine's search", by_engine, own, pool)
        timed("CTranslate2", by_ctranslate2, CTranslate2Translator(*given), pool)
        same = sum(
            [(each.text, each.length) for each in one] == [(e.text, e.length) for e in other]
            for one, other in zip(own.translate(pool, n_best=5), expected_beams, strict=True)
        )
        print(f"  the same five best, in the same order: {same} of {len(pool)}")
        for score, errors in zip(uncertainty.SCORES, abs(scores - expected).T, strict=True):
            print(f"  {score}: {(errors <= 1e-4).sum()} within 1e-4; at most {errors.max():.1e}")


if __name__ == "__main__":
    main()
