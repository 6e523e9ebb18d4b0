"""Lays out a source for reading: JSON indented, tables as tables, and the rest as it was written."""

import json
import re
from collections.abc import Iterator, Sequence
from html import unescape
from itertools import groupby
from typing import Final, NamedTuple

from pincite.rendering.runs import Content, Node, TracedRun
from pincite.rendering.text import LINE_BREAK_TAG

Window = tuple[int, int]

_GAP: Final = Node("span", "pc-gap", [" … "])
_DEEPEST_INDENT: Final = 12
_JSON_TOKEN: Final = re.compile(
    r'(?P<string>"(?:[^"\\]|\\.)*+")(?P<key>(?=\s*+:))?|[^\s,:\[\]{}]+|\[\]|\{\}|\S'
)
_JSON_ESCAPE: Final = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")
_LINE: Final = re.compile(r"[^\n]+\n?|\n")
_RULE: Final = re.compile(r"[\s|+:=]*+-[-\s|+:=]*+")
_PIPE: Final = re.compile(r"(?<!\\)\|")
_TAB: Final = re.compile("\t")
_TABLE_TAG: Final = re.compile(r"<(/?)(table|tr|td|th|caption)\b([^<>]*+)>", re.IGNORECASE)
_SPAN: Final = re.compile(r"\b(colspan|rowspan)\s*=\s*[\"']?(\d{1,2})\b", re.IGNORECASE)
_HTML_SYNTAX: Final = re.compile(r"</?[a-zA-Z][^<>]*+>|&#?\w{1,8};")


class _RecordLine(NamedTuple):
    """A row of a table or a line of JSON, which is shown whole or not at all."""

    start: int
    end: int
    node: Node


class _RecordBlock(NamedTuple):
    start: int
    end: int
    tag: str
    lines: list[_RecordLine]


def lay_out(text: str, windows: Sequence[Window]) -> Content:
    """The parts of the text that lie in the windows, which are in order and apart."""
    content: list[Node | TracedRun] = []
    cursor = 0
    for block in _json(text) or _html_tables(text) or _text_tables(text):
        content += _verbatim(text, cursor, block.start, windows)
        content += _shown(block, windows)
        cursor = block.end
    content += _verbatim(text, cursor, len(text), windows)
    return [
        part for at, part in enumerate(content) if part is not _GAP or not at or content[at - 1] is not _GAP
    ]


def _verbatim(text: str, start: int, end: int, windows: Sequence[Window]) -> Iterator[Node | TracedRun]:
    if text[start:end].isspace():
        return
    for low, high in windows:
        low, high = max(low, start), min(high, end)
        if low < high:
            yield from [_GAP] if low > start else []
            yield TracedRun(text[low:high], low, high)
            start = high
    yield from [_GAP] if start < end else []


def _shown(block: _RecordBlock, windows: Sequence[Window]) -> list[Node]:
    """A table keeps its first row, without which the others cannot be read."""
    wanted = [any(low < line.end and line.start < high for low, high in windows) for line in block.lines]
    if not any(wanted):
        return [_GAP]
    wanted[0] = True
    is_table = block.tag == "table"
    gap = Node("tr", "", [Node("td", "", [_GAP])]) if is_table else Node("span", "pc-line", [_GAP])
    shown = Node(block.tag, "" if is_table else "pc-json")
    for is_wanted, lines in groupby(zip(wanted, block.lines, strict=True), lambda pair: pair[0]):
        shown.children += [line.node for _, line in lines] if is_wanted else [gap]
    return [shown]


def _json(text: str) -> list[_RecordBlock]:
    try:
        if not isinstance(json.loads(text), dict | list):
            return []
    except (ValueError, RecursionError):
        return []
    lines: list[_RecordLine] = []
    depth, previous = 0, ","
    for token in _JSON_TOKEN.finditer(text):
        closes = token[0] in ("}", "]")
        depth -= closes
        if closes or previous in ("{", "[", ","):
            lines.append(
                _RecordLine(token.start(), 0, Node("span", "pc-line", ["  " * min(depth, _DEEPEST_INDENT)]))
            )
        runs = _decoded(text, *token.span(), _JSON_ESCAPE)
        shown = lines[-1].node.children
        shown += [Node("span", "pc-key", [*runs])] if token["key"] is not None else runs
        shown += [" "] if token[0] == ":" else []
        lines[-1] = lines[-1]._replace(end=token.end())
        depth += token[0] in ("{", "[")
        previous = token[0]
    return [_RecordBlock(0, len(text), "div", lines)]


def _decoded(text: str, start: int, end: int, syntax: re.Pattern[str]) -> list[TracedRun]:
    """The range, with JSON's escapes or HTML's entities as their characters, and a space for a tag."""
    runs = []
    for found in syntax.finditer(text, start, end):
        runs.append(TracedRun(text[start : found.start()], start, found.start()))
        runs.append(TracedRun(_meaning(found[0]), *found.span()))
        start = found.end()
    return [run for run in (*runs, TracedRun(text[start:end], start, end)) if run.text]


def _meaning(syntax: str) -> str:
    if syntax.startswith("\\"):
        return str(json.loads(f'"{syntax}"'))
    return unescape(syntax) if syntax.startswith("&") else " "


def _html_tables(text: str) -> list[_RecordBlock]:
    """Only a table's own tags are read; whatever else the text holds stays text."""
    blocks: list[_RecordBlock] = []
    tags = list(_TABLE_TAG.finditer(text))
    rows: list[_RecordLine] | None = None
    start = 0
    for number, tag in enumerate(tags):
        end = tags[number + 1].start() if number + 1 < len(tags) else len(text)
        name = tag[1] + tag[2].lower()
        if name == "table":
            rows, start = [], tag.start()
        elif rows is not None and name == "/table":
            blocks += [_RecordBlock(start, tag.end(), "table", rows)] if rows else []
            rows = None
        elif rows is not None:
            if name in ("tr", "caption") or not rows:
                rows.append(_RecordLine(tag.start(), end, Node("caption" if name == "caption" else "tr")))
            runs = _decoded(text, tag.end(), end, _HTML_SYNTAX)
            if name == "caption":
                rows[-1].node.children += runs
            elif name in ("td", "th") or any(run.text.strip() for run in runs):
                spans: dict[str, str | int] = {key.lower(): size for key, size in _SPAN.findall(tag[3])}
                rows[-1].node.children.append(Node("th" if name == "th" else "td", "", [*runs], spans))
            rows[-1] = rows[-1]._replace(end=end)
    return blocks


def _text_tables(text: str) -> Iterator[_RecordBlock]:
    """Two or more lines in a row whose cells are parted by bars or by tabs."""
    if "|" not in text and "\t" not in text:
        return
    for separator, group in groupby(_LINE.finditer(text), lambda line: _separator_of(line[0])):
        lines = list(group)
        rows = [line for line in lines if not _RULE.fullmatch(line[0])]
        if separator and len(rows) > 1:
            shown = [_row(text, line, separator, "td" if at else "th") for at, line in enumerate(rows)]
            yield _RecordBlock(lines[0].start(), lines[-1].end(), "table", shown)


def _separator_of(line: str) -> re.Pattern[str] | None:
    if "|" in line or ("+" in line and _RULE.fullmatch(line)):
        return _PIPE
    return _TAB if "\t" in line.strip() else None


def _row(text: str, line: re.Match[str], separator: re.Pattern[str], tag: str) -> _RecordLine:
    cuts = [found.start() for found in separator.finditer(text, *line.span())]
    edges = zip([line.start(), *(cut + 1 for cut in cuts)], [*cuts, line.end()], strict=True)
    cells = [_trimmed(text, start, end) for start, end in edges]
    if separator is _PIPE and len(cells) > 2 and not cells[0].text and not cells[-1].text:
        cells = cells[1:-1]
    shown = (Node(tag, "", [*_decoded(text, cell.start, cell.end, LINE_BREAK_TAG)]) for cell in cells)
    return _RecordLine(*line.span(), Node("tr", "", [*shown]))


def _trimmed(text: str, start: int, end: int) -> TracedRun:
    cell = text[start:end]
    start += len(cell) - len(cell.lstrip())
    return TracedRun(cell.strip(), start, start + len(cell.strip()))
