// Which ops call the C library, seen in an object's undefined symbols.
// The CPU is named, since an object that uses a feature calls the library to check for it.
// DEFINE: %{compile} = mlir-tjit --no-generate
// RUN: split-file %s %t
// RUN: %{compile} %t/none.mlir %if x86_64 %{--cpu=x86-64-v3%} %else %{--cpu=%baseline%} -o %t/none.o
// RUN: llvm-nm -u %t/none.o | count 0
// RUN: %{compile} %t/plain.mlir %if x86_64 %{--cpu=x86-64-v3%} %else %{--cpu=%baseline%} -o %t/plain.o
// RUN: llvm-nm -u %t/plain.o | FileCheck %s
// RUN: %{compile} %t/plain.mlir %if x86_64 %{--cpu=x86-64-v3%} %else %{--cpu=%baseline%} --fast-math -o %t/fast.o
// RUN: llvm-nm -u %t/fast.o | count 0
// CHECK: U expf
// CHECK: U tanh

//--- none.mlir
func.func @halves(%a: vector<16xf16>, %b: vector<16xbf16>, %n: vector<16xi32>) -> vector<16xbf16> {
  %sum = arith.addf %a, %a : vector<16xf16>
  %two = arith.constant dense<2.0> : vector<16xf16>
  %square = math.powf %sum, %two fastmath<afn> : vector<16xf16>
  %wide = arith.extf %square : vector<16xf16> to vector<16xf64>
  %narrow = arith.truncf %wide : vector<16xf64> to vector<16xbf16>
  %count = arith.sitofp %n : vector<16xi32> to vector<16xbf16>
  %is_less = arith.cmpf olt, %narrow, %b : vector<16xbf16>
  %chosen = arith.select %is_less, %count, %b : vector<16xi1>, vector<16xbf16>
  %r = math.erf %chosen fastmath<afn> : vector<16xbf16>
  return %r : vector<16xbf16>
}

llvm.func @intrinsics(%x: vector<4xf32>) -> vector<4xf32> {
  %e = llvm.intr.exp(%x) {fastmathFlags = #llvm.fastmath<afn>} : (vector<4xf32>) -> vector<4xf32>
  %r = llvm.intr.log(%e) {fastmathFlags = #llvm.fastmath<fast>} : (vector<4xf32>) -> vector<4xf32>
  llvm.return %r : vector<4xf32>
}

//--- plain.mlir
func.func @f(%x: vector<4xf32>, %y: vector<2xf64>) -> (vector<4xf32>, vector<2xf64>) {
  %a = math.exp %x fastmath<nnan, ninf, contract> : vector<4xf32>
  %b = math.tanh %y : vector<2xf64>
  return %a, %b : vector<4xf32>, vector<2xf64>
}
