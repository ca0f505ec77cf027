"""How much each sentence is wanted, given the aim, the templates and what has been rejected.

The arrays here are indexed by sentence id.
"""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from corpusal.runtime import progress
from corpusal.selection.aim import Aim, foreign_language
from corpusal.selection.bags import bags_of
from corpusal.selection.corpus_words import Arrays, CorpusWords
from corpusal.selection.kinds import can_be_told
from corpusal.selection.names import join_namesakes
from corpusal.selection.relevance import SMALLEST_POOL, Relevance, log_odds, probability, relevance
from corpusal.selection.shapes import shapes_of
from corpusal.selection.templates import find_templates
from corpusal.store import Database, Experiment, read_sql
from corpusal.text.idlists import IdLists
from corpusal.text.ngrams import MAX_ORDER

Floats = NDArray[np.float32]

_SURE = 20.0  # log-odds
_DOUBT = 2.0  # in log-odds
_FEWEST_LINES = 20  # for a sample that looks like the whole pool to be believed
_FEWEST_TO_LEARN = 10  # lines
_FEWEST_KNOWN = 0.2  # of a sample's words
_FEWEST_REJECTED = 3
_LEAST_EVIDENCE = 3.0  # in nats, that a kind was rejected for being that kind


@dataclass(frozen=True, eq=False)
class Focus:
    database: Database
    experiment: Experiment
    aim: Aim | None
    corpus: CorpusWords
    hidden: list[str] = field(default_factory=list)  # lines of the sample that add no demand

    @cached_property
    def templates(self) -> NDArray[np.int32]:
        """The number of each sentence's template, or -1."""

        def find() -> Arrays:
            is_word = self.corpus.has_letter.copy()
            is_word[0] = True
            with progress.task("Finding templates"):
                tokens = self.corpus.tokens()
                found = find_templates(tokens, is_word)
                return {"templates": join_namesakes(self.corpus, tokens, found)}

        return self.corpus.by_id(self.corpus.cached("templates", find)["templates"], -1)

    @cached_property
    def odds(self) -> Floats | None:
        """The log-odds that each sentence is on aim; None if there is no aim."""
        if self.aim is None:
            return None
        if self.aim.shares:
            return np.where(self.file_shares >= 0, _SURE, -_SURE).astype(np.float32)
        learned = self._learned
        if language := str(learned["language"]):
            progress.note(
                f"The aim, {self.aim.description}, is in the wrong language: it reads as"
                f" {language}. Are its columns swapped? The batch is not aimed."
            )
            return None
        if learned["is_unlike"]:
            progress.note(
                f"Little in the pool is clearly like the aim, {self.aim.description}: its kind is"
                " rare or absent, or it is only a few documents. The nearest text is chosen, and"
                " its share on aim cannot be estimated. Read the batch before you pay."
            )
        if self.is_too_small and self.aim.is_named:
            progress.note(
                "The aim or the pool has too few lines to tell kinds of text apart, so the batch"
                " only favours the aim's own n-grams. A sample of 50 lines or more does better."
            )
        odds = self.corpus.by_id(learned["odds"], -_SURE)
        members = np.array(self.aim.members, np.int64)
        odds[: self.aim.judged_below] = -_SURE
        odds[members[members < len(odds)]] = _SURE
        return odds

    @cached_property
    def chances(self) -> Floats | None:
        """A cautious estimate that each sentence is on aim; None if there can be none."""
        if self.aim is None or self.odds is None or self.is_too_small:
            return None
        if self.aim.shares:
            return (self.odds > 0).astype(np.float32)
        if not self._learned["can_tell"]:
            return None
        chances = self.corpus.by_id(self._learned["chances"], 0)
        chances[: self.aim.judged_below] = 0
        members = np.array(self.aim.members, np.int64)
        chances[members[members < len(chances)]] = 1
        return chances

    @cached_property
    def file_shares(self) -> NDArray[np.int16]:
        """The place among the aim's `shares` of the first that has each sentence, or -1."""
        assert self.aim is not None
        places = [(o, place) for place, each in enumerate(self.aim.shares) for o in each.origins]
        files = pl.DataFrame(places, ["origin_id", "place"], orient="row")
        query = """
            SELECT sentence_id, min(place) FROM private.pool_line JOIN files USING (origin_id)
            GROUP BY ALL
        """
        with self.database.reading() as db:
            ids, found = (column.to_numpy() for column in db.frame(query, files=files))
        by_id = self.corpus.by_id(np.full(len(self.corpus.ids), -1, np.int16), -1)
        by_id[ids[ids < len(by_id)]] = found[ids < len(by_id)]
        return by_id

    @cached_property
    def wanted(self) -> Floats:
        """As `odds`, but low too for the kind of line that was rejected, and never None."""
        odds = self.odds
        if odds is None:
            odds = self.corpus.by_id(np.full(len(self.corpus.ids), _SURE, np.float32), -_SURE)
        rejected = self._rejected_kind(odds) if self.experiment.is_live else None
        return odds if rejected is None else np.minimum(odds, -rejected)

    @property
    def is_too_small(self) -> bool:
        """Whether the sample or the pool has too few lines to tell kinds of text apart."""
        aim = self.aim
        if aim is None or aim.shares or aim.judged_below or self._learned["is_telling"]:
            return False
        return bool(min(len(aim.sample), self.corpus.is_pooled.sum() // 5) < _FEWEST_LINES)

    def sample_counts(self) -> tuple[NDArray[np.int32], NDArray[np.int64], int]:
        """The ids and counts of the sample's n-grams that the project has, and the sum of all."""
        whole = self._learned
        counts, size = whole["counts"], int(whole["size"])
        if self.hidden:
            ids, fewer, less = self.ngrams_of(tuple(self.hidden))
            counts, size = counts.copy(), size - less
            is_counted = np.isin(ids, whole["ngrams"])
            counts[whole["ngrams"].searchsorted(ids[is_counted])] -= fewer[is_counted]
        return whole["ngrams"], counts, size

    def ngrams_of(self, texts: tuple[str, ...]) -> tuple[NDArray[np.int32], NDArray[np.int64], int]:
        """As `sample_counts`, for any lines."""
        name = hashlib.blake2b(repr(texts).encode(), digest_size=8).hexdigest()
        found = self.corpus.cached(f"ngrams-{name}", lambda: self._count(texts))
        return found["ngrams"], found["counts"], int(found["size"])

    @cached_property
    def _learned(self) -> Arrays:
        aim = self.aim
        assert aim is not None
        return self.corpus.cached(f"aim-{aim.digest}", lambda: self._learn(aim))

    def _learn(self, aim: Aim) -> Arrays:
        corpus = self.corpus
        with progress.task("Finding the text that is on aim"):
            sample, spelling = corpus.encode(aim.sample)
            # A line of the sample would vouch for its own copy in the pool, so those stay out.
            is_member = np.isin(corpus.ids, np.union1d(aim.members, self.ids_of(aim.sample)))
            rows = np.flatnonzero(corpus.is_pooled & ~is_member & (corpus.ids >= aim.judged_below))
            found = Relevance(None)
            if is_judged := len(sample) >= _FEWEST_TO_LEARN and len(rows) >= SMALLEST_POOL:
                found = relevance(
                    corpus.tokens(rows),
                    sample,
                    spelling,
                    lambda some: shapes_of(corpus.sources(rows[some])),
                    shapes_of(pl.Series(aim.sample)),
                )
        odds, chances = np.full(len(corpus.ids), _SURE, np.float32), is_member.astype(np.float32)
        if found.chances is not None:
            chances[rows] = found.chances
        if found.odds is not None:
            odds[~is_member] = -_SURE
            odds[rows] = np.clip(found.odds, -_SURE, _SURE)
        is_apart = is_judged and found.chances is None
        is_pointed_at = bool(aim.members) and (is_member & corpus.is_pooled).any()
        # Text that came after topics were ticked is little, so its few alike lines do stand apart.
        has_newcomers = aim.judged_below and found.odds is not None
        if is_pointed_at and ((is_apart and not has_newcomers) or not is_judged):
            odds[~is_member] = -_SURE  # the rest is not known to be alike
        is_in_pool = 2 * (is_member & corpus.is_pooled).sum() >= len(sample)
        is_foreign = self._share_known(sample) < _FEWEST_KNOWN
        is_unlike = (is_apart or is_foreign) and not is_in_pool
        # The language of an aim that the user named was checked then.
        language = None if aim.is_named else foreign_language(aim, self.database.settings.source)
        return {
            "odds": odds,
            "is_telling": np.array(found.odds is not None or is_pointed_at),
            "is_unlike": np.array(is_unlike),
            "chances": chances,
            "can_tell": np.array(not is_unlike and (found.chances is not None or is_pointed_at)),
            "language": np.array(language or ""),
            **self._count(aim.sample),
        }

    def _share_known(self, sample: IdLists) -> float:
        """Of the sample's words, those that the project has."""
        has_letter = self.corpus.has_letter
        is_new = sample.ids >= len(has_letter)
        known = has_letter[sample.ids[~is_new]].sum()
        return float(known / max(known + is_new.sum(), 1))

    def ids_of(self, texts: tuple[str, ...]) -> NDArray[np.int32]:
        query = "SELECT id FROM private.sentence SEMI JOIN texts USING (source)"
        with self.database.reading() as db:
            return db.frame(query, texts=pl.DataFrame({"source": texts}))["id"].to_numpy()

    def _count(self, texts: tuple[str, ...]) -> Arrays:
        from corpusal.text.tokenising import Tokeniser

        settings = self.database.settings
        tokeniser = Tokeniser(settings.source, case_fold=settings.case_fold)
        encoded = tokeniser.encode(pl.Series(texts)).to_arrow().to_pylist()
        spelling = list(tokeniser.vocabulary)
        counts = Counter(
            (*(spelling[token] for token in tokens[start : start + n]), *[None] * (MAX_ORDER - n))
            for tokens in encoded
            for n in range(1, MAX_ORDER + 1)
            for start in range(len(tokens) - n + 1)
        )
        schema = {"first": pl.String, "second": pl.String, "third": pl.String, "count": pl.Int64}
        sample = pl.DataFrame([(*ngram, n) for ngram, n in counts.items()], schema, orient="row")
        with self.database.reading() as db:
            known = db.frame(read_sql("selection/sample_counts"), sample=sample)
        size = np.array(counts.total())
        return {"ngrams": known["id"].to_numpy(), "counts": known["count"].to_numpy(), "size": size}

    @cached_property
    def rejected(self) -> NDArray[np.int32]:
        query = """
            SELECT id FROM private.sentence WHERE $experiment = 0 AND is_rejected
            ORDER BY id
        """
        with self.database.reading() as db:
            ids = db.frame(query, experiment=self.experiment.id)["id"].to_numpy()
        return ids[np.isin(ids, self.corpus.ids)] if len(ids) else ids

    def _rejected_kind(self, odds: Floats) -> Floats | None:
        """The log-odds of being like the rejected lines, if those differ from what was kept."""
        corpus, rejected = self.corpus, self.rejected
        if len(rejected) < _FEWEST_REJECTED:
            return None

        def learn() -> Arrays:
            is_rejected = np.isin(corpus.ids, rejected)
            rows = np.flatnonzero(corpus.is_pooled & ~is_rejected & (odds[corpus.ids] > -_DOUBT))
            sample = corpus.tokens(np.flatnonzero(is_rejected))
            with progress.task("Learning from the rejected lines"):
                found = log_odds(
                    corpus.tokens(rows), sample, np.arange(len(corpus.has_letter)) >= 0
                )
            alike = np.full(len(corpus.ids), -_SURE, np.float32)
            if found is not None:
                # A few lines outline their kind roughly, and to shun good text does harm.
                doubt = min(_DOUBT * _FEWEST_LINES / len(rejected), 2 * _DOUBT)
                alike[rows] = np.clip(found - doubt, -_SURE, _SURE)
            return {"odds": alike}

        name = hashlib.blake2b(rejected.tobytes(), digest_size=8).hexdigest()
        learned = corpus.cached(f"rejected-{name}-{self.aim and self.aim.digest}", learn)
        alike = corpus.by_id(learned["odds"], -_SURE)
        query = """
            SELECT sentence_id FROM private.ledger
            WHERE experiment_id = 0 AND bought AND batch IN (
                SELECT batch FROM private.ledger WHERE experiment_id = 0 AND struck = 'rejected'
            )
        """
        with self.database.reading() as db:
            kept = db.frame(query)["sentence_id"].to_numpy()
        # Ten bad lines in a batch that is all medicine say nothing against medicine.
        kept = kept[np.isin(kept, corpus.ids)]
        share = (probability(alike[kept]).sum() + 0.5) / (len(kept) + 1)
        if (alike > 0).sum() < len(rejected) / 2 or -len(rejected) * np.log(
            share
        ) < _LEAST_EVIDENCE:
            return None
        if min(len(kept), len(rejected)) >= _FEWEST_TO_LEARN:  # picks differ from the pool anyway
            rows = (np.flatnonzero(np.isin(corpus.ids, ids)) for ids in (rejected, kept))
            if not can_be_told(*(bags_of(corpus.tokens(each), corpus.has_letter) for each in rows)):
                return None
        progress.note(
            f"Avoiding {(alike > 0).sum():,} sentences that are like the {len(rejected):,} you"
            " rejected. To have them back, `restore` those."
        )
        return alike
