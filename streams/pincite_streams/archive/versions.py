"""Sorts the facts about one answer into its versions. The order in which they arrived does not matter."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Final

from msgspec.structs import replace

from pincite.api.flags import claims_of
from pincite.rendering.layout import MeasuredText
from pincite.sources.offsets import length_in
from pincite_schemas import AnswerEvent, CitationEvent, ReviewEvent
from pincite_streams.archive.facts import Fact

_EPOCH: Final = datetime(1970, 1, 1, tzinfo=UTC)
# The topics' times come from different machines.
_CLOCK_SKEW_MS: Final = 3_600_000
# Languages write an unset time as 0, as year 1 or as year 9999.
_YEAR_2000_MS: Final = 946_684_800_000


@dataclass(eq=False)
class Version:
    """One text of an answer. `answer` is None if only its verdict was read. The lists are oldest first."""

    name: str
    stored_ms: int
    answer: AnswerEvent | None
    citations: list[CitationEvent] = field(default_factory=list)
    served: list[CitationEvent] = field(default_factory=list)
    audits: list[CitationEvent] = field(default_factory=list)
    reviews: list[ReviewEvent] = field(default_factory=list)

    @property
    def verdicts(self) -> list[CitationEvent]:
        """The last is the one to show: what the caller of `serve` got outranks a worker's.

        `serve` publishes its verdict before the answer, and the caller gets it only if both succeed.
        """
        return self.citations + self.served if self.answer or self.citations else []

    @property
    def audit(self) -> CitationEvent | None:
        return self.audits[-1] if self.audits else None

    @property
    def marks(self) -> list[ReviewEvent]:
        """Each reviewer's last word on each range, oldest first."""
        last = {(each.user_id, each.char_start, each.char_end): each for each in self.reviews}
        return sorted((each for each in last.values() if not each.withdrawn), key=_made_at)

    def marks_by_claim(self) -> dict[tuple[int, int], list[ReviewEvent]]:
        """Of the verdict that is shown. Another tool's mark may cover part of a claim, or several."""
        marks, spans = self.marks, (each.answer_span for each in claims_of(self.verdicts[-1]))
        return {
            (start, end): [m for m in marks if m.char_start < end and start < m.char_end]
            for start, end in ((span.char_start, span.char_end) for span in spans)
        }

    @property
    def time_ms(self) -> int:
        created = self.answer and self.answer.created_at and milliseconds(self.answer.created_at)
        is_real = created and _YEAR_2000_MS <= created <= self.stored_ms + 24 * _CLOCK_SKEW_MS
        return created if created and is_real else self.stored_ms

    def holds(self, cited: CitationEvent) -> bool:
        """Whether this verdict could be about this text."""
        if self.answer is None:
            return False
        text = MeasuredText(self.answer.answer, cited.offset_unit)
        spans = (each.answer_span for each in cited.spans)
        return all(text.slice(span.char_start, span.char_end) == span.text for span in spans)

    def reads_like(self, other: "Version") -> bool:
        """Whether a review of one is a review of the other, as when only the time was changed."""
        one, two = self.answer, other.answer
        if one is None or two is None:
            return self is other
        return (one.answer, one.sources, one.offset_unit) == (two.answer, two.sources, two.offset_unit)


def versions_of(facts: Iterable[Fact]) -> list[Version]:
    """Oldest first."""
    in_order = sorted(facts, key=lambda fact: fact.stored_ms)
    named = {
        fact.digest: Version(fact.digest, fact.stored_ms, fact.event)
        for fact in in_order
        if isinstance(fact.event, AnswerEvent)
    }
    for fact in in_order:
        if isinstance(cited := fact.event, CitationEvent):
            name = cited.provenance.input if cited.provenance else fact.digest
            version = named.get(name) or version_for(list(named.values()), fact)
            version = version or named.setdefault(name, Version(name, fact.stored_ms, None))
            lists = {"served": version.served, "audit": version.audits}
            lists.get(fact.kind, version.citations).append(cited)
    versions = sorted(named.values(), key=lambda version: version.stored_ms)
    for fact in in_order:
        if isinstance(review := fact.event, ReviewEvent) and (seen := version_for(versions, fact)):
            made = review.timestamp or moment(fact.stored_ms)
            for version in filter(seen.reads_like, versions):
                version.reviews.append(replace(review, answer_version=seen.name, timestamp=made))
    for version in versions:
        version.reviews.sort(key=_made_at)
    return versions


def current(versions: Sequence[Version]) -> Version | None:
    """The latest that has a verdict."""
    return next((version for version in reversed(versions) if version.verdicts), None)


def version_for(versions: Sequence[Version], fact: Fact) -> Version | None:
    """What a verdict or a review is about. One that names no version goes with the text that stood then."""
    event, times = fact.event, [fact.stored_ms]
    if isinstance(event, CitationEvent):
        fitting = [version for version in versions if version.holds(event)]
        return _standing_at(fitting, times) or next(iter(fitting), None)
    assert isinstance(event, ReviewEvent)
    if event.answer_version:
        seen = next((version for version in versions if version.name == event.answer_version), None)
    else:
        if event.timestamp:
            times.insert(0, min(milliseconds(event.timestamp), fact.stored_ms))
        seen = _standing_at(versions, times) or _standing_at(versions[:1], [fact.stored_ms + _CLOCK_SKEW_MS])
    if seen and seen.answer and event.char_end > length_in(seen.answer.answer, seen.answer.offset_unit):
        return None
    return seen


def milliseconds(time: datetime) -> int:
    return (time - _EPOCH) // timedelta(milliseconds=1)


def moment(time_ms: int) -> datetime:
    with suppress(OverflowError):
        return _EPOCH + timedelta(milliseconds=time_ms)
    return _EPOCH


def _standing_at(versions: Sequence[Version], times_ms: list[int]) -> Version | None:
    return next((each for time in times_ms for each in reversed(versions) if each.stored_ms <= time), None)


def _made_at(review: ReviewEvent) -> datetime:
    return review.timestamp or _EPOCH
