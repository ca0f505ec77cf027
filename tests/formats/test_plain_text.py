import codecs
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpusal.errors import InputError, UsageError
from corpusal.formats import limits, read_lines, read_segments


@pytest.mark.parametrize("stray", ["\r", "\u2028", "\u2029", "\x85", "\x0b", "\x0c", "\x1c"])
def test_a_stray_line_break_does_not_shift_the_lines(save, read, stray):
    rows = read(save("a.en", f"one{stray}half\ntwo\n"), save("a.es", "eins\nzwei\n"))
    assert [(source.split(), target) for source, target in rows] == [
        (["one", "half"], "eins"),
        (["two"], "zwei"),
    ]


@pytest.mark.parametrize(
    "text", ["a\nb\n", "a\r\nb\r\n", "a\rb\r", "a\rb", "a\nb", "a\r\nb\n", "\ufeffa\nb\n"]
)
def test_line_ends(save, text):
    assert read_lines(save("a.txt", text)) == ["a", "b"]


def test_a_blank_side_keeps_its_line(save, read):
    rows = read(save("a.en", "a\n\nc\n"), save("a.es", "x\ny\nz\n"), show="line source target")
    assert rows == [(1, "a", "x"), (2, "", "y"), (3, "c", "z")]


@pytest.mark.parametrize(("left", "right"), [(3, 2), (0, 2), (100_000, 100_001), (250_000, 7)])
def test_unequal_files_are_refused_with_both_counts(save, read, left, right):
    with pytest.raises(InputError, match=f"a.en: it has {left:,} .*a.es has {right:,}"):
        read(save("a.en", "a\n" * left), save("a.es", "x\n" * right))


def test_blank_lines_at_the_end_of_one_file_do_not_count(save, read):
    assert read(save("a.en", "a\n\n \n"), save("a.es", "x\n")) == [("a", "x")]
    with pytest.raises(InputError, match="has 3"):
        read(save("a.en", "a\n\nb\n"), save("a.es", "x\ny\n"))


def test_long_files_stay_aligned_across_frames_and_blocks(save):
    count = 230_000
    left = save("a.en", "".join(f"{n} ñ€\r\n" for n in range(count)))
    right = save("a.es", "".join(f"{n}\n" for n in range(count)).encode("utf-16"))
    frames = list(read_segments(left, right, source="en", target="es", purpose="pairs"))
    assert [frame.height for frame in frames] == [100_000, 100_000, 30_000]
    for frame in frames:
        assert (frame["source"] == frame["target"] + " ñ€").all()
        assert (frame["line"] == frame["target"].cast(int) + 1).all()


def test_a_file_named_for_another_script_is_refused(save, read):
    paths = save("a.en", "Default\n"), save("a.zh_TW", "預設\n")
    with pytest.raises(InputError, match="another script than zh-CN"):
        read(*paths, languages="en zh-CN")
    assert read(*paths, languages="en zh-Hant") == [("Default", "預設")]


def test_files_in_the_wrong_order_are_refused(save, read):
    with pytest.raises(InputError, match="Swap the two files"):
        read(save("a.es", "x\n"), save("a.en", "a\n"))


@pytest.mark.parametrize("name", ["a.txt", "a", "train.en", "news.2021"])
@pytest.mark.parametrize(
    "lines",
    [
        ["Open the door", "Close it", "Wait; then go"],
        ["source", "Yes, sir", '"No," he said'],
        ["\tIndented", "\tAgain", "One\ttab"],
        ["<b>Bold</b> start", "{0} files", "[sic]"],
    ],
)
def test_plain_text_is_not_a_table(save, read, name, lines):
    path = save(name, "\n".join(lines))
    assert read(path, purpose="pool") == [(line, None) for line in lines]
    assert read(path, purpose="returns") == [(None, line) for line in lines]
    with pytest.raises(InputError, match="Give a second file"):
        read(path)


@pytest.mark.parametrize("credit", ["", "\tCC-BY 2.0 (France) Attribution: #1"])
def test_tab_separated_pairs_in_a_text_file(save, read, credit):
    path = save("spa.txt", f"Go.\tVe.{credit}\nHi\tHola{credit}\nNo\tNo{credit}\n")
    assert (
        read(path) == read(path, purpose="pool") == [("Go.", "Ve."), ("Hi", "Hola"), ("No", "No")]
    )
    assert read(path, purpose="pool", format="text")[0] == (f"Go.\tVe.{credit}", None)


def test_list_marks_before_a_tab_are_not_the_source(save, read):
    path = save("a.txt", "1.\tOpen it\n(a)\tClose it\n•\tWait\n")
    assert read(path, purpose="pool") == [("Open it", None), ("Close it", None), ("Wait", None)]


SPANISH = ["¿Dónde está el niño?", "“Sí” – cuesta 5 €, 1.º, m²", "L’été à Genève, cœur, größer"]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings_that_need_no_flag(save, encoding):
    assert read_lines(save("a.txt", "\r\n".join(SPANISH).encode(encoding))) == SPANISH


def test_windows_1252_may_first_show_late_and_is_mentioned(save, notes):
    path = save("a.txt", b"plain\n" * 400_000 + "café\n".encode("cp1252"))
    assert read_lines(path)[-2:] == ["plain", "café"]
    assert len(notes) == 1
    assert "as cp1252, as in 'café'" in notes[0]


LEGACY = [
    ("cs", "cp1250", "Otevřete dveře."),
    ("hu", "cp1250", "Első"),
    ("pl", "cp1250", "Książka leży"),
    ("pl", "iso8859-2", "Książka leży na stole, a pies śpi."),
    ("es", "cp1252", "Así"),
    ("es", "mac_roman", "El niño tomó un café y ya está aquí."),
    ("de", "cp850", "Öffnen Sie die Tür für die Gäste."),
    ("lt", "cp1257", "Uždarykite langą."),
    ("tr", "cp1254", "Kapıyı aç"),
    ("ru", "cp1251", "Открой дверь"),
    ("ru", "koi8-r", "Открой дверь"),
    ("el", "cp1253", "Άνοιξε την πόρτα"),
    ("he", "cp1255", "פתח את הדלת"),
    ("ar", "cp1256", "افتح الباب"),
    ("th", "cp874", "เปิดประตู"),
    ("zh-CN", "gbk", "我今天想喝茶。"),
    ("zh-TW", "big5", "我今天想喝茶。"),
    ("ja", "shift_jis", "ドアを開けて"),
    ("ko", "cp949", "문을 열어 주세요"),
    ("zh-CN", "utf-16-le", "我今天想喝茶。"),
    ("ru", "utf-16-be", "Открой дверь"),
]


@pytest.mark.parametrize(("language", "encoding", "text"), LEGACY)
def test_a_legacy_code_page(save, read, language, encoding, text):
    table = save("a.csv", f'source,target\r\nOpen it.,"{text}"\r\n'.encode(encoding))
    lines = save("a.txt", f"{text}\n".encode(encoding))
    languages = f"en {language}"
    assert read(table, languages=languages) == [("Open it.", text)]
    assert read(save("b.txt", "Open it."), lines, languages=languages) == [("Open it.", text)]
    assert read(lines, languages=f"{language} en", purpose="pool") == [(text, None)]
    assert read_lines(lines, encoding=encoding) == [text]


@pytest.mark.parametrize("text", ["It costs £5", "Don’t go", "A café", "“No” – he said", "20 °C"])
def test_english_in_windows_1252(save, read, notes, text):
    path = save("a.txt", text.encode("cp1252"))
    assert read(path, purpose="pool", languages="en cs") == [(text, None)]
    assert len(notes) == 1


@pytest.mark.parametrize("language", ["cs", "es", "ru", "ja"])
def test_curly_quotes_in_a_pool_whatever_the_target(save, read, language):
    path = save("a.csv", "text\nDon’t go there\n".encode("cp1252"))
    assert read(path, purpose="pool", languages=f"en {language}") == [("Don’t go there", None)]


def test_the_projects_languages_do_not_overrule_plain_evidence(save, read):
    text = "Откройте дверь и подождите, пока вас не позовут."
    assert read(save("a.tsv", f"a\t{text}\n".encode("cp1251"))) == [("a", text)]


@pytest.mark.parametrize("plain", [40_000, (1 << 20) // 6, 400_000])
def test_czech_that_starts_late(save, plain):
    path = save("a.txt", b"plain\n" * plain + "Otevřete dveře a počkejte.\n".encode("cp1250"))
    assert read_lines(path)[plain:] == ["Otevřete dveře a počkejte."]


@pytest.mark.parametrize("text", ["Él está aquí, señor", "Открой дверь", "我今天想喝茶，你呢"])
def test_utf_8_with_any_one_byte_damaged_is_refused(save, text):
    data = f"{text}\n".encode()
    for at in range(len(data) - 1):
        with pytest.raises(InputError, match=r"line 2: the byte 0x.. is not valid UTF-8"):
            read_lines(save("a.txt", b"ok\n" + data[:at] + b"\xff" + data[at + 1 :]))


@pytest.mark.parametrize("start", ["El señor\n", "\ufeff"])
def test_files_in_two_encodings_joined_are_refused(save, start):
    data = start.encode() + "Él está aquí\n".encode("cp1252") * 20
    with pytest.raises(InputError, match=r"not valid UTF-8.*--encoding"):
        read_lines(save("a.txt", data))


@pytest.mark.parametrize("line", ["C+AGE-x", "~{<:Ky2~}", "GIF89a é", '<meta charset="gbk"> é'])
def test_valid_utf_8_is_never_second_guessed(save, line):
    assert read_lines(save("a.txt", line)) == [line]


def test_a_rare_foreign_name_does_not_rule_out_windows_1252(save):
    lines = [*SPANISH * 5, "Miloš Zeman"]
    assert read_lines(save("a.txt", "\n".join(lines).encode("cp1252"))) == lines


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf_16_by_flag_with_or_without_a_mark(save, encoding):
    assert read_lines(save("a.txt", "a\n茶\n".encode(encoding)), encoding="UTF16") == ["a", "茶"]


@pytest.mark.skipif(not Path("/dev/fd").exists(), reason="needs /dev/fd")
def test_a_pipe_gives_lines_but_cannot_be_looked_at_twice(read):
    reading, writing = os.pipe()
    os.write(writing, b"a\nb\n")
    os.close(writing)
    with os.fdopen(reading):
        with pytest.raises(InputError, match="a pipe"):
            read(Path(f"/dev/fd/{reading}"), purpose="pool")
        assert read_lines(Path(f"/dev/fd/{reading}")) == ["a", "b"]


def test_a_bad_byte_in_utf_8_is_placed(save):
    with pytest.raises(InputError, match="line 3: the byte 0xFF"):
        read_lines(save("a.txt", "ñ\nb\n".encode() + b"c\xffd\n"))


@pytest.mark.parametrize("data", ["ñ\nñ".encode()[:-1], codecs.BOM_UTF16_LE + b"a\0\n\0b"])
def test_a_file_cut_inside_a_character(save, data):
    with pytest.raises(InputError, match="line 2: the file is cut off"):
        read_lines(save("a.txt", data))


@pytest.mark.parametrize("name", ["klingon", "hex"])
def test_an_unknown_encoding(save, name):
    with pytest.raises(UsageError, match="not an encoding"):
        read_lines(save("a.txt", "a\n"), encoding=name)


def test_scripts_come_through_as_written(save):
    lines = ["می\u200cروم", "हिन्दी भाषा", "ọkọ́", "e\u0301", "我今天想喝茶。", "a\x00"]
    assert read_lines(save("a.txt", "\n".join(lines))) == lines


def test_the_longest_line(save):
    longest = "a" * limits.LONGEST_LINE
    assert len(read_lines(save("a.txt", f"b\n{longest}\nc\n"))) == 3
    with pytest.raises(InputError, match="line 2: the line is longer than the limit"):
        read_lines(save("a.txt", f"b\n{longest}a\nc\n"))


@given(
    st.lists(st.text(st.characters(codec="utf-8", min_codepoint=32, exclude_characters="\ufeff"))),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_lines_come_back(tmp_path, lines, end, encoding):
    path = tmp_path / "a.txt"
    path.write_bytes("".join(line + end for line in lines).encode(encoding))
    assert read_lines(path) == lines
