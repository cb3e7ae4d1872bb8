"""Random programs, and their comparison with stock LLVM. docs/random-programs.md describes it."""
