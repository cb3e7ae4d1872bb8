// A host passes a quantized tensor as its storage.
// RUN: mlir-tjit %s --no-generate -e requantize --input=4xui8=1,3,7,200 | FileCheck %s
// CHECK: 4xi8=[-4, 0, 8, 127]
!before = tensor<?x!quant.uniform<u8:f32, 0.5:3>>
!after = tensor<?x!quant.uniform<i8:f32, 0.25>>

func.func @requantize(%q: !before) -> !after {
  %x = quant.dcast %q : !before to tensor<?xf32>
  %r = quant.qcast %x : tensor<?xf32> to !after
  return %r : !after
}
