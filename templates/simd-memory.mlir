// The forms that the stitcher looks up for wide registers, for vector ops with an input in memory,
// and for multiply-adds. src/stitch/forms.h explains the keys, and core-memory.mlir the addresses.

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
// list WIDE = v256:vector<4xi64>: v512:vector<8xi64>:avx512f
// list BASE = "%base: !llvm.ptr, %offset: i64 {tjit.displacement}"
// list BASE_CALL = "(%base, %offset) : (!llvm.ptr, i64) -> !llvm.ptr"
// list INDEX = "%base: !llvm.ptr, %index: i64, %offset: i64 {tjit.displacement}"
// list INDEX_CALL = "(%base, %index, %offset) : (!llvm.ptr, i64, i64) -> !llvm.ptr"
// list PLAIN = "":$BASE:$BASE_CALL
// list INDEXED = $INDEX:$INDEX_CALL
// list MODES = $PLAIN .x1:$INDEXED .x4:$INDEXED .x8:$INDEXED

func.func private @at(%base: !llvm.ptr, %offset: i64) -> !llvm.ptr {
  %at = llvm.getelementptr %base[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  return %at : !llvm.ptr
}

// for SCALE in 1 2 4 8
func.func private @at.x$SCALE(%base: !llvm.ptr, %index: i64, %offset: i64) -> !llvm.ptr {
  %element = llvm.getelementptr %base[%index]
      : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<$SCALE x i8>
  %at = func.call @at(%element, %offset) : (!llvm.ptr, i64) -> !llvm.ptr
  return %at : !llvm.ptr
}

// only x86_64-v3
// for X:ADDRESS:CALL in $MODES .x2:$INDEXED
// for NAME:V:F in $WIDE
func.func @load.$NAME$X($ADDRESS) -> $V attributes {tjit.optional = 1, tjit.features = "$F"} {
  %at = func.call @at$X$CALL
  %r = llvm.load %at {alignment = 1} : !llvm.ptr -> $V
  return %r : $V
}
func.func @store.$NAME$X($ADDRESS, %value: $V) attributes {tjit.optional = 1, tjit.features = "$F"} {
  %at = func.call @at$X$CALL
  llvm.store %value, %at {alignment = 1} : $V, !llvm.ptr
  return
}

// only x86_64-v3
// for NAME:V:F in $WIDE bits:vector<64xi1>:avx512f
func.func @select.$NAME(%c: i1, %a: $V, %b: $V) -> $V attributes {tjit.inline, tjit.features = "$F"} {
  %r = arith.select %c, %a, %b : $V
  return %r : $V
}

// only x86_64-v3 aarch64
// for X:ADDRESS:CALL in $MODES
// for T:N:W:F in $INTS $FLOATS
func.func @simd.splat.$T$W.mem$X($ADDRESS) -> vector<${N}x$T>
    attributes {tjit.optional = 1, tjit.features = "$F"} {
  %at = func.call @at$X$CALL
  %a = llvm.load %at {alignment = 1} : !llvm.ptr -> $T
  %r = vector.broadcast %a : $T to vector<${N}x$T>
  return %r : vector<${N}x$T>
}

// only x86_64-v3
// for X:ADDRESS:CALL in $MODES
// for NAME:OP:TYPES in addf:addf:"$FLOATS" subf:subf:"$FLOATS" mulf:mulf:"$FLOATS" add:addi:"$I32 $I64" and:andi:"$I64" xor:xori:"$I64"
// for T:N:W:F in $TYPES
// for V in vector<${N}x$T>
func.func @simd.$NAME.$T$W.mem$X(%a: $V, $ADDRESS) -> $V
    attributes {tjit.optional = 1, tjit.features = "$F"} {
  %at = func.call @at$X$CALL
  %b = llvm.load %at {alignment = 1} : !llvm.ptr -> $V
  %r = arith.$OP %a, %b : $V
  return %r : $V
}

// From memory, this needs no shuffle unit.
// only x86_64-v3
// for X:ADDRESS:CALL in $MODES
// for HALF:V:N:W:F in vector<2xi64>:vector<4xi64>:2:.v256: vector<4xi64>:vector<8xi64>:4:.v512:avx512f
func.func @simd.join.i64$W.mem$X(%a: $HALF, $ADDRESS) -> $V
    attributes {tjit.optional = 1, tjit.features = "$F"} {
  %at = func.call @at$X$CALL
  %b = llvm.load %at {alignment = 1} : !llvm.ptr -> $HALF
  %any = llvm.mlir.poison : $V
  %low = llvm.intr.vector.insert %a, %any[0] : $HALF into $V
  %r = llvm.intr.vector.insert %b, %low[$N] : $HALF into $V
  return %r : $V
}

// only x86_64-v3
// list BYTES = sext4:extsi:i8:i8:i32 zext4:extui:i8:i8:i32 sext_low:extsi:i16:i16:i32 zext_low:extui:i16:i16:i32 fpext_low:extf:i16:f16:f32
// list WORDS = sext_low:extsi:i32:i32:i64 zext_low:extui:i32:i32:i64 fpext_low:extf:f32:f32:f64 sitofp_low:sitofp:i32:i32:f64

// only x86_64-v3
// for X:ADDRESS:CALL in $PLAIN .x1:$INDEXED .x2:$INDEXED .x4:$INDEXED
// for OPS:RESULTS in "sext_low:extsi:i8:i8:i16 zext_low:extui:i8:i8:i16":"$I16" "$BYTES":"$I32" "$WORDS":"$I64"
// for NAME:OP:KEY:FROM:TO in $OPS
// for T:N:W:F in $RESULTS
func.func @simd.$NAME.$KEY$W.mem$X($ADDRESS) -> vector<${N}x$TO>
    attributes {tjit.optional = 1, tjit.features = "$F"} {
  %at = func.call @at$X$CALL
  %a = llvm.load %at {alignment = 1} : !llvm.ptr -> vector<${N}x$FROM>
  %r = arith.$OP %a : vector<${N}x$FROM> to vector<${N}x$TO>
  return %r : vector<${N}x$TO>
}

// only x86_64-v3
// list FMAS = fma.f32:f32: fma.f64:f64: simd.fma.f32:vector<4xf32>: simd.fma.f64:vector<2xf64>: simd.fma.f32.v256:vector<8xf32>: simd.fma.f64.v256:vector<4xf64>: simd.fma.f32.v512:vector<16xf32>:avx512f simd.fma.f64.v512:vector<8xf64>:avx512f

// only x86_64-v3
// for KEY:V:F in $FMAS
func.func @$KEY.first(%a: $V {tjit.accumulator}, %b: $V, %c: $V) -> $V
    attributes {tjit.optional = 1, tjit.features = "$F"} {
  %r = math.fma %a, %b, %c : $V
  return %r : $V
}

// only x86_64-v3
// for KEY:V:F in $FMAS
// for X:ADDRESS:CALL in $MODES
// for FORM:A:OTHER:LOADED in mem:"":"%c: $V {tjit.accumulator}":b first.mem:{tjit.accumulator}:"%c: $V":b first.mem2:{tjit.accumulator}:"%b: $V":c
func.func @$KEY.$FORM$X(%a: $V $A, $OTHER, $ADDRESS) -> $V
    attributes {tjit.optional = 1, tjit.features = "$F"} {
  %at = func.call @at$X$CALL
  %$LOADED = llvm.load %at {alignment = 1} : !llvm.ptr -> $V
  %r = math.fma %a, %b, %c : $V
  return %r : $V
}

// For rows that are loaded lane by lane.
// only x86_64-v3
// for X:ADDRESS:CALL in $MODES
// for T:N:LANES in i32:4:"1 2 3" f32:4:"1 2 3" i64:2:1 f64:2:1
// for K in $LANES
// for V in vector<${N}x$T>
func.func @simd.insert$K.$T.mem$X(%v: $V, $ADDRESS) -> $V attributes {tjit.optional = 1} {
  %at = func.call @at$X$CALL
  %a = llvm.load %at {alignment = 1} : !llvm.ptr -> $T
  %r = vector.insert %a, %v[$K] : $T into $V
  return %r : $V
}
