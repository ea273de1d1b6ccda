"""The committed file of calibrations, for a gate that runs with an empty store."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from doryang.files.writing import locked, replacing
from doryang.records.calibrations import Certificate
from doryang.records.errors import InputError

CERTIFICATES_FILE = "calibration.json"


def read_certificates(root: Path) -> list[Certificate]:
    path = root / CERTIFICATES_FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[Certificate])
    except FileNotFoundError:
        return []
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"{path} cannot be read: {error}. Restore it, or remove it.") from None


def write_certificates(root: Path, added: Sequence[Certificate]) -> Path:
    """Keep the newest for each metric."""
    with locked(root / CERTIFICATES_FILE), replacing(root / CERTIFICATES_FILE) as draft:
        newest = {each.metric: each for each in (*read_certificates(root), *added)}
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(list(newest.values()))) + b"\n")
    return root / CERTIFICATES_FILE
