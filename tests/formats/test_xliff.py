import pytest

from corpusal.errors import InputError

SHOWN = "id source target skip"
UNTOUCHED, MACHINE = "untouched copy of the source", "untouched machine draft"
UNFINISHED, SUGGESTION = "marked as not yet translated", "unconfirmed suggestion"


def version_1(body, source="en-US", target="es", namespaces=""):
    return (
        f'<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" {namespaces}>'
        f'<file original="a.doc" source-language="{source}" target-language="{target}">'
        f"<body>{body}</body></file></xliff>"
    )


def version_2(body):
    return (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.1" srcLang="en" '
        f'trgLang="es"><file id="f"><unit id="7">{body}</unit></file></xliff>'
    )


def unit(rest, attributes=""):
    return f'<trans-unit id="7" {attributes}><source>One. Two.</source>{rest}</trans-unit>'


def marks(*texts, between=" "):
    return between.join(f'<mrk mtype="seg" mid="{n}">{t}</mrk>' for n, t in enumerate(texts, 1))


SEGMENTED = f"<seg-source>{marks('One.', 'Two.')}</seg-source>"


@pytest.mark.parametrize(
    ("rest", "target", "skip"),
    [
        ("", None, None),
        ('<target state="new"/>', None, None),
        ("<alt-trans><target>Uno.</target></alt-trans>", None, None),
        ('<target state="new">One. Two.</target>', "One. Two.", UNTOUCHED),
        ('<target state="needs-translation">One.  Two.</target>', "One.  Two.", UNTOUCHED),
        ('<target state="translated">One. Two.</target>', "One. Two.", None),
        ('<target state="new">Uno. Dos.</target>', "Uno. Dos.", None),
        ('<target state="needs-translation">Uno.</target>', "Uno.", UNFINISHED),
        ('<target state="needs-review-translation">Uno.</target>', "Uno.", None),
        ('<target state-qualifier="fuzzy-match">Uno.</target>', "Uno.", SUGGESTION),
        ('<target state="translated" state-qualifier="fuzzy-match">Uno.</target>', "Uno.", None),
        ('<target state-qualifier="mt-suggestion">Uno.</target>', "Uno.", MACHINE),
        ('<target state="final" state-qualifier="mt-suggestion">Uno.</target>', "Uno.", None),
        (f"<target>{marks('Uno.', 'Dos.')}</target>", "Uno. Dos.", None),
        (f"{SEGMENTED}<target>{marks('Uno.', 'Dos.', between='')}</target>", "Uno. Dos.", None),
        (f"<target>{marks('一。', '二。', between='')}</target>", "一。二。", None),
        (f"<target>{marks('Uno.', '')}</target>", "Uno.", "partly translated"),
        (f"{SEGMENTED}<target>{marks('Uno.')}</target>", "Uno.", "partly translated"),
        (f"{SEGMENTED}<target>{marks('', '')}</target>", None, None),
        ('<target><g id="1">Uno.</g><x id="2" ctype="lb"/>Dos.</target>', "Uno. Dos.", None),
        ('<target>Un<mrk mtype="x-sdl-deleted">a</mrk>o.</target>', "Uno.", None),
    ],
)
def test_returns_in_version_1(save, read, rest, target, skip):
    path = save("a.xlf", version_1(unit(rest)))
    assert read(path, purpose="returns", show=SHOWN) == [("7", "One. Two.", target, skip)]
    owned = None if skip or 'state="new"' in rest else target
    assert read(path, purpose="pool", show=SHOWN) == [("7", "One. Two.", owned, None)]


def segment(source, target=None, state="translated", order=""):
    target = "" if target is None else f"<target {order}>{target}</target>"
    return f'<segment state="{state}"><source>{source}</source>{target}</segment>'


SPACE = "<ignorable><source> </source></ignorable>"


@pytest.mark.parametrize(
    ("body", "target", "skip"),
    [
        (segment("One. Two."), None, None),
        (segment("One. Two.", "One. Two.", "initial"), "One. Two.", UNTOUCHED),
        (
            segment('<pc id="1">One.</pc><ph id="2" type="fmt"/> Two.', "Uno.", "initial"),
            "Uno.",
            None,
        ),
        (segment("One.", "Uno.") + SPACE + segment("Two.", "Dos."), "Uno. Dos.", None),
        (segment("One.", "Uno.") + segment("Two.", "Dos."), "Uno. Dos.", None),
        (segment("One.", "Uno.") + segment("Two."), "Uno.", "partly translated"),
        (
            segment("One.", "Uno.", order='order="3"')
            + SPACE
            + segment("Two.", "Dos.", order='order="1"'),
            "Dos. Uno.",
            None,
        ),
    ],
)
def test_returns_in_version_2(save, read, body, target, skip):
    path = save("a.xlf", version_2(body))
    assert read(path, purpose="returns", show=SHOWN) == [("7", "One. Two.", target, skip)]


@pytest.mark.parametrize(
    ("second", "text", "skip"),
    [
        ('conf="Translated" origin="nmt"', "Dos.", None),
        ('conf="Draft" origin="interactive"', "Dos.", None),
        ('conf="Draft" origin="nmt"', "Dos.", MACHINE),
        ('conf="Draft" origin="tm" percent="80"', "Dos.", "unconfirmed suggestion"),
        ('conf="RejectedTranslation"', "Dos.", "rejected in review"),
        ('origin="source"', "Two.", UNTOUCHED),
    ],
)
def test_trados(save, read, second, text, skip):
    levels = f'<sdl:seg id="1" conf="Translated"/><sdl:seg id="2" {second}/>'
    body = unit(
        f"{SEGMENTED}<target>{marks('Uno.', text)}</target><sdl:seg-defs>{levels}</sdl:seg-defs>"
    )
    text = version_1(body, namespaces='xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0"')
    rows = read(save("a.sdlxliff", text), purpose="returns", show="id source skip")
    assert rows == [(None, "One. Two.", skip)]


@pytest.mark.parametrize(
    ("status", "skip"), [("ManuallyConfirmed", None), ("MachineTranslated", MACHINE)]
)
def test_memoq(save, read, status, skip):
    body = unit("<target>Uno.</target>", f'mq:status="{status}"')
    path = save("a.mqxliff", version_1(body, namespaces='xmlns:mq="MQXliff"'))
    assert read(path, purpose="returns", show=SHOWN) == [(None, "One. Two.", "Uno.", skip)]


def test_a_group_that_is_not_to_be_translated(save, read):
    body = unit("<target>a</target>") + unit("<target>b</target>", 'translate="yes"')
    path = save("a.xlf", version_1(f'<group translate="no"><group>{body}</group></group>'))
    assert read(path, show="document skip") == [
        ("a.doc", "marked as not to translate"),
        ("a.doc", None),
    ]
    assert read(path, purpose="pool", show="source skip") == [
        (None, "marked as not to translate"),
        ("One. Two.", None),
    ]
    path = save("b.xlf", version_2(segment("a")).replace('id="f"', 'id="f" translate="no"'))
    assert read(path, purpose="pool", show="source skip") == [(None, "marked as not to translate")]


def test_languages(save, read):
    path = save("a.xlf", version_1(unit("<target>Un.</target>"), target="fr-FR"))
    assert read(path, languages="fr en") == [("Un.", "One. Two.")]
    assert read(path, purpose="pool") == [("One. Two.", None)]
    assert read(path, purpose="pool", languages="fr es") == [("Un.", None)]
    assert read(path, target_column="fr") == [("One. Two.", "Un.")]
    for purpose in ("pairs", "returns"):
        with pytest.raises(InputError, match="the languages found are en-US, fr-FR"):
            read(path, purpose=purpose)


def test_a_target_language_stated_only_on_the_target(save, read):
    path = save("a.xlf", version_1(unit('<target xml:lang="fr">Un.</target>'), target=""))
    with pytest.raises(InputError, match="the languages found are en-US, fr"):
        read(path)


def test_a_large_embedded_document_is_passed_over(save, read):
    header = f"<header><internal-file>{'QUJD' * 3_000_000}</internal-file></header><body>"
    text = version_1(unit("<target>Uno.</target>")).replace("<body>", header)
    assert read(save("a.sdlxliff", text)) == [("One. Two.", "Uno.")]


def test_a_state_of_new_is_no_labeled_pair_unless_corpusal_wrote_it(save, read):
    text = version_1(unit('<target state="new">Uno.</target>'))
    assert read(save("a.xlf", text), show="skip") == [(UNFINISHED,)]
    assert read(save("a.xlf", text.replace("a.doc", "ORD1-0A2F")), show="skip") == [(None,)]
    text = version_2(segment("a", "x", "initial"))
    assert read(save("a.xlf", text), show="skip") == [(UNFINISHED,)]


def pair(source, target="x", attributes="", rest=""):
    texts = f"<source>{source}</source><target>{target}</target>"
    return f'<trans-unit id="7" {attributes}>{texts}{rest}</trans-unit>'


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            'Hello <x id="1" equiv-text="{{name}}"/>, you have <x id="2"/> items',
            "Hello {{name}}, you have {2} items",
        ),
        ('Hi <ph id="1">&lt;mq:rxt displaytext="n" val="%s" /&gt;</ph>', "Hi %s"),
        ('{1} and <x id="9"/>', "{1} and {2}"),
        ('See <x id="1" ctype="x-param"/>', "See {1}"),
        ('a<ph id="1">&lt;mq:ch val="&#10;" /&gt;</ph>b', "a b"),
        ('a<ph id="1">&lt;mq:ch val="nbsp" /&gt;</ph>b', "a b"),
        ('a<x id="1" equiv-text=" "/>b<x id="2" equiv-text="&#10;"/>c', "a b c"),
        ('a<x id="1" ctype="x-tab"/>b<ph id="2">&amp;nbsp;</ph>c<ph id="3">\\n</ph>d', "a b c d"),
        ('a<ept id="1">&lt;/td&gt;</ept><bpt id="2">&lt;td&gt;</bpt>b', "a  b"),
        ('R<ph id="1">&amp;amp;</ph>D <ph id="2">&amp;</ph>File', "R&D File"),
        ('<x id="START_TAG_APP_LINK" equiv-text="&lt;app-link&gt;"/>Go<x id="CLOSE_TAG"/>', "Go"),
        ('<x id="1" ctype="x-b"/>Go<x id="2" equiv-text="&lt;/b&gt;"/>', "Go"),
        ('<x id="1"/>', ""),
        ("&lt;g0&gt;Save&lt;/g0&gt;", "Save"),
        ("Use the &lt;b&gt; tag", "Use the <b> tag"),
    ],
)
def test_codes(save, read, source, expected):
    assert read(save("a.xlf", version_1(pair(source))), show="source") == [(expected,)]


def test_a_code_in_the_target_is_what_it_was_in_the_source(save, read):
    source = '<x id="a" equiv-text="%s"/> has<x id="b" ctype="lb"/><x id="c"/>'
    body = pair(source, '<x id="c"/><x id="b"/>de <x id="a"/>') + pair("a", 'x<x id="1"/>')
    assert read(save("a.xlf", version_1(body))) == [("%s has {2}", "{2} de %s"), ("a", "x")]


def test_codes_of_version_2(save, read):
    data = '<originalData><data id="d1">&lt;br/&gt;</data><data id="d2">%d</data></originalData>'
    source = 'a<ph id="1" dataRef="d1"/><ph id="2" dataRef="d2"/> <ph id="3" disp="{{ n }}"/>'
    body = data + segment(source, '<ph id="3"/> <ph id="2"/>')
    assert read(save("a.xlf", version_2(body))) == [("a %d {{ n }}", "{{ n }} %d")]


def test_html_in_the_text(save, read):
    html = '<![CDATA[<p>Read <a href="a>" class="btn big">our guide</a>&#32;first.</p>]]>'
    path = save("a.xlf", version_1(pair(html, attributes='datatype="html"')))
    assert read(path, show="source") == [("Read our guide first.",)]


PHRASE = 'xmlns:m="http://www.memsource.com/mxlf/2.0"'


@pytest.mark.parametrize(
    ("attributes", "skip"),
    [
        ('m:confirmed="1" m:trans-origin="mt"', None),
        ('m:confirmed="0" m:trans-origin="mt"', MACHINE),
        ('m:confirmed="0" m:trans-origin="tm" m:score="0.87"', SUGGESTION),
        ('m:confirmed="0" m:trans-origin="tm" m:score="1.01"', None),
    ],
)
def test_phrase(save, read, attributes, skip):
    marks = "".join(
        f'<m:mark id="{n}"><m:content>{code}</m:content></m:mark>'
        for n, code in [(3, "&lt;w:tab/&gt;"), (4, "%s")]
    )
    source, target = "{1>valve&lt;1} {2}{3}{b>{4}&lt;b}", "{4} {2}{j}{1>válvula&lt;1}"
    body = pair(source, target, attributes, f"<m:tunit-metadata>{marks}</m:tunit-metadata>")
    path = save("a.txt", version_1(body, namespaces=PHRASE))
    rows = read(path, format="mxliff", purpose="returns", show=SHOWN)
    assert rows == [(None, "valve {2} %s", "%s {2} válvula", skip)]


def test_trados_keeps_codes_and_comments_apart_from_the_text(save, read):
    header = (
        '<header><sdl:tag id="1"><sdl:ph>&lt;br/&gt;</sdl:ph></sdl:tag><sdl:cmt-def id="c">'
        "<sdl:Comment>Order reference: ORD2-00FF</sdl:Comment><sdl:Comment>Which?</sdl:Comment>"
        "</sdl:cmt-def></header><body>"
    )
    body = pair('a<x id="1"/>b', '<mrk mtype="x-sdl-comment" sdl:cid="c">x</mrk>')
    text = version_1(body, namespaces='xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0"')
    path = save("a.sdlxliff", text.replace("<body>", header))
    rows = read(path, purpose="returns", show="source order comment")
    assert rows == [("a b", "ORD2-00FF", "Which?")]


def test_notes_and_contexts(save, read):
    remarks = (
        '<context-group><context context-type="sourcefile">a.ts</context>'
        '<context context-type="x-meaning">month</context></context-group><note>Short</note>'
    )
    body = f"<group><note>Calendar</note>{pair('May', rest=remarks)}</group>"
    rows = read(save("a.xlf", version_1(body)), show="note context")
    assert rows == [("Calendar; Short", "month")]
    notes = '<notes><note category="location">a.ts:3</note><note>A verb</note></notes>'
    path = save("a.xlf", version_2(notes + segment("May")))
    assert read(path, purpose="pool", show="note") == [("A verb",)]
