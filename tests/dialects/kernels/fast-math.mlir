// Flags on the ops, or --fast-math, let a kernel reorder sums, fuse and approximate. Nothing else
// does.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --check-prefixes=CHECK,STRICT
// RUN: sed 's/fastmath<none>/fastmath<fast>/' %s | mlir-tjit - | FileCheck %s --check-prefixes=CHECK,%if vectors %{FAST%} %else %{STRICT%}
// RUN: mlir-tjit %s --no-generate --fast-math | FileCheck %s --check-prefixes=CHECK,%if vectors %{FAST%} %else %{STRICT%}
!row = memref<64xf32>
#each = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}

func.func @main() {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %large = arith.constant 16777216.0 : f32
  %in = memref.alloca() : !row
  %out = memref.alloca() : !row
  %sum = memref.alloca() : memref<f32>
  affine.for %i = 0 to 64 {
    affine.store %one, %in[%i] : !row
  }

  // In order, each 1 is lost beside 2^24.
  memref.store %large, %sum[] : memref<f32>
  linalg.reduce ins(%in : !row) outs(%sum : memref<f32>) dimensions = [0] (%x: f32, %old: f32) {
    %new = arith.addf %x, %old fastmath<none> : f32
    linalg.yield %new : f32
  }
  %total = memref.load %sum[] : memref<f32>
  %gain = arith.subf %total, %large : f32
  vector.print %gain : f32
  // STRICT: {{^0$}}
  // FAST: {{^64$}}

  linalg.generic #each ins(%in : !row) outs(%out : !row) {
  ^bb0(%x: f32, %old: f32):
    %a = math.tanh %x fastmath<none> : f32
    %b = math.erf %a fastmath<none> : f32
    %c = math.exp %b fastmath<none> : f32
    %d = math.log1p %c fastmath<none> : f32
    linalg.yield %d : f32
  }
  %y = memref.load %out[%c0] : !row
  vector.print %y : f32
  // CHECK-NEXT: {{^}}1.1156
  return
}
