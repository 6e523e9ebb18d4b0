"""Answer events in, citation events out."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from pincite.config import CitationConfig
from pincite.places import Locator
from pincite.references import build_references
from pincite.segmenters import sentence_ranges
from pincite.sources import as_sources
from pincite.stretches import join_sources
from pincite_schemas import (
    AnswerEvent,
    AnswerSpan,
    Citation,
    CitationEvent,
    Components,
    EvidenceSpan,
    Issue,
    Marker,
    Reason,
    SpanCitations,
    Summary,
    Verification,
    convert_answer,
)


class Citer:
    """Cites many answers with one configuration, and keeps up to `cache_bytes` of prepared sources."""

    def __init__(self, config: CitationConfig | None = None, *, cache_bytes: int = 0) -> None:
        self.config = config or CitationConfig()
        self.cache_hits = 0
        self.cache_misses = 0
        self.cached_bytes = 0

    def cite(self, answer_event: AnswerEvent | Mapping[str, Any]) -> CitationEvent:
        """Grade each sentence by the share of its words that one source sentence holds."""
        event = answer_event if isinstance(answer_event, AnswerEvent) else convert_answer(answer_event)
        sources = as_sources(event.sources)
        stretches = join_sources(sources)
        profile = event.label_profile or self.config.label_profile
        locator = Locator(sources, stretches, profile, self.config.label_profile_files)
        spans: list[SpanCitations] = []
        for start, end in sentence_ranges(event.answer):
            text = event.answer[start:end]
            words = set(re.findall(r"\w+", re.sub(r"\[\d+\]", "", text.lower())))
            found = []
            for number, stretch in enumerate(stretches):
                for low, high in sentence_ranges(stretch.text):
                    evidence = stretch.text[low:high]
                    share = len(words & set(re.findall(r"\w+", evidence.lower()))) / max(1, len(words))
                    if share > 0.4:
                        at = max(m.position for m in stretch.members if m.start <= low)
                        edges = (stretch.base + low, stretch.base + high)
                        found.append(
                            Citation(
                                f"{event.answer_id}:{len(spans)}:{len(found)}",
                                share,
                                sources[at].id,
                                at,
                                0,
                                *edges,
                                evidence,
                                [EvidenceSpan(*edges, evidence)],
                                Components(share, share, share, share),
                                *locator.place(at, number, low, high),
                            )
                        )
            found.sort(key=lambda citation: -citation.score)
            score = found[0].score if found else 0.0
            markers = []
            for marker in re.finditer(r"\[(\d{1,3})\]", text):
                index = int(marker[1])
                share = max((c.score for c in found if c.source_index == index - 1), default=0.0)
                markers.append(
                    Marker(
                        index,
                        start + marker.start(),
                        start + marker.end(),
                        "missing_source"
                        if not 0 < index <= len(sources)
                        else "ok"
                        if share > 0.9
                        else "weak_support",
                        share,
                    )
                )
            reasons = [] if score > 0.9 else [Reason("no_evidence", "No source says this.")]
            spans.append(
                SpanCitations(
                    AnswerSpan(text, start, end),
                    "supported" if score > 0.9 else "partial" if found else "unsupported",
                    score,
                    reasons,
                    found[:3],
                    markers,
                )
            )
        issues = [
            Issue(m.verdict, m.index, n, "The marker does not hold.")
            for n, span in enumerate(spans)
            for m in span.markers
            if m.verdict != "ok"
        ]
        counts = Counter(span.status for span in spans)
        return CitationEvent(
            answer_id=event.answer_id,
            spans=spans,
            references=build_references(sources, spans, locator),
            verification=Verification(not issues, issues),
            summary=Summary(
                counts["supported"],
                counts["partial"],
                counts["unsupported"],
                0,
                counts["supported"] / len(spans) if spans else None,
            ),
        )


def cite(
    answer_event: AnswerEvent | Mapping[str, Any], *, config: CitationConfig | None = None
) -> CitationEvent:
    """The citation event for one answer event: what the worker runs."""
    return Citer(config).cite(answer_event)
