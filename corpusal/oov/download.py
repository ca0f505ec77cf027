"""WordNet for `corpusal setup oov`: fetched from Princeton, or copied from what the user has."""

import hashlib
import io
import shutil
import tarfile
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.request import urlopen

from corpusal.errors import InputError, MissingPartError
from corpusal.oov.wordnet import FILES, find_wordnet, own_folder
from corpusal.runtime.files import replacing
from corpusal.runtime.progress import task

URL = "https://wordnetcode.princeton.edu/3.0/WordNet-3.0.tar.gz"
SHA256 = "640db279c949a88f61f851dd54ebbb22d003f8b90b85267042ef85a3781d3a52"

_MOST_BYTES = 50_000_000
_CURE = "Get WordNet 3.0 in another way, and run `corpusal setup oov --wordnet FOLDER`."


def has_wordnet() -> bool:
    try:
        find_wordnet()
    except (MissingPartError, ImportError):
        return False
    return True


def install_wordnet(folder: Path | None = None) -> Path:
    """Put WordNet where every project finds it. Without `folder`, download it."""
    if folder is None:
        files = _unpack(_download())
    else:
        found = find_wordnet(folder)
        files = {name: (found / name).read_bytes() for name in FILES}
    home = own_folder()
    try:
        home.parent.mkdir(parents=True, exist_ok=True)
        with replacing(home) as draft:
            draft.mkdir()
            for name, content in files.items():
                (draft / name).write_bytes(content)
            shutil.rmtree(home, ignore_errors=True)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}.", home) from None
    return home


def _download() -> bytes:
    try:
        with task(f"Fetching {URL}"), urlopen(URL, timeout=60) as response:
            archive = bytes(response.read(_MOST_BYTES))
    except (OSError, HTTPException) as error:
        raise MissingPartError(f"{URL} could not be fetched ({error}). {_CURE}") from None
    if hashlib.sha256(archive).hexdigest() != SHA256:
        raise MissingPartError(f"What came from {URL} has the wrong checksum. {_CURE}")
    return archive


def _unpack(archive: bytes) -> dict[str, bytes]:
    files = {}
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        for member in tar:
            name = PurePosixPath(member.name).name
            if name in (*FILES, "LICENSE") and (content := tar.extractfile(member)):
                files[name] = content.read()
    return files
