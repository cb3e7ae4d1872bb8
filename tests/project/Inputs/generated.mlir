// The built-in library lacks this op.
func.func @main() -> i32 {
  %size = ptr.type_offset !llvm.array<21 x i16> : i32
  return %size : i32
}
