"""What a text's figures are given in: the unit, currency and scale that a key, a row's label or a note says."""

import re
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from pincite.core.base.indexes import NONE, count_below
from pincite.core.base.int_table import ABSENT, IntTable
from pincite.core.base.terms import is_number, scaled, value_of
from pincite.core.reading.fields import KEY, TEXT, Line, RecordField
from pincite.core.reading.scales import Scale, may_end_a_scale, scale_in, scale_notes
from pincite.core.text import traits
from pincite.core.text.language import listed, term_of
from pincite.core.text.tokens import Tokens

_PER: Final[i64] = term_of("per")
_PERCENT: Final[i64] = term_of("percent")
_SCALE_WORDS: Final = listed("scales_of_tables")
_NEVER_SCALED: Final = re.compile(r"\bper\b|\beps\b|price|dividend|average|%", re.I)
_YEAR_OR_CENTS: Final = re.compile(r"(?<![\d,.])(?:19|20)\d\d(?![\d,.])|\.\d\d(?!\d)")
_HAS_SCALE: Final = re.compile(r"[a-zA-Z]")
_MAX_HEADING: Final = 300
_MAX_AMOUNT_TOKENS: Final = 2
_MAX_ANSWER_FIGURES: Final = 64
_NEAR: Final = 0.1


@final
class AnswerFigures:
    """The figures of an answer. They decide whether 48,200 "in thousands" is matched as written or as meant."""

    def __init__(self, answer: Tokens) -> None:
        self.written = IntTable()  # 1 for a sum of money
        self.large = vec[float]()
        states_scale = False
        for token in range(answer.count()):
            term, kind = answer.terms[token], i64(answer.traits[token])
            if kind & traits.NUMBER and is_number(term):
                is_money = token > 0 and answer.traits[token - 1] & traits.CURRENCY != 0
                self.written.put(term, i64(is_money))
                if abs(value_of(term)) >= 1000.0 and len(self.large) < _MAX_ANSWER_FIGURES:
                    self.large = append(self.large, value_of(term))
            states_scale = states_scale or kind & traits.SCALE != 0 or term in _SCALE_WORDS
        self.states_scale = states_scale

    def has_near(self, term: i64) -> bool:
        value = abs(value_of(term))
        for figure in self.large:
            if abs(abs(figure) - value) <= _NEAR * value:
                return True
        return self.written.has(term)


@final
class Measures:
    """Fills in each field's unit, currency and power, and lists the figures that a scale may apply to."""

    def __init__(self, text: str, tokens: Tokens) -> None:
        self._text = text
        self._tokens = tokens
        self._caption: Scale | None = None
        self._unread_caption = ""
        self._scales: dict[str, Scale | None] = {}
        self._scalable = vec[i64]()  # in turn: a token, its power, and 1 if the scale surely applies

    def note_caption(self, start: i64, end: i64) -> None:
        """It is read only if an amount follows."""
        self._caption, self._unread_caption = None, self._text[max(start, end - _MAX_HEADING) : end]

    def _scale_of_caption(self) -> Scale | None:
        if self._caption is None and self._unread_caption:
            notes = scale_notes(self._unread_caption)
            self._caption = notes[-1] if notes else scale_in(self._unread_caption)
        self._unread_caption = ""
        return self._caption

    def read_line(self, line: Line) -> None:
        label: RecordField | None = None
        if line.lead is None and all(field.kind == KEY for field in line.fields) and not line.is_escaped:
            self._caption = self._scale_of(line.fields[0]) or self._caption  # a table's corner
        for field in line.fields:
            if field.kind == KEY:
                self._inherit(field, field.key)
                self._read_heading(field)
            elif field.kind == TEXT and self._has_figure(field):
                self._read_amount(field, label)
            elif field.kind == TEXT and field.number == field.record.label:
                label = field
                self._read_heading(field)
            is_one_word = field.kind == TEXT and field.last == field.first + 1
            if is_one_word and self._tokens.traits[field.first] & traits.CURRENCY:
                field.record.currency = self._tokens.terms[field.first]

    def finish(self, fields: list[RecordField]) -> None:
        """Let each note in prose hold for the figures after it. `fields` are in the order of their tokens."""
        self._scales.clear()
        tokens, notes = self._tokens, scale_notes(self._text)
        at = 0
        for number, note in enumerate(notes):
            end = notes[number + 1].start if number + 1 < len(notes) else i64(len(self._text))
            for token in range(count_below(tokens.starts, note.end), count_below(tokens.starts, end)):
                while at < len(fields) and fields[at].last <= token:
                    at += 1
                if not (at < len(fields) and fields[at].first <= token and fields[at].power):
                    self._offer(token, note.power, False)

    def has_scales(self) -> bool:
        return len(self._scalable) > 0

    def rescale(self, answer: AnswerFigures, terms: vec[i64], base: i64) -> None:
        """Give the scaled value to this text's figures, which start at `terms[base]`, where the answer calls for it."""
        for at in range(0, len(self._scalable), 3):
            token = base + self._scalable[at]
            meant = scaled(terms[token], self._scalable[at + 1])
            is_sure, as_written = self._scalable[at + 2] == 1, answer.written.get(terms[token])
            if as_written == ABSENT:
                applies = answer.has_near(meant) or (is_sure and not answer.states_scale)
            else:
                applies = is_sure and as_written == 1 and not answer.states_scale
            if applies:
                terms[token] = meant

    def _read_amount(self, field: RecordField, label: RecordField | None) -> None:
        self._inherit(field, field.key)
        self._inherit(field, label)
        if field.unit or field.last - field.first > _MAX_AMOUNT_TOKENS:
            field.power = 0
            return
        caption = self._scale_of_caption()
        if caption is not None and field.power == 0:
            field.power, field.currency = caption.power, field.currency or caption.currency
        if field.power:
            is_sure = not self._is_never_scaled(field.key) and not self._is_never_scaled(label)
            field.is_surely_scaled = (
                is_sure and _YEAR_OR_CENTS.search(self._text, field.start, field.end) is None
            )
            for token in range(field.first, field.last):
                self._offer(token, field.power, field.is_surely_scaled)

    def _offer(self, token: i64, power: i64, is_sure: bool) -> None:
        """A figure with a unit or scale of its own is left as it is."""
        tokens = self._tokens
        if not is_number(tokens.terms[token]):
            return
        written = self._text[i64(tokens.starts[token]) : i64(tokens.ends[token])]
        has_unit = token + 1 < tokens.count() and tokens.traits[token + 1] & traits.UNIT != 0
        if not has_unit and _HAS_SCALE.search(written) is None:
            self._scalable = append(append(append(self._scalable, token), power), i64(is_sure))

    def _read_heading(self, heading: RecordField) -> None:
        """In "Price per month" the month is no unit, and in "Day" the day is none."""
        tokens = self._tokens
        is_rate = False
        for token in range(heading.first, heading.last):
            term = tokens.terms[token]
            unit = tokens.language.units.get(term)
            is_rate = is_rate or term == _PER
            if tokens.traits[token] & traits.CURRENCY:
                heading.currency = term
            elif unit != ABSENT and not is_rate and not tokens.traits[token] & traits.NUMBER:
                is_unit = term == _PERCENT or (token > heading.first and self._is_set_off(token, heading))
                heading.unit = tokens.language.terms[unit] if is_unit else heading.unit
        scale = self._scale_of(heading)
        if scale is not None:
            heading.power, heading.currency, heading.unit = scale.power, heading.currency or scale.currency, 0

    def _is_set_off(self, token: i64, heading: RecordField) -> bool:
        """Whether a word ends its heading as in "Weight (kg)", `timeout_seconds` or `retentionDays`."""
        start = i64(self._tokens.starts[token])
        return token == heading.last - 1 and self._text[start - 1] != " "

    def _scale_of(self, heading: RecordField) -> Scale | None:
        ends = self._tokens.ends
        if not any(may_end_a_scale(self._text, i64(ends[at])) for at in range(heading.first, heading.last)):
            return None
        written = self._text[heading.start : min(heading.end, heading.start + _MAX_HEADING)]
        if written not in self._scales:
            self._scales[written] = scale_in(written)
        return self._scales[written]

    def _is_never_scaled(self, heading: RecordField | None) -> bool:
        if heading is None:
            return False
        end = min(heading.end, heading.start + _MAX_HEADING)
        return _NEVER_SCALED.search(self._text, heading.start, end) is not None

    def _has_figure(self, field: RecordField) -> bool:
        for token in range(field.first, min(field.last, field.first + _MAX_AMOUNT_TOKENS)):
            if self._tokens.traits[token] & (traits.NUMBER | traits.SPELLED) == traits.NUMBER:
                return True
        return False

    def _inherit(self, field: RecordField, heading: RecordField | None) -> None:
        if heading is not None and heading.number != NONE:
            field.unit = field.unit or heading.unit
            field.currency = field.currency or heading.currency
            field.power = field.power or heading.power
