"""Targets that are no translation: notes, spreadsheet errors, and the source barely touched."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from corpusal.text.languages import base_language
from corpusal.text.messages import MARK, prose
from corpusal.text.number_words import fold, locale_of, number_words

# These are notes wherever they stand, unless the source has them too.
_MARKER = re.compile(
    r"#(?:N/[AD]|NV|¡?(?:VALUE|VALOR|VALEUR|WERT|REF|DIV/0|ERROR)!|¿?(?:NAME|NOMBRE|NOM)\?)"
    r"|\b(?:TBD|TBC|FIXME)\b|^TODO(?:$|\s?[:(-]|\s[a-z])|[\[(<]TODO\b|[a-z.]\s+TODO$"
    r"|(?i:\b(?:see (?:my |the )?query|lorem ipsum|translation (?:missing|needed|pending))\b)"
)
_QUESTION_MARKS = re.compile(r"(?:^|[\s\[(])[?？]{2,}(?:$|[\s\])])")
# These are notes if they are the whole target. Some are also good translations of a word or two.
_NOTE = re.compile(
    r"to ?do|tb[acd]|n ?[acd]|x{2,}|null|nan|none|nil|undefined|missing|pending|skip(?:ped)?|wip"
    r"|same|ditto|idem|ok|test|asdf\w*|unclear|not applicable"
    r"|(?:no|needs?|missing) (?:context|translation)"
    r"|(?:un|not |to be )translat\w+|(?:do not|don t|to) translate|dnt|same as (?:above|source)"
    r"|(?:see|ver|vease|voir|siehe|vedi|zie|см) (?:\w+ )?"
    r"(?:above|comm?ent\w*|not[ae]s?|consulta|question|kommentar|anmerkung|комментари\w|выше|arriba)"
    r"|pendiente|(?:sin|por|no) traduc\w+|no aplica|a traduire|non traduit|s o|sans objet|k a"
    r"|(?:nicht |un)ubersetzt|fehlt|entfallt|da tradurre|non tradotto|(?:a|por|nao) traduzi\w+"
    r"|niet vertaald|nvt|n v t|не переведено|нет перевода|перевести|н д|do przetłumaczenia"
    r"|[未待](?:翻译|翻譯|翻訳|译|定)|同上|미번역|غير مترجم"
)
_NEVER_A_WORD = re.compile(r"(?i)\W*(?:n/a|n\.a|tb[acd]|x{3,}|dnt|.*translated)\W*")
_SAYS_A_NOTE = re.compile(
    r"\bn ?/ ?a\b|(?:not |un)a\w+able|not apply|to be \w+ed|transl|tradu|pending|^see |above|same"
    r"|^(?:nicht|no|non|nao|niet|nie|ikke|inte|ej|ei|не|нет) \w+\W*$|keine angabe|entfallt"
    r"|sans objet|no se aplica|不[适適]用|該当なし|해당 ?없음|لا ينطبق"
)
_OWN_PUNCTUATION = re.compile(r"[¿¡«»„。、？！：（؟،]|\s[?!:;]")
# The "th" of "{}th" and the "of" of "%d of %d" may well become punctuation.
_GRAMMAR_ONLY = re.compile(rf"{MARK}\w\w?|{MARK} \w{{1,3}} {MARK}")
_LONGEST_LABEL = 3  # words
_FEWEST_SHARING = 3


def non_translation(source: str, target: str, language: str) -> str | None:
    """Why the target is no translation, or None."""
    source, target = prose(source, MARK), prose(target, MARK)
    ours, theirs = _words(source), _words(target)
    if not any(map(str.isalpha, source)):
        return "a note" if _is_note(target, theirs) and ours != theirs else None
    if "".join(ours) == "".join(theirs):
        may_stay = _may_stay(source, target, ours) or _is_respelled(source, target, language)
        return None if may_stay else "the source, barely changed"
    if not any(map(str.isalpha, target)):
        is_figure = theirs and len(ours) <= 4 and (target != "0" or len(ours) == 1)
        is_grammar = MARK in target and _GRAMMAR_ONLY.fullmatch(source)
        return None if is_figure or is_grammar else "no words"
    if (marker := _MARKER.search(target)) and not _MARKER.search(source):
        is_spanish = base_language(language) in ("es", "gl", "pt") and "TODO" in marker[0]
        if not (is_spanish and re.search(r"\b(?:ALL|EVERY|WHOLE|ANY|TOUT|TUTTO)", source)):
            return "a note"
    if (
        _QUESTION_MARKS.search(target.rstrip("?？") if "?" in source else target)
        and "??" not in source
    ):
        return "a note"
    if _is_note(target, theirs) and not _SAYS_A_NOTE.search(fold(source[:40])):
        is_long = len(ours) > (3 if target.strip(".!¡") in ("Todo", "OK") else 2)
        if is_long or _NEVER_A_WORD.fullmatch(target):
            return "a note"
    elif len(ours) > 3 and _is_note(target, theirs) and _NEVER_A_WORD.fullmatch(target):
        return "a note"
    return None


def shared_targets(sources: Sequence[str], targets: Sequence[str]) -> set[str]:
    """The targets that several unrelated sentences have, as when a cell was filled down."""
    sources_of = defaultdict(set)
    for source, target in zip(sources, targets, strict=True):
        sources_of[target].add(source)
    return {
        target
        for target, own in sources_of.items()
        if len(own) >= _FEWEST_SHARING and _are_unrelated(sorted(own))
    }


def _are_unrelated(sources: Sequence[str]) -> bool:
    """Short phrases have many synonyms, so more of those are needed."""
    unlike: list[set[str]] = []
    for words in map(set, map(_words, sources)):
        if all(3 * len(words & other) < len(words | other) for other in unlike):
            unlike.append(words)
            if sum(1 if len(other) > 4 else 0.4 for other in unlike) >= _FEWEST_SHARING:
                return True
    return False


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _is_note(target: str, words: list[str]) -> bool:
    return len(target) < 40 and bool(_NOTE.fullmatch(fold(" ".join(words))))


def _may_stay(source: str, target: str, words: list[str]) -> bool:
    """A measure, or a word or two in the target's own punctuation: "2,5 ml", "¡No!"."""
    lettered = [word for word in words if word.isalpha()]
    if any(map(str.isdecimal, source)) and all(len(word) <= 3 for word in lettered):
        return len(lettered) <= 2
    is_adapted = _OWN_PUNCTUATION.search(target) and not _OWN_PUNCTUATION.search(source)
    return len(lettered) <= 2 and bool(is_adapted)


def _is_respelled(source: str, target: str, language: str) -> bool:
    """A label that the other language borrows in its own spelling: "Mail server", "Mailserver".

    It has new capitals, or is joined differently. Lower case alone is right only for the names
    that English capitalises and other languages do not: those of months and languages.
    """
    if fold(target).rstrip(".") in _lower_case_names(language):
        return True
    is_label = len(_words(source)) <= _LONGEST_LABEL and not source.endswith((".", "!", "?"))
    ours, theirs = (re.sub(r"^[^\w\x01]+|[^\w\x01]+$", "", text) for text in (source, target))
    if not is_label or re.sub(r"[-\s]", "", ours.lower()) != re.sub(r"[-\s]", "", theirs.lower()):
        return False
    return theirs not in (ours, ours.lower())


@cache
def _lower_case_names(language: str) -> frozenset[str]:
    names = (fold(name) for name in locale_of(language).languages.values())
    return frozenset((*names, *number_words(language).months, *number_words("en").months))
