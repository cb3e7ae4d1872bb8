// Sums of products of neighbouring lanes, for contractions. The key has the factors' lane type.
// All but `madd` add to their first operand, whose lanes have 32 bits and wrap.

// requires vectors

// Each width as END:BITS:LANES:PAIRS:BYTES, with the end of the key.
// list NARROW = :128:4:8:16 .v256:256:8:16:32
// list WIDEST = .v512:512:16:32:64

// list MADDS = :sse2.pmadd.wd:4:8:

// only x86_64-v3
// list MADDS = $MADDS .v256:avx2.pmadd.wd:8:16: .v512:avx512.pmaddw.d.512:16:32:avx512f

// only x86_64 x86_64-v3
// for W:OP:N:PAIRS:F in $MADDS
// for V:SUMS in vector<${PAIRS}xi16>:vector<${N}xi32>
func.func @simd.madd.i16$W(%a: $V, %b: $V) -> $SUMS attributes {tjit.inline, tjit.features = "$F"} {
  %r = llvm.call_intrinsic "llvm.x86.$OP"(%a, %b) : ($V, $V) -> $SUMS
  return %r : $SUMS
}

// One intrinsic has two encodings, each with a feature of its own.
// only x86_64-v3
// for KIND:F:WIDTHS in "":avx512vnni:"$NARROW $WIDEST" _vex:avxvnni:"$NARROW"
// for W:BITS:N:PAIRS:BYTES in $WIDTHS
// for NAME:T:COUNT:OP in sdot:i16:$PAIRS:vpdpwssd usdot:i8:$BYTES:vpdpbusd
// for V:SUMS in vector<${COUNT}x$T>:vector<${N}xi32>
func.func @simd.$NAME$KIND.$T$W(%sums: $SUMS {tjit.accumulator}, %a: $V, %b: $V) -> $SUMS
    attributes {tjit.inline, tjit.features = "$F"} {
  %r = llvm.call_intrinsic "llvm.x86.avx512.$OP.$BITS"(%sums, %a, %b) : ($SUMS, $V, $V) -> $SUMS
  return %r : $SUMS
}

// only x86_64-v3
// for W:BITS:N:PAIRS:BYTES in $NARROW $WIDEST
// for V:SUMS in vector<${PAIRS}xbf16>:vector<${N}xf32>
func.func @simd.bfdot.i16$W(%sums: $SUMS {tjit.accumulator}, %a: $V, %b: $V) -> $SUMS
    attributes {tjit.inline, tjit.features = "avx512bf16"} {
  %r = llvm.call_intrinsic "llvm.x86.avx512bf16.dpbf16ps.$BITS"(%sums, %a, %b)
      : ($SUMS, $V, $V) -> $SUMS
  return %r : $SUMS
}

// Those that end in `mmla` multiply two rows by two rows, into a square of sums.
// only aarch64
// for NAME:T:N:E:SUM:F in sdot:i8:16:i8:i32:dotprod udot:i8:16:i8:i32:dotprod usdot:i8:16:i8:i32:i8mm smmla:i8:16:i8:i32:i8mm ummla:i8:16:i8:i32:i8mm usmmla:i8:16:i8:i32:i8mm bfdot:i16:8:bf16:f32:bf16 bfmmla:i16:8:bf16:f32:bf16
// for V:SUMS in vector<${N}x$E>:vector<4x$SUM>
func.func @simd.$NAME.$T(%sums: $SUMS {tjit.accumulator}, %a: $V, %b: $V) -> $SUMS
    attributes {tjit.inline, tjit.features = "$F"} {
  %r = llvm.call_intrinsic "llvm.aarch64.neon.$NAME"(%sums, %a, %b) : ($SUMS, $V, $V) -> $SUMS
  return %r : $SUMS
}
