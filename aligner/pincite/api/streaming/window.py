"""The end of a growing answer: the text that awaits a verdict, and enough before it to read it by."""

import re
from typing import Final

from pincite.core.answer.blocks import unclosed_at
from pincite.core.answer.layout import Span
from pincite.sources.offsets import length_in
from pincite_schemas import OffsetUnit

_CONTEXT_CHARS: Final = 2000  # keeps a list's lead-in, and the claims that a paragraph's last marker covers
_PROMPT_CHARS: Final = 2000  # a longer wait for a span's end is looked at only as it grows by an eighth
_UNSETTLED_CHARS: Final = 300
_SHORT_OPENING: Final = 8

_MAY_END_A_SPAN: Final = re.compile(r"[.!?\n\f]|[^\w\x00-\x7f]")
# Scripts without spaces have no unfinished words.
_LAST_WORD_EDGE: Final = re.compile(r".*[\s\u0e00-\u0eff\u3000-\u9fff]", re.DOTALL)
_OPEN_BRACKET: Final = re.compile(
    r"(?:\([^)\n]*|\[[^\]\n]*|［[^］\n]*|【[^】\n]*|<[/a-zA-Z][^>\n]*|\ue200[^\ue201\n]*)\Z"
)


class Window:
    """`offset`, `span_number` and `paragraph` place the text's start."""

    def __init__(self, unit: OffsetUnit) -> None:
        self.text = ""
        self._judged = 0
        self.offset = 0
        self.span_number = 0
        self.paragraph = 0
        self._unit = unit
        self._arrived: list[str] = []
        self._arrived_chars = 0
        self._settled = 0
        self._in_doubt = False

    def add(self, token: str) -> bool:
        """Whether a span may now be complete."""
        self._arrived.append(token)
        self._arrived_chars += len(token)
        waiting = len(self.text) - self._judged
        if waiting > _PROMPT_CHARS and 8 * self._arrived_chars < waiting:
            return False
        self.text += "".join(self._arrived)
        self._arrived, self._arrived_chars = [], 0
        before, self._settled = self._settled, _settled_length(self.text)
        if self._settled <= before:
            return False
        fresh = self.text[before : self._settled]
        may_have_ended = self._in_doubt or bool(_MAY_END_A_SPAN.search(fresh))
        # A plain word settles whether the stops before it ended their sentences.
        self._in_doubt = may_have_ended and not fresh.rstrip(" ")[-1:].isalpha()
        return may_have_ended

    def settled(self) -> str:
        """The text without a last word or bracket, which may yet turn out to be a marker."""
        return self.text[: self._settled]

    def complete(self, spans: list[Span], by_paragraph: bool) -> range:
        """Those of the settled text's spans that have no verdict yet, and that another has followed."""
        first = sum(span.start < self._judged for span in spans)
        last = len(spans) - 1
        if last > 0 and self._is_only_markup(spans[last]):
            last -= 1
        unclosed = unclosed_at(self.settled())
        last = min(last, sum(span.end <= unclosed for span in spans))
        while by_paragraph and last > 0 and spans[last - 1].paragraph == spans[last].paragraph:
            last -= 1
        return range(first, last)

    def advance(self, spans: list[Span], judged: int) -> None:
        """Note that so many of the spans have their verdicts, and forget those that lie far back."""
        end = spans[judged - 1].end
        kept = next(number for number, span in enumerate(spans) if span.start >= end - _CONTEXT_CHARS)
        cut = 0
        if kept:
            # From the start of its line, so that a list item keeps its bullet.
            start = spans[kept].start
            cut = self.text.rfind("\n", spans[kept - 1].end, start) + 1 or start
        self.offset += length_in(self.text[:cut], self._unit)
        self.span_number += kept
        self.paragraph += spans[kept].paragraph
        self.text = self.text[cut:]
        self._judged = max(0, end - cut)
        self._settled -= cut

    def _is_only_markup(self, span: Span) -> bool:
        """A bar or a dash may grow into the rule that makes the line above it a heading."""
        return span.end - span.start < _SHORT_OPENING and not any(
            map(str.isalpha, self.text[span.start : span.end])
        )


def _settled_length(text: str) -> int:
    start = max(0, len(text) - _UNSETTLED_CHARS)
    edge = _LAST_WORD_EDGE.match(text, start)
    end = edge.end() if edge else start
    bracket = _OPEN_BRACKET.search(text, start, end)
    return bracket.start() if bracket else end
