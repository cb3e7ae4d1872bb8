// A dot product. See its machine code:  mlir-tjit examples/dot.mlir --compile-only --dump=asm
// Or run it on vectors of a thousand elements:  mlir-tjit examples/dot.mlir -- 1000
func.func @dot(%a: memref<?xf64>, %b: memref<?xf64>) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %n = memref.dim %a, %c0 : memref<?xf64>
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> f64 {
    %x = memref.load %a[%i] : memref<?xf64>
    %y = memref.load %b[%i] : memref<?xf64>
    %product = arith.mulf %x, %y : f64
    %next = arith.addf %sum, %product : f64
    scf.yield %next : f64
  }
  return %total : f64
}

func.func @main(%n: index) -> f64 {
  %a = memref.alloc(%n) : memref<?xf64>
  affine.for %i = 0 to %n {
    %integer = arith.index_cast %i : index to i64
    %x = arith.sitofp %integer : i64 to f64
    affine.store %x, %a[%i] : memref<?xf64>
  }
  %result = call @dot(%a, %a) : (memref<?xf64>, memref<?xf64>) -> f64
  memref.dealloc %a : memref<?xf64>
  return %result : f64
}
