"""Chooses the few source sentences that a model needs in order to judge a claim."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Final

from pincite.core.base.indexes import NONE
from pincite.core.judge.judgement import Judgement
from pincite.core.reading.wording import in_words
from pincite.core.search.claim import Claim
from pincite.core.search.index import SourceIndex
from pincite.core.search.prefilter import Scope

_PREMISE_CHARS: Final = 700
_MAX_TITLE_CHARS: Final = 160
_MAX_OCCURRENCES: Final = 2000  # looked at for one word
_MAX_RUNNERS_UP: Final = 3
_FEW_SENTENCES: Final = 10


def premise(judgement: Judgement) -> str:
    """The sentences in their sources' order, each source under its title."""
    return " ".join(_under_titles(judgement.survey.index, premise_sentences(judgement)))


def premise_sentences(judgement: Judgement) -> dict[int, str]:
    """As many as fit, the most needed first."""
    chosen: dict[int, str] = {}
    room = _PREMISE_CHARS
    for sentence in sentences_by_need(judgement):
        if sentence == NONE or sentence in chosen:
            continue
        text = worded(judgement.survey.index, sentence)
        if not chosen or len(text) <= room:
            chosen[sentence] = text
            room -= len(text)
    return chosen


def worded(index: SourceIndex, sentence: int) -> str:
    return " ".join(in_words(index.text_at(sentence), index.local_sentence(sentence)).split())


def sentences_by_need(judgement: Judgement) -> Iterator[int]:
    """The best passage, what adds the words that it lacks, their context, and then what else is close."""
    survey = judgement.survey
    claim, index = survey.claim, survey.index
    masks = _words_by_sentence(claim, index, survey.scope)
    passages = [*survey.ranked[:1], *filter(None, [judgement.counter_evidence])]
    needed = [at for match in passages for at in range(match.first_sentence, match.last_sentence + 1)]
    needed += survey.lookup.sentences if survey.lookup else []
    lacking = claim.all
    for sentence in needed:
        lacking &= ~masks.get(sentence, 0)
    while adding := [sentence for sentence, mask in masks.items() if mask & lacking]:
        best = max(
            adding, key=lambda at: (claim.weight_share(masks[at] & lacking), masks[at].bit_count(), -at)
        )
        needed.append(best)
        lacking &= ~masks[best]
    for sentence in needed:
        yield sentence
        yield index.lead_of(sentence)
        if index.refers_back(sentence):
            yield _neighbour(index, survey.scope, sentence, -1)
    others = sorted(set(masks) - set(needed), key=lambda at: (-claim.weight_share(masks[at]), at))
    yield from others[:_MAX_RUNNERS_UP]
    for sentence in needed[:1]:
        yield _neighbour(index, survey.scope, sentence, -1)
        yield _neighbour(index, survey.scope, sentence, 1)
    # A paraphrase may share no word with its source, so a short one is given whole.
    opening = list(islice(_sentences_in(survey.scope, index), _FEW_SENTENCES + 1))
    if len(opening) <= _FEW_SENTENCES or not needed:
        yield from opening


def _sentences_in(scope: Scope, index: SourceIndex) -> Iterator[int]:
    edges = list(scope.ranges)
    for first, end in zip(edges[::2], edges[1::2], strict=True):
        yield from range(first, min(end, index.citable))


def _words_by_sentence(claim: Claim, index: SourceIndex, scope: Scope) -> dict[int, int]:
    masks: dict[int, int] = defaultdict(int)
    for word in range(claim.word_count()):
        slot = int(claim.slots[claim.words[word]])
        first = index.offsets[slot]
        for at in range(first, min(index.offsets[slot + 1], first + _MAX_OCCURRENCES)):
            sentence = index.postings[at] >> 32
            if sentence < index.citable and scope.holds(sentence):
                masks[sentence] |= 1 << word
    return dict(masks)


def _neighbour(index: SourceIndex, scope: Scope, sentence: int, step: int) -> int:
    other = sentence + step
    is_beside = 0 <= other < index.citable and index.text_of[other] == index.text_of[sentence]
    return other if is_beside and scope.holds(other) else NONE


def _under_titles(index: SourceIndex, chosen: dict[int, str]) -> Iterator[str]:
    named = set()
    for sentence in sorted(chosen):
        title = index.title_of(int(index.text_of[sentence]))
        words = "" if title == NONE else " ".join(index.text_at(title).text.split())[:_MAX_TITLE_CHARS]
        if words and words not in named and "://" not in words:
            named.add(words)
            yield _closed(words)
        yield _closed(chosen[sentence])


def _closed(text: str) -> str:
    """A heading or a list item gets a stop, so that it does not run into the next sentence."""
    return text + "." if text[-1:].isalnum() else text
