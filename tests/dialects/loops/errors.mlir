// Each ill-formed scf and affine op gets its own message.
// RUN: rm -rf %t && split-file %s %t
// RUN: ls %t/* | xargs -I{} sh -c 'not mlir-tjit --no-generate --compile-only {} 2>&1 | FileCheck {}'

//--- float-bounds
// CHECK: :3:3: error: 'scf.for' needs bounds and a step of one integer type
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  scf.for %j = %x to %x step %x : f32 { }
  return
}

//--- few-operands
// CHECK: :3:3: error: 'scf.for' needs at least 3 operands, but has 1
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  "scf.for"(%i) ({ }) : (index) -> ()
  return
}

//--- initial-values
// CHECK: :3:10: error: 'scf.for' has 1 initial values but 2 results
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r:2 = scf.for %j = %i to %i step %i iter_args(%a = %x) -> (f32, f32) { }
  return
}

//--- yield-type
// CHECK: :3:8: error: 'scf.for' needs f32 as number 0 of its yielded values, not index
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = scf.for %j = %i to %i step %i iter_args(%a = %x) -> f32 { scf.yield %i : index }
  return
}

//--- missing-else
// CHECK: :3:8: error: 'scf.if' has results, so it needs an `else` region
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = scf.if %c -> f32 { scf.yield %x : f32 }
  return
}

//--- switch-regions
// CHECK: :3:3: error: 'scf.index_switch' has 1 cases, so it needs 2 regions
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  "scf.index_switch"(%i) <{cases = array<i64: 1>}> ({ }) : (index) -> ()
  return
}

//--- parallel-bounds
// CHECK: :3:3: error: 'scf.parallel' needs a lower bound, an upper bound and a step for each dimension
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  scf.parallel (%j) = (%i) to (%i, %i) step (%i) { }
  return
}

//--- stray-reduce
// CHECK: :3:15: error: 'scf.reduce' must end the body of an scf.parallel
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  scf.if %c { scf.reduce }
  return
}

//--- reduce-operands
// CHECK: :3:70: error: 'scf.reduce' needs an operand for each of the loop's 1 results
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = scf.parallel (%j) = (%i) to (%i) step (%i) init (%x) -> f32 { scf.reduce }
  return
}

//--- missing-reduction
// CHECK: :3:8: error: 'affine.parallel' needs a reduction for each result
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = affine.parallel (%j) = (0) to (4) -> f32 { affine.yield %x : f32 }
  return
}

//--- wrong-reduction
// CHECK: :3:8: error: 'affine.parallel' cannot combine values of type f32 in this way
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = affine.parallel (%j) = (0) to (4) reduce ("addi") -> f32 { affine.yield %x : f32 }
  return
}

//--- unknown-dimension
// CHECK: :3:41: error: expected a number, or a dimension or symbol that the map declares, found 'd1'
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = affine.apply affine_map<(d0) -> (d1)>(%i)
  return
}

//--- unnamed-dimension
// CHECK: :3:33: error: expected the name of a dimension or symbol, found '1'
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = affine.apply affine_map<(1) -> (1)>(%i)
  return
}

//--- map-operands
// CHECK: :3:8: error: 'affine.apply' gives 1 operands to a map or set that takes 2
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = affine.apply affine_map<(d0, d1) -> (d1)>(%i)
  return
}

//--- map-results
// CHECK: :3:8: error: 'affine.apply' needs a map with one result, not 2
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = affine.apply affine_map<(d0) -> (d0, d0)>(%i)
  return
}

//--- not-an-index
// CHECK: :3:8: error: 'affine.apply' needs an index, not f32
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = "affine.apply"(%x) <{map = affine_map<(d0) -> (d0)>}> : (f32) -> index
  return
}

//--- constraint
// CHECK: :3:34: error: expected `==`, `>=` or `<=`, found ')'
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  affine.if affine_set<(d0) : (d0)>(%i) { }
  return
}

//--- bound-keyword
// CHECK: :3:24: error: a bound with several results needs `min` before it
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  affine.for %j = 0 to affine_map<() -> (1, 2)>() { }
  return
}

//--- zero-step
// CHECK: :3:3: error: 'affine.for' needs a positive step
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  affine.for %j = 0 to 4 step 0 { }
  return
}

//--- basis
// CHECK: :3:8: error: 'affine.linearize_index' has 1 indices, which a basis of 3 sizes does not suit
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = affine.linearize_index [%i] by (2, 3, 4) : index
  return
}
