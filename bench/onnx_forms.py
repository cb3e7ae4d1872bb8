"""Keeps an ONNX graph of the same weights beside a function in Torch-MLIR's forms."""

from collections.abc import Sequence

import numpy as np

from . import onnx_file
from .onnx_file import Attribute, Node
from .torch_forms import Array, Function, Shape, Tensor


def window(side: int, stride: int) -> dict[str, Attribute]:
    return {"kernel_shape": [side] * 2, "strides": [stride] * 2, "pads": [side // 2] * 4}


class TwinFunction(Function):
    """A layer is one node, the most fused that ONNX has. It replaces the node of the layer's last
    op, and then nothing needs those of its other ops."""

    def __init__(self, name: str, seed: int) -> None:
        super().__init__(name, seed, "resource")
        self.nodes: dict[str, Node] = {}
        self.initializers: dict[str, Array] = {}
        self.weights: list[Tensor] = []

    def node(
        self, result: Tensor, op: str, inputs: Sequence[Tensor], **attributes: Attribute
    ) -> Tensor:
        self.nodes[result.name] = Node(op, [each.name for each in inputs], attributes)
        return result

    def literal(self, value: float | Sequence[int] | Array, dtype: str = "float32") -> Tensor:
        """A constant that only the graph has."""
        literal = Tensor(f"literal{len(self.initializers)}", np.array(value, dtype))
        self.initializers[literal.name] = literal.value
        return literal

    def stored(self, value: Array) -> Tensor:
        self.weights.append(super().stored(value))
        self.initializers[self.weights[-1].name] = value
        return self.weights[-1]

    def mask(self, value: Array) -> Tensor:
        result = super().mask(value)
        self.initializers[result.name] = value
        return result

    def binary(self, op: str, a: Tensor, b: Tensor | float) -> Tensor:
        inputs = [a, b if isinstance(b, Tensor) else self.literal(b)]
        return self.node(super().binary(op, a, b), op[:3].title(), inputs)

    def reshape(self, x: Tensor, shape: Shape, group_lengths: Sequence[int]) -> Tensor:
        result = super().reshape(x, shape, group_lengths)
        return self.node(result, "Reshape", [x, self.literal(shape, "int64")])

    def transpose(self, x: Tensor, *permutation: int) -> Tensor:
        return self.node(super().transpose(x, *permutation), "Transpose", [x], perm=permutation)

    def columns(self, x: Tensor, start: int, count: int) -> Tensor:
        bounds = (self.literal([each], "int64") for each in (start, start + count, -1))
        return self.node(super().columns(x, start, count), "Slice", [x, *bounds])

    def append_rows(self, a: Tensor, b: Tensor) -> Tensor:
        return self.node(super().append_rows(a, b), "Concat", [a, b], axis=-2)

    def matmul(self, a: Tensor, b: Tensor) -> Tensor:
        return self.node(super().matmul(a, b), "MatMul", [a, b])

    def convolution(self, x: Tensor, filters: int, side: int, stride: int = 1) -> Tensor:
        result = super().convolution(x, filters, side, stride)
        return self.node(result, "Conv", [x, self.weights[-1]], **window(side, stride))

    def depthwise_convolution(self, x: Tensor, side: int, stride: int) -> Tensor:
        result, attributes = super().depthwise_convolution(x, side, stride), window(side, stride)
        return self.node(result, "Conv", [x, self.weights[-1]], group=x.shape[1], **attributes)

    def max_pool(self, x: Tensor, side: int, stride: int) -> Tensor:
        return self.node(super().max_pool(x, side, stride), "MaxPool", [x], **window(side, stride))

    def average_pool(self, x: Tensor) -> Tensor:
        means = self.node(Tensor(f"{x.name}.means", x.value), "GlobalAveragePool", [x])
        return self.node(super().average_pool(x), "Flatten", [means])

    def batch_norm(self, x: Tensor) -> Tensor:
        return self.node(super().batch_norm(x), "BatchNormalization", [x, *self.weights[-4:]])

    def relu(self, x: Tensor) -> Tensor:
        return self.node(super().relu(x), "Relu", [x])

    def relu6(self, x: Tensor) -> Tensor:
        return self.node(super().relu6(x), "Clip", [x, self.literal(0), self.literal(6)])

    def linear(self, x: Tensor, width: int, is_transposed: bool = True) -> Tensor:
        result = super().linear(x, width, is_transposed)
        return self.node(result, "Gemm", [x, *self.weights[-2:]], transB=int(is_transposed))

    def layer_norm(self, x: Tensor) -> Tensor:
        return self.node(super().layer_norm(x), "LayerNormalization", [x, *self.weights[-2:]])

    def softmax(self, x: Tensor) -> Tensor:
        return self.node(super().softmax(x), "Softmax", [x])

    def gelu(self, x: Tensor) -> Tensor:
        return self.node(super().gelu(x), "com.microsoft.FastGelu", [x])

    def masked(self, mask: Tensor, x: Tensor) -> Tensor:
        lowest = self.literal(float(np.finfo(np.float32).min))
        return self.node(super().masked(mask, x), "Where", [mask, x, lowest])

    def onnx(self, result: Tensor) -> bytes:
        inputs = {each.name: each.value for each in self.arguments}
        outputs = {each.name: each.value for each in (result, *self.further_results)}
        return onnx_file.model(self.nodes, self.initializers, inputs, outputs)
