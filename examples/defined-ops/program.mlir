// mlir-tjit program.mlir --templates=templates.mlir
memref.global "private" @row : memref<2xi32> = dense<[100, 240]>

func.func @main() {
  %left = arith.constant 0 : index
  %right = arith.constant 1 : index
  %by = arith.constant 50 : i32
  %fixed = memref.get_global @row : memref<2xi32>
  %row = memref.cast %fixed : memref<2xi32> to memref<?xi32>
  "pixel.brighten"(%row, %by) : (memref<?xi32>, i32) -> ()

  // (150 + 255) / 2 = 202, and then 127.
  %a = memref.load %row[%left] : memref<?xi32>
  %b = memref.load %row[%right] : memref<?xi32>
  %mean = "pixel.average"(%a, %b) : (i32, i32) -> i32
  vector.print %mean : i32
  %dim = "pixel.clamp"(%mean) {limit = 127 : i32} : (i32) -> i32
  vector.print %dim : i32
  return
}
