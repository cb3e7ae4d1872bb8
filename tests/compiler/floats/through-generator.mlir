// Stock MLIR rounds to f4E2M1FN and f8E8M0FNU wrongly, and has no FP8 arithmetic. So whatever else
// sends a program to the generator, these ops must come back to the runtime.
// RUN: split-file %s %t
// RUN: mlir-tjit %t/tensors.mlir | FileCheck %s
// RUN: mlir-tjit %t/memrefs.mlir | FileCheck %s
// RUN: mlir-tjit %t/openmp.mlir | FileCheck %s
// CHECK: {{^}}1{{$}}
// CHECK-NEXT: {{^}}4{{$}}

// The ops are large enough for kernels.
//--- tensors.mlir
func.func @main() {
  %last = arith.constant 8191 : index
  %x = arith.constant dense<0.75> : tensor<8192xf32>
  %one = arith.constant 1.0 : f32
  %c0 = arith.constant 0 : index
  %y = tensor.insert %one into %x[%c0] : tensor<8192xf32>
  %tiny = arith.truncf %y : tensor<8192xf32> to tensor<8192xf4E2M1FN>
  %a = tensor.extract %tiny[%last] : tensor<8192xf4E2M1FN>
  vector.print %a : f4E2M1FN
  %z = math.exp %y : tensor<8192xf32>
  %w = arith.addf %z, %y : tensor<8192xf32>
  %power = arith.truncf %w : tensor<8192xf32> to tensor<8192xf8E8M0FNU>
  %b = tensor.extract %power[%c0] : tensor<8192xf8E8M0FNU>
  vector.print %b : f8E8M0FNU
  return
}

//--- memrefs.mlir
!tiny = f4E2M1FN
func.func @main() {
  %c1 = arith.constant 1 : index
  %x = arith.constant 0.75 : f32
  %in = memref.alloc() : memref<64x64xf32>
  %out = memref.alloc() : memref<64x64x!tiny>
  linalg.fill ins(%x : f32) outs(%in : memref<64x64xf32>)
  linalg.copy ins(%in : memref<64x64xf32>) outs(%out : memref<64x64x!tiny>)
  %a = memref.load %out[%c1, %c1] : memref<64x64x!tiny>
  vector.print %a : !tiny

  %quarter = arith.constant 0.25 : f8E4M3FN
  %zero = arith.constant 0.0 : f32
  %factor = memref.alloc() : memref<64x64xf8E4M3FN>
  linalg.fill ins(%quarter : f8E4M3FN) outs(%factor : memref<64x64xf8E4M3FN>)
  linalg.fill ins(%zero : f32) outs(%in : memref<64x64xf32>)
  linalg.matmul ins(%factor, %factor : memref<64x64xf8E4M3FN>, memref<64x64xf8E4M3FN>)
                outs(%in : memref<64x64xf32>)
  %b = memref.load %in[%c1, %c1] : memref<64x64xf32>
  vector.print %b : f32
  return
}

//--- openmp.mlir
func.func @round(%x: f32, %v: vector<2x3xf32>) {
  %threads = arith.constant 1 : i32
  omp.parallel num_threads(%threads : i32) {
    %a = arith.truncf %x : f32 to f4E2M1FN
    vector.print %a : f4E2M1FN
    %narrow = arith.truncf %v : vector<2x3xf32> to vector<2x3xf8E5M2>
    %sum = arith.addf %narrow, %narrow : vector<2x3xf8E5M2>
    %wide = arith.extf %sum : vector<2x3xf8E5M2> to vector<2x3xf32>
    %b = vector.extract %wide[1, 2] : f32 from vector<2x3xf32>
    vector.print %b : f32
    omp.terminator
  }
  return
}
func.func @main() {
  %x = arith.constant 0.75 : f32
  %v = arith.constant dense<2.1> : vector<2x3xf32>
  call @round(%x, %v) : (f32, vector<2x3xf32>) -> ()
  return
}
