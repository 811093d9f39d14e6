"""Writes one layer of the language model as an ONNX graph that multiplies in 8 bits.

A language model's activations have a few channels hundreds of times larger than the rest, and plain rounding to 8 bits
would leave nothing of the others. So activations and weights are both turned by a Hadamard matrix first, which spreads
those channels over their neighbours and leaves the product unchanged. Each token is then rounded on a scale of its own.
"""

from functools import reduce
from math import prod
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from audit.judge.deep.checkpoint import Checkpoint

Floats = NDArray[np.float32]
Shape = tuple[int | str, ...]

MOST_TOKENS = 2048
_FUSED = "com.microsoft"
_NORM_EPSILON = 1e-6
_ROTARY_BASE = 5e6
_UNPOSITIONED_EVERY = 4
"""Every fourth layer of this family attends without regard to position."""
_LARGEST_WEIGHT = 64
"""Processors without VNNI add two products of bytes in 16 bits, which larger weights would overflow."""
_TURNED_TOGETHER = 128
_HADAMARD = (reduce(np.kron, [np.array([[1, 1], [1, -1]])] * 7) / _TURNED_TOGETHER**0.5).astype(np.float32)


def from_bfloat16(raw: bytes) -> Floats:
    return (np.frombuffer(raw, "<u2").astype(np.uint32) << 16).view(np.float32)


def write(target: Path, tensors: Path, checkpoint: Checkpoint, index: int) -> None:
    """`tensors` holds the bytes of layer `index`. The weights go into a file beside the graph, `target`."""
    with tensors.open("rb") as file:
        shapes = checkpoint.layer_shapes.items()
        weights = {name: from_bfloat16(file.read(2 * prod(shape))).reshape(shape) for name, shape in shapes}
    # Weights inside the graph's file would stay in memory twice. onnx appends to a file that is there.
    (beside := target.with_suffix(".weights")).unlink(missing_ok=True)
    model = _Layer(checkpoint, weights, index).model()
    onnx.save(model, target, "protobuf", save_as_external_data=True, location=beside.name)


class _Layer:
    def __init__(self, checkpoint: Checkpoint, weights: dict[str, Floats], index: int) -> None:
        self._checkpoint, self._weights, self._index = checkpoint, weights, index
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def model(self) -> onnx.ModelProto:
        joined = self._linear(self._rounded(self._norm("states", "attention_norm")), "query", "key", "value")
        x = self._node("Add", "states", self._linear(self._rounded(self._attention(joined)), "mix"))
        normed = self._rounded(self._norm(x, "inner_norm"))
        gate = self._node("QuickGelu", self._linear(normed, "gate"), domain=_FUSED, alpha=1.0)  # SiLU
        inner = self._node("Mul", gate, self._linear(normed, "up"))
        self._nodes.append(helper.make_node("Add", [x, self._linear(self._rounded(inner), "down")], ["next_states"]))

        states: Shape = (1, "tokens", self._checkpoint.width)
        before, after = ((1, self._checkpoint.shared_heads, n, self._checkpoint.head_width) for n in ("past", "all"))
        inputs, outputs = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in ends.items()]
            for ends in (
                {"states": states, "keys": before, "values": before},
                {"next_states": states, "all_keys": after, "all_values": after},
            )
        )
        inputs.append(helper.make_tensor_value_info("length", TensorProto.INT32, [1]))
        graph = helper.make_graph(self._nodes, "layer", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)

    def _attention(self, joined: str) -> str:
        width = self._checkpoint.head_width
        angles = np.outer(np.arange(MOST_TOKENS), _ROTARY_BASE ** -(np.arange(0, width, 2) / width))
        positioned = (self._index + 1) % _UNPOSITIONED_EVERY != 0
        turns = [self._constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin) if positioned]
        last = self._node("Sub", "length", self._constant(np.array([1], np.int32)))
        self._nodes.append(
            helper.make_node(
                "GroupQueryAttention",
                [joined, "", "", "keys", "values", last, "length", *turns],
                ["attended", "all_keys", "all_values"],
                domain=_FUSED,
                num_heads=self._checkpoint.heads,
                kv_num_heads=self._checkpoint.shared_heads,
                do_rotary=int(positioned),
            )
        )
        return "attended"

    def _norm(self, x: str, name: str) -> str:
        return self._node("SimplifiedLayerNormalization", x, self._constant(self._weights[name]), epsilon=_NORM_EPSILON)

    def _rounded(self, x: str) -> tuple[str, str]:
        """`x` turned and rounded to bytes, and each token's scale."""
        blocks = self._node("Reshape", x, self._constant(np.array([-1, _TURNED_TOGETHER])))
        turned = self._node("Reshape", self._node("MatMul", blocks, self._constant(_HADAMARD)), self._node("Shape", x))
        scale = self._node("ReduceMax", self._node("Abs", turned), axes=[2])
        return self._node("QuantizeLinear", self._node("Div", turned, scale), *self._byte()), scale

    def _linear(self, rounded: tuple[str, str], *names: str) -> str:
        matrix = np.concatenate([self._weights[name] for name in names])
        turned = (matrix.reshape(-1, _TURNED_TOGETHER) @ _HADAMARD).reshape(matrix.shape)
        scales = np.abs(turned).max(axis=1) / _LARGEST_WEIGHT
        whole = self._constant(np.rint(turned / scales[:, None]).astype(np.int8).T)
        (x, scale), (step, zero) = rounded, self._byte()
        product = self._node("MatMulIntegerToFloat", x, whole, step, self._constant(scales), zero, domain=_FUSED)
        return self._node("Mul", product, scale)

    def _byte(self) -> tuple[str, str]:
        """The step and the zero by which an unsigned byte spans -1 to 1."""
        return self._constant(np.array(1 / 127, np.float32)), self._constant(np.array(128, np.uint8))

    def _constant(self, array: NDArray[np.generic]) -> str:
        self._constants.append(numpy_helper.from_array(array, name := f"constant{len(self._constants)}"))
        return name

    def _node(self, operator: str, *inputs: str, domain: str = "", **attributes: float | list[int]) -> str:
        node = helper.make_node(operator, inputs, [name := f"{operator}{len(self._nodes)}"], domain=domain)
        node.attribute.extend(helper.make_attribute(key, value) for key, value in attributes.items())
        self._nodes.append(node)
        return name
