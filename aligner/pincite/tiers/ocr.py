"""The fuzzy tier: reads a source's garbled words as the answer's words that they nearly are."""

import re
from typing import Final

from pincite.core.search.corpus import Corpus
from pincite.core.search.index import Mend
from pincite.core.text import traits
from pincite.core.text.language import ENGLISH
from pincite.plugins.extras import import_extra

_WORD: Final = re.compile(r"[^\W_]{4,40}")
_LOOK_ALIKES: Final = str.maketrans("0158ic", "olsble")
_MAX_SPELLINGS: Final = 50_000
_LETTERS_PER_EDIT: Final = 6


class OcrMender:
    def __init__(self) -> None:
        self._extract = import_extra("rapidfuzz.process", "fuzzy").extractOne
        self._distance = import_extra("rapidfuzz.distance.Levenshtein", "fuzzy").distance

    def mends(self, answer: str, corpus: Corpus) -> list[Mend]:
        words = {word.lower() for word in _WORD.findall(answer) if word.isalpha()}
        by_shape = {
            _shape(word): word for word in sorted(words) if traits.is_content(ENGLISH.look_up(word)[1])
        }
        shapes = list(by_shape)
        readings: dict[str, int | None] = dict.fromkeys(words)
        mends = []
        for number, text in enumerate(corpus.texts):
            for found in _WORD.finditer(text.text):
                spelling = found[0].lower()
                if spelling not in readings and len(readings) < _MAX_SPELLINGS:
                    readings[spelling] = self._reading(spelling, shapes, by_shape)
                if (term := readings.get(spelling)) is not None:
                    mends.append((number, found.start(), found.end(), term))
        return mends

    def _reading(self, spelling: str, shapes: list[str], by_shape: dict[str, str]) -> int | None:
        """The term of the answer's word that this may be; never for a listed word, a figure or an opposite."""
        term, listed = ENGLISH.look_up(spelling)
        if listed or ENGLISH.has_opposite(term) or 2 * sum(map(str.isdigit, spelling)) >= len(spelling):
            return None
        edits = min(2, len(spelling) // _LETTERS_PER_EDIT)
        found = self._extract(_shape(spelling), shapes, scorer=self._distance, score_cutoff=edits)
        if found is None:
            return None
        word = by_shape[found[0]]
        differs_by_prefix = abs(len(word) - len(spelling)) > 1 and (
            word.endswith(spelling) or spelling.endswith(word)
        )
        return None if differs_by_prefix else ENGLISH.term(word)


def _shape(word: str) -> str:
    """The same for the letters and digits that OCR confuses."""
    return word.replace("rn", "m").replace("vv", "w").translate(_LOOK_ALIKES)
