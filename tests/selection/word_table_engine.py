"""A plug-in engine that translates word by word, with n-best lists, scores and attention."""

import json
from collections import Counter, defaultdict

import numpy as np

from corpusal.engines.base import Engine, Hypothesis, Translator


class WordTableEngine(Engine):
    name = "word-table"

    def train(self, data, folder, work, seed):
        counts = defaultdict(Counter)
        for source, target in data.pairs.select("source", "target").iter_rows():
            for word, translation in zip(source.split(), target.split(), strict=False):
                counts[word][translation] += 1
        (folder / "table.json").write_text(json.dumps(counts))
        return {}

    def load(self, folder):
        return WordTable(json.loads((folder / "table.json").read_text()))


class WordTable(Translator):
    def __init__(self, counts):
        self.counts = defaultdict(Counter, {word: Counter(seen) for word, seen in counts.items()})

    def translate(self, sources, *, n_best=1, token_scores=False, attention=False):
        """The n-th best leaves out the last n − 1 words."""
        return [[self.hypothesis(source, n) for n in range(n_best)] for source in sources]

    def force_score(self, sources, targets):
        return [
            self.token_scores(s.split(), t.split()) for s, t in zip(sources, targets, strict=True)
        ]

    def hypothesis(self, source, dropped):
        words = source.split()
        best = [max(self.counts[w], key=self.counts[w].get, default=w) for w in words]
        best = best[: max(len(best) - dropped, 0)]
        scores = self.token_scores(words, best)
        # A token attends to its own word as far as it is sure of it; the rest goes to the first.
        attention = np.eye(len(scores), len(words)) * np.exp(scores)[:, None]
        attention[:, 0] += 1 - attention.sum(axis=1)
        return Hypothesis(" ".join(best), float(scores.sum()), len(scores), scores, attention)

    def token_scores(self, words, translations):
        seen = [self.counts[word] for word in words] + [Counter()] * len(translations)
        shares = [(c[t] + 1) / (c.total() + 9) for c, t in zip(seen, translations, strict=False)]
        return np.log([*shares, 0.9 if len(words) == len(translations) else 0.01])
