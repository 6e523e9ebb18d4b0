"""Runs an entailment model: with PyTorch on a GPU, and converted to ONNX on a CPU."""

import logging
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from pincite.plugins.extras import import_extra, underlying_cause
from pincite.tiers.reader.checkpoints import Checkpoint
from pincite.tiers.reader.conversion import RECIPE, convert
from pincite.tiers.reader.encoding import Encoder, Pair

Logits = NDArray[np.float32]

_BATCH: Final = 16
# A converted model must class these as the original does.
_PROBES: Final = (
    ("The ferry leaves at noon, and takes two hours to cross the strait.", "The crossing lasts two hours."),
    ("The museum is closed on Mondays.", "The museum opens every day of the week."),
    ("Dana bought a bicycle in May.", "Dana's brother works in a bakery."),
)
_log = logging.getLogger(__name__)


class TorchClassifier:
    def __init__(self, checkpoint: Checkpoint, encoder: Encoder, device: str) -> None:
        self._torch = import_extra("torch", "nli")
        self._encoder = encoder
        with warnings.catch_warnings(action="ignore", category=FutureWarning):  # PyTorch's, to transformers
            model = checkpoint.load("AutoModelForSequenceClassification", dtype="float32")
        if checkpoint.adapter is not None:
            adapted = import_extra("peft", "nli").PeftModel.from_pretrained(model, checkpoint.adapter)
            model = adapted.merge_and_unload()
        self.model = model.to(device).eval()

    def inputs(self, pairs: Sequence[Pair]) -> dict[str, Any]:
        batch = self._encoder.tokenizer.pad(list(map(self._encoder.encode, pairs)), return_tensors="pt")
        return dict(batch.to(self.model.device))

    def logits(self, pairs: Sequence[Pair]) -> Logits:
        """Pairs of like length share a batch, so that little of it is padding."""
        order = sorted(range(len(pairs)), key=lambda at: len(pairs[at][0]) + len(pairs[at][1]))
        rows = np.zeros((len(pairs), self.model.config.num_labels), np.float32)
        with self._torch.no_grad():
            for start in range(0, len(order), _BATCH):
                batch = order[start : start + _BATCH]
                rows[batch] = self.model(**self.inputs([pairs[at] for at in batch])).logits.cpu().numpy()
        return rows


class OnnxClassifier:
    def __init__(self, file: Path, encoder: Encoder) -> None:
        runtime = import_extra("onnxruntime", "nli")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = import_extra("torch", "nli").get_num_threads()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 3
        self._session = runtime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
        self._names = [each.name for each in self._session.get_inputs()]
        self._encoder = encoder

    def logits(self, pairs: Sequence[Pair]) -> Logits:
        """One at a time. On a CPU, batches of like length are slower, and being rounded on one scale,
        they make a verdict depend on its company.
        """
        inputs = (
            {name: np.array([each[name]]) for name in self._names}
            for each in map(self._encoder.encode, pairs)
        )
        return np.concatenate([self._session.run(None, each)[0] for each in inputs])


def best_device() -> str:
    return "cuda" if import_extra("torch", "nli").cuda.is_available() else "cpu"


def fastest_classifier(checkpoint: Checkpoint, encoder: Encoder) -> TorchClassifier | OnnxClassifier:
    if best_device() != "cpu":
        return TorchClassifier(checkpoint, encoder, best_device())
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("PINCITE_CACHE_DIR") or caches / "pincite") / "readers"
    file = folder / f"{checkpoint.digest}-{RECIPE}.onnx"
    try:
        if not file.exists():
            _convert_once(checkpoint, encoder, file)
    except Exception as error:  # the exporter and the runtime have many kinds, and no base class
        unconverted = TorchClassifier(checkpoint, encoder, "cpu")
        _log.warning("%s runs unconverted, and so slower: %s", checkpoint.name, underlying_cause(error))
        return unconverted
    return OnnxClassifier(file, encoder)


def _convert_once(checkpoint: Checkpoint, encoder: Encoder, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with import_extra("filelock", "nli").FileLock(file.with_suffix(".lock")):
        if file.exists():
            return
        _log.info("converting %s to %s; this happens once", checkpoint.name, file)
        original = TorchClassifier(checkpoint, encoder, "cpu")
        wanted, unchecked = original.logits(_PROBES).argmax(1), file.with_suffix(".unchecked")
        try:
            convert(original.model, [original.inputs([pair]) for pair in _PROBES], unchecked)
            if (OnnxClassifier(unchecked, encoder).logits(_PROBES).argmax(1) != wanted).any():
                raise ValueError("its verdicts change with 8-bit weights")
            unchecked.replace(file)
        finally:
            unchecked.unlink(missing_ok=True)
