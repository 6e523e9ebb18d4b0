"""The share of claims that a labeller would call unsupported, from labels on a random sample of the answers.

This is prediction-powered inference with a yes-or-no prediction. The whole file says how many claims have
the status `supported` and how many do not; the labels say how often each kind is in fact unsupported.
"""

from math import sqrt
from typing import NamedTuple

import numpy as np

from pincite.api.flags import claims_of
from pincite.evaluation.labels import LabelledAnswer
from pincite.evaluation.report.intervals import Rate, Z, allowance, residuals, wilson
from pincite.evaluation.report.outlines import Table, columns
from pincite_schemas import AnswerEvent, CitationEvent

# The rows of an answer's check. A label may lie on text in which we saw no claim.
_FLAGGED, _PASSED, _NO_CLAIM = range(3)
# Its columns: our claims that have a label, the labels, and those of them that say "not supported".
_COVERED, _LABELS, _BAD = range(3)
# No error in n claims still allows a rate of 3 in n.
_UNSEEN_ERRORS = 3.0
_TOO_FAR_FOR_CHANCE = 3.0


class Correction(NamedTuple):
    rate: Rate
    answers: int
    labels: int
    looks_random: bool


def check_against_labels(labelled: LabelledAnswer, cited: CitationEvent) -> Table | None:
    """One answer's labels, counted by our verdict; None if they are for another text, or have no status."""
    if not _is_same_answer(labelled.event, cited):
        return None
    claims = claims_of(cited)
    kinds = [_PASSED if claim.status == "supported" else _FLAGGED for claim in claims]
    check, covered = np.zeros((3, 3)), set()
    for label in labelled.labels:
        if label.status is None:
            continue
        about = [at for at, claim in enumerate(claims) if label.holds(claim)]
        covered.update(about)
        kind = min((kinds[at] for at in about), default=_NO_CLAIM)
        check[kind, _LABELS] += 1
        check[kind, _BAD] += label.status != "supported"
    for at in covered:
        check[kinds[at], _COVERED] += 1
    check[_NO_CLAIM, _COVERED] = len(covered)
    return check if check.any() else None


def correct(table: Table, checks: Table, sample: Table) -> Correction:
    """`table` counts every answer; `checks` and `sample` have an entry for each labelled one."""
    flagged, claims = columns(table, "unsupported")
    totals = checks.sum(axis=0)
    share = float(flagged.sum() / max(claims.sum(), 1))
    rate = _interval(checks, share, _spread(flagged, claims))
    return Correction(rate, len(checks), int(totals[:, _LABELS].sum()), _looks_random(table, sample, share))


def _is_same_answer(answer: AnswerEvent, cited: CitationEvent) -> bool:
    """Runs over the same questions share their ids, so the id alone does not tell."""
    same_text = all(span.answer_span.text in answer.answer for span in cited.spans)
    same_app = not answer.app or not cited.app or answer.app.casefold() == cited.app.casefold()
    return same_text and same_app and answer.offset_unit == cited.offset_unit


def _spread(flagged: Table, claims: Table) -> float:
    return float(np.linalg.norm(residuals(flagged, claims))) if claims.any() else 0.0


def _estimate(totals: Table, flagged_share: float) -> Table:
    """Scales the labels on each kind of claim up to the file. A kind that has no label is left out."""
    weights = np.array([flagged_share, 1 - flagged_share, 1.0]) / np.maximum(totals[..., _COVERED], 1)
    bad, labels = ((weights * totals[..., column]).sum(axis=-1) for column in (_BAD, _LABELS))
    return np.asarray(np.divide(bad, labels, out=np.zeros_like(bad), where=labels > 0))


def _interval(checks: Table, flagged_share: float, flagged_spread: float) -> Rate:
    totals, answers = checks.sum(axis=0), len(checks)
    value = float(_estimate(totals, flagged_share))
    # The jackknife leaves out whole answers, since their claims go together.
    variance = (answers - 1) * float(_estimate(totals - checks, flagged_share).var()) * allowance(answers)
    variance += float(_estimate(totals, min(1.0, flagged_share + flagged_spread)) - value) ** 2
    unlabelled = 0.0
    for kind, share in ((_FLAGGED, flagged_share), (_PASSED, 1 - flagged_share)):
        if covered := float(totals[kind, _COVERED]):
            variance += (share * _UNSEEN_ERRORS / Z / covered) ** 2
        else:
            unlabelled += share
    trials = value * (1 - value) / variance if 0 < value < 1 and variance and answers > 1 else answers
    _, low, high = wilson(value, trials)
    return Rate(value, low * (1 - unlabelled), high + (1 - high) * unlabelled)


def _looks_random(table: Table, sample: Table, flagged_share: float) -> bool:
    """Whether a random sample of this size could hold so many flags, or so few."""

    def excess_flags(answers: Table) -> Table:
        flagged, claims = columns(answers, "unsupported")
        return flagged - flagged_share * claims

    by_chance = float(excess_flags(table).std()) * sqrt(len(sample))
    return abs(float(excess_flags(sample).sum())) <= _TOO_FAR_FOR_CHANCE * by_chance + 1
