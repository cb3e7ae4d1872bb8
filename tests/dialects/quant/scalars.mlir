// Quantized values saturate, and pass through calls and tensors as their storage.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --emit-bytecode | mlir-tjit - --no-generate | FileCheck %s --match-full-lines
!signed = !quant.uniform<i8<-100:100>:f32, 0.5:10>
!unsigned = !quant.uniform<u8:f32, 0.25:128>

// Another spelling is the same type.
func.func @stored(%q: !quant.uniform<i8<-100:100> : f32, 5.0e-01 : 10>) -> i8 {
  %i = quant.scast %q : !signed to i8
  return %i : i8
}

func.func @show(%x: f32) {
  %q = quant.qcast %x : f32 to !signed
  %i = call @stored(%q) : (!signed) -> i8
  vector.print %i : i8
  %u = quant.qcast %x : f32 to !unsigned
  %held = tensor.from_elements %u : tensor<!unsigned>
  %back = tensor.extract %held[] : tensor<!unsigned>
  %y = quant.dcast %back : !unsigned to f32
  vector.print %y : f32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %inputs = arith.constant dense<[2.4, -20.0, 1.0e20, 0xFF800000]> : tensor<4xf32>
  scf.for %i = %c0 to %c4 step %c1 {
    %x = tensor.extract %inputs[%i] : tensor<4xf32>
    func.call @show(%x) : (f32) -> ()
  }
  // CHECK:      14
  // CHECK-NEXT: 2.25
  // CHECK-NEXT: -30
  // CHECK-NEXT: -20
  // CHECK-NEXT: 100
  // CHECK-NEXT: 31.75
  // CHECK-NEXT: -100
  // CHECK-NEXT: -32

  // The tensor dialect moves them too.
  %bits = arith.constant dense<-56> : tensor<40xi8>
  %splat = quant.scast %bits : tensor<40xi8> to tensor<40x!unsigned>
  %some = quant.qcast %inputs : tensor<4xf32> to tensor<4x!unsigned>
  %mixed = tensor.insert_slice %some into %splat[1] [4] [9] : tensor<4x!unsigned> into tensor<40x!unsigned>
  %reals = quant.dcast %mixed : tensor<40x!unsigned> to tensor<40xf32>
  %pad = arith.constant 0.0 : f32
  %row = vector.transfer_read %reals[%c0], %pad : tensor<40xf32>, vector<3xf32>
  vector.print %row : vector<3xf32>
  // CHECK-NEXT: ( 18, 2.25, 18 )
  return
}
