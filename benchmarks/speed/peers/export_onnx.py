"""Exports the stock stack's two models as int8 ONNX for the peers that use FastEmbed."""

import sys
from pathlib import Path

import torch
from onnxruntime.quantization import quantize_dynamic
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.speed.peers import harness

INPUTS = ["input_ids", "attention_mask", "token_type_ids"]


class FirstOutput(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.model(**dict(zip(INPUTS, inputs, strict=True)))[0]


def export(name: str, kind: type, folder: Path) -> None:
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = kind.from_pretrained(name, attn_implementation="eager")
    tokenizer.save_pretrained(folder)
    model.config.save_pretrained(folder)
    (folder / "special_tokens_map.json").write_text("{}")
    example = tokenizer(["a short text", "a somewhat longer text"], padding=True)
    torch.onnx.export(
        FirstOutput(model).eval(),
        tuple(torch.tensor(example[key]) for key in INPUTS),
        folder / "float.onnx",
        input_names=INPUTS,
        output_names=["output"],
        dynamic_axes={key: {0: "batch", 1: "token"} for key in [*INPUTS, "output"]},
        dynamo=False,
    )
    quantize_dynamic(
        folder / "float.onnx", folder / "model.onnx", per_channel=True, reduce_range=True
    )


if __name__ == "__main__":
    export(harness.EMBEDDER, AutoModel, Path(sys.argv[1], "embedder"))
    export(harness.RERANKER, AutoModelForSequenceClassification, Path(sys.argv[1], "reranker"))
