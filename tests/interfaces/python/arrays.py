# Each kind of array is passed rightly, or refused with the reason.
# RUN: %python %s
import array
import importlib.util

import numpy as np
import tjit
from checks import identity, raises, same

TYPES = {"i1": bool, "index": np.int64, "f16": np.float16, "f32": np.float32, "f64": np.float64}
TYPES |= {"complex<f32>": np.complex64, "complex<f64>": np.complex128}
for bits in 8, 16, 32, 64:
    TYPES |= {f"i{bits}": f"int{bits}", f"si{bits}": f"int{bits}", f"ui{bits}": f"uint{bits}"}
if importlib.util.find_spec("ml_dtypes"):
    TYPES["bf16"] = importlib.import_module("ml_dtypes").bfloat16
else:
    with raises(TypeError, "install ml_dtypes"):
        identity("tensor<2xbf16>")(np.zeros(2, np.uint16))

for name, dtype in TYPES.items():
    x = (np.arange(48).reshape(6, 8) % 5).astype(dtype)
    ranked, unranked = identity(f"tensor<?x?x{name}>"), identity(f"tensor<*x{name}>")
    for view in x, x.T, x[::-2, 1::3], x[:1], x[:, :0], np.broadcast_to(x[0], (3, 8)):
        for function in ranked, unranked:
            same(function(view), view)
            assert function(view).dtype == dtype
    same(unranked(x[1, 1, ...]), x[1, 1])
    same(identity(f"tensor<{name}>")(x[1, 1]), x[1, 1])

x = np.arange(12, dtype=np.float32).reshape(3, 4)
tensor, memref = identity("tensor<?x4xf32>"), identity("memref<?x4xf32>")
with raises(TypeError, r"argument 1 of 'f', tensor<\?x4xf32>, cannot have elements of float64"):
    tensor(x.astype(float))
with raises(ValueError, r"cannot have the shape \(4, 3\)"):
    tensor(x.T)
with raises(ValueError, r"cannot have the shape \(12,\)"):
    tensor(x.ravel())
with raises(TypeError, "wrong byte order"):
    tensor(x.astype(">f4"))
with raises(ValueError, "not aligned"):
    tensor(np.frombuffer(bytes(17), np.float32, offset=1).reshape(1, 4))
with raises(ValueError, r"strides \(20, 5\)"):
    tensor(np.zeros((3, 4), "f4,i1")["f0"])
with raises(TypeError, "must be an array, not of type list"):
    tensor(x.tolist())
with raises(TypeError, "masked"):
    tensor(np.ma.array(x))
with raises(TypeError, "cannot take 2 arguments"):
    tensor(x, x)
mapped = "memref<2x2xf32, affine_map<(i, j) -> (i mod 2, j)>>"
for type in "tensor<2xi4>", "memref<2xvector<4xf32>>", mapped:
    with raises(TypeError, "not a number or an array of numbers"):
        identity(type)(x)

# Only a signless integer takes both signs.
same(identity("tensor<1xi8>")(np.array([255], np.uint8)), [-1])
with raises(TypeError, "elements of int8"):
    identity("tensor<1xui8>")(np.array([1], np.int8))

# A memref's layout is its type's.
same(memref(x), x)
same(memref(x[::3]), x[:1])
for type in "memref<?x4xf32>", "memref<*xf32>":
    same(identity(type)(x), x)
    with raises(ValueError, "must be contiguous"):
        identity(type)(x[::2])
same(identity("memref<?x?xf32, strided<[?, ?], offset: ?>>")(x.T[::-1]), x.T[::-1])
same(identity("memref<2x2xf32, strided<[4, 1], offset: 5>>")(x[1:, 1:3]), x[1:, 1:3])
with raises(ValueError, r"strides \(16, 8\)"):
    identity("memref<?x?xf32, strided<[?, 1]>>")(x[:, ::2])

frozen = np.frombuffer(x.tobytes(), np.float32).reshape(3, 4)
same(tensor(frozen), x)
same(identity("memref<?x4xf32>", '{bufferization.access = "read"}')(frozen), x)
for function in memref, identity("tensor<?x4xf32>", "{bufferization.writable = true}"):
    with raises(ValueError, "read-only"):
        function(frozen)


class Foreign:
    """An array of some other library's."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__


module = tjit.compile("""
!any = memref<?xf32, strided<[?], offset: ?>>
func.func @fill(%m: !any, %x: f32) {
  linalg.fill ins(%x : f32) outs(%m : !any)
  return
}
func.func @first(%p: !llvm.ptr) -> f32 {
  %x = llvm.load %p : !llvm.ptr -> f32
  return %x : f32
}
func.func @clear(%t: tensor<?xf32>, %m: memref<?xf32>) -> f32 {
  %zero = arith.constant 0.0 : f32
  %i = arith.constant 0 : index
  memref.store %zero, %m[%i] : memref<?xf32>
  %x = tensor.extract %t[%i] : tensor<?xf32>
  return %x : f32
}
func.func @twice(%a: tensor<?xf32> {bufferization.writable = true}, %b: memref<?xf32>) { return }
""")

# Nothing is copied, so writes are seen.
for wrap in np.asarray, Foreign, memoryview:
    y = np.zeros(4, np.float32)
    module.fill(wrap(y[::-2]), 7)
    same(y, [0, 7, 0, 7])
numbers = array.array("f", [1, 2])
module.fill(numbers, 3)
assert list(numbers) == [3, 3]
assert module.first(x[1]) == module.first(x[1].ctypes.data) == 4

same(tensor(Foreign(x)), x)
same(identity("tensor<*xcomplex<f32>>")(Foreign(x.astype(np.complex64).T)), x.T)
with raises(TypeError, "DLPack's elements of type code 0 and 32 bits"):
    tensor(Foreign(x.astype(np.int32)))
with raises((BufferError, ValueError), "read-?only"):
    module.fill(Foreign(frozen[0]), 1)

# A tensor keeps its value, whatever else is the same memory.
y = np.ones(3, np.float32)
assert module.clear(y, y) == 1 and y[0] == 0
with raises(ValueError, "cannot share memory"):
    module.twice(y, y[1:])
