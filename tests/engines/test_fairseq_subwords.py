import random

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpusal.engines import TrainingData
from corpusal.engines.fairseq.subwords import learn_bpe, one_line, open_subwords
from corpusal.errors import EngineError, InputError
from corpusal.runtime.hardware import Allowance


def learnt(folder, data, size=400):
    learn_bpe(data, size, folder / "bpe")
    return open_subwords(folder / "bpe", moses=False)


@pytest.fixture(scope="module")
def subwords(toy, tmp_path_factory):
    return learnt(tmp_path_factory.mktemp("bpe"), toy.data(100))


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="▁")))
def test_any_text_comes_back_from_its_pieces(subwords, text):
    [pieces] = subwords.encode([text], "en")
    assert subwords.decode(pieces, "en") == one_line(text)
    assert set(pieces) <= set(subwords.vocabulary())


def test_the_pool_adds_pieces_without_crowding_out_the_target_language(toy, tmp_path):
    choose = random.Random(0)
    rare = ["".join(choose.choices("qwxzkj", k=6)) for _ in range(300)]
    pool = pl.Series([f"zebra {choose.choice(rare)} {choose.choice(rare)}" for _ in range(5000)])
    subwords = learnt(tmp_path, TrainingData(toy.pairs(30), extra_text=pool), size=450)
    assert subwords.encode(["zebra oiseau cheval"], "fr") == [["▁zebra", "▁oiseau", "▁cheval"]]


def test_a_script_with_more_characters_than_pieces(tmp_path):
    lines = ["".join(chr(0x4E00 + n + step) for n in range(30)) for step in range(0, 900, 10)]
    subwords = learnt(tmp_path, TrainingData(pl.DataFrame({"source": lines, "target": "a b"})))
    assert subwords.decode(subwords.encode(lines, "zh")[3], "zh") == lines[3]


@given(st.text(" \t\x1f\x7f\x85\xa0\u2028\u200ba"))
def test_one_line_has_single_spaces_for_white_space_and_controls(text):
    assert one_line(text) == " ".join(text.replace("\x7f", " ").split())


def test_more_cores_give_the_same_pieces(toy, subwords, monkeypatch, tmp_path):
    lines = toy.pairs(30)["target"].to_list()
    (tmp_path / "codes").write_text("#version: 0.2\nc h\nch a\n")
    codes = open_subwords(tmp_path / "codes", moses=False)
    expected = subwords.encode(lines, "fr"), codes.encode(lines, "fr")
    monkeypatch.setattr("corpusal.runtime.worker._allowance", Allowance(threads=2))
    monkeypatch.setattr("corpusal.engines.fairseq.subwords._LINES_A_PROCESS", 7)
    wide = learnt(tmp_path, toy.data(100))
    assert wide.vocabulary() == subwords.vocabulary()
    assert (wide.encode(lines, "fr"), codes.encode(lines, "fr")) == expected


def test_pairs_with_no_text_are_refused(tmp_path):
    with pytest.raises(EngineError, match="hold no text"):
        learnt(tmp_path, TrainingData(pl.DataFrame({"source": [" "], "target": [""]})))


@pytest.mark.parametrize(
    "codes",
    [
        "#version: 0.2\nd o\ndo g</w>\n",
        "\ufeff#version: 0.2\r\nd o\r\ndo g</w>\r\n",
        "d o 90\ndo g</w> 80\n",  # fastBPE
    ],
)
def test_merge_codes_apply_after_moses(codes, tmp_path):
    (tmp_path / "codes").write_bytes(codes.encode())
    subwords = open_subwords(tmp_path / "codes", moses=True)
    [pieces] = subwords.encode(["dog, dot."], "en-GB")
    assert pieces == ["dog", ",", "do@@", "t", "."]
    assert subwords.decode(pieces, "en-GB") == "dog, dot."


@pytest.mark.parametrize("content", [b"", b"one\n", b"\0\1\2", b"\xff\xfe"])
def test_other_files_are_refused(content, tmp_path):
    (tmp_path / "codes").write_bytes(content)
    with pytest.raises(InputError, match="neither a SentencePiece model nor BPE codes"):
        open_subwords(tmp_path / "codes", moses=True)
