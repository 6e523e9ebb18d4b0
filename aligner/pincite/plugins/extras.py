"""Imports the library of an extra, or says how to install it."""

from importlib import import_module
from typing import Any


def import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f'{extra}: cannot import {module} ({underlying_cause(error)}); install pincite with its "{extra}" '
            f'extra, in a clone with: pip install ".[{extra}]"'
        ) from error


def underlying_cause(error: BaseException) -> str:
    """The model libraries wrap a failure in messages that do not say what went wrong."""
    while error.__cause__ is not None:
        error = error.__cause__
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line}"
