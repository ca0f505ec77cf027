import random
import subprocess
import sys

import polars as pl
import pytest
from babel.numbers import format_decimal

from corpusal.checks.problems import find_problems

ENCODING = "saved in an encoding that lacks these letters"
PAIRS = [
    ("The door is open.", "La puerta está abierta."),
    ("Nobody came to the meeting.", "Nadie vino a la reunión."),
    ("We sell bread and milk here.", "Aquí vendemos pan y leche."),
    ("My sister lives near the sea.", "Mi hermana vive cerca del mar."),
    ("Please wash your hands often.", "Lávese las manos a menudo."),
    ("It rained all night long.", "Llovió durante toda la noche."),
    ("She is reading a good book.", "Ella está leyendo un buen libro."),
    ("Children like playing in parks.", "A los niños les gusta jugar en los parques."),
    ("I have lost my keys again.", "He vuelto a perder las llaves."),
    ("Our train leaves very early.", "Nuestro tren sale muy temprano."),
]


def problems(pairs, languages="en>es"):
    sources, targets = (pl.Series(texts, dtype=pl.String) for texts in zip(*pairs, strict=True))
    return find_problems(sources, targets, *languages.split(">")).to_list()


def problem(source, target, languages="en>es"):
    return problems([(source, target)], languages)[0]


def table(text):
    """Lines of `languages | source | target`, where the source language is English unless given."""
    rows = [line.strip().split(" | ") for line in text.strip().splitlines()]
    cases = [(source, target, to if ">" in to else f"en>{to}") for to, source, target in rows]
    return pytest.mark.parametrize(("source", "target", "languages"), cases)


@table("""
    es | It costs 2,750.50 euros. | Cuesta 2.750,50 euros.
    es | It costs 1,000.50 euros. | Cuesta 1 000,50 euros.
    es | It costs 1,000 euros on 05/03. | Cuesta 1000 euros el 05/03.
    es | It costs 1500 euros. | Cuesta 1,500 euros.
    es | Take two, 5% of them. | Toma 2, el 5 % de ellos.
    es | Give 2.5 ml twice. | Administre 2,5 ml dos veces.
    es | Give 0.50 mg. | Administre 0,5 miligramos.
    es | Give .5 mg. | Administre 0,5 mg.
    es | Wait 4 weeks. | Espere cuatro semanas.
    es | Wait 2 weeks. | Espere quince días.
    es | Wait 1.5 hours. | Espere una hora y media.
    es | Add 1/2 cup. | Añada media taza.
    es | Add ½ cup. | Añada 1/2 taza.
    es | I saw 21 girls. | Vi a veintiuna niñas.
    es | I saw 250 girls. | Vi a doscientas cincuenta niñas.
    es | I saw two hundred and fifty. | Vi a 250 de ellos.
    es | Some 5,000 came. | Vinieron unos cinco mil.
    es | It cost $1.5 billion. | Costó 1500 millones de dólares.
    es | It cost $8.3 billion. | Costó 8300 millones de dólares.
    es | It cost $300+ billion. | Costó más de $300 000 millones.
    es | Due in 03/2021. | Vence en marzo de 2021.
    es | Due in March 2021. | Vence en 03/2021.
    es | Come at 20.45 hrs. | Venga a las 20h45.
    fr | See Article 62(2). | Voir l'article 62.2.
    es | It cost $3m. | Costó 3 millones de dólares.
    es | Some 2,000,000 came. | Vinieron unos dos millones.
    es | Some 500,000 came. | Vino medio millón.
    es | It is 5 miles away. | Está a 8 km.
    es | Bake at 350 °F. | Hornee a 180 °C.
    es | It is -5 °C. | Hace −5 °C.
    es | It is -5 °C. | Hace 5 °C bajo cero.
    es | It is -5 degrees. | Hace menos cinco grados.
    es | Take 5-10 mg. | Tome de 5 a 10 mg.
    es | Take 5 mg to 10 mg. | Tome entre 5 y 10 mg.
    es | All 20 of them left. | Todos -20 en total- se fueron.
    es | In the 19th century. | En el siglo XIX.
    es | In the 1990s. | En los años noventa.
    es | On the 3rd floor. | En el tercer piso.
    es | Come at 3:30 p.m. | Venga a las 15:30.
    es | Come at 3:30 p.m. | Venga a las tres y media.
    es | Come at 8:00 PM. | Venga a las 20 h.
    es | Come at 12:00. | Venga a mediodía.
    es | Due on 03/05/2021. | Vence el 5 de marzo de 2021.
    es | Due on 3/5/21. | Vence el 05/03/2021.
    es | Due on March 5, 2021. | Vence el 05/03/2021.
    es | Due on 2021-03-05. | Vence el 5.3.2021.
    es | See Article 3.2. | Véase el artículo 3, apartado 2.
    es | COVID-19 spreads fast. | La covid se propaga rápido.
    es | Call 555-123-4567. | Llame al 555 12 34 567.
    fr | Come at 3.15 p.m. | Venez à 15 h 15.
    fr | Come at 9 a.m. | Venez à 9 heures.
    fr | In the 21st century. | Au XXIe siècle.
    fr | I saw 80 birds. | J'ai vu quatre-vingts oiseaux.
    fr | It holds 5 GB. | Il contient 5 Go.
    fr | From 2007-13. | De 2007 à 2013.
    fr | It opens on 1 May. | Il ouvre le 1er mai.
    de | A 4-week course. | Ein vierwöchiger Kurs.
    de | It opens on May 3. | Es öffnet am 3.5.
    de | It opens at 6 p.m. | Es öffnet um 18.00 Uhr.
    de | It cost 2.5 billion. | Es kostete 2,5 Mrd.
    de-CH | It costs 1,250.50. | Es kostet 1’250.50.
    de>en | Es kostet 1.250,50 €. | It costs €1,250.50.
    de>en | Kommen Sie um 15 Uhr. | Come at 3 p.m.
    sv | In the 20th century. | Under 1900-talet.
    ga | Wait 4 weeks. | Fan ceithre seachtaine.
    cs | On the 3rd floor. | Ve třetím patře.
    pl | Within 5 days. | W ciągu pięciu dni.
    fi | Within 4 weeks. | Neljän viikon kuluessa.
    tr | It rose 5%. | %5 arttı.
    ru | Within 4 weeks. | В течение четырёх недель.
    ru | Take 5 mg in 2020. | Примите 5 мг в 2020 г.
    ru | Take 5 grams. | Примите 5 граммов.
    ar | Take 2.5 ml. | خذ ٢٫٥ مل.
    ar | Wait 2 weeks. | انتظر أسبوعين.
    ar | Wait 3 days. | انتظر ثلاثة أيام.
    fa | Wait 15 days. | ۱۵ روز صبر کنید.
    hi | It costs 150,000. | इसकी कीमत 1,50,000 है।
    hi | It costs 2 million. | इसकी कीमत 20 लाख है।
    zh | Some 2.5 million came. | 大约250万人来了。
    zh | From 3 to 5 million. | 从300万到500万。
    zh | In the 1970s. | 在20世纪70年代。
    zh | It grew three times. | 增加了两倍。
    zh | Wait 2 weeks. | 请等两周。
    zh | Come on May 3 at 3 p.m. | 请于5月3日下午3点来。
    ja | It costs 12,000 yen. | 1万2000円です。
    ja | Wait 15 minutes. | １５分待ってください。
    ko | Take 3 tablets. | 세 알을 드세요.
    th | Wait 4 weeks. | รอสี่สัปดาห์
    yo | Wait 4 weeks. | Dúró fún ọ̀sẹ̀ mẹ́rin.
    es | 2,750.50 | 2.750,50
    es | 2.5 ml | 2,5 ml
    es | OK | De acuerdo
    es | No! | ¡No!
    es | All | Todo
    es | ALL | TODO
    es | SELECT ALL | SELECCIONAR TODO
    es | Pending | Pendiente
    es | Not applicable | N/A
    es | Twenty | 20
    es | Really? | ¿¿De verdad??
    es | Is it? Yes. | ¿Lo es?Sí.
    es | Copy %s to %s. | En %2$s, copie %1$s.
    es | %s has %d files. | Hay %2$d archivos en %1$s.
    es | Hello {{ user }}. | Hola, {{user}}.
    es | Press <Enter> now. | Pulse <Intro> ahora.
    es | 100% sure | 100% seguro
    zh | Found %d files. | 找到%d个文件。
    ko | Get %d now. | 지금 %d개 받기.
    pl | {n, plural, one {file} other {files}} | {n, plural, one {plik} few {pliki} other {plików}}
    es | I'm afraid I can't help. | Lo siento, no puedo ayudar.
    es | Read 5 literary works. | Lea 5 obras literarias.
    el | Within 5 meters. | Εντός 5 μέτρων.
    fr | Really? | Vraiment ???
    es | Here is the translation: hello. | Aquí tienes la traducción: hola.
    es | This means more costs. | Esto se traduce en más gastos.
    fr | The result is clear: more costs. | Cela se traduit ainsi : plus de frais.
    zh>es | 我今天想喝茶。 | Hoy me gustaría tomar un té caliente.
    zh | Really? Yes. | 真的?是的。
    fr | He said “summer”. | Il a dit « ÉTÉ ».
    pt | NO ACTION | NÃO HÁ AÇÃO
    uk | No, it is a year. | Ні, це рік.
    sk | FIVE DAYS | PÄŤ DNÍ
    cs | Ask Søren. | Zeptejte se Sørena.
    pl | It has 5 m³. | Ma 5 m³.
    es | See https://a.example/?q=b now. | Vea https://a.example/?q=b ahora.
    ru | Open Microsoft Visual Studio Code | Откройте Microsoft Visual Studio Code
""")
def test_what_is_right_raises_nothing(source, target, languages):
    assert problem(source, target, languages) is None


@table("""
    es | Give 2.5 ml twice. | Administre 25 ml dos veces.
    es | Give 25 ml twice. | Administre 2,5 ml dos veces.
    es | Give 2.5 tablets. | Administre 5,2 comprimidos.
    es | Give 2.5 ml twice. | Administre 2,05 ml dos veces.
    es | Give 0.125 mg. | Administre 125 mg.
    es | Give 0.5 mg. | Administre 5 mg.
    es | Give 1,500 mg. | Administre 1,5 mg.
    es | Give 1.5 mg. | Administre 1.500 mg.
    es | Give 2.5 ml twice. | Administre 2,5 ml tres veces.
    es | Take 15 mg a day. | Tome 50 mg al día.
    es | Take 2 pills 2 times. | Tome 2 pastillas 3 veces.
    es | Take two pills. | Tome 3 pastillas.
    es | Take three pills. | Tome cuatro pastillas.
    es | Take one pill. | Tome dos pastillas.
    es | Take 1 pill. | Tome 7 pastillas.
    es | Take 3 pills. | Tome las pastillas.
    es | Wait 4 weeks. | Espere catorce semanas.
    es | Wait 4 weeks. | Espere cuatrocientas semanas.
    es | Wait 20 days. | Espere veinticinco días.
    es | Wait 30 days. | Espere treinta y cinco días.
    es | It cost 5 billion. | Costó 5 billones.
    es | It cost 5 million. | Costó 5 euros.
    es | Come at 3 p.m. | Venga a las 17:00.
    es | Come at 3 a.m. | Venga a las 15:00.
    es | Come at 3:30. | Venga a las 3:45.
    es | Due on March 5. | Vence el 5 de abril.
    es | In the 19th century. | En el siglo XX.
    es | Use version 1.2.3. | Use la versión 1.3.2.
    es | Use vitamin B12. | Use vitamina B6.
    es | Store at -20 °C. | Conservar a 20 °C.
    es | Store below -20 °C. | Conservar por debajo de 20 °C.
    es | Store below 20 °C. | Conservar por debajo de -20 °C.
    es | The test is negative at −5. | La prueba es negativa a 5.
    es | From -5 to 5. | De 5 a 5.
    es | Up to 4.5 m (15 ft). | Hasta 45 m (15 pies).
    es | On 5 March, 3.5 hours. | El 5 de marzo, 35 horas.
    es | By February 14, it was 2%. | El 14 de febrero era del 9 %.
    es | SARS-CoV-2 is severe. | El SARS-CoV-7 es grave.
    es | At least -5. | Por lo menos 5.
    es | It rose 1% in a year. | Subió un 7 % en un año.
    es | Wait 25 days for 25 cars. | Espere 25 meses por 25 coches.
    es | -5% today | 5 % hoy
    es | Balance: -$40. | Saldo: 40 $.
    es | Take 5 mg. | Tome 5 g.
    es | Take 5 mg. | Tome 5 ml.
    es | Take 5 mcg. | Tome 5 miligramos.
    es | Take 5 mg. | Tome 5 pastillas.
    es | Take 5 mg/kg. | Tome 5 mg/g.
    es | Mix 5 mg in 10 ml. | Mezcle 10 mg en 5 ml.
    es | Wait 4 weeks. | Espere cuatro días.
    es | Wait four hours. | Espere cuatro minutos.
    es | It is 5 miles away. | Está a 5 km.
    es | It is 5 m away. | Está a 5 cm.
    es | Bake at 180 °C. | Hornee a 180 °F.
    es | Bake at 180 degrees Celsius. | Hornee a 180 grados Fahrenheit.
    es | It costs $20. | Cuesta 20 €.
    es | It rose 5%. | Subió 5 ‰.
    es | Use 12 V. | Use 12 W.
    de | It costs 1,250.50. | Es kostet 125.050.
    de | Wait 3 hours. | Warten Sie 3 Tage.
    de | Wait 4 weeks. | Warten Sie vierzehn Wochen.
    fr | I saw 4 birds. | J'ai vu quatre-vingts oiseaux.
    fr | Wait 6 months. | Attendez 6 ans.
    ru | Take 5 mg. | Примите 5 г.
    ru | Wait 5 days. | Ждите 5 недель.
    ar | Take 2.5 ml. | خذ ٢٥ مل.
    hi | Wait 15 days. | ५० दिन रुकें।
    zh | Some 2.5 million came. | 大约25万人来了。
    zh | Take 5 mg. | 服用5克。
    zh | Wait 4 weeks. | 请等十四周。
    zh | Store at -20 °C. | 在20°C下保存。
    ja | Wait 15 minutes. | １５時間待ってください。
    zh>en | 温度为-5度。 | It is 5 degrees.
""")
def test_another_number_sign_or_unit(source, target, languages):
    assert problem(source, target, languages).startswith("numbers differ")


@pytest.mark.parametrize("language", ["es", "fr", "de_CH", "hi", "ru", "ar_EG"])
def test_numbers_as_babel_writes_them_are_kept_and_a_moved_mark_is_not(language):
    chance = random.Random(language)
    values = [chance.randrange(1, 10**7) / chance.choice((1, 10, 100, -10)) for _ in range(60)]

    def pairs(factor):
        return [
            (f"{format_decimal(value, locale='en')} kg", f"{own} kg")
            for value in values
            for own in [format_decimal(value * factor, locale=language, numbering_system="default")]
        ]

    assert not any("numbers" in (found or "") for found in problems(pairs(1), f"en>{language}"))
    for factor in (10, -1):
        assert all("numbers differ" in found for found in problems(pairs(factor), f"en>{language}"))


@table("""
    es | Hello {{ user }}, welcome. | Hola, bienvenido.
    es | Hello, %s and {name}! | ¡Hola, %s y {nombre}!
    es | Hello {{user}}. | Hola, {user}.
    es | Hello ${user}. | Hola, {user}.
    es | Copy %s to %s. | Copie %s.
    es | Copy %s to %s. | Copie %1$s en %1$s.
    es | Copy %s to %s. | Copie % s en %s.
    es | %s has %d files. | Hay %d archivos en %s.
    es | Hello %(name)s. | Hola, %(nombre)s.
    es | Hello there. | Hola, {0}.
    es | {n, plural, one {file} other {files}} | {m, plural, one {archivo} other {archivos}}
    es | Press <b>Save</b>. | Pulse <b>Guardar.
    zh | Found %d files. | 找到％d个文件。
""")
def test_a_lost_or_altered_placeholder(source, target, languages):
    found = problem(source, target, languages)
    assert found.startswith("placeholders differ")
    assert ("in their order" in found) == (target == "Hay %d archivos en %s.")


@pytest.mark.parametrize("language", ["es", "ru"])
@pytest.mark.parametrize("source", ["Close the door.", "Is there 1 more way to leave the house?"])
@pytest.mark.parametrize(
    "target",
    [
        *(
            "TODO",
            "todo",
            "TBD",
            "N/A",
            "n/a",
            "#N/A",
            "#¡VALOR!",
            "xxx",
            "NULL",
            "-",
            "…",
            "?",
            "0",
        ),
        *("??? see query", "??? ask the client", "[untranslated]", "see comment", "TODO: ask"),
        *("sin traducir", "не переведено", "待翻译", "same as above", "Cierre la [TODO]."),
    ],
)
def test_a_note_is_no_translation(source, target, language):
    assert problem(source, target, f"en>{language}").startswith("no translation")


@table("""
    es | Close the door. | Close the door
    es | Close the door. | CLOSE THE DOOR!
    es | Is it open now? | ¿Is it open now?
    es | Don't go. | Don’t go
    es | Take 2.5 ml daily. | Take 2,5 ml daily.
    es | Save | save.
    zh | Close the door. | Close the door。
    zh>en | 请关门。 | 请关门
""")
def test_the_source_but_for_punctuation_or_case_is_no_translation(source, target, languages):
    assert problem(source, target, languages) == "no translation (the source, barely changed)"


def test_one_target_for_unrelated_sources_is_no_translation():
    filled = [(source, "Falta revisar esta frase.") for source, _ in PAIRS[2:7]]
    alike = [(source, "Vete.") for source in ("Go away.", "Get lost.", "Leave.", "Beat it.")]
    found = problems(filled + alike)
    assert found == ["no translation (the same text for unrelated sources)"] * 5 + [None] * 4


@table("""
    es | Close the door. | Aquí tienes la traducción: Cierra la puerta.
    es | Note: it is shut. | Aquí tienes la traducción: Nota: está cerrada.
    es | Close the door. | Sure! Here is the Spanish translation: Cierra la puerta.
    es | Close the door. | Español: Cierra la puerta.
    es | Close the door. | Cierra la puerta. (Traducción automática)
    es | Close the door. | Cierra la puerta. Espero que esta traducción te sirva.
    es | Close the door. | Lo siento, no puedo traducir eso.
    es | Close the door. | Lo siento, no puedo ayudar con esa solicitud.
    es | Close the door. | Como modelo de lenguaje, no cierro puertas.
    es | Close the door. | Cierra la puerta.<|im_end|>
    es | Close the door. | Cierra la <unk>.
    de | Close the door. | Hier ist die Übersetzung: Schließ die Tür.
    de | Close the door. | Schließ die Tür. Übersetzt mit DeepL.com
    ru | Close the door. | Вот перевод: Закройте дверь.
    zh | Close the door. | 以下是翻译：请关门。
    ja | Close the door. | 翻訳は次のとおりです：ドアを閉めて。
    ko | Close the door. | 번역: 문을 닫으세요.
    ar | Close the door. | إليك الترجمة: أغلق الباب.
""")
def test_unmistakable_chatter_on_one_row(source, target, languages):
    assert problem(source, target, languages).startswith("machine output")


@pytest.mark.parametrize(
    ("pattern", "rows"),
    [("¡Claro que sí! {}", 3), ("[MT] {}", 3), ("{} ¿Algo más?", 3), ("Pues mira esto es {}", 8)],
)
def test_words_that_many_rows_add_are_chatter(pattern, rows):
    added = [(source, pattern.format(target)) for source, target in PAIRS[:rows]]
    found = problems(added + PAIRS[rows:])
    assert all(f"machine output ({rows} rows add" in text for text in found[:rows])
    assert not any(found[rows:])
    assert problem(*added[0]) is None


@pytest.mark.parametrize("opening", ["Warning, ", "Note - ", "Tip: ", "He said that "])
def test_an_opening_that_the_sources_share_is_no_chatter(opening):
    pairs = [(opening + source, f"Tenga esto en cuenta: {target}") for source, target in PAIRS]
    assert not any("machine" in (found or "") for found in problems(pairs))


@pytest.mark.parametrize(
    ("language", "text", "written", "read"),
    [
        ("ru", "Откройте дверь.", "cp1252", "cp1252"),
        ("ru", "Откройте дверь.", "cp1251", "cp1252"),
        ("ru", "Откройте дверь.", "cp1251", "utf-8"),
        ("ru", "Откройте дверь.", "utf-8", "cp1251"),
        ("ru", "Откройте дверь.", "utf-8", "cp1252"),
        ("el", "Άνοιξε την πόρτα.", "cp1252", "cp1252"),
        ("ar", "افتح الباب.", "utf-8", "cp1256"),
        ("hi", "दरवाज़ा खोलो।", "utf-8", "latin-1"),
        ("zh", "请开门。", "cp1252", "cp1252"),
        ("zh", "请把这扇门打开。", "utf-8", "gbk"),
        ("ja", "ドアを開けて。", "utf-8", "cp1252"),
        ("cs", "Otevřete dveře.", "cp1252", "cp1252"),
        ("cs", "Otevřete dveře.", "cp1250", "cp1252"),
        ("cs", "Otevřete dveře.", "utf-8", "cp1250"),
        ("pl", "Proszę otworzyć.", "cp1252", "cp1252"),
        ("hu", "Első ajtó.", "cp1250", "cp1252"),
        ("tr", "Kapıyı aç.", "cp1252", "cp1252"),
        ("ro", "Deschide ușa.", "cp1252", "cp1252"),
        ("vi", "Mở cửa.", "cp1252", "cp1252"),
        ("es", "Ábrela ya.", "ascii", "ascii"),
        ("es", "Ábrela ya.", "utf-8", "mac_roman"),
        ("es", "Ábrela, niño.", "utf-8", "cp1252"),
        ("fr", "Ouvre l’entrée.", "utf-8", "cp1252"),
        ("de", "Öffne die Tür.", "cp1252", "utf-8"),
    ],
)
@pytest.mark.parametrize("source", ["Open the door.", "Open the door?"])
def test_letters_lost_on_saving(source, language, text, written, read):
    damaged = text.encode(written, "replace").decode(read, "replace")
    assert problem(source, text, f"en>{language}") is None
    assert ENCODING in problem(source, damaged, f"en>{language}")


def test_a_last_letter_is_taken_for_lost_only_in_a_damaged_file():
    doubtful = ("Continue", "Pokra?uj hne?"), ("Open it", "Otev?i to"), ("Right now", "Hned te?")
    assert problem(*doubtful[2], "en>cs") is None
    assert all(ENCODING in found for found in problems(doubtful, "en>cs"))


@pytest.mark.parametrize(
    ("source", "target", "languages", "expected"),
    [
        ("This is a long sentence about many different things.", "Sí.", "en>es", "odd length"),
        ("Yes.", "Sí, por supuesto que lo haremos hoy.", "en>es", "odd length"),
        ("We meet again next week.", "Wir treffen uns nächste Woche wieder.", "en>es", "as de"),
        ("Thank you", "Спасибо", "en>es", "wrong language"),
        ("Thank you", "Gracias", "en>ru", "wrong language"),
        ("Open the settings.", "請開啟設定選單。", "en>zh-CN", "reads as zh-Hant"),
        ("Open the settings.", "请开启设置菜单。", "en>zh-TW", "reads as zh-Hans"),
    ],
)
def test_length_and_language(source, target, languages, expected):
    assert expected in problem(source, target, languages)


def test_a_file_in_a_close_language():
    portuguese = [
        "A porta está aberta agora.",
        "Ninguém veio para a reunião.",
        "Aqui vendemos pão e leite.",
        "Minha irmã mora perto do mar.",
        "Lave as mãos com frequência.",
        "Choveu durante a noite toda.",
        "Ela está lendo um bom livro.",
    ]
    found = problems([(source, text) for (source, _), text in zip(PAIRS, portuguese, strict=False)])
    assert found == ["wrong language (reads as pt)"] * 7
    assert problems(PAIRS) == [None] * 10


def test_missing_texts_and_no_rows():
    assert problems([(None, "Hola"), ("Hello", None), ("Take 5", "Tome 6")]) == [
        None,
        None,
        "numbers differ (5 is missing)",
    ]
    nothing = pl.Series([], dtype=pl.String)
    assert find_problems(nothing, nothing, "en", "es").to_list() == []


@pytest.mark.parametrize("language", ["es", "zh", "tlh"])
def test_any_text_gets_an_answer_and_keeps_its_own_numbers_and_placeholders(language):
    chance = random.Random(language)
    pieces = [
        *"01259..,,:-/  ?%$½²٣万{}<>İ'",
        "000",
        "9" * 400,
        "one",
        "mil",
        "May",
        " mg",
        " pm",
        "%s",
    ]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(9))) for _ in range(600)]
    pairs = list(zip(texts[::2], texts[1::2], strict=True))
    assert len(problems(pairs, f"en>{language}")) == len(pairs)
    kept = problems([(f"See ({text})", f"View ({text})") for text, _ in pairs], "en>en")
    assert not any(" differ" in (found or "") for found in kept)


@pytest.mark.slow
def test_importing_loads_no_model():
    code = (
        "import sys, corpusal.ledger.judging; print({'py3langid', 'unicode_rbnf'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
