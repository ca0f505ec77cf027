"""Sentences with private values that are generated, invented, or well-known test numbers."""

import base64
import random
import re
import string
import uuid
from datetime import date, timedelta
from importlib import import_module
from itertools import pairwise

import polars as pl
from stdnum import iban, luhn

ALPHANUMERIC = string.ascii_letters + string.digits
MONTHS = {
    "en": "January February March April May June July August September October November December",
    "de": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre octubre "
    "noviembre diciembre",
    "ru": "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
}


class Values:
    """Makes values from a seed."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def pick(self, choices):
        return self.random.choice(choices.split("|"))

    def chars(self, length, alphabet=ALPHANUMERIC):
        return "".join(self.random.choices(alphabet, k=length))

    def fill(self, shapes):
        """One of the shapes, with a digit for #, one from 2 to 9 for %, and a capital for ?."""
        alphabets = {"#": string.digits, "%": "23456789", "?": "ABCEGHJKLMPRSTWXYZ"}
        return "".join(self.random.choice(alphabets.get(c, c)) for c in self.pick(shapes))

    def valid(self, module, shapes):
        is_valid = import_module(f"stdnum.{module}").is_valid
        while not is_valid(number := self.fill(shapes)):
            pass
        return number

    def email(self):
        name = self.pick("user|first.last|a_b|test+tag|büro|o'test|почта|X.Y-Z") + self.fill("|##")
        host = self.pick("example.com|mail.example.org|example.co.uk|bücher.example|EXAMPLE.NET")
        return f"{name}@{host}"

    def spelt_email(self):
        at, dot = self.pick(" [at] , [dot] |(at),(dot)| at , dot | AT , DOT |[at],.| @ ,.").split(
            ","
        )
        return f"user{self.fill('#')}{at}example{dot}{self.pick('com|org|net')}"

    def phone(self):
        return self.fill(
            "+1 %## 555 01##|+1-%##-555-01##|(%##) 555-01##|%##-555-01##|%##.555.01##|555-01##"
            "|1-800-555-01##|+44 20 7946 0###|+44 (0)7700 900###|020 7946 0###|07700 900###"
            "|+49 30 23125###|030 23125###|030/23125###|+33 6 39 98 ## ##|06 39 98 ## ##"
            "|01.99.00.##.##|+34 6## ### ###|61# ## ## ##|+91 98### #####|98### #####"
            "|+55 11 9####-####|(11) 9####-####|+7 (9##) ###-##-##|+8613#########"
            "|(+351) 91# ### ###"
            "|0044 20 7946 0###|(%##) 555-01## ext. ##"
        )

    def loose_phone(self):
        return self.fill("%##55501##|07700900###|6## ### ##%|%### ####|9#########|%##-##-##")

    def card(self):
        body = self.fill("4##############|51#############|37############|6011###########")
        number = body + luhn.calc_check_digit(body)
        cuts = (0, 4, 10, 15) if len(number) == 15 else (0, 4, 8, 12, 16)
        return self.pick(" |-|").join(number[a:b] for a, b in pairwise(cuts))

    def iban(self):
        number = self.fill(
            "DE00##################|GB00????##############|FR00#######################"
            "|ES00####################|NL00????##########|IT00?######################"
            "|BE00############"
        )
        number = number[:2] + iban.calc_check_digits(number) + number[4:]
        number = iban.format(number, self.pick(" | |-|"))
        return number.lower() if self.random.random() < 0.25 else number

    def national_id(self):
        module, shapes = self.random.choice(
            [
                ("us.ssn", "###-##-####"),
                ("es.dni", "########?|########-?"),
                ("es.nie", "X#######?|Y-#######-?"),
                ("fr.nir", "1 ## 0% %# ### ### ##|2##0%%#########"),
                ("br.cpf", "###.###.###-##"),
                ("in_.aadhaar", "%### #### ####"),
                ("cn.ric", "11010519%#0%1#####"),
                (None, "??######A|?? ## ## ## C|??????##A##?###?"),
            ]
        )
        return self.valid(module, shapes) if module else self.fill(shapes)

    def loose_id(self):
        return self.fill(
            "%########|%## ### ####|?#######|??#######|%##########|??-######|%###-####"
        )

    def ip_address(self):
        host, group = self.random.randint(1, 254), self.chars(4, "0123456789abcdef")
        return self.pick(
            f"192.0.2.{host}|198.51.100.{host}|203.0.113.{host}|10.0.3.{host}|2001:db8::{group}"
            f"|2001:0db8:{group}:0000:0000:8a2e:0370:{group}|fe80::{group}:1"
        )

    def key(self):
        def encoded(text):
            return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")

        header, claims = encoded('{"alg":"HS256"}'), encoded(f'{{"sub":"{self.chars(6)}"}}')
        fence = "-" * 5
        return self.random.choice(
            [
                self.pick("sk_live_|sk-|ghp_|glpat-|hf_|xoxb-|AIza") + self.chars(32),
                "AKIA" + self.chars(16, string.ascii_uppercase + "234567"),
                f"{header}.{claims}.{self.chars(43)}",
                self.chars(32, "0123456789abcdef"),
                base64.b64encode(self.random.randbytes(32)).decode(),
                f"{fence}BEGIN PRIVATE KEY{fence} {self.chars(64)} {fence}END PRIVATE KEY{fence}",
            ]
        )

    def loose_key(self):
        unique = str(uuid.UUID(int=self.random.getrandbits(128)))
        return self.random.choice([unique, self.chars(6) + self.fill("#?") + self.chars(8)])

    def password(self):
        word = self.pick("hunter|Winter|tr0ub4dor|P@ssw0rd|Blue_Fox|qwerty|Köln")
        return word + self.fill("#|##!|####|$#?|&#")

    def plain_password(self):
        return self.pick("swordfish|letmein|sunshine|Marmalade|opensesame")

    def birth_date(self):
        day = date(1935, 1, 1) + timedelta(self.random.randrange(30_000))
        d, m, y = day.day, day.month, day.year
        en, de, fr, es, ru = (names.split()[m - 1] for names in MONTHS.values())
        return self.pick(
            f"{day}|{d:02}/{m:02}/{y}|{m}/{d}/{y % 100:02}|{d:02}.{m:02}.{y}|{d} {en} {y}"
            f"|{en} {d}, {y}|{en[:3]}. {d} {y}|{d:02}-{en[:3].upper()}-{y}|{d}th of {en}, {y}"
            f"|{d}. {de} {y}|{d} {fr} {y}|{d} de {es} de {y}|{d} {ru} {y}|{y}年{m}月{d}日"
        )


ANYWHERE = (
    "Please use {} from now on.|{} was entered twice.|The form shows ({}), which is wrong."
    '|Is {} still right?|WARN rejected value="{}" retry=2|Bitte {} eintragen.|请使用{}谢谢。'
    "|On file: {}, as of last week.|Nous avons noté {} hier."
)
# Kind, the maker of the value, and its sentences.
STYLES = [
    ("email", Values.email, ANYWHERE + "|From: Support <{}>|See mailto:{}?subject=Hello"),
    ("email", Values.spelt_email, "Write to {} for a refund.|Contact: {}"),
    ("phone", Values.phone, ANYWHERE + "|Call {} after 5 pm.|Tel.: {}"),
    (
        "phone",
        Values.loose_phone,
        "Call me on {} tonight.|phone={}|My number is {}.|Tel. {}|Handynummer: {}|我的电话是{}。"
        "|Mi teléfono es {}.|Rappelez-moi au {}.|Телефон: {}|電話番号は{}です。",
    ),
    ("card", Values.card, ANYWHERE + "|Charge {} exp 04/29 please."),
    ("iban", Values.iban, ANYWHERE + "|Send it to {} when you can.|IBAN {} BIC follows"),
    (
        "iban",
        lambda values: values.fill("DE00 #### #### #### #### ##|gb00????##############"),
        "My IBAN is {} and it fails.|IBAN: {}",
    ),
    ("national_id", Values.national_id, ANYWHERE),
    (
        "national_id",
        Values.loose_id,
        "SSN {} is on file.|NHS number: {}|Passport no. {} expires soon.|Mijn BSN is {}."
        "|MRN: {}, ward 4|Patient ID {} was discharged.|PESEL: {}"
        "|Reisepass Nr. {}|护照号码{}已过期。"
        "|Her medical record number is {}.|Mon numéro de sécurité sociale est {}.|Паспорт {}",
    ),
    ("ip_address", Values.ip_address, ANYWHERE + "|Failed login from {} port 22|client=[{}]:443"),
    ("key", Values.key, ANYWHERE),
    (
        "key",
        Values.loose_key,
        'api_key={}|token: {}|Authorization: Bearer {}|My API key is {}.|"client_secret": "{}"'
        "|GET /v1/items?access_token={}&page=2|Use postgres://app:{}@db.example.com/main",
    ),
    (
        "password",
        Values.password,
        'password: {}|My password is {} and it fails.|pwd={}|I typed password "{}" twice.'
        "|Log in with password {} today.|The password for the guest network is {}.|DB_PASSWORD={}"
        "|Mein Passwort lautet {}.|Mot de passe : {}|Mi contraseña es {}.|Пароль: {}|密码是{}。"
        "|パスワードは{}です。|I changed my password to {} yesterday.|user: admin, pw: {}",
    ),
    ("password", Values.plain_password, "My password is {}.|password={}|Password: {}|senha '{}'"),
    (
        "password",
        lambda values: values.fill("####|######"),
        "My PIN is {}.|PIN: {}|Your verification code is {}.|Die PIN lautet {}.",
    ),
    (
        "birth_date",
        Values.birth_date,
        "DOB: {}|The patient, born on {}, has a cough.|Date of birth {}, male.|d.o.b. {}"
        "|Geburtsdatum: {}|Patiente née le {}.|Fecha de nacimiento: {}|Дата рождения: {}"
        '|出生日期：{}|"birthDate": "{}"|Ich bin am {} geboren.',
    ),
]


def made_up(seed, each=40):
    """(kind, value, sentence), `each` of them for every style."""
    values, samples = Values(seed), []
    for kind, make, sentences in STYLES:
        for _ in range(each):
            value = make(values)
            samples.append((kind, value, values.pick(sentences).replace("{}", value)))
    return samples


def missed(screen, samples):
    """The samples of which a letter or digit of the value lies outside every span."""
    left = [sentence for *_, sentence in samples]
    for row, _, start, end in screen.find(pl.Series(left)).iter_rows():
        left[row] = left[row][:start] + "*" * (end - start) + left[row][end:]
    return [
        (kind, value, sentence)
        for (kind, value, sentence), rest in zip(samples, left, strict=True)
        if any(map(str.isalnum, rest[sentence.index(value) :][: len(value)]))
    ]


# Written by hand, with the value between ⟦ and ⟧. A key gives only its shape: see `hand_written`.
HAND_WRITTEN = {
    "email": [
        "Cc'd ⟦billing-team@corp.example.net⟧; no reply yet",
        "smtp: 550 5.1.1 <⟦j.q.tester99@example.org⟧>: Recipient address rejected",
        "id;mail;plan 4411;⟦qa_lead@example.io⟧;gold",
        "GET /unsubscribe?email=⟦someone%40example.com⟧&list=4",
        "reach me: ⟦tester (at) example (dot) co (dot) uk⟧",
        "my address is ⟦tester at example.com⟧ thanks",
        "Escríbeme a ⟦josé.núñez@correo.example.es⟧, por favor",
        "邮箱：⟦测试@example.cn⟧",
        "メールは⟦taro_test@example.jp⟧までお願いします",
        "Пишите на ⟦тест@пример.испытание⟧ в любое время",
        "'⟦_svc@example.com⟧' is the sender",
        "⟦tester{at}example.de⟧ ist meine Adresse",
        "mail ⟦tester_at_example_dot_com⟧ if stuck",
        "Account owner:⟦a@example.com⟧/admin",
        "login is ⟦tester@localhost.localdomain⟧.",
        "Sent from ⟦first.middle.last+news.2024@sub.dept.uni.example.ac.uk⟧ on Monday",
        'Reply-To: "Help" <⟦help.desk@tickets.example.com⟧>',
        "user=⟦k.tester@example.edu⟧ action=login result=fail",
        "Ma nouvelle adresse : ⟦prénom.nom@example.fr⟧.",
        "**⟦ops@example.dev⟧** was added to the group",
        "⟦tester [AT] example [DOT] nl⟧",
        "can u change it to ⟦x1@my-shop.example⟧??",
        "envoyez à ⟦test arobase example point fr⟧",
        "ssh ⟦deploy@build01.example.com⟧ fails",
    ],
    "phone": [
        "cb# ⟦4155550134⟧ pt prefers mornings",
        "Pt's daughter can be reached at ⟦(617)555-0188⟧.",
        "M: ⟦+44 7700 900 461⟧ | T: reception",
        "T ⟦+49 (0) 89 / 99998 - 123⟧",
        "Meine Nummer ist ⟦0171 3920045⟧.",
        "Sie erreichen mich unter ⟦0 69 / 90 00 91 23⟧.",
        "Vous pouvez me joindre au ⟦0639981234⟧ demain.",
        "Mi móvil: ⟦612-345-678⟧",
        "WhatsApp ⟦+5511987654321⟧ only",
        "Meu zap é ⟦11 98765-4321⟧",
        "customer left a message from ⟦+91-9876543210⟧ about the refund",
        '{"phoneNumber":"⟦2025550147⟧","ok":true}',
        "Il mio numero è ⟦347 123 4567⟧.",
        "Mój numer telefonu to ⟦601 234 567⟧.",
        "Звоните: ⟦8 (912) 345-67-89⟧",
        "请联系⟦138 0013 8000⟧",
        "お問い合わせは⟦０３－１２３４－５６７８⟧まで",
        "Try ⟦202–555–0173⟧ instead",
        "Numbers are 202-555-0111/⟦202-555-0112⟧",
        "Please text ⟦07700900123⟧ when outside",
        "SMS sent to ⟦447700900555⟧ failed",
        "Bel mij op ⟦06-12345678⟧",
        "Room 12 ⟦020 7946 0321⟧ ask for the nurse",
        "phone number on the account was changed yesterday to ⟦3035550122⟧",
        "Home ⟦(02) 5550 1234⟧ after six",
        "Emergency contact (spouse): ⟦312 555 0164⟧",
        "LVM at ⟦773.555.0110⟧ x2",
        "Office ⟦+353 1 555 0123⟧ Mon-Fri",
        "Rückruf bitte unter ⟦040 66969 123⟧",
        "Tél. portable : ⟦07.81.23.45.67⟧",
        "Puede localizarme en el ⟦655 12 34 56⟧ por las tardes",
        "to=⟦%2B14155550100⟧&body=hi",
        "Driver is outside, ⟦07911 123456⟧",
        "mobile_no: ⟦9812345670⟧",
        "Contato: ⟦(21) 3456-7890⟧ ramal 12",
        "手机号⟦13912345678⟧无法接收验证码",
        "you can get me on ⟦0412 345 678⟧ anytime",
        "2FA goes to ⟦+1(646)555-0199⟧ which I lost",
        "Тел. ⟦+7 495 123 45 67⟧, доб. 12",
    ],
    "card": [
        "paid with ⟦4111111111111111⟧, declined twice",
        "Visa ⟦4012-8888-8888-1881⟧ 09/27 123",
        "amex: ⟦3782 822463 10005⟧",
        "row: 17,⟦5555555555554444⟧,12/26,active",
        "Ma carte bancaire n° ⟦4970 1012 3456 7890⟧ est bloquée",
        "the code on the back, CVV ⟦737⟧, was refused",
        "номер карты ⟦2200 1234 5678 9019⟧",
        "银行卡号⟦6222021234567890123⟧已冻结",
        "diners ⟦30569309025904⟧ accepted?",
        "card_no=⟦4242424242424242⟧&exp=1228",
        "used ⟦4242 4242 4242 4242⟧ 3 times",
        "It was 2 ⟦5105 1051 0510 5100⟧ I think",
        "MC ⟦5425 2334 3010 9903⟧ exp 04/26",
        "I typed ⟦4000056655665556⟧ into the box",
        "Kartennummer ⟦5200-8282-8282-8210⟧ gesperrt",
        '"pan":"⟦6011000990139424⟧"',
        "security code ⟦482⟧ on my card",
        "カード番号は⟦3530 1113 3330 0000⟧です",
    ],
    "iban": [
        "Bitte auf ⟦DE89 3704 0044 0532 0130 00⟧ überweisen.",
        "iban:⟦nl91abna0417164300⟧",
        "Virement vers ⟦FR14 2004 1010 0505 0001 3M02 606⟧ effectué",
        "IBAN-Nr. ⟦AT61 1904 3002 3457 3209⟧ stimmt nicht",
        "from GB82WEST12345698765432 to ⟦CH93 0076 2011 6238 5295 7⟧ today",
        "IBAN⟦ES9121000418450200051332⟧",
        "Cuenta ⟦ES91 2100 0418 45 0200051332⟧ del titular",
        "sort code 20-00-00, account number ⟦55779911⟧",
        "refund to ⟦NO93 8601 1117 947⟧ asap",
        "Bankverbindung: ⟦DE89.3704.0044.0532.0130.00⟧",
        "Beneficiary: ⟦IT60 X054 2811 1010 0000 0123 456⟧",
        "Rekening ⟦BE68 5390 0754 7034⟧ t.n.v. de klant",
        "przelew na ⟦PL61 1090 1014 0000 0712 1981 2874⟧.",
        "My iban ⟦gb29 nwbk 6016 1331 9268 18⟧ is refused",
        "checking account ⟦000123456789⟧ at the credit union",
        "RIB : ⟦30006 00001 12345678901 89⟧",
    ],
    "national_id": [
        "social is ⟦219-09-9999⟧ per the caller",
        "Soc. Sec. No. ⟦219099999⟧",
        "her NI is ⟦QQ 12 34 56 C⟧",
        "national insurance number ⟦ab 12 34 56 c⟧ given",
        "NHS No ⟦943-476-5919⟧ seen in clinic",
        "con DNI nº ⟦12.345.678-Z⟧ y domicilio en Madrid",
        "N° SS : ⟦2 85 05 78 006 084 36⟧",
        "C.F. ⟦rssmra85t10a562s⟧",
        "portador do CPF ⟦39053344705⟧",
        "UID ⟦2341 2341 2346⟧ linked",
        "Numer PESEL pacjenta: ⟦44051401359⟧",
        "身份证号码：⟦11010519491231002X⟧",
        "Passport: ⟦C01X00T47⟧ (Germany)",
        "Pt ID ⟦00482913⟧, 67M, CHF exacerbation",
        "MR# ⟦448-29-13⟧",
        "Patient ⟦4482913⟧ admitted overnight",
        "Driver's license ⟦D123-4567-8901⟧ was scanned",
        "Steuer-ID ⟦86 095 742 719⟧",
        "СНИЛС ⟦112-233-445 95⟧",
        "PAN ⟦ABCPE1234F⟧ submitted",
        "Versichertennummer ⟦A123456780⟧ der Patientin",
        "マイナンバーは⟦1234 5678 9018⟧です",
        "Medicare ⟦1EG4-TE5-MK73⟧ on file",
        "Policy holder's SIN: ⟦046 454 286⟧",
        "SSN: ⟦078 05 1120⟧",
        "taxpayer ID ⟦12-3456789⟧ on the W-9",
        "NIE ⟦X1234567L⟧ caducado",
        "passport number is ⟦533380006⟧, UK issued",
        "Hosp No: ⟦RX1234567⟧",
        "Member ID ⟦XYZ123456789⟧ denied",
        "Aadhaar no. ⟦234123412346⟧",
        "Sozialversicherungsnummer ⟦65 170839 J 003⟧",
        "RG ⟦12.345.678-9⟧ SSP",
        "паспорт серия ⟦45 06 123456⟧",
        "insurance policy number ⟦HP-88213345⟧",
        "bsn=⟦111222333⟧",
    ],
    "ip_address": [
        '⟦203.0.113.77⟧ - - [10/Oct/2024:13:55:36] "GET / HTTP/1.1" 200',
        "blocked src=⟦198.51.100.9⟧:51422 proto=tcp",
        "allow ⟦192.168.14.0⟧/24 in the firewall",
        "Connection from /⟦172.16.4.2⟧ closed",
        "X-Forwarded-For: 10.1.1.1,⟦192.0.2.200⟧",
        "inet6 ⟦fe80::1ff:fe23:4567:890a⟧%eth0 scope link",
        "peer ⟦::ffff:192.0.2.128⟧ reset",
        "IP ⟦192.168.001.010⟧ on the printer panel",
        "beacon to ⟦203[.]0[.]113[.]5⟧ observed",
        "DNS updated to ⟦198.51.100.53⟧ last night",
        "addr:⟦2001:db8:0:1::20⟧ is up",
        "tcp/⟦192.0.2.44⟧ unreachable",
        "sshd[221]: Invalid user test from ⟦198.51.100.200⟧",
        'upstream: "http://⟦10.20.30.40⟧:8080/health"',
        "Meine IP ist ⟦203.0.113.9⟧.",
        "remote_addr=⟦2001:db8:85a3::8a2e:370:7334⟧,",
        "range 192.0.2.10-⟦192.0.2.50⟧ is reserved",
        "来自⟦192.0.2.88⟧的请求",
    ],
    "key": [
        "export SERVICE_TOKEN=⟦a0Aa0AaA0aA0aA0a⟧",
        'curl -H "X-Api-Key: ⟦0a0a0a0a0a0a0000⟧" https://example.com',
        "aws_secret_access_key = ⟦Aa0a/A0aAa0+Aa0aA0aA0aA0aA0aA0aA0aA/aAaA⟧",
        "the token I was given is ⟦aa_00aaAa00aAa⟧, it does not work",
        "Cookie: sid=⟦a00aa0a0a00a0000⟧; Path=/",
        "licence key ⟦0AA0A-0AA0A-A0A0A-A0A0A-A0A0A⟧ is rejected",
        "redis://:⟦s3cr3tpw⟧@cache.example.com:6379",
        "Authorization: Token ⟦0000a00000a00aaa⟧",
        "<apiKey>⟦Aa00aa00AaA0⟧</apiKey>",
        "webhook https://hooks.example.com/T000/B000/⟦a0Aa0aA0aA0aA0aA0aA0aA0a⟧ fires twice",
        "SECRET_KEY='⟦a#0a!0a@a0$a&0a(a0a)a0a⟧'",
        "api_key: ⟦aaaaaaaaaaaaaaaaaaaa⟧",
        "Mon jeton d'accès est ⟦a00AaA00aAa0⟧",
        "Set AUTH_TOKEN to ⟦a0Aa00AaAa00⟧ in the env",
        "?sig=⟦Aa0%0Aa0AaA0aA0aA0aA0aA0a%0A⟧&se=2025",
        "AccountKey=⟦a0Aa0/0AaAa0Aa0Aa0Aa0Aa0Aa0Aa0Aa+Aa==⟧;",
        "reset link https://example.com/reset?t=⟦0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a⟧",
        "recovery code ⟦0a0a-00aa-a0a0⟧ did not work",
        "amqp://⟦guest:gu3st⟧@mq:5672/",
        "private_token: ⟦aA0aA0aA0aA0⟧",
        "Der API-Key lautet ⟦a0A0a0A0a0A0⟧.",
    ],
    "password": [
        "curl -u admin:⟦Tr1ckyPw⟧ https://example.com/api",
        "temp password is ⟦Welcome123⟧, change at first login",
        "Username: tester Password: ⟦correcthorse⟧ Domain: CORP",
        "creds are admin / ⟦Adm1n!2024⟧",
        "mysql --password=⟦rootroot⟧ -h db",
        '{"user":"t","password":"⟦open sesame 9⟧"}',
        "<password>⟦s3cure⟧</password>",
        "wifi pass is ⟦bluebird77⟧",
        "I tried ⟦Summer2023!⟧ as my password but no luck",
        "Your new password has been set to ⟦Xy7#kLm2⟧.",
        "my password's ⟦monkey12⟧ lol",
        "Das Kennwort für den Router ist ⟦fritz4711⟧.",
        "Mon mot de passe c'est ⟦soleil2020⟧",
        "La mia password è ⟦Juve1897⟧",
        "Mijn wachtwoord is ⟦fietsbel⟧.",
        "Мой пароль — ⟦кошка123⟧",
        "初始密码为⟦abc12345⟧，请修改",
        "PIN number ⟦4821⟧ was blocked",
        "the passcode for the door is ⟦90210#⟧",
        "passphrase: ⟦purple monkey dishwasher lamp⟧",
        "Password (temporary): ⟦Qw3rty!⟧",
        "my password is ⟦iloveyou⟧ please reset it",
        "Password - ⟦Tiger#88⟧",
        "Mi clave es ⟦perro1234⟧",
        "password: ⟦$unshine9⟧",
        "new pwd ⟦Maple$2031⟧ set by helpdesk",
        "Passwort: ⟦Sommer24⟧ Benutzer: test",
        "it says wrong password but I am typing ⟦Daisy2011⟧",
        "PGPASSWORD=⟦letmein⟧ psql -h db",
        "la contraseña temporal es ⟦Hola.2024⟧",
        "A senha é ⟦mudar@123⟧",
        "password reset to ⟦Changeme1⟧",
        "my pin was ⟦0007⟧ before",
        "Password for tester: ⟦gr33nTea⟧",
        "密码：⟦Qq123456⟧",
        "OTP ⟦552901⟧ expired",
    ],
    "birth_date": [
        "54 y/o F, DOB ⟦3/7/70⟧, presents with chest pain",
        "D.O.B.: ⟦07 MAR 1970⟧",
        "He was born in Leeds on the ⟦2nd of June 1988⟧.",
        "my birthday is ⟦June 2nd⟧, if you need to verify",
        "date_of_birth=⟦19880602⟧",
        "Patient (b. ⟦12.03.1961⟧) reports dizziness",
        "Herr Muster, geb. am ⟦1.2.1955⟧, wurde entlassen",
        "Je suis née à Lyon le ⟦1er août 1990⟧.",
        "Nata a Roma il ⟦14 maggio 1979⟧",
        "Data de nascimento: ⟦05/11/1983⟧",
        "生年月日：⟦昭和55年4月1日⟧",
        "Пациент, ⟦03.09.1972⟧ г.р., жалуется на кашель",
        "Birthdate (MM/DD/YYYY): ⟦11/23/1995⟧",
        "born ⟦1975-Mar-09⟧ per the chart",
        "dob=⟦1990-01-31⟧T00:00:00Z",
        "Name: Test Patient DOB:⟦09/14/1958⟧ Sex: M",
        "I was born on ⟦March 3rd 1992⟧ not 1993",
        "geboren am ⟦24. Dezember 1980⟧ in Köln",
        "DDN : ⟦02/08/1974⟧",
        "paciente nacida el ⟦7-5-1966⟧",
        "date of birth should be ⟦1988/04/12⟧.",
        "<dateOfBirth>⟦2001-07-09⟧</dateOfBirth>",
        "родилась ⟦5 мая 1991⟧ года",
    ],
}

HARMLESS = [
    "Your password is incorrect.",
    "Password: required",
    "The password is too short.",
    "Password: %s",
    "Password: %(password)s",
    "Password: {password}",
    "password=${DB_PASSWORD}",
    "Password: ********",
    "Password: <your password>",
    "Your password must be at least 8 characters long.",
    "Password must be 8-20 characters.",
    "Your password was changed on 2024-03-01.",
    "Your password is about to expire.",
    "The password is case-sensitive.",
    "Password is mandatory",
    'Forgot your password? Click "Reset password" and then "Continue".',
    "Enter your password to continue.",
    "Enter your password to login.",
    "Change password to proceed",
    "Your password is the key.",
    "Password: Minimum 8 characters",
    "Wrong password: try again.",
    "Invalid password: retry",
    "New password: Confirm password:",
    "Passwords are hashed with SHA-256.",
    "The password hash is PBKDF2.",
    "Reset your password on Windows10.",
    "Use your password as usual.",
    "Das Passwort ist ungültig.",
    "Das Passwort ist erforderlich.",
    "Le mot de passe est incorrect.",
    "Le mot de passe est expiré.",
    "La contraseña es incorrecta.",
    "A senha é inválida.",
    "Пароль: обязательно",
    "密码不能为空",
    "密码为8-16位字符",
    "パスワードは8文字以上です。",
    "Your PIN must be 4 digits.",
    "He was born in 1950.",
    "She was born in May 1950 in a small town.",
    "Date of birth: DD/MM/YYYY",
    "Date of birth is required.",
    "Upgrade to version 10.2.14.1 today.",
    "See section 4.2.1.3 for more.",
    "As 3.2.1.4 explains, it is optional.",
    "Chrome/120.0.60.71 is supported.",
    "Listen on 127.0.0.1 or 0.0.0.0 with mask 255.255.255.0.",
    "It began at 12:30:45 and used std::vector.",
    "The budget is 1 250 000 000 euros.",
    "It cost 612 345 678 in all.",
    "The population rose to 1.234.567.890.",
    "Invoice 2024-000123 is overdue.",
    "Tracking number 1Z999AA10123456784",
    "ISBN 978-3-16-148410-0",
    "The report (A5-0123/2000) on Directive 2004/38/EC [COM(2004)0494 - 2004/0166(AVC)].",
    "We called on 12.03.2021 and on 2021-03-14.",
    "Call us between 09.00-17.00.",
    "The call lasted 1234567 ms.",
    "The passport office issued 250 000 passports in 2019.",
    "Social security spending rose in 2010-2011.",
    "It happened at 2024-01-15 10:23:45.123 on node 7.",
    "Timestamp 1700000000 is out of range.",
    "The value is 3.14159265358979.",
    "It lies at 48.858370, 2.294481.",
    "It rose by +12.5% to +1 200 000.",
    "In 1999 2000 2001 2002 it fell.",
    "Request 123e4567-e89b-12d3-a456-426614174000 failed.",
    "Fixed in commit 9fceb02d0ae598e95dc970b74767f19372d61af8.",
    "Call AbstractSingletonProxyFactoryBean2Impl first.",
    "See https://example.com/docs/2024/How-To-Configure-OAuth2-Login for more.",
    "The token is invalid.",
    "token: expired",
    "api_key=YOUR_API_KEY",
    "api_key: <your key>",
    "Earthquake in Turkey -B4-0123/98",
    "Use Bearer authentication.",
    "The key is COVID-19 testing.",
    "The key issue is Agenda2000.",
    "Press the key Ctrl+F12 to go on.",
    "Follow @example on the web, and look at example.com.",
    "Use icon@2x.png and package@1.2.3.",
    "We met at the dot com fair.",
    "Error 0x80070005 in module 12345678.",
    "The ZIP code is 90210-1234.",
    "Session 2024-Q1-review starts soon.",
    "Login: https://example.com/login2",
]


def hand_written(seed):
    """(kind, value, sentence). In a key, a, A and 0 each become a character of their sort."""
    values, samples = Values(seed), []
    alphabets = {"a": "abcdef", "A": string.ascii_uppercase, "0": string.digits}
    for kind, sentences in HAND_WRITTEN.items():
        for sentence in sentences:
            before, value, after = re.split("[⟦⟧]", sentence)
            if kind == "key":
                value = "".join(values.chars(1, alphabets.get(c, c)) for c in value)
            samples.append((kind, value, before + value + after))
    return samples
