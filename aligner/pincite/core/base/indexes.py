"""Native integers cannot be None, so a missing token, word or sentence has a number of its own."""

from typing import Final

NONE: Final = -1
