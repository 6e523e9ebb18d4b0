"""What a token is, as bits of one integer."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i32, i64

# Content words have none of these bits, or only the first four.
NUMBER: Final = 1 << 0
UNIT: Final = 1 << 1
CURRENCY: Final = 1 << 2
DATE: Final = 1 << 3  # a month or a weekday
FUNCTION: Final = 1 << 4
FRAMING: Final = 1 << 5  # about the answer, not the world: "additionally", "the passage mentions"

# Kinds of function word.
NEGATION: Final = 1 << 6
LOCAL: Final = 1 << 7  # with NEGATION: "without"
DETERMINER: Final = 1 << 8
PRONOUN: Final = 1 << 9
AUXILIARY: Final = 1 << 10
MODAL: Final = 1 << 11
CONJUNCTION: Final = 1 << 12
COORDINATOR: Final = 1 << 13
GROUPED: Final = LOCAL  # with NUMBER: it has a separator, so 1,655 is no year

# From the word lists.
COMMON: Final = 1 << 14
IMPLIES_NOT: Final = 1 << 15
BOUND: Final = 1 << 16
HEDGE: Final = 1 << 17
SYMMETRIC: Final = 1 << 18
REFERENCE: Final = 1 << 19
VAGUE: Final = 1 << 20
SPELLED: Final = 1 << 21  # a number in words
SCALE: Final = 1 << 22
ALSO_NOUN: Final = 1 << 23  # with FRAMING: content after a determiner, as in "the note"
EXCEPTION: Final = 1 << 24

# From the text around the token.
CAPITAL: Final = 1 << 25
ALL_CAPS: Final = 1 << 26
AFTER_PAUSE: Final = 1 << 27  # a comma, bracket or dash comes before it
AFTER_BREAK: Final = 1 << 28  # it starts a sentence, or follows a semicolon or colon
ATTACHED: Final = 1 << 29  # nothing or only a hyphen comes before it
FRAGMENT: Final = 1 << 30  # two characters of a script without spaces

PLACEMENT: Final = AFTER_PAUSE | AFTER_BREAK | ATTACHED
CLAUSE_START: Final = AFTER_PAUSE | AFTER_BREAK
FIGURE: Final = NUMBER | UNIT | CURRENCY | DATE


def is_content(traits: i64) -> bool:
    return traits & (FUNCTION | FRAMING) == 0


def count(tokens: vec[i32], wanted: i64) -> i64:
    """How many tokens have one of the wanted traits."""
    total: i64 = 0
    for kind in tokens:
        total += i64(kind) & wanted != 0
    return total


def count_in(tokens: vec[i32], start: i64, end: i64, wanted: i64) -> i64:
    total: i64 = 0
    for token in range(start, end):
        total += i64(tokens[token]) & wanted != 0
    return total


def count_content(tokens: vec[i32], start: i64, end: i64) -> i64:
    words: i64 = 0
    for token in range(start, end):
        words += is_content(i64(tokens[token]))
    return words


def is_name(traits: i64) -> bool:
    """A capitalised content word that its position does not explain."""
    if not is_content(traits) or traits & (FIGURE | COMMON) or not traits & CAPITAL:
        return False
    return traits & ALL_CAPS != 0 or traits & AFTER_BREAK == 0
