"""The benchmarks of mlir-tjit. docs/benchmarks.md describes them."""
