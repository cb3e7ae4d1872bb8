// Aliases, locations, unknown attributes, and every way to spell the elements of a constant.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --mlir-print-op-generic --mlir-print-debuginfo \
// RUN:   | mlir-tjit - --no-generate | FileCheck %s --match-full-lines

#answer = 42 : i16
#again = #answer
!int = i16
!row = memref<4x!int>
#set = affine_set<(d0) : (d0 - 1 >= 0, d0 <= 5)>

memref.global @hex : !row = dense<"0x0100FFFF03000400">
memref.global @splat : !row = dense<-9>
memref.global @blob : !row = dense_resource<weights>
memref.global @sparse : !row = sparse<[[1], [3]], [11, 13]>
memref.global @bits : memref<2x2xi1> = dense<[[true, false], [false, true]]>
memref.global @pairs : memref<2xcomplex<f32>> = dense<[(1.0, 2.0), (3.0, -4.5)]>

func.func @show(%m: !row {my.note = "} > )"} loc("a.c":1:2)) attributes {my.set = #set} {
  affine.for %i = 0 to 4 {
    %x = memref.load %m[%i] : !row loc(#late)
    vector.print %x : !int punctuation <no_punctuation>
  } {my.list = [1, {a = (i32) -> i32}, @show], "my.quoted name"} loc(fused["x", unknown])
  vector.print punctuation <newline>
  return
} loc(callsite("f" at "g"))

func.func @main() {
  // CHECK: 42
  %answer = arith.constant #again
  vector.print %answer : !int
  // CHECK-NEXT: 1-134
  // CHECK-NEXT: -9-9-9-9
  // CHECK-NEXT: 5678
  // CHECK-NEXT: 011013
  %hex = memref.get_global @hex : !row
  %splat = memref.get_global @splat : !row
  %blob = memref.get_global @blob : !row
  %sparse = memref.get_global @sparse : !row
  call @show(%hex) : (!row) -> ()
  call @show(%splat) : (!row) -> ()
  call @show(%blob) : (!row) -> ()
  call @show(%sparse) : (!row) -> ()
  // CHECK-NEXT: 1
  // CHECK-NEXT: -4.5
  %c1 = arith.constant {my.flag} 1 : index
  %bits = memref.get_global @bits : memref<2x2xi1>
  %bit = memref.load %bits[%c1, %c1] : memref<2x2xi1>
  vector.print %bit : i1
  %pairs = memref.get_global @pairs : memref<2xcomplex<f32>>
  %z = memref.load %pairs[%c1] : memref<2xcomplex<f32>>
  %im = complex.im %z : complex<f32>
  vector.print %im : f32
  // A memref and its descriptor are one value.
  // CHECK-NEXT: 4
  %descriptor = builtin.unrealized_conversion_cast %hex : !row
    to !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
  %size = llvm.extractvalue %descriptor[3, 0]
    : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
  %index = builtin.unrealized_conversion_cast %size : i64 to index
  vector.print %index : index
  return
}

#late = loc("b.c":3:4)

{-#
  dialect_resources: {builtin: {weights: "0x020000000500060007000800"}}
#-}
