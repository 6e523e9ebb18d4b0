"""The reader's part in a verdict: it reads each claim once, and again only where that reading leaves a doubt."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Final, NamedTuple

from pincite.config import CitationConfig
from pincite.core.report.reasons import MESSAGES
from pincite.tiers.case import Case
from pincite.tiers.reader.cuts import Cuts, Reading, Signals, calibrated_cuts
from pincite.tiers.reader.model import ReadingModel, reading_model
from pincite.tiers.reader.premises import choose_premise, source_of
from pincite.tiers.reader.queries import Query, query_of
from pincite.tiers.rulings import Ruling, apply_ruling, cited_by
from pincite_schemas import Finding, Marker, Reason

_MAX_CLAIMS: Final = 200  # read in one answer
_MAX_MARKERS: Final = 4  # read again for one claim
_MESSAGES: Final = MESSAGES | {
    "from_conversation": "This rests on what the user said.",
    "search_limited": "The reader left this out: it or its evidence is too long, or there are too many claims.",
    "second_opinion_failed": "The reader's multilingual model could not be loaded, so the earlier verdict stands.",
}
_log = logging.getLogger(__name__)


class Voice(NamedTuple):
    """A model with its cuts."""

    model: ReadingModel
    cuts: Cuts


class Reader:
    def __init__(self, config: CitationConfig) -> None:
        self._config = config
        model = reading_model(config.nli_model)
        cuts = calibrated_cuts(config.calibration)
        if cuts is not None and cuts.digest != model.checkpoint.digest:
            raise ValueError(
                f"calibration: its reader's cuts were fitted to {cuts.name}, and nli_model has other weights;"
                " run pincite calibrate --nli for this model"
            )
        self.main = Voice(model, cuts or _own_cuts(model))

    @cached_property
    def _multilingual(self) -> Voice | None:
        """Loaded for the first claim that needs it, since most users have none."""
        try:
            model = reading_model(self._config.nli_multilingual_model, "nli_multilingual_model")
        except ValueError as error:
            _log.warning("claims in other languages keep the core's verdict: %s", error)
            return None
        return Voice(model, _own_cuts(model))

    def is_for_main(self, query: Query) -> bool:
        main_names = (self._config.nli_model, self.main.model.checkpoint.place)
        return query.is_english or self._config.nli_multilingual_model in main_names

    def review(self, cases: Sequence[Case]) -> None:
        queries: list[Query] = []
        for case in cases:
            assertions = case.assertions()
            queries += filter(None, (query_of(case, each) for each in assertions[:_MAX_CLAIMS]))
            for assertion in assertions[_MAX_CLAIMS:]:
                assertion.result.reasons.append(_reason("search_limited"))
        self.answer(queries)

    def answer(self, queries: Sequence[Query]) -> None:
        asked: list[tuple[Voice, Query]] = []
        by_model = defaultdict(list)
        for query in queries:
            voice = self.main if self.is_for_main(query) else self._multilingual
            if voice is not None and (fitted := query.fitted(voice.model.fits)):
                asked.append((voice, fitted))
                by_model[voice.model].append(fitted.pair)
            else:
                query.assertion.result.reasons.append(
                    _reason("search_limited" if voice else "second_opinion_failed")
                )
        readings = {model: iter(model.read(pairs)) for model, pairs in by_model.items()}
        for voice, query in asked:
            self._rule(voice, query, next(readings[voice.model]))

    def _rule(self, voice: Voice, query: Query, reading: Reading) -> None:
        case, assertion, premise, _ = query
        result = assertion.result
        signals = Signals(reading, result.finding, result.score)
        finding, score = voice.cuts.finding(signals), voice.cuts.score(signals)
        reasons = []
        if finding == "backed" and premise.facts:
            # The user's words never outrank a document.
            (alone,) = voice.model.read([query.on(premise._replace(facts=[])).pair])
            if alone.contradiction >= 0.5 and result.finding != "backed":
                finding = "undecided"
            elif alone.entailment < 0.5:
                reasons.append(_reason("from_conversation"))
        threshold: float = getattr(voice.cuts, self._config.preset)
        if finding != "backed" and any(reason.code == "source_without_text" for reason in result.reasons):
            return  # the rest of the source may well say it
        # A finding settles the status, and the score stays on the status's side.
        if finding != "undecided":
            score = max(score, threshold) if finding == "backed" else min(score, threshold * 0.99)
        if finding == result.finding and finding in ("backed", "contradicted"):
            result.score, result.judged_by = round(score, 4), "reader"  # the core's proof is the more exact
        else:
            if score < threshold:
                reasons.append(
                    _reason("model_contradicts" if finding == "contradicted" else "model_disagrees")
                )
            is_shown = finding in ("backed", "contradicted") or (score >= threshold and not result.citations)
            evidence = premise.evidence[: self._config.top_k] if is_shown else []
            by_source = _by_source(voice, query, finding, evidence)
            ruling = Ruling(finding, score, score >= threshold, evidence, reasons, by_source)
            apply_ruling(case, assertion, ruling, "reader")
        for citation in result.citations[:1]:
            citation.components.entailment = round(reading.entailment, 2)


def _by_source(voice: Voice, query: Query, finding: Finding, evidence: list[int]) -> dict[int, Finding]:
    """What the claim's reading says of each cited source. A weak marker stays so unless its source leads."""
    case, assertion, premise, _ = query
    holders = [source_of(case, sentence) for sentence in evidence]
    read_only_cited = {source_of(case, at) for at in premise.sentences} <= cited_by(case, assertion)
    said: dict[int, Finding] = {}
    for number, marker in enumerate(assertion.result.markers if holders else []):
        named = case.named_by(marker)
        leads, helps = holders[0] in named, any(holder in named for holder in holders)
        found: Finding
        if leads and finding == "contradicted":
            found = finding
        elif marker.verdict != "ok" and not leads:
            if not helps:
                continue
            found = "not_found"
        elif finding != "backed" or number >= _MAX_MARKERS:
            found = "undecided"
        elif helps:
            found = "backed" if read_only_cited else "undecided"
        elif (alone := _read_alone(voice, query, marker)) is None:
            continue
        else:
            found = alone
        said |= dict.fromkeys(named, found)
    return said


def _read_alone(voice: Voice, query: Query, marker: Marker) -> Finding | None:
    """Another source backs the claim, but this one may too. None if it does not."""
    case, assertion = query.case, query.assertion
    own = query.on(choose_premise(case, assertion, case.named_by(marker), only_cited=True))
    if (fitted := own.fitted(voice.model.fits)) is None:
        return "undecided"
    signals = Signals(voice.model.read([fitted.pair])[0], None, 0.5)
    if voice.cuts.finding(signals) == "backed":
        return "backed"
    is_right = len(assertion.result.markers) > 1 or voice.cuts.score(signals) >= voice.cuts.permissive
    return "undecided" if is_right else None


def _own_cuts(model: ReadingModel) -> Cuts:
    if model.checkpoint.cuts is None:
        _log.warning(
            "%s has no fitted cuts, so it decides little; see pincite calibrate", model.checkpoint.name
        )
    return model.checkpoint.cuts or Cuts()


def _reason(code: str) -> Reason:
    return Reason(code, _MESSAGES[code])
