// The first release stored a kernel for this fill. It prints 6.
func.func @main() {
  %buffer = memref.alloca() : memref<3xi32>
  %six = arith.constant 6 : i32
  linalg.fill ins(%six : i32) outs(%buffer : memref<3xi32>)
  %last = arith.constant 2 : index
  %x = memref.load %buffer[%last] : memref<3xi32>
  vector.print %x : i32
  return
}
