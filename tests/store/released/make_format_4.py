"""Makes format-4.tar.xz. Run it with the corpusal of commit 836225b: `python make_format_4.py`.

The archive holds three projects, their input files, and each public view as that release had it.
All the text is made up.
"""

import shutil
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

from corpusal import Project
from corpusal.loop.sample import generate_pairs

HERE = Path(__file__).resolve().parent
ENGINE = """
[engine]
name = "command"
train = ["python3", "word_table.py", "train", "{model}", "{source}", "{target}"]
translate = ["python3", "word_table.py", "translate", "{model}", "{source}", "{output}", "{n_best}"]
score = ["python3", "word_table.py", "score", "{model}", "{source}", "{target}"]
"""
SUPPORT = [
    "Please write to paid@example.com about the broken valve.",
    "The courier left a note for sent@example.com at the gate.",
    "Our records show draft@example.com as the main contact.",
    "Nobody has answered pool@example.com since last week.",
    "2026-01-05 10:32:11 ERROR worker-3 connection refused by upstream",
    "Die STRASSE is closed to all lorries this winter.",
    "We were told this. The bridge was painted green before the winter came. Nobody objected.",
]
GUARDED = ["Die Straße is closed to all lorries this winter.", SUPPORT[-1].split(". ")[1] + "."]


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return name


def make_manuals():
    pairs = generate_pairs(200, seed=3)
    project = Project.create("manuals", source="en", target="es", rate="0.10")
    shutil.copy(HERE.parents[1] / "engines" / "word_table.py", "manuals")
    with Path("manuals/corpusal.toml").open("a") as settings:
        settings.write(ENGINE)
    project = Project("manuals")
    files = write("corpus.en", pairs["source"]), write("corpus.es", pairs["target"])
    project.add_corpus(*files, labeled=40, dev=10, test=30)
    project.add_pool(write("support.txt", SUPPORT))
    project.add_test(write("roads.en", GUARDED), write("roads.es", ["Uno.", "Dos."]), name="roads")
    project.train()
    project.holdout(test=8)
    project.evaluate()

    corpus = "origin = 'corpus.en'"
    project.select("lc", sentences=5, where=corpus, vendor="north")
    project.fill("returned.tsv")
    project.import_translations("returned.tsv")
    words = sorted({word for text in pairs["source"] for word in text.lower().rstrip(".").split()})
    vectors = [f"{word} {n % 7 - 3} {n % 5 - 2} 1" for n, word in enumerate(words)]
    options = {"vectors": write("manuals/words.vec", [f"{len(words)} 3", *vectors])}
    project.select("ss-bow", sentences=3, where=corpus, options=options)
    project.select(sentences=4, where=corpus, like=write("client.txt", [SUPPORT[3], *GUARDED]))

    paid = project.select(sentences=1, where="source LIKE '%paid@%'")
    (sentence,) = project.selections(paid.batch)["sentence_id"]
    project.enter_translations({sentence: "Escriba a paid@example.com sobre la válvula rota."})
    project.select(sentences=1, where="source LIKE '%sent@%'")
    project.export("sent.xlsx")
    project.select(sentences=1, where="source LIKE '%draft@%'")

    ids = project.sql(f"SELECT id FROM sentences WHERE state = 'pool' AND {corpus} ORDER BY id")
    project.import_scores(
        "mine", write("scores.csv", ["id,score", *(f"{n},{n}" for n in ids["id"])])
    )
    project.simulate("random,coverage", sentences=5, rounds=1, test_sets=["test"], name="sim")
    return project


def make_three_letter():
    project = Project.create("three-letter", source="eng", target="spa")
    project.add_pool(write("three.txt", ["It's Mr. Smith's door.", "It's open.", "Don't go."]))
    project.add_labeled(write("three.tsv", ["It's late.\tEs tarde."]))
    return project


def make_placeholders():
    project = Project.create("placeholders", source="en", target="es", rate="0.10")
    project.add_pool(write("messages.txt", ["Hello {name}, your order has shipped."]))
    project.select(sentences=1)
    project.export("messages.tsv")
    return project


if __name__ == "__main__":
    home = Path(tempfile.gettempdir(), "format-4")
    home.mkdir()
    with chdir(home):
        for project in (make_manuals(), make_three_letter(), make_placeholders()):
            (views := Path("views", project.folder.name)).mkdir(parents=True)
            for view in project.views():
                project.sql(f"FROM {view}").write_parquet(views / f"{view}.parquet")
            shutil.rmtree(project.folder / "cache")
    with tarfile.open(HERE / "format-4.tar.xz", "w:xz") as archive:
        archive.add(home, "format-4")
    shutil.rmtree(home)
