"""The files of a fairseq model: in one of our folders, and where a user keeps theirs."""

from dataclasses import astuple, dataclass
from pathlib import Path

from corpusal.engines.fairseq.settings import FairseqSettings
from corpusal.engines.user_files import resolve
from corpusal.errors import InputError

CHECKPOINT_FILE = "model.pt"
CTRANSLATE2_FOLDER = "ctranslate2"
# The names under which fairseq's own `from_pretrained` looks for them.
SENTENCEPIECE_FILE = "sentencepiece.bpe.model"
CODES_FILE = "bpecodes"
POSITIONS_FILE = "positions.txt"  # only for a user's network that has fewer than the usual
POSITIONS = 1024


def dictionary_file(folder: Path, language: str) -> Path:
    return folder / f"dict.{language}.txt"


def bpe_file(folder: Path) -> Path:
    codes = folder / CODES_FILE
    return codes if codes.exists() else folder / SENTENCEPIECE_FILE


def max_pieces(folder: Path) -> int:
    """The longest text that the network has positions for."""
    path = folder / POSITIONS_FILE
    return (int(path.read_text(encoding="ascii")) if path.exists() else POSITIONS) - 2


@dataclass(frozen=True)
class BaseFiles:
    """A user's model to start from. Each field is named after its setting."""

    checkpoint: Path
    source_dictionary: Path
    target_dictionary: Path
    bpe: Path

    def paths(self) -> tuple[Path, ...]:
        return astuple(self)

    def check(self) -> None:
        for setting, path in vars(self).items():
            if not path.is_file():
                raise InputError(f"there is no such file. Set {setting} under [engine].", path)


def base_files(
    settings: FairseqSettings, root: Path, source: str, target: str, reverse: bool
) -> BaseFiles:
    """Files that the settings do not name are looked for beside the checkpoint."""
    checkpoint = resolve(root, settings.reverse_checkpoint if reverse else settings.checkpoint)
    if checkpoint.is_dir():
        checkpoint /= CHECKPOINT_FILE
    folder = checkpoint.parent
    beside = dictionary_file(folder, source), dictionary_file(folder, target), bpe_file(folder)
    named = [settings.source_dictionary, settings.target_dictionary, settings.bpe]
    if reverse:  # its own files, or else the forward model's
        swapped = named[1], named[0], named[2]
        named = ["" if own.exists() else name for own, name in zip(beside, swapped, strict=True)]
        named[2] = settings.reverse_bpe or named[2]
    found = (resolve(root, name) if name else own for own, name in zip(beside, named, strict=True))
    return BaseFiles(checkpoint, *found)
