"""Finds a figure that the prose gives, but for something else: the pet deposit's $400 as the security deposit."""

from typing import Final

from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.lookup.amounts import Amount, is_amount_at
from pincite.core.lookup.figure_clauses import clause_of, clause_words
from pincite.core.lookup.mentions import parts_of
from pincite.core.lookup.respective import RESPECTIVELY
from pincite.core.pairing.expressions import CONVERSION_TOLERANCE
from pincite.core.pairing.lookup import Lookup, Objection
from pincite.core.pairing.survey import Survey
from pincite.core.search.claim import Claim
from pincite.core.text import traits

_MAX_OCCURRENCES: Final = 4
_MAX_PASSAGES: Final = 3
_MIN_ADDRESS: Final = 2
_SHORT_PART: Final = 2


def measured_figures(claim: Claim) -> list[Amount]:
    """The claim's amounts that have a unit, or are in digits and no year."""
    amounts: list[Amount] = []
    for token in claim.words:
        if claim.traits[token] & traits.NUMBER and is_amount_at(claim.terms, claim.traits, token):
            amount = Amount(claim.terms, claim.traits, token)
            if amount.unit or not (amount.is_year() or claim.traits[token] & traits.SPELLED):
                amounts.append(amount)
    return amounts


def check_other_figures(survey: Survey, amounts: list[Amount], lookup: Lookup) -> None:
    """Another figure's clause has all that the claim says of this one, whose own is about something else."""
    claim, index = survey.claim, survey.index
    if amounts and RESPECTIVELY in claim.terms:  # a figure's neighbours then say nothing of what it is for
        return
    for amount in amounts:
        slot = i64(claim.slots[amount.token])
        if claim.has_negation or not 0 < index.occurrences(slot) <= _MAX_OCCURRENCES:
            continue
        own = claim.words_between(amount.first, amount.last + 1)
        if survey.ranked and own & claim.figures & survey.ranked[0].covered & ~survey.ranked[0].exact:
            continue  # the passage has it in another form
        about = _words_about(claim, amount.token) & ~own & ~claim.figures
        if bits.count(about) < _MIN_ADDRESS:
            about = claim.all & ~own if claim.figures & ~own == 0 else i64(0)
        held = _held_address(survey, slot, about)
        rival = (
            None
            if held == NONE or own & (lookup.derived | lookup.placed)
            else _rival(survey, amount, about, held)
        )
        if rival is not None:
            objection = Objection("number_mismatch", amount.first, amount.last, rival.first, rival.last)
            lookup.add_objection("other_figure", objection, True)


def _words_about(claim: Claim, token: i64) -> i64:
    """Those of the figure's part of the claim, and of an opening such as "In Paris,"."""
    parts = parts_of(claim)
    is_an_opening = bits.count(parts[0]) <= _SHORT_PART and parts[0] & claim.figures == 0
    return parts[token] | parts[0] if is_an_opening else parts[token]


def _held_address(survey: Survey, slot: i64, about: i64) -> i64:
    """The words that any clause with the claim's figure has; NONE if one of them names nothing of its own."""
    index = survey.index
    held: i64 = NONE
    for at in range(index.offsets[slot], index.offsets[slot + 1]):
        sentence, token = index.postings[at] >> 32, index.postings[at] & 0xFFFFFFFF
        if survey.scope.holds(sentence):
            words, foreign = clause_words(survey.claim, index, sentence, token)
            names_its_own = foreign or words & ~about & ~survey.claim.figures & ~survey.claim.common
            if not names_its_own or index.is_table_row(sentence) or index.refers_back(sentence):
                return NONE
            held = max(held, 0) | (words & about)
    return held


def _tells_apart(claim: Claim, words: i64) -> bool:
    """One everyday word may stand in a clause by chance."""
    return words & ~claim.common != 0 or bits.count(words) > 1


def _stands_beside(survey: Survey, amount: Amount, other: Amount, sentence: i64) -> bool:
    """Without a unit, only a sentence that they share says that two figures are of one kind."""
    index = survey.index
    terms = index.terms[i64(index.firsts[sentence]) : i64(index.firsts[sentence + 1])]
    return not other.is_year() and survey.claim.terms[amount.token] in terms


def _has_in_part(claim: Claim, amount: Amount, figure: i64) -> bool:
    parts = parts_of(claim)
    return any(claim.terms[token] == figure and parts[token] == parts[amount.token] for token in claim.words)


def _are_alike(claim: Claim, amount: Amount, other: Amount) -> bool:
    """Whether both measure one thing, and differ."""
    if other.unit == amount.unit:
        return True
    ratio = claim.language.unit_ratio(other.unit, amount.unit)
    return ratio > 0.0 and abs(other.value * ratio - amount.value) > CONVERSION_TOLERANCE * amount.value


def _rival(survey: Survey, amount: Amount, about: i64, held: i64) -> Amount | None:
    claim, index = survey.claim, survey.index
    for match in survey.ranked[:_MAX_PASSAGES] if _tells_apart(claim, about & ~held) else []:
        for token in range(match.origin, match.origin + len(match.terms)):
            if not index.traits[token] & traits.NUMBER or _has_in_part(claim, amount, index.terms[token]):
                continue
            other = Amount(index.terms, index.traits, token)
            sentence = index.sentence_at(token)
            if (
                not _are_alike(claim, amount, other)
                or index.is_table_row(sentence)
                or not is_amount_at(index.terms, index.traits, token)
                or not (amount.unit or _stands_beside(survey, amount, other, sentence))
            ):
                continue
            words = clause_words(claim, index, sentence, token)[0] & about
            lacks_little = (
                bits.count(about & ~words) <= 1 and about & ~words & survey.found & ~claim.common == 0
            )
            if (
                lacks_little
                and held & ~words == 0
                and _tells_apart(claim, words & ~held)
                and bits.count(words) >= _MIN_ADDRESS
            ):
                first, end = clause_of(index, sentence, token)
                if not any(index.terms[at] == claim.terms[amount.token] for at in range(first, end)):
                    return other
    return None
