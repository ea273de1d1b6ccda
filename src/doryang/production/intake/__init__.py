"""From a request's body to stored samples."""

from doryang.production.intake.masking import pseudonym
from doryang.production.intake.receiving import settle_pending

__all__ = ["pseudonym", "settle_pending"]
