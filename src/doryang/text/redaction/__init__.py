"""Replacing personal data and secrets by placeholders."""

from doryang.text.redaction.placeholders import without_values
from doryang.text.redaction.redactor import Redactor

__all__ = ["Redactor", "without_values"]
