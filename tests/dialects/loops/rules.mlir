// MLIR's rules for scf and affine ops that a lowering could do without.
// RUN: /usr/bin/python3 %S/../../compiler/read/Inputs/errors.py %s
// -----
func.func @f(%a: ui32) {
   scf.for %i = %a to %a step %a : ui32 {}
// ^ 'scf.for' needs bounds and a step of one integer type
   return
}
// -----
func.func @f(%a: index) {
   %c = arith.constant 0 : index scf.parallel (%i) = (%a) to (%a) step (%c) {}
//                               ^ 'scf.parallel' needs positive steps
   return
}
// -----
func.func @f(%a: index) {
   %c = arith.constant -1 : index scf.parallel (%i) = (%a) to (%a) step (%c) {}
//                                ^ 'scf.parallel' needs positive steps
   return
}
// -----
func.func @f(%a: index) {
   scf.index_switch %a case 1 { scf.yield } case 1 { scf.yield } default {}
// ^ 'scf.index_switch' has the case 1 twice
   return
}
// -----
func.func @f(%a: index) {
   scf.index_switch %a case 1 { } default {}
// ^ 'scf.index_switch' needs 'scf.yield' in the case 1
   return
}
// -----
func.func @f() {
   scf.forall (%i) in (4) {} {mapping = [1, 2]}
//                            ^ 'scf.forall' needs 'mapping' to be a list of dialects' attributes
   return
}
// -----
func.func @f() {
   scf.forall (%i) in (4) { scf.forall.in_parallel { %0 = arith.constant 1 : i32 } }
//                                                        ^ 'arith.constant' cannot be in 'scf.forall.in_parallel', which holds only updates of tensors
   return
}
// -----
func.func @f(%a: i1) {
   "scf.if"(%a) ({ scf.yield }) : (i1) -> ()
// ^ 'scf.if' needs 2 regions, of which the second may be empty
   return
}
// -----
func.func @f(%m: memref<4xf32>) {
   affine.for %i = 0 to 4 { %j = arith.addi %i, %i : index %0 = affine.load %m[%j] : memref<4xf32> }
//                                                              ^ 'affine.load' takes as a dimension only a symbol, the counter of an affine loop, or an 'affine.apply' of those
   return
}
// -----
func.func @f(%m: memref<4xf32>) {
   affine.for %i = 0 to 4 { %0 = affine.load %m[symbol(%i)] : memref<4xf32> }
//                               ^ 'affine.load' takes as a symbol only a constant, an index from outside all loops and regions, or arithmetic on those
   return
}
// -----
func.func @f(%p: memref<index>) {
   affine.for %i = 0 to 4 { %j = memref.load %p[] : memref<index> affine.for %k = 0 to %j {} }
//                                                                ^ 'affine.for' takes as a symbol only a constant, an index from outside all loops and regions, or arithmetic on those
   return
}
// -----
func.func @f() {
   affine.for %i = 0 to 4 { affine.for %k = 0 to %i {} }
//                          ^ 'affine.for' takes as a symbol only a constant, an index from outside all loops and regions, or arithmetic on those
   return
}
// -----
func.func @f(%m: memref<4xf32>, %a: index) {
   scf.for %i = %a to %a step %a { %0 = affine.load %m[%i] : memref<4xf32> }
//                                      ^ 'affine.load' takes as a dimension only a symbol, the counter of an affine loop, or an 'affine.apply' of those
   return
}
// -----
func.func @f() {
   affine.for %i = 0 to 4 { %0 = affine.apply affine_map<()[s0] -> (s0)>()[%i] }
//                               ^ 'affine.apply' takes as a symbol only a constant, an index from outside all loops and regions, or arithmetic on those
   return
}
// -----
func.func @f() {
   affine.for %i = 0 to 4 { affine.if affine_set<()[s0] : (s0 >= 0)>()[%i] {} }
//                          ^ 'affine.if' takes as a symbol only a constant, an index from outside all loops and regions, or arithmetic on those
   return
}
// -----
func.func @f(%a: index) {
   scf.for %i = %a to %a step %a { affine.parallel (%j) = (0) to (%i) {} }
//                                 ^ 'affine.parallel' takes as a dimension only a symbol, the counter of an affine loop, or an 'affine.apply' of those
   return
}
// -----
func.func @f(%a: index) {
   %0 = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%a, %a)
//      ^ 'affine.apply' gives 2 dimensions to a map or set that takes 1
   return
}
// -----
func.func @f(%a: index) {
   %0 = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>()[%a, %a]
//      ^ 'affine.apply' gives 0 dimensions to a map or set that takes 1
   return
}
// -----
func.func @f(%a: index) {
   %0 = affine.apply affine_map<(d0, d1) -> (d0 * d1)>(%a, %a)
//                                                ^ this is not affine; expected a number or a symbol
   return
}
// -----
func.func @f(%a: index) {
   %0 = affine.apply affine_map<(d0, d1) -> (d0 mod d1)>(%a, %a)
//                                                  ^ this is not affine; expected a number or a symbol
   return
}
// -----
func.func @f(%a: index) {
   %0 = affine.apply affine_map<(d0, d0) -> (d0)>(%a, %a)
//                                   ^ the map already has this name
   return
}
// -----
func.func @f(%m: memref<4xf32>, %a: index) {
   %0 = affine.load %m[%a * %a] : memref<4xf32>
//                          ^ this is not affine; expected a number or a symbol
   return
}
// -----
func.func @f(%a: index) {
   affine.if affine_set<(d0)[s0] : (d0 >= s0)>(%a, %a) {}
// ^ 'affine.if' gives 2 dimensions to a map or set that takes 1
   return
}
// -----
func.func @f(%a: index) {
   affine.for %i = 0 to affine_map<(d0)[s0] -> (d0 + s0)>(%a, %a) {}
// ^ 'affine.for' gives 2 dimensions to a map or set that takes 1
   return
}
// -----
func.func @f(%a: index) {
   %0:2 = affine.delinearize_index %a into (0, 4) : index, index
//        ^ 'affine.delinearize_index' needs a basis of positive sizes
   return
}
// -----
func.func @f(%a: index) {
   %0:2 = affine.delinearize_index %a into (2, -4) : index, index
//        ^ 'affine.delinearize_index' needs a basis of positive sizes
   return
}
// -----
func.func @f(%a: i32) {
   %0 = affine.parallel (%i) = (0) to (4) reduce ("maxs") -> i32 { affine.yield %a : i32 }
//      ^ 'affine.parallel' cannot reduce i32 in this way
   return
}
// -----
func.func @f(%a: index) {
   %0 = affine.parallel (%i) = (0) to (4) reduce ("addi") -> index { affine.yield %a : index }
//      ^ 'affine.parallel' cannot reduce index in this way
   return
}
// -----
// whole
   #m = affine_map<(d0) -> (d1)>
//                          ^ expected a number, or a dimension or symbol that the map declares, found 'd1'
   func.func @f() { return }
// -----
// whole
   #m = affine_set<(d0) : (d0 > 0)>
//                              ^ expected '=', found '0'
   func.func @f() { return }
// -----
func.func @f(%v: vector<4xf32>, %a: f32) {
   %0 = vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["parallel"]} %v, %v, %a : vector<4xf32>, vector<4xf32> into f32
//      ^ 'vector.contract' needs a dimension to reduce
   return
}
// -----
func.func @f(%v: vector<4xf32>) {
   %0 = vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} %v, %v, %v : vector<4xf32>, vector<4xf32> into vector<4xf32>
//      ^ 'vector.contract' needs a dimension to reduce
   return
}
// -----
func.func @f(%c: i1) {
   scf.if %c { call @f(%c) : (i1) -> () }
//             ^ 'func.call' can leave out 'func.' only directly in a 'func.func'
   return
}
// -----
func.func @f(%m: memref<4xf32>, %a: i32) {
   affine.for %i = 0 to 4 { %j = arith.index_cast %a : i32 to index %0 = affine.load %m[%j] : memref<4xf32> }
//                                                                       ^ 'affine.load' takes as a dimension only a symbol, the counter of an affine loop, or an 'affine.apply' of those
   return
}
// -----
func.func @f(%m: memref<4xf32>) {
   %0 = affine.vector_load %m[0] : memref<4xf32>, vector<f32>
//      ^ 'affine.vector_load' needs a vector that has a dimension
   return
}
// -----
func.func @f(%a: index) {
   %0:2 = "affine.delinearize_index"(%a, %a) <{static_basis = array<i64: 2>}> : (index, index) -> (index, index)
//        ^ 'affine.delinearize_index' has more operands than dynamic sizes
   return
}
