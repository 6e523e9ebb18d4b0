"""Pairs 03/04/2027 with 3 April. The scanner has read it as 4 March, which it may just as well be."""

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.base.indexes import NONE
from pincite.core.base.terms import is_number, value_of
from pincite.core.pairing.match import Match
from pincite.core.text import traits
from pincite.core.text.chars import code_at


def pair_turned_date(match: Match, month: i64) -> None:
    """Two dates that are both in digits are taken to be written the same way round."""
    claim = match.claim
    day = _day_of(claim.terms, month)
    for there in range(len(match.terms) if day != NONE else 0):
        other_day = _day_of(match.terms, there) if match.traits[there] & traits.DATE else i64(NONE)
        if other_day == NONE or not (
            _is_number_of(match, claim.terms[day], match.terms[there])
            and _is_number_of(match, match.terms[other_day], claim.terms[month])
        ):
            continue
        ours = _is_open(claim.answer, i64(claim.ends[month]), day > month, i64(claim.traits[month]))
        theirs = _is_open(
            match.text().text, match.char_end(there), other_day > there, i64(match.traits[there])
        )
        if ours != theirs:
            match.pair(month, other_day)
            match.pair(day, there)
            return


def _day_of(terms: vec[i64], month: i64) -> i64:
    for token in range(min(month + 1, len(terms) - 1), max(-1, month - 2), -1):
        if is_number(terms[token]) and value_of(terms[token]) <= 31.0:
            return token
    return NONE


def _is_number_of(match: Match, number: i64, month: i64) -> bool:
    value = value_of(number)
    return 1.0 <= value <= 12.0 and match.language.months[int(value) - 1] == month


def _is_open(text: str, end: i64, is_before_day: bool, kind: i64) -> bool:
    """Whether a month is in digits and opens its date, as it does not in 2027-03-04."""
    return is_before_day and not kind & traits.ATTACHED and 48 <= code_at(text, end - 1) <= 57
