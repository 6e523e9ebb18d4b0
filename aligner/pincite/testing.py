"""An assertion for test suites."""

from collections.abc import Mapping, Sequence
from typing import Any

from pincite.api.citer import cite
from pincite.api.flags import flags_of
from pincite.config import CitationConfig
from pincite.rendering.text import printable
from pincite.rendering.words import evidence_name, explanations, marker_finding
from pincite.sources.forms import SourceLike, as_sources
from pincite_schemas import CitationEvent, SpanCitations, Turn


def assert_grounded(
    answer: str,
    sources: Sequence[SourceLike | Mapping[str, Any]],
    *,
    question: str | None = None,
    conversation: Sequence[Turn | Mapping[str, Any]] = (),
    strict: bool = False,
    config: CitationConfig | None = None,
) -> CitationEvent:
    """Raise `AssertionError` for a blank answer, a claim that is contradicted or not found, or a failed marker.

    With `strict` an undecided claim fails too, as most paraphrases do without a second opinion in `config`.
    """
    __tracebackhide__ = True  # pytest then shows the caller's line.
    if isinstance(sources, str):
        raise TypeError("sources must be a list of sources, not one string")
    given = [each if isinstance(each, Mapping | str) else as_sources([each])[0] for each in sources]
    event = {"answer_id": "-", "answer": answer, "sources": given}
    cited = cite(event | {"question": question, "conversation": conversation}, config=config)
    if not answer.strip():
        raise AssertionError("the answer is blank")
    failing = [span for span in cited.spans if flags_of(span) or (strict and span.finding == "undecided")]
    if faults := [_describe(span, cited) for span in failing]:
        raise AssertionError("\n".join(["the answer is not grounded in its sources", *faults]))
    return cited


def _describe(span: SpanCitations, cited: CitationEvent) -> str:
    details = list(explanations(span, cited))
    details += [marker_finding(marker) for marker in span.markers if marker.verdict != "ok"]
    details += [
        f"{evidence_name(span)} in {each.source_id}: “{each.evidence}”" for each in span.citations[:1]
    ] or ["No evidence."]
    return "\n    ".join(
        map(printable, [f"{span.finding or span.status}: {span.answer_span.text}", *details])
    )
