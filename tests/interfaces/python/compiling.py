# Programs come as text, bytecode or files, with the library's options, errors and figures.
# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: mlir-opt %root/examples/dot.mlir --emit-bytecode -o dot.mlirbc
# RUN: echo 'int triple(int x) { return 3 * x; }' | %cc -xc - -shared -o triple.so
# RUN: %python %s %root/examples/dot.mlir
import pickle
import sys
from pathlib import Path

import numpy as np
import tjit
from checks import raises

text, bytecode = Path(sys.argv[1]), Path("dot.mlirbc")
saved_on_windows = "\ufeff" + text.read_text().replace("\n", "\r\n")
for source in text, str(text), text.read_text(), saved_on_windows, bytecode, bytecode.read_bytes():
    assert tjit.compile(source).main(3) == 5
with raises(FileNotFoundError):
    tjit.compile("absent.mlir")
with raises(TypeError, "give text, bytes or a path"):
    tjit.compile(None)

Path("bad.mlir").write_text('func.func @f() {\n\t%y = arith.addi %x, %x : i32 \n return }')
with raises(tjit.CompileError, r"^bad.mlir:2:18: .*%x.*\n\t%y = .*\n\t {16}\^") as caught:
    tjit.compile("bad.mlir")
error = pickle.loads(pickle.dumps(caught.error))
assert (error.status, error.place, str(error)) == ("input", ("bad.mlir", 2, 18), str(caught.error))
with raises(tjit.CompileError):
    tjit.compile(bytecode.read_bytes()[:100])
for option in {"level": 4}, {"threads": 0}:
    with raises(ValueError, "must be from"):
        tjit.compile(text, **option)
with raises(tjit.CompileError, "z80"):
    tjit.compile(text, cpu="z80")

CALLS = """func.func private @triple(i32) -> i32
func.func private @hidden() { return }
func.func @"a.b"(%x: i32) -> i32 { %y = call @triple(%x) : (i32) -> i32 return %y : i32 }"""
with raises(tjit.CompileError, "unresolved symbol 'triple'"):
    tjit.compile(CALLS)
module = tjit.compile(CALLS, libraries=["./triple.so"])
assert module["a.b"](5) == 15 and list(module) == ["a.b"] and not hasattr(module, "hidden")
assert repr(module["a.b"]) == "<tjit.Function a.b(i32) -> (i32)>"

sizes = {tjit.stats(tjit.compile(text, level=level)).code_bytes for level in (1, 2)}
assert len(sizes) == 2 and tjit.stats(module).ops >= 3

module = tjit.compile(text, profile=True)
module.main(1000)
loops = [site for site in tjit.profile(module) if site.kind == "loop" and site.function == "dot"]
assert [(s.name, s.line, s.calls, s.trips) for s in loops] == [("scf.for", 8, 1, 1000)]
with raises(ValueError, "profile=True"):
    tjit.profile(tjit.compile(text))

TANH = """func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = math.tanh %x : tensor<?xf32>
  return %y : tensor<?xf32>
}"""
x = np.linspace(-3, 3, 1000, dtype=np.float32)
exact, fast = (tjit.compile(TANH, fast_math=each).f(x) for each in (False, True))
assert 0 < abs(exact - fast).max() < 1e-5

ELIDED = """func.func @f() -> tensor<8xf32> {
  %w = arith.constant dense_resource<__elided__> : tensor<8xf32>
  return %w : tensor<8xf32>
}"""
assert (tjit.compile(ELIDED, elided_seed=0).f() != tjit.compile(ELIDED, elided_seed=1).f()).any()
