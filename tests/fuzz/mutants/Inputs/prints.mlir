// A program to mutate and run. It has no memory or division, so that few mutants are undefined.
func.func @mix(%a: i32, %b: i32) -> i32 {
  %sum = arith.addi %a, %b : i32
  %product = arith.muli %sum, %a : i32
  %less = arith.cmpi slt, %product, %b : i32
  %r = scf.if %less -> i32 {
    %most = arith.maxsi %sum, %b : i32
    scf.yield %most : i32
  } else {
    %bits = arith.xori %product, %b : i32
    scf.yield %bits : i32
  }
  return %r : i32
}

func.func @main() {
  %start = arith.constant 3 : i32
  %half = arith.constant 0.5 : f64
  %last = affine.for %i = 1 to 7 iter_args(%x = %start) -> i32 {
    %k = arith.index_cast %i : index to i32
    %next = func.call @mix(%x, %k) : (i32, i32) -> i32
    vector.print %next : i32
    affine.yield %next : i32
  }
  %real = arith.sitofp %last : i32 to f64
  %scaled = arith.mulf %real, %half : f64
  vector.print %scaled : f64
  return
}
