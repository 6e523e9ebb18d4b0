"""Finds the passages that speak to a claim, and ranks them. The verdict is for the judge."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.base.options import Options
from pincite.core.conflicts.applying import find_conflicts
from pincite.core.judge.lookups import credit
from pincite.core.lookup.looking_up import Clerk
from pincite.core.pairing.acronyms import pair_acronyms
from pincite.core.pairing.aliases import pair_aliases
from pincite.core.pairing.equivalents import pair_equivalents
from pincite.core.pairing.lookup import Lookup
from pincite.core.pairing.match import Match, rate
from pincite.core.pairing.survey import Survey
from pincite.core.pairing.tokens import pair_tokens
from pincite.core.search.claim import Claim
from pincite.core.search.prefilter import Prefilter, Scope
from pincite.core.text.tokens import Tokens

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
class Finder:
    def __init__(self, prefilter: Prefilter, options: Options, budget: i64, answer: Tokens) -> None:
        self._clerk = Clerk(prefilter, answer)
        self._prefilter = prefilter
        self._options = options
        self._budget = budget

    def find(self, claim: Claim, scope: Scope, hints: Hints) -> Survey:
        survey = self._rank_passages(claim, scope, hints)
        if survey.ranked:
            self._gather_support(survey, hints)
            survey.spliced = self._is_spliced(survey)
        survey.lookup = self._clerk.look_up(survey)
        if survey.lookup is not None:
            self._take_in(survey, survey.lookup, hints)
        return survey

    def _take_in(self, survey: Survey, lookup: Lookup, hints: Hints) -> None:
        """Match the passages that the lookup rests on, which may share few words with the claim."""
        index, objection = self._prefilter.index, lookup.objection
        if objection is not None:
            first, last = index.sentence_at(objection.source_first), index.sentence_at(objection.source_last)
            lookup.contested = self._match(survey, first, min(last, first + _MAX_COMPLEMENTS), hints)
            lookup.contested.conflicts = [objection.within(lookup.contested)]
        if not survey.ranked and (lookup.contested is not None or lookup.sentences):
            survey.ranked.append(lookup.contested or self._alone(survey, lookup.sentences[0], hints))
            self._gather_support(survey, hints)
        for sentence in list(dict.fromkeys(lookup.sentences))[:_MAX_COMPLEMENTS]:
            if not any(each.first_sentence <= sentence <= each.last_sentence for each in survey.support):
                survey.support.append(self._alone(survey, sentence, hints))
        credit(survey, lookup)

    def find_for_clause(self, clause: Claim, scope: Scope) -> Survey:
        """Only a conflict counts here, so support is looked for only if there is one to settle."""
        survey = self._rank_passages(clause, scope, NO_HINTS)
        if any(match.is_contradicted() for match in survey.ranked):
            self._gather_support(survey, NO_HINTS)
        return survey

    def _rank_passages(self, claim: Claim, scope: Scope, hints: Hints) -> Survey:
        prefilter = self._prefilter
        prefilter.gather(claim, scope, self._budget)
        survey = Survey(claim, prefilter, scope)
        survey.cut_short = prefilter.cut_short or not hints.is_complete
        for first, end in hints.ranges:
            self._consider(survey, prefilter.heaviest(first, end), scope, hints, True)
        seeds = prefilter.best_sentences()
        for seed in seeds:
            if bits.count(prefilter.masks[seed]) > bits.count(survey.in_sentence):
                survey.in_sentence = prefilter.masks[seed]
            self._consider(survey, seed, scope, hints, False)
        if survey.ranked:
            survey.twins = self._twins(survey, seeds, hints)
        return survey

    def with_whole_claim(self, survey: Survey, part: Match, hints: Hints) -> Match:
        """The passage that a clause was matched with, as a citation for its sentence."""
        self._prefilter.gather(survey.claim, survey.scope, self._budget)
        return self._match(survey, part.first_sentence, part.last_sentence, hints)

    def _consider(self, survey: Survey, seed: i64, scope: Scope, hints: Hints, is_hinted: bool) -> None:
        first, last = self._prefilter.grow(survey.claim, seed, scope)
        for known in survey.ranked:
            if known.first_sentence == first and known.last_sentence == last:
                return
        match = self._match(survey, first, last, hints)
        if is_hinted or self._is_evidence(match):
            self._rank(survey.ranked, match)

    def _match(self, survey: Survey, first: i64, last: i64, hints: Hints) -> Match:
        claim = survey.claim
        match = Match(claim, self._prefilter.index, first, last)
        match.context = self._prefilter.context_of(first)
        if hints.similarity:
            match.similarity = max(hints.similarity[first : last + 1])
        pair_tokens(match, self._options)
        if claim.all & ~match.covered:
            pair_equivalents(match)
            pair_acronyms(match)
        pair_aliases(match)
        find_conflicts(match, survey)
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

    def _gather_support(self, survey: Survey, hints: Hints) -> None:
        prefilter, claim, best = self._prefilter, survey.claim, survey.ranked[0]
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
            match = self._alone(survey, sentence, hints)
            survey.support.append(match)
            survey.in_support |= match.covered
            survey.near_support |= prefilter.near(sentence, sentence, 1)
        survey.found |= survey.in_support

    def _is_spliced(self, survey: Survey) -> bool:
        """Whether a single clause takes two or more words from sentences that have nothing to do with its best one."""
        claim, prefilter, best = survey.claim, self._prefilter, survey.ranked[0]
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

    def _twins(self, survey: Survey, seeds: vec[i64], hints: Hints) -> list[Match]:
        masks, words = self._prefilter.masks, survey.claim.all
        if survey.in_sentence == words or len(seeds) < 2:
            return []
        close = vec[i64]([seed for seed in seeds if bits.count(words & ~masks[seed]) <= _MAX_TWIN_WORDS])
        for other in close[1:]:
            if masks[close[0]] | masks[other] == words and masks[close[0]] & masks[other]:
                return [self._alone(survey, close[0], hints), self._alone(survey, other, hints)]
        return []

    def _alone(self, survey: Survey, sentence: i64, hints: Hints) -> Match:
        for match in survey.ranked:
            if match.first_sentence == sentence == match.last_sentence:
                return match
        return self._match(survey, sentence, sentence, hints)
