// The arithmetic and casts that the stitcher looks up for the IR's own opcodes.
// list INTS = i8 i16 i32 i64
// list WORDS = i32 i64
// list FLOATS = f32 f64
// list SHIFTS = "shl lshr ashr"
// list WIDEN = zext
// list MASKED = $WORDS

// An i32 has its sign above it here, which the bitwise ops for i64 keep.
// only riscv64 riscv64-b
// list WIDEN = sext
// list MASKED = i64

// The stitcher relies on the bits above an i32 that is returned as an i64. They cost nothing.
// for T:CAST:R in i8:bitcast:i8 i16:bitcast:i16 i32:$WIDEN:i64 i64:bitcast:i64
func.func private @$T.to.$R(%a: $T) -> $R {
  %r = llvm.$CAST %a : $T to $R
  return %r : $R
}

// for TYPES:OPS in "$WORDS":"add sub mul" "$MASKED":"and or xor"
// for T in $TYPES
// for OP in $OPS
func.func @$OP.$T(%a: $T, %b: $T) -> i64 attributes {tjit.inline} {
  %r = llvm.$OP %a, %b : $T
  %whole = func.call @$T.to.i64(%r) : ($T) -> i64
  return %whole : i64
}

// for T:R in i8:i8 i16:i16 i32:i64 i64:i64
// for OP in shl lshr ashr
func.func @$OP.$T(%a: $T, %b: $T) -> $R attributes {tjit.inline} {
  %r = llvm.$OP %a, %b : $T
  %result = func.call @$T.to.$R(%r) : ($T) -> $R
  return %result : $R
}

// for T in $INTS
// for OP in sdiv udiv srem urem
func.func @$OP.$T(%a: $T, %b: $T) -> $T attributes {tjit.inline} {
  %r = llvm.$OP %a, %b : $T
  return %r : $T
}

// for T in $WORDS
// for NAME:OP in smulh:mulsi_extended umulh:mului_extended
func.func @$NAME.$T(%a: $T, %b: $T) -> $T attributes {tjit.inline} {
  %low, %high = arith.$OP %a, %b : $T
  return %high : $T
}

// for TYPES:OPS in "$WORDS":"add mul" "$MASKED":"and or xor"
// for T in $TYPES
// for OP in $OPS
func.func @$OP.$T.imm(%a: $T, %b: $T {tjit.immediate}) -> i64 attributes {tjit.optional = 1} {
  %r = llvm.$OP %a, %b : $T
  %whole = func.call @$T.to.i64(%r) : ($T) -> i64
  return %whole : i64
}

// for T:R:LAST:OPS in i8:i8:7:$SHIFTS i16:i16:15:$SHIFTS i32:i64:31:"shl ashr" i64:i64:63:$SHIFTS
// for OP in $OPS
func.func @$OP.$T.imm(%a: $T, %b: $T {tjit.immediate = array<i64: 0, $LAST>}) -> $R
    attributes {tjit.optional = 2} {
  %r = llvm.$OP %a, %b : $T
  %result = func.call @$T.to.$R(%r) : ($T) -> $R
  return %result : $R
}

// only x86_64 x86_64-v3 riscv64 riscv64-b
func.func @lshr.i32.imm(%a: i32, %b: i32 {tjit.immediate = array<i64: 0, 31>}) -> i64
    attributes {tjit.optional = 2} {
  %r = llvm.lshr %a, %b : i32
  %whole = llvm.$WIDEN %r : i32 to i64
  return %whole : i64
}

// Extending first spares a move.
// only aarch64
func.func @lshr.i32.imm(%a: i32, %b: i64 {tjit.immediate = array<i64: 0, 31>}) -> i64
    attributes {tjit.optional = 2} {
  %whole = llvm.zext %a : i32 to i64
  %r = llvm.lshr %whole, %b : i64
  return %r : i64
}

// for NAME:OP:LEFT:TYPES in neg:sub:0:"$WORDS" not:xor:-1:"$MASKED"
// for T in $TYPES
func.func @$NAME.$T(%a: $T) -> i64 attributes {tjit.inline} {
  %left = arith.constant $LEFT : $T
  %r = llvm.$OP %left, %a : $T
  %whole = func.call @$T.to.i64(%r) : ($T) -> i64
  return %whole : i64
}

// for T in $WORDS
// for SCALE in 2 4 8
func.func @add.$T.x$SCALE(%a: $T, %b: $T) -> i64 attributes {tjit.optional = 1} {
  %scale = arith.constant $SCALE : $T
  %scaled = llvm.mul %b, %scale : $T
  %r = llvm.add %a, %scaled : $T
  %whole = func.call @$T.to.i64(%r) : ($T) -> i64
  return %whole : i64
}

// for T in $WORDS
func.func @madd.$T(%a: $T, %b: $T, %c: $T) -> i64 attributes {tjit.optional = 1} {
  %product = llvm.mul %a, %b : $T
  %r = llvm.add %product, %c : $T
  %whole = func.call @$T.to.i64(%r) : ($T) -> i64
  return %whole : i64
}

// for T in $FLOATS
// for OP in fadd fsub fmul fdiv
func.func @$OP.$T(%a: $T, %b: $T) -> $T attributes {tjit.inline} {
  %r = llvm.$OP %a, %b : $T
  return %r : $T
}

// for T in $FLOATS
func.func @fneg.$T(%a: $T) -> $T attributes {tjit.inline} {
  %r = llvm.fneg %a : $T
  return %r : $T
}

// for T in i1 i8 i16 i32
// for OP in sext zext
func.func @$OP.$T(%a: $T) -> i64 attributes {tjit.inline} {
  %r = llvm.$OP %a : $T to i64
  return %r : i64
}

// for FROM:TO in f32:i32 f64:i64 i32:f32 i64:f64
func.func @bitcast.$TO(%a: $FROM) -> $TO attributes {tjit.inline} {
  %r = llvm.bitcast %a : $FROM to $TO
  return %r : $TO
}

// only aarch64
// for T:LAST in i32:31 i64:63
// for OP in add sub and or xor
// for SHIFT in shl lshr ashr
func.func @$OP.$T.$SHIFT.imm(%a: $T, %b: $T, %n: $T {tjit.immediate = array<i64: 1, $LAST>}) -> i64
    attributes {tjit.optional = 1} {
  %shifted = llvm.$SHIFT %b, %n : $T
  %r = llvm.$OP %a, %shifted : $T
  %whole = func.call @$T.to.i64(%r) : ($T) -> i64
  return %whole : i64
}

// only aarch64
// for SCALE in 1 2 4 8
func.func @add.i64.sext.x$SCALE(%a: i64, %b: i32) -> i64 attributes {tjit.optional = 1} {
  %scale = arith.constant $SCALE : i64
  %wide = llvm.sext %b : i32 to i64
  %scaled = llvm.mul %wide, %scale : i64
  %r = llvm.add %a, %scaled : i64
  return %r : i64
}
