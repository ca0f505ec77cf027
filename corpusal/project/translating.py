"""The API for translating a file, with the model alone or with the expert."""

from pathlib import Path

from corpusal.errors import UsageError
from corpusal.project.base import AnyPath, optional_path
from corpusal.project.models import ModelActions
from corpusal.project.oov import OovActions


class TranslatingActions(ModelActions, OovActions):
    def translate_file(
        self,
        path: AnyPath,
        output: AnyPath | None = None,
        *,
        model: int | None = None,
        oov_expert: bool = False,
        identity: bool = True,
        encoding: str | None = None,
        cluster: str | None = None,
    ) -> list[str]:
        """Line by line. `output` is written whole or not at all, and replaces no input."""
        from corpusal.formats import read_lines, write_lines
        from corpusal.formats.output import check_replaceable
        from corpusal.store.origins import protected_files

        if not identity and not oov_expert:
            raise UsageError("--no-identity goes with --oov-expert.")
        source, destination = Path(path).expanduser(), optional_path(output)
        if destination is not None:
            check_replaceable(destination, protected_files(self._database) | {source.resolve()})
        lines = read_lines(source, encoding=encoding)
        if oov_expert:
            translations = self.oov_translate(
                lines, identity=identity, model=model, cluster=cluster
            )
        else:
            translations = self.translate(lines, model=model, cluster=cluster)
        if destination is not None:
            write_lines(translations, destination)
        return translations
