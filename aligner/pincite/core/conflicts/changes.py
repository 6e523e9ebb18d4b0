"""Finds an old figure that is given as the present one: "is £25" for "was raised from £25 to £40"."""

from typing import Final

from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.conflicts.dispute import Dispute
from pincite.core.lookup.figures import QUANTITY, YEAR, Figure, figure_at
from pincite.core.lookup.periods import is_period
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED
from pincite.core.search.claim import Claim
from pincite.core.text import traits
from pincite.core.text.comparators import FALLS, RISES
from pincite.core.text.language import term_of, terms_of
from pincite.core.text.negation import is_condition

_CHANGES: Final = terms_of(
    "change move extend shorten lower revise amend update postpone reschedule improve double halve"
)
_IRREGULAR_PAST: Final = ("cut", "fallen", "fell", "grew", "grown", "risen", "rose", "up", "down")
_NOT_YET: Final = terms_of("is are be being want proposal")
_FORMERLY: Final = terms_of("previously formerly originally")
_OF_THE_PAST: Final = terms_of(
    "previous previously former formerly original originally prior earlier old ago pre before until from "
    "initial initially start first baseline used had than"
)
_PRESENT: Final = terms_of("is are has have must shall may can")
_UP_OR_DOWN: Final = terms_of("up down")
_FROM: Final[i64] = term_of("from")
_TO: Final[i64] = term_of("to")
_REACH: Final = 3  # tokens


def outdated_figure(survey: Survey) -> Dispute | None:
    claim, match = survey.claim, survey.closest()
    if not claim.figures or claim.has_negation or bits.count(match.lacking()) > claim.word_count() // 4:
        return None
    for token in claim.words:
        if claim.traits[token] & (traits.NUMBER | traits.DATE) and match.pairs[token] != UNPAIRED:
            conflict = _outdated(match, token)
            if conflict is not None and survey.index.occurrences(i64(claim.slots[token])) == 1:
                return Dispute(match, [conflict], [])
    return None


def _outdated(match: Match, token: i64) -> Conflict | None:
    claim = match.claim
    start, end = match.tokens_of(match.sentence_of(match.pairs[token]))
    if _FROM not in match.terms[start:end] and not _FORMERLY.occur_in(match.terms[start:end]):
        return None
    ours = figure_at(match.language, claim.terms, claim.traits, token)
    old = _figure(match, match.pairs[token])
    if ours is None or old is None or old.sort == YEAR or _OF_THE_PAST.occur_in(claim.terms):
        return None
    new = _successor(match, old, start, end)
    if new is None or new.sort != old.sort or (new.place, new.year) == (old.place, old.year):
        return None
    if new.sort == QUANTITY and match.terms[new.token] in claim.terms:
        return None
    if not _is_of_the_present(claim, ours) and not _names_the_new_period(match, old, new):
        return None
    code = "number_mismatch" if new.sort == QUANTITY else "date_mismatch"
    return Conflict(code, ours.first, ours.last, new.first, new.last, is_a_guess=True)


def _figure(match: Match, there: i64) -> Figure | None:
    return figure_at(match.language, match.terms, match.traits, there)


def _successor(match: Match, old: Figure, start: i64, end: i64) -> Figure | None:
    """The figure that has taken this one's place."""
    if old.first - 1 > start and match.terms[old.first - 1] == _FROM:
        if match.terms[old.first - 2] in _UP_OR_DOWN and match.traits[old.first - 2] & traits.AFTER_PAUSE:
            return _nearest_other(match, old, start, old.first)
        return _changed_to(match, old, start, end)
    if _FORMERLY.occur_in(match.terms[max(start, old.first - _REACH) : old.first]):
        return _nearest_other(match, old, start, end)
    return None


def _changed_to(match: Match, old: Figure, start: i64, end: i64) -> Figure | None:
    link: i64 = NONE
    for there in range(min(end - 2, old.last + _REACH), old.last, -1):
        link = there if match.terms[there] == _TO else link
    new = None if link == NONE else _figure(match, link + 1)
    return new if new is not None and _has_happened(match, start, old.first, end) else None


def _has_happened(match: Match, start: i64, origin: i64, end: i64) -> bool:
    """Not so for "will rise", "rises in May", "is being raised", "wants it raised" and "if it was raised"."""
    language = match.language
    if traits.count(match.traits[start:end], traits.MODAL | traits.NEGATION):
        return False
    for there in range(start, end):
        term = match.terms[there]
        if is_condition(term) or term in _NOT_YET or language.plans.has(term) or language.forecasts.has(term):
            return False
    for there in range(start + 1, origin):
        term = match.terms[there]
        if term in RISES or term in FALLS or term in _CHANGES:
            written = match.spelling(there, there)
            if written.endswith("ed") or written in _IRREGULAR_PAST:
                return True
    return False


def _nearest_other(match: Match, old: Figure, start: i64, end: i64) -> Figure | None:
    nearest: Figure | None = None
    for there in range(start, end):
        other = _figure(match, there) if match.traits[there] & (traits.NUMBER | traits.DATE) else None
        if other is None or other.sort != old.sort or other.unit != old.unit or other.first == old.first:
            continue
        if nearest is None or abs(int(other.first - old.first)) < abs(int(nearest.first - old.first)):
            nearest = other
    return nearest


def _is_of_the_present(claim: Claim, figure: Figure) -> bool:
    """As "is £25" and "costs £25" are, and "fell to £25"; a claim with a date of its own is not."""
    for token in claim.words:
        other = figure_at(claim.language, claim.terms, claim.traits, token)
        if other is not None and other.sort != QUANTITY and other.first != figure.first:
            return False
    before = figure.first - 1
    if before < 0:
        return False
    ends_in_s = claim.word_at[before] != NONE and claim.spelling(before, before).endswith("s")
    return ends_in_s or claim.terms[before] == _TO or _PRESENT.occur_in(claim.terms)


def _names_the_new_period(match: Match, old: Figure, new: Figure) -> bool:
    """The claim has the "quarter" of "in the third quarter it was 5, up from 4", and nothing after the 4."""
    paired = [there for there in range(len(match.terms)) if match.partners[there] != UNPAIRED]
    if new.first > old.first or any(there > old.last and _is_word(match, there) for there in paired):
        return False
    return any(there < new.first and _names_a_time(match, there) for there in paired)


def _is_word(match: Match, there: i64) -> bool:
    return traits.is_content(i64(match.traits[there]))


def _names_a_time(match: Match, there: i64) -> bool:
    figure = _figure(match, there)
    return is_period(match.terms[there]) or (figure is not None and figure.sort != QUANTITY)
