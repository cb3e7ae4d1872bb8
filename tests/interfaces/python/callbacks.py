# Python stands in for declared functions, and its exceptions come back to the caller.
# RUN: %python %s
import ctypes
import gc
import weakref

import numpy as np
import tjit
from checks import assert_flat, raises, same


def through(types, results, callback, attributes=""):
    """A function that passes its arguments to the callback, and its results back."""
    names = [f"%x{i}" for i in range(len(types))]
    given = [f"%r{i}" for i in range(len(results))]
    type = f"({', '.join(types)}) -> ({', '.join(results)})"
    return tjit.compile(f"""
    func.func private @host{type} {attributes}
    func.func @f({', '.join(map(': '.join, zip(names, types)))}) -> ({', '.join(results)}) {{
      {', '.join(given)} {'=' if given else ''} call @host({', '.join(names)}) : {type}
      return {', '.join(given)} {':' if given else ''} {', '.join(results)}
    }}""", symbols={"host": callback}).f


scalars = ["i1", "i8", "ui16", "i64", "f16", "f32", "complex<f64>", "f64"] * 2
values = (True, -3, 65535, -(2**40), 1.5, 0.25, 1 - 2j, 1e300) * 2
assert through(scalars, scalars[::-1], lambda *given: given[::-1])(*values) == values[::-1]

x = np.arange(6, dtype=np.float32).reshape(2, 3)
for type in "tensor<?x?xf32>", "tensor<*xf32>", "memref<?x?xf32>", "memref<*xf32>":
    for attributes in "", "attributes {llvm.emit_c_interface}":
        f = through([type], [type], lambda a: (a + 1).T, attributes)
        same(f(x), (x + 1).T)
        assert_flat(lambda: f(x))

# Writes reach a memref, and an array that is kept stays whole.
kept = []


def poke(array):
    array[1, 1] = 9
    kept.append(array)


y = x.copy()
through(["memref<?x?xf32, strided<[?, ?], offset: ?>>"], [], poke)(y[:, ::2])
same(y, [[0, 1, 2], [3, 4, 9]])
y.fill(0)
same(kept[0], [[0, 2], [3, 9]])
through(["tensor<2x3xf32>"], [], poke)(y)
assert not y.any()

with raises(TypeError, "result 1 of 'host', i32, cannot be of type NoneType"):
    through([], ["i32"], lambda: None)()
with raises(TypeError, "must return a tuple of 2"):
    through([], ["i32", "i32"], lambda: 1)()
with raises(ValueError, r"result 1 of 'host', .* cannot have the shape \(2, 3\)"):
    through([], ["tensor<2xf32>"], lambda: x)()
with raises(TypeError, "'host' passes vector<4xf32>"):
    through(["vector<4xf32>"], [], print)
with raises(tjit.CompileError, "cannot be a callback"):
    tjit.compile("llvm.func @printf(!llvm.ptr, ...)", symbols={"printf": print})


def interrupt(array):
    raise KeyboardInterrupt("mine")


def fail():
    with raises(KeyboardInterrupt, "mine"):
        f(x)


f = through(["tensor<?x?xf32>"], ["tensor<?x?xf32>"], interrupt)
assert_flat(fail)

# Calls nest, and an exception passes through every level.
factorial = through(["i64"], ["i64"], lambda n: n * factorial(n - 1) if n > 1 else 1 // n)
assert factorial(10) == 3628800
forever = through(["i64"], ["i64"], lambda n: forever(n - 1) if n else 1 // n)
with raises(ZeroDivisionError):
    forever(20)

native = ctypes.CDLL("libm.so.6").cbrt
assert through(["f64"], ["f64"], native)(8) == 2
assert through(["f64"], ["f64"], ctypes.cast(native, ctypes.c_void_p).value)(8) == 2

# A module that its own callback holds is still freed, and its destructor may call back.
events = []


class Owner:
    def __init__(self):
        self.module = tjit.compile("""
        llvm.func @note(i32)
        llvm.func @start() { %n = llvm.mlir.constant(1 : i32) : i32
                             llvm.call @note(%n) : (i32) -> () llvm.return }
        llvm.func @end() { %n = llvm.mlir.constant(2 : i32) : i32
                           llvm.call @note(%n) : (i32) -> () llvm.return }
        llvm.mlir.global_ctors ctors = [@start], priorities = [0 : i32], data = [#llvm.zero]
        llvm.mlir.global_dtors dtors = [@end], priorities = [0 : i32], data = [#llvm.zero]
        """, symbols={"note": self.note})
        self.start = self.module.start

    def note(self, number):
        events.append(number)


owner = weakref.ref(Owner())
gc.collect()
assert owner() is None and events == [1, 2]
