// The ops that need more than x86-64-v4 or x86-64-v3.
func.func @intersect(%a: vector<16xi32>, %b: vector<16xi32>) -> (vector<16xi1>, vector<16xi1>) {
  %k, %l = x86vector.avx512.vp2intersect %a, %b : vector<16xi32>
  return %k, %l : vector<16xi1>, vector<16xi1>
}

func.func @bf16(%s: vector<16xf32>, %a: vector<32xbf16>) -> vector<16xbf16> {
  %d = x86vector.avx512.dot %s, %a, %a : vector<32xbf16> -> vector<16xf32>
  %r = x86vector.avx512.cvt.packed.f32_to_bf16 %d : vector<16xf32> -> vector<16xbf16>
  return %r : vector<16xbf16>
}

func.func @bytes(%s: vector<8xi32>, %a: vector<32xi8>) -> vector<8xi32> {
  %r = x86vector.avx.dot.i8 %s, %a, %a : vector<32xi8> -> vector<8xi32>
  return %r : vector<8xi32>
}

func.func @convert(%one: memref<1xbf16>, %m: memref<16xf16>) -> vector<8xf32> {
  %a = x86vector.avx.bcst_to_f32.packed %one : memref<1xbf16> -> vector<8xf32>
  %b = x86vector.avx.cvt.packed.even.indexed_to_f32 %m : memref<16xf16> -> vector<8xf32>
  %c = x86vector.avx.cvt.packed.odd.indexed_to_f32 %m : memref<16xf16> -> vector<8xf32>
  %r = math.fma %a, %b, %c : vector<8xf32>
  %root = x86vector.avx.rsqrt %r : vector<8xf32>
  return %root : vector<8xf32>
}
