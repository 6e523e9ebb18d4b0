"""Sentence edges."""

import re


def sentence_ranges(text: str) -> list[tuple[int, int]]:
    """The code-point range of each sentence of a source, without the white space around it."""
    return [found.span() for found in re.finditer(r"\S.*?(?:[.!?](?=\s)|(?=\n\n)|(?=\s*\Z))", text, re.S)]
