"""Finds the words of a claim that stand for values, and the part of the claim that each belongs to."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.base.terms import is_time
from pincite.core.pairing.survey import Survey
from pincite.core.reading.fields import TEXT
from pincite.core.records.entries import WORDS, ValueEntry
from pincite.core.search.claim import Claim
from pincite.core.search.index import SourceIndex
from pincite.core.statements.quantity import AMOUNT, DAY, EXACT, TIME, Quantity
from pincite.core.statements.statement import EDGE
from pincite.core.text import traits
from pincite.core.text.language import listed

_CONTRASTS: Final = listed("versus")
_STEPS: Final = listed("steps")


@final
@mypyc_attr(acyclic=True)
class Mention:
    """The claim's tokens from `first` to `last`, both included, and the values that they may stand for."""

    def __init__(self, claim: Claim, sort: i64, first: i64, last: i64) -> None:
        self.sort = sort
        self.first = first
        self.last = last
        self.words = claim.words_between(first, last + 1)
        self.holders: list[ValueEntry] = []
        self.stated: Quantity | None = None
        self.bound: i64 = EXACT  # OVER for "more than 5", unless a value says just that


@final
@mypyc_attr(acyclic=True)
class Mentions:
    """One claim, read against the values that it touches."""

    def __init__(self, survey: Survey, index: SourceIndex, entries: list[ValueEntry]) -> None:
        claim = self.claim = survey.claim
        self.index = index
        self.entries = entries
        self.known: i64 = survey.found | claim.asked
        self.parts = parts_of(claim)  # by token: the words of its part of the claim
        self.in_keys: i64 = 0
        for entry in entries:
            self.in_keys |= entry.in_path
        self.in_headings: i64 = claim.asked  # in the question, a title or a caption
        for match in survey.ranked[:1]:
            self.in_headings |= match.context
        self.all: list[Mention] = []
        self.words: i64 = 0
        self._find_figures()
        self._find_phrases()

    def strays(self, token: i64, excused: i64) -> i64:
        """How many words of this token's part no source has, everyday ones aside."""
        return bits.count(self.parts[token] & ~self.known & ~excused & ~self.claim.common)

    def unexplained(self, token: i64, explained: i64) -> i64:
        """How many words of this token's part are no value, key or heading, nor everyday words."""
        return bits.count(
            self.parts[token]
            & ~(explained | self.words | self.in_keys | self.in_headings | self.claim.common)
        )

    def is_negated(self, token: i64) -> bool:
        for other in range(self.claim.length()):
            if self.claim.traits[other] & traits.NEGATION and self.parts[other] == self.parts[token]:
                return True
        return False

    def _add(self, mention: Mention) -> None:
        self.all.append(mention)
        if mention.bound == EXACT:
            self.words |= mention.words

    def _find_figures(self) -> None:
        done: i64 = NONE
        for quantity in self.claim.quantities():
            mention = self._mention_of(quantity) if quantity.first > done else None
            if mention is not None and mention.words & ~self.in_keys:
                self._find_holders(mention)
                if mention.holders or not quantity.is_vague:
                    self._add(mention)
            done = done if mention is None else mention.last

    def _mention_of(self, quantity: Quantity) -> Mention | None:
        claim, token = self.claim, quantity.number
        if quantity.sort == DAY:
            return (
                Mention(claim, DAY, quantity.first, quantity.last) if quantity.first < quantity.last else None
            )
        if token == NONE:
            return None
        if quantity.sort == TIME:
            return Mention(claim, TIME, token, _range_end(claim, token))
        mention = Mention(claim, WORDS, token, _score_end(claim, token))
        if mention.last == token and quantity.sort == AMOUNT:
            mention.sort, mention.stated = AMOUNT, quantity
        return mention

    def _find_holders(self, mention: Mention) -> None:
        stated = mention.stated
        mention.holders = [entry for entry in self.entries if entry.held & mention.words == mention.words]
        if stated is None:
            return
        is_quoted = any(
            entry.in_path or (entry.amount is not None and entry.amount.bound == stated.bound)
            for entry in mention.holders
        )
        if stated.bound != EXACT and not is_quoted:
            mention.bound, mention.holders = stated.bound, []
        for entry in self.entries:
            amount = entry.amount
            is_pointed_to = entry.address(0) & ~mention.words != 0 and not entry.held & mention.words
            if (
                is_pointed_to
                and amount is not None
                and amount.is_like(stated)
                and stated.rounds_value_of(amount)
            ):
                mention.holders.append(entry)
                mention.bound = EXACT

    def _find_phrases(self) -> None:
        """From left to right, the longest run of words that one value holds."""
        claim = self.claim
        free = claim.all & ~claim.figures & ~self.words
        word: i64 = 0
        while word < claim.word_count():
            longest: i64 = 0
            holders: list[ValueEntry] = []
            for entry in self.entries:
                if bits.has(entry.held & free, word) and entry.field.kind == TEXT:
                    run = self._run_from(word, entry.held & free)
                    if run > longest:
                        longest, holders = run, []
                    if run == longest:
                        holders.append(entry)
            if longest:
                mention = Mention(claim, WORDS, claim.words[word], claim.words[word + longest - 1])
                mention.holders = holders
                if self._is_a_value(mention):
                    self._add(mention)
            word += max(1, longest)

    def _run_from(self, word: i64, held: i64) -> i64:
        run: i64 = 1
        while (
            bits.has(held, word + run)
            and self.claim.words[word + run] - self.claim.words[word + run - 1] <= 2
        ):
            run += 1
        return run

    def _is_a_value(self, mention: Mention) -> bool:
        """A name, or most of a value. A word that a key has too says where to look."""
        claim = self.claim
        if mention.words & ~self.in_keys == 0:
            return False
        for entry in mention.holders:
            size = entry.size
            if bits.count(mention.words) >= size:
                return True
            if entry.sort == WORDS and 2 * bits.count(mention.words & ~claim.common) >= size:
                return True
        return mention.words & claim.names != 0


def _score_end(claim: Claim, token: i64) -> i64:
    """The last number of a run such as 2-1 or 90+3."""
    while (
        token + 1 < claim.length()
        and claim.traits[token + 1] & (traits.NUMBER | traits.CLAUSE_START) == traits.NUMBER
    ):
        token += 1
    return token


def _range_end(claim: Claim, time: i64) -> i64:
    """The second time of "9 am to 5 pm", or else the first."""
    for token in range(time + 1, min(claim.length(), time + 3)):
        if is_time(claim.terms[token]):
            return token
        if not claim.traits[token] & traits.FUNCTION or claim.traits[token] & traits.COORDINATOR:
            break
    return time


def parts_of(claim: Claim) -> vec[i64]:
    """By token: the words of its clause or list item. "From 5 in May to 7 in June" has two parts."""
    parts = vec[i64](capacity=claim.length())
    start: i64 = 0
    for token in range(1, claim.length() + 1):
        if token == claim.length() or _opens_part(claim, start, token):
            words = claim.words_between(start, token)
            for _ in range(start, token):
                parts = append(parts, words)
            start = token
    return parts


def _opens_part(claim: Claim, start: i64, token: i64) -> bool:
    if claim.traits[token] & EDGE:
        date = claim.quantity_at(token)
        return date is None or date.first == token
    if claim.terms[token] in _STEPS and token + 1 < claim.length():
        follows_a_figure = traits.count(claim.traits[start:token], traits.NUMBER) > 0
        return (
            follows_a_figure
            and claim.traits[token + 1] & (traits.NUMBER | traits.CURRENCY) != 0
            and not is_time(claim.terms[token + 1])
        )
    return claim.terms[token] in _CONTRASTS
