// MLIR's rules for functions, types, attributes and arithmetic that a lowering could do without.
// RUN: /usr/bin/python3 %S/Inputs/errors.py %s
// -----
// whole
   func.func @f(%a: i64 {x = 1}) { return }
// ^ 'func.func' needs a dialect before the parameter attribute 'x'
// -----
// whole
   func.func @f() -> (i64 {x = 1}) { %a = arith.constant 1 : i64 return %a : i64 }
// ^ 'func.func' needs a dialect before the parameter attribute 'x'
// -----
// whole
   module @a {}
   module @a {}
//        ^ @a is already declared
// -----
// whole
   module @f {}
   func.func @f() { return }
// ^ @f is already declared
// -----
// whole
   module attributes {x = 1} {}
// ^ 'builtin.module' needs a dialect before the attribute 'x'
// -----
// whole
   "func.func"() <{function_type = (i32) -> (), sym_name = "f", sym_visibility = "private", arg_attrs = [{}, {}]}> ({}) : () -> ()
// ^ 'func.func' needs 1 entries in 'arg_attrs'
// -----
// whole
   "func.func"() <{function_type = () -> (), sym_name = "f", sym_visibility = "private", res_attrs = [{}]}> ({}) : () -> ()
// ^ 'func.func' needs 0 entries in 'res_attrs'
// -----
// whole
   func.func private @f() attributes {sym_name = "g"}
// ^ 'func.func' has 'sym_name' from its syntax
// -----
// whole
   func.func private @f() attributes {function_type = () -> ()}
// ^ 'func.func' has 'function_type' from its syntax
// -----
func.func @f(%a: vector<2xi32>) {
   %0 = arith.bitcast %a : vector<2xi32> to vector<1xi64>
//      ^ 'arith.bitcast' cannot cast vector<2xi32> to vector<1xi64>
   return
}
// -----
func.func @f(%a: i32) {
   %0 = math.ctpop %a fastmath<fast> : i32
//                    ^ expected ':', found 'fastmath'
   return
}
// -----
func.func @f(%a: complex<f32>) {
   %0 = complex.bitcast %a : complex<f32> to index
//      ^ 'complex.bitcast' cannot cast an index
   return
}
// -----
func.func @f(%a: complex<f32>) {
   %0 = complex.eq %a, %a fastmath<fast> : complex<f32>
//                        ^ expected ':', found 'fastmath'
   return
}
// -----
func.func @f(%a: i1) {
   cf.cond_br %a weights([1, 2, 3]), ^b, ^b ^b:
// ^ 'cf.cond_br' needs a weight for each successor, and one that is not 0
   return
}
// -----
func.func @f(%a: i1) {
   cf.cond_br %a weights([1]), ^b, ^b ^b:
// ^ 'cf.cond_br' needs a weight for each successor, and one that is not 0
   return
}
// -----
func.func @f(%a: i1) {
   cf.cond_br %a weights([0, 0]), ^b, ^b ^b:
// ^ 'cf.cond_br' needs a weight for each successor, and one that is not 0
   return
}
// -----
// whole
   #m = dense<[1.5, 2]> : tensor<2xi32>
//             ^ i32 takes an integer
   func.func @f() { return }
// -----
// whole
   #m = dense<300> : tensor<2xi8>
//            ^ this integer does not fit in i8
   func.func @f() { return }
// -----
// whole
   #m = strided<[1], offset: x>
//                           ^ expected an integer, found 'x'
   func.func @f() { return }
// -----
// whole
   #a.b = 1
// ^ the name of an alias cannot have a '.'
   func.func @f() { return }
// -----
func.func @f() {
   %0 = arith.constant dense<true> : vector<2xi32>
//                           ^ expected a number, found 'true'
   return
}
// -----
// whole
   func.func private @f(memref<2xtensor<f32>>)
//                      ^ a memref cannot hold tensor<f32>
// -----
// whole
   func.func private @f(memref<*xf32, strided<[1]>>)
//                                    ^ expected a memory space
// -----
// whole
   func.func private @f(memref<2xf32, 1.0>)
//                                    ^ expected a memory space
// -----
// whole
   func.func private @f(memref<2xf32, [1]>)
//                                    ^ expected a memory space
// -----
// whole
   module attributes {dlti.dl_spec = 1} {}
//                    ^ 'builtin.module' needs 'dlti.dl_spec' to be #dlti.dl_spec
// -----
func.func @f(%a: i32) {
   %0 = "arith.andi"(%a, %a) <{foo = 1}> : (i32, i32) -> i32
//      ^ 'arith.andi' has no properties; other attributes go in '{...}' with no '<'
   return
}
// -----
func.func @f(%a: i32) {
   %0 = "arith.andi"(%a, %a) <{}> : (i32, i32) -> i32
//      ^ 'arith.andi' has no properties; other attributes go in '{...}' with no '<'
   return
}
// -----
func.func @f(%a: i32) {
   %0 = arith.divsi %a, %a exact exact : i32
//                               ^ expected ':', found 'exact'
   return
}
// -----
func.func @f(%a: i32) {
   %0 = arith.cmpi eq %a, %a : i32
//                    ^ expected ',', found '%a'
   return
}
// -----
// whole
   #t = loc("a.c":4294967296:1)
//                ^ expected a line or a column
