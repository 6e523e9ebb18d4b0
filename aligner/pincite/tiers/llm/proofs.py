"""Turns what the model says into rulings, as far as its proofs hold."""

import re
from functools import cached_property
from typing import Final

from pincite.core.report.reasons import MESSAGES
from pincite.tiers.case import Assertion, Case
from pincite.tiers.llm.figures import Figures, is_grounded
from pincite.tiers.llm.prompt import MAX_TITLE_CHARS, Prompt, line_of
from pincite.tiers.llm.reply import Said
from pincite.tiers.llm.working import Figure, recompute
from pincite.tiers.rulings import Ruling, apply_ruling, cited_by
from pincite_schemas import Finding, Reason

_MESSAGES: Final = MESSAGES | {
    "from_conversation": "This rests on the conversation, and on no source.",
    "search_limited": "The judging model was shown only a part of the sources, so it may have missed this.",
    "proof_failed": "The judging model's ruling was set aside, because {}.",
}
_MARKER: Final = re.compile(r"\[[^\[\]]*\]")
# The model gives no probability, so these only put its findings in order.
_SCORES: Final[dict[Finding, float]] = {
    "backed": 0.99,
    "undecided": 0.3,
    "not_found": 0.05,
    "contradicted": 0.01,
}


class _NoProofError(ValueError):
    pass


class ProofChecker:
    """Checks the reply to one prompt, part by part in the answer's order."""

    def __init__(self, case: Case, prompt: Prompt) -> None:
        self._case = case
        self._prompt = prompt
        self._results: list[Figure] = []  # of the workings that held, on which later ones may build

    def enter(self, part: Assertion, said: Said) -> None:
        result = part.result
        if said.finding == "none" and result.finding != "contradicted":
            if result.finding is not None:
                _strike_out(part)
        elif result.finding is not None or said.finding in ("contradicted", "not_found"):
            try:
                ruling = self._ruling(part, said)
            except _NoProofError as fault:
                message = _MESSAGES["proof_failed"].format(fault)
                ruling = _ruled("undecided", [], Reason("proof_failed", message))
            apply_ruling(self._case, part, ruling, "llm")
            if ruling.finding in ("backed", "contradicted"):
                result.working = said.working or None
            if ruling.finding in ("contradicted", "not_found") and self._is_correction(part, said.correction):
                result.correction = said.correction

    def _ruling(self, part: Assertion, said: Said) -> Ruling:
        prompt, corpus = self._prompt, self._case.corpus
        evidence = [prompt.lines[name] for name in said.ids if name in prompt.lines]
        if said.finding in ("undecided", "likely", "none"):
            return _ruled("undecided", evidence)
        if said.finding == "not_found":
            has_only_excerpts = 0 < len(corpus.incomplete - corpus.without_text) == len(corpus.sources)
            if has_only_excerpts or cited_by(self._case, part) & corpus.incomplete:
                return _ruled("undecided", evidence, reason("source_without_text"))
            if not prompt.is_whole:
                return _ruled("undecided", evidence, reason("search_limited"))
            return _ruled("not_found", evidence, reason("model_disagrees"))
        if not said.ids or not all(name in prompt.lines or name in prompt.turns for name in said.ids):
            raise _NoProofError("it names no evidence, or a line that it was not shown")
        if said.finding == "disputed":
            return _ruled("undecided", evidence, reason("sources_disagree"))
        if said.working:
            self._check_working(said.working, evidence)
        notes = [] if evidence else [reason("from_conversation")]
        if said.finding == "backed":
            if not self._known.explain(self._case.text_of(part)):
                raise _NoProofError("a figure of the claim is neither given nor worked out")
            return _ruled("backed", evidence, *notes)
        if not evidence and part.result.finding == "backed" and part.result.citations:
            raise _NoProofError("the conversation cannot overrule a source")
        return _ruled("contradicted", evidence, *(notes or [self._contradiction(part, evidence[0])]))

    def _check_working(self, working: str, evidence: list[int]) -> None:
        case = self._case
        try:
            steps = recompute(working)
        except ValueError as error:
            raise _NoProofError(error) from None
        leads = [lead for sentence in evidence if (lead := case.lead_of(sentence)) is not None]
        given = self._figures([*evidence, *leads])
        for earlier in self._results:
            given.add(earlier)
        if not is_grounded(steps, given, Figures(case.layout.scanner, [case.layout.answer])):
            raise _NoProofError(
                "a figure of its working stands neither in its evidence nor in the conversation"
            )
        for figure in (figure for step in steps for figure in (*step.operands, step.result)):
            self._results.append(figure)
            self._known.add(figure)

    @cached_property
    def _known(self) -> Figures:
        return self._figures(list(self._prompt.lines.values()))

    def _figures(self, sentences: list[int]) -> Figures:
        case = self._case
        lines = [line_of(case, sentence) for sentence in sentences]
        titles = [source.title[:MAX_TITLE_CHARS] for source in case.corpus.sources if source.title]
        return Figures(case.layout.scanner, [*lines, *titles, *self._prompt.turns.values()])

    def _contradiction(self, part: Assertion, sentence: int) -> Reason:
        cited = self._case.cite(part, sentence, sentence, 0)
        return Reason(
            "model_contradicts", MESSAGES["model_contradicts"], None, cited.evidence, cited.source_id
        )

    def _is_correction(self, part: Assertion, text: str) -> bool:
        return text not in ("", part.result.answer_span.text) and self._known.explain(_MARKER.sub("", text))


def _ruled(finding: Finding, evidence: list[int], *reasons: Reason) -> Ruling:
    return Ruling(finding, _SCORES[finding], finding == "backed", evidence, reasons)


def reason(code: str) -> Reason:
    return Reason(code, _MESSAGES[code])


def _strike_out(part: Assertion) -> None:
    """With no claim there is nothing to support, but a marker can still name no source."""
    result = part.result
    result.status, result.score, result.finding, result.judged_by = "not_a_claim", 1.0, None, "llm"
    result.reasons, result.citations = [], []
    for marker in result.markers:
        marker.suggested_index = None
        if marker.verdict != "missing_source":
            marker.verdict, marker.finding = "ok", "undecided"
