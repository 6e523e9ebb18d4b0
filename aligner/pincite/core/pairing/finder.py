"""Finds the passages that speak to a claim, and ranks them. The verdict is for the judge."""

from typing import Final, final

from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE, first_distinct
from pincite.core.base.options import Options
from pincite.core.pairing.acronyms import pair_acronyms
from pincite.core.pairing.aliases import pair_aliases
from pincite.core.pairing.match import Match, rate
from pincite.core.pairing.quantities import pair_quantities
from pincite.core.pairing.survey import Survey
from pincite.core.pairing.tokens import pair_tokens
from pincite.core.search.claim import Claim
from pincite.core.search.prefilter import Prefilter, Scope
from pincite.core.statements.statement import Statement

_MAX_COMPLEMENTS: Final = 3
_NEARLY_ALL: Final = 0.8


@final
class Hints:
    """What an embedder says of a claim: ranges of sentences worth a look, and the similarity of each sentence."""

    def __init__(self, ranges: list[tuple[int, int]], similarity: list[float], is_complete: bool) -> None:
        self.ranges = ranges
        self.similarity = similarity
        self.is_complete = is_complete


NO_HINTS: Final = Hints([], [], True)


@final
class Finder:
    """Serves one answer. Its prefilter holds the words of the claim that was last gathered."""

    def __init__(self, prefilter: Prefilter, options: Options, budget: i64) -> None:
        self.prefilter = prefilter
        self._options = options
        self._budget = budget
        self._gathered: Claim | None = None
        self._scope: Scope | None = None
        self._laid: list[Match] = []  # the gathered claim's passages

    def gather(self, claim: Claim, scope: Scope) -> None:
        if claim is not self._gathered or scope is not self._scope:
            self.prefilter.gather(claim, scope, self._budget)
            self._gathered, self._scope = claim, scope
            self._laid.clear()

    def find(self, claim: Claim, scope: Scope, hints: Hints, cited: list[tuple[int, int]]) -> Survey:
        """`cited` has the sentences of each source that the claim cites. Its best one is always looked at."""
        self.gather(claim, scope)
        prefilter = self.prefilter
        survey = Survey(claim, prefilter, scope, cited)
        survey.cut_short = survey.cut_short or not hints.is_complete
        for first, end in hints.ranges:
            self._consider(survey, prefilter.heaviest(first, end), hints, True)
        for seed in prefilter.best_sentences():
            if bits.count(prefilter.masks[seed]) > bits.count(survey.in_sentence):
                survey.in_sentence = prefilter.masks[seed]
            self._consider(survey, seed, hints, False)
        for first, end in cited:
            if first < end and prefilter.masks[prefilter.heaviest(first, end)]:
                self._consider(survey, prefilter.heaviest(first, end), hints, False)
        if survey.ranked:
            self._gather_support(survey, hints)
            survey.spliced = self._is_spliced(survey)
        return survey

    def add_evidence(self, survey: Survey, sentences: list[int], hints: Hints) -> None:
        """Take in what a lookup or a working rests on, which may share few words with the claim."""
        for sentence in first_distinct(sentences, _MAX_COMPLEMENTS):
            if not survey.ranked:
                survey.ranked.append(self.passage(survey, sentence, sentence, hints))
                self._gather_support(survey, hints)
            elif not any(each.first_sentence <= sentence <= each.last_sentence for each in survey.support):
                survey.support.append(self.passage(survey, sentence, sentence, hints))

    def passage(self, survey: Survey, first: i64, last: i64, hints: Hints) -> Match:
        """Some sentences as a citation for the claim."""
        for match in survey.ranked:
            if match.first_sentence == first and match.last_sentence == last:
                return match
        self.gather(survey.claim, survey.scope)
        match = self._pair(survey.claim, self.prefilter.index.statement(first, last), first, last)
        self._laid.append(match)
        match.context |= self.prefilter.context_of(first)
        if hints.similarity:
            match.similarity = max(hints.similarity[first : last + 1])
        rate(match, self._options)
        return match

    def lay(self, claim: Claim, source: Statement, first: i64, last: i64) -> Match:
        """A trial mostly asks for a sentence that the search has paired, and changes what it gets."""
        for known in self._laid:
            if known.source is source and known.claim is claim:
                return known.copy()
        return self._pair(claim, source, first, last)

    def _pair(self, claim: Claim, source: Statement, first: i64, last: i64) -> Match:
        match = Match(claim, source, self.prefilter.index, first, last)
        pair_tokens(match, self._options)
        pair_quantities(match)
        if claim.all & ~match.covered:
            pair_acronyms(match)
        pair_aliases(match)
        return match

    def _consider(self, survey: Survey, seed: i64, hints: Hints, is_hinted: bool) -> None:
        first, last = self.prefilter.grow(survey.claim, seed, survey.scope)
        match = self.passage(survey, first, last, hints)
        if match not in survey.ranked and (is_hinted or self._is_evidence(match, survey.cites(seed))):
            self._rank(survey.ranked, match)

    def _is_evidence(self, match: Match, is_cited: bool) -> bool:
        """Guards against boilerplate: a few shared words are no evidence, unless the claim cites their source."""
        claim = match.claim
        if is_cited and match.covered:
            return True
        if match.rivalries and match.covered | match.context:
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
        key = self.prefilter.tie_key(one.first_sentence)
        other_key = self.prefilter.tie_key(other.first_sentence)
        return key < other_key or (key == other_key and one.last_sentence < other.last_sentence)

    def _gather_support(self, survey: Survey, hints: Hints) -> None:
        prefilter, claim, best = self.prefilter, survey.claim, survey.ranked[0]
        survey.support.append(best)
        survey.near_best = prefilter.near(best.first_sentence, best.last_sentence, 2) | best.context
        survey.near_support = survey.near_best
        survey.in_support = best.covered | best.context
        tried = survey.in_support
        for _ in range(_MAX_COMPLEMENTS):
            sentence = prefilter.best_complement(claim, tried)
            if sentence == NONE:
                break
            tried |= prefilter.masks[sentence]
            match = self.passage(survey, sentence, sentence, hints)
            survey.support.append(match)
            survey.in_support |= match.covered
            survey.near_support |= prefilter.near(sentence, sentence, 1)
        survey.found |= survey.in_support

    def _is_spliced(self, survey: Survey) -> bool:
        """Whether a single clause takes two or more words from sentences that have nothing to do with its best one."""
        claim, prefilter, best = survey.claim, self.prefilter, survey.ranked[0]
        runs_on = best.alignment >= _NEARLY_ALL  # over a line break that was no sentence's end
        if runs_on or not claim.is_one_clause() or claim.share(survey.found) < _NEARLY_ALL:
            return False
        converted = best.covered & ~best.exact & claim.figures
        linked = survey.in_sentence | best.context | claim.asked | converted
        for sentence in prefilter.touched:
            if prefilter.found & ~prefilter.masks[sentence] & ~best.context == 0:
                return False
            if prefilter.masks[sentence] & survey.in_sentence or prefilter.index.refers_back(sentence):
                linked |= prefilter.masks[sentence] | prefilter.context_of(sentence)
        if prefilter.index.refers_back(best.last_sentence):
            linked |= survey.near_best
        strays = bits.count(prefilter.found & ~linked)
        return strays >= 2 and 3 * strays >= claim.word_count()
