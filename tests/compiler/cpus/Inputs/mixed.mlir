// Ops whose best code needs more than a baseline CPU: built in, generated, and in a kernel.
func.func @main(%n: i64, %x: f32) {
  %three = arith.constant 3 : i64
  %ones = math.ctpop %n : i64
  %zeros = math.ctlz %n : i64
  %shifted = arith.shli %n, %ones : i64
  vector.print %ones : i64
  vector.print %zeros : i64
  vector.print %shifted : i64

  %floor = math.floor %x : f32
  %fused = math.fma %x, %x, %floor : f32
  %half = arith.truncf %fused : f32 to f16
  %back = arith.extf %half : f16 to f32
  vector.print %back : f32

  %narrow = arith.trunci %n : i64 to i32
  %lanes = vector.broadcast %narrow : i32 to vector<8xi32>
  %steps = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7]> : vector<8xi32>
  %moved = arith.shrui %lanes, %steps : vector<8xi32>
  %product = arith.muli %moved, %steps : vector<8xi32>
  %reversed = llvm.intr.bitreverse(%product) : (vector<8xi32>) -> vector<8xi32>
  %counts = math.cttz %reversed : vector<8xi32>
  vector.print %counts : vector<8xi32>

  %origin = arith.constant 0 : index
  %a = memref.alloc() : memref<32x32xf32>
  %c = memref.alloc() : memref<32x32xf32>
  linalg.fill ins(%x : f32) outs(%a : memref<32x32xf32>)
  linalg.fill ins(%floor : f32) outs(%c : memref<32x32xf32>)
  linalg.matmul ins(%a, %a : memref<32x32xf32>, memref<32x32xf32>) outs(%c : memref<32x32xf32>)
  %corner = memref.load %c[%origin, %origin] : memref<32x32xf32>
  vector.print %corner : f32

  %counter = memref.alloc() : memref<i64>
  memref.store %n, %counter[] : memref<i64>
  %before = memref.atomic_rmw addi %three, %counter[] : (i64, memref<i64>) -> i64
  %after = memref.load %counter[] : memref<i64>
  vector.print %after : i64
  return
}

// For 1000 and 2.5:
// CHECK: 6
// CHECK-NEXT: 54
// CHECK-NEXT: 64000
// CHECK-NEXT: 8.25
// CHECK-NEXT: ( 32, 23, 23, 23, 24, 24, 25, 26 )
// CHECK-NEXT: 202
// CHECK-NEXT: 1003
