llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global internal constant @integer_format("%ld\0A\00")
llvm.mlir.global internal constant @real_format("%g\0A\00")

llvm.func @print(%a: i64) {
  %format = llvm.mlir.addressof @integer_format : !llvm.ptr
  llvm.call @printf(%format, %a) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  llvm.return
}

llvm.func @print_i32(%a: i32) {
  %wide = llvm.sext %a : i32 to i64
  llvm.call @print(%wide) : (i64) -> ()
  llvm.return
}

llvm.func @print_f64(%a: f64) {
  %format = llvm.mlir.addressof @real_format : !llvm.ptr
  llvm.call @printf(%format, %a) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, f64) -> i32
  llvm.return
}
