// Vector forms of scalar ops, for the loop vectoriser. "lanes.KEY" does on each lane what the opcode
// or template KEY does. A loop with an op that has none here or in simd.mlir stays scalar.
// list INTS = i8:16 i16:8 i32:4 i64:2
// list FLOATS = f32:4 f64:2

// for T:N in $INTS $FLOATS
func.func @lanes.splat.$T(%a: $T) -> vector<${N}x$T> attributes {tjit.optional} {
  %r = vector.broadcast %a : $T to vector<${N}x$T>
  return %r : vector<${N}x$T>
}

// for T:N in $INTS
// for OP in add sub mul and or xor shl lshr ashr
func.func @lanes.$OP.$T(%a: vector<${N}x$T>, %b: vector<${N}x$T>) -> vector<${N}x$T>
    attributes {tjit.optional = 2} {
  %r = llvm.$OP %a, %b : vector<${N}x$T>
  return %r : vector<${N}x$T>
}

// for T:N in $FLOATS
// for OP in fadd fsub fmul fdiv
func.func @lanes.$OP.$T(%a: vector<${N}x$T>, %b: vector<${N}x$T>) -> vector<${N}x$T> {
  %r = llvm.$OP %a, %b : vector<${N}x$T>
  return %r : vector<${N}x$T>
}

// for T:N in $FLOATS
// for NAME:OP in fneg:arith.negf absf:math.absf sqrt:math.sqrt
func.func @lanes.$NAME.$T(%a: vector<${N}x$T>) -> vector<${N}x$T> {
  %r = $OP %a : vector<${N}x$T>
  return %r : vector<${N}x$T>
}

// only x86_64-v3 aarch64
// for T:N in $FLOATS
func.func @lanes.fma.$T(%a: vector<${N}x$T>, %b: vector<${N}x$T>,
                        %c: vector<${N}x$T> {tjit.accumulator})
    -> vector<${N}x$T> {
  %r = math.fma %a, %b, %c : vector<${N}x$T>
  return %r : vector<${N}x$T>
}

// for NAME:FROM:TO in sitofp:i32:f32 fptosi:f32:i32
func.func @lanes.arith.$NAME.$FROM.$TO(%a: vector<4x$FROM>) -> vector<4x$TO> {
  %r = arith.$NAME %a : vector<4x$FROM> to vector<4x$TO>
  return %r : vector<4x$TO>
}

// for T:N in $FLOATS
// for OP in minimumf maximumf
func.func @lanes.reduce.$OP.$T(%a: vector<${N}x$T>) -> $T attributes {tjit.optional} {
  %r = vector.reduction <$OP>, %a : vector<${N}x$T> into $T
  return %r : $T
}

// for T:N in $INTS
// for OP in add or xor
func.func @lanes.reduce.$OP.$T(%a: vector<${N}x$T>) -> $T attributes {tjit.optional} {
  %r = vector.reduction <$OP>, %a : vector<${N}x$T> into $T
  return %r : $T
}

// for T:N in $FLOATS
func.func @lanes.reduce.fadd.$T(%a: vector<${N}x$T>) -> $T attributes {tjit.optional} {
  %r = vector.reduction <add>, %a fastmath<reassoc> : vector<${N}x$T> into $T
  return %r : $T
}
