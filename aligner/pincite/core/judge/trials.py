"""Tries a claim against single statements: as a whole, and clause by clause."""

from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i32, i64, mypyc_attr

from pincite.core.answer.layout import AnswerLayout, Span
from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.compare.comparers import compare
from pincite.core.compare.difference import Comparison, Setting, is_near_miss
from pincite.core.compare.quotations import may_quote
from pincite.core.judge.prospects import candidates, may_decide
from pincite.core.pairing.finder import Finder
from pincite.core.search.claim import Claim
from pincite.core.search.index import Slots
from pincite.core.statements.senses import CONDITION
from pincite.core.statements.statement import VERB, Statement
from pincite.core.text import traits
from pincite.core.text.language import listed

_RELATIVES: Final = listed("relatives")
_CANDIDATES: Final = 3
_ENOUGH: Final = 3  # shared words, to show a change in one phrase of a long claim
_MIN_WORDS: Final = 2  # of a clause
_MIN_AFTER_LABEL: Final = 3  # with fewer words, the label is the subject: "**Fee:** $50"
_RECALL: Final = 60  # tokens of the answer, in which a pronoun finds its meaning
_MAX_LEAD: Final = 20


@final
@mypyc_attr(acyclic=True)
class Trial:
    """`words` are those of the whole claim that it covers. The comparisons are with the closest sentences."""

    def __init__(self, words: i64, comparisons: list[Comparison]) -> None:
        self.words = words
        self.comparisons = comparisons
        self.proofs = [each for each in comparisons if not each.differences]


@final
class Court:
    """Serves one answer. Its finder must hold the words of the claim at hand."""

    def __init__(self, layout: AnswerLayout, slots: Slots, finder: Finder, is_by_user: bool) -> None:
        self._layout = layout
        self._slots = slots
        self._finder = finder
        self._is_by_user = is_by_user

    def try_whole(self, claim: Claim, span: Span, asked: vec[i32]) -> Trial:
        return self._try(claim, span, self._start_of(claim, span), claim.length(), asked)

    def try_clauses(self, claim: Claim, span: Span, asked: vec[i32]) -> list[Trial]:
        """None, if the claim has only one."""
        edges = [int(self._start_of(claim, span))]
        for token in range(edges[0] + 1, claim.length() - 1):
            if _opens_part(claim, edges[-1], token) and _has_two_sides(claim, edges[-1], token):
                edges.append(token)
        if len(edges) == 1:
            return []
        edges.append(claim.length())
        return [self._try(claim, span, edges[at], edges[at + 1], asked) for at in range(len(edges) - 1)]

    def near_miss(self, claim: Claim, span: Span, asked: vec[i32]) -> Comparison | None:
        """The closest sentence, if it has nearly all the words. It decides nothing, but is worth quoting."""
        wanted, first = claim.all & ~claim.repeats, self._start_of(claim, span)
        for sentence in self._closest_sentences(claim, wanted)[:1]:
            held = self._finder.prefilter.masks[sentence]
            if is_near_miss(bits.count(held), bits.count(wanted & ~held)):
                part = self._part(claim, span, first, claim.length())
                return self._compare(part, sentence, self._setting(claim, span, first, asked))
        return None

    def _start_of(self, claim: Claim, span: Span) -> i64:
        start = span.after_label - claim.first
        return (
            start
            if 0 < start < claim.length() and claim.words_in(start, claim.length()) >= _MIN_AFTER_LABEL
            else i64(0)
        )

    def _try(self, claim: Claim, span: Span, first: i64, end: i64, asked: vec[i32]) -> Trial:
        """A sentence that could decide nothing is compared only as the rival of one that has."""
        words, prefilter = claim.words_between(first, end), self._finder.prefilter
        wanted = words & ~claim.repeats or words
        rivals = self._closest_sentences(claim, wanted)
        tried = candidates(claim, wanted, rivals, prefilter)
        quotes = len(tried) > 0 and may_quote(claim)
        promising = vec[i64]([at for at in tried if quotes or may_decide(claim, wanted, at, prefilter)])
        if len(promising) == 0:
            return Trial(words, [])
        part, setting = self._part(claim, span, first, end), self._setting(claim, span, first, asked)
        setting.may_be_a_phrase = _may_join_nouns(claim, first) or _may_join_nouns(claim, end)
        setting.rivals = rivals
        comparisons = [self._compare(part, at, setting) for at in promising]
        if any(not each.differences or each.change() is not None for each in comparisons):
            for place in range(len(tried)):
                if tried[place] not in promising:
                    comparisons.insert(place, self._compare(part, tried[place], setting))
        return Trial(words, comparisons)

    def _closest_sentences(self, claim: Claim, wanted: i64) -> vec[i64]:
        count, prefilter = bits.count(wanted & ~claim.figures or wanted), self._finder.prefilter
        least = min((count + 1) // 2, max(_ENOUGH, count // 3))
        sentences = prefilter.holding_most(claim, wanted, least, _CANDIDATES)
        return vec[i64]([at for at in sentences if not prefilter.index.is_question(at)])

    def _compare(self, part: Claim, sentence: i64, setting: Setting) -> Comparison:
        source = self._finder.prefilter.index.with_lead(sentence)
        return compare(self._finder.lay(part, source, sentence, sentence), setting)

    def _part(self, claim: Claim, span: Span, first: i64, end: i64) -> Claim:
        """With the lead-in of its list, if it only goes on from that."""
        layout = self._layout
        has_room = claim.word_count() + span.lead_end - span.lead_first <= bits.MAX_WORDS
        lead = self._run(span.lead_first, span.lead_end) if span.continues_lead and has_room else None
        if lead is None and first == 0 and end == claim.length():
            return claim
        return Claim(layout.answer, layout.tokens, claim.first + first, claim.first + end, self._slots, lead)

    def _setting(self, claim: Claim, span: Span, first: i64, asked: vec[i32]) -> Setting:
        start, here = self._start_of(claim, span), claim.first + first
        setting = Setting(extend(self._slots.by_token[max(0, here - _RECALL) : here], asked))
        setting.is_by_user = self._is_by_user
        if span.label_first < span.after_label <= claim.first + start:
            setting.label = self._run(span.label_first, span.after_label)
        if span.heading_first < span.heading_end:
            setting.headings.append(self._run(span.heading_first, span.heading_end))
        if span.lead_first < span.lead_end and not span.continues_lead:
            setting.headings.append(self._run(max(span.lead_first, span.lead_end - _MAX_LEAD), span.lead_end))
        if first > start:
            setting.subjects = _subjects(claim, start, first)
            setting.needs_subject = not claim.opens_clause(first)
        setting.note_years(claim)
        for heading in setting.headings:
            setting.note_years(heading)
        return setting

    def _run(self, first: i64, end: i64) -> Statement:
        run = Statement(self._layout.answer, self._layout.tokens, first, end)
        run.slots = self._slots.by_token[first:end]
        return run


def _subjects(claim: Claim, start: i64, first: i64) -> vec[i32]:
    """A "which" or a "who" goes on from the last word before it, and any other clause from the sentence's first."""
    is_relative = claim.terms[first] in _RELATIVES
    word = claim.word_from(first - 1, -1) if is_relative else claim.word_from(start, 1)
    after_opening = [at for at in range(start + 1, first) if claim.has(at, traits.AFTER_PAUSE)][:1]
    others = (
        []
        if is_relative or not claim.has(start, traits.FUNCTION)
        else [claim.word_from(at, 1) for at in after_opening]
    )
    return vec[i32]([claim.slots[at] for at in [word, *others] if at != NONE])


def _has_two_sides(claim: Claim, start: i64, token: i64) -> bool:
    return min(claim.words_in(start, token), claim.words_in(token, claim.length())) >= _MIN_WORDS


def _opens_part(claim: Claim, start: i64, token: i64) -> bool:
    """A clause that can stand alone, a "which" after a comma, or a second thing that the subject does."""
    if claim.opens_clause(token) or (
        claim.has(token, traits.AFTER_PAUSE) and claim.terms[token] in _RELATIVES
    ):
        return not claim.has_family(start, start + 1, CONDITION) or claim.any_has(
            start + 1, token, traits.AFTER_PAUSE
        )
    if not claim.has(token, traits.COORDINATOR) or claim.sense(token) != 0:
        return False
    if claim.has(token + 1, VERB):
        return True
    # Under a "not" or an "if", what follows the "and" does not stand alone.
    is_bound = claim.any_has(start, token, traits.NEGATION) or claim.has_family(start, token, CONDITION)
    goes_on = claim.has(token + 1, traits.DETERMINER) or claim.ends_in(token + 1, "ed")
    return not is_bound and (goes_on or claim.has(token, traits.AFTER_PAUSE))


def _may_join_nouns(claim: Claim, edge: i64) -> bool:
    return (
        claim.has(edge, traits.COORDINATOR)
        and claim.has(edge + 1, traits.DETERMINER)
        and not claim.opens_clause(edge)
    )
