"""Builds an int8 ONNX network from a BERT-like model's safetensors file, without PyTorch."""

from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper, save_model
from safetensors import safe_open

from rag.models.card import NETWORK_FILE, WORDS_FILE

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
        return self.add("ms.DynamicQuantizeMatMul", x, values.T.copy(), scales, "", bias)

    def exact_dense(self, x: str, layer: str) -> str:
        product = self.add("MatMul", x, self.weights[f"{layer}.weight"].T.copy())
        return self.add("Add", product, self.weights[f"{layer}.bias"])

    def add_and_normalise(self, x: str, other: str, layer: str) -> str:
        gain, shift = self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"]
        epsilon = self.config.get("layer_norm_eps", 1e-12)
        # Five times as fast as the fused SkipLayerNormalization.
        total = self.add("Add", x, other)
        return self.add("LayerNormalization", total, gain, shift, epsilon=epsilon)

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

    def layer(self, x: str, name: str, first_token_only: bool) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        query, key, value = self.add_many("Split", 3, self.dense(x, *parts), axis=2)
        if first_token_only:
            x, query = self.first_token(x), self.first_token(query)
        heads = self.config["num_attention_heads"]
        attended = self.add("ms.MultiHeadAttention", query, key, value, num_heads=heads)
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
            # A reranker's score is read from the first token, so the last layer skips the others.
            x = self.layer(x, f"encoder.layer.{index}", role == "reranker" and index == count - 1)
        return self.classifier(x) if role == "reranker" else x


def convert(weights_file: Path, config: dict[str, Any], role: str, target: Path) -> None:
    weights = _Weights(weights_file)
    _save_words(weights.rows("embeddings.word_embeddings.weight"), target / WORDS_FILE)
    graph = _Graph(weights, config)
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
