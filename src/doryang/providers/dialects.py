"""Finding the parameters that a server accepts, from what it rejects."""

import re
from typing import Any

import msgspec
from msgspec.structs import replace

from doryang.providers.apis.base import Dialect
from doryang.providers.calls import Request

_OTHER_LIMIT = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_FORMAT = re.compile(r"schema|json_object|response_format|\bformat\b|structured output")
_STORE = re.compile(r"\bstore\b")


def adapted(dialect: Dialect, complaint: str) -> Dialect:
    """The dialect without what the server complains of; the same if that is none of it."""
    if "temperature" in complaint and "temperature" in dialect.options:
        options = {name: value for name, value in dialect.options.items() if name != "temperature"}
        return replace(dialect, options=options)
    if dialect.declines_storage and _STORE.search(complaint):
        return replace(dialect, declines_storage=False)
    if dialect.limit_name in complaint and not dialect.is_limit_renamed:
        return replace(dialect, limit_name=_OTHER_LIMIT[dialect.limit_name], is_limit_renamed=True)
    if _FORMAT.search(complaint):
        return replace(dialect, format="json_object" if dialect.format == "json_schema" else "text")
    return dialect


def used_settings(dialect: Dialect) -> dict[str, Any]:
    """The parts that can change what a model replies."""
    weaker_format = {} if dialect.format == "json_schema" else {"response_format": dialect.format}
    return dict(sorted((dialect.options | weaker_format).items()))


def phrased(request: Request, dialect: Dialect) -> Request:
    """With the schema in the prompt, where the server takes it nowhere else."""
    if dialect.format == "json_schema":
        return request
    schema = msgspec.json.encode(request.schema).decode()
    return replace(request, user=f"{request.user}\n\nReply with JSON of this schema:\n{schema}")
