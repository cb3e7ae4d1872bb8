// Escape times, with a mask for the points that go on and a test for whether any does.
// calls: 1500
!row = memref<1024xf32>
!v = vector<8xf32>
!counts = vector<8xi32>
!mask = vector<8xi1>
func.func @kernel(%re: !row, %im: !row, %out: memref<1024xi32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c1024 = arith.constant 1024 : index
  %four = arith.constant dense<4.0> : !v
  %none = arith.constant dense<0> : !counts
  %most = arith.constant dense<40> : !counts
  scf.for %i = %c0 to %c1024 step %c8 {
    %a = vector.load %re[%i] : !row, !v
    %b = vector.load %im[%i] : !row, !v
    %end:3 = scf.while (%x = %a, %y = %b, %n = %none) : (!v, !v, !counts) -> (!v, !v, !counts) {
      %xx = arith.mulf %x, %x : !v
      %size = vector.fma %y, %y, %xx : !v
      %is_near = arith.cmpf olt, %size, %four : !v
      %has_time = arith.cmpi slt, %n, %most : !counts
      %goes_on = arith.andi %is_near, %has_time : !mask
      %any = vector.reduction <or>, %goes_on : !mask into i1
      %step = arith.extui %goes_on : !mask to !counts
      %next = arith.addi %n, %step : !counts
      scf.condition(%any) %x, %y, %next : !v, !v, !counts
    } do {
    ^bb0(%x: !v, %y: !v, %n: !counts):
      %xx = vector.fma %x, %x, %a : !v
      %yy = arith.mulf %y, %y : !v
      %twice = arith.addf %x, %x : !v
      %new_x = arith.subf %xx, %yy : !v
      %new_y = vector.fma %twice, %y, %b : !v
      scf.yield %new_x, %new_y, %n : !v, !v, !counts
    }
    vector.store %end#2, %out[%i] : memref<1024xi32>, !counts
  }
  return
}
