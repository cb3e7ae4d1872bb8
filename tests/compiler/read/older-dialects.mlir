// The other dialects as MLIR 15 wrote them. mlir-opt-15 accepts this file.
// RUN: mlir-tjit %s --no-generate | FileCheck %s
memref.global "private" @six : memref<6xi32> = dense<[1, 2, 3, 4, 5, 6]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %two = arith.constant 2 : i32
  %x = arith.constant -1.5 : f32
  %size = math.abs %x : f32
  %splat = vector.splat %x : vector<3xf32>
  %changed = vector.insertelement %size, %splat[%two : i32] : vector<3xf32>
  vector.print %changed : vector<3xf32>
  // CHECK: ( -1.5, -1.5, 1.5 )
  %last = vector.extractelement %changed[%two : i32] : vector<3xf32>
  vector.print %last : f32
  // CHECK-NEXT: {{^}}1.5

  %matrix = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %put = "vector.insert"(%two, %matrix) {position = [1, 1]} : (i32, vector<2x2xi32>) -> vector<2x2xi32>
  %turned = "vector.transpose"(%put) {transp = [1, 0]} : (vector<2x2xi32>) -> vector<2x2xi32>
  %row = vector.extract %turned[1] : vector<2x2xi32>
  vector.print %row : vector<2xi32>
  // CHECK-NEXT: ( 2, 2 )

  %six = memref.get_global @six : memref<6xi32>
  "memref.assume_alignment"(%six) {alignment = 4 : i32} : (memref<6xi32>) -> ()
  %odd = memref.subview %six[1] [2] [3] : memref<6xi32> to memref<2xi32, offset: 1, strides: [3]>
  %five = memref.load %odd[%c1] : memref<2xi32, offset: 1, strides: [3]>
  vector.print %five : i32
  // CHECK-NEXT: 5
  %any = memref.cast %six : memref<6xi32> to memref<?xi32>
  %rows = memref.expand_shape %any [[0, 1]] : memref<?xi32> into memref<?x2xi32>
  %count = memref.dim %rows, %c0 : memref<?x2xi32>
  vector.print %count : index
  // CHECK-NEXT: 3

  %both:2 = scf.parallel (%i) = (%c1) to (%c4) step (%c1) init (%c0, %c4) -> (index, index) {
    scf.reduce(%i) : index {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }
    scf.reduce(%i) : index {
    ^bb0(%a: index, %b: index):
      %product = arith.muli %a, %b : index
      scf.reduce.return %product : index
    }
    scf.yield
  }
  scf.parallel (%i) = (%c0) to (%c1) step (%c1) {
    vector.print %both#0 : index
    vector.print %both#1 : index
    scf.yield
  }
  // CHECK-NEXT: 6
  // CHECK-NEXT: 24

  %total = "affine.for"(%c1, %c4, %c0) ({
  ^bb0(%i: index, %so_far: index):
    %more = arith.addi %so_far, %i : index
    affine.yield %more : index
  }) {lower_bound = affine_map<()[s] -> (s)>, step = 1 : index,
      upper_bound = affine_map<(d) -> (d + 1)>} : (index, index, index) -> index
  vector.print %total : index
  // CHECK-NEXT: 10
  return
}
