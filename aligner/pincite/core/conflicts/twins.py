"""Finds a claim that is crossed from two sentences which are nearly the same."""

from pincite.core.conflicts.dispute import Dispute
from pincite.core.conflicts.firmness import FIGURE_CODES, is_verbatim
from pincite.core.pairing.match import Match
from pincite.core.pairing.survey import Survey
from pincite.core.text import traits


def crossed_twins(survey: Survey) -> Dispute | None:
    """ "Ann pays the rent", from "Ben pays the rent. Ann pays the tax": both sentences say something else."""
    twins = survey.twins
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
