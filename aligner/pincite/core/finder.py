"""Finds the passages that speak to a claim, and ranks them. The verdict is for the judge."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core import bits
from pincite.core.acronyms import pair_acronyms
from pincite.core.claim import Claim
from pincite.core.conflicts import find_conflicts
from pincite.core.equivalents import pair_equivalents
from pincite.core.haystack import NONE
from pincite.core.match import Match, rate
from pincite.core.options import Options
from pincite.core.pairing import pair_tokens
from pincite.core.prefilter import Prefilter, Scope

_MAX_COMPLEMENTS: Final = 3
_MAX_TWIN_WORDS: Final = 2
_NEARLY_ALL: Final = 0.8
# A passage that contradicts the claim ranks below one that agrees and matches nearly as well.
_CONFLICT_DISCOUNT: Final = 0.85


@final
class Hints:
    """What an embedder says of a claim: ranges of sentences worth a look, and the similarity of each sentence."""

    def __init__(self, ranges: list[tuple[int, int]], similarity: list[float], is_complete: bool) -> None:
        self.ranges = ranges
        self.similarity = similarity
        self.is_complete = is_complete


NO_HINTS: Final = Hints([], [], True)


@final
class Findings:
    """The passages for one claim, and which of its words occur where."""

    def __init__(self, claim: Claim, prefilter: Prefilter, scope: Scope) -> None:
        self.claim = claim
        self.scope = scope
        self.source_tokens: i64 = scope.token_count(prefilter.haystack)
        self.found: i64 = prefilter.found
        self.exact: i64 = prefilter.exact
        self.phrased: i64 = prefilter.phrased
        self.chained: i64 = prefilter.chained
        self.cut_short = False
        self.ranked: list[Match] = []  # best first
        self.support: list[Match] = []  # the best, then those that add words to it
        self.in_sentence: i64 = 0  # the most words that one sentence holds
        self.in_support: i64 = 0
        self.near_best: i64 = 0
        self.near_support: i64 = 0
        self.twins: list[Match] = []  # two sentences that each lack a word or two which the other has
        self.spliced = False  # one clause is put together from sentences that have nothing in common


@final
class Finder:
    def __init__(self, prefilter: Prefilter, options: Options, budget: i64) -> None:
        self._prefilter = prefilter
        self._options = options
        self._budget = budget

    def find(self, claim: Claim, scope: Scope, hints: Hints) -> Findings:
        findings = self._rank_passages(claim, scope, hints)
        if findings.ranked:
            self._gather_support(findings, hints)
            findings.spliced = self._is_spliced(findings)
        return findings

    def find_for_clause(self, clause: Claim, scope: Scope) -> Findings:
        """Only a conflict counts here, so support is looked for only if there is one to settle."""
        findings = self._rank_passages(clause, scope, NO_HINTS)
        if any(match.is_contradicted() for match in findings.ranked):
            self._gather_support(findings, NO_HINTS)
        return findings

    def _rank_passages(self, claim: Claim, scope: Scope, hints: Hints) -> Findings:
        prefilter = self._prefilter
        prefilter.gather(claim, scope, self._budget)
        findings = Findings(claim, prefilter, scope)
        findings.cut_short = prefilter.cut_short or not hints.is_complete
        for first, end in hints.ranges:
            self._consider(findings, prefilter.heaviest(first, end), scope, hints, True)
        seeds = prefilter.best_sentences()
        for seed in seeds:
            if bits.count(prefilter.masks[seed]) > bits.count(findings.in_sentence):
                findings.in_sentence = prefilter.masks[seed]
            self._consider(findings, seed, scope, hints, False)
        if findings.ranked:
            findings.twins = self._twins(findings, seeds, hints)
        return findings

    def with_whole_claim(self, findings: Findings, part: Match, hints: Hints) -> Match:
        """The passage that a clause was matched with, as a citation for its sentence."""
        self._prefilter.gather(findings.claim, findings.scope, self._budget)
        return self._match(findings.claim, part.first_sentence, part.last_sentence, hints)

    def _consider(self, findings: Findings, seed: i64, scope: Scope, hints: Hints, is_hinted: bool) -> None:
        first, last = self._prefilter.grow(findings.claim, seed, scope)
        for known in findings.ranked:
            if known.first_sentence == first and known.last_sentence == last:
                return
        match = self._match(findings.claim, first, last, hints)
        if is_hinted or self._is_evidence(match):
            self._rank(findings.ranked, match)

    def _match(self, claim: Claim, first: i64, last: i64, hints: Hints) -> Match:
        match = Match(claim, self._prefilter.haystack, first, last)
        match.context = self._prefilter.context_of(first)
        if hints.similarity:
            match.similarity = max(hints.similarity[first : last + 1])
        pair_tokens(match, self._options)
        if claim.all & ~match.covered:
            pair_equivalents(match)
            pair_acronyms(match)
        find_conflicts(match, self._prefilter.found, self._prefilter.phrased)
        rate(match, self._options)
        if match.is_contradicted():
            match.score *= _CONFLICT_DISCOUNT
        return match

    def _is_evidence(self, match: Match) -> bool:
        """Guards against boilerplate: a few shared words are no evidence."""
        claim = match.claim
        if match.is_contradicted():
            return True
        if match.covered == 0 or claim.share(match.covered | match.context) < self._options.min_coverage:
            return False
        needed = min(self._options.min_matches, bits.count(claim.all & ~claim.repeats))
        return bits.count(claim.distinct(match.covered | match.context)) >= needed

    def _rank(self, ranked: list[Match], match: Match) -> None:
        place = len(ranked)
        while place > 0 and self._outranks(match, ranked[place - 1]):
            place -= 1
        ranked.insert(place, match)

    def _outranks(self, one: Match, other: Match) -> bool:
        if one.score != other.score:
            return one.score > other.score
        key = self._prefilter.tie_key(one.first_sentence)
        other_key = self._prefilter.tie_key(other.first_sentence)
        return key < other_key or (key == other_key and one.last_sentence < other.last_sentence)

    def _gather_support(self, findings: Findings, hints: Hints) -> None:
        prefilter, claim, best = self._prefilter, findings.claim, findings.ranked[0]
        findings.support.append(best)
        findings.near_best = prefilter.near(best.first_sentence, best.last_sentence, 2) | best.context
        findings.near_support = findings.near_best
        findings.in_support = best.covered | best.context
        tried = findings.in_support
        for _ in range(_MAX_COMPLEMENTS):
            sentence = prefilter.best_complement(claim, tried)
            if sentence == NONE:
                break
            tried |= prefilter.masks[sentence]
            match = self._alone(findings, sentence, hints)
            findings.support.append(match)
            findings.in_support |= match.covered
            findings.near_support |= prefilter.near(sentence, sentence, 1)
        findings.found |= findings.in_support

    def _is_spliced(self, findings: Findings) -> bool:
        """Whether a single clause takes two or more words from sentences that have nothing to do with its best one."""
        claim, prefilter, best = findings.claim, self._prefilter, findings.ranked[0]
        runs_on = best.alignment >= _NEARLY_ALL  # over a line break that was no sentence's end
        if runs_on or not claim.is_one_clause() or claim.share(findings.found) < _NEARLY_ALL:
            return False
        linked = findings.in_sentence | best.context | claim.asked
        for sentence in prefilter.touched:
            if prefilter.masks[sentence] & findings.in_sentence or prefilter.haystack.refers_back(sentence):
                linked |= prefilter.masks[sentence] | prefilter.context_of(sentence)
        if prefilter.haystack.refers_back(best.last_sentence):
            linked |= findings.near_best
        strays = bits.count(prefilter.found & ~linked)
        return strays >= 2 and 3 * strays >= claim.word_count()

    def _twins(self, findings: Findings, seeds: vec[i64], hints: Hints) -> list[Match]:
        masks, words = self._prefilter.masks, findings.claim.all
        if findings.in_sentence == words:
            return []
        close = vec[i64]([seed for seed in seeds if bits.count(words & ~masks[seed]) <= _MAX_TWIN_WORDS])
        for other in close[1:]:
            if masks[close[0]] | masks[other] == words and masks[close[0]] & masks[other]:
                return [self._alone(findings, close[0], hints), self._alone(findings, other, hints)]
        return []

    def _alone(self, findings: Findings, sentence: i64, hints: Hints) -> Match:
        for match in findings.ranked:
            if match.first_sentence == sentence == match.last_sentence:
                return match
        return self._match(findings.claim, sentence, sentence, hints)
