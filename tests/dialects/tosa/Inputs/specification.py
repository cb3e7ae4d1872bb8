"""The ops of TOSA that NumPy does not have, worked out from their specification."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from case import Array


def saturate(x: Array, dtype: Any) -> Array:
    limits = np.iinfo(dtype)
    exact = [min(max(int(v), limits.min), limits.max) for v in np.clip(x, -1e30, 1e30).flat]
    return np.array(exact, dtype).reshape(x.shape)


def scale(x: Array, multiplier: Any, shift: Any, rounds_twice: bool = False) -> Array:
    x, shift = x.astype(np.int64), np.asarray(shift, np.int64)
    half = (1 << shift >> 1) + rounds_twice * (shift > 31) * np.where(x < 0, -1 << 30, 1 << 30)
    return np.asarray((x * multiplier + half) >> shift)


def windows(x: Array, sizes: list[int], pad: list[int], stride: list[int], dilation: list[int],
            fill: float = 0) -> Iterator[tuple[tuple[int, ...], Array]]:
    """Each place in the window, with what it sees at each position."""
    x = np.pad(x, [(0, 0), *zip(pad[::2], pad[1::2]), (0, 0)], constant_values=fill)
    for place in itertools.product(*map(range, sizes)):
        rows = [slice(at * gap, extent - (size - 1 - at) * gap, step)
                for at, gap, extent, size, step in zip(place, dilation, x.shape[1:], sizes, stride)]
        yield place, x[(slice(None), *rows)]


def convolve(x: Array, w: Array, bias: Array, **window: list[int]) -> Array:
    total = bias
    for place, seen in windows(x, list(w.shape[1:-1]), **window):  # type: ignore[arg-type]
        for channel in range(x.shape[-1]):
            total = total + seen[..., channel, None] * np.moveaxis(w, 0, -1)[place][channel]
    return total


def depthwise(x: Array, w: Array, **window: list[int]) -> Array:
    seen = windows(x, list(w.shape[:2]), **window)  # type: ignore[arg-type]
    total = np.asarray(sum(part[..., None] * w[place] for place, part in seen))
    return total.reshape(*total.shape[:3], -1)


def transposed(x: Array, w: Array, out_pad: list[int], stride: list[int]) -> Array:
    height, width = ((x.shape[k + 1] - 1) * stride[k] + w.shape[k + 1] +
                     sum(out_pad[2 * k:2 * k + 2]) for k in range(2))
    total = np.zeros((len(x), height, width, len(w)), x.dtype)
    for oy, ox, ky, kx, channel in np.ndindex(height, width, *w.shape[1:]):
        iy, off_y = divmod(oy - out_pad[0] - ky, stride[0])
        ix, off_x = divmod(ox - out_pad[2] - kx, stride[1])
        if not off_y and not off_x and 0 <= iy < x.shape[1] and 0 <= ix < x.shape[2]:
            total[:, oy, ox] += x[:, iy, ix, channel, None] * w[:, ky, kx, channel]
    return total


def pooled(x: Array, fill: float, kernel: list[int], stride: list[int], pad: list[int]) -> Array:
    """What each place in the window sees, along a new first axis."""
    return np.stack([seen for _, seen in windows(x, kernel, pad, stride, [1, 1], fill)])


def average(x: Array, after: int, **window: list[int]) -> Array:
    total = np.asarray(sum(pooled(x, 0, **window)))
    count = np.asarray(sum(pooled(np.ones_like(x), 0, **window)))
    if x.dtype.kind == "f":
        return np.asarray(total / count)
    log2 = np.ceil(np.log2(count)).astype(np.int64)
    return scale(total, ((1 << 30) + 1 << log2) // count, 30 + log2) + after


def resize(x: Array, factors: list[int], offset: list[int], border: list[int],
           is_bilinear: bool) -> Array:
    for axis in (2, 1):
        unit, step = factors[2 * axis - 2:2 * axis]
        last = x.shape[axis] - 1
        count = (last * unit - offset[axis - 1] + border[axis - 1]) // step + 1
        index, part = np.divmod(np.arange(count) * step + offset[axis - 1], unit)
        low, high = (x.take(np.clip(index + k, 0, last), axis) for k in range(2))
        part = part.reshape(-1, *[1] * (3 - axis))
        if not is_bilinear:
            x = np.where(2 * part >= unit, high, low)
        else:
            x = (low * (unit - part) + high * part) / (unit if x.dtype.kind == "f" else 1)
            x = x.astype(low.dtype)
    return x


def lookup(x: Array, table: Array) -> Array:
    index, fraction = np.divmod(x.astype(np.int32) + 32768, 128)
    low, high = table[index].astype(np.int32), table[index + 1].astype(np.int32)
    return np.asarray(low * 128 + (high - low) * fraction, np.int32)


def to_bf16(x: Array) -> Array:
    bits = x.astype(np.float32).view(np.uint32)
    return np.asarray((bits + 0x7FFF + (bits >> 16 & 1)) >> 16 << 16, np.uint32).view(np.float32)
