"""Compiles the aligner's core with mypyc. Everything else is declared in pyproject.toml."""

import os
import re
from pathlib import Path

from mypyc.build import mypycify
from setuptools import setup

CORE = sorted(str(path) for path in Path("aligner/pincite/core").rglob("[!_]*.py"))

# A third of the C that mypyc writes runs once, at import, and optimising it only slows the build.
RUN_ONCE = re.compile(r"^(?=char CPyDef_\w+___top_level__\(void\) \{$)", re.MULTILINE)
UNOPTIMISED = """#ifdef __clang__
__attribute__((optnone))
#else
__attribute__((optimize(0)))
#endif
"""

extensions = mypycify(
    # The optional extras are absent at build time; `make lint` checks the modules that use them.
    ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports", *CORE],
    # Checks of the packaging do without the optimiser, which takes most of the build's time.
    opt_level="3" if "SKIP_OPTIMISER" not in os.environ else "0",
    debug_level="0",
    # Keeps the shared library inside the package.
    group_name="pincite.core.native",
)
# Python's own -Wall turns this check on, and in so long a file it takes GCC minutes.
extensions[0].extra_compile_args.append("-Wno-misleading-indentation")
# The core is made of small functions, which GCC would call where it should inline them.
extensions[0].extra_compile_args += ["--param=max-inline-insns-auto=120", "-fno-plt"]
for source in map(Path, extensions[0].sources):
    if source.name.startswith("__native"):
        source.write_text(RUN_ONCE.sub(UNOPTIMISED, source.read_text("utf-8")), "utf-8")

setup(ext_modules=extensions)
