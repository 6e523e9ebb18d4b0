"""Checks a statement that the sources lack something. Only a passage that plainly has it counts against it."""

from typing import Final

from mypy_extensions import i64

from pincite.core.answer.lacks import AMOUNT, MENTION, PARTICULAR, Lack
from pincite.core.answer.layout import Span
from pincite.core.base import bits
from pincite.core.base.terms import is_time
from pincite.core.conflicts.dispute import Dispute
from pincite.core.judge.checker import Checker, Grade
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits
from pincite.core.text.language import terms_of

_TIME_UNITS: Final = terms_of("minute hour day week month quarter year")
_SLACK: Final = 6  # tokens between a topic's words, for each of them


def grade_span(checker: Checker, span: Span) -> Grade | None:
    """None for a span that makes no claim, or says rightly that the sources lack something."""
    disproof = None if span.lack is None else _disprove(checker, span, span.lack)
    if disproof is not None or span.first == span.last:
        return disproof
    return checker.grade(span, span.first, span.last, None)


def _disprove(checker: Checker, span: Span, lack: Lack) -> Grade | None:
    for first, last in lack.topics:
        survey = checker.look_for(first, last, _meant_sources(checker, span, lack))
        if survey is None:
            continue
        for match in survey.ranked:
            conflict = _statement(survey, match, lack.needs)
            if conflict is not None:
                survey.ranked, survey.support = [match], [match]
                return Grade([checker.contradicted(survey, Dispute(match, [conflict], []))])
    return None


def _meant_sources(checker: Checker, span: Span, lack: Lack) -> tuple[int, ...] | None:
    """ "Passage 2 does not say" and "the lease does not say" leave the other sources out."""
    named = {position for cue in span.cues for position in cue.positions}
    if not named and lack.paper:
        named = set(checker.corpus.directory.titled(lack.paper))
    return tuple(sorted(named)) or None


def _statement(survey: Survey, match: Match, needs: int) -> Conflict | None:
    claim = survey.claim
    places = sorted([int(match.pairs[token]) for token in claim.words if match.pairs[token] != UNPAIRED])
    if match.lacking() or not places or match.sentence_of(places[0]) != match.sentence_of(places[-1]):
        return None
    if claim.word_count() == 1 and (claim.common or not match.exact) and needs <= PARTICULAR:
        return None
    sentence = match.sentence_of(places[0])
    is_scattered = places[-1] - places[0] > _SLACK * (bits.count(claim.all) + 1) * (1 + (needs == MENTION))
    if is_scattered or match.index.sentence_text(sentence).endswith("?"):
        return None
    if needs != MENTION:
        start, end = match.tokens_of(sentence)
        values = [int(there) for there in range(start + 1, end) if _is_value(match, there, needs)]
        if not values:
            return None
        places = sorted([*places, min(values, key=lambda there: abs(there - places[-1]))])
    return Conflict("stated_in_sources", 0, claim.length() - 1, places[0], places[-1])


def _is_value(match: Match, there: i64, needs: int) -> bool:
    kind = i64(match.traits[there])
    if match.partners[there] != UNPAIRED:
        return False
    is_figure = kind & traits.NUMBER != 0 and not (
        kind & traits.VAGUE or match.traits[there - 1] & traits.REFERENCE
    )
    if needs == AMOUNT:
        return is_figure
    if needs == PARTICULAR:  # a capital after "the" is mostly a defined term, such as the Supplier
        return is_figure or (traits.is_name(kind) and not match.traits[there - 1] & traits.DETERMINER)
    return (
        kind & traits.DATE != 0
        or is_time(match.terms[there])
        or (kind & traits.UNIT != 0 and match.terms[there] in _TIME_UNITS)
    )
