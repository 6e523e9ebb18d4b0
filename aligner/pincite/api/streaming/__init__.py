"""Verdicts on an answer that is still being written."""
