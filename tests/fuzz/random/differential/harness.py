"""What the programs of a module share: their inputs and arrays, and the code that runs each several
times and prints its checksum."""

import random
from functools import cache

from .builder import I64, NUM_INPUTS, Dice, type_of
from .memory import LENGTH, POOL, STORED

ROUNDS = 4

RUN = """
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @memcpy(!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
llvm.func @memmove(!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
llvm.mlir.global @checksum(0 : i64) : i64
llvm.mlir.global @one(1 : i64) : i64
llvm.mlir.global @scratch(dense<0> : tensor<32xi64>) : !llvm.array<32 x i64>
llvm.mlir.global @integers(dense<0> : tensor<{inputs}xi64>) : !llvm.array<{inputs} x i64>
llvm.mlir.global @floats(dense<0.0> : tensor<{inputs}xf64>) : !llvm.array<{inputs} x f64>
func.func private @observe_i64(%word: i64) {{
  %place = llvm.mlir.addressof @checksum : !llvm.ptr
  %factor = arith.constant 0x1E3779B97F4A7C15 : i64
  %shift = arith.constant 31 : i64
  %old = llvm.load %place : !llvm.ptr -> i64
  %sum = arith.addi %old, %word : i64
  %product = arith.muli %sum, %factor : i64
  %high = arith.shrui %product, %shift : i64
  %new = arith.xori %product, %high : i64
  llvm.store %new, %place : i64, !llvm.ptr
  return
}}
func.func private @run(%program: () -> (), %seed: i64) attributes {{no_inline}} {{
  %place = llvm.mlir.addressof @checksum : !llvm.ptr
  %integers = llvm.mlir.addressof @integers : !llvm.ptr
  %floats = llvm.mlir.addressof @floats : !llvm.ptr
  %inputs = arith.constant {inputs} : index
  %length = arith.constant {length} : index
  %zero = arith.constant 0 : i64
  %step = arith.constant 67 : i64
  %end = arith.constant {end} : i64
  llvm.store %zero, %place : i64, !llvm.ptr
  scf.for %round = %zero to %end step %step : i64 {{
    %start = arith.addi %seed, %round : i64
    func.call @fill_i64s(%integers, %inputs, %start) : (!llvm.ptr, index, i64) -> ()
    func.call @fill_f64s(%floats, %inputs, %start) : (!llvm.ptr, index, i64) -> ()
{fills}
    func.call_indirect %program() : () -> ()
{observations}
  }}
  %checksum = llvm.load %place : !llvm.ptr -> i64
  vector.print %checksum : i64
  return
}}
"""

OBSERVE_FLOAT = """
func.func private @observe_{t}(%x: {t}) {{
  %three = arith.constant 3.0 : {t}
  %is_nan = arith.cmpf uno, %x, %x : {t}
  %number = arith.select %is_nan, %three, %x : {t}
  %bits = arith.bitcast %number : {t} to i{bits}
  func.call @observe_i{bits}(%bits) : (i{bits}) -> ()
  return
}}
llvm.mlir.global @whole_{t}(dense<[{whole}]> : tensor<{count}x{t}>) : !llvm.array<{count} x {t}>
"""

OBSERVE_INTEGER = """
func.func private @observe_{t}(%x: {t}) {{
  %word = arith.extui %x : {t} to i64
  func.call @observe_i64(%word) : (i64) -> ()
  return
}}
"""

ARRAYS = """
memref.global "private" @memref_{t} : memref<{length}x{t}> = dense<{zero}>
llvm.mlir.global @array_{t}(dense<{zero}> : tensor<{length}x{t}>) : !llvm.array<{length} x {t}>
memref.global "private" constant @pool_{t} : memref<{pool}x{t}> = dense<[{numbers}]>
func.func private @fill_{t}s(%p: !llvm.ptr, %count: index, %start: i64) attributes {{no_inline}} {{
  %pool = memref.get_global @pool_{t} : memref<{pool}x{t}>
  %first = arith.index_cast %start : i64 to index
  %mask = arith.constant {mask} : index
  affine.for %i = 0 to %count {{
    %sum = arith.addi %first, %i : index
    %from = arith.andi %sum, %mask : index
    %x = memref.load %pool[%from] : memref<{pool}x{t}>
    %offset = arith.index_cast %i : index to i64
    %place = llvm.getelementptr %p[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, {t}
    llvm.store %x, %place : {t}, !llvm.ptr
  }}
  return
}}
func.func private @observe_{t}s(%p: !llvm.ptr, %count: index) attributes {{no_inline}} {{
  affine.for %i = 0 to %count {{
    %offset = arith.index_cast %i : index to i64
    %place = llvm.getelementptr %p[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, {t}
    %x = llvm.load %place : !llvm.ptr -> {t}
    func.call @observe_{t}(%x) : ({t}) -> ()
  }}
  return
}}
"""

FILL = """\
    %array_{t} = llvm.mlir.addressof @array_{t} : !llvm.ptr
    %whole_{t} = memref.get_global @memref_{t} : memref<{length}x{t}>
    %index_{t} = memref.extract_aligned_pointer_as_index %whole_{t} : memref<{length}x{t}> -> index
    %word_{t} = arith.index_cast %index_{t} : index to i64
    %memref_{t} = llvm.inttoptr %word_{t} : i64 to !llvm.ptr
    func.call @fill_{t}s(%array_{t}, %length, %round) : (!llvm.ptr, index, i64) -> ()
    func.call @fill_{t}s(%memref_{t}, %length, %start) : (!llvm.ptr, index, i64) -> ()"""

OBSERVE = """\
    func.call @observe_{t}s(%array_{t}, %length) : (!llvm.ptr, index) -> ()
    func.call @observe_{t}s(%memref_{t}, %length) : (!llvm.ptr, index) -> ()"""


def pool(dice, type_):
    """Words also hold the edges of narrower types, with and without dirt above."""
    if type_ != I64:
        return [dice.number(type_) for _ in range(POOL)]
    types = [type_of(f"i{dice.one_of([8, 16, 32, 32, 64, 64])}") for _ in range(POOL)]
    return [dice.number(t) ^ dice.one_of([0, dice.bits(64) << t.bits]) for t in types]


def for_element(dice, t):
    numbers = ", ".join(map(t.spell, pool(dice, t)))
    sizes = {"length": 2 * LENGTH, "pool": POOL, "mask": POOL - 1}
    text = ARRAYS.format(t=t, zero=t.spell(0), numbers=numbers, **sizes)
    if t.is_float:
        whole = ", ".join(f"{dice.between(-9, 9)}.0" for _ in range(LENGTH))
        return text + OBSERVE_FLOAT.format(t=t, bits=t.bits, whole=whole, count=LENGTH)
    return text + OBSERVE_INTEGER.format(t=t) * (t != I64)


@cache
def shared_text():
    dice = Dice(random.Random(0))
    fills, observations = (
        "\n".join(text.format(t=t, length=2 * LENGTH) for t in STORED) for text in (FILL, OBSERVE)
    )
    sizes = {"inputs": NUM_INPUTS, "length": 2 * LENGTH, "end": ROUNDS * 67}
    run = RUN.format(fills=fills, observations=observations, **sizes)
    return run + "".join(for_element(dice, t) for t in STORED)


def module(texts):
    """`texts` has, for each seed, the definition of @programSEED."""
    lines = [*texts.values(), "func.func @main() -> i32 {", "  %success = arith.constant 0 : i32"]
    for seed in texts:
        lines += [
            f"  %program{seed} = func.constant @program{seed} : () -> ()",
            f"  %seed{seed} = arith.constant {seed} : i64",
            f"  call @run(%program{seed}, %seed{seed}) : (() -> (), i64) -> ()",
        ]
    return "\n".join([*lines, "  return %success : i32", "}", shared_text()])
