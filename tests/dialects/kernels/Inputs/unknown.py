"""Checks unknown.mlir at sizes on both sides of each limit: unknown.py FILE PREFIX"""

import subprocess
import sys

import numpy as np

program, prefix = sys.argv[1:]
random = np.random.default_rng(0)


def check(entry, inputs, answer):
    flags = []
    for i, value in enumerate([*inputs, answer]):
        np.save(f"{prefix}.{i}.npy", value)
        flags.append(f"--{'input' if i < len(inputs) else 'expect'}={prefix}.{i}.npy")
    subprocess.run(["mlir-tjit", program, "-e", entry, "--atol=0", "--rtol=0", *flags], check=True)


def summed(a, b, sums, rows=slice(None)):
    for k in range(len(b)):
        sums[rows] += a[rows, k, None] * b[k]
    return sums


for m, k, n in (50, 300, 150), (49, 2500, 64), (47, 300, 70), (60, 256, 63), (50, 0, 70):
    a, b, c = (random.random(shape, np.float32) for shape in ((m, k), (k, n), (m, n)))
    check("fused", [a, b, c], summed(a, b, np.ones_like(c)) - c)
    check("added", [a, b, c], summed(a, b, c.copy()))
    if k == 300:
        a /= k
        changed = b.copy()
        for row in range(m):
            summed(a, changed, changed, row)
        check("overlapping", [a, b, c], changed[:m])
