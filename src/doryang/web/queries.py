"""Query parameters of pages, and the refusal of those that make no sense."""

from collections.abc import Sequence
from typing import Annotated, TypeVar

import msgspec
from fastapi import Request

from doryang.records.errors import InputError, did_you_mean
from doryang.render.wording import some

PageNumber = Annotated[int, msgspec.Meta(ge=1, le=1_000_000)]
Key = Annotated[int, msgspec.Meta(ge=1, le=2**62)]
Name = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]*$")]
"""Text that any store can look up."""

Shape = TypeVar("Shape", bound=msgspec.Struct)


def read_query(request: Request, shape: type[Shape]) -> Shape:
    """An empty parameter, which is how a form sends "any", counts as absent."""
    given = {name: value for name, value in request.query_params.items() if value}
    for name in given:
        check_known("parameter", name, shape.__struct_fields__)
    try:
        return msgspec.convert(given, shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"This address has a bad parameter. {error}.".replace("$.", "")) from None


def check_known(kind: str, name: str | None, known: Sequence[str]) -> None:
    if name is not None and name not in known:
        advice = did_you_mean(name[:80], known) or f" Known: {some(known, 12) or 'none yet'}."
        raise InputError(f"There is no {kind} '{name[:80]}' here.{advice}")
