"""Rebuilds the embedded judge's weights from the corpus: `python -m training.train`."""

from pathlib import Path

import click
import numpy as np
import torch
from safetensors.numpy import load_file, save_file

from audit.judge import WEIGHTS, base
from audit.judge.tokens import Tokenizer
from audit.progress import Progress
from training import corpus, words
from training.augment import mark_bystanders
from training.network import Network
from training.tune import accuracy, items, tune


@click.command(help=__doc__)
@click.option("--epochs", default=8, show_default=True)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default=WEIGHTS, help="Where to write them.")
@click.option("--start-from", type=click.Path(exists=True, dir_okay=False), help="Weights to train further.")
@click.option("--new", multiple=True, metavar="NAME", help="A file of the corpus that those weights have not seen.")
@click.option("--replay", default=1.0, show_default=True, help="The share of the learnt cards in each epoch.")
@click.option("--freeze", default=0, show_default=True, help="How many of the lowest layers to leave as they are.")
def main(epochs: int, out: Path, start_from: str | None, new: tuple[str, ...], replay: float, freeze: int) -> None:
    torch.manual_seed(0)
    train, dev = corpus.load(corpus.CORPUS)
    print(f"{len(train)} cards to learn from, {len(dev)} held out")
    tokenizer = Tokenizer(base.fetch(base.VOCABULARY, None, Progress()))
    network = Network(base.fetch(base.TENSORS, None, Progress()))
    if start_from:
        earlier = load_file(start_from)
        network.load_state_dict({name: torch.from_numpy(earlier[name]) for name in network.state_dict()})
    for part in (network.marks, network.norm, *network.layers[:freeze]) if freeze else ():
        part.requires_grad_(False)
    lexical = words.fit(train, tokenizer)
    for line in tune(network, tokenizer, mark_bystanders(train), new, epochs, replay):
        tensors = {name: tensor.numpy() for name, tensor in network.state_dict().items()} | lexical
        save_file({name: np.ascontiguousarray(tensor, np.float16) for name, tensor in tensors.items()}, out)
        print(f"{line}, dev {accuracy(network, items(dev, tokenizer)):.1%}", flush=True)
    print("New weights need a new calibration: run `python -m training.calibrate`.")


if __name__ == "__main__":
    main()
