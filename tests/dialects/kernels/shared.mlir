// Ops that are equal once their loops are joined share a kernel, also across functions and whatever
// their scalars. A tiny op has none, and one with no trips has no code.
// RUN: mlir-tjit %s --no-generate | FileCheck %s
// RUN: mlir-tjit %s --no-generate --compile-only --dump=asm | grep '^linalg.*:$' | count 2
// CHECK: {{^3$}}
// CHECK-NEXT: {{^5$}}
func.func @other(%m: memref<600xf32>, %x: f32) attributes {no_inline} {
  linalg.fill ins(%x : f32) outs(%m : memref<600xf32>)
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %last = arith.constant 599 : index
  %two = arith.constant 2.0 : f32
  %three = arith.constant 3.0 : f32
  %a = memref.alloca() : memref<20x1x30xf32>
  %b = memref.alloca() : memref<600xf32>
  %tiny = memref.alloca() : memref<2xf32>
  %none = memref.alloca() : memref<0x50xf32>
  linalg.fill ins(%two : f32) outs(%a : memref<20x1x30xf32>)
  call @other(%b, %three) : (memref<600xf32>, f32) -> ()
  linalg.fill ins(%three : f32) outs(%tiny : memref<2xf32>)
  linalg.fill ins(%three : f32) outs(%none : memref<0x50xf32>)
  %flat = memref.collapse_shape %a [[0, 1, 2]] : memref<20x1x30xf32> into memref<600xf32>
  linalg.add ins(%flat, %b : memref<600xf32>, memref<600xf32>) outs(%b : memref<600xf32>)
  %x = memref.load %tiny[%c0] : memref<2xf32>
  %y = memref.load %b[%last] : memref<600xf32>
  vector.print %x : f32
  vector.print %y : f32
  return
}
