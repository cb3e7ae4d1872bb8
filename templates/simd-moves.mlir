// Moves between lanes, registers' halves and scalars. A *block* is 16 bytes of a register.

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
// list L2 = 0 1
// list L4 = 0 1 2 3
// list L8 = 0 1 2 3 4 5 6 7
// list L16 = 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15

// Scalars.

// for T:N:W:F in $INTS $FLOATS
func.func @simd.splat.$T$W(%a: $T) -> vector<${N}x$T> attributes {tjit.inline, tjit.features = "$F"} {
  %r = vector.broadcast %a : $T to vector<${N}x$T>
  return %r : vector<${N}x$T>
}

// for T:N in i8:16 i16:8 i32:4 i64:2 f32:4 f64:2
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

// Halves of wide registers.

// only x86_64-v3
// for HALF:V:N:W:F in vector<2xi64>:vector<4xi64>:2:.v256: vector<4xi64>:vector<8xi64>:4:.v512:avx512f
func.func @simd.low.i64$W(%a: $V) -> $HALF attributes {tjit.inline, tjit.features = "$F"} {
  %r = llvm.intr.vector.extract %a[0] : $HALF from $V
  return %r : $HALF
}
func.func @simd.high.i64$W(%a: $V) -> $HALF attributes {tjit.inline, tjit.features = "$F"} {
  %r = llvm.intr.vector.extract %a[$N] : $HALF from $V
  return %r : $HALF
}
func.func @simd.widen.i64$W(%a: $HALF) -> $V attributes {tjit.inline, tjit.features = "$F"} {
  %any = llvm.mlir.poison : $V
  %r = llvm.intr.vector.insert %a, %any[0] : $HALF into $V
  return %r : $V
}
func.func @simd.put_high.i64$W(%a: $V, %b: $HALF) -> $V attributes {tjit.inline, tjit.features = "$F"} {
  %r = llvm.intr.vector.insert %b, %a[$N] : $HALF into $V
  return %r : $V
}
func.func @simd.join.i64$W(%a: $HALF, %b: $HALF) -> $V attributes {tjit.inline, tjit.features = "$F"} {
  %any = llvm.mlir.poison : $V
  %low = llvm.intr.vector.insert %a, %any[0] : $HALF into $V
  %r = llvm.intr.vector.insert %b, %low[$N] : $HALF into $V
  return %r : $V
}

// only x86_64-v3
// for V:PICKS:W:F in vector<4xi64>:"2, 3, 6, 7":.v256: vector<8xi64>:"4, 5, 6, 7, 12, 13, 14, 15":.v512:avx512f
func.func @simd.highs.i64$W(%a: $V, %b: $V) -> $V attributes {tjit.inline, tjit.features = "$F"} {
  %r = vector.shuffle %a, %b [$PICKS] : $V, $V
  return %r : $V
}

// Fixed shuffles of two registers.

// list PAIRS = i8:16:32: i16:8:16: i32:4:8: i64:2:4:
// list WIDE_PAIRS = i8:32:64:.v256 i16:16:32:.v256 i32:8:16:.v256 i64:4:8:.v256

// for T:N:TWICE:W in $PAIRS $WIDE_PAIRS
// for V:ALL in vector<${N}x$T>:vector<${TWICE}x$T>
func.func private @join.$T$W(%a: $V, %b: $V) -> $ALL {
  %any = llvm.mlir.poison : $ALL
  %low = llvm.intr.vector.insert %a, %any[0] : $V into $ALL
  %r = llvm.intr.vector.insert %b, %low[$N] : $V into $ALL
  return %r : $ALL
}

// Each block is interleaved by itself.
// for T:N:TWICE:W in $PAIRS
// for V:ALL in vector<${N}x$T>:vector<${TWICE}x$T>
// for HALF:FIRST in low:0 high:$N
func.func @simd.zip_$HALF.$T$W(%a: $V, %b: $V) -> $V {
  %all = vector.interleave %a, %b : $V -> $ALL
  %r = llvm.intr.vector.extract %all[$FIRST] : $V from $ALL
  return %r : $V
}

// only x86_64-v3
// for T:K:HALF:N256:N512 in i8:16:8:32:64 i16:8:4:16:32 i32:4:2:8:16 i64:2:1:4:8
// for BLOCKS:N:W:F in 2:$N256:.v256: 4:$N512:.v512:avx512f
// for V:ROWS:HALVES in vector<${N}x$T>:vector<${BLOCKS}x${K}x$T>:vector<${BLOCKS}x${HALF}x$T>
// for NAME:FIRST in low:0 high:$HALF
func.func @simd.zip_$NAME.$T$W(%a: $V, %b: $V) -> $V attributes {tjit.features = "$F"} {
  %a_rows = vector.shape_cast %a : $V to $ROWS
  %b_rows = vector.shape_cast %b : $V to $ROWS
  %x = vector.extract_strided_slice %a_rows
      {offsets = [0, $FIRST], sizes = [$BLOCKS, $HALF], strides = [1, 1]} : $ROWS to $HALVES
  %y = vector.extract_strided_slice %b_rows
      {offsets = [0, $FIRST], sizes = [$BLOCKS, $HALF], strides = [1, 1]} : $ROWS to $HALVES
  %rows = vector.interleave %x, %y : $HALVES -> $ROWS
  %r = vector.shape_cast %rows : $ROWS to $V
  return %r : $V
}

// only x86_64-v3
// list PAIRS = $PAIRS $WIDE_PAIRS

// for T:N:TWICE:W in $PAIRS
// for V:ALL in vector<${N}x$T>:vector<${TWICE}x$T>
// for NAME in evens odds
func.func @simd.$NAME.$T$W(%a: $V, %b: $V) -> $V {
  %all = func.call @join.$T$W(%a, %b) : ($V, $V) -> $ALL
  %evens, %odds = vector.deinterleave %all : $ALL -> $V
  return %$NAME : $V
}

// for K in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15
func.func @simd.align$K.i8(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %all = func.call @join.i8(%a, %b) : (vector<16xi8>, vector<16xi8>) -> vector<32xi8>
  %r = vector.extract_strided_slice %all {offsets = [$K], sizes = [16], strides = [1]}
      : vector<32xi8> to vector<16xi8>
  return %r : vector<16xi8>
}

// only x86_64-v3
// for K in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
func.func @simd.align$K.i8.v256(%a: vector<32xi8>, %b: vector<32xi8>) -> vector<32xi8> {
  %all = func.call @join.i8.v256(%a, %b) : (vector<32xi8>, vector<32xi8>) -> vector<64xi8>
  %r = vector.extract_strided_slice %all {offsets = [$K], sizes = [32], strides = [1]}
      : vector<64xi8> to vector<32xi8>
  return %r : vector<32xi8>
}

// Shuffles by a table. `lookup` stays within each block, and gives 0 for an index of 128.

// list LOOKUPS = vector<16xi8>:aarch64.neon.tbl1::

// only x86_64-v3
// list LOOKUPS = vector<16xi8>:x86.ssse3.pshuf.b.128:: vector<32xi8>:x86.avx2.pshuf.b:.v256: vector<64xi8>:x86.avx512.pshuf.b.512:.v512:avx512f

// only x86_64-v3 aarch64
// for V:OP:W:F in $LOOKUPS
func.func @simd.lookup.i8$W(%table: $V, %indices: $V) -> $V attributes {tjit.features = "$F"} {
  %r = llvm.call_intrinsic "llvm.$OP"(%table, %indices) : ($V, $V) -> $V
  return %r : $V
}

// only x86_64-v3
// for T:V:OP:W:F in i32:vector<8xi32>:avx2.permd:.v256: i32:vector<16xi32>:avx512.permvar.si.512:.v512:avx512f i16:vector<32xi16>:avx512.permvar.hi.512:.v512:avx512f
func.func @simd.permute.$T$W(%table: $V, %indices: $V) -> $V attributes {tjit.features = "$F"} {
  %r = llvm.call_intrinsic "llvm.x86.$OP"(%table, %indices) : ($V, $V) -> $V
  return %r : $V
}

// only x86_64-v3
// for T:V:SIZE in i32:vector<16xi32>:d i16:vector<32xi16>:hi
func.func @simd.permute2.$T.v512(%a: $V {tjit.accumulator}, %b: $V, %indices: $V) -> $V
    attributes {tjit.features = "avx512f"} {
  %r = llvm.call_intrinsic "llvm.x86.avx512.vpermi2var.$SIZE.512"(%a, %indices, %b)
      : ($V, $V, $V) -> $V
  return %r : $V
}
