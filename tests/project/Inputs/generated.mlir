// linalg.dot is a kernel, which the built-in library lacks.
memref.global constant @x : memref<2xi32> = dense<[4, 5]>
memref.global @sum : memref<i32> = dense<1>

func.func @main() -> i32 {
  %x = memref.get_global @x : memref<2xi32>
  %sum = memref.get_global @sum : memref<i32>
  linalg.dot ins(%x, %x : memref<2xi32>, memref<2xi32>) outs(%sum : memref<i32>)
  %result = memref.load %sum[] : memref<i32>
  return %result : i32
}
