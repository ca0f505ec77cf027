"""Whether a termbase lets a term be used, by the fields that stand beside it.

A stated status has to be plainly good, since a forbidden term that is sent as required does more
harm than a good term that is reported and left out.
"""

import re
from collections.abc import Collection, Iterable

from corpusal.formats.languages import fold

# The patterns are for folded text: lower-case words with a space between them.
_BANNED = (
    r"forbidden|prohibited|banned|disallowed|deprecated|superseded|obsolete|rejected|retired|avoid"
    r"|bl[ao]ck ?list(?:ed)?|non ?term|(?:do not|don t|dont|never) use|unapproved"
    r"|not ?(?:recommended|allowed|approved)|prohibid[oa]s?|no usar|proibido|vietato|verboten"
    r"|interdits?"
)
_STATUS = r"\w*status|state|authori[sz]ation|approval|acceptability|estado|statut|stato|статус|状态"
_ALLOWED = r"approved|allowed|permitted|accepted|validated|valid|active|enabled"
# The words of a field's name that say what kind of field it is.
FIELD_WORDS = re.compile(rf"\b(?:{_BANNED}|{_STATUS}|{_ALLOWED})\b")
BANNING_WORDS = re.compile(rf"\b(?:{_BANNED})\b")

_ABOUT_A_STATUS = re.compile(r"\b(by|date|notes?|comments?|reason)\b|ed (at|on)$")
# Fields with few values that are known to be no status.
_HARMLESS = re.compile(
    r"\b(ids?|key|notes?|comments?|remarks?|def|definition|description|example|context|location"
    r"|source|target|pos|speech|gender|number|case|exact|match(ing)?|domain|subject|category"
    r"|product|project|client|author|creator|modifier|by|term info|preferred|translatable)\b"
)
_LABEL = re.compile(r"[01]?|(?=\D{1,30}$)\S+( \S+){0,2}")
_MOST_STATUSES = 8
_NO = re.compile(r"false|no|n|0|n a|falsch|nein|faux|non|falso")
# The values of ISO 12620 and TBX, such as `admittedTerm-admn-sts`, and those of translation tools.
# Phrase's terms are `New` until somebody reviews them, and its own checks accept those.
_GOOD = re.compile(
    rf"({_ALLOWED}|preferred|admitted|standardi[sz]ed|legal|regulated|recommended|required"
    r"|mandatory|confirmed|verified|final|finali[sz]ed|consolidated|published|ok|new"
    r"|aprobado|preferido|bevorzugt|freigegeben|approuve)( ?(term|element))?( admn sts)?"
)
_YES = re.compile(r"true|yes|y|1|x|wahr|ja|vrai|oui|verdadero|si")
# memoQ lists `NonTerm` among a term's options, and people write `Deprecated, use "valve"`.
_LEADING_CLAUSE = re.compile(r"(?:^|[;|])([^;|,.(]{4,40}?)(?= [-–] |[;|,.(]|$)")


def objection(fields: Iterable[tuple[str, str]]) -> str | None:
    """Why a term with these fields, each a name and a value, is skipped; None if it is not."""
    return next(filter(None, (_objection(name, value) for name, value in fields)), None)


def is_marked(term: str) -> bool:
    """Whether the term itself is written as `grifo (forbidden)`."""
    return any(BANNING_WORDS.search(fold(aside)) for aside in re.findall(r"[(\[][^()\[\]]+", term))


def is_status_field(name: str) -> bool:
    return bool(FIELD_WORDS.search(fold(name)))


def may_be_status(name: str, values: Collection[str]) -> bool:
    """Whether a field that is not known sorts terms by a few labels, as a status does in any
    language. `values` are distinct."""
    if is_status_field(name) or _HARMLESS.search(fold(name)) or len(values) > _MOST_STATUSES:
        return False
    meanings = {"" if _GOOD.fullmatch(fold(value)) else value.casefold() for value in values}
    return len(meanings) > 1 and all(map(_LABEL.fullmatch, values))


def is_preferred(fields: Iterable[tuple[str, str]]) -> bool:
    return any(
        _YES.fullmatch(fold(value)) if fold(name) == "preferred" else "preferred" in value.lower()
        for name, value in fields
        if is_status_field(name) or fold(name) == "preferred"
    )


def _objection(name: str, value: str) -> str | None:
    field, value = fold(name), value.strip()
    stated = f"{name[:40]} is {value[:40]!r}" if value else f"{name[:40]} is empty"
    if BANNING_WORDS.search(field):  # such as `forbidden`, which should be false or empty
        is_clear = not value.strip("-–") or _NO.fullmatch(fold(value))
        return None if is_clear else f"marked under {name[:40]!r}"
    if re.fullmatch(rf"(is )?({_ALLOWED})", field):
        return None if _YES.fullmatch(fold(value)) or _GOOD.fullmatch(fold(value)) else stated
    if re.search(rf"\b({_STATUS})\b", field) and not _ABOUT_A_STATUS.search(field):
        return None if not value or _GOOD.fullmatch(fold(value)) else stated
    for clause in _LEADING_CLAUSE.findall(value):
        if re.fullmatch(rf"({_BANNED})( term)?", fold(clause)):
            return f"{name[:40] or 'its row'} says {clause.strip()!r}"
    return None
