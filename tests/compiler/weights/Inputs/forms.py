#!/usr/bin/python3
"""Writes a program whose large globals are in every form, and prints what it should print."""

import struct
import sys
from pathlib import Path

COUNT = 3001  # of i32: no multiple of what the decoder takes at once
TYPE = f"memref<{COUNT}xi32>"


def numbers(seed: int) -> list[int]:
    return [(i * 2654435761 + seed) % 2**31 for i in range(COUNT)]


def digits(seed: int) -> str:
    return struct.pack(f"<{COUNT}i", *numbers(seed)).hex()


def checksum(seed: int, first_gain: int = 0) -> int:
    return sum((i + 1) * n for i, n in enumerate(numbers(seed))) + first_gain


GLOBALS = {  # the seed of each, and what follows its name
    "constant @upper": (1, f'dense<"0x{digits(1).upper()}">'),
    "constant @lower": (2, f'dense<"0x{digits(2)}">'),
    "constant @list": (3, f"dense<{numbers(3)}>"),
    "constant @late": (5, "dense_resource<second>"),
    "@changed": (4, "dense_resource<first>"),
    "constant @early": (4, "dense_resource<first>"),
    "@unchanged": (4, "dense_resource<first>"),
    "constant @aligned": (4, "dense_resource<first> {alignment = 4096}"),
}

lines = [f'memref.global "private" {name} : {TYPE} = {text}' for name, (_, text) in GLOBALS.items()]
lines.append(f"""
llvm.mlir.global private constant @low(dense_resource<second> : tensor<{COUNT}xi32>)
  : !llvm.array<{COUNT} x i32>
func.func private @check(%m: {TYPE}) {{
  %zero = arith.constant 0 : i64
  %sum = affine.for %i = 0 to {COUNT} iter_args(%old = %zero) -> i64 {{
    %x = memref.load %m[%i] : {TYPE}
    %wide = arith.extui %x : i32 to i64
    %next = affine.apply affine_map<(i) -> (i + 1)>(%i)
    %weight = arith.index_cast %next : index to i64
    %term = arith.muli %wide, %weight : i64
    %new = arith.addi %old, %term : i64
    affine.yield %new : i64
  }}
  vector.print %sum : i64
  return
}}
func.func @main() {{
  %c0 = arith.constant 0 : index
  %seven = arith.constant {4 + 7} : i32
  %target = memref.get_global @changed : {TYPE}
  memref.store %seven, %target[%c0] : {TYPE}""")
for name, (seed, _) in GLOBALS.items():
    bare = name.partition("@")[2]
    lines.append(f"%{bare} = memref.get_global @{bare} : {TYPE}")
    lines.append(f"call @check(%{bare}) : ({TYPE}) -> ()")
    print(checksum(seed, 7 if bare == "changed" else 0))
lines.append(f"""
  %address = memref.extract_aligned_pointer_as_index %aligned : {TYPE} -> index
  %page = arith.constant 4096 : index
  %excess = arith.remui %address, %page : index
  vector.print %excess : index
  %low = llvm.mlir.addressof @low : !llvm.ptr
  %at = llvm.getelementptr %low[{COUNT - 1}] : (!llvm.ptr) -> !llvm.ptr, i32
  %last = llvm.load volatile %at : !llvm.ptr -> i32
  vector.print %last : i32
  return
}}
{{-# dialect_resources: {{ builtin: {{
  first: "0x04000000{digits(4)}", unused: "0x04000000{digits(6)}",
  second: "0x40000000{digits(5)}" }} }} #-}}""")
print(0, numbers(5)[-1], sep="\n")
Path(sys.argv[1]).write_text("\n".join(lines))
