"""What private values look like: cue words, checks, and the table of rules that joins them.

Filters are run by polars, on many lines at once. Patterns are run by `re`, which can look around
a value, on the few lines that pass. Cue words go into both, so they keep to the common syntax.
A pattern may repeat without a bound only where nothing after it can fail: time stays linear.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module

from corpusal.text.languages import subtags

Check = Callable[[re.Match[str], str], bool]  # takes a match and the language

_NEAR = 40  # characters in which a word still bears on a value
_REREAD = 100  # characters

# Full-width forms and typographic dashes, as the patterns expect them. Lengths do not change.
VARIANTS = {
    **{chr(code + 0xFEE0): chr(code) for code in b"0123456789+-.:=@/()"},
    **dict.fromkeys("‐‑‒–−", "-"),
}


def _whole(value: str) -> str:
    return value


@dataclass(frozen=True)
class Rule:
    """One way to write one kind of value."""

    kind: str
    filters: tuple[str, ...]  # a line must match each; every line is tried against the first
    pattern: str  # ignores case; the group `value` is private
    check: Check = lambda match, language: True
    trim: Callable[[str], str] = _whole  # cuts off the end that is not the value's

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.IGNORECASE)

    def spans(self, text: str, language: str) -> Iterator[tuple[int, int]]:
        """The start and end of each value in the text."""
        at = 0
        while match := self._compiled.search(text, at):
            if self.check(match, language) and (value := self.trim(match["value"])):
                at = match.start("value") + len(value)
                yield match.start("value"), at
            else:
                # A false start may run into a true value, but rereading long ones is quadratic.
                at = match.start() + 1 if len(match[0]) <= _REREAD else match.end()


# Cue words. Those of every language apply at once: tickets and logs mix them.

_PHONE_CUE = (
    r"(?:tele|cell|smart)?phones?|phoned|t[eé]l|t[eé]l[eé](?:ph|f)on[a-z]{0,9}|tel[eé]fonos?|tlf"
    r"|tfno|ph|mob|mobile?|cell|fax|call(?:s|ed|ing|er|back)?|dial(?:l?ed)?|ring|rang|sms|whatsapp"
    r"|landline|hotline|voicemail|msisdn|cb ?#|(?:text|reach|contact)(?:ed)? (?:me|us|him|her|them)"
    r"|reach(?:ed|able) (?:at|on)|(?:my|his|her|contact|home|work|new) (?:number|no)|contact"
    r"|handy(?:nummer)?|(?:ruf|mobil|fax)nummer|rufen?|anrufen|erreich(?:bar|en)|portable"
    r"|r?appele[rz]|joi(?:gnable|ndre)|mon numéro|m[oó]vil|celular|ll[aá]m[ae][a-z]{0,4}|mi número"
    r"|cellulare|chiam[a-z]{1,5}|telem[oó]vel|fone|lig(?:ue|ar)|meu número|telefoon(?:nummer)?|bel"
    r"|mobiel|zadzwoń|puhelin|тел|телефон[а-я]{0,3}|моб|(?:по|пере)?звоните"
    r"|电话|電話|手机|手機|携帯|致电|連絡先"
)
_CARD_CUE = (
    r"cards?|cc|ccn|pan|visa|mastercard|amex|maestro|(?:kredit)?karten?(?:nummer)?|carte|cb|tarjeta"
    r"|carta|cart[aã]o|kaart(?:nummer)?|creditcard|kart[ay]|карт[аыуе]|卡号|卡號|用卡|行卡|カード"
)
_ACCOUNT_CUE = (
    r"(?:bank|checking|savings) account|(?-i:RIB)|account[ _]?(?:number|no)|acct"
    r"|routing number|sort code|konto(?:nummer|-?nr)"
    r"|numéro de compte|número de cuenta|numero di conto|rekeningnummer|номер сч[её]та|银行账号"
    r"|口座番号"
)
_ID_CUE = (
    r"ssn|ss ?#|n[°º] ?ss|soc\. ?sec|mr ?#|social security|social insurance"
    r"|national insurance|nino|ni (?:number|no)|nhs|itin"
    r"|(?-i:SIN|NIE|NIR|TIN|PAN|RUT|RG|CNP|CPR|AHV|AVS|NI|CF|DL)|dni|nif|bsn|cpf|curp|pesel|mrn"
    r"|aadhaa?r|passport|(?:national|tax|taxpayer|personal|member|citizen|government|insurance)"
    r"[ _-]?(?:id|identification|identity|number|no)|(?:id|identity)[ _](?:card|number)"
    r"|driv(?:er['’]?s?|ing)[ _]licen[cs]e|policy (?:number|no)|medicare|medicaid"
    r"|medical[ _]record|health card"
    r"|(?:patient|pt|hosp|hospital|chart)[ _-]?(?:id|number|no|nr|#)|(?:reise)?pass(?:nummer|-?nr)"
    r"|reisepass|(?:personal)?ausweis(?:nummer)?|steuer-?(?:id|nummer|identifikationsnummer)"
    r"|(?:sozial|renten|kranken)?versicher(?:ten|ungs)nummer|patienten-?(?:nummer|id|nr)|passeport"
    r"|(?:numéro|n[°º]) (?:de )?(?:sécu(?:rité sociale)?|fiscal|patient)|carte vitale"
    r"|carte d['’]identité|permis de conduire|dossier (?:médical|patient)|pasaporte|cédula"
    r"|(?:número|n[°º]) de (?:la )?seguridad social|historia clínica|codice fiscale|passaporto"
    r"|carta d['’]identità|tessera sanitaria|passaporte|prontuário|burgerservicenummer"
    r"|paspoort(?:nummer)?|rijksregisternummer|paszportu?|personnummer|fødselsnummer|henkilötunnus"
    r"|rodné číslo|паспорта?|снилс|инн|身份证|身分證|护照|護照|病历号|マイナンバー|個人番号"
    r"|パスポート|旅券|患者番号"
)
_BIRTH_CUE = (
    r"born|dob|ddn|d\.o\.b|d/o/b|birth[ _-]?(?:date|day)|date[ _-]?of[ _-]?birth|geb\.|geboren"
    r"|geburts(?:datum|tag)|n[eé]e? le|née? à|né\(e\) le|date de naissance|fecha de nac(?:imiento)?"
    r"|f\. ?nac|nacid[oa]|naci[oó]|nací|nat[oa] (?:il|a)|data di nascita|nascid[oa]|nasceu|nasci"
    r"|data de nascimento|geboortedatum|data urodzenia|urodzon[ya]|född|født|födelsedatum"
    r"|дата рождения|родил(?:ся|ась)|д\.р\.|出生|生日|生于|生年月日|誕生日"
)
_CUE_AFTER_BIRTH_DATE = r"geboren|生まれ|出生|г\. ?р\.|года рождения"
_PASSWORD_CUE = (
    r"pass[ _-]?(?:word|phrase|code)|passwd|pwd|passwort|kennwort|mot de passe|contrase[nñ]a"
    r"|clave de acceso|senha|palavra-passe|wachtwoord|hasło|heslo|lösenord|salasana|adgangskode"
    r"|passord|jelszó|şifre|парол[ья]|密码|密碼|パスワード"
)
_SHORT_PASSWORD_CUE = r"(?:pw|pass|mdp|clave) ?[:=：]|pw |pass is |clave es "
_PIN_CUE = (
    r"pin(?:[ _-]?(?:code|number))?|puk|otp|passcode|(?:verification|access|one-time|2fa"
    r"|door|security) code|geheimzahl|code (?:secret|confidentiel)|пин(?:-код)?|暗証番号|验证码"
)
_KEY_CUE = (
    r"(?:auth|access|csrf)?token|secret(?:[ _-]?(?:key|id))?|credentials?|auth"
    r"|session(?:[ _-]?id)?|sessid|sid"
    r"|sig|(?:recovery|backup) code|(?:api)?key|api-schlüssel"
    r"|clé(?: d['’]| )api|(?:clave|chiave|chave)(?: de| da)? api|jeton|токен|ключ|密钥|令牌"
    r"|トークン|apiキー"
)
_SECRET_NAME = r"(?:api|secret|access|private)[_-]?key|[_-](?:secret|token)"
# Numbers that follow these words are neither phones nor cards, whatever their shape.
_REFERENCE = re.compile(
    r"\b(?:order|invoice|ticket|tracking|serial|part|item|ref|reference|isbn|issn|ean|sku|imei|doi"
    r"|case|transaction|bestell\w*|rechnung\w*|commande|facture|pedido|factura)"
    r"(?:[ _]?(?:number|no|nr|id|code|is))*[ .:=#]*$",
    re.IGNORECASE,
)
_UNIT = re.compile(
    r" ?(?:[€$£%]|(?:de |d['’])?(?:euros?|eur|ecus?|usd|gbp|dollars?|dólares|pounds|francs|pesetas"
    r"|reais|zł|people|persons|personnes|personas|habitant\w*|tonnes|toneladas|times|bytes|km"
    r"|users|customers|patients|cases|calls|units|ms)\b)",
    re.IGNORECASE,
)
_NUMBERING = re.compile(
    r"(?:\b(?:v|ver|versi[oó]n\w*|release|build|firmware|upgraded?|patch|driver|kernel"
    r"|sec|section|sección|chapter|chapitre|clause|paragraph\w*|point|punto|item|article"
    r"|annex|table|figure|rule|abschnitt|kapitel|oid|ec)s?|§)(?: (?:to|is|from))?[ .:=]*$",
    re.IGNORECASE,
)
_NETWORK = re.compile(
    r"(?<![a-z])(?:ip|ipv4|host|server|dns|gateway|client|addr|address|ping|proxy|router)(?![a-z])"
    r"|://",
    re.IGNORECASE,
)
_DIGEST = re.compile(r"(?i)commit|sha-?[0-9]|md5|checksum|digest|hash|revision|etag")
# What interfaces and their users say about a password, in place of the password.
_SAID_OF_PASSWORDS = re.compile(
    r"(?:.{2,}(?:ed|ing|ly|[ai]ble|ive|ory|less|ous|ful|ient|tion|ée?|oire|[ai]d[oa]|[aiu]t[oa]"
    r"|lich|ig|isch|ый|ий|ое|но|[её]н|ан)|(?:in|un|on)?(?:[ck]orre[ck]t|v[aá]lid|secure"
    r"|safe|sicher).?"
    r"|wrong|empty|blank|weak|strong|short|long|good|bad|fine|okay|right|same|different|optional"
    r"|hidden|unknown|null|none|true|false|string|text|reset|set|forgot|forgotten|lost|gone|sent"
    r"|new|old|here|there|below|above|this|that|mine|yours|what|not|now|still|also|too|the|your|yes"
    r"|secret|private|public|unique|common|simple|easy|hard|complex|fair|medium|necessary|important"
    r"|temporary|ready|due|stolen|broken|shown|again|retry|continue|proceed|login|enter"
    r"|confirm|change|show|hide|type|please"
    r"|must|error|default|current|value|field|input|help|min|max|minimum|maximum|undefined|random"
    r"|pass(?:word|wd)|pwd|falsch|leer|schwach|stark|abgelaufen|vergessen|geändert|requis|vide|faux"
    r"|faible|fort|nécessaire|vac[ií]a|vazia|débil|fuerte|segura|fraca|forte|debole|obrigatória"
    r"|(?:obb?ligat|neces+[aá])[a-z]+|errónea|onjuist|vereist|verplicht|verlopen|leeg|fout)",
    re.IGNORECASE,
)
_TECHNICAL = re.compile(
    r"sha-?[0-9]+|md5|pbkdf2|argon2.*|bcrypt|aes-?[0-9]+|utf-?8|base64|2fa|wpa[23]|oauth2?"
    r"|[0-9]{1,3}(?:-[0-9]{1,3}|-[a-z]{3,})|[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}",
    re.IGNORECASE,
)
_TEMPLATE = re.compile(
    r"[{<\[(]|%[(0-9.$]{0,4}[a-z@]\b|%\(|%\w+%$|\$[{(]|\$[A-Z_]+$|\$[0-9]$|[*•xX._#-]+$|https?:"
    r"|[A-Z]+(?:_[A-Z]+)+$|(?i:your)[_A-Z-]|[a-z_]+(?:\.[a-z_]+)*[(\[]|[~.]?/[a-z]+/"
)
_CLAUSE_END = re.compile(
    r"$|[.,;。、，]| (?:and|but|if|please|und|aber|et|mais|y|pero)\b| [-/|(]| \w+[:=]"
)

# Where a language's speakers mostly dial.
_REGIONS = {
    "en": ("US", "GB", "IN", "AU", "IE"),
    "es": ("ES", "MX", "AR", "CO"),
    "fr": ("FR", "BE", "CH", "CA"),
    "de": ("DE", "AT", "CH"),
    "pt": ("BR", "PT"),
    "nl": ("NL", "BE"),
}
_COMMON_REGIONS = ("GB", "DE", "FR", "ES", "IN", "BR", "IT", "NL", "JP", "CN", "RU")


def _before(match: re.Match[str]) -> str:
    start = match.start("value")
    return match.string[max(0, start - _NEAR) : start]


def _digits(text: str) -> str:
    return re.sub(r"[^0-9]", "", text)


def _is_quantity_or_reference(match: re.Match[str]) -> bool:
    before = _before(match)
    return bool(
        _UNIT.match(match.string, match.end())
        or _REFERENCE.search(before)
        or re.search(r"(?:[€$£]|EUR|USD|GBP|ECU) ?$", before)
    )


def _is_email(match: re.Match[str], language: str) -> bool:
    is_login_in_url = re.search(r"://[^ /]*:[^ /]*$", _before(match))
    is_file = re.search(r"@[0-9]x\.(?:png|jpe?g|gif|webp|svg)$", match["value"])
    return not (is_login_in_url or is_file)


def _regions(language: str) -> tuple[str, ...]:
    from babel.core import get_global

    base, *rest = subtags(language)
    likely = get_global("likely_subtags").get(base, "").split("_")[-1]
    return (*(tag.upper() for tag in rest if len(tag) == 2), *_REGIONS.get(base, (likely,)))


def _can_be_dialled(number: str, regions: tuple[str, ...]) -> bool:
    import phonenumbers

    for region in regions:
        try:
            parsed = phonenumbers.parse(number, region)
        except phonenumbers.NumberParseException:
            continue
        # Germany's plan allows almost any digits, so the trunk prefix must be there as well.
        national = phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.NATIONAL)
        is_complete = number.startswith("00") or _digits(national) == _digits(number)
        if is_complete and phonenumbers.is_valid_number(parsed):
            return True
    return False


def _is_phone_shaped(match: re.Match[str], language: str) -> bool:
    number = match["value"]
    is_date_or_document = re.match(
        r"(?:19|20)\d\d([-/.])[01]?\d\1[0-3]?\d\b|[0-3]?\d([-/.])[0-3]?\d\2(?:19|20)\d\d\b"
        r"|(?:19|20)\d\d ?[-/] ?(?:19|20)\d\d$|\d{1,2}[.]\d\d ?- ?\d{1,2}[.]\d\d$|\d{1,4}/\d{1,4}$"
        r"|[(+ ]*\d{1,5}/(?:19|20)\d\d\b",
        number,
    )
    if number.count("/") > 1:
        return False
    is_amount = re.fullmatch(r"\+?\d{1,3}(?:[ .]\d{3})*[ .]000|\+?\d{1,3}\.\d+", number)
    return len(_digits(number)) >= 7 and not (
        is_date_or_document or is_amount or _is_quantity_or_reference(match)
    )


def _is_national_phone(match: re.Match[str], language: str) -> bool:
    number = match["value"]
    if not 9 <= len(_digits(number)) <= 15 or not _is_phone_shaped(match, language):
        return False
    if "/" in number and not re.fullmatch(r"\(?0\d{2,4}\)? ?/ ?\d(?:[ -]?\d){4,8}", number):
        return False  # a slash follows an area code, or else this numbers a document
    own = _regions(language)
    if number.isdigit():
        return (number[0] == "0" or "CN" in own) and _can_be_dialled(number, own)
    if re.fullmatch(r"[1-9]\d{0,2}(?:[ .]\d{3})+", number):  # as thousands are grouped
        return "." not in number and _can_be_dialled(number, own)
    if re.fullmatch(r"[1-9]\d*\.\d+|(?:\d{1,3}\.){3}\d{1,3}|\d{3}-\d\d-\d{4}|\d{5}-\d{4}", number):
        return False  # a decimal, an IP address, a social security number, a ZIP code
    if re.fullmatch(r"0\d(?:[ .-]\d\d){4}|\(?0\d{2,4}\)? \d{3,4} ?\d{3,4}", number):
        return True  # plain enough, even in a range that is not in use
    return _can_be_dialled(number, own + _COMMON_REGIONS)


def _is_unlabelled(match: re.Match[str], language: str) -> bool:
    return not _is_quantity_or_reference(match)


def _is_card(match: re.Match[str], language: str) -> bool:
    from stdnum import luhn

    number = _digits(match["value"])
    issued = re.match(r"4|5[0-8]|2[2-7]|3[04-8]|6[0-7]", number)
    return bool(issued and luhn.is_valid(number) and not _is_quantity_or_reference(match))


def _valid_iban(value: str) -> str:
    """The IBAN that the value starts with, if any: words after it look like further groups."""
    from stdnum import iban

    ends = (group.end() for group in re.finditer(r"\w+", value) if group.end() >= 15)
    return next((value[:end] for end in ends if iban.is_valid(value[:end], False)), "")


def _any_iban(value: str) -> str:
    return _valid_iban(value) or re.sub(r"(?:[ -][A-Za-z]+)+$", "", value)


def _valid_as(module: str) -> Check:
    def check(match: re.Match[str], language: str) -> bool:
        number = match["value"] if module == "fi.hetu" else re.sub(r"[ .-]", "", match["value"])
        is_valid = import_module(f"stdnum.{module}").is_valid(number)
        return is_valid and not _is_quantity_or_reference(match)

    return check


def _is_id_after_cue(match: re.Match[str], language: str) -> bool:
    value = match["value"]
    is_other = re.fullmatch(
        r"(?:19|20)\d\d(?: ?[-/] ?\d{2,4}){1,2}|\d\d?[-/.]\d\d?[-/.]\d{4}|\d{1,4}/\d{1,4}(?:/\w+)?"
        r"|\d{1,3}(?:[ .]\d{3})*[ .]000|\d{1,3}[ .]\d{3}|[A-Z]\d-\d{4}/\d+",
        value,
    )
    is_long = len(_digits(value)) >= 5 or (len(value) >= 8 and len(_digits(value)) >= 3)
    return is_long and not (is_other or _UNIT.match(match.string, match.end()))


def _is_ip_address(match: re.Match[str], language: str) -> bool:
    import ipaddress

    value, before = match["value"], _before(match)
    if ":" not in value and _NETWORK.search(before):
        value = re.sub(r"\b0+(?=[0-9])", "", value)  # devices pad with zeros, but so do thousands
    try:
        address = ipaddress.ip_address(value.replace("[.]", "."))
    except ValueError:
        return False
    if address.is_loopback or address.is_unspecified or value.startswith(("255.", "0.")):
        return False
    if address.version == 6:
        return bool(re.search(r"\w{4}", value) and _digits(value))  # unlike "Face::add" or "1::2"
    if _NUMBERING.search(before) or _UNIT.match(match.string, match.end()):
        return False
    if re.search(r"(?<!tcp|udp)(?<=[a-z])/$", before):  # a program and its version
        return False
    # Versions and sections count from one, and seldom get far.
    first, *rest = address.packed
    return first == 10 or max(first, *rest) > 30 or bool(_NETWORK.search(before))


def _is_random(match: re.Match[str], language: str) -> bool:
    value = match["value"]
    if _DIGEST.search(_before(match)) or _DIGEST.match(value):
        return False
    if re.search(r"(?i)(?=[0-9]{0,31}[a-f])(?=[a-f]{0,31}[0-9])[0-9a-f]{32}", value):
        return True
    # Names and paths break into words; random text into runs of two characters or so.
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", value)
    is_mixed = all(re.search(chars, value) for chars in ("[a-z]", "[A-Z]", "[0-9]"))
    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{4,}|[0-9]{4,}|[-_/]", value)))
    return is_mixed and len(runs) * 3.2 >= len(value) and in_words * 2 < len(value)


def _is_key_after_cue(match: re.Match[str], language: str) -> bool:
    value = match["value"].rstrip(".")
    if _TEMPLATE.match(value):
        return False
    if re.search(r"[a-z][A-Z]{2}.{0,20}[a-z][A-Z]", value):
        return True
    is_name = re.fullmatch(r"(?i)(?:[a-z]{2,}[0-9]{0,3}[-_./])+(?:[a-z]+[0-9]{0,3}|\d{1,4})", value)
    is_word = re.fullmatch(r"[A-Za-z][a-z+]+[A-Z]?[0-9]{1,4}", value)
    if is_word and not re.search(r"[:=]\W*$", _before(match)):
        return False
    is_date = re.match(r"\d{4}-\d\d-\d\d|\d{4}/\d", value)
    has_letters = re.search("[A-Za-z]", value) or len(value) >= 16
    return bool(_digits(value) and has_letters and not (is_name or is_date))


def _is_key_after_name(match: re.Match[str], language: str) -> bool:
    value = _without_punctuation(match["value"])
    is_name = re.fullmatch(r"[A-Za-z]+(?:[_.][A-Za-z]+)+", value)
    is_long_word = len(value) >= 16 and not (_TEMPLATE.match(value) or is_name)
    return is_long_word or (len(value) >= 8 and _is_unlike_a_word(match, language))


def _without_punctuation(value: str) -> str:
    return value.rstrip(".,;:)]\"'”’»")


def _is_unlike_a_word(match: re.Match[str], language: str) -> bool:
    value = _without_punctuation(match["value"]).rstrip("!?")
    if len(value) < 4 or _TEMPLATE.match(value):
        return False
    if re.search(r"[0-9]", value):
        is_year = re.fullmatch(r"(?:19|20)\d\d", value) and match.string[match.end() :].strip(".")
        return not (is_year or _TECHNICAL.fullmatch(value))
    return bool(re.search(r"[!@#$%^&*+~]|[a-z][A-Z].{0,60}[a-z][A-Z]", value))


def _is_password(match: re.Match[str], language: str) -> bool:
    """For a value straight after "password is" or "password:", which may be a plain word."""
    if _is_unlike_a_word(match, language):
        return True
    value = _without_punctuation(match["value"])
    word = value.rstrip("!?")
    if len(word) < 3 or _TEMPLATE.match(word) or not re.search(r"\w", word):
        return False
    before = _before(match)
    if re.search(r"\w=$", before):
        return word.lower() not in ("null", "none", "true", "false", "password", "undefined")
    if re.search(r" (?:to|as|be|auf|er|typing) $", before) and not re.search(r"chang|set", before):
        return False  # "Enter your password to continue."
    is_quoted = match.string[match.start("value") - 1] in _QUOTES
    ends = is_quoted or _CLAUSE_END.match(match.string, match.start("value") + len(value))
    first = word.split(" ")[0]
    return bool(ends) and not (_SAID_OF_PASSWORDS.fullmatch(first) or _TECHNICAL.fullmatch(first))


def _is_secret_beside_cue(match: re.Match[str], language: str) -> bool:
    is_other = re.search(r"^//|@.{1,64}\.[a-z]{2}|^#\d+|^v\d+\.|^\d+[.:]\d|^\w+=", match["value"])
    return _is_unlike_a_word(match, language) and not is_other


# First filters, which run as one automaton over every line. Unicode's word boundary, or a count
# of letters such as `[a-z]{20}`, would make that several times slower.
_DIGIT = "[0-9０-９]"
_NUMBER = (  # five digits in a row, six in groups, or some among letters
    rf"{_DIGIT}{{5}}|{_DIGIT}(?:[ .()（）‐‑‒–−－-]{{0,3}}{_DIGIT}){{5}}"
    r"|[0-9][A-Za-z]+[0-9]|[A-Z]{2}[0-9]{4}"
)
_MIXED = r"[a-z][0-9A-Z]|[0-9][A-Za-z]|[A-Z][0-9][A-Z0-9]|[0-9]{8}|A[KS]IA"
_DOTTED = r"[0-9]\.[0-9]+\.[0-9]+\.[0-9]|\[\.\]|::|:[0-9A-Fa-f]+:[0-9A-Fa-f]+:"
_AT = (
    r"[@＠]|%40|\.(?:com|org|net|edu)"
    r"|(?i:[\[({<_] ?(?:at|arroba) ?[\])}>_]| (?:dot|punto|punkt) [a-z]{2,3}(?:[^a-z]|$))"
    r"| arobase "
)
# Shared by several rules. polars keeps 32 patterns compiled: if ordinary text gets as far as more
# filters than that, all are compiled anew for every block.
_RARE_CUE = (
    r"(?i:cv[vc]|security code|\(b\. |birthday is |dob|-----BEGIN|bearer |: basic | -u | --user "
    rf"|(?:creds|credentials|login)(?: are| is|:)|(?:{_SECRET_NAME})[\"']? ?[:=]"
    rf"|{_SHORT_PASSWORD_CUE}|{_CUE_AFTER_BIRTH_DATE})"
)

# Parts of patterns. `\b` would not do: Chinese and Japanese put no space around a value.
_LETTER = "a-zà-öø-žа-яё"
_CJK = "\u3000-\u9fff\uff00-\uffef"
_HAN = r"\u4e00-\u9fff"
_START = r"(?<![0-9a-z])(?<![0-9][-.])"
_END = r"(?![0-9a-z])(?![-.][0-9])"
_QUOTES = "\"'“”„‘’«»「」`"
_GAP = r"[^0-9{}.!?;。]{0,50}?(?:\. ?[^0-9{}.!?;。]{0,4}?){0,2}?"  # few words, or "no.: "
_WORD = rf"[^\W{_CJK}]"
_LOCAL_PART = rf"(?<!{_WORD}){_WORD}(?:{_WORD}|[.%+'-]){{0,63}}"
_LABEL = rf"(?:{_WORD}|-){{1,63}}"
_SPELT_AT = r"(?: ?[\[({<] ?(?:at|arroba|@) ?[\])}>] ?|_at_|%40)"
_SPELT_DOT = (
    r"(?: ?[\[({<] ?(?:dot|punto|punkt|point|\.) ?[\])}>] ?|[ _](?:dot|punto|punkt)[ _]"
    r"| point (?=fr|com|org|net))"
)
_COMMON_DOMAIN = r"(?:com|org|net|edu|gov|info|io|eu|uk|de|fr|es|example)(?![a-z])"
_EXTENSION = r"(?:,? ?(?:x|ext\.?|extension) ?[0-9]{1,5})?"
_DIALLED = r"[0-9](?:(?:[ ./-]| [-/] | ?\(|\)[ .-]?)?[0-9]){6,16}"
_IBAN = r"[a-z]{2} ?[0-9]{2}(?:(?:[ -]|\.(?=[0-9]))?[a-z0-9]){11,32}"
_ID = (
    r"[a-z]{2}(?: [0-9]{2}){3} [a-d]|(?:(?-i:[A-Z]{1,4})[ -]|[a-z]{1,6}-?)?[0-9][0-9a-z]{0,19}"
    r"(?:[ ./+-](?:[0-9][0-9a-z]{0,12}|(?-i:[A-Z]{1,4})[0-9]{1,9})){0,7}"
    r"(?:[ -](?-i:[A-Z]{1,2})(?![a-z])(?: [0-9]{3})?)?"
)
_MONTH = (
    r"(?:jan|feb|f[eé]v|m[aä]r|a[pbv]r|ma[iyjg]|mei|mrt|ju[nil]|a[uo][gû]|ago|se[pt]|o[cktu]t|nov"
    r"|d[eéi][czs]|ene|gen|giu|lug|maa|sty|lut|kwi|cze|lip|sie|wrz|paź|lis|gru|янв|фев|мар|апр|мая"
    rf"|июн|июл|авг|сен|окт|ноя|дек)[{_LETTER}]{{0,9}}\.?"
)
_DAY = (
    r"(?:[0-3]?[0-9](?:st|nd|rd|th|er|[.º°])?"
    r"|(?:twenty[ -]|thirty[ -])?(?:first|second|third|[a-z]{3,9}th))"
)
_YEAR = r"(?:(?:19|20|')?[0-9]{2})"
_DATE = (
    rf"(?:[0-3]?[0-9](?:[-/. ]|\. | / )[0-3]?[0-9](?:[-/. ]|\. | / ){_YEAR}"
    r"|(?:19|20)[0-9]{2}[-/. ]?[01]?[0-9][-/. ]?[0-3]?[0-9](?<![^0-9][0-9]{6})"
    r"|[0-3][0-9][0-3][0-9](?:19|20)[0-9]{2}"
    rf"|{_DAY}(?: of | de |[ /-])?{_MONTH}(?:,? | del? | of |[/-])?{_YEAR}"
    rf"|{_YEAR}[ -]{_MONTH}[ -]{_DAY}|{_MONTH}[ -](?:the )?{_DAY}(?:, ?|[ -]){_YEAR}"
    r"|(?:[0-9]{4}|(?:昭和|平成|令和)[0-9元]{1,2}) ?年"
    r" ?[0-9]{1,2} ?月 ?[0-9]{1,2} ?[日号]?)(?![0-9])"
)
_IS = (
    r"(?:is|was|to|as|be|ist|war|lautet|auf|(?:c['’])?est|était|es|era|è|é|to jest|är|er"
    r"|typing|это|[-—])"
    r"(?: (?:now|still|just|jetzt|maintenant|ahora))?"
)
_ASSIGNED = rf"(?:[{_QUOTES}\]]? ?(?:=>|:=|->|[:=>]) ?|['’]s | {_IS} ?:? | ?[是为為はが]:? ?)"
_SECRET = rf"[^ {_CJK}{_QUOTES}][^ {_CJK}\"]*"
_QUOTED = rf"[{_QUOTES}] ?(?P<value>[^ ,:{_QUOTES}][^{_QUOTES}]{{0,99}}?) ?[{_QUOTES}](?![a-z])"
_TOKEN = r"[A-Za-z0-9_+/=.~%-]"
_KEY_PREFIX = (
    r"(?:[spr]k_(?:live|test)_|sk-|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|AIza|ya29\."
    r"|hf_|npm_|pypi-|shp[a-z]{2}_|SG\.|dop_v1_|eyJ)"
)


def _word(cue: str) -> str:
    """The cue as a word of its own, or as a part of a name such as `user_dob` or `userDob`."""
    start = rf"(?:(?<![{_LETTER}])|(?=[{_CJK}])|(?-i:(?<=[a-z])(?=[A-Z])))"
    end = rf"(?:(?![{_LETTER}])|(?<=[{_CJK}.])|(?-i:(?<=[a-z])(?=[A-Z])))"
    return f"{start}(?:{cue}){end}"


def _filter(cue: str) -> str:
    """The cue, unless a longer word only starts with it."""
    return f"(?i:{cue})[^a-z]"


def _digit_run(length: int) -> str:
    return rf"[0-9](?:[ ./()-]{{0,3}}[0-9]){{{length - 1}}}"


def _after(kind: str, cue: str, value: str, check: Check, digits: int = 0) -> Rule:
    """A number that follows its cue within a few words, and has at least so many digits."""
    pattern = rf"{_word(cue)}{_GAP}{_START}(?P<value>{value})(?![0-9a-z])"
    long_enough = (_digit_run(digits),) if digits else ()
    return Rule(kind, (_NUMBER, *long_enough, _filter(cue)), pattern, check)


def _alone(kind: str, shape: str, check: Check = _is_unlabelled) -> Rule:
    """A number whose shape, with its check, needs no cue."""
    pattern = rf"{_START}(?<![a-z]-)(?P<value>{shape}){_END}"
    return Rule(kind, (_NUMBER, f"(?i-u:{shape})"), pattern, check)


def _with_one_filter(*rules: Rule) -> list[Rule]:
    """Rules made by `_alone`, behind one filter for all their shapes, to keep the filters few."""
    any_shape = "|".join(rule.filters[-1] for rule in rules)
    return [replace(rule, filters=(_NUMBER, any_shape)) for rule in rules]


def _password(pattern: str, check: Check, *, quoted: bool = False) -> Rule:
    """A value that follows the word for password."""
    trim = _whole if quoted else _without_punctuation
    return Rule(
        "password", (f"(?i:{_PASSWORD_CUE})",), f"(?:{_PASSWORD_CUE}){pattern}", check, trim
    )


# Where two rules find the same span, the earlier names its kind.
RULES = (
    Rule(
        "email",
        (_AT,),
        rf"(?P<value>{_LOCAL_PART}(?:@|{_SPELT_AT})(?:{_LABEL}(?:\.|{_SPELT_DOT})){{1,6}}"
        rf"[{_LETTER}]{{2,24}})",
        _is_email,
    ),
    Rule(
        "email",
        (_AT,),
        rf"(?P<value>(?:{_LOCAL_PART}{_SPELT_DOT}){{0,2}}{_LOCAL_PART}(?:(?: @ ?|@ |{_SPELT_AT})"
        rf"(?:{_LABEL}(?: ?\. ?|{_SPELT_DOT})){{1,4}}| (?:at|arroba|arobase) (?!the )"
        rf"(?:{_LABEL}{_SPELT_DOT}){{1,4}}){_COMMON_DOMAIN})",
    ),
    Rule(  # without the cue, this would take "look at example.com"
        "email",
        (_AT,),
        rf"(?:mail|address)(?: is|:) "
        rf"(?P<value>{_LOCAL_PART} at (?:{_LABEL}\.){{1,4}}[a-z]{{2,24}})",
    ),
    Rule("email", (_AT,), rf"(?P<value>[{_HAN}]{{1,8}}@[\w.-]{{1,63}}\.(?:com|org|cn|jp|中国))"),
    Rule(
        "iban",
        (_NUMBER, "(?i:iban)"),
        rf"iban(?:{_GAP}{_START})??(?P<value>{_IBAN})",
        lambda match, language: len(_digits(match["value"])) >= 8,
        _any_iban,
    ),
    Rule(
        "iban",
        (_NUMBER, r"(?i-u:\b[a-z]{2}[0-9]{2}[ .-]?[a-z0-9]{4}[ .-]?[a-z0-9]{0,4}[0-9])"),
        rf"{_START}(?P<value>{_IBAN})",
        trim=_valid_iban,
    ),
    *_with_one_filter(
        _alone("card", r"[0-9]{4}(?:[ .-]{1,3}[0-9]{4}){3}[ -][0-9]{3}", _is_card),
        _alone(
            "card",
            r"[0-9]{4}(?:[ .-]{1,3}[0-9]{4}){3}|[0-9]{4}[ -][0-9]{6}[ -][0-9]{4,5}",
            _is_card,
        ),
        _alone(
            "card",
            r"[0-9]{15,16}|3[068][0-9]{12}|3[0-9]{3}(?:[ -][0-9]{4}){2}[ -][0-9]{3}",
            _is_card,
        ),
        _alone("national_id", r"[0-9]{3}-[0-9]{2}-[0-9]{4}"),  # United States
        _alone("national_id", r"[0-9]{3} [0-9]{2} [0-9]{4}", _valid_as("us.ssn")),
        _alone("national_id", r"[a-z]{2}[0-9]{6}[a-d]|(?-i:[A-Z]{2}(?: [0-9]{2}){3} [A-D])"),  # UK
        _alone(
            "national_id", r"[0-9]{2}\.?[0-9]{3}\.?[0-9]{3}[ -]?(?-i:[A-Z])", _valid_as("es.dni")
        ),
        _alone("national_id", r"[xyz][ -]?[0-9]{7}[ -]?[a-z]", _valid_as("es.nie")),
        _alone(
            "national_id",
            r"[12] ?[0-9]{2} ?[0-9]{2} ?[0-9][0-9ab] ?[0-9]{3} ?[0-9]{3} ?[0-9]{2}",
            _valid_as("fr.nir"),
        ),
        _alone(
            "national_id", r"[a-z]{3} ?[a-z]{3} ?[0-9]{2}[a-z][0-9]{2} ?[a-z][0-9]{3}[a-z]"
        ),  # Italy
        _alone("national_id", r"[0-9]{3}\.[0-9]{3}\.[0-9]{3}-[0-9]{2}"),  # Brazil
        _alone("national_id", r"[2-9][0-9]{3}[ -][0-9]{4}[ -][0-9]{4}", _valid_as("in_.aadhaar")),
        _alone("national_id", r"[0-9]{6}(?:19|20)[0-9]{9}[0-9x]", _valid_as("cn.ric")),
        _alone("national_id", r"[a-z]{4}[0-9]{6}[hm][a-z]{5}[0-9a-z][0-9]", _valid_as("mx.curp")),
        _alone("national_id", r"(?:19|20)?[0-9]{6}-[0-9]{4}", _valid_as("se.personnummer")),
        _alone("national_id", r"[0-9]{6}[a-][0-9]{3}[0-9a-y]", _valid_as("fi.hetu")),
        _alone("national_id", r"756\.[0-9]{4}\.[0-9]{4}\.[0-9]{2}", _valid_as("ch.ssn")),
        _alone("national_id", r"(?:[0-9]{2}\.){2}[0-9]{2}-[0-9]{3}\.[0-9]{2}", _valid_as("be.nn")),
    ),
    _after("card", _CARD_CUE, r"[0-9]{4}(?:[ .-]?[0-9]){9,15}", _is_unlabelled, digits=13),
    _after("national_id", _ID_CUE, _ID, _is_id_after_cue),
    Rule(  # too common a word to be a cue from any further off
        "national_id",
        (_NUMBER, "(?i:patient|paciente)"),
        rf"(?:patient|paciente):? (?P<value>(?:[a-z]{{1,3}}-?)?[0-9]{{5,12}}){_END}",
    ),
    _after("iban", _ACCOUNT_CUE, r"[0-9](?:[ -]?[0-9]){5,25}", _is_id_after_cue),
    Rule(
        "card",
        (_RARE_CUE,),
        rf"{_word('cv[vc]2?|security code')}(?: code)?(?:{_ASSIGNED}| )\"?"
        rf"(?P<value>[0-9]{{3,4}}){_END}",
    ),
    Rule(
        "ip_address",
        (_DOTTED,),
        r"(?<![0-9a-z])(?<![0-9a-z]\.)"
        r"(?P<value>[0-9]{1,3}(?:(?:\.|\[\.\])[0-9]{1,3}){3})(?![0-9a-z]|\.[0-9])",
        _is_ip_address,
    ),
    Rule(
        "ip_address",
        (_DOTTED,),
        r"(?<![0-9a-z])(?P<value>(?:[0-9a-f]{1,4}|:(?=:))(?::{1,2}[0-9a-f]{1,4}){1,7}"
        r"(?:::|(?:\.[0-9]{1,3}){3})?)(?![0-9a-z])",
        _is_ip_address,
    ),
    Rule(
        "birth_date",
        (_filter(_BIRTH_CUE), "[0-9]"),
        rf"{_word(_BIRTH_CUE)}(?:{_GAP}| \([dmy/.-]{{8,10}}\):? ){_START}(?P<value>{_DATE})",
    ),
    Rule(
        "birth_date",
        (_RARE_CUE,),
        rf"(?:\(b\.|birthday is(?: on)?(?: the)?|\bdob:?) "
        rf"(?P<value>{_DATE}|{_MONTH} {_DAY}|{_DAY}(?: of)? {_MONTH}(?<!\.))(?![0-9a-z])",
    ),
    Rule(
        "birth_date",
        (_RARE_CUE,),
        rf"{_START}(?P<value>{_DATE})(?: in \w{{1,20}})? ?"
        rf"(?:{_CUE_AFTER_BIRTH_DATE})",
    ),
    Rule(
        "phone",
        (_NUMBER, r"(?:\+|%2B) ?\(?[1-9]"),
        rf"(?<![0-9+])(?P<value>(?:\((?=\+[0-9]{{1,3}}\)))?(?:\+|%2B) ?\(?(?!0)"
        rf"{_DIALLED}{_EXTENSION})",
        lambda match, language: len(_digits(match["value"])) > 7 and _is_phone_shaped(match, ""),
    ),
    _alone(  # North America, where made-up numbers too have this shape
        "phone",
        r"(?:1[ .-]?)?(?:\([0-9]{3}\)[ -]?|[2-9][0-9]{2}[ ./-])[0-9]{3}[ .-][0-9]{4}" + _EXTENSION,
    ),
    _alone("phone", r"\([0-9]{2}\) ?9? ?[0-9]{4}[ -][0-9]{4}|555-[0-9]{4}"),
    _after("phone", _PHONE_CUE, rf"\(?{_DIALLED}{_EXTENSION}", _is_phone_shaped, digits=7),
    Rule(
        "phone",
        (_NUMBER, r"(?:^|[^0-9A-Za-z/-])(?:[0-9](?:[ .()-]{0,3}[0-9]){8}|0[0-9]+ ?/ ?[0-9 ]{5})"),
        rf"{_START}(?:(?<![0-9] )|(?=0[1-9]|\())(?<!\w[-/])(?<![0-9],)(?<![#_α-ω])"
        rf"(?P<value>\(?{_DIALLED}){_END}",
        _is_national_phone,
    ),
    Rule(
        "key",
        (_RARE_CUE,),
        r"(?P<value>-----BEGIN [a-z ]{0,20}PRIVATE KEY(?:(?!-----END).)*"
        r"(?:-----END [a-z ]{1,40}-----)?)",
    ),
    Rule("key", (_AT,), r"://(?P<value>[^ /:@{<$]{0,64}:[^ /{<$*][^ /]{0,127})@[\w\[]"),
    Rule(
        "key",
        (_MIXED, rf"{_KEY_PREFIX}|A[KS]IA"),
        rf"(?<![0-9a-z])(?P<value>(?-i:A[KS]IA[0-9A-Z]{{16}}|{_KEY_PREFIX}{_TOKEN}{{12,}}))",
        lambda match, language: bool(re.search("[0-9]|[a-z][A-Z]|A[KS]IA", match["value"])),
        _without_punctuation,
    ),
    Rule(
        "key",
        (_RARE_CUE,),
        rf"(?:bearer|: basic) (?P<value>{_TOKEN}{{10,}})",
        lambda match, language: bool(re.search("[0-9=]|[a-z][A-Z]", match["value"])),
        _without_punctuation,
    ),
    _password(rf"(?:{_ASSIGNED}| ){_QUOTED}", _is_password, quoted=True),
    _password(rf"{_ASSIGNED}(?P<value>{_SECRET})", _is_password),
    _password(rf" ?(?P<value>(?<=[ {_CJK}])(?![:=]){_SECRET})", _is_secret_beside_cue),
    _password(  # "the password for the guest network is ..."
        rf"[^.!?{{}}]{{1,45}}?{_ASSIGNED}[{_QUOTES}]?"
        rf"(?=[^ ]{{0,30}}[0-9!@#$%&*])(?P<value>{_SECRET})",
        _is_secret_beside_cue,
    ),
    Rule(
        "password",
        (f"(?i:{_PASSWORD_CUE})",),
        rf"(?<![^ ])[{_QUOTES}]?(?P<value>[^ {_QUOTES}]{{4,64}})[{_QUOTES}]?"
        rf" (?:as|is|als|comme|como)"
        rf" (?:\w{{1,9}} ){{0,2}}(?:{_PASSWORD_CUE})",
        _is_secret_beside_cue,
    ),
    _password(
        rf"(?<=phrase){_ASSIGNED}(?P<value>[a-z]{{3,12}}(?: [a-z]{{3,12}}){{2,11}})(?![a-z])",
        _is_password,
    ),
    Rule(
        "password",
        (_RARE_CUE,),
        rf"(?<![a-z])(?:{_SHORT_PASSWORD_CUE}) ?[{_QUOTES}]?(?P<value>{_SECRET})",
        _is_unlike_a_word,
        _without_punctuation,
    ),
    Rule(
        "password",
        (_filter(_PIN_CUE), "[0-9]"),
        rf"{_word(_PIN_CUE)}(?:[^0-9.!?{{}}]{{0,25}}?{_ASSIGNED}| ?)[{_QUOTES}]?"
        rf"(?P<value>[0-9]{{4,8}}|[0-9]{{3}}[ -][0-9]{{3}}){_END}",
    ),
    Rule(
        "key",
        (_MIXED, _filter(_KEY_CUE)),
        rf"{_word(_KEY_CUE)}(?:(?: [^ .!?{{}}]{{1,12}}){{0,4}}?{_ASSIGNED}| )[{_QUOTES}]?"
        rf"(?P<value>{_TOKEN}{{8,}})",
        _is_key_after_cue,
        _without_punctuation,
    ),
    Rule(
        "key",
        (_RARE_CUE,),
        rf"(?:{_SECRET_NAME})[\"']? ?[:=] ?[{_QUOTES}]?(?P<value>{_SECRET})",
        _is_key_after_name,
        _without_punctuation,
    ),
    Rule(
        "password",
        (_RARE_CUE,),
        r"(?:(?: -u| --user) [\w.@-]{1,40}:|(?:creds|credentials|login)(?: are| is|:) [\w.@-]{1,40}"
        rf" ?[/:] ?)(?P<value>{_SECRET})",
        _is_secret_beside_cue,
        _without_punctuation,
    ),
    Rule(
        "key",
        (_MIXED, "[A-Za-z0-9+/_-]{24}"),
        r"(?P<value>[a-z0-9+/_-]{24,}={0,2})",
        _is_random,
    ),
)
