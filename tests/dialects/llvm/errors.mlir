// Each ill-formed or unsupported op of the llvm dialect gets its own message.
// RUN: rm -rf %t && split-file %s %t
// RUN: ls %t/* | xargs -I{} sh -c 'not mlir-tjit --no-generate --compile-only {} 2>&1 | FileCheck {}'

//--- load-from-integer
// CHECK: :3:8: error: 'llvm.load' needs a pointer, not i32
llvm.func @f(%i: i32) {
  %0 = llvm.load %i : i32 -> i32
  llvm.return
}

//--- alignment
// CHECK: :3:8: error: 'llvm.alloca' needs an alignment that is a power of two below 2^31
llvm.func @f(%i: i32) {
  %0 = llvm.alloca %i x i32 {alignment = 3} : (i32) -> !llvm.ptr
  llvm.return
}

//--- alloca-count
// CHECK: :3:8: error: 'llvm.alloca' needs an integer as operand 0, not f32
llvm.func @f(%f: f32) {
  %0 = llvm.alloca %f x i32 : (f32) -> !llvm.ptr
  llvm.return
}

//--- alloca-opaque
// CHECK: :3:8: error: 'llvm.alloca' needs a type whose size is known, not !llvm.struct<"s", opaque>
llvm.func @f(%i: i32) {
  %0 = llvm.alloca %i x !llvm.struct<"s", opaque> : (i32) -> !llvm.ptr
  llvm.return
}

//--- member-range
// CHECK: :3:8: error: 'llvm.extractvalue' asks for member 2 of !llvm.struct<(i32, f32)>, which has none such
llvm.func @f(%s: !llvm.struct<(i32, f32)>) {
  %0 = llvm.extractvalue %s[2] : !llvm.struct<(i32, f32)>
  llvm.return
}

//--- member-of-scalar
// CHECK: :3:8: error: 'llvm.extractvalue' needs a struct or an array, not i32
llvm.func @f(%i: i32) {
  %0 = llvm.extractvalue %i[0] : i32
  llvm.return
}

//--- inserted-type
// CHECK: :3:8: error: 'llvm.insertvalue' puts i32 in the place of f32
llvm.func @f(%i: i32, %s: !llvm.struct<(i32, f32)>) {
  %0 = "llvm.insertvalue"(%s, %i) <{position = array<i64: 1>}>
    : (!llvm.struct<(i32, f32)>, i32) -> !llvm.struct<(i32, f32)>
  llvm.return
}

//--- index-by-value
// CHECK: :3:8: error: 'llvm.getelementptr' cannot index !llvm.struct<(i32)> with a value
llvm.func @f(%p: !llvm.ptr, %i: i32) {
  %0 = llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32)>
  llvm.return
}

//--- index-range
// CHECK: :3:30: error: this index does not fit in 32 bits; pass it as a value
llvm.func @f(%p: !llvm.ptr) {
  %0 = llvm.getelementptr %p[4294967296] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.return
}

//--- index-float
// CHECK: :3:8: error: 'llvm.getelementptr' needs integer indices, not f32
llvm.func @f(%p: !llvm.ptr, %f: f32) {
  %0 = llvm.getelementptr %p[%f] : (!llvm.ptr, f32) -> !llvm.ptr, i8
  llvm.return
}

//--- too-few-indices
// CHECK: :3:8: error: 'llvm.getelementptr' has fewer operands than dynamic indices
llvm.func @f(%p: !llvm.ptr) {
  %0 = "llvm.getelementptr"(%p) <{elem_type = i8, rawConstantIndices = array<i32: -2147483648>}>
    : (!llvm.ptr) -> !llvm.ptr
  llvm.return
}

//--- too-many-indices
// CHECK: :3:8: error: 'llvm.getelementptr' has more operands than dynamic indices
llvm.func @f(%p: !llvm.ptr, %i: i32) {
  %0 = "llvm.getelementptr"(%p, %i) <{elem_type = i8, rawConstantIndices = array<i32: 1>}>
    : (!llvm.ptr, i32) -> !llvm.ptr
  llvm.return
}

//--- fill
// CHECK: :3:3: error: 'llvm.intr.memset' needs an i8 to fill with
llvm.func @f(%p: !llvm.ptr, %i: i32) {
  "llvm.intr.memset"(%p, %i, %i) <{isVolatile = false}> : (!llvm.ptr, i32, i32) -> ()
  llvm.return
}

//--- unlike-operands
// CHECK: :3:8: error: 'llvm.intr.sadd.with.overflow' needs operands of one type
llvm.func @f(%i: i32, %b: i1) {
  %0 = "llvm.intr.sadd.with.overflow"(%i, %b) : (i32, i1) -> !llvm.struct<(i32, i1)>
  llvm.return
}

//--- integer-result
// CHECK: :3:8: error: 'llvm.intr.scmp' needs an integer result, not f32
llvm.func @f(%i: i32) {
  %0 = llvm.intr.scmp(%i, %i) : (i32, i32) -> f32
  llvm.return
}

//--- fence
// CHECK: :3:3: error: 'llvm.fence' needs the ordering acquire, release, acq_rel or seq_cst
llvm.func @f() {
  llvm.fence monotonic
  llvm.return
}

//--- atomic-update
// CHECK: :3:8: error: 'llvm.atomicrmw' needs a float as operand 1, not i32
llvm.func @f(%p: !llvm.ptr, %i: i32) {
  %0 = llvm.atomicrmw fadd %p, %i monotonic : !llvm.ptr, i32
  llvm.return
}

//--- va-start
// CHECK: :3:3: error: 'llvm.intr.vastart' must be in a variadic function
llvm.func @f(%p: !llvm.ptr) {
  llvm.intr.vastart %p : !llvm.ptr
  llvm.return
}

//--- va-arg
// CHECK: :3:8: error: 'llvm.va_arg' takes only scalars of up to 64 bits, not i128
llvm.func @f(%p: !llvm.ptr) {
  %0 = llvm.va_arg %p : (!llvm.ptr) -> i128
  llvm.return
}

//--- vararg
// CHECK: :3:3: error: 'llvm.call' needs a variadic function type after 'vararg'
llvm.func @f(%p: !llvm.ptr) {
  llvm.call %p() vararg(!llvm.func<void ()>) : !llvm.ptr, () -> ()
  llvm.return
}

//--- tag
// CHECK: :3:3: error: 'llvm.blocktag' needs the attribute 'tag'
llvm.func @f() {
  "llvm.blocktag"() : () -> ()
  llvm.return
}

//--- convention
// CHECK: :2:1: error: 'llvm.func' cannot follow the calling convention 'win64cc'; use C's
llvm.func win64cc @f()

//--- value-and-region
// CHECK: :2:1: error: 'llvm.mlir.global' has both a value and an initializer region
llvm.mlir.global @g(1 : i32) : i32 {
  %0 = llvm.mlir.zero : i32
  llvm.return %0 : i32
}

//--- initializer-type
// CHECK: :4:3: error: 'llvm.return' needs i32 as number 0 of its returned values, not i64
llvm.mlir.global @g() : i32 {
  %0 = llvm.mlir.zero : i64
  llvm.return %0 : i64
}

//--- member-count
// CHECK: :2:1: error: 'llvm.mlir.global' has a value with the wrong number of members for !llvm.struct<(i32, i32)>
llvm.mlir.global @g([1 : i32]) : !llvm.struct<(i32, i32)>

//--- huge
// CHECK: :2:1: error: a global of 2 GiB or more must start as zero
llvm.mlir.global @g(dense<1> : tensor<5000000000xi8>) : !llvm.array<5000000000 x i8>

//--- alias-cycle
// CHECK: :2:1: error: 'llvm.mlir.alias' leads back to itself
llvm.mlir.alias external @a : i32 {
  %0 = llvm.mlir.addressof @a : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

//--- alias-of-null
// CHECK: :2:1: error: 'llvm.mlir.alias' must give a symbol's address plus a constant
llvm.mlir.alias external @a : i32 {
  %0 = llvm.mlir.zero : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

//--- priorities
// CHECK: :3:1: error: 'llvm.mlir.global_ctors' needs a priority and data for each function
llvm.func @f()
llvm.mlir.global_ctors ctors = [@f], priorities = [], data = []

//--- no-landing-pad
// CHECK: :2:1: error: 'llvm.func' has an 'llvm.invoke' that unwinds to a block with no 'llvm.landingpad'
llvm.func @f(%p: !llvm.ptr) attributes {personality = @f} {
  llvm.invoke @f(%p) to ^done unwind ^done : (!llvm.ptr) -> ()
^done:
  llvm.return
}

//--- no-personality
// CHECK: :5:8: error: 'llvm.landingpad' needs to be in an 'llvm.func' with a personality
llvm.func @f() {
  llvm.invoke @f() to ^done unwind ^caught : () -> ()
^caught:
  %0 = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  llvm.resume %0 : !llvm.struct<(ptr, i32)>
^done:
  llvm.return
}

//--- result-of-a-throw
// CHECK: :6:15: error: %0 does not dominate this use
llvm.func @f() -> i32 attributes {personality = @f} {
  %0 = llvm.invoke @f() to ^done unwind ^caught : () -> i32
^caught:
  %1 = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  llvm.return %0 : i32
^done:
  llvm.return %0 : i32
}

//--- work-after-tail-call
// CHECK: :3:8: error: a 'musttail' call must be followed by the return of its result
llvm.func @f(%a: i32) -> i32 {
  %0 = llvm.call musttail @f(%a) : (i32) -> i32
  %1 = llvm.add %0, %a : i32
  llvm.return %1 : i32
}

//--- tail-call-across-conventions
// CHECK: :4:3: error: 'llvm.call' cannot be a 'musttail' call: the caller has another calling convention
llvm.func preserve_nonecc @g()
llvm.func @f() {
  llvm.call preserve_nonecc musttail @g() : () -> ()
  llvm.return
}

//--- ifunc
// CHECK: :2:1: error: 'llvm.mlir.ifunc' is not supported; call through a function pointer instead
llvm.mlir.ifunc external @f : !llvm.func<void ()>, !llvm.ptr @resolve
