"""Accounts for the source's words that the claim leaves out: before it, within it and after it."""

import re
from typing import Final

from mypy_extensions import i64

from pincite.core.base.indexes import NONE
from pincite.core.compare.difference import DROPPED_WORDS, Comparison
from pincite.core.compare.gaps import compare_gap, last_pause
from pincite.core.compare.openings import compare_opening
from pincite.core.statements.quantity import AMOUNT
from pincite.core.statements.senses import CONDITION, NOT, sense_named
from pincite.core.statements.sorts import is_narrative
from pincite.core.statements.statement import EDGE, VERB, Statement
from pincite.core.text import traits
from pincite.core.text.language import listed, term_of
from pincite.core.text.wordings import listed_wordings

_DOUBTS: Final = listed("doubts")
_NARROWING: Final = listed("narrowing")
_RATES: Final = listed("rates")
_MAY: Final[i64] = sense_named("may")
_CAN: Final[i64] = term_of("can")
_BUT: Final[i64] = term_of("but")
_BY: Final[i64] = term_of("by")
_TAKES_BACK: Final = listed_wordings("takes_back")
_TO: Final[i64] = term_of("to")
_THAT: Final[i64] = term_of("that")
_UNREAD: Final = re.compile(r"☐|___|█|\[…\]|\ufffd")
_PAPERS: Final = listed("papers")


def compare_omissions(comparison: Comparison) -> None:
    source = comparison.source
    first = comparison.used_from(0, 1)
    if first == NONE:
        return
    if (
        source.has(source.own, VERB)
        and not comparison.claim.has(0, VERB)
        and source.has(source.own + 1, traits.DETERMINER | traits.CAPITAL)
    ):
        comparison.drop("condition_dropped", source.own, first)  # "Had the seller said so"
    compare_opening(comparison, source.clause_start(first), first)
    last, there = first, comparison.used_from(first + 1, 1)
    while there != NONE:
        compare_gap(comparison, last, there)
        last, there = there, comparison.used_from(there + 1, 1)
    _compare_ending(comparison, last)
    _compare_limits(comparison, first, last)
    if comparison.setting.may_be_a_phrase and comparison.first_free(0, source.length()) != NONE:
        comparison.drop("scattered_support", comparison.first_free(0, source.length()), source.length())
    _compare_doubts(comparison, last)
    _compare_years(comparison)
    if not comparison.differences:
        _compare_unread(comparison)


def _compare_limits(comparison: Comparison, first: i64, last: i64) -> None:
    """A right or a denial is only as wide as its words, and a figure holds only "per" what it says."""
    source = comparison.source
    end = last + 1
    while end < source.length() and not source.has(end, EDGE):
        end += 1
    start = source.clause_start(first)
    bound = [
        at
        for at in range(start, last)
        if source.sense(at) == NOT or source.has(at, traits.NEGATION) or _is_a_right(source, at)
    ]
    for there in range(first, end):
        is_rate = source.terms[there] in _RATES and source.any_has(first, there, traits.NUMBER)
        word = source.word_from(there, 1)
        if (
            (is_rate or (bound and there > bound[0]))
            and there <= word < end
            and _limits(comparison, word, is_rate)
        ):
            if not comparison.has(DROPPED_WORDS):
                comparison.drop("condition_dropped", there, word + 1)
            return


def _is_a_right(source: Statement, token: i64) -> bool:
    """A plain "can" mostly says what is possible, and that holds with fewer words too."""
    return source.sense(token) == _MAY and source.terms[token] != _CAN


def _limits(comparison: Comparison, word: i64, is_rate: bool) -> bool:
    """Another item of a list limits nothing, and nor does a word that the answer has been using."""
    source = comparison.source
    is_before_an_item = source.has(word + 1, EDGE) and comparison.used_from(word, 1) != NONE
    is_an_item = is_before_an_item or source.any_has(word - 1, word + 1, EDGE)
    if not comparison.is_free(word) or (is_an_item and not is_rate):
        return False
    return is_rate or not (source.slots[word] in comparison.setting.earlier or source.terms[word] in _PAPERS)


def _narrows(comparison: Comparison, start: i64, end: i64) -> bool:
    """A rule that is "for members" is not for all, unless the answer has been speaking of them."""
    source = comparison.source
    free = comparison.first_free(start, end)
    has_limit = any(
        start <= each.first < end and not each.is_year and each.sort == AMOUNT for each in source.quantities()
    )
    if free != NONE and (has_limit or source.has_family(source.clause_start(free), start, CONDITION)):
        return not is_narrative(source)
    for there in range(start, end):
        word = source.word_from(there, 1)
        is_opener = source.terms[there] in _NARROWING and not comparison.match.is_taken(there)
        is_dropped = is_opener and NONE != word < end and comparison.is_free(word)
        if is_dropped and source.slots[word] not in comparison.setting.earlier and not is_narrative(source):
            return True
    return False


def _compare_ending(comparison: Comparison, last: i64) -> None:
    source, index, sentence = comparison.source, comparison.match.index, comparison.match.first_sentence
    end = last + 1
    while end < source.length() and not source.has(end, EDGE):
        end += 1
    goes_on = (
        last + 1 < end
        and comparison.is_free(last + 1)
        and not source.has(last + 1, traits.FIGURE | traits.COMMON | traits.CAPITAL)
    )
    if index.states_nothing(sentence, last):
        comparison.drop("scattered_support", last, last + 1)
    elif (
        goes_on
        and not source.has(last, traits.FIGURE)
        and not source.spelling(last + 1, last + 1).endswith(("ly", "ing", "ed"))
    ):
        comparison.drop("scattered_support", last + 1, last + 2)  # "water" is not "water damage"
    elif (
        source.has(last + 1, VERB)
        and comparison.first_free(last + 1, end) != NONE
        and not _has_own_verb(comparison)
    ):
        comparison.drop("scattered_support", last + 1, end)  # the claim takes only the subject
    elif (
        source.term_at(last + 1) == _BY and comparison.explained and comparison.first_free(last, end) != NONE
    ):
        comparison.drop(
            "scattered_support", last + 1, end
        )  # the claim may have put another in the doer's place
    elif source.following(last) == _BUT and not source.any_has(last + 1, source.length(), VERB):
        comparison.drop("condition_dropped", last + 1, source.length())  # "every plan but Starter"
    elif _narrows(comparison, last + 1, end):
        comparison.drop("condition_dropped", last + 1, end)
    following = index.neighbour(sentence, 1)
    if (
        following != NONE
        and source.is_rule()
        and _TAKES_BACK.at(index.terms, i64(index.firsts[following]))[0]
    ):
        comparison.drop("condition_dropped", source.length() - 1, source.length())


def _has_own_verb(comparison: Comparison) -> bool:
    first, last = comparison.used_from(0, 1), comparison.used_from(comparison.source.length() - 1, -1)
    return comparison.source.any_has(first, last, VERB | traits.CONJUNCTION)


def _compare_unread(comparison: Comparison) -> None:
    """A blank, an empty box or a redaction may hold anything."""
    source = comparison.source
    if _UNREAD.search(
        source.text, max(0, i64(source.starts[source.own]) - 2), i64(source.ends[source.length() - 1]) + 5
    ):
        comparison.add(DROPPED_WORDS, "condition_dropped", NONE, NONE, source.own, source.length() - 1)


def _compare_doubts(comparison: Comparison, last: i64) -> None:
    """ "Alleges", "plans to" or "former" before the claim's words, or ", Acme alleges" after them."""
    source = comparison.source
    for there in range(source.length()):
        if (
            not comparison.match.is_taken(there)
            and source.terms[there] in _DOUBTS
            and _is_left_out(comparison, there)
        ):
            is_closing = there + 1 == source.length() and last_pause(source, last, there) > max(
                last, there - 4
            )
            if is_closing or (there < last and _governs(comparison, there)):
                comparison.add(DROPPED_WORDS, "not_asserted", NONE, NONE, there, there)
                return


def _is_left_out(comparison: Comparison, doubt: i64) -> bool:
    is_reworded = comparison.settled[doubt] != 0 and _DOUBTS.occur_in(comparison.claim.terms)
    return comparison.source.is_word(doubt) and not is_reworded


def _governs(comparison: Comparison, doubt: i64) -> bool:
    source, following = comparison.source, comparison.used_from(doubt, 1)
    if source.words_in(doubt, following) == following - doubt:
        return True
    is_noun = source.has(doubt - 1, traits.DETERMINER) and source.term_at(doubt + 1) not in (_THAT, _TO)
    is_aside = doubt > comparison.used_from(0, 1) and source.any_has(
        doubt + 1, following + 1, traits.AFTER_PAUSE
    )
    return not (is_noun or is_aside) and source.clause_start(following) <= doubt


def _compare_years(comparison: Comparison) -> None:
    """A clause of a sentence about 2023 is not backed by what happened in 2022."""
    years = comparison.setting.years
    theirs = [each for each in comparison.source.quantities() if each.year] if len(years) else []
    is_other_year = len(theirs) > 0 and not any(each.year in years for each in theirs)
    if is_other_year and all(each.kind == DROPPED_WORDS for each in comparison.differences):
        comparison.add(DROPPED_WORDS, "date_mismatch", NONE, NONE, theirs[0].first, theirs[0].last)
