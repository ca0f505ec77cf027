"""Sentence frames that are filled in both languages at once."""

import random
import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import TypeVar

from corpusal.demo.sample.lexicon import Lexicon, Noun, Phrase, agree

_Item = TypeVar("_Item")

# S subject, O object, N a thing with no adjective, P place, T past time, D deadline. Common first.
_FRAMES = (
    Phrase("{S} {past} {O}.", "{S} {past} {O}."),
    Phrase("{base} {O}.", "{command} {O}."),
    Phrase("{S} {past} {O} {T}.", "{S} {past} {O} {T}."),
    Phrase("{S} will {base} {O} {D}.", "{S} {future} {O} {D}."),
    Phrase("{N} {is} {quality}.", "{N} {ser} {quality}."),
    Phrase("{S} {past} {O} at {P}.", "{S} {past} {O} en {P}."),
    Phrase("{S} must {base} {O}.", "{S} debe{n} {base} {O}."),
    Phrase("do not {base} {O}.", "no {command} {O}."),
    Phrase("{N} {is} {state}.", "{N} {estar} {state}."),
    Phrase("{S} {has} {done} {O}.", "{S} ha{n} {done} {O}."),
    Phrase("who {past} {O}?", "¿quién {past_singular} {O}?"),
    Phrase("{S} did not {base} {O}.", "{S} no {past} {O}."),
    Phrase("please {base} {O} {D}.", "por favor, {command} {O} {D}."),
    Phrase("{N} {was} {passive} by {S}.", "{N} {fue} {passive} por {S}."),
    Phrase("{S} cannot {base} {O}.", "{S} no puede{n} {base} {O}."),
    Phrase("we need to {base} {O} {D}.", "necesitamos {base} {O} {D}."),
    Phrase("why did {S} {base} {O}?", "¿por qué {past} {S} {O}?"),
    Phrase("{N} {is} not {quality}.", "{N} no {ser} {quality}."),
    Phrase("{S} said that {N} {was} {state}.", "{S} {dijo} que {N} {estaba} {state}."),
    Phrase("it is difficult to {base} {O}.", "es difícil {base} {O}."),
    Phrase("{S} {is_going} to {base} {O}.", "{S} va{n} a {base} {O}."),
    Phrase("if {N} {is} {state}, call {S}.", "si {N} {estar} {state}, llame a {S}."),
    Phrase("nobody {past} {O} at {P}.", "nadie {past_singular} {O} en {P}."),
    Phrase("talk to {S} before you {base} {O}.", "hable con {S} antes de {base} {O}."),
)

# English singular and plural, then Spanish masculine and feminine of each.
_DEFINITE = (
    ("the", "the", "el", "la", "los", "las"),
    ("this", "these", "este", "esta", "estos", "estas"),
    ("our", "our", "nuestro", "nuestra", "nuestros", "nuestras"),
    ("my", "my", "mi", "mi", "mis", "mis"),
    ("that", "those", "ese", "esa", "esos", "esas"),
    ("your", "your", "su", "su", "sus", "sus"),
)
_INDEFINITE = (
    ("a", "some", "un", "una", "algunos", "algunas"),
    ("another", "other", "otro", "otra", "otros", "otras"),
    ("each", "several", "cada", "cada", "varios", "varias"),
    ("a", "two", "un", "una", "dos", "dos"),
    ("a", "three", "un", "una", "tres", "tres"),
)
_ANY = (_DEFINITE[0], _INDEFINITE[0], *_DEFINITE[1:], *_INDEFINITE[1:])

_A_BEFORE_VOWEL = re.compile(r"\ba (?=[aeio]|u(?!s|ni))")
_FIRST_LETTER = re.compile(r"\w")


@dataclass(frozen=True)
class _NounPhrase:
    text: Phrase
    feminine: bool
    plural: bool

    def number(self, singular: str, plural: str) -> str:
        return plural if self.plural else singular

    def agreeing(self, adjective: Phrase) -> Phrase:
        return Phrase(adjective.en, agree(adjective.es, feminine=self.feminine, plural=self.plural))


class Grammar:
    def __init__(self, lexicon: Lexicon, seed: int, domains: Sequence[int] = ()) -> None:
        """`domains` are positions in the lexicon's list; none means all."""
        self._domains = [lexicon.domains[n] for n in domains] or lexicon.domains
        self._lexicon = lexicon
        self._random = random.Random(seed)

    def sentence(self) -> Phrase:
        frame = self._zipf(_FRAMES, exponent=0.6)
        slots = self._fill_slots()
        en = frame.en.format_map({name: text for name, (text, _) in slots.items()})
        es = frame.es.format_map({name: text for name, (_, text) in slots.items()})
        en = _A_BEFORE_VOWEL.sub("an ", en)
        es = es.replace(" a el ", " al ")
        return Phrase(_capitalise(en), _capitalise(es))

    def _fill_slots(self) -> dict[str, tuple[str, str]]:
        domain = self._zipf(self._domains, exponent=0.8)
        group = self._zipf(domain.groups)
        verb, noun = self._zipf(group.verbs), self._zipf(group.things)
        quality, state = self._zipf(group.qualities), self._zipf(group.states)
        adjective = quality if self._random.random() < 0.4 else None
        subject = self._noun_phrase(self._zipf(domain.people), _DEFINITE)
        thing = self._noun_phrase(noun, _DEFINITE)
        place = self._zipf(domain.places)
        n = subject.number("", "n")  # how a Spanish verb agrees with a plural subject
        return {
            "S": subject.text,
            "O": self._noun_phrase(noun, _ANY, adjective).text,
            "N": thing.text,
            "P": (
                f"the {place.singular.en}",
                f"{'la' if place.feminine else 'el'} {place.singular.es}",
            ),
            "T": self._zipf(self._lexicon.times),
            "D": self._zipf(self._lexicon.deadlines),
            "quality": thing.agreeing(quality),
            "state": thing.agreeing(state),
            "passive": thing.agreeing(verb.participle),
            "base": verb.base,
            "done": verb.participle,
            "past": (verb.past.en, subject.number(verb.past.es, verb.past_plural)),
            "past_singular": verb.past,
            "command": ("", verb.command),
            "future": ("", f"{verb.base.es}á{n}"),
            "n": ("", n),
            "has": (subject.number("has", "have"), ""),
            "is_going": (subject.number("is going", "are going"), ""),
            "dijo": ("", subject.number("dijo", "dijeron")),
            "is": (thing.number("is", "are"), ""),
            "was": (thing.number("was", "were"), ""),
            "ser": ("", thing.number("es", "son")),
            "fue": ("", thing.number("fue", "fueron")),
            "estar": ("", thing.number("está", "están")),
            "estaba": ("", thing.number("estaba", "estaban")),
        }

    def _noun_phrase(
        self, noun: Noun, determiners: Sequence[tuple[str, ...]], adjective: Phrase | None = None
    ) -> _NounPhrase:
        plural = self._random.random() < 0.25
        determiner = self._zipf(determiners, exponent=1.8)
        head = noun.plural if plural else noun.singular
        if adjective is not None:
            agreed = agree(adjective.es, feminine=noun.feminine, plural=plural)
            head = Phrase(f"{adjective.en} {head.en}", f"{head.es} {agreed}")
        text = Phrase(
            f"{determiner[plural]} {head.en}",
            f"{determiner[2 + 2 * plural + noun.feminine]} {head.es}",
        )
        return _NounPhrase(text, noun.feminine, plural)

    def _zipf(self, items: Sequence[_Item], exponent: float = 1.2) -> _Item:
        totals = _zipf_totals(len(items), exponent)
        return items[bisect(totals, self._random.random() * totals[-1])]


@cache
def _zipf_totals(count: int, exponent: float) -> list[float]:
    return list(accumulate(rank**-exponent for rank in range(1, count + 1)))


def _capitalise(sentence: str) -> str:
    return _FIRST_LETTER.sub(lambda letter: letter[0].upper(), sentence, count=1)
