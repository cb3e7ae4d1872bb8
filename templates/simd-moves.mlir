// Moves between lanes, registers' halves and scalars. A *block* is 16 bytes of a register.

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
// LLVM finds the one instruction only from the whole list of picks.
// list ZIPS = low:i8:32:.v256::"0, 32, 1, 33, 2, 34, 3, 35, 4, 36, 5, 37, 6, 38, 7, 39, 16, 48, 17, 49, 18, 50, 19, 51, 20, 52, 21, 53, 22, 54, 23, 55"
// list ZIPS = $ZIPS high:i8:32:.v256::"8, 40, 9, 41, 10, 42, 11, 43, 12, 44, 13, 45, 14, 46, 15, 47, 24, 56, 25, 57, 26, 58, 27, 59, 28, 60, 29, 61, 30, 62, 31, 63"
// list ZIPS = $ZIPS low:i8:64:.v512:avx512f:"0, 64, 1, 65, 2, 66, 3, 67, 4, 68, 5, 69, 6, 70, 7, 71, 16, 80, 17, 81, 18, 82, 19, 83, 20, 84, 21, 85, 22, 86, 23, 87, 32, 96, 33, 97, 34, 98, 35, 99, 36, 100, 37, 101, 38, 102, 39, 103, 48, 112, 49, 113, 50, 114, 51, 115, 52, 116, 53, 117, 54, 118, 55, 119"
// list ZIPS = $ZIPS high:i8:64:.v512:avx512f:"8, 72, 9, 73, 10, 74, 11, 75, 12, 76, 13, 77, 14, 78, 15, 79, 24, 88, 25, 89, 26, 90, 27, 91, 28, 92, 29, 93, 30, 94, 31, 95, 40, 104, 41, 105, 42, 106, 43, 107, 44, 108, 45, 109, 46, 110, 47, 111, 56, 120, 57, 121, 58, 122, 59, 123, 60, 124, 61, 125, 62, 126, 63, 127"
// list ZIPS = $ZIPS low:i16:16:.v256::"0, 16, 1, 17, 2, 18, 3, 19, 8, 24, 9, 25, 10, 26, 11, 27"
// list ZIPS = $ZIPS high:i16:16:.v256::"4, 20, 5, 21, 6, 22, 7, 23, 12, 28, 13, 29, 14, 30, 15, 31"
// list ZIPS = $ZIPS low:i16:32:.v512:avx512f:"0, 32, 1, 33, 2, 34, 3, 35, 8, 40, 9, 41, 10, 42, 11, 43, 16, 48, 17, 49, 18, 50, 19, 51, 24, 56, 25, 57, 26, 58, 27, 59"
// list ZIPS = $ZIPS high:i16:32:.v512:avx512f:"4, 36, 5, 37, 6, 38, 7, 39, 12, 44, 13, 45, 14, 46, 15, 47, 20, 52, 21, 53, 22, 54, 23, 55, 28, 60, 29, 61, 30, 62, 31, 63"
// list ZIPS = $ZIPS low:i32:8:.v256::"0, 8, 1, 9, 4, 12, 5, 13"
// list ZIPS = $ZIPS high:i32:8:.v256::"2, 10, 3, 11, 6, 14, 7, 15"
// list ZIPS = $ZIPS low:i32:16:.v512:avx512f:"0, 16, 1, 17, 4, 20, 5, 21, 8, 24, 9, 25, 12, 28, 13, 29"
// list ZIPS = $ZIPS high:i32:16:.v512:avx512f:"2, 18, 3, 19, 6, 22, 7, 23, 10, 26, 11, 27, 14, 30, 15, 31"
// list ZIPS = $ZIPS low:i64:4:.v256::"0, 4, 2, 6"
// list ZIPS = $ZIPS high:i64:4:.v256::"1, 5, 3, 7"
// list ZIPS = $ZIPS low:i64:8:.v512:avx512f:"0, 8, 2, 10, 4, 12, 6, 14"
// list ZIPS = $ZIPS high:i64:8:.v512:avx512f:"1, 9, 3, 11, 5, 13, 7, 15"
// for NAME:T:N:W:F:PICKS in $ZIPS
// for V in vector<${N}x$T>
func.func @simd.zip_$NAME.$T$W(%a: $V, %b: $V) -> $V attributes {tjit.features = "$F"} {
  %r = vector.shuffle %a, %b [$PICKS] : $V, $V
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
