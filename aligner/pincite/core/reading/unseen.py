"""Blanks what a source has on its page without saying it: struck-out words, unticked items, and page furniture."""

import re
from typing import Final

from mypy_extensions import i64

from pincite.core.base.word_search import WordSearch
from pincite.core.text.chars import code_at, digit_value, skip_blanks

# Each pattern is tried only on a text that has its sign.
_UNSAID: Final = [
    ("~~", re.compile(r"~~(?=\S)(?:[^~\n]|\n(?!\n)){1,2000}+~~")),
    ("</", re.compile(r"<(del|s|strike)\b[^<>]{0,200}+>.{1,2000}?</\1>", re.I | re.S)),
    ("[ ]", re.compile(r"\[ \] (?=[^\s|])(?:(?!\[[xX]\])[^\n|]){1,2000}+")),
    ("☐", re.compile(r"☐ ?(?=[^\s|])[^\n|☒☑]{1,2000}+")),
    ("[x]", re.compile(r"\[x\](?<!\w...)(?= \w)")),
    # Of a link, only its words are said.
    ("](", re.compile(r"\[(?=[^\[\]\n]{1,300}+\]\([^\s()]{0,8}[/#])")),
    ("](", re.compile(r"\]\((?=[^\s()]{0,8}[/#])(?:[^()\s]|\([^()\s]{0,200}+\)){1,2000}+\)")),
    # A subtitle's number and times
    (" --> ", re.compile(r"(?:\r?\n){1,3}(?:\d{1,6}\r?\n)?[\d:.,]{7,13} --> [\d:.,]{7,13}[^\n]{0,100}+\n")),
    # A running footer or header in the middle of a sentence
    (
        "\f",
        re.compile(
            r"(?<=[a-z,])[ \r]{0,9}\n\s{0,9}(?:[^\n\f]{0,100}\d[^\n\f]{0,40}\s{0,9})?\f\s{0,9}"
            r"(?:[A-Z\d][^\n\f]{0,100}\n\s{0,9})?(?=[a-z])"
        ),
    ),
]
_SEARCHES: Final = [(WordSearch(sign), pattern) for sign, pattern in _UNSAID]
_LINE_NUMBER: Final = re.compile(r"\n {0,3}(\d{1,3})(?: {2,}|\t)(?=(\S)|\s)")
_MIN_NUMBERED_LINES: Final = 3


def as_seen(text: str) -> str:
    """Spaces take the place of what is blanked, so offsets stay."""
    for sign, pattern in _SEARCHES:
        if sign.is_in(text):
            text = pattern.sub(_blanks, text)
    if _lines_with_numbers(text) < _MIN_NUMBERED_LINES:
        return text
    return _without_line_numbers("\n" + text, list(_LINE_NUMBER.finditer("\n" + text)))[1:]


def _lines_with_numbers(text: str) -> i64:
    """Those that open with digits, which white space other than a single blank follows."""
    count = start = i64(0)
    while start >= 0:
        first = end = skip_blanks(text, start, len(text))
        while digit_value(code_at(text, end)) >= 0:
            end += 1
        count += end > first and (
            code_at(text, end) == 9 or code_at(text, end) == code_at(text, end + 1) == 32
        )
        start = text.find("\n", max(end, start + 1))
    return count


def _blanks(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _without_line_numbers(text: str, numbers: list[re.Match[str]]) -> str:
    """Numbers in a margin count every line, so some of their lines start in mid-sentence, as a list's do not."""
    runs: list[list[re.Match[str]]] = []
    for found in numbers:
        last = runs[-1][-1] if runs else None
        if (
            last is not None
            and int(found[1]) == int(last[1]) + 1
            and text.count("\n", last.end(), found.start()) < 2
        ):
            runs[-1].append(found)
        else:
            runs.append([found])
    pieces: list[str] = []
    done = 0
    for run in runs:
        is_prose = any((each[2] or "").islower() for each in run[1:]) and not _has_columns(text, run)
        for found in run if len(run) >= _MIN_NUMBERED_LINES and is_prose else []:
            pieces += [text[done : found.start(1)], " " * len(found[1])]
            done = found.end(1)
    return "".join([*pieces, text[done:]])


def _has_columns(text: str, run: list[re.Match[str]]) -> bool:
    line = text[run[0].end() : run[1].start()].strip()
    return "\t" in line or "   " in line or len(line.split()) < _MIN_NUMBERED_LINES
