// Attributes, locations and types that change no code, and that mlir-opt rejects all the same.
// RUN: /usr/bin/python3 %S/Inputs/errors.py %s
// -----
   %x = arith.addi %i, %i {note = [1, ]} : i32
//                                    ^ expected an attribute, found ']'
// -----
   %x = arith.addi %i, %i {a, b, a} : i32
//                               ^ this dictionary has 'a' twice
// -----
   %x = arith.addi %i, %i {a = 300 : i8} : i32
//                             ^ this integer does not fit in i8
// -----
   %x = arith.addi %i, %i {a = array<index: 1>} : i32
//                                  ^ an array cannot hold index
// -----
   %x = arith.addi %i, %i {a = dense<[[1], [2, 3]]> : tensor<2x2xi8>} : i32
//                             ^ these elements do not have the shape of their type
// -----
   %x = arith.addi %i, %i {a = #arith.fastmat<none>} : i32
//                             ^ the arith dialect has no attribute 'fastmat'
// -----
   %x = arith.addf %f, %f fastmath<nnan, quick> : f32
//                                       ^ expected one of: none reassoc
// -----
   %x = arith.xori %i, %i overflow<nsw> : i32
//                        ^ expected ':', found 'overflow'
// -----
   %x = llvm.load %p {alignment = 4 : i32} : !llvm.ptr -> i32
//                    ^ 'llvm.load' needs 'alignment' to be an i64
// -----
#t = #llvm.tbaa_type_desc<id = "int">
//                                  ^ #llvm.tbaa_type_desc needs 'members'
// -----
   %x = arith.addi %i, %i : i32 loc(#nowhere)
//                                  ^ the alias #nowhere is not defined as a location
// -----
   %x = arith.addi %i, %i : i32 loc(callsite("a" "b"))
//                                               ^ expected 'at'
// -----
   %x = llvm.mlir.constant(1.0 : f64) : f32
//      ^ 'llvm.mlir.constant' cannot give f32 from a value of f64
// -----
   %x = llvm.mlir.zero : index
//      ^ 'llvm.mlir.zero' takes only types that LLVM has, not index
// -----
   %x = llvm.bitcast %p : !llvm.ptr to i64
//      ^ 'llvm.bitcast' cannot cast !llvm.ptr to i64
// -----
   %x = arith.sitofp %i : i32 to vector<2xf32>
//      ^ 'arith.sitofp' cannot cast i32 to vector<2xf32>
// -----
   %x = vector.constant_mask [5] : vector<4xi1>
//      ^ 'vector.constant_mask' has a size outside vector<4xi1>
// -----
   %m = memref.alloca() : memref<8xi8>
   %x = memref.subview %m[1] [2] [3] : memref<8xi8> to memref<2xi8, strided<[2], offset: 1>>
//      ^ 'memref.subview' does not give a result of type
