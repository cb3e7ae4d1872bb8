// Conversions of lanes, keyed by their operands' lane type and by the widest register.

// requires vectors

// Those that double the lanes' width take either half of 16 bytes, or the whole of half a wide
// register. Each is NAME:OP:KEY:FROM:TO, and then the lanes in 16, 32 and 64 bytes of the result.
// list SIGNS = sext:extsi zext:extui
// list DOUBLING = sext:extsi:i8:i8:i16:8:16:32 sext:extsi:i16:i16:i32:4:8:16 sext:extsi:i32:i32:i64:2:4:8 zext:extui:i8:i8:i16:8:16:32 zext:extui:i16:i16:i32:4:8:16 zext:extui:i32:i32:i64:2:4:8 fpext:extf:f32:f32:f64:2:4:8 sitofp:sitofp:i32:i32:f64:2:4:8

// only x86_64-v3 aarch64
// list DOUBLING = $DOUBLING fpext:extf:i16:f16:f32:4:8:16

// for NAME:OP:KEY:FROM:TO:N:N256:N512 in $DOUBLING
// for HALF:FIRST in low:0 high:$N
func.func @simd.${NAME}_$HALF.$KEY(%a: vector<${N256}x$FROM>) -> vector<${N}x$TO> {
  %half = llvm.intr.vector.extract %a[$FIRST] : vector<${N}x$FROM> from vector<${N256}x$FROM>
  %r = arith.$OP %half : vector<${N}x$FROM> to vector<${N}x$TO>
  return %r : vector<${N}x$TO>
}

// only x86_64-v3
// for NAME:OP:KEY:FROM:TO:N128:N256:N512 in $DOUBLING
// for N:W:F in $N256:.v256: $N512:.v512:avx512f
func.func @simd.${NAME}_low.$KEY$W(%a: vector<${N}x$FROM>) -> vector<${N}x$TO>
    attributes {tjit.features = "$F"} {
  %r = arith.$OP %a : vector<${N}x$FROM> to vector<${N}x$TO>
  return %r : vector<${N}x$TO>
}

// Four times the width, from the lowest lanes.
// only x86_64-v3
// for NAME:OP in $SIGNS
// for FROM:TO:N128:N256:N512 in i8:i32:4:8:16 i16:i64:2:4:8
// for N:W:F in $N128:: $N256:.v256: $N512:.v512:avx512f
func.func @simd.${NAME}4.$FROM$W(%a: vector<${N}x$FROM>) -> vector<${N}x$TO>
    attributes {tjit.features = "$F"} {
  %r = arith.$OP %a : vector<${N}x$FROM> to vector<${N}x$TO>
  return %r : vector<${N}x$TO>
}

// Those that halve the width take two registers and give one, or else one and give half of one.

// Signed integers become the nearest signed ones, or for `saturate_up` the nearest unsigned ones.
// list PACKS = saturate:i16:8xi16:16xi8:sse2.packsswb.128 saturate:i32:4xi32:8xi16:sse2.packssdw.128 saturate_up:i16:8xi16:16xi8:sse2.packuswb.128

// only x86_64-v3
// list PACKS = $PACKS saturate_up:i32:4xi32:8xi16:sse41.packusdw

// only x86_64 x86_64-v3
// for NAME:T:FROM:TO:OP in $PACKS
func.func @simd.$NAME.$T(%a: vector<$FROM>, %b: vector<$FROM>) -> vector<$TO> {
  %r = llvm.call_intrinsic "llvm.x86.$OP"(%a, %b) : (vector<$FROM>, vector<$FROM>) -> vector<$TO>
  return %r : vector<$TO>
}

// only x86_64-v3
// for NAME:SIGN in saturate:s saturate_up:u
// for T:HALF:SIZES:N128:N256:N512:N1024 in i16:i8:wb:8:16:32:64 i32:i16:dw:4:8:16:32
// for N:M:WORDS:ORDER:W:F:SET:END in $N256:$N512:4:"0, 2, 1, 3":.v256::avx2: $N512:$N1024:8:"0, 2, 4, 6, 1, 3, 5, 7":.v512:avx512f:avx512:.512
// for V:R in vector<${N}x$T>:vector<${WORDS}xi64>
func.func @simd.$NAME.$T$W(%a: $V, %b: $V) -> $R attributes {tjit.features = "$F"} {
  %blocks = llvm.call_intrinsic "llvm.x86.$SET.pack${SIGN}s$SIZES$END"(%a, %b)
      : ($V, $V) -> vector<${M}x$HALF>
  %words = llvm.bitcast %blocks : vector<${M}x$HALF> to $R
  %r = vector.shuffle %words, %words [$ORDER] : $R, $R
  return %r : $R
}

// only aarch64
// for NAME:OP in saturate:sqxtn saturate_up:sqxtun
// for T:HALF:N:TWICE in i16:i8:8:16 i32:i16:4:8 i64:i32:2:4
// for V:H:R in vector<${N}x$T>:vector<${N}x$HALF>:vector<${TWICE}x$HALF>
func.func @simd.$NAME.$T(%a: $V, %b: $V) -> $R {
  %x = llvm.call_intrinsic "llvm.aarch64.neon.$OP"(%a) : ($V) -> $H
  %y = llvm.call_intrinsic "llvm.aarch64.neon.$OP"(%b) : ($V) -> $H
  %any = llvm.mlir.poison : $R
  %low = llvm.intr.vector.insert %x, %any[0] : $H into $R
  %r = llvm.intr.vector.insert %y, %low[$N] : $H into $R
  return %r : $R
}

// only x86_64 x86_64-v3
// for NAME:OP:T in fptrunc:cvtpd2ps:f32 fptosi_narrow:cvttpd2dq:i32
func.func @simd.$NAME.f64(%a: vector<2xf64>, %b: vector<2xf64>) -> vector<4x$T> {
  %low = llvm.call_intrinsic "llvm.x86.sse2.$OP"(%a) : (vector<2xf64>) -> vector<4x$T>
  %high = llvm.call_intrinsic "llvm.x86.sse2.$OP"(%b) : (vector<2xf64>) -> vector<4x$T>
  %r = vector.shuffle %low, %high [0, 1, 4, 5] : vector<4x$T>, vector<4x$T>
  return %r : vector<4x$T>
}

// only x86_64-v3
func.func @simd.fptrunc.f32(%a: vector<4xf32>, %b: vector<4xf32>) -> vector<8xi16> {
  %rounding = llvm.mlir.constant(4 : i32) : i32
  %low = llvm.call_intrinsic "llvm.x86.vcvtps2ph.128"(%a, %rounding)
      : (vector<4xf32>, i32) -> vector<8xi16>
  %high = llvm.call_intrinsic "llvm.x86.vcvtps2ph.128"(%b, %rounding)
      : (vector<4xf32>, i32) -> vector<8xi16>
  %r = vector.shuffle %low, %high [0, 1, 2, 3, 8, 9, 10, 11] : vector<8xi16>, vector<8xi16>
  return %r : vector<8xi16>
}

// only aarch64
// for NAME:OP:FROM:TO:N:TWICE in fptrunc:truncf:f64:f32:2:4 fptosi_narrow:fptosi:f64:i32:2:4 fptrunc:truncf:f32:f16:4:8
// for V:ALL in vector<${N}x$FROM>:vector<${TWICE}x$FROM>
func.func @simd.$NAME.$FROM(%a: $V, %b: $V) -> vector<${TWICE}x$TO> {
  %any = llvm.mlir.poison : $ALL
  %low = llvm.intr.vector.insert %a, %any[0] : $V into $ALL
  %all = llvm.intr.vector.insert %b, %low[$N] : $V into $ALL
  %r = arith.$OP %all : $ALL to vector<${TWICE}x$TO>
  return %r : vector<${TWICE}x$TO>
}

// only x86_64-v3
// for NAME:OP:FROM:TO:N256:N512 in fptrunc:truncf:f64:f32:4:8 fptosi_narrow:fptosi:f64:i32:4:8 fptrunc:truncf:f32:f16:8:16
// for N:W:F in $N256:.v256: $N512:.v512:avx512f
func.func @simd.$NAME.$FROM$W(%a: vector<${N}x$FROM>) -> vector<${N}x$TO>
    attributes {tjit.features = "$F"} {
  %r = arith.$OP %a : vector<${N}x$FROM> to vector<${N}x$TO>
  return %r : vector<${N}x$TO>
}

// only x86_64-v3
// for NAME:OP:FROM:TO:N in cut:trunci:i16:i8:32 cut:trunci:i32:i16:16 cut:trunci:i64:i32:8 sitofp_narrow:sitofp:i64:f32:8
func.func @simd.$NAME.$FROM.v512(%a: vector<${N}x$FROM>) -> vector<${N}x$TO>
    attributes {tjit.features = "avx512f"} {
  %r = arith.$OP %a : vector<${N}x$FROM> to vector<${N}x$TO>
  return %r : vector<${N}x$TO>
}

// Those that keep the width.

// list SAME = i32:f32:4:: i64:f64:2::

// only x86_64-v3
// list SAME = $SAME i32:f32:8:.v256: i32:f32:16:.v512:avx512f i64:f64:8:.v512:avx512f

// for INT:FLOAT:N:W:F in $SAME
// for NAME:FROM:TO in sitofp:$INT:$FLOAT uitofp:$INT:$FLOAT fptosi:$FLOAT:$INT fptoui:$FLOAT:$INT
func.func @simd.$NAME.$FROM$W(%a: vector<${N}x$FROM>) -> vector<${N}x$TO>
    attributes {tjit.optional = 12, tjit.features = "$F"} {
  %r = arith.$NAME %a : vector<${N}x$FROM> to vector<${N}x$TO>
  return %r : vector<${N}x$TO>
}

// AVX2 has no such conversion. Each half of a lane becomes the fraction of a float, the high one
// moved up by 2^31 if it is signed. Taking the floats' other bits away is exact, so only the last
// sum rounds.
// only x86_64-v3
// for NAME:BIAS in sitofp:80 uitofp:00
func.func @simd.$NAME.i64.v256(%a: vector<4xi64>) -> vector<4xf64> {
  %low_mask = arith.constant dense<0xFFFFFFFF> : vector<4xi64>
  %half = arith.constant dense<32> : vector<4xi64>
  %two_to_52 = arith.constant dense<0x4330000000000000> : vector<4xi64>
  %two_to_84 = arith.constant dense<0x45300000${BIAS}000000> : vector<4xi64>
  %both = arith.constant dense<0x45300000${BIAS}100000> : vector<4xf64>
  %low_bits = arith.andi %a, %low_mask : vector<4xi64>
  %high_bits = arith.shrui %a, %half : vector<4xi64>
  %low_word = arith.ori %low_bits, %two_to_52 : vector<4xi64>
  %high_word = arith.xori %high_bits, %two_to_84 : vector<4xi64>
  %low = arith.bitcast %low_word : vector<4xi64> to vector<4xf64>
  %high = arith.bitcast %high_word : vector<4xi64> to vector<4xf64>
  %exact = arith.subf %high, %both : vector<4xf64>
  %r = arith.addf %exact, %low : vector<4xf64>
  return %r : vector<4xf64>
}
