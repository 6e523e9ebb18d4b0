"""A label profile, compiled: what a header, a verse number and a cited label look like."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from string import Formatter
from typing import NamedTuple

from pincite.core.base.indexes import NONE
from pincite.core.base.word_search import WordSearch, words_in
from pincite.core.text.word_list import WordList

_LOOK_BEHIND = 40
_WORDING_REACH = 40
_DECORATION = " \t\xa0*_"
_LINE_ENDS = "\n\r\f\ufeff"
_search_for = cache(WordSearch)
_SENTENCE_END = re.compile(r"[.!?][\"'”’)]?\Z")


class Template:
    """Text with `{group}` fields, filled from a match. It gives None if a field's group matched nothing."""

    def __init__(self, text: str, pattern: re.Pattern[str], numbers: Sequence[str]) -> None:
        self._numbers = {word.casefold(): str(number) for number, word in enumerate(numbers, 1)}
        self._parts = [(literal, group, style) for literal, group, style, _ in Formatter().parse(text)]
        is_one_field = len(self._parts) == 1 and not self._parts[0][0] and not self._parts[0][2]
        self._only_group = self._parts[0][1] if is_one_field else None
        for _, group, style in self._parts:
            if group is not None and group not in pattern.groupindex:
                raise ValueError(f"{text!r} uses {{{group}}}, but the pattern has no group of that name")
            if style and style not in ("number", "capitalize"):
                raise ValueError(f"{text!r} uses the style {style!r}; expected number or capitalize")

    def fill(self, match: re.Match[str]) -> str | None:
        filled = ""
        for literal, group, style in self._parts:
            value = "" if group is None else self._styled(match[group], style)
            if value is None:
                return None
            filled += literal + value
        return " ".join(filled.split()) or None

    def is_filled_by(self, match: re.Match[str]) -> bool:
        """Whether `fill` gives text, without making it for the many headers that are never cited."""
        if self._only_group:
            value = match[self._only_group]
            return bool(value) and not value.isspace()
        return self.fill(match) is not None

    def _styled(self, value: str | None, style: str | None) -> str | None:
        if value is None or not style:
            return value
        if style == "capitalize":
            return value.capitalize()
        return (value.lstrip("0") or "0") if value.isdecimal() else self._numbers.get(value.casefold())


class Rule(NamedTuple):
    """One kind of header in a source, or of label in an answer."""

    pattern: re.Pattern[str]
    requires: tuple[str, ...]
    starts_at_required: bool
    opens_sentence: bool
    not_after: re.Pattern[str] | None
    reference: Template
    title: Template
    verse: Template

    def matches(self, text: str) -> Iterator[tuple[int, re.Match[str]]]:
        """Each match, and where it starts once the emphasis around it is counted."""
        for match in self._at_required(text) if self.starts_at_required else self.pattern.finditer(text):
            start = match.start()
            if not self.opens_sentence and self.not_after is None:
                yield start, match
                continue
            lead = text[max(0, start - _LOOK_BEHIND) : start]
            before = lead.rstrip(_DECORATION)
            if self.opens_sentence and not _at_an_opening(lead, before):
                continue
            if self.not_after is None or not self.not_after.search(before):
                yield start - len(lead) + len(lead.rstrip("*_")), match

    def _at_required(self, text: str) -> Iterator[re.Match[str]]:
        places = sorted(at for word in self.requires for at in _search_for(word).places(text))
        return filter(None, (self.pattern.match(text, at) for at in places))


class Ignored(NamedTuple):
    """The stretches that hold no header."""

    pattern: re.Pattern[str]
    requires: tuple[str, ...]

    def ranges(self, text: str) -> Iterator[tuple[int, int]]:
        if not self.requires or any(_search_for(word).is_in(text) for word in self.requires):
            yield from (match.span() for match in self.pattern.finditer(text))


class ClauseForms(NamedTuple):
    """How a numbered clause opens, the words that show a text to be a contract, and what follows its last clause."""

    opening: re.Pattern[str]
    not_after: re.Pattern[str]
    wording: re.Pattern[str]
    ending: re.Pattern[str]
    wording_requires: WordList | None

    def is_contract(self, text: str) -> bool:
        if self.wording_requires is None:
            return self.wording.search(text) is not None
        at = 0
        while (at := self.wording_requires.next_end(text, at)) != NONE:
            found = self.wording.search(text, max(0, at - _WORDING_REACH), at + _WORDING_REACH)
            # The window's end may cut a word, which then only seems to match.
            if found and found.end() < at + _WORDING_REACH:
                return True
        return False


class RuleSet:
    """Rules, and the quick test that spares most texts their patterns."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = tuple(rules)
        words = (word for rule in rules for word in rule.requires or ("",))
        self._searches = [_search_for(word) for word in dict.fromkeys(words)]

    def that_may_match(self, text: str) -> Sequence[Rule]:
        found = words_in(text, self._searches)
        if not found:
            return ()
        return [rule for rule in self.rules if not rule.requires or not set(rule.requires).isdisjoint(found)]


class Profile(NamedTuple):
    """Everything that one profile knows."""

    headers: RuleSet
    markers: RuleSet
    verses: re.Pattern[str] | None
    ignore: Ignored | None
    clauses: ClauseForms | None


def _at_an_opening(lead: str, before: str) -> bool:
    """Whether a line or a sentence begins after `lead`; `before` is that without its closing spaces."""
    if not before or before[-1] in _LINE_ENDS:
        return True
    return before != lead and _SENTENCE_END.search(before) is not None
