"""Spares DeBERTa, the default model's kind, the work that does not change its result."""

import math
from functools import partial
from typing import Any


def take_shortcuts(model: Any) -> None:
    """For a batch of one. Other kinds of model are left as they are."""
    if model.config.model_type != "deberta-v2":
        return
    layers = model.base_model.encoder.layer
    # The classes are read from the first token, so the last layer need not finish the others.
    layers[-1].attention.output.register_forward_pre_hook(lambda _, inputs: tuple(x[:, :1] for x in inputs))
    for attention in (layer.attention.self for layer in layers):
        if attention.share_att_key and set(attention.pos_att_type) == {"c2p", "p2c"}:
            attention.disentangled_attention_bias = partial(_position_scores, attention)


def _position_scores(layer: Any, queries: Any, keys: Any, distances: Any, table: Any, terms: int) -> Any:
    """`distances` has the rounded distance from each token to each other, and `table` a vector for each.

    The library scores each token against the whole table, and picks out the wanted cells one by one.
    But n tokens have only 2n - 1 distances, and the wanted cells form a band that two slices can cut out.
    """
    span, scale = layer.pos_ebd_size, math.sqrt(layer.attention_head_size * terms)
    ahead = distances[0, 0]  # 0, -1, ..., 1 - n
    falling = ahead.new_zeros(2 * ahead.size(0) - 1)
    falling[: ahead.size(0)], falling[ahead.size(0) :] = -ahead.flip(0), ahead[1:]

    def scores(tokens: Any, projection: Any, wanted: Any) -> Any:
        vectors = (table[: 2 * span] @ projection.weight.T + projection.bias) / scale
        by_head = vectors.view(2 * span, layer.num_attention_heads, -1).transpose(0, 1)
        chosen = by_head.index_select(1, (wanted + span).clamp(0, 2 * span - 1))
        return _band(tokens @ chosen.transpose(1, 2))

    return scores(queries, layer.key_proj, falling) + scores(keys, layer.query_proj, -falling).transpose(1, 2)


def _band(scores: Any) -> Any:
    """Of n rows of 2n - 1 cells: the last n cells of the first row, and in each next row one further left."""
    heads, count = scores.size(0), scores.size(1)
    return scores.reshape(heads, -1)[:, count - 1 : -1].reshape(heads, count, -1)[:, :, :count]
