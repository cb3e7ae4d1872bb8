"""ResNet-18 in int8, as Torch-MLIR writes a statically quantised model: convolutions of i8 with
sums in i32, which element-wise ops take through f32 and back to i8. The peer gets QLinearConv."""

import math
from dataclasses import dataclass

import numpy as np

from .networks import Size
from .onnx_forms import TwinFunction, window
from .torch_forms import Tensor, typed, window_attributes, windows

LOWEST, HIGHEST = -128, 127
# Weights have seven bits, since the peer's fastest kernel for AVX2 saturates with eight.
LARGEST_WEIGHT = 63


@dataclass
class Quantized:
    codes: Tensor
    scale: float
    zero_point: int


def parameters(f: TwinFunction, x: Quantized) -> list[Tensor]:
    """The peer's activations are unsigned, which is its fastest form."""
    return [f.literal(x.scale), f.literal(x.zero_point - LOWEST, "uint8")]


def quantize(f: TwinFunction, x: Tensor) -> Quantized:
    """Calibrated on the one input. After a ReLU the zero point is the lowest code, so the peer's
    saturation does the ReLU's work."""
    low, high = min(x.value.min(), 0), x.value.max()
    scale = float(np.float32((high - low) / (HIGHEST - LOWEST)))
    zero_point = LOWEST - round(low / scale)
    body = f"""%scale = arith.truncf {f.scalar(scale, "f64")} : f64 to f32;
        %a = arith.divf %in0, %scale : f32; %b = math.roundeven %a : f32;
        %c = arith.addf %b, {f.scalar(float(zero_point))} : f32;
        %d = arith.maximumf %c, {f.scalar(float(LOWEST))} : f32;
        %e = arith.minimumf %d, {f.scalar(float(HIGHEST))} : f32;
        %r = arith.fptosi %e : f32 to i8"""
    value = np.clip(np.rint(x.value / scale) + zero_point, LOWEST, HIGHEST).astype(np.int8)
    result = Quantized(f.elementwise([x], body, value), scale, zero_point)
    f.node(result.codes, "QuantizeLinear", [x, *parameters(f, result)])
    return result


def dequantize(f: TwinFunction, x: Quantized) -> Tensor:
    body = f"""%a = arith.extsi %in0 : i8 to i32;
        %b = arith.subi %a, {f.scalar(x.zero_point, "i32")} : i32;
        %c = arith.sitofp %b : i32 to f32;
        %scale = arith.truncf {f.scalar(x.scale, "f64")} : f64 to f32;
        %r = arith.mulf %c, %scale : f32"""
    value = (x.codes.value.astype(np.float64) - x.zero_point) * x.scale
    result = f.elementwise([x.codes], body, value)
    return f.node(result, "DequantizeLinear", [x.codes, *parameters(f, x)])


def sum_windows(f: TwinFunction, x: Quantized, weight: Tensor, bias: Tensor, stride: int) -> Tensor:
    side = weight.shape[-1]
    image = f.pad(x.codes, side // 2, x.zero_point)
    patches = windows(image.value.astype(np.float64) - x.zero_point, side, stride)
    value = np.tensordot(patches, weight.value.astype(np.float64), ([1, 4, 5], [1, 2, 3]))
    value = (value + bias.value).transpose(0, 3, 1, 2).astype(np.int32)
    operands = f"ins({typed([bias])}) outs({typed([f.empty(value.shape, 'i32')])})"
    start = f.emit(f"linalg.broadcast {operands} dimensions = [0, 2, 3]", value)
    inputs = f"{image.name}, {weight.name}, {f.scalar(x.zero_point, 'i32')}, {f.scalar(0, 'i32')}"
    operands = f"ins({inputs} : {image.type}, {weight.type}, i32, i32) outs({typed([start])})"
    op = f"linalg.conv_2d_nchw_fchw_q {window_attributes(stride)}"
    return f.emit(f"{op} {operands} -> {start.type}", value)


def convolution(
    f: TwinFunction, x: Quantized, filters: int, side: int, stride: int, has_relu: bool
) -> Quantized:
    """Its batch norm has been folded into the bias and into a scale for each filter."""
    shape = filters, x.codes.shape[1], side, side
    weight = f.stored(f.random.integers(-LARGEST_WEIGHT, LARGEST_WEIGHT + 1, shape, np.int8))
    spread = math.sqrt(4 / shape[1]) / side / LARGEST_WEIGHT
    scales = f.weight([filters], spread, spread / 4)
    steps = scales.value.astype(np.float64) * x.scale
    bias = f.stored(np.rint(f.random.uniform(-0.25, 0.25, filters) / steps).astype(np.int32))
    sums = sum_windows(f, x, weight, bias, stride)
    body = f"""%a = arith.sitofp %in0 : i32 to f32;
        %step = arith.mulf %in1, {f.scalar(x.scale)} : f32; %r = arith.mulf %a, %step : f32"""
    maps = [f.broadcast_map(sums.shape, sums.shape), f.map_name(4, ["d1"])]
    real = f.elementwise([sums, scales], body, sums.value * steps[:, None, None], maps)
    result = quantize(f, f.relu(real) if has_relu else real)
    inputs = [x.codes, *parameters(f, x), weight, scales, f.literal([0] * filters, "int8")]
    inputs += [*parameters(f, result), bias]
    f.node(result.codes, "QLinearConv", inputs, **window(side, stride))
    return result


def max_pool(f: TwinFunction, x: Quantized, side: int, stride: int) -> Quantized:
    image = f.pad(x.codes, side // 2, LOWEST)
    value = windows(image.value, side, stride).max((4, 5))
    op = f"pooling_nchw_max {window_attributes(stride)}"
    inputs = [image, f.empty((side, side), "i8")]
    codes = f.named(op, inputs, f.filled(value.shape, LOWEST, "i8"), value)
    f.node(codes, "MaxPool", [x.codes], **window(side, stride))
    return Quantized(codes, x.scale, x.zero_point)


def add_and_relu(f: TwinFunction, a: Quantized, b: Quantized) -> Quantized:
    result = quantize(f, f.relu(f.binary("addf", dequantize(f, a), dequantize(f, b))))
    inputs = [a.codes, *parameters(f, a), b.codes, *parameters(f, b), *parameters(f, result)]
    f.node(result.codes, "com.microsoft.QLinearAdd", inputs)
    return result


def resnet18(f: TwinFunction, size: Size) -> Tensor:
    """The classifier stays in f32."""
    x = quantize(f, f.argument(1, 3, size.side, size.side))
    x = max_pool(f, convolution(f, x, 64 // size.thinning, 7, 2, True), 3, 2)
    for full_width in 64, 64, 128, 128, 256, 256, 512, 512:
        width = full_width // size.thinning
        stride = 1 if width == x.codes.shape[1] else 2
        y = convolution(f, convolution(f, x, width, 3, stride, True), width, 3, 1, False)
        x = add_and_relu(f, y, x if stride == 1 else convolution(f, x, width, 1, stride, False))
    return f.linear(f.average_pool(dequantize(f, x)), 1000 // size.thinning)
