"""Where the comparison knows better than the fitted weights, it sets the range that their score is mapped into."""

from typing import Final, final

from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.compare import difference
from pincite.core.compare.difference import Comparison, Difference
from pincite.core.judge.judgement import Judgement
from pincite.core.judge.signals import unmatched_negations
from pincite.core.statements.sorts import has_an_amount, is_narrative
from pincite.core.statements.statement import Statement
from pincite.core.text.language import listed


@final
class Range:
    def __init__(self, low: float, high: float) -> None:
        self.low = low
        self.high = high


CHANGED: Final = Range(0.0, 0.2)
_UNSHOWN: Final = Range(0.0, 0.3)  # it says more than its evidence
_OPEN: Final = Range(0.0, 1.0)
_PIECED: Final = Range(0.55, 1.0)  # every phrase is there, in several passages
PROVED: Final = Range(0.85, 1.0)
_SHORT_CLAIM: Final = 7  # words
_MIN_SHARED: Final = 3
_BINDING: Final = listed("binding")


def range_of(judgement: Judgement) -> Range:
    survey, lookup = judgement.survey, judgement.lookup
    claim = survey.claim
    if lookup.objection is not None or judgement.derivation.wrong is not None:
        return CHANGED
    if judgement.proof or judgement.told is not None or judgement.is_recorded() or judgement.is_worked_out():
        return PROVED
    if judgement.refutations or judgement.suspicion is not None:
        return CHANGED
    if (
        (claim.figures | claim.names) & survey.absent() & ~judgement.derivation.reachable
        or survey.spliced
        or lookup.rests_on_null
    ):
        return _UNSHOWN
    closest = judgement.closest
    if closest is not None and _is_a_risky_copy(closest):
        return _UNSHOWN
    if unmatched_negations(judgement) or (closest is not None and closest.change() is not None):
        return _OPEN
    in_phrases = survey.phrased == claim.all and claim.share(survey.chained) >= 0.5
    return _PIECED if _is_borne_out(judgement) or (in_phrases and survey.in_support == claim.all) else _OPEN


def _is_borne_out(judgement: Judgement) -> bool:
    """Whether values or sums that were checked make up the claim, but for a word such as the verb."""
    survey, lookup = judgement.survey, judgement.lookup
    claim, checked = survey.claim, lookup.placed | lookup.worked_out | judgement.derivation.shown
    if checked == 0 or lookup.doubts or lookup.unchecked or claim.figures & ~checked & ~survey.in_support:
        return False
    strays = survey.absent()
    cost = 2 * bits.count(strays & ~claim.common) + bits.count(strays & claim.common)
    is_mostly_found = 2 * bits.count(checked | survey.in_support) > claim.word_count()
    return 3 * cost <= 2 * max(3, bits.count(checked)) and is_mostly_found


def _is_a_risky_copy(closest: Comparison) -> bool:
    """Whether a near copy overstates its source or swaps a word. Summaries do both freely, so most are left open."""
    claim, differences = closest.claim, closest.differences
    is_short, is_alone = claim.word_count() <= _SHORT_CLAIM, len(differences) == 1
    is_binding = _is_binding(closest.source)
    if closest.has(difference.QUOTATION):
        return is_short or is_binding
    if not is_alone and closest.strays() > i64(is_binding and closest.shared() >= _MIN_SHARED):
        return False
    for each in differences:
        if each.code == "restriction_added" or (is_short and _is_unsaid(each)):
            return True
        if is_binding and (is_alone or each.code == "condition_dropped") and _is_qualifying(each, closest):
            return True
        if is_short and is_alone and each.code != "not_asserted" and _is_qualifying(each, closest):
            return True
    return False


def _is_binding(source: Statement) -> bool:
    """Whether it has a duty, a right, a party or a price."""
    has_party = any(source.language.parties.has(term) for term in source.terms)
    return has_party or has_an_amount(source) or _BINDING.occur_in(source.terms)


def _is_unsaid(each: Difference) -> bool:
    """An allegation or a plan is given as a fact."""
    return each.code == "not_asserted" and each.kind == difference.DROPPED_WORDS


def _is_qualifying(each: Difference, closest: Comparison) -> bool:
    """A dropped condition, modal, bound or negation, or an uncommon word in place of another."""
    if each.kind == difference.OTHER_WORDS:
        is_rare = closest.claim.words_between(each.first, each.last + 1) & ~closest.claim.common != 0
        return is_rare and each.is_framed and closest.strays() == 1 and closest.shared() >= _MIN_SHARED
    if each.code == "condition_dropped":
        return each.kind != difference.DROPPED_WORDS and not is_narrative(closest.source)
    return each.kind == difference.DROPPED_SENSE
