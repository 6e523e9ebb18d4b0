"""Small decision trees whose leaves add up to a correction of a claim's log-odds."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

_INPUT_BITS: Final = 8
_NODE_BITS: Final = 27


@final
class Forest:
    """Built from the leaves up: each call returns the number of its node."""

    def __init__(self) -> None:
        self._roots = vec[i64]()
        self._links = vec[i64]()  # by node: its measurement, then its two children. A leaf leads to itself.
        self._values = vec[float]()  # a split's cut, or a leaf's value
        self._heights = vec[i64]()
        self._depth: i64 = 0

    def add_leaf(self, value: float) -> i64:
        return self._add(0, value, len(self._links), len(self._links), 0)

    def add_split(self, measurement: i64, cut: float, at_most: i64, above: i64) -> i64:
        return self._add(
            measurement, cut, at_most, above, 1 + max(self._heights[at_most], self._heights[above])
        )

    def add_tree(self, root: i64) -> None:
        self._roots = append(self._roots, root)
        self._depth = max(self._depth, self._heights[root])

    def total(self, measurements: list[float]) -> float:
        return self.descend(vec[float](measurements))

    def descend(self, measurements: vec[float]) -> float:
        """All trees descend a level at a time, so that no step waits for the one before it."""
        links, values, nodes = self._links, self._values, self._roots[:]
        for _ in range(self._depth):
            for tree in range(len(nodes)):
                link = links[nodes[tree]]
                is_above = measurements[link & ((1 << _INPUT_BITS) - 1)] > values[nodes[tree]]
                nodes[tree] = (link >> (_INPUT_BITS + _NODE_BITS * i64(is_above))) & ((1 << _NODE_BITS) - 1)
        total = 0.0
        for leaf in nodes:
            total += values[leaf]
        return total

    def _add(self, measurement: i64, value: float, at_most: i64, above: i64, height: i64) -> i64:
        self._links = append(self._links, measurement | ((at_most | (above << _NODE_BITS)) << _INPUT_BITS))
        self._values = append(self._values, value)
        self._heights = append(self._heights, height)
        return len(self._links) - 1
