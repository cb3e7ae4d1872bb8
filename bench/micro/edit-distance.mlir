// Two-dimensional addressing with dynamic strides: Levenshtein's distance, in two rows.
func.func @distance(%a: memref<?xi8>, %b: memref<?xi8>, %rows: memref<2x?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %m = memref.dim %a, %c0 : memref<?xi8>
  %n = memref.dim %b, %c0 : memref<?xi8>
  %width = arith.addi %n, %c1 : index
  scf.for %j = %c0 to %width step %c1 {
    %cost = arith.index_cast %j : index to i32
    memref.store %cost, %rows[%c0, %j] : memref<2x?xi32>
  }
  scf.for %i = %c0 to %m step %c1 {
    %old = arith.remui %i, %c2 : index
    %new = arith.subi %c1, %old : index
    %edge = memref.load %rows[%old, %c0] : memref<2x?xi32>
    %first = arith.addi %edge, %one : i32
    memref.store %first, %rows[%new, %c0] : memref<2x?xi32>
    scf.for %j = %c0 to %n step %c1 {
      %j1 = arith.addi %j, %c1 : index
      %x = memref.load %a[%i] : memref<?xi8>
      %y = memref.load %b[%j] : memref<?xi8>
      %differs = arith.cmpi ne, %x, %y : i8
      %penalty = arith.extui %differs : i1 to i32
      %diagonal = memref.load %rows[%old, %j] : memref<2x?xi32>
      %above = memref.load %rows[%old, %j1] : memref<2x?xi32>
      %left = memref.load %rows[%new, %j] : memref<2x?xi32>
      %replace = arith.addi %diagonal, %penalty : i32
      %nearer = arith.minsi %above, %left : i32
      %insert = arith.addi %nearer, %one : i32
      %best = arith.minsi %replace, %insert : i32
      memref.store %best, %rows[%new, %j1] : memref<2x?xi32>
    }
  }
  %last = arith.remui %m, %c2 : index
  %result = memref.load %rows[%last, %n] : memref<2x?xi32>
  return %result : i32
}

func.func private @make_text(%n: index, %modulus: index) -> memref<?xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %letters = arith.constant 5 : index
  %text = memref.alloc(%n) : memref<?xi8>
  scf.for %i = %c0 to %n step %c1 {
    %square = arith.muli %i, %i : index
    %residue = arith.remui %square, %modulus : index
    %letter = arith.remui %residue, %letters : index
    %byte = arith.index_cast %letter : index to i8
    memref.store %byte, %text[%i] : memref<?xi8>
  }
  return %text : memref<?xi8>
}

func.func @main() -> i32 {
  %n = arith.constant 4000 : index
  %width = arith.constant 4001 : index
  %p = arith.constant 1009 : index
  %q = arith.constant 1013 : index
  %a = call @make_text(%n, %p) : (index, index) -> memref<?xi8>
  %b = call @make_text(%n, %q) : (index, index) -> memref<?xi8>
  %rows = memref.alloc(%width) : memref<2x?xi32>
  %result = call @distance(%a, %b, %rows) : (memref<?xi8>, memref<?xi8>, memref<2x?xi32>) -> i32
  vector.print %result : i32
  memref.dealloc %rows : memref<2x?xi32>
  memref.dealloc %b : memref<?xi8>
  memref.dealloc %a : memref<?xi8>
  %status = arith.constant 0 : i32
  return %status : i32
}
