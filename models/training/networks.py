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
        mixed = self.mix(query @ key, value).permute(0, 2, 1, 3)
        return self.output(mixed.reshape(x.shape[0], -1, HEADS * self.head_size))

    def mix(self, logits: Tensor, value: Tensor) -> Tensor:
        return logits.softmax(-1) @ value

    def split(self, x: Tensor) -> Tensor:
        return x.reshape(x.shape[0], -1, HEADS, self.head_size)


class QuickSelfAttention(SelfAttention):
    """The same function for logits under the limit. rten's softmax is slow on short rows."""

    LIMIT = 60

    def mix(self, logits: Tensor, value: Tensor) -> Tensor:
        # A column of ones sums the weights in the same product.
        value = torch.cat([value, value[..., :1] * 0 + 1], -1)
        sums = logits.clamp(-self.LIMIT, self.LIMIT).exp() @ value
        return sums[..., :-1] / sums[..., -1:]


def convolve(layer: nn.Conv1d, x: Tensor) -> Tensor:
    """Applies a layer to [texts, length, channels] as a product, which is faster in rten."""
    size = layer.kernel_size[0]
    zeros = x[:, : size // 2] * 0
    padded = torch.cat([zeros, x, zeros], 1)
    patches = torch.cat([padded[:, start : start + 1 - size or None] for start in range(size)], -1)
    return functional.linear(patches, layer.weight.permute(0, 2, 1).flatten(1), layer.bias)


class Default(nn.Module):
    """Reads any even number of tokens. With no position code, an attack looks the same anywhere."""

    def __init__(self, vocabulary: int, embedding: int = 24, width: int = 48) -> None:
        super().__init__()
        self.width = width
        self.tokens = nn.Embedding(vocabulary, embedding)
        self.labels = nn.Embedding(5, embedding)
        self.first = nn.Conv1d(embedding, width, 5)
        self.second = nn.Conv1d(width, width, 3)
        self.attention = QuickSelfAttention(width, 8)
        self.norm = nn.LayerNorm(width)
        self.hidden = nn.Linear(width, width)
        self.weights = nn.Parameter(torch.randn(width) * 0.1)
        self.bias = nn.Parameter(torch.zeros(1))

    def forward(self, tokens: Tensor, labels: Tensor) -> Tensor:
        x = convolve(self.first, self.tokens(tokens) + self.labels(labels))
        pairs = x.reshape(x.shape[0], -1, 2 * self.width)
        x = torch.maximum(pairs[..., : self.width], pairs[..., self.width :]).relu()
        x = x + convolve(self.second, x).relu()
        x = self.norm(x + self.attention(x))
        features = self.hidden(x).transpose(1, 2).amax(2).relu()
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
        layer = nn.Conv1d(inputs, outputs, 3, padding=1)
        return [layer, nn.BatchNorm1d(outputs), nn.ReLU(), nn.MaxPool1d(2)]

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
