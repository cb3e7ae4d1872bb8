// Products of bytes, summed in words.
// calls: 200000
!row = memref<4096xi8>
!v = vector<32xi8>
!wide = vector<32xi32>
func.func @kernel(%a: !row, %b: !row, %out: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %c4096 = arith.constant 4096 : index
  %zero = arith.constant 0 : i32
  %total = scf.for %i = %c0 to %c4096 step %c32 iter_args(%sum = %zero) -> i32 {
    %x8 = vector.load %a[%i] : !row, !v
    %y8 = vector.load %b[%i] : !row, !v
    %x = arith.extsi %x8 : !v to !wide
    %y = arith.extsi %y8 : !v to !wide
    %products = arith.muli %x, %y : !wide
    %next = vector.reduction <add>, %products, %sum : !wide into i32
    scf.yield %next : i32
  }
  memref.store %total, %out[%c0] : memref<1xi32>
  return
}
