"""What the tests of the Python package share."""

import contextlib
import ctypes
import re
import types

import numpy as np
import tjit

ADD = """func.func @add(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %sum = arith.addf %a, %b : tensor<?xf32>
  return %sum : tensor<?xf32>
}"""


@contextlib.contextmanager
def raises(kind, pattern=""):
    caught = types.SimpleNamespace()
    try:
        yield caught
    except kind as error:
        assert re.search(pattern, str(error)), str(error)
        caught.error = error.with_traceback(None)
    else:
        raise AssertionError(f"no {kind.__name__}")


def same(got, wanted):
    assert isinstance(got, np.ndarray) and got.shape == np.shape(wanted), (got, wanted)
    np.testing.assert_array_equal(got, wanted)


def identity(type, attributes=""):
    text = f"func.func @f(%x: {type} {attributes}) -> {type} {{ return %x : {type} }}"
    return tjit.compile(text).f


class Heap(ctypes.Structure):
    """glibc's struct mallinfo2."""

    _fields_ = [(name, ctypes.c_size_t) for name in "a b c d mapped f g used i j".split()]


def heap_bytes():
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = Heap
    heap = mallinfo()
    return heap.mapped + heap.used


def assert_flat(action, count=300):
    """Anything that leaks is at least 32 bytes."""
    for _ in range(count):
        action()
    before = heap_bytes()
    for _ in range(count):
        action()
    growth = heap_bytes() - before
    assert growth < 16 * count, f"{growth} bytes for {count} calls"
