// The ops of a body keep their attributes when a kernel builds them again.
// RUN: mlir-tjit %s --no-generate | FileCheck %s
!t = tensor<64xf32>
#id = affine_map<(i) -> (i)>
#each = {indexing_maps = [#id, #id], iterator_types = ["parallel"]}

// Not a splat, of which the body would be built only once.
func.func @filled(%x: f32) -> !t {
  %t = tensor.splat %x : !t
  return %t : !t
}

func.func @main() {
  %at = arith.constant 41 : index
  %x = arith.constant 1.000244140625 : f32 // 1 + 2^-12
  %t = call @filled(%x) : (f32) -> !t

  %halves = tensor.empty() : tensor<64xf16>
  %up = linalg.generic #each ins(%t : !t) outs(%halves : tensor<64xf16>) {
  ^bb0(%a: f32, %old: f16):
    %r = arith.truncf %a upward : f32 to f16
    linalg.yield %r : f16
  } -> tensor<64xf16>
  %half = tensor.extract %up[%at] : tensor<64xf16>
  %wide = arith.extf %half : f16 to f32
  vector.print %wide : f32
  // CHECK: 1.00098

  // A product rounds, unless both it and the sum allow otherwise.
  %minus = arith.constant -1.00048828125 : f32
  %rest = linalg.generic #each ins(%t : !t) outs(%t : !t) {
  ^bb0(%a: f32, %old: f32):
    %square = arith.mulf %a, %a : f32
    %r = arith.addf %square, %minus fastmath<contract> : f32
    linalg.yield %r : f32
  } -> !t
  %lost = tensor.extract %rest[%at] : !t
  vector.print %lost : f32
  // CHECK-NEXT: {{^0$}}
  return
}

// RUN: mlir-tjit %s --compile-only --target=aarch64 --dump=asm | FileCheck %s --check-prefix=APART
// RUN: mlir-tjit %s --compile-only --target=aarch64 --dump=asm --fast-math | grep fmla
// APART-NOT: fmla
