"""Runs the core from its source, which a fuzzer can instrument, although a compiled copy lies beside it."""

import sys
from importlib.machinery import FileFinder, SourceFileLoader
from importlib.util import find_spec
from pathlib import Path


def ignore_the_compiled_core() -> None:
    """Call this before anything imports pincite."""
    for package in Path(find_spec("pincite").origin).with_name("core").rglob("__init__.py"):
        folder = str(package.parent)
        sys.path_importer_cache[folder] = FileFinder(folder, (SourceFileLoader, [".py"]))
