// Loads, stores and transfers in loops over a length that no vector divides. None of it needs the
// module rewritten.
// REQUIRES: qemu
// RUN: env ALSO_LOWERED=1 compare-scalable %s
// RUN: at-lengths mlir-tjit %s --stats 2>&1 | FileCheck %s
// CHECK-COUNT-3: "rewritten": false
func.func @dot(%a: memref<?xf32>, %b: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %scale = vector.vscale
  %step = arith.muli %scale, %c4 : index
  %zero = arith.constant dense<0.0> : vector<[4]xf32>
  %pad = arith.constant 0.0 : f32
  %sums = scf.for %i = %c0 to %n step %step iter_args(%sum = %zero) -> vector<[4]xf32> {
    %left = arith.subi %n, %i : index
    %mask = vector.create_mask %left : vector<[4]xi1>
    %x = vector.maskedload %a[%i], %mask, %zero : memref<?xf32>, vector<[4]xi1>, vector<[4]xf32> into vector<[4]xf32>
    %y = vector.mask %mask { vector.transfer_read %b[%i], %pad {in_bounds = [true]} : memref<?xf32>, vector<[4]xf32> } : vector<[4]xi1> -> vector<[4]xf32>
    %next = vector.fma %x, %y, %sum : vector<[4]xf32>
    vector.maskedstore %a[%i], %mask, %next : memref<?xf32>, vector<[4]xi1>, vector<[4]xf32>
    scf.yield %next : vector<[4]xf32>
  }
  %total = vector.reduction <add>, %sums : vector<[4]xf32> into f32
  return %total : f32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c30 = arith.constant 30 : index
  %n = arith.constant 37 : index
  %a = memref.alloc(%n) : memref<?xf32>
  %b = memref.alloc(%n) : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %whole = arith.index_cast %i : index to i32
    %x = arith.sitofp %whole : i32 to f32
    memref.store %x, %a[%i] : memref<?xf32>
    memref.store %x, %b[%i] : memref<?xf32>
  }
  %dot = call @dot(%a, %b) : (memref<?xf32>, memref<?xf32>) -> f32
  vector.print %dot : f32
  %pad = arith.constant -1.0 : f32
  %tail = vector.transfer_read %a[%c30], %pad : memref<?xf32>, vector<[8]xf32>
  vector.print %tail : vector<[8]xf32>
  %c5 = arith.constant 5 : index
  %five = vector.create_mask %c5 : vector<[8]xi1>
  vector.transfer_write %tail, %b[%c30], %five : vector<[8]xf32>, memref<?xf32>
  %spread = vector.load %b[%c1] : memref<?xf32>, vector<[2]xf32>
  vector.store %spread, %b[%c0] : memref<?xf32>, vector<[2]xf32>
  %all = vector.transfer_read %b[%c0], %pad : memref<?xf32>, vector<40xf32>
  vector.print %all : vector<40xf32>
  return
}
