// Every kind of value reaches a generated op and comes back, in registers or by address.
// RUN: split-file %s %t
// RUN: mlir-tjit %t/program --templates=%t/ops --stats 2>%t/stats | FileCheck %s
// RUN: grep '"rewritten": false' %t/stats
//--- ops
// for N:T in 0:i1 1:i7 2:i128 3:i200 4:vector<4xi32> 5:vector<3xi8> 6:vector<5xi1> 7:vector<2x5xi64>
func.func @t.flip.$N(%a: $T, %b: $T) -> $T {
  %r = arith.xori %a, %b : $T
  return %r : $T
}

func.func @t.many(%a: f16, %b: f32, %c: i8) -> (f32, i8, i64, f16, i32) {
  %wide = arith.extf %a : f16 to f32
  %sine = math.sin %wide : f32
  %sum = arith.addf %sine, %b : f32
  %long = arith.extsi %c : i8 to i64
  %int = arith.extui %c : i8 to i32
  return %sum, %c, %long, %a, %int : f32, i8, i64, f16, i32
}

func.func @t.tail(%m: memref<3xi32>) -> memref<2xi32, strided<[1], offset: 1>> {
  %r = memref.subview %m[1] [2] [1] : memref<3xi32> to memref<2xi32, strided<[1], offset: 1>>
  return %r : memref<2xi32, strided<[1], offset: 1>>
}

func.func @t.second(%s: !llvm.struct<(i8, f64)>) -> f64 {
  %r = llvm.extractvalue %s[1] : !llvm.struct<(i8, f64)>
  return %r : f64
}

//--- program
memref.global "private" @three : memref<3xi32> = dense<[7, 8, 9]>

func.func @main() {
  %true = arith.constant true
  %0 = "t.flip"(%true, %true) : (i1, i1) -> i1
  vector.print %0 : i1
  // CHECK: {{^}}0
  %a7 = arith.constant -3 : i7
  %b7 = arith.constant 1 : i7
  %1 = "t.flip"(%a7, %b7) : (i7, i7) -> i7
  vector.print %1 : i7
  // CHECK-NEXT: -4
  %a128 = arith.constant 0x50000000000000001 : i128
  %b128 = arith.constant 0x30000000000000000 : i128
  %2 = "t.flip"(%a128, %b128) : (i128, i128) -> i128
  %c128 = arith.constant 0x60000000000000001 : i128
  %is128 = arith.cmpi eq, %2, %c128 : i128
  vector.print %is128 : i1
  // CHECK-NEXT: 1
  %a200 = arith.constant -1 : i200
  %b200 = arith.constant 5 : i200
  %3 = "t.flip"(%a200, %b200) : (i200, i200) -> i200
  %c200 = arith.constant -6 : i200
  %is200 = arith.cmpi eq, %3, %c200 : i200
  vector.print %is200 : i1
  // CHECK-NEXT: 1

  %a4 = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %b4 = arith.constant dense<1> : vector<4xi32>
  %4 = "t.flip"(%a4, %b4) : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
  vector.print %4 : vector<4xi32>
  // CHECK-NEXT: ( 0, 3, 2, 5 )
  %a3 = arith.constant dense<[1, 2, 3]> : vector<3xi8>
  %b3 = arith.constant dense<-1> : vector<3xi8>
  %5 = "t.flip"(%a3, %b3) : (vector<3xi8>, vector<3xi8>) -> vector<3xi8>
  vector.print %5 : vector<3xi8>
  // CHECK-NEXT: ( -2, -3, -4 )
  %a5 = arith.constant dense<[true, true, false, false, true]> : vector<5xi1>
  %b5 = arith.constant dense<[true, false, true, false, false]> : vector<5xi1>
  %6 = "t.flip"(%a5, %b5) : (vector<5xi1>, vector<5xi1>) -> vector<5xi1>
  vector.print %6 : vector<5xi1>
  // CHECK-NEXT: ( 0, 1, 1, 0, 1 )
  %a10 = arith.constant dense<[[0, 1, 2, 3, 4], [5, 6, 7, 8, 9]]> : vector<2x5xi64>
  %b10 = arith.constant dense<16> : vector<2x5xi64>
  %7 = "t.flip"(%a10, %b10) : (vector<2x5xi64>, vector<2x5xi64>) -> vector<2x5xi64>
  vector.print %7 : vector<2x5xi64>
  // CHECK-NEXT: ( ( 16, 17, 18, 19, 20 ), ( 21, 22, 23, 24, 25 ) )

  %half = arith.constant 0.5 : f16
  %float = arith.constant 2.0 : f32
  %byte = arith.constant -2 : i8
  %8:3, %9, %10 = "t.many"(%half, %float, %byte) : (f16, f32, i8) -> (f32, i8, i64, f16, i32)
  vector.print %8#0 : f32
  vector.print %8#2 : i64
  vector.print %9 : f16
  vector.print %10 : i32
  // CHECK-NEXT: 2.47943
  // CHECK-NEXT: -2
  // CHECK-NEXT: 0.5
  // CHECK-NEXT: 254

  %three = memref.get_global @three : memref<3xi32>
  %tail = "t.tail"(%three) : (memref<3xi32>) -> memref<2xi32, strided<[1], offset: 1>>
  %one = arith.constant 1 : index
  %last = memref.load %tail[%one] : memref<2xi32, strided<[1], offset: 1>>
  vector.print %last : i32
  // CHECK-NEXT: 9
  %pair = llvm.mlir.constant([1 : i8, 2.5]) : !llvm.struct<(i8, f64)>
  %second = "t.second"(%pair) : (!llvm.struct<(i8, f64)>) -> f64
  vector.print %second : f64
  // CHECK-NEXT: 2.5
  return
}
