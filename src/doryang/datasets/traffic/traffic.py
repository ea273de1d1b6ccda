"""Queries from production, as everything in this package takes them."""

from dataclasses import dataclass, field
from datetime import datetime

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, kw_only=True)
class Traffic:
    """One entry for each distinct query and combination of column values. All text is redacted."""

    source: str
    questions: list[str]
    counts: NDArray[np.float64]
    """How many queries each entry stands for. For a weighted set of cases, its weight."""
    size: float
    """How many independent queries the shares are as certain as.

    For a log that is the sum of `counts`; for a sample of one, or a weighted set, it is less.
    """
    columns: dict[str, list[str | None]] = field(default_factory=dict)
    """The categorical columns, `segment` among them where there is one."""
    strata_as_segments: bool = False
    """Whether `segment` holds a set's own names of strata, which no log need share."""
    first: datetime | None = None
    last: datetime | None = None
