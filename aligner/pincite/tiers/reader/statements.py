"""Puts a claim, or its clauses, into the form in which the model reads it."""

from itertools import pairwise
from typing import Final, NamedTuple

from pincite.core.answer.layout import AnswerLayout
from pincite.core.base import bits
from pincite.core.search.claim import Claim
from pincite.core.text import traits
from pincite.core.text.negation import is_condition

_JOINS: Final = traits.CONJUNCTION | traits.COORDINATOR
_MIN_WORDS: Final = 4  # in a clause; the last may have one fewer
_MAX_CLAUSES: Final = 5


class ClaimPart(NamedTuple):
    text: str
    words: int  # a mask of the claim's words


def statement(claim: Claim, layout: AnswerLayout) -> str:
    """The claim's text. An item under "You must not:" says the opposite without its lead."""
    if claim.under_negated_lead:
        for span in reversed(layout.spans):
            text = layout.answer[span.start : span.end].strip("#*_ ")
            if span.end <= int(claim.starts[0]) and text.endswith(":"):
                return f"{text} {claim.text}"
    start = _after_framing(claim)
    return _sentence(claim, layout, start, claim.length()) if start else claim.text


def clauses(claim: Claim, layout: AnswerLayout) -> list[ClaimPart]:
    """The parts of a long claim that can be read alone, or none."""
    tokens = range(claim.length())
    if claim.under_negated_lead or any(
        claim.is_borrowed(at) or is_condition(claim.terms[at]) for at in tokens
    ):
        return []
    cuts = [_after_framing(claim)]
    for token in tokens[cuts[0] :]:
        # In "shall not copy it, lend it or sell it" the later verbs say the opposite alone.
        if claim.traits[token] & (traits.NEGATION | traits.IMPLIES_NOT) or len(cuts) == _MAX_CLAUSES:
            break
        before, after = claim.words_between(cuts[-1], token), claim.words_between(token, claim.length())
        if (
            _opens_clause(claim.traits[token])
            and min(bits.count(before), bits.count(after) + 1) >= _MIN_WORDS
        ):
            cuts.append(token)
    if len(cuts) == 1:
        return []
    return [
        ClaimPart(
            _sentence(claim, layout, start + bool(start and claim.traits[start] & _JOINS), end),
            claim.words_between(start, end),
        )
        for start, end in pairwise([*cuts, claim.length()])
    ]


def _opens_clause(kind: int) -> bool:
    """The comma in "May 4, 2020" opens none."""
    return bool(
        kind & (_JOINS | traits.AFTER_BREAK) or (kind & traits.AFTER_PAUSE and not kind & traits.NUMBER)
    )


def _after_framing(claim: Claim) -> int:
    """The token to start at. No source says "According to the passages,", so the model would not find it."""
    opening = list(claim.traits)[: claim.words[0] + 1]
    for token in range(len(opening) - 1, 0, -1):
        is_framing = any(kind & traits.FRAMING for kind in opening[:token])
        is_edge = opening[token] & traits.AFTER_PAUSE or claim.spelling(token - 1, token - 1) == "that"
        if is_edge and is_framing and not any(kind & traits.NEGATION for kind in opening[:token]):
            return token
    return 0


def _sentence(claim: Claim, layout: AnswerLayout, start: int, end: int) -> str:
    text = layout.text_of(claim.first + start, claim.first + end)
    return text[0].upper() + text[1:]
