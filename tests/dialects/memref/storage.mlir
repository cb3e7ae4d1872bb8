// Allocations are aligned as asked, grow, and stay apart while they are live.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --mlir-print-op-generic | mlir-tjit --no-generate | FileCheck %s --match-full-lines
memref.global "private" constant @squares : memref<4xi16> = dense<[0, 1, 4, 9]> {alignment = 256}
memref.global "private" @unset : memref<2xvector<3xi32>>
memref.global @zeros : memref<1000000xf64> = dense<0.0>

func.func @misalignment(%m: memref<?xi16>, %by: index) {
  %address = memref.extract_aligned_pointer_as_index %m : memref<?xi16> -> index
  %rest = arith.remui %address, %by : index
  vector.print %rest : index
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c256 = arith.constant 256 : index
  %many = arith.constant 100000 : index
  %squares = memref.get_global @squares : memref<4xi16>
  %global = memref.cast %squares : memref<4xi16> to memref<?xi16>
  call @misalignment(%global, %c256) : (memref<?xi16>, index) -> ()
  %four = memref.dim %global, %c0 : memref<?xi16>
  %stack = memref.alloca(%four) {alignment = 256} : memref<?xi16>
  call @misalignment(%stack, %c256) : (memref<?xi16>, index) -> ()
  %heap = memref.alloc(%four) {alignment = 256} : memref<?xi16>
  call @misalignment(%heap, %c256) : (memref<?xi16>, index) -> ()
  memref.copy %global, %heap : memref<?xi16> to memref<?xi16>
  %grown = memref.realloc %heap(%many) {alignment = 256} : memref<?xi16> to memref<?xi16>
  call @misalignment(%grown, %c256) : (memref<?xi16>, index) -> ()
  %cut = memref.realloc %grown : memref<?xi16> to memref<4xi16>
  memref.prefetch %cut[%c3], read, locality<3>, data : memref<4xi16>
  %nine = memref.load %cut[%c3] : memref<4xi16>
  vector.print %nine : i16
  memref.dealloc %cut : memref<4xi16>

  // Without the scope this would need 20 GB of stack.
  scf.for %i = %c0 to %many step %c1 {
    memref.alloca_scope {
      %scratch = memref.alloca(%many) : memref<?xi16>
      memref.store %nine, %scratch[%i] : memref<?xi16>
    }
  }
  // Each trip writes its own cell before it reads the last one's.
  %first = memref.alloca() : memref<index>
  memref.store %c256, %first[] : memref<index>
  %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%old = %first) -> memref<index> {
    %new = memref.alloca() : memref<index>
    memref.store %i, %new[] : memref<index>
    %seen = memref.load %old[] : memref<index>
    vector.print %seen : index
    scf.yield %new : memref<index>
  }
  %zeros = memref.get_global @zeros : memref<1000000xf64>
  %zero = memref.load %zeros[%many] : memref<1000000xf64>
  vector.print %zero : f64
  %unset = memref.get_global @unset : memref<2xvector<3xi32>>
  %row = arith.constant dense<[1, 2, 3]> : vector<3xi32>
  memref.store %row, %unset[%c1] : memref<2xvector<3xi32>>
  %back = memref.load %unset[%c1] : memref<2xvector<3xi32>>
  vector.print %back : vector<3xi32>
  return
}

// CHECK:      0
// CHECK-NEXT: 0
// CHECK-NEXT: 0
// CHECK-NEXT: 0
// CHECK-NEXT: 9
// CHECK-NEXT: 256
// CHECK-NEXT: 0
// CHECK-NEXT: 1
// CHECK-NEXT: 0
// CHECK-NEXT: ( 1, 2, 3 )
