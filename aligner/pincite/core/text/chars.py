"""Classes of characters, and the folding that makes two spellings of a word equal."""

import unicodedata
from typing import Final

from librt.strings import isalpha, isdigit, isspace, tolower
from mypy_extensions import i32, i64

LOWER: Final = 1
UPPER: Final = 2
FOREIGN: Final = 3  # any other letter of a script with spaces
MARK: Final = 4  # combining marks and invisible characters, which continue a word
UNSPACED: Final = 5  # letters of scripts without spaces
DIGIT: Final = 6
SYMBOL: Final = 7  # stands for a word: currencies, percent, section
SPACE: Final = 8
HYPHEN: Final = 9
SOFT_STOP: Final = 10  # comma, bracket, dash
HARD_STOP: Final = 11  # semicolon, colon, table bar
OTHER: Final = 12

# Takes the place of markers and markup in an answer, so that offsets stay as they are.
HIDDEN: Final = "\x01"
HIDDEN_CODE: Final = 1

# A longer word or figure is cut into pieces, which bounds the cost of folding it and the size of evidence.
MAX_TOKEN_CHARS: Final = 120
_SHORT_RANGE: Final = 32

_INVISIBLE: Final = "\u00ad\u200c\u200d\u2060\ufeff"


def _classify(char: str) -> int:
    category = unicodedata.category(char)
    if category[0] == "M" or char in _INVISIBLE:
        return OTHER if char == "\ufe0f" else MARK
    if category == "Nd":
        return DIGIT
    if category == "Sc" or char in "%§°º％٪½¼¾℃℉":
        return SYMBOL
    if char.isspace() or char == "\u200b":
        return SPACE
    if char in "-‐‑":
        return HYPHEN
    if char in ",()[]—–，、（）،":
        return SOFT_STOP
    return HARD_STOP if char in ";:|；：؛•" else OTHER


def _classify_ascii(char: str) -> int:
    if char.isalpha():
        return LOWER if char.islower() else UPPER
    return _classify(char)


_ASCII: Final = bytes([_classify_ascii(chr(code)) for code in range(128)])
_PUNCTUATION_START: Final = 0x2000  # dashes and curly quotes are too frequent to classify each time
_PUNCTUATION: Final = bytes([_classify(chr(_PUNCTUATION_START + offset)) for offset in range(0x70)])


def narrowed(text: str) -> bytes:
    """A byte for each code point, with "?" outside ASCII. Compiled code reads bytes far faster than a str."""
    return text.encode() if text.isascii() else text.encode("ascii", "replace")


def code_at(text: str, at: i64) -> i64:
    """The code point at a position, or 0 outside the text."""
    if at < 0 or at >= i64(len(text)):
        return 0
    return ord(text[at])


def class_of(code: i64) -> i64:
    if code < 128:
        return _ASCII[code]
    if isalpha(i32(code)) and code != 0xBA:  # the ordinal sign is mostly typed for degrees
        return UNSPACED if _is_unspaced(code) else FOREIGN
    if _PUNCTUATION_START <= code < _PUNCTUATION_START + len(_PUNCTUATION):
        return _PUNCTUATION[code - _PUNCTUATION_START]
    return _classify(chr(code))


def class_at(text: str, at: i64) -> i64:
    return class_of(code_at(text, at))


def _is_unspaced(code: i64) -> bool:
    return (
        0x0E00 <= code <= 0x109F  # Thai, Lao, Tibetan, Myanmar
        or 0x1780 <= code <= 0x17FF  # Khmer
        or 0x3005 <= code <= 0x30FF  # kana
        or 0x3400 <= code <= 0x9FFF  # Han
        or 0xF900 <= code <= 0xFAFF
        or 0xFF66 <= code <= 0xFF9F  # half-width kana
        or 0x20000 <= code <= 0x323AF
    )


def is_blank(code: i64) -> bool:
    return code == 32 or isspace(i32(code))


def is_capital(code: i64) -> bool:
    return 65 <= code <= 90 if code < 128 else i64(tolower(i32(code))) != code


def is_apostrophe(code: i64) -> bool:
    return code == 39 or code == 0x2019


def digit_value(code: i64) -> i64:
    """The value of a decimal digit of any script, or -1."""
    if 48 <= code <= 57:
        return code - 48
    if code < 128 or not isdigit(i32(code)):
        return -1
    return unicodedata.decimal(chr(code), -1)


def find_code(text: str, code: i64, at: i64, end: i64) -> i64:
    """As `str.find` for one character, and quicker in a short range."""
    if end - at > _SHORT_RANGE:
        return text.find(chr(code), at, end)
    while at < end:
        if ord(text[at]) == code:
            return at
        at += 1
    return -1


def skip_blanks(text: str, at: i64, end: i64) -> i64:
    while at < end and is_blank(ord(text[at])):
        at += 1
    return at


def trim_blanks(text: str, start: i64, end: i64) -> i64:
    while end > start and is_blank(ord(text[end - 1])):
        end -= 1
    return end


_TATWEEL: Final = "\u0640"  # a letter to Unicode, but it only stretches an Arabic word
_DROP_INVISIBLE: Final = dict.fromkeys(map(ord, _INVISIBLE + _TATWEEL))
# Latin, Greek and Cyrillic accents and Hebrew and Arabic vowel points. Indic marks are letters, and stay.
_DROP_ACCENTS: Final[dict[int, str | None]] = {
    **dict.fromkeys([*range(0x0300, 0x0370), *range(0x05B0, 0x05BE), *range(0x064B, 0x0653)]),
    **{ord(letter): plain for letter, plain in zip("øłđıæœ", ["o", "l", "d", "i", "ae", "oe"], strict=True)},
}


def fold(word: str, drop_accents: bool) -> str:
    """NFKC and casefold, without invisible characters or the line break after a soft hyphen."""
    if word.isascii():
        return word.lower()
    if not word.isalpha() or _TATWEEL in word:
        word = "".join(word.translate(_DROP_INVISIBLE).split())
    word = unicodedata.normalize("NFKC", word).casefold()
    if drop_accents and not word.isascii():
        word = unicodedata.normalize("NFC", unicodedata.normalize("NFD", word).translate(_DROP_ACCENTS))
    return word
