"""Files as real tools wrote them, each checked against a reader that shares no code with ours."""

import gzip
import re
import zipfile
from xml.etree import ElementTree

import pytest
from babel.messages.pofile import read_po

from corpusal.errors import InputError

# The languages to read, and how many segments there are.
FILES = {
    "tmx/2.tmx": ("zh en", 1729),
    "tmx/22004D0093.tmx": ("en cs", 64),
    "tmx/ImportTest1F.tmx": ("en-us en-gb", 3),
    "tmx/all.en-es-LA.tmx.zip": ("en es", 3071),
    "tmx/html_test.tmx": ("en fr", 11),
    "tmx/mytm.tmx": ("en fr", 25),
    "tmx/project_save.tmx": ("en fr", 5),
    "tmx/test-match-stat-en-ca.tmx": ("en ca", 259),
    "tmx/test-match-stat-en-ca11.tmx": ("en ca", 259),
    "tmx/test01.tmx": ("en fr", 4),
    "tmx/tmxtest-attributes.tmx": ("en fr", 9),
    "xliff-1.2/RB-12-Test02.xlf": ("en fr", 9),
    "xliff-1.2/SF-12-Test02.xlf": ("en es", 98),
    "xliff-1.2/file-XLIFFFilter-tags.xlf": ("en be", 10),
    "xliff-1.2/file-with-nested-group.xliff": ("en es", 5),
    "mqxliff/MQ-12-Test01.xlf": ("en fr", 119),
    "sdlxliff/TS09-12-Test01.sdlxliff": ("en de", 42),
    "sdlxliff/test1.docx.sdlxliff": ("en fr", 4),
    "xliff-2/everything-core.xlf": ("en fr", 4),
    "xliff-2/sample1.xlf": ("en de", 1),
    "xliff-2/sourceOnly.xlf": ("en fr", 1),
    "xliff-2/testTranslateWithTarget.xlf": ("en fr", 2),
    "xliff-2/withReorderedCodes.xlf": ("en fr", 5),
    "po/test_iso-8859-15.po": ("en fr", 5),
    "po/test_msgctxt.po": ("en fr", 4),
    "po/test_previous_msgid.po": ("en fr", 3),
    "po/test_utf8.po": ("en es", 752),
    "wmt-xml/sample-src-ref.xml": ("en ha", 1005),
    "wmt-xml/sample-src.xml": ("en ha", 1005),
}
LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def tree(path):
    """The document by the standard library's parser, with native codes emptied."""
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            root = ElementTree.fromstring(archive.read(path.stem))
    else:
        root = ElementTree.parse(path).getroot()
    for node in list(root.iter()):
        if re.fullmatch(r"(\{.*\})?(bpt|ept|ph|it|ut)", node.tag):
            node.text, node[:] = "", []
    return root


def text(node):
    return "" if node is None else "".join(node.itertext())


def tmx_pairs(path, *codes):
    for unit in tree(path).iter("tu"):
        texts = {
            (v.get(LANG) or v.get("lang")).lower(): text(v.find("seg")) for v in unit.iter("tuv")
        }
        yield [next((t for code, t in texts.items() if code.startswith(c)), "") for c in codes]


def xliff_pairs(path, *codes):
    root = tree(path)
    for unit in root.iterfind(".//{*}trans-unit"):
        yield text(unit.find("{*}source")), text(unit.find("{*}target"))
    for unit in root.iterfind(".//{*}unit"):
        parts = [part for part in unit if part.tag.endswith(("}segment", "}ignorable"))]
        targets = {
            int(target.get("order", n)): text(target)
            for n, part in enumerate(parts, 1)
            if (target := part.find("{*}target")) is not None
        }
        source = "".join(text(part.find("{*}source")) for part in parts)
        yield source, "".join(targets[n] for n in sorted(targets))


def po_pairs(path, *codes):
    with path.open(encoding="iso8859-15" if "8859" in path.name else "utf-8") as file:
        catalogue = read_po(file)
    for message in [*list(catalogue)[1:], *catalogue.obsolete.values()]:
        if message.pluralizable:
            yield from zip(message.id, message.string, strict=True)
        else:
            yield message.id, message.string


def wmt_pairs(path, *codes):
    for document in tree(path).iter("doc"):
        sources = [text(segment) for segment in document.iterfind("src//seg")]
        targets = [text(segment) for segment in document.iterfind("ref//seg")]
        yield from zip(sources, targets or [""] * len(sources), strict=True)


def squeezed(pairs):
    unwanted = re.compile(
        r"\s|\{\d+\}|</?[a-z][^<>]*>"
    )  # the peer has no placeholders, and keeps HTML
    return [[unwanted.sub("", side or "") for side in pair] for pair in pairs]


def test_every_sample_is_listed(shared_data):
    folder = shared_data / "formats"
    assert {path.relative_to(folder).as_posix() for path in folder.glob("*/*")} == FILES.keys()


@pytest.mark.parametrize("name", FILES)
def test_tool_written_files(shared_data, read, name):
    path, (languages, count) = shared_data / "formats" / name, FILES[name]
    peer = {"tmx": tmx_pairs, "po": po_pairs, "wmt-xml": wmt_pairs}.get(
        path.parent.name, xliff_pairs
    )
    purpose = "pool" if name == "wmt-xml/sample-src.xml" else "pairs"
    pairs = read(path, languages=languages, purpose=purpose)
    assert len(pairs) == count
    assert squeezed(pairs) == squeezed(peer(path, *languages.split()))


@pytest.mark.parametrize("name", [name for name in FILES if not name.startswith("po/")])
def test_other_languages_are_refused_with_the_codes_found(shared_data, read, name):
    languages = FILES[name][0].split()
    with pytest.raises(InputError, match=f"(?i)the languages found are .*{languages[0]}"):
        read(shared_data / "formats" / name, languages="sw yo")


@pytest.mark.parametrize("year", range(2009, 2014))
def test_wmt_sgml_equals_the_published_text(shared_data, read, year):
    folder = shared_data / "newstest"
    paths = (folder / "sgm" / f"newstest{year}-{side}.sgm.gz" for side in ("src.en", "ref.es"))
    published = [
        gzip.decompress((folder / f"newstest{year}.{part}.gz").read_bytes()).decode().splitlines()
        for part in ("en", "es", "doc")
    ]
    rows = read(*paths, show="source target document")
    assert squeezed(rows) == squeezed(zip(*published, strict=True))
