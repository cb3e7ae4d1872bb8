"""The cases, in groups. Each has rows that are longer than a vector and no multiple of one."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import specification as spec
from case import Array, Case, Constant, Shape, Tensor
from numpy import float16 as f16, float32 as f32, float64 as f64, inf, nan
from numpy import int8 as i8, int16 as i16, int32 as i32, int64 as i64, uint8 as u8, uint16 as u16

Cases = Iterator[Case]
random = np.random.RandomState(1)
IGNORE: dict[str, object] = {"nan_mode": "IGNORE"}


def values(dtype: Any, *shape: int) -> Array:
    if dtype is bool or np.dtype(dtype).kind == "f":
        return np.asarray(random.randn(*shape) * 3 > 0 if dtype is bool else
                          random.randn(*shape) * 3, dtype)
    limits = np.iinfo(dtype)
    return np.asarray(random.randint(limits.min, limits.max + 1, shape, dtype))


def scalar(value: float, dtype: Any) -> Constant:
    return Constant(np.array([value], dtype))


def specials(*shape: int) -> Array:
    return random.choice([nan, inf, -inf, 1.5, -2.0, 7.0, 3.0], shape).astype(f32)


def floats() -> Cases:
    x, y = values(f32, 2, 1, 37), values(f32, 1, 3, 37)
    for op, result in {"add": x + y, "sub": x - y, "equal": x == y, "greater": x > y,
                       "greater_equal": x >= y}.items():
        yield Case(op, [x, y], result)
    yield Case("add", [x, y[:, :, :1]], x + y[:, :, :1])
    yield Case("sub", [x[0, 0, 0], x[1, 0, 0]], x[0, 0, 0] - x[1, 0, 0])
    yield Case("mul", [x, y, scalar(0, i8)], x * y)
    yield Case("pow", [abs(x), y], abs(x) ** y, tolerance=1e-6)
    yield Case("select", [y[:, :, :1] > 0, x, y], np.where(y[:, :, :1] > 0, x, y))
    yield Case("negate", [x, scalar(0, f32), scalar(0, f32)], -x)
    for op, result in {"abs": abs(x), "ceil": np.ceil(x), "floor": np.floor(x), "identity": x,
                       "reciprocal": 1 / x}.items():
        yield Case(op, [x], result)
    for op, result in {"cos": np.cos(x), "sin": np.sin(x), "exp": np.exp(x), "tanh": np.tanh(x),
                       "erf": np.vectorize(math.erf)(x).astype(f32),
                       "sigmoid": 1 / (1 + np.exp(-x))}.items():
        yield Case(op, [x], result, tolerance=1e-6)
    yield Case("log", [abs(x)], np.log(abs(x)), tolerance=1e-6)
    yield Case("rsqrt", [abs(x)], 1 / np.sqrt(abs(x)))
    for dtype in (f16, f64):
        yield Case("add", [x.astype(dtype), y.astype(dtype)], x.astype(dtype) + y.astype(dtype))
    x, y = specials(67), specials(67)
    yield Case("maximum", [x, y], np.maximum(x, y))
    yield Case("minimum", [x, y], np.minimum(x, y))
    yield Case("maximum", [x, y], np.fmax(x, y), IGNORE)
    yield Case("minimum", [x, y], np.fmin(x, y), IGNORE)
    yield Case("greater_equal", [x, y], x >= y)
    bounds: dict[str, object] = {"min_val": "0.0 : f32", "max_val": "6.0 : f32"}
    yield Case("clamp", [x], np.clip(x, 0, 6), bounds)
    yield Case("clamp", [x], np.fmin(np.fmax(x, 0), 6), bounds | IGNORE)


def integers() -> Cases:
    for dtype in (i8, i32, u8):
        x, y, signed = values(dtype, 3, 37), values(dtype, 1, 37), dtype is not u8
        for op, result in {"add": x + y, "sub": x - y, "bitwise_and": x & y, "bitwise_or": x | y,
                           "bitwise_xor": x ^ y, "maximum": np.maximum(x, y), "greater": x > y,
                           "minimum": np.minimum(x, y), "greater_equal": x >= y}.items():
            yield Case(op, [x, y], result, is_as_stock=signed)
        yield Case("abs", [x], abs(x), is_as_stock=signed)
        yield Case("bitwise_not", [x], ~x, is_as_stock=signed)
        name = Tensor(x).element
        bounds: dict[str, object] = {"min_val": f"5 : {name}",
                                     "max_val": f"{100 if signed else 200} : {name}"}
        yield Case("clamp", [x], np.clip(x, 5, 100 if signed else 200), bounds, is_as_stock=signed)
    x, counts = values(i32, 2, 32), np.arange(32, dtype=i32)[None]
    yield Case("intdiv", [x, counts * 2 - 31], np.trunc(x / (counts * 2 - 31)).astype(i32))
    yield Case("equal", [x & 3, counts & 3], x & 3 == counts & 3)
    yield Case("logical_left_shift", [x, counts], x << counts)
    yield Case("logical_right_shift", [x, counts], (x.view("u4") >> counts).astype(i32))
    yield Case("arithmetic_right_shift", [x, counts], x >> counts, {"round": False})
    yield Case("arithmetic_right_shift", [x, counts], spec.scale(x, 1, counts).astype(i32),
               {"round": True})
    yield Case("clz", [x >> counts], np.array(
        [[32 - (int(v) & 0xFFFFFFFF).bit_length() for v in row] for row in x >> counts], i32))
    p, q = values(bool, 2, 37), values(bool, 2, 1)
    for op, result in {"and": p & q, "or": p | q, "xor": p ^ q}.items():
        yield Case(f"logical_{op}", [p, q], result)
    yield Case("logical_not", [p], ~p)


def casts() -> Cases:
    x = np.array([0.5, 1.5, -2.5, -0.0, 126.7, 127.5, -128.6, 255.5, 4e4, -4e4, 65504, inf, -inf,
                  2**31, -2**31, 2**31 - 128, 5e9, 2.0**63, -2.0**63, 1e19, 1e20] * 2)
    for source in (f16, f32, f64):
        for target in (i8, i16, i32, i64, u8, np.uint32, np.uint64):
            yield Case("cast", [x.astype(source)],
                       spec.saturate(np.rint(x.astype(source)).astype(f64), target),
                       is_as_stock=source is f32 and target in (i8, i16, i32))
        yield Case("cast", [x.astype(source)], x != 0)
    for before, after in [(i8, i32), (i32, i8), (i32, f32), (i8, f16), (bool, i8), (bool, f32),
                          (f32, f16), (f16, f32), (f32, f64), (i64, i16), (u8, f32), (u8, i32),
                          (np.uint32, f32), (i8, u8)]:
        y = values(before, 37)
        yield Case("cast", [y], y.astype(after), is_as_stock="u" not in
                   np.dtype(before).kind + np.dtype(after).kind)
    yield Case("cast", [np.arange(-256, 4096, 128, i32)], np.arange(-256, 4096, 128) != 0)
    y = values(f16, 37)
    yield Case("cast", [y], Tensor(spec.to_bf16(y), "bf16"), is_as_stock=False)
    eighths = np.arange(-15, 16, dtype=f32) / 8
    yield Case("cast", [eighths + f32(1e-4) * np.sign(eighths)], Tensor(eighths, "f8E4M3FN"),
               is_as_stock=False)


def rescale(x: Array, out: Any, zero_points: tuple[int, int], shifts: list[int],
            mode: str = "SINGLE_ROUND", multiplier: Any = i32) -> Case:
    """Unsigned values are passed as signless ones, with the attribute that says so."""
    factors = abs(values(multiplier, len(shifts)))
    scaled = spec.scale(x.astype(i64) - zero_points[0], factors, shifts, mode == "DOUBLE_ROUND")
    result = spec.saturate(scaled + zero_points[1], out)
    before, after = (f"i{array.itemsize}" for array in (x, result))
    points = [Constant(np.array([point]).astype(dtype))
              for point, dtype in zip(zero_points, (before, after))]
    return Case("rescale", [x.view(before), Constant(factors), Constant(np.array(shifts, i8)),
                            *points], result.view(after),
                {"scale32": multiplier is i32, "rounding_mode": mode,
                 "per_channel": len(shifts) > 1, "input_unsigned": x.dtype.kind == "u",
                 "output_unsigned": result.dtype.kind == "u"})


def fixed_point() -> Cases:
    x, y = values(i8, 2, 37), values(i8, 2, 1)
    wide, other = values(i32, 2, 37) >> 8, values(i32, 2, 37)
    yield Case("mul", [x, y, scalar(0, i8)], x.astype(i32) * y)
    yield Case("mul", [wide, other, scalar(0, i8)], wide * other)
    yield Case("mul", [wide, other, scalar(30, i8)], spec.scale(wide, other, 30).astype(i32))
    for shift in (0, 27):
        yield Case("mul", [wide, other, np.array([shift], i8)],
                   spec.scale(wide, other, shift).astype(i32), is_as_stock=False)
    yield Case("negate", [x, scalar(-20, i8), scalar(-90, i8)],
               spec.saturate(-110 - x.astype(i32), i8))
    yield Case("negate", [x, np.array([5], i8), np.array([99], i8)],
               spec.saturate(104 - x.astype(i32), i8))
    for dtype in (i16, i32, i64):
        z = values(dtype, 37)
        yield Case("negate", [z, scalar(0, dtype), scalar(0, dtype)], -z)
    shifts = random.randint(25, 45, wide.shape).astype(i8)
    for mode in ("SINGLE_ROUND", "DOUBLE_ROUND"):
        yield Case("apply_scale", [wide, abs(other), shifts],
                   spec.scale(wide, abs(other), shifts, mode == "DOUBLE_ROUND").astype(i32),
                   {"rounding_mode": mode})
        yield rescale(wide >> 12, i8, (0, -7), [33 + k % 3 for k in range(37)], mode)
    yield rescale(x, i32, (-3, 0), [20])
    yield rescale(x.view(u8), i8, (200, 3), [30])
    yield rescale(x, u8, (-3, 130), [29])
    yield rescale(values(u16, 37), i16, (32768, 0), [14], multiplier=i16)
    table = values(i8, 256)
    yield Case("table", [x, table], table[x.astype(i32) + 128])
    z, table = np.append(values(i16, 35), np.array([-32768, 32767], i16)), values(i16, 513) >> 1
    yield Case("table", [z, Constant(table)], spec.lookup(z, table))


def reductions() -> Cases:
    x, n, p = values(f32, 3, 9, 21), values(i32, 3, 9, 21), values(f32, 3, 2, 21) > 0
    for axis in range(3):
        along: dict[str, object] = {"axis": axis}
        yield Case("reduce_sum", [x], x.cumsum(axis).take([-1], axis), along)
        yield Case("reduce_max", [x], x.max(axis, keepdims=True), along)
        yield Case("reduce_min", [n], n.min(axis, keepdims=True), along)
        yield Case("argmax", [n >> 30], (n >> 30).argmax(axis).astype(i32), along)
    along = {"axis": 1}
    yield Case("reduce_product", [x], x.cumprod(1)[:, -1:], along)
    yield Case("reduce_sum", [n], n.sum(1, i32, keepdims=True), along)
    yield Case("reduce_sum", [x.astype(f16)], x.astype(f16).cumsum(1)[:, -1:], along)
    yield Case("reduce_sum", [Tensor(spec.to_bf16(x), "bf16")],
               Tensor(spec.to_bf16(spec.to_bf16(x).cumsum(1)[:, -1:]), "bf16"), along)
    yield Case("reduce_all", [p], p.all(1, keepdims=True), along)
    yield Case("reduce_any", [p], p.any(1, keepdims=True), along)
    yield Case("argmax", [x[0, 0]], x[0, 0].argmax().astype(i32), {"axis": 0})
    y, u = specials(90, 2), values(u8, 5, 37)
    best = np.where(np.isnan(y[:, 0]), ~np.isnan(y[:, 1]), y[:, 1] > y[:, 0])
    for case in [Case("reduce_max", [y], y.max(1, keepdims=True), along),
                 Case("reduce_min", [y], y.min(1, keepdims=True), along),
                 Case("reduce_max", [y], np.fmax.reduce(y, 1, keepdims=True), along | IGNORE),
                 Case("reduce_min", [y], np.fmin.reduce(y, 1, keepdims=True), along | IGNORE),
                 Case("argmax", [y], y.argmax(1).astype(i32), along),
                 Case("argmax", [y], best.astype(i32), along | IGNORE),
                 Case("reduce_max", [u], u.max(1, keepdims=True), along),
                 Case("argmax", [u], u.argmax(1).astype(i64), along)]:
        case.is_as_stock = False
        yield case


def pools() -> Cases:
    x, n, y = values(f32, 2, 7, 6, 11), values(i8, 1, 7, 6, 19), specials(1, 7, 6, 11)
    for window in ({"kernel": [3, 2], "stride": [2, 1], "pad": [1, 1, 0, 1]},
                   {"kernel": [1, 3], "stride": [3, 3], "pad": [0, 0, 0, 0]}):
        attrs: dict[str, object] = {**window}
        yield Case("max_pool2d", [x], spec.pooled(x, -inf, **window).max(0), attrs)
        yield Case("max_pool2d", [n], spec.pooled(n, -128, **window).max(0), attrs)
        yield Case("max_pool2d", [n.view(u8)], spec.pooled(n.view(u8), 0, **window).max(0), attrs,
                   is_as_stock=False)
        yield Case("max_pool2d", [y], spec.pooled(y, -inf, **window).max(0), attrs,
                   is_as_stock=False)
        yield Case("max_pool2d", [y], np.fmax.reduce(spec.pooled(y, nan, **window)),
                   attrs | IGNORE, is_as_stock=False)
        for image in (x, x.astype(f16)):
            yield Case("avg_pool2d", [image, scalar(0, image.dtype), scalar(0, image.dtype)],
                       spec.average(image.astype(f32), 0, **window).astype(image.dtype),
                       attrs | {"acc_type": "f32"})
        yield Case("avg_pool2d", [n, scalar(-9, i8), scalar(100, i8)],
                   spec.saturate(spec.average(n.astype(i64) + 9, 100, **window), i8),
                   attrs | {"acc_type": "i32"})
        yield Case("avg_pool2d", [n.view(u8), scalar(0, u8), scalar(0, u8)],
                   spec.average(n.view(u8).astype(i64), 0, **window).astype(u8),
                   attrs | {"acc_type": "i32"}, is_as_stock=False)


def products_of(dtype: Any, total: Any, out: Any, points: tuple[int, int]) -> Cases:
    zeros = [scalar(point, dtype) for point in points]
    sums: dict[str, object] = {"acc_type": Tensor(np.zeros(1, total)).element}

    def operands(first: list[int], second: list[int]) -> tuple[Array, Array, Array, Array]:
        a, b = values(dtype, *first), values(dtype, *second)
        return a, b, a.astype(total) - points[0], b.astype(total) - points[1]

    def biases(count: int) -> Array:
        return values(i16 if out is i32 else out, count).astype(out)

    a, b, x, w = operands([2, 7, 5], [2, 5, 19])
    yield Case("matmul", [a, b, *zeros], (x[..., None] * w[:, None]).cumsum(2, total)[:, :, -1])
    for op, image, kernel, count, window in [
        ("conv2d", [2, 7, 6], [3, 2], 19, ([1, 1, 0, 1], [2, 1], [1, 2])),
        ("conv2d", [1, 3, 4], [1, 1], 1, ([0, 0, 0, 0], [1, 1], [1, 1])),
        ("conv3d", [1, 4, 3, 5], [2, 2, 3], 19, ([0, 1, 1, 0, 1, 1], [1, 2, 2], [2, 1, 1])),
    ]:
        moves = dict(zip(["pad", "stride", "dilation"], window))
        a, b, x, w = operands([*image, 3], [19, *kernel, 3])
        bias = biases(count)
        yield Case(op, [a, b, bias, *zeros],
                   spec.convolve(x, w, bias.astype(total), **moves).astype(out), sums | moves)
    moves = {"pad": [1, 1, 0, 1], "stride": [2, 1], "dilation": [1, 2]}
    for channels, multiplier in [(19, 1), (3, 2)]:
        a, b, x, w = operands([2, 7, 6, channels], [3, 2, channels, multiplier])
        bias = biases(channels * multiplier)
        yield Case("depthwise_conv2d", [a, b, bias, *zeros],
                   spec.depthwise(x, w, **moves).astype(out) + bias, sums | moves)
    for moves in ({"out_pad": [1, 0, -1, 2], "stride": [2, 3]},
                  {"out_pad": [-2, -1, 0, 0], "stride": [1, 1]}):
        a, b, x, w = operands([2, 3, 4, 3], [11, 3, 2, 3])
        bias = biases(11)
        yield Case("transpose_conv2d", [a, b, bias, *zeros],
                   spec.transposed(x, w, **moves).astype(out) + bias, sums | moves,
                   is_as_stock=False)


def products() -> Cases:
    yield from products_of(f32, f32, f32, (0, 0))
    yield from products_of(f16, f32, f16, (0, 0))
    yield from products_of(i8, i32, i32, (-128, 7))
    a, b = values(i16, 1, 3, 20), values(i16, 1, 20, 9)
    yield Case("matmul", [a, b, scalar(0, i16), scalar(0, i16)], Tensor(a.astype(i64) @ b, "i48"),
               is_as_stock=False)
    a, b = values(u8, 1, 3, 20), values(u8, 1, 20, 9)
    for point in (0, 200):
        yield Case("matmul", [a, b, scalar(point, u8), scalar(0, u8)],
                   (a.astype(i32) - point) @ b, is_as_stock=False)


def layouts() -> Cases:
    x, y, n = values(f32, 2, 5, 11), values(f32, 2, 3, 11), values(i8, 3, 19)
    yield Case("reshape", [x, Shape([11, -1])], x.reshape(11, -1))
    yield Case("reshape", [x[:1, :1, 0], Shape([])], x[0, 0, 0])
    yield Case("slice", [x, Shape([1, 1, 2]), Shape([1, 3, 8])], x[1:, 1:4, 2:10])
    yield Case("slice", [n, Shape([1, 2]), Shape([1, -1])], n[1:2, 2:], is_as_stock=False)
    yield Case("transpose", [x], x.transpose(2, 0, 1), {"perms": "array<i32: 2, 0, 1>"})
    yield Case("tile", [n, Shape([2, 3])], np.tile(n, [2, 3]))
    yield Case("pad", [x, Shape([0, 1, 2, 0, 3, 4]), scalar(1.5, f32)],
               np.pad(x, [(0, 1), (2, 0), (3, 4)], constant_values=1.5))
    yield Case("pad", [n, Shape([1, 1, 0, 2]), np.array([-3], i8)],
               np.pad(n, [(1, 1), (0, 2)], constant_values=-3))
    yield Case("concat", [x, y, x, y], np.concatenate([x, y, x, y], 1), {"axis": 1})
    for axis in (0, 2):
        yield Case("reverse", [x], np.flip(x, axis), {"axis": axis})
    indices = np.array([[4, 0, 2], [1, 3, 0]], i32)
    yield Case("gather", [x, indices], np.take_along_axis(x, indices[..., None], 1))
    scattered = x.copy()
    np.put_along_axis(scattered, indices[..., None], y, 1)
    yield Case("scatter", [x, indices, y], scattered, is_as_stock=False)


def images() -> Cases:
    x, n = values(f32, 2, 3, 4, 11), values(i8, 1, 3, 4, 19)
    for sampling in ([[6, 2, 4, 2], [-2, -1], [2, 1]], [[2, 3, 5, 3], [0, 0], [-1, 0]]):
        factors, offset, border = sampling
        shapes = [Shape(numbers) for numbers in sampling]
        for image, wide in [(x, x), (n, n.astype(i32)), (x[:, :1], x[:, :1])]:
            if image.shape[1] > 1 or border[0] > 0:
                yield Case("resize", [image, *shapes],
                           spec.resize(image, factors, offset, border, False),
                           {"mode": "NEAREST_NEIGHBOR"})
                yield Case("resize", [image, *shapes],
                           spec.resize(wide, factors, offset, border, True), {"mode": "BILINEAR"},
                           tolerance=1e-6, is_as_stock=image is not n or offset[0] == 0)
    real, imaginary = values(f32, 2, 4, 8), values(f32, 2, 4, 8)
    for inverse in (False, True):
        both = real + 1j * imaginary
        waves = np.fft.ifft2(both, norm="forward") if inverse else np.fft.fft2(both)
        yield Case("fft2d", [real, imaginary], [waves.real.astype(f32), waves.imag.astype(f32)],
                   {"inverse": inverse}, tolerance=1e-4)
    waves = np.fft.rfft2(real)
    yield Case("rfft2d", [real], [waves.real.astype(f32), waves.imag.astype(f32)], tolerance=1e-4,
               is_as_stock=False)


def quantized() -> Cases:
    x = values(f32, 4, 3, 10)
    by_axis = np.array([0.5, 0.03, 0.1], f32)[:, None], np.array([1, -20, 0], f32)[:, None]
    by_block = [np.array(table, f32).repeat(2, 0).repeat(5, 1)[:, None]
                for table in ([[0.5, 0.25], [0.02, 2]], [[1, 0], [0, 200]])]
    tables: list[tuple[str, Any, Any, Any, tuple[int, int]]] = [
        ("i8:f32, 0.03:-5", i8, f32(0.03), -5, (-128, 127)),
        ("u8<10:200>:f32, 0.05:130", u8, f32(0.05), 130, (10, 200)),
        ("i32:f32, 1.0e-9", i32, f32(1e-9), 0, (-2**31, 2**31 - 1)),
        ("u16:f64, 1.0e-4:40000", u16, 1e-4, 40000, (0, 65535)),
        ("i8:f16, 0.03", i8, f16(0.03), 0, (-128, 127)),
        ("i4:f32, 0.5", i8, f32(0.5), 0, (-8, 7)),
        ("i8:f32:1, {0.5:1, 0.03:-20, 0.1}", i8, *by_axis, (-128, 127)),
        ("u8:f32:{2:5, 0:2}, {{{0.5:1, 0.25}}, {{0.02, 2.0:200}}}", u8, by_block[0], by_block[1],
         (0, 255)),
    ]
    for parameters, dtype, scale, point, limits in tables:
        real = x.astype(np.asarray(scale).dtype)
        point = np.asarray(point, real.dtype)
        stored = np.clip(np.trunc(real / scale + point).astype(f64), *limits).astype(dtype)
        held = Tensor(stored.view(f"i{stored.itemsize}"), f"!quant.uniform<{parameters}>")
        yield Case("quant.qcast", [real], held, is_as_stock=False)
        yield Case("quant.dcast", [held], (stored.astype(real.dtype) - point) * scale,
                   is_as_stock=False)
    u = values(u8, 3, 37)
    unsigned = "!quant.uniform<u8:f32, 0.5>"
    yield Case("reduce_max", [Tensor(u.view(i8), unsigned)],
               Tensor(u.max(0, keepdims=True).view(i8), unsigned), {"axis": 0}, is_as_stock=False)
    yield Case("transpose", [Tensor(u.view(i8), unsigned)], Tensor(u.T.view(i8), unsigned),
               {"perms": "array<i32: 1, 0>"}, is_as_stock=False)


GROUPS: dict[str, Callable[[], Cases]] = {group.__name__: group for group in (
    floats, integers, casts, fixed_point, reductions, pools, products, layouts, images, quantized)}
