"""The period that a figure is for: "a month" for a rate, "March 2024" for a result."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i32, i64

from pincite.core.base.terms import is_number, value_of
from pincite.core.lookup.amounts import Amount
from pincite.core.lookup.entries import ValueEntry
from pincite.core.search.index import SourceIndex
from pincite.core.text import traits
from pincite.core.text.language import Language, term_of

# Periods in a year, by a word that names the period.
_PERIODS: Final = {
    term_of(word): count
    for words, count in (
        ("year annual annually annum yearly", 1.0),
        ("quarter quarterly", 4.0),
        ("month monthly", 12.0),
        ("week weekly", 52.0),
    )
    for word in words.split()
}


def periods_a_year(terms: vec[i64], first: i64, end: i64) -> float:
    """By the first word among these tokens that names a period; 0 if there is none."""
    for token in range(first, end):
        if terms[token] in _PERIODS:
            return _PERIODS[terms[token]]
    return 0.0


def is_period(term: i64) -> bool:
    return term in _PERIODS


def period_of_entry(entry: ValueEntry, index: SourceIndex, language: Language) -> i64:
    """By its column's heading, or else by its row's."""
    when: i64 = 0
    for heading in (entry.field.key, index.texts[entry.source].fields[entry.field.record.label]):
        if heading is not None and when == 0:
            first, end = entry.base + heading.first, entry.base + heading.last
            when = period_of(language, index.terms, index.traits, first, end)
    return when


def period_of(language: Language, terms: vec[i64], kinds: vec[i32], first: i64, end: i64) -> i64:
    """100 times the one year among these tokens, plus the one month; 0 if there are several or none."""
    year = month = i64(0)
    for token in range(first, end):
        if is_number(terms[token]) and Amount(terms, kinds, token).is_year():
            if year:
                return 0
            year = i64(int(value_of(terms[token])))
        elif kinds[token] & traits.DATE and month_of(language, terms[token]):
            if month:
                return 0
            month = month_of(language, terms[token])
    return 100 * year + month


def month_of(language: Language, term: i64) -> i64:
    """From 1 to 12, or 0 for any other term."""
    for month in range(len(language.months)):
        if language.months[month] == term:
            return month + 1
    return 0
