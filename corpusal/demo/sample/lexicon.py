"""Reading the word lists, and the regular inflections of English and Spanish."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple, TypeVar

_Entry = TypeVar("_Entry")
_UNACCENTED = str.maketrans("áéíóú", "aeiou")


class Phrase(NamedTuple):
    en: str
    es: str


@dataclass(frozen=True)
class Noun:
    singular: Phrase
    plural: Phrase
    feminine: bool


@dataclass(frozen=True)
class Verb:
    base: Phrase  # open, abrir
    participle: Phrase  # opened, abierto
    past: Phrase  # opened, abrió
    past_plural: str  # abrieron
    command: str  # abra


@dataclass(frozen=True)
class Group:
    things: list[Noun]
    verbs: list[Verb]
    qualities: list[Phrase]
    states: list[Phrase]


@dataclass(frozen=True)
class Domain:
    people: list[Noun]
    places: list[Noun]
    groups: list[Group]


@dataclass(frozen=True)
class Lexicon:
    domains: list[Domain]
    times: list[Phrase]
    deadlines: list[Phrase]


@cache
def load_lexicon() -> Lexicon:
    document = tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text("utf-8"))
    domains = [
        Domain(
            _entries(domain["people"], parse_noun),
            _entries(domain["places"], parse_noun),
            [
                Group(
                    _entries(group["things"], parse_noun),
                    _entries(group["verbs"], parse_verb),
                    _entries(group["qualities"], Phrase),
                    _entries(group["states"], Phrase),
                )
                for group in domain["groups"]
            ],
        )
        for domain in document["domains"]
    ]
    return Lexicon(
        domains, _entries(document["times"], Phrase), _entries(document["deadlines"], Phrase)
    )


def _entries(text: str, parse: Callable[[str, str], _Entry]) -> list[_Entry]:
    return [parse(*entry.strip().split(" = ")) for entry in text.split(",")]


def parse_noun(english: str, spanish: str) -> Noun:
    article, spanish = spanish.split(" ", 1)
    en, _, en_plural = english.partition("/")
    es, _, es_plural = spanish.partition("/")
    head, space, complement = es.partition(" ")  # hojas de cálculo
    plural = Phrase(
        en_plural or _english_plural(en), es_plural or _spanish_plural(head) + space + complement
    )
    return Noun(Phrase(en, es), plural, feminine=article == "la")


def parse_verb(english: str, spanish: str) -> Verb:
    base, *en_forms = english.split("/")
    infinitive, *es_forms = spanish.split("/")
    past = en_forms[0] if en_forms else re.sub("e$", "", _y_to_i(base)) + "ed"
    stem = infinitive[:-2]
    if infinitive.endswith("ar"):
        before_e = stem[:-1] + {"c": "qu", "g": "gu", "z": "c"}.get(stem[-1], stem[-1])
        command, participle, preterite = before_e + "e", stem + "ado", (stem + "ó", stem + "aron")
    else:
        command, participle, preterite = stem + "a", stem + "ido", (stem + "ió", stem + "ieron")
    return Verb(
        Phrase(base, infinitive),
        Phrase(en_forms[-1] if en_forms else past, es_forms[1] if es_forms[1:] else participle),
        Phrase(past, preterite[0]),
        preterite[1],
        es_forms[0] if es_forms else command,
    )


@cache
def agree(adjective: str, *, feminine: bool, plural: bool) -> str:
    """A Spanish adjective or participle, given in the masculine singular."""
    if feminine and adjective.endswith("o"):
        adjective = adjective[:-1] + "a"
    return _spanish_plural(adjective) if plural else adjective


def _y_to_i(word: str) -> str:
    return re.sub("(?<=[^aeiou])y$", "ie", word)


def _english_plural(word: str) -> str:
    return word + "es" if word.endswith(("s", "x", "ch", "sh")) else _y_to_i(word) + "s"


def _spanish_plural(word: str) -> str:
    if word[-1] in "aeiou":
        return word + "s"
    if word[-1] == "z":
        return word[:-1] + "ces"
    if re.search("[áéíóú][ns]$", word):  # camión, camiones
        return word[:-2] + word[-2:].translate(_UNACCENTED) + "es"
    if re.search("[aeiou][^aeiou]+u?[aeiou]s$", word):  # unstressed -s: dosis, paraguas
        return word
    return word + "es"
