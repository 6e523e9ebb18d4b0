"""The letters and Roman numerals by which lists count."""

_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_AS_TENS = str.maketrans("ivx", "xlc")


def to_letters(number: int) -> str:
    """a to z, then aa, bb and so on."""
    rounds, letter = divmod(number - 1, 26)
    return chr(ord("a") + letter) * (rounds + 1)


def to_roman(number: int) -> str:
    """In lower case, below 400."""
    return "c" * (number // 100) + _UNITS[number // 10 % 10].translate(_AS_TENS) + _UNITS[number % 10]


LETTER_VALUES = {to_letters(number): number for number in range(1, 53)}
ROMAN_VALUES = {to_roman(number): number for number in range(1, 40)}
