"""The sentence encoders that a trigger may name, and how their files are found."""

import hashlib
import os
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from agentguard.errors import InputError
from agentguard.support.recent import RecentlyUsed

if TYPE_CHECKING:
    from agentguard.semantic.bert import Bert

DIMENSIONS = 3072
FOLDER_VARIABLE = "AGENTGUARD_ENCODERS"
_RETRY_SECONDS = 60  # Without this pause, every turn of an agent with no network would wait for a download.


class Encoder(NamedTuple):
    """A model on the Hugging Face Hub, and how it is run. Weights are fitted to all this, so a change needs a new name.

    Attributes:
        repository: Its publisher and name.
        revision: The commit to download.
        hashes: The SHA-256 of each file.
        megabytes: Their size together.
        layers: How many of its layers to run.
        prefix: What it expects before each text.
    """

    repository: str
    revision: str
    hashes: Mapping[str, str]
    megabytes: int
    layers: int
    prefix: str = ""

    @property
    def folder_name(self) -> str:
        """What its folder is called among those that the user keeps."""
        return self.repository.partition("/")[2]


ENCODERS = {
    "english": Encoder(
        "intfloat/e5-small-v2",
        "ffb93f3bd4047442299a41ebb6fa998a38507c52",
        {
            "tokenizer.json": "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
            "model.safetensors": "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1",
        },
        megabytes=134,
        layers=8,
        prefix="query: ",
    ),
    "multilingual": Encoder(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        {
            "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
            "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        },
        megabytes=480,
        layers=10,
    ),
}

_loaded: "RecentlyUsed[Bert]" = RecentlyUsed(len(ENCODERS))
_failures: dict[str, tuple[float, str]] = {}  # When to try again, and the cause.


def encode(name: str, texts: Sequence[str]) -> list[bytes]:
    """Each text's vector from the encoder of this name: `DIMENSIONS` 16-bit floats. Raises as `load_encoder` does."""
    return load_encoder(name).encode(texts)


def load_encoder(name: str) -> "Bert":
    """The encoder of this name in `ENCODERS`. It is loaded once, and downloaded first if need be.

    Raises:
        InputError: If the extra is missing, or the files cannot be had or are not the right ones.
    """
    folders = os.environ.get(FOLDER_VARIABLE, "")
    key = f"{name}:{folders}"

    def load() -> "Bert":
        """Runs on one thread at a time, so turns that waited for a download do not each repeat its failure."""
        retry_at, cause = _failures.get(key, (0, ""))
        if time.monotonic() < retry_at:
            raise InputError(cause)
        try:
            return _load(ENCODERS[name], folders)
        except InputError as error:
            _failures[key] = time.monotonic() + _RETRY_SECONDS, str(error)
            raise

    return _loaded.get(key, load)


def _load(encoder: Encoder, folders: str) -> "Bert":
    try:
        from agentguard.semantic.bert import Bert

        folder = Path(folders, encoder.folder_name).expanduser() if folders else _downloaded(encoder)
    except ImportError as error:
        raise InputError(
            f"a learned trigger needs an extra ({error}). Run: pip install 'agentguard[semantic]'"
        ) from None
    for name, expected in encoder.hashes.items():
        try:
            with (folder / name).open("rb") as file:
                found = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise InputError(f"{folder / name}: {error.strerror}. {_how_to_fetch(encoder, folder)}") from None
        if found != expected:
            fault = f"this is not the file of {encoder.repository} that triggers are fitted to"
            raise InputError(f"{folder / name}: {fault}. {_how_to_fetch(encoder, folder)}")
    return Bert(folder, encoder.layers, encoder.prefix)


def _downloaded(encoder: Encoder) -> Path:
    """The encoder's folder in the Hugging Face cache. The network is used only for files that are not there yet."""
    from huggingface_hub import hf_hub_download

    def fetch(*, offline: bool) -> Path:
        paths = [
            hf_hub_download(encoder.repository, name, revision=encoder.revision, token=False, local_files_only=offline)
            for name in encoder.hashes
        ]
        return Path(paths[0]).parent

    with suppress(OSError):
        return fetch(offline=True)
    notice = f"downloading the encoder {encoder.repository} ({encoder.megabytes} MB) from Hugging Face, once"
    print(f"agentguard: {notice}. None of your text is sent.", file=sys.stderr)
    try:
        return fetch(offline=False)
    except Exception as error:  # The client has errors of its own, and lets those of its HTTP library through.
        advice = _how_to_fetch(encoder, Path("FOLDER", encoder.folder_name))
        raise InputError(
            f"cannot download {encoder.repository} ({type(error).__name__}). Check the network, or set "
            f"{FOLDER_VARIABLE} to a FOLDER with a copy. {advice}"
        ) from None


def _how_to_fetch(encoder: Encoder, folder: Path) -> str:
    files = " ".join(encoder.hashes)
    return f"To fetch it: hf download {encoder.repository} {files} --revision {encoder.revision} --local-dir {folder}"
