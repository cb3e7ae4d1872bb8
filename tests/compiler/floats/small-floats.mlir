// Small floats in constants, memrefs, reductions and powers, in every form of the text.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --mlir-print-op-generic | mlir-tjit --no-generate | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --emit-bytecode | mlir-tjit --no-generate | FileCheck %s --match-full-lines

memref.global "private" @weights : memref<4xf4E2M1FN> = dense<[0.5, -1.5, 6.0, -3.0]>

func.func @memory() {
  %weights = memref.get_global @weights : memref<4xf4E2M1FN>
  %doubled = memref.alloca() : memref<4xf8E4M3FN>
  %two = arith.constant 2.0 : f8E8M0FNU
  affine.for %i = 0 to 4 {
    %w = affine.load %weights[%i] : memref<4xf4E2M1FN>
    %d = arith.scaling_extf %w, %two fastmath<nnan> : f4E2M1FN, f8E8M0FNU to f8E4M3FN
    affine.store %d, %doubled[%i] : memref<4xf8E4M3FN>
  }
  %v = affine.vector_load %doubled[0] : memref<4xf8E4M3FN>, vector<4xf8E4M3FN>
  // CHECK: ( 1, -3, 12, -6 )
  vector.print %v : vector<4xf8E4M3FN>
  return
}

// With no infinity or no NaN, what a mask leaves out must still be ignored.
func.func @reduce(%a: vector<4xf8E4M3FN>, %b: vector<4xf6E2M3FN>, %mask: vector<4xi1>) {
  %max = vector.mask %mask { vector.reduction <maximumf>, %a : vector<4xf8E4M3FN> into f8E4M3FN }
      : vector<4xi1> -> f8E4M3FN
  // CHECK-NEXT: -2
  vector.print %max : f8E4M3FN
  %maxnum = vector.mask %mask { vector.reduction <maxnumf>, %b : vector<4xf6E2M3FN> into f6E2M3FN }
      : vector<4xi1> -> f6E2M3FN
  // CHECK-NEXT: -0.25
  vector.print %maxnum : f6E2M3FN
  %sum = vector.reduction <add>, %a : vector<4xf8E4M3FN> into f8E4M3FN
  // CHECK-NEXT: 3
  vector.print %sum : f8E4M3FN

  %three = arith.constant dense<3> : vector<4xi32>
  %cubes = math.fpowi %a, %three : vector<4xf8E4M3FN>, vector<4xi32>
  // CHECK-NEXT: ( -8, -28, 1, 352 )
  vector.print %cubes : vector<4xf8E4M3FN>
  %powers = arith.constant dense<[2, -1, 5, 0]> : vector<4xi32>
  %mixed = math.fpowi %a, %powers : vector<4xf8E4M3FN>, vector<4xi32>
  // CHECK-NEXT: ( 4, -0.34375, 1, 1 )
  vector.print %mixed : vector<4xf8E4M3FN>
  %low = arith.constant dense<-2.5> : vector<4xf8E4M3FN>
  %high = arith.constant dense<2.0> : vector<4xf8E4M3FN>
  %clamped = math.clampf %a to [%low, %high] : vector<4xf8E4M3FN>
  // CHECK-NEXT: ( -2, -2.5, 1, 2 )
  vector.print %clamped : vector<4xf8E4M3FN>
  return
}

func.func @scale(%x: vector<f64>, %scale: vector<f8E4M3FN>) {
  // A scale of 8 bits counts as it is: 10 / 3 lies between 3 and 4.
  %up = arith.scaling_truncf %x, %scale upward : vector<f64>, vector<f8E4M3FN> to vector<f4E2M1FN>
  // CHECK-NEXT: ( 4 )
  vector.print %up : vector<f4E2M1FN>
  %down = arith.scaling_truncf %x, %scale downward : vector<f64>, vector<f8E4M3FN> to vector<f32>
  %bits = arith.bitcast %down : vector<f32> to vector<i32>
  // CHECK-NEXT: ( 1079334229 )
  vector.print %bits : vector<i32>
  return
}

func.func @main() {
  call @memory() : () -> ()
  %a = arith.constant dense<[-2.0, -3.0, 1.0, 7.0]> : vector<4xf8E4M3FN>
  %b = arith.constant dense<[-0.25, -7.5, 1.0, 2.0]> : vector<4xf6E2M3FN>
  %mask = vector.constant_mask [2] : vector<4xi1>
  call @reduce(%a, %b, %mask) : (vector<4xf8E4M3FN>, vector<4xf6E2M3FN>, vector<4xi1>) -> ()
  %x = arith.constant dense<10.0> : vector<f64>
  %scale = arith.constant dense<3.0> : vector<f8E4M3FN>
  call @scale(%x, %scale) : (vector<f64>, vector<f8E4M3FN>) -> ()

  // Constants are rounded as variables are: -nan keeps its sign, and 464 is a tie.
  %wide = arith.constant dense<[464.0, 465.0, -1.0e9, 0.001]> : vector<4xf32>
  %narrow = arith.truncf %wide : vector<4xf32> to vector<4xf8E4M3FN>
  // CHECK-NEXT: ( 448, nan, -nan, 0.00195312 )
  vector.print %narrow : vector<4xf8E4M3FN>
  return
}
