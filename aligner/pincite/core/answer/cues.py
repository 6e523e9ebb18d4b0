"""The markers found in an answer so far, and the ranges to hide from the sentence splitter."""

from typing import Final, final

from pincite.core.answer.directory import Directory, Positions
from pincite.core.text.chars import HIDDEN

_MAX_LOOKUPS: Final = 100  # searches of the sources' text, for one answer


@final
class Cue:
    """A marker as the answer writes it. `positions` are the sources that it names: none, one, or several chunks."""

    def __init__(self, start: int, end: int, index: int, positions: Positions, label: str | None) -> None:
        self.start = start
        self.end = end
        self.index = index
        self.positions = positions
        self.label = label
        self.in_prose = False  # a part of its sentence: "Passage 2 says ..."
        self.is_attribution = False  # given beside the text


@final
class Cues:
    def __init__(self, answer: str, directory: Directory) -> None:
        self.answer = answer
        self.directory = directory
        self.found: list[Cue] = []
        self.hidden: list[tuple[int, int]] = []
        self._quoted: dict[str, bool] = {}

    def named(self, start: int, end: int, label: str, positions: Positions) -> Cue:
        return Cue(start, end, self.directory.indexes[positions[0]] if positions else 0, positions, label)

    def take(self, cue: Cue) -> None:
        self.found.append(cue)
        self.hidden.append((cue.start, cue.end))

    def is_quoted(self, words: str) -> bool:
        """Whether a source has these very words, so that the answer only repeats them. In doubt, it has."""
        if words not in self._quoted:
            if len(self._quoted) == _MAX_LOOKUPS:
                return True
            self._quoted[words] = any(words in source.text for source in self.directory.sources)
        return self._quoted[words]


def word_before(text: str, end: int) -> str:
    start = end
    while start > 0 and end - start < 30 and (text[start - 1].isalnum() or text[start - 1] == "_"):
        start -= 1
    return text[start:end]


def hide(text: str, ranges: list[tuple[int, int]]) -> str:
    """The text with the given ranges, which are in order, blanked out."""
    if not ranges:
        return text
    pieces: list[str] = []
    done = 0
    for start, end in ranges:
        if end > done:
            pieces.append(text[done:start])
            pieces.append(HIDDEN * (end - max(start, done)))
            done = end
    pieces.append(text[done:])
    return "".join(pieces)
