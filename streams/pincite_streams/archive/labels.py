"""Turns reviews and the audit's findings into labelled answers."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Final

import msgspec
from msgspec import Struct
from sqlalchemy import Connection

from pincite.api.flags import claims_of
from pincite_schemas import CitationEvent, ReviewEvent
from pincite_streams.archive.facts import Key
from pincite_streams.archive.reading import answer_of, each_answer, versions_at
from pincite_streams.archive.summaries import Trait
from pincite_streams.archive.tables import ANSWERS
from pincite_streams.archive.versions import Version, version_for, versions_of

_MARK_FIELDS: Final = ("char_start", "char_end", "status", "user_id", "comment")

JsonObject = dict[str, Any]


class _Exported(Struct):
    answer_id: str
    answer: str
    labels: list[JsonObject]
    app: str | None = None


def labelled_answers(
    db: Connection, warn: Callable[[str], None], *, random_only: bool, from_audit: bool
) -> Iterator[JsonObject]:
    """A line for each text that has labels. The audit's answers are a random sample."""
    wanted = Trait.HAS_REVIEWS | Trait.AUDITED if from_audit else Trait.HAS_REVIEWS
    for facts in each_answer(db, ANSWERS.c.traits.bitwise_and(wanted.value) != 0):
        versions = versions_of(facts)
        answered = [version for version in versions if version.answer]
        if left_out := sum(fact.kind == "review" and not version_for(answered, fact) for fact in facts):
            warn(
                f"the answer {facts[0].event.answer_id} has expired, was never read, is not one app's alone, "
                f"or is shorter than a review's range; reviews left out: {left_out}"
            )
        for version in _distinct(versions, from_audit):
            by_model = list(_audit_labels(version.audit)) if from_audit and version.audit else []
            if random_only and not by_model and not any(mark.sampled for mark in version.marks):
                continue
            labels = _mark_labels(version)
            labels += [each for each in by_model if not any(_overlap(each, label) for label in labels)]
            if labels and (answer := answer_of(db, version)):
                labels.sort(key=lambda label: (label["char_start"], label["char_end"]))
                yield msgspec.to_builtins(answer) | {"labels": labels}


def count_lost(db: Connection, earlier: Iterable[bytes]) -> int:
    """How many lines of a file hold something that the archive never had, or no longer has."""
    lines = (line.removeprefix(b"\xef\xbb\xbf").strip() for line in earlier)
    return sum(not _is_known(db, line) for line in lines if line)


def _is_known(db: Connection, line: bytes) -> bool:
    """A label that has been withdrawn or overruled since is known too."""
    try:
        old = msgspec.json.decode(line, type=_Exported, strict=False)
    except (ValueError, RecursionError):
        return False
    known: list[JsonObject] = []
    for version in versions_at(db, Key.of(old.answer_id, old.app)):
        if version.answer and version.answer.answer == old.answer:
            known += map(_mark_label, version.reviews)
            known += (label for audit in version.audits for label in _audit_labels(audit))
    return bool(known) and all(any(label.items() <= each.items() for each in known) for label in old.labels)


def _distinct(versions: list[Version], from_audit: bool) -> Iterator[Version]:
    """Of versions that read alike, the latest, or the latest that was audited."""
    kept: list[Version] = []
    labelled = [each for each in reversed(versions) if each.reviews or (from_audit and each.audits)]
    for version in sorted(labelled, key=lambda each: not each.audits):
        if not any(map(version.reads_like, kept)):
            kept.append(version)
    return (version for version in versions if version in kept)


def _mark_labels(version: Version) -> list[JsonObject]:
    """Where reviewers differ, the later mark stands."""
    latest = {(mark.char_start, mark.char_end): mark for mark in version.marks}
    return list(map(_mark_label, latest.values()))


def _mark_label(mark: ReviewEvent) -> JsonObject:
    return {name: value for name in _MARK_FIELDS if (value := getattr(mark, name)) is not None}


def _audit_labels(audit: CitationEvent) -> Iterator[JsonObject]:
    for claim in claims_of(audit):
        # Where the opinion failed, the finding is the core's, and a reader must not learn from that.
        has_failed = any(each.code == "second_opinion_failed" for each in claim.reasons)
        if claim.finding != "undecided" and not has_failed:
            yield {
                "char_start": claim.answer_span.char_start,
                "char_end": claim.answer_span.char_end,
                "status": "supported" if claim.finding == "backed" else "unsupported",
                "finding": claim.finding,
                "labelled_by": "model",
            }


def _overlap(one: JsonObject, other: JsonObject) -> bool:
    return bool(one["char_start"] < other["char_end"] and other["char_start"] < one["char_end"])
