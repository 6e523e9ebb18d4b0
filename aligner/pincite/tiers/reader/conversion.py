"""Turns a PyTorch classifier into an ONNX one with 8-bit weights."""

import logging
import tempfile
import warnings
from pathlib import Path
from typing import Any, Final

from pincite.plugins.extras import import_extra

RECIPE: Final = 1  # part of a converted file's name; raise it with any change here
_OPSET: Final = 17


def convert(model: Any, example: dict[str, Any], target: Path) -> None:
    """`example` is a batch of inputs. The model is changed, and of no further use."""
    torch, runtime = import_extra("torch", "nli"), import_extra("onnxruntime", "nli")
    quantization = import_extra("onnxruntime.quantization", "nli")
    _level_tokens(torch, model)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        traced, folded, small = (Path(folder, f"{step}.onnx") for step in ("traced", "folded", "small"))
        _trace(torch, model, example, traced)
        # DeBERTa projects its table of positions anew for every pair. Folded first, that is done once.
        options = runtime.SessionOptions()
        options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(folded)
        options.log_severity_level = 3
        runtime.InferenceSession(traced, options, providers=["CPUExecutionProvider"])
        logging.root.addFilter(_drop)  # the quantizer gives its advice to the root logger
        try:
            # Weights of seven bits, since eight overflow on processors without VNNI.
            quantization.quantize_dynamic(
                folded, small, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True
            )
        finally:
            logging.root.removeFilter(_drop)
        small.replace(target)


def _drop(_: logging.LogRecord) -> bool:
    return False


def _trace(torch: Any, model: Any, example: dict[str, Any], target: Path) -> None:
    names, forward = list(example), model.forward
    model.forward = lambda *inputs: forward(**dict(zip(names, inputs, strict=True))).logits
    torch.onnx.export(
        model,
        tuple(example.values()),
        str(target),
        input_names=names,
        dynamic_axes={name: {1: "tokens"} for name in names},
        opset_version=_OPSET,
        dynamo=False,
    )


def _level_tokens(torch: Any, model: Any) -> None:
    """Scale each token to one size on its way into a feed-forward output layer, and back after it.

    ONNX Runtime rounds all tokens on one scale, and there a few are so large that the others become zero.
    """

    def levelled(layer: Any) -> Any:
        def forward(tokens: Any) -> Any:
            sizes = tokens.abs().amax(-1, keepdim=True) + 1e-6
            product = torch.nn.functional.linear(tokens / sizes, layer.weight) * sizes
            return product if layer.bias is None else product + layer.bias

        return forward

    for layer in model.modules():
        if isinstance(layer, torch.nn.Linear) and layer.in_features > layer.out_features:
            layer.forward = levelled(layer)
