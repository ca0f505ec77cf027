import bz2
import gzip
import io
import lzma
import random
import zipfile

import pytest

from corpusal.errors import InputError
from corpusal.formats import expand_paths, limits

PACKERS = {"gz": gzip.compress, "xz": lzma.compress, "bz2": bz2.compress}
TMX = """<tmx><body><tu>
<tuv lang="en"><seg>a</seg></tuv><tuv lang="es"><seg>x</seg></tuv>
</tu></body></tmx>"""


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize("suffix", PACKERS)
def test_compression_is_known_by_content(save, read, suffix):
    data = b"source,target\na,x\n"
    packed = PACKERS[suffix](data)
    for name, content in [
        (f"a.csv.{suffix}", packed),
        (f"b.csv.{suffix}", data),
        ("a.csv", packed),
    ]:
        assert read(save(name, content)) == [("a", "x")]


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_cut_off_compressed_file_is_placed(save, read, suffix):
    numbers = random.Random(1)
    data = PACKERS[suffix](b"".join(b"%d\n" % numbers.getrandbits(64) for _ in range(60_000)))
    with pytest.raises(InputError, match=r"cut off or damaged after [\d,]+ unpacked") as caught:
        read(save(f"a.txt.{suffix}", data[: len(data) * 9 // 10]), purpose="pool")
    assert 40_000 < caught.value.line < 55_000


@pytest.mark.parametrize(
    "members",
    [
        {"a.tmx": TMX, "__MACOSX/._a.tmx": "\0", "README": "Read me"},
        {"a.tmx.gz": gzip.compress(TMX.encode())},
        {"memory.xml": TMX},
        {"a.tmx": TMX, "skeleton.xml": "<a/>", "notes.txt": "Thanks"},
        {"c.en-es.en": "a\n", "c.en-es.es": "x\n", "c.en-es.xml": "<a/>", "LICENSE": "Free"},
        {"spa-eng/_about.txt": "About", "spa-eng/spa.txt": "a\tx\n"},
    ],
)
def test_archives(save, read, members):
    assert read(save("a.zip", zipped(members))) == [("a", "x")]


def test_the_closest_variant_in_an_archive_is_read(save, read):
    path = save("a.zip", zipped({"c.en": "a\n", "c.pt_BR": "x\n", "c.pt_PT": "w\n"}))
    assert read(path, languages="en pt-BR") == [("a", "x")]
    assert read(path, languages="en pt-PT") == [("a", "w")]


def test_every_file_of_an_archive_is_read_and_errors_name_it(save, read):
    members = {"b.csv": "en,es\nb,y\n", "a.tsv": "a\tx\n"}
    assert read(save("a.zip", zipped(members))) == [("a", "x"), ("b", "y")]
    with pytest.raises(InputError, match=r"a\.zip \(c\.jsonl\), line 1"):
        read(save("a.zip", zipped(members | {"c.jsonl": "{"})))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.zip", zipped({"a.tmx": TMX})[:-30], "not a whole zip archive"),
        ("a.zip", zipped({".hidden": "a"}), "holds no files"),
        ("a.zip", zipped({}), "holds no files"),
        ("a.zip", zipped({"b.zip": zipped({"a.tmx": TMX})}), "archive inside an archive"),
        ("a.docx", zipped({"[Content_Types].xml": ""}), "an Office document"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1", r"Save it as plain \.xlsx"),
        ("a.pdf", b"%PDF-1.7\n", "a PDF"),
        ("a.png", random.Random(1).randbytes(2000), "not a text file"),
        ("a.parquet", b"PAR1\x15\x00", "not a whole Parquet file"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_is_named(save, read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(save(name, content), purpose="pool")


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.jsonl", "a.xlsx", "a.tmx", "a.xlf", "a.po"])
def test_an_empty_file_has_no_segments(save, read, name):
    assert read(save(name, ""), purpose="pool") == []


def test_a_missing_file_or_a_folder(read, tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read(tmp_path / "a.tsv")
    with pytest.raises(InputError, match="a folder"):
        read(tmp_path)


def test_what_unpacks_beyond_reason_is_refused(save, read, monkeypatch):
    monkeypatch.setattr(limits, "_ANY_RATIO_BELOW", 1 << 20)
    data = b"aaaaaaa\n" * (1 << 19)
    for path in save("a.txt.gz", gzip.compress(data)), save("a.zip", zipped({"a.txt": data})):
        with pytest.raises(InputError, match="unpacks to over 500 times"):
            read(path, purpose="pool")


def test_folders_and_globs(save, tmp_path):
    b, a, c = save("d/b.txt", ""), save("d/a [1].txt", ""), save("d/sub/c.tsv", "")
    for clutter in (".DS_Store", ".git/config", "~$open.xlsx", "sub/Thumbs.db"):
        save(f"d/{clutter}", "")
    assert expand_paths(tmp_path / "d") == expand_paths(tmp_path / "d/*") == [a, b, c]
    assert expand_paths(f"{tmp_path}/**/*.txt") == [a, b]
    assert expand_paths(a) == [a]
    with pytest.raises(InputError, match="no file matches"):
        expand_paths(tmp_path / "*.po")
    with pytest.raises(InputError, match="no such file or folder"):
        expand_paths(tmp_path / "e")
