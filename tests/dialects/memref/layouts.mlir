// Layouts that are not strided, and allocations with any layout.
// RUN: mlir-tjit %s --no-generate --check -- 5 3 | FileCheck %s
// RUN: mlir-opt %s --mlir-print-op-generic | mlir-tjit --no-generate -- 5 3 | FileCheck %s
// RUN: mlir-opt %s --emit-bytecode | mlir-tjit --no-generate -- 5 3 | FileCheck %s
#tiles = affine_map<(i, j) -> (i floordiv 2, j floordiv 2, i mod 2, j mod 2)>
#any_tiles = affine_map<(i, j)[n] -> (j floordiv n, i, j mod n)>
#columns = affine_map<(i, j) -> (j, i)>
#skewed = affine_map<(i, j) -> (i - j, j ceildiv 1 * -3)>
#ring = affine_map<(i) -> (i mod 3)>
#padded = affine_map<(i, j)[a, b] -> (i * (a + b) + j + b)>

// Element (i, j) is 10i + j.
func.func private @count(%m: memref<?x?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c0 : memref<?x?xindex>
  %columns = memref.dim %m, %c1 : memref<?x?xindex>
  affine.parallel (%i, %j) = (0, 0) to (symbol(%rows), symbol(%columns)) {
    %x = affine.apply affine_map<(i, j) -> (10 * i + j)>(%i, %j)
    affine.store %x, %m[%i, %j] : memref<?x?xindex>
  }
  return
}

// Prints the word at a position in the storage.
func.func private @peek(%address: index, %position: index) {
  %at = affine.apply affine_map<(a, p) -> (a + 8 * p)>(%address, %position)
  %bits = arith.index_cast %at : index to i64
  %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
  %x = llvm.load %pointer : !llvm.ptr -> i64
  vector.print %x : i64
  return
}

func.func private @retile(%from: memref<?x?xindex, #tiles>, %n: index) -> memref<?x?xindex, #any_tiles> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %from, %c0 : memref<?x?xindex, #tiles>
  %columns = memref.dim %from, %c1 : memref<?x?xindex, #tiles>
  %to = memref.alloc(%rows, %columns)[%n] : memref<?x?xindex, #any_tiles>
  memref.copy %from, %to : memref<?x?xindex, #tiles> to memref<?x?xindex, #any_tiles>
  return %to : memref<?x?xindex, #any_tiles>
}

func.func @main(%five: index, %three: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c12 = arith.constant 12 : index
  %plain = memref.alloc(%five, %five) : memref<?x?xindex>
  call @count(%plain) : (memref<?x?xindex>) -> ()

  // Three tiles across, of four elements each.
  %tiled = memref.alloc() : memref<5x5xindex, #tiles>
  memref.copy %plain, %tiled : memref<?x?xindex> to memref<5x5xindex, #tiles>
  %storage = memref.extract_aligned_pointer_as_index %tiled : memref<5x5xindex, #tiles> -> index
  // CHECK: {{^}}10{{$}}
  call @peek(%storage, %c2) : (index, index) -> ()
  // CHECK-NEXT: {{^}}20{{$}}
  call @peek(%storage, %c12) : (index, index) -> ()

  // A symbol travels with its memref.
  %loose = memref.cast %tiled : memref<5x5xindex, #tiles> to memref<?x?xindex, #tiles>
  %other = call @retile(%loose, %three) : (memref<?x?xindex, #tiles>, index) -> memref<?x?xindex, #any_tiles>
  %a = affine.load %other[4, 3] : memref<?x?xindex, #any_tiles>
  // CHECK-NEXT: {{^}}43{{$}}
  vector.print %a : index
  %more = memref.extract_aligned_pointer_as_index %other : memref<?x?xindex, #any_tiles> -> index
  // CHECK-NEXT: {{^}}11{{$}}
  call @peek(%more, %c4) : (index, index) -> ()

  // Results may be negative.
  %skewed = memref.alloca() : memref<5x5xindex, #skewed>
  %columns = memref.alloca(%five) : memref<?x5xindex, #columns, 1>
  memref.copy %other, %skewed : memref<?x?xindex, #any_tiles> to memref<5x5xindex, #skewed>
  memref.copy %skewed, %columns : memref<5x5xindex, #skewed> to memref<?x5xindex, #columns, 1>
  %b = memref.load %columns[%c1, %c4] : memref<?x5xindex, #columns, 1>
  // CHECK-NEXT: {{^}}14{{$}}
  vector.print %b : index

  // Elements may share their storage.
  %ring = memref.alloca() : memref<8xindex, #ring>
  memref.store %c12, %ring[%c4] : memref<8xindex, #ring>
  %c = memref.load %ring[%c1] : memref<8xindex, #ring>
  // CHECK-NEXT: {{^}}12{{$}}
  vector.print %c : index

  // A strided layout has a symbol for each `?`, the offset's first.
  %strided = memref.alloc(%five)[%three, %c12] : memref<?x5xindex, strided<[?, -2], offset: ?>>
  memref.copy %plain, %strided : memref<?x?xindex> to memref<?x5xindex, strided<[?, -2], offset: ?>>
  %spread = memref.extract_aligned_pointer_as_index %strided
      : memref<?x5xindex, strided<[?, -2], offset: ?>> -> index
  %c11 = arith.constant 11 : index
  // CHECK-NEXT: {{^}}12{{$}}
  call @peek(%spread, %c11) : (index, index) -> ()

  %padded = memref.alloc()[%five, %c2] : memref<5x5xindex, #padded>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %padded
      : memref<5x5xindex, #padded> -> memref<index>, index, index, index, index, index
  // CHECK-NEXT: {{^}}2{{$}}
  vector.print %offset : index
  // CHECK-NEXT: {{^}}7{{$}}
  vector.print %strides#0 : index
  memref.copy %plain, %padded : memref<?x?xindex> to memref<5x5xindex, #padded>

  memref.dealloc %padded : memref<5x5xindex, #padded>
  memref.dealloc %strided : memref<?x5xindex, strided<[?, -2], offset: ?>>
  memref.dealloc %other : memref<?x?xindex, #any_tiles>
  memref.dealloc %tiled : memref<5x5xindex, #tiles>
  memref.dealloc %plain : memref<?x?xindex>
  return
}
