// Operations on one 128-bit register, from which the reader builds vectors of every shape.
// One that is `tjit.optional` is left out where it would be long; the reader then works lane by lane.

// list INTS = i8:16 i16:8 i32:4 i64:2
// list FLOATS = f32:4 f64:2
// list L2 = 0 1
// list L4 = 0 1 2 3
// list L8 = 0 1 2 3 4 5 6 7
// list L16 = 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15

// Moving lanes.

// for T:N in $INTS $FLOATS
func.func @simd.splat.$T(%a: $T) -> vector<${N}x$T> attributes {tjit.inline} {
  %r = vector.broadcast %a : $T to vector<${N}x$T>
  return %r : vector<${N}x$T>
}
func.func @simd.from_scalar.$T(%a: $T) -> vector<${N}x$T> attributes {tjit.inline} {
  %any = llvm.mlir.poison : vector<${N}x$T>
  %r = vector.insert %a, %any[0] : $T into vector<${N}x$T>
  return %r : vector<${N}x$T>
}

// for T:N:LANES in i8:16:"$L16" i16:8:"$L8" i32:4:"$L4" i64:2:"$L2" f32:4:"$L4" f64:2:"$L2"
// for K in $LANES
func.func @simd.extract$K.$T(%v: vector<${N}x$T>) -> $T {
  %r = vector.extract %v[$K] : $T from vector<${N}x$T>
  return %r : $T
}
func.func @simd.insert$K.$T(%v: vector<${N}x$T>, %a: $T) -> vector<${N}x$T> {
  %r = vector.insert %a, %v[$K] : $T into vector<${N}x$T>
  return %r : vector<${N}x$T>
}

// for T:N:TWICE in i8:16:32 i16:8:16 i32:4:8 i64:2:4
func.func private @join.$T(%a: vector<${N}x$T>, %b: vector<${N}x$T>) -> vector<${TWICE}x$T> {
  %any = llvm.mlir.poison : vector<${TWICE}x$T>
  %low = llvm.intr.vector.insert %a, %any[0] : vector<${N}x$T> into vector<${TWICE}x$T>
  %r = llvm.intr.vector.insert %b, %low[$N] : vector<${N}x$T> into vector<${TWICE}x$T>
  return %r : vector<${TWICE}x$T>
}

// for T:N:TWICE in i8:16:32 i16:8:16 i32:4:8 i64:2:4
// for HALF:FIRST in low:0 high:$N
func.func @simd.zip_$HALF.$T(%a: vector<${N}x$T>, %b: vector<${N}x$T>) -> vector<${N}x$T> {
  %all = vector.interleave %a, %b : vector<${N}x$T> -> vector<${TWICE}x$T>
  %r = llvm.intr.vector.extract %all[$FIRST] : vector<${N}x$T> from vector<${TWICE}x$T>
  return %r : vector<${N}x$T>
}

// for T:N:TWICE in i8:16:32 i16:8:16 i32:4:8
// for NAME in evens odds
func.func @simd.$NAME.$T(%a: vector<${N}x$T>, %b: vector<${N}x$T>) -> vector<${N}x$T> {
  %all = func.call @join.$T(%a, %b) : (vector<${N}x$T>, vector<${N}x$T>) -> vector<${TWICE}x$T>
  %evens, %odds = vector.deinterleave %all : vector<${TWICE}x$T> -> vector<${N}x$T>
  return %$NAME : vector<${N}x$T>
}

// for K in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15
func.func @simd.align$K.i8(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %all = func.call @join.i8(%a, %b) : (vector<16xi8>, vector<16xi8>) -> vector<32xi8>
  %r = vector.extract_strided_slice %all {offsets = [$K], sizes = [16], strides = [1]}
      : vector<32xi8> to vector<16xi8>
  return %r : vector<16xi8>
}

// only x86_64-v3
func.func @simd.permute.i8(%table: vector<16xi8>, %indices: vector<16xi8>) -> vector<16xi8> {
  %r = llvm.call_intrinsic "llvm.x86.ssse3.pshuf.b.128"(%table, %indices)
      : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
  return %r : vector<16xi8>
}

// only aarch64
func.func @simd.permute.i8(%table: vector<16xi8>, %indices: vector<16xi8>) -> vector<16xi8> {
  %r = llvm.call_intrinsic "llvm.aarch64.neon.tbl1"(%table, %indices)
      : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
  return %r : vector<16xi8>
}

// Integers.

// for NAME in and or xor
func.func @simd.$NAME.i64(%a: vector<2xi64>, %b: vector<2xi64>) -> vector<2xi64> {
  %r = llvm.$NAME %a, %b : vector<2xi64>
  return %r : vector<2xi64>
}

// for T:N in $INTS
// for NAME:OP in add:addi sub:subi mul:muli shl:shli lshr:shrui ashr:shrsi smin:minsi smax:maxsi umin:minui umax:maxui
func.func @simd.$NAME.$T(%a: vector<${N}x$T>, %b: vector<${N}x$T>) -> vector<${N}x$T>
    attributes {tjit.optional = 24} {
  %r = arith.$OP %a, %b : vector<${N}x$T>
  return %r : vector<${N}x$T>
}

// for T:N in i8:16 i16:8
// for NAME in sadd.sat uadd.sat ssub.sat usub.sat
func.func @simd.$NAME.$T(%a: vector<${N}x$T>, %b: vector<${N}x$T>) -> vector<${N}x$T> {
  %r = llvm.intr.$NAME(%a, %b) : (vector<${N}x$T>, vector<${N}x$T>) -> vector<${N}x$T>
  return %r : vector<${N}x$T>
}

// for T:N in $INTS
// for NAME:OP in abs:absi ctpop:ctpop
func.func @simd.$NAME.$T(%a: vector<${N}x$T>) -> vector<${N}x$T> attributes {tjit.optional = 16} {
  %r = math.$OP %a : vector<${N}x$T>
  return %r : vector<${N}x$T>
}

// Shifts whose counts are all equal, which x86-64 has for more types than shifts lane by lane.
// only x86_64 x86_64-v3
// for T:N in $INTS
// for NAME:OP in shl:shli lshr:shrui ashr:shrsi
func.func @simd.${NAME}_all.$T(%a: vector<${N}x$T>, %counts: vector<${N}x$T>) -> vector<${N}x$T>
    attributes {tjit.optional = 24} {
  %count = vector.extract %counts[0] : $T from vector<${N}x$T>
  %all = vector.broadcast %count : $T to vector<${N}x$T>
  %r = arith.$OP %a, %all : vector<${N}x$T>
  return %r : vector<${N}x$T>
}

// Neither target multiplies 64-bit lanes, but both multiply their low halves.
func.func @simd.mul_halves.i64(%a: vector<2xi64>, %b: vector<2xi64>) -> vector<2xi64> {
  %low = arith.constant dense<0xFFFFFFFF> : vector<2xi64>
  %x = arith.andi %a, %low : vector<2xi64>
  %y = arith.andi %b, %low : vector<2xi64>
  %r = arith.muli %x, %y : vector<2xi64>
  return %r : vector<2xi64>
}

// Floats.

// for T:N in $FLOATS
// for NAME:DIALECT in addf:arith subf:arith mulf:arith divf:arith minimumf:arith maximumf:arith minnumf:arith maxnumf:arith copysign:math
func.func @simd.$NAME.$T(%a: vector<${N}x$T>, %b: vector<${N}x$T>) -> vector<${N}x$T>
    attributes {tjit.optional} {
  %r = $DIALECT.$NAME %a, %b : vector<${N}x$T>
  return %r : vector<${N}x$T>
}

// for T:N in $FLOATS
// for NAME:OP in absf:fabs sqrt:sqrt ceil:ceil floor:floor trunc:trunc round:round roundeven:roundeven rint:rint nearbyint:nearbyint
func.func @simd.$NAME.$T(%a: vector<${N}x$T>) -> vector<${N}x$T> attributes {tjit.optional} {
  %r = llvm.intr.$OP(%a) : (vector<${N}x$T>) -> vector<${N}x$T>
  return %r : vector<${N}x$T>
}

// for T:N in $FLOATS
func.func @simd.negf.$T(%a: vector<${N}x$T>) -> vector<${N}x$T> {
  %r = arith.negf %a : vector<${N}x$T>
  return %r : vector<${N}x$T>
}
func.func @simd.rsqrt.$T(%a: vector<${N}x$T>) -> vector<${N}x$T> {
  %r = math.rsqrt %a : vector<${N}x$T>
  return %r : vector<${N}x$T>
}
func.func @simd.fma.$T(%a: vector<${N}x$T>, %b: vector<${N}x$T>,
                       %c: vector<${N}x$T> {tjit.accumulator})
    -> vector<${N}x$T> attributes {tjit.optional} {
  %r = math.fma %a, %b, %c : vector<${N}x$T>
  return %r : vector<${N}x$T>
}

// Masks, whose lanes are all ones or all zeros.

// for T:N in $INTS
// for P in eq ne sgt sge ugt uge
func.func @simd.$P.$T(%a: vector<${N}x$T>, %b: vector<${N}x$T>) -> vector<${N}x$T> {
  %holds = arith.cmpi $P, %a, %b : vector<${N}x$T>
  %r = arith.extsi %holds : vector<${N}xi1> to vector<${N}x$T>
  return %r : vector<${N}x$T>
}

// for T:N:MASK in f32:4:i32 f64:2:i64
// for P in oeq ogt oge one ord ueq ugt uge une uno
func.func @simd.$P.$T(%a: vector<${N}x$T>, %b: vector<${N}x$T>) -> vector<${N}x$MASK> {
  %holds = arith.cmpf $P, %a, %b : vector<${N}x$T>
  %r = arith.extsi %holds : vector<${N}xi1> to vector<${N}x$MASK>
  return %r : vector<${N}x$MASK>
}

func.func @simd.select.i64(%mask: vector<2xi64>, %a: vector<2xi64>, %b: vector<2xi64>)
    -> vector<2xi64> {
  %change = arith.xori %a, %b : vector<2xi64>
  %wanted = arith.andi %change, %mask : vector<2xi64>
  %r = arith.xori %wanted, %b : vector<2xi64>
  return %r : vector<2xi64>
}

func.func @simd.signs.i8(%a: vector<16xi8>) -> i16 {
  %zero = arith.constant dense<0> : vector<16xi8>
  %negative = arith.cmpi slt, %a, %zero : vector<16xi8>
  %r = llvm.bitcast %negative : vector<16xi1> to i16
  return %r : i16
}

// Either half of a mask's lane will do, so each target narrows it in its one-instruction way.
// only x86_64 x86_64-v3
// for T:FROM:TO:NAME in i16:8xi16:16xi8:packsswb i32:4xi32:8xi16:packssdw i64:4xi32:8xi16:packssdw
func.func @simd.narrow_mask.$T(%a: vector<$FROM>, %b: vector<$FROM>) -> vector<$TO> {
  %r = llvm.call_intrinsic "llvm.x86.sse2.$NAME.128"(%a, %b)
      : (vector<$FROM>, vector<$FROM>) -> vector<$TO>
  return %r : vector<$TO>
}

// only aarch64
// for T in i16 i32 i64
func.func @simd.narrow_mask.$T(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %all = func.call @join.i8(%a, %b) : (vector<16xi8>, vector<16xi8>) -> vector<32xi8>
  %evens, %odds = vector.deinterleave %all : vector<32xi8> -> vector<16xi8>
  return %evens : vector<16xi8>
}

// Conversions. Those that widen take half a register, and those that narrow take two.

// for NAME:OP:T:N:WIDE:M in sext:extsi:i8:16:i16:8 sext:extsi:i16:8:i32:4 sext:extsi:i32:4:i64:2 zext:extui:i8:16:i16:8 zext:extui:i16:8:i32:4 zext:extui:i32:4:i64:2 fpext:extf:f32:4:f64:2 sitofp:sitofp:i32:4:f64:2
// for HALF:FIRST in low:0 high:$M
func.func @simd.${NAME}_$HALF.$T(%a: vector<${N}x$T>) -> vector<${M}x$WIDE> {
  %half = llvm.intr.vector.extract %a[$FIRST] : vector<${M}x$T> from vector<${N}x$T>
  %r = arith.$OP %half : vector<${M}x$T> to vector<${M}x$WIDE>
  return %r : vector<${M}x$WIDE>
}

// only x86_64 x86_64-v3
// for NAME:OP:T in fptrunc:cvtpd2ps:f32 fptosi_narrow:cvttpd2dq:i32
func.func @simd.$NAME.f64(%a: vector<2xf64>, %b: vector<2xf64>) -> vector<4x$T> {
  %low = llvm.call_intrinsic "llvm.x86.sse2.$OP"(%a) : (vector<2xf64>) -> vector<4x$T>
  %high = llvm.call_intrinsic "llvm.x86.sse2.$OP"(%b) : (vector<2xf64>) -> vector<4x$T>
  %r = vector.shuffle %low, %high [0, 1, 4, 5] : vector<4x$T>, vector<4x$T>
  return %r : vector<4x$T>
}

// only aarch64
// for NAME:OP:T in fptrunc:truncf:f32 fptosi_narrow:fptosi:i32
func.func @simd.$NAME.f64(%a: vector<2xf64>, %b: vector<2xf64>) -> vector<4x$T> {
  %all = vector.shuffle %a, %b [0, 1, 2, 3] : vector<2xf64>, vector<2xf64>
  %r = arith.$OP %all : vector<4xf64> to vector<4x$T>
  return %r : vector<4x$T>
}

// for INT:FLOAT:N in i32:f32:4 i64:f64:2
// for NAME:FROM:TO in sitofp:$INT:$FLOAT uitofp:$INT:$FLOAT fptosi:$FLOAT:$INT fptoui:$FLOAT:$INT
func.func @simd.$NAME.$FROM(%a: vector<${N}x$FROM>) -> vector<${N}x$TO>
    attributes {tjit.optional = 12} {
  %r = arith.$NAME %a : vector<${N}x$FROM> to vector<${N}x$TO>
  return %r : vector<${N}x$TO>
}

// Memory. Only the lanes whose mask is set are touched.

// only x86_64-v3
// for T:N:V:SUFFIX in i32:4:vector<4xi32>:d i64:2:vector<2xi64>:q
func.func @simd.masked_load.$T(%address: !llvm.ptr, %mask: $V, %others: $V) -> $V {
  %loaded = llvm.call_intrinsic "llvm.x86.avx2.maskload.$SUFFIX"(%address, %mask)
      : (!llvm.ptr, $V) -> $V
  %zero = arith.constant dense<0> : $V
  %active = arith.cmpi slt, %mask, %zero : $V
  %r = arith.select %active, %loaded, %others : vector<${N}xi1>, $V
  return %r : $V
}
func.func @simd.masked_store.$T(%address: !llvm.ptr, %mask: $V, %values: $V) {
  llvm.call_intrinsic "llvm.x86.avx2.maskstore.$SUFFIX"(%address, %mask, %values)
      : (!llvm.ptr, $V, $V) -> ()
  return
}
