"""A light English stemmer that works on packed letters, so that it makes no strings."""

from typing import Final

from mypy_extensions import i64

from pincite.core.base.terms import (
    PACKED_LETTERS,
    foreign_term,
    hash_text,
    is_suffix,
    long_word_term,
    pack,
    packed,
    word_term,
)

_E: Final = 5
_I: Final = 9
_S: Final = 19
_Y: Final = 25
_AE: Final[i64] = packed("ae")
_OE: Final[i64] = packed("oe")
_ED: Final[i64] = packed("ed")
_EED: Final[i64] = packed("eed")
_ING: Final[i64] = packed("ing")
_IZ: Final[i64] = packed("iz")
_IZAT: Final[i64] = packed("izat")
_ISAT: Final[i64] = packed("isat")
_LL: Final[i64] = packed("ll")
_LY: Final[i64] = packed("ly")
_OUR: Final[i64] = packed("our")
_MENT: Final[i64] = packed("ment")
_NESS: Final[i64] = packed("ness")
_SION: Final[i64] = packed("sion")
_TION: Final[i64] = packed("tion")


def _letter_set(letters: str) -> i64:
    return sum(1 << (ord(letter) & 31) for letter in letters)


_VOWELS: Final[i64] = _letter_set("aeiou")
_KEEPS_S: Final[i64] = _letter_set("sui")  # class, status, basis
_KEEPS_LY: Final[i64] = _letter_set("pib")  # supply, family, assembly
_DOUBLED: Final[i64] = _letter_set("bdgmnprt")  # planned, shipping
_NO_SILENT_E: Final[i64] = _letter_set("aeiouwxy")  # fixed, paying


def _among(letters: i64, back: i64, group: i64) -> bool:
    """Whether the letter `back` places from the end is in the group."""
    return (group >> ((letters >> (5 * back)) & 31)) & 1 != 0


def _strip_inflection(letters: i64, length: i64) -> tuple[i64, i64]:
    if length > 3 and letters & 31 == _S and not _among(letters, 1, _KEEPS_S):
        letters, length = letters >> 5, length - 1
    if length > 5 and letters & 0x3FF == _LY and not _among(letters, 2, _KEEPS_LY):
        letters, length = letters >> 10, length - 2
    if length > 4 and letters & 0x3FF == _ED and letters & 0x7FFF != _EED:
        return _restore_verb(letters >> 10, length - 2)
    if length > 5 and letters & 0x7FFF == _ING:
        return _restore_verb(letters >> 15, length - 3)
    return letters, length


def _restore_verb(letters: i64, length: i64) -> tuple[i64, i64]:
    """Undo what -ed and -ing do to a verb's end: plann(ed) is plan, fil(ed) is file."""
    if letters & 31 == (letters >> 5) & 31 and _among(letters, 0, _DOUBLED):
        return letters >> 5, length - 1
    if length == 3 and _among(letters, 1, _VOWELS) and not _among(letters, 0, _NO_SILENT_E):
        return (letters, 3) if _among(letters, 2, _VOWELS) else ((letters << 5) | _E, 4)
    return letters, length


def _strip_derivation(letters: i64, length: i64) -> tuple[i64, i64]:
    if length >= 7:
        ending = letters & 0xFFFFF
        if ending == _MENT or ending == _NESS:
            return letters >> 20, length - 4
        if ending == _TION or ending == _SION:
            return letters >> 15, length - 3
    return letters, length


def _even_ending(letters: i64, length: i64) -> tuple[i64, i64]:
    """Make the spellings of one ending equal, British and American among them."""
    if length > 5 and letters & 0x7FFF == _EED:
        letters, length = letters >> 5, length - 1
    if length > 4 and letters & 31 == _E:
        letters, length = letters >> 5, length - 1
    if length > 2 and letters & 31 == _Y and not _among(letters, 1, _VOWELS):
        return letters - _Y + _I, length
    if length == 4 and letters & 0x3FF == (_I << 5) | _E:  # trie(s)
        return letters >> 5, 3
    if length > 5:
        if letters & 0x3FF == _LL:
            return letters >> 5, length - 1
        if letters & 0x3FF == _IZ:
            return letters - 26 + _S, length
        if letters & 0xFFFFF == _IZAT:
            return letters - _IZAT + _ISAT, length
        if letters & 0x7FFF == _OUR:
            return ((letters >> 10) << 5) | (letters & 31), length - 1
    return letters, length


def _without_ligature(letters: i64, length: i64) -> tuple[i64, i64]:
    """Anaemia is anemia, and oedema is edema."""
    for back in range(3, length - 1):
        pair = (letters >> (5 * back)) & 0x3FF
        if pair == _AE or pair == _OE:
            kept = 5 * (back + 1)
            return ((letters >> (kept + 5)) << kept) | (letters & ((1 << kept) - 1)), length - 1
    return letters, length


def _stem(letters: i64, length: i64) -> tuple[i64, i64]:
    letters, length = _strip_inflection(letters, length)
    letters, length = _strip_derivation(letters, length)
    return _even_ending(letters, length)


def stem_packed(letters: i64, length: i64) -> i64:
    """The term of a word of up to 12 letters."""
    letters, length = _without_ligature(letters, length)
    letters, length = _stem(letters, length)
    return word_term(letters, length)


def stem_word(word: str, stem: bool = True) -> i64:
    """The term of any folded word."""
    if stem and len(word) > PACKED_LETTERS:
        word = word.replace("ae", "e").replace("oe", "e")
    length: i64 = len(word)
    if not (word.isascii() and word.isalpha()):
        return foreign_term(word)
    if length <= PACKED_LETTERS:
        return stem_packed(packed(word), length) if stem else word_term(packed(word), length)
    first_six = pack(word, 0, 6)
    if not stem:
        return long_word_term(first_six, hash_text(word, length, 805_306_457))
    middle = max(6, length - PACKED_LETTERS)
    ending, stem_length = _stem(pack(word, middle, length), length)
    ending, stem_length = _shortened(ending, stem_length, middle)
    if stem_length > PACKED_LETTERS or middle > 6:
        return long_word_term(first_six, ending ^ hash_text(word, middle, 805_306_457))
    if stem_length < 6:
        return word_term(first_six, 6)
    return word_term((first_six << (5 * (stem_length - 6))) | ending, stem_length)


def _shortened(ending: i64, length: i64, middle: i64) -> tuple[i64, i64]:
    """A stem too long to be spelled out matches only itself, so it first sheds the suffixes that make it so."""
    while length > PACKED_LETTERS:
        cut: i64 = 0
        for size in range(2, min(5, length - middle)):
            cut = size if is_suffix(ending, size) else cut
        if cut == 0:
            break
        ending, length = ending >> (5 * cut), length - cut
    return ending, length
