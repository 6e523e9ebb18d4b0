"""Says why a span is not backed, with the words concerned."""

from typing import Final

from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.compare.difference import NEAR_MISS, QUOTATION, Comparison, Difference
from pincite.core.judge.grades import Grade
from pincite.core.judge.judgement import Judgement
from pincite.core.pairing.match import Match
from pincite.core.pairing.origin import position_of
from pincite.core.report.reasons import MESSAGES
from pincite.core.search.claim import Claim
from pincite.core.search.corpus import Corpus
from pincite_schemas import Reason

_MAX_REASONS: Final = 8
_MAX_QUOTE: Final = 200


def explain(grade: Grade, corpus: Corpus) -> list[Reason]:
    """A span that is accepted has reasons only for what a reader would not expect."""
    reasons: list[Reason] = []
    for at, judgement in enumerate(grade.judgements):
        row = grade.rows[at]
        if row.id == "told" and judgement.told is not None:
            told = judgement.told.match
            reasons.append(Reason("from_conversation", MESSAGES["from_conversation"], None, _whole(told)))
        elif row.id == "sources_disagree" and judgement.dissent is not None:
            reasons += _quoted(judgement.dissent, corpus, "sources_disagree")
        elif row.id == "sources_disagree" and judgement.revision is not None:
            document = corpus.ids[position_of(judgement.revision, corpus)]
            reasons.append(Reason(row.id, MESSAGES[row.id], None, _whole(judgement.revision), document))
        elif row.finding != "backed" and not grade.is_accepted and len(reasons) < _MAX_REASONS:
            reasons += [each for each in _explain_one(judgement, corpus) if each not in reasons]
    if not grade.judgements or any(judgement.survey.cut_short for judgement in grade.judgements):
        reasons.append(_reason("search_limited", None))
    if not reasons and not grade.is_accepted:
        claim = grade.judgements[0].survey.claim
        reasons.append(_reason("scattered_support", _quote(claim, claim.all)))
    return reasons


def _explain_one(judgement: Judgement, corpus: Corpus) -> list[Reason]:
    survey, claim = judgement.survey, judgement.survey.claim
    if judgement.obstacle is not None:
        return [_reason(judgement.obstacle, None)]
    if not survey.ranked:
        return [_reason("no_evidence", _quote(claim, claim.all & ~survey.found or claim.all))]
    if judgement.disproof is not None:
        return [reason_for(judgement.disproof, survey.ranked[0], corpus, "")]
    if judgement.refutations:
        return _quoted(judgement.refutations[0], corpus, "")
    looked_up = _of_lookups(judgement, corpus)
    if looked_up or judgement.suspicion is not None:
        return (
            looked_up
            if judgement.suspicion is None
            else looked_up or _quoted(judgement.suspicion, corpus, "")
        )
    closest, missing = judgement.closest, survey.absent() & ~claim.repeats
    reasons: list[Reason] = []
    if closest is not None and (
        closest.shared() >= NEAR_MISS * closest.strays()
        or len(closest.differences) == 1
        or closest.has(QUOTATION)
    ):
        reasons = [reason_for(each, closest.match, corpus, "") for each in _worth_quoting(closest)]
    quoted = " ".join([each.answer_words or "" for each in reasons])
    for code, words in (
        ("number_not_found", missing & claim.figures),
        ("name_not_found", missing & claim.names),
        ("words_not_found", missing & ~claim.figures & ~claim.names),
    ):
        if words and _quote(claim, words) not in quoted:
            reasons.append(_reason(code, _quote(claim, words)))
    lacking = claim.all & ~survey.ranked[0].covered or claim.all
    return reasons[:_MAX_REASONS] or [_reason("scattered_support", _quote(claim, lacking))]


def _worth_quoting(comparison: Comparison) -> list[Difference]:
    """Words that are merely absent are named once, for all the sources."""
    plain = ("words_not_found", "scattered_support")
    return [each for each in comparison.differences if each.code not in plain or each.words]


def _of_lookups(judgement: Judgement, corpus: Corpus) -> list[Reason]:
    survey, objection = judgement.survey, judgement.lookup.objection
    claim, index = survey.claim, survey.index
    wrong, working = judgement.derivation.wrong, judgement.derivation.wrong_working
    if objection is not None:
        sentence = index.sentence_at(objection.source_first)
        value = index.run_of(sentence, objection.source_first, objection.source_last + 1)
        theirs = value.spelling(0, value.length() - 1)[:_MAX_QUOTE]
        start, end = i64(value.starts[0]), i64(value.ends[value.length() - 1])
        document = corpus.ids[corpus.holder_of(i64(index.text_of[sentence]), start, end)]
        ours = claim.spelling(objection.first, objection.last)[:_MAX_QUOTE]
        return [Reason(objection.code, MESSAGES[objection.code], ours, theirs, document)]
    if wrong is None or working is None:
        return []
    document = corpus.ids[position_of(survey.ranked[0], corpus)]
    ours = claim.spelling(wrong.first, wrong.last)
    return [Reason("derived_figure", MESSAGES["derived_figure"], ours, working.written(), document)]


def _quoted(comparison: Comparison, corpus: Corpus, code: str) -> list[Reason]:
    changes = [each for each in comparison.differences if each.is_change]
    return [reason_for(each, comparison.match, corpus, code) for each in changes[:_MAX_REASONS]]


def reason_for(difference: Difference, match: Match, corpus: Corpus, code: str) -> Reason:
    """Under the difference's own code, unless one is given."""
    claim, code = match.claim, code or difference.code
    ours = difference.words or claim.spelling(
        claim.own if difference.first == NONE else difference.first,
        claim.length() - 1 if difference.first == NONE else difference.last,
    )
    if difference.their_first == NONE:
        return _reason(code, ours[:_MAX_QUOTE])
    theirs = match.spelling(difference.their_first, difference.their_last)
    document = corpus.ids[position_of(match, corpus)]
    return Reason(code, MESSAGES[code], ours[:_MAX_QUOTE], theirs[:_MAX_QUOTE], document)


def _whole(match: Match) -> str:
    return match.spelling(match.source.own, match.source.length() - 1)[:_MAX_QUOTE]


def _reason(code: str, answer_words: str | None) -> Reason:
    return Reason(code, MESSAGES[code], answer_words)


def _quote(claim: Claim, words: i64) -> str:
    """The words as the answer spells them; neighbours stay together."""
    phrases: list[str] = []
    word: i64 = 0
    while word < claim.word_count():
        last = word
        if bits.has(words, word):
            while bits.has(words, last + 1) and claim.words[last + 1] == claim.words[last] + 1:
                last += 1
            phrase = claim.spelling(claim.words[word], claim.words[last])
            if not any(each == phrase for each in phrases):
                phrases.append(phrase)
        word = last + 1
    return ", ".join(phrases)[:_MAX_QUOTE]
