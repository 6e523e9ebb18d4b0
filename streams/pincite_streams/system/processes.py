"""Child processes that end when asked, and never outlive us."""

import ctypes
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from pincite_streams.errors import StreamsError

LOOPBACK = "127.0.0.1"

_PR_SET_PDEATHSIG = 1


def reserve_port() -> int:
    """An unused loopback port for a child to listen on. Linux keeps it from others until we end."""
    with socket.socket() as holder:
        holder.bind((LOOPBACK, 0))
        port: int = holder.getsockname()[1]
        if sys.platform == "linux":
            # A child takes seconds to start, and a port that we let go may be handed out meanwhile. While
            # this socket stays bound it is not, yet a server that names it can listen. macOS refuses that.
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            holder.detach()
        return port


def check_port(port: int) -> None:
    """Raise `StreamsError` unless we could listen on this loopback port."""
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError as error:
        problem = "needs privileges" if isinstance(error, PermissionError) else "is in use"
        raise StreamsError(f"port {port} {problem}; choose another with --port") from None


def start_child(
    command: Sequence[str | Path], log: Path, variables: Mapping[str, str] | None = None
) -> subprocess.Popen[bytes]:
    """Start a program with its output in `log`."""
    with log.open("wb") as output:
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            env=variables,
            preexec_fn=_follow_parent(),
        )


def stop_child(child: subprocess.Popen[bytes], grace_seconds: float) -> int:
    """Ask the child to end, kill it after the grace or on a second interrupt, and return its status."""
    try:
        child.terminate()
        child.wait(grace_seconds)
    except subprocess.TimeoutExpired:
        pass
    finally:
        child.kill()
    return child.wait()


def interrupt_on_termination() -> None:
    """Make SIGTERM and SIGHUP act as Ctrl-C does, so that every way of ending cleans up alike."""

    def interrupt(*_: object) -> None:
        signal.raise_signal(signal.SIGINT)

    # A shell starts background jobs with SIGINT ignored, and they must be stoppable too.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, interrupt)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, interrupt)


def die_with_parent() -> None:
    """For a process that may be too busy to notice its parent's end."""
    if follow := _follow_parent():
        follow()


def _follow_parent() -> Callable[[], object] | None:
    """On Linux, has the kernel kill the child when we are killed outright."""
    # The kernel watches the thread that started the child, so only the main thread may ask.
    if sys.platform != "linux" or threading.current_thread() is not threading.main_thread():
        return None
    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
