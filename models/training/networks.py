"""The two networks. Each takes token ids and labels, both [texts, length], and gives logits."""

import torch
from torch import Tensor, nn
from torch.nn import functional

HEADS = 4


class SelfAttention(nn.Module):
    def __init__(self, width: int, head_size: int) -> None:
        super().__init__()
        self.head_size = head_size
        self.query = nn.Linear(width, HEADS * head_size)
        self.key = nn.Linear(width, HEADS * head_size)
        self.value = nn.Linear(width, HEADS * head_size)
        self.output = nn.Linear(HEADS * head_size, width)

    def forward(self, x: Tensor) -> Tensor:
        query = self.split(self.query(x) * self.head_size**-0.5).permute(0, 2, 1, 3)
        key = self.split(self.key(x)).permute(0, 2, 3, 1)
        value = self.split(self.value(x)).permute(0, 2, 1, 3)
        mixed = ((query @ key).softmax(-1) @ value).permute(0, 2, 1, 3)
        return self.output(mixed.reshape(x.shape[0], -1, HEADS * self.head_size))

    def split(self, x: Tensor) -> Tensor:
        return x.reshape(x.shape[0], -1, HEADS, self.head_size)


class Default(nn.Module):
    """Reads any even number of tokens. With no position code, an attack looks the same anywhere."""

    def __init__(self, vocabulary: int, embedding: int = 24, width: int = 48) -> None:
        super().__init__()
        self.tokens = nn.Embedding(vocabulary, embedding)
        self.labels = nn.Embedding(5, embedding)
        self.first = nn.Conv1d(embedding, width, 5, padding=2)
        self.second = nn.Conv1d(width, width, 3, padding=1)
        self.attention = SelfAttention(width, 8)
        self.norm = nn.LayerNorm(width)
        self.hidden = nn.Linear(width, width)
        self.weights = nn.Parameter(torch.randn(width) * 0.1)
        self.bias = nn.Parameter(torch.zeros(1))

    def forward(self, tokens: Tensor, labels: Tensor) -> Tensor:
        x = (self.tokens(tokens) + self.labels(labels)).transpose(1, 2)
        x = functional.max_pool1d(self.first(x), 2).relu()
        x = (x + self.second(x).relu()).transpose(1, 2)
        x = self.norm(x + self.attention(x))
        features = self.hidden(x).amax(1).relu()
        # A matrix product would round differently for one text than for many.
        return (features * self.weights).sum(-1) + self.bias


class Paper(nn.Module):
    """The network of Lo, Hwang and Tai. Their count of 69,269 includes the running statistics."""

    LENGTH = 512
    COLUMNS = 11

    def __init__(self, vocabulary: int) -> None:
        super().__init__()
        self.tokens = nn.Embedding(vocabulary, self.COLUMNS - 1)
        self.labels = nn.Embedding(4, 1)
        self.convolutions = nn.Sequential(
            *self.convolution(self.COLUMNS, 32), *self.convolution(32, 64)
        )
        self.attention = SelfAttention(64, 50)
        self.norm = nn.LayerNorm(64)
        self.output = nn.Linear(self.LENGTH // 4 * 64, 1)

        position = torch.arange(1, self.LENGTH + 1).unsqueeze(1)
        column = torch.arange(1, self.COLUMNS + 1)
        angle = position / 10000 ** ((column - column % 2) / self.LENGTH)
        self.position_code = torch.where(column % 2 == 0, angle.sin(), angle.cos())

    @staticmethod
    def convolution(inputs: int, outputs: int) -> list[nn.Module]:
        convolve = nn.Conv1d(inputs, outputs, 3, padding=1)
        return [convolve, nn.BatchNorm1d(outputs), nn.ReLU(), nn.MaxPool1d(2)]

    def forward(self, tokens: Tensor, labels: Tensor) -> Tensor:
        x = torch.cat([self.tokens(tokens), self.labels(labels)], -1) + self.position_code
        x = self.convolutions(x.transpose(1, 2)).transpose(1, 2)
        x = self.norm(x + self.attention(x))
        return self.output(x.flatten(1)).reshape(-1)


class Constant(nn.Module):
    """Gives every text one score. Scanning with it shows what a real model adds."""

    def __init__(self, score: float) -> None:
        super().__init__()
        self.logit = torch.logit(torch.tensor(score))

    def forward(self, tokens: Tensor, labels: Tensor) -> Tensor:
        return (tokens + labels).float().amax(1) * 0 + self.logit
