"""Checks that the source has under clause 5 what a claim says is "under clause 5"."""

from typing import Final, final

from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.pairing.lookup import Lookup, Objection
from pincite.core.pairing.match import Match
from pincite.core.pairing.statement import Statement, main_statement
from pincite.core.pairing.survey import Survey
from pincite.core.search.claim import Claim
from pincite.core.search.index import SourceIndex
from pincite.core.text import traits
from pincite.core.text.language import terms_of

_DIVISIONS: Final = terms_of("section clause article")
_MIN_WORDS: Final = 3
_MAX_OCCURRENCES: Final = 50
_MAX_SENTENCES_BACK: Final = 60
_MAX_INDENT: Final = 12


@final
class ClauseHeading:
    """The tokens `first` to `number` open a line, as "Section 4" and "6.2" do."""

    def __init__(self, sentence: i64, first: i64, number: i64, levels: list[int]) -> None:
        self.sentence = sentence
        self.first = first
        self.number = number
        self.levels = levels

    def is_sibling_of(self, other: "ClauseHeading") -> bool:
        return self.number - self.first == other.number - other.first and len(self.levels) == len(
            other.levels
        )


def cited_clause(claim: Claim) -> i64:
    """The token of the one clause number that the claim gives, or NONE."""
    cited: i64 = NONE
    for token in range(1, claim.length() if claim.figures else 0):
        if claim.traits[token] & traits.NUMBER and claim.terms[token - 1] in _DIVISIONS:
            if cited != NONE:
                return NONE
            cited = token
    return cited


def check_clause_number(survey: Survey, cited: i64, lookup: Lookup) -> None:
    """The number is right if one passage with the rest of the claim lies in that clause, and wrong if none can."""
    claim = survey.claim
    rest = claim.all & ~claim.words_between(cited - 1, cited + 1)
    lookup.reference = claim.words_between(cited - 1, cited)  # "Section", whatever the source calls it
    most = max([0] + [int(bits.count(match.covered & rest)) for match in survey.ranked])
    statements = [
        main_statement(match, rest) for match in survey.ranked if bits.count(match.covered & rest) + 1 >= most
    ]
    headings = [_heading_above(statement, cited) for statement in statements]
    if any(each is not None and survey.index.terms[each.number] == claim.terms[cited] for each in headings):
        lookup.reference = claim.all & ~rest
    elif (
        most >= _MIN_WORDS and None not in headings and all(_is_own(each, cited, rest) for each in statements)
    ):
        heading = headings[0]
        if heading is not None:
            objection = Objection("number_mismatch", cited - 1, cited, heading.first, heading.number)
            lookup.add_objection("clause_number", objection, True)


def _is_own(statement: Statement, cited: i64, rest: i64) -> bool:
    """Whether it has most of the claim, and does not itself refer to the cited clause."""
    match = statement.match
    start, end = match.tokens_of(match.sentence_of(statement.start))
    has_most = 4 * bits.count(statement.words & rest) >= 3 * bits.count(rest)
    return has_most and match.claim.terms[cited] not in match.terms[start:end]


def _heading_above(statement: Statement, cited: i64) -> ClauseHeading | None:
    """The nearest of the cited one's rank, if the two are numbered in the order in which they stand."""
    match = statement.match
    index, meant = match.index, _only_heading(match, cited)
    stated = match.sentence_of(statement.start)
    for sentence in range(stated, max(-1, stated - _MAX_SENTENCES_BACK), -1):
        if meant is None or index.text_of[sentence] != index.text_of[meant.sentence]:
            break
        heading = _heading_of(index, sentence)
        if heading is not None and heading.is_sibling_of(meant):
            return heading if (heading.levels < meant.levels) == (sentence < meant.sentence) else None
    return None


def _only_heading(match: Match, cited: i64) -> ClauseHeading | None:
    """Where lists or a table of contents use the number too, a named heading wins; else none does."""
    index, slot = match.index, i64(match.claim.slots[cited])
    if index.occurrences(slot) > _MAX_OCCURRENCES:
        return None
    headings: list[ClauseHeading] = []
    for at in range(index.offsets[slot], index.offsets[slot + 1]):
        sentence, token = index.postings[at] >> 32, index.postings[at] & 0xFFFFFFFF
        is_at_hand = index.text_of[sentence] == index.text_of[match.first_sentence]
        heading = _heading_of(index, sentence) if is_at_hand else None
        if heading is not None and heading.number == token:
            headings.append(heading)
    headings = [heading for heading in headings if heading.first < heading.number] or headings
    return headings[0] if len(headings) == 1 else None


def _heading_of(index: SourceIndex, sentence: i64) -> ClauseHeading | None:
    first = i64(index.firsts[sentence])
    number = first + i64(index.terms[first] in _DIVISIONS)
    if number == i64(index.firsts[sentence + 1]) or not index.traits[number] & traits.NUMBER:
        return None
    text, offset = index.text_at(sentence), index.token_offset(sentence)
    start = i64(text.tokens.starts[first - offset])
    before = text.text[max(0, start - _MAX_INDENT) : start].rstrip(" \t#*")
    levels = text.text[
        i64(text.tokens.starts[number - offset]) : i64(text.tokens.ends[number - offset])
    ].split(".")
    if (
        (before and before[-1] not in "\n\r\f")
        or not "".join(levels).isdecimal()
        or index.is_table_row(sentence)
    ):
        return None
    return ClauseHeading(sentence, first, number, [int(level) for level in levels])
