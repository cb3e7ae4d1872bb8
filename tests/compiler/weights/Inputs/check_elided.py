#!/usr/bin/python3
"""Checks the outputs of elided.mlir, in the files that the arguments name."""

import sys

import numpy as np

matrix, variance, halves, quantized, indices = map(np.load, sys.argv[1:])
for weights in matrix, halves.astype(np.float32):
    gains = (weights.reshape(len(weights), -1) ** 2).sum(1)  # of a layer's variance
    assert 0.4 < gains.mean() < 2 and abs(weights.mean()) < 0.01, (gains.mean(), weights.mean())
    assert len(np.unique(weights, axis=0)) == len(weights)
assert 0.5 <= variance.min() < 0.7 and 1.3 < variance.max() <= 1.5
assert (quantized.min(), quantized.max()) == (-7, 7)
assert set(indices) == {0, 1}
