"""Archived answers as the API gives them."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Final

import msgspec
from sqlalchemy import Connection

from pincite.rendering.fragment import article
from pincite.rendering.layout import ShownAnswer
from pincite.rendering.page import html_page_end, html_page_start
from pincite.rendering.prose import plain_words
from pincite_schemas import ReviewEvent, encode
from pincite_streams.archive.facts import Key
from pincite_streams.archive.reading import AnswerQuery, answer_of, page_of, versions_at
from pincite_streams.archive.summaries import AnswerLine, Trait
from pincite_streams.archive.versions import Version, current, moment

_MAX_FLAGGED_ANSWERS: Final = 50
_MAX_FLAGGED_BYTES: Final = 4 * 1024 * 1024
_GAPS_FROM: Final = 5_000
_GAPS_SHOWN: Final = 20
_MARK_WORDS: Final = {"supported": "right", "unsupported": "wrong"}
_MARKER: Final = re.compile(r" ?\[[\d, -]+\]")
_WORD: Final = re.compile(r"\w+")

JsonObject = dict[str, object]


def as_record(db: Connection, version: Version, versions: list[Version]) -> JsonObject:
    *others, citation = version.verdicts
    record = {"answer": answer_of(db, version), "citation": citation, "reviews": version.marks}
    optional = {"audited": version.audit, "other_citations": others}
    return record | {name: value for name, value in optional.items() if value} | history(version, versions)


def history(version: Version, versions: list[Version]) -> JsonObject:
    cited = [{"version": each.name, "time": moment(each.stored_ms)} for each in versions if each.verdicts]
    return {"version": version.name, "versions": cited}


def as_article(db: Connection, version: Version) -> str:
    layout, time = _laid_out(db, version), moment(version.time_ms)
    return str(article(layout, feedback=True, received_at=time, audited=version.audit))


def as_saved_page(db: Connection, version: Version) -> str:
    notes = {place: list(map(_told, marks)) for place, marks in version.marks_by_claim().items()}
    layout, time = _laid_out(db, version), moment(version.time_ms)
    shown = article(layout, received_at=time, audited=version.audit, notes=notes)
    return html_page_start() + str(shown) + html_page_end()


def flagged_answers(db: Connection, apps: list[int] | None) -> list[JsonObject]:
    answers: list[JsonObject] = []
    room = _MAX_FLAGGED_BYTES
    for line in page_of(db, AnswerQuery(apps, Trait.FLAGGED), _MAX_FLAGGED_ANSWERS).answers:
        version = current(versions_at(db, Key.of(line.answer_id, line.app), whole=False))
        if version and (size := len(encode(cited := version.verdicts[-1]))) <= room:
            room -= size
            about = {"answer_id": line.answer_id, "app": line.app, "summary": cited.summary}
            html, issues = as_article(db, version), cited.verification.issues
            answers.append(about | {"issues": issues, "html": html, "reviews": version.marks})
    return answers


def gaps(db: Connection, apps: list[int] | None) -> JsonObject:
    """The commonest unanswered questions and claims that were not found, in the latest answers that have any."""
    unanswered, lacking = (
        page_of(db, AnswerQuery(apps, trait), _GAPS_FROM).answers
        for trait in (Trait.UNANSWERED, Trait.NOT_FOUND)
    )
    return {
        "among": _GAPS_FROM,
        "questions": _commonest((line.question or line.worst_claim, line) for line in unanswered),
        "claims": _commonest((claim, line) for line in lacking for claim in dict.fromkeys(line.not_found)),
    }


def as_row(line: AnswerLine) -> AnswerLine:
    return msgspec.structs.replace(line, worst_claim=plain_words(line.worst_claim))


def _commonest(texts: Iterable[tuple[str, AnswerLine]]) -> list[JsonObject]:
    """Texts are alike whatever their letter case, punctuation and markers. Each names its latest answer."""
    counts, latest = Counter[str](), dict[str, tuple[str, AnswerLine]]()
    for text, line in texts:
        text = _MARKER.sub("", text)
        words = " ".join(_WORD.findall(text.casefold()))
        counts[words] += 1
        latest.setdefault(words, (text, line))
    found = ((count, *latest[words]) for words, count in counts.most_common(_GAPS_SHOWN))
    return [
        {"text": plain_words(text), "count": count, "answer_id": line.answer_id, "app": line.app}
        for count, text, line in found
    ]


def _laid_out(db: Connection, version: Version) -> ShownAnswer:
    # A citation event that another program wrote may name an answer that it does not fit.
    with suppress(ValueError):
        return ShownAnswer(answer_of(db, version), version.verdicts[-1])
    return ShownAnswer(None, version.verdicts[-1])


def _told(mark: ReviewEvent) -> str:
    who = mark.user_id or "A reviewer"
    said = f"{who} marked this {_MARK_WORDS[mark.status]} on {mark.timestamp:%Y-%m-%d}"
    return f"{said}: {mark.comment}" if mark.comment else f"{said}."
