# A result's memory is its own, whatever the program returned and however long the module lives.
# RUN: %python %s
import gc
import itertools

import numpy as np
import tjit
from checks import assert_flat, same

TEXT = """
!all = memref<Nxi32>
!half = memref<2xi32, strided<[2], offset: 1>>
memref.global "private" @state : !all = dense<7>
ml_program.global private mutable @kept(dense<4> : tensor<Nxi32>) : tensor<Nxi32>
func.func @memrefs(%m: !all) -> (!all, !all, !all, !all, !half, memref<*xi32>) {
  %state = memref.get_global @state : !all
  %new = memref.alloc() : !all
  memref.copy %m, %new : !all to !all
  %half = memref.subview %new[1] [2] [2] : !all to !half
  %unranked = memref.cast %new : !all to memref<*xi32>
  return %m, %state, %new, %new, %half, %unranked : !all, !all, !all, !all, !half, memref<*xi32>
}
!t = tensor<Nxi32>
func.func @tensors(%t: !t, %w: !t {bufferization.writable = true}) -> (!t, !t, !t, !t, !t) {
  %constant = arith.constant dense<7> : !t
  %sum = arith.addi %t, %t : !t
  return %t, %constant, %sum, %sum, %w : !t, !t, !t, !t, !t
}
func.func @buffers(%t: !t) -> (!all, !all, !all, !all) {
  %constant = arith.constant dense<7> : !t
  %sum = arith.addi %t, %t : !t
  ml_program.global_store @kept = %sum : !t
  %a = bufferization.to_buffer %t read_only : !t to !all
  %b = bufferization.to_buffer %constant read_only : !t to !all
  %c = bufferization.to_buffer %sum read_only : !t to !all
  %d = bufferization.to_buffer %sum : !t to !all
  return %a, %b, %c, %d : !all, !all, !all, !all
}
func.func @consume(%m: !all) {
  memref.dealloc %m : !all
  return
}
"""

for size in 4, 4000:  # small results are copied, and large ones are handed over
    module = tjit.compile(TEXT.replace("Nx", f"{size}x"))
    x, w = np.arange(size, dtype=np.int32), np.ones(size, np.int32)
    sevens = np.full(size, 7)
    wanted = [x, sevens, x, x, x[1:4:2], x, x, sevens, 2 * x, 2 * x, w, x, sevens, 2 * x, 2 * x]

    def call(module=module):
        return [*module.memrefs(x), *module.tensors(x, w), *module.buffers(x)]

    for result in call():
        result[...] = -1
    assert_flat(call)
    module.consume(x)
    results, function = call(), module.memrefs
    del module, call
    gc.collect()
    same(function(x)[1], sevens)
    del function
    for result, answer in zip(results, wanted, strict=True):
        same(result, answer)
    for a, b in itertools.combinations([x, w, *results], 2):
        assert not np.shares_memory(a, b)
