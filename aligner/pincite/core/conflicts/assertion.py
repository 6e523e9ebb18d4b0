"""Finds a claim that states as fact what its passage denies, sets aside, or only supposes."""

from typing import Final

from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.conflicts.dispute import Dispute
from pincite.core.conflicts.firmness import is_verbatim
from pincite.core.conflicts.reports import keeps_its_distance
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits
from pincite.core.text.language import term_of, terms_of
from pincite.core.text.negation import is_exception
from pincite.core.text.wordings import Wordings

_THAT: Final[i64] = term_of("that")
_FORMER: Final[i64] = term_of("former")
_INCLUDE: Final[i64] = term_of("include")
_BEFORE: Final[i64] = term_of("before")
_WHETHER: Final[i64] = term_of("whether")
_WILL: Final[i64] = term_of("will")
_BEEN: Final[i64] = term_of("been")
_HAVE: Final = terms_of("has have")
_LINKS: Final = terms_of("of than")
_POSSIBLE: Final = terms_of("may might")
_SETTING_ASIDE: Final = terms_of("excluding instead rather")
_SHORT_OF: Final = Wordings(
    "almost, hardly, scarcely, rarely, seldom, try to, attempt to, yet to, would have, could have,"
    " pending, awaiting, waive, forfeit, lack, disclaim"
)
_GIVING_UP: Final = terms_of("waive forfeit lack disclaim")
_QUANTIFIERS: Final = terms_of("all every any always")
_SHORT_REACH: Final = 2  # tokens
_MIN_WORDS: Final = 2


def unasserted(survey: Survey) -> Dispute | None:
    """No passage that comes as close as the closest may assert the claim either."""
    closest = survey.closest()
    conflict = _unasserted_in(closest)
    if conflict is None:
        return None
    for match in survey.ranked:
        if bits.count(match.lacking()) <= bits.count(closest.lacking()) and _unasserted_in(match) is None:
            return None
    return Dispute(closest, [conflict], [])


def _unasserted_in(match: Match) -> Conflict | None:
    """The conflict of a plain claim whose words the passage holds, but does not itself assert."""
    if match.claim.has_negation or bits.count(match.covered) < _MIN_WORDS:
        return None
    if bits.count(match.lacking()) > match.claim.word_count() // 6:
        return None
    for there in range(len(match.terms) - 1):
        term = match.terms[there]
        conflict: Conflict | None = None
        if term == _THAT and there > 0:
            conflict = _under_that(match, there)
        elif term == _WHETHER:
            conflict = _supposed(match, there)
        elif match.traits[there] & (traits.IMPLIES_NOT | traits.CONJUNCTION) and term in _SETTING_ASIDE:
            conflict = _set_aside(match, there)
        elif match.traits[there] & traits.MODAL and term in _POSSIBLE:
            conflict = _merely_possible(match, there)
        elif term == _WILL and match.partners[there] == UNPAIRED:
            conflict = _yet_to_come(match, there)
        elif match.partners[there] == UNPAIRED and _SHORT_OF.length_at(match.terms, there):
            conflict = _fallen_short(match, there)
        elif match.partners[there] == UNPAIRED and match.language.not_quite.has(term):
            conflict = _other_title(match, there)
        if conflict is not None and not _denies_or_hedges(match):
            return conflict
    return None


def _under_that(match: Match, that: i64) -> Conflict | None:
    """As in "denied that" and "no evidence that"."""
    word = match.terms[that - 1]
    needs_negation = match.language.proofs.has(word)
    if not needs_negation and not match.language.denials.has(word):
        return None
    negation = _negation_before(match, that - 1)
    if needs_negation != (negation != NONE) or not _holds_the_claim(match, that + 1):
        return None
    first = negation if needs_negation else that - 1
    return Conflict("negation_mismatch", match.claim.words[0], match.claim.length() - 1, first, that)


def _supposed(match: Match, there: i64) -> Conflict | None:
    """All of the claim stands in a "whether" clause."""
    end = _clause_end(match, there + 1)
    if _paired_words(match, there + 1, end) < bits.count(match.covered) or not is_verbatim(match):
        return None
    return Conflict("not_asserted", match.claim.words[0], match.claim.length() - 1, there, end - 1)


def _fallen_short(match: Match, first: i64) -> Conflict | None:
    """The claim copies the words on both sides of an "almost", "tried to" or "waives", and has none in its place."""
    claim = match.claim
    is_advised_or_denied = traits.count(match.traits[:first], traits.MODAL | traits.NEGATION) > 0
    if is_advised_or_denied or match.lacking() or _SHORT_OF.occur_in(claim.terms):
        return None
    token = _word_after(match, first + _SHORT_OF.length_at(match.terms, first))
    if token == NONE or claim.word_at[token] == 0:
        return None
    before = match.pairs[claim.words[claim.word_at[token] - 1]]
    if not max(0, first - _SHORT_REACH) <= before < first:
        return None
    code = "negation_mismatch" if match.terms[first] in _GIVING_UP else "not_asserted"
    # A guess, since who waives a right did have it.
    return Conflict(code, token, token, first, match.pairs[token], is_a_guess=True)


def _word_after(match: Match, start: i64) -> i64:
    """The claim's word that the passage has here or next; NONE after "almost 50" and "almost all"."""
    for there in range(start, min(start + _SHORT_REACH, len(match.terms))):
        token = match.partners[there]
        if match.traits[there] & (traits.FIGURE | traits.CLAUSE_START) or match.terms[there] in _QUANTIFIERS:
            break
        if token != UNPAIRED and match.claim.word_at[token] != NONE:
            return token
    return NONE


def _merely_possible(match: Match, modal: i64) -> Conflict | None:
    """The passage has "may cure", and the claim has "cures"."""
    token = match.partners[modal + 1]
    if token < 1 or match.claim.word_at[token] == NONE or match.pairs[token - 1] != modal - 1 or modal == 0:
        return None
    is_a_list = match.terms[modal + 1] == _INCLUDE  # which claims no more with "may" than without
    if is_a_list or traits.count(match.claim.traits, traits.MODAL) or not is_verbatim(match):
        return None
    return Conflict("not_asserted", token, token, modal, modal + 1)


def _yet_to_come(match: Match, modal: i64) -> Conflict | None:
    """The passage has "will be removed", and the claim has "has been removed"."""
    verb = modal + 1 + i64(match.traits[modal + 1] & traits.AUXILIARY != 0)
    token = match.partners[verb] if verb < len(match.terms) else i64(UNPAIRED)
    if (
        token < 2
        or match.claim.word_at[token] == NONE
        or match.lacking()
        or traits.count(match.claim.traits, traits.MODAL)
    ):
        return None
    is_done = match.claim.terms[token - 1 - i64(match.claim.terms[token - 1] == _BEEN)] in _HAVE
    return Conflict("not_asserted", token, token, modal, verb) if is_done else None


def _other_title(match: Match, there: i64) -> Conflict | None:
    """The passage has "is the former president", and the claim has "is the president"."""
    token = match.partners[there + 1]
    if token < 1 or not traits.count(match.claim.traits[max(0, token - 2) : token], traits.AUXILIARY):
        return None
    if match.terms[there] == _FORMER and match.claim.spelling(max(0, token - 2), token).split().count("was"):
        return None
    return Conflict("word_substituted", token, token, there, there + 1)


def _set_aside(match: Match, opener: i64) -> Conflict | None:
    """The passage has "pays in shares instead of cash", and the claim has "pays in cash"."""
    there = opener + 1
    while there < len(match.terms) - 1 and (
        match.terms[there] in _LINKS or match.traits[there] & traits.DETERMINER
    ):
        there += 1
    token = match.partners[there]
    if token == UNPAIRED or match.claim.word_at[token] == NONE:
        return None
    if token > 0 and match.claim.terms[token - 1] == _BEFORE:  # "before tax" is "excluding tax"
        return None
    start, _ = match.tokens_of(match.sentence_of(there))
    if traits.count(match.traits[start:opener], traits.NEGATION | traits.IMPLIES_NOT):
        return None
    rule = _paired_words(match, start, opener)
    if rule == 0 or rule + _paired_words(match, there, _clause_end(match, there)) < bits.count(match.covered):
        return None
    return Conflict("negation_mismatch", token, token, opener, there)


def _negation_before(match: Match, there: i64) -> i64:
    for before in range(there - 1, max(-1, there - 4), -1):
        if match.traits[before] & traits.NEGATION:
            return before
    return NONE


def _holds_the_claim(match: Match, start: i64) -> bool:
    """Whether all but a word of what the claim copies stands in the clause that starts here."""
    inside = _paired_words(match, start, _clause_end(match, start))
    return inside >= max(_MIN_WORDS, bits.count(match.covered) - 1)


def _clause_end(match: Match, start: i64) -> i64:
    end = start + 1
    while end < len(match.terms) and not match.traits[end] & (traits.CLAUSE_START | traits.CONJUNCTION):
        end += 1
    return end


def _paired_words(match: Match, start: i64, end: i64) -> i64:
    words: i64 = 0
    for there in range(start, end):
        words += match.partners[there] != UNPAIRED and traits.is_content(i64(match.traits[there]))
    return words


def _denies_or_hedges(match: Match) -> bool:
    """Whether the claim too denies, excepts, attributes or hedges, in whatever words."""
    claim = match.claim
    for token in range(claim.length()):
        term = claim.terms[token]
        if claim.traits[token] & traits.IMPLIES_NOT or is_exception(claim.terms, claim.traits, token):
            return True
        if match.language.denials.has(term):
            return True
    return keeps_its_distance(match)
