"""Ways in which a claim and its passage may both be true, so that it is flagged but not accused."""

from typing import Final

from mypy_extensions import i64

from pincite.core.conflicts.bounds import may_both_hold
from pincite.core.conflicts.firmness import FIGURE_CODES, FLIPS
from pincite.core.conflicts.restatements import may_restate
from pincite.core.conflicts.unlike_figures import are_unlike
from pincite.core.pairing.excepted import find_excepted, is_excepted
from pincite.core.pairing.match import Conflict, Match
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits
from pincite.core.text.comparators import EXACT, comparator_of, direction_of
from pincite.core.text.language import Language, term_of, terms_of

_EVERY: Final = terms_of("all every any each")
_ONLY: Final = terms_of("only solely exclusively")
_THAT: Final[i64] = term_of("that")
_SHORT_CLAIM: Final = 4
_REACH: Final = 3  # tokens


def may_be_reconciled(match: Match, conflict: Conflict) -> bool:
    if may_restate(match, conflict):
        return True
    if conflict.code == "negation_mismatch" and _shares_a_negating_verb(match):
        return True
    if conflict.code in FLIPS:
        return (
            _has_another_subject(match, conflict) or _turns_twice(match) or _is_only_reported(match, conflict)
        )
    if _is_for_another_case(match, conflict):
        return True
    if conflict.code in FIGURE_CODES:
        return are_unlike(match, conflict) or may_both_hold(match, conflict)
    if conflict.code == "swapped_parties":
        return _turns_twice(match)
    if conflict.code != "name_mismatch":
        return False
    there = conflict.source_first
    is_no_name = conflict.first == 0 and _opens_an_item(match, there)
    # "Not on the Team plan" agrees with "on the Enterprise plan".
    denies_the_name = match.claim.has_negation and not match.has_negation()
    return is_no_name or denies_the_name or _names_a_class(match, there)


def _is_for_another_case(match: Match, conflict: Conflict) -> bool:
    """ "Opens at 8 every day except Sunday" gives no hour for Sunday, and does not say that Monday is wrong."""
    return is_excepted(match, conflict.source_first) or any(
        is_excepted(match, there) for there in match.paired_words()
    )


def _names_a_class(match: Match, there: i64) -> bool:
    """Sweden may be one of "every European country"."""
    return there > 0 and match.partners[there - 1] == UNPAIRED and match.terms[there - 1] in _EVERY


def _opens_an_item(match: Match, there: i64) -> bool:
    """The capital of "5. Feed the plant" makes no name."""
    start, _ = match.tokens_of(match.sentence_of(there))
    is_numbered = there == start + 1 and match.traits[start] & traits.NUMBER != 0
    return is_numbered and not match.language.parties.has(match.terms[there])


def _has_another_subject(match: Match, conflict: Conflict) -> bool:
    """ "Cats are allowed" and "dogs are not allowed" may both be true."""
    claim = match.claim
    others = match.lacking() & ~claim.words_between(conflict.first, conflict.last + 1) & ~claim.common
    for other in match.conflicts:
        if other.code == "word_substituted" and others & claim.words_between(other.first, other.last + 1):
            return True
    return (
        others & 1 != 0
        and not match.index.refers_back(match.first_sentence)
        and claim.word_count() <= _SHORT_CLAIM
    )


def _shares_a_negating_verb(match: Match) -> bool:
    """If both have "unable" or "prohibit" and no "not", they differ only in how far it was taken to reach."""
    return match.claim.has_negation == match.has_negation() and any(
        match.language.negating_verbs.has(match.terms[there]) and match.traits[there] & traits.IMPLIES_NOT
        for there in match.paired_words()
    )


def _turns_twice(match: Match) -> bool:
    """A second turn of the sense may undo the first: "few complained" and "most did not complain"."""
    claim, paired = match.claim, match.paired_words()
    if not paired or find_excepted(match) is not None:
        return False
    first, end = max(0, min(paired) - _REACH), min(len(match.terms), max(paired) + _REACH)
    opposites = [conflict for conflict in match.conflicts if conflict.code == "opposite_word"]
    ours, theirs = [int(each.first) for each in opposites], [int(each.source_first) for each in opposites]
    turns = [
        any(
            _negates(match.language, claim.terms[token], i64(claim.traits[token]))
            for token in range(claim.length())
            if match.pairs[token] == UNPAIRED and token not in ours
        ),
        any(
            _negates(match.language, match.terms[there], i64(match.traits[there]))
            for there in range(first, end)
            if match.partners[there] == UNPAIRED and there not in theirs
        ),
        bool(opposites) or match.implies_negation,
        any(conflict.code == "swapped_parties" for conflict in match.conflicts),
        _ONLY.occur_in(claim.terms) != _ONLY.occur_in(match.terms[first:end]) and match.lacking() != 0,
        _has_opposed_bounds(match),
    ]
    return turns.count(True) > 1


def _negates(language: Language, term: i64, kind: i64) -> bool:
    """As "not" and "unable" do to a statement, and "without" only to a phrase."""
    if kind & traits.NEGATION:
        return not kind & traits.LOCAL
    return kind & traits.IMPLIES_NOT != 0 and language.negating_verbs.has(term)


def _has_opposed_bounds(match: Match) -> bool:
    """As "at least 18" and "under 18" are."""
    claim, language = match.claim, match.language
    for token in claim.words:
        there = match.pairs[token]
        if claim.traits[token] & traits.NUMBER and there != UNPAIRED:
            ours = comparator_of(language, claim.terms, claim.traits, token)
            theirs = comparator_of(language, match.terms, match.traits, there)
            direction = direction_of(language, claim.terms, claim.traits, ours)
            if direction != EXACT and direction == -direction_of(language, match.terms, match.traits, theirs):
                return not any(conflict.first == ours for conflict in match.conflicts)
    return False


def _is_only_reported(match: Match, conflict: Conflict) -> bool:
    """A source that reports "the argument that X", or denies it, leaves room for "not X"."""
    language = match.language
    start, _ = match.tokens_of(match.sentence_of(conflict.source_last))
    for that in range(start + 1, conflict.source_last):
        lead = match.terms[that - 1]
        if match.terms[that] == _THAT and (language.hearsay.has(lead) or language.denials.has(lead)):
            return match.partners[that - 1] == UNPAIRED and match.partners[that] == UNPAIRED
    return False
