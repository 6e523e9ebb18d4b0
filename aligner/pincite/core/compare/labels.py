"""A label, a heading or a lead-in says what a claim is about, so it must not point away from the evidence."""

from typing import Final

from mypy_extensions import i32, i64

from pincite.core.base.indexes import NONE
from pincite.core.compare.difference import LABEL, Comparison
from pincite.core.search.index import SourceIndex
from pincite.core.statements.run import Run
from pincite.core.statements.statement import VERB
from pincite.core.text import traits
from pincite.core.text.language import listed

_HEADINGS: Final = listed("headings")
_UNTRUE: Final = listed("untrue")
_BARE_ITEM: Final = 4  # words
_SECTION: Final = 12  # sentences
_REACH: Final = 3  # sentences before the evidence


def compare_labels(comparison: Comparison) -> None:
    setting = comparison.setting
    above = comparison.match.index.neighbour(comparison.match.first_sentence, -1)
    is_marked = _UNTRUE.occur_in(comparison.source.terms) and not _UNTRUE.occur_in(comparison.claim.terms)
    if is_marked or (above != NONE and _UNTRUE.occur_in(comparison.match.index.terms_of(above))):
        comparison.add(LABEL, "not_asserted", NONE, NONE, 0, comparison.source.length() - 1)
    if _is_in_another_list(comparison):
        comparison.add(LABEL, "condition_dropped", NONE, NONE, 0, comparison.source.own - 1)
    for label in setting.headings if setting.label is None else [setting.label, *setting.headings]:
        for token in range(label.length()):
            if _points_away(comparison, label, token) or (
                token == 0 and _fits_a_rival_better(comparison, label)
            ):
                difference = comparison.add(LABEL, "words_not_found", NONE, NONE, NONE, NONE)
                difference.words = label.spelling(token, token)
                return


def _is_in_another_list(comparison: Comparison) -> bool:
    """A bare item means what its lead-in says: "Flood" under "Covered:" is not "Flood" under "Exclusions:"."""
    claim, source = comparison.claim, comparison.source
    if (
        source.own == 0
        or comparison.used_from(0, 1) < source.own
        or claim.word_count() > _BARE_ITEM
        or claim.any_has(0, claim.length(), VERB)
    ):
        return False
    ours = [each for each in [comparison.setting.label, *comparison.setting.headings] if each is not None]
    return not any(
        source.is_word(there) and source.slots[there] in each.slots
        for each in ours
        for there in range(source.own)
    )


def _points_away(comparison: Comparison, label: Run, token: i64) -> bool:
    kind, index, sentence = i64(label.traits[token]), comparison.match.index, comparison.match.first_sentence
    if kind & traits.NEGATION or label.terms[token] in _UNTRUE:  # "Not covered:", "Myths:"
        return not traits.count(comparison.source.traits, traits.NEGATION | traits.IMPLIES_NOT)
    is_everyday = kind & (traits.COMMON | traits.VAGUE) or label.terms[token] in _HEADINGS
    if not traits.is_content(kind) or is_everyday or _is_near(index, sentence, label.slots[token]):
        return False
    if index.is_a_name(i64(label.slots[token])) and (token > 0 or label is comparison.setting.label):
        return True
    # It may be another of the sources' subjects, or stand where the source heads the statement with other words.
    if label is comparison.setting.label and (kind & traits.FIGURE or _has_own_label(comparison)):
        return True
    return any(
        rival != sentence and _is_near(index, rival, label.slots[token])
        for rival in comparison.setting.rivals
    ) and (label is comparison.setting.label or kind & traits.CAPITAL != 0)


def _has_own_label(comparison: Comparison) -> bool:
    """Whether the source heads the statement with other words, as in "Paracetamol: take two"."""
    source, index, sentence = comparison.source, comparison.match.index, comparison.match.first_sentence
    first = comparison.used_from(0, 1)
    is_labelled = any(source.has_mark(there, ":") for there in range(1, first + 1))
    above = index.neighbour(sentence, -1)
    return is_labelled or (above != NONE and index.firsts[sentence] - index.firsts[above] <= _REACH)


def _is_near(index: SourceIndex, sentence: i64, slot: i32) -> bool:
    return index.has_word(sentence, slot) or index.is_introduced(sentence, slot, _REACH)


def _fits_a_rival_better(comparison: Comparison, label: Run) -> bool:
    """Whether the heading above a like statement has all of the label, and the one above this has not."""
    index = comparison.match.index
    return not _is_headed(index, comparison.match.first_sentence, label) and any(
        _is_headed(index, rival, label) for rival in comparison.setting.rivals
    )


def _is_headed(index: SourceIndex, sentence: i64, label: Run) -> bool:
    above = index.before(sentence, _SECTION)
    if len(above) == 0 or not index.is_heading(above[len(above) - 1]):
        return False
    words = [token for token in range(label.length()) if traits.is_content(i64(label.traits[token]))]
    return len(words) > 0 and all(
        index.has_word(above[len(above) - 1], label.slots[token]) for token in words
    )
