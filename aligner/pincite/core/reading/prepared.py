"""A source's text, cut into sentences and tokens once so that any answer can be checked against it."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from pincite.core.base.indexes import NONE, count_below
from pincite.core.reading.definitions import Definition, find_definitions
from pincite.core.reading.fields import KEY, Line, RecordField, SourceRecord
from pincite.core.reading.measures import Measures
from pincite.core.reading.scanning import Passage, kind_of_value, scan_key
from pincite.core.reading.structure import find_lines
from pincite.core.reading.unseen import as_seen
from pincite.core.text import traits
from pincite.core.text.chars import code_at, narrowed
from pincite.core.text.sentences import item_marker_end
from pincite.core.text.tokenizer import Scanner
from pincite.core.text.tokens import Tokens

# Longer sentences are cut, so that the cost of one alignment and the size of one citation are bounded.
MAX_SENTENCE_TOKENS: Final = 200
MAX_SENTENCE_CHARS: Final = 1500
_SHORT_SENTENCE: Final = 80  # characters
_MAX_PADDING: Final = 40
_MAX_CAPTION_TOKENS: Final = 30
_PHRASE_WORDS: Final = 4
_FIELD_BYTES: Final = 160
NO_LEAD: Final = -1


@final
class PreparedText:
    """Sentence `n` has the characters `starts[n]:ends[n]` and the tokens `firsts[n]:firsts[n + 1]`.

    `leads[n]` is the earlier sentence that it continues, such as the "shall not:" above a list, or a table's header.
    A row of a table is a sentence too, and `records[n]` is the number of its record; NONE for prose.
    """

    def __init__(self, text: str, given_edges: list[int] | None, scanner: Scanner) -> None:
        self.text = text
        self.seen = text = as_seen(text)
        narrow = narrowed(text)
        self.tokens = Tokens(len(text) // 5 + 4, scanner.language)
        expected = len(text) // _SHORT_SENTENCE + 2
        self.firsts = append(vec[i32](capacity=expected), 0)
        self.starts = vec[i32](capacity=expected)
        self.ends = vec[i32](capacity=expected)
        self.leads = vec[i32](capacity=expected)
        self.records = vec[i32](capacity=expected)
        self.fields: list[RecordField] = []  # in the order of their tokens
        self.record_count: i64 = 0
        self.has_json = False
        self._definitions: list[Definition] | None = None
        self.measures = Measures(text, self.tokens)
        done: i64 = 0
        in_string = False
        caption: i64 = NO_LEAD
        for line in find_lines(text, narrow):
            before = len(self.starts)
            self._add_prose(
                Passage(text, narrow, done, line.start, in_string and line.is_escaped), given_edges, scanner
            )
            if len(self.starts) > before:
                caption = self._caption(before)
            self._add_line(line, narrow, caption, scanner)
            done, in_string = line.end, line.is_escaped
            self.has_json = self.has_json or line.is_escaped
        self._add_prose(Passage(text, narrow, done, len(text), False), given_edges, scanner)
        self.tokens.trim()
        self.measures.finish(self.fields)

    def definitions(self) -> list[Definition]:
        if self._definitions is None:
            self._definitions = find_definitions(self.seen, self.tokens)
        return self._definitions

    def is_table_row(self, sentence: i64) -> bool:
        return self.records[sentence] != NONE

    def is_a_phrase(self, field: RecordField) -> bool:
        return field.kind != KEY and self.tokens.content_words(field.first, field.last) >= _PHRASE_WORDS

    def field_at(self, token: i64) -> RecordField | None:
        at = self.fields_before(token)
        return self.fields[at] if at < len(self.fields) and self.fields[at].first <= token else None

    def fields_before(self, token: i64) -> i64:
        """How many end at or before this token."""
        low: i64 = 0
        high = len(self.fields)
        while low < high:
            middle = (low + high) >> 1
            if self.fields[middle].last <= token:
                low = middle + 1
            else:
                high = middle
        return low

    def sentence_count(self) -> i64:
        return len(self.starts)

    def size_in_bytes(self) -> int:
        """About what this holds in memory, the text included."""
        parts = (
            20 * self.tokens.count()
            + 40 * len(self.starts)
            + _FIELD_BYTES * (len(self.fields) + self.record_count)
        )
        return (
            len(self.text) * (1 if self.text.isascii() else 4) * (1 + (self.seen is not self.text))
            + parts
            + 1200
        )

    def _add_prose(self, passage: Passage, given_edges: list[int] | None, scanner: Scanner) -> None:
        edges = passage.sentences(scanner.language) if given_edges is None else passage.clipped(given_edges)
        for at in range(0, len(edges), 2):
            start, end = passage.scan(scanner, edges[at], edges[at + 1], self.tokens)
            self._add_sentence(start, end, self._lead_of(start), NONE)

    def _caption(self, earliest: i64) -> i64:
        """The short sentence above a table, if there is one. It or the one before it may give a scale."""
        last = len(self.starts) - 1
        self.measures.note_caption(i64(self.starts[max(earliest, last - 1)]), i64(self.ends[last]))
        return last if self.firsts[last + 1] - self.firsts[last] <= _MAX_CAPTION_TOKENS else i64(NO_LEAD)

    def _add_line(self, line: Line, narrow: bytes, caption: i64, scanner: Scanner) -> None:
        """One sentence, or more where a value is running text."""
        lead = caption if line.lead is None else line.lead.sentence
        line.sentence = lead
        if not line.fields:
            return
        record = self._number(line.fields[-1].record)
        opening, start = len(self.starts), line.start
        for field in line.fields:
            passage = Passage(self.seen, narrow, field.start, field.end, line.is_escaped)
            field.first = self.tokens.count()
            if field.kind == KEY:
                scan_key(passage, scanner, self.tokens)
            else:
                edges, end = passage.value_sentences(scanner.language), start
                for at in range(0, len(edges), 2):
                    if at:
                        self._add_sentence(start, end, lead, record)
                    low, end = passage.scan(scanner, edges[at], edges[at + 1], self.tokens)
                    start = low if at else start
                field.kind = kind_of_value(passage, self.tokens, field.first)
            self._add_field(field)
        self._add_sentence(start, line.end, lead, record)
        if len(self.starts) > opening:
            line.sentence = opening
            for field in line.fields:
                field.sentence = max(
                    opening, min(count_below(self.firsts, field.first + 1), len(self.starts)) - 1
                )
        self.measures.read_line(line)

    def _add_field(self, field: RecordField) -> None:
        field.last, field.number = self.tokens.count(), len(self.fields)
        self.fields.append(field)
        self._number(field.record)
        holder: SourceRecord | None = field.record
        while holder is not None:
            holder.first = field.number if holder.end == 0 else holder.first
            holder.end, holder = field.number + 1, holder.parent
        if field.kind != KEY and field.record.label == NONE:
            field.record.label = field.number

    def _number(self, record: SourceRecord) -> i64:
        unnumbered: SourceRecord | None = record
        while unnumbered is not None and unnumbered.number == NONE:
            unnumbered.number = self.record_count
            self.record_count += 1
            unnumbered = unnumbered.parent
        return record.number

    def _add_sentence(self, start: i64, end: i64, lead: i64, record: i64) -> None:
        first: i64 = i64(self.firsts[len(self.firsts) - 1])
        last = self.tokens.count()
        if first < last:
            start, end = self._without_padding(start, end, first, last)
        while first < last:
            cut = self._cut(first, last, start)
            stop = end if cut == last else i64(self.tokens.ends[cut - 1])
            self.firsts = append(self.firsts, i32(cut))
            self.starts = append(self.starts, i32(start))
            self.ends = append(self.ends, i32(stop))
            self.leads = append(self.leads, i32(lead))
            self.records = append(self.records, i32(record))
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
        if previous < 0 or self.is_table_row(previous):
            return NO_LEAD
        opens_list = code_at(self.seen, i64(self.ends[previous]) - 1) == 58
        if not opens_list and i64(self.leads[previous]) == NO_LEAD:
            return NO_LEAD
        is_item = item_marker_end(self.seen, start) > start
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
