// Each kind of function calls each other kind, with values of every class alive across the call.
// Vectors of a fixed length, a population count and the C library all need NEON.
// REQUIRES: qemu
// RUN: env ALSO_LOWERED=1 compare-scalable %s
func.func @ordinary(%x: f64) -> f64 {
  %scale = vector.vscale
  vector.print %scale : index
  %y = math.exp %x : f64
  return %y : f64
}

func.func @streaming(%x: f64, %v: vector<4xi32>) -> (f64, vector<4xi32>) attributes {arm_streaming} {
  %steps = llvm.intr.stepvector : vector<[2]xi64>
  %y = func.call @ordinary(%x) : (f64) -> f64
  %w = arith.muli %v, %v : vector<4xi32>
  %bits = math.ctpop %w : vector<4xi32>
  vector.print %steps : vector<[2]xi64>
  %z = math.copysign %y, %x : f64
  return %z, %bits : f64, vector<4xi32>
}

func.func @compatible(%x: f64) -> f64 attributes {arm_streaming_compatible} {
  %wide = vector.broadcast %x : f64 to vector<[2]xf64>
  %v = arith.constant dense<[3, 5, 7, 255]> : vector<4xi32>
  %y, %bits = func.call @streaming(%x, %v) : (f64, vector<4xi32>) -> (f64, vector<4xi32>)
  %z = func.call @ordinary(%y) : (f64) -> f64
  vector.print %bits : vector<4xi32>
  vector.print %wide : vector<[2]xf64>
  return %z : f64
}

func.func @local(%x: f64, %depth: i32) -> f64 attributes {arm_locally_streaming} {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %steps = llvm.intr.stepvector : vector<[4]xi32>
  %limit = vector.broadcast %depth : i32 to vector<[4]xi32>
  %mask = arith.cmpi sgt, %steps, %limit : vector<[4]xi32>
  %is_last = arith.cmpi eq, %depth, %zero : i32
  %y = scf.if %is_last -> f64 {
    %r = func.call @compatible(%x) : (f64) -> f64
    scf.yield %r : f64
  } else {
    %less = arith.subi %depth, %one : i32
    %r = func.call @local(%x, %less) : (f64, i32) -> f64
    scf.yield %r : f64
  }
  vector.print %mask : vector<[4]xi1>
  %sum = arith.addf %x, %y : f64
  return %sum : f64
}

func.func @main() {
  %x = arith.constant -0.5 : f64
  %two = arith.constant 2 : i32
  %kept = call @ordinary(%x) : (f64) -> f64
  %wide = vector.broadcast %kept : f64 to vector<[2]xf64>
  %a = call @local(%kept, %two) : (f64, i32) -> f64
  %b = call @compatible(%x) : (f64) -> f64
  vector.print %a : f64
  vector.print %b : f64
  vector.print %kept : f64
  vector.print %wide : vector<[2]xf64>
  return
}
