"""Finds sentence edges, in clean prose and in text extracted from PDFs and web pages."""

import re
from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from pincite.core.base.byte_search import ByteSearch
from pincite.core.base.int_table import ABSENT, code_set
from pincite.core.base.terms import PACKED_LETTERS, pack
from pincite.core.text import chars, traits
from pincite.core.text.chars import (
    class_at,
    code_at,
    find_code,
    is_blank,
    is_capital,
    skip_blanks,
    trim_blanks,
)
from pincite.core.text.language import (
    CLOSING,
    LEADING,
    NUMBERED,
    TRAILING,
    Language,
)

_NEWLINE: Final = 10
_DOT: Final = 46
_SUBCLAUSE: Final = re.compile(r"\d\d?(?:\.\d\d?){1,4}\.?[ \t]{1,8}[A-Z]")
_WRAP_WIDTHS: Final = (45, 125)  # lines between these lengths were probably wrapped by a typesetter
_FULL_STOPS: Final = code_set("。！？।॥؟۔።։…")
_MAY_END: Final = ByteSearch(".!?\n\f")
_CLOSERS: Final = code_set("\"')]}*_`”’»」』）\x01")
_OPENERS: Final = code_set("\"'([*_`“‘«¿¡")
_BULLETS: Final = code_set("-*+•·▪◦‣–—#>|")


def find_sentences(
    language: Language, text: str, narrow: bytes, start: i64, limit: i64, is_extracted: bool
) -> vec[i64]:
    """The start and end of each sentence, in turn.

    Text that was extracted from pages may wrap before a name, or run on, as in "one sentence.And the next".
    """
    edges = vec[i64](capacity=(limit - start) // 32 + 2)
    opening = skip_blanks(text, start, limit)
    line_start = start
    at = opening
    while at < limit:
        at = _MAY_END.next_in(narrow, at, limit)
        if at == limit:
            break
        code: i64 = ord(text[at])
        after = at + 1
        end: i64 = 0
        if code == _NEWLINE or code == 12 or code == 0x2029:
            after = skip_blanks(text, at, limit)
            end = at if _ends_at_line(language, text, line_start, at, after, is_extracted) else i64(0)
            line_start = after
        elif _is_stop(code):
            after = _skip_closers(text, _skip_stops(text, at, limit), limit)
            end = after if _ends_at_stop(language, text, opening, at, after, limit, is_extracted) else i64(0)
        if end:
            end = _take_trailing_markers(text, end, limit)
            edges = append(append(edges, opening), trim_blanks(text, opening, end))
            opening = after = skip_blanks(text, end, limit)
            if find_code(text, _NEWLINE, end, opening) >= 0:
                line_start = opening
        at = after
    if opening < limit:
        edges = append(append(edges, opening), trim_blanks(text, opening, limit))
    return edges


def item_marker_end(text: str, at: i64) -> i64:
    """The end of a list item's bullet or number at this position, such as "-", "(a)" or "12."; else `at`."""
    if at >= len(text):
        return at
    if _BULLETS.has(ord(text[at])):
        return at + 1 if is_blank(code_at(text, at + 1)) else at
    start = at + 1 if code_at(text, at) == 40 else at
    end = start
    kind = class_at(text, start)
    while end < start + 4 and class_at(text, end) == kind:
        end += 1
    closer = code_at(text, end)
    if closer != 41 and (closer != _DOT or start != at or kind == chars.UPPER):
        return at
    label = kind == chars.DIGIT and end < start + 4
    if kind <= chars.UPPER:
        label = end == start + 1 or not text[start:end].lower().strip("ivx")
    return end + 1 if label and is_blank(code_at(text, end + 1)) else at


def _is_stop(code: i64) -> bool:
    return code == _DOT or code == 33 or code == 63 or (code > 0x500 and _FULL_STOPS.has(code))


def _skip_stops(text: str, at: i64, limit: i64) -> i64:
    while at < limit and _is_stop(ord(text[at])):
        at += 1
    return at


def _skip_closers(text: str, at: i64, limit: i64) -> i64:
    while at < limit and _CLOSERS.has(ord(text[at])):
        at += 1
    return at


def _take_trailing_markers(text: str, end: i64, limit: i64) -> i64:
    """Markers after the full stop belong to the sentence, unless they are the next one's subject."""
    taken = end
    at = end
    while at < limit:
        code: i64 = ord(text[at])
        if code == chars.HIDDEN_CODE or (taken == at > end and (code == _DOT or code == 44)):
            taken = at + 1
        elif code != 32:
            break
        at += 1
    return end if at < limit and class_at(text, at) == chars.LOWER else taken


def _ends_at_stop(
    language: Language, text: str, opening: i64, stop: i64, after: i64, limit: i64, is_extracted: bool
) -> bool:
    code: i64 = ord(text[stop])
    if after >= limit or (code > 0x500 and code != 0x2026):
        return True
    if not is_blank(ord(text[after])) and code_at(text, after - 1) != chars.HIDDEN_CODE:
        return is_extracted and _is_glued(language, text, stop, after)
    following = skip_blanks(text, after, limit)
    while following < limit and following < after + 8 and _OPENERS.has(ord(text[following])):
        following += 1
    in_lower_case = class_at(text, following) == chars.LOWER
    if code != _DOT or after > stop + 1:
        return not in_lower_case
    if stop - opening < 9 and _is_label(text, opening, stop):
        return False
    return _ends_at_dot(language, text, stop, following, in_lower_case)


def _is_glued(language: Language, text: str, stop: i64, after: i64) -> bool:
    return (
        class_at(text, after) == chars.UPPER
        and class_at(text, after + 1) == chars.LOWER
        and class_at(text, stop - 1) == chars.LOWER
        and class_at(text, stop - 2) == chars.LOWER
        and _abbreviation(language, text, _word_start(text, stop), stop) == ABSENT
    )


def _is_label(text: str, start: i64, stop: i64) -> bool:
    """Whether the sentence so far is only an item's number, such as 3.2 or iv."""
    return not text[start:stop].strip("0123456789.") or item_marker_end(text, start) == stop + 1


def _ends_at_dot(language: Language, text: str, stop: i64, following: i64, in_lower_case: bool) -> bool:
    start = _word_start(text, stop)
    kind = _abbreviation(language, text, start, stop)
    if language.verb_last and _is_ordinal(language, text, stop, following):
        return False
    if kind == ABSENT:
        # Some texts have no capitals, but a short unknown word before a small letter is an abbreviation.
        return not in_lower_case or stop - start > 3 or start == stop
    if kind == LEADING or in_lower_case:
        return False
    if kind == NUMBERED:
        return not _is_reference(text, following)
    after = _ascii_word_end(text, following)
    if kind == CLOSING:  # but not "5 p.m. EST" or "9 a.m. Monday"
        names_a_day = text[following:after].endswith("day") and stop - start == 1
        return (
            is_capital(code_at(text, following))
            and class_at(text, following + 1) != chars.UPPER
            and not names_a_day
        )
    is_capitalised = is_capital(code_at(text, following)) and not language.verb_last  # as is any German noun
    if stop - start > 2 and is_capitalised and class_at(text, after + 1) == chars.LOWER:
        return code_at(text, after) == 32  # "Orlo Inc. Sales rose", but not "Orlo Inc. Chief Ann Lund"
    return _opens_sentence(language, text, following)


def _is_ordinal(language: Language, text: str, stop: i64, following: i64) -> bool:
    """The dot of "am 1. April"."""
    digits = stop - 2 if class_at(text, stop - 2) == chars.DIGIT else stop - 1
    is_small = class_at(text, stop - 1) == chars.DIGIT and is_blank(code_at(text, digits - 1) or 32)
    return is_small and not _opens_sentence(language, text, following)


def _word_start(text: str, end: i64) -> i64:
    start = end
    while start > 0 and end - start <= PACKED_LETTERS and class_at(text, start - 1) <= chars.MARK:
        start -= 1
    return start


def _abbreviation(language: Language, text: str, start: i64, end: i64) -> i64:
    """The kind of abbreviation that the word before a dot is, or ABSENT."""
    if start == end or end - start > 6 or _ascii_word_end(text, start) != end:
        return TRAILING if end == start + 1 and is_capital(ord(text[start])) else ABSENT
    if class_at(text, start - 1) == chars.DIGIT or code_at(text, start - 1) in (39, 0xB0, 0x2019):
        return ABSENT  # 5B, Ann's, 20°C
    letters = pack(text, start, end)
    dotted = (
        end - start <= 2 and code_at(text, start - 1) == _DOT and class_at(text, start - 2) <= chars.UPPER
    )
    if dotted:  # e.g, p.m, U.S
        kind = language.abbreviations.get((pack(text, start - 2, start - 1) << (5 * (end - start))) | letters)
        return kind if kind == LEADING or kind == CLOSING else TRAILING
    if end == start + 1 and is_capital(ord(text[start])):
        return TRAILING
    kind = language.abbreviations.get(letters)
    if kind == LEADING and class_at(text, start + 1) == chars.UPPER:
        return TRAILING  # "MS." and "CA." are more often acronyms than "Ms." and "ca."
    if kind == TRAILING and not is_capital(ord(text[start])) and end - start > 2:
        return ABSENT  # "Mass." is a state, "mass." is not
    if kind == LEADING and end - start == 2 and code_at(text, start - 1) == 32:
        return (
            CLOSING if class_at(text, start - 2) == chars.DIGIT and text[start:end] in ("ms", "ft") else kind
        )
    return kind


def _is_reference(text: str, at: i64) -> bool:
    """Whether a figure, a section sign, a Roman numeral or a lone letter stands here."""
    if class_at(text, at) == chars.DIGIT or class_at(text, at) == chars.SYMBOL:
        return True
    word = text[at : _ascii_word_end(text, at)]
    return word not in ("", "I", "A") and (len(word) == 1 or not word.strip("IVXLC"))


def _ascii_word_end(text: str, start: i64) -> i64:
    end = start
    while end - start < PACKED_LETTERS and class_at(text, end) <= chars.UPPER:
        end += 1
    return end


def _word_traits(language: Language, text: str, start: i64, end: i64) -> i64:
    entry = (
        language.by_spelling.get(pack(text, start, end)) if 0 < end - start <= PACKED_LETTERS else i64(ABSENT)
    )
    return i64(0) if entry == ABSENT else language.traits[entry]


def _opens_sentence(language: Language, text: str, at: i64) -> bool:
    """Whether a capitalised function word, such as "The" or "However", stands here."""
    end = _ascii_word_end(text, at)
    listed = _word_traits(language, text, at, end) & (traits.FUNCTION | traits.FRAMING) != 0
    return listed and is_capital(code_at(text, at)) and code_at(text, end) != _DOT


def _ends_at_line(
    language: Language, text: str, line_start: i64, newline: i64, following: i64, is_extracted: bool
) -> bool:
    """Whether a line break ends a sentence that has no full stop, rather than wrapping it."""
    if ord(text[newline]) != _NEWLINE or find_code(text, _NEWLINE, newline + 1, following) >= 0:
        return True
    end = trim_blanks(text, line_start, newline)
    last = code_at(text, end - 1)
    if last == _DOT or last == 124 or code_at(text, line_start) == 35 or code_at(text, following) == 35:
        return last != _DOT or is_capital(code_at(text, following))
    opening = _word_traits(language, text, _word_start(text, end), end)
    unfinished = last == 44 or last == 45 or opening & traits.FUNCTION != 0
    if item_marker_end(text, following) > following:
        return not opening & traits.SPELLED  # "thirty\n(30) days"
    kind = class_at(text, following)
    if unfinished or kind == chars.LOWER or kind == chars.UNSPACED:
        return False
    if kind == chars.FOREIGN and not is_capital(code_at(text, following)):
        return False
    if last == 58 or end - line_start > _WRAP_WIDTHS[1]:
        return True
    if not is_capital(code_at(text, following)):
        return class_at(text, end - 1) != chars.LOWER or _SUBCLAUSE.match(text, following) is not None
    if not is_extracted or end - line_start < _WRAP_WIDTHS[0]:
        return True
    return _opens_sentence(language, text, following) and class_at(text, following + 1) != chars.UPPER
