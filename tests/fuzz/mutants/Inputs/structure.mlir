// Seeds for what spans ops, which seeds.py cannot cut out of other tests.
llvm.mlir.global internal constant @text("hi\00") {addr_space = 0 : i32, alignment = 1 : i64, dso_local}
llvm.func @printf(!llvm.ptr {llvm.noundef}, ...) -> i32
llvm.func @main(%n: i32 {llvm.noundef, llvm.signext}) -> (i32 {llvm.noundef}) attributes {no_unwind, passthrough = ["nofree", ["stack-protector-buffer-size", "8"]], target_cpu = "x86-64"} {
  %0 = llvm.mlir.addressof @text : !llvm.ptr
  %1 = llvm.call tail @printf(%0, %n) vararg(!llvm.func<i32 (ptr, ...)>) {no_unwind} : (!llvm.ptr {llvm.noundef}, i32) -> i32
  llvm.return %1 : i32
}
// -----
llvm.mlir.global external @numbers(dense<[1, 2, 3]> : tensor<3xi32>) {addr_space = 0 : i32} : !llvm.array<3 x i32>
llvm.mlir.global private unnamed_addr @half(0.5 : f64) {section = ".data"} : f64
llvm.mlir.global internal thread_local @counter(7 : i16) : i16
llvm.mlir.global internal @pair() : !llvm.struct<(i8, ptr)> {
  %0 = llvm.mlir.zero : !llvm.struct<(i8, ptr)>
  %1 = llvm.mlir.addressof @numbers : !llvm.ptr
  %2 = llvm.insertvalue %1, %0[1] : !llvm.struct<(i8, ptr)>
  llvm.return %2 : !llvm.struct<(i8, ptr)>
}
// -----
llvm.comdat @groups {
  llvm.comdat_selector @start any
}
llvm.func linkonce_odr @start() comdat(@groups::@start) attributes {frame_pointer = #llvm.framePointerKind<all>, memory_effects = #llvm.memory_effects<other = none, argMem = read, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>, target_features = #llvm.target_features<["+sse2"]>, uwtable_kind = #llvm.uwtableKind<async>} {
  llvm.return
}
llvm.mlir.global_ctors ctors = [@start], priorities = [1 : i32], data = [#llvm.zero]
llvm.mlir.alias external @other : !llvm.func<void ()> {
  %0 = llvm.mlir.addressof @start : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
// -----
#root = #llvm.tbaa_root<id = "root">
#int = #llvm.tbaa_type_desc<id = "int", members = {<#root, 0>}>
#tag = #llvm.tbaa_tag<base_type = #int, access_type = #int, offset = 0>
#loop = #llvm.loop_annotation<mustProgress = true>
llvm.func fastcc @sum(%p: !llvm.ptr {llvm.align = 4 : i64, llvm.byval = i32}, %n: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%n : i32)
^loop(%i: i32):
  %x = llvm.load %p {alignment = 4 : i64, tbaa = [#tag]} : !llvm.ptr -> i32
  %next = llvm.sub %i, %one overflow<nsw> : i32
  %more = llvm.icmp "sgt" %next, %x : i32
  llvm.cond_br %more weights([9, 1]), ^loop(%next : i32), ^done {loop_annotation = #loop}
^done:
  llvm.switch %x : i32, ^end [
    1: ^loop(%one : i32),
    5: ^end
  ]
^end:
  llvm.return %x : i32
}
// -----
#here = loc("a.c":3:4)
module @outer attributes {llvm.target_triple = "x86_64-unknown-linux-gnu", my.note = [1 : i8, {a = 2.0, b}, array<i16: 1, 2>, @twice]} {
  func.func private @outside(i64 {my.hint = "x"}, memref<?xf32>) -> f32 loc(unknown)
  func.func @twice(%x: i64 loc("x"), %m: memref<?xf32>) -> (f32, f32) attributes {llvm.emit_c_interface} {
    %0 = call @outside(%x, %m) : (i64, memref<?xf32>) -> f32 loc(callsite(#here at "b.c":1:2))
    %f = constant @outside : (i64, memref<?xf32>) -> f32 loc(fused[#here, "c.c":1:1])
    %1 = call_indirect %f(%x, %m) : (i64, memref<?xf32>) -> f32 loc("name"(#here))
    return %0, %1 : f32, f32 loc(#later)
  }
}
#later = loc("a.c":5:6 to 7:8)
// -----
func.func @choose(%c: i1, %x: i32) -> i32 {
  cf.assert %c, "holds"
  cf.cond_br %c, ^a(%x : i32), ^b
^a(%y: i32):
  cf.switch %y : i32, [
    default: ^b,
    4: ^a(%x : i32)
  ]
^b:
  %z = arith.addi %x, %x overflow<nsw, nuw> : i32
  return %z : i32
}
// -----
#map = affine_map<(d0)[s0] -> (d0 * 2 + s0)>
#set = affine_set<(d0) : (d0 - 1 >= 0)>
!table = memref<2x2xf32>
memref.global "private" constant @table : !table = dense<[[1.0, 2.0], [3.0, 4.0]]> {alignment = 64 : i64}
memref.global @spare : memref<i8> = uninitialized
func.func @walk(%n: index) {
  %t = memref.get_global @table : !table
  affine.for %i = 0 to %n step 2 {
    %j = affine.apply #map(%i)[%n]
    affine.if #set(%j) {
      %x = affine.load %t[%i mod 2, symbol(%n) floordiv 4] : !table
      %y = arith.mulf %x, %x fastmath<nnan, contract> : f32
    }
  }
  return
}
