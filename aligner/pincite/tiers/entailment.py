"""The nli tier: a cross-encoder judges the uncertain claims again, on the evidence that the core found."""

from typing import Final

from pincite.core.judge.checker import Checker
from pincite.core.judge.judgement import Judgement
from pincite.core.judge.scorer import logit
from pincite.core.pairing.match import Match
from pincite.core.pairing.survey import Survey
from pincite.plugins.models import load_model

UNCERTAIN: Final = (0.2, 0.85)
_MAX_CLAIMS: Final = 200  # for one answer
_RERANKED: Final = 3
_PROMOTION: Final = 0.3  # of what a passage's score lacks to 1, if the passage surely entails the claim
_MAX_TOKENS: Final = 320
_PREMISE_CHARS: Final = 1100
_BATCH: Final = 8


class EntailmentTier:
    def __init__(self, name: str) -> None:
        self._model = load_model("CrossEncoder", name, "nli", "nli_model")
        self._model.max_seq_length = _MAX_TOKENS
        classes = {str(label).lower(): number for number, label in self._model.config.id2label.items()}
        if not {"entailment", "contradiction"} <= set(classes):
            raise ValueError(f"nli_model: {name!r} has no classes named entailment and contradiction")
        self._entailment, self._contradiction = classes["entailment"], classes["contradiction"]

    def prepare(self, checker: Checker) -> None:
        """It reads only what the core has found."""

    def review(self, judgements: list[Judgement]) -> None:
        uncertain = [judgement for judgement in judgements if self.takes(judgement)]
        for judgement in uncertain[_MAX_CLAIMS:]:
            judgement.survey.cut_short = True
        uncertain = uncertain[:_MAX_CLAIMS]
        for judgement, signals in zip(uncertain, self.signals(uncertain), strict=True):
            before = judgement.score
            judgement.hear("nli", signals)
            judgement.disputed_by_tier = judgement.score < before and signals[0] < 0
        # Only the search of all sources gives citations.
        self._rerank([judgement.survey for judgement in uncertain if judgement.survey.scope.is_whole])

    def _rerank(self, searches: list[Survey]) -> None:
        """Among the best few passages, prefer one that entails the claim on its own."""
        rivals = [match for each in searches if len(each.ranked) > 1 for match in each.ranked[:_RERANKED]]
        pairs = [(_passage(match), match.claim.text) for match in rivals]
        for match, (entailment, _) in zip(rivals, self.chances(pairs), strict=True):
            match.entailment = round(entailment, 2)
            match.score += _PROMOTION * match.entailment * (1.0 - match.score)
        for each in searches:
            each.ranked.sort(key=lambda match: -match.score)

    def takes(self, judgement: Judgement) -> bool:
        """A rule that found a wrong or invented figure or name is not second-guessed."""
        return judgement.signals.bounds.high >= 0.5 and UNCERTAIN[0] < judgement.score < UNCERTAIN[1]

    def signals(self, judgements: list[Judgement]) -> list[list[float]]:
        """The log-odds of entailment and of contradiction."""
        pairs = [(premise(judgement), judgement.survey.claim.text) for judgement in judgements]
        return [[round(logit(chance), 2) for chance in row] for row in self.chances(pairs)]

    def chances(self, pairs: list[tuple[str, str]]) -> list[tuple[float, float]]:
        """How likely each premise is to entail its claim, and to contradict it."""
        if not pairs:
            return []
        rows = self._model.predict(pairs, batch_size=_BATCH, apply_softmax=True, show_progress_bar=False)
        return [(float(row[self._entailment]), float(row[self._contradiction])) for row in rows]


def _passage(match: Match) -> str:
    sentences = map(match.index.sentence_text, range(match.first_sentence, match.last_sentence + 1))
    return " ".join(" ".join(sentences).split())


def premise(judgement: Judgement) -> str:
    """The supporting passages, then the runners-up and the sentence before the best, as far as they fit."""
    survey = judgement.survey
    best = survey.ranked[0]
    index = best.index
    wanted = [
        sentence
        for match in survey.support
        for sentence in range(match.first_sentence, match.last_sentence + 1)
    ]
    if index.local_sentence(best.first_sentence) > 0:
        lead = index.lead_of(best.first_sentence)
        wanted.append(best.first_sentence - 1 if lead < 0 else lead)
    wanted += [match.first_sentence for match in survey.ranked[1:2]]
    texts: dict[int, str] = {}
    for sentence in wanted:
        text = " ".join(index.sentence_text(sentence).split())
        if not texts or len(text) + sum(map(len, texts.values())) <= _PREMISE_CHARS:
            texts[sentence] = text
    return " ".join(texts[sentence] for sentence in sorted(texts))
