"""`corpusal setup`."""

from pathlib import Path
from typing import Annotated

import typer


def setup(
    parts: Annotated[
        list[str] | None,
        typer.Argument(
            help="Any of neural, embed, hf, server, oov and cluster, or all.",
            show_default="neural embed",
        ),
    ] = None,
    wordnet: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="For oov: copy WordNet from here; download nothing."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List what is missing, and install nothing.")
    ] = False,
) -> None:
    """Install the optional parts: torch, fairseq, CTranslate2, FAISS and fastText by default."""
    from corpusal.runtime.install import DEFAULT_PARTS, PARTS, check_loading, install, plan

    chosen = [*(parts or ([] if wordnet else DEFAULT_PARTS)), *(["oov"] if wordnet else [])]
    chosen = list(dict.fromkeys(PARTS if "all" in chosen else chosen))
    missing = [line for step in plan(chosen) for line in step.requirements]
    if dry_run:
        typer.echo("\n".join(missing) or f"Already installed: {', '.join(chosen)}.")
    else:
        install(chosen)
        check_loading(chosen)
        typer.echo(f"{'Installed' if missing else 'Already installed'}: {', '.join(chosen)}.")
    if "oov" in chosen:
        from corpusal.oov.download import URL, has_wordnet, install_wordnet

        if dry_run and (wordnet or not has_wordnet()):
            typer.echo(f"WordNet, from {wordnet or URL}")
        elif wordnet or not has_wordnet():
            typer.echo(f"WordNet is in {install_wordnet(wordnet)}.")
