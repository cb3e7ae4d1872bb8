// Buffers that stand for tensors are freed after their last use, unless a pointer may be left.
// RUN: env GLIBC_TUNABLES=glibc.malloc.tcache_count=0 MALLOC_PERTURB_=85 mlir-tjit %s | FileCheck %s
// RUN: mlir-tjit %s -O0 --dump=ir 2>&1 | FileCheck %s --check-prefix=FREES
func.func @make(%x: i32) -> tensor<8xi32> {
  %t = tensor.splat %x : tensor<8xi32>
  return %t : tensor<8xi32>
}

func.func @update(%t: tensor<8xi32>, %x: i32) -> tensor<8xi32> {
  %c0 = arith.constant 0 : index
  %new = tensor.insert %x into %t[%c0] : tensor<8xi32>
  return %new : tensor<8xi32>
}

// The result of one call lives on as the result of the next, and then as a slice.
// FREES: @through_calls
// FREES: @free
func.func @through_calls(%x: i32) {
  %c1 = arith.constant 1 : index
  %t = call @make(%x) : (i32) -> tensor<8xi32>
  %u = call @update(%t, %x) : (tensor<8xi32>, i32) -> tensor<8xi32>
  %slice = tensor.extract_slice %u[4] [2] [1] : tensor<8xi32> to tensor<2xi32>
  affine.for %i = 0 to 2 {
    %y = tensor.extract %slice[%c1] : tensor<2xi32>
    vector.print %y : i32
  }
  return
}

// FREES: @chosen
// FREES-NOT: @free
// FREES: @main
func.func @chosen(%first: i1, %x: i32, %y: i32) -> tensor<8xi32> {
  %a = tensor.splat %x : tensor<8xi32>
  %b = tensor.splat %y : tensor<8xi32>
  %t = scf.if %first -> tensor<8xi32> {
    scf.yield %a : tensor<8xi32>
  } else {
    scf.yield %b : tensor<8xi32>
  }
  return %t : tensor<8xi32>
}

func.func @main() {
  %c5 = arith.constant 5 : index
  %no = arith.constant false
  %3 = arith.constant 3 : i32
  %4 = arith.constant 4 : i32
  call @through_calls(%3) : (i32) -> ()
  %t = call @chosen(%no, %3, %4) : (i1, i32, i32) -> tensor<8xi32>
  %x = tensor.extract %t[%c5] : tensor<8xi32>
  vector.print %x : i32
  return
}

// CHECK: {{^3$}}
// CHECK-NEXT: {{^3$}}
// CHECK-NEXT: {{^4$}}
