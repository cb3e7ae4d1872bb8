// The map names each function at the address that the program itself sees.
// RUN: mlir-tjit --perf-map %s > %t
// RUN: bash -c 'map=/tmp/perf-$(head -1 %t).map; cat $map >> %t; rm $map'
// RUN: FileCheck %s < %t
// CHECK: {{^[0-9]+$}}
// CHECK-NEXT: {{^}}[[#%u,ADDRESS:]]{{$}}
// CHECK: {{^}}[[#%x,ADDRESS]] {{[0-9a-f]+}} main{{$}}
llvm.func @getpid() -> i32
llvm.func @main() {
  %pid = llvm.call @getpid() : () -> i32
  vector.print %pid : i32
  %self = llvm.mlir.addressof @main : !llvm.ptr
  %address = llvm.ptrtoint %self : !llvm.ptr to i64
  vector.print %address : i64
  llvm.return
}
