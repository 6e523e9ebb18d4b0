"""The form into which a claim and a passage are both read."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from pincite.core.base.indexes import NONE
from pincite.core.statements.quantities import read_quantities
from pincite.core.statements.quantity import Quantity
from pincite.core.statements.run import Run
from pincite.core.statements.senses import (
    MODAL,
    TAKEN,
    family_of,
    may_have_a_modal,
    read_senses,
)
from pincite.core.text import traits
from pincite.core.text.language import listed, term_of
from pincite.core.text.tokens import Tokens

VERB: Final = traits.AUXILIARY | traits.MODAL
EDGE: Final = traits.CLAUSE_START | traits.CONJUNCTION | traits.COORDINATOR
_AND: Final[i64] = term_of("and")
_CONTRASTS: Final = listed("contrasts")
_SUBJECT_REACH: Final = 7
_UNREAD: Final = vec[i64]()


@mypyc_attr(acyclic=True)
class Statement(Run):
    """Its quantities and senses are read when they are first asked for, as most passages are only ranked."""

    def __init__(self, text: str, tokens: Tokens, first: i64, last: i64) -> None:
        super().__init__(text, tokens, first, last)
        self._quantities: list[Quantity] | None = None
        self._senses = _UNREAD
        self._steps = _UNREAD
        self._is_rule: bool | None = None

    def quantities(self) -> list[Quantity]:
        if self._quantities is None:
            self._quantities = read_quantities(self)
        return self._quantities

    def quantity_at(self, token: i64) -> Quantity | None:
        for quantity in self.quantities():
            if quantity.first <= token <= quantity.last:
                return quantity
        return None

    def sense(self, token: i64) -> i64:
        if len(self._senses) == 0:
            self._senses = read_senses(self, self.quantities())
        return self._senses[token]

    def is_word(self, token: i64) -> bool:
        """Whether the token has content, and is no part of a wording such as "provided that"."""
        return traits.is_content(i64(self.traits[token])) and self.sense(token) == 0

    def word_from(self, token: i64, step: i64) -> i64:
        """The nearest word at or beyond a token, going back or on by `step`; else NONE."""
        while 0 <= token < len(self.terms):
            if self.is_word(token):
                return token
            token += step
        return NONE

    def words_in(self, first: i64, end: i64) -> i64:
        count: i64 = 0
        for token in range(first, end):
            count += self.is_word(token)
        return count

    def any_has(self, first: i64, end: i64, wanted: i64) -> bool:
        for token in range(first, end):
            if self.has(token, wanted):
                return True
        return False

    def has_family(self, first: i64, end: i64, family: i64) -> bool:
        for token in range(first, end):
            if self.sense(token) > TAKEN and family_of(self.sense(token)) == family:
                return True
        return False

    def is_rule(self) -> bool:
        """Whether it lays down a duty or a right."""
        if self._is_rule is None:
            self._is_rule = may_have_a_modal(self) and self.has_family(0, len(self.terms), MODAL)
        return self._is_rule

    def is_name(self, token: i64) -> bool:
        """The capital of a statement's first word says nothing, so that may be a name too."""
        kind = i64(self.traits[token])
        return (
            traits.is_content(kind)
            and kind & (traits.CAPITAL | traits.FIGURE | traits.COMMON) == traits.CAPITAL
        )

    def ends_before(self, token: i64) -> bool:
        """Whether a full stop, a semicolon or a cell's edge comes before the token. A colon ends nothing."""
        if token == 0 or not self.has(token, traits.CLAUSE_START):
            return False
        if self.has(token, traits.AFTER_BREAK):
            return not self.has_mark(token, ":")
        return self.has_mark(token, "(") and self.marks_before(token).startswith(". (")

    def opens_clause(self, token: i64) -> bool:
        """Whether a clause that can stand alone starts here: after a semicolon, a "but", or an "and" with a subject."""
        term = self.terms[token]
        is_contrast = (
            token > 0 and term in _CONTRASTS and not self.has(token - 1, traits.NEGATION)
        )  # "not yet"
        if self.ends_before(token) or (is_contrast and self.sense(token) <= TAKEN):
            return True
        if term != _AND or self.sense(token) != 0:
            return False
        for later in range(token + 1, min(len(self.terms), token + _SUBJECT_REACH)):
            if self.has(later, EDGE):
                break
            if self.has(later, VERB):
                return later > token + 1 and (
                    self.has(token, traits.AFTER_PAUSE) or self.any_has(0, token, VERB)
                )
        return self.has(token, traits.AFTER_PAUSE) and self.has(token + 1, traits.PRONOUN | traits.DETERMINER)

    def clause_start(self, token: i64) -> i64:
        while token > 0 and not self.opens_clause(token):
            token -= 1
        return token

    def distance(self, one: i64, other: i64) -> i64:
        """In words. A comma, an "and" or a figure on the way counts for more."""
        if len(self._steps) == 0:
            self._steps = self._count_steps()
        return max(self._steps[one] - self._steps[other], self._steps[other] - self._steps[one])

    def _count_steps(self) -> vec[i64]:
        steps = vec[i64](capacity=len(self.terms))
        step: i64 = 0
        for token in range(len(self.terms)):
            kind = i64(self.traits[token])
            step += i64(traits.is_content(kind)) + 2 * i64(kind & EDGE != 0)
            step += 3 * i64(kind & traits.AFTER_BREAK != 0 and self.ends_before(token))
            steps = append(steps, step)
        return steps
