"""Messages for the person at the terminal."""

import sys


def printable(text: str) -> str:
    """The text on one line, with anything that a terminal would act on spelt out."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def warn(message: str) -> None:
    """One line on standard error."""
    print(f"pincite: {printable(message)}", file=sys.stderr, flush=True)
