// Each fault of syntax gets its own message, at its place.
// RUN: /usr/bin/python3 %S/Inputs/errors.py %s
// -----
   %x = arith.addi %i, %i i32
//                        ^ expected ':', found 'i32'
// -----
   %x = = arith.addi %i, %i : i32
//      ^ expected an op, found '='
// -----
   %x = arith.addi %i, %i : int
//                          ^ expected a type, found 'int'
// -----
   %x = arith.extsi %i : i32 into i64
//                           ^ expected 'to', found 'into'
// -----
   %x = arith.addi %i, % : i32
//                     ^ expected a name after '%'
// -----
   %x = arith.addi %i, %i € i32
//                        ^ expected ':', found the byte 0xE2
// -----
   %x = arith.cmpi less, %i, %i : i32
//                 ^ expected one of: eq ne slt
// -----
   vector.print str "open
//                  ^ this string has no closing quote on its line
// -----
   vector.print str "a\qb"
//                    ^ unknown escape
// -----
   %x = arith.constant 256 : i8
//                     ^ this integer does not fit in i8
// -----
   %x = arith.constant -129 : i8
//                      ^ this integer does not fit in i8
// -----
   %x = arith.constant 1.5 : i32
//                     ^ i32 takes an integer
// -----
   %x = arith.constant 1 : f32
//                     ^ a float needs a point, as in '1.0'
// -----
   %x = arith.constant 0x100000000 : f32
//                     ^ this is not a bit pattern of f32
// -----
   %x = arith.constant dense<[1, 2, 3]> : vector<2xi32>
//                     ^ these elements do not have the shape of their type
// -----
   %x = arith.constant dense<"0xZZ"> : vector<1xi8>
//                           ^ expected "0x" and pairs of hexadecimal digits
// -----
   %x = arith.constant dense_resource<w> : vector<1xi8>
//                     ^ the file has no data for the resource 'w'; --fill-elided makes some up
// -----
   %x = arith.constant sparse<[[4]], [1]> : vector<2xi8>
//                     ^ a sparse index is outside the shape
// -----
   %x = arith.constant #none
//                     ^ the alias #none is not defined before this use
// -----
   %x = ub.poison : !none
//                  ^ the alias !none is not defined before this use
// -----
#a = 1
   #a = 2
// ^ the alias #a is defined twice
// -----
   %x = ub.poison : i99999999
//                  ^ an integer has at most 65536 bits
// -----
   %x = ub.poison : vector<2xmemref<f32>>
//                  ^ a vector cannot hold memref<f32>
// -----
   %x = ub.poison : vector<0xf32>
//                  ^ a vector's sizes must be positive constants
// -----
   %x = ub.poison : complex<index>
//                  ^ a complex cannot hold index
// -----
   %x = ub.poison : !llvm.array<? x i8>
//                  ^ an array needs one constant size
// -----
   %x = ub.poison : memref<4x4xf32, strided<[1]>>
//                                  ^ a memref of rank 2 needs 2 strides
// -----
!a = !llvm.struct<"s", (i8)>
!b = !llvm.struct<"s", (i16)>
//   ^ struct "s" already has another body
// -----
   %x = ub.poison {a = (i32) -> } : i32
//                              ^ expected a type, found '}'
// -----
   %x = ub.poison {a = [1, 2)} : i32
//                          ^ this ')' does not close the '[' before it
// -----
#a = #my.attr<1, 2
//           ^ this '<' is never closed
// -----
   %x:0 = ub.poison : i32
//      ^ expected a positive number of results before this
// -----
func.func @f(%a: i32, i32) { return }
//                    ^ name either every argument of a function or none
// -----
   %x = "arith.addi"(%i, %i) ({}) : (i32, i32) -> i32
//      ^ 'arith.addi' takes no regions
// -----
   %x = "arith.cmpi"(%i, %i) : (i32, i32) -> i1
//      ^ 'arith.cmpi' needs the attribute 'predicate'
// -----
   %x = "arith.addi"(%i, %i) : (i32) -> i32
//                                 ^ expected ',' and a type for each further operand
// -----
   "cf.cond_br"(%c)[^a, ^a] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1) -> ()
// ^ 'cf.cond_br' has 1 operands, which 'operandSegmentSizes' does not add up to
   ^a:
