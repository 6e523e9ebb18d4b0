"""Runs the core from its source, which a fuzzer can instrument, although a compiled copy lies beside it."""

import sys
from importlib.machinery import FileFinder, SourceFileLoader
from importlib.util import find_spec
from pathlib import Path


def ignore_the_compiled_core() -> None:
    """Call this before anything imports pincite."""
    core = str(Path(find_spec("pincite").origin).with_name("core"))
    sys.path_importer_cache[core] = FileFinder(core, (SourceFileLoader, [".py"]))
