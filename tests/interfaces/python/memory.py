# A million calls leave memory flat, and so do modules that come and go.
# RUN: %python %s
import sys

import numpy as np
import tjit
from checks import ADD, assert_flat, heap_bytes

add, x = tjit.compile(ADD).add, np.ones(4, np.float32)


def usage():
    return np.array([heap_bytes(), sys.getallocatedblocks(), *map(sys.getrefcount, (x, x.dtype))])


usage()
add(x, x)
before = usage()
for _ in range(1_000_000):
    add(x, x)
growth = usage() - before
assert (abs(growth) < [4096, 20, 1, 3]).all(), growth

assert_flat(lambda: tjit.compile(ADD).add(x, x))
