"""Looks for a working behind each of a claim's figures that its evidence does not give."""

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from pincite.core.base import bits
from pincite.core.base.indexes import NONE, first_distinct
from pincite.core.pairing.survey import Survey
from pincite.core.search.claim import Claim
from pincite.core.search.prefilter import Prefilter
from pincite.core.statements.quantity import AMOUNT, DAY, EXACT, PERCENT, SAME, Quantity, relate
from pincite.core.statements.statement import Statement
from pincite.core.text import traits
from pincite.core.text.language import listed, term_of
from pincite.core.working.arithmetic import CUES, FALLS, RISES, Sums
from pincite.core.working.calendar import ways_to_day, ways_to_duration
from pincite.core.working.working import Operand, Working

_OF_DATES: Final = listed("of_dates")
_OF: Final[i64] = term_of("of")
_MAX_WANTED: Final = 4
_MAX_OPERANDS: Final = 18
_MAX_TOLD: Final = 6
_MAX_SENTENCES: Final = 5
_NEAR: Final = 6  # words from a figure, for one that points to it


@final
@mypyc_attr(acyclic=True)
class Derivation:
    """The masks are sets of the claim's words."""

    def __init__(self) -> None:
        self.told: i64 = 0  # figures that the user gave
        self.reachable: i64 = 0  # figures that some working gives
        self.from_told: i64 = 0  # those of them that a figure of the user's leads to
        self.unsure: i64 = 0  # figures of a kind that the given ones might yield in more steps than are tried
        self.around: i64 = 0  # the words beside the operands of `workings`
        self.shown: i64 = (
            0  # figures that the working which the claim calls for gives, and the words that call
        )
        self.workings: list[Working] = []  # for those
        self.wrong: Quantity | None = (
            None  # a figure whose working the claim spells out, and that is not its result
        )
        self.wrong_working: Working | None = None

    def sentences(self) -> list[int]:
        ways = self.workings if self.wrong_working is None else [self.wrong_working]
        return [int(each.sentence) for way in ways for each in way.operands if each.sentence != NONE]


def derive(survey: Survey, prefilter: Prefilter, given: list[Operand], told: list[Quantity]) -> Derivation:
    """`given` are figures of records and of the answer so far, and `told` those that the user gave."""
    claim, derivation = survey.claim, Derivation()
    wanted: list[Quantity] = []
    for ours in claim.quantities():
        words = claim.words_between(ours.first, ours.last + 1)
        if (ours.sort == DAY or ours.number != NONE) and _is_among(ours, told):
            derivation.told |= words
        elif ours.sort in (AMOUNT, DAY) and words & claim.figures & ~_in_best(survey):
            wanted.append(ours)
    if len(wanted) > _MAX_WANTED:
        derivation.unsure = claim.figures
    elif wanted:
        operands = _operands(survey, prefilter, given, told)
        for ours in wanted:
            _work_out(claim, ours, operands, derivation)
    return derivation


def _in_best(survey: Survey) -> i64:
    return survey.ranked[0].covered | survey.ranked[0].context if survey.ranked else i64(0)


def _is_among(ours: Quantity, others: list[Quantity]) -> bool:
    for other in others:
        if relate(ours, other, False) == SAME or (
            ours.sort == other.sort == AMOUNT and ours.value == other.value and ours.is_like(other)
        ):
            return True
    return False


def _work_out(claim: Claim, ours: Quantity, operands: list[Operand], derivation: Derivation) -> None:
    others = [
        each
        for each in operands
        if relate(ours, each.quantity, True) != SAME and each.quantity.value != -ours.value
    ]
    amounts = [each for each in others if each.quantity.sort == AMOUNT and not each.quantity.is_year]
    sums = Sums(claim, ours)
    if ours.sort == DAY or ours.is_year:
        right = ways_to_day(ours, others)
    else:
        sums.try_all(amounts)
        right = [way for way in sums.ways if ours.rounds(way.value)]
        right += ways_to_duration(ours, others) if ours.is_duration() else []
    words = claim.words_between(ours.first, ours.last + 1)
    derivation.reachable |= words if right else i64(0)
    for way in right:
        derivation.from_told |= words if any(each.is_told for each in way.operands) else i64(0)
    for way in right:
        if way.is_called_for and _is_pointed_to(way) and len(others) == len(operands):
            derivation.shown |= (
                words
                | (claim.among(CUES) & ~claim.among(RISES) & ~claim.among(FALLS))
                | claim.among(_OF_DATES)
            )
            derivation.workings.append(way)
            for each in way.operands:
                derivation.around |= each.words | _restating(claim, each)
            return
    if any(each.is_told for each in others) or sum([each.quantity.unit == ours.unit for each in amounts]) > 1:
        derivation.unsure |= words
    spelled_out = [way for way in sums.ways if _is_spelled_out(claim, ours, way)]
    if not right and spelled_out and len(claim.quantities()) == 3 and len(others) == len(operands):
        derivation.wrong, derivation.wrong_working = ours, spelled_out[0]


def _is_spelled_out(claim: Claim, ours: Quantity, way: Working) -> bool:
    """As "80% of 900 tonnes is 765 tonnes" is: the claim has both operands, and nothing else but the result."""
    if (
        len(way.operands) != 2
        or ours.bound != EXACT
        or ours.is_vague
        or ours.unit not in (way.operands[0].quantity.unit, PERCENT)
    ):
        return False
    restated = [each for each in claim.quantities() if each is not ours]
    is_both = all(any(_is_among(each, [operand.quantity]) for each in restated) for operand in way.operands)
    is_share_of = any(each.unit == PERCENT and claim.following(each.last) == _OF for each in restated)
    if not (is_share_of or CUES.occur_in(claim.terms)):
        return False  # with "six hours at $20" a rule of the source may halve the product
    is_product = way.operands[1].quantity.unit == PERCENT != way.operands[0].quantity.unit
    return (
        is_both
        and way.operands[0].quantity.value != way.operands[1].quantity.value
        and (is_share_of or not is_product)
    )


def _restating(claim: Claim, operand: Operand) -> i64:
    words: i64 = 0
    for ours in claim.quantities():
        if ours.is_period() or _is_among(ours, [operand.quantity]):
            words |= claim.words_between(ours.first, ours.last + 1)
    return words


def _is_pointed_to(way: Working) -> bool:
    return all(each.is_restated or each.words != 0 for each in way.operands)


def _operands(
    survey: Survey, prefilter: Prefilter, given: list[Operand], told: list[Quantity]
) -> list[Operand]:
    """Those that the claim restates come first, so that they are never left out."""
    claim, index = survey.claim, survey.index
    found: list[Operand] = []
    for sentence in _sentences_about(survey):
        statement = index.statement(sentence, sentence)
        quantities = statement.quantities()
        for at, quantity in enumerate(quantities):
            if _is_operand(quantity):
                operand = Operand(quantity, sentence, False)
                operand.words = _words_near(claim, statement, quantity, prefilter.masks[sentence])
                operand.period = _period_after(quantities, at)
                found.append(operand)
    found = [Operand(each, NONE, True) for each in told if _is_operand(each)][:_MAX_TOLD] + found + given
    for operand in found:
        operand.is_restated = _is_among(operand.quantity, claim.quantities())
    own = [
        each
        for each in claim.quantities()
        if _is_operand(each) and not _is_among(each, [o.quantity for o in found])
    ]
    restated = [each for each in found if each.is_restated]
    chosen = restated + [each for each in found if not each.is_restated]
    return chosen[:_MAX_OPERANDS] + [_restated(each) for each in own if _is_known(survey, each)]


def _restated(quantity: Quantity) -> Operand:
    operand = Operand(quantity, NONE, False)
    operand.is_restated = True
    return operand


def _is_known(survey: Survey, ours: Quantity) -> bool:
    return survey.claim.words_between(ours.first, ours.last + 1) & survey.claim.figures & ~survey.found == 0


def _is_operand(quantity: Quantity) -> bool:
    is_item_number = quantity.first == 0 and quantity.unit == 0 and quantity.value < 100.0
    return quantity.sort == DAY or (
        quantity.sort == AMOUNT and not quantity.is_period() and not is_item_number
    )


def _sentences_about(survey: Survey) -> list[int]:
    """The prose that the claim draws on, best first, and then the sentences beside the best."""
    index, matches = survey.index, survey.support + survey.ranked
    drawn_on = [int(at) for match in matches for at in range(match.first_sentence, match.last_sentence + 1)]
    found = first_distinct(drawn_on, _MAX_SENTENCES)
    if found:
        found = first_distinct(
            [*found, index.neighbour(found[0], -1), index.neighbour(found[0], 1)], len(found) + 2
        )
    return [each for each in found if each != NONE and not index.is_table_row(each)]


def _words_near(claim: Claim, statement: Statement, quantity: Quantity, held: i64) -> i64:
    words: i64 = 0
    for word in range(claim.word_count()):
        token = claim.words[word]
        for there in range(
            statement.length() if bits.has(held, word) and not claim.has(token, traits.FIGURE) else 0
        ):
            if (
                statement.slots[there] == claim.slots[token]
                and statement.distance(there, quantity.first) <= _NEAR
            ):
                words |= bits.bit(word)
    return words


def _period_after(quantities: list[Quantity], at: int) -> Quantity | None:
    for other in quantities[max(0, at - 1) : at + 2]:
        if other.is_period() and abs(int(other.first - quantities[at].first)) <= _NEAR:
            return other
    return None
