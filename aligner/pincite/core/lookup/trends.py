"""Checks that what a claim says rose or fell did so, by a table that gives it for several periods."""

from typing import Final

from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.lookup.entries import ValueEntry
from pincite.core.lookup.mentions import Mentions
from pincite.core.lookup.periods import period_of_entry
from pincite.core.pairing.lookup import Lookup, Objection
from pincite.core.text import traits
from pincite.core.text.comparators import FALLS, RISES

_MAX_PERIODS: Final = 40


def check_trend(mentions: Mentions, lookup: Lookup) -> None:
    claim = mentions.claim
    moves = [token for token in claim.words if claim.terms[token] in RISES or claim.terms[token] in FALLS]
    if len(moves) != 1 or claim.has_negation or traits.count(claim.traits, traits.MODAL):
        return
    move = moves[0]
    word = claim.words_between(move, move + 1)
    pair = [] if word & mentions.in_keys else _ends_meant(_series(mentions), mentions)
    if not pair:
        return
    earlier, later = pair[0].amount, pair[1].amount
    if earlier is None or later is None or min(earlier.value, later.value) <= 0.0:
        return  # a loss that "grew" has fallen
    if earlier.value != later.value and (later.value > earlier.value) == (claim.terms[move] in RISES):
        lookup.placed |= word | pair[0].address(0) | pair[1].address(0)
        lookup.columns_checked += 1
        lookup.sentences += [pair[1].sentence, pair[0].sentence]
        return
    objection = Objection("opposite_word", move, move, pair[1].first, pair[1].last - 1)
    explained = word | pair[0].address(0) | pair[1].address(0) | mentions.words | mentions.in_headings
    is_clear = all(
        bits.has(explained, claim.word_at[at]) or claim.traits[at] & traits.FIGURE for at in claim.words
    )
    lookup.add_objection("trend", objection, is_clear)


def _series(mentions: Mentions) -> list[ValueEntry]:
    """The amounts that the claim's words point to best, oldest first; none unless each has its own period."""
    claim = mentions.claim
    amounts = [entry for entry in mentions.entries if entry.is_plain_amount()]
    counts = [bits.count(entry.address(0) & ~claim.figures) for entry in amounts]
    most = max(counts) if counts else 0
    named = [entry for at, entry in enumerate(amounts) if counts[at] == most > 0]
    if len(named) > _MAX_PERIODS:
        return []
    by_period = {period_of_entry(entry, mentions.index, claim.language): entry for entry in named}
    # Months alone do not say which came first.
    if len(by_period) < len(named) or any(when < 100 for when in by_period):
        return []
    return [by_period[when] for when in sorted(by_period)]


def _ends_meant(series: list[ValueEntry], mentions: Mentions) -> list[ValueEntry]:
    """The two that the claim gives or dates, or the last one and the one before, or the only two."""
    figures: i64 = mentions.claim.figures
    given = [entry for entry in series if (entry.held | entry.address(0)) & figures]
    if len(given) == 2:
        return given
    if len(series) > 1 and (given == series[-1:] or (not given and len(series) == 2)):
        return series[-2:]
    return []
