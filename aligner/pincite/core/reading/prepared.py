"""A source's text, cut into sentences and tokens once so that any answer can be checked against it."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from pincite.core.text import traits
from pincite.core.text.chars import code_at, narrowed
from pincite.core.text.sentences import find_sentences, item_marker_end
from pincite.core.text.tokenizer import Scanner
from pincite.core.text.tokens import Tokens

# Longer sentences are cut, so that the cost of one alignment and the size of one citation are bounded.
MAX_SENTENCE_TOKENS: Final = 200
MAX_SENTENCE_CHARS: Final = 1500
_MAX_PADDING: Final = 40
_BAR: Final = 124
NO_LEAD: Final = -1


@final
class PreparedText:
    """Sentence `n` has the characters `starts[n]:ends[n]` and the tokens `firsts[n]:firsts[n + 1]`.

    `leads[n]` is the earlier sentence that it continues, such as the "shall not:" above a list, or a table's header.
    """

    def __init__(self, text: str, given_edges: list[int] | None, scanner: Scanner) -> None:
        narrow = narrowed(text)
        # A list, because a vec that interpreted code passes to a compiled function is never freed.
        edges = (
            find_sentences(scanner.language, text, narrow, 0, len(text), True)
            if given_edges is None
            else vec[i64](given_edges)
        )
        self.text = text
        self.tokens = Tokens(len(text) // 5 + 4, scanner.language)
        self.firsts = vec[i32]([0])
        self.starts = vec[i32]()
        self.ends = vec[i32]()
        self.leads = vec[i32]()
        for at in range(0, len(edges), 2):
            scanner.scan(text, narrow, edges[at], edges[at + 1], self.tokens)
            self._add_sentence(edges[at], edges[at + 1])

    def is_table_row(self, sentence: i64) -> bool:
        return code_at(self.text, i64(self.starts[sentence])) == _BAR

    def sentence_count(self) -> i64:
        return len(self.starts)

    def size_in_bytes(self) -> int:
        """About what this holds in memory, the text included."""
        tokens = max(2 * self.tokens.count(), len(self.text) // 5)
        return len(self.text) * (1 if self.text.isascii() else 4) + 20 * tokens + 32 * len(self.starts) + 900

    def _add_sentence(self, start: i64, end: i64) -> None:
        first: i64 = i64(self.firsts[len(self.firsts) - 1])
        last = self.tokens.count()
        lead = self._lead_of(start)
        if first < last:
            start, end = self._without_padding(start, end, first, last)
        while first < last:
            cut = self._cut(first, last, start)
            stop = end if cut == last else i64(self.tokens.ends[cut - 1])
            self.firsts = append(self.firsts, i32(cut))
            self.starts = append(self.starts, i32(start))
            self.ends = append(self.ends, i32(stop))
            self.leads = append(self.leads, i32(lead))
            if cut < last:
                first, start, lead = cut, i64(self.tokens.starts[cut]), len(self.starts) - 1
            else:
                first = last

    def _without_padding(self, start: i64, end: i64, first: i64, last: i64) -> tuple[i64, i64]:
        """A sentence keeps its quotes and stops, but not a page of dashes."""
        low, high = i64(self.tokens.starts[first]), i64(self.tokens.ends[last - 1])
        return (start if 0 <= low - start <= _MAX_PADDING else low), (
            end if 0 <= end - high <= _MAX_PADDING else high
        )

    def _cut(self, first: i64, last: i64, start: i64) -> i64:
        """Where a sentence that is too long ends for our purposes: at a late clause edge, if it has one."""
        ends = self.tokens.ends
        if last - first <= MAX_SENTENCE_TOKENS and i64(ends[last - 1]) - start <= MAX_SENTENCE_CHARS:
            return last
        limit = first + 1
        while (
            limit < min(last, first + MAX_SENTENCE_TOKENS) and i64(ends[limit]) - start <= MAX_SENTENCE_CHARS
        ):
            limit += 1
        return limit if limit == last else clause_edge(self.tokens, (first + limit + 1) // 2, limit)

    def _lead_of(self, start: i64) -> i64:
        previous = len(self.starts) - 1
        if previous < 0:
            return NO_LEAD
        if code_at(self.text, start) == _BAR and self.is_table_row(previous):
            header = i64(self.leads[previous])
            return header if header != NO_LEAD and self.is_table_row(header) else previous
        opens_list = code_at(self.text, i64(self.ends[previous]) - 1) == 58
        is_item = item_marker_end(self.text, start) > start
        if opens_list and (i64(self.leads[previous]) == NO_LEAD or not is_item):
            return previous
        return i64(self.leads[previous]) if is_item else i64(NO_LEAD)


def clause_edge(tokens: Tokens, earliest: i64, latest: i64) -> i64:
    """The last token in the range that starts a clause, semicolons before commas; else `latest`."""
    pause = latest
    found = False
    for token in range(latest, earliest - 1, -1):
        bits = i64(tokens.traits[token])
        if bits & traits.AFTER_BREAK:
            return token
        if bits & traits.AFTER_PAUSE and not found:
            pause, found = token, True
    return pause


def count_below(offsets: vec[i32], limit: i64) -> i64:
    """How many of the ascending offsets lie below the limit."""
    low: i64 = 0
    high = len(offsets)
    while low < high:
        middle = (low + high) >> 1
        if i64(offsets[middle]) < limit:
            low = middle + 1
        else:
            high = middle
    return low
