"""Finds runs of `key: value` lines, flat as in a form or nested as in YAML."""

import re
from typing import Final, final

from mypy_extensions import i64

from pincite.core.reading import text_lines
from pincite.core.reading.fields import TEXT, Columns, Line, RecordField, SourceRecord
from pincite.core.reading.text_lines import TextLines
from pincite.core.text.chars import code_at

_KEYED: Final = re.compile(
    r"""([-*•] )?[*"]{0,2}([^\W\d][^:.!?,;|*"]{0,44}+\.?)[*"]{0,2}:\*{0,2}(?:\s+|\Z)"""
)
_MAX_KEY: Final = 52
_MAX_KEY_WORDS: Final = 6
_MIN_LINES: Final = 3
_SHORT_VALUE: Final = 80
_MAX_DEPTH: Final = 16


@final
class _Indentation:
    """What a line that is indented further belongs to."""

    def __init__(self, indent: i64, key: RecordField | None, record: SourceRecord, line: Line | None) -> None:
        self.indent = indent
        self.key = key
        self.record = record
        self.line = line
        self.item = record  # the record that is being filled
        self.item_line: Line | None = None
        self.first_column: i64 = -1


def keyed_run(text: str, lines: TextLines, first: i64) -> list[re.Match[str]]:
    """The keys of the lines from this one on, for as long as each has one."""
    keys: list[re.Match[str]] = []
    for at in range(first, lines.count()):
        start, end = lines.starts[at], lines.ends[at]
        has_key = lines.has(at, text_lines.COLON) and text.find(":", start, min(end, start + _MAX_KEY)) > 0
        found = _KEYED.match(text, start, end) if has_key else None
        if found is None or found[2].count(" ") >= _MAX_KEY_WORDS:
            break
        keys.append(found)
    return keys


def is_data(text: str, keys: list[re.Match[str]]) -> bool:
    """A transcript and a list of definitions have keys too, but sentences for values."""
    short: i64 = 0
    for found in keys:
        is_sentence = code_at(text, found.endpos - 1) in (33, 46, 59, 63) and text.count(
            " ", found.end(), found.endpos
        )
        short += i64(found.endpos - found.end() <= _SHORT_VALUE and not is_sentence)
    is_whole = len(keys) > 1 and keys[0].pos == 0 and keys[-1].endpos >= len(text) - 2
    return (len(keys) >= _MIN_LINES or is_whole) and 2 * short > len(keys)


def keyed_lines(text: str, keys: list[re.Match[str]], columns: Columns) -> list[Line]:
    """A new record starts where the first key comes again."""
    levels = [_Indentation(-1, None, SourceRecord(None), None)]
    lines: list[Line] = []
    for found in keys:
        indent: i64 = found.start(2) - text.rfind("\n", max(0, found.pos - _SHORT_VALUE), found.pos)
        while len(levels) > 1 and levels[-1].indent >= indent:
            levels.pop()
        level = levels[-1]
        key = columns.key(text, found.start(2), found.end(2), level.key, level.item)
        if level.first_column < 0 or key.column == level.first_column:
            is_list = level.first_column >= 0 or found[1] is not None or level.key is None
            level.item = key.record = SourceRecord(level.record) if is_list else level.record
            level.first_column, level.item_line = key.column, None
        line = Line(found.pos, found.endpos, [key], level.item_line or level.line)
        level.item_line = level.item_line or line
        lines.append(line)
        if found.end() < found.endpos:
            line.fields.append(RecordField(TEXT, found.end(), found.endpos, key, level.item))
        elif len(levels) < _MAX_DEPTH:
            levels.append(_Indentation(indent, key, level.item, line))
    return lines
