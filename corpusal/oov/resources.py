"""Loading the expert's inputs from a project: its text, its model's vocabulary, a lexicon."""

from pathlib import Path

import polars as pl

from corpusal.engines import Model, open_model
from corpusal.errors import UsageError
from corpusal.formats import read_lines
from corpusal.oov.candidates import Proposer
from corpusal.oov.lexicons import Lexicon, TableLexicon, WordNetLexicon
from corpusal.oov.settings import ExpertSettings, read_settings
from corpusal.oov.trained_words import read_words
from corpusal.oov.wordnet import WordNet, find_wordnet
from corpusal.oov.words import Vocabulary, count_words, find_words
from corpusal.runtime.install import require
from corpusal.runtime.progress import task
from corpusal.store import Database
from corpusal.store.models import find_model
from corpusal.text.cleaning import clean_sources
from corpusal.text.languages import base_language

_DOMAIN_SENTENCES = 200_000
_BLOCK = 100_000


def expert_settings(database: Database) -> ExpertSettings:
    return read_settings(database.settings.table("oov"))


def check_model(database: Database, model: Model) -> None:
    if model.engine.addresses():
        raise UsageError("The expert scores given translations, which a server cannot do.")
    if "lc" not in model.engine.scores:
        raise UsageError("The expert needs the model's scores: add a score program under [engine].")
    _check_known_words(database, model)


def _check_known_words(database: Database, model: Model) -> None:
    if model.engine.pretrained and not expert_settings(database).known_words:
        raise UsageError(
            "This model was trained elsewhere, so the project does not know which words it has"
            ' seen. List them in a file, and add known_words = "FILE" under [oov] in corpusal.toml.'
        )


def open_proposer(database: Database, model: int | None) -> Proposer:
    """A `Proposer` for model number `model`; with None, for a model trained on today's L."""
    require("oov", "The out-of-vocabulary expert")
    lexicon = _open_lexicon(database, expert_settings(database))
    vocabulary, text = _read_text(database, model)
    return Proposer(vocabulary, text, lexicon, database.folder / "cache" / database.own("oov"))


def list_unknown_words(database: Database, model: int | None) -> pl.DataFrame:
    """`word`, `count` (copies of a sentence included) and an `example`, commonest first."""
    vocabulary, _ = _read_text(database, model)
    with database.reading() as db:
        pool = db.frame("SELECT source, copies FROM private.sentence WHERE state = 'pool'")
    parts = []
    with task("Finding unknown words", pool.height, "sentences") as work:
        for start in range(0, pool.height or 1, _BLOCK):
            block = pool.slice(start, _BLOCK)
            unknown = vocabulary.unknown(find_words(block["source"]))
            found = block[unknown["row"]].select(unknown["word"], count="copies", example="source")
            parts.append(_sum_by_word(found))
            work.advance(block.height)
    return _sum_by_word(pl.concat(parts)).sort("count", "word", descending=[True, False])


def _sum_by_word(words: pl.DataFrame) -> pl.DataFrame:
    return words.group_by("word").agg(pl.col("count").cast(pl.Int64).sum(), pl.first("example"))


def _read_text(database: Database, model: int | None) -> tuple[Vocabulary, pl.DataFrame]:
    settings = expert_settings(database)
    training = _training_words(database, model)
    with database.reading() as db:
        # The same sentences whatever has been bought, so that the LSA space stays as it is.
        query = """
            SELECT source
            FROM (
                SELECT id, source FROM private.sentence
                WHERE state IN ('pool', 'pending', 'labeled')
                ORDER BY hash(id), id
                LIMIT $most
            )
            ORDER BY id
        """
        domain = db.frame(query, most=_DOMAIN_SENTENCES)["source"]
    listed = []
    if settings.known_words:
        lines = pl.Series(read_lines(_path(database, settings.known_words)), dtype=pl.String)
        listed = count_words(clean_sources(lines))["word"].to_list()
    elif training.is_empty():
        raise UsageError(
            "With no labeled text to train on, every word is unknown. Add some with `corpusal add"
            ' labeled`, or list the words of a pretrained model with known_words = "FILE" under'
            " [oov] in corpusal.toml."
        )
    with task("Reading the project's words"):
        text = find_words(domain)
        language = database.settings.source
        vocabulary = Vocabulary.learn(
            training, text, language, max_count=settings.max_count, listed=listed
        )
    return vocabulary, text


def _training_words(database: Database, model: int | None) -> pl.DataFrame:
    with database.reading() as db:
        folder = None if model is None else find_model(db, model).folder
    if folder is not None and (words := read_words(database.folder / folder)) is not None:
        _check_known_words(database, open_model(database.folder / folder, root=database.folder))
        return words
    with database.reading() as db:
        query = "SELECT source FROM private.sentence WHERE state = 'labeled'"
        return count_words(db.frame(query)["source"])


def _open_lexicon(database: Database, settings: ExpertSettings) -> Lexicon | None:
    if settings.candidates == "neighbours":
        return None
    if settings.candidates == "table":
        return TableLexicon(_path(database, settings.table))
    if base_language(database.settings.source) != "en":
        raise UsageError(
            f"WordNet is English, and this project's source is {database.settings.source}. Under"
            ' [oov] in corpusal.toml, set candidates = "neighbours", or name a table of word and'
            ' replacement with table = "FILE".'
        )
    named = _path(database, settings.wordnet) if settings.wordnet else None
    return WordNetLexicon(WordNet(find_wordnet(named)), settings.depth)


def _path(database: Database, name: str) -> Path:
    return database.folder / Path(name).expanduser()
