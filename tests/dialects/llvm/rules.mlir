// MLIR's rules for the llvm dialect that a lowering could do without.
// A few name a target, since on RISC-V the lowering refuses them first, in other words.
// RUN: /usr/bin/python3 %S/../../compiler/read/Inputs/errors.py %s
// -----
// whole
   llvm.func @g()
   func.func @f() { func.call @g() : () -> () return }
//                            ^ @g is declared in the llvm dialect, but used outside it
// -----
// whole
   func.func private @g()
   llvm.func @f() { llvm.call @g() : () -> () llvm.return }
//                            ^ @g is declared outside the llvm dialect, but used in it
// -----
// whole
   func.func private @g()
   llvm.func @f() { %0 = llvm.mlir.addressof @g : !llvm.ptr llvm.return }
//                                           ^ @g is declared outside the llvm dialect, but used in it
// -----
// whole
   llvm.func @g()
   func.func @f() { %0 = func.constant @g : () -> () return }
//                                     ^ @g is declared in the llvm dialect, but used outside it
// -----
// whole
   memref.global @g : memref<2xi32>
   llvm.func @f() { %0 = llvm.mlir.addressof @g : !llvm.ptr llvm.return }
//                                           ^ @g is declared outside the llvm dialect, but used in it
// -----
// whole
   llvm.func @f() { return }
//                  ^ 'func.return' cannot end an 'llvm.func'; use 'llvm.return'
// -----
func.func @f(%a: i1) {
   llvm.cond_br %a weights([1]), ^b, ^b ^b:
// ^ 'llvm.cond_br' needs a weight for each successor, and one that is not 0
   return
}
// -----
// whole
   func.func private @f(!llvm.array<2 x !llvm.void>)
//                                      ^ !llvm.void cannot be part of a type
// -----
// whole
   func.func private @f(!llvm.array<2 x !llvm.func<void ()>>)
//                                      ^ !llvm.func<void ()> cannot be part of a type
// -----
// whole
   func.func private @f(!llvm.struct<(!llvm.void)>)
//                                    ^ !llvm.void cannot be part of a type
// -----
// whole
   func.func private @f(!llvm.struct<(!llvm.func<void ()>)>)
//                                    ^ !llvm.func<void ()> cannot be part of a type
// -----
// whole
   func.func private @f(!llvm.func<void (void)>)
//                                       ^ !llvm.void cannot be part of a type
// -----
// whole
   func.func private @f(!llvm.func<func<void ()> ()>)
//                      ^ a function cannot return a function
// -----
// whole
   func.func private @f(!llvm.struct<"a">)
//                                      ^ expected ',' and the struct's body, found '>'
// -----
// whole
   func.func private @f(!llvm.foo)
//                      ^ the llvm dialect has no type !llvm.foo
// -----
func.func @f(%a: !llvm.ptr) {
   %0 = llvm.bitcast %a : !llvm.ptr to vector<1x!llvm.ptr>
//      ^ 'llvm.bitcast' cannot cast !llvm.ptr to vector<1x!llvm.ptr>
   return
}
// -----
func.func @f(%a: i32) {
   %0 = llvm.icmp eq %a, %a : i32
//                ^ expected a predicate in quotes, found 'eq'
   return
}
// -----
func.func @f(%p: !llvm.ptr) {
   %0 = llvm.load %p atomic monotonic : !llvm.ptr -> i32
//      ^ 'llvm.load' needs the attribute 'alignment'
   return
}
// -----
func.func @f(%p: !llvm.ptr) {
   %0 = llvm.load %p atomic release {alignment = 4 : i64} : !llvm.ptr -> i32
//      ^ 'llvm.load' cannot have this 'ordering'
   return
}
// -----
func.func @f(%p: !llvm.ptr) {
   %0 = llvm.load %p atomic acq_rel {alignment = 4 : i64} : !llvm.ptr -> i32
//      ^ 'llvm.load' cannot have this 'ordering'
   return
}
// -----
func.func @f(%p: !llvm.ptr) {
   %0 = llvm.load %p {syncscope = "a"} : !llvm.ptr -> i32
//      ^ 'llvm.load' has a scope but is not atomic
   return
}
// -----
func.func @f(%p: !llvm.ptr) {
   %0 = llvm.load %p : !llvm.ptr -> !llvm.func<void ()>
//      ^ 'llvm.load' needs a type whose size is known, not !llvm.func<void ()>
   return
}
// -----
func.func @f(%p: !llvm.ptr) {
   %0 = llvm.load %p dereferenceable<bytes = 4> : !llvm.ptr -> i32
//      ^ 'llvm.load' can give only a pointer as 'dereferenceable'
   return
}
// -----
func.func @f(%p: !llvm.ptr) {
   %0 = "llvm.load"(%p) <{ordering = 3 : i64}> : (!llvm.ptr) -> i32
//                        ^ 'llvm.load' needs 'ordering' to be an i64 that numbers one of:
   return
}
// -----
func.func @f(%p: !llvm.ptr, %a: i32) {
   llvm.store %a, %p atomic acquire {alignment = 4 : i64} : i32, !llvm.ptr
// ^ 'llvm.store' cannot have this 'ordering'
   return
}
// -----
func.func @f(%p: !llvm.ptr, %a: i32) {
   llvm.store %a, %p atomic release : i32, !llvm.ptr
// ^ 'llvm.store' needs the attribute 'alignment'
   return
}
// -----
func.func @f(%p: !llvm.ptr, %a: i32) {
   %0 = llvm.atomicrmw add %p, %a unordered : !llvm.ptr, i32
//      ^ 'llvm.atomicrmw' cannot have this 'ordering'
   return
}
// -----
func.func @f(%p: !llvm.ptr, %a: i32) {
   %0 = llvm.atomicrmw add %p, %a not_atomic : !llvm.ptr, i32
//      ^ 'llvm.atomicrmw' cannot have this 'ordering'
   return
}
// -----
func.func @f(%p: !llvm.ptr, %a: i128) {
   %0 = llvm.atomicrmw add %p, %a monotonic : !llvm.ptr, i128
//      ^ 'llvm.atomicrmw' takes integers of up to 64 bits
// flags: --target=aarch64
   return
}
// -----
func.func @f(%p: !llvm.ptr, %a: f32) {
   %0 = llvm.cmpxchg %p, %a, %a monotonic monotonic : !llvm.ptr, f32
//      ^ 'llvm.cmpxchg' needs an integer or a pointer, not a float
   return
}
// -----
func.func @f(%p: !llvm.ptr, %a: i32) {
   %0 = llvm.cmpxchg %p, %a, %a unordered monotonic : !llvm.ptr, i32
//      ^ 'llvm.cmpxchg' cannot have this 'success_ordering'
   return
}
// -----
func.func @f(%p: !llvm.ptr, %a: i32) {
   %0 = llvm.cmpxchg %p, %a, %a monotonic release : !llvm.ptr, i32
//      ^ 'llvm.cmpxchg' cannot have this 'failure_ordering'
   return
}
// -----
func.func @f(%p: !llvm.ptr, %a: i32) {
   %0 = llvm.cmpxchg %p, %a, %a monotonic acq_rel : !llvm.ptr, i32
//      ^ 'llvm.cmpxchg' cannot have this 'failure_ordering'
   return
}
// -----
func.func @f(%p: !llvm.ptr) {
   %0 = llvm.getelementptr %p[] : (!llvm.ptr) -> !llvm.ptr, i32
//                            ^ expected an integer, found ']'
   return
}
// -----
func.func @f(%p: !llvm.ptr) {
   %0 = "llvm.getelementptr"(%p) <{elem_type = i32, rawConstantIndices = array<i32: 1>, noWrapFlags = 1 : i32}> : (!llvm.ptr) -> !llvm.ptr
//                                                                                      ^ 'llvm.getelementptr' needs 'noWrapFlags' to be an integer that is 0, 2, 3, 4, 6 or 7
   return
}
// -----
func.func @f() {
   %0 = llvm.mlir.constant(dense<1> : vector<2xi32>) : vector<4xi32>
//                         ^ expected 4 elements
   return
}
// -----
func.func @f() {
   %0 = llvm.mlir.constant([1 : i32, 1 : i64]) : !llvm.struct<(i32, i32)>
//      ^ 'llvm.mlir.constant' needs i32 as member 1 of its value
   return
}
// -----
func.func @f() {
   %0 = llvm.mlir.constant([1 : i32, 1 : i32]) : vector<2xi32>
//      ^ 'llvm.mlir.constant' needs 'dense<...>', not a list, to give vector<2xi32>
   return
}
// -----
func.func @f() {
   %0 = llvm.mlir.constant([1 : i32, 1 : i32]) : !llvm.array<2 x i32>
//      ^ 'llvm.mlir.constant' needs 'dense<...>', not a list, to give !llvm.array<2 x i32>
   return
}
// -----
func.func @f(%a: i32) {
   llvm.switch %a : i32, ^b [1: ^b] {branch_weights = array<i32: 1>} ^b:
// ^ 'llvm.switch' needs a weight for each successor, and one that is not 0
   return
}
// -----
func.func @f(%a: i32) {
   "llvm.switch"(%a)[^b, ^b] <{case_operand_segments = array<i32: 0>, case_values = dense<1> : vector<1xi64>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> () ^b:
//                                                                                  ^ expected elements of i32, not i64
   return
}
// -----
func.func @f(%p: !llvm.ptr) {
   %0:2 = llvm.call %p() : !llvm.ptr, () -> (i32, i32)
//        ^ 'llvm.call' has at most one result; return a struct
   return
}
// -----
// whole
   llvm.func @f() -> (i32, i32)
// ^ 'llvm.func' has at most one result; return a struct
// -----
// whole
   llvm.func internal @f()
// ^ 'llvm.func' cannot have this linkage
// -----
// whole
   llvm.func common @f() { llvm.return }
// ^ 'llvm.func' cannot have this linkage
// -----
// whole
   llvm.func @f() attributes {no_inline, always_inline} { llvm.return }
// ^ 'llvm.func' cannot be both 'no_inline' and 'always_inline'
// -----
// whole
   llvm.func @f() attributes {optimize_none} { llvm.return }
// ^ 'llvm.func' needs 'no_inline' beside 'optimize_none'
// -----
// whole
   llvm.func @f() attributes {target_features = #llvm.target_features<["a"]>}
//                                                                     ^ expected a feature such as "+fma", found '"'
// -----
// whole
   llvm.func @f() attributes {target_features = #llvm.target_features<1>}
//                                                                    ^ expected '[', found '1'
// -----
// whole
   llvm.func @f() comdat(@a::@b) { llvm.return }
//                       ^ expected the selector of a comdat
// -----
// whole
   llvm.comdat @a { llvm.comdat_selector @b any }
   llvm.func @f() comdat(@a::@c) { llvm.return }
//                       ^ expected the selector of a comdat
// -----
// whole
   llvm.comdat @a { llvm.comdat_selector @b any }
   llvm.func @f() comdat(@a) { llvm.return }
//                       ^ expected the selector of a comdat
// -----
// whole
   llvm.comdat @a { llvm.comdat_selector @b foo }
//                                          ^ expected one of: any exactmatch largest nodeduplicate samesize
// -----
// whole
   llvm.comdat @a { llvm.comdat_selector @b any llvm.comdat_selector @b any }
//                                                                   ^ @b is already declared
// -----
// whole
   llvm.comdat @a { llvm.func @g() }
//                  ^ 'llvm.func' cannot be in a comdat, which holds only selectors
// -----
// whole
   llvm.comdat @a { }
// ^ 'llvm.comdat' needs a selector
   llvm.comdat @a { }
// -----
// whole
   llvm.func @f(i32 {llvm.noalias})
// ^ 'llvm.func' cannot have 'llvm.noalias' on a parameter of type i32
// -----
// whole
   llvm.func @f(i32 {llvm.nonnull})
// ^ 'llvm.func' cannot have 'llvm.nonnull' on a parameter of type i32
// -----
// whole
   llvm.func @f(i32 {llvm.align = 4 : i64})
// ^ 'llvm.func' cannot have 'llvm.align' on a parameter of type i32
// -----
// whole
   llvm.func @f(f32 {llvm.signext})
// ^ 'llvm.func' cannot have 'llvm.signext' on a parameter of type f32
// -----
// whole
   llvm.func @f(!llvm.ptr {llvm.zeroext})
// ^ 'llvm.func' cannot have 'llvm.zeroext' on a parameter of type !llvm.ptr
// -----
// whole
   llvm.func @f(i32 {foo})
// ^ 'llvm.func' needs a dialect before the parameter attribute 'foo'
// -----
// whole
   llvm.func @f() -> (!llvm.ptr {llvm.readonly})
// ^ 'llvm.func' cannot have 'llvm.readonly' on a result of type !llvm.ptr
// -----
// whole
   llvm.func @f() -> (i32 {llvm.returned})
// ^ 'llvm.func' cannot have 'llvm.returned' on a result of type i32
// -----
// whole
   llvm.func @f() -> (i32 {llvm.noalias})
// ^ 'llvm.func' cannot have 'llvm.noalias' on a result of type i32
// -----
// whole
   func.func private @f(i32 {llvm.noalias})
// ^ 'func.func' cannot have 'llvm.noalias' on a parameter of type i32
// -----
// whole
   func.func private @f(i32 {llvm.noundef = 1})
//                           ^ 'func.func' needs 'llvm.noundef' to be a unit
// -----
// whole
   llvm.mlir.global @g() : i32 { %p = llvm.mlir.zero : !llvm.ptr %0 = llvm.load %p : !llvm.ptr -> i32 llvm.return %0 : i32 }
//                                                                    ^ 'llvm.load' has side effects, which an initializer cannot have
// -----
// whole
   llvm.mlir.global common @g(1 : i32) : i32
// ^ 'llvm.mlir.global' must start as zero to be 'common'
// -----
// whole
   llvm.mlir.global appending @g(1 : i32) : i32
// ^ 'llvm.mlir.global' must be an array to be 'appending'
// -----
// whole
   llvm.mlir.global @g(1 : i32) {addr_space = -1 : i32} : i32
//                               ^ 'llvm.mlir.global' needs 'addr_space' to be an i32 that is not negative
// -----
// whole
   llvm.mlir.global @g(1 : i32) {addr_space = 1 : i32} : i32
//                  ^ @g is in address space 1
   llvm.func @f() { %0 = llvm.mlir.addressof @g : !llvm.ptr llvm.return }
// -----
// whole
   llvm.mlir.global @g(1 : i32) : i32
   llvm.func @f() { %0 = llvm.mlir.addressof @g : !llvm.ptr<1> llvm.return }
//                                           ^ expected a global in the address space of the result
// -----
// whole
   llvm.mlir.global @g(1 : i32) : i32
   llvm.mlir.global_ctors ctors = [@g], priorities = [0 : i32], data = [#llvm.zero]
//                                 ^ expected a function with a body
// -----
// whole
   llvm.func @g()
   llvm.mlir.global_ctors ctors = [@g], priorities = [0 : i32], data = [#llvm.zero]
//                                 ^ expected a function with a body
// -----
// whole
   llvm.func @g() { llvm.return }
   llvm.mlir.global_ctors ctors = [@g], priorities = [0 : i32], data = [1]
// ^ 'llvm.mlir.global_ctors' needs a symbol or '#llvm.zero' as each function's data
// -----
// whole
   llvm.func @g() { llvm.return }
   llvm.mlir.alias common @a : !llvm.ptr { %0 = llvm.mlir.addressof @g : !llvm.ptr llvm.return %0 : !llvm.ptr }
// ^ 'llvm.mlir.alias' cannot have this linkage
// -----
// whole
   llvm.func @g() { llvm.return }
   llvm.mlir.alias @a : !llvm.void { %0 = llvm.mlir.addressof @g : !llvm.ptr llvm.return %0 : !llvm.ptr }
// ^ 'llvm.mlir.alias' needs the type of what it names
// -----
// whole
   llvm.func @g() { %0 = llvm.blockaddress <function = @g, tag = <id = 1>> : !llvm.ptr llvm.return }
//                                         ^ expected a function that has this tag
// -----
// whole
   llvm.func @g() { llvm.blocktag <id = 1> llvm.blocktag <id = 1> llvm.return }
//                                         ^ 'llvm.blocktag' repeats a tag of its function
// -----
func.func @f(%a: i32) {
   %0 = "llvm.intr.ctlz"(%a) : (i32) -> i32
//      ^ 'llvm.intr.ctlz' needs the attribute 'is_zero_poison'
   return
}
// -----
func.func @f(%a: i32) {
   %0 = "llvm.intr.abs"(%a) : (i32) -> i32
//      ^ 'llvm.intr.abs' needs the attribute 'is_int_min_poison'
   return
}
// -----
func.func @f(%a: i32) {
   "llvm.intr.assume"(%a) : (i32) -> ()
// ^ 'llvm.intr.assume' needs i1 as number 0 of its conditions, not i32
   return
}
// -----
func.func @f(%a: f32) {
   %0 = llvm.intr.expect %a, %a : f32
//      ^ 'llvm.intr.expect' needs an integer as operand 0, not f32
   return
}
// -----
func.func @f(%a: i32) {
   llvm.intr.lifetime.start %a : i32
// ^ 'llvm.intr.lifetime.start' needs a pointer, not i32
   return
}
// -----
func.func @f(%p: !llvm.ptr) {
   "llvm.intr.prefetch"(%p) : (!llvm.ptr) -> ()
// ^ 'llvm.intr.prefetch' needs the attribute 'cache'
   return
}
// -----
func.func @f(%a: i32) {
   llvm.intr.dbg.value 1 = %a : i32
//                     ^ expected #llvm.di_local_variable
   return
}
// -----
func.func @f(%a: i32) {
   llvm.intr.dbg.declare #llvm.di_local_variable<name = "a"> = %a : i32
//                                                         ^ #llvm.di_local_variable needs 'scope'
   return
}
// -----
func.func @f(%a: i32) {
   %0 = arith.addi %a, %a {llvm.data_layout = 1} : i32
//                         ^ 'arith.addi' needs 'llvm.data_layout' to be a string
   return
}
// -----
func.func @f(%v: vector<2xi64>) {
   %0 = "arith.addi"(%v, %v) : (vector<2xi64>, vector<2xi64>) -> !llvm.struct<(i64, f64)>
//      ^ 'arith.addi' gives vector<2xi64> as result 0, not !llvm.struct<(i64, f64)>
// flags: --target=aarch64
   return
}
// -----
func.func @f(%v: vector<8xi32>) {
   %0 = llvm.inttoptr %v : vector<8xi32> to vector<8xi32>
//      ^ 'llvm.inttoptr' cannot cast vector<8xi32> to vector<8xi32>
// flags: --target=aarch64
   return
}
// -----
func.func @f() {
   llvm.blocktag <id = 1.5>
//                     ^ expected an identifier, found '1.5'
   return
}
// -----
func.func @f() {
   llvm.blocktag <id = 4294967296>
//                     ^ a tag has 32 bits
   return
}
// -----
// whole
   #t = #llvm.di_basic_type<name = 4>
//                                 ^ expected a string, found '4'
// -----
// whole
   #t = #llvm.di_basic_type<name = "int", line = 4>
//                                        ^ expected each at most once: tag name sizeInBits encoding
// -----
// whole
   #t = #llvm.di_file<"a.c">
//                         ^ expected 'in', found '>'
// -----
// whole
   #t = #llvm.tbaa_type_desc<id = "a", members = {<1, 0>}>
//                                                 ^ expected a TBAA type, found '1'
// -----
// whole
   #t = #llvm.loop_annotation<unroll = <width = 2>>
//                                      ^ expected each at most once: disable count runtimeDisable full followupUnrolled followupRemainder followupAll
// -----
// whole
   #t = #llvm.di_label<scope = <name = "f">>
//                             ^ expected an attribute with its name, found '<'
// -----
// whole
   func.func private @f(!llvm.struct<"a", (i8)>, !llvm.struct<"a", opaque>)
//                                               ^ struct "a" already has another body
