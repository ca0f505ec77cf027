"""Finds what may be a name in Chinese, Japanese and Korean, which have no capitals to go by.

The text is cut into its likeliest words. A word passes if it is frequent, or if it is known and
not written as names are. A word beside a title or after "my name is" never passes.
"""

import re
from collections.abc import Iterator
from functools import cache

from corpusal.text.private_lexicon import frequencies, listed_names, own_lists

Spans = Iterator[tuple[int, int]]

_HAN = "\u3400-\u9fff々"
_KATAKANA = "ァ-ヺー"
_NUMERALS = "0-9一二两三四五六七八九十百几何"

_CHINESE_TITLE = (
    "先生|女士|小姐|太太|医生|醫生|醫師|大夫|护士|老师|经理|經理|主任|师傅|阿姨|奶奶|大爷|同学"
)
_CHINESE_GIVEN = rf"(?:(?!{_CHINESE_TITLE})(?![的了是在和与说于已因又把请让今昨])[{_HAN}]){{0,2}}"
_CHINESE = re.compile(
    r"(?:我叫|名叫|我姓|贵姓|姓名|名字[是叫]|收件人|收货人|联系人|聯絡人|女儿|儿子|孙子|孙女|老公|老婆"
    rf"|同事)[是为:： ]{{0,2}}(?P<announced>{_CHINESE_GIVEN})"
    rf"|(?P<foreign>[{_HAN}]{{2,5}}[·•][{_HAN}]{{2,5}})"
)
_CHINESE_REST = re.compile(_CHINESE_GIVEN)
_COUNTED = re.compile(f"[{_NUMERALS}这那每上下本很太更最] ?$")  # 三张, 下周, 很高

_RUN = rf"[{_HAN}{_KATAKANA}]{{1,8}}"
_JAPANESE = re.compile(
    rf"(?P<titled>{_RUN}(?:[ ・]{_RUN})?(?:[ぁ-ん]{{2,3}}?)??|[ぁ-んー]{{2,4}}) ?"
    r"(?=様(?![子々式])|さま|さん|氏(?!名)|殿|くん|ちゃん|先生|医師|部長|課長|と申します)"
    r"|(?:(?:名前|氏名|名義|宛名|姓|名字|担当者?|受取人)[はが:： ]{1,2}"
    rf"|(?:担当|契約者|娘|息子|妻|夫|母|父|孫)の)(?P<announced>{_RUN}(?:[ ・]{_RUN})?)"
    rf"|(?P<foreign>[{_KATAKANA}]{{2,10}}(?:[・ ][{_KATAKANA}]{{2,10}}){{1,3}})"
)
_NOT_ADDRESSED = re.compile(
    r"(?:客|皆|者|同|仕|多|模|奥|子|母|父|娘|家族|担当|看護師|みな|たく|お疲れ|[のはがをにと])$"
)
_PARTICLE = re.compile("[がはのにをとへも]|で[すご]|から|より|まで|[^ぁ-ん]|$")

_FIRST_NOUN = re.compile(f"(?:[ぁ-んー]{{2,8}}?|[{_HAN}ノ]{{2,3}})(?=[がはのにをと、]|です|から)")

_KOREAN_TITLE = (
    "님|씨|쌤|고객|환자|선생|과장|대리|부장|팀장|교수|간호사|사원|주임|학생|어르신|기사|강사|원장"
    "|엄마|아빠|언니|오빠|누나|형[이님 ]|할머니|할아버지"
)
_KOREAN_PARTICLE = re.compile(
    f"(?:{_KOREAN_TITLE}|입니다|인데|으로|한테|이고|이?라고|에게|에서|이에요|예요|이?랑|께).*"
    "|이?[은는가을를의과와도이아야네로에만]?"
)
_KOREAN_VERB = re.compile(".+[요다고서면까죠게며음데어여는을된할던]|..+[한신은]")


def cjk_name_spans(text: str, language: str) -> Spans:
    if re.search("[가-힣]", text):
        yield from _korean(text)
    if re.search(f"[ぁ-ん{_KATAKANA}]", text) or language == "ja":
        yield from _japanese(text)
    elif re.search(f"[{_HAN}]", text):
        yield from _chinese(text)


@cache
def _letters(*kinds: str) -> frozenset[str]:
    """The letters of these lists under `[letters]`."""
    return frozenset("".join(own_lists()["letters"][kind] for kind in kinds)) - {"\n"}


@cache
def _known(language: str) -> dict[str, float]:
    """Each word's frequency, with the words of the trade made frequent."""
    return frequencies(language) | dict.fromkeys(own_lists()["harmless"][language].split(), 5.2)


def _is_listed(word: str, language: str) -> bool:
    return word in listed_names("first")[language] or word in listed_names("last")[language]


def _words(text: str, letters: str, language: str) -> Iterator[tuple[int, int, float]]:
    """The start, end and frequency of each word in the runs of these `letters`."""
    known = _known(language)
    for run in re.finditer(f"[{letters}]+", text):
        best = {run.end(): (0.0, 0)}  # by start: the cost of the rest, and the first word's end
        for at in reversed(range(*run.span())):
            ends = range(at + 1, min(at + 8, run.end()) + 1)
            best[at] = min(
                (9 - known.get(text[at:end], 1) + best[end][0], end)
                for end in ends
                if end == at + 1 or text[at:end] in known
            )
        at = run.start()
        while at < run.end():
            yield at, best[at][1], known.get(text[at : best[at][1]], 0)
            at = best[at][1]


def _chinese(text: str) -> Spans:
    yield from (m.span(m.lastgroup or 0) for m in _CHINESE.finditer(text) if m[m.lastgroup or 0])
    surnames, given = _letters("chinese_surnames"), _letters("chinese_given")
    of_names = _letters("chinese_surnames", "chinese_given")
    for start, end, frequency in _words(text, _HAN, "zh"):
        word, first, others = text[start:end], text[start], text[start + 1 : end]
        if not others:
            is_surname = first in surnames and not _COUNTED.search(text, max(0, start - 2), start)
            is_name = is_surname or frequency < (5.5 if first in given else 3.7)
            is_name |= frequency < 4.4 and _is_listed(first, "zh")
            is_name |= first in "小老阿" or (first in "于曾" and text[end : end + 1] in given)
            end = rest.end() if is_name and (rest := _CHINESE_REST.match(text, end)) else end
        elif first in "小老阿大":
            is_name = frequency < (4.6 if others[0] in of_names else 3.8)
        else:
            is_like_name = first in of_names and given.issuperset(others)
            is_like_name |= first in surnames and (frequency < 3.5 or first in "王李刘劉陈陳杨楊")
            is_like_name |= word == first * 2
            is_titled = first in surnames and re.search(_CHINESE_TITLE, text[start : end + 3])
            is_name = bool(is_titled) or (is_like_name and frequency < (4.8 if start else 5.1))
            end += is_name and text[end : end + 1] in given
        # Any two characters can be a name, and whoever is spoken of mostly comes first.
        if is_name or (start == 0 and len(word) == 2 and frequency < 4.5):
            yield start, end


@cache
def _names_in_hiragana() -> re.Pattern[str]:
    """Two or three hiragana may be a part of a word, and must stand apart."""
    listed = listed_names("first")["ja"] | listed_names("last")["ja"]
    in_hiragana = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
    names = sorted({name.translate(in_hiragana) for name in listed}, reverse=True)
    long, short = (
        "|".join(name for name in names if re.fullmatch(f"[ぁ-ん]{{{size}}}", name))
        for size in ("4,", "2,3")
    )
    return re.compile(
        f"(?:{long})(?:{short})?|(?:{short})(?=です|」)"
        f"|(?:(?<![ぁ-ん])|(?<=[のは]))(?:{short})(?={_PARTICLE.pattern})"
    )


def _japanese(text: str) -> Spans:
    known, of_names = _known("ja"), _letters("japanese")
    for match in _JAPANESE.finditer(text):
        name = match[match.lastgroup or 0]
        if match.lastgroup != "titled" or not _NOT_ADDRESSED.search(name):
            yield match.span(match.lastgroup or 0)
    yield from (m.span() for m in _names_in_hiragana().finditer(text) if known.get(m[0], 0) < 5)
    # Whoever is spoken of mostly comes first.
    first = _FIRST_NOUN.match(text)
    if first and known.get(first[0], 0) < 4.6:
        _, end, frequency = next(_words(text, f"{_HAN}ぁ-んノ", "ja"))
        if frequency < 4.6 or (end == 1 and text[0] not in "おご"):
            yield first.span()
    for run in re.finditer(f"[{_KATAKANA}]{{2,}}", text):
        words = [frequency for *_, frequency in _words(run[0], _KATAKANA, "ja")]
        is_long = len(run[0]) >= 5 * len(words)
        is_rare = min(words) < (3 if is_long else 4.4) or len(run[0]) < 3 * len(words) - 1
        if is_rare or _is_listed(run[0], "ja"):
            yield run.span()
    for run in re.finditer(f"[{_HAN}]+(?: [{_HAN}]{{1,3}})?", text):
        pieces = [(run[0][a:b], frequency) for a, b, frequency in _words(run[0], _HAN, "ja")]
        if len(pieces[-1][0]) == 1 and not _PARTICLE.match(text, run.end()):
            pieces.pop()  # the stem of a verb or an adjective
        is_name = " " in run[0]
        for at, (word, frequency) in enumerate(pieces):
            if len(word) > 1:
                is_like_name = (
                    of_names.issuperset(word) or word[-1] in "田藤川山野村井島沢崎橋谷岡郎"
                )
                is_like_name |= frequency < 3.5 and not of_names.isdisjoint(word)
                is_name |= _is_listed(word, "ja") or (is_like_name and frequency < 5.1)
            else:
                is_affix = frequency >= 5.1 and len(pieces[at - 1][0] + pieces[at][0]) > 2
                is_counter = re.search(f"[{_NUMERALS}]$", text[: run.start()] + run[0][:at])
                is_plain = is_affix or is_counter or re.match(f"[{_NUMERALS}]", word)
                least = 5.6 if word in of_names or len(pieces) == len(run[0]) > 1 else 4.4
                is_name |= not is_plain and frequency < least
        if is_name:
            yield run.span()


def _korean(text: str) -> Spans:
    known, words = _known("ko"), list(re.finditer("(?<![0-9가-힣])[가-힣]+", text))
    sizes = [_korean_name_size(w[0], text[w.end() :][:5], is_first=not w.start()) for w in words]
    for at, word in enumerate(words):
        # A bare word beside a name may be a part of it, as in a foreigner's.
        is_beside = any(sizes[max(0, at - 1) : at + 2]) and not re.match(_KOREAN_TITLE, word[0])
        is_bare = known.get(word[0], 9) < 4.6 or len(word[0]) == 1
        if sizes[at] or (is_beside and is_bare):
            yield word.start(), word.start() + (sizes[at] or len(word[0]))


def _korean_name_size(word: str, after: str, *, is_first: bool) -> int:
    """How many of a word's first syllables may be a name. The rest would be a particle."""
    known, given = _known("ko"), _letters("korean_given")
    if re.match(_KOREAN_TITLE, word):
        return 0
    is_verb = _KOREAN_VERB.fullmatch(word)
    is_plain = len(word) > 1 and ((is_verb and word[-1] != "고") or known.get(word, 0) >= 5.2)
    if not is_plain and re.match(f" (?:{_KOREAN_TITLE}|..님)", after):
        return len(word)
    sizes = range(1, min(len(word), 6) + 1)
    stems = [word[:size] for size in sizes if _KOREAN_PARTICLE.fullmatch(word, size)]
    is_word = any(
        known.get(stem, 0) >= (5.1 if is_first else 4.4) for stem in stems if len(stem) > 1
    )
    for stem in reversed(stems):
        surname, name = stem[:-2], stem[-2:]
        has_surname = len(surname) <= 2 and _letters("korean_surnames").issuperset(surname)
        if stem in listed_names("first")["ko"] or (
            has_surname and name in listed_names("first")["ko"]
        ):
            return len(stem)
        if has_surname:
            is_like_name = len(name) == 2 and (given.issuperset(name) or stem[0] in "김박최")
            is_addressed = re.match("씨|쌤|이[가랑는한]|한테", word[len(stem) :])
            if not is_word and (is_like_name or is_addressed):
                return len(stem)
    is_known = any(word[:size] in known for size in sizes if size > 1)
    is_short_noun = stems and len(stems[0]) == 1 and stems[0] in known
    if is_known or is_short_noun or (is_verb and len(stems) < 2):
        return 0
    return len(stems[0]) if stems else len(word)
