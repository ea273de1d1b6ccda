"""Telling users how to install an optional part."""

from importlib.util import find_spec

from doryang.records.errors import InputError


def require_extra(module: str, extra: str) -> None:
    """Refuses to go on where the top-level `module` is absent. It is not imported."""
    if find_spec(module) is None:
        raise InputError(
            f"This needs Doryang's '{extra}' extra, which is not installed. "
            f"In the checkout of Doryang, run: pip install '.[{extra}]'"
        )
