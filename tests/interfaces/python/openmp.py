# A module that MLIR rewrites keeps its types, and its threads may call back.
# RUN: %python %s
import numpy as np
import tjit
from checks import raises, same

TEXT = """
func.func private @host(memref<?xi32>) -> i32
func.func @f(%m: memref<?xi32>, %t: tensor<?xi32>) -> tensor<?xi32> {
  %two = arith.constant 2 : i32
  omp.parallel num_threads(%two : i32) {
    %x = func.call @host(%m) : (memref<?xi32>) -> i32
    omp.terminator
  }
  %sum = arith.addi %t, %t : tensor<?xi32>
  return %sum : tensor<?xi32>
}"""
x, seen = np.arange(3, dtype=np.int32), []
same(tjit.compile(TEXT, symbols={"host": lambda m: seen.append(list(m)) or 0}).f(x, x), 2 * x)
assert seen == [[0, 1, 2]] * 2
with raises(ZeroDivisionError):
    tjit.compile(TEXT, symbols={"host": lambda m: 1 // 0}).f(x, x)
