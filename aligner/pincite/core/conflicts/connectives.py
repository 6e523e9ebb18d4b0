"""Finds a duty to do one thing "or" another that is given as a duty to do both, or the reverse."""

from typing import Final

from mypy_extensions import i64

from pincite.core.conflicts.dispute import Dispute
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits
from pincite.core.text.language import term_of, terms_of

_DEMANDING: Final = terms_of("must shall require")
_ANY: Final[i64] = term_of("any")
_DENYING: Final = traits.NEGATION | traits.IMPLIES_NOT


def other_connective(survey: Survey) -> Dispute | None:
    """Without a duty, or after "any" or a negation, writers take the two words for one another."""
    claim, match = survey.claim, survey.closest()
    if match.lacking() or not _DEMANDING.occur_in(claim.terms) or not _DEMANDING.occur_in(match.terms):
        return None
    if _ANY in match.terms or _ANY in claim.terms:
        return None
    if traits.count(claim.traits, _DENYING) or traits.count(match.traits, _DENYING):
        return None
    for token in range(1, claim.length() - 1):
        if claim.traits[token] & traits.COORDINATOR and match.pairs[token - 1] != UNPAIRED:
            there = match.pairs[token - 1] + 1
            if _is_replaced(match, token, there):
                return Dispute(
                    match, [Conflict("opposite_word", token, token, there, there, is_a_guess=True)], []
                )
    return None


def _is_replaced(match: Match, token: i64, there: i64) -> bool:
    if match.pairs[token] != UNPAIRED or match.pairs[token + 1] != there + 1:
        return False
    if match.spelling(there - 1, there - 1).endswith("s"):  # "report delays or defects" asks for both
        return False
    return match.traits[there] & traits.COORDINATOR != 0 and match.terms[there] != match.claim.terms[token]
