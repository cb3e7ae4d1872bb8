// A large parallel loop is shared unless its order could be seen.
// RUN: on-threads %s %t | FileCheck %s --implicit-check-not=shares
// CHECK:      {{^}}0{{$}}
// CHECK-NEXT: {{^}}300{{$}}
// CHECK-NEXT: {{^}}600{{$}}
// CHECK-NEXT: {{^}}900{{$}}
// CHECK: shares: strided
// CHECK: shares: captures
// CHECK: shares: scratch
// CHECK: shares: calls

!matrix = memref<?x?xf32>

func.func @strided(%m: !matrix, %first: index, %rows: index, %step: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %columns = memref.dim %m, %c1 : !matrix
  scf.parallel (%i, %j) = (%first, %c0) to (%rows, %columns) step (%step, %c1) {
    %x = memref.load %m[%i, %j] : !matrix
    %y = math.sin %x : f32
    memref.store %y, %m[%i, %j] : !matrix
  }
  return
}

// Values of each kind, and frame memory, that come from outside.
func.func @captures(%m: !matrix, %flag: i1, %scale: f32, %byte: i8) {
  %c0 = arith.constant 0 : index
  %table = memref.alloca() : memref<1001xf32>
  %row = vector.load %m[%c0, %c0] : !matrix, vector<20xf32>
  affine.parallel (%i) = (0) to (1001) {
    %offset = arith.sitofp %byte : i8 to f32
    %factor = arith.select %flag, %scale, %offset : f32
    %sum = affine.for %j = 0 to 500 step 20 iter_args(%so_far = %row) -> vector<20xf32> {
      %x = vector.load %m[%i, %j] : !matrix, vector<20xf32>
      %next = arith.addf %so_far, %x : vector<20xf32>
      affine.yield %next : vector<20xf32>
    }
    %all = vector.reduction <add>, %sum : vector<20xf32> into f32
    %y = arith.mulf %all, %factor : f32
    affine.store %y, %table[%i] : memref<1001xf32>
  }
  affine.for %i = 0 to 1001 {
    %y = affine.load %table[%i] : memref<1001xf32>
    affine.store %y, %m[%i, 7] : !matrix
  }
  return
}

// Each trip has memory of its own.
func.func @scratch(%m: !matrix, %columns: index) {
  scf.forall (%i) in (1001) {
    %fixed = memref.alloca() : memref<500xf32>
    %sized = memref.alloca(%columns) : memref<?xf32>
    %heap = memref.alloc() : memref<500xf32>
    affine.for %j = 0 to 500 {
      %x = memref.load %m[%i, %j] : !matrix
      affine.store %x, %fixed[499 - %j] : memref<500xf32>
      affine.store %x, %sized[(%j + 3) mod 500] : memref<?xf32>
    }
    linalg.mul ins(%fixed, %sized : memref<500xf32>, memref<?xf32>) outs(%heap : memref<500xf32>)
    affine.for %j = 0 to 500 {
      %x = affine.load %heap[%j] : memref<500xf32>
      memref.store %x, %m[%i, %j] : !matrix
    }
    memref.dealloc %heap : memref<500xf32>
  }
  return
}

func.func @calls(%m: !matrix) {
  scf.forall (%i) in (1001) {
    func.call @running_sum(%m, %i) : (!matrix, index) -> ()
  }
  return
}

func.func private @running_sum(%m: !matrix, %i: index) {
  affine.for %j = 1 to 500 {
    %before = affine.load %m[symbol(%i), %j - 1] : !matrix
    %x = affine.load %m[symbol(%i), %j] : !matrix
    %y = arith.addf %before, %x : f32
    affine.store %y, %m[symbol(%i), %j] : !matrix
  }
  return
}

func.func private @report(%i: index) {
  vector.print %i : index
  return
}

func.func @prints(%m: !matrix) {
  scf.forall (%i) = (0) to (1001) step (300) {
    affine.for %unused = 0 to 100 {
      func.call @running_sum(%m, %i) : (!matrix, index) -> ()
    }
    func.call @report(%i) : (index) -> ()
  }
  return
}

func.func @reduces(%m: !matrix) -> f32 {
  %sum = affine.parallel (%i, %j) = (0, 0) to (1001, 500) reduce ("addf") -> f32 {
    %x = affine.load %m[%i, %j] : !matrix
    affine.yield %x : f32
  }
  return %sum : f32
}

func.func @adds_atomically(%m: !matrix) {
  %c0 = arith.constant 0 : index
  affine.parallel (%i, %j) = (1, 0) to (1001, 500) {
    %x = affine.load %m[%i, %j] : !matrix
    %old = memref.atomic_rmw addf %x, %m[%c0, %c0] : (f32, !matrix) -> f32
  }
  return
}

func.func @small(%m: !matrix) {
  affine.parallel (%i, %j) = (0, 0) to (30, 30) {
    %x = affine.load %m[%i, %j] : !matrix
    affine.store %x, %m[%i, %j + 30] : !matrix
  }
  return
}

func.func @main() {
  call @warm_up() : () -> ()
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %rows = arith.constant 1001 : index
  %columns = arith.constant 500 : index
  %yes = arith.constant true
  %scale = arith.constant 0.25 : f32
  %byte = arith.constant -3 : i8
  %m = call @new_memref(%rows, %columns) : (index, index) -> !matrix
  call @strided(%m, %c1, %rows, %c3) : (!matrix, index, index, index) -> ()
  call @strided(%m, %c0, %c3, %c1) : (!matrix, index, index, index) -> ()
  call @strided(%m, %rows, %c3, %c1) : (!matrix, index, index, index) -> ()
  call @captures(%m, %yes, %scale, %byte) : (!matrix, i1, f32, i8) -> ()
  call @scratch(%m, %columns) : (!matrix, index) -> ()
  call @calls(%m) : (!matrix) -> ()
  call @small(%m) : (!matrix) -> ()
  %sum = call @reduces(%m) : (!matrix) -> f32
  vector.print %sum : f32
  call @adds_atomically(%m) : (!matrix) -> ()
  call @show_memref(%m) : (!matrix) -> ()
  call @prints(%m) : (!matrix) -> ()
  memref.dealloc %m : !matrix
  return
}
