// One op that is not built in. It prints 6.
func.func @main() {
  %x = ptr.type_offset !llvm.array<3 x i16> : i32
  vector.print %x : i32
  return
}
