"""The optional tiers. Each loads its library only when it is switched on."""

from importlib import import_module
from typing import Any


def import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(f'{extra}: needs {module}; install pincite with its "{extra}" extra') from error
