#!/usr/bin/python3
"""Writes a program with OpenMP and weights of a seed, and prints what it should print."""

import random
import sys
from pathlib import Path

COUNT = 20000
generator = random.Random(sys.argv[1])
dense, resource, bits = (generator.randbytes(n) for n in (4 * COUNT, 4 * COUNT, COUNT))

Path(sys.argv[2]).write_text(f"""\
memref.global "private" constant @dense : memref<{COUNT}xi32> = dense<"0x{dense.hex()}">
memref.global "private" @resource : memref<{COUNT}xi32> = dense_resource<blob>
memref.global "private" constant @bits : memref<{8 * COUNT}xi1> = dense<"0x{bits.hex()}">
func.func @main() {{
  %c = arith.constant 0 : index
  %last = arith.constant {COUNT - 1} : index
  %dense = memref.get_global @dense : memref<{COUNT}xi32>
  %resource = memref.get_global @resource : memref<{COUNT}xi32>
  %x = memref.load %dense[%c] : memref<{COUNT}xi32>
  vector.print %x : i32
  %bits = memref.get_global @bits : memref<{8 * COUNT}xi1>
  %bit = memref.load %bits[%last] : memref<{8 * COUNT}xi1>
  vector.print %bit : i1
  %tensor = arith.constant dense_resource<blob> : tensor<{COUNT}xi32>
  %z = tensor.extract %tensor[%c] : tensor<{COUNT}xi32>
  vector.print %z : i32
  omp.parallel {{
    omp.master {{
      %y = memref.load %resource[%last] : memref<{COUNT}xi32>
      vector.print %y : i32
      omp.terminator
    }}
    omp.terminator
  }}
  return
}}
{{-# dialect_resources: {{ builtin: {{ blob: "0x04000000{resource.hex()}" }} }} #-}}
""")
print(int.from_bytes(dense[:4], "little", signed=True))
print(bits[(COUNT - 1) // 8] >> (COUNT - 1) % 8 & 1)
for word in resource[:4], resource[-4:]:
    print(int.from_bytes(word, "little", signed=True))
