"""Scores and verdicts from their columns, which runs and samples share."""

import msgspec

from doryang.records.scores import PanelScore, Score, Status
from doryang.records.verdicts import Verdicts

_decode_panel = msgspec.json.Decoder(PanelScore).decode
_decode_verdicts = msgspec.json.Decoder(dict[str, Verdicts]).decode


def score_from(status: Status, value: float | None, reason: str | None, panel: str | None) -> Score:
    return _decode_panel(panel) if panel else Score(status, value, reason)


def verdicts_from(body: str | None) -> dict[str, Verdicts]:
    return _decode_verdicts(body) if body else {}
