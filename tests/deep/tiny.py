"""A random model of the deep reader's family, small enough to build in a test, and a plain reference for it."""

import hashlib
import json

import numpy as np
import regex

from audit.judge.deep import prompt
from audit.judge.deep.checkpoint import ByteRange, Checkpoint

LAYERS, WIDTH, HEADS, SHARED_HEADS = 4, 128, 4, 2
PATTERN = r"[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
CONTROLS = ["<|im_start|>", "<|im_end|>", "<think>", "</think>"]


class Tiny:
    def __init__(self):
        self._dice = np.random.default_rng(1)
        vocabulary, size = _vocabulary()
        shapes = Checkpoint("", "", WIDTH, 256, HEADS, SHARED_HEADS, None, None, ()).layer_shapes
        self.words = self._tensor((size, WIDTH), 1)
        self.words[:, 5] *= 64  # a channel far larger than the rest, as real models have
        self.layers = [
            {name: self._tensor(shape, shape[-1] ** -0.5 if shape[1:] else 1) for name, shape in shapes.items()}
            for _ in range(LAYERS)
        ]
        parts = [b"header", _raw([self.words]), *(_raw(layer.values()) for layer in self.layers), b"unneeded layers"]
        self.files = {"tokenizer.json": vocabulary, "model.safetensors": b"".join(parts)}
        words, *layers = (
            _span("model.safetensors", sum(map(len, parts[:index])), parts[index]) for index in range(1, len(parts) - 1)
        )
        described = _span("tokenizer.json", 0, vocabulary)
        self.checkpoint = Checkpoint(
            "test/tiny", "c0ffee00" * 5, WIDTH, 256, HEADS, SHARED_HEADS, described, words, (*layers,)
        )

    def states(self, ids):
        """After the last layer, in full precision, by the textbook."""
        x, width = self.words[ids].astype(float), WIDTH // HEADS
        angles = np.tile(np.outer(np.arange(len(ids)), 5e6 ** -(np.arange(0, width, 2) / width)), 2)
        for index, layer in enumerate(self.layers):
            normed = _norm(x) * layer["attention_norm"]
            q, k, v = (
                (normed @ layer[it].T).reshape(len(ids), -1, width).swapaxes(0, 1) for it in ("query", "key", "value")
            )
            if index % 4 != 3:
                q, k = (it * np.cos(angles) + _half_turned(it) * np.sin(angles) for it in (q, k))
            k, v = (it.repeat(HEADS // SHARED_HEADS, axis=0) for it in (k, v))
            odds = np.tril(np.exp(q @ k.swapaxes(1, 2) / width**0.5))
            x = x + (odds / odds.sum(2, keepdims=True) @ v).swapaxes(0, 1).reshape(x.shape) @ layer["mix"].T
            normed = _norm(x) * layer["inner_norm"]
            gate = normed @ layer["gate"].T
            x = x + (gate / (1 + np.exp(-gate)) * (normed @ layer["up"].T)) @ layer["down"].T
        return x

    def _tensor(self, shape, spread):
        """Values that bfloat16 holds exactly."""
        return (self._dice.normal(0, spread, shape).astype(np.float32).view(np.uint32) & 0xFFFF0000).view(np.float32)


def _vocabulary():
    """Every byte, and the instruction's words, spelt as the hub's files spell them."""
    shown = [*range(33, 127), *range(161, 173), *range(174, 256)]
    spelling = dict(zip(sorted(set(range(256)) - set(shown)), range(256, 512), strict=False))
    pieces = [bytes([byte]) for byte in range(256)] + [
        it.encode() for it in regex.findall(PATTERN, prompt._INSTRUCTION)
    ]
    tokens = dict.fromkeys(piece.decode("latin-1").translate(spelling) for piece in pieces)
    described = {
        "pre_tokenizer": {"pretokenizers": [{"pattern": {"Regex": PATTERN}}]},
        "model": {"vocab": {token: id for id, token in enumerate(tokens)}},
        "added_tokens": [{"content": token, "id": id} for id, token in enumerate(CONTROLS, len(tokens))],
    }
    return json.dumps(described).encode(), len(tokens) + len(CONTROLS)


def _raw(tensors):
    return b"".join((tensor.view(np.uint32) >> 16).astype("<u2").tobytes() for tensor in tensors)


def _span(file, start, content):
    return ByteRange(file, start, len(content), hashlib.sha256(content).hexdigest())


def _norm(x):
    return x / np.sqrt((x**2).mean(axis=1, keepdims=True) + 1e-6)


def _half_turned(x):
    first, second = np.split(x, 2, axis=-1)
    return np.concatenate([-second, first], axis=-1)
