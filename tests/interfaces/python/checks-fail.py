# A failed check is an exception that shows its line. It leaks nothing, and the module still works.
# RUN: %python %s
import numpy as np
import tjit
from checks import ADD, assert_flat, raises, same

x = np.ones(3000, np.float32)
add = tjit.compile(ADD, name="100%s.mlir").add
with raises(tjit.CheckError) as caught:
    add(x, x[:2])
assert str(caught.error) == """100%s.mlir:2:10: 'arith.addf' has sizes that disagree: 3000 and 2
  %sum = arith.addf %a, %b : tensor<?xf32>
         ^""", caught.error
assert caught.error.place == ("100%s.mlir", 2, 10)
same(add(x, x), 2 * x)

TEXT = """
func.func private @barrier(%t: tensor<?xf32>) -> tensor<?xf32> attributes {no_inline} {
  return %t : tensor<?xf32>
}
func.func @late(%a: tensor<?xf32>, %m: tensor<64x64xf32>, %ok: i1) -> (tensor<?xf32>, f32) {
  %scratch = memref.alloc() : memref<100xf32>
  %twice = arith.addf %a, %a : tensor<?xf32>
  %held = call @barrier(%twice) : (tensor<?xf32>) -> tensor<?xf32>
  %square = linalg.matmul ins(%m, %m : tensor<64x64xf32>, tensor<64x64xf32>)
                          outs(%m : tensor<64x64xf32>) -> tensor<64x64xf32>
  cf.assert %ok, "not 100%d sure" loc("model.py":7:3)
  %i = arith.constant 0 : index
  %corner = tensor.extract %square[%i, %i] : tensor<64x64xf32>
  memref.dealloc %scratch : memref<100xf32>
  return %held, %corner : tensor<?xf32>, f32
}
func.func @at(%m: memref<?xf32>, %i: index) -> f32 {
  %x = memref.load %m[%i] : memref<?xf32>
  return %x : f32
}
func.func @huge(%n: index) -> tensor<?xf32> {
  %zero = arith.constant 0.0 : f32
  %t = tensor.splat %zero[%n] : tensor<?xf32>
  return %t : tensor<?xf32>
}
func.func @roots(%m: memref<?xf64>) {
  %i0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f64
  %n = memref.dim %m, %i0 : memref<?xf64>
  scf.forall (%i) in (%n) {
    %x = memref.load %m[%i] : memref<?xf64>
    %ok = arith.cmpf oge, %x, %zero : f64
    cf.assert %ok, "negative"
    %root = math.sqrt %x : f64
    memref.store %root, %m[%i] : memref<?xf64>
  }
  return
}
"""
square = np.ones((64, 64), np.float32)
for level in range(3):
    module = tjit.compile(TEXT, level=level, threads=2)

    def fail_and_go_on():
        with raises(tjit.CheckError, r"not 100%d sure\n.*\n.*\nmodel.py:7:3: note") as caught:
            module.late(x, square, False)
        assert caught.error.location == ("model.py", 7, 3)
        assert module.late(x, square, True)[1] == 65

    assert_flat(fail_and_go_on)
    with raises(tjit.CheckError, "cannot get .* bytes of memory"):
        module.huge(2**50)
    for bad in 0, 500_000, -1:  # on whichever thread
        numbers = np.full(1_000_000, 4.0)
        numbers[bad] = -1
        with raises(tjit.CheckError, "negative"):
            module.roots(numbers)
    numbers.fill(4)
    module.roots(numbers)
    assert (numbers == 2).all()

with raises(tjit.CheckError, "has the index 3000, out of bounds for the size 3000"):
    tjit.compile(TEXT, check=True).at(x, 3000)

# The profile goes on counting.
module = tjit.compile(TEXT, profile=True)
with raises(tjit.CheckError):
    module.late(x, square, False)
assert tjit.profile(module) == tjit.profile(module)

# A global keeps its value when an update fails.
accumulate = tjit.compile("""
ml_program.global private mutable @sum(dense<0.0> : tensor<3000xf32>) : tensor<3000xf32>
func.func @f(%x: tensor<3000xf32>, %ok: i1) -> tensor<3000xf32> {
  %old = ml_program.global_load @sum : tensor<3000xf32>
  %new = linalg.add ins(%old, %x : tensor<3000xf32>, tensor<3000xf32>)
                    outs(%old : tensor<3000xf32>) -> tensor<3000xf32>
  cf.assert %ok, "no"
  ml_program.global_store @sum = %new : tensor<3000xf32>
  return %new : tensor<3000xf32>
}""").f
accumulate(x, True)
with raises(tjit.CheckError):
    accumulate(x, False)
same(accumulate(x, True), 2 * x)

with raises(tjit.CheckError, "called abort"):
    tjit.compile("""llvm.func @abort()
                    llvm.func @f() { llvm.call @abort() : () -> () llvm.unreachable }""").f()

# Weights that were packed by a call that then failed are still there for the next.
weights = np.arange(128 * 128, dtype=np.float32).reshape(128, 128) % 7
product = tjit.compile(f"""
!m = tensor<128x128xf32>
func.func private @look(!m)
func.func @f(%x: !m) -> !m {{
  %w = arith.constant dense<"0x{weights.tobytes().hex()}"> : !m
  %y = linalg.matmul ins(%x, %w : !m, !m) outs(%x : !m) -> !m
  call @look(%y) : (!m) -> ()
  return %y : !m
}}""", symbols={"look": lambda y: 1 / int(y[0, 1])}).f
with raises(ZeroDivisionError):
    product(0 * weights)
junk = [np.ones(size, np.float32) for size in range(16000, 17000, 16)]
same(product(weights), weights + weights @ weights)
