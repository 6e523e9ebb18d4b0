"""Compiles the aligner's core with mypyc. Everything else is declared in pyproject.toml."""

from pathlib import Path

from mypyc.build import mypycify
from setuptools import setup

CORE = sorted(str(path) for path in Path("aligner/pincite/core").glob("[!_]*.py"))

setup(
    ext_modules=mypycify(
        # The optional extras are absent at build time; `make lint` checks the modules that use them.
        ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports", *CORE],
        opt_level="3",
        debug_level="0",
        # Keeps the shared library inside the package.
        group_name="pincite.core.native",
    )
)
