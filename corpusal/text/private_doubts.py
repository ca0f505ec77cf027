"""The rule for text about people: any sign of a name, an address, a date or a value is in doubt."""

import re
from collections.abc import Collection, Iterable, Iterator, Set
from functools import cache

from corpusal.text.languages import base_language
from corpusal.text.number_words import any_of, fold, locale_of, spell
from corpusal.text.private_cues import (
    BIRTH_CUE,
    PASSWORD_CUE,
    STREET_AFTER,
    STREET_BEFORE,
    STREET_ENDING,
)
from corpusal.text.private_lexicon import folded_word
from corpusal.text.private_names import is_everyday_word, name_spans
from corpusal.text.private_names_cjk import cjk_name_spans
from corpusal.text.private_spans import Span, blanked

_HAN = "\u3400-\u9fff"
_WORD = r"[^\W\d_][\w'’.-]{0,24}"
_NAME_WORD = r"[\u3040-\ud7af]{2,}|(?:[^\W\d_\u3000-\ud7af]|[\u0900-\u0dff]){2,}"
_PROPER = r"(?-i:[A-ZÀ-ÞА-Я])[\w'’-]{1,24}"
_LINK = "(?:an?|by|in|of|on|to|my|per|this|that|each|hard|(?-i:the)) "
_HOUSE = r"\d{1,5}(?:[-/]\d{1,4})?[a-z]?"
_ALNUM = "0-9A-Za-zÀ-ɏА-я"
_START, _END = f"(?<![{_ALNUM}])", f"(?![{_ALNUM}])"

# Numbers that say how much or when, and not who.
_QUANTITY = re.compile(
    rf"{_START}(?<!\d[-/.,: ])(?<![#_-])(?:"
    r"(?:[€$£¥₹₽]|R\$|EUR|USD|GBP|CHF|Rs\.?) ?\d{1,3}(?:[,. ]?\d{3})?(?:[.,]\d\d)?"
    r"|(?:\d{1,4}(?:[.,]\d{1,3})?(?:[-/x]| to ))?\d{1,4}(?:[.,]\d{1,3})? ?-?(?:[%€$£₽°℃円元원]"
    r"|(?-i:[mµnk]?g|m[lL]|[cmk]m|[KMGT]B|[kmg]b|[MG]Hz|[MG]bps|mAh|mmHg|mmol|mcg|IU|UI|bpm|kcal"
    r"|kWh|kW|(?<= )[WV](?= )"
    r"|(?<= )[CF](?=[ ,.]))"
    r"|euros?|pesos|грн|гривень|homes|people|nights|eur|usd|dollars?|pounds|lbs?|reais|zł|tl|units"
    r"|degrees|percent|feet|ft|miles|met(?:re|er)s|calories|words"
    r"|mins?|hrs?|(?:minut|second|hour"
    r"|day|week|month|year|character|point|time|item|step|page|tag|jour|día|dia|giorn)(?:e?s|en?"
    r"|i)?"
    r"|мг|мл|руб\w*|ملغ|ريال|درهم|रुपये|毫克|分钟|小时)"
    r"|(?:[012]?\d:[0-5]\d-)?[012]?\d[:h][0-5]\d(?: ?[ap]m)?"
    r"|(?:1?\d(?:[ap]m)?-)?1?\d(?:\.[0-5]\d)? ?[ap]m"
    r"|24/7|\d\d?(?:st|nd|rd|th)"
    rf"){_END}(?![-:.,]\d)(?!/\d\d?[-/])"
    r"|(?<![\w#.,/-])(?<!\d )\d{1,3}(?: ?x ?\d{1,3}){1,2}(?!\d)|(?<=mg/)\d\d?"
    r"|(?<![\w#.,/-])(?<!\d )(?:[1-9]\d?,[0-9]00|[1-9]00|[34]\d[.,]\d)(?![\w/-]"
    r"|[ .,]\d)(?! (?-i:[A-Z]))"
    r"|(?<!born )\b(?:in|since|until) (?:19|20)\d\d(?![\w/-]|[ .,]\d)"
    r"|(?<![\w#.,/-])(?<!\d )(?:(?:\d\d?,\d{3}\.|\d{1,3}[.,])\d\d(?![\w/-]|[ .,]\d)"
    r"|\d\d? \d{3} ?[€$£]|[1-9]\d0(?= (?-i:[a-z]{4,}s)\b))"
    r"|\b(?:rate|pulse|glucose|weight|cholesterol|platelets|sodium|Hb|HR|LDL)"
    r"(?: is| was| of|:)? \d{3}(?![\w/-]|[ .,]\d)"
    r"|\b(?-i:[A-Z]{3,4})-\d\b(?![-/.]\d)"
    r"|(?:\bBP|pressure|\bRR|\bTA|\bPA|АД|血压|血圧)[^\d.]{0,16}\d{2,3}/\d{2,3}(?![\d/])"
    r"|\b(?:error|http|status|fehler|erreur)(?: code)? [45]\d\d\b|\b[45]\d\d error"
    r"|\b(?:error|fault)(?: code)? [a-z]{1,3}-?\d\d?\b(?![-/.]\d)"
    r"|\b(?:version|v|ios|android|windows) ?\d\d?(?:\.\d\d?){0,2}(?![\w.]\w)"
    r"|\b(?:covid-?19|2fa|mp[34]|[345]g|4k|[23]d|b12|d3|vitamin \w\d\d?|h\dn\d|0x[0-9a-f]{8}"
    r"|(?:hb)?a1c|spo2|o2|co2|b2b|q[1-4]|x\d|\dx)\b",
    re.IGNORECASE,
)
_ADDRESS = re.compile(
    rf"{_START}(?:{_HOUSE},? (?:(?!{_LINK}){_WORD} ){{1,3}}(?:{STREET_AFTER})\b"
    rf"|(?:{_HOUSE},? (?:bis )?)?(?:{STREET_BEFORE}|via (?=de[il])) ?(?:{_WORD},? ){{1,5}}"
    rf"(?:n[º°o.]{{1,2}} ?)?{_HOUSE}"
    rf"|{_HOUSE},? (?:bis )?(?:{STREET_BEFORE}) ?{_WORD}(?: {_WORD}){{0,2}}"
    rf"|(?:{_PROPER} ){{0,2}}(?:{_WORD})?(?:{STREET_ENDING}|markt|steig|pfad) ?{_HOUSE}"
    rf"|{_PROPER}ring {_HOUSE}"
    r"|(?:no(?= \d+(?![ ]\w))|flat|apt|apartment|suite|unit|room|bed|box|zimmer|wohnung|chambre"
    r"|appartement|piso|apto|interno|scala|depto|bloco"
    rf"|habitación|кв|д|дом|палата|daire|شقة|मकान|गली|फ्लैट)\.? ?(?:no\.? |नंबर |#)?{_HOUSE}"
    rf"|(?:flat|apt|apartment) [b-h]|(?-i:Am|Im|An der|Auf dem|Zum) {_PROPER} {_HOUSE}(?=[,.]|$)"
    rf"|[a-z]{{1,2}}\d[a-z\d]? \d[a-z]{{2}}){_END}"
    r"|(?:\b(?:lives?|living) (?:at|on|in|near)|wohn(?:e|t|haft) (?:in|am|im)|habite|abito (?:in|a)"
    r"|mieszkam|woon (?:in|op|aan)|vivo en"
    r"|moro n[ao]|живу (?:на|в)|أسكن في|العنوان(?: هو|:)|عنواني|عمارة|يسكن في"
    r"|تسكن في) (?P<place>[^,.;!?{]{3,60})"
    rf"|{_START}(?:\w{{3,20}}(?:straße|strasse|straat)|{_WORD} (?:sokak|sokağı|caddesi"
    r"|mahallesi|sok|cad|mah))\b"
    r"|(?<!\w)(?:\d{1,4} )?(?:ب?شارع|ب?حي|خیابان|کوچه|ב?רחוב)(?: [^ ,.،{]{1,20}){1,3}"
    r"|(?:[^ ,.{]{1,20} ){1,2}(?:मार्ग|रोड|नगर|कॉलोनी|गली|विहार)(?= |,|।|$)"
    rf"|[{_HAN}]{{2,16}}(?:路|街|道|巷|弄|小区"
    rf"|花园) ?[0-9一二三四五六七八九十百]{{1,5}} ?[号號弄栋幢]"
    rf"[0-9{_HAN}-]{{0,12}}?(?![0-9号號楼樓栋单元室])"
    rf"|[{_HAN}]{{2,3}}[都道府県][{_HAN}ぁ-ヶ]{{2,20}}[0-9]{{1,4}}(?:丁目|番地?|号|-)[0-9番地号-]{{0,10}}"
    rf"|[{_HAN}ァ-ー]{{0,16}} ?[0-9]{{1,4}}号室"
    rf"|[{_HAN}]{{2,3}}[都府県省市][{_HAN}]{{1,5}}[市区區町村县][{_HAN}0-9-]{{0,16}}"
    rf"|[{_HAN}]{{1,12}}[0-9]{{0,2}}丁目[0-9番地号-]{{0,10}}"
    rf"|[{_HAN}]{{2,12}}\d\d?-\d\d?-\d\d?(?!\d)"
    r"|(?:[가-힣]{2} )?(?:[가-힣]{1,6}[시도구군] ){1,3}[가-힣0-9]{1,10}[로길동]"
    r"(?: ?\d[\d길번-]{0,8})?"
    rf"|[{_HAN}]{{2,8}}\d{{1,3}}(?:[栋幢]|号楼)(?:\d+单元)?\d*"
    r"|(?:コーポ|メゾン|ハイツ)[^ \d]{{1,8}} ?\d+"
    r"|[가-힣]{2,10} ?(?:아파트|\d{1,4}동)(?: [가-힣0-9]{1,6}[동호]){1,2}"
    r"|(?<=住在)[^，。]{2,30}"
    r"|[가-힣]{2,8}[로길] ?\d{1,4}(?![\d가-힣])",
    re.IGNORECASE,
)
# The rest of an address: a flat, a postcode, a town.
_AFTER_ADDRESS = re.compile(
    r"(?:(?:[,:.]? |-)(?:[^\W\d_]{1,5}[:.] ?|(?:de|del|des|du|la|da|do) (?=[A-Z])|नंबर )?"
    rf"(?:\d[\dºª°/-]{{0,9}}(?: ?[A-Z]{{1,2}})?(?!\w)|(?<!\. ){_PROPER}|[A-Z](?=[,.]))"
    # With no capitals to go by, one or two words after a comma.
    r"|[,،] (?:[^\s\d,،.।?!A-ZА-Я{]{3,20}(?: [^\s,،.।?!{]{3,20})?(?=[,،.।]|$)"
    r"|[\u0590-\u0963]{3,20})){1,8}"
)
_TOWN = re.compile(r"(?:,? [^\W\d_]{4,20}){1,2}$")  # where nothing has a capital
_PIECE = rf"[{_ALNUM}]"
_IDENTIFIER = re.compile(
    r"\b[a-z]{2}\d\d [a-z]{3}\b|\b[A-ZÄÖÜ]{1,3}-[A-Z]{1,2} ?\d{1,4}\b|"  # plates
    rf"\d\d\d?[가-힣] ?\d{{4}}|[{_HAN}]{{1,4}} ?\d{{2,3}} ?[ぁ-ん] ?[\d-]{{2,5}}|"
    r"(?:https?://|www\.)[!-z]{0,300}[\w/]"
    r"|[!-z]{0,64}@[!-z]{0,99}\w{1,20}"
    rf"|#?{_START}(?:{_PIECE}{{1,40}}[-/_.]){{0,4}}{_PIECE}{{0,40}}?"
    r"(?:\d(?:[^\w{]{0,3}\d){2,40}|[A-Za-z]-?\d|\d[A-Za-z]{1,9}\d|\d[A-Za-z]{3}|\d[A-Z])"
    rf"{_PIECE}{{0,99}}(?:[-/_.]{_PIECE}{{1,40}}){{0,8}}"
    rf"|{_START}[A-Za-z]{{1,40}}(?:(?:_|\.(?=[a-z]{{2}}))[A-Za-z0-9]{{1,40}}){{1,6}}"
    r"|[〇零一二三四五六七八九幺]{4,40}|[공영일이삼사오육칠팔구]{3,4}"
    r"(?:[ -]?[공영일이삼사오육칠팔구]){4,20}"
    r"|\b(?:[A-Za-z][ -]){3,30}[A-Za-z]\b"  # spelt out
)
_AT = "at|arroba|arobase|chiocciola|ät|apenstaartje|małpa|собака|собачка|آت|ایٹ|एट"
_DOT = "dot|punto|ponto|point|punkt|punt|kropka|nokta|точка|نقطة|دوت|डॉट"
_JOINER = rf"(?: (?:{_DOT}|underscore|dash|hyphen|tiret|guion(?: bajo)?|unterstrich) |\.)"
_SPELT_ADDRESS = re.compile(
    rf"(?<![^ ])(?:[^ ]{{1,30}}{_JOINER}){{0,3}}[^ ]{{1,30}} (?:{_AT}) "
    rf"(?:(?:[^ ]{{1,30}} ){{0,2}}?[^ .]{{1,30}}(?:{_JOINER}[^ .,\d]{{2,30}}){{1,3}}"
    r"|(?:g|hot|proton)mail|yahoo|outlook|icloud)"
    rf"|(?:[^ ]{{1,30}} ){{1,4}}(?:{_DOT}) (?:com|org|net|co|edu|ру|ком|كوم|कॉम)(?!\w)"
    r"|[!-z]{1,40} ?(?:艾特|アット(?:マーク)?|골뱅이)[^，。、]{1,30}",
    re.IGNORECASE,
)
_SECRET = re.compile(
    rf"(?:{PASSWORD_CUE}|user ?name|user id|login|handle|maiden name|security answer|memorable word"
    r"|benutzername|usuario|identifiant|логин)(?: is| was| ist| es| est|['’]s|:)(?: still| now)?"
    r" [\"'“]?(?P<value>[^ {\"'”,]{2,40}\w)",
    re.IGNORECASE,
)
_SHORT_NUMBER = re.compile(
    r"(?:\b(?:badge|locker|seat|desk|plot|extension|ext|id|number|nr|nummer|número|numéro|номер)"
    r"\.? |#)(?P<value>\d\d?)(?![\w%]| in (?:the )?(?:queue|line))",
    re.IGNORECASE,
)
# What stands next to a value and belongs to it: a plate's letters, or a house's number.
_LETTERS_BEFORE = re.compile(r"(?:\b\d\d )?(?:\b(?!I |A )[A-ZА-Я]{1,3}[ -]){1,2}$")
_LETTERS_AFTER = re.compile(r"(?:[ -](?!I\b)[A-ZА-Я]{1,4}\b|[ -]\d\d?\b){1,3}")
_BETWEEN = re.compile(r",? |[,.]? (?:\w{1,4}[:.] ?)?\d\w{0,3},? ")  # two parts of an address
_NUMBER_BEFORE = re.compile(r"(?<![\w:.,/-])\d\d?[a-z]?,? $")
_NUMBER_AFTER = re.compile(r"\.? \d\d?[a-z]?(?=[,.]? |\.?$)")


@cache
def _dates(language: str) -> re.Pattern[str]:
    """Dates with their year, and birthdays."""
    months = any_of(
        name.lower().rstrip(".")
        for locale in map(locale_of, {language, "en"})
        for width in ("wide", "abbreviated")
        for name in locale.months["format"][width].values()
    )
    day = r"[0-3]?\d(?:st|nd|rd|th|er|\.)?"
    return re.compile(
        r"(?<![\w./-])(?:[0-3]?\d([-/.])[0-3]?\d\1(?:19|20)?\d\d|(?:19|20)\d\d-[01]\d-[0-3]\d"
        rf"|(?:{day} (?:of |de )?)?{months}\.?(?: {day})?,? (?:del? )?(?:19|20)\d\d)(?![\w/-])"
        r"|(?<![\w./-])[0-3]?\d [^\W\d_]{3,12}(?: ال\w{3,5})? (?:19|20)\d\d(?![\w/-])"
        rf"|\b(?:{BIRTH_CUE}|bday)\b(?: (?:is|on|the|am|le|el))* "
        rf"(?P<birthday>[^,.;!?{{]{{0,24}}\b{months}\b[^,.;!?{{]{{0,30}})"
        r"|\d{2,4} ?[年년] ?\d\d? ?[月월](?: ?\d\d? ?[日号일])?",
        re.IGNORECASE,
    )


@cache
def _number_words(language: str) -> frozenset[str]:
    numbers = (*range(21), *range(30, 101, 10))
    words = {w for code in {language, "en"} for n in numbers for w in spell(n, code)}
    return frozenset({*" ".join(words).split(), "oh", "double", "thousand", "zwo", "meia"})


def _spelt_numbers(text: str, language: str) -> Iterator[tuple[int, int]]:
    """Four or more number words in a row, as in a number that is read out."""
    words, run = _number_words(language), list[tuple[int, int]]()
    for match in (*re.finditer(r"[^\s,.;:!?،।-]+", text), None):
        if match and fold(match[0]) in words:
            run.append(match.span())
            continue
        if len(run) >= 4:
            yield run[0][0], run[-1][1]
        run = []


def _known_names(text: str, language: str, known: Set[str]) -> Iterator[tuple[int, int]]:
    for match in re.finditer(_NAME_WORD, text):
        word = match[0]
        if word[0] >= "\u3040":  # with no spaces to go by
            pieces = ((a, b) for a in range(len(word)) for b in range(a + 2, a + 9))
            found = ((a, b) for a, b in pieces if b <= len(word) and word[a:b] in known)
            yield from ((match.start() + a, match.start() + b) for a, b in found)
        # A customer called Will does not make a name of every "will".
        elif folded_word(word) in known and not (
            word.islower() and is_everyday_word(word, language)
        ):
            yield match.span()


def words_of_name(cell: str) -> list[str]:
    """As `doubts` takes them for `known`."""
    return [folded_word(word) for word in re.findall(_NAME_WORD, cell)]


def doubts(text: str, language: str, known: Set[str], kinds: Collection[str]) -> list[Span]:
    """What is in doubt in a text, of these `kinds`. `known` are words of people's names."""
    language = base_language(language)
    found: list[Span] = []

    def take(kind: str, spans: Iterable[tuple[int, int]]) -> None:
        nonlocal text
        new = [Span(start, end, kind) for start, end in spans]
        found.extend(new)
        text = blanked(text, new)

    take("identifier", (match.span() for match in _SPELT_ADDRESS.finditer(text)))
    take("address", [_whole_address(text, match) for match in _ADDRESS.finditer(text)])
    take("date", (match.span(match.lastgroup or 0) for match in _dates(language).finditer(text)))
    if re.search(r"\d", text):
        text = _QUANTITY.sub(lambda match: re.sub(r"\w", "~", match[0]), text)
    take("identifier", [_with_letters(text, match) for match in _IDENTIFIER.finditer(text)])
    take("identifier", _spelt_numbers(text, language))
    take("identifier", (match.span("value") for match in _SHORT_NUMBER.finditer(text)))
    take("identifier", _secrets(text, language))
    names = [*name_spans(text, language), *(_known_names(text, language, known) if known else ())]
    if not text.isascii():
        names += cjk_name_spans(text, language)
    found += [_with_house_number(text, start, end) for start, end in names]
    return _joined(text, [span for span in found if span.kind in kinds])


def _whole_address(text: str, match: re.Match[str]) -> tuple[int, int]:
    start, end = match.span(match.lastgroup or 0)
    end = rest.end() if (rest := _AFTER_ADDRESS.match(text, end)) else end
    town = _TOWN.match(text, end) if text.islower() else None
    return start, town.end() if town else end


def _secrets(text: str, language: str) -> Iterator[tuple[int, int]]:
    for match in _SECRET.finditer(text):
        if not is_everyday_word(match["value"], language):
            yield match.span("value")


def _with_letters(text: str, match: re.Match[str]) -> tuple[int, int]:
    start, end = match.span()
    before = _LETTERS_BEFORE.search(text, max(0, start - 11), start)
    after = _LETTERS_AFTER.match(text, end)
    is_label = before and before[0].strip() in ("ID", "MRN", "NHS", "DOB", "PIN", "DNI", "CPF")
    return before.start() if before and not is_label else start, after.end() if after else end


def _with_house_number(text: str, start: int, end: int) -> Span:
    before = _NUMBER_BEFORE.search(text, max(0, start - 6), start)
    after = _NUMBER_AFTER.match(text, end)
    if before and " " in text[start:end]:
        return Span(before.start(), end, "address")
    return Span(start, after.end() if after else end, "name")


def _joined(text: str, spans: list[Span]) -> list[Span]:
    """Neighbours become one span, and an address takes in the town and postcode after it."""
    joined: list[Span] = []
    for span in sorted(spans):
        if joined:
            last = joined[-1]
            gap = text[last.end : span.start]
            is_address = last.kind == "address" and span.kind != "date" and _BETWEEN.fullmatch(gap)
            if not gap or is_address or (gap in " -" and span.kind == last.kind):
                joined[-1] = last._replace(end=max(last.end, span.end))
                continue
        joined.append(span)
    return joined
