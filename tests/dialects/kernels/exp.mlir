// A kernel's exp has the bits of the C library's, at every STEPth float. STEP 1 tries them all.
// RUN: mlir-tjit %s --no-generate -- 4099 | FileCheck %s
// CHECK: {{^0$}}
!block = memref<1024xf32>

func.func @main(%step: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 1024 : index
  %end = arith.constant 0x100000000 : index
  %none = arith.constant 0 : i64
  %inputs = memref.alloca() : !block
  %outputs = memref.alloca() : !block
  %stride = arith.muli %step, %size : index
  %wrong = scf.for %first = %c0 to %end step %stride iter_args(%before = %none) -> i64 {
    scf.for %i = %c0 to %size step %c1 {
      %distance = arith.muli %i, %step : index
      %number = arith.addi %first, %distance : index
      %bits = arith.index_cast %number : index to i32
      %x = arith.bitcast %bits : i32 to f32
      memref.store %x, %inputs[%i] : !block
    }
    linalg.exp ins(%inputs : !block) outs(%outputs : !block)
    %after = scf.for %i = %c0 to %size step %c1 iter_args(%count = %before) -> i64 {
      %x = memref.load %inputs[%i] : !block
      %actual = memref.load %outputs[%i] : !block
      %expected = math.exp %x : f32
      %a = arith.bitcast %actual : f32 to i32
      %b = arith.bitcast %expected : f32 to i32
      %differs = arith.cmpi ne, %a, %b : i32
      %one = arith.extui %differs : i1 to i64
      %sum = arith.addi %count, %one : i64
      scf.yield %sum : i64
    }
    scf.yield %after : i64
  }
  return %wrong : i64
}
