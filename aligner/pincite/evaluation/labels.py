"""Labelled answers: answer events with a `labels` list."""

from collections.abc import Mapping
from hashlib import blake2b
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from pincite.sources.forms import as_sources
from pincite.sources.offsets import length_in
from pincite_schemas import AnswerEvent, InvalidEventError

Offset = Annotated[int, Meta(ge=0)]


class GoldSpan(Struct):
    source_id: str | int
    char_start: Offset
    char_end: Offset


class GoldMarker(Struct):
    index: int
    supports: bool


class Label(Struct):
    """What people said of one range of the answer. `evidence` lists alternatives, any of which is right."""

    char_start: Offset
    char_end: Offset
    status: Literal["supported", "partial", "unsupported"] | None = None
    evidence: list[list[GoldSpan]] | None = None
    markers: list[GoldMarker] | None = None

    def is_about(self, start: int, end: int) -> bool:
        """Whether a span lies mostly inside this range, or holds most of it."""
        shared = min(end, self.char_end) - max(start, self.char_start)
        return 2 * shared > min(end - start, self.char_end - self.char_start)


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
        labels = msgspec.convert(record, _Labelled).labels
    except msgspec.ValidationError as error:
        raise InvalidEventError("invalid_field", str(error), "labels") from None
    length = length_in(event.answer, event.offset_unit)
    for number, label in enumerate(labels):
        if not label.char_start < label.char_end <= length:
            message = f"the range {label.char_start}:{label.char_end} is empty or lies outside the answer"
            raise InvalidEventError("invalid_offsets", message, f"labels[{number}]")
    return LabelledAnswer(event, labels)
