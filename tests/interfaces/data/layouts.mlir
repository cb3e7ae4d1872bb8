// An input is laid out as its parameter's type says. With no results, the outputs are the last
// memrefs.

// RUN: mlir-tjit %s -e copy --input=2x3xi32=1,2,3,4,5,6 --input=0 --output=- | FileCheck %s
// RUN: mlir-tjit %s -e copy --input=2x3xi32=1,2,3,4,5,6 --input=0 --output=arg0:- | FileCheck %s
// RUN: mlir-tjit %s -e reversed --input=1,2,3,4,5,6 | FileCheck %s
// CHECK:      2x3xi32=
// CHECK-NEXT: {{\[\[}}1, 2, 3],
// CHECK-NEXT: [4, 5, 6]]
// CHECK-NOT:  {{.}}
// RUN: mlir-tjit %s -e copy --input=2x3xi32=1 --input=0 | count 0
// RUN: mlir-tjit %s -e copy --input=2x3xi32=1 --input=0 --output | count 6
func.func @copy(%a: memref<?x?xi32, strided<[?, 2], offset: ?>>,
                %b: memref<2x3xi32, strided<[1, 5], offset: 7>>) {
  affine.parallel (%i, %j) = (0, 0) to (2, 3) {
    %x = affine.load %a[%i, %j] : memref<?x?xi32, strided<[?, 2], offset: ?>>
    affine.store %x, %b[%i, %j] : memref<2x3xi32, strided<[1, 5], offset: 7>>
  }
  return
}

func.func @reversed(%a: memref<2x3xi32, strided<[-3, -1], offset: 5>>) -> memref<2x3xi32> {
  %b = memref.alloc() : memref<2x3xi32>
  memref.copy %a, %b : memref<2x3xi32, strided<[-3, -1], offset: 5>> to memref<2x3xi32>
  return %b : memref<2x3xi32>
}

// RUN: mlir-tjit %s -e column --input=1,2,3,4,5,6 | FileCheck %s --check-prefix=COLUMN
// COLUMN: 2xi32=[2, 5]
func.func @column(%a: memref<2x3xi32>) -> memref<2xi32, strided<[3], offset: 1>> {
  %b = memref.subview %a[0, 1] [2, 1] [1, 1] : memref<2x3xi32> to memref<2xi32, strided<[3], offset: 1>>
  return %b : memref<2xi32, strided<[3], offset: 1>>
}

// RUN: not mlir-tjit %s -e narrow --input=2x3xi32=1,2,3,4,5,6 2>&1 | FileCheck %s --check-prefix=OVERLAP
// OVERLAP: error: '{{.*}}' is 2x3xi32, whose elements would overlap in memref<?x?xi32, strided<[2, 1]>>
func.func @narrow(%a: memref<?x?xi32, strided<[2, 1]>>) {
  return
}
