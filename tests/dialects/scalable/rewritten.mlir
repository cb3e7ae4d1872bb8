// Vectors of several rows, memrefs of vectors, gathers and strided transfers, which MLIR lowers first.
// REQUIRES: qemu
// RUN: compare-scalable %s --lower-vector-multi-reduction=lowering-strategy=inner-reduction
func.func @pick(%first: i1, %a: vector<2x[4]xf32>, %b: vector<2x[4]xf32>) -> (vector<2x[4]xf32>, i1) {
  %r = arith.select %first, %a, %b : vector<2x[4]xf32>
  return %r, %first : vector<2x[4]xf32>, i1
}

func.func @sum_rows(%rows: vector<2x[4]xf32>, %start: vector<2xf32>) -> vector<2xf32> {
  %sums = vector.multi_reduction <add>, %rows, %start [1] : vector<2x[4]xf32> to vector<2xf32>
  return %sums : vector<2xf32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %n = arith.constant 20 : index
  %grid = memref.alloc(%n, %n) : memref<?x?xf32>
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) {
    %number = affine.apply affine_map<(i, j) -> (i * 100 + j)>(%i, %j)
    %whole = arith.index_cast %number : index to i32
    %x = arith.sitofp %whole : i32 to f32
    memref.store %x, %grid[%i, %j] : memref<?x?xf32>
  }
  %pad = arith.constant -1.0 : f32
  %mask = vector.create_mask %c3, %c3 : vector<2x[4]xi1>
  %rows = vector.transfer_read %grid[%c1, %c3], %pad, %mask : memref<?x?xf32>, vector<2x[4]xf32>
  %column = vector.transfer_read %grid[%c3, %c1], %pad {permutation_map = affine_map<(i, j) -> (i)>} : memref<?x?xf32>, vector<[4]xf32>
  %short = arith.constant dense<[2.0, 3.0]> : vector<2xf32>
  %product = vector.outerproduct %short, %column, %rows : vector<2xf32>, vector<[4]xf32>
  %sums = call @sum_rows(%rows, %short) : (vector<2x[4]xf32>, vector<2xf32>) -> vector<2xf32>
  vector.print %sums : vector<2xf32>
  %yes = arith.constant true
  %chosen, %unused = call @pick(%yes, %product, %rows) : (i1, vector<2x[4]xf32>, vector<2x[4]xf32>) -> (vector<2x[4]xf32>, i1)
  %cells = memref.alloca() : memref<3xvector<2x[4]xf32>>
  memref.store %rows, %cells[%c0] : memref<3xvector<2x[4]xf32>>
  memref.store %chosen, %cells[%c1] : memref<3xvector<2x[4]xf32>>
  scf.for %i = %c0 to %c3 step %c1 {
    %k = arith.andi %i, %c1 : index
    %cell = memref.load %cells[%k] : memref<3xvector<2x[4]xf32>>
    %row = vector.extract %cell[1] : vector<[4]xf32> from vector<2x[4]xf32>
    vector.print %row : vector<[4]xf32>
  }
  %steps = llvm.intr.stepvector : vector<[4]xi32>
  %squares = arith.muli %steps, %steps : vector<[4]xi32>
  %three = vector.extract %mask[0] : vector<[4]xi1> from vector<2x[4]xi1>
  %gathered = vector.gather %grid[%c1, %c0][%squares], %three, %column : memref<?x?xf32>, vector<[4]xi32>, vector<[4]xi1>, vector<[4]xf32> into vector<[4]xf32>
  vector.print %gathered : vector<[4]xf32>
  %bytes = llvm.intr.stepvector : vector<[16]xi8>
  %dots = arm_sve.smmla %squares, %bytes, %bytes : vector<[16]xi8> to vector<[4]xi32>
  vector.print %dots : vector<[4]xi32>
  return
}
