"""The API for sentence embeddings and for training the project's own encoders."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corpusal.errors import UsageError
from corpusal.project.base import AnyPath, ProjectBase, layout_or_default, optional_path

if TYPE_CHECKING:
    from corpusal.formats import Layout


@dataclass(frozen=True)
class Embeddings:
    """The vectors that one model has given."""

    embedder: str  # the kind and the model's hash, as in the `embeddings` view
    model: str
    width: int
    sentences: int


class EmbeddingActions(ProjectBase):
    def embed(
        self, embedding: str = "bow", *, model: AnyPath | None = None, cluster: str | None = None
    ) -> Embeddings:
        """Embed L and U now, rather than at the next `select`. `embedding` is bow, ce or pe.

        `model` is a file of word vectors for bow; else a folder, or a name on the Hugging Face hub.
        """
        from corpusal.embeddings.embedder import parse_kind
        from corpusal.runtime.executors import open_executor
        from corpusal.selection.stored_vectors import embed_project

        with open_executor(cluster) as executor:
            key = embed_project(self._database, parse_kind(embedding), _name(model), executor)
        return next(each for each in self.embeddings() if each.embedder == key)

    def embeddings(self) -> list[Embeddings]:
        with self._database.reading() as db:
            return db.records(Embeddings, "embeddings/embedders")

    def delete_embeddings(self, embedder: str) -> None:
        """Delete an embedder's vectors and the neighbours found with them. Its model stays."""
        from corpusal.store.embeddings import VectorStore

        if embedder not in {each.embedder for each in self.embeddings()}:
            raise UsageError(f"There is no embedder {embedder!r}; see `corpusal embed list`.")
        VectorStore(self._database, embedder).delete()

    def train_mlm(
        self,
        files: AnyPath | Sequence[AnyPath] = (),
        *,
        preset: str = "small",
        options: Mapping[str, Any] | None = None,
        start: AnyPath | None = None,
        output: AnyPath | None = None,
        layout: Layout | None = None,
        cluster: str | None = None,
    ) -> Path:
        """Train a masked language model on L, U and `files`, and return its folder.

        `options` override the preset. Unless `output` is given, it becomes the default of ss-ce.
        """
        from corpusal.models.encoders import EncoderOptions, train_own_masked_lm
        from corpusal.runtime.executors import open_executor

        asked = EncoderOptions(preset, options or {}, _name(start), optional_path(output))
        named = [files] if isinstance(files, str | os.PathLike) else files
        paths = [Path(file).expanduser() for file in named]
        with open_executor(cluster) as executor:
            return train_own_masked_lm(
                self._database, paths, layout_or_default(layout), asked, executor
            )

    def train_paraphrase(
        self,
        pairs: AnyPath | None = None,
        second: AnyPath | None = None,
        *,
        from_labeled: bool = False,
        preset: str = "small",
        options: Mapping[str, Any] | None = None,
        start: AnyPath | None = None,
        output: AnyPath | None = None,
        layout: Layout | None = None,
        cluster: str | None = None,
    ) -> Path:
        """Tune the model of ss-ce, or `start`, on paraphrases, and return its folder.

        They are a table `pairs`, the aligned files `pairs` and `second`, or back-translations of
        L. Unless `output` is given, the model becomes the default of ss-pe.
        """
        from corpusal.models.encoders import EncoderOptions, train_own_paraphrase
        from corpusal.runtime.executors import open_executor

        if from_labeled == (pairs is not None):
            raise UsageError("Give either a file of paraphrases or --from-labeled.")
        asked = EncoderOptions(preset, options or {}, _name(start), optional_path(output))
        files = None if pairs is None else (Path(pairs).expanduser(), optional_path(second))
        with open_executor(cluster) as executor:
            return train_own_paraphrase(
                self._database, files, layout_or_default(layout), asked, executor
            )


def _name(model: AnyPath | None) -> str | None:
    return None if model is None else str(model)
