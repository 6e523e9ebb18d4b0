"""Runs the comparers in their order. Each sees what the earlier ones have accounted for."""

from pincite.core.compare.difference import Comparison, Setting, is_near_miss
from pincite.core.compare.labels import compare_labels
from pincite.core.compare.omissions import compare_omissions
from pincite.core.compare.order import compare_order
from pincite.core.compare.quantities import compare_quantities
from pincite.core.compare.quotations import compare_quotations
from pincite.core.compare.senses import compare_dropped_senses, match_senses
from pincite.core.compare.words import compare_words
from pincite.core.pairing.match import Match
from pincite.core.statements.senses import NOT


def compare(match: Match, setting: Setting) -> Comparison:
    comparison = Comparison(match, setting)
    compare_order(comparison)
    compare_quantities(comparison)
    compare_words(comparison)
    match_senses(comparison)
    if not _is_settled(comparison):
        compare_omissions(comparison)
        compare_dropped_senses(comparison)
        compare_labels(comparison)
    compare_quotations(comparison)
    return comparison


def _is_settled(comparison: Comparison) -> bool:
    """Whether it is far from a proof, and shows no change. Of what the claim omits, only a "not" can be one."""
    source = comparison.source
    if len(comparison.differences) < 2 or any(each.is_change for each in comparison.differences):
        return False
    is_far = not is_near_miss(comparison.shared(), comparison.strays())
    return is_far and not any(source.sense(there) == NOT for there in range(source.length()))
