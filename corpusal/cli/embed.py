"""`corpusal embed`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from corpusal.cli.options import Cluster, Json, open_project, parse_settings, with_layout
from corpusal.cli.output import say, say_json, say_table, tell
from corpusal.text.display import counted

app = typer.Typer(help="Sentence vectors, for the S-score and coreset.", no_args_is_help=True)

Preset = Annotated[str, typer.Option(help="small, for a CPU; or paper, for a GPU.")]
Changes = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change the preset, as in epochs=2."),
]
Start = Annotated[
    str | None, typer.Option(metavar="MODEL", help="Start from this folder or Hugging Face model.")
]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="Save it here, and do not make it the project's default."),
]


@app.command()
def compute(
    embedding: Annotated[str, typer.Argument(help="bow, ce or pe.")] = "bow",
    model: Annotated[
        str | None,
        typer.Option(
            "--model", "--vectors", help="A folder or Hugging Face model; for bow, a .bin or .vec."
        ),
    ] = None,
    cluster: Cluster = None,
    json: Json = False,
) -> None:
    """Embed the pool and the labeled text now. `select` does so when it needs to.

    Example: corpusal embed compute pe
    """
    stored = open_project().embed(embedding, model=model, cluster=cluster)
    if json:
        say_json(stored)
    else:
        sentences = counted(stored.sentences, "sentence")
        say(f"{stored.embedder} ({stored.model}): {sentences}, {stored.width} wide")


@app.command("list")
def list_embeddings(json: Json = False) -> None:
    """List the stored vectors."""
    stored = open_project().embeddings()
    if json:
        say_json(stored)
    elif stored:
        rows = [(each.embedder, each.model, each.width, each.sentences) for each in stored]
        say_table(("embedder", "model", "width", "sentences"), rows)
    else:
        tell("No sentence is embedded yet; see `corpusal embed compute`.")


@app.command()
def delete(embedder: Annotated[str, typer.Argument(help="As `embed list` gives it.")]) -> None:
    """Delete an embedder's vectors. They are computed again if needed."""
    open_project().delete_embeddings(embedder)
    say(f"Deleted the vectors of {embedder}.")


@app.command()
@with_layout
def train_mlm(
    files: Annotated[list[Path] | None, typer.Argument(help="More source text.")] = None,
    preset: Preset = "small",
    changes: Changes = None,
    start: Start = None,
    output: Output = None,
    cluster: Cluster = None,
    json: Json = False,
    layout: Any = None,
) -> None:
    """Train a masked language model for ss-ce on the project's source text.

    Example: corpusal embed train-mlm news.yo.gz --preset paper
    """
    folder = open_project().train_mlm(
        files or (),
        preset=preset,
        options=parse_settings(changes),
        start=start,
        output=output,
        layout=layout,
        cluster=cluster,
    )
    _report(folder, "ss-ce", output is None, json)


@app.command()
@with_layout
def train_paraphrase(
    pairs: Annotated[
        Path | None, typer.Argument(help="A table of two columns, or the first of two files.")
    ] = None,
    second: Annotated[Path | None, typer.Argument(help="Its paraphrases, line by line.")] = None,
    from_labeled: Annotated[
        bool, typer.Option("--from-labeled", help="Make pairs by back-translating labeled text.")
    ] = False,
    preset: Preset = "small",
    changes: Changes = None,
    start: Start = None,
    output: Output = None,
    cluster: Cluster = None,
    json: Json = False,
    layout: Any = None,
) -> None:
    """Tune the model of ss-ce on paraphrases, for ss-pe.

    Example: corpusal embed train-paraphrase --from-labeled
    """
    folder = open_project().train_paraphrase(
        pairs,
        second,
        from_labeled=from_labeled,
        preset=preset,
        options=parse_settings(changes),
        start=start,
        output=output,
        layout=layout,
        cluster=cluster,
    )
    _report(folder, "ss-pe", output is None, json)


def _report(folder: Path, strategy: str, is_default: bool, json: bool) -> None:
    if json:
        say_json({"model": folder})
        return
    say(f"Saved the model in {folder}")
    if is_default:
        tell(f"{strategy} now uses it unless a model is named. Delete the folder to go back.")
    else:
        tell(f"Use it with `--strategy {strategy} --set model={folder}`.")
