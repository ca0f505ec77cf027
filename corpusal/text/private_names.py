"""Finds what may be a name, in scripts that put spaces between words.

It is for text about people, so a word passes only if it is plainly no name. In English, its
neighbours can show that. In other languages, a word that anybody is called is in doubt everywhere.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

from corpusal.text.languages import base_language
from corpusal.text.number_words import locale_of
from corpusal.text.private_cues import STREET_AFTER
from corpusal.text.private_lexicon import Lexicon, folded_word, lexicon, own_lists
from corpusal.text.private_style import style_lists

# Hangul, Han and kana are left to `private_names_cjk`. `re` takes vowel signs for no letters.
_LETTER = (
    r"(?:[^\W\d_\u1100-\u11ff\u3000-\ud7af]"
    r"|[\u0300-\u036f\u064b-\u0655\u0900-\u0963\u0981-\u0dff\u0e31-\u0e4e])"
)
_WORD = re.compile(rf"{_LETTER}+(?:(?<=\b[ODo])['’]{_LETTER}+|(?<=n)['’]t\b)?")
_SENTENCE_START = re.compile(r"[.!?…:;。؟|•]\W*$|[\"“„«‘(\[]\s?$| [-–—] $")
_JOINED = re.compile(r"[ \u200c-]|\. ?|['’]")

# The language to read a script as, if it is not the text's own.
_SCRIPTS = (
    ("\u0370", "\u03ff", ("el",)),
    ("\u0400", "\u052f", ("ru", "uk", "bg", "mk", "sr", "be", "kk", "ky", "mn", "tg")),
    ("\u0590", "\u05ff", ("he",)),
    ("\u0600", "\u077f", ("ar", "fa", "ur")),
    ("\u0900", "\u097f", ("hi",)),
    ("\u0980", "\u09ff", ("bn",)),
    ("\u0b80", "\u0bff", ("ta",)),
)
_PREFIXES = {"ar": "وبلف", "he": "ובלשמה"}  # "and", "to" and the like join the next word
_INFLECTED = ("ru", "uk", "pl", "cs", "sk")  # names change their endings


def _words(text: str) -> frozenset[str]:
    return frozenset(map(folded_word, text.split()))


_TITLES = _words("""
    mr mrs ms miss mx dr prof sir madam herr herrn frau hr fr familie monsieur madame mme mlle
    docteur señor señora señorita sr sra srta dra doña senhor senhora dona signor signora sig
    dott ssa meneer mevrouw dhr mevr mw heer pan pani pana panu panią paní bay bayan sayın bapak
    ibu pak bu ông bà anh chị господин госпожа г-н г-жа пан пані κύριος κυρία
    السيد السيدة للسيد للسيدة الآنسة الأستاذ الأستاذة الدكتور الدكتورة للدكتور د
    آقای خانم دکتر جناب محترمہ श्री श्रीमती सुश्री डॉ מר גברת גב
""")
_TITLES_AFTER = _words("bey hanım beyin hanımın जी साहब صاحب")
# After these, a word is a name unless it is plainly a word.
_ROLES = _words("""
    patient pt customer client user caller employee nurse doctor agent colleague manager tenant
    wife husband son daughter mother father partner dear hi hello hey thanks regards cheers attn
    patientin kunde kundin kollege kollegin hallo patiente cliente paciente paziente hola
    bonjour ciao olá soy sou sono suis bin habla spricht saya klant patiënt pacjent klient
    пациент пациентка клиент المريض المريضة للمريض للمريضة العميل العميلة للعميل الموظف الموظفة
    أنا معك زوجتي زوجي ابني ابنتي أخي أختي بیمار مشتری مریض मरीज मरीज़ रोगी ग्राहक कर्मचारी मैं
    מדבר מדברת המטופל המטופלת הלקוח הלקוחה
""")
_KIN = _words("أخي أختي ابني ابنتي زوجي زوجتي والدي والدتي أخوه ابنه ابنته زوجته زوجها جاره")
_NAME_IS = re.compile(
    r"(?:name(?: is|['’]s|[:,])|\b(?:first |last |sur)name|\b(?:spoke|talked|speak|talk) "
    r"(?:to|with)|\bask for|au nom de|atas nama"
    r"|under the name(?: of)?|hei(?:ß|ss)e|name ist|m['’]appelle|nom est|me llamo|nombre es"
    r"|a nombre de|mi chiamo|aqui é [ao]|sou [ao]|hier ist(?: der| die)?|me chamo|chamo-me|nome é"
    r"|naam is|ik heet|nazywam się|adım|nama saya"
    r"|tên(?: tôi)? là|jag heter|меня зовут|мене звати|اسمي|باسم|اسم من|نام من|میرا نام|मेरा नाम"
    r"|שמי) $",
    re.IGNORECASE,
)
_PARTICLES = _words(
    "van von der den ter de del della di da do dos das la le lo los las al el bin ibn بن بنت أبو"
)
_DOES = _words("""
    called rang phoned emailed wrote said says asked asks told wants needs s left came took went
    gave spoke saw fell felt thinks lives works attended reports reported agreed confirmed
    forgot got brought sent did keeps reckons owes
""")
_IS = _words("is was has had will from and here")
_MONTHS_AND_NAMES = _words("april may june august julio abril domingo")
_BEFORE_MONTHS = _words("in since until last next early late im seit of en de el desde hasta")
_ARTICLES = _words("the a an your our")
_BEFORE_PEOPLE = _words("for with from tell told ask asked let ring call thank think is has did")
_PRONOUNS = _words("he she we you they it")
_OF_A_PERSON = _words("s family household residence account case file order booking claim baby boy")
_PLACES = f"{STREET_AFTER}|cottage|house|farm|lodge|hall|manor|estate"
_EPONYM = re.compile(
    r"(?:['’]s)? (?:disease|syndrome|palsy|lymphoma|fracture|score|scale|sign|catheter|smear)\b"
)
_DOSE = re.compile(r" ~[~. ]|,? \d (?:puff|tab|drop|cap)")  # `doubts` writes a quantity as tildes
# German capitalises its nouns, which mostly follow one of these.
_BEFORE_NOUNS = re.compile(
    r"d(?:er|ie|as|en|em|es)|(?:k?ein|[mds]ein|ihr|unser|eur|dies|jed|all|welch)(?:e[mnrs]?)?"
    r"|[aiz]u?m|zur|vom|beim|ins"
)
_NOUN_ENDINGS = ("ung", "ungen", "heit", "keit", "tion", "nummer", "mittel")
_SURNAME = re.compile(
    r".{3,}(?:mann|m[ae][iy]er|huber|hoff|berg|bach|sk[ia]|czyk|wicz|oğlu|escu|ić"
    r"|[ую]к|[еє]нко|[оеё]ва?|ски[йи]|ская|ян|дзе|швили|в(?:ич|на)|ыч)"
)


@cache
def _harmless(language: str) -> frozenset[str]:
    """What has a capital and is nobody's name: days, months, languages, countries, products."""
    found = [*own_lists()["harmless"].values()]
    for locale in map(locale_of, {language, "en"}):
        found += [
            *locale.days["format"]["wide"].values(),
            *locale.months["format"]["wide"].values(),
        ]
        found += [locale.languages.get(code, "") for code in ("en", "es", "fr", "de", "it", "zh")]
    trade = style_lists()["trade"].get(language, "").replace("*", "").split()
    found += [word for word in trade if language != "en" or len(word) > 6]  # not Ward or Nurse
    found += [f"{day}s" for day in locale_of("en").days["format"]["wide"].values()]
    lands = map(folded_word, locale_of(language).territories.values())
    found += [land for land in lands if land.isalpha() and not lexicon(language).is_listed(land)]
    return _words(" ".join(found)) - _MONTHS_AND_NAMES


@dataclass(frozen=True)
class _Traits:
    """What a word is, wherever it stands."""

    folded: str
    case: str  # lower, title, upper, or none in a script without case
    frequency: float
    is_rare: bool
    is_strange: bool  # rare, and no form of a common word
    is_listed: bool
    may_be_first_name: bool
    is_first_name: bool
    is_own_first_name: bool  # on the list of this very language
    is_name: bool
    is_harmless: bool
    is_plain_english: bool
    is_compound: bool

    @property
    def is_uncommon(self) -> bool:
        return self.frequency < 4.2 and len(self.folded) > 1 and not self.is_harmless

    @property
    def is_frequent(self) -> bool:
        return self.frequency >= 5.3


@lru_cache(200_000)
def _traits(word: str, language: str) -> _Traits:
    words, folded = _lexicon_for(word, language), folded_word(word)
    if word.lower() == word.upper():
        case = "none"
        folded = re.sub("[\u064b-\u0655\u0640]", "", folded)
    else:
        case = "lower" if word[0].islower() else "upper" if word.isupper() else "title"
    forms = [folded]
    if folded[:1] in _PREFIXES.get(words.language, "") and words.frequency(folded) < 4.8:
        forms.append(folded[1:])
    if words.language == "de" and folded.endswith("s") and folded not in words.common:
        forms += [folded, folded[:-1]]
    if words.language in _INFLECTED and len(folded) > 3 and words.frequency(folded) < 4.4:
        forms += [
            folded[:-cut] + end
            for cut in (1, 2, 3)
            if len(folded) > cut + 2
            for end in ("", "a", "а")
        ]
    is_harmless = folded in _harmless(language)
    may_be_name = len(folded) > 1 and not is_harmless
    # With no list of a language's words, capitals are all that there is to go by.
    can_tell = bool(words.common) or case == "none"
    is_rare = may_be_name and can_tell and all(map(words.is_rare, forms[:2]))
    return _Traits(
        folded,
        case,
        words.frequency(folded),
        is_rare=is_rare,
        is_strange=is_rare and not words.is_derived(folded),
        is_listed=may_be_name and any(map(words.is_listed, forms)),
        may_be_first_name=may_be_name and any(map(words.may_be_first_name, forms)),
        is_first_name=may_be_name and any(map(words.is_first_name, forms)),
        is_own_first_name=may_be_name and words.is_own_first_name(folded),
        is_name=may_be_name and any(map(words.is_name, forms)),
        is_harmless=is_harmless,
        is_compound=is_rare and words.is_compound(folded),
        is_plain_english=language == "en" and words.is_plain_english(folded),
    )


def _lexicon_for(word: str, language: str) -> Lexicon:
    for first, last, languages in _SCRIPTS:
        if first <= word[0] <= last:
            return lexicon(language if language in languages else languages[0])
    is_latin = locale_of(language).languages.get("en", "a")[0] < "\u0370"
    return lexicon(language if is_latin or word[0] >= "\u0370" else "en")


def is_everyday_word(word: str, language: str) -> bool:
    traits = _traits(word, language)
    return not (traits.is_rare or traits.is_name)


def has_full_name(text: str, language: str) -> bool:
    """Whether a first name stands beside another name. This suits text that is not about people."""
    words = [_traits(word, base_language(language)) for word in _WORD.findall(text)]
    return any(
        one.is_first_name and (other.is_name or other.is_rare)
        for pair in pairwise(words)
        for one, other in (pair, pair[::-1])
    )


class _Line:
    def __init__(self, text: str, language: str) -> None:
        self.text, self.language = text, language
        found = list(_WORD.finditer(text))
        self.spans = [match.span() for match in found]
        self.words = [_traits(match[0], language) for match in found]
        ends = [0, *(end for _, end in self.spans)]
        self.gaps = [text[end:start] for end, (start, _) in zip(ends, self.spans, strict=False)]
        cases = [word.case for word in self.words if len(word.folded) > 1]
        # Capitals say nothing in a line that is typed without them, or in nothing else.
        self.is_shouted = len(cases) > 3 and set(cases) == {"upper"}
        self.is_uncased = self.is_shouted or bool(re.search(r"(?:^| )i(?:['’ ]|m |ve )", text))
        self.is_uncased &= self.is_shouted or language == "en"
        self.is_uncased |= any(
            word.case in ("lower", "none")
            and (not at or self.gaps[at][:2] in (": ", "! ", "? ", "!!"))
            for at, word in enumerate(self.words[:3])
        )

    def before(self, at: int) -> _Traits | None:
        """The word before, unless punctuation parts them."""
        return self.words[at - 1] if at and _JOINED.fullmatch(self.gaps[at]) else None

    def after(self, at: int) -> _Traits | None:
        is_joined = at + 1 < len(self.words) and self.gaps[at + 1] in (" ", "-", "'", "’")
        return self.words[at + 1] if is_joined else None

    def _is_initial(self, at: int) -> bool:
        word = self.words[at]
        return word.case == "upper" and len(word.folded) == 1 and "~" not in self.gaps[at]

    def starts_sentence(self, at: int) -> bool:
        gap = self.gaps[at]
        if at and gap in (".", ". ") and self._is_initial(at - 1):
            return False
        return (not at and "{" not in gap) or bool(_SENTENCE_START.search(gap))

    def is_name(self, at: int) -> bool:
        word = self.words[at]
        if word.folded in _TITLES and not self._is_title_a_name(at):
            return False
        if self._is_announced(at):
            return True
        if self._is_month(at) or word.is_harmless:
            return False
        if word.case in ("lower", "none") or self.is_shouted:
            return self._is_uncased_name(at)
        if len(word.folded) == 1:  # an initial, as in "J. S." and "Anna K."
            return bool(re.match(r"\. ?[^\W\d_]\.", self.text[self.spans[at][1] :][:4]))
        if word.case == "upper" and len(word.folded) <= 4:  # such as PDF and ECG
            if len(word.folded) == 2:  # initials, as in "signed by JT"
                before = self.before(at)
                return bool(before and before.folded in ("by", "per") and word.is_uncommon)
            return word.is_name if len(word.folded) == 4 else word.is_own_first_name
        if word.case == "upper" and word.is_listed and self.text[self.spans[at][1] :][:1] == ",":
            return True
        if self.language == "en" and self._names_a_thing(at):
            return False
        if word.case == "upper" and not self.starts_sentence(at):
            return word.is_listed or word.is_rare
        if not self.starts_sentence(at) and self.language not in ("de", "lb"):
            return True
        if word.is_name or (not word.is_frequent and _SURNAME.fullmatch(word.folded)):
            return True
        if self.language == "en":
            return word.is_strange or self._acts(at)
        if word.is_listed and not word.is_frequent:
            return True
        return (word.is_strange or self._may_be_subject(at)) and not self._is_german_noun(at)

    def _may_be_subject(self, at: int) -> bool:
        """Any short word can be a name, and whoever is spoken of mostly comes first."""
        word = self.words[at]
        is_short = len(word.folded) <= 6 and not word.folded.startswith("ال")
        least = 5.1 if word.case == "title" else 4.5
        is_known = bool(_lexicon_for(word.folded, self.language).common)
        return is_known and is_short and word.frequency < least and not (at or "{" in self.gaps[0])

    def _is_title_a_name(self, at: int) -> bool:
        """As "Anh" is, with no name after it."""
        word, after = self.words[at], self.after(at)
        is_alone = after is None or (word.case == "title" and after.case == "lower")
        return word.is_name and is_alone and not word.is_frequent

    def _names_a_thing(self, at: int) -> bool:
        """As in "the Harlow armchair", "Crohn's disease", "Ozempic 1 mg" or "Family Practice"."""
        word, before, after = self.words[at], self.before(at), self.after(at)
        end = self.spans[at][1]
        if _EPONYM.match(self.text, end) or (word.is_rare and _DOSE.match(self.text, end)):
            return not (before and before.case == "title" and before.is_name)
        if after and after.folded == "day":
            return True
        if self.starts_sentence(at) and word.is_compound and after and after.case == "lower":
            is_verb = after.folded in _DOES | _IS or after.folded.endswith(("ed", "s"))
            return not word.is_listed and (word.folded.endswith("s") or not is_verb)
        if self.starts_sentence(at):
            return False
        if before is None:  # as in a list or a menu's path
            return word.is_plain_english and not word.is_listed
        if before.folded in _ARTICLES and after and after.case == "lower":
            is_family = before.folded == "the" and word.is_name and word.is_rare
            return not (is_family or after.folded in _OF_A_PERSON or word.folded.endswith("s"))
        is_run = before.case == "title" and not self.starts_sentence(at - 1)
        is_run |= bool(after and after.case == "title")
        is_place = before.folded in ("in", "near") or (
            after and re.fullmatch(_PLACES, after.folded)
        )
        if before.folded in ("ask", "tell", "told", "with", "for", "from", "by") and not is_run:
            return word.is_plain_english and len(word.folded) > 7
        return word.is_plain_english and not is_place and (is_run or not word.is_listed)

    def _is_month(self, at: int) -> bool:
        if self.words[at].folded not in _MONTHS_AND_NAMES:
            return False
        before = self.before(at)
        start, end = self.spans[at]
        beside = self.text[max(0, start - 2) : end + 2]
        return bool(re.search("[0-9~]", beside) or (before and before.folded in _BEFORE_MONTHS))

    def _acts(self, at: int) -> bool:
        """Whether an English first word such as "Bill" stands as a person would."""
        word, after = self.words[at], self.after(at)
        is_meant = any(each.folded in ("he", "she", "his", "her") for each in self.words)
        is_meant &= len(word.folded) <= 7 and word.folded not in _ROLES
        is_likely = (word.is_listed or is_meant) and not word.is_frequent
        if after is None:  # as in "Young, Daniel", or in "Summer, your parcel is here."
            is_inverted = self.gaps[at + 1 : at + 2] == [", "] and self.words[at + 1].is_first_name
            return len(self.words) > 1 and (
                word.may_be_first_name or (is_inverted and word.is_listed)
            )
        if after.folded in _DOES:
            return word.may_be_first_name or word.is_rare or is_likely
        if after.folded.endswith("ed"):
            has_object = (then := self.after(at + 1)) and then.folded in (*_ARTICLES, "his", "her")
            return is_likely or bool(word.is_listed and has_object and word.folded not in _PRONOUNS)
        return after.folded in _IS and (word.may_be_first_name or is_likely)

    def _is_announced(self, at: int) -> bool:
        word, before, after = self.words[at], self.before(at), self.after(at)
        start = self.spans[at][0]
        if before and word.case == "title" and "." in self.gaps[at] and self._is_initial(at - 1):
            return not word.is_frequent
        if before and before.folded in _TITLES and word.folded not in _ROLES:
            if word.case == "lower":
                return word.is_name or word.is_rare or (word.is_listed and not word.is_frequent)
            return word.case != "none" or word.is_name or not word.is_frequent
        is_unknown = word.is_rare and (self.is_uncased or word.case == "none")
        is_nickname = self.is_uncased and word.may_be_first_name and not word.is_frequent
        is_role = before and before.folded in _ROLES and word.case != "upper"
        if is_role and (word.is_name or is_unknown or is_nickname):
            return True
        if before and before.folded in _KIN and word.is_uncommon:
            return True
        is_signature = (
            self.text.endswith(("! ", ". ", "- "), 0, start) and at == len(self.words) - 1
        )
        is_signature &= word.is_uncommon and (word.is_rare or len(word.folded) < 9)
        if is_signature and self.spans[at][1] == len(self.text):
            return True
        if after and after.folded in _TITLES_AFTER and not word.is_frequent:
            return True
        is_likely = (
            word.is_listed or word.is_rare or (word.case != "lower" and not word.is_frequent)
        )
        return is_likely and bool(_NAME_IS.search(self.text, max(0, start - 24), start))

    def _is_uncased_name(self, at: int) -> bool:
        word, before, after = self.words[at], self.before(at), self.after(at)
        if len(word.folded) < 3:
            return word.case == "none" and word.is_own_first_name
        if word.case == "none":
            is_unspaced = word.folded[0] >= "\u0e00" and word.is_rare
            return word.is_name or word.is_strange or is_unspaced or self._may_be_subject(at)
        is_likely = word.may_be_first_name and not word.is_frequent
        # Long words that are unknown are mostly technical, where names have their capitals.
        is_unknown = word.is_strange and len(word.folded) > 3
        if self.language != "en":
            if self.is_uncased:
                return word.is_name or is_likely or is_unknown or self._may_be_subject(at)
            is_unknown &= len(word.folded) <= 7 and word.frequency < 3
            return word.is_first_name or (word.is_listed and word.is_rare) or is_unknown
        last, then = (each.folded if each else "" for each in (before, after))
        if last in ("a", "an", "the") and not word.is_rare:
            return False
        is_placed = last in _BEFORE_PEOPLE or last in _ROLES or (last == "to" and word.is_uncommon)
        is_placed |= then in ("is", "was", "has") and last not in ("my", "your", "this", "that")
        is_acting = (then in _DOES and then != "s") or (not at and then == "is")
        if word.is_first_name or (word.may_be_first_name and is_acting):
            return True
        if is_likely and (is_placed or (after and after.is_name)):
            return True
        return word.is_name or is_unknown if self.is_uncased else word.is_name and word.is_strange

    def _is_german_noun(self, at: int) -> bool:
        if self.language not in ("de", "lb"):
            return False
        word, earlier = self.words[at], self.words[max(0, at - 2) : at]
        if earlier[-1:] and earlier[-1].case != "lower":
            earlier = earlier[-1:]
        has_article = any(_BEFORE_NOUNS.fullmatch(each.folded) for each in earlier)
        return word.folded.endswith(_NOUN_ENDINGS) or (has_article and len(word.folded) > 7)

    def goes_with_name(self, at: int, *, follows: bool) -> bool:
        """Whether a word that stands next to a name may be a part of it."""
        word = self.words[at]
        if word.folded in _TITLES or word.folded in _ROLES or word.folded == "i":
            return False
        if word.case in ("title", "upper") and not self.is_shouted:
            is_plain = not follows and (self.starts_sentence(at) or self.language == "de")
            is_initial = len(word.folded) == 1 and self.gaps[at + 1 : at + 2] != [" "]
            is_likely = word.is_rare or (word.is_listed and not word.is_frequent)
            return is_likely or is_initial or not is_plain
        neighbour = self.words[at - 1 if follows else at + 1]
        if follows and self.gaps[at] == "-":
            return True
        if neighbour.case == "title":
            return word.is_rare and word.is_listed
        if word.is_name or word.is_rare or (word.is_listed and not word.is_frequent):
            return True
        # With no capitals to show where a name ends, a word beside it is taken for a part.
        is_sure = (
            neighbour.is_listed or neighbour.is_rare or self.is_name(at - 1 if follows else at + 1)
        )
        is_uncased = self.is_uncased or word.case == "none"
        is_likely = word.is_listed or not word.is_frequent if follows else word.is_uncommon
        return is_sure and is_likely and (is_uncased or neighbour.may_be_first_name)


def name_spans(text: str, language: str) -> Iterator[tuple[int, int]]:
    """The start and end of each run of words that may be a name."""
    line = _Line(text, language)
    count, done = len(line.words), 0
    for at in range(count):
        if at < done or not line.is_name(at):
            continue
        first = last = at
        while (
            first > done
            and line.before(first)
            and ("." not in line.gaps[first] or len(line.words[first - 1].folded) == 1)
            and line.goes_with_name(first - 1, follows=False)
        ):
            first -= 1
        while last + 1 < count:
            step = last + 1
            is_initial = len(line.words[last].folded) == 1 and line.before(step)
            # As in "NGUYEN, THAO".
            is_inverted = line.gaps[step] == ", " and line.words[step].case == "upper"
            is_inverted &= line.words[last].case == "upper" and not line.is_shouted
            if line.gaps[step] not in (" ", "-", "\u200c") and not (is_initial or is_inverted):
                break
            while line.words[step].folded in _PARTICLES and line.after(step):
                step += 1
            word = line.words[step]
            if step > last + 1:  # as in "van der Berg"
                is_part = word.case == "title" or word.is_listed or word.is_rare
                is_part |= line.is_uncased and not word.is_frequent
            else:
                is_part = line.is_name(step) or line.goes_with_name(step, follows=True)
            if not is_part:
                break
            last = step
        done = last + 1
        yield line.spans[first][0], line.spans[last][1]
