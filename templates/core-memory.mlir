// Loads and stores that the stitcher looks up, and ops with an operand in memory.
// list INTS = i8 i16 i32 i64
// list STORED = i8:i8 i16:i16 i32:i32 i64:i64 f32:f32 f64:f64 v128:vector<2xi64>
//
// Each way to form an address: the key's suffix, the parameters, and the call that adds them up.
// list BASE = "%base: !llvm.ptr, %offset: i64 {tjit.displacement}"
// list BASE_CALL = "(%base, %offset) : (!llvm.ptr, i64) -> !llvm.ptr"
// list INDEX = "%base: !llvm.ptr, %index: i64, %offset: i64 {tjit.displacement}"
// list INDEX_CALL = "(%base, %index, %offset) : (!llvm.ptr, i64, i64) -> !llvm.ptr"
// list PLAIN = "":$BASE:$BASE_CALL
// list INDEXED = $INDEX:$INDEX_CALL
// list MODES = $PLAIN .x1:$INDEXED .x2:$INDEXED .x4:$INDEXED .x8:$INDEXED
// list WIDEN = zext

// An address has no index here, and an i32 has its sign above it.
// only riscv64 riscv64-b
// list MODES = $PLAIN
// list WIDEN = sext

// The stitcher relies on the bits above an integer that is returned as an i64.
// for T:CAST in i32:zext i64:bitcast
func.func private @$T.to.i64(%a: $T) -> i64 {
  %r = llvm.$CAST %a : $T to i64
  return %r : i64
}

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

// for X:ADDRESS:CALL in $MODES
// for NAME:T in f32:f32 f64:f64 i64:i64 v128:vector<2xi64>
func.func @load.$NAME$X($ADDRESS) -> $T attributes {tjit.optional = 1} {
  %at = func.call @at$X$CALL
  %r = llvm.load %at {alignment = 1} : !llvm.ptr -> $T
  return %r : $T
}

// for X:ADDRESS:CALL in $MODES
// for NAME:NARROW:WORD in load:zext:$WIDEN load.sext:sext:sext
// for T:OP in i8:$NARROW i16:$NARROW i32:$WORD
func.func @$NAME.$T$X($ADDRESS) -> i64 attributes {tjit.optional = 1} {
  %at = func.call @at$X$CALL
  %narrow = llvm.load %at {alignment = 1} : !llvm.ptr -> $T
  %r = llvm.$OP %narrow : $T to i64
  return %r : i64
}

// for X:ADDRESS:CALL in $MODES
// for NAME:T in $STORED
func.func @store.$NAME$X($ADDRESS, %value: $T) attributes {tjit.optional = 1} {
  %at = func.call @at$X$CALL
  llvm.store %value, %at {alignment = 1} : $T, !llvm.ptr
  return
}

// for X:ADDRESS:CALL in $MODES
// for T in $INTS
func.func @store.$T.zero$X($ADDRESS) attributes {tjit.optional = 1} {
  %at = func.call @at$X$CALL
  %zero = arith.constant 0 : $T
  llvm.store %zero, %at {alignment = 1} : $T, !llvm.ptr
  return
}

// only x86_64 x86_64-v3
// for X:ADDRESS:CALL in $MODES
// for T in $INTS
func.func @store.$T.imm$X($ADDRESS, %value: $T {tjit.immediate}) attributes {tjit.optional = 1} {
  %at = func.call @at$X$CALL
  llvm.store %value, %at {alignment = 1} : $T, !llvm.ptr
  return
}

// only x86_64 x86_64-v3
// for X:ADDRESS:CALL in $PLAIN .x4:$INDEXED .x8:$INDEXED
// for OP in fadd fsub fmul fdiv
// for T in f32 f64
func.func @$OP.$T.mem$X(%a: $T, $ADDRESS) -> $T attributes {tjit.optional = 1} {
  %at = func.call @at$X$CALL
  %b = llvm.load %at {alignment = 1} : !llvm.ptr -> $T
  %r = llvm.$OP %a, %b : $T
  return %r : $T
}

// only x86_64 x86_64-v3
// for X:ADDRESS:CALL in $PLAIN .x4:$INDEXED .x8:$INDEXED
// for OP in add sub and or xor mul
// for T in i32 i64
func.func @$OP.$T.mem$X(%a: $T, $ADDRESS) -> i64 attributes {tjit.optional = 1} {
  %at = func.call @at$X$CALL
  %b = llvm.load %at {alignment = 1} : !llvm.ptr -> $T
  %r = llvm.$OP %a, %b : $T
  %whole = func.call @$T.to.i64(%r) : ($T) -> i64
  return %whole : i64
}

// only x86_64 x86_64-v3
// for X:ADDRESS:CALL in $PLAIN .x4:$INDEXED .x8:$INDEXED
// for T in i32 i64
// for KIND:MARK in "":"" .imm:{tjit.immediate}
func.func @increase.$T$KIND$X($ADDRESS, %b: $T $MARK) attributes {tjit.optional = 1} {
  %at = func.call @at$X$CALL
  %a = llvm.load %at {alignment = 1} : !llvm.ptr -> $T
  %r = llvm.add %a, %b : $T
  llvm.store %r, %at {alignment = 1} : $T, !llvm.ptr
  return
}

// only x86_64 x86_64-v3
// for T in $INTS
// for P in eq ne slt sle sgt sge ult ule ugt uge
func.func @br.$P.$T.mem.imm(%base: !llvm.ptr, %offset: i64 {tjit.displacement},
                            %b: $T {tjit.immediate}) -> i1
    attributes {tjit.branch, tjit.optional = 2} {
  %at = func.call @at(%base, %offset) : (!llvm.ptr, i64) -> !llvm.ptr
  %a = llvm.load %at {alignment = 1} : !llvm.ptr -> $T
  %r = arith.cmpi $P, %a, %b : $T
  return %r : i1
}

// for SCALE in 1 2 4 8
func.func private @at.sext.x$SCALE(%base: !llvm.ptr, %index: i32) -> !llvm.ptr {
  %at = llvm.getelementptr %base[%index] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<$SCALE x i8>
  return %at : !llvm.ptr
}

// list NARROW = i8:1:zext:i64 i16:2:zext:i64 i32:4:zext:i64

// only aarch64
// for T:SIZE:CAST:R in $NARROW i64:8:bitcast:i64 f32:4:bitcast:f32 f64:8:bitcast:f64
func.func @load.$T.sext.x$SIZE(%base: !llvm.ptr, %index: i32) -> $R attributes {tjit.optional = 1} {
  %at = func.call @at.sext.x$SIZE(%base, %index) : (!llvm.ptr, i32) -> !llvm.ptr
  %loaded = llvm.load %at {alignment = 1} : !llvm.ptr -> $T
  %r = llvm.$CAST %loaded : $T to $R
  return %r : $R
}
func.func @store.$T.sext.x$SIZE(%base: !llvm.ptr, %index: i32, %value: $T)
    attributes {tjit.optional = 1} {
  %at = func.call @at.sext.x$SIZE(%base, %index) : (!llvm.ptr, i32) -> !llvm.ptr
  llvm.store %value, %at {alignment = 1} : $T, !llvm.ptr
  return
}

// only aarch64
// for T:SIZE in i8:1 i16:2 i32:4
func.func @load.sext.$T.sext.x$SIZE(%base: !llvm.ptr, %index: i32) -> i64
    attributes {tjit.optional = 1} {
  %at = func.call @at.sext.x$SIZE(%base, %index) : (!llvm.ptr, i32) -> !llvm.ptr
  %loaded = llvm.load %at {alignment = 1} : !llvm.ptr -> $T
  %r = llvm.sext %loaded : $T to i64
  return %r : i64
}

// only riscv64 riscv64-b
// for X:ADDRESS:CALL in $MODES
func.func @load.zext.i32$X($ADDRESS) -> i64 attributes {tjit.optional = 1} {
  %at = func.call @at$X$CALL
  %narrow = llvm.load %at {alignment = 1} : !llvm.ptr -> i32
  %r = llvm.zext %narrow : i32 to i64
  return %r : i64
}
