// The llvm dialect's vector intrinsics that no op of the vector dialect lowers to.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --mlir-print-op-generic | mlir-tjit --no-generate | FileCheck %s --match-full-lines
llvm.mlir.global @table(dense<[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]> : tensor<12xi32>) : !llvm.array<12 x i32>
llvm.mlir.global @rows(dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi16>) : !llvm.array<2 x vector<3xi16>>

func.func @predicated(%a: vector<6xi32>, %mask: vector<6xi1>, %length: i32) {
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %ten = arith.constant 10 : i32
  %divisors = arith.constant dense<[1, 0, 2, 3, 0, 0]> : vector<6xi32>
  %q = "llvm.intr.vp.sdiv"(%a, %divisors, %mask, %length) : (vector<6xi32>, vector<6xi32>, vector<6xi1>, i32) -> vector<6xi32>
  %merged = "llvm.intr.vp.merge"(%mask, %q, %a, %length) : (vector<6xi1>, vector<6xi32>, vector<6xi32>, i32) -> vector<6xi32>
  vector.print %merged : vector<6xi32>
  %least = "llvm.intr.vp.reduce.smin"(%ten, %q, %mask, %length) : (i32, vector<6xi32>, vector<6xi1>, i32) -> i32
  vector.print %least : i32
  "llvm.intr.vp.store"(%a, %table, %mask, %length) : (vector<6xi32>, !llvm.ptr, vector<6xi1>, i32) -> ()
  %stored = llvm.load %table {alignment = 4} : !llvm.ptr -> vector<6xi32>
  vector.print %stored : vector<6xi32>
  %active = llvm.intr.get.active.lane.mask %length, %ten : i32, i32 to vector<8xi1>
  vector.print %active : vector<8xi1>
  %bits = llvm.bitcast %active : vector<8xi1> to i8
  vector.print %bits : i8
  return
}

func.func @matrices(%stride: i64) {
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %a = llvm.intr.matrix.column.major.load %table, <stride = %stride> {columns = 3 : i32, isVolatile = false, rows = 2 : i32} : vector<6xi32> from !llvm.ptr stride i64
  %b = llvm.intr.matrix.transpose %a {columns = 3 : i32, rows = 2 : i32} : vector<6xi32> into vector<6xi32>
  %c = llvm.intr.matrix.multiply %a, %b {lhs_columns = 3 : i32, lhs_rows = 2 : i32, rhs_columns = 2 : i32} : (vector<6xi32>, vector<6xi32>) -> vector<4xi32>
  llvm.intr.matrix.column.major.store %c, %table, <stride = %stride> {columns = 2 : i32, isVolatile = false, rows = 2 : i32} : vector<4xi32> to !llvm.ptr stride i64
  %all = llvm.load %table {alignment = 4} : !llvm.ptr -> vector<12xi32>
  vector.print %all : vector<12xi32>
  return
}

func.func @pieces(%a: vector<6xi32>) {
  %steps = llvm.intr.stepvector : vector<2xi32>
  %b = llvm.intr.vector.insert %steps, %a[2] : vector<2xi32> into vector<6xi32>
  %c = llvm.intr.vector.extract %b[3] : vector<3xi32> from vector<6xi32>
  vector.print %c : vector<3xi32>
  %pair = "llvm.intr.vector.deinterleave2"(%b) : (vector<6xi32>) -> !llvm.struct<(vector<3xi32>, vector<3xi32>)>
  %odds = llvm.extractvalue %pair[1] : !llvm.struct<(vector<3xi32>, vector<3xi32>)>
  %mixed = "llvm.intr.vector.interleave2"(%odds, %c) : (vector<3xi32>, vector<3xi32>) -> vector<6xi32>
  vector.print %mixed : vector<6xi32>
  %huge = arith.constant dense<40000000> : vector<6xi32>
  %product = "llvm.intr.smul.with.overflow"(%a, %huge) : (vector<6xi32>, vector<6xi32>) -> !llvm.struct<(vector<6xi32>, vector<6xi1>)>
  %wrapped = llvm.extractvalue %product[1] : !llvm.struct<(vector<6xi32>, vector<6xi1>)>
  vector.print %wrapped : vector<6xi1>
  %rows = llvm.mlir.addressof @rows : !llvm.ptr
  %both = llvm.load %rows : !llvm.ptr -> !llvm.array<2 x vector<3xi16>>
  %second = llvm.extractvalue %both[1] : !llvm.array<2 x vector<3xi16>>
  vector.print %second : vector<3xi16>
  %whole = llvm.bitcast %second : vector<3xi16> to i48
  vector.print %whole : i48
  return
}

func.func @main() {
  %a = arith.constant dense<[60, 50, -40, 30, 20, -70]> : vector<6xi32>
  %mask = arith.constant dense<[true, false, true, true, true, false]> : vector<6xi1>
  %length = arith.constant 4 : i32
  %stride = arith.constant 4 : i64
  call @matrices(%stride) : (i64) -> ()
  call @predicated(%a, %mask, %length) : (vector<6xi32>, vector<6xi1>, i32) -> ()
  call @pieces(%a) : (vector<6xi32>) -> ()
  return
}

// CHECK:      ( 107, 122, 3, 4, 122, 140, 7, 8, 9, 10, 11, 12 )
// CHECK-NEXT: ( 60, 50, -20, 10, 20, -70 )
// CHECK-NEXT: -20
// CHECK-NEXT: ( 60, 122, -40, 30, 122, 140 )
// CHECK-NEXT: ( 1, 1, 1, 1, 1, 1, 0, 0 )
// CHECK-NEXT: 63
// CHECK-NEXT: ( 1, 20, -70 )
// CHECK-NEXT: ( 50, 1, 1, 20, -70, -70 )
// CHECK-NEXT: ( 1, 0, 0, 0, 0, 1 )
// CHECK-NEXT: ( 4, 5, 6 )
// CHECK-NEXT: 25770131460
