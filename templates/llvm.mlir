// Atomics and hints of the llvm dialect. A weaker ordering takes the next stronger template, and
// a read-modify-write that has none becomes a loop around the compare-and-swap.

// list INTS = i8 i16 i32 i64

// for T in $INTS
func.func @llvm.load.seq_cst.$T(%p: !llvm.ptr) -> $T attributes {tjit.inline} {
  %r = llvm.load %p atomic seq_cst {alignment = 8} : !llvm.ptr -> $T
  return %r : $T
}

// for T in $INTS
// for ORDER in release seq_cst
func.func @llvm.store.$ORDER.$T(%p: !llvm.ptr, %a: $T) attributes {tjit.inline} {
  llvm.store %a, %p atomic $ORDER {alignment = 8} : $T, !llvm.ptr
  return
}

// for T in $INTS
// for OP in xchg add
func.func @llvm.atomicrmw.$OP.$T(%p: !llvm.ptr, %a: $T) -> $T {
  %r = llvm.atomicrmw $OP %p, %a seq_cst : !llvm.ptr, $T
  return %r : $T
}

// for T in $INTS
func.func @llvm.cmpxchg.$T(%p: !llvm.ptr, %expected: $T, %new: $T) -> $T {
  %pair = llvm.cmpxchg %p, %expected, %new seq_cst seq_cst : !llvm.ptr, $T
  %old = llvm.extractvalue %pair[0] : !llvm.struct<($T, i1)>
  return %old : $T
}

// only x86_64-v3 aarch64
func.func @llvm.cmpxchg.i128(%p: !llvm.ptr, %expected: i128, %new: i128) -> i128
    attributes {tjit.kernel} {
  %pair = llvm.cmpxchg %p, %expected, %new seq_cst seq_cst {alignment = 16} : !llvm.ptr, i128
  %old = llvm.extractvalue %pair[0] : !llvm.struct<(i128, i1)>
  return %old : i128
}

// for ORDER in acq_rel seq_cst
func.func @llvm.fence.$ORDER() {
  llvm.fence $ORDER
  return
}

func.func @llvm.fence.singlethread() {
  llvm.fence syncscope("singlethread") seq_cst
  return
}

func.func @llvm.intr.prefetch(%p: !llvm.ptr) {
  "llvm.intr.prefetch"(%p) <{cache = 1 : i32, hint = 3 : i32, rw = 0 : i32}> : (!llvm.ptr) -> ()
  return
}
