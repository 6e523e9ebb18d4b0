"""Pairs a party's name with the term that the sources define for it, and any party with "either party"."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.pairing.match import Match
from pincite.core.reading.definitions import Definition
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits
from pincite.core.text.wordings import listed_wordings, starts_with

_EVERY_PARTY: Final = listed_wordings("every_party")


def pair_aliases(match: Match) -> None:
    claim = match.claim
    if claim.roles == 0 and not match.index.definitions():
        return
    for token in claim.words:
        is_role = bits.has(claim.roles, claim.word_at[token])
        if is_role or claim.traits[token] & traits.CAPITAL:
            definition = definition_at(match, claim.terms, token)
            if definition is not None and (
                match.pairs[token] == UNPAIRED or claim.terms[token] != definition.head
            ):
                _pair_defined(match, token, definition)
            if match.pairs[token] == UNPAIRED and (is_role or definition is not None):
                _pair_with_every_party(match, token)


def definition_at(match: Match, terms: vec[i64], token: i64) -> Definition | None:
    """The one definition whose name starts, or whose term ends, with this word."""
    found: Definition | None = None
    for definition in match.index.definitions():
        if terms[token] == definition.head:
            return definition
        if terms[token] == definition.name[0]:
            if found is not None and found.head != definition.head:
                return None  # two companies of one group
            found = definition
    return found


def _pair_defined(match: Match, token: i64, definition: Definition) -> None:
    terms = match.claim.terms
    is_named = terms[token] != definition.head
    for there in range(len(match.source.terms)):
        stands_here = (
            starts_with(match.source.terms, there, definition.words)
            if is_named
            else match.source.terms[there] == definition.name[0]
        )
        if stands_here and match.partners[there] == UNPAIRED:
            while token < len(terms) and (terms[token] in definition.name or terms[token] == definition.head):
                _stand_for(match, token, there)
                token += 1
            return


def _pair_with_every_party(match: Match, token: i64) -> None:
    for there in range(len(match.source.terms) - 1):
        if _EVERY_PARTY.at(match.source.terms, there)[0] and match.partners[there + 1] == UNPAIRED:
            _stand_for(match, token, there + 1)
            return


def _stand_for(match: Match, token: i64, there: i64) -> None:
    word = match.claim.word_at[token]
    if word == NONE:
        return
    match.context |= bits.bit(word)
    match.aliased |= bits.bit(word)
    if match.pairs[token] == UNPAIRED:
        match.pair(token, there)
        match.exact |= bits.bit(word)
