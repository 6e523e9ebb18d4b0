"""What counts against a claim."""

from collections.abc import Callable
from typing import Final, final

from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.conflicts.bounds import denies_the_figure
from pincite.core.conflicts.firmness import FIGURE_CODES
from pincite.core.conflicts.reconciling import may_be_reconciled
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.statement import Statement, main_statement
from pincite.core.pairing.survey import Survey
from pincite.core.text import traits

# The claim says more than the source does, but not something else.
_OVERSTATEMENTS: Final = ("condition_dropped", "misquote", "not_asserted")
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
    if conflict.is_a_guess or may_be_reconciled(match, conflict):
        return False
    if conflict.code not in ("negation_mismatch", "name_mismatch"):
        return conflict.code != "word_substituted"
    claim = match.claim
    unexplained = match.lacking() & ~claim.words_between(conflict.first, conflict.last + 1)
    is_framed = match.alignment >= _PLAIN_ALIGNMENT or unexplained == 0 or conflict.in_any_order
    return is_framed and not claim.under_negated_lead and not traits.count(claim.traits, traits.FRAGMENT)
