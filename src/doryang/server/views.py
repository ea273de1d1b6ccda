"""The list of tokens."""

from collections.abc import Sequence
from datetime import UTC, datetime

from doryang.render.view import Table, View
from doryang.render.wording import moment
from doryang.web.roles import Token


def tokens_view(tokens: Sequence[Token]) -> View:
    if not tokens:
        return "No tokens yet. Make one: doryang tokens add NAME --role ROLE"
    rows = [[t.name, t.role, moment(datetime.fromtimestamp(t.created, UTC))] for t in tokens]
    return Table(["Name", "Role", "Made (UTC)"], rows)
