"""Exact counting on a real RocksDB, with the changelog as a list."""

import random
from collections import Counter
from itertools import count

import msgspec
import pytest
from rocksdict import Options, Rdict

from pincite_streams.analytics import formats
from pincite_streams.analytics.formats import Count, CountBatch, StateError, fingerprint
from pincite_streams.analytics.tally import Tally


@pytest.fixture
def new_db(tmp_path):
    numbers = count()
    return lambda: Rdict(str(tmp_path / str(next(numbers))), Options(raw_mode=True))


@pytest.fixture
def tally(new_db):
    return Tally(new_db())


def retrieved(*pairs):
    return CountBatch(
        counts=[
            Count(document, "retrieved", fingerprint("retrieved", answer, document))
            for answer, document in pairs
        ]
    )


def test_a_repeat_counts_once_within_a_batch_and_across_batches(tally):
    first = tally.apply(retrieved(("a1", "lease"), ("a1", "lease"), ("a2", "lease")), 0, now=0)
    second = tally.apply(retrieved(("a2", "lease"), ("a2", "memo")), 1, now=0)

    assert (tally.document("lease").retrieved, tally.document("memo").retrieved) == (2, 1)
    assert (first.repeats, second.repeats) == (1, 1)
    assert list(second.documents) == ["memo"]


def test_a_replay_adds_nothing_but_writes_its_rows_again(tally):
    batch = retrieved(("a1", "lease"))

    first = tally.apply(batch, 7, now=0)

    assert tally.apply(batch, 7, now=0) == first
    assert tally.document("lease").retrieved == 1


def test_republishing_changes_no_figure_and_invents_no_document(tally):
    tally.apply(retrieved(("a1", "lease")), 0, now=0)

    applied = tally.apply(CountBatch(republish=["lease", "unknown"]), 1, now=0)

    assert {name: row.retrieved for name, row in applied.documents.items()} == {"lease": 1}


def test_a_former_owners_late_row_does_not_undo_later_counts(tally, new_db):
    early = tally.apply(retrieved(("a1", "lease")), 0, now=0).changes
    late = tally.apply(retrieved(("a2", "lease")), 1, now=0).changes
    successor = Tally(new_db())

    successor.restore(early + late + early)

    assert successor.document("lease").retrieved == 2


def test_expiry_forgets_old_fingerprints_here_and_wherever_the_changelog_is_read(new_db):
    db, copy = new_db(), new_db()
    tally = Tally(db)
    changelog = tally.apply(retrieved(("old", "lease")), 0, now=100).changes
    changelog += tally.apply(retrieved(("new", "lease")), 1, now=200).changes

    deletions = tally.expired(before=150, limit=10)
    tally.restore(deletions)
    Tally(copy).restore(changelog + deletions)

    assert deletions == [(formats.seen_key(0), None)]
    assert dict(db.items()) == dict(copy.items())
    assert tally.apply(retrieved(("old", "lease"), ("new", "lease")), 2, now=300).repeats == 1

    tally.restore(tally.expired(before=400, limit=10))
    assert list(db.keys()) == [formats.document_key("lease")]


def test_rows_of_a_later_format_stop_the_restore(tally):
    with pytest.raises(StateError, match="upgrade"):
        tally.restore([(b"v2/document/lease", b"{}")])


def test_a_batch_of_a_later_format_is_not_taken_for_rubbish():
    with pytest.raises(StateError, match="upgrade"):
        formats.decode_batch(b'{"version": 3, "counts": "in some new shape"}')
    with pytest.raises(msgspec.DecodeError):
        formats.decode_batch(b'{"version": 1, "counts": "in some new shape"}')


@pytest.mark.parametrize("seed", range(12))
def test_counts_are_exact_whatever_part_of_the_changelog_survives_a_crash(seed, new_db):
    rng = random.Random(seed)
    topic = [[(f"a{rng.randrange(60)}", f"d{rng.randrange(5)}") for _ in range(6)] for _ in range(40)]
    tallies = [Tally(new_db()), Tally(new_db())]
    changelog, committed = [], 0

    while committed < len(topic):
        if rng.random() < 0.2:
            tallies[0] = Tally(new_db())
        owner = rng.choice(tallies)
        owner.restore(changelog)
        confirmed = committed + rng.randrange(4)
        for offset in range(committed, min(confirmed + rng.randrange(4), len(topic))):
            changes = owner.apply(retrieved(*topic[offset]), offset, now=0).changes
            changelog += [change for change in changes if offset < confirmed or rng.random() < 0.5]
        committed = confirmed

    rebuilt = Tally(new_db())
    rebuilt.restore(dict(changelog).items())  # Compacted: only each key's last record.
    expected = Counter(document for _, document in {pair for batch in topic for pair in batch})
    assert {document: rebuilt.document(document).retrieved for document in expected} == expected
