"""Finds what a quoter adds to a quotation without changing its sense: "[t]he", "waive[s]", "(emphasis added)"."""

import re
from typing import Final

from mypy_extensions import i64

from pincite.core.text.chars import code_at

_NOTE: Final = (
    r"(?:sic|cleaned up|(?:emphas[ie]s|alterations?) (?:added|supplied|mine|ours|in (?:the )?original)"
    r"|(?:(?:internal|emphas[ie]s|citations?|quotations?|marks|footnotes?|alterations?|brackets|and),? ){1,6}omitted)"
)
_EDITORIAL: Final = re.compile(
    r"(?<!\w)\[[A-Za-z]\][a-z]{1,30}+(?!\w)"
    r"|(?<=[a-z]{3})\[(?:e?s|ed|ing|ly|)\]"
    rf"|[(\[](?i:{_NOTE}(?:[;,] {_NOTE}){{0,2}})\.?[)\]]"
)
_OPENS_A_NOTE: Final = "acefiqs"


def editorial_end(text: str, opening: i64, limit: i64) -> i64:
    """Of the mark that this bracket opens, or 0."""
    if code_at(text, opening) == 40 and chr(code_at(text, opening + 1) | 32) not in _OPENS_A_NOTE:
        return 0
    found = _EDITORIAL.match(text, opening, limit)
    return 0 if found is None else found.end()


def altered_word(text: str, start: i64, end: i64) -> str:
    """The "the" of "[t]he". Any other mark stands for no word."""
    return "" if text[end - 1] in ")]" else text[start + 1] + text[start + 3 : end]
