"""Reads defined terms, as in `Norhaven Metals (the "Seller")`."""

import re
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from pincite.core.base.indexes import count_below
from pincite.core.text import traits
from pincite.core.text.chars import code_at, digit_value
from pincite.core.text.language import listed
from pincite.core.text.tokens import Tokens

MAX_DEFINITIONS: Final = 100  # of one answer's sources
_DEFINED: Final = re.compile(
    r"""\((?:[a-z ,]{0,40}["“'‘]\**|the |(?<=[a-z.] \()(?=[A-Z][a-z]+\)))([A-Z][\w -]{1,40}?)\**["”'’]?\)"""
)
_MAX_DESCRIPTION: Final = 40  # tokens between a name and its term
_DESCRIBING: Final = listed("describing_a_party")
_BEFORE_A_NAME: Final = listed("before_a_party")
_GENERIC: Final = listed("any_party")


@final
class Definition:
    def __init__(self, name: vec[i64], words: vec[i64], head: i64) -> None:
        self.name = name  # its terms
        self.words = words  # those of the defined term
        self.head = head  # the one that tells it from the other defined terms


def find_definitions(text: str, tokens: Tokens) -> list[Definition]:
    definitions: list[Definition] = []
    floor: i64 = 0
    for found in _defined_in(text):
        first, end = count_below(tokens.starts, found.start(1)), count_below(tokens.starts, found.end(1))
        name = _name_before(tokens.terms, tokens.traits, floor, count_below(tokens.starts, found.start()))
        if len(name) and first < end:
            head = tokens.terms[head_of(tokens.terms, first, end)]
            definitions.append(Definition(name, tokens.terms[first:end], head))
            if len(definitions) == MAX_DEFINITIONS:
                break
        floor = end
    return definitions


def _defined_in(text: str) -> list[re.Match[str]]:
    """As `_DEFINED.finditer`, which is slower to find brackets."""
    found: list[re.Match[str]] = []
    at: i64 = text.find("(")
    while at >= 0:
        match = None if digit_value(code_at(text, at + 1)) >= 0 else _DEFINED.match(text, at)
        if match is not None:
            found.append(match)
        at = text.find("(", at + 1)
    return found


def head_of(terms: vec[i64], first: i64, end: i64) -> i64:
    """The token of "Processor" in "Data Processor", and of "Receiving" in "Receiving Party"."""
    return end - 2 if end - first > 1 and terms[end - 1] in _GENERIC else end - 1


def _name_before(terms: vec[i64], kinds: vec[i32], floor: i64, bracket: i64) -> vec[i64]:
    """The capitalised words before the bracket, or before a description such as ", a Delaware company"."""
    end = bracket
    for token in range(bracket - 1, max(floor, bracket - _MAX_DESCRIPTION), -1):
        if kinds[token] & traits.AFTER_BREAK or terms[token] in _BEFORE_A_NAME:
            break
        if kinds[token] & traits.AFTER_PAUSE and terms[token] in _DESCRIBING:
            end = token if kinds[token - 1] & traits.CAPITAL else end
    first = end
    while first > floor and kinds[first - 1] & traits.CAPITAL and traits.is_content(i64(kinds[first - 1])):
        first -= 1
        if kinds[first] & traits.AFTER_BREAK:
            break
    return terms[first:end]
