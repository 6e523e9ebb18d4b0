"""Reads the two lists that a "respectively" ties together: "rent and tax are $900 and $120"."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from pincite.core.base.indexes import NONE
from pincite.core.lookup.figures import DATE, YEAR, Figure, figure_at
from pincite.core.text import traits
from pincite.core.text.language import Language, term_of

RESPECTIVELY: Final[i64] = term_of("respectively")
_AND: Final[i64] = term_of("and")
_MAX_JOINTS: Final = 4
_MAX_ITEMS: Final = 8
_MAX_NAME: Final = 3  # words


@final
class Item:
    """A figure, the terms of what it belongs to, and the one of those that tells it apart."""

    def __init__(self, figure: Figure, term: int, name: list[int], key: int) -> None:
        self.figure = figure
        self.term = term
        self.name = name
        self.key = key


@final
class ListReader:
    """Of one sentence: the tokens `start:end`."""

    def __init__(self, language: Language, terms: vec[i64], kinds: vec[i32], start: i64, end: i64) -> None:
        self._language = language
        self._terms = terms
        self._kinds = kinds
        self._start = start
        self._end = end

    def read(self) -> list[Item]:
        """Empty unless it is plain which two lists are meant."""
        joints = [int(token) for token in range(self._start, self._reach()) if self._terms[token] == _AND]
        if len(joints) > _MAX_JOINTS:
            return []
        lists = [self._figures_around(joint) for joint in joints]
        of_figures = sorted([each for each in lists if each], key=lambda each: _is_a_date(each[0]))
        if len(of_figures) == 2 and len(of_figures[0]) == len(of_figures[1]):
            names = [self._terms_of(each.first, each.last + 1) for each in of_figures[1]]
            return self._items(of_figures[0], names, -1)
        if len(of_figures) == 1 and len(joints) == 2:
            names = self._names_around(joints[lists.index([])], len(of_figures[0]))
            return self._items(of_figures[0], names, 0)
        return []

    def _reach(self) -> i64:
        """Both lists stand before the word, unless the figures follow it at once."""
        for token in range(self._start, self._end):
            if self._terms[token] == RESPECTIVELY:
                return token if self._figure_at(token + 1) is None else self._end
        return self._start

    def _items(self, figures: list[Figure], names: list[list[int]], key_of_last: int) -> list[Item]:
        """Where a list of words starts and ends is not known, so a key is the word nearest to the "and"."""
        items: list[Item] = []
        for number, name in enumerate(names):
            own = [term for term in name if sum(term in other for other in names) == 1]
            if not own:
                return []
            key = own[key_of_last if number == len(names) - 1 else -1]
            items.append(Item(figures[number], int(self._terms[figures[number].token]), name, key))
        return items

    def _figures_around(self, joint: i64) -> list[Figure]:
        last = self._figure_at(joint + 1)
        figures = [] if last is None else [last]
        edge = joint
        while figures and len(figures) < _MAX_ITEMS:
            earlier = self._figure_at(edge - 1)
            if earlier is None or not _are_alike(earlier, figures[-1]):
                break
            figures.insert(0, earlier)
            edge = earlier.first
            if not self._kinds[edge] & traits.AFTER_PAUSE:
                break
        return figures if len(figures) > 1 else []

    def _figure_at(self, token: i64) -> Figure | None:
        if not self._start <= token < self._end:
            return None
        return figure_at(self._language, self._terms, self._kinds, token)

    def _names_around(self, joint: i64, count: int) -> list[list[int]]:
        """`count` of them, or none."""
        first = joint + 1
        while first < self._end and self._kinds[first] & traits.FUNCTION:
            first += 1
        end = first
        while self._is_word(end) and end - first < _MAX_NAME:
            end += 1
        names = [self._terms_of(first, end)]
        end = joint
        while len(names) < count and end != NONE:
            first = self._name_start(end)
            names.insert(0, self._terms_of(first, end))
            end = first if self._kinds[first] & traits.AFTER_PAUSE else i64(NONE)
        return names if len(names) == count else []

    def _name_start(self, end: i64) -> i64:
        first = end
        while self._is_word(first - 1) and end - first < _MAX_NAME:
            first -= 1
            if self._kinds[first] & traits.CLAUSE_START:
                break
        return first

    def _is_word(self, token: i64) -> bool:
        return self._start <= token < self._end and traits.is_content(i64(self._kinds[token]))

    def _terms_of(self, first: i64, end: i64) -> list[int]:
        return [int(self._terms[token]) for token in range(first, end)]


def _is_a_date(figure: Figure) -> bool:
    return figure.sort in (YEAR, DATE)


def _are_alike(one: Figure, other: Figure) -> bool:
    return _is_a_date(one) == _is_a_date(other) and (one.unit == other.unit or not (one.unit and other.unit))
