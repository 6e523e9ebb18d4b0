"""Tells two figures that may both hold from two that clash: "$7,000" applies "claims above $5,000"."""

import re
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from pincite.core.base.indexes import NONE
from pincite.core.lookup.figures import QUANTITY, YEAR, Figure, figure_at
from pincite.core.pairing.match import Conflict, Match
from pincite.core.text import traits
from pincite.core.text.comparators import CEILING, EXACT, FLOOR, comparator_of, direction_of
from pincite.core.text.language import Language, term_of, terms_of

_UPWARDS: Final = terms_of("more greater over above higher later newer older up upwards")
_DOWNWARDS: Final = terms_of("less fewer under below lower earlier younger")
_COMPARING: Final = terms_of("more greater over above exceed less fewer under below before after")
_THROUGH: Final = terms_of("to through until till")
_BEFORE_AN_END: Final = terms_of("from between and to through until till by since within before after")
_AT_AN_END: Final = terms_of("start begin commence open close end finish expire first last earliest latest")
_SPANNING: Final = terms_of("range vary")
_BEFORE: Final[i64] = term_of("before")
_AFTER: Final[i64] = term_of("after")
_FROM: Final[i64] = term_of("from")
_BETWEEN: Final[i64] = term_of("between")
_AND: Final[i64] = term_of("and")
_NEGATION_REACH: Final = 4  # tokens
_DASH: Final = re.compile(r" ?[-‑–—] ?")
_VERSION: Final = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})")


@final
class _Side:
    """The claim or the passage."""

    def __init__(
        self,
        language: Language,
        terms: vec[i64],
        kinds: vec[i32],
        text: str,
        ranges: tuple[vec[i32], vec[i32]],
    ) -> None:
        self.language = language
        self.terms = terms
        self.kinds = kinds
        self.text = text
        self.starts, self.ends = ranges

    def figure_at(self, token: i64) -> Figure | None:
        return figure_at(self.language, self.terms, self.kinds, token)

    def term_before(self, figure: Figure) -> i64:
        return self.terms[figure.first - 1] if figure.first else i64(NONE)

    def spelling(self, figure: Figure) -> str:
        return self.text[i64(self.starts[figure.first]) : i64(self.ends[figure.last])]


def may_both_hold(match: Match, conflict: Conflict) -> bool:
    """Whether one side's figure lies where the other's bound or range allows."""
    claim = _claim_of(match)
    passage = _Side(match.language, match.terms, match.traits, match.text().text, match.char_ranges())
    ours, theirs = claim.figure_at(conflict.last), passage.figure_at(conflict.source_last)
    if ours is None or theirs is None:
        return False
    if _meets(claim, ours, passage, theirs) or _lies_within(claim, ours, passage, theirs):
        return True
    is_compared = _only_compares(claim, ours) and passage.term_before(theirs) not in _BEFORE_AN_END
    return (is_compared and _meets(passage, theirs, claim, ours)) or _lies_within(
        passage, theirs, claim, ours
    )


def denies_the_figure(match: Match, conflict: Conflict) -> bool:
    """ "Is not 30 days" agrees with "is 14 days"."""
    claim = _claim_of(match)
    figure = claim.figure_at(conflict.last)
    if figure is None or match.has_negation():
        return False
    if not traits.count(claim.kinds[max(0, figure.first - _NEGATION_REACH) : figure.first], traits.NEGATION):
        return False
    return _direction(claim, figure) == EXACT and claim.term_before(figure) not in _BEFORE_AN_END


def _claim_of(match: Match) -> _Side:
    claim = match.claim
    return _Side(match.language, claim.terms, claim.traits, claim.answer, (claim.starts, claim.ends))


def _only_compares(claim: _Side, figure: Figure) -> bool:
    """ "Is under $900" does, where "up to $900" and "must be under $900" state a limit."""
    is_a_rule = traits.count(claim.kinds, traits.MODAL | traits.NEGATION) > 0
    return not is_a_rule and _COMPARING.occur_in(claim.terms[max(0, figure.first - 2) : figure.first])


def _direction(side: _Side, figure: Figure) -> i64:
    """By "at least" or a date's "before" in front of a figure, or by "or more" after it."""
    terms, kinds, joint = side.terms, side.kinds, figure.last + 1
    if joint + 1 < len(terms) and kinds[joint] & traits.COORDINATOR:
        opens_another = traits.count(kinds[joint + 2 : joint + 3], traits.NUMBER | traits.CURRENCY)
        if not opens_another and (terms[joint + 1] in _UPWARDS or terms[joint + 1] in _DOWNWARDS):
            return FLOOR if terms[joint + 1] in _UPWARDS else CEILING
    if figure.sort != QUANTITY and side.term_before(figure) in (_BEFORE, _AFTER):
        return FLOOR if side.term_before(figure) == _AFTER else CEILING
    return direction_of(side.language, terms, kinds, comparator_of(side.language, terms, kinds, figure.token))


def _meets(case: _Side, figure: Figure, rule: _Side, bound: Figure) -> bool:
    """3.11 is less than 3.9 as a number and more as a version, and either may be meant."""
    direction = int(_direction(rule, bound)) if _direction(case, figure) == EXACT else 0
    if direction * _excess(figure, bound) > 0.0:
        return True
    one, other = _VERSION.fullmatch(case.spelling(figure)), _VERSION.fullmatch(rule.spelling(bound))
    if one is None or other is None or one[1] != other[1]:
        return False
    return direction * (int(one[2]) - int(other[2])) > 0


def _excess(figure: Figure, other: Figure) -> float:
    """Above 0 if the first is greater or later, and 0 if they cannot be compared."""
    if figure.year and other.year and figure.year != other.year:
        return float(figure.year - other.year)
    are_alike = figure.sort == other.sort or max(figure.sort, other.sort) <= YEAR
    return figure.place - other.place if are_alike else 0.0


def _lies_within(case: _Side, figure: Figure, rule: _Side, end: Figure) -> bool:
    if _direction(case, figure) != EXACT or _is_an_end(case, figure):
        return False
    following = rule.figure_at(end.last + 1) or rule.figure_at(end.last + 2)
    preceding = rule.figure_at(end.first - 1) or rule.figure_at(end.first - 2)
    return _lies_between(figure, rule, end, following) or _lies_between(figure, rule, preceding, end)


def _is_an_end(side: _Side, figure: Figure) -> bool:
    """As in "until Thursday", "3-5 days" and "opens at 10", but not in "is open at 10"."""
    terms, kinds, after = side.terms, side.kinds, figure.last + 1
    if side.term_before(figure) in _BEFORE_AN_END or (after < len(terms) and terms[after] in _THROUGH):
        return True
    if side.figure_at(figure.first - 1) is not None or side.figure_at(after) is not None:
        return True
    return any(
        terms[token] in _AT_AN_END and not (token and kinds[token - 1] & traits.AUXILIARY)
        for token in range(figure.first)
    )


def _lies_between(figure: Figure, rule: _Side, low: Figure | None, high: Figure | None) -> bool:
    if (
        low is None
        or high is None
        or not figure.sort == low.sort == high.sort
        or not _is_a_range(rule, low, high)
    ):
        return False
    if figure.unit and high.unit and figure.unit != high.unit:
        return False
    is_after, is_before = _excess(figure, low) > 0.0, _excess(figure, high) < 0.0
    goes_round = figure.sort > YEAR and low.place > high.place and not (figure.year and high.year)
    return (is_after or is_before) if goes_round else (is_after and is_before)  # "November to March"


def _is_a_range(side: _Side, low: Figure, high: Figure) -> bool:
    """A quantity that goes "from 20 to 40" has changed, unless it "ranges" so."""
    if low.last + 1 >= high.first:
        return _DASH.fullmatch(side.text, i64(side.ends[low.last]), i64(side.starts[high.first])) is not None
    opener, link = side.term_before(low), side.terms[low.last + 1]
    if opener == _FROM and low.sort == QUANTITY and not _SPANNING.occur_in(side.terms[: low.first]):
        return False
    return link in _THROUGH or (link == _AND and opener == _BETWEEN)
