"""Decides how likely it is that the passages found fully support a claim."""

from typing import final

from mypy_extensions import i64

from pincite.core import bits
from pincite.core.finder import Findings
from pincite.core.haystack import NONE
from pincite.core.match import Conflict, Match


def closest_passage(findings: Findings) -> Match:
    """The passage that holds most of the claim's words, whether it agrees or not."""
    closest = findings.ranked[0]
    for match in findings.ranked:
        if bits.count(match.covered | match.context) > bits.count(closest.covered | closest.context):
            closest = match
    return closest


def standing_conflicts(findings: Findings, contested: Match) -> list[Conflict]:
    """The passage's conflicts that no other passage settles in the claim's favour."""
    return [conflict for conflict in contested.conflicts if not _is_settled(findings, contested, conflict)]


def _is_settled(findings: Findings, contested: Match, conflict: Conflict) -> bool:
    words = _words_of(contested, conflict)
    beside = (words << 1 | words >> 1) & ~words
    for match in [*findings.support, *findings.ranked]:
        if match.conflicts or match.covered & words != words:
            continue
        if contested.covered & words == words:  # the same words, differently put: it must match as fully
            if bits.count(match.covered) >= bits.count(contested.covered):
                return True
        elif match.covered & beside:
            return True
    return False


def _words_of(match: Match, conflict: Conflict) -> i64:
    words: i64 = 0
    for token in range(conflict.first, conflict.last + 1):
        if match.claim.word_at[token] != NONE:
            words |= bits.bit(match.claim.word_at[token])
    return words


@final
class Judgement:
    """The verdict on one claim. An optional tier may revise `score`."""

    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        self.score = 0.0
        self.contested: Match | None = None
        self.conflicts: list[Conflict] = []
        self.disputed_by_tier = False


def judge(findings: Findings) -> Judgement:
    judgement = Judgement(findings)
    if findings.ranked:
        contested = closest_passage(findings)
        judgement.conflicts = standing_conflicts(findings, contested)
        judgement.contested = contested
        judgement.score = 0.1 if judgement.conflicts else findings.claim.share(findings.in_support) * 0.8
    return judgement
