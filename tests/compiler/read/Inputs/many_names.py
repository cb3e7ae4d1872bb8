"""Prints a program that sums values whose names have every shape: many_names.py COUNT"""
import sys

SHAPES = ["{}", "0{}", "v{}", "v0{}", "a.b-{}$", "quite_a_long_name_{}", "-{}"]

names = ["%" + shape.format(i) for i in range(int(sys.argv[1])) for shape in SHAPES]
print("func.func @main() -> i64 {\n%sum0 = arith.constant 0 : i64")
for number, name in enumerate(names, 1):
    print(f"{name} = arith.constant {number} : i64")
for number, name in enumerate(names):
    print(f"%sum{number + 1} = arith.addi {name},%sum{number}: i64")
    if number % 8 == 0:
        print(f"cf.br ^bb{number}x\n^bb{number}x: cf.br ^bb{number}\n^bb{number}:")
print(f"return %sum{len(names)} : i64\n}}")
