"""A claim laid against one passage: which token stands for which, and how good a citation that makes."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from pincite.core import bits, traits
from pincite.core.alignment import UNPAIRED, align
from pincite.core.claim import Claim
from pincite.core.haystack import NONE, Haystack
from pincite.core.lexicon import LEXICON
from pincite.core.options import Options
from pincite.core.prefilter import RELATED_CREDIT, are_related
from pincite.core.prepared import PreparedText

_CONTENT_REWARD: Final = 3
_FUNCTION_REWARD: Final = 1
_NEAR: Final = 4
_SENTENCE_COST: Final = 0.06  # for each sentence of a passage after the first
_FRAME_ALIGNMENT: Final = 0.45


@final
class Conflict:
    """Words of the claim that the passage contradicts. Token ranges include both ends.

    A firm conflict decides the verdict; any other only counts against the claim.
    """

    def __init__(self, code: str, first: i64, last: i64, source_first: i64, source_last: i64) -> None:
        self.code = code
        self.firm = False
        self.first = first
        self.last = last
        self.source_first = source_first
        self.source_last = source_last


@final
class Match:
    """Source tokens are numbered from the passage's start here."""

    def __init__(self, claim: Claim, haystack: Haystack, first: i64, last: i64) -> None:
        self.claim = claim
        self.haystack = haystack
        self.first_sentence = first
        self.last_sentence = last
        self.origin: i64 = i64(haystack.firsts[first])
        end = i64(haystack.firsts[last + 1])
        self.terms = haystack.terms[self.origin : end]
        self.traits = haystack.traits[self.origin : end]
        self.slots = haystack.slots[self.origin : end]
        self.pairs = vec[i64]()  # by claim token
        self.partners = vec[i64]([UNPAIRED] * (end - self.origin))  # by source token
        self.covered: i64 = 0
        self.exact: i64 = 0
        self.context: i64 = 0  # words that the title or a lead-in holds
        self.conflicts: list[Conflict] = []
        self.implies_negation = False  # it has the opposite of a word that the claim negates
        self.alignment = 0.0
        self.answer_coverage = 0.0
        self.evidence_coverage = 0.0
        self.idf_overlap = 0.0
        self.similarity = -1.0  # from an embedder, if there is one
        self.score = 0.0

    def text(self) -> PreparedText:
        return self.haystack.text_at(self.first_sentence)

    def char_start(self, token: i64) -> i64:
        return i64(self.text().tokens.starts[self._in_text(token)])

    def char_end(self, token: i64) -> i64:
        while token + 1 < len(self.terms) and self.terms[token + 1] == LEXICON.rest_of_word:
            token += 1
        return i64(self.text().tokens.ends[self._in_text(token)])

    def spelling(self, first: i64, last: i64) -> str:
        return self.text().text[self.char_start(first) : self.char_end(last)]

    def sentence_of(self, token: i64) -> i64:
        sentence = self.first_sentence
        while i64(self.haystack.firsts[sentence + 1]) <= self.origin + token:
            sentence += 1
        return sentence

    def tokens_of(self, sentence: i64) -> tuple[i64, i64]:
        firsts = self.haystack.firsts
        return i64(firsts[sentence]) - self.origin, i64(firsts[sentence + 1]) - self.origin

    def pair(self, token: i64, there: i64) -> None:
        self.pairs[token] = there
        self.partners[there] = token
        word = self.claim.word_at[token]
        if word != NONE:
            self.covered |= bits.bit(word)
            if self.claim.terms[token] == self.terms[there]:
                self.exact |= bits.bit(word)

    def is_contradicted(self) -> bool:
        return any(conflict.firm for conflict in self.conflicts)

    def lacking(self) -> i64:
        """The claim's words that neither the passage nor its context holds."""
        return self.claim.all & ~self.covered & ~self.context

    def overlaps(self, other: "Match") -> bool:
        return self.first_sentence <= other.last_sentence and other.first_sentence <= self.last_sentence

    def _in_text(self, token: i64) -> i64:
        return self.origin + token - self.haystack.token_offset(self.first_sentence)


def pair_tokens(match: Match, options: Options) -> None:
    """Pair what stands in the same order by Smith-Waterman, then what has been moved."""
    claim = match.claim
    rewards = vec[i32](capacity=claim.length())
    most: i64 = 0
    for word in claim.word_at:
        reward: i32 = _FUNCTION_REWARD if word == NONE else _CONTENT_REWARD
        rewards = append(rewards, reward)
        most += i64(reward)
    plain = options.loops
    if plain is None:
        score, ordered = align(claim.slots, rewards, match.slots)
    else:
        score, ordered = plain.align(claim.slots, rewards, match.slots)
    match.alignment = float(score) / float(most)
    match.pairs = vec[i64]([UNPAIRED] * claim.length())
    for token in range(claim.length()):
        there = ordered[token]
        if there != UNPAIRED and _can_pair(match, token, there) and not _is_displaced(match, token, there):
            match.pair(token, there)
    for token in claim.words:
        if match.pairs[token] == UNPAIRED:
            _pair_moved_phrase(match, token)
    _pair_along_diagonals(match)


def rate(match: Match, options: Options) -> None:
    """Fill in the citation's score and its parts."""
    claim = match.claim
    covered = match.covered | match.context
    related = match.covered & ~match.exact
    match.answer_coverage = claim.share(covered) - (1.0 - RELATED_CREDIT) * claim.share(related)
    match.idf_overlap = claim.weight_share(covered) - (1.0 - RELATED_CREDIT) * claim.weight_share(related)
    words: i64 = 0
    for kind in match.traits:
        words += traits.is_content(i64(kind))
    match.evidence_coverage = min(1.0, float(bits.count(match.covered)) / float(max(1, words)))
    match.score = (
        options.alignment_weight * match.alignment
        + options.answer_coverage_weight * match.answer_coverage
        + options.evidence_coverage_weight * match.evidence_coverage
        + options.idf_overlap_weight * match.idf_overlap
    )
    match.score *= 1.0 - _SENTENCE_COST * float(match.last_sentence - match.first_sentence)
    if match.similarity >= 0.0:
        match.score += options.embedding_weight * (match.similarity - match.score)


def _can_pair(match: Match, token: i64, there: i64) -> bool:
    claim = match.claim
    if not (0 <= token < claim.length() and 0 <= there < len(match.slots)):
        return False
    if claim.slots[token] != match.slots[there]:
        return False
    if match.pairs[token] != UNPAIRED or match.partners[there] != UNPAIRED:
        return False
    term, other = claim.terms[token], match.terms[there]
    return term == other or (are_related(term, other) and not LEXICON.are_opposite(term, other))


def _pair_moved_phrase(match: Match, token: i64) -> None:
    """Pair a word where the longest run of free tokens around it agrees."""
    slots, slot = match.slots, match.claim.slots[token]
    best: i64 = NONE
    best_back: i64 = 0
    best_length: i64 = 0
    for there in range(len(slots)):
        if slots[there] == slot and _can_pair(match, token, there):
            back: i64 = 0
            while _can_pair(match, token - back - 1, there - back - 1):
                back += 1
            length = back + 1
            while _can_pair(match, token - back + length, there - back + length):
                length += 1
            if length > best_length:
                best, best_back, best_length = there, back, length
    if best == NONE or (best_length == 1 and _strays(match, best)) or _is_displaced(match, token, best):
        return
    for step in range(best_length):
        match.pair(token - best_back + step, best - best_back + step)


def _is_displaced(match: Match, token: i64, there: i64) -> bool:
    """Whether a name or figure occurs far off, while another one stands in its place in the aligned frame."""
    kind = _party_kind(i64(match.claim.traits[token]))
    place = _expected_place(match, token) if kind and match.alignment >= _FRAME_ALIGNMENT else i64(NONE)
    if place == NONE or not _party_kind(i64(match.traits[place])) & kind:
        return False
    if match.sentence_of(place) != match.sentence_of(there):
        return True
    if -_NEAR <= there - place <= _NEAR:
        return False
    for between in range(min(place, there), max(place, there)):
        if traits.is_content(i64(match.traits[between])) and not _party_kind(i64(match.traits[between])):
            return True
    return False  # only a list in another order


def _party_kind(kind: i64) -> i64:
    if kind & traits.FIGURE:
        return kind & traits.FIGURE
    return kind & traits.CAPITAL if traits.is_content(kind) and not kind & traits.COMMON else i64(0)


def _expected_place(match: Match, token: i64) -> i64:
    """The free source token that two paired neighbours in a row point to, or NONE."""
    pairs = match.pairs
    for side in range(2):
        step: i64 = 2 * side - 1
        near = token + step
        if 0 <= near < len(pairs) and pairs[near] == UNPAIRED and _party_kind(i64(match.claim.traits[near])):
            near += step  # the other half of a name
        far = near + step
        if 0 <= far < len(pairs) and pairs[near] != UNPAIRED and pairs[far] == pairs[near] + step:
            place = pairs[near] + token - near
            if 0 <= place < len(match.partners) and match.partners[place] == UNPAIRED:
                return place
    return NONE


def _pair_along_diagonals(match: Match) -> None:
    """Pair function words that stand just where their neighbours lead one to expect, so that frames close."""
    pairs = match.pairs
    for token in range(len(pairs)):
        if pairs[token] != UNPAIRED or match.claim.word_at[token] != NONE:
            continue
        for other in range(max(0, token - 2), min(len(pairs), token + 3)):
            if pairs[other] != UNPAIRED and _can_pair(match, token, pairs[other] + token - other):
                match.pair(token, pairs[other] + token - other)


def _strays(match: Match, there: i64) -> bool:
    """Whether a lone word lies in a sentence that the claim does not otherwise draw on, as in a list of near twins."""
    if match.first_sentence == match.last_sentence:
        return False
    start, end = match.tokens_of(match.sentence_of(there))
    for other in range(start, end):
        if match.partners[other] != UNPAIRED:
            return False
    return 10 * bits.count(match.covered) >= 7 * match.claim.word_count()
