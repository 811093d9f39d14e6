"""Trains the encoder's low-rank changes and heads."""

import math
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from audit.judge.heads import GRADE_VOTES, TRAIT_VOTES, TRAITS, WEIGHT
from audit.judge.tokens import Tokenizer, TokenWindow
from audit.model.cards import GRADES
from training.augment import Augmenter
from training.corpus import Example
from training.figures import scripted
from training.network import Network

BATCH_PIECES = 700
BATCHES_A_STEP = 3
"""A batch holds cards of one length, and only a few long ones. A step should see short and long cards together."""
LEARNT_FROM = 0.7
"""The chance that the network must give a card's grade for the card to count as learnt."""
SCRIPTED_SHARE = 0.08
REPORT_SHARE = 0.02
LEARNING_RATES = {"up": 1.5e-3, "down": 4e-4, "marks": 4e-4, "weight": 4e-4, "bias": 4e-4}
MASKED_FROM, MASKED_SHARE = 64, 0.06
"""In cards of more pieces than this, that share is hidden, so that no one word becomes the way to know a card."""
WARM_UP = 0.05
SMOOTHING = 0.05
TRAIT_LOSS = 0.5
BYSTANDER_LOSS = 0.2
_MASK = 250_001


class Item(NamedTuple):
    windows: list[TokenWindow]
    example: Example


class Pooled(NamedTuple):
    grades: Tensor
    traits: Tensor
    weights: Tensor


def items(examples: list[Example], tokenizer: Tokenizer) -> list[Item]:
    found = (Item(list(tokenizer.windows(tokenizer.lines(example.body))), example) for example in examples)
    return [item for item in found if item.windows]


def tune(
    network: Network, tokenizer: Tokenizer, train: list[Example], new: Collection[str], epochs: int, replay: float
) -> Iterator[str]:
    """Yields a line after each epoch. An epoch is all the cards still to learn, and the share `replay` of the others.

    The cards of the `new` files start as still to learn. After that, those do that the network missed when it saw them.
    """
    random = Random(len(train))
    augment = Augmenter(train)
    optimizer = _optimizer(network)
    unlearnt = {example.origin for example in train if example.file in new}
    for epoch in range(epochs):
        started = time.process_time()
        examples = _draw(train, unlearnt, replay, augment, random)
        unlearnt.clear()
        batches = list(_batches(items(examples, tokenizer), random))
        random.shuffle(batches)
        network.train()
        total = 0.0
        for done, batch in enumerate(batches, 1):
            pooled = _pool(network, batch)
            unlearnt.update(_missed(pooled, batch))
            loss = _loss(pooled, batch)
            # Every card counts the same, whether it shares a batch with two others or with sixty.
            (loss * len(batches) / len(examples) / BATCHES_A_STEP).backward()
            total += loss.item()
            if done % BATCHES_A_STEP == 0:
                _step(optimizer, network, (epoch + done / len(batches)) / epochs)
        seconds = time.process_time() - started
        yield f"epoch {epoch + 1}: {len(examples)} cards, loss {total / len(examples):.3f}, {seconds:.0f} s"


def _draw(train: list[Example], unlearnt: set[int], replay: float, augment: Augmenter, random: Random) -> list[Example]:
    families = {family for family in sorted({example.family for example in train}) if random.random() < replay}
    drawn = [example for example in train if example.origin in unlearnt or example.family in families]
    short = sum(not example.agent for example in drawn)
    drawn += scripted(int(short * SCRIPTED_SHARE), random)
    seed = random.getrandbits(32)
    return [*(augment(example, seed) for example in drawn), *augment.long_reports(int(short * REPORT_SHARE), seed)]


def _missed(pooled: Pooled, batch: list[Item]) -> Iterator[int]:
    chances = pooled.grades.detach().softmax(1)[range(len(batch)), _grades(batch)].tolist()
    return (item.example.origin for item, chance in zip(batch, chances, strict=True) if chance < LEARNT_FROM)


def _optimizer(network: Network) -> torch.optim.Optimizer:
    groups = [
        {"params": [p for name, p in network.named_parameters() if name.endswith(kind)], "peak": rate}
        for kind, rate in LEARNING_RATES.items()
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)


def _step(optimizer: torch.optim.Optimizer, network: Network, done: float) -> None:
    for group in optimizer.param_groups:
        group["lr"] = group["peak"] * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
    torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
    optimizer.step()
    optimizer.zero_grad()


def _batches(all_items: list[Item], random: Random) -> Iterator[list[Item]]:
    """Cards of about one length go together, so that little work is spent on padding.

    Twins go together too: what they share then cancels in the gradient, and what parts them is left.
    """
    twins: dict[tuple[str, int], list[Item]] = defaultdict(list)
    for index, item in enumerate(all_items):
        size = round(math.log(_longest([item]), 1.25 if item.example.agent else 2))
        twins[item.example.family or str(index), size].append(item)
    batch: list[Item] = []
    for group in sorted(twins.values(), key=lambda group: _longest(group) * random.uniform(0.95, 1.05)):
        batch += group
        if sum(len(item.windows) for item in batch) * _longest(batch) >= BATCH_PIECES:
            yield batch
            batch = []
    if batch:
        yield batch


def _longest(batch: list[Item]) -> int:
    return max(len(window.ids) for item in batch for window in item.windows)


def _padded(arrays: list[np.ndarray]) -> Tensor:
    return pad_sequence([torch.from_numpy(array) for array in arrays], batch_first=True)


def _pool(network: Network, batch: list[Item]) -> Pooled:
    """The encoder reads each window alone. The pieces of all a card's windows then share one softmax."""
    windows = [window for item in batch for window in item.windows]
    real = _padded([np.ones(len(window.ids), bool) for window in windows])
    ids = _padded([window.ids for window in windows])
    if network.training and ids.shape[1] > MASKED_FROM:
        ids = ids.masked_fill(torch.rand(ids.shape) < MASKED_SHARE, _MASK)
    pieces = network(ids, _padded([window.marks for window in windows]), real)[real]
    lengths = [sum(len(window.ids) for window in item.windows) for item in batch]
    outputs = pad_sequence(pieces.split(lengths), batch_first=True)
    own = _padded([np.ones(length, bool) for length in lengths])
    weights = outputs[..., WEIGHT].masked_fill(~own, -torch.inf).softmax(1)
    votes = (weights[..., None] * outputs).sum(1)
    return Pooled(votes[:, GRADE_VOTES], votes[:, TRAIT_VOTES], weights)


def _grades(batch: list[Item]) -> Tensor:
    return torch.tensor([GRADES.index(item.example.grade) for item in batch])


def _candidates(item: Item) -> np.ndarray:
    """Weight on a bystander, or on the start and end tokens, would make the wrong line the card's reason."""
    return ~np.isin(np.concatenate([window.lines for window in item.windows]), [-1, *item.example.bystanders])


def _loss(pooled: Pooled, batch: list[Item]) -> Tensor:
    traits = torch.tensor([TRAITS.index(item.example.trait) for item in batch])
    # Few agents' cards were labelled for traits, so one without a trait may still have it.
    labelled = torch.tensor([bool(item.example.trait) or not item.example.agent for item in batch])
    return (
        functional.cross_entropy(pooled.grades, _grades(batch), label_smoothing=SMOOTHING, reduction="sum")
        + TRAIT_LOSS * functional.cross_entropy(pooled.traits[labelled], traits[labelled], reduction="sum")
        - BYSTANDER_LOSS * ((pooled.weights * _padded(list(map(_candidates, batch)))).sum(1) + 1e-3).log().sum()
    )


@torch.no_grad()
def accuracy(network: Network, dev: list[Item]) -> float:
    network.eval()
    right = [_pool(network, batch).grades.argmax(1) == _grades(batch) for batch in _batches(dev, Random(0))]
    return torch.cat(right).float().mean().item()
