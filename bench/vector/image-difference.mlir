// For each row of two 8-bit images, the sum of absolute differences.
// calls: 300000
!image = memref<128x32xi8>
!v = vector<32xi8>
!wide = vector<32xi32>
func.func @kernel(%a: !image, %b: !image, %out: memref<128xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c128 = arith.constant 128 : index
  scf.for %i = %c0 to %c128 step %c1 {
    %x8 = vector.load %a[%i, %c0] : !image, !v
    %y8 = vector.load %b[%i, %c0] : !image, !v
    %x = arith.extui %x8 : !v to !wide
    %y = arith.extui %y8 : !v to !wide
    %gap = arith.subi %x, %y : !wide
    %distance = math.absi %gap : !wide
    %sum = vector.reduction <add>, %distance : !wide into i32
    memref.store %sum, %out[%i] : memref<128xi32>
  }
  return
}
