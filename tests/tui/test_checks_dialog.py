from corpusal import Project


def test_the_curves_page_shows_what_a_model_breaks(drive, tmp_path, write):
    project = Project.create(tmp_path / "checked", source="en", target="es")
    project.add_test(write("ui.tsv", ["en\tes", "Hello [b]{name}\tHola [b]{name}", "Yes\tSí"]))
    project.evaluate_hypotheses(write("output.txt", ["Hola [b]{nombre}", "Sí"]))

    async def scenario(user):
        await user.press("5", "c")
        assert "outside, model 1: 1 of 2 (50.0%) lines fail" in user.screen
        assert "placeholders: 1 of 1 (100.0%)" in user.screen
        assert "Hola [b]{nombre}" in user.screen

    drive(project.folder, scenario)
