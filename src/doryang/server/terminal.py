"""The server's tokens in a terminal."""

from collections.abc import Sequence
from datetime import UTC, datetime

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from doryang.render import wording
from doryang.web.roles import Token


def tokens_view(tokens: Sequence[Token]) -> RenderableType:
    if not tokens:
        return "No tokens yet. Make one: doryang tokens add NAME --role ROLE"
    listing = Table("Name", "Role", "Made (UTC)", box=None, pad_edge=False)
    for token in tokens:
        made = wording.moment(datetime.fromtimestamp(token.created, UTC))
        listing.add_row(Text(token.name), token.role, made)
    return listing
