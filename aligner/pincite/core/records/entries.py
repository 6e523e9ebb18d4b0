"""The values of records and tables, each with the words of one claim that it holds and that point to it."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64, mypyc_attr

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.base.terms import is_time
from pincite.core.reading.fields import KEY, TEXT, RecordField, SourceRecord
from pincite.core.reading.prepared import PreparedText
from pincite.core.search.claim import Claim
from pincite.core.search.index import SourceIndex
from pincite.core.search.prefilter import Prefilter, Scope, are_related
from pincite.core.statements.quantity import AMOUNT, DAY, TIME, Quantity
from pincite.core.statements.run import Run
from pincite.core.text import traits
from pincite.core.text.chars import find_code
from pincite.core.text.language import LISTS, terms_of

WORDS: Final = -1  # beside the sorts of quantity: what a value or a mention of one is
_SMALL: Final = 500  # fields
_SAMPLED: Final = 200  # fields
_OF_COLUMNS: Final = terms_of(
    " ".join(["average", *[LISTS["lists"][name] for name in ("most", "least", "more", "less", "totals")]])
)
_MAX_LEADING_WORDS: Final = 2  # before the figure of a value such as "up to 25"


@final
@mypyc_attr(acyclic=True)
class ValueEntry:
    """A value. Its tokens `first:last` are numbered as in the index."""

    def __init__(self, field: RecordField, source: i64, index: SourceIndex) -> None:
        self.field = field
        self.source = source  # the number of its text
        self.base: i64 = index.token_base[source]
        self.first: i64 = self.base + field.first
        self.last: i64 = self.base + field.last
        self.sentence: i64 = index.sentence_base[source] + field.sentence
        # The claim's words, set anew for each claim.
        self.held: i64 = 0  # in the value
        self.in_key: i64 = 0  # in its own key
        self.in_path: i64 = 0  # in that key and those above it
        self.in_label: i64 = 0  # in the first value of its record and of that record's parents
        self.in_record: i64 = 0  # in any value of these records
        self.is_partly_named = False  # the claim has some words of its label, and lacks others
        self.size = traits.count_content(index.traits, self.first, self.last)
        self.figures = traits.count_in(index.traits, self.first, self.last, traits.NUMBER)
        self.sort: i64 = WORDS
        self.amount: Quantity | None = None  # its tokens count from `first`

    def shares_column(self, other: "ValueEntry") -> bool:
        return self.source == other.source and self.field.column == other.field.column

    def is_plain_amount(self) -> bool:
        """As "25" and "12 euros a month" are, and "432 Haley Street, Goleta" and "2 - 1" are not."""
        amount = self.amount
        return amount is not None and self.size <= amount.last - amount.first + 2 and self.figures == 1

    def address(self, mentioned: i64) -> i64:
        """The claim's words that point here. `mentioned` are those that stand for values."""
        return self.in_path | ((self.in_label | (self.in_record & mentioned)) & ~self.held)


@final
class _Scratch:
    """For one text. The claim's words in each field and each record are cleared after use."""

    def __init__(self, text: PreparedText) -> None:
        self.known: list[ValueEntry | None] = [None] * len(text.fields)
        self.held = vec[i64]([0] * len(text.fields))
        self.by_record = vec[i64]([0] * text.record_count)


@final
class EntryFinder:
    """Serves one answer, within a fixed budget of tokens read."""

    def __init__(self, prefilter: Prefilter, budget: i64) -> None:
        self._prefilter = prefilter
        self._index = prefilter.index
        self._left = budget
        self._by_slot = vec[i64]([0] * len(prefilter.index.offsets))
        self._term_by_slot = vec[i64]([0] * len(prefilter.index.offsets))
        self._scratch: dict[int, _Scratch] = {}  # by text
        self.has_records = prefilter.index.has_records
        self.cut_short = False

    def find(self, claim: Claim, scope: Scope) -> list[ValueEntry]:
        """The values in scope that hold a word of the claim, or that one points to. The prefilter has its words."""
        self.cut_short = False
        index = self._index
        for word in range(claim.word_count()):
            slot = i64(claim.slots[claim.words[word]])
            self._by_slot[slot] |= bits.bit(word)
            self._term_by_slot[slot] = claim.terms[claim.words[word]]
        entries: list[ValueEntry] = []
        is_touched = vec[i32]([0] * len(index.texts))
        for sentence in self._prefilter.touched:
            is_touched[i64(index.text_of[sentence])] |= i32(index.is_table_row(sentence))
        for source in range(len(index.titles)):
            text = index.texts[source]
            if is_touched[source] and text.fields and self._afford(1):
                fields = self._fields_for(claim, text, source)
                if self._afford(text.tokens.count() * len(fields) // len(text.fields)):
                    self._add_entries(text, source, fields, scope, entries)
        self._left -= min(
            self._left, len(entries) * claim.word_count() // 2
        )  # each is tried for each mention
        for slot_used in claim.slots:
            self._by_slot[i64(slot_used)] = 0
        return entries

    def _afford(self, tokens: i64) -> bool:
        self.cut_short = self.cut_short or tokens > self._left
        self._left -= tokens if tokens <= self._left else 0
        return not self.cut_short

    def _fields_for(self, claim: Claim, text: PreparedText, source: i64) -> list[RecordField]:
        """Of a large text, only the fields near one that has a word of the claim."""
        if len(text.fields) <= _SMALL or _OF_COLUMNS.occur_in(claim.terms):
            return text.fields
        index, base = self._index, self._index.token_base[source]
        ranges: set[tuple[int, int]] = set()
        for sentence in self._prefilter.touched:
            if i64(index.text_of[sentence]) == source:
                first, end = i64(index.firsts[sentence]) - base, i64(index.firsts[sentence + 1]) - base
                for field in text.fields[text.fields_before(first) : text.fields_before(end - 1) + 1]:
                    if self._words_in(base + field.first, base + field.last):
                        ranges.add(_reach_of(field))
        fields: list[RecordField] = []
        for low, high in sorted(ranges):
            fields += text.fields[max(low, fields[-1].number + 1 if fields else 0) : high]
        return fields

    def _add_entries(
        self,
        text: PreparedText,
        source: i64,
        fields: list[RecordField],
        scope: Scope,
        entries: list[ValueEntry],
    ) -> None:
        index, base = self._index, self._index.token_base[source]
        if source not in self._scratch:
            self._scratch[source] = _Scratch(text)
        scratch = self._scratch[source]
        held, by_record, known = scratch.held, scratch.by_record, scratch.known
        read = fields if fields is text.fields else fields + _keys_above(fields)
        for field in read:
            held[field.number] = self._words_in(base + field.first, base + field.last)
            by_record[field.record.number] |= held[field.number] if field.kind == TEXT else i64(0)
        for field in fields:
            if field.kind == KEY or field.first == field.last:
                continue
            in_path, in_record = _in_path(field.key, held), _in_records(field.record, by_record)
            is_wanted = in_path | in_record | held[field.number] != 0 or is_time(
                index.terms[base + field.first]
            )
            if is_wanted and scope.holds(index.sentence_base[source] + field.sentence):
                entry = known[field.number] = known[field.number] or self._read(field, source)
                entry.held, entry.in_path, entry.in_record = held[field.number], in_path, in_record
                entry.in_key = i64(0) if field.key is None else held[field.key.number]
                self._read_labels(entry, text, held)
                entries.append(entry)
        for field in read:
            held[field.number] = by_record[field.record.number] = 0

    def _read(self, field: RecordField, source: i64) -> ValueEntry:
        entry = ValueEntry(field, source, self._index)
        if field.kind == TEXT:
            self._read_figure(entry)
        return entry

    def _words_in(self, first: i64, last: i64) -> i64:
        slots, terms = self._index.slots, self._index.terms
        words: i64 = 0
        for token in range(first, last):
            slot = i64(slots[token])
            if slot != NONE and self._by_slot[slot] and are_related(self._term_by_slot[slot], terms[token]):
                words |= self._by_slot[slot]
        return words

    def _read_labels(self, entry: ValueEntry, text: PreparedText, held: vec[i64]) -> None:
        entry.in_label, entry.is_partly_named = 0, False
        record: SourceRecord | None = entry.field.record
        while record is not None:
            label = None if record.label == NONE else text.fields[record.label]
            if label is not None and label.kind == TEXT and held[label.number]:
                entry.in_label |= held[label.number]
                if record is entry.field.record:
                    words = text.tokens.content_words(label.first, label.last)
                    entry.is_partly_named = bits.count(held[label.number]) < words
            record = record.parent

    def _read_figure(self, entry: ValueEntry) -> None:
        field, opening = entry.field, min(entry.last, entry.first + _MAX_LEADING_WORDS + 1)
        if not traits.count_in(self._index.traits, entry.first, opening, traits.NUMBER | traits.DATE):
            return
        run = self._index.run_of(entry.sentence, entry.first, entry.last)
        for read in run.quantities():
            if read.sort in (DAY, TIME):
                entry.sort = read.sort
            elif read.sort == AMOUNT and read.number != NONE and not read.is_vague:
                if read.unit == 0 and (field.unit or field.currency):
                    read.unit, read.is_money, read.is_year = (
                        field.unit or field.currency,
                        field.unit == 0,
                        False,
                    )
                read.value = -read.value if _is_bracketed(run, read) else read.value
                entry.sort, entry.amount = AMOUNT, read
            elif read.number == NONE:
                continue
            return


def _is_bracketed(value: Run, read: Quantity) -> bool:
    """Accounts write a loss as (8,100)."""
    start, end = i64(value.starts[read.number]), i64(value.ends[read.number])
    is_alone = read.first == 0 and read.last == value.length() - 1 and not read.is_year
    is_opened = is_alone and find_code(value.text, ord("("), max(0, start - 2), start) >= 0
    return is_opened and ")" in value.text[end : end + 2]


def _reach_of(field: RecordField) -> tuple[int, int]:
    """A value speaks of its whole record. Under a key, the first values stand for the others."""
    if field.kind == KEY:
        return field.number, min(field.number + _SAMPLED, field.record.end)
    return field.record.first, field.record.end


def _keys_above(fields: list[RecordField]) -> list[RecordField]:
    keys: dict[int, RecordField] = {}
    for field in fields:
        key = field.key
        while key is not None and key.number not in keys:
            keys[key.number], key = key, key.key
    return list(keys.values())


def _in_path(key: RecordField | None, held: vec[i64]) -> i64:
    words: i64 = 0
    while key is not None:
        words |= held[key.number]
        key = key.key
    return words


def _in_records(record: SourceRecord | None, by_record: vec[i64]) -> i64:
    words: i64 = 0
    while record is not None:
        words |= by_record[record.number]
        record = record.parent
    return words
