# Numbers keep their values both ways, and one that does not fit is refused.
# RUN: %python %s
import numpy as np
import tjit
from checks import identity, raises

for bits in 8, 16, 32, 64:
    low, high, top = -(2 ** (bits - 1)), 2 ** (bits - 1) - 1, 2**bits - 1
    for kind, least, most in ("i", low, top), ("si", low, high), ("ui", 0, top):
        name = f"{kind}{bits}"
        f = identity(name)
        assert (f(least), f(np.int8(5))) == (least, 5)
        assert f(most) == (-1 if name[0] == "i" else most)
        for outside in least - 1, most + 1:
            with raises(OverflowError, f"{name}, cannot hold {outside}"):
                f(outside)

assert identity("i1")(True) is identity("i1")(np.True_) is True and identity("i1")(0) is False
with raises(OverflowError):
    identity("i1")(2)
with raises(TypeError, "cannot be of type float"):
    identity("i32")(1.0)
with raises(TypeError, "cannot be of type str"):
    identity("f32")("1")
for name, dtype in ("f16", np.float16), ("f32", np.float32), ("f64", np.float64):
    assert identity(name)(0.1) == float(dtype(0.1)) and identity(name)(3) == 3
assert identity("complex<f32>")(1 - 2j) == identity("complex<f64>")(1 - 2j) == 1 - 2j
assert identity("!llvm.ptr")(None) == 0

types = "i8", "f64", "i1", "complex<f32>", "i16", "tensor<1xi8>", "f16", "complex<f64>", "i32"
names = [f"%x{i}" for i in range(len(types))]
mixed = tjit.compile(f"""
func.func @f({", ".join(map(": ".join, zip(names, types)))}) -> ({", ".join(types)}) {{
  return {", ".join(names)} : {", ".join(types)}
}}""").f
values = -3, 0.25, True, 1j, 300, np.array([9], np.int8), 1.5, 2 - 1j, -70000
assert mixed(*values) == values
