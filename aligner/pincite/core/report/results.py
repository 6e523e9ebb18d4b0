"""Turns grades into the public result types, with offsets in the caller's unit."""

from typing import Final, Protocol, final

from mypy_extensions import i64

from pincite.core.answer.layout import Span
from pincite.core.base.indexes import NONE
from pincite.core.judge.grades import Grade
from pincite.core.judge.markers import MarkerCheck
from pincite.core.judge.verdicts import Verdicts
from pincite.core.pairing.finder import NO_HINTS
from pincite.core.pairing.match import Match
from pincite.core.pairing.origin import position_of, stretch_of
from pincite.core.pairing.survey import Survey
from pincite.core.report.evidence import choose_citations, evidence_edges, highlight_edges
from pincite.core.report.explanations import explain
from pincite.core.search.claim import Claim
from pincite.sources.offsets import Ruler
from pincite_schemas import (
    AnswerSpan,
    Citation,
    Components,
    EvidenceSpan,
    Location,
    Marker,
    OffsetUnit,
    SpanCitations,
    Status,
)

_PARTIAL_SHARE: Final = 0.4  # of a claim's words that evidence must hold for it to be partly supported
_EVIDENCE_CHARS: Final = 1_000_000  # past this much in one answer, a span gets only its best citation


class Places(Protocol):
    def place(self, position: int, stretch: int, start: int, end: int) -> tuple[str, Location, str | None]:
        """The label, location and link of a range of a stretch."""

    def names_another(self, label: str, sections: list[str | None]) -> bool:
        """Whether the label is a clause's number, and none of these sections is in or around that clause."""


@final
class ResultBuilder:
    def __init__(
        self, verdicts: Verdicts, locator: Places, unit: OffsetUnit, id_prefix: str, spans_before: int
    ) -> None:
        """In the ids of citations, the spans count on from `spans_before`."""
        self._spans_before = spans_before
        self._verdicts = verdicts
        self._checker = checker = verdicts.checker
        self._locator = locator
        self._unit = unit
        self._id_prefix = id_prefix
        self._rulers: dict[int, Ruler] = {}
        self._answer_ruler = None if unit == "codepoint" else Ruler(checker.layout.answer, unit)
        self._evidence_chars = 0

    def build(self, number: int) -> SpanCitations:
        checker, grade, checks = self._checker, self._verdicts.grades[number], self._verdicts.checks[number]
        span = checker.layout.spans[number]
        text = checker.layout.answer[span.start : span.end]
        own = AnswerSpan(
            text, self._in_answer(span.start), self._in_answer(span.end), span.kind, span.paragraph
        )
        if grade is None:
            return SpanCitations(own, "not_a_claim", 1.0, [], [], self._markers(span, checks))
        limit = checker.options.citations if self._evidence_chars < _EVIDENCE_CHARS else 1
        right = [check for check in checks if check.names_its_source()]
        cited = (
            () if checker.corpus.is_unnumbered else tuple([at for each in right for at in each.cue.positions])
        )
        matches = choose_citations(checker, grade.judgements, cited, limit)
        citations = [self._citation(number, rank, match) for rank, match in enumerate(matches)]
        for rank in range(1, len(matches)):
            if matches[rank].score > matches[0].score:  # the order is by score
                citations[rank].score = citations[0].score
        reasons, markers = explain(grade, checker.corpus), self._markers(span, checks)
        if len(markers) == 1 and markers[0].finding == "backed" and self._is_beside(markers[0], citations):
            markers[0].verdict, markers[0].finding, markers[0].similarity = "weak_support", "undecided", 0.0
        score = _rounded(grade.score)
        return SpanCitations(
            own, _status(grade), score, reasons, citations, markers, grade.finding, None, _working(grade)
        )

    def cite(self, number: int, first: int, last: int, rank: int) -> Citation:
        """Some sentences that a model points to, as a citation for a span."""
        checker, grade = self._checker, self._verdicts.grades[number]
        if grade is not None and grade.judgements:
            survey: Survey = grade.judgements[0].survey
            return self._citation(number, rank, checker.finder.passage(survey, first, last, NO_HINTS))
        wordless = Claim(checker.layout.answer, checker.layout.tokens, 0, 0, checker.slots, None)
        return self._citation(
            number, rank, Match(wordless, checker.index.statement(first, last), checker.index, first, last)
        )

    def _is_beside(self, marker: Marker, citations: list[Citation]) -> bool:
        """Whether a "clause 7.2" names the right source, but the proof stands in another of its clauses."""
        sections = [each.location.section for each in citations]
        return marker.label is not None and self._locator.names_another(marker.label, sections)

    def _markers(self, span: Span, checks: list[MarkerCheck]) -> list[Marker]:
        if span.first < span.last:
            return [self._marker(check, True) for check in checks]
        # With no claim there is nothing to support, but a marker can still name no source.
        return [
            self._marker(check, False)
            for check in checks
            if check.cue.is_attribution or not check.cue.positions
        ]

    def _marker(self, check: MarkerCheck, has_claim: bool) -> Marker:
        cue, corpus, threshold = check.cue, self._checker.corpus, self._checker.options.marker_threshold
        start, end = self._in_answer(cue.start), self._in_answer(cue.end)
        is_numbered = cue.label is None and not cue.is_attribution
        if (cue.positions and not has_claim) or (corpus.is_unnumbered and is_numbered):
            return Marker(cue.index, start, end, "ok", 1.0, None, cue.label, "undecided")
        check = check.deciding(threshold)
        index = cue.index if len(cue.positions) < 2 else corpus.indexes[check.position]
        similarity, better = (
            _rounded(check.similarity),
            None if check.better == NONE else corpus.indexes[check.better],
        )
        if not cue.positions:
            return Marker(index, start, end, "missing_source", 0.0, better, cue.label, None)
        if similarity < threshold:
            return Marker(index, start, end, "weak_support", similarity, better, cue.label, check.finding)
        return Marker(
            index,
            start,
            end,
            "ok",
            similarity,
            None,
            cue.label,
            "backed" if check.finding == "backed" else "undecided",
        )

    def _citation(self, number: int, rank: int, match: Match) -> Citation:
        corpus = self._checker.corpus
        stretch, position, text = (
            stretch_of(match),
            position_of(match, corpus),
            match.index.text_at(match.first_sentence).text,
        )
        start, end = evidence_edges(match)
        self._evidence_chars += end - start
        edges = highlight_edges(match, self._checker.options.multi_span)
        highlights: list[EvidenceSpan] = []
        for at in range(0, len(edges), 2):
            low, high = edges[at], edges[at + 1]
            highlights.append(
                EvidenceSpan(self._in_source(stretch, low), self._in_source(stretch, high), text[low:high])
            )
        label, location, link = self._locator.place(position, stretch, start, end)
        return Citation(
            f"{self._id_prefix}{self._spans_before + number}-{rank}",
            _rounded(match.score),
            corpus.ids[position],
            position,
            match.first_sentence,
            self._in_source(stretch, start),
            self._in_source(stretch, end),
            text[start:end],
            highlights,
            _components(match),
            label,
            location,
            link,
            corpus.sources[position].offsets_relative_to,
        )

    def _in_answer(self, offset: int) -> int:
        return offset if self._answer_ruler is None else self._answer_ruler.measure(offset)

    def _in_source(self, stretch: i64, offset: i64) -> int:
        corpus = self._checker.corpus
        if self._answer_ruler is None:
            return corpus.bases[stretch] + int(offset)
        if stretch not in self._rulers:
            self._rulers[stretch] = Ruler(corpus.texts[stretch].text, self._unit, corpus.bases[stretch])
        return self._rulers[stretch].measure(offset)


def _status(grade: Grade) -> Status:
    if grade.is_accepted:
        return "supported"
    if any(judgement.obstacle is not None for judgement in grade.judgements):
        return "partial"
    if grade.is_changed():
        return "unsupported"
    for judgement in grade.judgements:
        survey = judgement.survey
        if survey.ranked and survey.claim.share(survey.in_support) >= _PARTIAL_SHARE:
            return "partial"
    return "unsupported"


def _working(grade: Grade) -> str | None:
    if not grade.is_accepted:
        return None
    steps = [way.written() for judgement in grade.judgements for way in judgement.derivation.workings]
    steps += [judgement.lookup.working for judgement in grade.judgements if judgement.lookup.working]
    return "; ".join(dict.fromkeys(steps)) if steps else None


def _components(match: Match) -> Components:
    return Components(
        _rounded(match.alignment),
        _rounded(match.answer_coverage),
        _rounded(match.evidence_coverage),
        _rounded(match.idf_overlap),
        _rounded(match.similarity) if match.similarity >= 0.0 else None,
    )


def _rounded(share: float) -> float:
    """Four decimals, so that the last bits of a platform's logarithm do not show."""
    return float(i64(share * 10_000.0 + 0.5)) / 10_000.0
