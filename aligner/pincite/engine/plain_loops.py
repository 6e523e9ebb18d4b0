"""Plain versions of the core's two hot loops: the `python` backend, and the oracle for the compiled one."""

from librt.vecs import vec
from mypy_extensions import i32, i64

from pincite.core.search.alignment import GAP, MISMATCH, UNPAIRED


def align(query: vec[i32], rewards: vec[i32], target: vec[i32]) -> tuple[int, vec[i64]]:
    """Smith-Waterman as in a textbook. Each cell remembers the cell that it came from."""
    score: dict[tuple[int, int], int] = {}
    origin: dict[tuple[int, int], tuple[int, int]] = {}
    for row, wanted in enumerate(query):
        for column, offered in enumerate(target):
            step = int(rewards[row]) if wanted == offered else MISMATCH
            moves = [((row - 1, column - 1), step), ((row - 1, column), GAP), ((row, column - 1), GAP)]
            before, change = max(moves, key=lambda move: score.get(move[0], 0) + move[1])
            if score.get(before, 0) + change > 0:
                score[row, column] = score.get(before, 0) + change
                origin[row, column] = before
    cell = max(score, key=score.__getitem__, default=(-1, -1))
    best = score.get(cell, 0)
    pairs = [UNPAIRED] * len(query)
    while cell in origin:
        row, column = cell
        cell = origin[cell]
        if cell == (row - 1, column - 1) and query[row] == target[column]:
            pairs[row] = column
    return best, vec[i64](pairs)


def top_k(scores: vec[i64], ties: vec[i64], k: int) -> vec[i64]:
    return vec[i64](sorted(range(len(scores)), key=lambda at: (-scores[at], ties[at], at))[:k])
