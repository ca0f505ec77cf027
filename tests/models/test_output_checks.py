import json

from corpusal import Project
from corpusal.models.records import Rate

# Source, reference, and the system's output.
LINES = [
    ("Hello {name}", "Hola {name}", "Hola {nombre}"),
    ("Open <b>the valve</b>", "Abra <b>la válvula</b>", "Abra <b>el grifo"),
    ("%d valves are shut", "%d válvulas están cerradas", "%d válvulas cerradas"),
    ("Wait 5 days", "Espere 5 días", "Espere 6 días"),
    ("Wait 10 days", "Espere 10 días", "Espere diez días"),
    ("Acme Cloud", "Acme Cloud", "Acme Cloud"),
    ("Close it", "Ciérrelo", ""),
    ("Tell ana@mail.es %s", "Dile a ana@mail.es %s", "Dile a ana@mail.es"),
]


def test_a_models_output_gets_the_checks_of_a_return(tmp_path, write, cli):
    project = Project.create(tmp_path / "checked", source="en", target="es")
    project.add_test(write("ui.tsv", ["en\tes", *("\t".join(line[:2]) for line in LINES)]))
    project.add_glossary(write("terms.tsv", ["en\tes", "valve\tválvula"]))
    output = write("output.txt", [line[2] for line in LINES])

    checks = project.evaluate_hypotheses(output).checks
    assert checks.failed == Rate(5, 8)
    assert checks.rates == {
        "placeholders": Rate(3, 4),
        "numbers": Rate(1, 2),
        "glossary terms": Rate(1, 2),
        "no translation": Rate(1, 8),
    }
    assert [line.position for line in checks.worst] == [2, 4, 7, 1]  # 8 has an address
    assert [each.checks for each in project.output_checks("live")] == [checks]

    command = "-C", project.folder, "evaluate", "--hypotheses", output
    shown = cli(*command).output
    assert "62.5%" in shown
    assert "placeholders: 3 of 4 (75.0%)" in shown
    assert "</b> is missing); glossary term missing: valve = válvula" in shown
    (printed,) = json.loads(cli(*command, "--json").stdout)
    assert printed["checks"]["rates"]["numbers"] == {"failed": 1, "lines": 2}

    page = project.report("live").read_text()
    assert "3 of 4 (75.0%)" in page
    assert "Abra &lt;b&gt;el grifo" in page
    assert "ana@mail.es" not in page
