"""Runs the language model's layers over a card. The instruction is read once, and its keys and values are kept."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from audit.judge.deep.checkpoint import Checkpoint
from audit.judge.deep.graph import Floats, from_bfloat16

_TOKENS_AT_ONCE = 256
"""Bounds the working memory. Each token's states are the same however the card is cut."""


class Network:
    def __init__(
        self, checkpoint: Checkpoint, words: Path, layers: Sequence[Path], opening: NDArray[np.int64], threads: int
    ) -> None:
        self._width, self._words = checkpoint.width, words
        self._layers: list[tuple[onnxruntime.InferenceSession, Floats, Floats]] = []
        nothing = np.zeros((1, checkpoint.shared_heads, 0, checkpoint.head_width), np.float32)
        states = self._embed(opening)
        for path in layers:
            session = _open(path, threads)
            states, keys, values = _run(session, nothing, nothing, states)
            self._layers.append((session, keys.copy(), values.copy()))

    def states(self, ids: NDArray[np.int64]) -> Floats:
        """After the last layer, a row for each of the tokens `ids`, read as following the opening."""
        states = self._embed(ids)
        for session, keys, values in self._layers:
            parts = np.array_split(states, -(-len(ids) // _TOKENS_AT_ONCE), axis=1)
            for index, part in enumerate(parts):
                parts[index], keys, values = _run(session, keys, values, part)
            states = np.concatenate(parts, axis=1)
        return states.reshape(len(ids), self._width)

    def _embed(self, ids: NDArray[np.int64]) -> Floats:
        """Rows are read singly: the table is half a gigabyte, and a card needs a thousandth of it."""
        size, rows = 2 * self._width, []
        with self._words.open("rb", buffering=0) as file:
            for id in ids.tolist():
                file.seek(id * size)
                rows.append(file.read(size))
        return from_bfloat16(b"".join(rows)).reshape(1, len(ids), self._width)


def _run(session: onnxruntime.InferenceSession, keys: Floats, values: Floats, states: Floats) -> list[Floats]:
    length = np.array([keys.shape[2] + states.shape[1]], np.int32)
    outputs: list[Floats] = session.run(None, {"states": states, "keys": keys, "values": values, "length": length})
    return outputs


def _open(path: Path, threads: int) -> onnxruntime.InferenceSession:
    _share_working_memory()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.use_env_allocators", "1")
    # Threads that spin while they wait would take the cores from the next layer, and from the owner's agents.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


@cache
def _share_working_memory() -> None:
    """Layers run one after another, so one pool of working memory serves them all."""
    pool = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    memory = onnxruntime.OrtMemoryInfo("Cpu", pool, 0, onnxruntime.OrtMemType.DEFAULT)
    onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({"arena_extend_strategy": 1}))
