"""Says why a span is not supported, with the words concerned."""

from typing import Final

from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.judge.checker import Grade
from pincite.core.judge.judgement import Judgement
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.origin import position_of
from pincite.core.report.reasons import CONFLICT_MESSAGES, OTHER_MESSAGES
from pincite.core.search.claim import Claim
from pincite.core.search.corpus import Corpus
from pincite_schemas import Reason

_MAX_REASONS: Final = 8
_MAX_QUOTE: Final = 200


def explain(grade: Grade, threshold: float, corpus: Corpus) -> list[Reason]:
    reasons: list[Reason] = []
    for judgement in grade.judgements:
        if judgement.score < threshold and len(reasons) < _MAX_REASONS:
            reasons += _explain_one(judgement, corpus)
    if not grade.judgements or any(judgement.survey.cut_short for judgement in grade.judgements):
        reasons.append(_reason("search_limited", None))
    if any(judgement.opinion_failed for judgement in grade.judgements):
        reasons.append(_reason("second_opinion_failed", None))
    return reasons


def _explain_one(judgement: Judgement, corpus: Corpus) -> list[Reason]:
    survey, dispute = judgement.survey, judgement.dispute
    claim = survey.claim
    if judgement.obstacle is not None:
        return [_reason(judgement.obstacle, None)]
    if dispute is None:
        return [_reason("no_evidence", _quote(claim, claim.all & ~survey.found or claim.all))]
    contested = dispute.match
    if dispute.conflicts:
        return _conflict_reasons(dispute.conflicts, contested, corpus)
    missing = claim.all & ~survey.found & ~claim.asked & ~claim.repeats
    reasons = [_reason("model_disagrees", None)] if judgement.disputed_by_tier else []
    if judgement.restriction != NONE:
        reasons.append(
            _reason("restriction_added", claim.spelling(judgement.restriction, judgement.restriction))
        )
    doubts = [doubt for doubt in dispute.doubts if doubt.code != "word_substituted"]
    reasons += _conflict_reasons(doubts, contested, corpus)
    for code, words in (
        ("number_not_found", missing & claim.figures),
        ("name_not_found", missing & claim.names),
        ("words_not_found", missing & ~claim.figures & ~claim.names),
    ):
        if words:
            reasons.append(_reason(code, _quote(claim, words)))
    return reasons or [
        _reason("scattered_support", _quote(claim, claim.all & ~contested.covered or claim.all))
    ]


def _conflict_reasons(conflicts: list[Conflict], match: Match, corpus: Corpus) -> list[Reason]:
    reasons: list[Reason] = []
    for conflict in conflicts[:_MAX_REASONS]:
        ours = match.claim.spelling(conflict.first, conflict.last)[:_MAX_QUOTE]
        theirs = match.spelling(conflict.source_first, conflict.source_last)[:_MAX_QUOTE]
        document = corpus.sources[position_of(match, corpus)].id
        reason = Reason(conflict.code, CONFLICT_MESSAGES[conflict.code], ours, theirs, document)
        if reason not in reasons:
            reasons.append(reason)
    return reasons


def _reason(code: str, answer_words: str | None) -> Reason:
    return Reason(code, OTHER_MESSAGES[code], answer_words)


def _quote(claim: Claim, words: i64) -> str:
    """The words as the answer spells them; neighbours stay together."""
    phrases: list[str] = []
    word: i64 = 0
    while word < claim.word_count():
        last = word
        if bits.has(words, word):
            while bits.has(words, last + 1) and claim.words[last + 1] == claim.words[last] + 1:
                last += 1
            phrases.append(claim.spelling(claim.words[word], claim.words[last]))
        word = last + 1
    return ", ".join(dict.fromkeys(phrases))[:_MAX_QUOTE]
