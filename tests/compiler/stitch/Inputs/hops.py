"""Prints a program whose blocks branch to others at every distance, and then its answer."""
import random
import sys

BLOCKS, HOPS = 600, 5000
dice = random.Random(int(sys.argv[1]))
# How much code each has, and where it goes when the sum is odd and when it is even.
blocks = [(dice.choice([0, 0, 0, 1, 5, 40]), dice.randrange(BLOCKS), (n + 1) % BLOCKS)
          for n in range(BLOCKS)]
print("""llvm.mlir.global internal @sum(0 : i64) : i64
llvm.mlir.global internal @hops(0 : i64) : i64
llvm.func @main() -> i64 {
  %sum = llvm.mlir.addressof @sum : !llvm.ptr
  %hops = llvm.mlir.addressof @hops : !llvm.ptr
  %one = llvm.mlir.constant(1 : i64) : i64""")
print(f"  %last = llvm.mlir.constant({HOPS} : i64) : i64\n  llvm.br ^b0")
for n, (length, odd, even) in enumerate(blocks):
    print(f"^b{n}:")
    for i in range(length):
        print(f"  %x{n}_{i} = llvm.load volatile %sum : !llvm.ptr -> i64")
    print(f"""  %h{n} = llvm.load volatile %hops : !llvm.ptr -> i64
  %g{n} = llvm.add %h{n}, %one : i64
  llvm.store volatile %g{n}, %hops : i64, !llvm.ptr
  %e{n} = llvm.icmp "eq" %h{n}, %last : i64
  llvm.cond_br %e{n}, ^done, ^c{n}
^c{n}:
  %n{n} = llvm.mlir.constant({n} : i64) : i64
  %s{n} = llvm.load volatile %sum : !llvm.ptr -> i64
  %t{n} = llvm.add %s{n}, %n{n} : i64
  %u{n} = llvm.xor %t{n}, %h{n} : i64
  llvm.store volatile %u{n}, %sum : i64, !llvm.ptr
  %o{n} = llvm.trunc %u{n} : i64 to i1
  llvm.cond_br %o{n}, ^b{odd}, ^b{even}""")
print("^done:\n  %r = llvm.load volatile %sum : !llvm.ptr -> i64\n  llvm.return %r : i64\n}")
total = at = 0
for hop in range(HOPS):
    total = (total + at) ^ hop
    at = blocks[at][1 if total % 2 else 2]
print(f"// CHECK: {{{{^}}}}{total}{{{{$}}}}")
