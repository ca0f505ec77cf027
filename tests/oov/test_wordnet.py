import hashlib
import io
import tarfile
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from corpusal.errors import InputError, MissingPartError
from corpusal.oov import download
from corpusal.oov import wordnet as module
from corpusal.oov.wordnet import FILES, WordNet, find_wordnet

SMALL = dict.fromkeys(FILES, b"") | {
    "index.noun": b"dog n 1 0 1 0 00000000\ncur n 1 1 @ 1 0 00000035\n",
    "data.noun": b"00000000 05 n 01 dog 0 000 | a pet\n"
    b"00000035 05 n 02 cur 0 mutt 0 001 @ 00000000 n 0000 | a mongrel\n",
}


@pytest.fixture
def bare(tmp_path, monkeypatch):
    """A machine without WordNet, whose only download is from a server of the test's own."""
    for name in ("HOME", "XDG_DATA_HOME", "NLTK_DATA", "WNSEARCHDIR"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setattr(module, "_SYSTEM_FOLDERS", ())
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(download, "URL", f"http://127.0.0.1:{server.server_port}/wn.tar.gz")
        yield
        server.shutdown()


def reads_small(folder):
    return WordNet(folder).related("cur", "noun", 2) == {"mutt": 0, "dog": 1}


def test_the_papers_example(either_wordnet):
    related = WordNet(either_wordnet).related("hit", "verb", 2)
    assert [related[lemma] for lemma in ("strike", "reach", "attack")] == [0, 0, 1]


def test_depth_and_proper_names(either_wordnet):
    net = WordNet(either_wordnet)
    assert net.related("poodle", "noun", 0) == {"poodle dog": 0}
    assert net.related("poodle", "noun", 2)["canine"] == 2
    assert "carnivore" not in net.related("poodle", "noun", 2)
    assert "Republic of Turkey" not in net.related("turkey", "noun", 1)


def test_lemmas(either_wordnet):
    net = WordNet(either_wordnet)
    assert net.lemmas("geese", "noun") == ["goose"]
    assert net.lemmas("puppies", "noun") == ["puppy"]
    assert net.lemmas("fought", "verb") == ["fight"]
    assert net.lemmas("ice-creams", "noun") == ["ice-cream"]
    assert net.lemmas("xyzzy", "noun") == []


def test_without_wordnet_the_message_names_the_cure(bare, project, cli):
    assert not download.has_wordnet()
    assert "corpusal setup oov" in cli("oov", "candidates", "A mutt.", code=1).stderr


def test_download(bare, tmp_path, monkeypatch):
    with pytest.raises(MissingPartError, match=r"could not be fetched.*--wordnet"):
        download.install_wordnet()
    with tarfile.open(tmp_path / "wn.tar.gz", "w:gz") as tar:
        for name, content in (SMALL | {"LICENSE": b"terms", "Makefile": b""}).items():
            member = tarfile.TarInfo(f"WordNet-3.0/dict/{name}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    with pytest.raises(MissingPartError, match="checksum"):
        download.install_wordnet()
    assert not download.has_wordnet()

    digest = hashlib.sha256((tmp_path / "wn.tar.gz").read_bytes()).hexdigest()
    monkeypatch.setattr(download, "SHA256", digest)
    home = download.install_wordnet()
    assert {path.name for path in home.iterdir()} == {*FILES, "LICENSE"}
    assert reads_small(find_wordnet())


def test_a_folder_is_taken_instead_even_with_windows_line_ends(bare, tmp_path, write):
    with pytest.raises(InputError, match="WordNet is not here"):
        download.install_wordnet(tmp_path / "mine")
    for name, content in SMALL.items():
        write(f"mine/dict/{name}", content.replace(b"\n", b"\r\n"))
    download.install_wordnet(tmp_path / "mine")
    assert reads_small(find_wordnet())


def test_nltks_zip_is_found(bare, tmp_path):
    (tmp_path / "home/corpora").mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "home/corpora/wordnet.zip", "w") as archive:
        for name, content in SMALL.items():
            archive.writestr(f"wordnet/{name}", content)
    assert reads_small(find_wordnet())


def test_a_damaged_file_is_named(tmp_path, write):
    for name, content in (SMALL | {"data.noun": SMALL["data.noun"][12:]}).items():
        write(name, content)
    with pytest.raises(InputError, match=r"data\.noun: .* damaged"):
        reads_small(tmp_path)
