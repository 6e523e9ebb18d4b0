"""Pairs quantities as wholes. Each of the claim's goes with the one that has the same words around it."""

from typing import Final

from mypy_extensions import i64

from pincite.core.pairing.match import Match, Rivalry
from pincite.core.statements.quantity import SAME, UNLIKE, Quantity, relate
from pincite.core.statements.statement import Statement
from pincite.core.text import traits

_SAME_SIDE: Final = 1.5
_SAME_LINK: Final = 0.25  # both follow "from", or both "by"
_BENEFIT: Final = 1.6  # an equal quantity wins unless another has this much more affinity
_MAX_QUANTITIES: Final = 40  # of a passage


def pair_quantities(match: Match) -> None:
    claim = match.claim
    for ours in claim.quantities():
        if not _is_copied(match, ours):
            _pair_one(match, ours)


def _is_copied(match: Match, ours: Quantity) -> bool:
    """Whether it stands in the passage token for token, between the same neighbours."""
    first, last = max(0, ours.opening - 1), min(match.claim.length() - 1, ours.last + 1)
    for token in range(first, last + 1):
        if not match.is_paired(token) or match.pairs[token] != match.pairs[first] + token - first:
            return False
    theirs = match.source.quantity_at(match.pairs[ours.first])
    return (
        theirs is not None
        and theirs.bound == ours.bound
        and theirs.unit == ours.unit
        and first < ours.opening
    )


def _pair_one(match: Match, ours: Quantity) -> None:
    best: Rivalry | None = None
    offered = match.source.quantities()
    for at in range(min(len(offered), _MAX_QUANTITIES)):
        theirs = offered[at]
        relation, in_a_rule = relate(ours, theirs, False), relate(ours, theirs, True)
        # Telling a rule means reading every sense, so it is asked only where it matters.
        if relation != in_a_rule and (match.claim.is_rule() or match.source.is_rule()):
            relation = in_a_rule
        if relation != UNLIKE:
            affinity = affinity_of(match, ours, theirs)
            if relation == SAME:
                affinity = _BENEFIT * affinity + 0.01
            if affinity > (0.0 if best is None else best.affinity):
                best = Rivalry(ours, theirs, relation, affinity)
    if best is None and ours.number < 0:
        return  # the "annual" of "annual report" is paired as a word
    for token in range(ours.first, ours.last + 1):
        match.unpair(token)
    if best is not None and best.relation == SAME:
        _pair_whole(match, ours, best.theirs)
    elif best is not None:
        match.rivalries.append(best)


def _pair_whole(match: Match, ours: Quantity, theirs: Quantity) -> None:
    source = match.source
    for token in range(ours.first, ours.last + 1):
        is_bare_unit = theirs.unit == 0 and ours.unit != 0 and match.claim.terms[token] == ours.unit
        there = min(theirs.first + token - ours.first, theirs.last)
        if is_bare_unit and ours.value == theirs.value:
            continue  # the figure is there, but nothing says in what
        match.pair(token, there)
    for there in range(theirs.first, theirs.last + 1):
        if not match.is_taken(there) and (ours.unit != 0 or not source.has(there, traits.UNIT)):
            match.partners[there] = ours.last


def affinity_of(match: Match, ours: Quantity, theirs: Quantity) -> float:
    """How far two quantities have the same words around them. A neighbour on both sides counts about 1."""
    claim, source = match.claim, match.source
    link = claim.term_at(ours.opening - 1)
    is_linked = claim.has(ours.opening - 1, traits.FUNCTION) and link == source.term_at(theirs.opening - 1)
    total = _SAME_LINK if is_linked else 0.0
    for token in claim.words:
        there = match.pairs[token]
        if there >= 0 and not ours.first <= token <= ours.last and not theirs.first <= there <= theirs.last:
            apart = _apart(claim, ours, token) * _apart(source, theirs, there)
            total += (_SAME_SIDE if (token < ours.first) == (there < theirs.first) else 1.0) / apart
    return total / _SAME_SIDE


def _apart(statement: Statement, quantity: Quantity, token: i64) -> float:
    edge = quantity.first if token < quantity.first else quantity.last
    return float(max(1, statement.distance(edge, token)))
