// A load, an update and a store copy nothing: copies of 40 MB would take minutes.
// RUN: %S/../../compiler/read/Inputs/bounded mlir-tjit %s --no-generate | FileCheck %s
// CHECK: {{^}}99999{{$}}
!cache = tensor<10000000xi32>
ml_program.global private mutable @cache : !cache

func.func private @append(%i: index) {
  %x = arith.index_cast %i : index to i32
  %old = ml_program.global_load @cache : !cache
  %new = tensor.insert %x into %old[%i] : !cache
  ml_program.global_store @cache = %new : !cache
  return
}

func.func @main() -> i32 {
  affine.for %i = 0 to 100000 {
    func.call @append(%i) : (index) -> ()
  }
  %last = arith.constant 99999 : index
  %cache = ml_program.global_load @cache : !cache
  %x = tensor.extract %cache[%last] : !cache
  return %x : i32
}
