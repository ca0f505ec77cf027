"""Tells a file or a stretch of lines that is about customers, patients or staff.

News and debates name people too. What sets tickets and notes apart is their style, and signs such
as an order's number, a greeting or a home address.

A line's weight is its sign plus its style, and the rest goes by the weights alone. Patterns are
run by polars.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import filterfalse

import numpy as np
import polars as pl
from numpy.typing import NDArray

from corpusal.text.private_cues import (
    ACCOUNT_CUE,
    CARD_CUE,
    ID_CUE,
    STREET_AFTER,
    STREET_BEFORE,
    STREET_ENDING,
)
from corpusal.text.private_forms import in_plain_forms
from corpusal.text.private_style import ENOUGH, LEAST, SOMEBODY, in_windows, window_sums

# Signs. A line has the highest that applies, and every style is less than the lowest.
CODE = 16  # a long number, which may as well be a product's
TRADE = 32  # a word of the trade
HINT = 48  # a greeting, or somebody who gives a name
OWN = 64  # a street address, a plate, a handle, or a named customer or relative: in any file
VALUE = 80  # a value that the patterns find
CONTACT = 96  # of those, a phone number or an e-mail address
CERTAIN = 112  # a record's number; or any of the others with a word of the trade

_GAP = 12  # lines between two signs of one stretch
_MARGIN = 7  # lines that a stretch reaches beyond its last sign or word of the trade
SHORT_FILE = 100  # lines
_FAR = 500  # lines, either way, within which several stretches lower the bar for style
_TELLING_KINDS = "card|national_id"  # firms publish their IBAN, and manuals their password
_PERSONAL_KINDS = f"email|phone|iban|password|birth_date|{_TELLING_KINDS}"

# The starts of words and phrases.
_TRADE = (
    r"meine nummer|kennzeichen|schadennummer|mi número|mi móvil|mi línea|mon numéro|meu número|"
    r"apólice|segurado|mój numer|zwolnienie lekarskie|мой номер|رقمي|بطاقتي|"
    r"refill|voicemail|no-show|on file|emergency contact|twice daily|twice a day|brought in by|"
    r"here for follow|follow-up of|new patient|can i help|postcode|receipt|"
    r"a replacement|sorry about that|bear with me|my neighbour|my neighbor|lives alone|front desk|"
    r"please send|send it to|hi,|hello,|"
    r"my order|your order|my account|your account has|my card|my parcel|your parcel|my package"
    r"|my booking|my subscription|my bill|my address|my phone|my email|refund|invoice|the customer"
    r"|customer called|customer says|the caller|ticket |charged twice|delivery address|the patient"
    r"|patient is|patient has|patient was|patient report|pt |my appointment|appointment on"
    r"|prescribed|complains of|presents with|was admitted|was discharged|follow-up in|mg daily"
    r"|mg twice|mg once|mg bd|mg po|mg morgens|mg cada|mg par jour|mg al d|payslip"
    r"|sick leave|sick note|line manager|annual leave|i live at|i ordered|order status"
    r"|tracking number|courier|my delivery|my payment|my password|my prescription|my doctor"
    r"|my ticket|your ticket|your request|deliver to|ship to|shipped to|customer wants"
    r"|customer report|patient denies|discharge summary|seen in clinic|next of kin|blood pressure"
    r"|call me back|callback|the employee|timesheet|bestellung|meine rechnung|mein konto|mein paket"
    r"|rückerstattung|der kunde|die kundin|der patient|patientin|klagt über|krankgemeldet"
    r"|lieferadresse|meine adresse|ich wohne|mein termin|meine karte|rückruf|blutdruck|sendung "
    r"|ma commande|votre commande|mon compte|mon colis|ma facture|remboursement|le client"
    r"|la cliente|le patient|la patiente|se plaint de|arrêt maladie|de livraison|mon adresse"
    r"|j'habite|mon rendez-vous|ma carte|mon dossier|mi pedido|su pedido|mi cuenta|mi paquete"
    r"|mi factura|reembolso|el cliente|la clienta|el paciente|la paciente|mi cita|acude a|acude por"
    r"|baja médica|mi dirección|mi tarjeta|mi correo|meu pedido|minha conta|encomenda|fatura"
    r"|o cliente|a cliente|o paciente |a paciente |o doente|meu endereço|meu cartão|minha consulta"
    r"|mio ordine|mio account|mio pacco|fattura|rimborso|il cliente|il paziente|la paziente"
    r"|ricoverat|mio indirizzo|mia carta|spedizione|bestelling|mijn pakket|factuur|de klant|patiënt"
    r"|zamówieni|przesyłk|faktur|pacjent|klient|objednávk|pacient |pacientk|pacientul|beställning"
    r"|kunden |sipariş|müşteri|hastaya|hastanın|kargo|randevu|pesanan|pelanggan|pasien|đơn hàng"
    r"|khách hàng|bệnh nhân|παραγγελί|ασθενής|πελάτ|доставк|мой адрес|заказ|посылк|клиент|пациент"
    r"|жалобы на|жалуется|выписан|больничн|замовлен|пацієнт|клієнт|طلبي|حسابي|الشحنة|فاتورة|العميل"
    r"|المريض|للمريض|موعد|سفارش|مشتری|بیمار |مریض|הזמנה|לקוח|מטופל|ऑर्डर|ग्राहक|मरीज|रोगी|रिफंड|订单"
    r"|訂單|退款|快递|客户|客戶|患者|病人|复诊|注文|お客様|返金|配送|受診|주문|환불|고객|환자|배송"
    r"|ลูกค้า|ผู้ป่วย|คำสั่งซื้อ"
)
_RECORD = (
    r"order|ticket|invoice|booking|reservation|tracking|claim|customer|client|patient|employee"
    r"|staff"
    r"|member(?:ship)?|account|case|record|policy|parcel|badge|plate|ref|(?:my|your|booking"
    r"|payment) reference|cv[vc]2?"
    r"|bestellung|rechnung|auftrag|kennzeichen|[a-zäöü]{3,16}(?:nummer|-?nr)|commande|facture"
    r"|dossier"
    r"|colis|matricule|pedido|factura|fatura|expediente|client[ea]|pa[cz]iente|encomenda|ordine"
    r"|fattura|pratica|cartella|bestelling|factuur|zamówieni[ae]|sipariş|pesanan|đơn hàng"
    r"|заказ[ау]?|договор[ау]?|полиса?|карт[аыуе]|замовлення|طلبي?|الطلب|الملف|الحساب|الهوية|سفارش"
    r"|پرونده|הזמנה|ऑर्डर|खाता|订单|訂單|单号|工号|住院号|病历|注文|会員|社員|カルテ|診察券|주문"
    r"|환자|사번"
)
_NUMBER_WORD = (
    r"(?:number|num|no|nr|id|code|is|was|ending(?: in)?|ist|lautet|est|es|è|é|n[°º]|n[uú]m[eé]ro"
    r"|numara(?:m|sı|nız)?|номер|رقم|شماره|नंबर|संख्या|编?号码?|番号|번호|[是为は는은])"
)
# Unicode's own classes, such as `\w`, would take longer to compile than a small file to add.
_UPPER, _LOWER = "[A-ZÀ-ÞČŁŚŞŠŻŽİА-ЯЁІ]", "[a-zß-ÿĀ-žа-яёі'’]"
_EDGE = "(?:^|[^A-Za-zÀ-žА-я])"
_NAME = f"{_UPPER}{_LOWER}+"

_RECORD_NUMBER = (
    rf"{_EDGE}(?i:{_RECORD}|{ID_CUE}|{ACCOUNT_CUE}|{CARD_CUE})(?:"
    rf"(?i:[ .:]{{0,2}}{_NUMBER_WORD}){{0,3}}[ .:=]{{0,3}}"
    r"(?:[#№] ?[A-Z-]{0,6}[0-9]{3}|[A-Z]{0,5}-?[0-9]{5}|[A-Z]{2,5}-[0-9]{2,4}-?[0-9]{2}"
    r"|[0-9]{4}[ -][0-9]{4}[ -][0-9]|[0-9]{2}-[0-9]{2}-[0-9]{2})"
    r"|(?i: (?:number|id|ending(?: in)?)(?: is)?:? )[A-Z-]{0,6}[0-9][0-9-]{3,20}(?:[^/0-9-]|$))"
    r"|(?i:cv[vc]2?|security code)[^0-9]{1,6}[0-9]{3}|[3-6][0-9]{3}(?:[ -][0-9]{4}){3}"
)
_CODE = r"#[0-9]{4}|(?:^|[^0-9A-Za-z.,/-])(?:[A-Z]{1,5}-?[0-9]{4}|[0-9]{5,12}(?:[^0-9]|$))"
_MAY_BE_RECORD = (
    r"[#№]|[0-9]{5}|[A-Z]{2}-[0-9]|[A-Z]-?[0-9]{4}|[0-9]{4}[ -][0-9]{4}[ -][0-9]|-[0-9]{2}-"
    r"|(?i-u:(?:number|id|ending|ending in)(?: is)?:? [A-Z-]*[0-9]|cv[vc]|security code)"
)
_NUMBERED_HINT = (
    # A home address.
    r"(?:^| )(?:[0-9]{1,3}|(?:1[0-8]|2[1-9]|[3-9][0-9])[0-9]{2})"  # and not a year
    rf"[a-zA-Z]?,? (?:{_NAME} ){{1,2}}(?i:{STREET_AFTER})(?:[ ,.?]|$)"
    rf"|{_EDGE}(?i:{STREET_BEFORE}) ?(?:[a-z]{{1,5}} ){{0,2}}(?:{_NAME},? ){{1,3}}(?:д\. ?)?[0-9]"
    r"|[0-9],? (?:rue|avenue|boulevard|chemin|impasse|allée) "
    rf"|(?:{STREET_ENDING}) [0-9]{{1,3}}(?:[^0-9]|$)|[路街][0-9]+[号號]|丁目|Sok(?:ak|\.)"
    r"|Cad(?:desi|\.)|[로길] [0-9]+[,. ]"
    r"|شارع"
    r"|(?:[Ff]lat|[Aa]pt\.?) [0-9]{1,3}[A-Za-z]?(?:[,.]|$)|[A-Z][0-9]{1,2} [0-9][A-Z]{2}(?:[ ,.]|$)"
    r"|(?:at|to|is) [0-9]{1,4} (?:[a-z]+ ){1,2}(?:street|road|rd|lane|avenue|ave|close|drive)"
    # A plate, or a handle.
    r"| [A-Z]{2}[0-9]{2} [A-Z]{3}(?:[ ,.]|$)| [A-Z]{2}-[0-9]{3}-[A-Z]{2}"
    r"|[A-Z]-[A-HJ-Z]{1,2} [0-9]{3,4}[ ,.]| @[a-z][a-z_.]+[0-9]"
    # A clinic's shorthand.
    r"|[0-9] ?(?:y/o|yo [MF])|(?:^|[ (])(?:DOB|MRN)[ :]"
)
_GREETING = (
    r"^(?:Customer|Agent|Caller|Patient|Client|Kunde|Cliente|Paciente|Клиент|Оператор): |"
    r"^(?:Hi|Hello|Hey|Hallo|Bonjour|Hola|Olá|Ciao|Beste|Gentile|Estimad[oa]|Prezad[oa]|Dear"
    rf"|Sehr geehrter?|Уважаем(?:ый|ая)|Здравствуйте|Merhaba|Sayın),? {_NAME}"
)
_SIGNED = (
    "Regards|regards|Thanks|Cheers|Sincerely|Grüße|Grüßen|Cordialement|Saludos|saludo"
    "|Atenciosamente|saluti|groet|Pozdrawiam|уважением"
)
_INTRODUCED = (
    r"[Mm](?:y name is|y name's|ein Name ist|e llamo|i nombre es|i chiamo|eu nome é|ijn naam is)"
    r"|ch hei(?:ß|ss)e|e m.appelle|azywam się|enim adım|ama saya|еня зовут|ене звати|اسمي"
    r"|मेरा नाम|我叫|と申します|제 이름은| (?:dot|punto|ponto|punkt) (?:com|org|net)(?:[ ,.]|$)"
)
_ROLE = (
    r"(?:[Pp]a(?:[tcz]i|cj)[eë]nt(?:e|in|ka)?|Pt|[Cc]ustomer|[Cc]lient[ea]?|[Cc]aller|[Ee]mployee"
    r"|Kund(?:e|in)|[Kk]lant|[Kk]lient|Hasta|[Mm]üşteri|[Пп]ациент(?:ка)?|[Кк]лиент(?:ка)?):? "
)
_RELATIVE = (
    r"(?:[Mm]y (?:mother|father|mum|mom|dad|son|daughter|wife|husband|partner|sister|brother)"
    r"|[Mm]i (?:madre|padre|hij[oa]|espos[oa]|marido|mujer|herman[oa])"
    r"|[Mm](?:a|on) (?:mère|père|fils|fille|femme|mari|sœur|frère)"
    r"|[Mm]ein[emnr]{0,2} (?:Mutter|Vater|Sohn|Tochter|Frau|Mann|Schwester|Bruder)"
    r"|[Mm](?:inha|eu) (?:mãe|pai|filh[oa]|esposa|marido|irmão?)"
    r"|[Mm]i[ao] (?:madre|padre|figli[oa]|moglie|marito|sorella|fratello)"
    r"|[Mm]ijn (?:moeder|vader|zoon|dochter|vrouw|man|zus|broer)),? "
)
_NAMED = f"{_ROLE}{_NAME},? {_UPPER}|{_RELATIVE}{_NAME}"
_WORDED_HINT = rf"{_GREETING}|{_INTRODUCED}|(?:{_SIGNED}), {_NAME}(?: {_NAME})?\.?$"
# A name with a title counts only beside a word of the trade: debates are full of them.
TITLED = (
    rf"(?:[Tt]his is|I am|I['’]m|[Ii]t['’]s|[Ss]o[yu]|[Ss]ono|suis|bin|ben) {_NAME} {_NAME}|"
    rf"{_EDGE}(?:Mrs?|Ms|Miss|Dr|Herrn?|Frau|Mme|M\.|Monsieur|Madame|Sra?|[Ss]eñora?|[Ss]enhora?"
    rf"|[Ss]ig(?:nora?|\.ra)?|[Mm]evrouw|[Mm]eneer|[Dd]hr|Pani?)\.? {_NAME}|{_NAME} (?:Bey|Hanım)"
    r"|[а-я](?:вич|вна)|السيدة? |آقای|خانم|श्री|先生|女士|[^客者皆]様|さん|[가-힣]{3} (?:님|씨"
    r"|고객님|환자)"
)

_TRADE_IN_ASCII = rf"(?i-u:\b(?:{'|'.join(filter(str.isascii, _TRADE.split('|')))}))"
TRADE_BEYOND_ASCII = f"(?i:{'|'.join(filterfalse(str.isascii, _TRADE.split('|')))})"
# A line weighs nothing without a value, the above, or one of these. The first needs a digit.
NUMBERED_SIGN = f"{_NUMBERED_HINT}|{_MAY_BE_RECORD}"
WORDED_SIGNS = (
    *(_TRADE_IN_ASCII, _GREETING, _INTRODUCED, f"(?:{_SIGNED}), "),
    *(f"{_ROLE}{_UPPER}", f"{_RELATIVE}{_UPPER}"),
)

_PERSON = (
    r"customer|client|patient|employee|staff|member|caller|requester|contact|guest|tenant|applicant"
    r"|candidate|student|sender|recipient|agent|assignee|doctor|physician|clinician|kunde|kunden"
    r"|mitarbeiter|cliente|paciente|paziente|empleado|salarié|klant|klient|pacjent|клиент|пациент"
    r"|сотрудник|العميل|المريض|客户|患者|顧客|고객|환자"
)
_NAME_COLUMN = re.compile(
    rf"(?:{_PERSON})(?: ?(?:full |first |last )?name|名|姓名)?|(?:first|last|full|given|family|sur)"
    r" ?name|(?:vor|nach)name|prénom|apellidos?|cognome|nazwisko|фио|фамилия|姓名|氏名|성명"
)
_OTHER_COLUMN = re.compile(
    rf"(?:(?:{_PERSON}|ticket|order) ?(?:id|no|nr|number|nummer))|mrn|dob|ssn|(?:date of )?birth"
    rf"(?: ?date)?|(?:(?:{_PERSON}|user) )?(?:e ?mail|phone|mobile|telefon|teléfono)(?: address"
    r"| number)?"
    r"|(?:home|street|shipping|billing|delivery) address|post ?code"
)
# In a table about people, these hold names too.
_PLAIN_NAME_COLUMN = re.compile(r"name|nom|nombre|nome|naam|имя|user(?: ?name)?|author|from|city")


def person_columns(header: Iterable[str]) -> tuple[list[int], list[int]]:
    """The positions of the columns that show a table to be about people, and of its names."""
    names = [
        re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).strip().lower()
        for name in header
    ]

    def matching(*patterns: re.Pattern[str]) -> list[int]:
        return [at for at, name in enumerate(names) if any(p.fullmatch(name) for p in patterns)]

    telling = matching(_NAME_COLUMN, _OTHER_COLUMN)
    return telling, matching(_NAME_COLUMN, _PLAIN_NAME_COLUMN) if telling else []


def signs_of(texts: pl.Series, kinds: pl.Series) -> NDArray[np.int8]:
    """Each line's sign. `kinds` is what the patterns found in it."""
    texts = in_plain_forms(texts.fill_null(""))

    def found(pattern: str) -> NDArray[np.bool_]:
        return texts.str.contains(pattern).to_numpy()

    trade = found(_TRADE_IN_ASCII) | found(TRADE_BEYOND_ASCII)
    may_be_record = found(_MAY_BE_RECORD)
    code = may_be_record & found(_CODE)
    own = (found("[0-9]") & found(_NUMBERED_HINT)) | found(_NAMED)
    hint = own | found(_WORDED_HINT)
    value = kinds.str.contains(_PERSONAL_KINDS).fill_null(False).to_numpy()
    certain = (
        (may_be_record & found(_RECORD_NUMBER)) | (hint & value) | ((hint | code | value) & trade)
    )
    certain |= kinds.str.contains(_TELLING_KINDS).fill_null(False).to_numpy()
    hint |= trade & found(TITLED)
    contact = kinds.str.contains("email|phone").fill_null(False).to_numpy()
    signs = {CERTAIN: certain, CONTACT: contact, VALUE: value, OWN: own}
    signs |= {HINT: hint, TRADE: trade, CODE: code}
    return np.select([*signs.values()], [*signs]).astype(np.int8)


@dataclass(frozen=True)
class Verdict:
    lines: NDArray[np.bool_]  # whether each is a part of text about people
    reason: str | None = None  # why the whole file is, if it is


def judge(weights: NDArray[np.int8]) -> Verdict:
    """For the weights of one file's lines, in order."""
    size, signs = len(weights), weights - weights % CODE
    hints, marks = np.count_nonzero(signs >= HINT), np.count_nonzero(signs >= TRADE)
    lines = _by_signs(signs)
    has_stretch = lines.any()
    lines |= _by_style(weights)
    if (
        (hints > 1 and hints >= 0.03 * size and (marks > 2 or has_stretch))
        or (hints > 1 and hints >= 0.01 * size and marks >= max(3, 0.1 * size))
        or marks >= max(2 if hints else 3, 0.25 * size)
    ):
        reason = "have a personal value or a word of support, care or payroll"
        return Verdict(np.ones(size, bool), f"{marks:,} of its {size:,} lines {reason}")
    if lines.sum() >= max(2, 0.3 * size):
        reason = "read like tickets, chats or notes"
        return Verdict(np.ones(size, bool), f"{lines.sum():,} of its {size:,} lines {reason}")
    for row in np.flatnonzero(signs == CONTACT) if size >= SHORT_FILE else ():
        lines[max(0, row - _MARGIN) : row + _MARGIN + 1] = True
    return Verdict(lines | (signs == OWN))


def _by_signs(signs: NDArray[np.int8]) -> NDArray[np.bool_]:
    lines, rows = np.zeros(len(signs), bool), np.flatnonzero(signs >= HINT)
    signed = np.flatnonzero(signs)
    for chain in np.split(rows, np.flatnonzero(np.diff(rows) > _GAP) + 1) if len(rows) else ():
        near = signs[max(0, chain[0] - _MARGIN) : chain[-1] + _MARGIN + 1]
        # One sign alone is an incident, and two may be a firm's address and phone.
        is_backed = np.isin(near, (CODE, TRADE)).any() and (len(chain) > 1 or near.max() >= VALUE)
        if len(chain) > 2 or is_backed or CERTAIN in near:
            lines[_reach(signed, chain[0], -1) : _reach(signed, chain[-1], 1) + 1] = True
    return lines


def _by_style(weights: NDArray[np.int8]) -> NDArray[np.bool_]:
    """The lines of each window that speaks of somebody and has enough points."""
    if not (weights % CODE).any():
        return np.zeros(len(weights), bool)
    points = weights % SOMEBODY + LEAST + (weights >= TRADE) + (weights >= HINT)
    somebody = (weights & SOMEBODY > 0) | (weights >= HINT)

    def reaching(allowance: int) -> NDArray[np.bool_]:
        lines = np.zeros(len(weights), bool)
        for width, enough in ENOUGH.items():
            has_enough = window_sums(points, width) + allowance >= enough
            lines |= in_windows(has_enough & (window_sums(somebody, width) > 0), width)
        return lines

    found = reaching(0)
    # Where tickets turn up again and again, fewer points will do.
    starts = np.diff(found, prepend=False) & found
    is_near = window_sums(starts, 2 * _FAR)[_FAR : 1 - _FAR] > 2
    if is_near.any():
        found |= is_near & reaching(4)
    return found & (points > LEAST)


def _reach(marks: NDArray[np.intp], row: int, step: int) -> int:
    """How far a stretch goes on from `row`, one way, by way of lines that weigh anything."""
    at = int(np.searchsorted(marks, row))
    while 0 <= at + step < len(marks) and abs(marks[at + step] - marks[at]) <= 2 * _MARGIN:
        at += step
    return max(0, int(marks[at]) + step * _MARGIN)
