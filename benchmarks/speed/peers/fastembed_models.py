"""Makes the exported models known to FastEmbed."""

from pathlib import Path

from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from fastembed.rerank.cross_encoder import TextCrossEncoder

from benchmarks.speed.peers import harness

EMBEDDER, RERANKER = "exported/embedder", "exported/reranker"
# Small batches pad less, which on a CPU is faster than FastEmbed's defaults of 256 and 64.
BATCH = 4


def register() -> None:
    TextEmbedding.add_custom_model(
        EMBEDDER, PoolingType.MEAN, True, ModelSource(hf=harness.EMBEDDER), 384, "model.onnx"
    )
    TextCrossEncoder.add_custom_model(RERANKER, ModelSource(hf=harness.RERANKER), "model.onnx")


def location(model: str, store: str) -> dict[str, str]:
    """The models lie beside the stores, in the work folder."""
    return {"specific_model_path": str(Path(store).parent.parent / model)}
