"""What a command prints by default has the rows of its --json, however DuckDB cuts them up."""

import json

import pytest

UNION = "SELECT 1 AS n UNION ALL SELECT 2 UNION ALL SELECT 3"


def table(result):
    """The cells of each printed row, split at spaces."""
    lines = result.stdout.splitlines()
    rule = next(at for at, line in enumerate(lines) if set(line.strip()) == {"─"})
    return [line.split() for line in lines[rule + 1 :] if line]


@pytest.mark.parametrize(
    "query",
    [
        UNION,
        "SELECT range % 12 AS n FROM range(500000) GROUP BY ALL",
        "SELECT range AS n FROM range(900000) WHERE range % 1000 = 7",
        "SELECT 0 AS n WHERE random() < 0 UNION ALL SELECT 5",
    ],
)
def test_a_table_has_every_block_of_a_result(cli, query):
    wanted = sorted(row["n"] for row in json.loads(cli("sql", query, "--json").stdout))
    assert sorted(int(n) for (n,) in table(cli("sql", query))) == wanted


@pytest.mark.parametrize(("limit", "rows"), [(0, 0), (1, 1), (2, 2), (3, 3), (4, 3)])
def test_a_limit_is_filled_from_as_many_blocks_as_it_takes(project, limit, rows):
    assert project.sql(UNION, limit=limit).height == rows


def test_a_table_that_is_cut_short_says_so(cli):
    result = cli("sql", f"{UNION} UNION ALL FROM range(2000)")
    assert len(table(result)) == 1000
    assert "The first 1,000 rows" in result.stderr


def test_every_list_prints_the_rows_of_its_json(cli, project, write, tmp_path):
    pairs = [f"Line w{n} of the text\tLínea w{n} del texto" for n in range(60)]
    project.add_corpus(write("all.tsv", pairs), labeled=10, test=5)
    project.simulate(["random", "dwds"], words=20, rounds=1, train=False, name="trial")
    for batch in (1, 2, 3):
        project.select("random", sentences=4)
        project.split_batch(batch, {"north": "0.1", "south": "0.2"})
        rows = project.selections(batch).select("sentence_id", "source").rows()
        copies = ["id\tsource\ttarget", *(f"{id}\t{text}\t{text}" for id, text in rows)]
        project.import_translations(write(f"back-{batch}.tsv", copies))
    for command, key, size in [
        ("history", "id", 10),
        ("batch list", "batch", 3),
        ("batch show 2", "rank", 4),
        ("batch invoice 2", "reference", 2),
        ("order list", "reference", 6),
        ("returns list", "sentence_id", 12),
        ("strategies", "name", len(project.strategies())),
        ("experiment list", "experiment", 3),
    ]:
        rows = json.loads(cli(*command.split(), "--json").stdout)
        keys = [str(row[key]) for row in (rows["selections"] if key == "rank" else rows)]
        assert len(keys) == size, command
        assert [cells[0] for cells in table(cli(*command.split()))][:size] == keys, command
