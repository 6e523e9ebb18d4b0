"""Runs the `pincite` command as a user would."""

import os
import subprocess
import sys
import time

import psutil

from pincite_streams.system.processes import reserve_port, start_child, stop_child

__all__ = [
    "PINCITE",
    "Process",
    "clean_environment",
    "has_ended",
    "kafka_flags",
    "reserve_port",
    "run_pincite",
    "wait_until",
]

PINCITE = [sys.executable, "-m", "pincite_streams"]


def clean_environment(extra=None):
    """Our environment without the developer's own settings."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PINCITE_")}
    cache = {name: os.environ[name] for name in ["PINCITE_CACHE_DIR"] if name in os.environ}
    return {**kept, **cache, **{name: str(value) for name, value in (extra or {}).items()}}


def kafka_flags(kafka):
    return [
        "--broker",
        kafka.broker,
        "--topic-prefix",
        kafka.topic_prefix,
        "--partitions",
        str(kafka.partitions),
    ]


def run_pincite(*arguments, input=None, env=None, cwd=None, timeout=180):
    """Run to the end. Output is text, unless `input` is bytes."""
    return subprocess.run(
        [*PINCITE, *map(str, arguments)],
        input="" if input is None else input,
        capture_output=True,
        encoding=None if isinstance(input, bytes) else "utf-8",
        env=clean_environment(env),
        cwd=cwd,
        timeout=timeout,
    )


def wait_until(condition, what, timeout=120, interval=0.1):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {timeout} s for {what}"
        time.sleep(interval)
    return value


def has_ended(process):
    """For a `psutil.Process`, which nobody may have reaped yet."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Process:
    """A running `pincite` command, with both its output streams in `log`."""

    def __init__(self, arguments, log, env=None):
        self.log = log
        self._child = start_child([*PINCITE, *map(str, arguments)], log, clean_environment(env))
        self.pid = self._child.pid
        self.poll = self._child.poll
        self.send_signal = self._child.send_signal

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    def wait_for_output(self, text, timeout=120):
        def seen():
            ended = self.poll() is not None
            found = text in self.output
            assert found or not ended, f"ended with {self.poll()} before {text!r}:\n{self.output}"
            return found

        wait_until(seen, f"{text!r} in {self.log}", timeout)

    def wait(self, timeout=120):
        return self._child.wait(timeout)

    def stop(self, timeout=60):
        """SIGTERM, then the exit status."""
        return stop_child(self._child, timeout)

    def kill(self):
        self._child.kill()
        return self._child.wait()
