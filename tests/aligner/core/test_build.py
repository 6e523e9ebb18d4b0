from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pincite.core

CORE = Path(pincite.core.__file__).parent


def test_every_module_of_the_core_runs_compiled():
    sources = [
        path.relative_to(CORE).with_suffix("") for path in CORE.rglob("*.py") if path.stem != "__init__"
    ]
    modules = [import_module(".".join(("pincite.core", *source.parts))) for source in sources]
    assert len(modules) > 40
    assert [each.__name__ for each in modules if not each.__file__.endswith(tuple(EXTENSION_SUFFIXES))] == []
