"""Words that mark a value as private, and words that show it to be something else.

Those of every language apply at once: tickets and logs mix them. The uncompiled ones go into both
polars' filters and `re`'s patterns, so they keep to the common syntax.
"""

import re

PHONE_CUE = (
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
CARD_CUE = (
    r"cards?|cc|ccn|pan|visa|mastercard|amex|maestro|(?:kredit)?karten?(?:nummer)?|carte|cb|tarjeta"
    r"|carta|cart[aã]o|kaart(?:nummer)?|creditcard|kart[ay]|карт[аыуе]|卡号|卡號|用卡|行卡|カード"
)
ACCOUNT_CUE = (
    r"(?:bank|checking|savings) account|(?-i:RIB)|account[ _]?(?:number|no)|acct"
    r"|routing number|sort code|konto(?:nummer|-?nr)"
    r"|numéro de compte|número de cuenta|numero di conto|rekeningnummer|номер сч[её]та|银行账号"
    r"|口座番号"
)
ID_CUE = (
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
BIRTH_CUE = (
    r"born|dob|ddn|d\.o\.b|d/o/b|birth[ _-]?(?:date|day)|date[ _-]?of[ _-]?birth|geb\.|geboren"
    r"|geburts(?:datum|tag)|n[eé]e? le|née? à|né\(e\) le|date de naissance|fecha de nac(?:imiento)?"
    r"|f\. ?nac|nacid[oa]|naci[oó]|nací|nat[oa] (?:il|a)|data di nascita|nascid[oa]|nasceu|nasci"
    r"|data de nascimento|geboortedatum|data urodzenia|urodzon[ya]|född|født|födelsedatum"
    r"|дата рождения|родил(?:ся|ась)|д\.р\.|出生|生日|生于|生年月日|誕生日"
)
CUE_AFTER_BIRTH_DATE = r"geboren|生まれ|出生|г\. ?р\.|года рождения"
PASSWORD_CUE = (
    r"pass[ _-]?(?:word|phrase|code)|passwd|pwd|passwort|kennwort|mot de passe|contrase[nñ]a"
    r"|clave de acceso|senha|palavra-passe|wachtwoord|hasło|heslo|lösenord|salasana|adgangskode"
    r"|passord|jelszó|şifre|парол[ья]|密码|密碼|パスワード"
)
SHORT_PASSWORD_CUE = r"(?:pw|pass|mdp|clave) ?[:=：]|pw |pass is |clave es "
PIN_CUE = (
    r"pin(?:[ _-]?(?:code|number))?|puk|otp|passcode|(?:verification|access|one-time|2fa"
    r"|door|security) code|geheimzahl|code (?:secret|confidentiel)|пин(?:-код)?|暗証番号|验证码"
)
KEY_CUE = (
    r"(?:auth|access|csrf)?token|secret(?:[ _-]?(?:key|id))?|credentials?|auth"
    r"|session(?:[ _-]?id)?|sessid|sid"
    r"|sig|(?:recovery|backup) code|(?:api)?key|api-schlüssel"
    r"|clé(?: d['’]| )api|(?:clave|chiave|chave)(?: de| da)? api|jeton|токен|ключ|密钥|令牌"
    r"|トークン|apiキー"
)
SECRET_NAME = r"(?:api|secret|access|private)[_-]?key|[_-](?:secret|token)"
# Numbers that follow these words are neither phones nor cards, whatever their shape.
REFERENCE = re.compile(
    r"\b(?:order|invoice|ticket|tracking|serial|part|item|ref|reference|isbn|issn|ean|sku|imei|doi"
    r"|case|transaction|bestell\w*|rechnung\w*|commande|facture|pedido|factura)"
    r"(?:[ _]?(?:number|no|nr|id|code|is))*[ .:=#]*$",
    re.IGNORECASE,
)
UNIT = re.compile(
    r" ?(?:[€$£%]|(?:de |d['’])?(?:euros?|eur|ecus?|usd|gbp|dollars?|dólares|pounds|francs|pesetas"
    r"|reais|zł|people|persons|personnes|personas|habitant\w*|tonnes|toneladas|times|bytes|km"
    r"|users|customers|patients|cases|calls|units|ms)\b)",
    re.IGNORECASE,
)
NUMBERING = re.compile(
    r"(?:\b(?:v|ver|versi[oó]n\w*|release|build|firmware|upgraded?|patch|driver|kernel"
    r"|sec|section|sección|chapter|chapitre|clause|paragraph\w*|point|punto|item|article"
    r"|annex|table|figure|rule|abschnitt|kapitel|oid|ec)s?|§)(?: (?:to|is|from))?[ .:=]*$",
    re.IGNORECASE,
)
NETWORK = re.compile(
    r"(?<![a-z])(?:ip|ipv4|host|server|dns|gateway|client|addr|address|ping|proxy|router)(?![a-z])"
    r"|://",
    re.IGNORECASE,
)
DIGEST = re.compile(r"(?i)commit|sha-?[0-9]|md5|checksum|digest|hash|revision|etag")
# What interfaces and their users say about a password, in place of the password.
SAID_OF_PASSWORDS = re.compile(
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
TECHNICAL = re.compile(
    r"sha-?[0-9]+|md5|pbkdf2|argon2.*|bcrypt|aes-?[0-9]+|utf-?8|base64|2fa|wpa[23]|oauth2?"
    r"|[0-9]{1,3}(?:-[0-9]{1,3}|-[a-z]{3,})|[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}",
    re.IGNORECASE,
)
TEMPLATE = re.compile(
    r"[{<\[(]|%[(0-9.$]{0,4}[a-z@]\b|%\(|%\w+%$|\$[{(]|\$[A-Z_]+$|\$[0-9]$|[*•xX._#-]+$|https?:"
    r"|[A-Z]+(?:_[A-Z]+)+$|(?i:your)[_A-Z-]|[a-z_]+(?:\.[a-z_]+)*[(\[]|[~.]?/[a-z]+/"
)
CLAUSE_END = re.compile(
    r"$|[.,;。、，]| (?:and|but|if|please|und|aber|et|mais|y|pero)\b| [-/|(]| \w+[:=]"
)

QUOTES = "\"'“”„‘’«»「」`"

# Words for a street, by where they stand beside its name.
STREET_AFTER = (
    r"street|st|road|rd|avenue|ave|lane|ln|drive|close|court|crescent|terrace|boulevard|blvd|way"
    r"|place|square|gardens|grove|mews|parkway|highway|rise|walk|row|dr"
)
STREET_BEFORE = (
    r"rue |avenue |boulevard |chemin |impasse |allée |quai |calle |c/|avenida |avda\.|av\.|paseo "
    r"|plaza |carrera |rua |travessa |praça |(?-i:Via) |viale |piazza |corso |ul\.|ulic[ay] |ул\."
    r"|улиц[аеу] |проспект[е]? |пер\.|вул\.|пр-т |os\. |al\. |lieu-dit |jalan |jl\.|đường "
)
STREET_ENDING = (
    r"stra(?:ß|ss)e|str\.?|weg|allee|gasse|platz|damm|ufer|straat|laan|gracht|plein|gatan|vägen|vej"
    r"|gade|veien|katu|utca"
)
