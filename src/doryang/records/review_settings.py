"""The `[review]` table of `doryang.toml`."""

from doryang.records.sections import Section, Share


class ReviewSettings(Section, frozen=True):
    share: Share = 0.15
    """The share of samples that is queued, besides those on which a panel disagrees."""
    double: Share = 0.1
    """The share of queued items that two people label."""
