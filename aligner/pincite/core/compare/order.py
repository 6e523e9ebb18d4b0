"""Words that stand in another order say the same only in a few well-known ways. Any other move breaks the pair."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from pincite.core.base.indexes import NONE
from pincite.core.compare.difference import PARTIES, Comparison
from pincite.core.statements.senses import CONDITION, TAKEN, family_of
from pincite.core.statements.statement import VERB, Statement
from pincite.core.text import traits
from pincite.core.text.language import listed, term_of

PREPOSITIONS: Final = listed("prepositions")
_OF_A_NOUN: Final = listed("of_a_noun")
_OF: Final[i64] = term_of("of")
_BY: Final[i64] = term_of("by")
_THAN: Final[i64] = term_of("than")
_MAX_NOUN_WORDS: Final = 4
# What stands between two runs of words.
_NOTHING: Final = 0
_NOUN_LINK: Final = 1
_LIST_LINK: Final = 2
_COPULA: Final = 3
_OTHER: Final = 4


def compare_order(comparison: Comparison) -> None:
    anchors = vec[i64]([token for token in comparison.claim.words if comparison.is_anchor(token)])
    if _is_rising(comparison, anchors) or _finds_swap(comparison, anchors):
        return
    moved = _moved_runs(comparison, anchors)
    changes_voice = any(_changes_voice(comparison, first) for first, _ in moved)
    is_fixed = _THAN in comparison.source.terms[: comparison.used_from(comparison.source.length() - 1, -1)]
    phrases: i64 = 0
    for first, last in moved:
        if changes_voice and len(moved) <= 2:
            return
        if not is_fixed and _is_inverted(comparison, anchors, first, last):
            continue
        phrases += 1
        if is_fixed or phrases > 1 or not _is_loose_phrase(comparison, first, last):
            for token in range(first, last + 1):
                comparison.match.unpair(token)
            comparison.moved |= comparison.claim.words_between(first, last + 1)


def _is_rising(comparison: Comparison, anchors: vec[i64]) -> bool:
    pairs = comparison.match.pairs
    for at in range(1, len(anchors)):
        if pairs[anchors[at]] < pairs[anchors[at - 1]]:
            return False
    return True


def _moved_runs(comparison: Comparison, anchors: vec[i64]) -> list[tuple[i64, i64]]:
    """The first and last token of each run of words outside the longest sequence that keeps its order."""
    pairs, count = comparison.match.pairs, len(anchors)
    lengths, before = vec[i64]([1] * count), vec[i64]([NONE] * count)
    end: i64 = 0
    for at in range(count):
        for earlier in range(at):
            if pairs[anchors[earlier]] <= pairs[anchors[at]] and lengths[earlier] >= lengths[at]:
                lengths[at], before[at] = lengths[earlier] + 1, earlier
        end = at if lengths[at] >= lengths[end] else end
    while end != NONE:
        lengths[end], end = 0, before[end]
    runs: list[tuple[i64, i64]] = []
    for at in range(count):
        token = anchors[at]
        if (
            lengths[at]
            and at
            and lengths[at - 1]
            and comparison.used_from(pairs[anchors[at - 1]] + 1, 1) == pairs[token]
        ):
            runs[-1] = (runs[-1][0], token)
        elif lengths[at]:
            runs.append((token, token))
    return runs


def opener_of(statement: Statement, token: i64) -> i64:
    """The preposition or the sense that opens this word's phrase; NONE if a verb or a stop comes first."""
    quantity = statement.quantity_at(token)
    token = token if quantity is None else quantity.opening
    while token > 0 and not statement.has(token, traits.CLAUSE_START):
        token -= 1
        if statement.terms[token] in PREPOSITIONS or _opens_condition(statement, token):
            return token
        if not statement.has(token, traits.DETERMINER | traits.PRONOUN) and statement.sense(token) != TAKEN:
            break
    return NONE


def _opens_condition(statement: Statement, token: i64) -> bool:
    return statement.sense(token) > TAKEN and family_of(statement.sense(token)) == CONDITION


def _changes_voice(comparison: Comparison, first: i64) -> bool:
    ours = comparison.claim.term_at(opener_of(comparison.claim, first))
    theirs = comparison.source.term_at(opener_of(comparison.source, comparison.match.pairs[first]))
    return (ours == _BY and theirs == 0) or (ours == 0 and theirs == _BY)


def _is_loose_phrase(comparison: Comparison, first: i64, last: i64) -> bool:
    """As "in 2024" or "if you cancel" is, which may open its clause or close it."""
    claim, source, pairs = comparison.claim, comparison.source, comparison.match.pairs
    ours, theirs = opener_of(claim, first), opener_of(source, pairs[first])
    is_adverb = first == last and (claim.has(first, traits.DATE) or claim.ends_in(first, "ly"))
    if not is_adverb and (ours == NONE or theirs == NONE or _OF in (claim.terms[ours], source.terms[theirs])):
        return False
    if not is_adverb and _has_another(comparison, theirs):
        return False
    opens = (
        comparison.anchor_from(first - 1, -1) == NONE or comparison.used_from(pairs[first] - 1, -1) == NONE
    )
    closes = comparison.anchor_from(last + 1, 1) == NONE or comparison.used_from(pairs[last] + 1, 1) == NONE
    return opens or closes or is_adverb


def _has_another(comparison: Comparison, opener: i64) -> bool:
    """In "this to Ann and that to Ben", each "to" belongs where it stands."""
    source, last = comparison.source, comparison.used_from(comparison.source.length() - 1, -1)
    is_in_a_list = source.any_has(opener, last, traits.COORDINATOR)
    return is_in_a_list and source.term_at(last + 1) == source.terms[opener]


def _is_inverted(comparison: Comparison, anchors: vec[i64], first: i64, last: i64) -> bool:
    """Whether the run has changed places with its neighbours: "the plan's fee", "B and A", "5% is the rate"."""
    pairs = comparison.match.pairs
    later = vec[i64]([token for token in anchors if token > last and pairs[token] < pairs[first]])
    passed = (
        later
        if len(later)
        else vec[i64]([each for each in anchors if each < first and pairs[each] > pairs[last]])
    )
    if len(passed) == 0:
        return True
    near, far = passed[0], passed[len(passed) - 1]
    claim, source = comparison.claim, comparison.source
    ours = _joint(claim, last, near) if len(later) else _joint(claim, far, first)
    theirs = (
        _joint(source, pairs[far], pairs[first]) if len(later) else _joint(source, pairs[last], pairs[near])
    )
    is_participle = first == last and (claim.ends_in(first, "ed") or claim.ends_in(near, "ed"))
    if ours == theirs and (
        ours in (_LIST_LINK, _COPULA)
        or (
            ours == _NOTHING
            and is_participle
            and len(passed) == 1
            and claim.has(min(first, near) - 1, traits.DETERMINER)
        )
    ):
        return True
    return (
        ours != theirs
        and max(ours, theirs) <= _COPULA
        and _LIST_LINK not in (ours, theirs)
        and len(passed) <= _MAX_NOUN_WORDS
    )


def _joint(statement: Statement, left: i64, right: i64) -> i64:
    if right <= left or statement.words_in(left + 1, right) > 1:
        return _OTHER
    if statement.any_has(left + 1, right, traits.AUXILIARY) or statement.has_mark(left + 1, ":"):
        return _OTHER if statement.any_has(left + 1, right, traits.COORDINATOR) else _COPULA
    if statement.any_has(left + 1, right + 1, traits.AFTER_PAUSE | traits.COORDINATOR):
        return _OTHER if statement.any_has(left + 1, right, VERB) else _LIST_LINK
    if not any(statement.terms[token] in PREPOSITIONS for token in range(left + 1, right)):
        return _NOTHING
    return _NOUN_LINK if statement.terms[left + 1] in _OF_A_NOUN else _OTHER


def _finds_swap(comparison: Comparison, anchors: vec[i64]) -> bool:
    """ "Acme pays Globex" for "Globex pays Acme"."""
    claim, match = comparison.claim, comparison.match
    anchors = vec[i64]([each for each in anchors if not _goes_on_a_name(comparison, each)])
    parties = vec[i64](
        [each for each in anchors if claim.is_name(each) or claim.language.parties.has(claim.terms[each])]
    )
    for one in parties:
        for other in parties:
            low, high = match.pairs[other], match.pairs[one]
            if one < other and low < high and _are_swapped(comparison, anchors, one, other):
                match.pair(one, low)
                match.pair(other, high)
                comparison.add(PARTIES, "swapped_parties", one, other, low, high)
                return True
    return False


def _goes_on_a_name(comparison: Comparison, token: i64) -> bool:
    claim, pairs = comparison.claim, comparison.match.pairs
    is_joined = token > 0 and comparison.is_anchor(token - 1) and pairs[token] == pairs[token - 1] + 1
    return is_joined and claim.has(token, traits.CAPITAL) and claim.has(token - 1, traits.CAPITAL)


def _are_swapped(comparison: Comparison, anchors: vec[i64], one: i64, other: i64) -> bool:
    claim, source, pairs = comparison.claim, comparison.source, comparison.match.pairs
    placed = vec[i64](capacity=len(anchors))
    for token in anchors:
        there = pairs[other] if token == one else pairs[one] if token == other else pairs[token]
        if len(placed) and there < placed[len(placed) - 1]:
            return False
        placed = append(placed, there)
    has_verb = any(
        one < each < other and not claim.has(each, traits.CAPITAL | traits.SYMMETRIC) for each in anchors
    )
    is_same_voice = claim.term_at(opener_of(claim, one)) == source.term_at(
        opener_of(source, pairs[other])
    ) and (claim.term_at(opener_of(claim, other)) == source.term_at(opener_of(source, pairs[one])))
    is_listed = claim.any_has(one + 1, other + 1, traits.COORDINATOR | traits.CLAUSE_START | traits.SYMMETRIC)
    return has_verb and is_same_voice and not is_listed
