llvm.func @host(i64) -> i64
llvm.mlir.global @count(1 : i64) : i64
llvm.mlir.alias external @tally : i64 {
  %count = llvm.mlir.addressof @count : !llvm.ptr
  llvm.return %count : !llvm.ptr
}
llvm.func @f() -> i64 {
  %tally = llvm.mlir.addressof @tally : !llvm.ptr
  %x = llvm.load %tally : !llvm.ptr -> i64
  %y = llvm.call @host(%x) : (i64) -> i64 loc("query.sql":1:2)
  llvm.return %y : i64
}
