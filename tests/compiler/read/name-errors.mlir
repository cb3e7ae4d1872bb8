// Values, blocks and symbols must be defined once, and values before every use.
// RUN: /usr/bin/python3 %S/Inputs/errors.py %s
// -----
   %x = arith.addi %i, %y : i32
//                     ^ %y is not defined
// -----
   %i = arith.constant 1 : i32
// ^ %i is already defined
// -----
   %x = arith.addi %i, %i#1 : i32
//                     ^ %i has only 1 result
// -----
   %x, %y = arith.addi %i, %i : i32
//          ^ 'arith.addi' has 1 result, but 2 are named
// -----
   %x = arith.addi %i, %x : i32
//                     ^ %x does not dominate this use
// -----
   cf.cond_br %c, ^a, ^b
   ^a:
   %x = arith.constant 1 : i32
   cf.br ^b
   ^b:
   vector.print %x : i32
//              ^ %x does not dominate this use
// -----
   scf.if %c {
     %x = arith.constant 1 : i32
   }
   vector.print %x : i32
//              ^ %x is not defined
// -----
   cf.br ^b
   ^a:
   vector.print %x : i64
//              ^ %x is used as i64, but defined as i32
   return
   ^b:
   %x = arith.constant 1 : i32
   cf.br ^a
   ^c:
// -----
   cf.br ^nowhere
//       ^ ^nowhere is not a block of this region
   ^a:
// -----
   cf.br ^a
   ^a:
   cf.br ^a
   ^a:
// ^ this block is already defined
// -----
   cf.br ^a(%i : i32)
   ^a:
// ^ ^a has 0 arguments here, but 1 earlier
// -----
   cf.br ^a(%i : i32)
   ^a(%x: f32):
// ^ argument 0 of ^a is f32 here, but i32 earlier
// -----
func.func @f() {
^entry:
     cf.br ^entry
//   ^ 'cf.br' cannot branch to the entry block of its region
}
// -----
   scf.if %c {
     cf.br ^a
//         ^ this region may have only one block
   }
// -----
func.func @f() {
  %x = ub.poison : i32 }
//                     ^ the block before this needs a terminator, such as 'func.return'
// -----
   return
   vector.print
// ^ expected '}' or a block after the terminator, found 'vector.print'
// -----
   scf.if %c {
     func.return
//   ^ 'func.return' must be directly in its function; use 'scf.yield' here
   }
// -----
   scf.yield
// ^ 'scf.yield' cannot end this region; use 'func.return'
   ^a:
// -----
   call @absent() : () -> ()
// ^ @absent is not declared in this module
// -----
func.func private @f()
func.func private @f()
//                ^ @f is already declared
// -----
func.func private @f()
module { func.func @g() { call @f() : () -> () return } }
//                        ^ @f is not declared in this module
// -----
// whole
   func.func @f()
// ^ 'func.func' without a body must be 'private'
// -----
// whole
   func.func @f() {}
// ^ 'func.func' has an empty body
// -----
// whole
%x = arith.constant 1 : i32
//   ^ 'arith.constant' must be inside a function
// -----
   func.func private @f()
// ^ 'func.func' must be directly in a module
