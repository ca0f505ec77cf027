"""`add pool` sells nothing that its file has translated, or that a new version has dropped."""

import pytest

from corpusal.errors import InputError

OLD = ["Open the door", "Close the window", "Wait for me", "Read this book"]
ENGLISH = ["The pump must be cleaned every week.", "Please close the valve before you leave."]


def sentences(project):
    rows = project.sql("SELECT source, state, copies FROM sentences").rows()
    return {source: (state, copies) for source, state, copies in rows}


def catalogue(**entries):
    body = (f'msgid "{source}"\nmsgstr "{target}"\n' for source, target in entries.items())
    return ['msgid ""\nmsgstr "Language: es\\n"\n', *body]


def test_what_a_catalogue_has_translated_is_owned(project, write, cli):
    lines = catalogue(Save="Guardar", Delete="", Cancel="Cancel")
    path = write("es.po", [*lines, '#, fuzzy\nmsgid "Print"\nmsgstr "Imprenta"'])
    assert "1 labeled, 3 pool" in cli("add", "pool", path).stdout
    assert project.add_pool(path).action is None

    write("es.po", catalogue(Save="Guarda", Delete="Eliminar", Cancel="", Print=""))
    project.add_pool(path)
    project.export(labeled := path.with_name("labeled.tsv"), labeled=True)
    assert [line.split("\t")[2] for line in labeled.read_text().splitlines()[1:]] == [
        "Guarda",
        "Eliminar",
    ]


def test_a_flag_keeps_translations_as_hidden_references(project, write):
    added = project.add_pool(write("es.po", catalogue(Save="Guardar")), hide_translations=True)
    assert added.files[0].states == {"pool": 1}


def test_text_in_the_source_language_is_no_translation(project, write):
    with pytest.raises(InputError, match="is in en, so it is no translation of a"):
        project.add_pool(write("a.txt", OLD[:2]), write("b.txt", ENGLISH))
    with pytest.raises(InputError, match="is in en"):
        project.add_pool(
            write("a.txt", OLD[:3]), write("b.txt", ["Print it", "Sign out", "Try again"])
        )
    with pytest.raises(InputError, match="--source-column"):
        project.add_pool(write("c.tsv", map("\t".join, zip(OLD, ENGLISH, strict=False))))


def test_a_new_version_replaces_the_old_and_paid_work_stays(project, write, cli):
    project.add_pool(path := write("ui.txt", OLD))
    project.select("random", sentences=2, where="id >= 3")
    project.enter_translations({3: "Espérame"})
    before = sentences(project)
    write("ui.txt", [*OLD[:2], "Sing a song"])
    assert "replaces the earlier ui.txt" in cli("add", "pool", path).stdout
    assert sentences(project) == {
        **dict.fromkeys([*OLD[:2], "Sing a song"], ("pool", 1)),
        "Wait for me": ("labeled", 1),
        "Read this book": ("excluded", 1),
    }
    assert (project.status().words_bought, project.status().words_out) == (3, 0)
    assert project.check().problems == ()
    project.undo()
    assert sentences(project) == before | {"Read this book": ("pool", 1)}


def test_a_version_at_another_path_is_named_and_other_text_is_kept(project, write):
    project.add_pool(write("daily.txt", OLD))
    project.add_pool(write("daily.txt", ["Sing a song", OLD[0], *ENGLISH]))
    assert sentences(project)[OLD[1]] == ("pool", 1)
    project.add_pool(write("all.txt", OLD[:2]), replaces="daily.txt")
    assert project.status().pool.sentences == 2


def test_notes_and_paths_beside_a_source_are_no_translations(project, write):
    targets = ["TODO", "TODO", "TODO", "admin/views/page9.py", "Canta una canción"]
    rows = map("\t".join, zip([*OLD, "Sing a song"], targets, strict=True))
    assert project.add_pool(write("ui.tsv", ["en\tes", *rows])).files[0].parts == {
        "labeled": 1,
        "pool": 4,
    }


def test_bought_work_that_is_merged_into_the_file_can_still_be_corrected_and_refused(
    project, write
):
    project.add_pool(path := write("es.po", catalogue(Save="", Delete="")))
    project.select("random", sentences=2)
    project.enter_translations({1: "Salvar", 2: "Eliminar"})
    project.enter_translations({1: "Guardar"})
    write("es.po", catalogue(Save="Salvar", Delete="Eliminar", Print=""))
    project.add_pool(path)
    project.refuse([2])
    found = project.sql("SELECT target, state FROM sentences ORDER BY id").rows()
    assert found == [("Guardar", "labeled"), (None, "pending"), (None, "pool")]
    assert project.export(path.with_name("labeled.tsv"), labeled=True).sentences == 1


def test_a_folder_replaces_another_but_for_its_unchanged_files(project, write, tmp_path):
    for folder, lines in (("v1", OLD[:2]), ("v2", OLD[:1])):
        write(f"{folder}/a.txt", lines)
        write(f"{folder}/b.txt", OLD[2:])
    project.add_pool(tmp_path / "v1")
    project.add_pool(tmp_path / "v2", replaces=tmp_path / "v1")
    assert project.status().pool.sentences == 3
    project.remove(tmp_path / "v2")  # which brings no dropped string back
    assert set(sentences(project)) == set(OLD[2:])


def test_a_file_that_has_changed_since_it_was_lost_takes_its_place(project, write):
    project.add_pool(path := write("es.po", catalogue(Save="Guardar", Delete="")))
    project.add_pool(write("es.po", catalogue(Save="Guardar", Delete="", Print="")))
    (project.folder / "corpusal.duckdb").unlink()
    assert len(project.recover(project.folder).after.add_again) == 1
    write("es.po", catalogue(Save="Guardar", Delete="", Print="", Close=""))
    project.add_pool(path)
    assert project.select("random", sentences=9).sentences == 3


def trained_on(project):
    project.export(path := project.folder / "labeled.tsv", labeled=True)
    return [line.split("\t")[2] for line in path.read_text().splitlines()[1:]]


def test_a_translation_that_a_new_version_clears_or_doubts_is_for_sale_again(project, write):
    owned = {"Save": "Guardar", "Delete": "Borrar", "Print": "Imprenta", "Close": "Cerrar"}
    project.add_pool(old := write("es.po", catalogue(**owned)))
    fuzzy = '#, fuzzy\nmsgid "Print"\nmsgstr "Imprenta"'
    new = write("v2/es.po", [*catalogue(Save="Guardar", Delete=""), fuzzy])
    project.add_pool(new, replaces=old)
    assert trained_on(project) == ["Guardar", "Cerrar"]
    assert [sentences(project)[source][0] for source in ("Delete", "Print")] == ["pool", "pool"]
    assert project.check().problems == ()
    project.undo()
    project.add_pool(write("ui.txt", owned), replaces=old)  # which says nothing of translations
    assert trained_on(project) == [*owned.values()]


def test_of_a_return_and_a_new_version_the_later_change_stands(project, write):
    project.add_pool(path := write("es.po", catalogue(Save="", Delete="", Print="Imprenta")))
    project.select("random", sentences=2)
    back = write("back.tsv", ["id\tsource\ttarget", "1\tSave\tSalvar", "2\tDelete\tBorrar"])
    project.export(path.with_name("out.tsv"))
    project.import_translations(back)
    project.enter_translations({3: "Imprimir"})
    project.add_pool(write("es.po", catalogue(Save="Guardar", Delete="", Print="Imprenta")))
    project.import_translations(back)
    assert trained_on(project) == ["Guardar", "Borrar", "Imprimir"]
    assert (project.status().words_bought, project.check().problems) == (2, ())
