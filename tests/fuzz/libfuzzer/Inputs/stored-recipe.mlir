// A recipe: a body that names a symbol is read in the slots of its op's lowering.
func.func private @g(i8) -> i8
func.func @f(%from: memref<4xi8>, %to: memref<4xi8>) {
  linalg.map ins(%from : memref<4xi8>) outs(%to : memref<4xi8>) (%x: i8, %old: i8) {
    %y = func.call @g(%x) : (i8) -> i8
    linalg.yield %y : i8
  }
  return
}
