"""Finds a page's paragraphs, and the tables that only their alignment shows."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise, takewhile
from typing import NamedTuple

from pincite.chunking.notation import BOXES, in_plain_forms
from pincite.chunking.pdf.lines import MOST_WRAPPED_LINES, on_one_line
from pincite.chunking.pdf.marks import Word
from pincite.chunking.tables import AMOUNT, Row, TableCell

#: The lines of one cell, or a line of prose.
Stack = list[Word]
Span = tuple[float, float]

_ITEM_MARK = re.compile(
    rf"[^\w\s]|\(?(?:\d{{1,3}}|[a-zA-Z]|[ivxIVX]{{2,5}})[.)]|\d{{1,3}}(?:\.\d{{1,3}})+\.?|o|[{BOXES}]"
)
_WIDEST_LEADING = 1.7
_DOUBLE_SPACING = 2.7
_WIDEST_ROW_GAP = 4


class TextBlock(NamedTuple):
    """Prose or a table, and when it was drawn."""

    order: float
    content: str | list[Row]


def cell_of(lines: Stack) -> TableCell:
    text = re.sub(r"(?<=\w-)\n|\u00ad\n", "", "\n".join(line.text for line in lines)).replace("\n", " ")
    return TableCell(in_plain_forms(text), all(line.is_bold for line in lines))


def blocks(found: list[Word]) -> Iterator[TextBlock]:
    rows, at = _rows(_with_marks_joined(found)), 0
    above: Word | None = None
    while at < len(rows):
        order = rows[at][0][0].order
        if table := _table_at(rows, at):
            yield TextBlock(order, table)
            at, above = at + len(table), None
            continue
        text = ""
        lines = [line for stack in rows[at] for line in stack]
        if len(lines) == len(rows[at]):  # They all stand side by side.
            lines = [replace(lines[0], text="  ".join(line.text for line in lines))]
        for line in lines:
            text, above = text + _gap(above, line) + line.text, line
        yield TextBlock(order, text)
        at += 1


def _gap(above: Word | None, line: Word) -> str:
    """A blank line parts paragraphs. A sentence runs on in double spacing, and into the next column."""
    if above is None or abs(line.size - above.size) > line.size / 8:
        return "\n\n"
    drop, runs_on = (line.y - above.y) / line.size, line.text[0].islower() or above.text[-1].islower()
    if drop < 0:
        return "\n" if line.text[0].islower() else "\n\n"
    return "\n" if drop <= (_DOUBLE_SPACING if runs_on and not above.is_bold else _WIDEST_LEADING) else "\n\n"


def _with_marks_joined(found: list[Word]) -> list[Word]:
    """An item's bullet, box or number stands apart from its words, and so does a currency sign from its figure."""
    joined: list[Word] = []
    for phrase in found:
        follows = joined and on_one_line(joined[-1], phrase) and joined[-1].left < phrase.left
        mark = joined[-1] if follows else None
        opens_line = mark and (len(joined) == 1 or not on_one_line(joined[-2], mark))
        if mark and mark.text in "$€£¥" and AMOUNT.fullmatch(phrase.text):
            joined[-1] = replace(phrase, text=mark.text + phrase.text)
        elif mark and phrase.text in (")", "%") and mark.text[-1].isdigit():
            joined[-1] = replace(mark, text=mark.text + phrase.text)
        elif mark and opens_line and _ITEM_MARK.fullmatch(mark.text) and not AMOUNT.fullmatch(phrase.text):
            joined[-1] = replace(phrase, text=f"{mark.text} {phrase.text}", left=mark.left)
        else:
            joined.append(phrase)
    return joined


def _rows(found: list[Word]) -> list[list[Stack]]:
    """A row's cells are drawn in turn, each with all its lines, so a step up and to the right starts a cell."""
    rows: list[list[Stack]] = []
    for phrase in found:
        beside = list(takewhile(partial(_is_left_of, phrase), rows[: -MOST_WRAPPED_LINES - 2 : -1]))[::-1]
        if len(beside) == 1 and len(beside[0]) > 1:
            rows[-1].append([phrase])
        elif 0 < len(beside) <= MOST_WRAPPED_LINES and all(len(row) == 1 for row in beside):
            first = [line for row in beside for line in row[0]]
            del rows[-len(beside) :]
            while rows and len(rows[-1]) == 1 and _leads_into(rows[-1][0][0], first[0], phrase):
                first[:0] = rows.pop()[0]
            rows.append([first, [phrase]])
        elif rows and len(rows[-1]) > 1 and _wraps(rows[-1], phrase):
            rows[-1][-1].append(phrase)
        else:
            rows.append([[phrase]])
    return rows


def _is_left_of(phrase: Word, row: list[Stack]) -> bool:
    below = phrase.y - max(stack[-1].y for stack in row)
    return -MOST_WRAPPED_LINES * 1.5 < below / phrase.size < 0.75 and _span(row[-1])[1] <= phrase.left


def _leads_into(above: Word, line: Word, beside: Word) -> bool:
    """A wrapped cell may begin higher than its neighbour."""
    is_near = 0 < line.y - above.y <= _WIDEST_LEADING * line.size and above.right <= beside.left
    return is_near and line.text[0].islower() and not above.text.endswith((".", ":"))


def _wraps(row: list[Stack], phrase: Word) -> bool:
    last = row[-1][-1]
    is_below = 0 < phrase.y - last.y <= _WIDEST_LEADING * phrase.size and phrase.left < last.right
    is_new_figure = AMOUNT.fullmatch(last.text) and len(row[-1]) >= len(row[0])
    return is_below and phrase.left > max(line.right for line in row[-2]) and not is_new_figure


def _table_at(rows: list[list[Stack]], start: int) -> list[Row] | None:
    """The most rows from here on whose cells fall into columns. A lone short line among them names a section."""
    taken, columns = start + 1, list(map(_span, rows[start]))
    for at in range(taken, len(rows) if len(columns) > 1 else 0):
        row, first = rows[at], rows[at][0][0]
        if not -1 < (first.y - max(stack[-1].y for stack in rows[at - 1])) / first.size < _WIDEST_ROW_GAP:
            break
        if len(row) == 1:
            if at > taken or first.right > columns[1][0] or first.text.endswith("."):
                break
            continue
        is_header = all(stack[0].is_bold and not AMOUNT.fullmatch(stack[0].text) for stack in row)
        widened = _widened(columns, list(map(_span, row)), at - start <= 2, at > taken)
        has_figure = any(AMOUNT.fullmatch(stack[0].text) for stack in row)
        if widened is None or (at > taken and (is_header or not (has_figure or len(row) == len(columns)))):
            break
        taken, columns = at + 1, widened
    if taken - start < 2 or (taken - start == len(columns) == 2 and not rows[start][1][0].is_bold):
        return None
    return [_placed(row, columns, at == 0) for at, row in enumerate(rows[start:taken])]


def _widened(
    columns: list[Span], cells: list[Span], under_header: bool, after_line: bool
) -> list[Span] | None:
    """The columns with one more row in them, or None if it does not fit."""
    if len(cells) == len(columns):
        both = [
            (min(one[0], other[0]), max(one[1], other[1])) for one, other in zip(cells, columns, strict=True)
        ]
        return both if all(one[1] <= other[0] for one, other in pairwise(both)) else None
    few, many = sorted((cells, columns), key=len)
    has_bridge = any(sum(_distance(one, other) < 0 for other in many) > 1 for one in few)
    if many is columns and any(sum(_distance(one, other) < 0 for one in few) > 1 for other in many):
        return None
    may_bridge = under_header if many is cells else not after_line
    return many if may_bridge or not has_bridge else None


def _placed(row: list[Stack], columns: list[Span], is_first: bool) -> Row:
    """Each cell goes to the columns that it overlaps, or else to the nearest."""
    cells = {cell_of(stack): _span(stack) for stack in row}
    placed = [TableCell() for _ in columns]
    for cell, span in cells.items():
        distances = [_distance(span, column) for column in columns]
        for at in (at for at, distance in enumerate(distances) if distance < 0 or distance == min(distances)):
            placed[at] = (
                TableCell(f"{placed[at].text} {cell.text}", cell.is_heading) if placed[at].text else cell
            )
    groups = {cell: span for cell, span in cells.items() if cell is not placed[0]}
    if (
        is_first
        and 0 < 2 * len(groups) < len(columns)
        and not any(AMOUNT.fullmatch(cell.text) for cell in cells)
    ):
        # Each of these headings stands for a group of columns, from its left edge or about its middle.
        is_flush = all(any(abs(span[0] - column[0]) < 1 for column in columns) for span in groups.values())
        for at, column in enumerate(columns[1:], 1):
            near = [cell for cell, span in groups.items() if not is_flush or span[0] < column[1]]
            near.sort(key=lambda cell: -groups[cell][0] if is_flush else abs(sum(groups[cell]) - sum(column)))
            placed[at] = next(iter(near), placed[at])
    return placed


def _distance(one: Span, other: Span) -> float:
    return max(one[0] - other[1], other[0] - one[1])


def _span(stack: Stack) -> Span:
    return min(line.left for line in stack), max(line.right for line in stack)
