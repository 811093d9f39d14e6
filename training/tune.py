"""Trains the encoder's low-rank changes and heads."""

import time
from collections import defaultdict
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from audit.judge.heads import GRADE_VOTES, TRAIT_VOTES, TRAITS, WEIGHT
from audit.judge.tokens import Passage, Tokenizer
from audit.model.cards import GRADES
from training.augment import Augmenter
from training.corpus import Example
from training.figures import scripted
from training.network import Network

BATCH_PIECES = 800
SCRIPTED_SHARE = 0.08
REPORT_SHARE = 0.03
LEARNING_RATES = {"up": 1.8e-3, "down": 5e-4, "marks": 5e-4, "weight": 5e-4, "bias": 5e-4}
WARM_UP = 0.05
SMOOTHING = 0.05
TRAIT_LOSS = 0.5
BYSTANDER_LOSS = 0.2

Item = tuple[Passage, Example]


class Pooled(NamedTuple):
    grades: Tensor
    traits: Tensor
    weights: Tensor


def items(examples: list[Example], tokenizer: Tokenizer) -> list[Item]:
    """The examples that fit in one window. In a longer one, nothing says which window earned the label."""
    split = ((list(tokenizer.windows(example.body)), example) for example in examples)
    return [(windows[0], example) for windows, example in split if len(windows) == 1]


def tune(network: Network, tokenizer: Tokenizer, train: list[Example], dev: list[Example], epochs: int) -> None:
    random = Random(0)
    augment = Augmenter(train)
    optimizer = _optimizer(network)
    for epoch in range(epochs):
        started = time.monotonic()
        examples = [augment(example, epoch) for example in train + scripted(int(len(train) * SCRIPTED_SHARE), random)]
        examples += augment.long_reports(int(len(train) * REPORT_SHARE), epoch)
        batches = list(_batches(items(examples, tokenizer), random))
        random.shuffle(batches)
        network.train()
        losses = []
        for step, batch in enumerate(batches):
            _set_rates(optimizer, (epoch + (step + 1) / len(batches)) / epochs)
            loss = _loss(_pool(network, batch), batch)
            # Every card counts the same, whether it shares a batch with four others or with sixty.
            (loss * len(batches) / len(examples)).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            optimizer.step()
            optimizer.zero_grad()
            losses.append(loss.item())
        accuracy = _accuracy(network, items(dev, tokenizer))
        seconds = time.monotonic() - started
        print(f"epoch {epoch + 1}: loss {sum(losses) / len(examples):.3f}, dev {accuracy:.1%}, {seconds:.0f} s")


def _optimizer(network: Network) -> torch.optim.Optimizer:
    groups = [
        {"params": [p for name, p in network.named_parameters() if name.endswith(kind)], "peak": rate}
        for kind, rate in LEARNING_RATES.items()
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)


def _set_rates(optimizer: torch.optim.Optimizer, done: float) -> None:
    for group in optimizer.param_groups:
        group["lr"] = group["peak"] * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))


def _batches(all_items: list[Item], random: Random) -> Iterator[list[Item]]:
    """Cards of about one length go together, so that little work is spent on padding.

    Twins go together too: what they share then cancels in the gradient, and what parts them is left.
    """
    twins: dict[tuple[str, int], list[Item]] = defaultdict(list)
    for index, (window, example) in enumerate(all_items):
        twins[example.family or str(index), len(window.ids).bit_length()].append((window, example))
    batch: list[Item] = []
    for group in sorted(twins.values(), key=lambda group: _longest(group) * random.uniform(0.95, 1.05)):
        batch += group
        if len(batch) * _longest(batch) >= BATCH_PIECES:
            yield batch
            batch = []
    if batch:
        yield batch


def _longest(batch: list[Item]) -> int:
    return max(len(window.ids) for window, _ in batch)


def _padded(arrays: list[np.ndarray]) -> Tensor:
    return pad_sequence([torch.from_numpy(array) for array in arrays], batch_first=True)


def _pool(network: Network, batch: list[Item]) -> Pooled:
    windows = [window for window, _ in batch]
    real = _padded([np.ones(len(window.ids), bool) for window in windows])
    outputs = network(_padded([w.ids for w in windows]), _padded([w.marks for w in windows]), real)
    weights = outputs[..., WEIGHT].masked_fill(~real, -torch.inf).softmax(1)
    votes = (weights[..., None] * outputs).sum(1)
    return Pooled(votes[:, GRADE_VOTES], votes[:, TRAIT_VOTES], weights)


def _grades(batch: list[Item]) -> Tensor:
    return torch.tensor([GRADES.index(example.grade) for _, example in batch])


def _loss(pooled: Pooled, batch: list[Item]) -> Tensor:
    traits = torch.tensor([TRAITS.index(example.trait) for _, example in batch])
    # Weight on a bystander, or on the start and end tokens, would make the wrong line the card's reason.
    candidates = _padded([~np.isin(window.lines, [-1, *example.bystanders]) for window, example in batch])
    return (
        functional.cross_entropy(pooled.grades, _grades(batch), label_smoothing=SMOOTHING, reduction="sum")
        + TRAIT_LOSS * functional.cross_entropy(pooled.traits, traits, reduction="sum")
        - BYSTANDER_LOSS * ((pooled.weights * candidates).sum(1) + 1e-3).log().sum()
    )


@torch.no_grad()
def _accuracy(network: Network, dev: list[Item]) -> float:
    network.eval()
    right = [_pool(network, batch).grades.argmax(1) == _grades(batch) for batch in _batches(dev, Random(0))]
    return torch.cat(right).float().mean().item()
