"""Says how far a verdict can be trusted."""

from typing import Final

from pincite.core.judge.checker import Grade
from pincite.core.judge.judgement import CONTRADICTED, OVERSTATED, Judgement
from pincite.core.judge.lookups import is_free_description
from pincite_schemas import Finding

_BACKED_FROM: Final = 0.7
_NOT_FOUND_BELOW: Final = 0.25
_DECIDED_BY_A_MODEL: Final = 2 / 3  # its score is better founded, so odds of two to one settle a claim
_CAPPED_NOT_FOUND_BELOW: Final = 0.6
_WORST_FIRST: Final[tuple[Finding, ...]] = ("contradicted", "not_found", "undecided", "backed")


def worst_finding(findings: list[Finding | None]) -> Finding | None:
    for finding in _WORST_FIRST:
        if finding in findings:
            return finding
    return None


def finding_of(grade: Grade, is_accepted: bool) -> Finding:
    """The worst finding of a span's claims. It never goes against the two-way verdict."""
    found = [_finding_of(judgement) for judgement in grade.judgements]
    if is_accepted:
        return "backed" if found and found.count("backed") == len(found) else "undecided"
    if "contradicted" in found:
        return "contradicted"
    return "not_found" if "not_found" in found else "undecided"


def _finding_of(judgement: Judgement) -> Finding:
    if judgement.obstacle is not None:
        return "undecided"
    by_core = judgement.judged_by is None
    if judgement.score >= (_BACKED_FROM if by_core else _DECIDED_BY_A_MODEL):
        return "backed"
    if _is_contradicted(judgement):
        return "contradicted"
    signals = judgement.signals
    if signals.bounds is OVERSTATED and judgement.score <= OVERSTATED.high:
        return "not_found"
    is_open = judgement.score >= (_NOT_FOUND_BELOW if by_core else 1.0 - _DECIDED_BY_A_MODEL)
    if is_open or judgement.survey.cut_short:
        return "undecided"
    if not by_core:
        return "not_found"
    if is_free_description(judgement.survey):
        return "undecided"
    # A rule's cap is a guess; to condemn the claim, the weights must lean the same way.
    limit = _NOT_FOUND_BELOW if signals.bounds is CONTRADICTED else _CAPPED_NOT_FOUND_BELOW
    return "not_found" if signals.chance < limit else "undecided"


def _is_contradicted(judgement: Judgement) -> bool:
    dispute = judgement.dispute
    if dispute is None or judgement.signals.bounds is not CONTRADICTED or judgement.score > CONTRADICTED.high:
        return False
    return dispute.is_plain() or judgement.judged_by is not None
