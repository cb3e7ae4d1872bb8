// --input takes specs for memrefs and scalars, and results print as specs.

// RUN: mlir-tjit %s -e scale --input=2x3xf32=1,2,3,4,5,0.1 --input=f32=2 | FileCheck %s --check-prefix=SCALE
// RUN: mlir-tjit %s -e scale --input '2x3xf64=[[1 2 3] [4 5 0.100000001490116119384765625]]' -- 2 \
// RUN:   | FileCheck %s --check-prefix=SCALE
// RUN: mlir-tjit %s -e scale --input=2x3xf32=1,2,3,4,5,0.1,f32=2 | FileCheck %s --check-prefix=SCALE
// SCALE:      {{^}}2x3xf32=
// SCALE-NEXT: {{^}}{{\[\[}}2, 4, 6],
// SCALE-NEXT: {{^}} [8, 10, 0.2]]
// SCALE-NEXT: {{^}}2{{$}}
// RUN: mlir-tjit %s -e scale --input=0x3xf32 --input=1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: {{^}}0x3xf32=[]
func.func @scale(%a: memref<?x3xf32>, %k: f32) -> (memref<?x3xf32>, index) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?x3xf32>
  %b = memref.alloc(%n) : memref<?x3xf32>
  affine.parallel (%i, %j) = (0, 0) to (%n, 3) {
    %x = affine.load %a[%i, %j] : memref<?x3xf32>
    %y = arith.mulf %x, %k : f32
    affine.store %y, %b[%i, %j] : memref<?x3xf32>
  }
  memref.dealloc %a : memref<?x3xf32>
  return %b, %n : memref<?x3xf32>, index
}

// Each type of scalar, with more results than registers.
// RUN: mlir-tjit %s -e scalars -- true 1.5 -2.5 1-2j 200 3j | FileCheck %s --check-prefix=SCALARS
// SCALARS:      {{^}}1{{$}}
// SCALARS-NEXT: {{^}}1.500000e+00
// SCALARS-NEXT: {{^}}0+3j
// SCALARS-NEXT: {{^}}-2.500000e+00
// SCALARS-NEXT: {{^}}200
// SCALARS-NEXT: {{^}}1-2j
func.func @scalars(%a: i1, %b: f16, %c: bf16, %d: complex<f32>, %e: ui8, %f: complex<f64>)
    -> (i1, f16, complex<f64>, bf16, ui8, complex<f32>) {
  return %a, %b, %f, %c, %e, %d : i1, f16, complex<f64>, bf16, ui8, complex<f32>
}

// RUN: mlir-tjit %s -e halves --input=0.1 --input=0.1 --expect=f16=0.1 --expect=bf16=0.1 --atol=0 --rtol=0
func.func @halves(%a: f16, %b: bf16) -> (f16, bf16) {
  return %a, %b : f16, bf16
}

// RUN: mlir-tjit %s -e unranked --input=2x1x2xi16=1,2,3,-4 | FileCheck %s --check-prefix=UNRANKED
// UNRANKED:      2x1x2xi16=
// UNRANKED-NEXT: {{^}}{{\[\[\[}}1, 2]],
// UNRANKED-NEXT: {{^}} {{\[\[}}3, -4]]]
func.func @unranked(%a: memref<*xi16>) -> memref<*xi16> {
  return %a : memref<*xi16>
}

// RUN: mlir-tjit %s -e pointer --input=3xi32=7 --output | FileCheck %s --check-prefix=POINTER
// POINTER: 3xi32=[5, 7, 7]
llvm.func @pointer(%p: !llvm.ptr) {
  %five = llvm.mlir.constant(5 : i32) : i32
  llvm.store %five, %p : i32, !llvm.ptr
  llvm.return
}
