"""Picks, from all that a claim's passages say differently, what counts against the claim."""

from typing import final

from pincite.core.base import bits
from pincite.core.conflicts.additions import added_negation
from pincite.core.conflicts.assertion import unasserted
from pincite.core.conflicts.firmness import FIGURE_CODES, is_verbatim, words_of
from pincite.core.conflicts.phrases import phrase_conflict
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey
from pincite.core.text import traits


@final
class Dispute:
    """A passage, its firm conflicts with the claim, and its other ones. Both lists may be empty."""

    def __init__(self, match: Match, conflicts: list[Conflict], doubts: list[Conflict]) -> None:
        self.match = match
        self.conflicts = conflicts
        self.doubts = doubts

    def is_about_wording(self) -> bool:
        return all(conflict.code == "word_substituted" for conflict in self.conflicts)


def find_dispute(survey: Survey) -> Dispute:
    """With the closest passage; else within a copied phrase; else over an added negation or a dropped doubt."""
    dispute = with_closest_passage(survey)
    if not dispute.is_about_wording():
        return dispute
    passages = [*survey.support, *survey.ranked]
    for match in survey.support:
        conflict = phrase_conflict(match, passages)
        if conflict is not None:
            return Dispute(match, [conflict], [])
    negated = added_negation(survey.support, passages)
    if negated is not None:
        return Dispute(negated[0], [negated[1]], [])
    return _unasserted(dispute.match, survey.ranked) or dispute


def _unasserted(closest: Match, passages: list[Match]) -> Dispute | None:
    conflict = unasserted(closest)
    if conflict is None:
        return None
    for match in passages:
        if bits.count(match.lacking()) <= bits.count(closest.lacking()) and unasserted(match) is None:
            return None
    return Dispute(closest, [conflict], [])


def with_closest_passage(survey: Survey) -> Dispute:
    closest = survey.ranked[0]
    for match in survey.ranked:
        if bits.count(match.lacking()) < bits.count(closest.lacking()):
            closest = match
    dispute = Dispute(closest, [], [])
    for conflict in closest.conflicts:
        if not _is_settled(survey, closest, conflict):
            (dispute.conflicts if conflict.firm else dispute.doubts).append(conflict)
    return (_crossed(survey.twins) or dispute) if dispute.is_about_wording() else dispute


def _crossed(twins: list[Match]) -> Dispute | None:
    """ "Ann pays the rent", from "Ben pays the rent. Ann pays the tax": both sentences say something else."""
    if not all(twin.conflicts and not _may_rename(twin) for twin in twins):
        return None
    disputes = [
        Dispute(twin, twin.conflicts, [])
        for twin in twins
        if twin.lacking() and is_verbatim(twin) and all(conflict.firm for conflict in twin.conflicts)
    ]
    return max(disputes, key=_plainness) if disputes else None


def _may_rename(twin: Match) -> bool:
    """ "The firm" may well be the one that the claim names."""
    conflict = twin.conflicts[0]
    before = conflict.source_first - 1
    is_named = twin.claim.traits[conflict.first] & ~twin.traits[conflict.source_first] & traits.CAPITAL
    return is_named != 0 and before >= 0 and twin.traits[before] & traits.DETERMINER != 0


def _plainness(dispute: Dispute) -> tuple[bool, bool]:
    return dispute.conflicts[0].code in FIGURE_CODES, not dispute.is_about_wording()


def _is_settled(survey: Survey, contested: Match, conflict: Conflict) -> bool:
    """Whether another passage, with no conflict of its own, has the disputed words as the claim does."""
    words = words_of(contested, conflict)
    disputed = words | (contested.lacking() & (contested.claim.names | contested.claim.figures))
    beside = (disputed << 1 | disputed >> 1) & ~disputed
    for match in [*survey.support, *survey.ranked]:
        if match.is_contradicted() or match.covered & words != words:
            continue
        if contested.covered & words == words:  # the same words, differently put: it must match as fully
            if bits.count(match.covered) >= bits.count(contested.covered):
                return True
        elif match.covered & beside:
            return True
    return False
