"""Writes a program that passes one of the reader's limits: limits.py NAME"""

import sys

DEEP = 100000
DOUBLING = "".join(f"!t{i + 1} = !llvm.struct<(!t{i}, !t{i})>\n" for i in range(1000))
NESTING = "".join(f"!t{i + 1} = !llvm.struct<(!t{i})>\n" for i in range(2000))
SPELLING = "".join(f"!t{i + 1} = tensor<tuple<!t{i}, !t{i}>>\n" for i in range(100))
PROGRAMS = {
    "regions": "func.func @main(%c: i1) {" + "scf.if %c {" * DEEP + "}" * DEEP + "return }",
    "modules": "module {" * DEEP + "}" * DEEP,
    "types": "!t = " + "tuple<" * DEEP + ">" * DEEP,
    "nested-aliases": "!t0 = i8\n" + NESTING,
    "doubled-aliases": "!t0 = i8\n" + DOUBLING,
    "spelling": "!t0 = i8\n" + SPELLING,
    "rank": "!t = memref<" + "1x" * 65 + "f32>",
    "frame": "func.func @main() { %x = llvm.mlir.zero : !llvm.array<9999999999 x i8> return }",
}
print(PROGRAMS[sys.argv[1]])
