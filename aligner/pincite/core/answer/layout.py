"""Reads an answer into spans, each with its tokens, its markers and whether it makes a claim."""

import re
from bisect import bisect_left, bisect_right
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.answer.blocks import Block, find_blocks, quiet_ranges
from pincite.core.answer.columns import column_names, spread_row
from pincite.core.answer.cues import Cue, hide
from pincite.core.answer.directory import Directory
from pincite.core.answer.lacks import Lack, read_lack
from pincite.core.answer.markers import read_markers
from pincite.core.answer.non_claims import purport_of
from pincite.core.answer.replies import DENIALS, is_closed, is_short_reply, prefix_question
from pincite.core.answer.titles import is_heading
from pincite.core.text import traits
from pincite.core.text.chars import HIDDEN, narrowed, skip_blanks
from pincite.core.text.detection import UNKNOWN, language_of
from pincite.core.text.negation import ends_negated
from pincite.core.text.sentences import find_sentences
from pincite.core.text.tokenizer import Scanner
from pincite.core.text.tokens import Tokens
from pincite_schemas.citations import AnswerSpan, SpanKind

_CLAUSE_EDGE: Final = re.compile(
    r"[;；]\x01*+|,\x01*+(?= (?:but|and|while|whereas|although|though|yet|so|however)\b)"
)
_MIN_CLAUSE_WORDS: Final = 3
_RUN_IN_HEADING: Final = re.compile(r"\*\*([^*\d\x01\n]{1,60})(?:\.\*\*|\*\*\.)")
_RUN_IN_LABEL: Final = re.compile(r"\*\*([^*\d\x01\n]{1,60}?)(?::\*\*|\*\*(?::| ?[—–]| -)) ?")
_PLAIN_LABEL: Final = re.compile(r"([A-Z][a-z-]{2,20}(?: [A-Za-z&-]{1,20}){0,3}): (?=[A-Z])")
_STEP_LABEL: Final = re.compile(r"[*_]{0,2}(?:step|option|method|tip) \d{1,2}[:.)]", re.I)
_NO_LEAD: Final = vec[i64]()
_MAX_LEAD: Final = 60


@final
class Span:
    """The tokens `first:last` are its claim; there are none if it makes no claim."""

    def __init__(self, start: int, end: int, kind: SpanKind, paragraph: int) -> None:
        self.start = start
        self.end = end
        self.kind = kind
        self.paragraph = paragraph
        self.first: i64 = 0
        self.last: i64 = 0
        self.cues: list[Cue] = []
        self.under_negated_lead = False
        self.lack: Lack | None = None  # what it says that the sources do not have
        self.cuts: list[int] = []  # the tokens at which its claims start, if it is a row of several
        self.after_label: i64 = 0  # the first token after a label, such as "**Deadline:**"
        self.lead = _NO_LEAD  # the terms of the line that introduces its list


@final
class AnswerLayout:
    """`spans` is empty until one of the `split` methods has run."""

    def __init__(self, answer: str, directory: Directory, label_cues: list[Cue], scanner: Scanner) -> None:
        quiet = quiet_ranges(answer)
        written = read_markers(answer, quiet, directory)
        self.answer = answer
        self.tokens = Tokens(len(answer) // 5 + 4, scanner.language)
        self.language: i64 = UNKNOWN  # the main one, as detection numbers it
        self.spans: list[Span] = []
        self.attributions: list[Cue] = []  # those that cover words of a claim
        self.scanner = scanner
        self._directory = directory
        self._written = written
        self._headers: dict[Block, list[Tokens]] = {}
        self.question = ""  # set if the one claim is read with it
        self._bare_reply: tuple[Span, int, str] | None = None  # a "Yes.", its token and its word
        self._cues = _with_labels(written.found, label_cues, quiet) if label_cues else written.found
        own = set(label_cues)
        labels = [(cue.start, cue.end) for cue in self._cues if cue in own and not cue.in_prose]
        self.prose = hide(answer, sorted(written.hidden + labels))  # for finding sentences
        self._words = hide(self.prose, [(cue.start, cue.end) for cue in self._cues if cue.in_prose])
        self._narrow_words = narrowed(self._words)
        self.blocks = find_blocks(self.prose, quiet)

    def text_of(self, first: i64, last: i64) -> str:
        """Some tokens as plain text, for a model to read."""
        end = i64(self.tokens.ends[last - 1])
        words = self._words[i64(self.tokens.starts[first]) : end].replace(HIDDEN, "").replace("**", "")
        return " ".join([*self.question.split(), *words.split()]) + "."

    def language_of(self, span: Span) -> i64:
        return language_of(self._words, span.start, span.end, 2) or self.language

    def split(self, into_clauses: bool) -> None:
        """Cut the answer into sentences or clauses by our own rules."""
        negated_lead, lead = False, _NO_LEAD
        narrow = narrowed(self.prose)
        for block in self.blocks:
            if not block.is_prose:
                self.spans.append(Span(block.start, block.end, "sentence", block.paragraph))
                continue
            negated_lead = negated_lead and block.is_item
            edges = find_sentences(self.tokens.language, self.prose, narrow, block.start, block.end, False)
            for at in range(0, len(edges), 2):
                if at == 0 and len(edges) > 2 and self._is_run_in_heading(edges[0], edges[1]):
                    self.spans.append(
                        Span(edges[0], edges[1], "clause" if into_clauses else "sentence", block.paragraph)
                    )
                    continue
                first, earlier = self.tokens.count(), len(self.spans)
                self._add_sentence(edges[at], edges[at + 1], block, into_clauses, negated_lead and at == 0)
                for span in self.spans[earlier:]:
                    span.lead = lead if block.is_item else _NO_LEAD
                last = self.tokens.count()
                if not block.is_item:
                    lead = self.tokens.terms[max(first, last - _MAX_LEAD) : last]
                if block.header is not None and len(edges) == 2:
                    self._read_cells(self.spans[-1], block.header)
                if not block.is_item and self.prose[edges[at + 1] - 1] == ":":
                    last = self.tokens.count()
                    terms, kinds = self.tokens.terms[first:last], self.tokens.traits[first:last]
                    negated_lead = ends_negated(terms, kinds, 0, last - first)
        self.tokens.trim()
        self._attach_cues()

    def split_as_given(self, given: list[AnswerSpan]) -> None:
        """Take a caller's spans, which are in order. Our rules still say which of them are claims."""
        blocks = self.blocks
        at = 0
        for offered in given:
            span = Span(offered.char_start, offered.char_end, offered.kind, offered.paragraph_index)
            self.spans.append(span)
            while at < len(blocks) and (
                blocks[at].end <= span.start or (not blocks[at].is_prose and blocks[at].end < span.end)
            ):
                at += 1
            if at < len(blocks) and blocks[at].is_prose and blocks[at].start < span.end:
                self._read_claim(span, max(span.start, blocks[at].start))
        self.tokens.trim()
        self._attach_cues()

    def read_with(self, question: str) -> None:
        """If the whole answer is a "Yes" or a few words, let the question complete its claim."""
        claims = [span for span in self.spans if span.first < span.last or span.lack is not None]
        if len(claims) > 1:
            return
        asked = self.scanner.tokens_of(question)
        if not claims and self._bare_reply is not None and is_closed(asked):
            span, first, word = self._bare_reply
            prefix_question(self.tokens, first, first + 1, asked, word in DENIALS, False)
            span.first = first
        elif claims and claims[0].lack is None and self._is_short(claims[0], asked):
            span = claims[0]
            prefix_question(self.tokens, span.first, span.last, asked, False, True)
        else:
            return
        self.tokens.trim()
        span.last, span.after_label, self.question = self.tokens.count(), 0, question

    def attribute(self, cues: list[Cue]) -> None:
        """Take a provider's citations. One that covers no claim is a marker at its place."""
        tokens = self.tokens
        words = [
            token
            for span in self.spans
            for token in range(span.first, span.last)
            if traits.is_content(i64(tokens.traits[token]))
        ]
        word_starts = [int(tokens.starts[token]) for token in words]
        word_ends = [int(tokens.ends[token]) for token in words]
        starts = [span.start for span in self.spans]
        placed: set[int] = set()
        for cue in cues if self.spans else []:
            cue.is_attribution = True
            if cue.start < cue.end and bisect_right(word_ends, cue.start) < bisect_left(word_starts, cue.end):
                self.attributions.append(cue)
                continue
            number = max(0, bisect_left(starts, cue.start + (cue.start < cue.end)) - 1)
            self.spans[number].cues.append(cue)
            placed.add(number)
        for number in placed:
            self.spans[number].cues = _without_echoes(self.spans[number].cues)

    def _read_cells(self, row: Span, header: Block) -> None:
        if header not in self._headers:
            names = column_names(self.prose[header.start : header.end], self._written)
            self._headers[header] = [self.scanner.tokens_of(name) for name in names]
        if self._headers[header] and row.lack is None and row.first < row.last == self.tokens.count():
            row.cuts = spread_row(
                self.prose, row.start, row.end, self.tokens, row.first, self._headers[header]
            )
            row.last, row.after_label = self.tokens.count(), 0

    def _is_short(self, span: Span, asked: Tokens) -> bool:
        return not span.cuts and is_short_reply(self.tokens, span.first, span.last, asked)

    def _is_run_in_heading(self, start: int, end: int) -> bool:
        found = _RUN_IN_HEADING.fullmatch(self.prose, start, end)
        return found is not None and is_heading(found[1])

    def _add_sentence(
        self, start: int, end: int, block: Block, into_clauses: bool, under_negated_lead: bool
    ) -> None:
        if not self.prose[start:end].strip(HIDDEN + " ,.") and self.spans and self.spans[-1].last:
            self.spans[-1].end = end  # markers on a line of their own
            return
        edges = self._clauses(start, end) if into_clauses else vec[i64]([start, end])
        for at in range(0, len(edges), 2):
            span = Span(edges[at], edges[at + 1], "clause" if into_clauses else "sentence", block.paragraph)
            span.under_negated_lead = under_negated_lead
            self.spans.append(span)
            self._read_claim(span, span.start)

    def _clauses(self, start: int, end: int) -> vec[i64]:
        text = self.prose
        edges = [start]
        if text[end - 1] != "?":
            for found in _CLAUSE_EDGE.finditer(text, start, end):
                if _is_clause(text, edges[-1], found.start()) and _is_clause(text, found.end(), end):
                    edges += [found.end(), skip_blanks(text, found.end(), end)]
        edges.append(end)
        return vec[i64](edges)

    def _read_claim(self, span: Span, start: int) -> None:
        tokens = self.tokens
        label = _STEP_LABEL.match(self._words, start, span.end)
        first = tokens.count()
        opening = start if label is None else label.end()
        self.scanner.scan(self._words, self._narrow_words, opening, span.end, tokens)
        last = tokens.count()
        purport = purport_of(self.prose[start : span.end], tokens.content_words(first, last))
        if purport.reply and first < last and self._bare_reply is None:
            self._bare_reply = (span, last - 1, purport.reply)
        low, high = self._within(first, last, start + purport.claim_start, start + purport.claim_end)
        if purport.lack_start < purport.lack_end:
            lacking = self._within(first, last, start + purport.lack_start, start + purport.lack_end)
            span.lack = read_lack(tokens, lacking[0], lacking[1], purport.paper)
        if tokens.content_words(low, high):
            span.first, span.last = low, high
            label = self._label_at(start, span.end)
            if label is not None and is_heading(label[1]):
                span.after_label = self._within(low, high, label.end(), span.end)[0]

    def _label_at(self, start: int, end: int) -> re.Match[str] | None:
        if self.prose[start] == "*":
            return _RUN_IN_LABEL.match(self.prose, start, end)
        return _PLAIN_LABEL.match(self.prose, start, end) if self.prose.find(":", start, end) > 0 else None

    def _within(self, first: i64, last: i64, start: int, end: int) -> tuple[i64, i64]:
        """Those of some tokens that lie in a range of the answer."""
        while first < last and i64(self.tokens.starts[first]) < start:
            first += 1
        while first < last and i64(self.tokens.ends[last - 1]) > end:
            last -= 1
        return first, last

    def _attach_cues(self) -> None:
        """Give each marker to the span that it stands in, or else to the one before it."""
        if not self._cues or not self.spans:
            return
        span = block = 0
        for cue in self._cues:
            while span + 1 < len(self.spans) and self.spans[span + 1].start <= cue.start:
                span += 1
            while block + 1 < len(self.blocks) and self.blocks[block + 1].start <= cue.start:
                block += 1
            if self.blocks[block].keeps_markers:
                self.spans[span].cues.append(cue)


def _without_echoes(cues: list[Cue]) -> list[Cue]:
    """The markers in order. A provider may also write a citation into the range that it gives for it."""
    kept: list[Cue] = []
    reached = -1
    for cue in sorted(cues, key=lambda cue: (cue.start, not cue.is_attribution)):
        if cue.is_attribution:
            reached = max(reached, cue.end)
        if cue.is_attribution or cue.start >= reached:
            kept.append(cue)
    return kept


def _is_clause(text: str, start: int, end: int) -> bool:
    return len(text[start : min(end, start + 200)].split()) > _MIN_CLAUSE_WORDS


def _with_labels(cues: list[Cue], labels: list[Cue], quiet: list[tuple[int, int]]) -> list[Cue]:
    """All markers in order, without labels that lie in code or in another marker."""
    taken = bytearray(max(label.end for label in labels))
    for start, end in [*quiet, *{(cue.start, cue.end) for cue in cues}]:
        end = min(end, len(taken))
        taken[start:end] = b"\x01" * max(0, end - start)
    return sorted([*cues, *[label for label in labels if not taken[label.start]]], key=lambda cue: cue.start)
