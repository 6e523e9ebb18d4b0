"""A hash table of native integers, several times faster than a dict in compiled code."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u8

from pincite.core.base import bits

ABSENT: Final = -1


def spread(key: i64, mask: i64) -> i64:
    """A hash of the key. It is folded to 31 bits first, so that the product is the same compiled and interpreted."""
    return ((((key ^ (key >> 30)) & 0x7FFFFFFF) * 0x9E3779B1) >> 30) & mask


def value_in(cells: vec[i64], key: i64) -> i64:
    """`IntTable.get`, for a loop in which many keys are present. Hit and miss take the same branches."""
    return cells[_cell(cells, key) + 1] - 1


def _cell(cells: vec[i64], key: i64) -> i64:
    """The first that holds the key or is empty."""
    mask = len(cells) - 2
    cell = spread(key, mask)
    while min(cells[cell] ^ key, cells[cell]) != 0:
        cell = (cell + 2) & mask
    return cell


@final
class IntTable:
    """Maps positive keys to values that are not negative."""

    def __init__(self, expected: i64 = 8) -> None:
        size: i64 = 16
        while size < 4 * expected:
            size *= 2
        self.cells = vec[i64]([0] * (2 * size))  # key, value + 1, key, value + 1, ...
        # A bit for each key's hash. Most lookups miss, and this is small enough to stay in the processor's cache.
        self._marks = vec[u8]([0] * (2 * size))
        self._last_mark = 8 * len(self._marks) - 1
        self._count: i64 = 0

    def get(self, key: i64) -> i64:
        """The value, or ABSENT."""
        hashed = spread(key, self._last_mark)
        byte = hashed >> 3
        if (i64(self._marks[byte]) >> (hashed & 7)) & 1 == 0:
            return ABSENT
        return value_in(self.cells, key)

    def has(self, key: i64) -> bool:
        return self.get(key) != ABSENT

    def put(self, key: i64, value: i64) -> None:
        cell = _cell(self.cells, key)
        self.cells[cell + 1] = value + 1
        if self.cells[cell] == 0:
            self.cells[cell] = key
            hashed = spread(key, self._last_mark)
            self._marks[hashed >> 3] |= u8(bits.bit(hashed & 7))
            self._count += 1
            if 6 * self._count >= len(self.cells):
                self._grow()

    def _grow(self) -> None:
        old = self.cells
        self.cells = vec[i64]([0] * (2 * len(old)))
        self._marks = vec[u8]([0] * len(self.cells))
        self._last_mark = 8 * len(self._marks) - 1
        self._count = 0
        for cell in range(0, len(old), 2):
            if old[cell]:
                self.put(old[cell], old[cell + 1] - 1)


def key_set(keys: list[int]) -> IntTable:
    table = IntTable(len(keys))
    for key in keys:
        table.put(key, 0)
    return table


def code_set(characters: str) -> IntTable:
    return key_set([ord(character) for character in characters])
