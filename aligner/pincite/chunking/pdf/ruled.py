"""Tables whose cells are drawn."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from pincite.chunking.pdf.layout import cell_of
from pincite.chunking.pdf.lines import phrases
from pincite.chunking.pdf.marks import Area, Word
from pincite.chunking.tables import AMOUNT, Row, TableCell

_SLACK = 3.0  # points
_MOST_RULES = 500
_MOST_LINES_IN_CELL = 25


class _Rule(NamedTuple):
    """A line at one height or one distance from the left, and how far it reaches."""

    at: float
    start: float
    end: float

    def reaches(self, place: float) -> bool:
        return self.start - _SLACK <= place <= self.end + _SLACK


def ruled_tables(words: list[Word], rules: list[Area]) -> Iterator[tuple[list[Row], list[Word]]]:
    """Each table, with the words that stand in it."""
    across = _joined([_Rule(rule.top, rule.left, rule.right) for rule in rules if rule.width > rule.height])
    down = _joined([_Rule(rule.left, rule.top, rule.bottom) for rule in rules if rule.width <= rule.height])
    if len(across) + len(down) > _MOST_RULES:
        return  # A drawing.
    for rows, columns in _grids(across, down):
        # By how far the rules reach, since a table's outer border may be missing.
        xs, ys = ([place for rule in each for place in (rule.start, rule.end)] for each in (rows, columns))
        area = Area(min(xs), min(ys), max(xs), max(ys))
        inside = [word for word in words if area.holds(word)]
        if table := _table(inside, rows, columns):
            words = [word for word in words if not area.holds(word)]
            yield table, inside


def _joined(pieces: list[_Rule]) -> list[_Rule]:
    """Borders are drawn cell by cell, and at times doubled."""
    snapped: list[_Rule] = []
    for piece in sorted(pieces):
        snapped.append(
            piece._replace(at=snapped[-1].at) if snapped and piece.at - snapped[-1].at <= _SLACK else piece
        )
    rules: list[_Rule] = []
    for piece in sorted(snapped):
        if rules and rules[-1].at == piece.at and rules[-1].reaches(piece.start):
            rules[-1] = rules[-1]._replace(end=max(piece.end, rules[-1].end))
        else:
            rules.append(piece)
    return [rule for rule in rules if rule.end - rule.start > 2 * _SLACK]


def _grids(across: list[_Rule], down: list[_Rule]) -> list[tuple[list[_Rule], list[_Rule]]]:
    """Each set of rules that cross one another."""
    grids: list[tuple[list[_Rule], set[_Rule]]] = []
    for rule in across:
        rows, columns = [rule], {each for each in down if each.reaches(rule.at) and rule.reaches(each.at)}
        for grid in [grid for grid in grids if grid[1] & columns]:
            grids.remove(grid)
            rows, columns = rows + grid[0], columns | grid[1]
        grids += [(rows, columns)] if columns else []
    return [(rows, list(columns)) for rows, columns in grids]


def _table(words: list[Word], rows: list[_Rule], columns: list[_Rule]) -> list[Row] | None:
    """None for a frame or a chart, and where the rules do not part every row. The words then tell more."""
    ys, xs = (sorted({rule.at for rule in rules}) for rules in (rows, columns))

    def place(word: Word) -> tuple[range, range]:
        x, y = word.middle, word.y - word.size / 3
        return _between(rows, ys, y, x), _between(columns, xs, x, y)

    held: dict[tuple[range, range], list[Word]] = {}
    for word in words:
        held.setdefault(place(word), []).append(word)
    grid = [[TableCell() for _ in range(len(xs) + 1)] for _ in range(len(ys) + 1)]
    for (down, across), inner in held.items():
        lines = phrases(inner)
        if len(lines) > _MOST_LINES_IN_CELL or _holds_rows(lines):
            return None
        cell = cell_of(lines)
        for y in down:
            grid[y][across.start : across.stop] = [cell] * len(across)
    has_both = all(len({places[side].start for places in held}) > 1 for side in (0, 1))
    used = [at for at in range(len(xs) + 1) if any(row[at].text for row in grid)]
    return [[row[at] for at in used] for row in grid if any(cell.text for cell in row)] if has_both else None


def _between(rules: list[_Rule], places: list[float], at: float, along: float) -> range:
    """The strips between the nearest rules on either side that reach this far. Strip n ends at `places[n]`."""
    near = [bisect_left(places, rule.at) for rule in rules if rule.start <= along <= rule.end]
    own = bisect_left(places, at)
    first = max((each + 1 for each in near if each < own), default=0)
    return range(first, min((each for each in near if each >= own), default=len(places)) + 1)


def _holds_rows(lines: list[Word]) -> bool:
    return len({round(line.y) for line in lines if AMOUNT.fullmatch(line.text)}) > 1
