"""Small and large adds number their n-grams in different ways, and must store the same."""

import subprocess
import sys
from collections import Counter

from corpusal import Project

WORDS = [a + b for a in ("the", "mo", "ri", "tan") for b in ("", "se", "re", "n", "ble")]
LINES = [" ".join(WORDS[i * j % 19] for j in range(1, 2 + i % 7)) for i in range(120)]
TABLES = ("token", "ngram", "sentence_ngrams", "sentence", "pool_line")


def added(folder):
    project = Project.create(folder, source="en", target="fr")
    for name, lines in (("a.txt", LINES[:70]), ("b.txt", LINES[70:])):
        (folder / name).write_text("\n".join(lines))
        project.add_pool(folder / name)
    return project


def test_many_blocks_through_the_table_equal_one_through_a_query(tmp_path, monkeypatch):
    small = added(tmp_path / "small")
    monkeypatch.setattr("corpusal.corpus.staging._BLOCK", 6)
    monkeypatch.setattr("corpusal.corpus.indexing._BLOCKS_AT_ONCE", 5)
    in_blocks = added(tmp_path / "in blocks")
    monkeypatch.setattr("corpusal.corpus.indexing._FEW_TOKENS", 0)
    large = added(tmp_path / "large")

    for table in TABLES:
        query = f"FROM private.{table} ORDER BY ALL"
        assert large.sql(query).equals(in_blocks.sql(query)), table
    expected = Counter(
        " ".join(words[at : at + n])
        for source, copies in small.sql("SELECT source, in_pool FROM private.sentence").rows()
        for words in [source.split()] * copies
        for n in (1, 2, 3)
        for at in range(len(words) - n + 1)
    )
    assert len(expected) > 200
    for project in (small, in_blocks, large):
        assert dict(project.sql("SELECT ngram, pool FROM ngram_counts").rows()) == expected


def test_a_small_add_loads_no_numba(project, tmp_path):
    (tmp_path / "more.txt").write_text("\n".join(LINES))
    code = (
        "import sys, corpusal; added = corpusal.Project(sys.argv[1]).add_pool(sys.argv[2]);"
        "print(added.new > 0, 'numba' in sys.modules)"
    )
    command = [sys.executable, "-c", code, project.folder, tmp_path / "more.txt"]
    assert subprocess.check_output(command, text=True) == "True False\n"
