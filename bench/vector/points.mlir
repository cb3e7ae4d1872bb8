// Normalises points of three coordinates that lie side by side.
// calls: 50000
!points = memref<1536xf32>
!v = vector<8xf32>
!three = vector<24xf32>
func.func @kernel(%in: !points, %out: !points) {
  %c0 = arith.constant 0 : index
  %c24 = arith.constant 24 : index
  %c1536 = arith.constant 1536 : index
  scf.for %i = %c0 to %c1536 step %c24 {
    %all = vector.load %in[%i] : !points, !three
    %by_point = vector.shape_cast %all : !three to vector<8x3xf32>
    %by_axis = vector.transpose %by_point, [1, 0] : vector<8x3xf32> to vector<3x8xf32>
    %squares = arith.mulf %by_axis, %by_axis : vector<3x8xf32>
    %xx = vector.extract %squares[0] : !v from vector<3x8xf32>
    %yy = vector.extract %squares[1] : !v from vector<3x8xf32>
    %zz = vector.extract %squares[2] : !v from vector<3x8xf32>
    %flat = arith.addf %xx, %yy : !v
    %sum = arith.addf %flat, %zz : !v
    %scale = math.rsqrt %sum : !v
    %scales = vector.broadcast %scale : !v to vector<3x8xf32>
    %units = arith.mulf %by_axis, %scales : vector<3x8xf32>
    %back = vector.transpose %units, [1, 0] : vector<3x8xf32> to vector<8x3xf32>
    %result = vector.shape_cast %back : vector<8x3xf32> to !three
    vector.store %result, %out[%i] : !points, !three
  }
  return
}
