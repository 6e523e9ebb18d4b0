"""Removes each override of Faust in turn, and checks that its test then fails.

Run it after upgrading Faust or aiokafka: `python -m tests.faults.overrides`.
"""

import ast
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from pincite_streams.runtime import consumer_thread, faust_overrides
from tests.support.requirements import ROOT

_ANY_DELIVERY = "test_every_compression_is_read"
_TRANSACTIONS = "test_aborted_records_are_skipped_and_commits_pass_every_transaction_marker"
GUARDS = {
    "ConsumerThread._create_worker_consumer": _TRANSACTIONS,
    "ConsumerThread.call_thread": "test_waiting_calls_do_not_block_the_consumer_thread",
    "Consumer._new_consumer_thread": _ANY_DELIVERY,
    "Consumer.on_partitions_revoked": "test_a_fetch_that_a_rebalance_overtakes_is_dropped",
    "Consumer.on_partitions_assigned": "test_nothing_is_fetched_until_faust_has_emptied_its_queues",
    "Consumer.perform_seek": "test_nothing_is_fetched_until_faust_has_emptied_its_queues",
    "Consumer.resume_flow": "test_a_late_recovery_cannot_restart_the_flow_of_revoked_partitions",
    "Consumer.commit": _TRANSACTIONS,
    "Consumer.verify_all_partitions_active": "test_faust_s_stall_warnings_are_off",
    "Consumer._drain_messages": "test_memory_is_bounded_in_bytes_under_a_backlog_of_large_events",
    "Producer._new_producer": "test_an_event_at_the_size_limit_is_cited_and_one_byte_more_is_refused_by_name",
    "Table.apply_changelog_batch": "test_a_row_that_cannot_be_restored_ends_the_service",
    "Table._changelog_topic_name": "test_a_row_that_cannot_be_restored_ends_the_service",
    "App._new_transport": _ANY_DELIVERY,
    "App._create_directories": "test_a_worker_makes_its_topics_writes_no_file_and_exports_metrics",
    "App.on_init_dependencies": "test_faust_s_monitor_sees_no_record",
}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_TESTS_FAILED = 1


def overridden_methods():
    """The file and the lines of each method that replaces one of Faust's."""
    found = {}
    for module in (consumer_thread, faust_overrides):
        source = Path(module.__file__)
        for kind in ast.parse(source.read_text()).body:
            members = kind.body if isinstance(kind, ast.ClassDef) else ()
            for method in (member for member in members if isinstance(member, _FUNCTIONS)):
                if method.name != "__init__" and hasattr(getattr(module, kind.name).__base__, method.name):
                    found[f"{kind.name}.{method.name}"] = source, slice(method.lineno - 1, method.end_lineno)
    return found


def fails_without(file, lines, test):
    with tempfile.TemporaryDirectory() as scratch:
        package = shutil.copytree(file.parents[1], Path(scratch, "pincite_streams"))
        source = file.read_text().splitlines(keepends=True)
        del source[lines]
        (package / "runtime" / file.name).write_text("".join(source))
        command = [
            sys.executable,
            "-m",
            "pytest",
            "tests/streams/runtime",
            "tests/streams/worker",
            "-k",
            test,
            "--timeout",
            "60",
        ]
        done = subprocess.run(
            command, cwd=ROOT, env={**os.environ, "PYTHONPATH": scratch}, capture_output=True
        )
        return done.returncode == _TESTS_FAILED


def main():
    unguarded = 0
    for name, (file, lines) in overridden_methods().items():
        fails = fails_without(file, lines, GUARDS[name])
        unguarded += not fails
        print(f"without {name:42} {GUARDS[name]} {'fails' if fails else 'STILL PASSES'}", flush=True)
    return bool(unguarded)


if __name__ == "__main__":
    sys.exit(main())
