"""Writes a network as an ONNX file that carries its vocabulary."""

import io
import json
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from .dataset import Dataset, Tokenizer


class Scorer(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, tokens: Tensor, labels: Tensor) -> Tensor:
        return self.network(tokens, labels).sigmoid()


def write_model(network: nn.Module, vocabulary: Path, path: Path) -> None:
    example = torch.zeros(2, 512, dtype=torch.int32)
    axes = {0: "texts", 1: "length"}
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Scorer(network).eval(),
            (example, example.clone()),
            buffer,
            input_names=["tokens", "labels"],
            output_names=["score"],
            dynamic_axes={"tokens": axes, "labels": axes, "score": {0: "texts"}},
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    text = vocabulary.read_text(encoding="utf-8")
    onnx.helper.set_model_props(model, {"sqlsieve.vocabulary": text})
    onnx.save(model, path)


def write_scores(network: nn.Module, tokenizer: Tokenizer, name: str, path: Path) -> None:
    """Updates one model's field in the stored examples, for the test that rten gives the same."""
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    scores = Dataset(tokenizer.skeletons([row["text"] for row in rows])).scores(network).tolist()
    lines = (json.dumps(row | {name: round(s, 7)}) for row, s in zip(rows, scores, strict=True))
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
