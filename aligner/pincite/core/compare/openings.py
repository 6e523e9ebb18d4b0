"""The source's words before the first that the claim takes: an opening phrase, and perhaps the subject."""

from typing import Final

from mypy_extensions import i64

from pincite.core.base.indexes import NONE
from pincite.core.compare.difference import Comparison
from pincite.core.compare.gaps import are_modifiers
from pincite.core.compare.order import PREPOSITIONS
from pincite.core.statements.senses import PERSON, sense_named
from pincite.core.statements.sorts import has_an_amount, is_narrative, is_past
from pincite.core.statements.statement import VERB, Statement
from pincite.core.text import traits
from pincite.core.text.language import listed, term_of

_DOUBTS: Final = listed("doubts")
_READERS: Final = listed("readers")
_TELLING: Final = listed("telling")
_IT: Final[i64] = term_of("it")
_THAT: Final[i64] = term_of("that")
_YOU: Final[i64] = sense_named("you")
_PAPERS: Final = listed("papers")


def compare_opening(comparison: Comparison, start: i64, first: i64) -> None:
    source = comparison.source
    if comparison.first_free(start, first) == NONE:
        is_bare = comparison.setting.needs_subject and not source.any_has(start, first, traits.PRONOUN)
        if (
            is_bare
            and _lacks_subject(comparison)
            and source.slots[first] not in comparison.setting.subjects
            and not _is_order(comparison)
        ):
            comparison.drop(
                "scattered_support", first, first + 1
            )  # the claim's last item is the source's subject
        return
    pause = _opening_end(source, start, first)
    free = comparison.first_free(pause, first)
    if _lacks_subject(comparison):
        is_shown = _is_subject_known(comparison, start, pause, first)
    else:
        is_listed = source.any_has(source.word_from(first - 1, -1) + 1, first, traits.COORDINATOR)
        is_title = source.has(first, traits.CAPITAL) and comparison.claim.has(
            comparison.anchor_from(0, 1), traits.CAPITAL
        )
        is_title = (
            is_title
            and source.is_word(first - 1)
            and source.is_name(first)
            and not source.has(first, traits.ALL_CAPS)
            and not source.any_has(pause, first, VERB)
            and not is_past(source, first - 1)
        )
        is_shown = (
            free == NONE
            or is_listed
            or is_title
            or are_modifiers(comparison, free, first)
            or _is_labelled(comparison, free, first)
        )
    if not is_shown:
        comparison.drop("scattered_support", start if free == NONE else free, first)
    elif _bears_on_the_rest(comparison, start, pause):
        comparison.drop("condition_dropped", start, pause)
    elif pause > source.own and not source.has_mark(pause, ":") and source.has(pause, traits.CLAUSE_START):
        comparison.settle(max(start, source.own), pause)


def _bears_on_the_rest(comparison: Comparison, start: i64, end: i64) -> bool:
    """An opening phrase may be a condition or someone's view. In a story it is mostly a time or a place."""
    source, start = comparison.source, max(start, comparison.source.own)
    words = [at for at in range(start, end) if comparison.is_free(at) and source.terms[at] not in _PAPERS]
    is_told = source.term_at(end - 1) in _TELLING and (
        is_past(source, end - 1) or not source.has(end, traits.CLAUSE_START)
    )
    if not words or source.terms[end - 1] == _THAT or is_told:
        return False
    if any(source.terms[at] in _DOUBTS or source.language.parties.has(source.terms[at]) for at in words):
        return True
    if is_narrative(source) and is_narrative(comparison.claim):
        return has_an_amount(comparison.claim) and not source.any_has(start, end, traits.FIGURE)
    is_label = source.has_mark(end, ":")
    return not is_label and any(source.slots[at] not in comparison.setting.earlier for at in words)


def _is_labelled(comparison: Comparison, first: i64, end: i64) -> bool:
    """Whether the claim's label has the words that it lacks: "**Summer:** long and warm"."""
    label, source = comparison.setting.label, comparison.source
    return label is not None and all(
        source.slots[at] in label.slots for at in range(first, end) if comparison.is_free(at)
    )


def _is_order(comparison: Comparison) -> bool:
    """As "Cover the pan" is."""
    return comparison.source.has(comparison.used_from(0, 1) + 1, traits.DETERMINER)


def _lacks_subject(comparison: Comparison) -> bool:
    """Whether the claim opens with a pronoun or a verb, where the source has a subject before that verb."""
    claim, token = comparison.claim, comparison.anchor_from(0, 1)
    if claim.words_in(0, token):
        return False
    follows_verb = comparison.source.has(comparison.match.pairs[token] - 1, VERB)
    if claim.any_has(0, token, traits.PRONOUN | VERB) or (
        follows_verb and not claim.has(token - 1, traits.DETERMINER)
    ):
        return True
    return comparison.setting.needs_subject and not claim.any_has(0, token, traits.DETERMINER)


def _opening_end(source: Statement, start: i64, first: i64) -> i64:
    """After the last comma, "because" or "said that". A party's word is no fact, so "the tenant said" ends nothing."""
    for there in range(first, start, -1):
        is_that = source.terms[there - 1] == _THAT
        told = there - 1 - i64(is_that)
        is_told = (
            told >= start and source.terms[told] in _TELLING and not source.any_has(start, told, traits.MODAL)
        )
        if source.has(there, traits.CLAUSE_START) or source.has(there - 1, traits.CONJUNCTION):
            return there
        is_a_party = source.language.parties.has(source.term_at(told - 1)) or source.term_at(told - 1) == _IT
        if is_told and not is_a_party:
            return there
    return start


def _is_subject_known(comparison: Comparison, start: i64, pause: i64, first: i64) -> bool:
    """Whether the claim's "it", "you" or missing subject can only be the source's subject."""
    claim, source, setting = comparison.claim, comparison.source, comparison.setting
    low = comparison.first_free(pause, first)
    if low == NONE and source.any_has(pause, first, traits.PRONOUN):
        return True
    low = comparison.first_free(start, first) if low == NONE else low
    high = low
    while high + 1 < first and comparison.is_free(high + 1):
        high += 1
    is_elided = source.any_has(
        source.word_from(first - 1, -1) + 1, first + 1, traits.COORDINATOR | traits.AFTER_PAUSE
    )
    if (
        not is_elided
        and comparison.first_free(high + 1, first) != NONE
        and source.term_at(high + 1) not in PREPOSITIONS
    ):
        return False
    token = comparison.anchor_from(0, 1)
    if _is_labelled(comparison, low, high + 1):
        return True
    is_addressed = token == 0 and len(setting.subjects) == 0  # "Give notice"
    if is_addressed or claim.has_family(0, token, PERSON):
        return source.terms[high] in _READERS and (
            is_addressed or any(claim.sense(at) == _YOU for at in range(token))
        )
    if not claim.any_has(0, token, traits.PRONOUN | traits.DETERMINER):
        return any(source.slots[there] in setting.subjects for there in range(low, high + 1))
    return source.slots[low if is_elided else high] in setting.earlier or source.slots[low] in setting.earlier
