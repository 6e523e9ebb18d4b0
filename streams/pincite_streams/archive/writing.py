"""Adds facts to the archive, and takes answers out. Each function needs a `Database.writing` transaction."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import count
from typing import Final

import msgspec
import sqlalchemy as sql
from sqlalchemy import Connection

from pincite_schemas import AnswerEvent, CitationEvent, ReviewEvent
from pincite_streams.archive.database import big_number, put, where_in
from pincite_streams.archive.facts import Fact, Key, compress, pack, text_digests, unpack
from pincite_streams.archive.rows import StoredAnswer, find, load_facts
from pincite_streams.archive.summaries import Trait, lasting_traits, line_of, words_of
from pincite_streams.archive.tables import ANSWERS, APPS, FACTS, TEXTS, WORDS
from pincite_streams.archive.versions import current, version_for, versions_of

_EXPIRED_AT_ONCE: Final = 200

_REPLACE_ANSWER: Final = "(id) DO UPDATE SET " + ", ".join(
    f"{name} = excluded.{name}" for name in ("traits", "facts", "sent_ms", "time_ms", "line")
)

log = logging.getLogger(__name__)


def add(db: Connection, facts: Sequence[Fact]) -> None:
    """A repeat adds nothing, and neither does a fact about an erased answer."""
    keys = [Key.of(fact.event.answer_id, fact.event.app) for fact in facts]
    unsure = {key.name for key, fact in zip(keys, facts, strict=True) if _may_lack_its_app(fact)}
    wanted, namesakes = set(keys), defaultdict(list)
    known = {
        each.key: each
        for each in find(db, {key.name for key in keys})
        if each.key in wanted or each.key.name in unsure
    }
    load_facts(db, known.values())
    for answer in known.values():
        namesakes[answer.key.name].append(answer)

    ids, changed, added = _new_ids(db), {}, []
    for key, fact in zip(keys, facts, strict=True):
        home = _home_of(fact, key, namesakes[key.name]) if _may_lack_its_app(fact) else key
        answer = known.get(home) or known.setdefault(home, StoredAnswer(next(ids), home))
        if not answer.is_erased and fact.digest not in answer.digests:
            answer.digests.add(fact.digest)
            answer.facts.append(fact)
            changed[answer.id] = answer
            added.append((fact, (answer.id, fact.digest, len(answer.digests), fact.kind, fact.stored_ms)))
    put(db, FACTS, [(*row, pack(fact)) for fact, row in added])
    _keep_texts(db, [fact for fact, _ in added])
    _summarise(db, changed.values())


def erase(db: Connection, keys: Iterable[Key]) -> None:
    """Also ahead of their arrival."""
    wanted, ids = set(keys), _new_ids(db)
    known = {each.key: each.id for each in find(db, {key.name for key in wanted}) if each.key in wanted}
    _delete(db, list(known.values()))
    put(db, ANSWERS, [(next(ids), *key, Trait.ERASED.value, 0, None, None, None) for key in wanted])


def expire(db: Connection, before_ms: int, *, reviewed_too: bool) -> int:
    """Delete some of the answers that were last sent before then, and say how many."""
    query = sql.select(ANSWERS.c.id).where(ANSWERS.c.sent_ms < big_number(before_ms))
    if not reviewed_too:
        query = query.where(ANSWERS.c.traits.bitwise_and(Trait.KEPT.value) == 0)
    ids = list(db.scalars(query.order_by(ANSWERS.c.sent_ms).limit(_EXPIRED_AT_ONCE)))
    _delete(db, ids)
    return len(ids)


def _new_ids(db: Connection) -> "count[int]":
    return count((db.scalar(sql.select(sql.func.max(ANSWERS.c.id))) or 0) + 1)


def _may_lack_its_app(fact: Fact) -> bool:
    """Reviews need not name it, and the citation events of the first release did not."""
    event = fact.event
    is_old = isinstance(event, CitationEvent) and event.provenance is None
    return not event.app and (is_old or isinstance(event, ReviewEvent))


def _home_of(fact: Fact, own: Key, namesakes: list[StoredAnswer]) -> Key:
    """The answer without an app if the fact fits that, or else the only one that it fits."""
    fitting = [each.key for each in namesakes if version_for(versions_of(each.facts), fact)]
    erased = [each.key for each in namesakes if each.is_erased]
    if own in fitting:
        return own
    # A review that names no version fits an erased answer as well as any other.
    if erased and (not fitting or (isinstance(fact.event, ReviewEvent) and not fact.event.answer_version)):
        return erased[0]
    if len(fitting) > 1:
        log.warning("a %s names no app, and several apps have its answer_id; it is given to none", fact.kind)
    return fitting[0] if len(fitting) == 1 else own


def _keep_texts(db: Connection, facts: list[Fact]) -> None:
    uses, bodies = _text_uses(facts), {name: body for fact in facts for name, body in fact.texts.items()}
    kept = {name for (name,) in where_in(db, sql.select(TEXTS.c.digest), TEXTS.c.digest, uses)}
    _count_uses(db, uses, {name: compress(body) for name, body in bodies.items() if name not in kept})


def _text_uses(facts: Iterable[Fact]) -> Counter[bytes]:
    answers = (fact.event for fact in facts if isinstance(fact.event, AnswerEvent))
    return Counter(name for answer in answers for name in text_digests(answer))


def _count_uses(db: Connection, uses: Mapping[bytes, int], bodies: Mapping[bytes, bytes]) -> None:
    rows = [(name, uses[name], bodies.get(name)) for name in sorted(uses)]
    put(db, TEXTS, rows, f"(digest) DO UPDATE SET uses = {TEXTS.name}.uses + excluded.uses")


def _summarise(db: Connection, answers: Collection[StoredAnswer]) -> None:
    rows, words, apps = [], [], {}
    for answer in answers:
        facts, versions = answer.facts, versions_of(answer.facts)
        sent = [fact for fact in facts if fact.kind == "answer"] or facts
        traits = lasting_traits(facts, versions)
        if len(facts) < len(answer.digests):  # What is marked may be older than what was loaded.
            traits |= answer.traits & (Trait.KEPT | Trait.AUDITED).value
        listed: tuple[int, bytes] | tuple[None, None] = None, None
        if shown := current(versions):
            line = line_of(shown)
            traits |= line.traits()
            listed = shown.time_ms, msgspec.json.encode(line)
            words.append((answer.id, words_of(shown)))
            apps[answer.key.app] = (line.app or "").encode()
        sent_ms = max(fact.stored_ms for fact in sent)
        rows.append((answer.id, *answer.key, traits, len(answer.digests), sent_ms, *listed))
    put(db, ANSWERS, rows, _REPLACE_ANSWER)
    db.execute(WORDS.delete().where(WORDS.c.rowid.in_([answer.id for answer in answers if answer.line])))
    put(db, WORDS, sorted(words))
    put(db, APPS, list(apps.items()), "DO NOTHING")


def _delete(db: Connection, ids: list[int]) -> None:
    query = sql.select(*FACTS.c["kind", "digest", "stored_ms", "body"]).where(FACTS.c.kind == "answer")
    uses = _text_uses(unpack(*row) for row in where_in(db, query, FACTS.c.answer, ids))
    _count_uses(db, {name: -number for name, number in uses.items()}, {})
    if uses:
        unused = (TEXTS.c.digest == sql.bindparam("name")) & (TEXTS.c.uses <= 0)
        db.execute(TEXTS.delete().where(unused), [{"name": name} for name in uses])
    for table, column in ((FACTS, "answer"), (WORDS, "rowid"), (ANSWERS, "id")):
        db.execute(table.delete().where(table.c[column].in_(ids)))
