// What the memref dialect needs beyond plain loads and stores.

// for T in i8 i16 i32 i64
func.func @memref.compare_and_swap.$T(%address: !llvm.ptr, %expected: $T, %new: $T) -> $T {
  %pair = llvm.cmpxchg %address, %expected, %new acq_rel monotonic : !llvm.ptr, $T
  %found = llvm.extractvalue %pair[0] : !llvm.struct<($T, i1)>
  return %found : $T
}

// for LOCALITY in 0 1 2 3
func.func @memref.prefetch.$LOCALITY(%address: !llvm.ptr) {
  "llvm.intr.prefetch"(%address) <{cache = 1 : i32, hint = $LOCALITY : i32, rw = 0 : i32}> : (!llvm.ptr) -> ()
  return
}
