"""A format needs its own functions and one row in the table."""

import polars as pl
import pytest

from corpusal.errors import InputError, UsageError
from corpusal.formats import Layout, read_segments, registry, write_segments
from corpusal.formats.decoding import numbered_lines
from corpusal.formats.segments import Unit

LANGUAGES = {"source": "en", "target": "es"}


def pairs(sources, targets):
    schema = dict.fromkeys(("id", "source", "target"), pl.String)
    return pl.DataFrame([["1"] * len(sources), sources, targets], schema, orient="col")


@pytest.fixture
def fast_align():
    def read(file, request):
        for number, line in numbered_lines(file, request.layout.encoding):
            yield Unit(number, None, *line.split(" ||| "))

    def write(frames, stream, source, target):
        for frame in frames:
            for row in frame.select("source", "target").iter_rows():
                stream.write(f"{' ||| '.join(row)}\n".encode())

    added = registry.Format("fastalign", ("fa",), read_units=read, write_units=write)
    registry.FORMATS.append(added)
    yield
    registry.FORMATS.remove(added)


def test_one_row_makes_a_format_readable_writable_and_listed(fast_align, tmp_path):
    (path,) = write_segments([pairs(["Hi"], ["Hola"])], tmp_path / "a.fa.gz", **LANGUAGES)
    (frame,) = read_segments(path, purpose="pairs", **LANGUAGES)
    assert frame.select("source", "target").rows() == [("Hi", "Hola")]
    with pytest.raises(UsageError, match="fastalign"):
        list(read_segments(path, purpose="pairs", layout=Layout("docx"), **LANGUAGES))
    with pytest.raises(InputError, match=r"\.fa\b"):
        write_segments([], tmp_path / "a.docx", **LANGUAGES)


def test_no_two_formats_share_a_name():
    names = [name for each in registry.FORMATS for name in {each.name, *each.extensions}]
    assert len(set(names)) == len(names)


def test_a_target_file_that_starts_late_stays_aligned(tmp_path):
    frames = [pairs(["a", "b"], [None, None]), pairs(["c"], ["z"])]
    files = write_segments(frames, tmp_path / "train.en", **LANGUAGES)
    assert [file.read_text() for file in files] == ["a\nb\nc\n", "\n\nz\n"]
