// Uses each op of util.mlir, which puts its template in the pack.
func.func @uses(%hash: index, %string: i128, %other: i128, %address: !llvm.ptr) {
  %0 = "util.hash_64"(%hash) : (index) -> index
  %1 = "util.hash_combine"(%hash, %0) : (index, index) -> index
  %2:2 = "util.varlen32_try_cheap_hash"(%string) : (i128) -> (i1, index)
  %3:2 = "util.varlen32_cmp"(%string, %other) : (i128, i128) -> (i1, i1)
  %4 = "util.varlen32_getlen"(%string) : (i128) -> index
  %5 = "util.untag_ptr"(%address) : (!llvm.ptr) -> !llvm.ptr
  return
}
