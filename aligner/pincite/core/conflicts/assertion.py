"""Finds a claim that states as fact what its passage denies, makes an exception of, or only reports or plans."""

from typing import Final

from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.conflicts.dispute import Dispute
from pincite.core.conflicts.firmness import is_verbatim
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits
from pincite.core.text.language import term_of, terms_of
from pincite.core.text.negation import is_exception

_THAT: Final[i64] = term_of("that")
_TO: Final[i64] = term_of("to")
_BE: Final[i64] = term_of("be")
_FORMER: Final[i64] = term_of("former")
_INCLUDE: Final[i64] = term_of("include")
_BEFORE: Final[i64] = term_of("before")
_WHETHER: Final[i64] = term_of("whether")
_LINKS: Final = terms_of("for of than")
_POSSIBLE: Final = terms_of("may might")
_MAY_EXCEPT: Final = traits.EXCEPTION | traits.IMPLIES_NOT | traits.CONJUNCTION
_EXCEPTING: Final = terms_of("except excluding instead rather")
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
        elif term == _TO and there > 0:
            conflict = _planned(match, there)
        elif term == _WHETHER:
            conflict = _supposed(match, there)
        elif match.traits[there] & _MAY_EXCEPT and term in _EXCEPTING:
            conflict = _excepted(match, there)
        elif match.traits[there] & traits.MODAL and term in _POSSIBLE:
            conflict = _merely_possible(match, there)
        elif match.partners[there] == UNPAIRED and match.language.not_quite.has(term):
            conflict = _other_title(match, there)
        if conflict is not None and not _keeps_its_distance(match):
            return conflict
    return None


def _under_that(match: Match, that: i64) -> Conflict | None:
    """As in "denied that", "no evidence that" and "alleges that"."""
    word = match.terms[that - 1]
    needs_negation = match.language.proofs.has(word)
    is_denial = needs_negation or match.language.denials.has(word)
    if not is_denial and not match.language.hearsay.has(word):
        return None
    negation = _negation_before(match, that - 1)
    if needs_negation != (negation != NONE) or not _holds_the_claim(match, that + 1):
        return None
    first = negation if needs_negation else that - 1
    code = "negation_mismatch" if is_denial else "not_asserted"
    return Conflict(code, match.claim.words[0], match.claim.length() - 1, first, that)


def _supposed(match: Match, there: i64) -> Conflict | None:
    """All of the claim stands in a "whether" clause."""
    end = _clause_end(match, there + 1)
    if _paired_words(match, there + 1, end) < bits.count(match.covered) or not is_verbatim(match):
        return None
    return Conflict("not_asserted", match.claim.words[0], match.claim.length() - 1, there, end - 1)


def _merely_possible(match: Match, modal: i64) -> Conflict | None:
    """The passage has "may cure", and the claim has "cures"."""
    token = match.partners[modal + 1]
    if token < 1 or match.claim.word_at[token] == NONE or match.pairs[token - 1] != modal - 1 or modal == 0:
        return None
    is_a_list = match.terms[modal + 1] == _INCLUDE  # which claims no more with "may" than without
    if is_a_list or traits.count(match.claim.traits, traits.MODAL) or not is_verbatim(match):
        return None
    return Conflict("not_asserted", token, token, modal, modal + 1)


def _other_title(match: Match, there: i64) -> Conflict | None:
    """The passage has "is the former president", and the claim has "is the president"."""
    token = match.partners[there + 1]
    if token < 1 or not traits.count(match.claim.traits[max(0, token - 2) : token], traits.AUXILIARY):
        return None
    if match.terms[there] == _FORMER and match.claim.spelling(max(0, token - 2), token).split().count("was"):
        return None
    return Conflict("word_substituted", token, token, there, there + 1)


def _planned(match: Match, to: i64) -> Conflict | None:
    """The passage has "is expected to open", and the claim has "opened"."""
    there = to + 2 if match.terms[to + 1] == _BE and to + 2 < len(match.terms) else to + 1
    token = match.partners[there]
    if (
        token == UNPAIRED
        or match.partners[to] != UNPAIRED
        or not match.language.plans.has(match.terms[to - 1])
    ):
        return None
    return Conflict("not_asserted", token, token, to - 1, there) if _is_past(match, token, there) else None


def _is_past(match: Match, token: i64, there: i64) -> bool:
    claim = match.claim
    if claim.word_at[token] == NONE or traits.count(claim.traits[:token], traits.MODAL):
        return False
    if token > 0 and claim.terms[token - 1] == _BE:
        return False
    ours = claim.spelling(token, token).lower()
    if ours == match.spelling(there, there).lower():
        return token > 0 and claim.spelling(token - 1, token - 1).lower() in ("was", "were", "been")
    return not ours.endswith(("s", "ing")) and claim.terms[token] == match.terms[there]


def _excepted(match: Match, excepting: i64) -> Conflict | None:
    """The claim says of contractors what the passage says of "all staff except contractors"."""
    there = excepting + 1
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
    if traits.count(match.traits[start:excepting], traits.NEGATION | traits.IMPLIES_NOT):
        return None
    rule = _paired_words(match, start, excepting)
    if rule == 0 or rule + _paired_words(match, there, _clause_end(match, there)) < bits.count(match.covered):
        return None
    return Conflict("negation_mismatch", token, token, excepting, there)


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


def _keeps_its_distance(match: Match) -> bool:
    """Whether the claim too denies, excepts, attributes or hedges, in whatever words."""
    claim = match.claim
    for token in range(claim.length()):
        term = claim.terms[token]
        if claim.traits[token] & traits.IMPLIES_NOT or is_exception(claim.terms, claim.traits, token):
            return True
        if (
            match.language.denials.has(term)
            or match.language.hearsay.has(term)
            or match.language.plans.has(term)
        ):
            return True
        if match.language.reservations.has(term):
            return True
    return False
