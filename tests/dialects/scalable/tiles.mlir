// ZA's tiles, by the arm_sme dialect and by the vector dialect. @main has a tile alive while it
// calls a function with ZA state of its own, so that one must save it.
// REQUIRES: qemu
// RUN: env ALSO_LOWERED=1 compare-scalable %s --test-lower-to-arm-sme
func.func @doubles(%x: f64) {
  %steps = llvm.intr.stepvector : vector<[2]xi64>
  %a = arith.sitofp %steps : vector<[2]xi64> to vector<[2]xf64>
  %b = vector.broadcast %x : f64 to vector<[2]xf64>
  %ones = arith.constant dense<1.0> : vector<[2]x[2]xf64>
  %product = vector.outerproduct %a, %b, %ones : vector<[2]xf64>, vector<[2]xf64>
  vector.print %product : vector<[2]x[2]xf64>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %n = arm_sme.streaming_vl <word>
  %steps = llvm.intr.stepvector : vector<[4]xi32>
  %a = arith.sitofp %steps : vector<[4]xi32> to vector<[4]xf32>
  %b = arith.mulf %a, %a : vector<[4]xf32>
  %zero = arm_sme.zero : vector<[4]x[4]xf32>
  %sum = scf.for %i = %c0 to %c3 step %c1 iter_args(%tile = %zero) -> vector<[4]x[4]xf32> {
    %next = arm_sme.outerproduct %a, %b acc(%tile) : vector<[4]xf32>, vector<[4]xf32>
    scf.yield %next : vector<[4]x[4]xf32>
  }
  %x = arith.constant 1.5 : f64
  call @doubles(%x) : (f64) -> ()
  %three = vector.create_mask %c3 : vector<[4]xi1>
  %less = arm_sme.outerproduct %b, %b acc(%sum) masks(%three, %three) : vector<[4]xf32>, vector<[4]xf32>
  // LLVM 22 miscompiles a slice whose number is a constant.
  %last = arith.subi %n, %c1 : index
  %marked = arm_sme.insert_tile_slice %a, %less[%last] : vector<[4]xf32> into vector<[4]x[4]xf32>
  %memory = memref.alloca(%n, %n) : memref<?x?xf32>
  arm_sme.tile_store %marked, %memory[%c0, %c0] : memref<?x?xf32>, vector<[4]x[4]xf32>
  %turned = arm_sme.tile_load %memory[%c0, %c0] layout<vertical> : memref<?x?xf32>, vector<[4]x[4]xf32>
  vector.print %turned : vector<[4]x[4]xf32>
  %column = arm_sme.extract_tile_slice %turned[%last] layout<vertical> : vector<[4]xf32> from vector<[4]x[4]xf32>
  vector.print %column : vector<[4]xf32>
  return
}
