"""Checks each of an answer's own markers against the source that it names."""

from typing import Final, final

from mypy_extensions import i64

from pincite.core.answer.cues import Cue
from pincite.core.answer.layout import Span
from pincite.core.base import bits
from pincite.core.judge.checker import Checker, Grade
from pincite.core.pairing.origin import position_of
from pincite.core.search.corpus import Corpus
from pincite.core.text import traits

_MIN_PART_WORDS: Final = 3  # fewer before a marker are a lead-in, such as "According to the lease [1]"
_MAX_SUGGESTIONS_TRIED: Final = 3


@final
class MarkerCheck:
    """A marker, the tokens that it vouches for, and how well its source backs them."""

    def __init__(self, cue: Cue, span: Span, first: i64, last: i64) -> None:
        self.cue = cue
        self.span = span
        self.first = first
        self.last = last
        self.alone: list[Grade] = []  # on each reading of what it vouches for
        self.jointly: Grade | None = None  # with the markers beside it
        self.others: list[MarkerCheck] = []  # of the earlier claims that it covers

    def best_position(self, corpus: Corpus) -> int:
        """Of the chunks that share a label, the one that comes closest to the claim."""
        for grade in self.alone:
            for judgement in grade.judgements:
                for match in judgement.survey.ranked:
                    if position_of(match, corpus) in self.cue.positions:
                        return position_of(match, corpus)
        return self.cue.positions[0]

    def best_grade(self, marker_odds: float) -> Grade | None:
        """The reading that is kindest to the marker."""
        best: Grade | None = None
        joint = [self.jointly] if self.jointly is not None and _contributes(self.alone[0]) else []
        for grade in self.alone + joint:
            if best is None or grade.backing(marker_odds) > best.backing(marker_odds):
                best = grade
        return best

    def similarity(self, marker_odds: float) -> float:
        best = self.best_grade(marker_odds)
        return 0.0 if best is None else best.backing(marker_odds)

    def deciding(self, marker_odds: float, threshold: float) -> "MarkerCheck":
        """Of the claims that the marker covers, the one that settles its verdict."""
        if not self.others or not self.alone:
            return self
        parts = [self, *self.others]
        failed = [part for part in parts if not part._holds_jointly(marker_odds, threshold)]
        # An attribution states its range. A writer may have meant a closing marker for less than the paragraph.
        against = len(failed) + sum([part.alone[0].has_conflict() for part in failed])
        if failed and (self.cue.is_attribution or failed[0] is self or against > len(parts) - len(failed)):
            return failed[0]
        for part in parts:
            if part.similarity(marker_odds) >= threshold:
                return part
        return self

    def _holds_jointly(self, marker_odds: float, threshold: float) -> bool:
        if self.jointly is not None and self.jointly.backing(marker_odds) >= threshold:
            return True
        return self.similarity(marker_odds) >= threshold


def check_markers(checker: Checker, span: Span) -> list[MarkerCheck]:
    """Markers with no words between them form a group, which vouches for the words since the last group."""
    checks: list[MarkerCheck] = []
    groups = _groups(checker, span)
    start = span.first
    for number, (at, cues) in enumerate(groups):
        end = span.last if number == len(groups) - 1 else at
        first, last = (
            (start, end) if _words(checker, start, end) >= _MIN_PART_WORDS else (span.first, span.last)
        )
        if any(cue.in_prose for cue in cues):  # "Passage 1 says ..., and passage 2 ..." looks forward
            following = groups[number + 1][0] if number + 1 < len(groups) else span.last
            if len(groups) > 1 and _words(checker, at, following) >= _MIN_PART_WORDS:
                first, last = at, following
        named = tuple(sorted({position for cue in cues for position in cue.positions}))
        for cue in cues:
            checks.append(_check(checker, span, MarkerCheck(cue, span, first, last), named, start, at))
        start = at
    return checks


def _check(
    checker: Checker, span: Span, check: MarkerCheck, named: tuple[int, ...], start: i64, at: i64
) -> MarkerCheck:
    positions = check.cue.positions
    if not positions or span.first == span.last:
        return check
    check.alone.append(checker.grade(span, check.first, check.last, positions))
    if at < check.last and _words(checker, start, at) >= _MIN_PART_WORDS and _starts_clause(checker, at):
        # In "The fee is 5% [1], and it is due monthly" the marker need not back what follows it.
        check.alone.append(checker.grade(span, start, at, positions))
    if len(named) > len(positions):
        check.jointly = checker.grade(span, check.first, check.last, named)
    return check


def suggest(checker: Checker, check: MarkerCheck, threshold: float) -> int | None:
    """The position of another source that backs what a failed marker vouches for."""
    span = check.span
    if check.first == check.last:
        return None
    tried = list(check.cue.positions)
    for judgement in checker.grade(span, check.first, check.last, None).judgements:
        for match in judgement.survey.ranked[:_MAX_SUGGESTIONS_TRIED]:
            position = position_of(match, checker.corpus)
            if position not in tried:
                tried.append(position)
                grade = checker.grade(span, check.first, check.last, (position,))
                if grade.backing(checker.options.marker_odds) >= threshold:
                    return position
    return None


def _contributes(grade: Grade) -> bool:
    """Whether a source backs a real part of the claim, and contradicts none of it."""
    if grade.has_conflict():
        return False
    for judgement in grade.judgements:
        survey = judgement.survey
        if survey.ranked:
            covered = survey.ranked[0].covered
            if covered & (covered >> 1) and bits.count(survey.in_support) * 4 >= survey.claim.word_count():
                return True
    return False


def _groups(checker: Checker, span: Span) -> list[tuple[i64, list[Cue]]]:
    """Each group of markers, with the number of the token that follows it."""
    starts = checker.layout.tokens.starts
    groups: list[tuple[i64, list[Cue]]] = []
    token = span.first
    for cue in span.cues:
        before = token
        while token < span.last and i64(starts[token]) < cue.start:
            token += 1
        if groups and _words(checker, before, token) == 0:
            groups[-1][1].append(cue)
        else:
            groups.append((token, [cue]))
    return groups


def _words(checker: Checker, first: i64, last: i64) -> i64:
    return checker.layout.tokens.content_words(first, last)


def _starts_clause(checker: Checker, token: i64) -> bool:
    opens = traits.CLAUSE_START | traits.CONJUNCTION | traits.COORDINATOR
    return checker.layout.tokens.traits[token] & opens != 0
