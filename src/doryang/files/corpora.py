"""The chunks that an application retrieves from."""

from collections.abc import Iterator

from doryang.files.tables import Fields, Rows, Table
from doryang.records.cases import Chunk
from doryang.records.errors import InputError

_FIELDS = Fields(
    {
        "id": ("chunk_id",),
        "text": ("content", "contents", "page_content"),
        "title": (),
    },
    last_resorts={"doc_id": "id"},
)


def read_corpus(rows: Rows) -> Iterator[Chunk]:
    """Each row's `id` (BEIR's `_id`) and `text`. A `title` becomes the text's first line."""
    table = Table(rows, _FIELDS)
    first_rows: dict[str, int] = {}
    for row in table:
        if (id := row.id("id")) is None or "text" not in row:
            raise row.error(
                f"a chunk needs an id (or _id) and a text. The columns are {table.headers}."
            )
        if first_rows.setdefault(id, row.position) != row.position:
            raise row.error(f"row {first_rows[id]} has this id too. Give each chunk its own.", "id")
        yield Chunk("\n".join(filter(None, (row.text("title"), row.text("text")))), id)
    if not first_rows:
        raise InputError(f"{table.label}: there are no chunks. Each chunk is one row.")
