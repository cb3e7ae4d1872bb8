// Sums round as in the order of MLIR's own loops.
// RUN: mlir-tjit %s --no-generate | FileCheck %s
// RUN: mlir-opt --mlir-print-op-generic %s | mlir-tjit - --no-generate | FileCheck %s
memref.global "private" @data : memref<3x2xf32> = dense<[[1.0e8, 1.0], [1.0, 2.0], [-1.0e8, 4.0]]>
memref.global "private" @order : memref<2xindex> = dense<[2, 1]>
func.func private @printMemrefF32(memref<*xf32>)

func.func @show(%m: memref<2xf32>) {
  %any = memref.cast %m : memref<2xf32> to memref<*xf32>
  call @printMemrefF32(%any) : (memref<*xf32>) -> ()
  return
}

func.func @main() {
  %data = memref.get_global @data : memref<3x2xf32>
  %order = memref.get_global @order : memref<2xindex>
  %out = memref.alloca() : memref<2xf32>
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%out : memref<2xf32>)
  linalg.reduce { arith.addf } ins(%data : memref<3x2xf32>) outs(%out : memref<2xf32>) dimensions = [0]
  call @show(%out) : (memref<2xf32>) -> ()

  // The loops are exchanged, and the indices must follow.
  linalg.generic {indexing_maps = [affine_map<(j, k) -> (k, j)>, affine_map<(j, k) -> (j)>],
                  iterator_types = ["parallel", "reduction"]}
      ins(%data : memref<3x2xf32>) outs(%out : memref<2xf32>) {
  ^bb0(%x: f32, %sum: f32):
    %k = linalg.index 1 : index
    %int = arith.index_cast %k : index to i32
    %float = arith.sitofp %int : i32 to f32
    %twice = arith.addf %sum, %sum : f32
    %next = arith.addf %twice, %float : f32
    linalg.yield %next : f32
  }
  call @show(%out) : (memref<2xf32>) -> ()

  // A buffer that only the body names, and a call of libm.
  linalg.map ins(%order : memref<2xindex>) outs(%out : memref<2xf32>) (%row: index, %old: f32) {
    %column = arith.constant 1 : index
    %x = memref.load %data[%row, %column] : memref<3x2xf32>
    %y = math.exp2 %x : f32
    linalg.yield %y : f32
  }
  call @show(%out) : (memref<2xf32>) -> ()

  // A subscript that is not linear.
  linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 2, 1)>, affine_map<(i) -> (i)>],
                  iterator_types = ["parallel"]}
      ins(%data : memref<3x2xf32>) outs(%out : memref<2xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  }
  call @show(%out) : (memref<2xf32>) -> ()
  return
}

// CHECK: [0,  7]
// CHECK: [4,  60]
// CHECK: [16,  4]
// CHECK: [1,  1]
