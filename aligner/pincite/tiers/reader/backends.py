"""Runs an entailment model: with PyTorch on a GPU, and converted to ONNX on a CPU."""

import logging
import os
import warnings
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any, Final, Protocol

import numpy as np
from numpy.typing import NDArray

from pincite.plugins.extras import import_extra, underlying_cause
from pincite.tiers.reader.conversion import RECIPE, convert

Pair = tuple[str, str]  # a premise and a claim
Logits = NDArray[np.float32]

_MAX_TOKENS: Final = 384
_BATCH: Final = 16
# A converted model must class these as the original does.
_PROBES: Final = (
    ("The ferry leaves at noon, and takes two hours to cross the strait.", "The crossing lasts two hours."),
    ("The museum is closed on Mondays.", "The museum opens every day of the week."),
    ("Dana bought a bicycle in May.", "Dana's brother works in a bakery."),
)
_log = logging.getLogger(__name__)


class Classifier(Protocol):
    def logits(self, pairs: Sequence[Pair]) -> Logits: ...


class TorchClassifier:
    def __init__(self, name: str, device: str) -> None:
        self._torch, library = import_extra("torch", "nli"), import_extra("transformers", "nli")
        self._tokenizer = library.AutoTokenizer.from_pretrained(name)
        with warnings.catch_warnings(action="ignore", category=FutureWarning):  # PyTorch's, to transformers
            loaded = library.AutoModelForSequenceClassification.from_pretrained(name, dtype="float32")
        self.model = loaded.to(device).eval()

    def inputs(self, pairs: Sequence[Pair]) -> dict[str, Any]:
        return dict(_encode(self._tokenizer, pairs, "pt").to(self.model.device))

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
    def __init__(self, name: str, file: Path) -> None:
        runtime = import_extra("onnxruntime", "nli")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = import_extra("torch", "nli").get_num_threads()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 3
        self._session = runtime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
        self._names = [each.name for each in self._session.get_inputs()]
        self._tokenizer = import_extra("transformers", "nli").AutoTokenizer.from_pretrained(name)

    def logits(self, pairs: Sequence[Pair]) -> Logits:
        """One at a time. On a CPU, batches of like length are slower, and being rounded on one scale,
        they make a verdict depend on its company.
        """
        encoded = (_encode(self._tokenizer, [pair], "np") for pair in pairs)
        rows = [self._session.run(None, {name: each[name] for name in self._names})[0] for each in encoded]
        return np.concatenate(rows)


def _encode(tokenizer: Any, pairs: Sequence[Pair], tensors: str) -> Any:
    premises, claims = map(list, zip(*pairs, strict=True))
    # A document's own "[SEP]" is text.
    options = {"padding": True, "truncation": True, "max_length": _MAX_TOKENS, "split_special_tokens": True}
    return tokenizer(premises, claims, return_tensors=tensors, **options)


def fastest_classifier(name: str) -> Classifier:
    if import_extra("torch", "nli").cuda.is_available():
        return TorchClassifier(name, "cuda")
    file = _converted_file(name)
    if not file.exists():
        original = TorchClassifier(name, "cpu")
        try:
            _convert_once(name, original, file)
        except Exception as error:  # the exporter and the runtime have many kinds, and no base class
            _log.warning("%s runs unconverted, and so slower: %s", name, underlying_cause(error))
            return TorchClassifier(name, "cpu")
    return OnnxClassifier(name, file)


def _convert_once(name: str, original: TorchClassifier, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with import_extra("filelock", "nli").FileLock(file.with_suffix(".lock")):
        if file.exists():
            return
        _log.info("converting %s to %s; this happens once", name, file)
        wanted, unchecked = original.logits(_PROBES).argmax(1), file.with_suffix(".unchecked")
        try:
            convert(original.model, [original.inputs([pair]) for pair in _PROBES], unchecked)
            if (OnnxClassifier(name, unchecked).logits(_PROBES).argmax(1) != wanted).any():
                raise ValueError("its verdicts change with 8-bit weights")
            unchecked.replace(file)
        finally:
            unchecked.unlink(missing_ok=True)


def _converted_file(name: str) -> Path:
    """Named for the model's revision, or for the files of its folder, so that a new model is converted anew."""
    if Path(name).is_dir():
        files = sorted(each.resolve() for each in Path(name).iterdir() if each.is_file())
        version = str([(str(each), each.stat().st_size, each.stat().st_mtime_ns) for each in files])
    else:
        config = import_extra("huggingface_hub", "nli").hf_hub_download(name, "config.json")
        version = f"{name} {Path(config).parent.name}"
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("PINCITE_CACHE_DIR") or caches / "pincite") / "readers"
    return folder / f"{blake2b(f'{RECIPE} {version}'.encode(), digest_size=12).hexdigest()}.onnx"
