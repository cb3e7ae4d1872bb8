"""Writes a function in the forms that Torch-MLIR's linalg-on-tensors back end emits, and computes
each op's result with NumPy as it goes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TextIO

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = Sequence[int]

WEIGHT_FORMS = ("resource", "hex", "elided")
ARITHMETIC: dict[str, Callable[[Array, Array | float], Array]] = {
    "addf": np.add,
    "subf": np.subtract,
    "mulf": np.multiply,
    "divf": np.divide,
}
NUMPY_TYPES = {"f32": "float64", "i1": "bool", "i8": "int8", "i32": "int32", "i64": "int64"}
ELEMENTS = {numpy: ours for ours, numpy in NUMPY_TYPES.items()} | {"float32": "f32"}
MINUS_INFINITY = "0xFF800000"


def tensor_type(shape: Shape, element: str = "f32") -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


@dataclass
class Tensor:
    name: str
    value: Array  # f32 is computed in float64, so that the reference's own rounding is negligible

    @property
    def shape(self) -> tuple[int, ...]:
        return self.value.shape

    @property
    def element(self) -> str:
        return ELEMENTS[self.value.dtype.name]

    @property
    def type(self) -> str:
        return tensor_type(self.shape, self.element)


def typed(tensors: Sequence[Tensor]) -> str:
    return f"{', '.join(t.name for t in tensors)} : {', '.join(t.type for t in tensors)}"


def windows(image: Array, side: int, stride: int) -> Array:
    """From NCHW to NCHW and then the window's rows and columns."""
    every = sliding_window_view(sliding_window_view(image, side, axis=2), side, axis=3)
    return every[:, :, ::stride, ::stride]


def window_attributes(stride: int) -> str:
    return f"{{dilations = dense<1> : vector<2xi64>, strides = dense<{stride}> : vector<2xi64>}}"


class Function:
    """As after Torch-MLIR's clean-up, constants come first and equal pure ops are shared."""

    def __init__(self, name: str, seed: int, weight_form: str) -> None:
        self.name, self.weight_form = name, weight_form
        self.random = np.random.default_rng(seed)
        self.maps: dict[str, str] = {}
        self.constants: list[str] = []
        self.lines: list[str] = []
        self.shared: dict[str, str] = {}
        self.resources: dict[str, Array] = {}
        self.arguments: list[Tensor] = []
        self.further_results: list[Tensor] = []
        self.weight_bytes = 0
        self.num_values = 0

    def emit(self, op: str, value: Array) -> Tensor:
        self.num_values += 1
        self.lines.append(f"%{self.num_values} = {op}")
        return Tensor(f"%{self.num_values}", value)

    def emit_once(self, op: str, value: Array) -> Tensor:
        if op not in self.shared:
            self.shared[op] = self.emit(op, value).name
        return Tensor(self.shared[op], value)

    def constant(self, attribute: str) -> str:
        name = f"%cst_{len(self.constants)}"
        self.constants.append(f"{name} = arith.constant {attribute}")
        return name

    def scalar(self, value: float | str, element: str = "f32") -> str:
        text = f"{value:.9e} : {element}" if isinstance(value, float) else f"{value} : {element}"
        if text not in self.shared:
            self.shared[text] = self.constant(text)
        return self.shared[text]

    def argument(self, *shape: int) -> Tensor:
        value = self.random.standard_normal(shape, np.float32)
        self.arguments.append(Tensor(f"%arg{len(self.arguments)}", value.astype(np.float64)))
        return self.arguments[-1]

    def weight(self, shape: Shape, middle: float, spread: float) -> Tensor:
        """Uniform within `spread` of `middle`."""
        shares = self.random.random(shape, np.float32)
        return self.stored(shares * (2 * spread) + (middle - spread))

    def stored(self, value: Array) -> Tensor:
        shape = value.shape
        self.weight_bytes += value.nbytes
        if self.weight_form == "hex":
            attribute = f'dense<"0x{value.tobytes().hex().upper()}">'
        elif self.weight_form == "elided":
            attribute = "dense_resource<__elided__>"
        else:
            sizes = "_".join(map(str, shape))
            key = f"torch_tensor_{sizes}_torch.{value.dtype}_{len(self.resources)}"
            self.resources[key] = value
            attribute = f"dense_resource<{key}>"
        return Tensor(self.constant(f"{attribute} : {Tensor('', value).type}"), value)

    def mask(self, value: Array) -> Tensor:
        digits = np.packbits(value, bitorder="little").tobytes().hex().upper()
        attribute = f'dense<"0x{digits}"> : {tensor_type(value.shape, "i1")}'
        return Tensor(self.constant(attribute), value)

    def empty(self, shape: Shape, element: str = "f32") -> Tensor:
        value = np.broadcast_to(np.zeros((), NUMPY_TYPES[element]), shape)
        return self.emit_once(f"tensor.empty() : {tensor_type(shape, element)}", value)

    def filled(self, shape: Shape, value: float | str = 0.0, element: str = "f32") -> Tensor:
        empty = self.empty(shape, element)
        operands = f"ins({self.scalar(value, element)} : {element}) outs({typed([empty])})"
        return self.emit_once(f"linalg.fill {operands} -> {empty.type}", empty.value)

    def named(self, op: str, inputs: Sequence[Tensor], output: Tensor, value: Array) -> Tensor:
        operands = f"ins({typed(inputs)}) outs({typed([output])})"
        return self.emit(f"linalg.{op} {operands} -> {output.type}", value)

    def map_name(self, rank: int, results: Sequence[str]) -> str:
        text = f"affine_map<({', '.join(f'd{i}' for i in range(rank))}) -> ({', '.join(results)})>"
        return self.maps.setdefault(text, f"#map{len(self.maps) or ''}")

    def broadcast_map(self, shape: Shape, whole: Shape) -> str:
        """By NumPy's rules, which are PyTorch's."""
        dimensions = enumerate(shape, len(whole) - len(shape))
        return self.map_name(len(whole), [f"d{i}" if n == whole[i] else "0" for i, n in dimensions])

    def generic(
        self,
        inputs: Sequence[Tensor],
        outputs: Sequence[Tensor],
        maps: Sequence[str],
        kinds: Sequence[str],
        body: str,
    ) -> str:
        """The body's lines are between semicolons. It has %in0 and so on, and %out0 and so on."""
        arguments = [f"%in{i}: {t.element}" for i, t in enumerate(inputs)]
        arguments += [f"%out{i}: {t.element}" for i, t in enumerate(outputs)]
        iterators = ", ".join(f'"{kind}"' for kind in kinds)
        head = f"{{indexing_maps = [{', '.join(maps)}], iterator_types = [{iterators}]}}"
        lines = "".join(f"      {line.strip()}\n" for line in body.split(";"))
        return (
            f"linalg.generic {head} ins({typed(inputs)}) outs({typed(outputs)}) {{\n"
            f"    ^bb0({', '.join(arguments)}):\n{lines}"
            f"    }} -> ({', '.join(t.type for t in outputs)})"
        )

    def elementwise(
        self, inputs: Sequence[Tensor], body: str, value: Array, maps: Sequence[str] = ()
    ) -> Tensor:
        """The body makes %r."""
        shape, empty = value.shape, self.empty(value.shape, ELEMENTS[value.dtype.name])
        maps = [*(maps or (self.broadcast_map(t.shape, shape) for t in inputs))]
        maps.append(self.broadcast_map(shape, shape))
        kinds, body = ["parallel"] * len(shape), f"{body}; linalg.yield %r : {empty.element}"
        return self.emit(self.generic(inputs, [empty], maps, kinds, body), value)

    def binary(self, op: str, a: Tensor, b: Tensor | float) -> Tensor:
        compute = ARITHMETIC[op]
        if isinstance(b, Tensor):
            body = f"%r = arith.{op} %in0, %in1 : f32"
            return self.elementwise([a, b], body, compute(a.value, b.value))
        body = f"%k = arith.truncf {self.scalar(b, 'f64')} : f64 to f32; "
        return self.elementwise([a], f"{body}%r = arith.{op} %in0, %k : f32", compute(a.value, b))

    def unary(self, op: str, x: Tensor, value: Array) -> Tensor:
        return self.elementwise([x], f"%r = math.{op} %in0 : f32", value)

    def sum_rows(self, x: Tensor) -> Tensor:
        """Along the last dimension, which stays."""
        value = x.value.sum(-1, keepdims=True)
        maps = [self.broadcast_map(shape, x.shape) for shape in (x.shape, value.shape)]
        kinds = ["parallel"] * (len(x.shape) - 1) + ["reduction"]
        body = "%r = arith.addf %in0, %out0 : f32; linalg.yield %r : f32"
        return self.emit(self.generic([x], [self.filled(value.shape)], maps, kinds, body), value)

    def max_rows(self, x: Tensor) -> Tensor:
        """The same for a maximum, which comes with an index that nothing uses."""
        *rows, last = (f"d{i}" for i in range(len(x.shape)))
        maps = [self.map_name(len(x.shape), each) for each in ([*rows, last], rows, rows)]
        outputs = [self.filled(x.shape[:-1], MINUS_INFINITY), self.filled(x.shape[:-1], "0", "i64")]
        body = f"""%i = linalg.index {len(rows)} : index; %n = arith.index_cast %i : index to i64;
            %r = arith.maximumf %in0, %out0 : f32; %more = arith.cmpf ogt, %in0, %out0 : f32;
            %at = arith.select %more, %n, %out1 : i64; linalg.yield %r, %at : f32, i64"""
        op = self.generic([x], outputs, maps, ["parallel"] * len(rows) + ["reduction"], body)
        self.num_values += 1
        self.lines.append(f"%{self.num_values}:2 = {op}")
        largest = Tensor(f"%{self.num_values}#0", x.value.max(-1))
        return self.reshape(largest, [*x.shape[:-1], 1], [1] * (len(rows) - 1) + [2])

    def reshape(self, x: Tensor, shape: Shape, group_lengths: Sequence[int]) -> Tensor:
        """Each dimension of the lower rank stands for a group of the other's."""
        ends = np.cumsum(group_lengths)
        groups = [list(range(end - length, end)) for end, length in zip(ends, group_lengths)]
        op = f"collapse_shape {x.name} {groups}"
        if len(shape) > len(x.shape):
            op = f"expand_shape {x.name} {groups} output_shape {list(shape)}"
        types = f"{x.type} into {tensor_type(shape)}"
        return self.emit(f"tensor.{op} : {types}", x.value.reshape(shape))

    def transpose(self, x: Tensor, *permutation: int) -> Tensor:
        value = x.value.transpose(permutation)
        operands = f"ins({typed([x])}) outs({typed([self.empty(value.shape)])})"
        return self.emit(f"linalg.transpose {operands} permutation = {list(permutation)}", value)

    def columns(self, x: Tensor, start: int, count: int) -> Tensor:
        value, leading = x.value[..., range(start, start + count)], [0] * (len(x.shape) - 1)
        lists = f"{[*leading, start]} {list(value.shape)} {[1] * len(x.shape)}"
        types = f"{x.type} to {tensor_type(value.shape)}"
        return self.emit(f"tensor.extract_slice {x.name}{lists} : {types}", value)

    def append_rows(self, a: Tensor, b: Tensor) -> Tensor:
        value = np.concatenate([a.value, b.value], -2)
        types = f"({a.type}, {b.type}) -> {tensor_type(value.shape)}"
        return self.emit(f"tensor.concat dim({value.ndim - 2}) {a.name}, {b.name} : {types}", value)

    def pad(self, x: Tensor, margin: int, filler: float = 0.0) -> Tensor:
        if not margin:
            return x
        margins = [0, 0, margin, margin]
        value = np.pad(x.value, [(n, n) for n in margins], constant_values=filler)
        scalar = self.scalar(MINUS_INFINITY if filler == -math.inf else filler, x.element)
        return self.emit(
            f"tensor.pad {x.name} low{margins} high{margins} {{\n"
            f"    ^bb0({', '.join(f'%i{i}: index' for i in range(4))}):\n"
            f"      tensor.yield {scalar} : {x.element}\n"
            f"    }} : {x.type} to {tensor_type(value.shape, x.element)}",
            value,
        )

    def matmul(self, a: Tensor, b: Tensor) -> Tensor:
        value = a.value @ b.value
        op = "matmul" if len(a.shape) == 2 else "batch_matmul"
        return self.named(op, [a, b], self.filled(value.shape), value)

    def convolution(self, x: Tensor, filters: int, side: int, stride: int = 1) -> Tensor:
        channels = x.shape[1]
        weight = self.weight((filters, channels, side, side), 0, math.sqrt(4 / channels) / side)
        x = self.pad(x, side // 2)
        value = np.tensordot(windows(x.value, side, stride), weight.value, ([1, 4, 5], [1, 2, 3]))
        value = value.transpose(0, 3, 1, 2)
        op = f"conv_2d_nchw_fchw {window_attributes(stride)}"
        return self.named(op, [x, weight], self.filled(value.shape), value)

    def depthwise_convolution(self, x: Tensor, side: int, stride: int) -> Tensor:
        weight = self.weight((x.shape[1], 1, side, side), 0, math.sqrt(6) / side)
        weight = self.reshape(weight, (x.shape[1], side, side), [2, 1, 1])
        x = self.pad(x, side // 2)
        value = np.einsum("nchwij,cij->nchw", windows(x.value, side, stride), weight.value)
        op = f"depthwise_conv_2d_nchw_chw {window_attributes(stride)}"
        return self.named(op, [x, weight], self.filled(value.shape), value)

    def max_pool(self, x: Tensor, side: int, stride: int) -> Tensor:
        x = self.pad(x, side // 2, -math.inf)
        value = windows(x.value, side, stride).max((4, 5))
        op, inputs = f"pooling_nchw_max {window_attributes(stride)}", [x, self.empty((side, side))]
        return self.named(op, inputs, self.filled(value.shape, MINUS_INFINITY), value)

    def average_pool(self, x: Tensor) -> Tensor:
        """Of each whole channel, and then flattened."""
        value = x.value.sum((2, 3), keepdims=True)
        op, inputs = f"pooling_nchw_sum {window_attributes(1)}", [x, self.empty(x.shape[2:])]
        total = self.named(op, inputs, self.filled(value.shape), value)
        mean = self.binary("divf", total, float(math.prod(x.shape[2:])))
        return self.reshape(mean, x.shape[:2], [1, 3])

    def batch_norm(self, x: Tensor) -> Tensor:
        ranges = (1.0, 0.25), (0.0, 0.25), (0.0, 0.25), (1.0, 0.25)
        parameters = [self.weight(x.shape[1:2], *each) for each in ranges]
        scale, bias, mean, variance = (each.value[:, None, None] for each in parameters)
        body = f"""%epsilon = arith.truncf {self.scalar(1e-5, "f64")} : f64 to f32;
            %a = arith.addf %in4, %epsilon : f32; %b = math.rsqrt %a : f32;
            %c = arith.subf %in0, %in3 : f32; %d = arith.mulf %c, %b : f32;
            %e = arith.mulf %d, %in1 : f32; %r = arith.addf %e, %in2 : f32; linalg.yield %r : f32"""
        whole = self.broadcast_map(x.shape, x.shape)
        maps = [whole, *[self.map_name(4, ["d1"])] * 4, whole]
        op = self.generic([x, *parameters], [x], maps, ["parallel"] * 4, body)
        return self.emit(op, (x.value - mean) / np.sqrt(variance + 1e-5) * scale + bias)

    def relu(self, x: Tensor) -> Tensor:
        zero = self.scalar(0.0)
        body = f"%c = arith.cmpf ugt, %in0, {zero} : f32; %r = arith.select %c, %in0, {zero} : f32"
        return self.elementwise([x], body, np.maximum(x.value, 0))

    def relu6(self, x: Tensor) -> Tensor:
        """Its bounds come as tensors of rank 0."""
        for predicate, bound in ("ogt", 0.0), ("olt", 6.0):
            limit = self.emit_once(f"arith.constant dense<{bound}> : tensor<f32>", np.array(bound))
            body = f"%c = arith.cmpf {predicate}, %in0, %in1 : f32; "
            body += "%r = arith.select %c, %in0, %in1 : f32"
            x = self.elementwise([x, limit], body, x.value.clip(0, bound or None))
        return x

    def linear(self, x: Tensor, width: int, is_transposed: bool = True) -> Tensor:
        """Of a matrix. PyTorch's layer keeps a row for each output, and GPT-2's a column."""
        shape, spread = (x.shape[1], width), math.sqrt(3 / x.shape[1])
        weight = self.weight(shape[::-1] if is_transposed else shape, 0, spread)
        product = self.matmul(x, self.transpose(weight, 1, 0) if is_transposed else weight)
        return self.binary("addf", product, self.weight([width], 0, 0.1))

    def layer_norm(self, x: Tensor) -> Tensor:
        width = x.shape[-1]
        centred = self.binary("subf", x, self.binary("divf", self.sum_rows(x), float(width)))
        squares = self.sum_rows(self.binary("mulf", centred, centred))
        variance = self.binary("addf", self.binary("divf", squares, float(width)), 1e-5)
        x = self.binary("mulf", centred, self.unary("rsqrt", variance, variance.value**-0.5))
        x = self.binary("mulf", x, self.weight([width], 1, 0.25))
        return self.binary("addf", x, self.weight([width], 0, 0.25))

    def softmax(self, x: Tensor) -> Tensor:
        x = self.binary("subf", x, self.max_rows(x))
        powers = self.unary("exp", x, np.exp(x.value))
        return self.binary("divf", powers, self.sum_rows(powers))

    def gelu(self, x: Tensor) -> Tensor:
        """GPT-2's formula, op by op."""
        body = f"%r = math.powf %in0, {self.scalar(3.0)} : f32"
        cube = self.binary("mulf", self.elementwise([x], body, x.value**3), 0.044715)
        inner = self.binary("mulf", self.binary("addf", x, cube), math.sqrt(2 / math.pi))
        gate = self.binary("addf", self.unary("tanh", inner, np.tanh(inner.value)), 1.0)
        return self.binary("mulf", self.binary("mulf", x, 0.5), gate)

    def masked(self, mask: Tensor, x: Tensor) -> Tensor:
        lowest = float(np.finfo(np.float32).min)
        body = f"%r = arith.select %in0, %in1, {self.scalar(lowest)} : f32"
        return self.elementwise([mask, x], body, np.where(mask.value, x.value, lowest))

    def write(self, file: TextIO, result: Tensor) -> None:
        results = [result, *self.further_results]
        file.writelines(f"{name} = {text}\n" for text, name in self.maps.items())
        parameters = ", ".join(f"{each.name}: {each.type}" for each in self.arguments)
        file.write(
            f'module attributes {{torch.debug_module_name = "{self.name}"}} {{\n'
            f"  func.func @main({parameters}) -> ({', '.join(t.type for t in results)}) {{\n"
        )
        file.writelines(f"    {line}\n" for line in self.constants + self.lines)
        file.write(f"    return {typed(results)}\n  }}\n}}\n")
        if self.resources:
            file.write("\n{-#\n  dialect_resources: {\n    builtin: {")
            for number, (key, value) in enumerate(self.resources.items()):
                file.write(f'{"," if number else ""}\n      {key}: "0x04000000')
                file.write(value.tobytes().hex().upper() + '"')
            file.write("\n    }\n  }\n#-}\n")
