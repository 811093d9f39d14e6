"""The encoder in torch: the frozen base model, with low-rank changes and the heads that training learns."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from audit.judge import base
from audit.judge.tokens import MARKS

RANK = 48
DROPOUT = 0.1
OUTPUTS = 1 + 4 + 3
"""For each piece: how much it weighs, its vote for each grade, and its vote for no trait or for each trait."""

_FLOAT = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
"""A processor that has to emulate bfloat16 is far slower with it."""


class Linear(nn.Module):
    def __init__(self, tensors: dict[str, Tensor], rank: int, *names: str) -> None:
        super().__init__()
        self.frozen = torch.cat([tensors[f"{name}.weight"] for name in names]).to(_FLOAT)
        outputs, inputs = self.frozen.shape
        self.bias = nn.Parameter(torch.cat([tensors[f"{name}.bias"] for name in names]))
        self.down = nn.Parameter(torch.randn(rank, inputs) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, x: Tensor) -> Tensor:
        frozen = functional.linear(x, self.frozen, self.bias.to(_FLOAT))
        return frozen.addmm_(functional.linear(x, self.down.to(_FLOAT)), self.up.to(_FLOAT).T)


class Norm(nn.Module):
    def __init__(self, tensors: dict[str, Tensor], name: str) -> None:
        super().__init__()
        self.weight = nn.Parameter(tensors[f"{name}.LayerNorm.weight"].clone())
        self.bias = nn.Parameter(tensors[f"{name}.LayerNorm.bias"].clone())

    def forward(self, x: Tensor) -> Tensor:
        return functional.layer_norm(x, (base.WIDTH,), self.weight, self.bias, base.NORM_EPSILON)


class Dropout(nn.Module):
    """Cuts its masks from one random sheet: on a CPU, drawing fresh ones costs as much as a layer."""

    def __init__(self) -> None:
        super().__init__()
        self.sheet = ((torch.rand(2**23) > DROPOUT) / (1 - DROPOUT)).to(_FLOAT)

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return x
        start = int(torch.randint(len(self.sheet) - x.numel(), ()))
        return x * self.sheet[start : start + x.numel()].view_as(x)


class Layer(nn.Module):
    def __init__(self, tensors: dict[str, Tensor], index: int, rank: int, dropout: Dropout) -> None:
        super().__init__()
        prefix = f"encoder.layer.{index}"
        for role, names in base.LINEARS.items():
            self.add_module(role, Linear(tensors, rank, *(f"{prefix}.{name}" for name in names)))
        for role, name in base.NORMS.items():
            self.add_module(role, Norm(tensors, f"{prefix}.{name}"))
        self.dropout = dropout

    def forward(self, x: Tensor, real: Tensor) -> Tensor:
        query, key, value = self.attend(x).view(*real.shape, 3, base.HEADS, -1).permute(2, 0, 3, 1, 4)
        scores = (query * query.shape[-1] ** -0.5) @ key.mT + torch.where(real, 0, -1e4).to(_FLOAT)[:, None, None]
        seen = (scores.softmax(-1) @ value).transpose(1, 2).reshape(x.shape)
        x = self.mix_norm(x + self.dropout(self.mix(seen)))
        return self.narrow_norm(x + self.dropout(self.narrow(functional.gelu(self.widen(x)))))


class Network(nn.Module):
    def __init__(self, base_tensors: Path, rank: int = RANK) -> None:
        super().__init__()
        tensors = load_file(base_tensors)
        self.words = tensors["embeddings.word_embeddings.weight"]
        self.positions = tensors["embeddings.position_embeddings.weight"]
        self.positions = self.positions + tensors["embeddings.token_type_embeddings.weight"][0]
        self.marks = nn.Parameter(torch.zeros(MARKS, base.WIDTH))
        self.norm = Norm(tensors, "embeddings")
        self.dropout = Dropout()
        self.layers = nn.ModuleList(Layer(tensors, index, rank, self.dropout) for index in range(base.LAYERS))
        self.head = nn.Linear(base.WIDTH, OUTPUTS)

    def forward(self, ids: Tensor, marks: Tensor, real: Tensor) -> Tensor:
        """The outputs for each piece of a padded batch. `real` is false on the padding."""
        return self.head(self.states(self.words[ids] + marks @ self.marks, real))

    def states(self, words: Tensor, real: Tensor) -> Tensor:
        x = self.norm(words + self.positions[: words.shape[1]])
        x = self.dropout(x.to(_FLOAT).flatten(0, 1))
        for layer in self.layers:
            x = layer(x, real)
        return x.float().view_as(words)
