"""Runs a built graph with onnxruntime, on one core and by the fastest route that is exact on this processor."""

from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from audit.judge import base
from audit.judge.cache import ModelCache
from audit.judge.heads import Floats


class Encoder:
    def __init__(self, files: ModelCache, weights: Path) -> None:
        self._words = np.memmap(files.words(), np.float16, "r", shape=(base.PIECES, base.WIDTH))
        self._session = _session(files.encoder(weights), careful=_overflows(files.probe()))

    def states(self, ids: NDArray[np.int64], extra: Floats | float = 0) -> Floats:
        """One row for each piece. `extra` is added to the pieces' word vectors."""
        return _run(self._session, self._words[ids].astype(np.float32) + extra)


@cache
def _overflows(probe: Path) -> bool:
    """Fast 8-bit products overflow on x86 processors that lack VNNI. Careful ones take twice as long."""
    ones = np.ones((4, base.WIDTH), np.float32)
    return not np.allclose(_run(_session(probe, careful=False), ones), ones, atol=0.01)


def _session(graph: Path, *, careful: bool) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Cards run side by side instead: one card is too little work to share between cores.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.x64quantprecision", str(int(careful)))
    # The fused sum and norm takes six times as long as its two parts.
    return onnxruntime.InferenceSession(
        graph, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )


def _run(session: onnxruntime.InferenceSession, words: Floats) -> Floats:
    states: Floats = session.run(None, {"words": words[None]})[0][0]
    return states
