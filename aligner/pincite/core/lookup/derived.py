"""Checks the figures of a claim that no source gives, but that may follow from those that they do give."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.lookup.amounts import Stated, is_amount_at
from pincite.core.lookup.arithmetic import CUES, Sums, Working
from pincite.core.lookup.calendar import Day, days_among, ends_of, spans_between
from pincite.core.lookup.entries import DAY, ValueEntry
from pincite.core.lookup.operands import Operand, find_operands, sentences_about
from pincite.core.lookup.other_figures import measured_figures
from pincite.core.lookup.periods import is_period, periods_a_year
from pincite.core.pairing.lookup import Lookup, Objection
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED
from pincite.core.search.prefilter import Prefilter
from pincite.core.text import traits
from pincite.core.text.comparators import FALLS, RISES, comparator_of
from pincite.core.text.language import term_of, terms_of
from pincite.core.text.tokens import Tokens

_OF_DEADLINES: Final = terms_of(
    "by until till expire expiry end deadline due later latest last through renew lapse"
)
_OF_DURATIONS: Final = terms_of(
    "last take after later before earlier old age run span between apart for spend live"
)
_INSTALMENTS: Final = terms_of("pay payable bill invoice")  # a yearly rent may be "payable monthly"
_BY: Final[i64] = term_of("by")
_MAX_FIGURES: Final = 4
_COPIED: Final = 0.5
_SHORT_CLAIM: Final = 11  # words; in a longer one, "total" or "more" may belong to anything
_MAX_DAYS: Final = 6
_RATE_REACH: Final = 6
_MAX_QUOTED: Final = 30  # tokens


def check_derived(
    survey: Survey, prefilter: Prefilter, entries: list[ValueEntry], answer: Tokens, lookup: Lookup
) -> None:
    claim = survey.claim
    lacking = claim.figures & ~survey.in_support
    for amount in measured_figures(claim):  # the 30 of "30 days" is not that of "30%"
        if claim.words_between(amount.first, amount.last + 1) & ~survey.found and not entries:
            lacking |= bits.bit(claim.word_at[amount.token])
    lacking &= ~lookup.derived
    if lacking and bits.count(lacking) <= _MAX_FIGURES:
        _Derivation(survey, prefilter, entries, answer, lookup).check(lacking)


@final
class _Derivation:
    def __init__(
        self, survey: Survey, prefilter: Prefilter, entries: list[ValueEntry], answer: Tokens, lookup: Lookup
    ) -> None:
        self._survey = survey
        self._claim = survey.claim
        self._index = prefilter.index
        self._prefilter = prefilter
        self._entries = entries
        self._lookup = lookup
        self._operands = find_operands(survey, prefilter, entries, answer)

    def check(self, lacking: i64) -> None:
        claim = self._claim
        for token in claim.words:
            if bits.has(lacking, claim.word_at[token]) and is_amount_at(claim.terms, claim.traits, token):
                stated = Stated(claim, token)
                if not stated.amount.is_year() and not self._check_amount(stated):
                    self._check_duration(stated)
        for day in days_among(claim.language, claim.terms, claim.traits, 0, claim.length()):
            if claim.words_between(day.first, day.last + 1) & lacking:
                self._check_day(day)

    def _cues(self, first: i64, last: i64) -> vec[i64]:
        """A word that the claim copies from a sentence with another figure in this one's place announces no sum."""
        claim = self._claim
        for match in self._survey.ranked[:1]:
            adds_by = first > 0 and claim.terms[first - 1] == _BY and match.pairs[first - 1] == UNPAIRED
            if (
                not adds_by
                and match.alignment >= _COPIED
                and any(
                    each.first <= last and first <= each.last and each.code != "unit_mismatch"
                    for each in match.conflicts
                )
            ):
                copied = vec[i64](
                    [claim.terms[at] for at in range(claim.length()) if match.pairs[at] != UNPAIRED]
                )
                return vec[i64]([term for term in claim.terms if term not in copied])
        return claim.terms

    def _check_amount(self, stated: Stated) -> bool:
        amount = stated.amount
        operands = [each for each in self._operands if each.amount.value != amount.value]
        sums = Sums(self._claim, stated, operands, self._cues(amount.first, amount.last))
        sums.work_out([self._periods_a_year(operand) for operand in operands])
        for working in sums.called_for + sums.possible:
            if stated.agrees_with(working.value) and self._is_about(working.operands):
                if not self._object_to_direction(working):
                    self._confirm(amount.first, amount.last, [each.sentence for each in working.operands])
                return True
        is_given = bits.has(self._survey.found, self._claim.word_at[amount.token])
        is_bound = (
            comparator_of(self._claim.language, self._claim.terms, self._claim.traits, amount.token) != NONE
        )
        meant = None if is_given or is_bound else self._meant(sums.called_for)
        if meant is not None:
            tokens = [each.amount.first for each in meant.operands] + [
                each.amount.last for each in meant.operands
            ]
            self._object(
                amount.first,
                amount.last,
                min(tokens),
                max(tokens),
                meant.operands[0].amount.last,
                meant.operands[0].amount.first,
            )
        return meant is not None

    def _is_about(self, operands: list[Operand]) -> bool:
        """Figures of which the claim says nothing are taken on trust only if it names nothing else."""
        claim = self._claim
        return claim.names & ~self._survey.found & ~claim.asked == 0 or any(each.words for each in operands)

    def _meant(self, workings: list[Working]) -> Working | None:
        """The working whose every operand the claim points to, more than to those of any other."""
        best: Working | None = None
        most: i64 = 0
        is_tied = False
        for working in workings:
            counts = [bits.count(each.words) + 2 * i64(each.is_restated) for each in working.operands]
            count = i64(min(counts)) * 100 + i64(sum(counts))
            if best is not None and count == most and working.operands != best.operands:
                is_tied = True
            elif count > most and min(counts) > 0:
                best, most, is_tied = working, count, False
        return None if is_tied else best

    def _periods_a_year(self, operand: Operand) -> float:
        index, entry = self._index, operand.entry
        if entry is None:
            first, end = i64(index.firsts[operand.sentence]), i64(index.firsts[operand.sentence + 1])
            after = operand.amount.last + 1
            stop = after
            while stop < min(end, after + _RATE_REACH) and index.terms[stop] not in _INSTALMENTS:
                stop += 1
            following = periods_a_year(index.terms, after, stop)
            return following or periods_a_year(
                index.terms, max(first, after - _RATE_REACH), operand.amount.first
            )
        key = entry.field.key
        own = periods_a_year(index.terms, operand.amount.last + 1, entry.last)
        return (
            own
            if own or key is None
            else periods_a_year(index.terms, entry.base + key.first, entry.base + key.last)
        )

    def _object_to_direction(self, working: Working) -> bool:
        """The difference is right, but the later figure is not the larger or smaller one that the claim says."""
        claim, one, other = self._claim, working.operands[0], working.operands[-1]
        moves = [at for at in range(claim.length()) if claim.terms[at] in RISES or claim.terms[at] in FALLS]
        if (
            len(moves) != 1
            or one.when == other.when
            or min(one.when, other.when) == 0
            or (one.when > 99) != (other.when > 99)
        ):
            return False
        later = one if one.when > other.when else other
        has_risen = abs(later.amount.value) == max(abs(one.amount.value), abs(other.amount.value))
        if has_risen == (claim.terms[moves[0]] in RISES):
            return False
        objection = Objection("opposite_word", moves[0], moves[0], later.amount.first, later.amount.last)
        self._lookup.add_objection("direction", objection, True)
        return True

    def _source_days(self) -> list[Day]:
        index, language = self._index, self._claim.language
        days: list[Day] = []
        for sentence in sentences_about(self._survey, self._prefilter):
            days += days_among(
                language,
                index.terms,
                index.traits,
                i64(index.firsts[sentence]),
                i64(index.firsts[sentence + 1]),
            )
        for entry in self._entries:
            if entry.sort == DAY and len(days) < _MAX_DAYS:
                days += days_among(language, index.terms, index.traits, entry.first, entry.last)
        return days[:_MAX_DAYS]

    def _check_duration(self, stated: Stated) -> None:
        amount, index = stated.amount, self._index
        if amount.unit == 0 or not _OF_DURATIONS.occur_in(self._cues(amount.first, amount.last)):
            return
        days = self._source_days()
        for at, one in enumerate(days):
            for other in days[at + 1 :]:
                spans = spans_between(one, other, amount.unit, self._claim.language)
                if any(stated.agrees_with(span) for span in spans):
                    self._confirm(
                        amount.first,
                        amount.last,
                        [index.sentence_at(one.first), index.sentence_at(other.first)],
                    )
                    return

    def _check_day(self, day: Day) -> None:
        if not _OF_DEADLINES.occur_in(self._cues(day.first, day.last)):
            return
        index = self._index
        starts = self._source_days()
        tried: list[Operand] = []
        for start in starts:
            for period in self._operands:
                ends = ends_of(start, period.amount, self._claim.language)
                if any(day.is_on(end) for end in ends) and (start.month or not day.month):
                    self._confirm(day.first, day.last, [index.sentence_at(start.first), period.sentence])
                    return
                tried += [period] if ends else []
        if len(tried) == 1 and starts[0].day and day.day and bits.count(tried[0].words) > 1:
            amount = tried[0].amount
            is_stated = any(day.is_on(start.ordinal()) for start in starts)
            in_working_days = self._index.terms[amount.token + 1] != amount.unit
            if not is_stated and not in_working_days:
                low, high = min(amount.first, starts[0].first), max(amount.last, starts[0].last)
                self._object(day.first, day.last, low, high, amount.last, amount.first)

    def _confirm(self, first: i64, last: i64, sentences: list[int]) -> None:
        claim, lookup = self._claim, self._lookup
        lookup.derived |= claim.words_between(first, last + 1) | self._factors()
        lookup.sentences += sentences
        for token in claim.words:
            term = claim.terms[token]
            if term in CUES or term in _OF_DEADLINES or term in _OF_DURATIONS or is_period(term):
                lookup.derived |= bits.bit(claim.word_at[token])

    def _factors(self) -> i64:
        """The six of "six months", and of "six seats" if there is a price per seat."""
        claim = self._claim
        counts: i64 = 0
        for operand in self._operands:
            if operand.count != NONE:
                counts |= bits.bit(claim.word_at[operand.count])
        for token in range(1, claim.length()):
            if is_period(claim.terms[token]) and claim.traits[token - 1] & traits.NUMBER:
                counts |= bits.bit(claim.word_at[token - 1])
        return counts

    def _object(self, first: i64, last: i64, low: i64, high: i64, one_last: i64, one_first: i64) -> None:
        """Quote the source from the first operand to the last if they are close, and else one of them."""
        index, claim = self._index, self._claim
        if (
            high - low > _MAX_QUOTED
            or index.text_of[index.sentence_at(low)] != index.text_of[index.sentence_at(high)]
        ):
            low, high = one_first, one_last
        own = claim.words_between(first, last + 1)
        strays = claim.all & ~self._survey.found & ~claim.asked & ~claim.common & ~own
        # A figure from nowhere may be a factor that was not understood.
        has_unknowns = strays & (claim.names | (claim.figures & ~self._factors())) != 0
        is_clear = bits.count(strays) <= 2 and not has_unknowns and claim.word_count() <= _SHORT_CLAIM
        self._lookup.add_objection(
            "arithmetic", Objection("derived_figure", first, last, low, high), is_clear
        )
