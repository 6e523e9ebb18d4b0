"""Decides how likely it is that the passages found fully support a claim."""

from typing import Final, Literal, final

from librt.vecs import extend
from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.conflicts.additions import added_restriction
from pincite.core.conflicts.applying import find_dispute
from pincite.core.conflicts.dispute import Dispute
from pincite.core.conflicts.firmness import is_verbatim
from pincite.core.judge.details import DETAILS, measure_details
from pincite.core.judge.features import FEATURES, measure, unmatched_negations
from pincite.core.judge.lookups import RECORD_DETAILS, is_borne_out, measure_records
from pincite.core.judge.scorer import Bounds, Scorer, Signals
from pincite.core.pairing.frames import is_compact
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey
from pincite.core.search.claim import Claim
from pincite.core.text import traits

MEASUREMENTS: Final = (*FEATURES, *DETAILS, *RECORD_DETAILS)
_NO_EVIDENCE: Final = Bounds(0.0, 0.0)
CONTRADICTED: Final = Bounds(0.0, 0.2)
OVERSTATED: Final = Bounds(0.0, 0.3)
_INVENTED: Final = Bounds(0.0, 0.3)  # a figure, name or phrase from nowhere, or a clause made of scraps
_REWORDED: Final = Bounds(0.45, 0.6)  # other words in a long copied sentence: as often synonyms as not
_OPEN: Final = Bounds(0.0, 1.0)
_PIECED: Final = Bounds(0.55, 1.0)  # every phrase is there, in several passages
_COPIED: Final = Bounds(0.85, 1.0)
_LONG_CLAIM: Final = 12
_COPIED_ALIGNMENT: Final = 0.5


@final
class Judgement:
    """The verdict on one claim."""

    def __init__(self, survey: Survey, scorer: Scorer) -> None:
        self._scorer = scorer
        self.survey = survey
        self.score = 0.0
        self.signals = Signals([], _NO_EVIDENCE)
        self.dispute: Dispute | None = None  # None only if there is no passage
        self.counter_evidence: Match | None = None  # the passage to cite for its firm conflicts
        self.restriction: i64 = NONE  # the token of an "only" that the evidence lacks
        self.disputed_by_tier = False
        self.opinion_failed = False
        self.obstacle: str | None = None  # the code of the reason why this claim cannot be judged
        self.judged_by: Literal["reader", "llm"] | None = None  # None while the core has judged alone

    def has_conflict(self) -> bool:
        return self.counter_evidence is not None

    def backing(self, marker_odds: float) -> float:
        """The score as a marker's similarity. A source need not back every word, but no rule is waived."""
        if self.signals.bounds.high < 1.0:
            return self.score
        return marker_odds * self.score / (marker_odds * self.score + 1.0 - self.score)

    def may_hide_a_conflict(self) -> bool:
        if self.dispute is None or self.signals.bounds is CONTRADICTED:
            return False
        return self.signals.bounds is not _COPIED or not is_verbatim(self.survey.ranked[0])

    def contradict(self, dispute: Dispute, evidence: Match) -> None:
        """Let the dispute over one clause settle the verdict."""
        self.signals.bounds, self.dispute, self.counter_evidence = CONTRADICTED, dispute, evidence
        self.rescore()

    def deny(self, evidence: Match, first: i64, last: i64) -> None:
        """A model reads these tokens of a passage as saying otherwise. A rule's own conflict there says more."""
        if self.counter_evidence is not None and self.counter_evidence.overlaps(evidence):
            self.signals.bounds = CONTRADICTED
            self.rescore()
            return
        conflict = Conflict("model_contradicts", 0, self.survey.claim.length() - 1, first, last)
        self.contradict(Dispute(evidence, [conflict], []), evidence)

    def dismiss(self, evidence: Match | None) -> None:
        """A model has overruled whatever the rules held against the claim."""
        self.dispute = None if evidence is None else Dispute(evidence, [], [])
        self.counter_evidence = None
        if self.signals.bounds is CONTRADICTED:
            self.signals.bounds = _INVENTED

    def hear(self, model: str, signals: list[float]) -> None:
        """Take in what a model measured."""
        self.signals.of_models[model] = signals
        self.rescore()

    def rescore(self) -> None:
        self.score = self._scorer.score(self.signals)


def judge(survey: Survey, scorer: Scorer) -> Judgement:
    judgement = Judgement(survey, scorer)
    if not survey.ranked:
        return judgement
    dispute = judgement.dispute = find_dispute(survey, True)
    if dispute.conflicts and not dispute.is_an_overstatement():
        judgement.counter_evidence = dispute.match
    judgement.restriction = added_restriction(survey.ranked)
    measurements = extend(extend(measure(survey), measure_details(survey, dispute)), measure_records(survey))
    judgement.signals.features, judgement.signals.bounds = measurements, _bounds(judgement, dispute)
    judgement.rescore()
    return judgement


def _bounds(judgement: Judgement, dispute: Dispute) -> Bounds:
    survey = judgement.survey
    claim, best = survey.claim, survey.ranked[0]
    if dispute.is_an_overstatement():
        return OVERSTATED
    if dispute.conflicts and not (dispute.is_about_wording() and _may_be_reworded(claim)):
        return CONTRADICTED
    unknown, borne_out = ~survey.found & ~claim.asked, is_borne_out(survey)
    if (
        (claim.figures | claim.names) & unknown
        or survey.spliced
        or (_adds_to_a_copy(survey, unknown) and not borne_out)
    ):
        return _INVENTED
    if judgement.restriction != NONE or (survey.lookup is not None and survey.lookup.rests_on_null):
        return _INVENTED
    if dispute.conflicts:
        return _REWORDED
    if dispute.doubts or unmatched_negations(survey):
        return _OPEN
    if borne_out:
        return _PIECED
    if best.lacking() == 0 and is_compact(best) and (survey.lookup is None or not survey.lookup.unchecked):
        return _COPIED
    in_phrases = survey.phrased == claim.all and claim.share(survey.chained) >= 0.5
    return _PIECED if in_phrases and survey.in_support == claim.all else _OPEN


def _adds_to_a_copy(survey: Survey, unknown: i64) -> bool:
    """Whether the claim copies its passage, and adds a list item or a phrase that no source has."""
    claim, best = survey.claim, survey.ranked[0]
    added = best.lacking()
    rare = added & ~claim.common
    if added & ~unknown or not rare or best.alignment < _COPIED_ALIGNMENT:
        return False
    is_phrase = bits.longest_run(rare) >= 2 or (bits.longest_run(added) >= 3 and bits.count(rare) >= 2)
    return is_phrase or claim.list_items(added) == added


def _may_be_reworded(claim: Claim) -> bool:
    """In a short claim every word carries weight, and so it does in one that states a duty or a right."""
    return claim.word_count() > _LONG_CLAIM and not traits.count(claim.traits, traits.MODAL | traits.FRAGMENT)
