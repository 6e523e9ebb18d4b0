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
# Only a shorter premise is filled up: more context costs time, and misleads as often as it helps.
_NEARBY_CHARS: Final = 300
_MAX_TITLE_CHARS: Final = 160
_MAX_OCCURRENCES: Final = 2000  # looked at for one word
_MAX_RUNNERS_UP: Final = 3
_FEW_SENTENCES: Final = 10


def premise(judgement: Judgement, words: int | None = None) -> str:
    """For the claim or some of its words: the sentences in their sources' order, each source under its title."""
    return " ".join(_under_titles(judgement.survey.index, premise_sentences(judgement, words)))


def premise_sentences(judgement: Judgement, words: int | None = None) -> dict[int, str]:
    """As many as fit, the most needed first, and no text twice."""
    chosen: dict[int, str] = {}
    used = 0
    needed, nearby = _candidates(judgement, words)
    for sentences, limit in ((needed, _PREMISE_CHARS), (nearby, _NEARBY_CHARS)):
        for sentence in sentences:
            text = worded(judgement.survey.index, sentence)
            if not chosen or (used + len(text) <= limit and text not in chosen.values()):
                chosen[sentence] = text
                used += len(text)
    return chosen


def worded(index: SourceIndex, sentence: int) -> str:
    return " ".join(in_words(index.text_at(sentence), index.local_sentence(sentence)).split())


def sentences_by_need(judgement: Judgement) -> list[int]:
    needed, nearby = _candidates(judgement, None)
    return needed + nearby


def _candidates(judgement: Judgement, words: int | None) -> tuple[list[int], list[int]]:
    """The sentences that hold the words, each with what it leans on; and what else is close."""
    survey = judgement.survey
    claim, index, scope = survey.claim, survey.index, survey.scope
    masks = _words_by_sentence(claim, index, scope)
    covering = _covering(judgement, masks, words)
    needed = []
    for sentence in covering:
        needed += [sentence, index.lead_of(sentence)]
        if index.refers_back(sentence):
            needed.append(_neighbour(index, scope, sentence, -1))
    nearby = sorted(set(masks) - set(covering), key=lambda at: (-claim.weight_share(masks[at]), at))
    del nearby[_MAX_RUNNERS_UP:]
    nearby += [_neighbour(index, scope, sentence, step) for sentence in covering[:1] for step in (-1, 1)]
    # A paraphrase may share no word with its source, so that source's opening is all there is to go by.
    opening = list(islice(_sentences_in(scope, index), _FEW_SENTENCES + 1))
    if not covering:
        needed = opening
    elif len(opening) <= _FEW_SENTENCES:
        nearby += opening
    return [at for at in needed if at != NONE], [at for at in nearby if at != NONE]


def _covering(judgement: Judgement, masks: dict[int, int], words: int | None) -> list[int]:
    """The core's passages, and then whichever sentence adds most of the words that are still lacking."""
    survey, claim = judgement.survey, judgement.survey.claim
    passages = [*survey.ranked[:1], *filter(None, [judgement.counter_evidence])]
    covering = [at for match in passages for at in range(match.first_sentence, match.last_sentence + 1)]
    covering += survey.lookup.sentences if survey.lookup else []
    if words is not None:
        covering = [at for at in covering if masks.get(at, 0) & words]
    lacking = claim.all if words is None else words
    for sentence in covering:
        lacking &= ~masks.get(sentence, 0)
    while adding := [sentence for sentence, mask in masks.items() if mask & lacking]:
        best = max(
            adding, key=lambda at: (claim.weight_share(masks[at] & lacking), masks[at].bit_count(), -at)
        )
        covering.append(best)
        lacking &= ~masks[best]
    return covering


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
