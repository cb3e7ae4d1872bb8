// Wide vectors get the CPU's own instructions, and no SSE instruction meets their upper halves.
// REQUIRES: x86_64, O1
// DEFINE: %{code} = mlir-tjit %s --compile-only --dump=asm
// DEFINE: %{check} = FileCheck %s --implicit-check-not='{{ (mov|add|mul|xor)[aus]?[ps][sd] }}'
// RUN: %{code} --cpu=x86-64-v3 | %{check} --check-prefixes=CHECK,V3 -DR=ymm -DALIGN=e0
// RUN: %{code} --cpu=x86-64-v4 | %{check} --check-prefixes=CHECK,V4 -DR=zmm -DALIGN=c0
!floats = vector<16xf32>
!mask = vector<16xi1>
func.func private @outside()

// Whichever operand dies is overwritten, with no copy.
// CHECK-LABEL: {{^}}fused
// CHECK-NOT: vmovaps
// CHECK: vfmadd231ps [[R]]
// CHECK-NOT: vmovaps
// CHECK: vfmadd{{213|132}}ps [[R]]
func.func @fused(%a: !floats, %b: !floats, %c: !floats, %out: memref<32xf32>) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %sum = vector.fma %a, %b, %c : !floats
  %product = vector.fma %a, %b, %sum : !floats
  vector.store %sum, %out[%c0] : memref<32xf32>, !floats
  vector.store %product, %out[%c16] : memref<32xf32>, !floats
  return
}

// CHECK-LABEL: {{^}}broadcast
// CHECK: vbroadcastss [[R]]{{[0-9]+}}, dword ptr
// CHECK-NOT: vzeroupper
// CHECK: ret
func.func @broadcast(%from: memref<f32>) -> vector<8xf32> {
  %x = memref.load %from[] : memref<f32>
  %v = vector.broadcast %x : f32 to !floats
  %sum = arith.addf %v, %v : !floats
  %high = vector.extract_strided_slice %sum {offsets = [8], sizes = [8], strides = [1]} : !floats to vector<8xf32>
  return %high : vector<8xf32>
}

// CHECK-LABEL: {{^}}masked
// V3: vpcmpgtd ymm
// V3: v{{p?}}maskmov{{d|ps}} ymm
// V4: vpcmp{{[a-z]*}}d k
// V4: vmov{{dqu32|ups}} zmm{{[0-9]+}} {k
// V4: v{{p?}}gatherd{{d|ps}} zmm
// V4: v{{p?}}compress{{d|ps}}
// CHECK: vzeroupper
// CHECK: ret
func.func @masked(%data: memref<?xf32>, %indices: memref<16xi32>) {
  %c0 = arith.constant 0 : index
  %zeros = arith.constant dense<0> : vector<16xi32>
  %idle = arith.constant dense<0.0> : !floats
  %at = vector.load %indices[%c0] : memref<16xi32>, vector<16xi32>
  %mask = arith.cmpi sgt, %at, %zeros : vector<16xi32>
  %loaded = vector.maskedload %data[%c0], %mask, %idle : memref<?xf32>, !mask, !floats into !floats
  %gathered = vector.gather %data[%c0][%at], %mask, %loaded : memref<?xf32>, vector<16xi32>, !mask, !floats into !floats
  vector.compressstore %data[%c0], %mask, %gathered : memref<?xf32>, !mask, !floats
  return
}

// CHECK-LABEL: {{^}}spilled
// CHECK: and rsp, 0x{{f+}}[[ALIGN]]
// CHECK: vmov{{[au]}}ps [[R]]word ptr [rsp{{( \+ 0x[0-9a-f]*[02468ace]0)?}}], [[R]]
// CHECK: vzeroupper
// CHECK: call
func.func @spilled(%a: !floats, %x: f32, %out: memref<16xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = arith.mulf %x, %x : f32
  func.call @outside() : () -> ()
  vector.store %a, %out[%c0] : memref<16xf32>, !floats
  memref.store %y, %out[%c1] : memref<16xf32>
  return
}
