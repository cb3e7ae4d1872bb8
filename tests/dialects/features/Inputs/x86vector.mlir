// The ops of AVX and AVX-512 that Ice Lake has, on values that nothing can fold.
memref.global @floats : memref<16xf32> = dense<[1.25, -2.5, 3.75, 4.0, 5.5, 6.5, -7.25, 8.0,
                                                9.5, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0, 16.5]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %memory = memref.get_global @floats : memref<16xf32>
  %a = vector.load %memory[%c0] : memref<16xf32>, vector<16xf32>
  %zero = arith.constant dense<0.0> : vector<16xf32>
  %two = arith.constant dense<2.0> : vector<16xf32>
  %negative = arith.cmpf olt, %a, %zero : vector<16xf32>
  %kept = x86vector.avx512.mask.compress %negative, %a : vector<16xf32>
  vector.print %kept : vector<16xf32>
  // CHECK: ( -2.5, -7.25, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 )
  %filled = x86vector.avx512.mask.compress %negative, %a, %two : vector<16xf32>, vector<16xf32>
  vector.print %filled : vector<16xf32>
  // CHECK-NEXT: ( -2.5, -7.25, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2 )

  %down = arith.constant 1 : i32
  %current = arith.constant 4 : i32
  %low = arith.constant 255 : i16
  %floor = x86vector.avx512.mask.rndscale %a, %down, %two, %low, %current : vector<16xf32>
  vector.print %floor : vector<16xf32>
  // CHECK-NEXT: ( 1, -3, 3, 4, 5, 6, -8, 8, 2, 2, 2, 2, 2, 2, 2, 2 )
  %scaled = x86vector.avx512.mask.scalef %a, %two, %zero, %low, %current : vector<16xf32>
  vector.print %scaled : vector<16xf32>
  // CHECK-NEXT: ( 5, -10, 15, 16, 22, 26, -29, 32, 0, 0, 0, 0, 0, 0, 0, 0 )

  %half = vector.load %memory[%c0] : memref<16xf32>, vector<8xf32>
  %ones = arith.constant dense<1.0> : vector<8xf32>
  %dots = x86vector.avx.intr.dot %half, %ones : vector<8xf32>
  vector.print %dots : vector<8xf32>
  // CHECK-NEXT: ( 6.5, 6.5, 6.5, 6.5, 12.75, 12.75, 12.75, 12.75 )

  // Assembly that gives a mask, and that takes one.
  %less = llvm.inline_asm "vcmpltps $2, $1, $0", "=k,v,v" %a, %two
      : (vector<16xf32>, vector<16xf32>) -> vector<16xi1>
  vector.print %less : vector<16xi1>
  // CHECK-NEXT: ( 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0 )
  %sum = llvm.inline_asm "vaddps $1, $1, $0 {$2} {z}", "=v,v,^Yk" %a, %less
      : (vector<16xf32>, vector<16xi1>) -> vector<16xf32>
  vector.print %sum : vector<16xf32>
  // CHECK-NEXT: ( 2.5, -5, 0, 0, 0, 0, -14.5, 0, 0, 0, 0, 0, 0, 0, 0, 0 )
  return
}
