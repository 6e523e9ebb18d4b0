"""Decides how likely it is that the passages found fully support a claim."""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core import bits, traits
from pincite.core.claim import Claim
from pincite.core.features import measure, unmatched_negations
from pincite.core.finder import Findings
from pincite.core.firmness import words_of
from pincite.core.frames import is_compact
from pincite.core.match import Conflict, Match
from pincite.core.options import Options


@final
class Bounds:
    """Where a rule knows better than the fitted model, it sets the range that the model's score is mapped into."""

    def __init__(self, low: float, high: float) -> None:
        self.low = low
        self.high = high

    def place(self, probability: float) -> float:
        return self.low + (self.high - self.low) * probability


_NO_EVIDENCE: Final = Bounds(0.0, 0.0)
CONTRADICTED: Final = Bounds(0.0, 0.2)
_INVENTED: Final = Bounds(0.0, 0.3)  # a figure, name or phrase from nowhere, or a clause made of scraps
_REWORDED: Final = Bounds(0.35, 0.6)  # other words in a long copied sentence: as often synonyms as not
_OPEN: Final = Bounds(0.0, 1.0)
_PIECED: Final = Bounds(0.55, 1.0)  # every phrase is there, in several passages
_COPIED: Final = Bounds(0.85, 1.0)
_LONG_CLAIM: Final = 12
_COPIED_ALIGNMENT: Final = 0.5


@final
class Judgement:
    """The verdict on one claim. An optional tier may revise `score`."""

    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        self.score = 0.0
        self.bounds = _NO_EVIDENCE
        self.features = vec[float]()
        self.contested: Match | None = None  # the passage closest to the claim, whether it agrees or not
        self.conflicts: list[Conflict] = []  # its firm ones
        self.doubts: list[Conflict] = []  # its others
        self.disputed_by_tier = False


def judge(findings: Findings, options: Options) -> Judgement:
    judgement = Judgement(findings)
    if not findings.ranked:
        return judgement
    contested = judgement.contested = _closest_passage(findings)
    for conflict in contested.conflicts:
        if not _is_settled(findings, contested, conflict):
            (judgement.conflicts if conflict.firm else judgement.doubts).append(conflict)
    judgement.features = measure(findings)
    judgement.bounds = _bounds(judgement)
    judgement.score = judgement.bounds.place(_probability(judgement.features, options))
    return judgement


def _probability(features: vec[float], options: Options) -> float:
    logit = options.bias
    for at in range(len(features)):
        logit += options.weights[at] * features[at]
    return 1.0 / (1.0 + math.exp(-max(logit, -50.0)))


def _bounds(judgement: Judgement) -> Bounds:
    findings = judgement.findings
    claim, best = findings.claim, findings.ranked[0]
    conflicts = judgement.conflicts
    if conflicts and not _may_be_reworded(claim, conflicts):
        return CONTRADICTED
    unknown = ~findings.found & ~claim.asked
    if (claim.figures | claim.names) & unknown or findings.spliced or _adds_to_a_copy(findings, unknown):
        return _INVENTED
    if conflicts:
        return _REWORDED
    if judgement.doubts or unmatched_negations(findings):
        return _OPEN
    if best.lacking() == 0 and is_compact(best):
        return _COPIED
    in_phrases = findings.phrased == claim.all and claim.share(findings.chained) >= 0.5
    return _PIECED if in_phrases and findings.in_support == claim.all else _OPEN


def _adds_to_a_copy(findings: Findings, unknown: i64) -> bool:
    """Whether the claim copies its passage, and adds a list item or a phrase that no source has."""
    claim, best = findings.claim, findings.ranked[0]
    added = best.lacking()
    rare = added & ~claim.common
    if added & ~unknown or not rare or best.alignment < _COPIED_ALIGNMENT:
        return False
    is_phrase = bits.longest_run(rare) >= 2 or (bits.longest_run(added) >= 3 and bits.count(rare) >= 2)
    return is_phrase or claim.list_items(added) == added


def _may_be_reworded(claim: Claim, conflicts: list[Conflict]) -> bool:
    """In a short claim every word carries weight, and so it does in one that states a duty or a right."""
    if claim.word_count() <= _LONG_CLAIM or traits.count(claim.traits, traits.MODAL | traits.FRAGMENT):
        return False
    return all(conflict.code == "word_substituted" for conflict in conflicts)


def _closest_passage(findings: Findings) -> Match:
    closest = findings.ranked[0]
    for match in findings.ranked:
        if bits.count(match.lacking()) < bits.count(closest.lacking()):
            closest = match
    return closest


def _is_settled(findings: Findings, contested: Match, conflict: Conflict) -> bool:
    """Whether another passage, with no conflict of its own, has the disputed words as the claim does."""
    words = words_of(contested, conflict)
    disputed = words | (contested.lacking() & (contested.claim.names | contested.claim.figures))
    beside = (disputed << 1 | disputed >> 1) & ~disputed
    for match in [*findings.support, *findings.ranked]:
        if match.is_contradicted() or match.covered & words != words:
            continue
        if contested.covered & words == words:  # the same words, differently put: it must match as fully
            if bits.count(match.covered) >= bits.count(contested.covered):
                return True
        elif match.covered & beside:
            return True
    return False
