"""Finds what a source says of one thing, said of its counterpart: of "audit logs", said of "application logs".

Neighbouring clauses that put different words beside the same one tell those two apart, so they are no synonyms.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64, mypyc_attr

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.conflicts.dispute import Dispute
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey
from pincite.core.text import traits
from pincite.core.text.language import terms_of

_EDGE: Final = traits.AFTER_BREAK | traits.COORDINATOR | traits.CONJUNCTION
_ADDING: Final = terms_of("also too additionally likewise similarly both same")
_MAX_GAP: Final = 3  # from a word to the next, in tokens
_MAX_PHRASE: Final = 3
_MAX_APART: Final = 20  # the two clauses' shared words, in tokens
_MIN_WORDS: Final = 3
_MAX_TRIED: Final = 16  # pairs of clauses, for one claim


@final
@mypyc_attr(acyclic=True)
class _Clause:
    """The sources' tokens `start:end` around the shared word, and the claim's words among them."""

    def __init__(self, survey: Survey, shared: i64) -> None:
        claim, kinds = survey.claim, survey.index.traits
        start, end = shared, shared + 1
        while start > max(0, shared - _MAX_APART) and not kinds[start] & _EDGE:
            start -= 1
        while end < min(len(kinds), shared + _MAX_APART) and not kinds[end] & _EDGE:
            end += 1
        self.shared = shared
        self.start = start
        self.end = end
        self.words: i64 = 0
        slots = survey.index.slots[start:end]
        for word in range(claim.word_count()):
            if claim.slots[claim.words[word]] in slots:
                self.words |= bits.bit(word)


def crossed_parallels(survey: Survey) -> Dispute | None:
    claim, match = survey.claim, survey.closest()
    is_plain = claim.word_count() >= _MIN_WORDS and not claim.has_negation
    if not is_plain or claim.all & ~survey.found & ~claim.asked or traits.count(claim.traits[1:], _EDGE):
        return None
    tried: i64 = 0
    for shared in claim.words:
        for there in range(match.origin, match.origin + len(match.slots)):
            if survey.index.slots[there] != claim.slots[shared]:
                continue
            for own in _repeats_near(survey, there):
                tried += 1
                if tried > _MAX_TRIED:
                    return None
                conflict = _crossing(survey, match, shared, _Clause(survey, there), _Clause(survey, own))
                if conflict is not None:
                    return Dispute(match, [conflict], [])
    return None


def _repeats_near(survey: Survey, there: i64) -> list[int]:
    terms = survey.index.terms
    start, end = max(0, there - _MAX_APART), min(len(terms), there + _MAX_APART + 1)
    return [other for other in range(start, end) if other != there and terms[other] == terms[there]]


def _crossing(survey: Survey, match: Match, shared: i64, copied: _Clause, own: _Clause) -> Conflict | None:
    """The claim copies one clause, but for a phrase that the other has."""
    claim = survey.claim
    phrase, rest = own.words & ~copied.words, copied.words & ~own.words & ~match.context
    is_crossed = phrase != 0 and rest != 0 and phrase & (claim.figures | match.context) == 0
    if not is_crossed or match.lacking() & ~phrase & ~claim.asked:
        return None
    conflict = _exchange(survey, match, shared, -1, phrase, copied, own) or _exchange(
        survey, match, shared, 1, phrase, copied, own
    )
    return None if conflict is None or _is_said_elsewhere(survey, phrase | rest) else conflict


def _exchange(
    survey: Survey, match: Match, shared: i64, step: i64, phrase: i64, copied: _Clause, own: _Clause
) -> Conflict | None:
    """The phrase stands on one side of the shared word, where the copied clause has other words."""
    claim, index = survey.claim, survey.index
    near = _beside(claim.traits, shared, step)
    twin, rival = _beside(index.traits, own.shared, step), _beside(index.traits, copied.shared, step)
    if min(near, min(twin, rival)) == NONE or claim.slots[near] != index.slots[twin]:
        return None
    far = near + step * (bits.count(phrase) - 1)
    if not 0 <= far < claim.length() or claim.words_between(min(near, far), max(near, far) + 1) != phrase:
        return None
    end = _run_end(survey, rival, step)
    first, last = min(rival, end) - match.origin, max(rival, end) - match.origin
    if (
        end == NONE
        or first < 0
        or last >= len(match.terms)
        or _refers_to(index.traits, min(rival, end), twin)
    ):
        return None
    fits = _is_tied_alike(survey, near, rival, -step) and _is_tied_alike(survey, far, end, step)
    if not fits or not _has_its_own_say(survey, own):
        return None
    return Conflict("word_substituted", min(near, far), max(near, far), first, last)


def _run_end(survey: Survey, token: i64, step: i64) -> i64:
    """The last of a few words in a row that the claim lacks; NONE if it has the first."""
    end: i64 = NONE
    for _ in range(_MAX_PHRASE):
        if not _is_foreign(survey, token):
            break
        end = token
        if _beside(survey.index.traits, token, step) != token + step:
            break
        token += step
    return end


def _is_tied_alike(survey: Survey, token: i64, there: i64, step: i64) -> bool:
    """Whether both have the same next word, after the same prepositions, or neither has one."""
    claim, index = survey.claim, survey.index
    ours, theirs = _beside(claim.traits, token, step), _beside(index.traits, there, step)
    if ours == NONE or theirs == NONE:
        return ours == theirs
    links = _links(claim.terms, claim.traits, token, ours), _links(index.terms, index.traits, there, theirs)
    return claim.slots[ours] == index.slots[theirs] and links[0] == links[1]


def _links(terms: vec[i64], kinds: vec[i32], one: i64, other: i64) -> list[int]:
    free = traits.DETERMINER | traits.MODAL | traits.PRONOUN
    return [terms[at] for at in range(min(one, other) + 1, max(one, other)) if not kinds[at] & free]


def _refers_to(kinds: vec[i32], token: i64, name: i64) -> bool:
    """ "The company" may well be the one that the other clause names."""
    is_definite = token > 0 and kinds[token - 1] & traits.DETERMINER != 0
    return is_definite and kinds[name] & ~kinds[token] & traits.CAPITAL != 0


def _has_its_own_say(survey: Survey, own: _Clause) -> bool:
    """Whether it says something else, and is no further item ("and the monthly fee") or deed ("the firm sells")."""
    index = survey.index
    if _ADDING.occur_in(index.terms[own.start : own.end]):
        return False
    is_item = index.traits[own.start] & traits.COORDINATOR and index.traits[own.start + 1] & traits.FUNCTION
    refers_back = index.traits[own.start] & ~survey.claim.traits[0] & traits.DETERMINER
    for token in range(own.shared if is_item or refers_back else own.start, own.end):
        is_figure = index.traits[token] & traits.NUMBER and index.terms[token] not in survey.claim.terms
        if is_figure or _is_foreign(survey, token):
            return True
    return False


def _is_said_elsewhere(survey: Survey, words: i64) -> bool:
    for match in survey.ranked:
        for there in range(len(match.terms)):
            opens = there == 0 or match.traits[there] & _EDGE
            if opens and _Clause(survey, match.origin + there).words & words == words:
                return True
    return False


def _is_foreign(survey: Survey, token: i64) -> bool:
    kind = i64(survey.index.traits[token])
    is_word = traits.is_content(kind) and not kind & traits.FIGURE
    return is_word and survey.index.slots[token] not in survey.claim.slots


def _beside(kinds: vec[i32], token: i64, step: i64) -> i64:
    """The nearest content word on one side, with no stop or conjunction between."""
    for distance in range(1, _MAX_GAP + 1):
        other = token + step * distance
        if not 0 <= other < len(kinds) or kinds[max(other, other - step)] & (_EDGE | traits.AFTER_PAUSE):
            break
        if traits.is_content(i64(kinds[other])):
            return other
    return NONE
