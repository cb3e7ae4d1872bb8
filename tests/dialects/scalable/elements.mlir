// Each element type; lengths that fill part of a register, one, and several; and masks of them.
// REQUIRES: qemu
// RUN: env ALSO_LOWERED=1 compare-scalable %s
func.func @integers() {
  %bytes = llvm.intr.stepvector : vector<[16]xi8>
  %big = arith.constant dense<-100> : vector<[16]xi8>
  %wrapped = arith.muli %bytes, %big : vector<[16]xi8>
  vector.print %wrapped : vector<[16]xi8>
  %wide = arith.extsi %wrapped : vector<[16]xi8> to vector<[16]xi64>
  // Twenty-four registers are too many for an inline template.
  %squares = arith.muli %wide, %wide : vector<[16]xi64>
  %total = vector.reduction <add>, %squares : vector<[16]xi64> into i64
  vector.print %total : i64
  %steps = vector.step : vector<[2]xindex>
  vector.print %steps : vector<[2]xindex>
  %spread = arith.index_cast %steps : vector<[2]xindex> to vector<[2]xi16>
  %minus = arith.constant dense<-7> : vector<[2]xi16>
  %low = arith.addi %spread, %minus : vector<[2]xi16>
  %two = arith.constant dense<2> : vector<[2]xi16>
  %halves = arith.divsi %low, %two : vector<[2]xi16>
  vector.print %halves : vector<[2]xi16>
  %zipped = vector.interleave %spread, %halves : vector<[2]xi16> -> vector<[4]xi16>
  %even, %odd = vector.deinterleave %zipped : vector<[4]xi16> -> vector<[2]xi16>
  vector.print %zipped : vector<[4]xi16>
  vector.print %odd : vector<[2]xi16>
  return
}

func.func @floats(%x: f32, %at: index) {
  %steps = llvm.intr.stepvector : vector<[4]xi32>
  %a = arith.sitofp %steps : vector<[4]xi32> to vector<[4]xf32>
  %b = vector.broadcast %x : f32 to vector<[4]xf32>
  %c = vector.fma %a, %b, %b : vector<[4]xf32>
  %roots = math.sqrt %c : vector<[4]xf32>
  %changed = vector.insert %x, %roots[%at] : f32 into vector<[4]xf32>
  vector.print %changed : vector<[4]xf32>
  %halves = arith.truncf %roots : vector<[4]xf32> to vector<[4]xf16>
  %third = arith.constant dense<0.333> : vector<[4]xf16>
  %less = arith.mulf %halves, %third : vector<[4]xf16>
  %doubles = arith.extf %less : vector<[4]xf16> to vector<[4]xf64>
  vector.print %doubles : vector<[4]xf64>
  %sum = vector.reduction <add>, %roots, %x : vector<[4]xf32> into f32
  vector.print %sum : f32
  %front = vector.scalable.extract %c[0] : vector<4xf32> from vector<[4]xf32>
  %back = vector.scalable.insert %front, %a[0] : vector<4xf32> into vector<[4]xf32>
  vector.print %back : vector<[4]xf32>
  %below = arith.cmpf olt, %roots, %b : vector<[4]xf32>
  %some = vector.create_mask %at : vector<[4]xi1>
  %either = arith.xori %below, %some : vector<[4]xi1>
  vector.print %either : vector<[4]xi1>
  %chosen = arith.select %either, %a, %c : vector<[4]xi1>, vector<[4]xf32>
  %most = vector.mask %some { vector.reduction <maxnumf>, %chosen : vector<[4]xf32> into f32 } : vector<[4]xi1> -> f32
  vector.print %most : f32
  return
}

func.func @main() {
  %scale = vector.vscale
  vector.print %scale : index
  call @integers() : () -> ()
  %x = arith.constant 2.5 : f32
  %at = arith.constant 3 : index
  call @floats(%x, %at) : (f32, index) -> ()
  %long = vector.create_mask %at : vector<[32]xi1>
  vector.print %long : vector<[32]xi1>
  return
}
