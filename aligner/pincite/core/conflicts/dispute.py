"""What counts against a claim."""

from collections.abc import Callable
from typing import Final, final

from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.conflicts.bounds import denies_the_figure, may_both_hold
from pincite.core.conflicts.firmness import FIGURE_CODES, FLIPS
from pincite.core.pairing.excepted import is_excepted
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.statement import Statement, main_statement
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits
from pincite.core.text.language import terms_of

# The claim says more than the source does, but not something else.
_OVERSTATEMENTS: Final = ("condition_dropped", "misquote", "not_asserted")
_EVERY: Final = terms_of("all every any each")
_SHORT_CLAIM: Final = 4
_MIN_WORDS: Final = 2
_PLAIN_ALIGNMENT: Final = 0.6


@final
class Dispute:
    """A passage, its firm conflicts with the claim, and its other ones. Both lists may be empty."""

    def __init__(self, match: Match, conflicts: list[Conflict], doubts: list[Conflict]) -> None:
        self.match = match
        self.conflicts = conflicts
        self.doubts = doubts

    def is_about_wording(self) -> bool:
        return all(conflict.code == "word_substituted" for conflict in self.conflicts)

    def is_plain(self) -> bool:
        """Whether it is sure enough to tell a reader that the source says something else."""
        for conflict in self.conflicts:
            is_a_figure_in_prose = conflict.code in FIGURE_CODES and not conflict.is_looked_up
            if is_a_figure_in_prose and denies_the_figure(self.match, conflict):
                return False
        return any(_is_plain(self.match, conflict) for conflict in self.conflicts)

    def is_an_overstatement(self) -> bool:
        return bool(self.conflicts) and self.conflicts[0].code in _OVERSTATEMENTS


def in_every_passage(
    survey: Survey, find: Callable[[Statement], Conflict | None], strays: i64
) -> Dispute | None:
    """What `find` holds against the closest passage, unless another that comes as close is free of it.

    It looks only at statements that lack at most `strays` of the claim's words.
    """
    if bits.count(survey.closest().lacking()) > strays:
        return None
    closest = main_statement(survey.closest(), survey.claim.all)
    conflict = find(closest) if _holds(closest, strays) else None
    if conflict is None:
        return None
    for match in survey.ranked:
        statement = main_statement(match, survey.claim.all)
        is_as_close = bits.count(statement.words) >= bits.count(closest.words)
        if is_as_close and not (_holds(statement, strays) and find(statement) is not None):
            return None
    return Dispute(closest.match, [conflict], [])


def _holds(statement: Statement, strays: i64) -> bool:
    match = statement.match
    lacking = match.claim.all & ~statement.words & ~match.context
    return bits.count(statement.words) >= _MIN_WORDS and bits.count(lacking) <= strays


def _is_plain(match: Match, conflict: Conflict) -> bool:
    """Another word may be a synonym. Another name or a negation may belong to another statement."""
    if conflict.is_looked_up:
        return True
    if conflict.code not in FLIPS and _is_for_another_case(match, conflict):
        return False
    if conflict.code in FIGURE_CODES:
        return not may_both_hold(match, conflict)
    if conflict.code in FLIPS and _has_another_subject(match, conflict):
        return False
    if conflict.code not in ("negation_mismatch", "name_mismatch"):
        return conflict.code != "word_substituted"
    if conflict.code == "name_mismatch" and _names_a_class(match, conflict.source_first):
        return False
    claim = match.claim
    unexplained = match.lacking() & ~claim.words_between(conflict.first, conflict.last + 1)
    is_framed = match.alignment >= _PLAIN_ALIGNMENT or unexplained == 0 or conflict.in_any_order
    return is_framed and not claim.under_negated_lead and not traits.count(claim.traits, traits.FRAGMENT)


def _is_for_another_case(match: Match, conflict: Conflict) -> bool:
    """ "Opens at 8 every day except Sunday" gives no hour for Sunday, and does not say that Monday is wrong."""
    paired = [match.pairs[token] for token in match.claim.words if match.pairs[token] != UNPAIRED]
    return is_excepted(match, conflict.source_first) or any(is_excepted(match, there) for there in paired)


def _names_a_class(match: Match, there: i64) -> bool:
    """Sweden may be one of "every European country"."""
    return there > 0 and match.partners[there - 1] == UNPAIRED and match.terms[there - 1] in _EVERY


def _has_another_subject(match: Match, conflict: Conflict) -> bool:
    """ "Cats are allowed" and "dogs are not allowed" may both be true."""
    claim = match.claim
    others = match.lacking() & ~claim.words_between(conflict.first, conflict.last + 1) & ~claim.common
    for other in match.conflicts:
        if other.code == "word_substituted" and others & claim.words_between(other.first, other.last + 1):
            return True
    return (
        others & 1 != 0
        and not match.index.refers_back(match.first_sentence)
        and claim.word_count() <= _SHORT_CLAIM
    )
