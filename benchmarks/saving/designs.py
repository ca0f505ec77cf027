"""Two other designs of the default, within one domain: error-weighted demand, and buying phrases.

    pip install eflomal
    python benchmarks/saving/designs.py DATA WORK --split tuning --seeds 1 --arms coverage ...

Run it again to resume. A design saves 35% if it matches random with 1.54 times the money.
"""

import argparse
import random
import tempfile
import tomllib
from collections import Counter
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
import sacrebleu
from corpora import CURVES, FROM_SCRATCH, Pairs
from sacremoses import MosesDetokenizer, MosesTokenizer
from scipy.sparse import csr_array
from scipy.sparse.linalg import lsqr

from corpusal.engines import TrainingData
from corpusal.engines.base import Translator
from corpusal.engines.fairseq.engine import FairseqEngine
from corpusal.metrics.bootstrap import interval, resample
from corpusal.selection.greedy import gains, lazy_greedy
from corpusal.simulation.report.summary import _saving

WORDS = 15_000
FURTHER = 1 / (1 - 0.35)
PHRASE_RATE = 1.5
DECODED = 4000
Span = tuple[int, int, int]  # sentence, first token, end


def ngrams(tokens: list[str]) -> list[tuple[str, ...]]:
    return [tuple(tokens[i : i + n]) for n in (1, 2, 3) for i in range(len(tokens) - n + 1)]


class Trial:
    def __init__(self, data: Path, work: Path, name: str, split: str, seed: int) -> None:
        self.target, self.seed = CURVES[name].target, seed
        self.work = work / f"{name}-{split}-{seed}"
        parts = CURVES[name].cut(data, split)
        self.labeled, self.dev, self.pool = parts.labeled, parts.dev, parts.pool
        self.test = parts.test
        if split == "tuning":
            self.pool, self.test = parts.pool[:-1000], parts.pool[-1000:]
        self.engine = FairseqEngine("en", self.target, tomllib.loads(FROM_SCRATCH) | {"beam": 2})
        self.split = MosesTokenizer("en").tokenize

    def words(self, text: str) -> list[str]:
        return [token.lower() for token in self.split(text, escape=False)]

    @cached_property
    def tokens(self) -> list[list[str]]:
        return [self.words(source) for source, _ in self.pool]

    @cached_property
    def counts(self) -> Counter[tuple[str, ...]]:
        return Counter(gram for tokens in self.tokens for gram in ngrams(tokens))

    @cached_property
    def owned(self) -> Counter[tuple[str, ...]]:
        return Counter(g for source, _ in self.labeled for g in ngrams(self.words(source)))

    def model(self, arm: str, bought: Pairs) -> Translator:
        def frame(pairs: Pairs) -> pl.DataFrame:
            return pl.DataFrame(pairs, ["source", "target"], orient="row")

        folder = self.work / arm
        if not (folder / "trained").exists():
            folder.mkdir(parents=True, exist_ok=True)
            text = pl.Series([source for source, _ in self.pool])
            data = TrainingData(frame(self.labeled + bought), frame(self.dev), text)
            with tempfile.TemporaryDirectory() as scratch:
                self.engine.train(data, folder, Path(scratch), self.seed)
            (folder / "trained").touch()
        return self.engine.load(folder)

    def greedy(
        self, spans: list[Span], budget: float, owned: Counter, weight: dict | None = None
    ) -> list[Span]:
        """The default's gain for the money. At most one span of a sentence is bought."""
        index = {gram: at for at, gram in enumerate(self.counts)}
        lists = [[index[g] for g in ngrams(self.tokens[x][a:b])] for x, a, b in spans]
        offsets = np.cumsum([0, *map(len, lists)])
        ids = np.array([s for each in lists for s in each], np.int32)
        costs = np.array([2 * self.cost(span) for span in spans], np.int32)
        demand = np.array(
            [(n - 1.0) * (weight[g] if weight else 1) for g, n in self.counts.items()]
        )
        demand *= [any(map(str.isalpha, "".join(gram))) for gram in self.counts]
        labeled = np.array([owned[gram] for gram in self.counts], np.int32)
        arrays = (offsets, ids, costs.astype(float), demand, labeled)
        groups = np.array([x for x, _, _ in spans])
        closed = np.zeros(len(self.pool), np.bool_)
        picks, _ = lazy_greedy(
            *arrays, gains(*arrays), costs, int(2 * budget), groups, closed, np.arange(len(spans))
        )
        return [spans[at] for at in picks]

    def cost(self, span: Span) -> float:
        x, a, b = span
        if b - a == len(self.tokens[x]):
            return len(self.pool[x][0].split())
        return PHRASE_RATE * max(1, sum(token[0].isalnum() for token in self.tokens[x][a:b]))

    def badness(self) -> dict[tuple[str, ...], float]:
        """Each n-gram's share of the model's loss, by ridge regression over sentences."""
        model = self.model("none", [])
        sample = [s for s, _ in random.Random(self.seed).sample(self.pool, DECODED)]
        known = self.dev + self.labeled
        sources = [source for source, _ in known]
        own = np.array([-best.log_prob for best, *_ in model.translate(sample)])
        forced = np.array(
            [-each.sum() for each in model.force_score(sources, [t for _, t in known])]
        )
        rows = [self.words(text) for text in sample + sources]
        lengths = np.array([len(row) for row in rows])
        loss = np.concatenate([own, forced])
        for part in np.split(np.arange(len(rows)), [DECODED, DECODED + len(self.dev)]):
            loss[part] *= lengths[part].sum() / loss[part].sum()

        def features(tokens: list[str] | tuple[str, ...]) -> list[object]:
            grams = [gram for gram in ngrams(list(tokens)) if len(gram) < 3]
            return [*grams, *((len(g), self.owned[g].bit_length()) for g in grams)]

        index: dict[object, int] = {}
        cells = [
            (at, index.setdefault(feature, len(index)))
            for at, row in enumerate(rows)
            for feature in features(row)
        ]
        matrix = csr_array((np.ones(len(cells)), tuple(zip(*cells, strict=True))))
        fit = lsqr(matrix, loss - lengths, damp=3)[0]
        return {
            gram: max(
                0.05, 1 + sum(fit[index[f]] for f in features(gram) if f in index) / len(gram)
            )
            for gram in self.counts
        }

    def translated(self, spans: list[Span]) -> Pairs:
        """A phrase gets the stretch of the reference that its words are aligned with."""
        import eflomal

        split = MosesTokenizer(self.target).tokenize
        targets = [split(target, escape=False) for _, target in self.pool]
        files = [str(self.work / name) for name in ("forward.links", "reverse.links")]
        if not Path(files[1]).exists():
            sides = ([" ".join(each).lower() for each in side] for side in (self.tokens, targets))
            eflomal.Aligner().align(*sides, *files)
        forward, reverse = (Path(file).read_text().splitlines() for file in files)
        joins = [MosesDetokenizer(language).detokenize for language in ("en", self.target)]
        pairs = []
        for x, a, b in spans:
            if b - a == len(self.tokens[x]):
                pairs.append(self.pool[x])
                continue
            links = (map(int, link.split("-")) for link in forward[x].split())
            if linked := [j for i, j in links if a <= i < b]:
                sure = (map(int, link.split("-")) for link in reverse[x].split())
                agreed = {j for i, j in sure if a <= i < b} & set(linked) or set(linked)
                first, last = min(agreed), max(agreed)
                while first - 1 in linked:
                    first -= 1
                while last + 1 in linked:
                    last += 1
                source = self.split(self.pool[x][0], escape=False)[a:b]
                pairs.append((joins[0](source), joins[1](targets[x][first : last + 1])))
        return pairs

    def buy(self, arm: str) -> Pairs:
        if arm == "none":
            return []
        whole = [(x, 0, len(tokens)) for x, tokens in enumerate(self.tokens)]
        design, _, variant = arm.partition("-")
        if design == "random":
            random.Random(self.seed).shuffle(whole)
            spent = np.cumsum([self.cost(span) for span in whole])
            spans = whole[: spent.searchsorted(WORDS * (FURTHER if variant else 1), "right")]
        elif design == "coverage":
            spans = self.greedy(whole, WORDS, self.owned)
        elif design == "errors":  # "alone": the errors stand in for the counts in L
            power = 0.5 if variant == "mild" else 2
            weight = {gram: bad**power for gram, bad in self.badness().items()}
            spans = self.greedy(
                whole, WORDS, Counter() if variant == "alone" else self.owned, weight
            )
        else:  # phrases beside sentences; "half": in the second half of the budget only
            spans = self.greedy(whole, WORDS / 2, self.owned) if variant else []
            owned = self.owned + Counter(g for x, _, _ in spans for g in ngrams(self.tokens[x]))
            taken = {x for x, _, _ in spans}
            phrases = [
                (x, a, a + length)
                for x, _, end in whole
                for length in (3, 4, 6)
                for a in range(end - length + 1)
            ]
            offered = [span for span in whole + phrases if span[0] not in taken]
            spans += self.greedy(offered, WORDS - sum(map(self.cost, spans)), owned)
            return self.translated(spans)
        return [self.pool[x] for x, _, _ in spans]

    def bleu(self, arm: str) -> np.ndarray:
        """The score, and then its bootstrap draws."""
        stored = self.work / f"{arm}.npy"
        if not stored.exists():
            self.work.mkdir(parents=True, exist_ok=True)
            bought = self.buy(arm)
            (self.work / f"{arm}.tsv").write_text("".join(f"{s}\t{t}\n" for s, t in bought))
            sources, references = map(list, zip(*self.test, strict=True))
            metric = sacrebleu.BLEU()
            texts = self.model(arm, bought).texts(sources)
            statistics = np.array(metric._extract_corpus_statistics(texts, [references]))

            def value(sums: np.ndarray) -> float:
                return metric._compute_score_from_stats(list(sums)).score

            np.save(stored, [value(statistics.sum(axis=0)), *resample(value, statistics)])
        return np.load(stored)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--settings", nargs="+", default=list(CURVES))
    parser.add_argument("--split", default="test")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--arms", nargs="+", required=True)
    args = parser.parse_args()

    for name in args.settings:
        trials = [Trial(args.data, args.work, name, args.split, s) for s in range(args.seeds)]
        chosen = np.random.default_rng(0).integers(args.seeds, size=(args.seeds, 1001))
        chosen[:, 0] = range(args.seeds)
        scores = {}
        for arm in args.arms:
            seeds = np.array([trial.bleu(arm) for trial in trials])
            scores[arm] = np.take_along_axis(seeds, chosen, axis=0).mean(axis=0)
            print(name, arm, seeds[:, 0].round(1), flush=True)
        if "random-further" not in scores:
            continue
        baseline = np.array([scores[arm] for arm in ("none", "random", "random-further")])
        for arm in args.arms[3:]:
            curves = zip(np.array([scores["none"], scores[arm]]).T, baseline.T, strict=True)
            words = np.array([0, 1, FURTHER])
            saved = np.array(
                [_saving(words[:2], ours, words, theirs, 1) for ours, theirs in curves]
            )
            gain = scores[arm] - scores["coverage"]
            print(name, arm, "saves", saved[0].round(2), np.round(interval(saved[1:]), 2))
            print("  BLEU over coverage", gain[0].round(1), np.round(interval(gain[1:]), 1))


if __name__ == "__main__":
    main()
