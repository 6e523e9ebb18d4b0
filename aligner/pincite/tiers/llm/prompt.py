"""Puts one answer to the model as data. Where the sources fit, nothing in it depends on the earlier verdicts."""

import re
from collections.abc import Iterator, Sequence
from heapq import nsmallest
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, Final, NamedTuple

import msgspec

from pincite.tiers.case import Assertion, Case
from pincite.tiers.rulings import cited_by
from pincite_schemas import Turn

INSTRUCTIONS: Final = Path(__file__).with_name("instructions.txt").read_text(encoding="utf-8")

_MAX_PROMPTS: Final = 10  # for one answer
_ANSWER_SHARE: Final = 0.4  # of a prompt, at most
_CONVERSATION_SHARE: Final = 0.2  # of a prompt, when the sources need the rest
MAX_TITLE_CHARS: Final = 300
_MAX_WISHES: Final = 200  # sentences that one claim asks for, of sources that do not fit
_ENTRY_CHARS: Final = 30  # the JSON around a part or a turn
_MAX_GAP_CHARS: Final = 80  # more between two sentences is markup or hidden text
_BLANK: Final = re.compile(r"\s")


class Prompt(NamedTuple):
    """What the model is shown, by id."""

    data: str
    parts: dict[str, Assertion]
    lines: dict[str, int]  # sentences of the sources
    turns: dict[str, str]  # the user's and the system's
    is_whole: bool  # whether these are all the sources and all the conversation


def build_prompts(case: Case, chars: int) -> Iterator[Prompt]:
    """One, unless the answer is very long. A span that is too long for any prompt is left out."""
    for parts in _batches(case, int(_ANSWER_SHARE * chars))[:_MAX_PROMPTS]:
        answer: dict[str, Any] = {
            "answer": {name: _with_lead_in(case, part) for name, part in parts.items()},
            "cites": {name: cited for name, part in parts.items() if (cited := _cited(case, part))},
        }
        if start := next(iter(parts.values())).number:  # of a long answer, or one that is still being written
            so_far = case.layout.answer[: case.layout.spans[start - 1].end]
            answer = {"answer_so_far": so_far[-chars // 10 :], **answer}
        room = chars - len(_as_json({"sources": [], "conversation": [], **answer}))
        length = sum(len(source.text) for source in case.corpus.sources)
        turns, has_all_turns = _turns(case, max(int(_CONVERSATION_SHARE * chars), room - 2 * length))
        room -= len(_as_json(turns))
        sentences: Sequence[int] = range(case.index.citable)
        sources = _sources(case, sentences) if length <= room else None
        if sources is None or len(_as_json(sources)) > room:
            sentences = _most_needed(case, list(parts.values()), room)
            sources = _sources(case, sentences)
        yield Prompt(
            _as_json({"sources": sources, "conversation": turns, **answer}),
            parts,
            {f"s{sentence + 1}": sentence for sentence in sentences},
            {turn["id"]: turn["text"] for turn in turns if "id" in turn},
            has_all_turns and len(sentences) == case.index.citable,
        )


def line_of(case: Case, sentence: int) -> str:
    """A sentence as it is written, with the bullets, brackets and tags that stand beside it."""
    text, at = case.index.text_at(sentence), case.index.local_sentence(sentence)
    start, end = text.starts[at], text.ends[at]
    before = text.text[text.ends[at - 1] if at else 0 : start]
    after = text.text[end : text.starts[at + 1] if at + 1 < len(text.starts) else None]
    beside = (_parted(before)[1] if at else before, _parted(after)[0])
    before, after = (each if len(each) <= _MAX_GAP_CHARS else "" for each in beside)
    return f"{before}{text.text[start:end]}{after}".strip()


def _parted(gap: str) -> tuple[str, str]:
    """What closes the sentence before a gap, and what opens the next."""
    at = gap.index("\n") if "\n" in gap else len(_BLANK.split(gap)[0])
    return gap[:at], gap[at:]


def _batches(case: Case, room: int) -> list[dict[str, Assertion]]:
    """Every span is shown, so that no claim loses its heading, and the model says which ones claim nothing."""
    batches: list[dict[str, Assertion]] = [{}]
    used = 0
    for number, result in zip(case.wanted, case.spans, strict=True):
        part = Assertion(number, case.layout.spans[number], result)
        size = len(_as_json([_with_lead_in(case, part), _cited(case, part)])) + _ENTRY_CHARS
        if size <= room:
            if used + size > room:
                batches.append({})
                used = 0
            batches[-1][f"c{number + 1}"] = part
            used += size
    return [batch for batch in batches if any(part.result.finding for part in batch.values())]


def _with_lead_in(case: Case, part: Assertion) -> str:
    """With the line break or bullet before it, so that the parts add up to the answer."""
    start = case.layout.spans[part.number - 1].end if part.number else 0
    return case.layout.answer[start : part.span.end].lstrip(" ")


def _cited(case: Case, part: Assertion) -> list[int]:
    return sorted({case.corpus.indexes[at] for at in cited_by(case, part)})


def _turns(case: Case, room: int) -> tuple[list[dict[str, str]], bool]:
    """As much as fits, the newest first, and whether that is all."""
    turns = [*case.conversation, *([Turn("user", case.question)] if case.question else [])]
    shown: list[dict[str, str]] = []
    for number, turn in reversed(list(enumerate(turns, 1))):
        entry = {"role": turn.role} if turn.role == "assistant" else {"id": f"u{number}", "role": turn.role}
        excess = len(_as_json(entry | {"text": turn.text})) + 1 - room
        if text := turn.text[max(0, excess) :]:
            shown.append(entry | {"text": text})
        if excess > 0:
            return shown[::-1], False
        room = -excess
    return shown[::-1], True


def _sources(case: Case, sentences: Sequence[int]) -> list[dict[str, Any]]:
    """A sentence in the overlap of two chunks is shown in both."""
    wanted = set(sentences)
    return [
        _source(case, position, {f"s{at + 1}": line_of(case, at) for at in held})
        for position in range(len(case.corpus.sources))
        if (held := [at for at in case.sentences_of(position) if at in wanted])
    ]


def _source(case: Case, position: int, lines: dict[str, str]) -> dict[str, Any]:
    title = (case.corpus.sources[position].title or "")[:MAX_TITLE_CHARS]
    return {"number": case.corpus.indexes[position], "title": title, "lines": lines}


def _most_needed(case: Case, parts: list[Assertion], room: int) -> list[int]:
    """The claims take turns to choose the sentence that shares most with them."""
    holders: dict[int, list[int]] = {}
    for position in range(len(case.corpus.sources)):
        for held in case.sentences_of(position):
            holders.setdefault(held, []).append(position)
    chosen: set[int] = set()
    opened: set[int] = set()
    for sentence in chain.from_iterable(zip_longest(*(_by_need(case, part) for part in parts))):
        if room < _ENTRY_CHARS:
            break
        if sentence is not None and sentence in holders and sentence not in chosen:
            size = len(_as_json({f"s{sentence + 1}": line_of(case, sentence)})) * len(holders[sentence])
            size += sum(len(_as_json(_source(case, at, {}))) for at in holders[sentence] if at not in opened)
            if size <= room:
                room -= size
                chosen.add(sentence)
                opened.update(holders[sentence])
    return sorted(chosen)


def _by_need(case: Case, part: Assertion) -> Iterator[int | None]:
    """Each comes with its lead-in or header, and its neighbours, which may hold its subject or an exception."""
    shared = case.shared_words(part)
    ranked = nsmallest(_MAX_WISHES, shared, key=lambda sentence: (-sum(shared[sentence].values()), sentence))
    for sentence in chain((citation.candidate_index for citation in part.result.citations), ranked):
        yield from (sentence, case.lead_of(sentence), sentence + 1, sentence - 1)


def _as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()
