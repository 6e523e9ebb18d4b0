"""Finds which sentences hold which of a claim's words, and the few passages worth aligning."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.base.options import Options
from pincite.core.base.terms import are_akin, root_of
from pincite.core.search.alignment import top_k
from pincite.core.search.claim import Claim
from pincite.core.search.index import FREQUENT, SourceIndex

RELATED_CREDIT: Final = 0.7
_SCALE: Final = 1e6  # scores are ranked as integers
_LENGTH_DAMPING: Final = 0.002
_MAX_PASSAGE_CHARS: Final = 2500
_MAX_LEADS: Final = 6  # above a row: its section, its headers and their caption
_RUNNER_UP: Final = 0.6  # of the best weight
_SAMPLED: Final = 8  # occurrences of a frequent word
_MIN_RARE: Final = 4
_SEARCH_STEPS: Final = 16
_PHRASE_BONUS: Final = 0.4
_NEIGHBOUR_GAIN: Final = 0.06  # of the claim's weight, for a neighbouring sentence to join a passage


@final
class Scope:
    """The sentences that may back a claim: those of all sources, or of the ones that markers name."""

    def __init__(self, ranges: vec[i64], is_whole: bool) -> None:
        self.ranges = ranges  # first and end, in turn
        self.is_whole = is_whole

    def holds(self, sentence: i64) -> bool:
        for at in range(0, len(self.ranges), 2):
            if self.ranges[at] <= sentence < self.ranges[at + 1]:
                return True
        return False


@final
class Prefilter:
    """Scratch space for one answer. `gather` overwrites what the last claim found."""

    def __init__(self, index: SourceIndex, options: Options) -> None:
        self.index = index
        self._options = options
        self.masks = vec[i64]([0] * len(index.text_of))  # by sentence: the words that it holds
        self._weights = vec[float]([0.0] * len(index.text_of))
        self.touched = vec[i64]()
        self.found: i64 = 0  # words that occur anywhere, perhaps as a related word
        self.exact: i64 = 0
        self.phrased: i64 = 0  # words that occur next to the same token as in the claim
        self.chained: i64 = 0  # words that occur before the same content word as in the claim
        self.cut_short = False

    def gather(self, claim: Claim, scope: Scope, budget: i64) -> None:
        """Visit each word's occurrences, at most `budget` of them."""
        for sentence in self.touched:
            self.masks[sentence] = 0
            self._weights[sentence] = 0.0
        self.touched = vec[i64](capacity=64)
        self.found = self.exact = self.phrased = self.chained = 0
        self.cut_short = False
        frequent = self._frequent_words(claim) if scope.is_whole else i64(0)
        for word in range(claim.word_count()):
            slot = i64(claim.slots[claim.words[word]])
            if not bits.has(frequent, word):
                self._gather_word(claim, word, scope, budget)
            elif self.index.is_a_recurring_key(slot):
                self._gather_postings(claim, word, self.index.outside_keys(slot), budget)
        for word in range(claim.word_count()):
            if bits.has(frequent, word):
                self._gather_beside_others(claim, word)

    def best_sentences(self) -> vec[i64]:
        """The sentences with the most weight, best first; a shorter one wins a near tie."""
        touched = self.touched
        all_scores = vec[i64]([0] * len(touched))
        highest: i64 = 1
        for at in range(len(touched)):
            all_scores[at] = self._score(touched[at])
            highest = max(highest, all_scores[at])
        sentences, scores, ties = vec[i64](capacity=16), vec[i64](capacity=16), vec[i64](capacity=16)
        for at in range(len(touched)):
            if float(all_scores[at]) >= _RUNNER_UP * float(highest):
                sentences, scores = append(sentences, touched[at]), append(scores, all_scores[at])
                ties = append(ties, self.tie_key(touched[at]))
        k = self._options.candidates
        plain = self._options.loops
        best = top_k(scores, ties, k) if plain is None else plain.top_k(scores, ties, k)
        for at in range(len(best)):
            best[at] = sentences[best[at]]
        return best

    def heaviest(self, first: i64, end: i64) -> i64:
        """The sentence of a range that holds most of the claim; the first among equals."""
        best, weights = first, self._weights
        for sentence in self._touched_in(first, end):
            is_better = weights[sentence] > weights[best] or (
                weights[sentence] == weights[best] and sentence < best
            )
            if is_better:
                best = sentence
        return best

    def held_in(self, sentences: tuple[int, int]) -> tuple[i64, i64]:
        """The words that the best of a range of sentences has, with its context; and those that any of them has."""
        first, end, anywhere = i64(sentences[0]), i64(sentences[1]), i64(0)
        if first >= end:
            return 0, 0
        for sentence in self._touched_in(first, end):
            anywhere |= self.masks[sentence]
        best = self.heaviest(first, end)
        return self.masks[best] | self.context_of(best), anywhere | self.context_of(best)

    def holding_most(self, claim: Claim, words: i64, least: i64, k: i64) -> vec[i64]:
        """The sentences that have, with their lead-ins, the most of these words, and `least` of them or more."""
        sentences, scores = vec[i64](capacity=8), vec[i64](capacity=8)
        for sentence in self.touched:
            held = self.masks[sentence] & words
            if sentence < self.index.citable and 2 * bits.count(held) >= least:
                held |= self.context_of(sentence) & words
                if bits.count(held) >= least:
                    sentences = append(sentences, sentence)
                    scores = append(scores, i64(claim.weight_share(held) * _SCALE))
        best = top_k(scores, vec[i64]([self.tie_key(sentence) for sentence in sentences]), k)
        for at in range(len(best)):
            best[at] = sentences[best[at]]
        return best

    def best_complement(self, claim: Claim, covered: i64) -> i64:
        """The sentence that adds most to the covered words, or NONE."""
        best: i64 = NONE
        best_gain = 0.0
        for sentence in self.touched:
            mask = self.masks[sentence]
            if sentence < self.index.citable and _adds_a_phrase(mask, covered):
                gain = (
                    claim.weight_share(mask & ~covered) + 0.01 * self._weights[sentence] / claim.total_weight
                )
                if gain > best_gain or (gain == best_gain and self.tie_key(sentence) < self.tie_key(best)):
                    best, best_gain = sentence, gain
        return best

    def grow(self, claim: Claim, seed: i64, scope: Scope) -> tuple[i64, i64]:
        """The first and last sentence of the passage around a seed: neighbours join while they add words."""
        first = last = seed
        covered = self.masks[seed]
        while True:
            best: i64 = NONE
            best_gain = _NEIGHBOUR_GAIN
            reach = self._options.window_size - 1
            for sentence in range(max(0, last - reach), min(len(self.masks), first + reach + 1)):
                gain = self._gain(claim, sentence, covered, max(first - sentence, sentence - last))
                if (
                    gain > best_gain
                    and scope.holds(sentence)
                    and self._is_window(min(first, sentence), max(last, sentence))
                ):
                    best, best_gain = sentence, gain
            if best == NONE:
                return first, last
            first, last = min(first, best), max(last, best)
            for sentence in range(first, last + 1):
                covered |= self.masks[sentence]

    def context_of(self, sentence: i64) -> i64:
        """The words that the sentence's title and lead-in hold."""
        if sentence >= self.index.citable:
            return 0
        title = self.index.title_of(i64(self.index.text_of[sentence]))
        words = i64(0) if title == NONE else self.masks[title]
        lead = sentence
        for _ in range(i64(_MAX_LEADS) if self.index.is_table_row(sentence) else i64(1)):
            lead = self.index.lead_of(lead)
            if lead == NONE:
                break
            words |= self.masks[lead]
        return words

    def near(self, first: i64, last: i64, reach: i64) -> i64:
        """The words within some sentences of a passage."""
        mask: i64 = 0
        text_of = self.index.text_of
        for sentence in range(max(0, first - reach), min(len(text_of), last + reach + 1)):
            if text_of[sentence] == text_of[first]:
                mask |= self.masks[sentence]
        return mask

    def _touched_in(self, first: i64, end: i64) -> vec[i64]:
        """By the shorter way, as there may be one huge source or very many."""
        if end - first > len(self.touched):
            return vec[i64]([sentence for sentence in self.touched if first <= sentence < end])
        return vec[i64]([sentence for sentence in range(first, end) if self.masks[sentence]])

    def _score(self, sentence: i64) -> i64:
        length = float(self.index.firsts[sentence + 1] - self.index.firsts[sentence])
        score = self._weights[sentence] / (1.0 + _LENGTH_DAMPING * length)
        return i64(score * _SCALE) if sentence < self.index.citable else i64(0)

    def _gain(self, claim: Claim, sentence: i64, covered: i64, distance: i64) -> float:
        mask = self.masks[sentence]
        return claim.weight_share(mask & ~covered) / float(distance) if _adds_a_phrase(mask, covered) else 0.0

    def _is_window(self, first: i64, last: i64) -> bool:
        """Whether one of the windows, which start every `window_stride` sentences, holds these sentences."""
        if self.index.text_of[first] != self.index.text_of[last]:
            return False
        if self.index.record_of(first) != self.index.record_of(last):
            return False
        if self.index.char_length(first, last) > _MAX_PASSAGE_CHARS:
            return False
        into_window = self.index.local_sentence(first) % self._options.window_stride
        return into_window + last - first < self._options.window_size

    def tie_key(self, sentence: i64) -> i64:
        if not self._options.ties_by_position:
            return sentence
        return (self.index.position_of(sentence) << 24) | (sentence & 0xFFFFFF)

    def _gather_word(self, claim: Claim, word: i64, scope: Scope, budget: i64) -> None:
        index = self.index
        token = claim.words[word]
        slot = i64(claim.slots[token])
        postings = index.postings
        for at in range(0, len(scope.ranges), 2):
            posting = _first_at_or_after(
                postings, index.offsets[slot], index.offsets[slot + 1], scope.ranges[at]
            )
            end = _first_at_or_after(postings, posting, index.offsets[slot + 1], scope.ranges[at + 1])
            if end - posting > budget:
                end, self.cut_short = posting + budget, True
            budget -= end - posting
            self._visit(claim, word, posting, end)

    def _frequent_words(self, claim: Claim) -> i64:
        """These pick no sentence, as a key that every record has does not. Rarer words must be there to do that."""
        frequent = keys = rare = i64(0)
        for word in range(claim.word_count()):
            slot = i64(claim.slots[claim.words[word]])
            count = self.index.occurrences(slot)
            if count > FREQUENT:
                frequent |= bits.bit(word)
                keys |= i64(self.index.is_a_recurring_key(slot)) << word
            elif count > 0:
                rare |= bits.bit(word)
        return frequent if bits.count(rare & ~claim.repeats) >= max(_MIN_RARE, bits.count(frequent)) else keys

    def _gather_postings(self, claim: Claim, word: i64, postings: vec[i64], budget: i64) -> None:
        self.cut_short = self.cut_short or len(postings) > budget
        for posting in postings[:budget]:
            self._visit(claim, word, posting, posting + 1)

    def _gather_beside_others(self, claim: Claim, word: i64) -> None:
        """Its first few occurrences, and those in the sentences that have another of the claim's words."""
        slot = i64(claim.slots[claim.words[word]])
        postings, first, end = self.index.postings, self.index.offsets[slot], self.index.offsets[slot + 1]
        self._visit(claim, word, first, first + _SAMPLED)
        if end - first > _SEARCH_STEPS * len(self.touched):
            for sentence in self.touched[:]:
                posting = _first_at_or_after(postings, first, end, sentence)
                self._visit(claim, word, posting, _first_at_or_after(postings, posting, end, sentence + 1))
            return
        for posting in range(first, end):
            if self.masks[postings[posting] >> 32]:
                self._visit(claim, word, posting, posting + 1)

    def _visit(self, claim: Claim, word: i64, start: i64, end: i64) -> None:
        index = self.index
        postings, terms, slots, masks = index.postings, index.terms, index.slots, self.masks
        token = claim.words[word]
        term, weight, member = claim.terms[token], claim.weights[word], bits.bit(word)
        before: i32 = claim.slots[token - 1] if token > 0 else i32(-2)
        after: i32 = claim.slots[token + 1] if token + 1 < claim.length() else i32(-2)
        next_word: i32 = claim.slots[claim.words[word + 1]] if word + 1 < claim.word_count() else i32(-2)
        weights, last_other, is_related = self._weights, term, True
        for posting in range(start, end):
            sentence, there = postings[posting] >> 32, postings[posting] & 0xFFFFFFFF
            other = terms[there]
            if other != term and other != last_other:
                last_other, is_related = other, are_related(term, other)
            if other != term and not is_related:
                continue
            goes_on = there + 1 < len(slots) and slots[there + 1] == after
            self.found |= member
            self.exact |= member if other == term else i64(0)
            if masks[sentence] == 0:
                self.touched = append(self.touched, sentence)
            if masks[sentence] & member == 0:
                masks[sentence] |= member
                weights[sentence] += weight * _PHRASE_BONUS if goes_on else 0.0
                weights[sentence] += weight if other == term else weight * RELATED_CREDIT
            if self.phrased & member == 0 and (goes_on or (there > 0 and slots[there - 1] == before)):
                self.phrased |= member
            if self.chained & member == 0 and _is_near(slots, there, next_word):
                self.chained |= member


def are_related(term: i64, other: i64) -> bool:
    """Whether two terms of one slot match: they are equal, synonyms, or forms of one word."""
    return term == other or root_of(term) != root_of(other) or are_akin(term, other)


def _adds_a_phrase(mask: i64, covered: i64) -> bool:
    """Whether a sentence has a new word of the claim together with its neighbour there. A lone word adds nothing."""
    return mask & ~covered & (mask << 1 | mask >> 1) != 0


def _is_near(slots: vec[i32], token: i64, slot: i32) -> bool:
    found: i64 = 0
    for other in range(max(0, token - 3), min(len(slots), token + 5)):
        found += i64(slots[other] == slot)
    return found > i64(slots[token] == slot)


def _first_at_or_after(postings: vec[i64], low: i64, high: i64, sentence: i64) -> i64:
    while low < high:
        middle = (low + high) >> 1
        if postings[middle] >> 32 < sentence:
            low = middle + 1
        else:
            high = middle
    return low
