"""Rebuilds the embedded judge's weights from the corpus: `python -m training.train`."""

import json
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import torch
from safetensors.numpy import load_file, save

from audit.judge import WEIGHTS, base
from audit.judge.embedded import EmbeddedJudge
from audit.judge.heads import Calibration
from audit.judge.tokens import Tokenizer
from audit.progress import Progress
from training import corpus, words
from training.augment import mark_bystanders
from training.calibrate import UNCALIBRATED, calibrate
from training.corpus import Example
from training.network import Network
from training.tune import items, tune


@click.command(help=__doc__)
@click.option("--epochs", default=8, show_default=True)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default=WEIGHTS, help="Where to write them.")
@click.option("--start-from", type=click.Path(exists=True, dir_okay=False), help="Weights to train further.")
def main(epochs: int, out: Path, start_from: str | None) -> None:
    torch.manual_seed(0)
    train, dev = corpus.load(corpus.CORPUS)
    print(f"{len(train)} cards to learn from, {len(dev)} to calibrate on")
    tokenizer = Tokenizer(base.fetch(base.VOCABULARY, None, Progress()))
    network = Network(base.fetch(base.TENSORS, None, Progress()))
    if start_from:
        earlier = load_file(start_from)
        network.load_state_dict({name: torch.from_numpy(earlier[name]) for name in network.state_dict()})
    tune(network, tokenizer, mark_bystanders(train), dev, epochs)
    tensors = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    export(tensors | words.fit(items(train, tokenizer)), dev, out)


def export(tensors: dict[str, np.ndarray], dev: list[Example], out: Path) -> None:
    """Calibrates through the judge as it will run, 8-bit rounding and all, and writes the weights."""
    with TemporaryDirectory() as folder:
        draft = Path(folder, out.name)
        _save(tensors, UNCALIBRATED, draft)
        weighed = EmbeddedJudge(weights=draft).weigh([example.body for example in dev])
    short = [(windows[0], example.grade) for windows, example in zip(weighed, dev, strict=True) if len(windows) == 1]
    calibration = calibrate([evidence for evidence, _ in short], [grade for _, grade in short])
    print(calibration)
    _save(tensors, calibration, out)


def _save(tensors: dict[str, np.ndarray], calibration: Calibration, path: Path) -> None:
    halves = {name: np.ascontiguousarray(tensor, np.float16) for name, tensor in tensors.items()}
    path.write_bytes(save(halves, {"calibration": json.dumps(asdict(calibration))}))


if __name__ == "__main__":
    main()
