"""Finds what may be a name in Chinese, Japanese and Korean, which have no capitals to go by."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from corpusal.text.private_lexicon import frequencies, listed_names

Spans = Iterator[tuple[int, int]]

_HAN = "\u3400-\u9fff々"
_KATAKANA = "ァ-ヺー"

# Characters that are seldom anything but a surname, and those that often are.
_SURNAMES = (
    "王李刘劉陈陳杨楊赵趙吴吳孙孫郭郑鄭邓鄧冯馮韩韓曹彭蔡潘董袁蒋"
    "蔣魏吕呂沈姚卢盧崔谭譚廖汪贾賈邱邹徐朱宋"
)
_MAY_BE_SURNAMES = (
    "张張黄黃周马馬胡林何高罗羅梁谢謝唐许許萧蕭肖田余叶葉杜苏蘇程丁任傅钟鍾姜范陆陸金石戴韦夏方侯熊"
    "孟秦白江"
    "阎薛尹段雷黎史龙陶贺顾毛郝龚邵万钱严赖洪武莫孔汤温康施牛樊葛邢齐易乔伍庞颜倪庄聂章鲁岳翟殷詹欧"
    "歐"
)
_ANY_SURNAME = f"[{_SURNAMES}{_MAY_BE_SURNAMES}于曾常文安向]"
_CHINESE_TITLE = (
    "先生|女士|小姐|太太|医生|醫生|醫師|大夫|护士|老师|经理|經理|主任|师傅|阿姨|奶奶|大爷"
)
_GIVEN = rf"(?:(?!{_CHINESE_TITLE})(?![的了是在和与说于已因，])[{_HAN}]){{0,2}}"
_CHINESE = re.compile(
    rf"(?P<titled>{_ANY_SURNAME}[{_HAN}]{{0,2}}?)(?={_CHINESE_TITLE})"
    rf"|(?:我叫|名叫|姓名|名字[是叫]|收件人|收货人|联系人|聯絡人)[是为:： ]{{0,2}}"
    rf"(?P<announced>{_ANY_SURNAME}{_GIVEN})"
    rf"|(?:我姓|免贵姓)(?P<surname>[{_HAN}])"
    rf"|(?:我是|这是|找|叫)(?P<alone>{_ANY_SURNAME}[{_HAN}]{{1,2}})(?=[，。,！？]|$)"
    rf"|(?P<foreign>[{_HAN}]{{2,5}}[·•][{_HAN}]{{2,5}})"
)
_CHINESE_NAME = re.compile(rf"(?:欧阳|歐陽|司马|诸葛|上官|[{_SURNAMES}{_MAY_BE_SURNAMES}]){_GIVEN}")
_FOREIGN = (
    "阿依古丽尔斯克拉娜莉玛妮娅提木买艾力热巴扎西卓汗布德特姆迪莎琳杰伦"  # as names are transcribed
)
_CHINESE_UNLISTED = re.compile(
    f"(?:女儿|儿子|孙子|孙女|老公|老婆|同事|朋友)(?P<kin>(?![的了是在和说也都还不])[{_HAN}]{{2}})"
    f"|[{_FOREIGN}]{{3,8}}"
)
_COUNTED = re.compile("[0-9一二两三四五六七八九十几这那每上下本很太更最] ?$")  # 三张, 下周, 很高

_RUN = rf"[{_HAN}{_KATAKANA}]{{1,8}}"
_JAPANESE = re.compile(
    rf"(?P<titled>{_RUN}(?:[ ・]{_RUN})?(?:[ぁ-ん]{{2,3}}?)??|[ぁ-ん]{{2,4}}) ?"
    r"(?=様(?![子々式])|さま|さん|氏(?!名)|殿|くん|ちゃん|先生|医師|部長|課長|と申します)"
    rf"|(?:(?:名前|氏名|名義|宛名|姓|名字|担当者?|受取人)[はが:： ]{{1,2}}|(?:担当"
    rf"|契約者)の)(?P<announced>{_RUN}"
    rf"(?:[ ・]{_RUN})?)"
    rf"|(?P<foreign>[{_KATAKANA}]{{2,10}}[・ ][{_KATAKANA}]{{2,10}})"
)
_KIN = re.compile(rf"(?:娘|息子|妻|夫|母|父|孫)の({_RUN}|[ぁ-ん]{{2,4}}?)(?=[がはにをと、])")
_NOT_ADDRESSED = re.compile(
    r"(?:客|皆|患者|者|同|仕|多|模|奥|子|母|父|娘|家族|担当|看護師|みな|たく|お疲れ"
    r"|[のはがをにと])$"
)
_JAPANESE_RUN = re.compile(rf"(?:(?![様氏殿])[{_HAN}]){{2,8}}(?: [{_HAN}]{{1,3}})?")
_NAME_ENDING = re.compile(rf"[{_HAN}][田藤川山野村本井島原木沢澤崎橋口谷岡郎美子]")
_NAME_KANJI = (
    "田藤川山野村本井島原木沢澤崎橋口谷岡森林松竹梅杉桜柳栗萩菊葛荻小大高長西東北南河宮石岩佐"
    "伊吉浜池沼江浦瀬内下上尾坂塚堀久永福平安古黒白青赤金神千片秋関根戸倉辺部馬熊鈴俊浩翔彦恵也"
)
_LONE_SURNAME = re.compile(
    f"(?<![{_HAN}])[林森東西南北菅原堀辻関岡谷星泉柳桜岸島浜沢畑牧](?=です|でござ|[がにはのへ]|から|より)"
)
_NOT_NAMES = re.compile(
    "[日基見資]本|[窓入出人傷経]口|[様調電息冊椅帽菓障粒分]子|分野|.原因|.本[人日体]"
)

_KOREAN_WORD = re.compile("[가-힣]{2,}")
_KOREAN_SURNAMES = (
    "김이박최정강조윤장임한오서신권황안송류전홍고문양손배백허유남심노하곽성차주우구민진나엄원천방"
    "표탁변염추석길연맹봉왕옥육함현채공"
)
_KOREAN_TITLE = re.compile(" ?(?:님|씨|고객|환자|선생|과장|대리|부장|팀장|교수|간호사)")
_KOREAN_SURNAME_ALONE = re.compile(
    f"(?<![가-힣])[{_KOREAN_SURNAMES}](?= (?:씨|선생|과장|대리|부장|팀장|교수|간호사))"
)
_KOREAN_GIVEN = re.compile(
    "[민서지현준우윤하은수영예도연진희혜린율아원유성훈호재승경미숙자순정다복옥태동철채소나빈주]{2}"
)
_KOREAN_ADDRESSED = re.compile(" ?(?:님|씨)|이?(?:한테|에게|랑)|이[가는]|[아야],")
_KOREAN_ANNOUNCED = re.compile(
    "(?:담당자|예약자|보호자|수령인|받는 분|성함|이름|딸|아들|남편|아내|동생)[은는이:]? "
    "([가-힣]{2,3}?)(?:입니다|이에요|예요|에게|한테|이가|[이가은는] |[.,]|$)"
)
_KOREAN_ENDING = re.compile(
    "(?:입니다|인데|으로|로|한테|이고|이라고|라고|에게|이에요|예요|님|씨).*|[은는이가을를의과와도]?"
)


def cjk_name_spans(text: str, language: str) -> Spans:
    if re.search("[가-힣]", text):
        yield from _korean(text)
    if re.search(f"[ぁ-ん{_KATAKANA}]", text) or language == "ja":
        yield from _japanese(text)
    elif re.search(f"[{_HAN}]", text):
        yield from _chinese(text)


def _chinese(text: str) -> Spans:
    for match in _CHINESE.finditer(text):
        if (
            match.lastgroup != "titled"
            or len(match[0]) == 1
            or not _is_in_word(text, match.start())
        ):
            yield match.span(match.lastgroup or 0)
    for match in _CHINESE_UNLISTED.finditer(text):
        start, end = match.span(match.lastgroup or 0)
        if not (_is_in_word(text, start) and _is_in_word(text, start + 1)):
            yield start, end
    for match in re.finditer(f"(?=([{_HAN}]{{2,3}}))", text):
        name, start = match[1], match.start()
        given, words = listed_names("first")["zh"], frequencies("zh")
        is_familiar = name[0] in "阿小老" and re.match(_ANY_SURNAME, name[1])
        if is_familiar or (name[0] in "于曾" and _has_given_name(name)):
            is_name = not _is_in_word(text, start + 1)
        elif name[0] in (name[1], "阿"):  # a pet name
            is_name = name[1] in given and words.get(name[:2], 0) < 3.7
        else:  # a rare surname
            is_name = name[0] in listed_names("last")["zh"] and words.get(name[0], 0) < 4
            is_name = is_name and not _is_in_word(text, start)
        if is_name:
            yield match.span(1)
    at = 0
    while found := _CHINESE_NAME.search(text, at):
        start, at = found.start(), found.start() + 1
        if text[start] in _SURNAMES:
            is_name = not re.search(
                "行李|[韩韓][国國语]|[陈陳][述列旧]|[孙孫][子女]|董事",
                text[max(0, start - 1) : at + 1],
            )
        else:
            is_counted = _COUNTED.search(text, max(0, start - 2), start)
            is_name = len(found[0]) > 1 and not (is_counted or _is_in_word(text, start))
            is_name |= _has_given_name(found[0]) or found[0][:2] in ("欧阳", "司马", "诸葛", "上官")
        if is_name:
            yield found.span()


def _has_given_name(name: str) -> bool:
    given = listed_names("first")["zh"]
    return name[1:] in given or (name[1:2] in given and frequencies("zh").get(name[:2], 0) < 3.7)


def _is_in_word(text: str, at: int, language: str = "zh") -> bool:
    """Whether the character at `at` is a part of a common word."""
    words = frequencies(language)
    starts = range(max(0, at - 2), at + 1)
    return any(
        text[start:end] in words
        for start in starts
        for end in range(max(at + 1, start + 2), min(start + 4, len(text)) + 1)
    )


@cache
def _japanese_names() -> re.Pattern[str]:
    """In kanji or hiragana. Three hiragana may be a part of a word, and must stand apart."""
    listed = listed_names("first")["ja"] | listed_names("last")["ja"]
    in_hiragana = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
    names = sorted({name.translate(in_hiragana) for name in listed}, reverse=True)
    long = "|".join(n for n in names if re.fullmatch(f"[{_HAN}]{{2,}}|[ぁ-ん]{{4,}}", n))
    short = "|".join(n for n in names if re.fullmatch("[ぁ-ん]{3}", n))
    return re.compile(
        f"{long}|(?:{short})(?=です|」)|(?<![ぁ-ん{_HAN}])(?:{short})(?=[のがはにをと])"
    )


def _japanese(text: str) -> Spans:
    for match in _JAPANESE.finditer(text):
        name = match[match.lastgroup or 0]
        if match.lastgroup != "titled" or not _NOT_ADDRESSED.search(name):
            yield match.span(match.lastgroup or 0)
    for run in _JAPANESE_RUN.finditer(text):
        rest = _NOT_NAMES.sub(" ", run[0])
        if " " in run[0] or _japanese_names().search(rest) or _has_name_kanji(rest):
            yield run.span()
    yield from (m.span() for m in _japanese_names().finditer(text) if m[0] < "\u3400")
    yield from (match.span() for match in _LONE_SURNAME.finditer(text))
    if (own := re.match("([ぁ-ん]{3,5})です[、。]", text)) and own[1] not in frequencies("ja"):
        yield own.span(1)
    for match in _KIN.finditer(text):
        if match[1] not in frequencies("ja") or match[1] in listed_names("first")["ja"]:
            yield match.span(1)
    for match in re.finditer(f"[{_KATAKANA}]{{3,24}}", text):
        if not _is_made_of_words(match[0]):
            yield match.span()


def _has_name_kanji(run: str) -> bool:
    """Whether two neighbours are as in a name, or are part of no word at all."""
    if _NAME_ENDING.search(run):
        return True
    words = frequencies("ja")
    is_in_word = [_is_in_word(run, at, "ja") for at in range(len(run))]
    for at in range(len(run) - 1):
        pair = run[at : at + 2]
        is_like_name = all(kanji in _NAME_KANJI for kanji in pair) and words.get(pair, 0) < 4.2
        is_unknown = " " not in pair and not any(is_in_word[at : at + 2])
        if is_like_name or (is_unknown and any(kanji in _NAME_KANJI for kanji in pair)):
            return True
    return False


@lru_cache(10_000)
def _is_made_of_words(run: str) -> bool:
    words = frequencies("ja")
    if run in words:
        return run not in listed_names("last")["ja"]
    cuts = range(3, len(run) - 2)
    return any(_is_made_of_words(run[:at]) and _is_made_of_words(run[at:]) for at in cuts)


def _korean(text: str) -> Spans:
    words, given = frequencies("ko"), listed_names("first")["ko"]
    yield from (match.span() for match in _KOREAN_SURNAME_ALONE.finditer(text))
    for match in re.finditer(
        "(?<![가-힣])(?:[가-힣]{1,4} )?(?:[가-힣] )?[가-힣]{1,4}(?= 님)", text
    ):
        if not _KOREAN_TITLE.match(match[0].split()[-1]):
            yield match.span()
    for match in _KOREAN_ANNOUNCED.finditer(text):
        if words.get(match[1], 0) < 4.5:
            yield match.span(1)
    for match in _KOREAN_WORD.finditer(text):
        word, start = match[0], match.start()
        name = word[:3]
        for size in (3, 2):
            is_led = size == 2 or word[0] in _KOREAN_SURNAMES
            is_given = _KOREAN_GIVEN.fullmatch(word[size - 2 : size])
            is_word = words.get(word[:size], 0) >= 3.5 or words.get(word[:2], 0) >= 4
            if is_led and is_given and not is_word and _KOREAN_ENDING.fullmatch(word, size):
                yield start, start + size
        if word[:2] in given and _KOREAN_ADDRESSED.match(text, start + 2):
            yield start, start + 2
        if word[0] not in _KOREAN_SURNAMES or _KOREAN_TITLE.match(word):
            continue
        if len(word) == 2:
            if word not in words and _KOREAN_TITLE.match(text, match.end()):
                yield match.span()
        elif _KOREAN_TITLE.match(text, start + 3):
            is_phrase = word[:2] in words and name[2] in "한된신는은을의던든"
            if name[1:] in given or not (name in words or is_phrase):
                yield start, start + 3
        elif _KOREAN_ENDING.fullmatch(word, 3):
            is_unknown = name not in words and word[:2] not in words and name[2] not in "다요고서면"
            if (
                name[1:] in given
                or is_unknown
                or (word[0] in "김박" and word[:2] not in ("김치", "박스"))
            ):
                yield start, start + 3
