"""Replacing personal data and secrets by placeholders."""

from doryang.text.placeholders import without_values
from doryang.text.redaction.credentials import SECRET_FIELD
from doryang.text.redaction.redactor import Redactor

__all__ = ["SECRET_FIELD", "Redactor", "without_values"]
