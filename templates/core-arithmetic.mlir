// The arithmetic and casts that the stitcher looks up for the IR's own opcodes.
// list INTS = i8 i16 i32 i64
// list WORDS = i32 i64
// list FLOATS = f32 f64

// for T in $WORDS
// for OP in add sub mul and or xor
func.func @$OP.$T(%a: $T, %b: $T) -> $T attributes {tjit.inline} {
  %r = llvm.$OP %a, %b : $T
  return %r : $T
}

// for T in $INTS
// for OP in shl lshr ashr sdiv udiv srem urem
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

// for T in $WORDS
// for OP in add mul and or xor
func.func @$OP.$T.imm(%a: $T, %b: $T {tjit.immediate}) -> $T attributes {tjit.optional = 1} {
  %r = llvm.$OP %a, %b : $T
  return %r : $T
}

// for T:LAST in i8:7 i16:15 i32:31 i64:63
// for OP in shl lshr ashr
func.func @$OP.$T.imm(%a: $T, %b: $T {tjit.immediate = array<i64: 0, $LAST>}) -> $T
    attributes {tjit.optional = 2} {
  %r = llvm.$OP %a, %b : $T
  return %r : $T
}

// for T in $WORDS
// for NAME:OP:LEFT in neg:sub:0 not:xor:-1
func.func @$NAME.$T(%a: $T) -> $T attributes {tjit.inline} {
  %left = arith.constant $LEFT : $T
  %r = llvm.$OP %left, %a : $T
  return %r : $T
}

// for T in $WORDS
// for SCALE in 2 4 8
func.func @add.$T.x$SCALE(%a: $T, %b: $T) -> $T attributes {tjit.optional = 1} {
  %scale = arith.constant $SCALE : $T
  %scaled = llvm.mul %b, %scale : $T
  %r = llvm.add %a, %scaled : $T
  return %r : $T
}

// for T in $WORDS
func.func @madd.$T(%a: $T, %b: $T, %c: $T) -> $T attributes {tjit.optional = 1} {
  %product = llvm.mul %a, %b : $T
  %r = llvm.add %product, %c : $T
  return %r : $T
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
