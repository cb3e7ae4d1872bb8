"""Prints a program that keeps the given number of values alive through as many blocks."""
import sys

count = int(sys.argv[1])
print("func.func @run(%x: i64, %go: i1) -> i64 {")
for n in range(count):
    print(f"  %c{n} = arith.constant {n} : i64")
    print(f"  %v{n} = arith.xori %x, %c{n} : i64")
    print(f"  %w{n} = func.call @labs(%v{n}) : (i64) -> i64")
print("  cf.br ^b0(%x : i64)")
for n in range(count):
    print(f"^b{n}(%s{n}: i64):")
    print(f"  cf.cond_br %go, ^t{n}, ^b{n + 1}(%s{n} : i64)")
    print(f"^t{n}:")
    print(f"  %u{n} = arith.addi %s{n}, %w{n} : i64")
    print(f"  %r{n} = func.call @labs(%u{n}) : (i64) -> i64")
    print(f"  cf.br ^b{n + 1}(%r{n} : i64)")
print(f"^b{count}(%sum: i64):\n  return %sum : i64\n}}")
print("func.func private @labs(i64) -> i64")
