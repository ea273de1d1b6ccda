"""Addresses of the server's pages."""

from urllib.parse import quote, urlencode

from doryang.records.runs import PRODUCTION


def to(path: str, **parameters: object) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value is not None})
    return f"{path}?{query}" if query else path


def run(id: str) -> str:
    return f"/runs/{quote(id, safe='')}"


def case(run_id: str, id: str) -> str:
    folder = "/samples" if run_id == PRODUCTION else f"{run(run_id)}/cases"
    # Browsers resolve dots even when they are escaped, and routes stop at a line's end.
    if id in (".", "..") or not id.isprintable():
        return to(folder, id=id)
    return f"{folder}/{quote(id, safe='')}"


def texts(run_id: str) -> str:
    return f"{run(run_id)}/texts"
