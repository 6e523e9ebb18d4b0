"""Finds a contradiction in one clause of a sentence whose other clauses hide it.

A passage that speaks to one clause matches too little of the whole sentence for its differences to count.
"""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.conflicts.applying import find_dispute
from pincite.core.conflicts.dispute import Dispute
from pincite.core.conflicts.firmness import FIGURE_CODES, is_verbatim, words_of
from pincite.core.conflicts.polarity import unpaired_exceptions
from pincite.core.lookup.respective import RESPECTIVELY
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED
from pincite.core.search.claim import Claim
from pincite.core.text import traits
from pincite.core.text.language import term_of, terms_of
from pincite.core.text.negation import has_own_verb, is_condition, is_exception

_MIN_WORDS: Final = 2
_MAX_DISPUTED_WORDS: Final = 2
_WORDS_FOR_A_STRAY: Final = 4  # paired words that excuse one more which the passage lacks
_IN_ORDER: Final = 0.5
_EDGE: Final = traits.CLAUSE_START | traits.CONJUNCTION | traits.COORDINATOR
_AND: Final[i64] = term_of("and")
# What follows one of these is not itself asserted.
_SUPPOSING: Final = terms_of("or so instead")


def clauses_to_check(survey: Survey) -> vec[i64]:
    """The first and end token of each clause that the sources nearly hold, in turn. None for a single clause."""
    claim, found = survey.claim, survey.found
    chosen = vec[i64]()
    if RESPECTIVELY in claim.terms:  # what stands between two "and"s is then the ends of two lists
        return chosen
    start: i64 = 0
    while start < claim.length() and not claim.under_negated_lead:
        end = _clause_end(claim, start)
        words = claim.words_between(start, end)
        nearly_held = (
            bits.count(words & found) >= _MIN_WORDS and bits.count(words & ~found) <= _MAX_DISPUTED_WORDS
        )
        if nearly_held and words != claim.all and not _is_copied(survey.support, start, end):
            chosen = append(append(chosen, start), end)
        start = end
    return chosen


def _is_copied(passages: list[Match], start: i64, end: i64) -> bool:
    """Whether a passage that negates nothing has the clause token for token, its opening word aside."""
    for match in passages:
        first = start + 1 if match.claim.traits[start] & (traits.CONJUNCTION | traits.COORDINATOR) else start
        origin, token = match.pairs[first], first
        while origin != UNPAIRED and token < end and match.pairs[token] == origin + token - first:
            token += 1
        if token == end and not traits.count(match.traits, traits.NEGATION | traits.IMPLIES_NOT):
            return True
    return False


def _clause_end(claim: Claim, start: i64) -> i64:
    words: i64 = 0
    negated = False
    for token in range(start, claim.length()):
        kind = i64(claim.traits[token])
        if kind & _EDGE and words >= _MIN_WORDS and (not negated or _ends_negation(claim, token)):
            rest = claim.words_between(token, claim.length())
            return token if bits.count(rest) >= _MIN_WORDS else claim.length()
        negated = negated or kind & (traits.NEGATION | traits.IMPLIES_NOT) != 0
        words += traits.is_content(kind)
    return claim.length()


def _ends_negation(claim: Claim, token: i64) -> bool:
    """In "shall not copy it, lend it or sell it" the later verbs make no sense alone."""
    kind = i64(claim.traits[token])
    if kind & (traits.CONJUNCTION | traits.AFTER_BREAK):
        return True
    after_comma_and = kind & traits.AFTER_PAUSE != 0 and claim.terms[token] == _AND
    return after_comma_and or has_own_verb(claim.traits, token, claim.length())


def clause_dispute(survey: Survey, whole: Claim) -> Dispute | None:
    """The conflicts of a clause that hold without the rest of its sentence, if it has any."""
    if not survey.ranked:
        return None
    dispute = find_dispute(survey, False)
    conflicts = [conflict for conflict in dispute.conflicts if _stands_alone(dispute.match, conflict, whole)]
    return Dispute(dispute.match, conflicts, []) if conflicts else None


def _stands_alone(match: Match, conflict: Conflict, whole: Claim) -> bool:
    """A clause has few words to go by, so all the others must agree."""
    clause = match.claim
    disputed = words_of(match, conflict) & ~match.covered
    paired = bits.count(match.covered)
    if paired < _MIN_WORDS or _WORDS_FOR_A_STRAY * bits.count(match.lacking() & ~disputed) > paired:
        return False
    if conflict.code in FIGURE_CODES:
        return not _is_in_same_sentence(match, conflict, disputed & clause.figures)
    if conflict.code in ("negation_mismatch", "modal_mismatch"):
        is_statement = paired > _MIN_WORDS or clause.has_negation or _has_verb(clause)
        return is_statement and match.alignment >= _IN_ORDER and not _is_conditional(match, conflict, whole)
    if conflict.code == "name_mismatch":
        both_names = traits.is_name(i64(match.traits[conflict.source_first])) and disputed & clause.names != 0
        is_aside = conflict.first == 0  # "the regulator (FAA) approves"
        return both_names and not is_aside and paired > _MIN_WORDS and is_verbatim(match)
    return conflict.code != "word_substituted" and match.alignment >= _IN_ORDER


def _is_conditional(match: Match, conflict: Conflict, whole: Claim) -> bool:
    """ "May sublet if the owner agrees" says the same as "may not sublet without consent"."""
    clause = match.claim
    if clause.terms[0] in _SUPPOSING or is_condition(clause.terms[0]):
        return True
    start = clause.first - whole.first
    for token in range(whole.length()):
        is_outside = not start < token < start + clause.length()
        if is_outside and (
            is_exception(whole.terms, whole.traits, token) or is_condition(whole.terms[token])
        ):
            return True
    theirs = unpaired_exceptions(match.terms, match.traits, match.partners)
    return any(there > conflict.source_last for there in theirs)


def _has_verb(clause: Claim) -> bool:
    return traits.count(clause.traits, traits.AUXILIARY | traits.MODAL) > 0


def _is_in_same_sentence(match: Match, conflict: Conflict, figures: i64) -> bool:
    """Whether the source's sentence has the claim's figure too, in another place."""
    start, end = match.tokens_of(match.sentence_of(conflict.source_first))
    for word in range(match.claim.word_count()):
        token = match.claim.words[word]
        if bits.has(figures, word) and match.claim.traits[token] & (traits.NUMBER | traits.DATE):
            for there in range(start, end):
                if match.terms[there] == match.claim.terms[token]:
                    return True
    return False
