"""Accounts for the claim's words that have no partner: each is explained, added, or stands in place of another."""

import re
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.base.int_table import key_set
from pincite.core.base.terms import pack, root_of
from pincite.core.compare.difference import ADDED_WORDS, NAME, OPPOSITE, OTHER_WORDS, Comparison
from pincite.core.compare.order import PREPOSITIONS, opener_of
from pincite.core.search.claim import Claim
from pincite.core.search.prefilter import are_related
from pincite.core.statements.senses import PERSON, sense_named
from pincite.core.statements.statement import EDGE, Statement
from pincite.core.text import traits
from pincite.core.text.chars import code_at
from pincite.core.text.language import LISTS, listed, term_of

_PAPERS: Final = listed("papers")
_TELLING: Final = listed("telling")
_DIRECTIONS: Final = listed("directions")
_NEGATIVE_PREFIXES: Final[list[str]] = LISTS["lists"]["negative_prefixes"].split()
_PREFIX_OPENINGS: Final = key_set([int(pack(prefix, 0, 2)) for prefix in _NEGATIVE_PREFIXES])
_BE: Final = listed("forms_of_be")
_PAST: Final = listed("past_of_be")
_PRESENT: Final = listed("present_of_be")
_POSSESSIVES: Final = listed("possessives")
_OF: Final[i64] = term_of("of")
_WE: Final[i64] = sense_named("we")
_SIGNS: Final = re.compile(r"[+#-]{1,2}(?![\w-])")
_MAX_KNOWN: Final = 3
_FILLERS: Final = listed("fillers")
_WRITERS: Final = listed("writers")
LOOK_BACK: Final = 6  # sentences, in which a word that the claim adds may stand
_MAX_RIVALS: Final = 6  # tokens on the source's side of a gap that is open at one end
_MIN_UNDONE: Final = 4  # letters


def compare_words(comparison: Comparison) -> None:
    claim = comparison.claim
    token: i64 = 0
    while token < claim.length():
        last = token
        if _is_loose(comparison, token):
            last = _run_end(comparison, token)
            _compare_run(comparison, token, last)
        elif comparison.is_anchor(token):
            _compare_direction(comparison, token)
            _compare_voice(comparison, token)
        if comparison.match.is_paired(token) and claim.ends[token] == claim.starts[token] + 1:
            _compare_signs(comparison, token)
        token = last + 1


def _is_loose(comparison: Comparison, token: i64) -> bool:
    claim = comparison.claim
    is_open = claim.is_word(token) and not comparison.match.is_paired(token)
    return is_open and not bits.has(comparison.explained, claim.word_at[token])


def _run_end(comparison: Comparison, token: i64) -> i64:
    claim, last = comparison.claim, token
    for later in range(token + 1, claim.length()):
        if claim.has(later, traits.CLAUSE_START) or (
            claim.is_word(later) and not _is_loose(comparison, later)
        ):
            break
        last = later if claim.is_word(later) else last
    return last


def _compare_run(comparison: Comparison, first: i64, last: i64) -> None:
    left, right = comparison.anchor_from(first, -1), comparison.anchor_from(last, 1)
    low, high = _rivals(comparison, first, last, left, right)
    if _is_explained(comparison, first, last, left, right, low != NONE):
        comparison.explained |= comparison.claim.words_between(first, last + 1)
    elif low == NONE:
        comparison.add(ADDED_WORDS, "words_not_found", first, last, NONE, NONE)
    elif not _finds_opposite(comparison, first, last, low, high):
        is_other_name = _are_other_names(comparison, first, last, low, high)
        kind, code = (NAME, "name_mismatch") if is_other_name else (OTHER_WORDS, "word_substituted")
        comparison.add(kind, code, first, last, low, high).is_framed = _is_framed(
            comparison, first, last, low, high
        )


def _rivals(comparison: Comparison, first: i64, last: i64, left: i64, right: i64) -> tuple[i64, i64]:
    """The first and last of the source's free words in the run's place; NONE twice if there are none."""
    claim, pairs = comparison.claim, comparison.match.pairs
    leans_left = left != NONE and not claim.any_has(left + 1, first + 1, traits.CLAUSE_START)
    leans_right = right != NONE and not claim.any_has(last + 1, right + 1, traits.CLAUSE_START)
    if leans_right and (right == last + 1 or not leans_left):
        high, low = _free_words(comparison, pairs[right], -1, claim.words_in(first, last + 1))
        if low != NONE or not leans_left:
            return low, high
    if leans_left:
        return _free_words(comparison, pairs[left], 1, claim.words_in(first, last + 1))
    return NONE, NONE


def _free_words(comparison: Comparison, anchor: i64, step: i64, wanted: i64) -> tuple[i64, i64]:
    """The nearest and the farthest of the free words beside an anchor, up to the phrase's edge."""
    source = comparison.source
    near = far = i64(NONE)
    there = anchor + step
    while 0 <= there < source.length() and step * (there - anchor) <= _MAX_RIVALS + wanted:
        is_cut = source.has(max(there, there - step), traits.AFTER_BREAK) and there - step != anchor
        if (
            comparison.is_used(there)
            or is_cut
            or (near != NONE and source.has(max(there, there - step), EDGE))
        ):
            break
        if comparison.is_free(there):
            near, far = (there if near == NONE else near), there
            wanted -= 1
        elif near != NONE and wanted <= 0:
            break
        there += step
    return near, far


def _is_explained(
    comparison: Comparison, first: i64, last: i64, left: i64, right: i64, has_rival: bool
) -> bool:
    claim, match = comparison.claim, comparison.match
    if claim.words_between(first, last + 1) & comparison.moved:
        return False
    if claim.words_between(first, last + 1) & ~match.context == 0:
        return True
    if left == NONE and right != NONE and _only_names_the_source(comparison, first, last):
        return True
    if has_rival or (left == NONE and right == NONE) or claim.words_in(first, last + 1) > _MAX_KNOWN:
        return False
    if all(claim.terms[token] in _FILLERS or not claim.is_word(token) for token in range(first, last + 1)):
        return True
    if right != NONE and _stands_for_a_pronoun(comparison, match.pairs[right]):
        return _is_antecedent(comparison, first, last, match.pairs[right])
    # What the source has been speaking of may say which thing is meant. It does not say who acts.
    is_actor = claim.words_in(claim.clause_start(first), first) == 0 and claim.is_name(first)
    is_actor = (
        is_actor
        and (not claim.has(first - 1, traits.DETERMINER) or claim.language.parties.has(claim.terms[last]))
        and claim.spelling(last, last)[-2:-1] not in "'’"
    )
    is_modifier = right == last + 1 and not is_actor
    is_object = (
        left != NONE and right != NONE and claim.has(first - 1, traits.DETERMINER) and first - 2 == left
    )
    opener = opener_of(claim, first)
    is_phrase = opener != NONE and (left == NONE or claim.terms[opener] == _OF)
    reach = i64(0) if claim.any_has(first, last + 1, traits.FIGURE) else i64(LOOK_BACK)
    if not (is_modifier or is_phrase or is_object):
        return False
    is_asked = (
        first == last
        and not claim.has(first, traits.FIGURE | traits.CAPITAL)
        and claim.has(first - 1, traits.DETERMINER)
    )
    return _are_known(comparison, first, last, reach) or (
        is_asked and not is_modifier and claim.slots[first] in comparison.setting.earlier
    )


def _only_names_the_source(comparison: Comparison, first: i64, last: i64) -> bool:
    """As "Under the lease," and "The Harbour policy says" do."""
    claim, names_paper = comparison.claim, False
    for token in range(first, last + 1):
        term = claim.terms[token]
        names_paper = names_paper or term in _PAPERS
        if claim.is_word(token) and not (
            term in _PAPERS or term in _TELLING or _are_known(comparison, token, token, 0)
        ):
            return False
    return (names_paper or claim.any_has(0, first, traits.FRAMING)) and (
        claim.terms[last] in _TELLING or claim.has(last + 1, traits.CLAUSE_START)
    )


def _stands_for_a_pronoun(comparison: Comparison, there: i64) -> bool:
    source = comparison.source
    while there > 0 and not source.has(there, traits.CLAUSE_START) and not source.is_word(there - 1):
        there -= 1
        if source.has(there, traits.PRONOUN) or source.terms[there] in _POSSESSIVES:
            return source.sense(there) == 0 or (
                source.sense(there) == _WE and comparison.used_from(there, -1) == NONE
            )
    return False


def _is_antecedent(comparison: Comparison, first: i64, last: i64, there: i64) -> bool:
    """An "it" is the last subject, unless its sentence names someone else too. A "we" is the writer."""
    claim, index = comparison.claim, comparison.match.index
    if comparison.source.has_family(max(0, there - _MAX_KNOWN), there, PERSON):
        return (first == last and claim.terms[first] in _WRITERS) or _are_known(comparison, first, last, 0)
    wanted = [claim.slots[token] for token in range(first, last + 1) if claim.is_word(token)]
    earlier = comparison.source
    if earlier.words_in(0, there) == 0:
        found = [
            at for at in index.before(comparison.match.first_sentence, LOOK_BACK) if not index.refers_back(at)
        ]
        if not found:
            return _are_known(comparison, first, last, 0)
        earlier = index.statement(found[0], found[0])
    end = max(0, earlier.word_from(0, 1)) + _MAX_KNOWN + 1
    for token in range(end - 1, earlier.length() if earlier is not comparison.source else there):
        is_other = earlier.is_name(token) and earlier.slots[token] not in wanted
        goes_on = earlier.has(token - 1, traits.DETERMINER) or earlier.is_name(token - 1)
        if is_other and not goes_on and opener_of(earlier, token) == NONE:
            return False
    return all(slot in earlier.slots[:end] for slot in wanted)


def _are_known(comparison: Comparison, first: i64, last: i64, reach: i64) -> bool:
    """Whether the title or the lead-in has these words, or the text before does, so many sentences back."""
    claim, index, sentence = comparison.claim, comparison.match.index, comparison.match.first_sentence
    end = comparison.used_from(comparison.source.length() - 1, -1) + 1 if reach else i64(0)
    for token in range(first, last + 1):
        slot = claim.slots[token]
        if claim.is_word(token) and not (
            index.is_introduced(sentence, slot, reach) or slot in comparison.source.slots[:end]
        ):
            return False
    return True


def _finds_opposite(comparison: Comparison, first: i64, last: i64, low: i64, high: i64) -> bool:
    claim, source = comparison.claim, comparison.source
    for token in range(first, last + 1):
        for there in range(low, high + 1):
            if (
                claim.is_word(token)
                and comparison.is_free(there)
                and _are_opposite(claim, token, source, there)
            ):
                found = comparison.add(OPPOSITE, "opposite_word", token, token, there, there)
                found.is_framed = _is_framed(comparison, token, token, there, there)
                if first < last:
                    rest = (first, token - 1) if token == last else (token + 1, last)
                    comparison.add(ADDED_WORDS, "words_not_found", rest[0], rest[1], NONE, NONE)
                return True
    return False


def may_be_opposed(claim: Claim, words: i64, source: Statement) -> bool:
    """Whether one of these words has its opposite anywhere in the source."""
    prefixed = vec[i64]([there for there in range(source.length()) if _has_a_prefix(source, there)])
    for token in claim.words:
        if not bits.has(words, claim.word_at[token]):
            continue
        if claim.language.has_opposite(claim.terms[token]) or _has_a_prefix(claim, token):
            if any(_are_opposite(claim, token, source, there) for there in range(source.length())):
                return True
        elif any(_undoes(source, there, claim.terms[token]) for there in prefixed):
            return True
    return False


def _are_opposite(claim: Statement, token: i64, source: Statement, there: i64) -> bool:
    ours, theirs = claim.terms[token], source.terms[there]
    return (
        claim.language.are_opposite(ours, theirs)
        or _undoes(claim, token, theirs)
        or _undoes(source, there, ours)
    )


def _has_a_prefix(statement: Statement, token: i64) -> bool:
    start = i64(statement.starts[token])
    return _PREFIX_OPENINGS.has(pack(statement.text, start, min(start + 2, i64(statement.ends[token]))))


def _undoes(statement: Statement, token: i64, other: i64) -> bool:
    """As "unlimited" does "limits"."""
    if not _has_a_prefix(statement, token):
        return False
    written = statement.spelling(token, token).lower()
    for prefix in _NEGATIVE_PREFIXES:
        if written.startswith(prefix):
            rest = written[len(prefix) :].lstrip("-")
            if len(rest) >= _MIN_UNDONE and rest.isascii() and rest.isalpha():
                undone = term_of(rest)
                return root_of(undone) == root_of(other) and are_related(undone, other)
    return False


def _are_other_names(comparison: Comparison, first: i64, last: i64, low: i64, high: i64) -> bool:
    """Two proper names, or two parties. A name may well be that of a role, such as "the Operator"."""
    claim, source, parties = comparison.claim, comparison.source, comparison.claim.language.parties
    if parties.has(claim.terms[last]) and parties.has(source.terms[high]):
        return parties.get(claim.terms[last]) != parties.get(source.terms[high])
    is_listed = claim.has(first - 1, traits.COORDINATOR) or claim.has(last + 1, traits.COORDINATOR)
    return not is_listed and _is_proper_name(claim, first, last) and _is_proper_name(source, low, high)


def _is_proper_name(statement: Statement, first: i64, last: i64) -> bool:
    for token in range(first, last + 1):
        is_role = statement.language.parties.has(statement.terms[token]) or statement.terms[token] in _PAPERS
        if is_role or not statement.is_name(token):
            return False
    return not statement.has(first - 1, traits.DETERMINER)


def _is_framed(comparison: Comparison, first: i64, last: i64, low: i64, high: i64) -> bool:
    """Whether the nearest word on each side is the same in both, or there is none on that side in either."""
    claim, source, pairs = comparison.claim, comparison.source, comparison.match.pairs
    for step in range(i64(-1), 2, 2):
        token = claim.word_from((first if step < 0 else last) + step, step)
        there = source.word_from((low if step < 0 else high) + step, step)
        is_edge = token == NONE and (
            there == NONE or source.any_has(min(there, high) + 1, max(there, low) + 1, EDGE)
        )
        if not is_edge and (token == NONE or pairs[token] != there or there == NONE):
            return False
    return True


def _compare_direction(comparison: Comparison, token: i64) -> None:
    """ "Paid to Acme" is not "paid by Acme", and "rose by 5" is not "rose to 5"."""
    claim, source, there = comparison.claim, comparison.source, comparison.match.pairs[token]
    ours, theirs = opener_of(claim, token), opener_of(source, there)
    one, other = claim.term_at(ours), source.term_at(theirs)
    if one != other and one in _DIRECTIONS and other in _DIRECTIONS and comparison.settled[theirs] == 0:
        comparison.add(OTHER_WORDS, "word_substituted", ours, token, theirs, theirs)


def _compare_voice(comparison: Comparison, token: i64) -> None:
    """ "Acme bought Globex" is not "Acme was bought by Globex"."""
    claim, source, there = comparison.claim, comparison.source, comparison.match.pairs[token]
    is_passive = _follows_be(claim, token)
    if claim.following(token) in _PRESENT and source.following(there) in _PAST:
        comparison.add(OTHER_WORDS, "word_substituted", token + 1, token + 1, there + 1, there + 1)
    is_alike = is_passive == _follows_be(source, there) or claim.quantity_at(token) is not None
    if is_alike or claim.terms[token] != source.terms[there]:
        return
    active, verb = (source, there) if is_passive else (claim, token)
    subject = comparison.anchor_from(token - 1, -1)
    has_object = active.following(verb) != 0 and active.following(verb) not in PREPOSITIONS
    if (
        has_object
        and subject != NONE
        and comparison.match.pairs[subject] < there
        and not active.has(verb - 1, traits.DETERMINER)
    ):
        comparison.add(OTHER_WORDS, "word_substituted", token, token, there, there)


def _follows_be(statement: Statement, token: i64) -> bool:
    before = token - 1 - i64(statement.has(token - 1, traits.NEGATION))
    return statement.term_at(before) in _BE and not statement.ends_in(token, "ing")


def _compare_signs(comparison: Comparison, token: i64) -> None:
    """A letter is told apart by the sign after it: C, C++ and C#."""
    there = comparison.match.pairs[token]
    if _signs_after(comparison.claim, token) != _signs_after(comparison.source, there):
        comparison.add(OTHER_WORDS, "word_substituted", token, token, there, there)


def _signs_after(statement: Statement, token: i64) -> str:
    end = i64(statement.ends[token])
    found = _SIGNS.match(statement.text, end) if code_at(statement.text, end) != 32 else None
    return "" if found is None else found[0]
