"""Judges the spans of one answer against its sources, within a fixed budget of work."""

from collections.abc import Callable
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.answer.layout import AnswerLayout, Span
from pincite.core.answer.replies import is_answered_by
from pincite.core.base import bits
from pincite.core.base.indexes import NONE, first_distinct
from pincite.core.base.int_table import IntTable
from pincite.core.base.options import Options
from pincite.core.judge.conversation import Conversation
from pincite.core.judge.foreign import is_in_another_language
from pincite.core.judge.judgement import Judgement
from pincite.core.judge.ranges import PROVED, range_of
from pincite.core.judge.revisions import Revisions
from pincite.core.judge.scorer import Scorer
from pincite.core.judge.signals import measure
from pincite.core.judge.trials import Court
from pincite.core.pairing.finder import NO_HINTS, Finder, Hints
from pincite.core.pairing.survey import Survey
from pincite.core.reading.prepared import PreparedText
from pincite.core.records.checks import look_up
from pincite.core.records.entries import EntryFinder, ValueEntry
from pincite.core.records.lookup import Lookup
from pincite.core.search.alignment import top_k
from pincite.core.search.claim import Claim, split_claims
from pincite.core.search.corpus import Corpus
from pincite.core.search.index import Mend, Slots, SourceIndex
from pincite.core.search.prefilter import Prefilter, Scope
from pincite.core.text import traits
from pincite.core.text.detection import UNKNOWN
from pincite.core.working.derivation import Derivation, derive
from pincite.core.working.working import Operand

# Work is bounded by counts, never by the clock, so that results repeat.
MAX_SEARCHES: Final = 6000
_MAX_VISITS: Final = 60_000_000  # occurrences of words looked at, for the whole answer
_MAX_TOKENS_READ: Final = 6_000_000  # of records and tables, for the whole answer
_MIN_VISITS_PER_WORD: Final = 200
_MIN_WORDS_AFTER_LABEL: Final = 3
_MAX_CITED: Final = 8
_MAX_VALUES: Final = 8  # of records, as operands
_RECALLED_FIGURES: Final = 4
_UNREAD: Final = 0.3  # the highest score of a claim that cannot be judged

_NO_LOOKUP: Final = Lookup()
_NO_DERIVATION: Final = Derivation()

Propose = Callable[[Claim, Scope], Hints]


@final
class Checker:
    def __init__(
        self,
        layout: AnswerLayout,
        turns: list[PreparedText],
        corpus: Corpus,
        options: Options,
        scorer: Scorer,
        mends: list[Mend],
    ) -> None:
        self.layout = layout
        self.corpus = corpus
        self.options = options
        self.propose: Propose | None = None
        self.slots = Slots(layout.tokens)
        self.index = SourceIndex(corpus.joined, corpus.titles, corpus.bases, self.slots, mends)
        self.everywhere = Scope(vec[i64]([0, len(self.index.text_of)]), True)
        budget = max(_MIN_VISITS_PER_WORD, _MAX_VISITS // (3 * (layout.tokens.count() + 1)))
        self.finder = Finder(Prefilter(self.index, options), options, budget)
        self._scorer = scorer
        self._court = Court(layout, self.slots, self.finder, False)
        self._conversation = Conversation(turns, layout, self.slots, options)
        self._entries = EntryFinder(self.finder.prefilter, _MAX_TOKENS_READ)
        self._revisions = Revisions(self.index)
        self._recalled: list[Operand] = []  # figures of the answer so far
        self._searches_left: i64 = MAX_SEARCHES
        self._is_multilingual = len({layout.tokens.spoken, *corpus.spoken} - {UNKNOWN}) > 1
        for span in layout.spans:
            if span.first < span.after_label:
                self._set_label_aside(span)

    def judge(self, span: Span) -> list[Judgement]:
        """One judgement, unless the span is very long or a row of several claims. None if no work was left."""
        return [
            self._judge(claim, span)
            for claim in self.claims(span, span.first, span.last)
            if self.may_search()
        ]

    def may_search(self) -> bool:
        self._searches_left -= 1
        return self._searches_left >= 0

    def claims(self, span: Span, first: i64, last: i64) -> list[Claim]:
        layout = self.layout
        claims: list[Claim] = []
        for cut in [*span.cuts, int(last)]:
            if first < cut <= last:
                claims += split_claims(layout.answer, layout.tokens, first, cut, self.slots)
                first = cut
        for claim in claims:
            # A short reply is read with its question's words, which then need backing as any others do.
            claim.weigh(self.index, IntTable() if span.has_question else self._conversation.roots)
            claim.under_negated_lead = span.under_negated_lead
        return claims

    def _set_label_aside(self, span: Span) -> None:
        """A label is no part of the search, unless the sources have its words or the rest needs them."""
        tokens = self.layout.tokens
        if tokens.content_words(span.after_label, span.last) < _MIN_WORDS_AFTER_LABEL:
            return
        for token in range(span.first, span.after_label):
            is_word = traits.is_content(i64(tokens.traits[token]))
            if is_word and self.index.occurrences(self.slots.of(tokens.terms[token])) == 0:
                span.first = span.after_label
                return

    def _judge(self, claim: Claim, span: Span) -> Judgement:
        hints = NO_HINTS if self.propose is None else self.propose(claim, self.everywhere)
        cited = first_distinct([position for cue in span.cues for position in cue.positions], _MAX_CITED)
        ranges = [self.corpus.sentences_of(self.index, at) for at in cited if not self.corpus.is_unnumbered]
        survey = self.finder.find(claim, self.everywhere, hints, ranges)
        judgement = self._look_up(survey, hints)
        self._try(judgement, span)
        self._score(judgement, span)
        judgement.obstacle = self._obstacle(judgement, span, cited)
        if judgement.obstacle == "other_language":
            judgement.score = _UNREAD * judgement.score
        if judgement.closest is None and not judgement.proof and judgement.score < self.options.threshold:
            judgement.closest = self._court.near_miss(claim, span, self._conversation.slots)
        self._recall(claim)
        return judgement

    def _look_up(self, survey: Survey, hints: Hints) -> Judgement:
        """Find the claim's values in records, and redo its arithmetic."""
        if not survey.claim.figures and not self._entries.has_records:
            return Judgement(survey, _NO_LOOKUP, _NO_DERIVATION)
        prefilter, lookup = self.finder.prefilter, Lookup()
        entries = self._entries.find(survey.claim, survey.scope) if self._entries.has_records else []
        survey.cut_short = survey.cut_short or self._entries.cut_short
        derivation = Derivation()
        if survey.claim.figures:
            given = _values_pointed_to(entries) + self._recalled
            derivation = derive(survey, prefilter, given, self._conversation.quantities())
        lookup.worked_out = derivation.shown | derivation.told
        if entries:
            look_up(survey, prefilter, entries, lookup)
        lookup.worked_out &= ~(derivation.shown | derivation.told)
        objected = (
            [] if lookup.objection is None else [int(self.index.sentence_at(lookup.objection.source_first))]
        )
        self.finder.add_evidence(survey, objected + lookup.sentences + derivation.sentences(), hints)
        placed = i64(0) if objected else lookup.placed
        survey.credit(placed | lookup.worked_out | derivation.shown | derivation.told)
        return Judgement(survey, lookup, derivation)

    def _try(self, judgement: Judgement, span: Span) -> None:
        claim, asked = judgement.survey.claim, self._conversation.slots
        whole = self._court.try_whole(claim, span, asked)
        judgement.hear([whole] if whole.proofs else [whole, *self._court.try_clauses(claim, span, asked)])
        for proof in judgement.proof:
            revision = self._revisions.against(proof)
            if revision != NONE:
                judgement.revision = self.finder.passage(judgement.survey, revision, revision, NO_HINTS)
        closest = judgement.closest
        is_disputed = closest is not None and closest.change() is not None and closest.strays() == 0
        if (
            not judgement.proof
            and not is_disputed
            and judgement.lookup.objection is None
            and not span.has_question
        ):
            judgement.told = self._conversation.proof_of(claim, span)
        if span.reply and not span.has_question:
            judgement.is_open_reply = not is_answered_by(
                claim.terms, claim.has_negation, span.reply, self.layout.asked
            )

    def _score(self, judgement: Judgement, span: Span) -> None:
        if judgement.survey.ranked:
            judgement.measurements = measure(
                judgement, span.lead_first < span.lead_end or span.after_label > 0
            )
            bounds = range_of(judgement)
            judgement.low, judgement.high = bounds.low, bounds.high
        elif judgement.told is not None or judgement.proof:
            judgement.low = judgement.high = PROVED.low
        judgement.score = self._scorer.score_of(judgement.measurements, judgement.low, judgement.high)

    def _obstacle(self, judgement: Judgement, span: Span, cited: list[int]) -> str | None:
        corpus = self.corpus
        if judgement.low == PROVED.low:
            return None
        if self._is_multilingual:
            spoken = corpus.spoken_in(tuple(cited) or None)
            if is_in_another_language(
                judgement, self.layout.language_of(span), spoken, self.options.threshold
            ):
                return "other_language"
        return None

    def _recall(self, claim: Claim) -> None:
        """A later figure may be worked out from these."""
        if claim.figures:
            own = [
                Operand(each, NONE, False)
                for each in claim.quantities()
                if each.number != NONE and not each.is_vague
            ]
            self._recalled = (own[::-1] + self._recalled)[:_RECALLED_FIGURES]


def _values_pointed_to(entries: list[ValueEntry]) -> list[Operand]:
    """The amounts of records that most of the claim's words point to."""
    amounts = [entry for entry in entries if entry.in_path | entry.in_label and entry.is_plain_amount()]
    counts = vec[i64]([bits.count(entry.address(-1)) for entry in amounts])
    operands: list[Operand] = []
    for at in top_k(counts, counts, _MAX_VALUES):
        entry = amounts[at]
        if entry.amount is not None:
            operands.append(Operand(entry.amount, entry.sentence, False))
            operands[-1].words = entry.address(-1)
    return operands
