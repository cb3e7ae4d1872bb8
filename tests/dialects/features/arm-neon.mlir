// Every op of the arm_neon dialect, and f16 arithmetic with and without instructions of its own.
// RUN: mlir-tjit %s --target=aarch64 --compile-only --dump=asm --mattr=+neon,+fp16 \
// RUN:   | FileCheck %s --check-prefix=CODE
// RUN: %if every-arm-feature %{ mlir-tjit %s | FileCheck %s %}
// RUN: %if every-arm-feature %{ mlir-tjit %s --mattr=-fp16 | FileCheck %s %}
memref.global @bytes : memref<16xi8> = dense<[1, 2, 3, 4, -5, 6, -7, 8, 1, 1, 1, 1, 0, 0, 0, -1]>
memref.global @halves : memref<4xf16> = dense<[1.0, 3.0, 2047.0, 6.0e-8]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %memory = memref.get_global @bytes : memref<16xi8>
  %a = vector.load %memory[%c0] : memref<16xi8>, vector<16xi8>
  %short = vector.load %memory[%c0] : memref<16xi8>, vector<8xi8>
  %sums = arith.constant dense<1000> : vector<4xi32>

  %products = arm_neon.intr.smull %short, %short : vector<8xi8> to vector<8xi16>
  vector.print %products : vector<8xi16>
  // CODE: smull v
  // CHECK: ( 1, 4, 9, 16, 25, 36, 49, 64 )
  %dots = arm_neon.intr.sdot %sums, %a, %a : vector<16xi8>, vector<16xi8> to vector<4xi32>
  vector.print %dots : vector<4xi32>
  // CODE: sdot v
  // CHECK-NEXT: ( 1030, 1174, 1004, 1001 )
  %square = vector.shape_cast %a : vector<16xi8> to vector<4x4xi8>
  %rows = arm_neon.2d.sdot %sums, %square, %square : vector<4x4xi8>, vector<4x4xi8> to vector<4xi32>
  vector.print %rows : vector<4xi32>
  // CHECK-NEXT: ( 1030, 1174, 1004, 1001 )
  %ss = arm_neon.intr.smmla %sums, %a, %a : vector<16xi8> to vector<4xi32>
  vector.print %ss : vector<4xi32>
  // CODE: smmla v
  // CHECK-NEXT: ( 1204, 1002, 1002, 1005 )
  %uu = arm_neon.intr.ummla %sums, %a, %a : vector<16xi8> to vector<4xi32>
  vector.print %uu : vector<4xi32>
  // CODE: ummla v
  // CHECK-NEXT: ( 126132, 3050, 3050, 66029 )
  %us = arm_neon.intr.usmmla %sums, %a, %a : vector<16xi8> to vector<4xi32>
  vector.print %us : vector<4xi32>
  // CODE: usmmla v
  // CHECK-NEXT: ( -1868, 1002, 3050, 749 )
  %brain = arith.sitofp %short : vector<8xi8> to vector<8xbf16>
  %zero = arith.constant dense<0.0> : vector<4xf32>
  %bf = arm_neon.intr.bfmmla %zero, %brain, %brain : vector<8xbf16> to vector<4xf32>
  vector.print %bf : vector<4xf32>
  // CODE: bfmmla v
  // CHECK-NEXT: ( 30, 18, 18, 174 )

  %floats = memref.get_global @halves : memref<4xf16>
  %h = vector.load %floats[%c0] : memref<4xf16>, vector<4xf16>
  %three = arith.constant dense<3.0> : vector<4xf16>
  %sum = arith.addf %h, %three : vector<4xf16>
  %product = arith.mulf %sum, %h : vector<4xf16>
  %difference = arith.subf %h, %product : vector<4xf16>
  %quotient = arith.divf %difference, %three : vector<4xf16>
  %bits = arith.bitcast %quotient : vector<4xf16> to vector<4xi16>
  vector.print %bits : vector<4xi16>
  // CODE: fadd v{{.*}}.8h
  // CODE: fmul v{{.*}}.8h
  // CODE: fsub v{{.*}}.8h
  // CODE: fdiv v{{.*}}.8h
  // CHECK-NEXT: ( -17408, -15104, -1024, -32767 )
  return
}
