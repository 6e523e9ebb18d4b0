"""Applies a later judge's ruling to a span and its markers, and says what the spans then add up to."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Final, Literal, NamedTuple

from pincite.tiers.case import Assertion, Case
from pincite_schemas import Decision, Finding, Marker, Reason, SpanCitations

_MAX_COVERED: Final = 20  # earlier spans that one marker is taken to vouch for


class Ruling(NamedTuple):
    """What a judge makes of one claim."""

    finding: Finding
    score: float
    supported: bool  # the best two-way guess
    evidence: Sequence[int] = ()  # sentences, the weightiest first
    reasons: Sequence[Reason] = ()
    # What single sources say, by position. Another source has `finding` if it holds evidence, or else is silent.
    by_source: Mapping[int, Finding] = {}


def decision_of(spans: list[SpanCitations]) -> Decision:
    verdicts = {marker.verdict for span in spans for marker in span.markers}
    if "missing_source" in verdicts or any(span.finding == "contradicted" for span in spans):
        return "fail"
    if "weak_support" in verdicts or any(span.finding not in (None, "backed") for span in spans):
        return "review"
    return "pass"


def cited_by(case: Case, assertion: Assertion) -> set[int]:
    """The positions of the sources that a claim's markers name."""
    return {position for marker in assertion.result.markers for position in case.named_by(marker)}


def apply_ruling(case: Case, assertion: Assertion, ruling: Ruling, judge: Literal["reader", "llm"]) -> None:
    """Call it in the answer's order, since a marker may also vouch for the claims before it."""
    result = assertion.result
    kept = result.reasons if result.finding == ruling.finding != "backed" else []
    result.reasons = [each for each in ruling.reasons if each not in kept] + kept
    if ruling.evidence or ruling.finding == "backed":
        runs = enumerate(_runs(case, ruling.evidence))
        result.citations = [case.cite(assertion, run[0], run[-1], rank) for rank, run in runs]
    if ruling.supported:
        result.status = "supported"
    elif ruling.finding == "undecided" or (ruling.finding == "not_found" and ruling.evidence):
        result.status = "partial"
    else:
        result.status = "unsupported"
    result.finding, result.score, result.judged_by = ruling.finding, round(ruling.score, 4), judge
    for marker in result.markers:
        _revise(case, assertion, ruling, marker)


def _runs(case: Case, sentences: Sequence[int]) -> list[list[int]]:
    """Neighbours within one source make one citation."""
    firsts = {case.sentences_of(position).start for position in range(len(case.corpus.sources))}
    runs: list[list[int]] = []
    for sentence in dict.fromkeys(sentences):
        if runs and sentence == runs[-1][-1] + 1 and sentence not in firsts:
            runs[-1].append(sentence)
        else:
            runs.append([sentence])
    return runs


def _revise(case: Case, assertion: Assertion, ruling: Ruling, marker: Marker) -> None:
    result, named = assertion.result, case.named_by(marker)
    rivals = [each.source_index for each in result.citations if each.source_index not in named]
    better = case.corpus.indexes[rivals[0]] if rivals and ruling.finding == "backed" else None
    if marker.verdict == "missing_source":
        marker.suggested_index = better
        return
    said = _said_by(case, named, ruling)
    if said is None and ruling.finding == "backed" and marker.finding == "backed":
        said = "backed"  # several sources may say the same, and a judge needs only one
    if said is None and any(_rests_on(span, named) for span in _also_covered(case, assertion, marker)):
        said = "undecided"
    if said == "undecided" or (said is None and ruling.finding in ("undecided", "contradicted")):
        # Nothing is known of this source, so it can be neither vouched for nor accused.
        if said is not None or marker.finding == "contradicted":
            marker.verdict, marker.suggested_index = "ok", None
        marker.finding = "undecided"
    else:
        is_ok = said == "backed" or (said == "not_found" == ruling.finding and _rests_on(result, named))
        marker.verdict, marker.suggested_index = ("ok", None) if is_ok else ("weak_support", better)
        marker.finding = said or "not_found"
    if marker.finding != "undecided":
        marker.similarity = (
            result.score if marker.finding == ruling.finding else float(marker.finding == "backed")
        )


def _said_by(case: Case, positions: tuple[int, ...], ruling: Ruling) -> Finding | None:
    """The kindest finding among the chunks that a marker names; None if they are silent."""
    found = {ruling.by_source.get(position) for position in positions}
    for position in positions:
        held = case.sentences_of(position)
        if position not in ruling.by_source and any(sentence in held for sentence in ruling.evidence):
            found.add(ruling.finding)
    kindest: tuple[Finding, ...] = ("backed", "undecided", "contradicted", "not_found")
    return next((finding for finding in kindest if finding in found), None)


def _also_covered(case: Case, assertion: Assertion, marker: Marker) -> Iterator[SpanCitations]:
    """The spans that an attribution reaches back to, or the unmarked ones before the marker in its paragraph."""
    at, paragraph = assertion.number - case.wanted.start, assertion.result.answer_span.paragraph_index
    for span in reversed(case.spans[max(0, at - _MAX_COVERED) : at]):
        is_unmarked = not span.markers and span.answer_span.paragraph_index == paragraph
        if not (is_unmarked or marker.char_start < span.answer_span.char_end):
            return
        if span.finding == "backed":
            yield span


def _rests_on(span: SpanCitations, positions: tuple[int, ...]) -> bool:
    return any(citation.source_index in positions for citation in span.citations)
