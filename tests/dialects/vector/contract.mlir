// A contraction, small or large, needs no generator and rounds as stock MLIR's lowering does.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --mlir-print-op-generic | mlir-tjit --no-generate | FileCheck %s --match-full-lines
#matmul = {
  indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                   affine_map<(i, j, k) -> (i, j)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}
#dot = {
  indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
  iterator_types = ["reduction"]
}

func.func @main() {
  %a = arith.constant dense<[[0.1, 1.0e4, -0.7], [3.3, 0.01, 7.7]]> : vector<2x3xf32>
  %b = arith.constant dense<[[1.7, 0.3], [0.9, -1.1], [2.3, 5.9]]> : vector<3x2xf32>
  %c = arith.constant dense<[[-9000.0, 11000.0], [0.1, 0.2]]> : vector<2x2xf32>
  %d = vector.contract #matmul %a, %b, %c : vector<2x3xf32>, vector<3x2xf32> into vector<2x2xf32>
  %bits = vector.bitcast %d : vector<2x2xf32> to vector<2x2xi32>
  vector.print %bits : vector<2x2xi32>

  %x = arith.constant dense<[100, -100, 7, 1]> : vector<4xi8>
  %start = arith.constant 5 : i32
  %y = arith.extsi %x : vector<4xi8> to vector<4xi32>
  %mask = arith.constant dense<[false, true, true, false]> : vector<4xi1>
  %some = vector.mask %mask {
    vector.contract #dot %y, %y, %start : vector<4xi32>, vector<4xi32> into i32
  } : vector<4xi1> -> i32
  vector.print %some : i32

  %steps = vector.step : vector<600xindex>
  %flat = arith.index_cast %steps : vector<600xindex> to vector<600xi32>
  %long = vector.contract #dot %flat, %flat, %start : vector<600xi32>, vector<600xi32> into i32
  vector.print %long : i32
  %p = vector.shape_cast %flat : vector<600xi32> to vector<3x200xi32>
  %q = vector.shape_cast %flat : vector<600xi32> to vector<200x3xi32>
  %ones = arith.constant dense<1> : vector<3x3xi32>
  %large = vector.contract #matmul %p, %q, %ones : vector<3x200xi32>, vector<200x3xi32> into vector<3x3xi32>
  vector.print %large : vector<3x3xi32>
  return
}

// CHECK:      ( ( -1078435840, -1065144320 ), ( 1102802583, 1111125918 ) )
// CHECK-NEXT: 10054
// CHECK-NEXT: 71820105
// CHECK-NEXT: ( ( 7940101, 7960001, 7979901 ), ( 19880101, 19940001, 19999901 ), ( 31820101, 31920001, 32019901 ) )
