"""Rebuilds the weights that grouping compares wordings with: `python -m training.likeness`."""

import json
from collections import defaultdict
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from safetensors.numpy import save_file
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from audit.cards import read_notices
from audit.cards.wording import word
from audit.conditions.specimens import as_prose
from audit.judge import LIKENESS, base
from audit.judge.tokens import Tokenizer
from audit.progress import Progress
from training.network import Network

PARAPHRASES = Path(__file__).with_name("paraphrases")
RANK = 4
EPOCHS = 2
LEARNING_RATE = 3e-3
WARM_UP = 0.04
TEMPERATURE = 0.1
LONGEST = 128


class Sender(NamedTuple):
    """One batch. An agent's other conditions are the hardest ones to tell a card from."""

    ids: list[Tensor]
    conditions: np.ndarray


def main() -> None:
    torch.manual_seed(0)
    senders = load(Tokenizer(base.fetch(base.VOCABULARY, None, Progress())))
    network = Network(base.fetch(base.TENSORS, None, Progress()), RANK).requires_grad_(False)
    learnt = [p.requires_grad_() for name, p in network.named_parameters() if name.endswith(("up", "down"))]
    optimizer = torch.optim.AdamW(learnt, weight_decay=0)
    batches = [sender for epoch in range(EPOCHS) for sender in Random(epoch).sample(senders, len(senders))]
    for step, sender in enumerate(batches):
        done = (step + 0.5) / len(batches)
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(done / WARM_UP, 1 - done)
        _loss(_embed(network, sender.ids), sender.conditions).backward()
        torch.nn.utils.clip_grad_norm_(learnt, 1.0)
        optimizer.step()
        optimizer.zero_grad()
    encoder = {
        name: t.half().numpy() for name, t in network.state_dict().items() if name.startswith(("layers", "norm"))
    }
    save_file(encoder, LIKENESS)
    print(f"Learnt from {sum(len(sender.ids) for sender in senders)} cards of {len(senders)} senders")


def load(tokenizer: Tokenizer) -> list[Sender]:
    cards = defaultdict(list)
    for path in sorted(PARAPHRASES.glob("*.jsonl")):
        for row in map(json.loads, path.read_text("utf-8").splitlines()):
            prose = as_prose(word(read_notices(row["text"])[0].body).template)
            cards[path.stem, row["sender"]].append((torch.from_numpy(tokenizer.ids(prose, LONGEST)), row["condition"]))
    return [Sender([ids for ids, _ in own], np.array([condition for _, condition in own])) for own in cards.values()]


def _embed(network: Network, ids: list[Tensor]) -> Tensor:
    real = pad_sequence([torch.ones(len(card), dtype=torch.bool) for card in ids], batch_first=True)
    states = network.states(network.words[pad_sequence(ids, batch_first=True)], real)
    return functional.normalize((states * real[..., None]).sum(1), dim=1)


def _loss(vectors: Tensor, conditions: np.ndarray) -> Tensor:
    """Every card of the same condition should be closer than all the cards of the others."""
    same = torch.from_numpy(conditions[:, None] == conditions)
    closeness = vectors @ vectors.T / TEMPERATURE
    others = closeness.masked_fill(same, -1e4).logsumexp(1, keepdim=True)
    return functional.softplus(others - closeness)[same & ~torch.eye(len(same), dtype=torch.bool)].mean()


if __name__ == "__main__":
    main()
