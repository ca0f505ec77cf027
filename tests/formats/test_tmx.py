import pytest

from corpusal.errors import InputError


def tmx(*units, prologue='<?xml version="1.0" encoding="UTF-8"?>'):
    """Each unit maps language codes to the markup of their segments."""
    body = "".join(
        "<tu>"
        + "".join(f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in unit.items())
        + "</tu>\n"
        for unit in units
    )
    return f'{prologue}\n<tmx version="1.4"><header/><body>\n{body}</body></tmx>\n'


def test_language_codes(save, read):
    text = tmx(
        {"EN-us": "a", "es_ES": "x"},
        {"es_ES": "y", "fr": "f", "EN-us": "b"},
        {"eng": "c", "spa": "z"},
        {"en": "d", "fr": "g"},
        {"fr": "h", "es": "w"},
    )
    assert read(save("a.tmx", text), show="line source target skip") == [
        (3, "a", "x", None),
        (4, "b", "y", None),
        (5, "c", "z", None),
        (6, "d", None, None),
        (7, None, "w", "no text in en"),
    ]


def test_the_closest_variety_wins(save, read):
    path = save("a.tmx", tmx({"pt-PT": "p", "en-GB": "g", "pt-BR": "b", "en-US": "u"}))
    assert read(path, languages="en-US pt_BR") == [("u", "b")]
    assert read(path, languages="pt-BR pt-PT") == [("b", "p")]


def test_no_matching_language_lists_the_codes_found(save, read):
    path = save("a.tmx", tmx({"EN-us": "a", "fr-FR": "f"}, {"de": "d"}))
    with pytest.raises(InputError, match="from en to es; the languages found are EN-us, de, fr-FR"):
        read(path)
    assert read(path, purpose="pool")[0] == ("a", None)
    assert read(path, target_column="fr")[0] == ("a", "f")


@pytest.mark.parametrize(
    "markup",
    [
        'Press <bpt i="1">&lt;b&gt;</bpt>Save<ept i="1">&lt;/b&gt;</ept> now',
        'Press <g id="1">Save</g> now',
        "Press <hi>Sa<ph>&lt;i&gt;</ph>ve</hi><it pos='end'>x</it> <ut>\\b</ut>now",
        "Press <ph>&lt;img alt='<sub>a disk</sub>'&gt;</ph>Save<!-- c --> <![CDATA[now]]>",
        "Press Save<ph>&lt;br/&gt;</ph>now",
        "Press\x0bSave&#x1F;now",
    ],
)
def test_inline_tags_and_control_characters(save, read, markup):
    assert read(save("a.tmx", tmx({"en": markup, "es": "x"}))) == [("Press Save now", "x")]


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [
        ("UTF-16", "utf-16"),
        ("UTF-16", "utf-8"),
        ("UTF-8", "utf-16"),
        ("UTF-8", "utf-8-sig"),
        ("windows-1250", "cp1250"),
        ("ISO-8859-15", "iso8859-15"),
        ("windows-1252", "utf-8-sig"),
    ],
)
def test_encodings_rightly_or_wrongly_declared(save, read, declared, encoding):
    text = tmx({"en": "5 €", "es": "aún"}, prologue=f'<?xml version="1.0" encoding="{declared}"?>')
    assert read(save("a.xml", text.encode(encoding))) == [("5 €", "aún")]


def test_a_long_file_keeps_every_unit_and_its_line(save, read):
    units = [{"en": f"{n} &amp;&#11;ñ", "es": "x"} for n in range(70_000)]
    rows = read(save("a.tmx", tmx(*units)), show="line source")
    assert rows == [(n + 3, f"{n} & ñ") for n in range(70_000)]


@pytest.mark.parametrize("kept", [-8, -20, -45])
def test_a_cut_off_file_is_placed(save, read, kept):
    text = tmx(*[{"en": "a", "es": "x"}] * 5)[:kept]
    with pytest.raises(InputError, match=f"line {text.count(chr(10)) + 1}: the file is cut off"):
        read(save("a.tmx", text))


@pytest.mark.parametrize("markup", ["a & b", "a <b>c", "a&nbsp;b"])
def test_bad_markup_is_placed(save, read, markup):
    with pytest.raises(InputError, match=r"line 4: .*not well-formed"):
        read(save("a.tmx", tmx({"en": "a", "es": "x"}, {"en": markup, "es": "y"})))


@pytest.mark.parametrize("padding", [0, 10_000])
def test_entities_are_never_expanded(save, read, padding):
    other = save("other.txt", "contents of another file")
    entity = f'<!ENTITY e SYSTEM "{other.as_uri()}">'
    prologue = f"<!DOCTYPE tmx [<!--{' ' * padding}-->{entity}]>"
    with pytest.raises(InputError, match="never expands"):
        read(save("a.tmx", tmx({"en": "&e;", "es": "x"}, prologue=prologue)))


def test_a_named_dtd_is_not_loaded(save, read):
    dtd = save("tmx14.dtd", "this would not parse")
    text = tmx({"en": "a", "es": "x"}, prologue=f'<!DOCTYPE tmx SYSTEM "{dtd.as_uri()}">')
    assert read(save("a.tmx", text)) == [("a", "x")]


@pytest.mark.parametrize("depth", [300, 100_000])
def test_deep_nesting_is_refused(save, read, depth):
    with pytest.raises(InputError, match="nested past the limit"):
        read(save("a.tmx", tmx({"en": f"{'<hi>' * depth}a{'</hi>' * depth}", "es": "x"})))


def test_other_xml_is_refused_by_name(save, read):
    for name in ("a.xml", "a.tmx"):
        with pytest.raises(InputError, match="its root is <menu>"):
            read(save(name, "<menu><string>a</string></menu>"), purpose="pool")


def test_a_wrong_declaration_is_refused_with_its_cure(save, read):
    path = save("a.tmx", tmx({"en": "Open", "es": "Otevřete"}).encode("cp1250"))
    with pytest.raises(InputError, match=r"line 3: .*not in the encoding .*--encoding"):
        read(path)
    assert read(path, encoding="cp1250") == [("Open", "Otevřete")]


def test_control_characters_in_utf_16(save, read):
    text = tmx({"en": "a&#x1F;b\x0bc", "es": "上"}, prologue='<?xml version="1.0"?>')
    assert read(save("a.tmx", text.encode("utf-16"))) == [("a b c", "上")]


@pytest.mark.parametrize(
    ("project", "other", "own"),
    [
        ("zh-Hans", "zh-TW", "zh-CN"),
        ("zh", "zh-HK", "zh-Hans-CN"),
        ("zh-TW", "zh", "zh-Hant"),
        ("sr-Latn", "sr-Cyrl", "sr@latin"),
        ("sr@latin", "sr-RS", "sr-Latn-RS"),
        ("pt-BR", "pt-PT", "pt-BR"),
        ("es-MX", "es-ES", "es"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_another_script_or_region_is_no_fallback(save, read, project, other, own, encoding):
    text = tmx({"en": "a", other: "wrong"}, {"en": "b", other: "wrong", own: "right"})
    path = save("a.tmx", text.encode(encoding))
    assert read(path, languages=f"en {project}") == [("a", None), ("b", "right")]


def test_another_region_is_read_if_there_is_nothing_closer(save, read):
    path = save("a.tmx", tmx({"en-GB": "a", "pt-PT": "p", "zh-TW": "t"}))
    assert read(path, languages="en-US pt-BR") == [("a", "p")]
    with pytest.raises(InputError, match="the languages found are en-GB, pt-PT, zh-TW"):
        read(path, languages="en zh-CN")


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("<ph>%s</ph> of <ph>%d</ph>", "<ph>%d</ph>: <ph>%s</ph>", ("%s of %d", "%d: %s")),
        ('<ph x="7"/> to <ph x="8"/>', '<ph x="8"/> de <ph x="7"/>', ("{1} to {2}", "{2} de {1}")),
        ("Call <ph>&lt;name/&gt;</ph>", "Llama a <ph>&lt;n/&gt;</ph>", ("Call {1}", "Llama a {1}")),
        ("a<ph>&amp;nbsp;</ph>b", 'x<ph type="lb"/>y', ("a b", "x y")),
        ("&lt;g0&gt;Save&lt;/g0&gt; &lt;x1/&gt;", "a&lt;br2/&gt;b", ("Save {1}", "a b")),
    ],
)
def test_codes(save, read, source, target, expected):
    assert read(save("a.tmx", tmx({"en": source, "es": target}))) == [expected]


@pytest.mark.parametrize(
    ("datatype", "expected"),
    [
        ("html", "Tea & cake"),
        ("PlainText", "<p>Tea &amp; <b>cake</b>"),
        ("xml", "<p>Tea &amp; cake"),
    ],
)
def test_html_is_markup_if_declared_or_paired(save, read, datatype, expected):
    text = tmx({"en": "<![CDATA[<p>Tea &amp; <b>cake</b>]]>", "es": "x"})
    text = text.replace("<header/>", f'<header datatype="{datatype}"/>')
    assert read(save("a.tmx", text)) == [(expected, "x")]


def test_a_memory_with_no_seg(save, read):
    unit = '<tu><tuv lang="en"><note>A verb</note>Open it</tuv><tuv lang="es">Ábrelo</tuv></tu>'
    path = save("a.tmx", f"<tmx><body>{unit}</body></tmx>")
    assert read(path, show="source target note") == [("Open it", "Ábrelo", "A verb")]


def test_notes(save, read):
    remarks = '<note>A month</note><prop type="x-Context">0, 0</prop><prop type="x-id">a</prop>'
    text = tmx({"en": "May", "es": "mayo"}).replace("<tu>", f"<tu>{remarks}")
    assert read(save("a.tmx", text), show="note comment") == [("A month", None)]


@pytest.mark.parametrize(("code", "count"), [("pt-PT", 1), ("pt", 0), ("pt-BR", 0)])
def test_another_regions_text_is_read_with_a_notice(save, read, notes, code, count):
    for path in save("a.tmx", tmx({"en": "a", code: "p"})), save("a.csv", f"en,{code}\na,p\n"):
        notes.clear()
        assert read(path, languages="en pt-BR") == [("a", "p")]
        assert [note.lower() for note in notes if " as source" not in note] == [
            f"{path} has no pt-br, so its pt-pt is read in its place.".lower()
        ] * count
