"""All the sources of one answer, laid end to end and indexed by the answer's words."""

import math
from typing import Final, final

from librt.strings import isalnum
from librt.vecs import append, extend, vec
from mypy_extensions import i32, i64

from pincite.core.base.indexes import NONE, count_below
from pincite.core.base.int_table import ABSENT, IntTable, code_set, value_in
from pincite.core.base.terms import REST_OF_WORD, root_of
from pincite.core.reading.definitions import MAX_DEFINITIONS, Definition
from pincite.core.reading.fields import KEY, TRUE
from pincite.core.reading.measures import AnswerFigures
from pincite.core.reading.prepared import NO_LEAD, PreparedText
from pincite.core.search.joined import JoinedTexts
from pincite.core.statements.statement import Statement
from pincite.core.text import traits
from pincite.core.text.chars import code_at
from pincite.core.text.language import Language, listed
from pincite.core.text.tokens import Tokens

_MAX_SAMPLED: Final = 20
FREQUENT: Final = 64  # occurrences
_QUESTIONS: Final = listed("keys_of_questions")
_MAX_HEADING_TOKENS: Final = 8
_CLOSERS: Final = code_set("\"'”*) ")
_EMPHASIS: Final = code_set("*")

# A text, a range of it, and the term of the word that a tier reads there.
Mend = tuple[int, int, int, int]


@final
class Slots:
    """Numbers the answer's words. Words of one root, and synonyms, share a number."""

    def __init__(self, answer: Tokens) -> None:
        self.table = IntTable(answer.count())
        self.searched = vec[i32]()  # 1 for the slot of a content word
        self.figures = AnswerFigures(answer)
        self.by_token = vec[i32]([0] * answer.count())
        for token in range(answer.count()):
            is_content = traits.is_content(i64(answer.traits[token]))
            self.by_token[token] = i32(self._add(answer.language, answer.terms[token], is_content))

    def of(self, term: i64) -> i64:
        return self.table.get(root_of(term))

    def _add(self, language: Language, term: i64, is_content: bool) -> i64:
        slot = self.of(term)
        if slot == ABSENT:
            slot = len(self.searched)
            self.searched = append(self.searched, 0)
            self.table.put(root_of(term), slot)
        if is_content:
            self.searched[slot] = 1
            self._add_synonyms(language, term, slot)
        return slot

    def _add_synonyms(self, language: Language, term: i64, slot: i64) -> None:
        group = language.synonyms.get(term)
        if group != ABSENT:
            for root in language.synonym_roots[group]:
                if self.table.get(root) == ABSENT:
                    self.table.put(root, slot)


@final
class SourceIndex:
    """Tokens and sentences are numbered across all texts. A title is a text of its own, never cited."""

    def __init__(
        self, joined: JoinedTexts, titles: list[int], bases: list[int], slots: Slots, mends: list[Mend]
    ) -> None:
        """Text `n` starts at `bases[n]` in its document, and text `titles[n]` is its title. Titles come last."""
        self.texts, self.has_records = joined.texts, joined.has_records
        self.terms, self.traits = joined.terms, joined.traits
        self.firsts, self.text_of = joined.firsts, joined.text_of
        self.token_base, self.sentence_base = joined.token_base, joined.sentence_base
        self._leads, self._records = joined.leads, joined.records
        self.titles = vec[i64](titles)
        self.citable: i64 = self.sentence_base[len(titles)]
        self._bases = bases
        self._numbering = slots
        self._definitions: list[Definition] | None = None
        self._statements: list[Statement | None] = [None] * len(self.text_of)
        self._with_leads: dict[int, Statement] = {}
        self._outside_keys: dict[int, vec[i64]] = {}
        self._is_respelled = False  # it has its own terms and traits, as this answer reads them
        for number, text in enumerate(self.texts):
            self._read_as_the_answer_does(text, self.token_base[number], slots)
        for mend in mends:
            self._respell(mend)
        self.slots = vec[i32]([0] * len(self.terms))
        hits = self._assign_slots(slots)
        # Slot `n` occurs at `postings[offsets[n]:offsets[n + 1]]`, each a sentence << 32 | a token.
        self.offsets = self._count_by_slot(hits, len(slots.searched))
        self.postings = self._list_postings(hits)

    def definitions(self) -> list[Definition]:
        if self._definitions is None:
            self._definitions = [each for text in self.texts for each in text.definitions()][:MAX_DEFINITIONS]
        return self._definitions

    def slot_of(self, term: i64) -> i64:
        return self._numbering.of(term)

    def occurrences(self, slot: i64) -> i64:
        return self.offsets[slot + 1] - self.offsets[slot]

    def rarity(self, slot: i64) -> float:
        """Inverse frequency among the sentences."""
        return math.log(2.0 + float(self.citable) / float(max(1, self.occurrences(slot))))

    def statement(self, first: i64, last: i64) -> Statement:
        """Some sentences of one text. A single one is read once."""
        statement = self._statements[first] if first == last else None
        if statement is None:
            statement = self.run_of(first, i64(self.firsts[first]), i64(self.firsts[last + 1]))
            if first == last:
                self._statements[first] = statement
        return statement

    def with_lead(self, sentence: i64) -> Statement:
        """A sentence, after the lead-in of its list if it has one."""
        lead = self.lead_of(sentence)
        if lead == NONE or self.is_table_row(sentence):
            return self.statement(sentence, sentence)
        if sentence not in self._with_leads:
            item = self.run_of(sentence, i64(self.firsts[sentence]), i64(self.firsts[sentence + 1]))
            item.continue_from(self.statement(lead, lead))
            self._with_leads[sentence] = item
        return self._with_leads[sentence]

    def run_of(self, sentence: i64, first: i64, end: i64) -> Statement:
        """Some tokens of the text that has this sentence, as this answer reads them."""
        text, base = self.text_at(sentence), self.token_offset(sentence)
        run = Statement(text.seen, text.tokens, first - base, end - base)
        run.slots = self.slots[first:end]
        if self._is_respelled:
            run.terms, run.traits = self.terms[first:end], self.traits[first:end]
        return run

    def terms_of(self, sentence: i64) -> vec[i64]:
        return self.terms[i64(self.firsts[sentence]) : i64(self.firsts[sentence + 1])]

    def has_word(self, sentence: i64, slot: i32) -> bool:
        for token in range(i64(self.firsts[sentence]), i64(self.firsts[sentence + 1])):
            if self.slots[token] == slot:
                return True
        return False

    def is_introduced(self, sentence: i64, slot: i32, reach: i64) -> bool:
        """Whether the title or the lead-in has a word, or the text before does, so many sentences back."""
        if self.occurrences(i64(slot)) == 0 and self._numbering.searched[i64(slot)]:
            return False
        title, lead = self.title_of(i64(self.text_of[sentence])), self.lead_of(sentence)
        if (title != NONE and self.has_word(title, slot)) or (lead != NONE and self.has_word(lead, slot)):
            return True
        return any(self.has_word(other, slot) for other in self.before(sentence, reach))

    def sentences_with(self, slot: i64) -> vec[i64]:
        """The first few."""
        end = min(self.offsets[slot + 1], self.offsets[slot] + _MAX_SAMPLED)
        return vec[i64]([self.postings[at] >> 32 for at in range(self.offsets[slot], end)])

    def is_a_name(self, slot: i64) -> bool:
        """Whether the sources have this word, and always write it with a capital."""
        for at in range(self.offsets[slot], min(self.offsets[slot + 1], self.offsets[slot] + _MAX_SAMPLED)):
            if not self.traits[self.postings[at] & 0xFFFFFFFF] & traits.CAPITAL:
                return False
        return self.occurrences(slot) > 0

    def is_a_recurring_key(self, slot: i64) -> bool:
        count = self.occurrences(slot)
        return count > FREQUENT and self.has_records and 2 * len(self.outside_keys(slot)) < count

    def outside_keys(self, slot: i64) -> vec[i64]:
        """The places in `postings` at which a word stands in a value or in prose."""
        if slot not in self._outside_keys:
            first, end = self.offsets[slot], self.offsets[slot + 1]
            self._outside_keys[slot] = vec[i64](
                [at for at in range(first, end) if not self._is_in_a_key(self.postings[at])]
            )
        return self._outside_keys[slot]

    def _is_in_a_key(self, posting: i64) -> bool:
        sentence = posting >> 32
        if not self.is_table_row(sentence):
            return False
        field = self.text_at(sentence).field_at((posting & 0xFFFFFFFF) - self.token_offset(sentence))
        return field is not None and field.kind == KEY

    def is_in_a_phrase(self, sentence: i64, token: i64) -> bool:
        """Whether this token of a row is in a value of several words."""
        text = self.text_at(sentence)
        field = text.field_at(i64(text.firsts[self.local_sentence(sentence)]) + token)
        return field is not None and text.is_a_phrase(field)

    def has_a_phrase(self, sentence: i64) -> bool:
        text, local = self.text_at(sentence), self.local_sentence(sentence)
        first = text.fields_before(i64(text.firsts[local]))
        last = text.fields_before(i64(text.firsts[local + 1]) - 1)
        return any(text.is_a_phrase(text.fields[at]) for at in range(first, min(last + 1, len(text.fields))))

    def states_nothing(self, sentence: i64, token: i64) -> bool:
        """Whether this token of a row is in a query, or in a key, which says nothing alone unless its value is true."""
        text = self.text_at(sentence)
        field = text.field_at(i64(text.firsts[self.local_sentence(sentence)]) + token)
        if field is None or not self.is_table_row(sentence):
            return False
        if field.kind != KEY:
            return field.key is not None and _QUESTIONS.occur_in(
                text.tokens.terms[field.key.first : field.key.last]
            )
        return not any(each.kind == TRUE for each in text.fields[field.number + 1 : field.number + 2])

    def neighbour(self, sentence: i64, step: i64) -> i64:
        """The sentence so many before or after this one, in the same text; else NONE."""
        other = sentence + step
        return (
            other
            if 0 <= other < self.citable and self.text_of[other] == self.text_of[sentence]
            else i64(NONE)
        )

    def is_question(self, sentence: i64) -> bool:
        return self._last_code(sentence, _CLOSERS) in (ord("?"), ord("？"))

    def is_heading(self, sentence: i64) -> bool:
        is_short = self.firsts[sentence + 1] - self.firsts[sentence] <= _MAX_HEADING_TOKENS
        return (
            is_short
            and not self.is_table_row(sentence)
            and isalnum(i32(self._last_code(sentence, _EMPHASIS)))
        )

    def _last_code(self, sentence: i64, ignored: IntTable) -> i64:
        text, local = self.text_at(sentence), self.local_sentence(sentence)
        at = i64(text.ends[local]) - 1
        while at > i64(text.starts[local]) and ignored.has(code_at(text.text, at)):
            at -= 1
        return code_at(text.text, at)

    def before(self, sentence: i64, reach: i64) -> vec[i64]:
        """The sentences before this one, nearest first, as far as the heading of its section."""
        found = vec[i64](capacity=reach)
        while len(found) < reach and self.neighbour(sentence, -1) != NONE:
            sentence -= 1
            found = append(found, sentence)
            if self.is_heading(sentence):
                break
        return found

    def sentence_at(self, token: i64) -> i64:
        return count_below(self.firsts, token + 1) - 1

    def text_at(self, sentence: i64) -> PreparedText:
        return self.texts[i64(self.text_of[sentence])]

    def sentence_text(self, sentence: i64) -> str:
        text, local = self.text_at(sentence), self.local_sentence(sentence)
        return text.text[i64(text.starts[local]) : i64(text.ends[local])]

    def char_length(self, first: i64, last: i64) -> i64:
        """The length of some sentences of one text."""
        text = self.text_at(first)
        return i64(text.ends[self.local_sentence(last)] - text.starts[self.local_sentence(first)])

    def local_sentence(self, sentence: i64) -> i64:
        return sentence - self.sentence_base[i64(self.text_of[sentence])]

    def token_offset(self, sentence: i64) -> i64:
        """The number of the first token of this sentence's text."""
        return self.token_base[i64(self.text_of[sentence])]

    def position_of(self, sentence: i64) -> i64:
        """About where the sentence starts in its document, for breaking ties."""
        if sentence >= self.citable:
            return 0
        start = i64(self.text_at(sentence).starts[self.local_sentence(sentence)])
        return min(start + i64(self._bases[i64(self.text_of[sentence])]), 1 << 38)

    def lead_of(self, sentence: i64) -> i64:
        lead = i64(self._leads[sentence])
        return i64(NONE) if lead == NO_LEAD else self.sentence_base[i64(self.text_of[sentence])] + lead

    def is_table_row(self, sentence: i64) -> bool:
        return self._records[sentence] != NONE

    def record_of(self, sentence: i64) -> i64:
        """Its record's number within its text; NONE for prose."""
        return i64(self._records[sentence])

    def title_of(self, text: i64) -> i64:
        """The sentence that is this text's title, or NONE."""
        title = self.titles[text]
        if title == NONE or self.texts[title].sentence_count() == 0:
            return NONE
        return self.sentence_base[title]

    def refers_back(self, sentence: i64) -> bool:
        """Whether the sentence's subject is a pronoun, and so stands in an earlier one."""
        first = i64(self.firsts[sentence])
        for token in range(first, min(first + 6, i64(self.firsts[sentence + 1]))):
            if self.traits[token] & traits.PRONOUN:
                return True
        return False

    def _read_as_the_answer_does(self, text: PreparedText, base: i64, slots: Slots) -> None:
        wraps = text.tokens.wraps
        for at in range(0, len(wraps), 2):
            # The answer's own spelling decides whether "third-\nparty" is one word or two.
            if slots.of(wraps[at + 1]) != ABSENT and wraps[at] + 1 < text.tokens.count():
                self._join(base + wraps[at], base + wraps[at] + 2, wraps[at + 1])
        if text.measures.has_scales():
            self._own_the_tokens()
            text.measures.rescale(slots.figures, self.terms, base)

    def _own_the_tokens(self) -> None:
        if not self._is_respelled:
            self.terms, self.traits, self._is_respelled = self.terms[:], self.traits[:], True

    def _respell(self, mend: Mend) -> None:
        number, start, end, term = mend
        starts, base = self.texts[number].tokens.starts, self.token_base[number]
        first, stop = count_below(starts, start), count_below(starts, end)
        if first < stop:
            self._join(base + first, base + stop, term)

    def _join(self, first: i64, end: i64, term: i64) -> None:
        """Read some tokens as one word."""
        self._own_the_tokens()
        self.terms[first] = term
        self.traits[first] &= traits.PLACEMENT | traits.CAPITAL
        for token in range(first + 1, end):
            self.terms[token] = REST_OF_WORD
            self.traits[token] = traits.FUNCTION | traits.ATTACHED

    def _assign_slots(self, slots: Slots) -> vec[i32]:
        """Returns the tokens that are searched for. Each is written down and then kept or not, to spare a branch."""
        terms, assigned, cells = self.terms, self.slots, slots.table.cells
        is_searched = extend(vec[i32]([0]), slots.searched)  # by slot + 1, so that NONE has a place
        hits = vec[i32]([0] * len(terms))
        count: i64 = 0
        for token in range(len(terms)):
            slot = value_in(cells, root_of(terms[token]))
            assigned[token] = i32(slot)
            hits[count] = i32(token)
            count += i64(is_searched[slot + 1])
        return hits[:count]

    def _count_by_slot(self, hits: vec[i32], slot_count: i64) -> vec[i64]:
        offsets, assigned = vec[i64]([0] * (slot_count + 1)), self.slots
        for token in hits:
            offsets[i64(assigned[i64(token)]) + 1] += 1
        for slot in range(1, len(offsets)):
            offsets[slot] += offsets[slot - 1]
        return offsets

    def _list_postings(self, hits: vec[i32]) -> vec[i64]:
        free, postings = self.offsets[:], vec[i64]([0] * len(hits))
        firsts, assigned = self.firsts, self.slots
        sentence: i64 = 0
        for token in hits:
            while firsts[sentence + 1] <= token:
                sentence += 1
            slot = i64(assigned[i64(token)])
            postings[free[slot]] = (sentence << 32) | i64(token)
            free[slot] += 1
        return postings
