"""Raised and lowered text, written so that it cannot join the figure before it."""

import re

_RAISED = str.maketrans("0123456789+-−–=", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼")
_LOWERED = str.maketrans("0123456789+-−–=", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌")
# Unicode raises no decimal point and few letters. Note b on a figure must not read as billions.
_NEEDS_CARET = re.compile(r"[-−]?\d+\.\d+|[A-Za-z]")


def raised(text: str) -> str:
    return f"^{text}" if _NEEDS_CARET.fullmatch(text.strip()) else text.translate(_RAISED)


def lowered(text: str) -> str:
    return text.translate(_LOWERED)
