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
        return parse_certificates(path.read_bytes(), CERTIFICATES_FILE)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise _unreadable(CERTIFICATES_FILE, error.strerror) from None


def parse_certificates(content: bytes, source: str) -> list[Certificate]:
    try:
        return msgspec.json.decode(content.decode("utf-8-sig"), type=list[Certificate])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise _unreadable(source, error) from None


def _unreadable(source: str, cause: object) -> InputError:
    return InputError(f"{source} cannot be read: {cause}. Restore it, or remove it.")


def write_certificates(root: Path, added: Sequence[Certificate]) -> Path:
    """Keep the newest for each metric."""
    with locked(root / CERTIFICATES_FILE), replacing(root / CERTIFICATES_FILE) as draft:
        newest = {each.metric: each for each in (*read_certificates(root), *added)}
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(list(newest.values()))) + b"\n")
    return root / CERTIFICATES_FILE
