// A host lends its arguments and owns the results. An object with tensors needs only the C library.
// RUN: mlir-tjit %s --no-generate -o %t.o --header=
// RUN: %cc %S/Inputs/host.c %t.o -lm -o %t.exe && %run %t.exe | FileCheck %s
!matrix = tensor<?x?xi32>

func.func private @spoil(!matrix) -> !matrix attributes {llvm.emit_c_interface}
func.func private @look(!matrix {bufferization.access = "read"}) attributes {llvm.emit_c_interface}

// CHECK:      strided: 9 4 2 5 3 6
// CHECK-NEXT: dense: 9 2 3 4 5 6
// CHECK-NEXT: argument: 1 2 3 4 5 6
func.func @marked(%t: !matrix) -> !matrix attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %new = tensor.insert %nine into %t[%c0, %c0] : !matrix
  return %new : !matrix
}

// CHECK-NEXT: results that share memory: 0
func.func @repeated(%t: !matrix) -> (!matrix, !matrix, !matrix) attributes {llvm.emit_c_interface} {
  %new = call @marked(%t) : (!matrix) -> !matrix
  return %t, %new, %new : !matrix, !matrix, !matrix
}

// CHECK-NEXT: spoilt: 0 2 3 4 5 6
// CHECK-NEXT: looked at the argument itself: 1
// CHECK-NEXT: argument: 1 2 3 4 5 6
func.func @through_host(%t: !matrix) -> !matrix attributes {llvm.emit_c_interface} {
  %new = call @spoil(%t) : (!matrix) -> !matrix
  call @look(%t) : (!matrix) -> ()
  return %new : !matrix
}

// CHECK-NEXT: returned the argument itself: 1
// CHECK-NEXT: argument: 9 2 3 4 5 6
func.func @writable(%t: !matrix {bufferization.writable = true}) -> !matrix attributes {llvm.emit_c_interface} {
  %new = call @marked(%t) : (!matrix) -> !matrix
  return %new : !matrix
}
