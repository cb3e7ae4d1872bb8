// Scalar ops that have no opcode in the IR: bit counts, 128-bit division, conversions, and float
// functions that a CPU may have an instruction for. src/lower/{integer,wide,float}.c name them.

// list FLOATS = f32 f64
// list EXTENDED_HALF = f16:f32
// list TRUNCATED_HALF = f16:f32 bf16:f32 f16:f64 bf16:f64 f16:f128 bf16:f128

// These would call routines that GCC 12's library lacks here, so the lowering has formulas.
// only riscv64 riscv64-b
// list EXTENDED_HALF =
// list TRUNCATED_HALF =

// for T in i32 i64
// for OP in ctlz cttz ctpop
func.func @math.$OP.$T(%a: $T) -> $T {
  %r = math.$OP %a : $T
  return %r : $T
}

// for T in i32 i64
// for OP in bswap bitreverse
func.func @llvm.intr.$OP.$T(%a: $T) -> $T {
  %r = llvm.intr.$OP(%a) : ($T) -> $T
  return %r : $T
}

// for OP in divsi divui remsi remui
func.func @arith.$OP.i128(%a: i128, %b: i128) -> i128 {
  %r = arith.$OP %a, %b : i128
  return %r : i128
}

// for T in $FLOATS
// for OP in absf sqrt ceil floor trunc round roundeven
func.func @$OP.$T(%a: $T) -> $T {
  %r = math.$OP %a : $T
  return %r : $T
}

// for T in $FLOATS
// for OP in rint nearbyint
func.func @$OP.$T(%a: $T) -> $T {
  %r = llvm.intr.$OP(%a) : ($T) -> $T
  return %r : $T
}

// for T in $FLOATS
// for NAME:OP in copysign:copysign minimumf:minimum maximumf:maximum minnumf:minnum maxnumf:maxnum
func.func @$NAME.$T(%a: $T, %b: $T) -> $T {
  %r = llvm.intr.$OP(%a, %b) : ($T, $T) -> $T
  return %r : $T
}

// for T in $FLOATS
func.func @fma.$T(%a: $T, %b: $T, %c: $T {tjit.accumulator}) -> $T {
  %r = math.fma %a, %b, %c : $T
  return %r : $T
}

// for T in $FLOATS f128
func.func @math.fpowi.$T(%a: $T, %n: i32) -> $T {
  %r = math.fpowi %a, %n : $T, i32
  return %r : $T
}

// for F in $FLOATS f128
// for TO:FROM:I in fptosi:sitofp:i32 fptosi:sitofp:i64 fptoui:uitofp:i64 fptosi:sitofp:i128 fptoui:uitofp:i128
func.func @arith.$TO.$F.$I(%a: $F) -> $I {
  %r = arith.$TO %a : $F to $I
  return %r : $I
}
func.func @arith.$FROM.$I.$F(%a: $I) -> $F {
  %r = arith.$FROM %a : $I to $F
  return %r : $F
}

// for NARROW:WIDE in $EXTENDED_HALF f32:f64 f32:f128 f64:f128
func.func @arith.extf.$NARROW.$WIDE(%a: $NARROW) -> $WIDE {
  %r = arith.extf %a : $NARROW to $WIDE
  return %r : $WIDE
}

// for NARROW:WIDE in $TRUNCATED_HALF f32:f64 f32:f128 f64:f128
func.func @arith.truncf.$WIDE.$NARROW(%a: $WIDE) -> $NARROW {
  %r = arith.truncf %a : $WIDE to $NARROW
  return %r : $NARROW
}

// for OP in addf subf mulf divf
func.func @$OP.f128(%a: f128, %b: f128) -> f128 {
  %r = arith.$OP %a, %b : f128
  return %r : f128
}

// for DIALECT:OP in arith:negf math:absf
func.func @$OP.f128(%a: f128) -> f128 {
  %r = $DIALECT.$OP %a : f128
  return %r : f128
}

// list PREDICATES = oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno

// for P in $PREDICATES
func.func @cmpf.$P.f128(%a: f128, %b: f128) -> i1 {
  %r = arith.cmpf $P, %a, %b : f128
  return %r : i1
}

// Only x86 has f80.

// only x86_64 x86_64-v3
// for OP in addf subf mulf divf
func.func @$OP.f80(%a: f80, %b: f80) -> f80 {
  %r = arith.$OP %a, %b : f80
  return %r : f80
}

// only x86_64 x86_64-v3
// for DIALECT:OP in arith:negf math:absf
func.func @$OP.f80(%a: f80) -> f80 {
  %r = $DIALECT.$OP %a : f80
  return %r : f80
}

// only x86_64 x86_64-v3
// for P in $PREDICATES
func.func @cmpf.$P.f80(%a: f80, %b: f80) -> i1 {
  %r = arith.cmpf $P, %a, %b : f80
  return %r : i1
}

// only x86_64 x86_64-v3
func.func @math.fpowi.f80(%a: f80, %n: i32) -> f80 {
  %r = math.fpowi %a, %n : f80, i32
  return %r : f80
}

// only x86_64 x86_64-v3
// for OP:FROM:TO in fptosi:f80:i32 fptosi:f80:i64 fptoui:f80:i64 fptosi:f80:i128 fptoui:f80:i128 sitofp:i32:f80 sitofp:i64:f80 uitofp:i64:f80 sitofp:i128:f80 uitofp:i128:f80
func.func @arith.$OP.$FROM.$TO(%a: $FROM) -> $TO {
  %r = arith.$OP %a : $FROM to $TO
  return %r : $TO
}

// only x86_64 x86_64-v3
// for OP:FROM:TO in extf:f32:f80 extf:f64:f80 extf:f80:f128 truncf:f80:f16 truncf:f80:bf16 truncf:f80:f32 truncf:f80:f64 truncf:f128:f80
func.func @arith.$OP.$FROM.$TO(%a: $FROM) -> $TO {
  %r = arith.$OP %a : $FROM to $TO
  return %r : $TO
}
