"""The small words that decide what a statement commits to: "not", "unless", "may", "all", "before".

A sense is a term. Wordings of one sense stand for one another, as "provided that" does for "if".
A function word that the language's file does not call neutral is a sense of its own.
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.base.int_table import ABSENT, IntTable
from pincite.core.base.terms import REST_OF_WORD, opaque_term
from pincite.core.statements.quantity import Quantity
from pincite.core.statements.run import Run
from pincite.core.text import traits
from pincite.core.text.language import LISTS, listed
from pincite.core.text.wordings import Wordings

# Families of senses.
NEGATION: Final = 0
MODAL: Final = 1
CONDITION: Final = 2
SCOPE: Final = 3
PERSON: Final = 4
LINK: Final = 5

TAKEN: Final = 1  # in place of a sense: the token is part of a longer wording, or of a quantity's bound

_FAMILIES: Final = {
    "negation": NEGATION,
    "modal": MODAL,
    "condition": CONDITION,
    "scope": SCOPE,
    "person": PERSON,
    "link": LINK,
}
_NEUTRAL: Final = listed("neutral")
_AFTER_A_PAUSE: Final = listed("only_after_a_pause")
_WORDINGS: Final = Wordings()
_FAMILY_OF: Final = IntTable()
_SPELLINGS: Final[set[str]] = set()


def sense_named(name: str) -> i64:
    return opaque_term("sense " + name)


def _learn_senses() -> None:
    for family, senses in LISTS["senses"].items():
        for name, wordings in senses.items():
            _WORDINGS.add(wordings, sense_named(name))
            _SPELLINGS.update([wording.strip() for wording in wordings.split(",")])
            _FAMILY_OF.put(sense_named(name), _FAMILIES[family])


_learn_senses()
_MODALS: Final = Wordings().add(",".join(LISTS["senses"]["modal"].values()), 1)
NOT: Final[i64] = sense_named("not")
NO_MATTER: Final[i64] = sense_named("no_matter")
_WITHOUT: Final[i64] = sense_named("without")


def family_of(sense: i64) -> i64:
    family = _FAMILY_OF.get(sense)
    return i64(LINK) if family == ABSENT else family


def may_have_a_modal(run: Run) -> bool:
    """Quicker than reading every sense."""
    for token in range(run.length()):
        if _MODALS.at(run.terms, token)[0]:
            return True
    return False


def read_senses(run: Run, quantities: list[Quantity]) -> vec[i64]:
    """By token: the sense of the wording that starts there, TAKEN, or 0."""
    senses = vec[i64]([0] * run.length())
    for quantity in quantities:
        for token in range(quantity.opening, quantity.last + 1):
            is_own = token >= quantity.first and traits.is_content(i64(run.traits[token]))
            senses[token] = i64(-1) if is_own else i64(TAKEN)
    for token in range(run.length()):
        if senses[token] == 0:
            _read_one(run, token, senses)
    for token in range(run.length()):
        senses[token] = max(senses[token], 0)
    return senses


def _read_one(run: Run, token: i64, senses: vec[i64]) -> None:
    length, sense = _WORDINGS.at(run.terms, token)
    for later in range(token + 1, token + length):
        if senses[later] != 0 or run.has(later, traits.AFTER_BREAK):
            length = 0
    # "Partly" has the stem of "part".
    if length == 1 and not run.has(token, traits.FUNCTION):
        is_misplaced = run.terms[token] in _AFTER_A_PAUSE and not run.has(token, traits.CLAUSE_START)
        length = i64(run.spelling(token, token).lower() in _SPELLINGS and not is_misplaced)
    if length and not run.has(token, traits.DATE):
        senses[token] = i64(TAKEN) if sense == NO_MATTER else sense
        for later in range(token + 1, token + length):
            senses[later] = TAKEN
    elif run.has(token, traits.NEGATION):
        senses[token] = _WITHOUT if run.has(token, traits.LOCAL) else NOT
    elif run.has(token, traits.FUNCTION) and _has_a_meaning(run, token):
        senses[token] = run.terms[token]


def _has_a_meaning(run: Run, token: i64) -> bool:
    term = run.terms[token]
    return not (term in _NEUTRAL or term == REST_OF_WORD or run.has(token, traits.AUXILIARY))
