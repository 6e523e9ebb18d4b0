"""Turns a PyTorch classifier into an ONNX one with 8-bit weights."""

import logging
import tempfile
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any, Final

from pincite.plugins.extras import import_extra
from pincite.tiers.reader.deberta import take_shortcuts

RECIPE: Final = 3  # part of a converted file's name; raise it with any change here or in deberta.py
_OPSET: Final = 17
_WEIGHT_STEPS: Final = 64  # on each side of zero, as ONNX Runtime rounds with `reduce_range`


def convert(model: Any, examples: list[dict[str, Any]], target: Path) -> None:
    """`examples` are the inputs for a few pairs. The model is changed, and of no further use."""
    torch, runtime = import_extra("torch", "nli"), import_extra("onnxruntime", "nli")
    quantization = import_extra("onnxruntime.quantization", "nli")
    model.requires_grad_(False)
    for layer, usual in _mean_inputs(torch, model, examples).items():
        _ready_for_rounding(torch, layer, usual)
    take_shortcuts(model)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        traced, folded, small = (Path(folder, f"{step}.onnx") for step in ("traced", "folded", "small"))
        _trace(torch, model, examples[0], traced)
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


def _mean_inputs(torch: Any, model: Any, examples: list[dict[str, Any]]) -> dict[Any, Any]:
    """For each linear layer that takes the tokens, their mean."""
    seen: dict[Any, list[Any]] = defaultdict(list)

    def note(layer: Any, inputs: tuple[Any, ...]) -> None:
        if inputs[0].shape[:2] == example["input_ids"].shape:
            seen[layer].append(inputs[0][0])

    layers = [layer for layer in model.modules() if isinstance(layer, torch.nn.Linear)]
    hooks = [layer.register_forward_pre_hook(note) for layer in layers]
    for example in examples:
        model(**example)
    for hook in hooks:
        hook.remove()
    return {layer: torch.cat(tokens).mean(0) for layer, tokens in seen.items()}


def _ready_for_rounding(torch: Any, layer: Any, usual_input: Any) -> None:
    """Undo the two largest errors of working in 8 bits.

    Rounded weights shift all tokens' outputs much alike, so the bias takes that shift back.
    ONNX Runtime rounds all tokens on one scale, and a few are so large that the others would become zero.
    So each is scaled to one size on its way in, and back after it.
    """
    step = layer.weight.abs().amax(1, keepdim=True) / _WEIGHT_STEPS + 1e-12
    shift = ((layer.weight / step).round() * step - layer.weight) @ usual_input
    bias = -shift if layer.bias is None else layer.bias - shift

    def forward(tokens: Any) -> Any:
        sizes = tokens.abs().amax(-1, keepdim=True) + 1e-6
        return torch.nn.functional.linear(tokens / sizes, layer.weight) * sizes + bias

    layer.forward = forward
