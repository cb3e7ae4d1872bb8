// Ops that LLVM cannot compile on scalable vectors, or not in streaming mode. Each is checked against
// the same op on scalars.
// REQUIRES: qemu
// RUN: at-lengths mlir-tjit %s | FileCheck %s
// CHECK-COUNT-3: right
memref.global @table : memref<4xf32> = dense<[0.5, 1.25, -3.0, 0.75]>

func.func @main() attributes {arm_locally_streaming} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %one = arith.constant 1.0 : f32
  %table = memref.get_global @table : memref<4xf32>
  %scale = vector.vscale
  %n = arith.muli %scale, %c4 : index
  %steps = vector.step : vector<[4]xindex>
  %threes = vector.broadcast %c3 : index to vector<[4]xindex>
  %places = arith.andi %steps, %threes : vector<[4]xindex>
  %last = arith.subi %n, %c1 : index
  %mask = vector.create_mask %last : vector<[4]xi1>
  %ones = vector.broadcast %one : f32 to vector<[4]xf32>
  %x = vector.gather %table[%c0][%places], %mask, %ones : memref<4xf32>, vector<[4]xindex>, vector<[4]xi1>, vector<[4]xf32> into vector<[4]xf32>
  %y = math.exp %x : vector<[4]xf32>
  %z = arith.remf %y, %x : vector<[4]xf32>
  %sum = vector.reduction <add>, %z, %one : vector<[4]xf32> into f32
  %product = vector.mask %mask { vector.reduction <mul>, %y : vector<[4]xf32> into f32 } : vector<[4]xi1> -> f32

  %want:2 = scf.for %i = %c0 to %n step %c1 iter_args(%s = %one, %p = %one) -> (f32, f32) {
    %place = arith.andi %i, %c3 : index
    %is_active = arith.cmpi ult, %i, %last : index
    %entry = memref.load %table[%place] : memref<4xf32>
    %a = arith.select %is_active, %entry, %one : f32
    %b = math.exp %a : f32
    %c = arith.remf %b, %a : f32
    %factor = arith.select %is_active, %b, %one : f32
    %next_s = arith.addf %s, %c : f32
    %next_p = arith.mulf %p, %factor : f32
    scf.yield %next_s, %next_p : f32, f32
  }
  %same_sum = arith.cmpf oeq, %sum, %want#0 : f32
  %same_product = arith.cmpf oeq, %product, %want#1 : f32
  %same = arith.andi %same_sum, %same_product : i1
  scf.if %same {
    vector.print str "right\n"
  }
  return
}
