// The rotates that the optimiser finds in pairs of shifts.
// list MOST = 2

// Two shifts and an or.
// only riscv64
// list MOST = 3

// for T in i32 i64
func.func @rotr.$T(%a: $T, %b: $T) -> $T attributes {tjit.inline} {
  %r = llvm.intr.fshr(%a, %a, %b) : ($T, $T, $T) -> $T
  return %r : $T
}

// for T:LAST in i32:31 i64:63
func.func @rotr.$T.imm(%a: $T, %b: $T {tjit.immediate = array<i64: 1, $LAST>}) -> $T
    attributes {tjit.optional = $MOST} {
  %r = llvm.intr.fshr(%a, %a, %b) : ($T, $T, $T) -> $T
  return %r : $T
}
