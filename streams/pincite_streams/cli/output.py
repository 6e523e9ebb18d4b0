"""Messages for the person at the terminal."""

import sys

from pincite.rendering.text import printable


def warn(message: str) -> None:
    """One line on standard error, in which nothing can act on the terminal."""
    print(f"pincite: {printable(message)}", file=sys.stderr, flush=True)
