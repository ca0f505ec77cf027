"""What a chatbot or a translation site says around a translation."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from corpusal.text.languages import base_language
from corpusal.text.messages import prose
from corpusal.text.number_words import fold, locale_of

# Patterns are for folded text.
_TRANSLATION = re.compile(
    r"tradu[ckzijt]|translat|ubersetz|vertal|vertaal|overs[ae]tt|oversæt|kaanno|tłumacz|pre[kv]lad"
    r"|prelozen|prijevod|prevod|fordita|ceviri|terjemah|ban dich|vertim|tulkoj|tolge|tafsiri"
    r"|перевод|перевед|переклад|превод|μεταφρασ|翻译|翻譯|翻訳|译文|譯文|訳|번역|ترجم|תרגום|अनुवाद|অনুবাদ|แปล"
)
_ABOUT_LANGUAGE = re.compile(r"interpret|languag|version|render|wording|mean|lengua|langue|sprach")
_MACHINE = re.compile(
    r"\bas an ai\b|\b(?:ai|large) language model|como (?:un )?modelo de (?:lenguaje|linguagem|ia)"
    r"|en tant qu.(?:ia\b|e modele de langage)|als (?:ki\b|sprachmodell)"
    r"|как (?:ии\b|языковая модель)"
    r"|作为(?:一个)?(?:ai|人工智能|语言模型)|\bdeepl\b|chatgpt|mymemory warning"
    r"|</?think>|<\|\w+\|>|\[/?inst\]|<unk>|</s>|<pad>|```|^(?:assistant|output):"
)
_MACHINE_IN_SOURCE = re.compile(r"\b(?:ai|ia|ki)\b|model|intelligen")
_SPEAKING = re.compile(
    r"\b(?:here(?: is|.s)|sorry|cannot|can.t|let me know|hope|aqui (?:tienes?|esta)|lo siento"
    r"|no puedo|espero que (?:esta|la)|voici (?:la|votre|une) tra|desole"
    r"|hier ist|ecco la|вот|извините)\b|以下|抱歉"
)
_SORRY = "sorry|lo siento|desole|desculpe|dispiace|tut mir leid|извините|抱歉|申し訳"
_REFUSAL = re.compile(
    rf"(?:{_SORRY}).{{0,15}}(?:can.?(?:no)?t|puedo|peux|posso|kann|могу|无法)"
    r".{0,25}(?:help|assist|comply|ayudar|cumplir|aider|ajudar|aiutar|helfen|помочь|帮助|协助)"
)
_APOLOGY = re.compile(rf"{_SORRY}|afraid|unfortunat|apolog|regret|lament|leider|сожален|对不起")
_BREAK = r"[:：!！?？。\]]|\.(?!\S)"
_OPENING = re.compile(rf"^.{{2,100}}?(?:{_BREAK})(?=.*\w)")
_CLOSING = re.compile(rf"(?:{_BREAK})\s*([^:：!！?？。.]{{4,100}}\W*)$")
_LABEL = re.compile(r"^([^:：]{2,100})[:：]")
_ASIDE = re.compile(r"[(\[（][^()\[\]（）]{2,200}[)\]）]\W*$|^[(\[（][^()\[\]（）]{2,60}[)\]）]")
_QUOTED = 60  # characters
_FEWEST_ROWS = 3
_FEWEST_UNMARKED = 8  # rows, and a tenth of all, for words that no punctuation sets off


def find_chatter(sources: Sequence[str], targets: Sequence[str], language: str) -> list[str | None]:
    """For each row, a quotation of what the target adds to the translation, or None."""
    signs = (_unmistakable(*pair, language) for pair in zip(sources, targets, strict=True))
    found = [sign and f"“{sign[:_QUOTED]}”" for sign in signs]
    for rows, words in _repeated(sources, targets):
        for row in rows:
            found[row] = found[row] or f"{len(rows)} rows add “{words[:_QUOTED]}”"
    return found


def _unmistakable(source: str, target: str, language: str) -> str | None:
    folded = fold(target)
    if (sign := _MACHINE.search(folded)) and sign[0] not in source.lower():
        is_token = not sign[0][0].isalpha()
        if is_token or not (_MACHINE_IN_SOURCE.search(source.lower()) or ":" in source):
            return sign[0]
    if (refusal := _REFUSAL.search(folded)) and not _APOLOGY.search(fold(source)):
        return refusal[0]
    label = _LABEL.match(target) if _colons(target) > _colons(source) else None
    if label and fold(label[1]).strip(" *") in _language_names(language):
        return label[0]
    if not _TRANSLATION.search(folded) or _TRANSLATION.search(fold(source)):
        return None
    # "Se traduce en" is also "results in", so a mention alone is not enough.
    if label and _TRANSLATION.search(fold(label[0])) and len(label[0].split()) <= 12:
        return label[0]
    if _ABOUT_LANGUAGE.search(source.lower()):
        return None
    if (aside := _ASIDE.search(target)) and _TRANSLATION.search(fold(aside[0])):
        return None if re.search(r"[(\[（]", source) else aside[0]
    for part in re.split(r"(?<=[.!?。！])\s*", target):
        words = fold(part)
        if _TRANSLATION.search(words) and _SPEAKING.search(words) and len(part.split()) <= 12:
            return part
    return None


def _colons(text: str) -> int:
    return text.count(":") + text.count("：")


@cache
def _language_names(language: str) -> set[str]:
    code = base_language(language)
    names = (locale_of(own).languages.get(code, code) for own in (language, "en"))
    return {code, *map(fold, names)}


def _repeated(sources: Sequence[str], targets: Sequence[str]) -> Iterator[tuple[list[int], str]]:
    """Rows that begin or end alike though their sources do not, with the words that they share."""
    marked, unmarked = defaultdict(list), defaultdict(list)
    for row, (source, target) in enumerate(zip(sources, targets, strict=True)):
        if len(re.findall(_BREAK, target)) > len(re.findall(_BREAK, source)):
            if (opening := _OPENING.match(target)) and _is_phrase(opening[0]):
                marked[opening[0], 1].append(row)
            if (closing := _CLOSING.search(target)) and _is_phrase(closing[1]):
                marked[closing[1], -1].append(row)
        if len(words := target.split()) > 4:
            unmarked[" ".join(words[:4]), 1].append(row)
            unmarked[" ".join(words[-4:]), -1].append(row)
    many = max(_FEWEST_UNMARKED, len(targets) // 10)
    for groups, fewest in ((marked, _FEWEST_ROWS), (unmarked, many)):
        for (shared, direction), rows in groups.items():
            if len({targets[row] for row in rows}) < fewest:
                continue
            if not _share_words([sources[row] for row in rows], direction):
                yield rows, shared


def _is_phrase(text: str) -> bool:
    """And not an abbreviation, such as "Sr.", or a placeholder."""
    if not any(map(str.isalpha, prose(text))):
        return False
    return len(text.encode()) >= 10 or text.endswith((":", "：", "]", "!"))


def _share_words(sources: Sequence[str], direction: int) -> bool:
    """Whether most begin (1) or end (-1) with the same words, which may be what was translated."""
    uses: Counter[tuple[str, ...]] = Counter()
    for source in sources:
        words = re.findall(r"[\u3040-\u9fff]|\w+", source.lower())[::direction][:6]
        uses.update((label,) for label in re.findall(r"^\w+[:：,]", source) if direction == 1)
        uses.update({*pairwise(words), *((word,) for word in words if len(word) > 3)})
    return 3 * max(uses.values(), default=0) > max(len(sources), 3)
