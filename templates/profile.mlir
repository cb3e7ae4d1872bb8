// The clock of --profile: the time-stamp counter of x86-64, and the virtual counter of AArch64.
// list COUNTER = readcyclecounter

// Linux lets a program read `time`, but not `cycle`.
// only riscv64 riscv64-b
// list COUNTER = readsteadycounter

func.func @profile.ticks() -> i64 attributes {tjit.inline} {
  %r = llvm.call_intrinsic "llvm.$COUNTER"() : () -> i64
  return %r : i64
}
