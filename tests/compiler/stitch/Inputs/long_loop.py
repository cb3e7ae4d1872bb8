"""Prints a program whose loop has a skippable body of the given number of volatile updates."""
import sys

updates = int(sys.argv[1])
print("""
llvm.mlir.global internal @cell(0 : i64) : i64
llvm.func @run(%trips: i64) -> i64 {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %cell = llvm.mlir.addressof @cell : !llvm.ptr
  llvm.br ^loop(%zero : i64)
^loop(%i: i64):
  %odd = llvm.trunc %i : i64 to i1
  llvm.cond_br %odd, ^body, ^latch
^body:""")
for n in range(updates):
    print(f"  %a{n} = llvm.load volatile %cell : !llvm.ptr -> i64")
    print(f"  %b{n} = llvm.add %a{n}, %i : i64")
    print(f"  llvm.store volatile %b{n}, %cell : i64, !llvm.ptr")
print("""  llvm.br ^latch
^latch:
  %next = llvm.add %i, %one : i64
  %more = llvm.icmp "slt" %next, %trips : i64
  llvm.cond_br %more, ^loop(%next : i64), ^done
^done:
  %sum = llvm.load volatile %cell : !llvm.ptr -> i64
  llvm.return %sum : i64
}""")
