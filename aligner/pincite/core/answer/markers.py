"""Finds an answer's citation markers, and the markup that is no part of its claims."""

import re
from typing import Final, final

from pincite.core.text.chars import HIDDEN

_MAX_RANGE: Final = 50
_MAX_EXPANDED: Final = 20_000  # markers that ranges may add to one answer
_YEARS: Final = (1000, 2999)
_SUPERSCRIPTS: Final = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_PLAIN_DIGITS: Final = str.maketrans(_SUPERSCRIPTS + "⁻˒", "0123456789-,")
_POWERED_UNITS: Final = (
    "meter",
    "metre",
    "meters",
    "metres",
    "inch",
    "feet",
    "mile",
    "miles",
    "mol",
    "sec",
    "sin",
    "cos",
)

# Every repeat below is bounded, so that no input makes a search quadratic.
_NOUN: Final = (
    r"(?:passages?|sources?|documents?|docs?|refs?|references?|chunks?|contexts?|citations?|cite|id)"
)
_ITEM: Final = rf"(?:{_NOUN}[ _:#.]{{0,3}})?\^?\d{{1,9}}"
_LIST: Final = rf"{_ITEM}(?:(?: ?[,;，、&–—-] ?(?:and )?| and | to ){_ITEM}){{0,99}}"
_LOCATOR: Final = r"(?:(?:, ?|: ?| )(?:pp?\.|pages?|para\.?|sec\.|section|§|at) ?[\w.–-]{1,20})?"
_TARGET: Final = r"\((?:[^()\s]{1,2000}+|\([^()\s]{0,200}+\)){1,20}+(?: \"[^\"\n]{0,200}+\")?\)"
_ADDRESS: Final = rf"(?:(?=\([^()\s]{{0,200}}[/.#]){_TARGET})?"
_NAMED: Final = r"(?:passages?|sources?|documents?) #?"
_PROSE_LIST: Final = rf"{_NAMED}\d{{1,3}}(?:(?:, (?:and )?|,? and | & |[–-])(?:{_NAMED})?\d{{1,3}}){{0,20}}"
_FOUND: Final = re.compile(
    "|".join(
        [
            r"(?P<code>`[^`\n]{1,400}+`)",
            rf"\[\[(?P<doubled>{_LIST})\]\]{_ADDRESS}",
            rf"\\?[\[［] ?(?P<listed>{_LIST}){_LOCATOR} ?\\?[\]］]{_ADDRESS}",
            rf"【(?P<wide>{_LIST})(?:†[^】\n]{{0,200}}+)?】",
            rf"\((?:see )?(?={_NOUN})(?P<bracketed>{_LIST}){_LOCATOR}\)",
            r"<sup>\[?(?P<raised>\d{1,3}(?:[,–-] ?\d{1,3}){0,20})\]?</sup>",
            rf"(?P<superscript>[{_SUPERSCRIPTS}]{{1,3}}(?:[,˒⁻] ?[{_SUPERSCRIPTS}]{{1,3}}){{0,20}})",
            rf"\b(?P<prose>{_PROSE_LIST})(?![\w%]|[.,]\d)",
            rf"(?P<links>\((?:\[(?!{_LIST}\])[^\]\n]{{1,200}}+\]{_TARGET}[,;]? ?){{1,10}}+\))",
            rf"(?<=\])(?P<target>{_TARGET})",
            r"(?P<debris>\ue200[^\ue201\n]{0,400}+\ue201|[\ue200-\ue206]|【\d+:\d+†[^】\n]{0,200}+】"
            r"|</?(?:cite|sup|sub|b|i|u|em|strong|span|p|br|a|mark|li|ul|ol|div)\b[^<>\n]{0,400}+>)",
        ]
    ),
    re.IGNORECASE,
)
# Trying `_FOUND` at every position would cost more than the rest of the answer's reading.
_TRIGGER: Final = re.compile(rf"[`\[［【(<\\\ue200-\ue206{_SUPERSCRIPTS}]")
_PROSE_TRIGGER: Final = re.compile(r" #?\d")
_NUMBER: Final = re.compile(r"(\d+)( ?[–—-] ?| to )?")
_SUBSCRIPTED: Final = re.compile(r" ?[-+*/]?=|\.[a-z_]{2}|\(")


@final
class Cue:
    """A marker as the answer writes it. `positions` are the sources that it names: none, one, or several chunks."""

    def __init__(
        self, start: int, end: int, index: int, positions: tuple[int, ...], label: str | None
    ) -> None:
        self.start = start
        self.end = end
        self.index = index
        self.positions = positions
        self.label = label
        self.in_prose = False  # a part of its sentence: "Passage 2 says ..."
        self.is_attribution = False  # given beside the text


@final
class MarkerReader:
    """Collects the markers of one answer, and the ranges to hide from the sentence splitter."""

    def __init__(self, answer: str, positions: dict[int, tuple[int, ...]]) -> None:
        self._answer = answer
        self._positions = positions  # by citing index
        self._expanded = 0
        self.cues: list[Cue] = []
        self.hidden: list[tuple[int, int]] = []

    def read(self, start: int, end: int) -> None:
        done = start
        for at in self._places(start, end):
            found = _FOUND.match(self._answer, at, end) if at >= done else None
            if found is not None and self._take(found):
                done = found.end()

    def _places(self, start: int, end: int) -> list[int]:
        """Where a marker or markup may start."""
        answer = self._answer
        places = [found.start() for found in _TRIGGER.finditer(answer, start, end)]
        for found in _PROSE_TRIGGER.finditer(answer, start, end):
            word_end = found.start()
            for noun in ("passage", "source", "document", "passages", "sources", "documents"):
                at = word_end - len(noun)
                if at >= start and answer[word_end - 1] in "eEtTsS" and answer[at:word_end].lower() == noun:
                    places.append(at)
        return sorted(places)

    def _take(self, found: re.Match[str]) -> bool:
        form = found.lastgroup or ""
        if form == "code":
            return True
        if form in ("links", "target", "debris"):
            self.hidden.append(found.span())
            return True
        written = found[form].translate(_PLAIN_DIGITS)
        indexes = self._indexes(written)
        if not indexes or self._is_false(form, found, indexes):
            return False
        for index in indexes:
            cue = Cue(found.start(), found.end(), index, self._positions.get(index, ()), None)
            cue.in_prose = form == "prose"
            self.cues.append(cue)
        if form != "prose":
            self.hidden.append(found.span())
        return True

    def _indexes(self, written: str) -> list[int]:
        """The numbers in a marker, with ranges spelled out; none if it is some other bracket, such as [01-033]."""
        indexes: list[int] = []
        in_range = False
        for digits, dash in _NUMBER.findall(written):
            index = int(digits)
            is_year = _YEARS[0] <= index <= _YEARS[1] and index not in self._positions
            if is_year or (len(digits) > 1 and int(digits[0]) == 0) or (in_range and index <= indexes[-1]):
                return []
            # A range too wide to be meant is checked by its ends.
            if in_range and index - indexes[-1] <= _MAX_RANGE and self._expanded < _MAX_EXPANDED:
                self._expanded += index - indexes[-1]
                indexes.extend(range(indexes[-1] + 1, index))
            indexes.append(index)
            in_range = dash != ""
        if written[:2].lower() == "id" and 0 not in self._positions:
            indexes = [index + 1 for index in indexes]
        return list(dict.fromkeys(indexes))

    def _is_false(self, form: str, found: re.Match[str], indexes: list[int]) -> bool:
        answer = self._answer
        word = _word_before(answer, found.start())
        if form == "superscript":  # a power or an isotope: m², 10³, ¹⁴C
            is_power = word != "" and (len(word) < 3 or word[-1].isdigit() or word.lower() in _POWERED_UNITS)
            return is_power or answer[found.end() : found.end() + 1].isupper()
        if form == "prose":  # "Document 7" may be an exhibit, and "sources 3 parts" a verb
            return found[0][:7].lower() != "passage" and (
                indexes[0] not in self._positions
                or (found[0][0].islower() and found[0].split()[0][-1] == "s" and len(indexes) == 1)
            )
        if form != "listed":
            return False
        if indexes[0] == 0 and 0 not in self._positions and (len(indexes) > 1 or word != ""):
            return True  # an interval such as [0, 1], or rows[0]
        return word != "" and ("_" in word.strip("_") or _SUBSCRIPTED.match(answer, found.end()) is not None)


def _word_before(text: str, end: int) -> str:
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
