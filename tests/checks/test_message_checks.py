"""Software messages, other calendars and other ways with numbers, as returns."""

import polars as pl
import pytest

from corpusal.checks.problems import find_problems

SEATS = "{k, plural, one {# seat} other {# seats}}"
WHO = "{g, select, female {She left} other {They left}}"


def problem(source, target, languages):
    return find_problems(pl.Series([source]), pl.Series([target]), *languages.split(">"))[0]


def table(text):
    """Lines of `languages | source | target`, and perhaps words of the query."""
    text = text.replace("SEATS", SEATS).replace("WHO", WHO)
    rows = [[*line.strip().split(" | "), None][:4] for line in text.strip().splitlines()]
    cases = [(to if ">" in to else f"en>{to}", *rest) for to, *rest in rows]
    return pytest.mark.parametrize(("languages", "source", "target", "query"), cases)


@table("""
    de | SEATS | {k, plural, one {# Sitz} andere {# Sitze}} | andere is no case
    de | SEATS | {k, plural, one {# Sitz} other {# Sitze} | ICU message is broken
    de | SEATS | {k, plural, one # Sitz} other {# Sitze}} | ICU message is broken
    de | SEATS | {k, plural, one {Sitz} other {Sitze}} | # is missing
    de | SEATS | {k, plural, other {# Sitze}} | case one is missing
    de | SEATS | {k, Mehrzahl, one {# Sitz} other {# Sitze}} | ICU message is broken
    de | SEATS | {n, plural, one {# Sitz} other {# Sitze}} | {k, plural} is missing
    de | SEATS | {k} Sitze | {k, plural} is missing
    de | WHO | {g, select, weiblich {Sie ging} other {Sie gingen}} | weiblich is no case
    fr | {n, plural, other {by {app}}} | {n, plural, other {par l'{app}}} | ICU message is broken
    de | Copy %1 to %2 | Kopiere 1% nach %2 | %1 is missing
    de | %n files left | Dateien übrig | %n is missing
    de | Pay %<amount>.2f now | Zahle %<amount>,2f jetzt | %<amount>.2f is missing
    de | Try $t(brand.name) | Teste $t(Marke.Name) | $t(brand.name) is missing
    de | Found %#@items@ | %#@Dinge@ gefunden | %#@items@ is missing
    de | Open $TITLE$ | Öffne $TITEL$ | $TITLE$ is missing
    es | Welcome, :name | Bienvenido, :nombre | :name is missing
    de | Bye, {user} | Tschüss, {user}} | a stray }
    de | %(a)s or %(a)s | %(a)s oder %(ä)s | a stray %(
    zh | %(a)s or %(a)s | %(a)s或％（a）s | a stray %(
    de | Bye, %{user} | Tschüss, {user}% | %{user} is missing
    de | Go to ${HOME} | Gehe zu {HOME} | ${HOME} is missing
    de | Sum: {0,8:N2} | Summe: {0,8:N} | {0,8:N2} is missing
    de | {} of {} files | {} Dateien | {} is missing
    de | <a href="%(url)s">Add</a> it | <a href="%(URL)s">Füge</a> es ein | %(url)s is missing
    de | <a href="/terms">Read</a> it | <a href="/agb">Lies</a> es | <a href="/terms"> is missing
    de | <b>Read</b> it | </b>Lies<b> es | wrong order
    de | <0>Read</0> it | <0>Lies es | </0> is missing
    de | See the [list](url) | Siehe die [Liste] (url) | links differ
    de | See https://a.org/help/start | Siehe https://a.org/hilfe/start | links differ
    de | See https://a.org/help | Siehe https://a.org/helpen | links differ
    de | Mail server | mail server | barely changed
    de | Save it. | Save It | barely changed
    de | {0} Acme | Acme | {0} is missing
    de | %s hurts here | {NS} | %s is missing
    de | Add %s | %s | no words
    de>en | Tür schließen | N/A | a note
    th | It opened in 2018. | เปิดเมื่อ พ.ศ. 2560 | 2018 is missing
    ja | It opened in 2012. | 平成25年に開業した。 | 2012 is missing
    ja | It opened in 2020. | 令和元年に開業した。 | 2020 is missing
    fa | It opened in 2021. | در سال ۱۴۰۲ باز شد. | 2021 is missing
    ja | Sales rose 30%. | 売上が4割増えた。 | 30 is missing
    zh | Get 20% off. | 享受七折。 | 20 is missing
    zh | It opened in 1997. | 它于一九九八年开业。 | 1997 is missing
    fa | It is 2.5 long. | طول آن ۲/۶ است. | 2.5 is missing
    es | Take 5 mg at night and 50 mg by day | Tome 50 mg de noche y 5 mg de día | changed places
    es | Take a pill at night. | Tome una pastilla de 50 mg por la noche. | 50 is new
    fr | Do you want to continue? | ¿Desea continuar? | wrong language (reads as es)
    zh | The door must stay shut while the pump runs, or the alarm will sound. | 关门 | odd length
""")
def test_held(languages, source, target, query):
    assert query in (problem(source, target, languages) or "")


@table("""
    de | Save {name} now, or rename {name} later. | {name} jetzt speichern oder später umbenennen.
    tr | {n}% done | %{n} tamamlandı
    tr | Get 1% back | %1 geri alın
    tr>en | %1 geri alın | Get 1% back
    tr | Copy %1 to %2 | %1 öğesini %2 içine kopyala
    de | Pay ${price} for #{id} | Zahle {price} $ für Nr. {id}
    de | {} of {} files | Von {1} Dateien {0}
    de | Due {0:MM/dd/yyyy} | Fällig am {0:dd.MM.yyyy}
    ja | The :attribute is required. | 必ず:attributeを入力してください。
    fr | Note: sorted | Remarque :trié
    de | SEATS | {k, plural, one {ein Sitz} other {{k} Sitze}}
    pl | SEATS | {k, plural, one {# fotel} few {# fotele} many {# foteli} other {# fotela}}
    ja | SEATS | {k}席
    ja | SEATS | {k, plural, other {#席}}
    de | {n} seats | {n, plural, one {# Sitz} other {# Sitze}}
    de | <a href="/x" title="Help">Read</a> it | <a title='Hilfe' href='/x'>Lies</a> es
    de | <a href="%s">Read</a> %d pages | %2$d Seiten <a href="%1$s">lesen</a>
    de | Type <name> here | Gib <Namen> hier ein
    de | See [the list](https://a.org/en/x). | Siehe [die Liste](https://a.org/de/x).
    ja | See https://a.org/v2/x for more. | 詳しくはhttps://a.org/v2/xを参照。
    tr | Go to https://a.org/x now. | Şimdi https://a.org/x'e gidin.
    de | Mail server | Mailserver
    de | version | Version
    de | %(app)s administration | %(app)s-Administration
    es | Sept. | sept.
    de | {}th | {}.
    fr | {}th | {}<sup>e</sup>
    sr | Choose a Time | Одаберите време
    fr | Nets are 2.5 km long. | Les filets font 2, 5 km de long.
    pl | Esperanto | esperanto
    ru | Use HH:MM[:ss] here. | Используйте здесь ЧЧ:ММ[:сс].
    de | %d of %d | %d/%d
    de>en | Nicht zutreffend | N/A
    ko | Example: shop.example.org | 예: shop.example.org
    th | It opened in 2018. | เปิดเมื่อ พ.ศ. 2561
    th>en | เปิดเมื่อ พ.ศ. 2561 | It opened in 2018.
    ja | It opened in 2012. | 平成24年に開業した。
    ja | It opened in 2012. | 平成二十四年に開業した。
    ja | It opened in 2019. | 令和元年に開業した。
    zh-TW | It opened in 2012. | 它於民國101年開業。
    fa | It opened in 2021. | در سال ۱۴۰۰ باز شد.
    fa | It opened on 21 March 2021. | در ۱ فروردین ۱۴۰۰ باز شد.
    ar | It opened in 2021. | افتتح عام 1442 هـ.
    ja | Sales rose 30%. | 売上が3割増えた。
    ja>en | 売上が3割5分増えた。 | Sales rose 35%.
    zh | Sales rose 30%. | 销量增长了三成。
    zh | Get 20% off. | 享受八折。
    zh | Get 15% off. | 享受八五折。
    zh>en | 享受8.5折。 | Get 15% off.
    zh | It opened in 1997. | 它于一九九七年开业。
    fa | Give 2.5 mg. | ۲/۵ میلی‌گرم بدهید.
    ar | I saw 20 men. | رأيت عشرين رجلا.
    ar | Past 7 days | الأيام السبعة الماضية
    ja>en | 1日1回服用します。 | Take it once a day.
    de | We are open 24/7. | Wir haben rund um die Uhr geöffnet.
    es | Cut it to 5 mg from 50 mg. | Redúzcalo de 50 mg a 5 mg.
    es | Wait half an hour. | Espere 30 minutos.
    zh | Frequently Asked Questions and Answers | 常见问答
""")
def test_accepted(languages, source, target, query):
    assert problem(source, target, languages) is query


def test_terse_scripts_in_a_small_file():
    sources = ["Frequently Asked Questions and Answers", "Home", "Save", "Open", "Close", "Help"]
    targets = ["常见问答", "首页", "保存", "打开", "关闭", "帮助"]
    assert find_problems(pl.Series(sources), pl.Series(targets), "en", "zh").null_count() == 6


def test_a_placeholder_that_opens_many_rows_is_no_chatter():
    sources, targets = ["Add %s", "Edit %s", "Pick %s"], ["%s: přidat", "%s: změnit", "%s: vybrat"]
    assert find_problems(pl.Series(sources), pl.Series(targets), "en", "cs").null_count() == 3
