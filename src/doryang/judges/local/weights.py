"""Where a model's files are, and which version they are.

A hub model needs safetensors weights, and is downloaded to the hub's cache (`HF_HOME`) when a
verdict first needs it. After that the network is not used, so its revision stays until that cache
is updated or cleared.
"""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from doryang.records.errors import InputError, require_extra
from doryang.records.hashes import value_hash

_HUB_NAME = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?")
# Neither code nor pickles, which can hold code, nor copies of the weights for other runtimes.
_WANTED = ["*.json", "*.txt", "*.model", "*.safetensors"]
_UNWANTED = ["onnx/*", "openvino/*"]


class Weights:
    """A folder relative to `root` or, where there is none, a model on the hub."""

    def __init__(self, model: str, root: Path) -> None:
        require_extra("sentence_transformers", "local")
        self.model = model
        self._path = root / Path(model).expanduser()

    @cached_property
    def version(self) -> str:
        """A hash of the folder's files, or the hub revision. It downloads no weights."""
        if self._path.is_dir():
            return _content_hash(self._path)
        if not _HUB_NAME.fullmatch(self.model):
            raise InputError(f"local:{self.model}: there is no folder {self._path}.")
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from huggingface_hub.utils.tqdm import disable_progress_bars

        with self._downloading(), disable_progress_bars():
            # Asking the cache first keeps a project on one revision, and off the network.
            config = try_to_load_from_cache(self.model, "config.json")
            if not isinstance(config, str):
                config = hf_hub_download(self.model, "config.json")
        return str(Path(config).parent.name)

    @contextmanager
    def loading(self) -> Iterator[str]:
        """The folder to load from, quietly; a failure to do so becomes an `InputError`."""
        folder = self._path if self._path.is_dir() else self._snapshot()
        from transformers.utils import logging

        shows_progress = logging.is_progress_bar_enabled()
        logging.disable_progress_bar()
        try:
            yield str(folder)
        except Exception as error:  # Each file format has errors of its own.
            raise InputError(
                f"local:{self.model}: cannot use the model in {folder}: {gist(error)}"
                " Name another model, or restore its files."
            ) from error
        finally:
            if shows_progress:
                logging.enable_progress_bar()

    def _snapshot(self) -> Path:
        from huggingface_hub import snapshot_download

        revision = self.version

        def fetch(*, offline: bool) -> Path:
            return Path(
                snapshot_download(
                    self.model,
                    revision=revision,
                    allow_patterns=_WANTED,
                    ignore_patterns=_UNWANTED,
                    local_files_only=offline,
                )
            )

        with suppress(OSError):
            if any((cached := fetch(offline=True)).glob("*.safetensors")):
                return cached
        with self._downloading():
            return fetch(offline=False)

    @contextmanager
    def _downloading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The hub's client passes on those of its HTTP library.
            raise InputError(
                f"local:{self.model}: there is no folder {self._path}, and the model hub did not"
                f" supply it: {gist(error)} Check the name and the connection, or name a folder"
                " that holds the model."
            ) from error


def check_vocabulary(size: int) -> None:
    """Without its files a tokenizer loads all the same, and reads every word as unknown."""
    if size < 100:
        raise ValueError("its tokenizer files are missing")


def gist(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".") + "."


def _content_hash(folder: Path) -> str:
    digests = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        if path.is_file() and not any(part.startswith(".") for part in name.parts):
            with path.open("rb") as file:
                digests[name.as_posix()] = hashlib.file_digest(file, "sha256").hexdigest()
    return value_hash(digests)
