// An atomic update gives the old value and stores the new.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --mlir-print-op-generic | mlir-tjit --no-generate | FileCheck %s --match-full-lines
memref.global @ints : memref<2xi16> = dense<[5, -7]>
memref.global @floats : memref<f32> = dense<1.5>

func.func @main() {
  %c1 = arith.constant 1 : index
  %three = arith.constant 3 : i16
  %ints = memref.get_global @ints : memref<2xi16>
  %a = memref.atomic_rmw addi %three, %ints[%c1] : (i16, memref<2xi16>) -> i16
  %b = memref.atomic_rmw maxu %three, %ints[%c1] : (i16, memref<2xi16>) -> i16
  %c = memref.atomic_rmw maxs %three, %ints[%c1] : (i16, memref<2xi16>) -> i16
  %d = memref.atomic_rmw assign %a, %ints[%c1] : (i16, memref<2xi16>) -> i16
  %e = memref.generic_atomic_rmw %ints[%c1] : memref<2xi16> {
  ^bb0(%old: i16):
    %square = arith.muli %old, %old : i16
    memref.atomic_yield %square : i16
  }
  %f = memref.load %ints[%c1] : memref<2xi16>
  %all = vector.from_elements %a, %b, %c, %d, %e, %f : vector<6xi16>
  vector.print %all : vector<6xi16>
  %half = arith.constant 0.5 : f32
  %floats = memref.get_global @floats : memref<f32>
  %x = memref.atomic_rmw addf %half, %floats[] : (f32, memref<f32>) -> f32
  %y = memref.load %floats[] : memref<f32>
  vector.print %x : f32
  vector.print %y : f32
  return
}

// CHECK:      ( -7, -4, -4, 3, -7, 49 )
// CHECK-NEXT: 1.5
// CHECK-NEXT: 2
