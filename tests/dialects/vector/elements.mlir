// Vectors of unusual elements, and long ones, pass through calls, memory and scalar lowerings.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
func.func @quad(%a: vector<3xf128>, %b: vector<2x3xbf16>) -> (vector<3xf64>, vector<2x3xbf16>) {
  %cell = memref.alloca() : memref<vector<3xf128>>
  memref.store %a, %cell[] : memref<vector<3xf128>>
  %loaded = memref.load %cell[] : memref<vector<3xf128>>
  %square = arith.mulf %loaded, %a : vector<3xf128>
  %narrow = arith.truncf %square : vector<3xf128> to vector<3xf64>
  %twice = arith.addf %b, %b : vector<2x3xbf16>
  return %narrow, %twice : vector<3xf64>, vector<2x3xbf16>
}

func.func @long(%a: vector<70xi32>, %by: i32) -> (vector<70xi32>, vector<70xi1>) {
  %divisors = vector.broadcast %by : i32 to vector<70xi32>
  %q = arith.floordivsi %a, %divisors : vector<70xi32>
  %sum, %carry = arith.addui_extended %q, %a : vector<70xi32>, vector<70xi1>
  return %sum, %carry : vector<70xi32>, vector<70xi1>
}

func.func @pointers(%offsets: vector<3xi32>) {
  %one = arith.constant 1 : i32
  %memory = llvm.alloca %one x vector<4xi16> : (i32) -> !llvm.ptr
  %values = arith.constant dense<[10, 20, 30, 40]> : vector<4xi16>
  llvm.store %values, %memory : vector<4xi16>, !llvm.ptr
  %addresses = llvm.getelementptr %memory[%offsets] : (!llvm.ptr, vector<3xi32>) -> vector<3x!llvm.ptr>, i16
  %all = arith.constant dense<true> : vector<3xi1>
  %gathered = llvm.intr.masked.gather %addresses, %all {alignment = 2 : i32} : (vector<3x!llvm.ptr>, vector<3xi1>) -> vector<3xi16>
  vector.print %gathered : vector<3xi16>
  return
}

func.func @main() {
  %a = arith.constant dense<[1.5, -0.25, 1000.0]> : vector<3xf128>
  %b = arith.constant dense<[[1.0, 2.5, -3.0], [0.5, 100.0, 7.0]]> : vector<2x3xbf16>
  %c, %d = call @quad(%a, %b) : (vector<3xf128>, vector<2x3xbf16>) -> (vector<3xf64>, vector<2x3xbf16>)
  vector.print %c : vector<3xf64>
  vector.print %d : vector<2x3xbf16>
  %steps = vector.step : vector<70xindex>
  %ints = arith.index_cast %steps : vector<70xindex> to vector<70xi32>
  %by = arith.constant -9 : i32
  %sum, %carry = call @long(%ints, %by) : (vector<70xi32>, i32) -> (vector<70xi32>, vector<70xi1>)
  %total = vector.reduction <add>, %sum : vector<70xi32> into i32
  vector.print %total : i32
  %bits = vector.bitcast %carry : vector<70xi1> to vector<2xi35>
  vector.print %bits : vector<2xi35>
  %offsets = arith.constant dense<[3, 0, 2]> : vector<3xi32>
  call @pointers(%offsets) : (vector<3xi32>) -> ()
  return
}

// CHECK:      ( 2.25, 0.0625, 1e+06 )
// CHECK-NEXT: ( ( 2, 5, -6 ), ( 1, 200, 14 ) )
// CHECK-NEXT: 2115
// CHECK-NEXT: ( -2, -1 )
// CHECK-NEXT: ( 40, 10, 30 )
