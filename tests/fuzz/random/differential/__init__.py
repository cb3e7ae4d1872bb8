"""Random programs, and their comparison with stock LLVM. docs/building.md describes it."""
