"""Markers that vouch for several claims: a provider's attribution, and the marker that closes a paragraph."""

from bisect import bisect_right
from typing import Final, final

from mypy_extensions import i64

from pincite.core.answer.cues import Cue
from pincite.core.answer.layout import Span
from pincite.core.base.indexes import count_below
from pincite.core.judge.checker import MAX_SEARCHES, Checker, Grade
from pincite.core.judge.marker_checks import MarkerCheck, check_markers

_MAX_COVERED: Final = 4 * MAX_SEARCHES  # pairs of a marker and a claim, in one answer


def check_all_markers(checker: Checker) -> list[list[MarkerCheck]]:
    """The checks that each span lists."""
    layout = checker.layout
    checks = [check_markers(checker, span) if span.cues else [] for span in layout.spans]
    if any(checks) or layout.attributions:
        coverage = _Coverage(checker, checks)
        coverage.close_paragraphs()
        coverage.add_attributions()
    if checker.corpus.incomplete:
        _excuse_unread(checker, checks)
    return checks


@final
class _Coverage:
    def __init__(self, checker: Checker, checks: list[list[MarkerCheck]]) -> None:
        self._checker = checker
        self._spans = checker.layout.spans
        self._checks = checks
        self._left = _MAX_COVERED

    def close_paragraphs(self) -> None:
        """Markers after a paragraph's last word also cover its claims since the last marker."""
        unmarked: list[Span] = []
        for number, span in enumerate(self._spans):
            ends = number + 1 == len(self._spans) or self._spans[number + 1].paragraph != span.paragraph
            if ends and unmarked and self._only_closes(span):
                named = _positions([check.cue for check in self._checks[number]])
                for check in self._checks[number]:
                    if check.alone and self._afford(len(unmarked)):
                        check.others = [
                            self._part(check.cue, each, each.first, each.last, named) for each in unmarked
                        ]
            if ends or span.cues:
                unmarked = []
            elif span.first < span.last:
                unmarked.append(span)

    def add_attributions(self) -> None:
        """Each is listed on the last claim that it covers."""
        by_range: dict[tuple[int, int], list[Cue]] = {}
        for cue in self._checker.layout.attributions:
            by_range.setdefault((cue.start, cue.end), []).append(cue)
        claims = [number for number, span in enumerate(self._spans) if span.first < span.last]
        lasts = [int(self._spans[number].last) for number in claims]
        firsts = [int(self._spans[number].first) for number in claims]
        tokens = self._checker.layout.tokens
        for (start, end), cues in by_range.items():
            first, last = count_below(tokens.ends, start + 1), count_below(tokens.starts, end)
            low, high = bisect_right(lasts, first), bisect_right(firsts, last - 1)
            named = _positions(cues)
            for cue in cues:
                if not self._afford(high - low):
                    self._checks[claims[high - 1]].append(
                        MarkerCheck(cue, self._spans[claims[high - 1]], 0, 0)
                    )
                else:
                    self._add_attribution(cue, claims[low:high], first, last, named)

    def _add_attribution(
        self, cue: Cue, claims: list[int], first: i64, last: i64, named: tuple[int, ...]
    ) -> None:
        parts: list[MarkerCheck] = []
        holder = 0
        for number in claims:
            span = self._spans[number]
            low, high = max(first, span.first), min(last, span.last)
            if self._checker.layout.tokens.content_words(low, high):
                parts.append(self._part(cue, span, low, high, named))
                holder = number
        check = parts.pop()
        check.others = parts
        self._checks[holder].append(check)

    def _part(self, cue: Cue, span: Span, first: i64, last: i64, named: tuple[int, ...]) -> MarkerCheck:
        check = MarkerCheck(cue, span, first, last)
        if cue.positions:
            check.alone.append(self._in_context(span, first, last, cue.positions))
            if len(named) > len(cue.positions):
                check.jointly = self._in_context(span, first, last, named)
        return check

    def _in_context(self, span: Span, first: i64, last: i64, positions: tuple[int, ...]) -> Grade:
        """A range that leaves out its sentence's "not" seems to contradict a source that agrees with it."""
        grade = self._checker.grade(span, first, last, positions)
        if grade.has_conflict():
            whole = self._checker.grade(span, span.first, span.last, positions)
            return grade if whole.has_conflict() else whole
        return grade

    def _only_closes(self, span: Span) -> bool:
        if not span.cues or span.first == span.last:
            return False
        return span.cues[0].start >= i64(self._checker.layout.tokens.ends[span.last - 1])

    def _afford(self, parts: int) -> bool:
        self._left -= parts
        return self._left >= 0


def _excuse_unread(checker: Checker, checks: list[list[MarkerCheck]]) -> None:
    """What the other sources lack may well stand in the text that a cited source came without."""
    corpus = checker.corpus
    for listed in checks:
        for check in listed:
            if check.alone and corpus.incomplete.issuperset(check.cue.positions):
                has_no_text = corpus.without_text.issuperset(check.cue.positions)
                for part in [check, *check.others]:
                    whole = checker.grade(part.span, part.span.first, part.span.last, None)
                    for grade in [*part.alone, whole]:
                        _excuse(grade, checker.options.threshold, has_no_text)
    # Blank sources that nothing cites are a retrieval that found nothing, and excuse no claim.
    stands_for_more = any(checks) or corpus.incomplete != corpus.without_text
    if stands_for_more and len(corpus.incomplete) == len(corpus.sources):
        for span in checker.layout.spans:
            if span.first < span.last:
                _excuse(checker.grade(span, span.first, span.last, None), checker.options.threshold, False)


def _excuse(grade: Grade, threshold: float, despite_conflicts: bool) -> None:
    """An excerpt can contradict a claim, but cannot show that its source lacks one."""
    for judgement in grade.judgements:
        if judgement.score < threshold and (despite_conflicts or not judgement.has_conflict()):
            judgement.obstacle = "source_without_text"


def _positions(cues: list[Cue]) -> tuple[int, ...]:
    return tuple(sorted({position for cue in cues for position in cue.positions}))
