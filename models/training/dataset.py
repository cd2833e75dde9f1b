"""Turns rows into batches of tensors, through the crate's own tokenizer."""

import json
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy
import torch
from torch import Tensor

from .sources import Row

BATCH_TOKENS = 4096
SMALLEST_BATCH = 32
# Half of the training texts are attacks, and far fewer of those in a real log.
FALSE_ALARM_COST = 2.0


@dataclass(frozen=True)
class Tokenizer:
    """The program built from `examples/tokenize.rs`, and the vocabulary to give it."""

    program: Path
    vocabulary: Path

    def size(self) -> int:
        return int(self.run([])[0])

    def skeletons(self, texts: Sequence[str]) -> list[str]:
        return self.run(texts)[1:]

    def run(self, texts: Sequence[str]) -> list[str]:
        lines = "".join(json.dumps(text) + "\n" for text in texts)
        command = [self.program, self.vocabulary]
        return subprocess.check_output(command, input=lines, text=True).splitlines()


@dataclass
class Batch:
    # The places of these texts in the dataset.
    rows: Tensor
    # Both are [texts, windows, length].
    tokens: Tensor
    labels: Tensor

    def logits(self, network: torch.nn.Module) -> Tensor:
        """The logit of each text's worst window, as in the detector."""
        windows = network(self.tokens.flatten(0, 1).long(), self.labels.flatten(0, 1).long())
        return windows.view(len(self.rows), -1).amax(1)


class Dataset:
    """Skeletons, grouped by shape so that a batch needs no padding beyond the tokenizer's."""

    def __init__(self, skeletons: Sequence[str]) -> None:
        self.size = len(skeletons)
        shapes = defaultdict(list)
        for row, skeleton in enumerate(skeletons):
            shapes[len(skeleton), skeleton.count(" ")].append(row)
        self.groups = []
        for (_, windows), rows in shapes.items():
            raw = bytes.fromhex("".join(skeletons[row] for row in rows))
            fields = numpy.frombuffer(raw, [("id", ">u2"), ("label", "u1")])
            tokens, labels = (
                torch.from_numpy(fields[name].astype(numpy.int16)).view(len(rows), windows, -1)
                for name in ("id", "label")
            )
            self.groups.append(Batch(torch.tensor(rows), tokens, labels))

    def batches(self) -> Iterator[Batch]:
        for group in self.groups:
            size = max(SMALLEST_BATCH, BATCH_TOKENS // group.tokens[0].numel())
            for part in torch.randperm(len(group.rows)).split(size):
                yield Batch(group.rows[part], group.tokens[part], group.labels[part])

    def shuffled(self, random: Random) -> list[Batch]:
        batches = list(self.batches())
        random.shuffle(batches)
        return batches

    @torch.no_grad()
    def scores(self, network: torch.nn.Module) -> Tensor:
        network.eval()
        scores = torch.zeros(self.size)
        for batch in self.batches():
            scores[batch.rows] = batch.logits(network).sigmoid()
        return scores


class Examples(NamedTuple):
    dataset: Dataset
    # For each skeleton, the share of its rows that are attacks.
    targets: Tensor
    weights: Tensor


def distinct(tokenizer: Tokenizer, real: Sequence[Row], generated: Sequence[Row]) -> Examples:
    """Each skeleton once.

    A real row counts for more than a generated one, and a common skeleton for more than a rare one.
    """
    rows = [*real, *generated]
    votes: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    for index, skeleton in enumerate(tokenizer.skeletons([row.text for row in rows])):
        votes[skeleton][rows[index].label] += 4 if index < len(real) else 1
    counts = torch.tensor(list(votes.values())).float()
    total = counts.sum(1)
    targets = counts[:, 1] / total
    weights = total.sqrt().clamp(max=6) * torch.where(targets < 0.5, FALSE_ALARM_COST, 1.0)
    return Examples(Dataset(list(votes)), targets, weights)
