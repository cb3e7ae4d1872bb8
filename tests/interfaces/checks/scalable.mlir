// REQUIRES: every-arm-feature
// RUN: env QEMU_CPU=max,sve-default-vector-length=32 stops-at %s --cpu=generic+sve | FileCheck %s
// CASE: whole 2, 3
// CHECK:      whole 2: fine
// CHECK-NEXT: whole 3: 'vector.load' has the index 10, out of bounds for the size 10
func.func @whole(%i: index) {
  %m = memref.alloca() : memref<10xi32>
  %x = vector.load %m[%i] : memref<10xi32>, vector<[4]xi32>
  return
}

// CASE: masked 7 3, 7 4
// CHECK-NEXT: masked 7 3: fine
// CHECK-NEXT: masked 7 4: 'vector.maskedstore' has the index 10, out of bounds for the size 10
func.func @masked(%i: index, %count: index) {
  %m = memref.alloca() : memref<10xi32>
  %mask = vector.create_mask %count : vector<[4]xi1>
  %ones = arith.constant dense<1> : vector<[4]xi32>
  vector.maskedstore %m[%i], %mask, %ones : memref<10xi32>, vector<[4]xi1>, vector<[4]xi32>
  return
}
