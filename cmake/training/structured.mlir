// What a front end for arrays typically writes. It is only compiled, to profile the compiler.
func.func @blur(%in: memref<96x128xf32>, %out: memref<96x128xf32>) {
  %ninth = arith.constant 1.111111e-01 : f32
  %zero = arith.constant 0.0 : f32
  affine.for %y = 1 to 95 {
    affine.for %x = 1 to 127 {
      %sum = affine.for %dy = 0 to 3 iter_args(%partial = %zero) -> f32 {
        %0 = affine.load %in[%y + %dy - 1, %x - 1] : memref<96x128xf32>
        %1 = affine.load %in[%y + %dy - 1, %x] : memref<96x128xf32>
        %2 = affine.load %in[%y + %dy - 1, %x + 1] : memref<96x128xf32>
        %3 = arith.addf %0, %1 : f32
        %4 = arith.addf %2, %partial : f32
        %5 = arith.addf %3, %4 : f32
        affine.yield %5 : f32
      }
      %mean = arith.mulf %sum, %ninth : f32
      affine.store %mean, %out[%y, %x] : memref<96x128xf32>
    }
  }
  return
}

#from = affine_map<(d0) -> (d0)>
func.func @distances(%arg0: memref<70x24xf64>, %arg1: memref<70x70xf64>) {
  %cst = arith.constant 0.000000e+00 : f64
  affine.for %arg2 = 0 to 70 {
    affine.for %arg3 = #from(%arg2) to 70 {
      affine.store %cst, %arg1[%arg2, %arg3] : memref<70x70xf64>
      affine.for %arg4 = 0 to 24 {
        %0 = affine.load %arg0[%arg2, %arg4] : memref<70x24xf64>
        %1 = affine.load %arg0[%arg3, %arg4] : memref<70x24xf64>
        %2 = arith.subf %0, %1 : f64
        %3 = arith.mulf %2, %2 : f64
        %4 = affine.load %arg1[%arg2, %arg3] : memref<70x70xf64>
        %5 = arith.addf %4, %3 : f64
        affine.store %5, %arg1[%arg2, %arg3] : memref<70x70xf64>
      }
      %6 = affine.load %arg1[%arg2, %arg3] : memref<70x70xf64>
      %7 = math.sqrt %6 : f64
      affine.store %7, %arg1[%arg3, %arg2] : memref<70x70xf64>
    }
  }
  return
}

func.func private @histogram(%keys: memref<?xi32>, %n: index, %bins: memref<64xi64>) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c63_i32 = arith.constant 63 : i32
  %one = arith.constant 1 : i64
  %most = scf.for %i = %c0 to %n step %c1 iter_args(%best = %one) -> (i64) {
    %key = memref.load %keys[%i] : memref<?xi32>
    %low = arith.andi %key, %c63_i32 : i32
    %bin = arith.index_cast %low : i32 to index
    %old = memref.load %bins[%bin] : memref<64xi64>
    %new = arith.addi %old, %one : i64
    memref.store %new, %bins[%bin] : memref<64xi64>
    %is_more = arith.cmpi sgt, %new, %best : i64
    %next = arith.select %is_more, %new, %best : i64
    scf.yield %next : i64
  }
  return %most : i64
}

func.func private @search(%keys: memref<?xi32>, %n: index, %wanted: i32) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %found:2 = scf.while (%low = %c0, %high = %n) : (index, index) -> (index, index) {
    %goes_on = arith.cmpi ult, %low, %high : index
    scf.condition(%goes_on) %low, %high : index, index
  } do {
  ^bb0(%low: index, %high: index):
    %both = arith.addi %low, %high : index
    %middle = arith.shrui %both, %c1 : index
    %key = memref.load %keys[%middle] : memref<?xi32>
    %is_below = arith.cmpi slt, %key, %wanted : i32
    %range:2 = scf.if %is_below -> (index, index) {
      %after = arith.addi %middle, %c1 : index
      scf.yield %after, %high : index, index
    } else {
      scf.yield %low, %middle : index, index
    }
    scf.yield %range#0, %range#1 : index, index
  }
  return %found#0 : index
}

func.func @main() {
  %c500 = arith.constant 500 : index
  %c7_i32 = arith.constant 7 : i32
  %keys = memref.alloc(%c500) : memref<?xi32>
  %bins = memref.alloca() : memref<64xi64>
  %points = memref.alloc() : memref<70x24xf64>
  %store = memref.alloc() : memref<4900xf64>
  %table = memref.reinterpret_cast %store to offset: [0], sizes: [70, 70], strides: [70, 1]
      : memref<4900xf64> to memref<70x70xf64>
  affine.for %i = 0 to %c500 {
    %wide = arith.index_cast %i : index to i32
    %key = arith.muli %wide, %c7_i32 : i32
    affine.store %key, %keys[%i] : memref<?xi32>
    %real = arith.sitofp %key : i32 to f64
    affine.store %real, %points[%i floordiv 24, %i mod 24] : memref<70x24xf64>
  }
  call @distances(%points, %table) : (memref<70x24xf64>, memref<70x70xf64>) -> ()
  %most = call @histogram(%keys, %c500, %bins) : (memref<?xi32>, index, memref<64xi64>) -> i64
  %place = call @search(%keys, %c500, %c7_i32) : (memref<?xi32>, index, i32) -> index
  %far = memref.load %table[%place, %place] : memref<70x70xf64>
  vector.print %most : i64
  vector.print %far : f64
  memref.dealloc %keys : memref<?xi32>
  memref.dealloc %points : memref<70x24xf64>
  memref.dealloc %store : memref<4900xf64>
  return
}
