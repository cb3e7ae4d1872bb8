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
// for NAME:T in $STORED
func.func @load.$NAME$X($ADDRESS) -> $T attributes {tjit.optional = 1} {
  %at = func.call @at$X$CALL
  %r = llvm.load %at {alignment = 1} : !llvm.ptr -> $T
  return %r : $T
}
func.func @store.$NAME$X($ADDRESS, %value: $T) attributes {tjit.optional = 1} {
  %at = func.call @at$X$CALL
  llvm.store %value, %at {alignment = 1} : $T, !llvm.ptr
  return
}

// for X:ADDRESS:CALL in $MODES
// for OP in sext zext
// for T in i8 i16 i32
func.func @load.$OP.$T$X($ADDRESS) -> i64 attributes {tjit.optional = 1} {
  %at = func.call @at$X$CALL
  %narrow = llvm.load %at {alignment = 1} : !llvm.ptr -> $T
  %r = llvm.$OP %narrow : $T to i64
  return %r : i64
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
// for OPS:TYPES in "add sub and or xor mul":"i32 i64" "fadd fsub fmul fdiv":"f32 f64"
// for OP in $OPS
// for T in $TYPES
func.func @$OP.$T.mem$X(%a: $T, $ADDRESS) -> $T attributes {tjit.optional = 1} {
  %at = func.call @at$X$CALL
  %b = llvm.load %at {alignment = 1} : !llvm.ptr -> $T
  %r = llvm.$OP %a, %b : $T
  return %r : $T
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
