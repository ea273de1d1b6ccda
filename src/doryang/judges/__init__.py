"""Judges read a case and give verdicts; metrics turn verdicts into scores."""
