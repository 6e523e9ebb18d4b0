"""Reads through entities, tags, LaTeX and JSON's escapes, and keeps the way back to the text as written."""

import html
import re
from typing import Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i32, i64

from pincite.core.base.byte_search import ByteSearch
from pincite.core.base.indexes import count_below

_MAY_OPEN: Final = ByteSearch("&<\\$")
_ENTITY: Final = re.compile(r"&(?:amp;)?(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,8});")
_INLINE: Final = "a|abbr|b|code|del|em|font|i|ins|mark|s|small|span|strong|sub|u"
_BLOCK: Final = (
    "article|blockquote|body|caption|dd|div|dl|dt|figcaption|figure|footer|h[1-6]|head|header|hr|html|li|main|nav"
    "|ol|p|pre|section|table|tbody|tfoot|thead|title|tr|ul"
)
_SPACING: Final = "col|colgroup|img|sup|td|th"
TAG_NAMES: Final = f"{_INLINE}|{_BLOCK}|br|{_SPACING}"
_TAG: Final = re.compile(
    rf"</?(?:({_INLINE})|({_BLOCK})|(br)|{_SPACING})(?:\s+[\w:-]+=[^<>]{{0,400}}+)?\s?/?>",
    re.I,
)
_UNICODE: Final = re.compile(r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}")
_ESCAPES: Final = {"n": "\n", "r": " ", "t": "\t", '"': '"', "'": "'", "/": "/", "\\": "\\"}
# Dollar signs enclose a formula only if it has a command, a brace or spaced digits, and no two words in a row.
_FORMULA: Final = re.compile(
    r"\$\$([^$]{1,300}+)\$\$|\\\((.{1,300}?)\\\)|\\\[(.{1,300}?)\\\]"
    r"|\$((?:\\\$|[^$\n]){1,200}+)\$(?![0-9])"
)
_LONGEST_FORMULA: Final = 410  # as the pattern has it, with each dollar sign inside escaped
_IS_MATH: Final = re.compile(r"[\\{^]|\A ?[-+<>=]? ?[0-9][0-9 .,]*\Z")
_HAS_PROSE: Final = re.compile(r"(?<![\\{a-z])[a-z]{2,} [a-z]{2,} (?![^{]*\})")
_NOTATION: Final = re.compile(
    r"\^ ?\{? ?\\circ ?\}?|\\[a-zA-Z]+ ?|\\.|\{,\}|[{}~]|(?<=[0-9]) (?=[0-9]|[.,] [0-9])|(?<=[0-9] [.,]) (?=[0-9])"
)
_COMMANDS: Final = {
    **dict.fromkeys(["le", "leq", "leqslant"], "≤"),
    **dict.fromkeys(["ge", "geq", "geqslant"], "≥"),
    **dict.fromkeys(["approx", "sim"], " about "),
    **dict.fromkeys(["quad", "qquad", "cdot", "pm", ",", ";", ":", " ", "\\"], " "),
    **{sign: sign for sign in "%$&#_"},
    **{"times": "×", "lt": "<", "gt": ">", "mu": "μ", "euro": "€", "pounds": "£", "degree": "°", "S": "§"},
    **{"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "sigma": "σ", "lambda": "λ", "pi": "π"},
}


@final
class Plain:
    """Part of a text as a reader sees it. Its character `n` was written at `starts[n]:ends[n]`."""

    def __init__(self, written: str, start: i64) -> None:
        self.text = ""
        self.starts = vec[i32]()
        self.ends = vec[i32]()
        self._written = written
        self._done = start
        self._parts: list[str] = []

    def replace(self, start: i64, end: i64, meaning: str) -> None:
        self._copy(start)
        self._parts.append(meaning)
        for _ in range(len(meaning)):
            self.starts, self.ends = append(self.starts, i32(start)), append(self.ends, i32(end))
        self._done = end

    def range_of(self, start: i64, end: i64) -> tuple[i64, i64]:
        """Where a range of the plain text was written."""
        low = i64(self.starts[start]) if start < len(self.starts) else i64(self.ends[start - 1])
        return low, (i64(self.ends[end - 1]) if end > start else low)

    def position_of(self, written: i64) -> i64:
        return count_below(self.starts, written)

    def finish(self, end: i64) -> "Plain":
        self._copy(end)
        self.text = "".join(self._parts)
        return self

    def _copy(self, end: i64) -> None:
        self._parts.append(self._written[self._done : end])
        length = max(0, end - self._done)
        starts, ends = vec[i32]([0] * length), vec[i32]([0] * length)
        for at in range(len(starts)):
            starts[at], ends[at] = i32(self._done + at), i32(self._done + at + 1)
        self.starts, self.ends = extend(self.starts, starts), extend(self.ends, ends)


def read_markup(text: str, narrow: bytes, start: i64, end: i64, is_escaped: bool) -> Plain | None:
    """None if the range has no markup. `is_escaped` says that it is the inside of a JSON string."""
    at = _MAY_OPEN.next_in(narrow, start, end)
    if at >= end:
        return None
    plain = Plain(text, start)
    has_markup = False
    while at < end:
        after = _read_one(text, at, end, is_escaped, plain)
        has_markup = has_markup or after > at
        at = _MAY_OPEN.next_in(narrow, max(after, at + 1), end)
    return plain.finish(end) if has_markup else None


def unescape(text: str, start: i64, end: i64) -> Plain:
    """The inside of a JSON string, with any other markup left as it is."""
    plain = Plain(text, start)
    at: i64 = text.find("\\", start, end)
    while at >= 0:
        at = text.find("\\", max(at + 1, _read_escape(text, at, end, True, plain)), end)
    return plain.finish(end)


def _read_one(text: str, at: i64, end: i64, is_escaped: bool, plain: Plain) -> i64:
    """Replace the markup that opens here, and return its end; `at` if there is none."""
    opening = text[at]
    if opening == "&":
        found = _ENTITY.match(text, at, end)
        meaning = "" if found is None else html.unescape(html.unescape(found[0]))
        if found is None or len(meaning) > 2:
            return at
    elif opening == "<":
        found = _TAG.match(text, at, end)
        if found is None:
            return at
        meaning = "" if found[1] else "\n\n" if found[2] else "\n" if found[3] else " "
        meaning = "^" if found[0] == "<sup>" else meaning
    else:
        after = _read_escape(text, at, end, is_escaped, plain) if opening == "\\" else at
        return after if after > at or is_escaped else _read_formula(text, at, end, plain)
    plain.replace(at, found.end(), meaning)
    return found.end()


def _read_escape(text: str, at: i64, end: i64, is_escaped: bool, plain: Plain) -> i64:
    found = _UNICODE.match(text, at, end)
    if found is not None:
        plain.replace(
            at, found.end(), bytes.fromhex(found[0].replace("\\u", "")).decode("utf-16-be", "replace")
        )
        return found.end()
    letter = text[at + 1 : min(at + 2, end)]
    meaning = _ESCAPES.get(letter) if is_escaped else letter if letter in ("%", "$", "&", "_") else None
    if meaning is None:
        return at
    plain.replace(at, at + 2, meaning)
    return at + 2


def _read_formula(text: str, at: i64, end: i64, plain: Plain) -> i64:
    is_lone_dollar = text[at] == "$" and text.find("$", at + 1, min(end, at + _LONGEST_FORMULA)) < 0
    found = None if is_lone_dollar else _FORMULA.match(text, at, end)
    if found is None:
        return at
    group = found.lastindex or 0
    if group == 4 and (_IS_MATH.search(found[4]) is None or _HAS_PROSE.search(found[4]) is not None):
        return at
    plain.replace(at, found.start(group), "")
    for mark in _NOTATION.finditer(text, found.start(group), found.end(group)):
        plain.replace(mark.start(), mark.end(), _meaning_of(mark[0]))
    plain.replace(found.end(group), found.end(), "")
    return found.end()


def _meaning_of(notation: str) -> str:
    if notation[0] == "\\":
        return _COMMANDS.get(notation[1:].rstrip() or " ", "")
    return "°" if notation[0] == "^" else "," if notation == "{,}" else " " if notation == "~" else ""
