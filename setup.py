"""Compiles the aligner's core with mypyc. Everything else is declared in pyproject.toml."""

import os
from pathlib import Path

from mypyc.build import mypycify
from setuptools import setup

CORE = sorted(str(path) for path in Path("aligner/pincite/core").rglob("[!_]*.py"))

setup(
    ext_modules=mypycify(
        # The optional extras are absent at build time; `make lint` checks the modules that use them.
        ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports", *CORE],
        # Checks of the packaging do without the optimiser, which takes most of the build's time.
        opt_level="3" if "SKIP_OPTIMISER" not in os.environ else "0",
        debug_level="0",
        # Keeps the shared library inside the package.
        group_name="pincite.core.native",
    )
)
