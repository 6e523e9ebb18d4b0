"""Two words that say the difference by themselves, wherever they stand in a passage that has all the rest."""

from typing import Final

from pincite.core.base import bits
from pincite.core.conflicts.dispute import Dispute
from pincite.core.pairing.frames import is_foreign_word, rivals
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED

_MIN_LETTERS: Final = 9
_SHARED_START: Final = 3
_OWN_LETTERS: Final = 4  # fewer after the shared start may be another form of one word
_INFLECTIONS: Final = ("ed", "ing", "ly", "ion", "ions")


def look_alike(survey: Survey) -> Dispute | None:
    """A long word that no source has, in the place of one that starts like it: hydralazine for hydroxyzine."""
    claim, match = survey.claim, survey.ranked[0]
    unknown = claim.all & ~survey.found
    if (
        bits.count(unknown) != 1
        or unknown & (claim.common | claim.figures)
        or bits.count(match.lacking()) > 2
    ):
        return None
    token = claim.words[bits.count(unknown - 1)]
    for there in rivals(match, token):
        if is_foreign_word(match, there) and _look_alike(
            claim.spelling(token, token), match.spelling(there, there)
        ):
            return _firm(match, Conflict("word_substituted", token, token, there, there))
    return None


def distant_opposite(survey: Survey) -> Dispute | None:
    """German puts a verb at either end: "der Umsatz sank" against "der Umsatz ist gestiegen"."""
    claim, match = survey.claim, survey.ranked[0]
    if not claim.language.verb_last or bits.count(match.lacking()) != 1 or claim.word_count() < 3:
        return None
    token = claim.words[bits.count(match.lacking() - 1)]
    if claim.has_negation or match.has_negation():
        return None
    for there in range(len(match.terms)):
        if match.partners[there] == UNPAIRED and claim.language.are_opposite(
            claim.terms[token], match.terms[there]
        ):
            return _firm(match, Conflict("opposite_word", token, token, there, there))
    return None


def _look_alike(one: str, other: str) -> bool:
    one, other = one.lower(), other.lower()
    shortest = min(len(one), len(other))
    stem = shortest - _OWN_LETTERS + 1
    if shortest < _MIN_LETTERS or one[:_SHARED_START] != other[:_SHARED_START] or one[:stem] == other[:stem]:
        return False
    return not one.endswith(_INFLECTIONS) and not other.endswith(_INFLECTIONS)


def _firm(match: Match, conflict: Conflict) -> Dispute:
    conflict.firm = True
    return Dispute(match, [conflict], [])
