"""The source's words between two that the claim takes. Only a few shapes can go with no change of meaning."""

from typing import Final

from mypy_extensions import i64

from pincite.core.base.indexes import NONE
from pincite.core.compare.difference import Comparison
from pincite.core.compare.order import PREPOSITIONS, opener_of
from pincite.core.statements.quantity import CODE, PERCENT
from pincite.core.statements.senses import CONDITION, SCOPE
from pincite.core.statements.sorts import has_an_amount, is_narrative
from pincite.core.statements.statement import EDGE, VERB, Statement
from pincite.core.text import traits
from pincite.core.text.language import listed, term_of

_DEFINITE: Final = listed("definite")
_NARROWING: Final = listed("narrowing")
_RELATIVES: Final = listed("relatives")
_SUPERLATIVES: Final = listed("most").joined(listed("least"))
_TO: Final[i64] = term_of("to")
_THAT: Final[i64] = term_of("that")
_BEFORE_A_NOUN: Final = traits.DETERMINER | traits.NUMBER | traits.COORDINATOR
_PARTICIPLES: Final = ("ed", "en", "ld", "id", "de")
_PAPERS: Final = listed("papers")
_MAX_MODIFIERS: Final = 3
_MAX_PHRASE_WORDS: Final = 5


def compare_gap(comparison: Comparison, left: i64, right: i64) -> None:
    source, start = comparison.source, left + 1
    if _crosses_clauses(comparison, left, right):
        comparison.drop("scattered_support", start, right + 1)
        return
    aside = last_pause(source, start, right)
    if (
        source.has(start, traits.AFTER_PAUSE)
        and aside > start
        and not _has_rival_figure(comparison, start, aside)
    ):
        comparison.settle(start, aside)
    free = comparison.first_free(start, right)
    if free == NONE:
        return
    if source.ends_in(free, "ly") and _is_hypothetical(source, free):
        comparison.drop("condition_dropped", free, free + 1)
    elif _repeats_the_verb(comparison, left, right) or _has_another_subject(comparison, right):
        comparison.drop("scattered_support", free, right)
    elif are_modifiers(comparison, free, right) or _are_list_items(comparison, left, right):
        return
    elif _is_phrase(comparison, left, right):
        comparison.settle(start, source.word_from(right - 1, -1))
    else:
        comparison.drop("scattered_support", free, right)


def _repeats_the_verb(comparison: Comparison, left: i64, right: i64) -> bool:
    """In "Ann pays rent and (Ben pays) rates" the "and" opens a clause, though nothing else shows it."""
    source, verb = comparison.source, comparison.source.word_from(right - 1, -1)
    has_subject = source.any_has(left + 1, verb, traits.COORDINATOR) and source.words_in(left + 1, verb) > 0
    return has_subject and comparison.is_free(verb) and source.slots[verb] in source.slots[: left + 1]


def _has_another_subject(comparison: Comparison, verb: i64) -> bool:
    """In "leads (report to heads, who) approve" it is the heads."""
    source = comparison.source
    return source.term_at(verb - 1) in _RELATIVES and verb > 1 and comparison.is_free(verb - 2)


def last_pause(source: Statement, start: i64, last: i64) -> i64:
    for there in range(last, start, -1):
        if source.has(there, traits.CLAUSE_START):
            return there
    return start


def _crosses_clauses(comparison: Comparison, left: i64, right: i64) -> bool:
    """Whether the source begins a new clause here, and the claim goes on with the old one."""
    partners = comparison.match.partners
    if not any(comparison.source.opens_clause(there) for there in range(left + 1, right + 1)):
        return False
    low, high = min(partners[left], partners[right]), max(partners[left], partners[right])
    is_whole = comparison.first_free(comparison.source.clause_start(right), right) == NONE
    last = comparison.used_from(comparison.source.length() - 1, -1)
    is_whole = is_whole and (last > right or comparison.source.word_from(last + 1, 1) == NONE)
    return not (is_whole and comparison.claim.any_has(low + 1, high + 1, EDGE))


def _has_rival_figure(comparison: Comparison, first: i64, end: i64) -> bool:
    """In "$50 for members, $80 for guests" the later words belong to the later figure. A "half" is never idle."""
    ours = comparison.claim.quantities()
    for theirs in comparison.source.quantities():
        if first <= theirs.first < end and comparison.settled[theirs.first] == 0:
            is_alike = (
                theirs.number != NONE
                and theirs.sort != CODE
                and any(
                    each.sort == theirs.sort and each.unit == theirs.unit and each.is_year == theirs.is_year
                    for each in ours
                )
            )
            if is_alike or (theirs.unit == PERCENT and theirs.number == NONE):
                return True
    return False


def are_modifiers(comparison: Comparison, first: i64, head: i64) -> bool:
    """A word or two that only describe the next one, as in "the (annual) fee" or "is (widely) used"."""
    source = comparison.source
    if head - first > _MAX_MODIFIERS or source.words_in(first, head) < head - first:
        return False
    if source.any_has(first + 1, head + 1, traits.CLAUSE_START) or _has_rival_figure(comparison, first, head):
        return False
    if source.terms[head] in _SUPERLATIVES:
        return False  # "second largest"
    is_name = source.has(head, traits.CAPITAL) and source.has(head - 1, traits.CAPITAL)
    is_name = is_name and not source.has(head, traits.ALL_CAPS)
    if is_name or all(source.ends_in(there, "ly") for there in range(first, head)):
        return True
    # Where no article or the like opens a noun's phrase, the word may be a verb: "denied stealing".
    opens_noun = (
        first == 0 or source.has(first - 1, _BEFORE_A_NOUN) or source.terms[first - 1] in PREPOSITIONS
    )
    may_be_verb = any(
        source.ends_in(there, "s") or source.ends_in(there, "ed")
        for there in range(first + i64(opens_noun), head)
    )
    is_governed = (
        source.ends_in(head, "ing") or source.has(first - 1, VERB) or source.term_at(first - 1) == _TO
    )
    is_unit = source.has(first - 1, traits.NUMBER) and source.language.units.has(
        source.terms[head]
    )  # "business days"
    return not (
        may_be_verb
        or is_unit
        or (is_governed and not source.has(first - 1, traits.DETERMINER))
        or _would_widen(comparison, head)
    )


def _is_hypothetical(source: Statement, token: i64) -> bool:
    """After a "not" or an "if", less is more: "shall not (unreasonably) refuse", "if he (knowingly) sells"."""
    start = source.clause_start(token)
    return source.any_has(start, token, traits.NEGATION) or source.has_family(start, token, CONDITION)


def _would_widen(comparison: Comparison, noun: i64) -> bool:
    """ "Orders ship free" says more than "domestic orders ship free". "The orders" and "we took orders" do not."""
    claim, token = comparison.claim, comparison.match.partners[noun]
    start = token
    while start > 0 and claim.is_word(start - 1) and not claim.has(start, EDGE):
        start -= 1
    source = comparison.source
    is_only_placed = source.term_at(source.word_from(noun + 1, 1)) in _PAPERS  # "claims under this clause"
    if claim.term_at(start - 1) in _DEFINITE or claim.has(token, traits.FIGURE) or is_only_placed:
        return False
    opening = claim.clause_start(token)
    is_subject = claim.words_in(opening, start) == 0 and not claim.any_has(
        opening, start, VERB | traits.PRONOUN
    )
    is_general = claim.has_family(max(0, start - 1), start, SCOPE) or claim.has(start - 1, traits.NEGATION)
    is_story = is_narrative(source) and not has_an_amount(claim)
    is_topic = (is_subject and token - start <= 1) or claim.term_at(start - 1) in _NARROWING
    return is_general or (is_topic and not is_story)


def _is_phrase(comparison: Comparison, left: i64, right: i64) -> bool:
    """A few words with no verb of their own: "title (to each mould) passes", "scroll down (the page) to"."""
    source, start = comparison.source, comparison.first_free(left + 1, right)
    end = source.word_from(right - 1, -1) + 1
    if source.words_in(start, end) > _MAX_PHRASE_WORDS or _has_rival_figure(comparison, start, end):
        return False
    if source.any_has(start, end, VERB | EDGE | traits.IMPLIES_NOT) or _THAT in source.terms[start:right]:
        return False
    if source.any_has(start, end, traits.NUMBER) and not is_narrative(source):
        return False
    is_led = opener_of(source, start) > left or source.has(start - 1, traits.DETERMINER)
    if is_led and not source.any_has(left + 1, start, VERB):
        is_particular = source.any_has(left + 1, start, traits.DETERMINER) and not has_an_amount(
            comparison.claim
        )
        return is_particular or not _would_widen(comparison, left)
    return not _may_govern(comparison, start, end, right) and not _would_widen(comparison, left)


def _may_govern(comparison: Comparison, start: i64, end: i64, right: i64) -> bool:
    """Whether bare words may govern the next, as in "(declined) to", or be the head: "water (damage) is"."""
    source, claim = comparison.source, comparison.claim
    if source.term_at(right - 1) == _TO and claim.term_at(comparison.match.partners[right] - 1) != _TO:
        return True
    is_participle = source.ends_in(start, "ing") or (
        source.any_has(end, right, VERB) and source.spelling(start, start).endswith(_PARTICIPLES)
    )
    is_everyday = source.has(end - 1, traits.COMMON) or source.has(start, traits.FIGURE)
    return not (
        is_participle
        or (is_everyday and not source.ends_in(right, "ing") and not source.any_has(end, right, VERB))
    )


def _are_list_items(comparison: Comparison, left: i64, right: i64) -> bool:
    """The claim takes some items of a list, or one of the things that a subject does."""
    source, start = comparison.source, left + 1
    end = source.word_from(right - 1, -1) + 1
    joins = traits.AFTER_PAUSE | traits.COORDINATOR
    if not source.any_has(end, right + 1, joins) or _has_rival_figure(comparison, start, end):
        return False
    has_link = source.any_has(start, right, traits.COORDINATOR) or source.has(start, joins)
    return has_link and not any(
        source.has(there, traits.CONJUNCTION | traits.PRONOUN) or source.terms[there] == _THAT
        for there in range(start, end)
    )
