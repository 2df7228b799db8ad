"""Builds an int8 ONNX network from a BERT-like model's safetensors file, without PyTorch."""

from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper, save_model
from safetensors import safe_open

from rag.models.card import DEBERTA, NETWORK_FILE, WORDS_FILE

# Without VNNI, x86 adds pairs of products in 16 bits, which 8-bit weights overflow.
WEIGHT_RANGE = 63
WORD_BLOCK = 8192

Floats = NDArray[np.float32]


class _Weights:
    """Reads one tensor at a time, so that memory stays small."""

    def __init__(self, path: Path) -> None:
        self._file = cast(Any, safe_open(path, "np"))
        stored = self._file.keys()
        prefix = next((n.partition("embeddings.")[0] for n in stored if "word_embeddings" in n), "")
        self._names = {name.removeprefix(prefix): name for name in stored}

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> Floats:
        return np.asarray(self._file.get_tensor(self._names[name]), np.float32)

    def rows(self, name: str) -> Any:
        return self._file.get_slice(self._names[name])


class _Graph:
    def __init__(self, weights: _Weights, config: dict[str, Any]) -> None:
        self.weights = weights
        self.config = config
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        return self.add_many(operator, 1, *inputs, **attributes)[0]

    def add_many(
        self, operator: str, outputs: int, *inputs: str | NDArray[Any], **attributes: Any
    ) -> list[str]:
        names = [f"n{len(self.nodes)}_{i}" for i in range(outputs)]
        domain = "com.microsoft" if operator.startswith("ms.") else ""
        given = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self.nodes.append(
            helper.make_node(
                operator.removeprefix("ms."), given, names, domain=domain, **attributes
            )
        )
        return names

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value, name))
        return name

    def dense(self, x: str, *layers: str) -> str:
        """Several layers that read the same input are computed as one."""
        matrix = np.concatenate([self.weights[f"{layer}.weight"] for layer in layers])
        bias = np.concatenate([self.weights[f"{layer}.bias"] for layer in layers])
        values, scales = _quantise(matrix, WEIGHT_RANGE)
        return self.product(x, values.T.copy(), scales, bias)

    def product(self, x: str, values: NDArray[np.int8], scales: Floats, bias: Floats) -> str:
        return self.add("ms.DynamicQuantizeMatMul", x, values, scales, "", bias)

    def exact_dense(self, x: str, layer: str) -> str:
        product = self.add("MatMul", x, self.weights[f"{layer}.weight"].T.copy())
        return self.add("Add", product, self.weights[f"{layer}.bias"])

    def normalise(self, x: str, layer: str) -> str:
        gain, shift = self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"]
        epsilon = self.config.get("layer_norm_eps", 1e-12)
        return self.add("LayerNormalization", x, gain, shift, epsilon=epsilon)

    def add_and_normalise(self, x: str, other: str, layer: str) -> str:
        # Five times as fast as the fused SkipLayerNormalization.
        return self.normalise(self.add("Add", x, other), layer)

    def first_token(self, x: str) -> str:
        return self.add("Gather", x, np.array([0]), axis=1)

    def embeddings(self) -> str:
        # RoBERTa keeps its first rows of positions for padding.
        first = self.config["pad_token_id"] + 1 if "roberta" in self.config["model_type"] else 0
        positions = self.weights["embeddings.position_embeddings.weight"][np.newaxis, first:]
        length = self.add("Shape", "token_type_ids", start=1)
        places = self.add("Slice", positions, np.array([0]), length, np.array([1]))
        kinds = self.weights["embeddings.token_type_embeddings.weight"]
        kind = self.add("Min", "token_type_ids", np.array(len(kinds) - 1))
        context = self.add("Add", places, self.add("Gather", kinds, kind))
        x = self.add_and_normalise("words", context, "embeddings.LayerNorm")
        widens = "embeddings_project.weight" in self.weights
        return self.exact_dense(x, "embeddings_project") if widens else x

    def attention(self, x: str, name: str, first_token_only: bool) -> str:
        parts = [f"{name}.{part}" for part in ("query", "key", "value")]
        query, key, value = self.add_many("Split", 3, self.dense(x, *parts), axis=2)
        query = self.first_token(query) if first_token_only else query
        heads = self.config["num_attention_heads"]
        return self.add("ms.MultiHeadAttention", query, key, value, num_heads=heads)

    def layer(self, x: str, name: str, first_token_only: bool) -> str:
        attended = self.attention(x, f"{name}.attention.self", first_token_only)
        x = self.first_token(x) if first_token_only else x
        attended = self.dense(attended, f"{name}.attention.output.dense")
        x = self.add_and_normalise(attended, x, f"{name}.attention.output.LayerNorm")
        wide = self.add("ms.Gelu", self.dense(x, f"{name}.intermediate.dense"))
        narrow = self.dense(wide, f"{name}.output.dense")
        return self.add_and_normalise(narrow, x, f"{name}.output.LayerNorm")

    def classifier(self, x: str) -> str:
        if "classifier.weight" in self.weights:
            pooled = self.add("Tanh", self.exact_dense(x, "pooler.dense"))
            return self.exact_dense(pooled, "classifier")
        activation = "ms.Gelu" if self.config["model_type"] == "electra" else "Tanh"
        pooled = self.add(activation, self.exact_dense(x, "classifier.dense"))
        return self.exact_dense(pooled, "classifier.out_proj")

    def network(self, role: str) -> str:
        x = self.embeddings()
        count = self.config["num_hidden_layers"]
        for index in range(count):
            # A score is read from the first token, so the last layer skips the others.
            x = self.layer(x, f"encoder.layer.{index}", role != "embedder" and index == count - 1)
        return x if role == "embedder" else self.classifier(x)


class _DebertaGraph(_Graph):
    """DeBERTa v3 adds no positions to its words. Attention is biased by how far apart they are."""

    def product(self, x: str, values: NDArray[np.int8], scales: Floats, bias: Floats) -> str:
        """Each token has a scale of its own, or a few huge values round the others away."""
        largest = self.add("ReduceMax", self.add("Abs", x), axes=[2])
        scaled = self.add("ms.DynamicQuantizeMatMul", self.add("Div", x, largest), values, scales)
        return self.add("Add", self.add("Mul", scaled, largest), bias)

    def embeddings(self) -> str:
        return self.normalise("words", "embeddings.LayerNorm")

    def attention(self, x: str, name: str, first_token_only: bool) -> str:
        parts = [f"{name}.{part}_proj" for part in ("query", "key", "value")]
        query, key, value = self.add_many("Split", 3, self.dense(x, *parts), axis=2)
        heads = self.config["num_attention_heads"]
        scale = (3 * self.config["hidden_size"] / heads) ** -0.5
        first, end, buckets = self._buckets

        def by_distance(tokens: str, layer: str, axis: int) -> str:
            table = self._distances @ self.weights[f"{layer}.weight"].T
            table = (table + self.weights[f"{layer}.bias"]) * np.float32(scale)
            table = table.reshape(len(table), heads, -1).transpose(1, 2, 0).copy()
            in_use = self.add("Slice", table, first, end, np.array([2]))
            split = self.add("Reshape", tokens, np.array([0, 0, heads, -1]))
            scores = self.add("MatMul", self.add("Transpose", split, perm=[0, 2, 1, 3]), in_use)
            scores = scores if axis == 3 else self.add("Transpose", scores, perm=[0, 1, 3, 2])
            return self.add("GatherElements", scores, buckets, axis=axis)

        bias = self.add("Add", by_distance(query, parts[1], 3), by_distance(key, parts[0], 2))
        attended = self.add(
            "ms.MultiHeadAttention", query, key, value, "", "", bias, num_heads=heads, scale=scale
        )
        return self.first_token(attended) if first_token_only else attended

    def classifier(self, x: str) -> str:
        pooled = self.add("ms.Gelu", self.exact_dense(x, "pooler.dense"))
        return self.exact_dense(pooled, "classifier")

    @cached_property
    def _distances(self) -> Floats:
        """A vector for each bucket of distances."""
        rows = self.weights["encoder.rel_embeddings.weight"]
        spread = np.sqrt(rows.var(axis=1, keepdims=True) + self.config["layer_norm_eps"])
        normal: Floats = (rows - rows.mean(axis=1, keepdims=True)) / spread
        gain, shift = (self.weights[f"encoder.LayerNorm.{part}"] for part in ("weight", "bias"))
        return normal * gain + shift

    @cached_property
    def _buckets(self) -> tuple[str, str, str]:
        """The range of buckets that a text uses, and each pair of tokens' place in that range."""
        longest, span = self.config["max_position_embeddings"], self.config["position_buckets"]
        apart, near = np.subtract.outer(np.arange(longest), np.arange(longest)), span // 2
        # Near distances have a bucket each; far ones share them, on a logarithmic scale.
        growth = np.log(np.maximum(abs(apart), near) / near) / np.log((longest - 1) / near)
        bucket = np.sign(apart) * (np.minimum(abs(apart), near) + np.ceil(growth * (near - 1)))
        table = (bucket + span).clip(0, 2 * span - 1).astype(np.int32)
        length = self.add("Shape", "token_type_ids", start=1)
        square = self.add("Concat", length, length, axis=0)
        used = self.add("Slice", table, np.array([0, 0]), square)
        used = self.add("Cast", used, to=TensorProto.INT64)
        first, last = (
            self.add("Reshape", self.add(extreme, used), np.array([1]))
            for extreme in ("ReduceMin", "ReduceMax")
        )
        heads = np.array([1, self.config["num_attention_heads"], 1, 1])
        places = self.add("Expand", self.add("Sub", used, first), heads)
        return first, self.add("Add", last, np.array([1])), places


def convert(weights_file: Path, config: dict[str, Any], role: str, target: Path) -> None:
    weights = _Weights(weights_file)
    _save_words(weights.rows("embeddings.word_embeddings.weight"), target / WORDS_FILE)
    graph = (_DebertaGraph if config["model_type"] == DEBERTA else _Graph)(weights, config)
    output = graph.network(role)
    declare = helper.make_tensor_value_info
    inputs = [
        declare("words", TensorProto.FLOAT, [1, "tokens", "width"]),
        declare("token_type_ids", TensorProto.INT64, [1, "tokens"]),
    ]
    outputs = [declare(output, TensorProto.FLOAT, None)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, role, inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
    # Weights in a file of their own are mapped on loading rather than parsed and copied.
    save_model(model, target / NETWORK_FILE, save_as_external_data=True, location="weights.bin")


def _quantise(matrix: Floats, limit: int) -> tuple[NDArray[np.int8], Floats]:
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / limit
    return np.rint(matrix / scales[:, np.newaxis]).astype(np.int8), scales.astype(np.float32)


def _save_words(table: Any, path: Path) -> None:
    """The table stays outside the network, so that only the rows in use are ever in memory."""
    count, width = table.get_shape()
    rows = np.empty(count, [("scale", np.float32), ("values", np.int8, width)])
    for start in range(0, count, WORD_BLOCK):
        block = slice(start, min(start + WORD_BLOCK, count))
        rows["values"][block], rows["scale"][block] = _quantise(
            np.asarray(table[block], np.float32), 127
        )
    np.save(path, rows)
