"""Loads sentence-transformers models, once a process."""

from functools import lru_cache
from typing import Any

from pincite.plugins.extras import import_extra, underlying_cause


@lru_cache(maxsize=4)
def load_model(kind: str, name: str, extra: str, setting: str) -> Any:
    library = import_extra("sentence_transformers", extra)
    import_extra("transformers", extra).logging.disable_progress_bar()
    try:
        return getattr(library, kind)(name)
    except (ImportError, OSError, RuntimeError, ValueError) as error:
        raise ValueError(f"{setting}: cannot load {name!r}: {underlying_cause(error)}") from error
