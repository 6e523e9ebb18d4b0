"""Tells a claim that may apply a rule from one that misstates it: "$7,000" under "claims above $5,000"."""

import re
from typing import Final

from librt.vecs import vec
from mypy_extensions import i32, i64

from pincite.core.base.indexes import NONE
from pincite.core.lookup.figures import QUANTITY, YEAR, Figure, figure_at
from pincite.core.pairing.match import Conflict, Match
from pincite.core.search.claim import Claim
from pincite.core.text import traits
from pincite.core.text.comparators import CEILING, EXACT, FLOOR, comparator_of, direction_of
from pincite.core.text.language import Language, term_of, terms_of

_UPWARDS: Final = terms_of("more greater over above higher later newer older up upwards")
_DOWNWARDS: Final = terms_of("less fewer under below lower earlier younger")
_THROUGH: Final = terms_of("to through until till")
_BEFORE_AN_END: Final = terms_of("from between to through until till by since")
_AT_AN_END: Final = terms_of("start begin commence open close end finish expire first last earliest latest")
_SPANNING: Final = terms_of("range vary")
_FROM: Final[i64] = term_of("from")
_BETWEEN: Final[i64] = term_of("between")
_AND: Final[i64] = term_of("and")
_DASH: Final = re.compile(r" ?[-‑–—] ?")
_VERSION: Final = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})")


def meets_the_bound(match: Match, conflict: Conflict) -> bool:
    """Whether the claim's figure lies where the passage's bound or range allows, and sets no bound itself."""
    claim = match.claim
    ours = figure_at(match.language, claim.terms, claim.traits, conflict.last)
    theirs = figure_at(match.language, match.terms, match.traits, conflict.source_last)
    if ours is None or theirs is None or _direction(match.language, claim.terms, claim.traits, ours) != EXACT:
        return False
    if _is_beyond(match, ours, theirs, _direction(match.language, match.terms, match.traits, theirs)):
        return True
    return not _gives_an_end(claim, ours) and (
        _lies_between(match, ours, theirs, _neighbour(match, theirs, 1))
        or _lies_between(match, ours, _neighbour(match, theirs, -1), theirs)
    )


def _direction(language: Language, terms: vec[i64], kinds: vec[i32], figure: Figure) -> i64:
    """By "at least" before a figure, or by "or more" after it."""
    joint = figure.last + 1
    if joint + 1 < len(terms) and kinds[joint] & traits.COORDINATOR:
        opens_another = traits.count(kinds[joint + 2 : joint + 3], traits.NUMBER | traits.CURRENCY)
        if not opens_another and (terms[joint + 1] in _UPWARDS or terms[joint + 1] in _DOWNWARDS):
            return FLOOR if terms[joint + 1] in _UPWARDS else CEILING
    return direction_of(language, terms, kinds, comparator_of(language, terms, kinds, figure.token))


def _is_beyond(match: Match, ours: Figure, bound: Figure, direction: i64) -> bool:
    """3.11 is less than 3.9 as a number and more as a version, and either may be meant."""
    if ours.sort > YEAR or bound.sort > YEAR:
        return False
    if float(direction) * (ours.place - bound.place) > 0.0:
        return True
    one = _VERSION.fullmatch(match.claim.spelling(ours.first, ours.last))
    other = _VERSION.fullmatch(match.spelling(bound.first, bound.last))
    if one is None or other is None or one[1] != other[1]:
        return False
    return int(direction) * (int(one[2]) - int(other[2])) > 0


def _gives_an_end(claim: Claim, figure: Figure) -> bool:
    """As "until Thursday", "3-5 days" and "opens at 10" do, and "is open at 10" does not."""
    terms, kinds = claim.terms, claim.traits
    before, after = figure.first - 1, figure.last + 1
    if before >= 0 and (terms[before] in _BEFORE_AN_END or terms[before] == _AND):
        return True
    if after < len(terms) and terms[after] in _THROUGH:
        return True
    if traits.count(kinds[max(0, before) : figure.first], traits.NUMBER | traits.DATE) or traits.count(
        kinds[after : after + 1], traits.FIGURE
    ):
        return True
    return any(
        terms[token] in _AT_AN_END and not (token and kinds[token - 1] & traits.AUXILIARY)
        for token in range(figure.first)
    )


def _neighbour(match: Match, figure: Figure, step: i64) -> Figure | None:
    """The next figure on one side, with at most one word between."""
    edge = figure.last if step > 0 else figure.first
    return figure_at(match.language, match.terms, match.traits, edge + step) or figure_at(
        match.language, match.terms, match.traits, edge + 2 * step
    )


def _lies_between(match: Match, ours: Figure, low: Figure | None, high: Figure | None) -> bool:
    if (
        low is None
        or high is None
        or not ours.sort == low.sort == high.sort
        or not _is_a_range(match, low, high)
    ):
        return False
    if ours.unit and high.unit and ours.unit != high.unit:
        return False
    if ours.year and high.year:
        return (low.year or high.year, low.place) < (ours.year, ours.place) < (high.year, high.place)
    if low.place > high.place and ours.sort > YEAR:  # "November to March"
        return ours.place > low.place or ours.place < high.place
    return low.place < ours.place < high.place


def _is_a_range(match: Match, low: Figure, high: Figure) -> bool:
    """A quantity that goes "from 20 to 40" has changed, unless it "ranges" so."""
    if low.last >= high.first:
        return False
    if low.last + 1 == high.first:
        return (
            _DASH.fullmatch(match.text().text, match.char_end(low.last), match.char_start(high.first))
            is not None
        )
    link = match.terms[low.last + 1]
    opener = match.terms[low.first - 1] if low.first else i64(NONE)
    if opener == _FROM and low.sort == QUANTITY and not _SPANNING.occur_in(match.terms[: low.first]):
        return False
    return link in _THROUGH or (link == _AND and opener == _BETWEEN)
