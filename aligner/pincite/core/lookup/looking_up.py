"""Runs the checks of this folder on one claim."""

from typing import Final, final

from pincite.core.base.indexes import NONE
from pincite.core.lookup.clause_numbers import check_clause_number, cited_clause
from pincite.core.lookup.columns import check_columns
from pincite.core.lookup.derived import check_derived
from pincite.core.lookup.entries import EntryFinder, ValueEntry
from pincite.core.lookup.flags import check_flags
from pincite.core.lookup.hours import check_hours
from pincite.core.lookup.mentions import Mentions
from pincite.core.lookup.other_figures import check_other_figures, measured_figures
from pincite.core.lookup.placing import check_values
from pincite.core.lookup.trends import check_trend
from pincite.core.pairing.lookup import Lookup
from pincite.core.pairing.survey import Survey
from pincite.core.search.prefilter import Prefilter
from pincite.core.text.tokens import Tokens

LOOKUP_RULES: Final = (
    "misplaced_value",
    "other_value",
    "unit_of_value",
    "opposite_value",
    "flag",
    "opening_hours",
    "comparison",
    "column_total",
    "arithmetic",
    "direction",
    "trend",
    "other_figure",
    "clause_number",
)
_MAX_TOKENS_READ: Final = 6_000_000  # of records and tables, for the whole answer


@final
class Clerk:
    """Serves one answer. The prefilter must still hold the words of the claim at hand."""

    def __init__(self, prefilter: Prefilter, answer: Tokens) -> None:
        self._prefilter = prefilter
        self._answer = answer
        index = prefilter.index
        self._is_all_json = all(text.has_json for text in index.texts[: len(index.titles)])
        self._finder = EntryFinder(prefilter, _MAX_TOKENS_READ)

    def look_up(self, survey: Survey) -> Lookup | None:
        """None for a claim that touches no record and has no figure to work out."""
        claim, prefilter = survey.claim, self._prefilter
        entries: list[ValueEntry] = []
        if self._finder.has_records:
            entries = self._finder.find(claim, survey.scope)
            survey.cut_short = survey.cut_short or self._finder.cut_short
        amounts, clause = measured_figures(claim), cited_clause(claim)
        has_figures = bool(amounts) or clause != NONE or claim.figures & ~survey.in_support != 0
        if not self._finder.has_records and not has_figures:
            return None
        lookup = Lookup()
        lookup.has_records = len(entries) > 0
        lookup.has_json = survey.ranked[0].text().has_json if survey.ranked else self._is_all_json
        mentions = Mentions(survey, prefilter.index, entries) if entries else None
        if mentions is not None:
            check_columns(mentions, lookup)
        check_derived(survey, prefilter, entries, self._answer, lookup)
        if mentions is not None:
            check_values(mentions, prefilter, lookup)
            check_trend(mentions, lookup)
            check_flags(mentions, lookup)
            check_hours(mentions, lookup)
        check_other_figures(survey, amounts, lookup)
        if clause != NONE:
            check_clause_number(survey, clause, lookup)
        return lookup
