"""Labelled answers: answer events with a `labels` list."""

from collections import Counter
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from hashlib import blake2b
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from pincite.sources.forms import as_sources, citing_index
from pincite.sources.offsets import length_in
from pincite_schemas import AnswerEvent, Finding, InvalidEventError, SpanCitations

Offset = Annotated[int, Meta(ge=0)]


class GoldSpan(Struct):
    source_id: str | int
    char_start: Offset
    char_end: Offset


class GoldMarker(Struct):
    index: int
    supports: bool


class Label(Struct):
    """What a person or a model said of one range of the answer.

    `evidence` lists alternatives, any of which is right. `finding` says how a claim that is not supported fails.
    """

    char_start: Offset
    char_end: Offset
    status: Literal["supported", "partial", "unsupported"] | None = None
    evidence: list[list[GoldSpan]] | None = None
    markers: list[GoldMarker] | None = None
    finding: Finding | None = None
    labelled_by: Literal["person", "model"] = "person"

    def is_about(self, start: int, end: int) -> bool:
        """Whether a span lies mostly inside this range, or holds most of it."""
        shared = min(end, self.char_end) - max(start, self.char_start)
        return 2 * shared > min(end - start, self.char_end - self.char_start)

    def holds(self, span: SpanCitations) -> bool:
        return self.is_about(span.answer_span.char_start, span.answer_span.char_end)


class LabelledAnswer(NamedTuple):
    event: AnswerEvent
    labels: list[Label]

    def fold(self, folds: int) -> int:
        """Answers with the same sources fall in the same fold, so that none is tested on what it was fitted to."""
        digest = blake2b(digest_size=8)
        for text in sorted(source.text for source in as_sources(self.event.sources)):
            digest.update(text.encode())
        return int.from_bytes(digest.digest()) % folds


class _Labelled(Struct):
    labels: list[Label]


def labelled_answer(event: AnswerEvent, record: Mapping[str, Any]) -> LabelledAnswer:
    """The event with the labels of the record that it was read from, or `InvalidEventError`."""
    try:
        labels = msgspec.convert(record, _Labelled, strict=False).labels
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at `$.")
        raise InvalidEventError("invalid_field", cause, path.rstrip("`") or "labels") from None
    length = length_in(event.answer, event.offset_unit)
    for number, label in enumerate(labels):
        if not label.char_start < label.char_end <= length:
            message = f"the range {label.char_start}:{label.char_end} is empty or lies outside the answer"
            raise InvalidEventError("invalid_offsets", message, f"labels[{number}]")
    _check_evidence(event, labels)
    return LabelledAnswer(event, [label for label in labels if not _is_overruled(label, labels)])


def _is_overruled(label: Label, labels: list[Label]) -> bool:
    """A person's status wins over a model's."""
    return label.labelled_by == "model" and any(
        other.labelled_by == "person" and other.status and other.is_about(label.char_start, label.char_end)
        for other in labels
    )


def whose(labels: Iterable[Label]) -> str:
    """Such as "12 by people and 80 by a model", for a report to print beside its figures."""
    counts: Counter[str] = Counter(label.labelled_by for label in labels)
    names = {"person": "people", "model": "a model"}
    return " and ".join(f"{counts[by]:,} by {name}" for by, name in names.items() if by in counts) or "none"


def _check_evidence(event: AnswerEvent, labels: list[Label]) -> None:
    """A label that points at nothing would lower the figures without a word."""
    sources = as_sources(event.sources)
    indexes = {citing_index(source, position) for position, source in enumerate(sources)}
    sent: dict[str, list[tuple[int, int]]] = {}
    for source in sources:
        start = source.doc_char_start or 0
        sent.setdefault(source.id, []).append((start, start + length_in(source.text, event.offset_unit)))
    extents = {name: (min(ranges)[0], max(end for _, end in ranges)) for name, ranges in sent.items()}
    for number, label in enumerate(labels):
        for choice, spans in enumerate(label.evidence or ()):
            for position, span in enumerate(spans):
                _check_span(span, extents, f"labels[{number}].evidence[{choice}][{position}]")
        for position, marker in enumerate(label.markers or ()):
            if marker.supports and marker.index not in indexes:
                message = f"no source has the number {marker.index}, so it cannot support the claim"
                raise InvalidEventError(
                    "invalid_field", message, f"labels[{number}].markers[{position}].index"
                )


def _check_span(span: GoldSpan, extents: dict[str, tuple[int, int]], path: str) -> None:
    name = str(span.source_id)
    if name not in extents:
        alike = get_close_matches(name[:200], extents, n=1)
        message = f"no source has the id {name[:200]!r}" + (f"; is it {alike[0]!r}?" if alike else "")
        raise InvalidEventError("invalid_field", message, f"{path}.source_id")
    start, end = extents[name]
    if not start <= span.char_start < span.char_end <= end:
        message = (
            f"the range {span.char_start}:{span.char_end} is empty or lies outside its source, {start}:{end}"
        )
        raise InvalidEventError("invalid_offsets", message, path)
