// Comparisons that the stitcher looks up: as a value, and fused with a branch or a select.
// list INTS = i8 i16 i32 i64
// list WORDS = i32 i64
// list FLOATS = f32 f64
// list ICMP = eq ne slt sle sgt sge ult ule ugt uge
// list ICMP_ZERO = eq ne slt sle sgt sge ule ugt
// list FCMP = oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno
// list USES = icmp:i64:"" br:i1:", tjit.branch"
// list IMMEDIATE_USES = $USES
// list SELECTED = $WORDS

// An i32 has its sign above it here, so the forms for i64 serve. A branch compares two registers,
// and a loop keeps its limit in one. A select is a branch, whatever it chooses between.
// only riscv64 riscv64-b
// list INTS = i8 i16 i64
// list WORDS = i64
// list IMMEDIATE_USES = icmp:i64:""
// list SELECTED = i64 f32 f64

// The stitcher relies on the zeros above a result that is returned as an i64.
// for CAST:R in zext:i64 bitcast:i1
func.func private @i1.to.$R(%a: i1) -> $R {
  %r = llvm.$CAST %a : i1 to $R
  return %r : $R
}

// for USE:R:MARK in $USES
// for T in $INTS
// for P in $ICMP
func.func @$USE.$P.$T(%a: $T, %b: $T) -> $R attributes {tjit.inline$MARK} {
  %r = arith.cmpi $P, %a, %b : $T
  %result = func.call @i1.to.$R(%r) : (i1) -> $R
  return %result : $R
}

// for USE:R:MARK in $IMMEDIATE_USES
// for T in $INTS
// for P in $ICMP
func.func @$USE.$P.$T.imm(%a: $T, %b: $T {tjit.immediate}) -> $R
    attributes {tjit.optional = 3$MARK} {
  %r = arith.cmpi $P, %a, %b : $T
  %result = func.call @i1.to.$R(%r) : (i1) -> $R
  return %result : $R
}

// for USE:R:MARK in $USES
// for T in $INTS
// for P in $ICMP_ZERO
func.func @$USE.$P.$T.zero(%a: $T) -> $R attributes {tjit.optional$MARK} {
  %zero = arith.constant 0 : $T
  %r = arith.cmpi $P, %a, %zero : $T
  %result = func.call @i1.to.$R(%r) : (i1) -> $R
  return %result : $R
}

// for P in eq ne
func.func @icmp.$P.i1(%a: i1, %b: i1) -> i64 attributes {tjit.inline} {
  %r = arith.cmpi $P, %a, %b : i1
  %result = func.call @i1.to.i64(%r) : (i1) -> i64
  return %result : i64
}
func.func @br.$P.i1.zero(%a: i1) -> i1 attributes {tjit.branch} {
  %zero = arith.constant false
  %r = arith.cmpi $P, %a, %zero : i1
  return %r : i1
}

// for P in eq ne
// for T in $INTS
func.func @brtest.$P.$T.imm(%a: $T, %mask: $T {tjit.immediate}) -> i1
    attributes {tjit.branch, tjit.optional = 2} {
  %zero = arith.constant 0 : $T
  %bits = arith.andi %a, %mask : $T
  %r = arith.cmpi $P, %bits, %zero : $T
  return %r : i1
}

// for USE:R:MARK in fcmp:i64:"" br:i1:", tjit.branch"
// for T in $FLOATS
// for P in $FCMP
func.func @$USE.$P.$T(%a: $T, %b: $T) -> $R attributes {tjit.inline$MARK} {
  %r = arith.cmpf $P, %a, %b : $T
  %result = func.call @i1.to.$R(%r) : (i1) -> $R
  return %result : $R
}

// for NAME:T:NEED in f32:f32:inline f64:f64:inline v128:vector<2xi64>:optional
func.func @select.$NAME(%c: i1, %a: $T, %b: $T) -> $T attributes {tjit.$NEED} {
  %r = arith.select %c, %a, %b : $T
  return %r : $T
}

// for T in $WORDS
func.func @select.$T(%c: i1, %a: $T, %b: $T) -> $T attributes {tjit.inline} {
  %r = arith.select %c, %a, %b : $T
  return %r : $T
}

// for C in $WORDS
// for T in $SELECTED
// for P in $ICMP
func.func @select.$P.$C.$T(%x: $C, %y: $C, %a: $T, %b: $T) -> $T attributes {tjit.optional} {
  %c = arith.cmpi $P, %x, %y : $C
  %r = arith.select %c, %a, %b : $T
  return %r : $T
}
func.func @select.$P.$C.$T.imm(%x: $C, %y: $C {tjit.immediate}, %a: $T, %b: $T) -> $T
    attributes {tjit.optional = 2} {
  %c = arith.cmpi $P, %x, %y : $C
  %r = arith.select %c, %a, %b : $T
  return %r : $T
}

// for C in $WORDS
// for T in $SELECTED
// for P in $ICMP_ZERO
func.func @select.$P.$C.$T.zero(%x: $C, %a: $T, %b: $T) -> $T attributes {tjit.optional} {
  %zero = arith.constant 0 : $C
  %c = arith.cmpi $P, %x, %zero : $C
  %r = arith.select %c, %a, %b : $T
  return %r : $T
}

// for T in $FLOATS
// for P in $FCMP
func.func @select.$P.$T.$T(%x: $T, %y: $T, %a: $T, %b: $T) -> $T attributes {tjit.optional} {
  %c = arith.cmpf $P, %x, %y : $T
  %r = arith.select %c, %a, %b : $T
  return %r : $T
}
