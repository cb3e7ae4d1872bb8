// Arithmetic on the lanes of one register, from which src/simd builds vectors of every shape.
// One that is `tjit.optional` is left out where it would be long; the work then goes lane by lane.

// requires vectors

// Each lane type as T:N:W:F, with the number of lanes, the end of the key and the features needed.
// list I8 = i8:16::
// list I16 = i16:8::
// list I32 = i32:4::
// list I64 = i64:2::
// list F32 = f32:4::
// list F64 = f64:2::

// only x86_64-v3
// list I8 = $I8 i8:32:.v256: i8:64:.v512:avx512f
// list I16 = $I16 i16:16:.v256: i16:32:.v512:avx512f
// list I32 = $I32 i32:8:.v256: i32:16:.v512:avx512f
// list I64 = $I64 i64:4:.v256: i64:8:.v512:avx512f
// list F32 = $F32 f32:8:.v256: f32:16:.v512:avx512f
// list F64 = $F64 f64:4:.v256: f64:8:.v512:avx512f

// list INTS = $I8 $I16 $I32 $I64
// list FLOATS = $F32 $F64

// Integers.

// for T:N:W:F in $I64
// for V in vector<${N}x$T>
// for NAME in and or xor
func.func @simd.$NAME.$T$W(%a: $V, %b: $V) -> $V attributes {tjit.features = "$F"} {
  %r = llvm.$NAME %a, %b : $V
  return %r : $V
}

// for T:N:W:F in $INTS
// for V in vector<${N}x$T>
// for NAME:OP in add:addi sub:subi mul:muli shl:shli lshr:shrui ashr:shrsi smin:minsi smax:maxsi umin:minui umax:maxui
func.func @simd.$NAME.$T$W(%a: $V, %b: $V) -> $V
    attributes {tjit.optional = 24, tjit.features = "$F"} {
  %r = arith.$OP %a, %b : $V
  return %r : $V
}

// for T:N:W:F in $INTS
// for V in vector<${N}x$T>
// for NAME in sadd.sat uadd.sat ssub.sat usub.sat
func.func @simd.$NAME.$T$W(%a: $V, %b: $V) -> $V
    attributes {tjit.optional = 8, tjit.features = "$F"} {
  %r = llvm.intr.$NAME(%a, %b) : ($V, $V) -> $V
  return %r : $V
}

// for T:N:W:F in $INTS
// for V in vector<${N}x$T>
// for NAME:OP:MOST in abs:absi:16 ctpop:ctpop:16 ctlz:ctlz:24 cttz:cttz:20
func.func @simd.$NAME.$T$W(%a: $V) -> $V attributes {tjit.optional = $MOST, tjit.features = "$F"} {
  %r = math.$OP %a : $V
  return %r : $V
}

// for NAME:TYPES in bswap:"$I16 $I32 $I64" bitreverse:"$INTS"
// for T:N:W:F in $TYPES
// for V in vector<${N}x$T>
func.func @simd.$NAME.$T$W(%a: $V) -> $V attributes {tjit.optional = 20, tjit.features = "$F"} {
  %r = llvm.intr.$NAME(%a) : ($V) -> $V
  return %r : $V
}

// The high halves of products, by which constants divide.
// for T:N:W:F in $I8 $I16 $I32
// for V in vector<${N}x$T>
// for NAME:OP in smulh:mulsi_extended umulh:mului_extended
func.func @simd.$NAME.$T$W(%a: $V, %b: $V) -> $V
    attributes {tjit.optional = 16, tjit.features = "$F"} {
  %low, %r = arith.$OP %a, %b : $V
  return %r : $V
}

// Shifts whose counts are all equal, which x86-64 has for more types than shifts lane by lane.
// for T:N:W:F in $INTS
// for V in vector<${N}x$T>
// for NAME:OP in shl:shli lshr:shrui ashr:shrsi
func.func @simd.${NAME}_all.$T$W(%a: $V, %counts: $V) -> $V
    attributes {tjit.optional = 24, tjit.features = "$F"} {
  %count = vector.extract %counts[0] : $T from $V
  %all = vector.broadcast %count : $T to $V
  %r = arith.$OP %a, %all : $V
  return %r : $V
}

// for TYPES:MOST in "$I8":7 "$I16":15 "$I32":31 "$I64":63
// for T:N:W:F in $TYPES
// for V in vector<${N}x$T>
// for NAME:OP in shl:shli lshr:shrui ashr:shrsi
func.func @simd.${NAME}_all.$T$W.imm(%a: $V, %count: $T {tjit.immediate = array<i64: 1, $MOST>})
    -> $V attributes {tjit.optional = 1, tjit.features = "$F"} {
  %all = vector.broadcast %count : $T to $V
  %r = arith.$OP %a, %all : $V
  return %r : $V
}

// Few CPUs multiply 64-bit lanes, but all multiply their low halves.
// for T:N:W:F in $I64
// for V in vector<${N}x$T>
func.func @simd.mul_halves.$T$W(%a: $V, %b: $V) -> $V attributes {tjit.features = "$F"} {
  %low = arith.constant dense<0xFFFFFFFF> : $V
  %x = arith.andi %a, %low : $V
  %y = arith.andi %b, %low : $V
  %r = arith.muli %x, %y : $V
  return %r : $V
}

// only x86_64-v3
// for T:N:W:F in $I64
// for V:HALVES in vector<${N}x$T>:vector<${N}xi32>
func.func @simd.smul_halves.$T$W(%a: $V, %b: $V) -> $V attributes {tjit.features = "$F"} {
  %low_a = arith.trunci %a : $V to $HALVES
  %low_b = arith.trunci %b : $V to $HALVES
  %x = arith.extsi %low_a : $HALVES to $V
  %y = arith.extsi %low_b : $HALVES to $V
  %r = arith.muli %x, %y : $V
  return %r : $V
}

// The whole products of either half of the lanes.
// only aarch64
// for T:TO:N:ALL in i8:i16:8:16 i16:i32:4:8 i32:i64:2:4
// for NAME:OP in smul:extsi umul:extui
// for HALF:FIRST in low:0 high:$N
// for V:PART:WIDE in vector<${ALL}x$T>:vector<${N}x$T>:vector<${N}x$TO>
func.func @simd.${NAME}_$HALF.$T(%a: $V, %b: $V) -> $WIDE {
  %half_a = llvm.intr.vector.extract %a[$FIRST] : $PART from $V
  %half_b = llvm.intr.vector.extract %b[$FIRST] : $PART from $V
  %x = arith.$OP %half_a : $PART to $WIDE
  %y = arith.$OP %half_b : $PART to $WIDE
  %r = arith.muli %x, %y : $WIDE
  return %r : $WIDE
}

// Of unsigned lanes, rounded up.
// for T:N:W:F in $I8 $I16
// for V:WIDE in vector<${N}x$T>:vector<${N}xi32>
func.func @simd.average.$T$W(%a: $V, %b: $V) -> $V attributes {tjit.features = "$F"} {
  %one = arith.constant dense<1> : $WIDE
  %x = arith.extui %a : $V to $WIDE
  %y = arith.extui %b : $V to $WIDE
  %sum = arith.addi %x, %y : $WIDE
  %rounded = arith.addi %sum, %one : $WIDE
  %half = arith.shrui %rounded, %one : $WIDE
  %r = arith.trunci %half : $WIDE to $V
  return %r : $V
}

// for T:N:W:F in $I64
// for V in vector<${N}x$T>
func.func @simd.and_not.$T$W(%unwanted: $V, %a: $V) -> $V attributes {tjit.features = "$F"} {
  %ones = arith.constant dense<-1> : $V
  %wanted = arith.xori %unwanted, %ones : $V
  %r = arith.andi %wanted, %a : $V
  return %r : $V
}

// The sum of the distances between each eight unsigned bytes and their partners.
// list DISTANCES = 16:2:sse2.psad.bw::

// only x86_64-v3
// list DISTANCES = $DISTANCES 32:4:avx2.psad.bw:.v256: 64:8:avx512.psad.bw.512:.v512:avx512f

// only x86_64 x86_64-v3
// for N:WORDS:OP:W:F in $DISTANCES
// for V:R in vector<${N}xi8>:vector<${WORDS}xi64>
func.func @simd.distances.i8$W(%a: $V, %b: $V) -> $R attributes {tjit.features = "$F"} {
  %r = llvm.call_intrinsic "llvm.x86.$OP"(%a, %b) : ($V, $V) -> $R
  return %r : $R
}

// only aarch64
func.func @simd.distances.i8(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<2xi64> {
  %each = llvm.call_intrinsic "llvm.aarch64.neon.uabd"(%a, %b)
      : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
  %twos = llvm.call_intrinsic "llvm.aarch64.neon.uaddlp"(%each) : (vector<16xi8>) -> vector<8xi16>
  %fours = llvm.call_intrinsic "llvm.aarch64.neon.uaddlp"(%twos) : (vector<8xi16>) -> vector<4xi32>
  %r = llvm.call_intrinsic "llvm.aarch64.neon.uaddlp"(%fours) : (vector<4xi32>) -> vector<2xi64>
  return %r : vector<2xi64>
}

// Floats.

// for T:N:W:F in $FLOATS
// for V in vector<${N}x$T>
// for NAME:DIALECT in addf:arith subf:arith mulf:arith divf:arith minimumf:arith maximumf:arith minnumf:arith maxnumf:arith copysign:math
func.func @simd.$NAME.$T$W(%a: $V, %b: $V) -> $V attributes {tjit.optional, tjit.features = "$F"} {
  %r = $DIALECT.$NAME %a, %b : $V
  return %r : $V
}

// The second operand, unless the first is greater, or less.
// for T:N:W:F in $FLOATS
// for V in vector<${N}x$T>
// for NAME:P in greater:ogt lesser:olt
func.func @simd.$NAME.$T$W(%a: $V, %b: $V) -> $V
    attributes {tjit.optional = 1, tjit.features = "$F"} {
  %holds = arith.cmpf $P, %a, %b : $V
  %r = arith.select %holds, %a, %b : vector<${N}xi1>, $V
  return %r : $V
}

// for T:N:W:F in $FLOATS
// for V in vector<${N}x$T>
// for NAME:OP in absf:fabs sqrt:sqrt ceil:ceil floor:floor trunc:trunc round:round roundeven:roundeven rint:rint nearbyint:nearbyint
func.func @simd.$NAME.$T$W(%a: $V) -> $V attributes {tjit.optional, tjit.features = "$F"} {
  %r = llvm.intr.$OP(%a) : ($V) -> $V
  return %r : $V
}

// for T:N:W:F in $FLOATS
// for V in vector<${N}x$T>
func.func @simd.negf.$T$W(%a: $V) -> $V attributes {tjit.features = "$F"} {
  %r = arith.negf %a : $V
  return %r : $V
}
func.func @simd.rsqrt.$T$W(%a: $V) -> $V attributes {tjit.features = "$F"} {
  %r = math.rsqrt %a : $V
  return %r : $V
}
func.func @simd.fma.$T$W(%a: $V, %b: $V, %c: $V {tjit.accumulator}) -> $V
    attributes {tjit.optional, tjit.features = "$F"} {
  %r = math.fma %a, %b, %c : $V
  return %r : $V
}
