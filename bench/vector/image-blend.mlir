// Blends two 8-bit images by a third, in 16 bits.
// calls: 100000
!image = memref<4096xi8>
!v = vector<32xi8>
!wide = vector<32xi16>
func.func @kernel(%a: !image, %b: !image, %alpha: !image, %out: !image) {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %c4096 = arith.constant 4096 : index
  %full = arith.constant dense<255> : !wide
  %half = arith.constant dense<128> : !wide
  %eight = arith.constant dense<8> : !wide
  scf.for %i = %c0 to %c4096 step %c32 {
    %x8 = vector.load %a[%i] : !image, !v
    %y8 = vector.load %b[%i] : !image, !v
    %share8 = vector.load %alpha[%i] : !image, !v
    %x = arith.extui %x8 : !v to !wide
    %y = arith.extui %y8 : !v to !wide
    %share = arith.extui %share8 : !v to !wide
    %rest = arith.subi %full, %share : !wide
    %from_x = arith.muli %x, %share : !wide
    %from_y = arith.muli %y, %rest : !wide
    %sum = arith.addi %from_x, %from_y : !wide
    %rounded = arith.addi %sum, %half : !wide
    %scaled = arith.shrui %rounded, %eight : !wide
    %pixel = arith.trunci %scaled : !wide to !v
    vector.store %pixel, %out[%i] : !image, !v
  }
  return
}
