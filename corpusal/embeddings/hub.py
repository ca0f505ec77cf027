"""Finds a transformer's folder: one that the user names, or a download from Hugging Face."""

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath

from corpusal.errors import EngineError
from corpusal.runtime.progress import note, task
from corpusal.text.languages import base_language

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
_MODULE_FOLDER = re.compile(r"\d+_\w+")  # sentence-transformers' 1_Pooling, 2_Dense
_WEIGHTS = (".safetensors", ".bin")
_TOKENIZERS = ("tokenizer.json", "vocab.txt", "vocab.json", "*.model")

# The languages on the model card of paraphrase-multilingual-MiniLM-L12-v2.
_MINILM_LANGUAGES = (
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr "
    "ms my nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh"
)


def default_model(kind: str, language: str) -> str:
    """The hub model that `ce` or `pe` uses for a source language."""
    code = base_language(language)
    if code == "en":
        if kind == "ce":
            return "distilbert/distilbert-base-uncased"
        return "sentence-transformers/all-MiniLM-L6-v2"
    if kind == "ce":
        return "FacebookAI/xlm-roberta-base"
    if code in _MINILM_LANGUAGES.split():
        return "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    return "sentence-transformers/LaBSE"


def model_folder(model: str, check: Callable[[Path], None] | None = None) -> Path:
    """The folder of a model named by path or by hub name. Only a first use needs the network.

    Before a download, `check` gets a folder with the model's config.json, and may refuse it.
    """
    path = Path(model).expanduser()
    if path.is_dir():
        if not _holds_model(path):
            raise EngineError(
                f"{path} is not a model's folder: it needs config.json, a tokenizer and all its "
                "weights, as save_pretrained writes them."
            )
        return path.resolve()
    if path.exists() or not _HUB_NAME.fullmatch(model):
        raise EngineError(
            f"There is no model folder {model}. Give a folder, or the OWNER/NAME of a model on "
            "the Hugging Face hub."
        )
    return _cached(model) or _download(model, check)


def find_folder(model: str) -> Path | None:
    """The model's folder if it is on this machine."""
    path = Path(model).expanduser()
    return _cached(model) if not path.is_dir() else path if _holds_model(path) else None


def model_files(folder: Path) -> list[Path]:
    """The files that decide what a model computes."""
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return [folder / name for name in _needed(names)]


def _needed(names: Iterable[str]) -> list[str]:
    """Leaves out ONNX, TensorFlow and other copies of the weights. The main weights come last."""
    paths = [
        path
        for path in map(PurePosixPath, names)
        if len(path.parts) == 1 or _MODULE_FOLDER.fullmatch(str(path.parent))
    ]
    safe = {path.parent for path in paths if path.suffix == ".safetensors"}
    needed = [
        path
        for path in paths
        if path.suffix in (".json", ".txt", ".model", ".spm", ".codes", ".jinja", ".safetensors")
        or (path.match("pytorch_model*.bin") and path.parent not in safe)
    ]
    needed.sort(key=lambda path: (path.suffix in _WEIGHTS, -len(path.parts), path))
    return [str(path) for path in needed]


def _holds_model(folder: Path) -> bool:
    roots = [folder, *folder.glob("0_*")]
    return any(
        (root / "config.json").is_file()
        and any(_holds_weights(root / name) for name in ("model.safetensors", "pytorch_model.bin"))
        and any(any(root.glob(pattern)) for pattern in _TOKENIZERS)
        for root in roots
    )


def _holds_weights(path: Path) -> bool:
    """Whether the file is there, or else its index and every shard that the index names."""
    try:
        index = json.loads(path.with_name(f"{path.name}.index.json").read_bytes())
        has_shards = all((path.parent / name).is_file() for name in index["weight_map"].values())
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        has_shards = False
    return has_shards or path.is_file()


def _cached(model: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(model, "config.json")
    except ValueError:
        return None
    # A download that was cut short lacks some weights, as they are fetched last.
    if isinstance(config, str) and _holds_model(Path(config).parent):
        return Path(config).parent
    return None


def _download(model: str, check: Callable[[Path], None] | None) -> Path:
    from huggingface_hub import HfApi, constants
    from huggingface_hub.errors import RepositoryNotFoundError
    from huggingface_hub.utils import httpx

    hub = HfApi()
    try:
        listing = hub.model_info(model, files_metadata=True, timeout=30).siblings or []
        sizes = {file.rfilename: file.size for file in listing}
        names = _needed(sizes)
        if check and "config.json" in names:
            check(Path(hub.hf_hub_download(model, "config.json")).parent)
        megabytes = sum(sizes[name] or 0 for name in names) / 1e6
        size = f", {megabytes:,.0f} MB" if megabytes >= 1 else ""  # some mirrors give no sizes
        note(
            f"Downloading {model} ({len(names)} files{size}) from {hub.endpoint} "
            f"into {constants.HF_HUB_CACHE}. None of your text is sent."
        )
        with task(f"Downloading {model}", len(names), "files") as work:
            for name in names:
                hub.hf_hub_download(model, name)
                work.advance()
    except RepositoryNotFoundError:
        raise EngineError(
            f"{model} is neither a folder nor a model that you can read on the Hugging Face hub. "
            "Check the name; for a private or gated model run `hf auth login`."
        ) from None
    except (OSError, ValueError, httpx.HTTPError) as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise EngineError(
            f"{model} is not on this machine and could not be downloaded ({cause}). Connect "
            "to the network, or copy the model here and give its folder as the model."
        ) from None
    folder = _cached(model)
    if folder is None:
        raise EngineError(f"{model} has no PyTorch weights and tokenizer. Name another model.")
    return folder
