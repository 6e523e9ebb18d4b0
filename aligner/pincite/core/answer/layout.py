"""Reads an answer into spans, each with its tokens, its markers and whether it makes a claim."""

import re
from bisect import bisect_left, bisect_right
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from pincite.core.answer.blocks import Block, find_blocks, quiet_ranges
from pincite.core.answer.columns import column_names, spread_row
from pincite.core.answer.cues import Cue, hide
from pincite.core.answer.directory import Directory
from pincite.core.answer.lacks import Lack, read_lack
from pincite.core.answer.markers import read_markers
from pincite.core.answer.non_claims import purport_of
from pincite.core.answer.replies import DENIALS, is_closed, is_plain, is_short_reply, prefix_question
from pincite.core.answer.titles import is_heading
from pincite.core.base.byte_search import next_digit
from pincite.core.reading.scanning import Passage
from pincite.core.text import traits
from pincite.core.text.chars import HIDDEN, code_at, narrowed, skip_blanks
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
_MAX_LEAD: Final = 30
_MAX_HEADING_CHARS: Final = 120


@final
@mypyc_attr(acyclic=True)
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
        self.label_first: i64 = 0  # the tokens of a label, such as "**Deadline:**"
        self.after_label: i64 = 0
        self.heading_first: i64 = 0  # those of the heading above it
        self.heading_end: i64 = 0
        self.lead_first: i64 = 0  # those of the line that introduces its list
        self.lead_end: i64 = 0
        self.continues_lead = False  # it is the rest of that line's sentence
        self.reply = ""  # the "yes" or "no" that it opens with
        self.has_question = False  # the question's words complete its claim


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
        self.question = ""
        self.asked = scanner.tokens_of("")  # the question's last sentence
        self._cues = _with_labels(written.found, label_cues, quiet) if label_cues else written.found
        own, hidden = set(label_cues), written.hidden
        labels = [(cue.start, cue.end) for cue in self._cues if cue in own and not cue.in_prose]
        self.prose = hide(answer, sorted(hidden + labels) if labels else hidden)  # for finding sentences
        self._words = hide(self.prose, [(cue.start, cue.end) for cue in self._cues if cue.in_prose])
        self._narrow_words = narrowed(self._words)
        self.blocks = find_blocks(self.prose, quiet)

    def text_of(self, first: i64, last: i64) -> str:
        """Some tokens as plain text, for a model to read."""
        end = i64(self.tokens.ends[last - 1])
        words = self._words[i64(self.tokens.starts[first]) : end].replace(HIDDEN, "").replace("**", "")
        return " ".join(words.split()) + "."

    def language_of(self, span: Span) -> i64:
        return language_of(self._words, span.start, span.end, 2) or self.language

    def split(self, into_clauses: bool) -> None:
        """Cut the answer into sentences or clauses by our own rules."""
        above = Span(0, 0, "sentence", 0)  # holds the heading and the lead-in for what follows
        narrow = narrowed(self.prose)
        for block in self.blocks:
            if not block.is_item:
                above.lead_first = above.lead_end = 0
                above.under_negated_lead = above.continues_lead = False
            if block.is_prose:
                edges = find_sentences(
                    self.tokens.language, self.prose, narrow, block.start, block.end, False
                )
                for at in range(0, len(edges), 2):
                    self._split_sentence(block, edges, at, into_clauses, above)
            else:
                self.spans.append(Span(block.start, block.end, "sentence", block.paragraph))
                if block.is_heading:
                    self._read_heading(block.start, block.end, above)
        self.tokens.trim()
        self._attach_cues()

    def _split_sentence(
        self, block: Block, edges: vec[i64], at: i64, into_clauses: bool, above: Span
    ) -> None:
        start, end, first, earlier = edges[at], edges[at + 1], self.tokens.count(), len(self.spans)
        if at == 0 and len(edges) > 2 and self._is_run_in_heading(start, end):
            self.spans.append(Span(start, end, "clause" if into_clauses else "sentence", block.paragraph))
            self._read_heading(start, end, above)
            return
        self._add_sentence(start, end, block, into_clauses)
        for span in self.spans[earlier:]:
            span.heading_first, span.heading_end = above.heading_first, above.heading_end
            if block.is_item:
                span.lead_first, span.lead_end = above.lead_first, above.lead_end
                span.under_negated_lead = above.under_negated_lead and at == 0
                goes_on = above.continues_lead or (self.prose[start].islower() and span.lead_end > 0)
                span.continues_lead = goes_on and at == 0 and span.after_label == 0
        if block.header is not None and len(edges) == 2:
            self._read_cells(self.spans[-1], block.header)
        if not block.is_item:
            self._read_lead(first, self.prose[start:end].rstrip("*_" + HIDDEN).endswith(":"), above)

    def _read_heading(self, start: int, end: int, above: Span) -> None:
        above.heading_first = self.tokens.count()
        self.scanner.scan(
            self._words, self._narrow_words, start, min(end, start + _MAX_HEADING_CHARS), self.tokens
        )
        above.heading_end = self.tokens.count()

    def _read_lead(self, first: i64, announces: bool, above: Span) -> None:
        """ "You must not:" is half a sentence, and "There are three rules:" a whole one."""
        last = self.tokens.count()
        above.lead_first, above.lead_end = (
            (max(first, last - _MAX_LEAD), last) if announces else (i64(0), i64(0))
        )
        above.under_negated_lead = announces and ends_negated(self.tokens.traits, first, last)
        is_open = announces and first < last and self.tokens.last_traits() & traits.FUNCTION != 0
        above.continues_lead = above.under_negated_lead or is_open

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

    def ask(self, question: str) -> None:
        """Before the answer is split: a "Yes." is read as the question's own words."""
        edges = find_sentences(self.tokens.language, question, narrowed(question), 0, len(question), False)
        self.question = question
        self.asked = self.scanner.tokens_of(question[edges[len(edges) - 2] :] if len(edges) else "")

    def complete_short_reply(self) -> None:
        """If the whole answer is a few words, let the question complete its claim."""
        claims = [span for span in self.spans if span.first < span.last or span.lack is not None]
        if len(claims) == 1 and claims[0].lack is None and self._is_short(claims[0], self.asked):
            span = claims[0]
            prefix_question(self.tokens, span.first, span.last, self.asked, False, True)
            self.tokens.trim()
            span.last, span.after_label, span.has_question = self.tokens.count(), 0, True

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
        return (
            not span.cuts
            and not span.has_question
            and is_short_reply(self.tokens, span.first, span.last, asked)
        )

    def _is_run_in_heading(self, start: int, end: int) -> bool:
        found = _RUN_IN_HEADING.fullmatch(self.prose, start, end) if self.prose[start] == "*" else None
        return found is not None and is_heading(found[1])

    def _add_sentence(self, start: int, end: int, block: Block, into_clauses: bool) -> None:
        is_wordless = code_at(self.prose, start) < 48 and not self.prose[start:end].strip(HIDDEN + " ,.")
        if is_wordless and self.spans and self.spans[-1].last:
            self.spans[-1].end = end  # markers on a line of their own
            return
        edges = self._clauses(start, end) if into_clauses else vec[i64]([start, end])
        for at in range(0, len(edges), 2):
            span = Span(edges[at], edges[at + 1], "clause" if into_clauses else "sentence", block.paragraph)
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
        head = min(span.end, start + len("**option 1"))
        has_digit = next_digit(self._narrow_words, start, head) < head
        label = _STEP_LABEL.match(self._words, start, span.end) if has_digit else None
        first = tokens.count()
        opening = start if label is None else label.end()
        passage = Passage(self._words, self._narrow_words, opening, span.end, False)
        if passage.start < passage.end:
            passage.scan(self.scanner, passage.start, passage.end, tokens)
        last = tokens.count()
        purport = purport_of(self.prose[start : span.end], tokens.content_words(first, last))
        if purport.reply and first < last and is_closed(self.asked):
            span.reply = purport.reply
            if tokens.content_words(first, last) <= i64(purport.claim_end == 0):
                self._read_bare_reply(span, last - 1)
                return
        low, high = self._within(first, last, start + purport.claim_start, start + purport.claim_end)
        if purport.lack_start < purport.lack_end:
            lacking = self._within(first, last, start + purport.lack_start, start + purport.lack_end)
            span.lack = read_lack(tokens, lacking[0], lacking[1], purport.paper)
        if tokens.content_words(low, high):
            span.first, span.last = low, high
            label = self._label_at(start, span.end)
            if label is not None and is_heading(label[1]):
                span.label_first, span.after_label = low, self._within(low, high, label.end(), span.end)[0]

    def _read_bare_reply(self, span: Span, token: i64) -> None:
        """A question too long or too open to become a claim leaves just the word, which nothing shows."""
        span.has_question = is_plain(self.asked)
        if span.has_question:
            prefix_question(self.tokens, token, token + 1, self.asked, span.reply in DENIALS, False)
        else:
            self.tokens.amend_last(self.tokens.last_term(), traits.COMMON, self.tokens.last_end())
        span.first, span.last = token, self.tokens.count()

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
