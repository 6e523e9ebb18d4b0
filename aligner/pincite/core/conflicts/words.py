"""Finds a word or name of the claim for which the passage has another, or the opposite."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i32, i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.base.terms import packed, root_of, starts_with
from pincite.core.conflicts.converses import is_converse
from pincite.core.conflicts.reports import takes_no_stand
from pincite.core.pairing.frames import is_enclosed, is_foreign_word, is_in_step, rivals
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED
from pincite.core.search.prefilter import are_related
from pincite.core.text import traits
from pincite.core.text.chars import code_at
from pincite.core.text.language import term_of, terms_of
from pincite.core.text.negation import NEGATED, PLAIN

_PARTIAL: Final = terms_of("some several many most")  # these follow from "all"
_ONLY: Final[i64] = term_of("only")
_UN: Final[i64] = packed("un")
_NON: Final[i64] = packed("non")
_MIN_UNDONE: Final = 5  # letters
_NEGATIVE_PREFIXES: Final = ("un", "in", "im", "ir", "il", "non", "dis")


def word_conflicts(match: Match, survey: Survey) -> list[Conflict]:
    claim = match.claim
    conflicts: list[Conflict] = []
    for token in range(claim.length()):
        if match.pairs[token] == UNPAIRED and not claim.traits[token] & (traits.FIGURE | traits.FRAMING):
            conflict = _word_conflict(match, token, match.claim_polarity, match.passage_polarity)
            if conflict is not None:
                conflicts.append(conflict)
    return conflicts


def loose_opposite(match: Match, survey: Survey) -> list[Conflict]:
    """A word that no source has, while the passage has its opposite somewhere."""
    claim = match.claim
    if claim.has_negation or any(conflict.code != "word_substituted" for conflict in match.conflicts):
        return []
    for word in range(claim.word_count()):
        token = claim.words[word]
        if not bits.has(survey.occurring, word) and match.language.has_opposite(claim.terms[token]):
            for there in range(len(match.terms)):
                is_free = match.partners[there] == UNPAIRED and traits.is_content(i64(match.traits[there]))
                if is_free and match.language.are_opposite(claim.terms[token], match.terms[there]):
                    return [Conflict("opposite_word", token, token, there, there)]
    return []


def _word_conflict(match: Match, token: i64, ours: vec[i32], theirs: vec[i32]) -> Conflict | None:
    claim = match.claim
    is_word = claim.word_at[token] != NONE
    if not is_word and not match.language.has_opposite(claim.terms[token]):
        return None
    candidates = rivals(match, token)
    for there in candidates:
        if _are_opposite(match, token, there):
            if ours[token] == theirs[there] and is_converse(match, token, there):
                match.context |= claim.words_between(token, token + 1)
                return None
            if not _contradict(match, token, there, ours, theirs):
                if is_word:
                    match.pair(token, there)  # "not eligible" is "ineligible"
                    match.exact |= bits.bit(claim.word_at[token])
                    match.implies_negation = True
                    ours[token] = theirs[there] = max(ours[token], theirs[there])
                return None
            is_modal = claim.traits[token] & traits.MODAL != 0
            return Conflict("modal_mismatch" if is_modal else "opposite_word", token, token, there, there)
    if not is_word or bits.has(match.context, claim.word_at[token]) or not is_enclosed(match, token):
        return None
    for there in candidates:
        if match.slots[there] != claim.slots[token] and _are_rival_names(match, token, there):
            if is_foreign_word(match, there):
                return Conflict("name_mismatch", token, token, there, there)
            if _is_wanted_elsewhere(match, there):
                return Conflict("swapped_parties", token, token, there, there)
    language = match.language
    if takes_no_stand(language, claim.terms[token]) and any(
        takes_no_stand(language, match.terms[there]) for there in candidates
    ):
        return None
    for there in candidates:
        if is_foreign_word(match, there) or _is_used_up(match, token, there):
            return Conflict("word_substituted", token, token, there, there)
    return None


def _is_used_up(match: Match, token: i64, there: i64) -> bool:
    """The second "tax" of "tax forms go to the tax office", for a claim that sends them to the post office."""
    if not traits.is_content(i64(match.traits[there])) or not is_in_step(match, token, token):
        return False
    return all(
        match.pairs[at] != UNPAIRED for at in match.claim.words if match.claim.slots[at] == match.slots[there]
    )


def _is_wanted_elsewhere(match: Match, there: i64) -> bool:
    """Whether the claim has this source word too, in a place where the passage does not."""
    for token in match.claim.words:
        if match.claim.terms[token] == match.terms[there] and match.pairs[token] == UNPAIRED:
            return True
    return False


def _contradict(match: Match, token: i64, there: i64, ours: vec[i32], theirs: vec[i32]) -> bool:
    """Opposites agree when just one is negated, and "may not" is "must not", as "may only" is "must"."""
    if match.claim.traits[token] & traits.MODAL:
        return ours[token] == PLAIN and theirs[there] == PLAIN and _ONLY not in match.claim.terms
    if match.claim.word_at[token] == NONE and (
        match.claim.terms[token] in _PARTIAL or not is_enclosed(match, token)
    ):
        return False
    return (ours[token] >= NEGATED) == (theirs[there] >= NEGATED)


def _are_opposite(match: Match, token: i64, there: i64) -> bool:
    claim = match.claim
    if match.language.are_opposite(claim.terms[token], match.terms[there]):
        return True
    if claim.word_at[token] == NONE or not traits.is_content(i64(match.traits[there])):
        return False
    if _undoes(match, token, there):
        return True
    ours, theirs = (
        i64(claim.ends[token] - claim.starts[token]),
        match.char_end(there) - match.char_start(there),
    )
    if min(ours, theirs) < 4 or not 2 <= max(ours - theirs, theirs - ours) <= 4:
        return False
    our_last = code_at(claim.answer, i64(claim.ends[token]) - 1)
    their_last = code_at(match.text().text, match.char_end(there) - 1)
    if max(our_last, their_last) < 128 and our_last | 32 != their_last | 32:  # spares making the strings
        return False
    one, other = claim.spelling(token, token).lower(), match.spelling(there, there).lower()
    longer, shorter = (one, other) if ours > theirs else (other, one)
    return longer.endswith(shorter) and longer[: -len(shorter)].rstrip("-") in _NEGATIVE_PREFIXES


def _undoes(match: Match, token: i64, there: i64) -> bool:
    """As "unlimited" does "limits", whatever their endings."""
    ours, theirs = match.claim.terms[token], match.terms[there]
    is_ours = starts_with(ours, _UN, 2) or starts_with(ours, _NON, 3)
    if not (is_ours or starts_with(theirs, _UN, 2) or starts_with(theirs, _NON, 3)):
        return False
    written = (match.claim.spelling(token, token) if is_ours else match.spelling(there, there)).lower()
    rest = written.removeprefix("un" if written[0] == "u" else "non").lstrip("-")
    if len(rest) < _MIN_UNDONE or not (rest.isascii() and rest.isalpha()):
        return False
    undone, other = term_of(rest), theirs if is_ours else ours
    return root_of(undone) == root_of(other) and are_related(undone, other)


def _are_rival_names(match: Match, token: i64, there: i64) -> bool:
    ours, theirs = i64(match.claim.traits[token]), i64(match.traits[there])
    if not ours & theirs & traits.CAPITAL or not traits.is_content(theirs):
        return False
    return traits.is_name(ours) or (
        ours & traits.COMMON == 0 and (traits.is_name(theirs) or not is_foreign_word(match, there))
    )
