#!/usr/bin/python3
"""network.mlir in NumPy.

    reference.py IMAGES.npy EXPECTED.npy    writes random images, and @classify's answer for them
    reference.py < OUTPUT                   checks what @main printed
"""

import re
import sys
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

Array = Any


def noise(seed: int, scale: float, *shape: int) -> Array:
    prime = np.uint32(668265261)
    mixed = (np.arange(np.prod(shape), dtype=np.uint32) + np.uint32(seed)) * prime
    mixed = (mixed ^ (mixed >> np.uint32(15))) * prime
    return (mixed.view(np.int32) * 2.0**-31 * scale).reshape(shape)


def convolve(maps: Array, filters: int, seed: int) -> Array:
    batch, channels, side, _ = maps.shape
    padded = np.pad(maps, ((0, 0), (0, 0), (1, 1), (1, 1)))
    windows = sliding_window_view(sliding_window_view(padded, 3, 2), 3, 3)
    sums = np.einsum("nchwij,fcij->nfhw", windows, noise(seed, 0.25, filters, channels, 3, 3))
    active = np.maximum(sums + noise(seed, 0.25, filters, 1, 1), 0)
    return active.reshape(batch, filters, side // 2, 2, side // 2, 2).max(axis=(3, 5))


def dense(rows: Array, width: int, seed: int) -> Array:
    return rows @ noise(seed, 0.125, rows.shape[1], width) + noise(seed, 0.125, width)


def classify(images: Array) -> Array:
    maps = convolve(convolve(images, 8, 100000), 16, 200000)
    hidden = np.maximum(dense(maps.reshape(len(maps), -1), 64, 300000), 0)
    powers = np.exp(dense(hidden, 10, 400000))
    return powers / powers.sum(axis=1, keepdims=True)


def main() -> None:
    if len(sys.argv) == 3:
        images = np.random.default_rng(1).uniform(-4, 4, (4, 1, 28, 28)).astype(np.float32)
        np.save(sys.argv[1], images)
        np.save(sys.argv[2], classify(images).astype(np.float32))
        return
    printed = np.array(re.findall(r"[^\s(),]+", sys.stdin.read()), dtype=float)
    np.testing.assert_allclose(printed, classify(noise(0, 4, 4, 1, 28, 28)).ravel(), rtol=1e-4)
    print("the same as NumPy")


if __name__ == "__main__":
    main()
