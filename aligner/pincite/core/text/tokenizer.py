"""Cuts text into tokens that keep their spans. A plain English word costs no allocation."""

import re
from collections.abc import Callable
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from pincite.core.base.int_table import ABSENT
from pincite.core.base.term_set import TermSet
from pincite.core.base.terms import (
    PACKED_LETTERS,
    PACKED_MASK,
    number_term,
    opaque_term,
    pack,
    packed,
)
from pincite.core.text import chars, traits
from pincite.core.text.chars import (
    class_at,
    class_of,
    code_at,
    fold,
    is_apostrophe,
    is_capital,
    narrowed,
    skip_blanks,
)
from pincite.core.text.compounds import add_listed, add_symbol
from pincite.core.text.detection import IN_ENGLISH, UNKNOWN, language_of
from pincite.core.text.editorial import altered_word, editorial_end
from pincite.core.text.glossary import Glossary, glossary_for, has_glossary
from pincite.core.text.language import ENGLISH, Language, spelling_key
from pincite.core.text.numerals import read_comparison, read_figure, read_plain_digits
from pincite.core.text.plain_words import CANNOT, read_plain_words
from pincite.core.text.sentences import item_marker_end
from pincite.core.text.tokens import Tokens
from pincite.core.text.unspaced import read_unspaced

_PARENTHESIS: Final = 40
_DOT: Final = 46
_BRACKET: Final = 91
_T: Final[i64] = packed("t")
_CLITICS: Final = TermSet(vec[i64]([packed(ending) for ending in ("s", "re", "ve", "ll", "d", "m")]))
_CONTRACTED_VERBS: Final = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
_MAX_PIECE: Final = 40
_PLAIN_NUMBER: Final = re.compile(r"(-?)(?=.{1,15}\Z)([0-9]+)(?:\.([0-9]+))?")

# A caller's tokenizer: the form, start and end of each token of a text.
CustomTokens = Callable[[str], list[tuple[str, int, int]]]


@final
class Scanner:
    """Serves any number of texts."""

    def __init__(
        self,
        language: Language,
        stem: bool,
        fold_diacritics: bool,
        normalize_numbers: bool,
        custom: CustomTokens | None,
    ) -> None:
        self.language = language
        self._custom = custom
        self._stem = stem
        self._fold_diacritics = fold_diacritics
        self._normalize_numbers = normalize_numbers
        self.home: i64 = UNKNOWN  # if set, each sentence is read in its own language, or else in this one
        self._glossary: Glossary | None = None  # of the sentence being read

    def for_languages(self, main: int, spoken: int) -> "Scanner":
        """The scanner for one text, in which these languages were found."""
        is_standard = self._custom is None and self._stem and self._fold_diacritics
        if not (is_standard and has_glossary(main | spoken)):
            return self
        glossary = glossary_for(main)
        language = self.language if glossary is None else glossary.language
        scanner = Scanner(language, True, True, self._normalize_numbers, None)
        scanner.home = main or IN_ENGLISH
        return scanner

    def tokens_of(self, text: str) -> Tokens:
        """Of a short text, read as one sentence."""
        tokens = Tokens(0, self.language)
        if text:
            self.scan(text, narrowed(text), 0, len(text), tokens)
            tokens.trim()
        return tokens

    def scan(self, text: str, narrow: bytes, start: i64, limit: i64, tokens: Tokens) -> None:
        """Add the tokens of one sentence. `narrow` is `narrowed(text)`."""
        if self.home != UNKNOWN:
            glossary = self._glossary = glossary_for(language_of(text, start, limit, 2) or self.home)
            tokens.language = ENGLISH if glossary is None else glossary.language
            self._scan_standard(text, narrow, start, limit, tokens)
            tokens.language = self.language
        elif self._custom is None:
            self._scan_standard(text, narrow, start, limit, tokens)
        else:
            self._add_custom(text, text[start:limit], start, self._custom, tokens)

    def _add_custom(self, text: str, sentence: str, base: i64, custom: CustomTokens, tokens: Tokens) -> None:
        """A caller's forms are taken as they are; our lists still say which are figures or function words."""
        placement: i64 = traits.AFTER_BREAK
        done: i64 = 0
        for form, start, end in custom(sentence.replace(chars.HIDDEN, " ")):
            for at in range(done, start):
                placement = _after_punctuation(placement, class_at(sentence, at))
            if is_capital(ord(sentence[start])):
                placement |= traits.CAPITAL
            if form:
                term, bits = _custom_term(self.language, form, self._stem)
                add_listed(text, term, bits | placement, base + start, base + end, tokens)
            placement, done = traits.ATTACHED, end

    def _scan_standard(self, text: str, narrow: bytes, start: i64, limit: i64, tokens: Tokens) -> None:
        at = start
        placement: i64 = traits.AFTER_BREAK
        glossary = self._glossary
        while at < limit:
            code: i64 = narrow[at]
            if code == 32:
                placement &= ~traits.ATTACHED
                at += 1
                continue
            kind = i64(chars.LOWER) if _is_ascii_letter(code) else class_of(ord(text[at]))
            if kind <= chars.FOREIGN and glossary is not None:
                at = _read_glossed_word(glossary, text, at, limit, placement, tokens)
            elif kind <= chars.FOREIGN:
                after = read_plain_words(text, narrow, at, limit, placement, tokens) if self._stem else at
                at = after if after > at else self._read_word(text, narrow, at, limit, placement, tokens)
            elif kind == chars.DIGIT:
                at = self._read_digits(text, at, limit, placement, tokens)
            elif kind == chars.UNSPACED:
                at = read_unspaced(text, at, limit, placement, tokens)
            elif kind == chars.SYMBOL:
                add_symbol(text[at], placement, at, tokens)
                at += 1
            elif code in (_PARENTHESIS, _BRACKET) and (after := editorial_end(text, at, limit)):
                at = self._read_editorial(text, at, after, placement, tokens)
            else:
                after = read_comparison(text, at, limit, placement, tokens) if _is_sign(text, at) else i64(0)
                placement = i64(0) if after else _after_punctuation(placement, kind)
                at = max(after, at + 1)
                continue
            placement = traits.ATTACHED

    def _read_editorial(self, text: str, start: i64, end: i64, placement: i64, tokens: Tokens) -> i64:
        word = altered_word(text, start, end)
        if word:
            placement |= traits.CAPITAL if is_capital(ord(word[0])) else 0
            self._add(text, word.lower(), placement, start, end, tokens)
        return end

    def _read_digits(self, text: str, start: i64, limit: i64, placement: i64, tokens: Tokens) -> i64:
        if self._normalize_numbers:
            return read_figure(text, start, limit, placement, tokens)
        return read_plain_digits(text, start, limit, placement, tokens)

    def _read_word(
        self, text: str, narrow: bytes, start: i64, limit: i64, placement: i64, tokens: Tokens
    ) -> i64:
        """Up to 12 ASCII letters with nothing unusual after them."""
        letters: i64 = 0
        lower: i64 = 0
        at = start
        stop = min(limit, start + PACKED_LETTERS + 1)
        while at < stop:
            code: i64 = narrow[at]
            if not _is_ascii_letter(code):
                break
            letters = ((letters & (PACKED_MASK >> 5)) << 5) | (code & 31)
            lower |= code
            at += 1
        length = at - start
        unusual = at < limit and _may_continue(self.language, text, narrow, at, limit, letters, length)
        if unusual or length > PACKED_LETTERS or letters == CANNOT or not self._stem:
            return self._read_unusual_word(text, start, limit, placement, tokens)
        if i64(narrow[start]) < 97:
            placement |= traits.CAPITAL if lower & 32 or length == 1 else traits.CAPITAL | traits.ALL_CAPS
        term, bits = ENGLISH.look_up_packed(letters, length)
        add_listed(text, term, bits | placement, start, at, tokens)
        return at

    def _read_unusual_word(self, text: str, start: i64, limit: i64, placement: i64, tokens: Tokens) -> i64:
        """Words with accents, hyphens, apostrophes or dots, long words, and other scripts."""
        end = _word_end(text, start, limit)
        word = text[start:end]
        follower = code_at(text, end) if end < limit else i64(0)
        if follower == _DOT and end == start + 1:
            end = _initials_end(text, end, limit)
            word = text[start:end].replace(".", "")
        elif class_of(follower) == chars.HYPHEN and _is_prefix(self.language, text, start, end):
            rest = _word_end(text, end + 1, limit)
            if rest > end + 1:
                word, end = word + text[end + 1 : rest], rest
        elif follower == 41 and _is_item_label(text, start):
            placement |= traits.FRAMING
        if word.isupper() and len(word) > 1:
            placement |= traits.ALL_CAPS
        if is_capital(ord(word[0])):
            placement |= traits.CAPITAL
        word = fold(word, self._fold_diacritics)
        if word == "cannot":
            return self._add_negated_verb(text, "can", placement, start, start + 3, end, tokens)
        after = _word_end(text, end + 1, limit) if is_apostrophe(code_at(text, end)) else end
        ending = pack(text, end + 1, after) if end + 1 < after <= end + 3 else i64(0)
        if ending == _T and end > start + 1 and word.endswith("n"):
            verb = _CONTRACTED_VERBS.get(word[:-1], word[:-1])
            return self._add_negated_verb(text, verb, placement, start, end - 1, after, tokens)
        if ending in _CLITICS:
            end = after
        if word:
            self._add(text, word, placement, start, end, tokens)
            self._note_wrap(text, word, end, limit, tokens)
        return end

    def _add(self, text: str, word: str, placement: i64, start: i64, end: i64, tokens: Tokens) -> None:
        term, bits = ENGLISH.look_up(word, self._stem)
        add_listed(text, term, bits | placement, start, end, tokens)

    def _add_negated_verb(
        self, text: str, verb: str, placement: i64, start: i64, middle: i64, end: i64, tokens: Tokens
    ) -> i64:
        self._add(text, verb, placement, start, middle, tokens)
        self._add(text, "not", traits.ATTACHED, middle, end, tokens)
        return end

    def _note_wrap(self, text: str, word: str, end: i64, limit: i64, tokens: Tokens) -> None:
        """Record what a word cut by a hyphen at a line's end would be if whole."""
        rest = _wrapped_rest(text, end, limit)
        if rest:
            word += fold(text[rest : _word_end(text, rest, limit)], self._fold_diacritics)
            tokens.wraps = append(
                append(tokens.wraps, tokens.count() - 1), ENGLISH.look_up(word, self._stem)[0]
            )


def _read_glossed_word(
    glossary: Glossary, text: str, start: i64, limit: i64, placement: i64, tokens: Tokens
) -> i64:
    end = _word_end(text, start, limit)
    if is_capital(ord(text[start])):
        placement |= traits.CAPITAL | (
            traits.ALL_CAPS if end > start + 1 and text[start:end].isupper() else 0
        )
    if code_at(text, end) == 41 and _is_item_label(text, start):
        placement |= traits.FRAMING
    glossary.add(text, start, end, placement, tokens)
    rest = _wrapped_rest(text, end, limit)
    if rest:
        whole = glossary.term_of(text[start:end] + text[rest : _word_end(text, rest, limit)])
        tokens.wraps = append(append(tokens.wraps, tokens.count() - 1), whole)
    return end


def _custom_term(language: Language, form: str, stem: bool) -> tuple[i64, i64]:
    number = _PLAIN_NUMBER.fullmatch(form)
    if number is not None:
        decimals = number[3] or ""
        return number_term(int(number[2] + decimals), -len(decimals), number[1] == "-"), traits.NUMBER
    if form[0].isdecimal():
        return opaque_term(form), traits.NUMBER
    if form.isascii() and not form.islower():  # packed letters have no case
        return opaque_term(form), language.look_up(form.lower(), False)[1]
    return language.look_up(form, stem)


def _after_punctuation(placement: i64, kind: i64) -> i64:
    if kind == chars.HYPHEN:
        return placement
    if kind == chars.SOFT_STOP:
        placement |= traits.AFTER_PAUSE
    elif kind == chars.HARD_STOP:
        placement |= traits.AFTER_BREAK
    return placement & ~traits.ATTACHED


def _is_sign(text: str, at: i64) -> bool:
    return i64(ord(text[at])) in (60, 62, 0x2264, 0x2265)


def _is_ascii_letter(code: i64) -> bool:
    return 97 <= code | 32 <= 122


def _may_continue(
    language: Language, text: str, narrow: bytes, at: i64, limit: i64, letters: i64, length: i64
) -> bool:
    """Whether what follows a run of ASCII letters may belong to its word, or change how it is read."""
    if i64(narrow[at]) == 32:
        return at + 1 < limit and i64(narrow[at + 1]) == 45
    code: i64 = ord(text[at])
    if code == 45:
        return class_at(text, at + 1) == chars.SPACE or language.prefixes.has(letters)
    if code > 127:
        return is_apostrophe(code) or class_of(code) <= chars.MARK or class_of(code) == chars.HYPHEN
    return code == 39 or (code == _DOT and length == 1) or (code == 41 and length < 5)


def _word_end(text: str, at: i64, limit: i64) -> i64:
    limit = min(limit, at + chars.MAX_TOKEN_CHARS)
    while at < limit:
        code: i64 = ord(text[at])
        if class_of(code) > chars.MARK:
            break
        at += 1
        if code == 0xAD and code_at(text, at) in (10, 13):  # a soft hyphen that broke the line
            rest = skip_blanks(text, at, min(limit, at + _MAX_PIECE))
            at = rest if rest < limit and class_at(text, rest) <= chars.FOREIGN else at
    return at


def _initials_end(text: str, at: i64, limit: i64) -> i64:
    """The end of the last letter of U.S.A, from the dot after the first."""
    limit = min(limit, at + _MAX_PIECE)
    while (
        at + 1 < limit
        and code_at(text, at) == _DOT
        and class_at(text, at + 1) <= chars.UPPER
        and class_at(text, at + 2) > chars.MARK
    ):
        at += 2
    return at


def _is_item_label(text: str, start: i64) -> bool:
    """The b of a list's "(b)", but not that of "Section 3(b)"."""
    opening = start - 1 if code_at(text, start - 1) == 40 else start
    alone = opening == 0 or (
        class_at(text, opening - 1) == chars.SPACE and (opening < start or code_at(text, start - 1) == 10)
    )
    return alone and item_marker_end(text, opening) > opening


def _is_prefix(language: Language, text: str, start: i64, end: i64) -> bool:
    return end - start <= 5 and language.prefixes.get(spelling_key(text[start:end])) != ABSENT


def _wrapped_rest(text: str, end: i64, limit: i64) -> i64:
    """Where a word goes on after a hyphen and white space, or 0."""
    hyphen = end + 1 if code_at(text, end) == 32 else end
    if class_at(text, hyphen) != chars.HYPHEN:
        return 0
    rest = skip_blanks(text, hyphen + 1, min(limit, hyphen + _MAX_PIECE))
    return rest if hyphen + 1 < rest < limit and class_at(text, rest) <= chars.FOREIGN else i64(0)
