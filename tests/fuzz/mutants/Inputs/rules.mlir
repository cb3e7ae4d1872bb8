// Valid programs at the edges of the rules that src/dialects has.
func.func @f(%m: memref<8x6xf32>, %a: index) {
  %0 = memref.subview %m[7, 0] [1, 3] [1, 2] : memref<8x6xf32> to memref<3xf32, strided<[2], offset: 42>>
  %1 = memref.subview %m[%a, 2] [%a, 1] [2, 1] : memref<8x6xf32> to memref<?xf32, strided<[12], offset: ?>>
  %2 = memref.subview %m[0, 0] [2, 6] [1, 1] : memref<8x6xf32> to memref<2x6xf32>
  return
}
// -----
func.func @f(%m: memref<?x?xi8, strided<[?, 2], offset: 4>, 1>) {
  %0 = memref.subview %m[0, 1] [1, 1] [1, 1] : memref<?x?xi8, strided<[?, 2], offset: 4>, 1> to memref<1xi8, strided<[2], offset: 6>, 1>
  %1 = memref.transpose %m (i, j) -> (j, i) : memref<?x?xi8, strided<[?, 2], offset: 4>, 1> to memref<?x?xi8, strided<[2, ?], offset: 4>, 1>
  return
}
// -----
func.func @f(%m: memref<4xf32>) {
  %0 = memref.subview %m[3] [0] [1] : memref<4xf32> to memref<0xf32, strided<[1], offset: 3>>
  %1 = memref.subview %m[3] [4] [-1] : memref<4xf32> to memref<4xf32, strided<[-1], offset: 3>>
  return
}
// -----
func.func @f(%m: memref<2x3x4xf32, strided<[24, 4, 1], offset: 2>>) {
  %0 = memref.collapse_shape %m [[0], [1, 2]] : memref<2x3x4xf32, strided<[24, 4, 1], offset: 2>> into memref<2x12xf32, strided<[24, 1], offset: 2>>
  return
}
// -----
func.func @f(%m: memref<?x1x?xf32, strided<[?, 7, 2]>>, %n: memref<1x1xf32>) {
  %0 = memref.collapse_shape %m [[0, 1, 2]] : memref<?x1x?xf32, strided<[?, 7, 2]>> into memref<?xf32, strided<[?]>>
  %1 = memref.collapse_shape %n [] : memref<1x1xf32> into memref<f32>
  return
}
// -----
func.func @f(%m: memref<?x6xf32, strided<[16, 2]>>, %n: memref<f32, strided<[], offset: 3>>, %a: index) {
  %0 = memref.expand_shape %m [[0, 1], [2, 3]] output_shape [2, %a, 2, 3] : memref<?x6xf32, strided<[16, 2]>> into memref<2x?x2x3xf32, strided<[?, 16, 6, 2]>>
  %1 = memref.expand_shape %n [] output_shape [1] : memref<f32, strided<[], offset: 3>> into memref<1xf32, strided<[1], offset: 3>>
  return
}
// -----
func.func @f(%m: memref<4x2xf32>, %u: memref<*xf32>, %a: index) {
  %0 = memref.cast %m : memref<4x2xf32> to memref<?x2xf32, strided<[2, ?], offset: ?>>
  %1 = memref.memory_space_cast %m : memref<4x2xf32> to memref<4x2xf32, 3>
  %2 = memref.reinterpret_cast %u to offset: [1], sizes: [2, %a], strides: [%a, 1] : memref<*xf32> to memref<2x?xf32, strided<[?, 1], offset: 1>>
  return
}
// -----
func.func @f(%m: memref<64xi8>, %s: memref<2xindex>, %a: index) {
  %0 = memref.view %m[%a][%a] : memref<64xi8> to memref<?x2xf32>
  %1 = memref.reshape %m(%s) : (memref<64xi8>, memref<2xindex>) -> memref<8x?xi8>
  %2 = memref.realloc %m(%a) : memref<64xi8> to memref<?xi8>
  return
}
// -----
func.func @f(%m: memref<f32>, %x: f32) {
  %0 = memref.atomic_rmw addf %x, %m[] : (f32, memref<f32>) -> f32
  %1 = memref.generic_atomic_rmw %m[] : memref<f32> {
  ^bb0(%old: f32):
    %new = math.exp %old : f32
    memref.atomic_yield %new : f32
  }
  return
}
// -----
func.func @f(%m: memref<?x?xf32>, %u: memref<*xf32>, %n: index) {
  affine.for %i = 0 to %n {
    %one = arith.constant 1 : index
    %size = memref.dim %m, %one : memref<?x?xf32>
    %other = memref.dim %u, %one : memref<*xf32>
    %twice = arith.addi %size, %other : index
    %k = affine.apply affine_map<(d0)[s0] -> (d0 * s0 + 1)>(%i)[%twice]
    %l = affine.apply affine_map<(d0) -> (d0 - 1)>(%k)
    affine.for %j = affine_map<(d0) -> (d0)>(%l) to %twice {
      %x = affine.load %m[%j floordiv symbol(%size), %k mod 4] : memref<?x?xf32>
    }
  }
  return
}
// -----
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  scf.for %outer = %n to %n step %n {
    %any = affine.apply affine_map<(d0) -> (d0 + 1)>(%outer)
    %least = affine.min affine_map<()[s0] -> (s0, 3)>()[%outer]
    affine.parallel (%i) = (0) to (symbol(%n)) {
      %at:2 = affine.delinearize_index %i into (4, 4) : index, index
      affine.if affine_set<(d0)[s0] : (d0 - s0 >= 0)>(%at#0)[%n] {
        affine.store %x, %m[%at#0, %at#1] : memref<4x4xf32>
      }
    }
  }
  return
}
// -----
func.func @f(%n: index, %x: i32) {
  %one = arith.constant 1 : index
  scf.parallel (%i) = (%n) to (%n) step (%one) {
  }
  scf.index_switch %n
  case 1 { scf.yield }
  case 2 { scf.yield }
  default { }
  %sum = affine.parallel (%i) = (0) to (4) reduce ("addi") -> i32 {
    affine.yield %x : i32
  }
  scf.forall (%i) in (4) {
  }
  return
}
// -----
func.func @f(%c: i1, %x: i32) {
  cf.cond_br %c weights([0, 1]), ^a, ^b
^a:
  llvm.switch %x : i32, ^a [1: ^b] {branch_weights = array<i32: 1, 2>}
^b:
  return
}
// -----
llvm.func @f(%p: !llvm.ptr {llvm.noalias, llvm.align = 8 : i64}, %x: i32 {llvm.signext}) -> (!llvm.ptr {llvm.nonnull}) {
  %0 = llvm.load %p atomic syncscope("singlethread") acquire {alignment = 4 : i64} : !llvm.ptr -> i32
  llvm.store %x, %p atomic release {alignment = 4 : i64} : i32, !llvm.ptr
  %1 = llvm.load %p dereferenceable<bytes = 4> : !llvm.ptr -> !llvm.ptr
  llvm.return %1 : !llvm.ptr
}
// -----
llvm.func @f(%p: !llvm.ptr, %x: i64, %c: i1) {
  %0 = llvm.atomicrmw xchg %p, %x monotonic : !llvm.ptr, i64
  %1 = llvm.cmpxchg %p, %x, %x acq_rel acquire : !llvm.ptr, i64
  %2 = llvm.intr.expect %x, %x : i64
  llvm.intr.assume %c : i1
  llvm.intr.lifetime.start %p : !llvm.ptr
  llvm.return
}
// -----
llvm.comdat @group {
  llvm.comdat_selector @first any
  llvm.comdat_selector @"second one" largest
}
llvm.mlir.global linkonce_odr @x(1 : i32) comdat(@group::@"second one") : i32
llvm.func linkonce_odr @f() comdat(@group::@first) attributes {no_inline, optimize_none} {
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.mlir.addressof @far : !llvm.ptr<1>
  %1 = llvm.mlir.addressof @shared : !llvm.ptr
  llvm.return
}
llvm.mlir.global @far(1 : i32) {addr_space = 1 : i32} : i32
llvm.mlir.global common @shared(0 : i32) : i32
llvm.mlir.global appending @list(dense<0.0> : tensor<2xf32>) : !llvm.array<2 x f32>
llvm.mlir.global_ctors ctors = [@f], priorities = [0 : i32], data = [#llvm.zero]
llvm.mlir.alias weak @other : i32 {
  %0 = llvm.mlir.addressof @shared : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
// -----
llvm.func @f() {
  %0 = llvm.blockaddress <function = @f, tag = <id = 2>> : !llvm.ptr
  llvm.indirectbr %0 : !llvm.ptr, [^a]
^a:
  llvm.blocktag <id = 2>
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.mlir.constant([1 : i32, 2.0 : f64]) : !llvm.struct<(i32, f64)>
  %1 = llvm.mlir.constant(dense<1> : vector<2x2xi8>) : !llvm.array<2 x vector<2xi8>>
  %2 = llvm.mlir.constant([[1 : i8], [2 : i8]]) : !llvm.array<2 x struct<(i8)>>
  llvm.return
}
// -----
module @a attributes {my.note = 1} {
  module @a { }
}
module @b {
  func.func private @a(memref<f32> {llvm.noalias}, !llvm.struct<"s", opaque> {my.note})
}
// -----
func.func @f(%m: memref<8x8xf32, strided<[?, 1]>>, %n: memref<8xf32, strided<[2]>>, %i: index, %x: f32) {
  %0 = vector.load %m[%i, %i] : memref<8x8xf32, strided<[?, 1]>>, vector<4xf32>
  %1 = vector.load %n[%i] : memref<8xf32, strided<[2]>>, vector<1xf32>
  %2 = vector.transfer_read %n[%i], %x {in_bounds = [true]} : memref<8xf32, strided<[2]>>, vector<4xf32>
  vector.print str "text"
  return
}
// -----
#file = #llvm.di_file<"a.c" in "/">
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#code = #llvm.di_subprogram<scope = #file, name = "f", file = #file, line = 1>
#x = #llvm.di_local_variable<scope = #code, name = "x", line = 2, type = #int>
llvm.func @f(%x: i32) {
  llvm.intr.dbg.value #x = %x : i32
  llvm.return
}
// -----
#root = #llvm.tbaa_root<id = "C">
#char = #llvm.tbaa_type_desc<id = "char", members = {<#root, 0>}>
#tag = #llvm.tbaa_tag<base_type = #char, access_type = #char, offset = 0>
#loop = #llvm.loop_annotation<unroll = <disable = true>, mustProgress = true>
llvm.func @f(%p: !llvm.ptr) {
  llvm.br ^again
^again:
  %0 = llvm.load %p {tbaa = [#tag]} : !llvm.ptr -> i8
  llvm.br ^again {loop_annotation = #loop}
}
