"""Runs what bench.networks wrote, and checks the answer and that no LLVM was loaded."""

import sys
from pathlib import Path

import numpy as np
import tjit

stem = sys.argv[1]
module = tjit.compile(f"{stem}.mlir", level=2)
scores = module.main(np.load(f"{stem}.input.npy"))
expected = np.load(f"{stem}.expected.npy")
np.testing.assert_allclose(scores, expected, rtol=1e-3, atol=1e-3)
assert tjit.stats(module).misses == 0 and tjit.__file__.startswith(sys.prefix)
assert "llvm" not in Path("/proc/self/maps").read_text().lower()
print(f"{scores.shape}: off by at most {abs(scores - expected).max():.2g}")
