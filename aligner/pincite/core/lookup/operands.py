"""The figures of the sources from which a claim's own figure may have been worked out."""

from typing import Final, final

from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.base.terms import is_number
from pincite.core.lookup.amounts import Amount, is_amount_at
from pincite.core.lookup.entries import ValueEntry
from pincite.core.lookup.figure_clauses import clause_of, clause_words
from pincite.core.lookup.periods import is_period, period_of, period_of_entry
from pincite.core.pairing.survey import Survey
from pincite.core.search.claim import Claim
from pincite.core.search.index import SourceIndex
from pincite.core.search.prefilter import Prefilter
from pincite.core.text import traits
from pincite.core.text.language import Language, terms_of
from pincite.core.text.tokens import Tokens

_MAX_OPERANDS: Final = 10
_MAX_SENTENCES: Final = 5
_PER: Final = terms_of("per a an each every")
_RATE_REACH: Final = 7
_RECALL: Final = 40  # tokens of the answer before the claim, whose figures it may build on


@final
class Operand:
    """`words` are the claim's words that point to it. `when` is its year and month as one number, or 0."""

    def __init__(self, amount: Amount, sentence: i64, words: i64, entry: ValueEntry | None) -> None:
        self.amount = amount
        self.sentence = sentence
        self.words = words
        self.entry = entry
        self.when: i64 = 0
        self.is_restated = False  # by the claim itself
        self.count: i64 = NONE  # of a price "per seat": the claim's token that says how many seats

    def goes_with(self, other: "Operand") -> bool:
        """In a table, only the values of one row or one column do."""
        one, two = self.entry, other.entry
        return one is None or two is None or one.shares_column(two) or one.field.record is two.field.record


def sentences_about(survey: Survey, prefilter: Prefilter) -> list[int]:
    """The prose that the claim draws on, best first, and then the sentences beside the best."""
    index = prefilter.index
    found: list[int] = []
    for match in survey.passages():
        found += range(match.first_sentence, match.last_sentence + 1)
    found += [int(sentence) for sentence in prefilter.best_sentences()]
    for best in found[:1]:
        found += [
            each
            for each in (best - 1, best + 1)
            if 0 <= each < index.citable and index.text_of[each] == index.text_of[best]
        ]
    return [
        each for each in dict.fromkeys(found) if survey.scope.holds(each) and not index.is_table_row(each)
    ][:_MAX_SENTENCES]


def find_operands(
    survey: Survey, prefilter: Prefilter, entries: list[ValueEntry], answer: Tokens
) -> list[Operand]:
    claim, index = survey.claim, prefilter.index
    operands = _pointed_to(entries, index, claim.language)
    for sentence in sentences_about(survey, prefilter):
        first, end = i64(index.firsts[sentence]), i64(index.firsts[sentence + 1])
        for token in range(first, end):
            if is_amount_at(index.terms, index.traits, token) and not index.traits[token] & traits.VAGUE:
                amount = Amount(index.terms, index.traits, token)
                is_item_number = token == first and not amount.unit
                if not amount.is_year() and not is_item_number and len(operands) < _MAX_OPERANDS:
                    operand = Operand(amount, sentence, clause_words(claim, index, sentence, token)[0], None)
                    low, high = clause_of(index, sentence, token)
                    operand.when = period_of(claim.language, index.terms, index.traits, low, high)
                    operand.count = _count_for(
                        claim, index, amount.last + 1, min(end, amount.last + _RATE_REACH)
                    )
                    operands.append(operand)
    for token in range(claim.first + claim.length() - 1, max(0, claim.first - _RECALL) - 1, -1):
        if len(operands) < _MAX_OPERANDS + 4 and is_amount_at(answer.terms, answer.traits, token):
            _add_restated(operands, answer, token, survey, index)
    return operands


def _count_for(claim: Claim, index: SourceIndex, first: i64, end: i64) -> i64:
    """The claim's number of the thing that these tokens give a rate for, or NONE."""
    for there in range(first + 1, end):
        if index.terms[there - 1] in _PER and traits.is_content(i64(index.traits[there])):
            for token in range(1, claim.length()):
                is_counted = claim.slots[token] == index.slots[there] and is_number(claim.terms[token - 1])
                if is_counted and not is_period(claim.terms[token]):
                    return token - 1
    return NONE


def _pointed_to(entries: list[ValueEntry], index: SourceIndex, language: Language) -> list[Operand]:
    """The values that most of the claim's words point to."""
    ranked = sorted(
        [
            (-bits.count(entry.address(-1)), at)
            for at, entry in enumerate(entries)
            if entry.is_plain_amount() and entry.in_path | entry.in_label
        ]
    )
    operands: list[Operand] = []
    for _, at in ranked[:_MAX_OPERANDS]:
        entry = entries[at]
        amount = entry.amount
        if amount is not None and not (amount.is_year() and entry.field.number == entry.field.record.label):
            operand = Operand(amount, entry.sentence, entry.address(-1), entry)
            operand.when = period_of_entry(entry, index, language)
            operands.append(operand)
    return operands


def _add_restated(
    operands: list[Operand], answer: Tokens, token: i64, survey: Survey, index: SourceIndex
) -> None:
    """A figure that the answer has just given counts if the sources have it."""
    own = Amount(answer.terms, answer.traits, token)
    if own.is_year() or answer.traits[token] & traits.VAGUE:
        return
    is_own = token >= survey.claim.first
    for known in operands:
        if known.amount.value == own.value:
            known.is_restated = known.is_restated or is_own
            return
    sentence, there = index.first_occurrence(answer.terms[token])
    if there != NONE and survey.scope.holds(sentence) and sentence < index.citable:
        operand = Operand(Amount(index.terms, index.traits, there), sentence, 0, None)
        operand.is_restated = is_own
        operands.append(operand)
