// The clock of --profile: the time-stamp counter of x86-64, and the virtual counter of AArch64.

func.func @profile.ticks() -> i64 attributes {tjit.inline} {
  %r = llvm.call_intrinsic "llvm.readcyclecounter"() : () -> i64
  return %r : i64
}
