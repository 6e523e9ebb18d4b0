"""Finds an answer's citation markers, and the markup that is no part of its claims."""

import re
from typing import Final, final

from mypy_extensions import i64

from pincite.core.answer.cues import Cue, Cues, word_before
from pincite.core.answer.directory import Directory
from pincite.core.answer.named_markers import NameReader
from pincite.core.base.int_table import code_set
from pincite.core.reading.markup import TAG_NAMES
from pincite.core.text.chars import code_at, digit_value

_MAX_RANGE: Final = 50
_MAX_EXPANDED: Final = 20_000  # markers that ranges may add to one answer
_YEARS: Final = (1000, 2999)
_SUPERSCRIPTS: Final = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_PLAIN_DIGITS: Final = str.maketrans(_SUPERSCRIPTS + "⁻˒", "0123456789-,")
_POWERED_UNIT: Final = re.compile(r"met(?:er|re)s?|inch|feet|miles?|mol|sec|sin|cos", re.I)
_ARRAYS: Final = frozenset(
    ["argv", "args", "arr", "buf", "idx", "lst", "matrix", "nums", "params", "str", "vec"]
)

# Every repeat below is bounded, so that no input makes a search quadratic.
_NOUN: Final = (
    r"(?:passages?|sources?|documents?|docs?|refs?|references?|chunks?|contexts?|citations?|cite|id"
    r"|quellen?|dokumente?|fuentes?|documentos?)"
)
_PREFIX: Final = rf"(?:(?:{_NOUN}|web|file|src|result|snippet|excerpt)[ _:#.-]{{0,3}}|(?-i:[SD])|[#^])"
_ITEM: Final = rf"{_PREFIX}?\d{{1,9}}"
_LIST: Final = rf"{_ITEM}(?:(?: ?[,;，、&–—‐‑-] ?(?:and )?| and | to ){_ITEM}){{0,99}}"
_PLACE: Final = (
    r"(?:(?:pp?|paras?|sec|ss?|cl|art|ch|abs)\.|pages?|paragraphs?|sections?|clauses?|articles?|§§?|¶|at)"
)
_LOCATOR: Final = rf"(?:(?:, ?|: ?| ){_PLACE} ?[\w.–-]{{1,20}}(?:\(\w{{1,4}}\)){{0,3}}){{0,2}}"
_TARGET: Final = r"\((?:[^()\s]{1,2000}+|\([^()\s]{0,200}+\)){1,20}+(?: \"[^\"\n]{0,200}+\")?\)"
_ADDRESS: Final = rf"(?:(?=\([^()\s]{{0,200}}[/.#]){_TARGET})?"
_NAMED: Final = r"(?:passages?|sources?|documents?) #?"
_PROSE_LIST: Final = rf"{_NAMED}\d{{1,3}}(?:(?:, (?:and )?|,? and | & |[–-])(?:{_NAMED})?\d{{1,3}}){{0,20}}"
_TAGS: Final = f"{TAG_NAMES}|cite|details|answer"  # what a source hides, an answer that copies it hides too
_FOUND: Final = re.compile(
    "|".join(
        [
            r"(?P<code>`[^`\n]{1,400}+`)",
            rf"\[\[(?P<doubled>{_LIST})\]\]{_ADDRESS}",
            rf"%\[(?P<fenced>{_LIST})\]%",
            rf"\{{\{{(?={_NOUN})(?P<braced>{_LIST})\}}\}}",
            r"##(?P<from_zero>\d{1,4})\$\$",
            rf"\\?[\[［] ?(?P<listed>{_LIST}){_LOCATOR}(?:†[^\]\n]{{0,200}}+)? ?\\?[\]］]{_ADDRESS}",
            rf"【(?P<wide>{_LIST})(?:†[^】\n]{{0,200}}+)?】",
            rf"\((?:see )?(?={_NOUN})(?P<bracketed>{_LIST}){_LOCATOR}\)",
            r"<(?:sup|ref|source|cite|citation)>\[?(?P<raised>\d{1,3}(?:[,–-] ?\d{1,3}){0,20})\]?</\w{3,8}>",
            rf"(?P<superscript>[{_SUPERSCRIPTS}]{{1,3}}(?:[,˒⁻] ?[{_SUPERSCRIPTS}]{{1,3}}){{0,20}})",
            rf"\b(?P<prose>{_PROSE_LIST})(?![\w%]|[.,]\d)",
            r"[【\[]\d{1,4}:\d{1,4}[†|](?P<searched>[^】\]\n]{0,200}+)[】\]]",
            r"(?P<debris>\ue200[^\ue201\n]{0,400}+\ue201|(?:[\ue200-\ue206]?(?:(?:file)?cite)?turn\d{1,3}[a-z]{3,9}\d{1,3})++"
            r"|[\ue200-\ue206]|\[Data: [^\[\]\n]{1,400}+\]"
            r"|:?contentReference\[oaicite:\d{1,4}\](?:\{index=\d{1,4}\})?|\[oaicite:\d{1,4}\]"
            r"|<summary>[^<\n]{0,80}+</summary>|<\|?\w{1,20}\|>|<\|\w{1,20}>|\{\w{0,20}citation\b[^{}\n]{0,200}+\}"
            r"|<(?P<prefix>\w{1,20}):render\b[^<>]{0,400}+>(?s:.{0,400}?)</(?P=prefix):render>"
            rf"|</?(?:{_TAGS})\b[^<>\n]{{0,400}}+>)",
            rf"(?<!!)\[(?P<words>[^\[\]\n]{{1,300}}+)\](?P<link>{_TARGET})",
            rf"(?<=\])(?P<target>{_TARGET})",
            r"(?P<address>https?://(?:[^\s()<>\[\]|]{1,2000}+|\([^()\s]{0,200}+\)){1,20}+)",
            r"[\[【](?P<square>[^\[\]【】\n]{1,300}+)[\]】]",
            r"\((?P<round>(?:[^()\[\n]{1,300}+|\(\w{1,4}\)){1,7}+)\)",
        ]
    ),
    re.IGNORECASE,
)
_NUMBERED_FORMS: Final = (
    "doubled",
    "fenced",
    "braced",
    "from_zero",
    "listed",
    "wide",
    "bracketed",
    "raised",
    "superscript",
    "prose",
)
# Trying `_FOUND` at every position would cost more than the rest of the answer's reading.
_TRIGGERS: Final = code_set("`[［【(<{%#\\" + "".join(map(chr, range(0xE200, 0xE207))) + _SUPERSCRIPTS)
_WORD_TRIGGER: Final = re.compile(r"https?://|:?contentReference|(?:(?:file)?cite)?turn\d")
_TURN: Final = re.compile(r"turn\d")
_PROSE_NOUNS: Final = ["passage", "source", "document", "passages", "sources", "documents"]
_NUMBER: Final = re.compile(r"(\d+)( ?[–—‐‑-] ?| to )?")
_SUBSCRIPTED: Final = re.compile(r" ?[-+*/]?=|\.[a-z_]{2}|\(")
_MID_SENTENCE: Final = re.compile(r" [a-z]")
_SPACED_MARKER: Final = re.compile(r" \[\d")


def read_markers(answer: str, quiet: list[tuple[int, int]], directory: Directory) -> Cues:
    """The markers outside the quiet ranges, in order."""
    reader = _MarkerReader(Cues(answer, directory))
    start = 0
    for quiet_start, quiet_end in [*quiet, (len(answer), len(answer))]:
        reader.read(start, quiet_start)
        start = quiet_end
    reader.names.settle()
    reader.cues.found.sort(key=lambda cue: cue.start)
    reader.cues.hidden.sort()
    return reader.cues


@final
class _MarkerReader:
    def __init__(self, cues: Cues) -> None:
        self.cues = cues
        self.names = NameReader(cues)
        self._answer = cues.answer
        self._positions = cues.directory.positions
        self._expanded = 0
        self._subscript_end = -1
        self._spaces_its_markers = "[" in cues.answer and _SPACED_MARKER.search(cues.answer) is not None

    def read(self, start: int, end: int) -> None:
        done = start
        for at in self._places(start, end):
            found = _FOUND.match(self._answer, at, end) if at >= done else None
            if found is not None:
                done = max(done, self._take(found))

    def _places(self, start: int, end: int) -> list[int]:
        """Where a marker or markup may start."""
        answer = self._answer
        places: list[int] = []
        for at in range(i64(start), i64(end)):
            code: i64 = ord(answer[at])
            if 97 <= code | 32 <= 122 or code == 32:
                continue
            if _TRIGGERS.has(code):
                places.append(at)
            elif digit_value(code) >= 0:
                places += _nouns_before(answer, start, at)
        text = answer[start:end]
        if "://" in text or "oaicite" in text or ("turn" in text and _TURN.search(text)):
            places += [found.start() for found in _WORD_TRIGGER.finditer(answer, start, end)]
        return sorted(places) if len(places) > 1 else places

    def _take(self, found: re.Match[str]) -> int:
        """Where reading goes on; 0 if this is nothing of ours."""
        form, start, end = found.lastgroup or "", found.start(), found.end()
        if form in _NUMBERED_FORMS:
            return end if self._take_by_name(form, found) or self._take_numbers(form, found) else 0
        if form == "link":
            return self.names.link(start, end, found["words"], found["link"][1:-1].partition(" ")[0])
        if form == "address":
            address = found[0].rstrip(".,;:!?*_\"'")
            return self.names.link(start, start + len(address), "", address)
        if form == "square" or form == "round":
            return end if self.names.bracket(start, end, found[form]) else 0
        if form == "searched":
            self.names.bracket(start, end, found[form])
        if form != "code":
            self.cues.hidden.append((start, end))
        return end

    def _take_by_name(self, form: str, found: re.Match[str]) -> bool:
        """An id such as "doc2", or a link's address, says better than the number in it which source is meant."""
        written = found[form]
        is_linked = form != "bracketed" and found[0].endswith(")")
        is_number = written.isdecimal()
        if form == "prose" or (
            not is_linked and is_number and (form != "listed" or int(written) in self._positions)
        ):
            return False
        names = self.cues.directory.names()
        items = [found[0].rpartition("](")[2][:-1]] if is_linked else written.replace(";", ",").split(",")
        named = [names.at(item) if is_linked else names.with_id(item.strip()) for item in items]
        numbered = [self._positions.get(int(digits), ()) for digits, _ in _NUMBER.findall(written)]
        if is_linked:
            if not named[0] or any(not set(each).isdisjoint(named[0]) for each in numbered):
                return False
        elif not any(named) or named == numbered:
            return False
        for item, positions in zip(items, named, strict=True):
            self.cues.found.append(self.cues.named(found.start(), found.end(), item.strip(), positions))
        self.cues.hidden.append(found.span())
        return True

    def _take_numbers(self, form: str, found: re.Match[str]) -> bool:
        written = found[form].translate(_PLAIN_DIGITS)
        indexes = self._indexes(written, form == "from_zero" or written[:2].lower() == "id")
        if not indexes or self._is_false(form, found, indexes):
            return False
        for index in indexes:
            cue = Cue(found.start(), found.end(), index, self._positions.get(index, ()), None)
            cue.in_prose = form == "prose"
            self.cues.found.append(cue)
        if form != "prose":
            self.cues.hidden.append(found.span())
        return True

    def _indexes(self, written: str, counts_from_zero: bool) -> list[int]:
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
        if counts_from_zero and 0 not in self._positions:
            indexes = [index + 1 for index in indexes]
        return list(dict.fromkeys(indexes))

    def _is_false(self, form: str, found: re.Match[str], indexes: list[int]) -> bool:
        answer = self._answer
        word = word_before(answer, found.start())
        if form == "superscript":  # a power or an isotope: m², 10³, ¹⁴C
            is_power = word != "" and (
                len(word) < 3 or word[-1].isdigit() or _POWERED_UNIT.fullmatch(word) is not None
            )
            return is_power or answer[found.end() : found.end() + 1].isupper()
        if form == "prose":  # "Document 7" may be an exhibit, and "sources 3 parts" a verb
            return found[0][:7].lower() != "passage" and (
                indexes[0] not in self._positions
                or (found[0][0].islower() and found[0].split()[0][-1] == "s" and len(indexes) == 1)
            )
        if form != "listed":
            return False
        if indexes[0] == 0 and 0 not in self._positions and ("," in found[form] or word != ""):
            return True  # an interval such as [0, 1], or rows[0]
        if found[form][0] in "SD" and indexes[0] not in self._positions and self.cues.is_quoted(found[0]):
            return True  # a source's own pointer to its supplement or exhibit
        is_code = found.start() == self._subscript_end or (
            word != "" and word.isascii() and self._is_subscript(word, found, indexes[0])
        )
        self._subscript_end = found.end() if is_code else -1
        return is_code

    def _is_subscript(self, word: str, found: re.Match[str], index: int) -> bool:
        """Whether a bracket that touches a word is code, as in argv[2]."""
        answer = self._answer
        if "_" in word.strip("_") or word in _ARRAYS or _SUBSCRIPTED.match(answer, found.end()):
            return True
        if not word[0].islower():
            return False
        is_known = index in self._positions
        goes_on = _MID_SENTENCE.match(answer, found.end()) is not None
        looks_like_code = len(word) == 1 or not word.islower()
        if self._spaces_its_markers and (looks_like_code or (goes_on and not is_known)):
            return True
        return (goes_on or not is_known) and self.cues.is_quoted(word + found[0])


def _nouns_before(answer: str, floor: int, digit: i64) -> list[int]:
    """Where the noun of "passage 2" or "source #2" starts."""
    end = digit - 2 if code_at(answer, digit - 1) == ord("#") else digit - 1
    if code_at(answer, end) != 32 or code_at(answer, end - 1) | 32 not in (ord("e"), ord("t"), ord("s")):
        return []
    before = answer[max(floor, end - len("documents")) : end].lower()
    return [end - len(noun) for noun in _PROSE_NOUNS if before.endswith(noun)]
