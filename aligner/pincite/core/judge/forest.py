"""Small decision trees whose leaves add up to a correction of a claim's log-odds."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from pincite.core.base.indexes import NONE


@final
class Forest:
    """Built from the leaves up: each call returns the number of its node."""

    def __init__(self) -> None:
        self._roots = vec[i64]()
        self._inputs = vec[i64]()  # by node; NONE in a leaf
        self._values = vec[float]()  # a split's cut, or a leaf's value
        self._children = vec[i64]()  # two a node

    def add_leaf(self, value: float) -> i64:
        return self.add_split(NONE, value, NONE, NONE)

    def add_split(self, measurement: i64, cut: float, at_most: i64, above: i64) -> i64:
        self._inputs = append(self._inputs, measurement)
        self._values = append(self._values, cut)
        self._children = append(append(self._children, at_most), above)
        return len(self._inputs) - 1

    def add_tree(self, root: i64) -> None:
        self._roots = append(self._roots, root)

    def total(self, measurements: list[float]) -> float:
        given = vec[float](measurements)
        inputs, values, children = self._inputs, self._values, self._children
        total = 0.0
        for root in self._roots:
            node = root
            while inputs[node] != NONE:
                node = children[2 * node + i64(given[inputs[node]] > values[node])]
            total += values[node]
        return total
