"""An entailment model that is loaded once a process, and reads no pair twice."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Final, NamedTuple

import numpy as np
from cachetools import LRUCache

from pincite.plugins.batches import through_cache
from pincite.plugins.extras import import_extra, underlying_cause
from pincite.tiers.reader.backends import Classifier, Pair, fastest_classifier

_REMEMBERED_PAIRS: Final = 50_000


class Reading(NamedTuple):
    """How likely a premise is to entail its claim, and to contradict it."""

    entailment: float
    contradiction: float


class ReadingModel:
    def __init__(self, classifier: Classifier, classes: list[str]) -> None:
        self._classifier = classifier
        self._columns = [classes.index(name) for name in Reading._fields]
        self._known: LRUCache[bytes, Reading] = LRUCache(_REMEMBERED_PAIRS)
        self._lock = threading.Lock()

    def read(self, pairs: Sequence[Pair]) -> list[Reading]:
        keys = [blake2b(repr(pair).encode(), digest_size=16).digest() for pair in pairs]
        by_key = dict(zip(keys, pairs, strict=True))
        with self._lock:
            return through_cache(self._known, keys, lambda new: self._read_anew([by_key[key] for key in new]))

    def _read_anew(self, pairs: list[Pair]) -> list[Reading]:
        logits = self._classifier.logits(pairs).astype(float)
        odds = np.exp(logits - logits.max(1, keepdims=True))
        chances = (odds / odds.sum(1, keepdims=True))[:, self._columns]
        return list(map(Reading._make, chances.tolist()))


def classes_of(name: str) -> list[str]:
    labels = import_extra("transformers", "nli").AutoConfig.from_pretrained(name).id2label
    classes = [str(labels[number]).lower() for number in sorted(labels)]
    if not set(Reading._fields) <= set(classes):
        raise ValueError("it has no classes named entailment and contradiction")
    return classes


@lru_cache(maxsize=4)
def reading_model(name: str) -> ReadingModel:
    import_extra("onnxruntime", "nli")
    # The bar for loading weights would show at every start. The hub's own shows only for a download.
    import_extra("transformers", "nli").logging.disable_progress_bar()
    import_extra("huggingface_hub.utils", "nli").enable_progress_bars()
    try:
        classes = classes_of(name)
        return ReadingModel(fastest_classifier(name), classes)
    except OSError as error:
        raise ValueError(
            f"nli_model: cannot load {name!r} ({underlying_cause(error)}); check the name, or, without access"
            " to the model hub, download the model elsewhere and give its folder"
        ) from error
    except (ImportError, RuntimeError, ValueError) as error:
        raise ValueError(f"nli_model: cannot load {name!r}: {underlying_cause(error)}") from error
