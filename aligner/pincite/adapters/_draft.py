"""An answer event in the making: the parts of its text, and the ranges that its sources vouch for."""

import hashlib
import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Final

from pincite.adapters._messages import Messages, read_turns, split_question
from pincite.adapters._sources import NamedSource, SourceList
from pincite.sources.offsets import Ruler
from pincite_schemas import AnswerEvent, Attribution, OffsetUnit

Range = tuple[int, int]

_UNITS: Final[tuple[OffsetUnit, ...]] = ("codepoint", "utf16", "utf8")


class Part:
    """A piece of the answer that a provider counts offsets in. Its methods give places in the whole answer."""

    def __init__(self, text: str, start: int) -> None:
        self.text = text
        self.start = start
        self.whole = (start, start + len(text))

    @cached_property
    def _rulers(self) -> dict[OffsetUnit, Ruler]:
        return {unit: Ruler(self.text, unit) for unit in _UNITS}

    def place(self, offset: int, unit: OffsetUnit = "codepoint") -> int:
        return self.start + self._rulers[unit].place(offset)

    def between(self, start: int, end: int | None, unit: OffsetUnit = "codepoint") -> Range | None:
        if end is None or not start <= min(end, self._rulers[unit].measure(len(self.text))):
            return None
        return self.place(start, unit), self.place(end, unit)

    def readings(self, offset: int, unit: OffsetUnit = "codepoint") -> Iterator[int]:
        """Where the offset lies in this part's text, by the expected unit and then by the others."""
        return (self.place(offset, each) - self.start for each in dict.fromkeys((unit, *_UNITS)))

    def echoed_at(self, echo: str, offset: int, unit: OffsetUnit = "codepoint") -> Range | None:
        """The range of the words that a citation repeats, if they start at its offset."""
        at = next((at for at in self.readings(offset, unit) if echo and self.text.startswith(echo, at)), None)
        return None if at is None else (self.start + at, self.start + at + len(echo))

    def echoed_near(self, echo: str, place: int) -> Range | None:
        near = max(0, place - self.start)
        found = [self.text.find(echo, near), self.text.rfind(echo, 0, near + len(echo))] if echo else []
        at = min((at for at in found if at >= 0), key=lambda at: abs(at - near), default=None)
        return None if at is None else (self.start + at, self.start + at + len(echo))

    def locate(self, echo: str, start: int, end: int | None) -> Range | None:
        """The repeated words outrank the offsets, whose unit and end some providers leave unstated."""
        found = self.echoed_at(echo, start) or self.echoed_near(echo, self.place(start))
        return found or self.between(start, end)


class EventDraft:
    def __init__(self, sources: SourceList, messages: Messages | None) -> None:
        self.sources = sources
        self.turns = list(read_turns(messages or ()))
        self._unplaced: list[tuple[Range, NamedSource]] = []
        self._parts: list[Part] = []
        self._was_interrupted = False
        self._attributed: list[tuple[Range, NamedSource]] = []

    def add_text(self, text: str) -> Part:
        start = self._parts[-1].whole[1] if self._parts else 0
        if not text:
            return Part("", start)
        # Joined as they are, the words before and after a tool call would read as one sentence.
        touches = self._parts and not (self._parts[-1].text[-1].isspace() or text[0].isspace())
        if self._was_interrupted and touches:
            self._parts.append(Part("\n\n", start))
            start += 2
        self._was_interrupted = False
        self._parts.append(Part(text, start))
        return self._parts[-1]

    def interrupt(self) -> None:
        self._was_interrupted = True

    def joined(self) -> Part:
        return Part("".join(part.text for part in self._parts), 0)

    def attribute(
        self, place: Range | None, sources: Iterable[NamedSource], within: Part | None = None
    ) -> None:
        if place is None:
            self._unplaced += [((within or self.joined()).whole, source) for source in sources]
        else:
            self._attributed += [(place, source) for source in sources]

    def add_instructions(self, instructions: Messages) -> None:
        """What a response repeats of its request's system prompt."""
        turns = read_turns([("system", instructions)] if isinstance(instructions, str) else instructions)
        self.turns[:0] = [turn for turn in turns if turn not in self.turns]

    def event(self, answer_id: str | None, model: str = "") -> AnswerEvent:
        answer = self.joined().text
        sources, indexes = self.sources.settle()
        with_text = {source.index for source in sources if source.text}
        # Any claim may rest on a page whose text we lack. To blame a page that we have would be a guess.
        unread = [(place, source) for place, source in self._unplaced if indexes[source] not in with_text]
        if len(unread) < len(self._unplaced):
            warnings.warn("a citation has no place in the answer's text, and is not checked", stacklevel=3)
        cited = (*self._attributed, *unread)
        attributions = {Attribution(*place, indexes[source]): None for place, source in cited}
        question, conversation = split_question(self.turns)
        return AnswerEvent(
            answer_id=answer_id or hashlib.sha256(answer.encode(errors="replace")).hexdigest()[:32],
            answer=answer,
            sources=list(sources),
            question=question,
            conversation=conversation,
            model=model or None,
            attributions=list(attributions) or None,
        )
