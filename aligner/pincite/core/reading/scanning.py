"""Makes the tokens of prose, keys and values. Markup is read through, and offsets stay those of the text as written."""

import re
from bisect import bisect_right
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64, mypyc_attr

from pincite.core.base.int_table import code_set
from pincite.core.base.terms import opaque_term
from pincite.core.reading.fields import FALSE, NULL, TEXT, TRUE, WORDY
from pincite.core.reading.markup import read_markup
from pincite.core.text import traits
from pincite.core.text.chars import code_at, narrowed
from pincite.core.text.language import Language
from pincite.core.text.sentences import find_sentences
from pincite.core.text.tokenizer import Scanner
from pincite.core.text.tokens import Tokens

_LONG_VALUE: Final = 120  # characters; a longer value is cut into sentences
_MAX_FLAG: Final = 16
_WORDY_TOKENS: Final = 8
_MAX_JOINED_PART: Final = 4
_FLAGS: Final = {
    **dict.fromkeys(
        ["true", "yes", "ja", "oui", "sí", "✓", "✔", "✅", "☑", "☒", "included", "enabled"], TRUE
    ),
    **dict.fromkeys(["false", "no", "nein", "non", "✗", "✘", "❌", "☐", "not included", "disabled"], FALSE),
    **dict.fromkeys(["null", "none", "nan", "n/a"], NULL),
}
_OPENS_A_FLAG: Final = code_set("* " + "".join([flag[0] + flag[0].upper() for flag in _FLAGS]))
_TICK: Final[i64] = opaque_term("✓")
_ADDRESS: Final = re.compile(r"https?://\S+")


@final
@mypyc_attr(acyclic=True)
class Passage:
    """A range of a text as its reader sees it. `start` and `end` are positions in `text`, which has no markup."""

    def __init__(self, written: str, narrow: bytes, start: i64, end: i64, is_escaped: bool) -> None:
        plain = self._plain = read_markup(written, narrow, start, end, is_escaped)
        self.text = written if plain is None else plain.text
        self.narrow = narrow if plain is None else narrowed(plain.text)
        self.start: i64 = start if plain is None else i64(0)
        self.end: i64 = end if plain is None else i64(len(plain.text))
        self.written_start = start
        self.written_end = end

    def sentences(self, language: Language) -> vec[i64]:
        return find_sentences(language, self.text, self.narrow, self.start, self.end, True)

    def value_sentences(self, language: Language) -> vec[i64]:
        if (
            self.end - self.start > _LONG_VALUE
            and _ADDRESS.fullmatch(self.text, self.start, self.end) is None
        ):
            return self.sentences(language)
        return vec[i64]([self.start, self.end]) if self.start < self.end else vec[i64]()

    def clipped(self, written_edges: list[int]) -> vec[i64]:
        """The parts of a caller's sentences that lie in this passage."""
        edges = vec[i64]()
        at = bisect_right(written_edges, self.written_start) // 2 * 2
        while at < len(written_edges) and written_edges[at] < self.written_end:
            start, end = self._position(written_edges[at]), self._position(written_edges[at + 1])
            if start < end:
                edges = append(append(edges, start), end)
            at += 2
        return edges

    def scan(self, scanner: Scanner, start: i64, end: i64, tokens: Tokens) -> tuple[i64, i64]:
        """Add the tokens of a part, and return where that part was written."""
        plain = self._plain
        if plain is None:
            scanner.scan(self.text, self.narrow, start, end, tokens)
            return start, end
        own = Tokens((end - start) // 5 + 1, tokens.language)
        scanner.scan(self.text, self.narrow, start, end, own)
        for at in range(0, len(own.wraps), 2):
            tokens.wraps = append(append(tokens.wraps, tokens.count() + own.wraps[at]), own.wraps[at + 1])
        for token in range(own.count()):
            low, high = plain.range_of(i64(own.starts[token]), i64(own.ends[token]))
            tokens.add(own.terms[token], i64(own.traits[token]), low, high)
        return plain.range_of(start, end)

    def _position(self, written: i64) -> i64:
        plain = self._plain
        return max(self.start, min(written, self.end)) if plain is None else plain.position_of(written)


def scan_key(passage: Passage, scanner: Scanner, tokens: Tokens) -> None:
    """The parts of `seatsInUse` are words. Those of `WiFi` make one word, if the answer spells it so."""
    start = passage.start
    joined: i64 = -1  # where the part before started, if it was short
    while start < passage.end:
        end = _part_end(passage.narrow, start, passage.end)
        first = tokens.count()
        passage.scan(scanner, start, end, tokens)
        if start > passage.start and first < tokens.count():
            tokens.traits[first] &= i32(~traits.AFTER_BREAK)
            if joined >= 0 and first > 0 and passage.text[joined:end].isalpha():
                whole = tokens.language.term(passage.text[joined:end].lower())
                tokens.wraps = append(append(tokens.wraps, first - 1), whole)
        start, joined = end, (start if end - start <= _MAX_JOINED_PART else i64(-1))


def _part_end(narrow: bytes, start: i64, end: i64) -> i64:
    for at in range(start + 2, end - 1):
        if 65 <= i64(narrow[at]) <= 90 and 97 <= i64(narrow[at - 1]) <= 122:
            return at
    return end


def kind_of_value(passage: Passage, tokens: Tokens, first: i64) -> i64:
    """The kind of the value whose tokens have just been added."""
    count = tokens.count() - first
    if passage.end - passage.start <= _MAX_FLAG and (count == 0 or not tokens.traits[first] & traits.NUMBER):
        if not _OPENS_A_FLAG.has(code_at(passage.text, passage.start)):
            return TEXT
        kind: i64 = _FLAGS.get(passage.text[passage.start : passage.end].strip("* \ufe0f").lower(), TEXT)
        if kind != TEXT and count == 0:  # a tick needs a token, to be quoted
            tokens.add(_TICK, traits.FRAMING | traits.AFTER_BREAK, passage.written_start, passage.written_end)
        return kind
    function_words = count - tokens.content_words(first, first + count)
    return WORDY if count >= _WORDY_TOKENS and 4 * function_words >= count else TEXT
