"""The published files of the trained model: in a folder of the user's, or in the hub's cache."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from doryang.judges.local.weights import gist
from doryang.records.errors import InputError

MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
REVISION = "b5113eb38ab63efdd7f280f8c144ea8b13f978ce"
VOCABULARY, WEIGHTS = "tokenizer.json", "model.safetensors"
FOLDER_VARIABLE = "DORYANG_MODEL_FOLDER"
_MEGABYTES = 574
_DIGESTS = {
    VOCABULARY: "e23095eb61ba944c7be3a5d3e8ec19e37ce7ced0daa03550bde03e83c21b3f8a",
    WEIGHTS: "7c8e29f1115986d032e92b0fbaa0bdef1062a46f658b08705f237c05014a8541",
}
_SOURCE = f"{WEIGHTS} and {VOCABULARY} from https://huggingface.co/{MODEL}/tree/{REVISION}"


def require_runtime() -> None:
    if find_spec("onnxruntime") is None:
        raise InputError(
            "The local judge needs ONNX Runtime, which Doryang installs only up to Python 3.14. "
            "Try `pip install onnxruntime`, or use Python 3.14, or set DORYANG_JUDGE=builtin."
        )


def model_folder() -> Path:
    """The network is used only for files that are not there yet."""
    if named := os.environ.get(FOLDER_VARIABLE):
        return _checked(Path(named).expanduser())
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    paths = [try_to_load_from_cache(MODEL, name, revision=REVISION) for name in _DIGESTS]
    if all(isinstance(path, str) for path in paths):
        return Path(str(paths[0])).parent
    print(f"Downloading the local judge's model, once: {_MEGABYTES} MB.", file=sys.stderr)
    was_off, constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_TELEMETRY, True
    try:
        fetched = [hf_hub_download(MODEL, name, revision=REVISION) for name in _DIGESTS]
    except Exception as error:  # The hub's client passes on those of its HTTP library.
        raise InputError(
            f"The local judge needs a model that could not be downloaded: {gist(error)}\n"
            "To go without a model, use --judge builtin, or set DORYANG_JUDGE=builtin, or "
            'model = "builtin" under [[judges]].\n'
            f"To supply it yourself, put {_SOURCE} in a folder, and set {FOLDER_VARIABLE} to that."
        ) from error
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY = was_off
    return Path(fetched[0]).parent


@contextmanager
def damage_as_input_error(folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each file format has errors of its own.
        raise InputError(
            f"The local judge cannot load its model: {gist(error)} If the files in {folder} are "
            f"damaged, fetch them again: hf download --force-download {MODEL} {' '.join(_DIGESTS)} "
            f"--revision {REVISION}"
        ) from error


def _checked(folder: Path) -> Path:
    """Doryang's weights are changes to these very files, and would give nonsense on others."""
    for name, digest in _DIGESTS.items():
        try:
            with (folder / name).open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() == digest:
                    continue
            fault = "is damaged, or belongs to another model"
        except OSError as error:
            fault = f"cannot be read ({error.strerror})"
        raise InputError(f"{FOLDER_VARIABLE}: {folder / name} {fault}. It needs {_SOURCE}.")
    return folder
