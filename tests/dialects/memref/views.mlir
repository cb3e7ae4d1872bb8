// Reshapes, views, unranked casts and strided copies give stock MLIR's descriptors.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --mlir-print-op-generic | mlir-tjit --no-generate | FileCheck %s --match-full-lines
func.func private @printMemrefI32(memref<*xi32>) attributes {llvm.emit_c_interface}
memref.global @numbers : memref<2x6xi32> = dense<[[0, 1, 2, 3, 4, 5], [6, 7, 8, 9, 10, 11]]>
memref.global @shape : memref<2xindex> = dense<[3, 4]>

func.func @erase(%m: memref<?x?xi32>) -> memref<*xi32> {
  %any = memref.cast %m : memref<?x?xi32> to memref<*xi32>
  return %any : memref<*xi32>
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %numbers = memref.get_global @numbers : memref<2x6xi32>
  %shape = memref.get_global @shape : memref<2xindex>
  %grid = memref.reshape %numbers(%shape) : (memref<2x6xi32>, memref<2xindex>) -> memref<?x?xi32>
  %any = call @erase(%grid) : (memref<?x?xi32>) -> memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  %rank = memref.rank %any : memref<*xi32>
  %columns = memref.dim %any, %c1 : memref<*xi32>
  vector.print %rank : index
  vector.print %columns : index

  %unknown = memref.cast %shape : memref<2xindex> to memref<?xindex>
  %again = memref.reshape %any(%unknown) : (memref<*xi32>, memref<?xindex>) -> memref<*xi32>
  call @printMemrefI32(%again) : (memref<*xi32>) -> ()

  %split = memref.expand_shape %grid [[0], [1, 2]] output_shape [%c2, %c2, 2]
      : memref<?x?xi32> into memref<?x?x2xi32>
  %column = memref.subview %split[1, 0, 1] [1, %c2, 1] [1, 1, 1]
      : memref<?x?x2xi32> to memref<?x1xi32, strided<[2, 1], offset: ?>>
  %flat = memref.collapse_shape %column [[0, 1]]
      : memref<?x1xi32, strided<[2, 1], offset: ?>> into memref<?xi32, strided<[2], offset: ?>>
  %shown = memref.cast %flat : memref<?xi32, strided<[2], offset: ?>> to memref<*xi32>
  call @printMemrefI32(%shown) : (memref<*xi32>) -> ()

  %bytes = memref.alloca() : memref<64xi8>
  %words = memref.view %bytes[%c4][%c2] : memref<64xi8> to memref<6x?xi32>
  %turned = memref.transpose %numbers (i, j) -> (j, i)
      : memref<2x6xi32> to memref<6x2xi32, affine_map<(i, j) -> (i + j * 6)>>
  memref.copy %turned, %words : memref<6x2xi32, affine_map<(i, j) -> (i + j * 6)>> to memref<6x?xi32>
  %copied = memref.cast %words : memref<6x?xi32> to memref<*xi32>
  call @printMemrefI32(%copied) : (memref<*xi32>) -> ()

  %target = memref.alloca() : memref<3x4xi32>
  %erased = memref.cast %target : memref<3x4xi32> to memref<*xi32>
  memref.copy %any, %erased : memref<*xi32> to memref<*xi32>
  %known = memref.cast %erased : memref<*xi32> to memref<3x?xi32>
  %element = memref.load %known[%c2, %c1] : memref<3x?xi32>
  vector.print %element : i32
  return
}

// CHECK:      Unranked Memref base@ = {{.*}} rank = 2 offset = 0 sizes = [3, 4] strides = [4, 1] data =
// CHECK-NEXT: {{\[}}[0,   1,   2,   3],
// CHECK-NEXT:  [4,   5,   6,   7],
// CHECK-NEXT:  [8,   9,   10,   11]]
// CHECK-NEXT: 2
// CHECK-NEXT: 4
// CHECK-NEXT: Unranked Memref base@ = {{.*}} rank = 2 offset = 0 sizes = [3, 4] strides = [4, 1] data =
// CHECK-NEXT: {{\[}}[0,   1,   2,   3],
// CHECK-NEXT:  [4,   5,   6,   7],
// CHECK-NEXT:  [8,   9,   10,   11]]
// CHECK-NEXT: Unranked Memref base@ = {{.*}} rank = 1 offset = 5 sizes = [2] strides = [2] data =
// CHECK-NEXT: [5,  7]
// CHECK-NEXT: Unranked Memref base@ = {{.*}} rank = 2 offset = 0 sizes = [6, 2] strides = [2, 1] data =
// CHECK-NEXT: {{\[}}[0,   6],
// CHECK-NEXT:  [1,   7],
// CHECK-NEXT:  [2,   8],
// CHECK-NEXT:  [3,   9],
// CHECK-NEXT:  [4,   10],
// CHECK-NEXT:  [5,   11]]
// CHECK-NEXT: 9
