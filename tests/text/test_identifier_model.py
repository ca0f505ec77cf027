import platformdirs
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from corpusal.text.identifier_model import load_identifier

TEXTS = [
    "Close the lid before you start.",
    "Ferme le couvercle.",
    "Закройте крышку.",
    "请关闭盖子。",
]


def ranks(identifier):
    return [identifier.rank(text) for text in TEXTS]


def test_the_kept_model_ranks_as_the_packed_one_and_is_mended(tmp_path, monkeypatch):
    packed = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    unpackings = []

    def unpack(*_, **__):
        unpackings.append(packed)
        return packed

    monkeypatch.setattr(LanguageIdentifier, "from_model_file", unpack)
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: tmp_path / name)
    load = load_identifier.__wrapped__
    load()
    assert (ranks(load()), len(unpackings)) == (ranks(packed), 1)
    (weights,) = tmp_path.rglob("nb_ptc.npy")
    weights.write_bytes(weights.read_bytes()[:1000])
    load()
    assert (ranks(load()), len(unpackings)) == (ranks(packed), 2)


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, monkeypatch):
    (tmp_path / "corpusal").touch()
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: tmp_path / name)
    assert load_identifier.__wrapped__().classify(TEXTS[0])[0] == "en"
