// One kernel serves every size, offset and row stride, and any names and layout of the text.
// RUN: rm -rf %t && mlir-tjit %s --store=%t --stats 2>%t.stats | FileCheck %s
// RUN: FileCheck %s --check-prefix=STATS <%t.stats
// STATS: "misses":{{ ?}}3,{{ ?}}"rewritten":{{ ?}}false
#rows = affine_map<(i, j) -> (i, j)>
!window = memref<2x3xf32, strided<[37, 1], offset: 39>>
func.func private @printMemrefF32(memref<*xf32>)

func.func @count(%m: memref<?x?xf32>, %scale: index) {
  linalg.generic {indexing_maps = [#rows], iterator_types = ["parallel", "parallel"]}
      outs(%m : memref<?x?xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %row = arith.muli %i, %scale : index // a value from outside the body
    %sum = arith.addi %row, %j : index
    %int = arith.index_cast %sum : index to i32
    %new = arith.sitofp %int : i32 to f32
    linalg.yield %new : f32
  }
  return
}

func.func @main() {
  %two = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  %a = memref.alloc() : memref<37x37xf32>
  %c = memref.alloc() : memref<37x37xf32>
  %any = memref.cast %a : memref<37x37xf32> to memref<?x?xf32>
  call @count(%any, %two) : (memref<?x?xf32>, index) -> ()
  linalg.fill ins(%zero : f32) outs(%c : memref<37x37xf32>)
  %b = memref.alloc() : memref<37x37xf32>
  memref.copy %a, %b : memref<37x37xf32> to memref<37x37xf32>
  linalg.matmul ins(%a, %b : memref<37x37xf32>, memref<37x37xf32>) outs(%c : memref<37x37xf32>)
  %corner = memref.subview %c[35, 34] [2, 3] [1, 1] : memref<37x37xf32> to memref<2x3xf32, strided<[37, 1], offset: 1329>>
  %shown = memref.cast %corner : memref<2x3xf32, strided<[37, 1], offset: 1329>> to memref<*xf32>
  call @printMemrefF32(%shown) : (memref<*xf32>) -> ()

  %left = memref.subview %a[1, 2] [2, 3] [1, 1] : memref<37x37xf32> to !window
  %small = memref.alloca() : memref<3x3xf32>
  %out = memref.alloca() : memref<2x3xf32>
  %one = arith.constant 1.0 : f32
  linalg.fill ins(%one : f32) outs(%small : memref<3x3xf32>) linalg.fill ins(%zero : f32)
    outs(%out : memref<2x3xf32>) loc("elsewhere":1:2)
  linalg.matmul ins(%left, // the window
                    %small : !window, memref<3x3xf32>)
                outs(%out : memref<2x3xf32>)
  %result = memref.cast %out : memref<2x3xf32> to memref<*xf32>
  call @printMemrefF32(%result) : (memref<*xf32>) -> ()
  memref.dealloc %a : memref<37x37xf32>
  memref.dealloc %b : memref<37x37xf32>
  memref.dealloc %c : memref<37x37xf32>
  return
}

// CHECK: {{\[\[}}236356,   239612,   242868],
// CHECK:  [241536,   244866,   248196]]
// CHECK: {{\[\[}}15,   15,   15],
// CHECK:  [21,   21,   21]]
