"""What a test needs beyond Python."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def require(present, what):
    """Skip where `what` is missing; CI installs everything, so there it is a failure."""
    if present:
        return present
    if os.environ.get("CI"):
        pytest.fail(f"needs {what}, which CI must install")
    pytest.skip(f"needs {what}")


def shared_file(name):
    """A file of the evaluation data, which lies beside the checkout and is no part of it."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"needs the evaluation data at ../shared/{name}")
    return path
