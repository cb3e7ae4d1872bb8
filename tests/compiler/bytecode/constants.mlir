// Each way that bytecode stores a constant gives what its text does, with no generator.
// RUN: mlir-opt --emit-bytecode %s -o %t
// RUN: mlir-tjit %t --no-generate --stats 2>%t.stats | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=NATIVE <%t.stats
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// NATIVE: "misses": 0, "rewritten": false

memref.global constant @dense : memref<2x2xi16> = dense<[[1, -2], [300, -32768]]>
memref.global constant @splat : memref<4xf64> = dense<-2.5>
memref.global constant @hexadecimal : memref<4xi32> = dense<"0x01000000FEFFFFFF0001000000000080">
memref.global constant @sparse : memref<2x2xi32> = sparse<[[0, 1], [1, 1]], [7, -9]>
memref.global constant @sparse_splat : memref<4xf32> = sparse<[[0], [2]], 1.5>
memref.global constant @sparse_empty : memref<4xi32> = sparse<>
memref.global constant @second : memref<4xi32> = dense_resource<second>
llvm.mlir.global constant @first(dense_resource<first> : tensor<2xf32>) : !llvm.array<2 x f32>

func.func @elements() {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  // CHECK: ( 300, -32768 )
  %dense = memref.get_global @dense : memref<2x2xi16>
  %a = vector.load %dense[%1, %0] : memref<2x2xi16>, vector<2xi16>
  vector.print %a : vector<2xi16>
  // CHECK-NEXT: ( -2.5, -2.5, -2.5, -2.5 )
  %splat = memref.get_global @splat : memref<4xf64>
  %b = vector.load %splat[%0] : memref<4xf64>, vector<4xf64>
  vector.print %b : vector<4xf64>
  // CHECK-NEXT: ( 1, -2, 256, -2147483648 )
  %hexadecimal = memref.get_global @hexadecimal : memref<4xi32>
  %c = vector.load %hexadecimal[%0] : memref<4xi32>, vector<4xi32>
  vector.print %c : vector<4xi32>
  // Those of i1 are bits.
  // CHECK-NEXT: ( 1, 0, 0, 1, 0, 0, 0, 0, 1 )
  // CHECK-NEXT: ( 1, 1, 1, 1, 1, 1, 1, 1, 1 )
  %bits = arith.constant dense<[true, false, false, true, false, false, false, false, true]> : vector<9xi1>
  vector.print %bits : vector<9xi1>
  %all = arith.constant dense<true> : vector<9xi1>
  vector.print %all : vector<9xi1>
  return
}

func.func @sparse_elements() {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  // CHECK-NEXT: ( 0, 7 )
  // CHECK-NEXT: ( 0, -9 )
  %sparse = memref.get_global @sparse : memref<2x2xi32>
  %a = vector.load %sparse[%0, %0] : memref<2x2xi32>, vector<2xi32>
  vector.print %a : vector<2xi32>
  %b = vector.load %sparse[%1, %0] : memref<2x2xi32>, vector<2xi32>
  vector.print %b : vector<2xi32>
  // CHECK-NEXT: ( 1.5, 0, 1.5, 0 )
  %splat = memref.get_global @sparse_splat : memref<4xf32>
  %c = vector.load %splat[%0] : memref<4xf32>, vector<4xf32>
  vector.print %c : vector<4xf32>
  // CHECK-NEXT: ( 0, 0, 0, 0 )
  %empty = memref.get_global @sparse_empty : memref<4xi32>
  %d = vector.load %empty[%0] : memref<4xi32>, vector<4xi32>
  vector.print %d : vector<4xi32>
  return
}

func.func @resources() {
  // CHECK-NEXT: ( 10, 20, 30, -1 )
  %0 = arith.constant 0 : index
  %second = memref.get_global @second : memref<4xi32>
  %a = vector.load %second[%0] : memref<4xi32>, vector<4xi32>
  vector.print %a : vector<4xi32>
  // CHECK-NEXT: ( 1, -2 )
  %first = llvm.mlir.addressof @first : !llvm.ptr
  %b = llvm.load %first {alignment = 4} : !llvm.ptr -> vector<2xf32>
  vector.print %b : vector<2xf32>
  return
}

func.func @print_words(%x: i128) {
  %64 = arith.constant 64 : i128
  %shifted = arith.shrui %x, %64 : i128
  %high = arith.trunci %shifted : i128 to i64
  %low = arith.trunci %x : i128 to i64
  vector.print %high : i64
  vector.print %low : i64
  return
}

func.func @numbers() {
  // CHECK-NEXT: -3
  %small = arith.constant -3 : i7
  %wider = arith.extsi %small : i7 to i32
  vector.print %wider : i32
  // CHECK-NEXT: -9223372036854775808
  %least = arith.constant -9223372036854775808 : i64
  vector.print %least : i64
  // Words of zeros at the top are left out.
  // CHECK-NEXT: 0
  // CHECK-NEXT: -1
  %one_word = arith.constant 18446744073709551615 : i128
  call @print_words(%one_word) : (i128) -> ()
  // CHECK-NEXT: -1
  // CHECK-NEXT: -2
  %two_words = arith.constant -2 : i128
  call @print_words(%two_words) : (i128) -> ()
  // 0x3FFB999999999999 and 0x999999999999999A
  // CHECK-NEXT: 4610447528529861017
  // CHECK-NEXT: -7378697629483820646
  %quad = arith.constant 0x3FFB999999999999999999999999999A : f128
  %quad_bits = arith.bitcast %quad : f128 to i128
  call @print_words(%quad_bits) : (i128) -> ()
  return
}

func.func @main() {
  call @elements() : () -> ()
  call @sparse_elements() : () -> ()
  call @resources() : () -> ()
  call @numbers() : () -> ()
  return
}

{-# dialect_resources: {builtin: {first: "0x040000000000803F000000C0",
                                  second: "0x400000000A000000140000001E000000FFFFFFFF"}} #-}
