"""Loads sentence-transformers models, once a process."""

from functools import lru_cache
from typing import Any

from pincite.tiers import import_extra


@lru_cache(maxsize=4)
def load_model(kind: str, name: str, extra: str, setting: str) -> Any:
    library = import_extra("sentence_transformers", extra)
    import_extra("transformers", extra).logging.disable_progress_bar()
    try:
        return getattr(library, kind)(name)
    except (OSError, ValueError) as error:
        raise ValueError(f"{setting}: cannot load {name!r}: {str(error).splitlines()[0]}") from error
