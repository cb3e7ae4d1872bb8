// Calls to and from clang's code: arguments beyond the registers, the registers that a callee
// keeps, streaming functions, and ZA that is lent or shared.
// REQUIRES: qemu
// RUN: clang-22 --target=aarch64-linux-gnu -march=armv9-a+sme -O1 -shared -fPIC %S/Inputs/other-side.c %S/Inputs/sme-routines.s -o %t.so
// RUN: at-lengths mlir-tjit %s --shared-libs=%t.so > %t.out
// RUN: grep -v lengths %t.out | sort | uniq -c | FileCheck %s --match-full-lines
// CHECK:      3 7
// CHECK-NEXT: 6 others 12310011
// CHECK-NEXT: 9 registers kept
// CHECK-NEXT: 3 streaming entered
// CHECK-NEXT: 3 streaming length
// CHECK-NEXT: 6 vectors 123456789
// CHECK-NEXT: 3 za 42
// CHECK-NOT:  {{.}}
!z = vector<[4]xi32>
!zz = vector<[8]xi32>
!p = vector<[16]xi1>
!many = (!z, f64, !zz, !p, !z, !z, !p, !z, !zz, !z, !z, !p, !p, !p, i32) -> !zz
func.func private @c_many(!z, f64, !zz, !p, !z, !z, !p, !z, !zz, !z, !z, !p, !p, !p, i32) -> !zz
func.func private @c_prints(!zz)
func.func private @c_calls_many(!many)
func.func private @c_checks_registers((!p) -> !p)
func.func private @c_clobbers_registers()
func.func private @c_streaming_bytes() -> index attributes {arm_streaming}
func.func private @c_calls_streaming(() -> index)
func.func private @c_uses_za()
func.func private @c_lends_za(() -> (), () -> ())

func.func @pair(%low: !z, %high: !z) -> !zz {
  %none = ub.poison : !zz
  %half = vector.scalable.insert %low, %none[0] : !z into !zz
  %both = vector.scalable.insert %high, %half[4] : !z into !zz
  return %both : !zz
}

// The same arguments as c_calls_many gives.
func.func @calls_many() {
  %v1 = arith.constant dense<1> : !z
  %v2 = arith.constant dense<2> : !z
  %v3 = arith.constant dense<3> : !z
  %v4 = arith.constant dense<4> : !z
  %v5 = arith.constant dense<5> : !z
  %v6 = arith.constant dense<6> : !z
  %v7 = arith.constant dense<7> : !z
  %v8 = arith.constant dense<8> : !z
  %v9 = arith.constant dense<9> : !z
  %yes = arith.constant dense<true> : !p
  %no = arith.constant dense<false> : !p
  %x = arith.constant 2.0 : f64
  %number = arith.constant 3 : i32
  %pair = call @pair(%v2, %v3) : (!z, !z) -> !zz
  %copied_pair = call @pair(%v7, %v8) : (!z, !z) -> !zz
  %result = call @c_many(%v1, %x, %pair, %yes, %v4, %v5, %no, %v6, %copied_pair, %v9, %v1, %no, %yes, %yes, %number)
      : (!z, f64, !zz, !p, !z, !z, !p, !z, !zz, !z, !z, !p, !p, !p, i32) -> !zz
  call @c_prints(%result) : (!zz) -> ()
  return
}

// With the way out proved above, passing them on proves the way in.
func.func @many(%a: !z, %x: f64, %pair: !zz, %p: !p, %b: !z, %c: !z, %q: !p, %d: !z, %copied_pair: !zz,
                %e: !z, %copied: !z, %r: !p, %s: !p, %copied_mask: !p, %number: i32) -> !zz {
  %result = call @c_many(%a, %x, %pair, %p, %b, %c, %q, %d, %copied_pair, %e, %copied, %r, %s, %copied_mask, %number)
      : (!z, f64, !zz, !p, !z, !z, !p, !z, !zz, !z, !z, !p, !p, !p, i32) -> !zz
  return %result : !zz
}

func.func @calls(%p: !p) -> !p {
  call @c_clobbers_registers() : () -> ()
  return %p : !p
}

func.func @switches(%p: !p) -> !p attributes {arm_locally_streaming} {
  return %p : !p
}

// It makes no call, and needs more registers than are its own.
func.func @crowded(%p: !p) -> !p {
  %bytes = arith.extsi %p : !p to vector<[16]xi8>
  %words = arith.extsi %bytes : vector<[16]xi8> to vector<[16]xi32>
  %more = llvm.intr.stepvector : vector<[16]xi32>
  %sums = arith.addi %words, %more : vector<[16]xi32>
  %q = arith.cmpi slt, %sums, %words : vector<[16]xi32>
  %r = arith.cmpi slt, %more, %sums : vector<[16]xi32>
  %s = arith.xori %q, %r : !p
  %t = arith.andi %s, %p : !p
  return %t : !p
}

func.func @streaming_bytes() -> index attributes {arm_streaming} {
  %c16 = arith.constant 16 : index
  %scale = vector.vscale
  %bytes = arith.muli %scale, %c16 : index
  return %bytes : index
}

func.func @private_za() attributes {arm_locally_streaming, arm_new_za} {
  %all = arith.constant dense<true> : vector<[4]xi1>
  %row = arith.constant 1 : i32
  %sevens = arith.constant dense<7> : !z
  "arm_sme.intr.write.horiz"(%row, %all, %sevens) <{tile_id = 0 : i32}> : (i32, vector<[4]xi1>, !z) -> ()
  call @c_uses_za() : () -> ()
  %zeros = arith.constant dense<0> : !z
  %kept = "arm_sme.intr.read.horiz"(%zeros, %all, %row) <{tile_id = 0 : i32}> : (!z, vector<[4]xi1>, i32) -> !z
  %least = vector.reduction <minsi>, %kept : !z into i32
  vector.print %least : i32
  return
}

// Adds 2 to the tile's last row, since a slice's number wraps.
func.func @shared_za() attributes {arm_streaming, arm_inout_za} {
  %all = arith.constant dense<true> : vector<[4]xi1>
  %last = arith.constant -1 : i32
  %twos = arith.constant dense<2> : !z
  %old = "arm_sme.intr.read.horiz"(%twos, %all, %last) <{tile_id = 0 : i32}> : (!z, vector<[4]xi1>, i32) -> !z
  %new = arith.addi %old, %twos : !z
  "arm_sme.intr.write.horiz"(%last, %all, %new) <{tile_id = 0 : i32}> : (i32, vector<[4]xi1>, !z) -> ()
  return
}

func.func @main() {
  call @calls_many() : () -> ()
  %many = constant @many : !many
  call @c_calls_many(%many) : (!many) -> ()
  %calls = constant @calls : (!p) -> !p
  %switches = constant @switches : (!p) -> !p
  %crowded = constant @crowded : (!p) -> !p
  call @c_checks_registers(%calls) : ((!p) -> !p) -> ()
  call @c_checks_registers(%switches) : ((!p) -> !p) -> ()
  call @c_checks_registers(%crowded) : ((!p) -> !p) -> ()
  %bytes = call @c_streaming_bytes() : () -> index
  %length = arm_sme.streaming_vl <byte>
  %is_length = arith.cmpi eq, %bytes, %length : index
  scf.if %is_length {
    vector.print str "streaming length\n"
  }
  %streaming = constant @streaming_bytes : () -> index
  call @c_calls_streaming(%streaming) : (() -> index) -> ()
  %private = constant @private_za : () -> ()
  %shared = constant @shared_za : () -> ()
  call @c_lends_za(%private, %shared) : (() -> (), () -> ()) -> ()
  return
}
