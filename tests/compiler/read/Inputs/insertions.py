"""Writes a program that adds to an array of 100 x 100 zeros one element at a time, and prints two
of them. With an argument it has only two rows, and then prints from a value halfway along."""

import sys

rows = 2 if sys.argv[1:] else 100
array = f"!llvm.array<{rows} x array<100 x i64>>"
print(f"func.func @main() {{\n%a0 = llvm.mlir.zero : {array}")
for i in range(rows * 100):
    print(f"%old{i} = llvm.extractvalue %a{i}[{i // 100}, {i % 100}] : {array}")
    print(f"%i{i} = arith.constant {i} : i64")
    print(f"%n{i} = arith.addi %old{i}, %i{i} : i64")
    print(f"%a{i + 1} = llvm.insertvalue %n{i}, %a{i}[{i // 100}, {i % 100}] : {array}")
for row in range(2):
    print(f"%x{row} = llvm.extractvalue %a{100 if rows == 2 else 10000}[{row}, 23] : {array}")
    print(f"vector.print %x{row} : i64")
print("return\n}")
