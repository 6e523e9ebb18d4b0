"""A hash table of native integers, several times faster than a dict in compiled code."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

ABSENT: Final = -1


def spread(key: i64, mask: i64) -> i64:
    """A hash of the key. It is folded to 31 bits first, so that the product is the same compiled and interpreted."""
    return ((((key ^ (key >> 30)) & 0x7FFFFFFF) * 0x9E3779B1) >> 30) & mask


@final
class IntTable:
    """Maps positive keys to values that are not negative."""

    def __init__(self, expected: i64 = 8) -> None:
        size: i64 = 16
        while size < 4 * expected:
            size *= 2
        self._cells = vec[i64]([0] * (2 * size))  # key, value + 1, key, value + 1, ...
        self._mask: i64 = size - 1
        self._count: i64 = 0

    def get(self, key: i64) -> i64:
        """The value, or ABSENT."""
        return self._cells[self._cell(key) + 1] - 1

    def has(self, key: i64) -> bool:
        return self.get(key) != ABSENT

    def put(self, key: i64, value: i64) -> None:
        cell = self._cell(key)
        self._cells[cell + 1] = value + 1
        if self._cells[cell] == 0:
            self._cells[cell] = key
            self._count += 1
            if 3 * self._count > self._mask:
                self._grow()

    def _cell(self, key: i64) -> i64:
        place = spread(key, self._mask)
        held = self._cells[2 * place]
        while held != key and held != 0:
            place = (place + 1) & self._mask
            held = self._cells[2 * place]
        return 2 * place

    def _grow(self) -> None:
        old = self._cells
        self._cells = vec[i64]([0] * (2 * len(old)))
        self._mask = 2 * self._mask + 1
        self._count = 0
        for cell in range(0, len(old), 2):
            if old[cell]:
                self.put(old[cell], old[cell + 1] - 1)


def code_set(characters: str) -> IntTable:
    table = IntTable(len(characters))
    for character in characters:
        table.put(ord(character), 0)
    return table
