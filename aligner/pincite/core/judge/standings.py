"""How much of some claimed words each source holds."""

from typing import Final, final

from mypy_extensions import i64

from pincite.core.base.indexes import NONE
from pincite.core.judge.checker import Checker
from pincite.core.pairing.survey import Survey

_ELSEWHERE: Final = 0.6  # the credit for a word that a source has outside its best sentence
_PLAINLY: Final = 1.15  # a rival must do this many times as well
_OF_THE_LEADER: Final = 0.35  # what a source needs that adds no words to the best of its group
_MARGIN: Final = 0.03
_SILENT: Final = 0.05


@final
class Standings:
    """`named` are the positions of the sources that a group of markers cites together."""

    def __init__(self, checker: Checker, claimed: list[tuple[Survey, i64]], named: list[int]) -> None:
        count = len(checker.corpus.sources)
        self._shares = [0.0] * count
        self._own_shares = [0.0] * count  # of the words that the group's best source leaves over
        for survey, words in claimed:
            self._add(checker, survey, words, named, 1.0 / len(claimed))
        cited = set(named)
        others = [position for position in range(count) if position not in cited]
        self.rival = self.best_of(tuple(others)) if others else NONE
        self._rival_share = 0.0 if self.rival == NONE else self._shares[self.rival]
        self._rival_own = max([self._own_shares[position] for position in others]) if others else 0.0
        self._leading_share = max([self._shares[position] for position in named]) if named else 0.0
        self._is_group = len(cited) > 1

    def best_of(self, positions: tuple[int, ...]) -> int:
        best = positions[0]
        for position in positions:
            best = position if self._shares[position] > self._shares[best] else best
        return best

    def is_silent(self, position: int) -> bool:
        return self._shares[position] < _SILENT

    def similarity(self, position: int) -> float:
        """A half where the best source that is not cited is on the point of being plainly better."""
        similarity = _against(
            self._shares[position], max(self._rival_share, _OF_THE_LEADER * self._leading_share)
        )
        if self._is_group and self._own_shares[position] >= _SILENT:
            similarity = max(similarity, _against(self._own_shares[position], self._rival_own))
        return similarity

    def _add(self, checker: Checker, survey: Survey, words: i64, named: list[int], weight: float) -> None:
        claim, prefilter = survey.claim, checker.finder.prefilter
        checker.finder.gather(claim, survey.scope)
        held = [
            prefilter.held_in(checker.corpus.sentences_of(checker.index, at))
            for at in range(len(self._shares))
        ]
        weight /= claim.weight_share(words)
        leading: i64 = 0
        for position in named:
            if claim.weight_share(held[position][0] & words) > claim.weight_share(leading):
                leading = held[position][0] & words
        for position, (best, anywhere) in enumerate(held):
            if anywhere & words:
                self._shares[position] += weight * _share(survey, best & words, anywhere & words)
                self._own_shares[position] += weight * _share(
                    survey, best & words & ~leading, anywhere & words & ~leading
                )


def _share(survey: Survey, best: i64, anywhere: i64) -> float:
    return survey.claim.weight_share(best) + _ELSEWHERE * survey.claim.weight_share(anywhere & ~best)


def _against(own: float, rival: float) -> float:
    ours = _PLAINLY * own + _MARGIN
    return ours / (ours + max(rival, _MARGIN))
