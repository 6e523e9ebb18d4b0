"""Tells a story from a rule, since less may be left out of a rule."""

from typing import Final

from mypy_extensions import i64

from pincite.core.statements.quantity import PERCENT
from pincite.core.statements.statement import Statement
from pincite.core.text import traits
from pincite.core.text.language import LISTS, listed

_PAST: Final = listed("past")
_HAVE: Final = listed("forms_of_have")
_IRREGULAR_PAST: Final = frozenset(LISTS["lists"]["irregular_past"].split())


def is_narrative(statement: Statement) -> bool:
    """Whether it tells what happened. What stands around such a statement is a circumstance, not a condition."""
    if statement.is_rule():
        return False
    for token in range(statement.length()):
        if statement.has(token, traits.AUXILIARY) or is_past(statement, token):
            is_perfect = statement.terms[token] in _HAVE and token + 1 < statement.length()
            return is_past(statement, token + i64(is_perfect))
    return False


def is_past(statement: Statement, token: i64) -> bool:
    if statement.has(token, traits.FUNCTION | traits.CAPITAL) or statement.has(token - 1, traits.DETERMINER):
        return statement.terms[token] in _PAST
    return token > 0 and (
        statement.ends_in(token, "ed") or statement.spelling(token, token) in _IRREGULAR_PAST
    )


def has_an_amount(statement: Statement) -> bool:
    return any(each.is_money or each.unit == PERCENT for each in statement.quantities())
