"""What the model is asked about a claim."""

from collections.abc import Callable
from typing import NamedTuple

from pincite.core.text.detection import IN_ENGLISH, UNKNOWN, language_of
from pincite.tiers.case import Assertion, Case
from pincite.tiers.reader.encoding import Pair
from pincite.tiers.reader.premises import Premise, choose_premise
from pincite.tiers.reader.statements import statement
from pincite.tiers.rulings import cited_by


class Query(NamedTuple):
    case: Case
    assertion: Assertion
    premise: Premise
    pair: Pair

    @property
    def is_english(self) -> bool:
        premise = self.pair[0]
        of_claim = self.case.layout.language_of(self.assertion.span)
        return {of_claim, language_of(premise, 0, len(premise), 1)} <= {IN_ENGLISH, UNKNOWN}

    def on(self, premise: Premise) -> "Query":
        return self._replace(premise=premise, pair=(premise.text(self.case), self.pair[1]))

    def fitted(self, fits: Callable[[Pair], bool]) -> "Query | None":
        """Without as many of the least needed sentences as the model has no room for; None if it has none."""
        query = self
        while query.premise.sentences and not fits(query.pair):
            evidence, (*kept, _), facts = query.premise
            query = query.on(Premise([at for at in evidence if at in kept], kept, facts))
        return query if query.premise.sentences else None


def query_of(case: Case, assertion: Assertion) -> Query | None:
    """None where the model could add nothing: for a copy, a checked sum, or a claim about what the sources lack."""
    span, result = assertion.span, assertion.result
    is_proved = result.finding in ("backed", "contradicted")
    if span.first == span.last or span.lack is not None or (is_proved and result.working):
        return None
    # Of sources that disagree, a premise might hold only one side.
    if not case.index.citable or any(reason.code == "sources_disagree" for reason in result.reasons):
        return None
    premise, claim = (
        choose_premise(case, assertion, sorted(cited_by(case, assertion))),
        statement(case, assertion),
    )
    if result.finding == "backed" and any(case.worded(at).endswith(claim) for at in premise.evidence):
        return None
    return Query(case, assertion, premise, (premise.text(case), claim))
