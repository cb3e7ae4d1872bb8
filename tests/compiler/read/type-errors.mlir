// Operands, results, calls and returns must have the types that their ops need.
// RUN: /usr/bin/python3 %S/Inputs/errors.py %s
// -----
   %x = arith.addi %i, %l : i32
//      ^ 'arith.addi' takes operand 1 as i32, but that value is i64
// -----
   %x = arith.addi %f, %f : f32
//      ^ 'arith.addi' takes signless integers, not f32
// -----
   %x = math.sqrt %i : i32
//      ^ 'math.sqrt' takes floats, not i32
// -----
   %x = arith.addi %i : i32
//      ^ 'arith.addi' takes 2 operands, not 1
// -----
   %x = "arith.addi"(%i, %l) : (i32, i64) -> i32
//      ^ 'arith.addi' takes operands of one type, not i32 and i64
// -----
   %x = "arith.addi"(%i, %i) : (i32, i32) -> i64
//      ^ 'arith.addi' gives i32 as result 0, not i64
// -----
   "arith.addi"(%i, %i) : (i32, i32) -> ()
// ^ 'arith.addi' has 1 result, not 0
// -----
   %x = arith.extsi %l : i64 to i32
//      ^ 'arith.extsi' cannot cast i64 to i32
// -----
   %x = arith.bitcast %f : f32 to i64
//      ^ 'arith.bitcast' cannot cast f32 to i64
// -----
   %x = arith.index_cast %i : i32 to i64
//      ^ 'arith.index_cast' casts between an integer and index, not i32 and i64
// -----
   %x = arith.constant 1 : ui8
//      ^ 'arith.constant' needs a signless integer type, not ui8
// -----
   %x = "arith.constant"() <{value = 1 : i8}> : () -> i32
//      ^ 'arith.constant' needs a value of its result's type, i32
// -----
   %x = arith.select %i, %i, %i : i32
//      ^ 'arith.select' takes operand 0 as i1, but that value is i32
// -----
   %x = math.fpowi %i, %i : i32, i32
//      ^ 'math.fpowi' takes a float and an integer
// -----
   %x = complex.re %f : f32
//      ^ 'complex.re' takes complex numbers, not f32
// -----
   cf.switch %f : f32, [default: ^a]
// ^ 'cf.switch' needs an integer, not f32
   ^a:
// -----
   vector.print %p : !llvm.ptr
// ^ 'vector.print' cannot print !llvm.ptr
// -----
   return %i : i32
// ^ 'func.return' has 1 operand, but its function returns 0
   ^a:
// -----
func.func @f(%a: i8) -> f32 { return %a : i8 }
//                            ^ 'func.return' gives i8 as result 0, but its function returns f32
// -----
func.func private @f(i8)
func.func @g() { call @f() : () -> () return }
//               ^ @f is used as () -> (), but declared as (i8) -> ()
// -----
func.func @g() { call @f() : () -> () return }
//               ^ @f is used as () -> (), but declared as () -> i8
func.func private @f() -> i8
// -----
"func.func"() <{sym_name = "f", function_type = (i8) -> ()}> ({
^bb0(%a: i16): func.return }) : () -> ()
//   ^ this argument must be i8, not i16
// -----
   llvm.call %p(%i) : !llvm.ptr, (i32 {llvm.byval = i32}) -> ()
// ^ 'llvm.call' has 'llvm.byval' or 'llvm.sret' on other than a pointer argument
