"""Writes the encoder as an ONNX graph with 8-bit weights, one tensor at a time, so that set-up needs little memory.

The graph maps the word vectors of one text to its states. It has no batch and no padding, so the rounding of one
card's activations can never depend on another card.
"""

from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from audit.judge import base

INPUT, OUTPUT = "words", "states"
_FUSED = "com.microsoft"

Tensor = NDArray[np.float32]


def write(target: Path, base_tensors: Path, weights: Path) -> None:
    """The base model's encoder, with our changes added."""
    graph = _Encoder(base_tensors, weights)
    x = graph.embeddings()
    for index in range(base.LAYERS):
        x = graph.layer(x, index)
    onnx.save(graph.model(x), target)


def write_probe(target: Path) -> None:
    """Maps ones to ones through the largest 8-bit products, unless those overflow."""
    graph = _Graph()
    mean = np.full((base.WIDTH, base.WIDTH), 1 / base.WIDTH, np.float32)
    onnx.save(graph.model(graph.product(INPUT, mean, np.zeros(base.WIDTH, np.float32))), target)


def _tensor(path: Path, name: str) -> Tensor:
    # Opened anew each time: the pages of a file that stays open count towards the process's memory.
    with safe_open(path, "numpy") as file:
        return np.array(file.get_tensor(name), np.float32)


class _Graph:
    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def product(self, x: str, matrix: Tensor, bias: Tensor) -> str:
        scales = np.abs(matrix).max(axis=1) / 127
        rounded = self._constant(np.rint(matrix.T / scales).astype(np.int8))
        return self._node(
            "DynamicQuantizeMatMul", x, rounded, self._constant(scales), "", self._constant(bias), domain=_FUSED
        )

    def model(self, last: str) -> onnx.ModelProto:
        self._nodes.append(helper.make_node("Identity", [last], [OUTPUT]))
        words, states = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "pieces", base.WIDTH])
            for name in (INPUT, OUTPUT)
        )
        graph = helper.make_graph(self._nodes, "encoder", [words], [states], self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)

    def _constant(self, array: NDArray[np.generic]) -> str:
        self._constants.append(numpy_helper.from_array(array, name := f"constant{len(self._constants)}"))
        return name

    def _node(self, operator: str, *inputs: str, domain: str = "", **attributes: float) -> str:
        node = helper.make_node(operator, inputs, [name := f"{operator}{len(self._nodes)}"], domain=domain)
        node.attribute.extend(helper.make_attribute(key, value) for key, value in attributes.items())
        self._nodes.append(node)
        return name


class _Encoder(_Graph):
    def __init__(self, base_tensors: Path, weights: Path) -> None:
        super().__init__()
        self._base, self._weights = base_tensors, weights

    def embeddings(self) -> str:
        table = _tensor(self._base, "embeddings.position_embeddings.weight")
        table += _tensor(self._base, "embeddings.token_type_embeddings.weight")[0]
        length = self._node("Shape", INPUT, start=1, end=2)
        zero, one = self._constant(np.array([0])), self._constant(np.array([1]))
        positions = self._node("Slice", self._constant(table[None]), zero, length, one)
        return self._norm(INPUT, positions, "norm")

    def layer(self, x: str, index: int) -> str:
        ours, theirs = f"layers.{index}", f"encoder.layer.{index}"

        def linear(role: str, value: str) -> str:
            return self._linear(value, f"{ours}.{role}", [f"{theirs}.{name}" for name in base.LINEARS[role]])

        def norm(role: str, value: str, skipped: str) -> str:
            return self._norm(value, skipped, f"{ours}.{role}")

        x = norm("mix_norm", linear("mix", self._attention(linear("attend", x))), x)
        return norm("narrow_norm", linear("narrow", self._node("Gelu", linear("widen", x), domain=_FUSED)), x)

    def _attention(self, joined: str) -> str:
        parts = [f"{joined}.{part}" for part in ("query", "key", "value")]
        self._nodes.append(helper.make_node("Split", [joined], parts, axis=2))
        return self._node("MultiHeadAttention", *parts, domain=_FUSED, num_heads=base.HEADS)

    def _norm(self, x: str, skipped: str, name: str) -> str:
        scale, shift = (self._constant(_tensor(self._weights, f"{name}.{part}")) for part in ("weight", "bias"))
        return self._node("LayerNormalization", self._node("Add", x, skipped), scale, shift, epsilon=base.NORM_EPSILON)

    def _linear(self, x: str, ours: str, theirs: list[str]) -> str:
        matrix = np.concatenate([_tensor(self._base, f"{name}.weight") for name in theirs])
        # In single precision the product, and so a card's chances, would vary with the number of threads.
        matrix += _tensor(self._weights, f"{ours}.up").astype(np.float64) @ _tensor(self._weights, f"{ours}.down")
        return self.product(x, matrix, _tensor(self._weights, f"{ours}.bias"))
