"""The training loop, and the measure that chooses among its results."""

import math
from collections import Counter
from collections.abc import Sequence
from random import Random

import torch
from torch import nn
from torch.nn import functional

from .dataset import Dataset, Examples, Tokenizer
from .sources import Row


def fit(network: nn.Module, epochs: Sequence[Examples], rate: float) -> None:
    random = Random(torch.initial_seed())
    steps = sum(1 for epoch in epochs for _ in epoch.dataset.batches())
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(1, (step + 1) / 100) * (1 - step / steps)
    )
    network.train()
    for number, (dataset, targets, weights) in enumerate(epochs, 1):
        total = 0.0
        for batch in dataset.shuffled(random):
            loss = functional.binary_cross_entropy_with_logits(
                batch.logits(network), targets[batch.rows], weights[batch.rows], reduction="sum"
            )
            optimiser.zero_grad()
            # Batches of short texts hold more of them, and each text should count the same.
            (loss / 128).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            total += loss.item()
        print(f"  epoch {number}: loss {total / weights.sum():.4f}", flush=True)


class Validation:
    def __init__(self, tokenizer: Tokenizer, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.dataset = Dataset(tokenizer.skeletons([row.text for row in rows]))

    def error(self, network: nn.Module) -> float:
        """Prints the errors for each source and label, and gives the mean of their rates."""
        scores = self.dataset.scores(network).tolist()
        totals = Counter((row.source, row.label) for row in self.rows)
        errors = Counter(
            (row.source, row.label)
            for row, score in zip(self.rows, scores, strict=True)
            if (score > 0.5) != row.label
        )
        for group, total in sorted(totals.items()):
            source, label = group
            print(f"  {source}: {errors[group]} {'missed' if label else 'false alarms'} of {total}")
        mean = math.fsum(errors[group] / total for group, total in totals.items()) / len(totals)
        print(f"  mean error {mean:.3%}", flush=True)
        return mean
