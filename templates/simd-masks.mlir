// Masks, and what obeys them. For registers of up to 32 bytes a mask is a vector whose lanes are all
// ones or all zeros. For those of 64 it has a bit for each lane.

// requires vectors

// list INTS = i8:16: i16:8: i32:4: i64:2:
// list FLOATS = f32:i32:4: f64:i64:2:
// list WIDEST = i8:64 i16:32 i32:16 i64:8
// list ICMP = eq ne sgt sge ugt uge
// list FCMP = oeq ogt oge one ord ueq ugt uge une uno

// only x86_64-v3
// list INTS = $INTS i8:32:.v256 i16:16:.v256 i32:8:.v256 i64:4:.v256
// list FLOATS = $FLOATS f32:i32:8:.v256 f64:i64:4:.v256

// Comparisons. Of each mirrored pair there is only "greater".

// for T:N:W in $INTS
// for V in vector<${N}x$T>
// for P in $ICMP
func.func @simd.$P.$T$W(%a: $V, %b: $V) -> $V {
  %holds = arith.cmpi $P, %a, %b : $V
  %r = arith.extsi %holds : vector<${N}xi1> to $V
  return %r : $V
}

// for T:MASK:N:W in $FLOATS
// for V in vector<${N}x$T>
// for P in $FCMP
func.func @simd.$P.$T$W(%a: $V, %b: $V) -> vector<${N}x$MASK> {
  %holds = arith.cmpf $P, %a, %b : $V
  %r = arith.extsi %holds : vector<${N}xi1> to vector<${N}x$MASK>
  return %r : vector<${N}x$MASK>
}

// only x86_64-v3
// for OP:TYPES:PREDICATES in cmpi:"$WIDEST":"$ICMP" cmpf:"f32:16 f64:8":"$FCMP"
// for T:N in $TYPES
// for P in $PREDICATES
func.func @simd.$P.$T.v512(%a: vector<${N}x$T>, %b: vector<${N}x$T>) -> vector<${N}xi1>
    attributes {tjit.inline, tjit.features = "avx512f"} {
  %r = arith.$OP $P, %a, %b : vector<${N}x$T>
  return %r : vector<${N}xi1>
}

// Selects.

// On bytes whatever the lanes are, since only there does LLVM find AArch64's one instruction.
// only x86_64 aarch64
// for T:N:W in $INTS
// for V in vector<16xi8>
func.func @simd.select.$T(%mask: $V, %a: $V, %b: $V) -> $V {
  %change = arith.xori %a, %b : $V
  %wanted = arith.andi %change, %mask : $V
  %r = arith.xori %wanted, %b : $V
  return %r : $V
}

// only x86_64-v3
// for T:LANE:N128:N256 in i8:i8:16:32 i16:i8:16:32 i32:i32:4:8 i64:i64:2:4
// for N:W in $N128: $N256:.v256
// for V in vector<${N}x$LANE>
func.func @simd.select.$T$W(%mask: $V, %a: $V, %b: $V) -> $V {
  %zero = arith.constant dense<0> : $V
  %holds = arith.cmpi slt, %mask, %zero : $V
  %r = arith.select %holds, %a, %b : vector<${N}xi1>, $V
  return %r : $V
}

// Between the two kinds of mask, and integers.

// only x86_64-v3
// for T:N in $WIDEST
// for V:M in vector<${N}x$T>:vector<${N}xi1>
func.func @simd.select.$T.v512(%mask: $M, %a: $V, %b: $V) -> $V
    attributes {tjit.inline, tjit.features = "avx512f"} {
  %r = arith.select %mask, %a, %b : $M, $V
  return %r : $V
}
func.func @simd.to_ones.$T.v512(%mask: $M) -> $V attributes {tjit.inline, tjit.features = "avx512f"} {
  %r = arith.extsi %mask : $M to $V
  return %r : $V
}
func.func @simd.from_ones.$T.v512(%a: $V) -> $M attributes {tjit.inline, tjit.features = "avx512f"} {
  %zero = arith.constant dense<0> : $V
  %r = arith.cmpi slt, %a, %zero : $V
  return %r : $M
}

// only x86_64-v3
// for NAME in and or xor
func.func @simd.$NAME.i64.bits(%a: vector<64xi1>, %b: vector<64xi1>) -> vector<64xi1>
    attributes {tjit.inline, tjit.features = "avx512f"} {
  %r = llvm.$NAME %a, %b : vector<64xi1>
  return %r : vector<64xi1>
}

// only x86_64-v3
func.func @simd.signs.i8.bits(%mask: vector<64xi1>) -> i64
    attributes {tjit.inline, tjit.features = "avx512f"} {
  %r = llvm.bitcast %mask : vector<64xi1> to i64
  return %r : i64
}

// list SIGNED = 16::

// only x86_64-v3
// list SIGNED = $SIGNED 32:.v256: 64:.v512:avx512f

// for N:W:F in $SIGNED
func.func @simd.signs.i8$W(%a: vector<${N}xi8>) -> i$N attributes {tjit.features = "$F"} {
  %zero = arith.constant dense<0> : vector<${N}xi8>
  %negative = arith.cmpi slt, %a, %zero : vector<${N}xi8>
  %r = llvm.bitcast %negative : vector<${N}xi1> to i$N
  return %r : i$N
}

// Memory. Only the lanes whose mask is set are touched, and the others are loaded as zeros.

// only x86_64-v3
// for T:SIZE:N128:N256 in i32:d:4:8 i64:q:2:4
// for N:W:BITS in $N128:: $N256:.v256:.256
// for V in vector<${N}x$T>
func.func @simd.masked_load.$T$W(%address: !llvm.ptr, %mask: $V) -> $V {
  %r = llvm.call_intrinsic "llvm.x86.avx2.maskload.$SIZE$BITS"(%address, %mask)
      : (!llvm.ptr, $V) -> $V
  return %r : $V
}
func.func @simd.masked_store.$T$W(%address: !llvm.ptr, %mask: $V, %values: $V) {
  llvm.call_intrinsic "llvm.x86.avx2.maskstore.$SIZE$BITS"(%address, %mask, %values)
      : (!llvm.ptr, $V, $V) -> ()
  return
}

// only x86_64-v3
// for T:N:W in i8:16: i16:8: i8:32:.v256 i16:16:.v256
// for V:M in vector<${N}x$T>:vector<${N}xi1>
func.func @simd.masked_load.$T$W(%address: !llvm.ptr, %mask: $V) -> $V
    attributes {tjit.inline, tjit.features = "avx512f"} {
  %zero = arith.constant dense<0> : $V
  %active = arith.cmpi slt, %mask, %zero : $V
  %r = llvm.intr.masked.load %address, %active, %zero {alignment = 1 : i32}
      : (!llvm.ptr, $M, $V) -> $V
  return %r : $V
}
func.func @simd.masked_store.$T$W(%address: !llvm.ptr, %mask: $V, %values: $V)
    attributes {tjit.inline, tjit.features = "avx512f"} {
  %zero = arith.constant dense<0> : $V
  %active = arith.cmpi slt, %mask, %zero : $V
  llvm.intr.masked.store %values, %address, %active {alignment = 1 : i32} : $V, $M into !llvm.ptr
  return
}

// only x86_64-v3
// for T:N in $WIDEST
// for V:M in vector<${N}x$T>:vector<${N}xi1>
func.func @simd.masked_load.$T.v512(%address: !llvm.ptr, %mask: $M) -> $V
    attributes {tjit.inline, tjit.features = "avx512f"} {
  %zero = arith.constant dense<0> : $V
  %r = llvm.intr.masked.load %address, %mask, %zero {alignment = 1 : i32}
      : (!llvm.ptr, $M, $V) -> $V
  return %r : $V
}
func.func @simd.masked_store.$T.v512(%address: !llvm.ptr, %mask: $M, %values: $V)
    attributes {tjit.inline, tjit.features = "avx512f"} {
  llvm.intr.masked.store %values, %address, %mask {alignment = 1 : i32} : $V, $M into !llvm.ptr
  return
}

// Indices are signed and count elements. They are as wide as the elements, or for `gather_far`
// twice as wide; the mask and the key's register are the indices'.

// only x86_64-v3
// for T:SIZE:BYTES:N128:N256 in i32:d:4:4:8 i64:q:8:2:4
// for N:W:BITS in $N128:: $N256:.v256:.256
// for V in vector<${N}x$T>
func.func @simd.gather.$T$W(%base: !llvm.ptr, %mask: $V, %indices: $V) -> $V attributes {tjit.inline} {
  %zero = arith.constant dense<0> : $V
  %scale = arith.constant $BYTES : i8
  %r = llvm.call_intrinsic "llvm.x86.avx2.gather.$SIZE.$SIZE$BITS"(%zero, %base, %indices, %mask, %scale)
      : ($V, !llvm.ptr, $V, $V, i8) -> $V
  return %r : $V
}

// only x86_64-v3
func.func @simd.gather_far.i32.v256(%base: !llvm.ptr, %mask: vector<4xi64>, %indices: vector<4xi64>)
    -> vector<4xi32> attributes {tjit.inline} {
  %zero = arith.constant dense<0> : vector<4xi32>
  %scale = arith.constant 4 : i8
  %narrow = arith.trunci %mask : vector<4xi64> to vector<4xi32>
  %r = llvm.call_intrinsic "llvm.x86.avx2.gather.q.d.256"(%zero, %base, %indices, %narrow, %scale)
      : (vector<4xi32>, !llvm.ptr, vector<4xi64>, vector<4xi32>, i8) -> vector<4xi32>
  return %r : vector<4xi32>
}

// only x86_64-v3
// for FAR:T:INDEX:N:BYTES:SIZES in "":i32:i32:16:4:dpi "":i64:i64:8:8:qpq _far:i32:i64:8:4:qpi
// for V:M:INDICES in vector<${N}x$T>:vector<${N}xi1>:vector<${N}x$INDEX>
func.func @simd.gather$FAR.$T.v512(%base: !llvm.ptr, %mask: $M, %indices: $INDICES) -> $V
    attributes {tjit.inline, tjit.features = "avx512f"} {
  %zero = arith.constant dense<0> : $V
  %scale = arith.constant $BYTES : i32
  %r = llvm.call_intrinsic "llvm.x86.avx512.mask.gather.$SIZES.512"(%zero, %base, %indices, %mask, %scale)
      : ($V, !llvm.ptr, $INDICES, $M, i32) -> $V
  return %r : $V
}
func.func @simd.scatter$FAR.$T.v512(%base: !llvm.ptr, %mask: $M, %indices: $INDICES, %values: $V)
    attributes {tjit.inline, tjit.features = "avx512f"} {
  %scale = arith.constant $BYTES : i32
  llvm.call_intrinsic "llvm.x86.avx512.mask.scatter.$SIZES.512"(%base, %mask, %indices, %values, %scale)
      : (!llvm.ptr, $M, $INDICES, $V, i32) -> ()
  return
}

// `compress` moves the active lanes to the front, and `expand` moves them back. What the other lanes
// get is of no use. `count` says how many there are.

// only x86_64-v3
// for T:N in i32:16 i64:8
// for V:M in vector<${N}x$T>:vector<${N}xi1>
// for NAME in compress expand
func.func @simd.$NAME.$T.v512(%mask: $M, %values: $V) -> $V
    attributes {tjit.inline, tjit.features = "avx512f"} {
  %r = llvm.call_intrinsic "llvm.x86.avx512.mask.$NAME"(%values, %values, %mask) : ($V, $V, $M) -> $V
  return %r : $V
}

// only x86_64-v3
// for T:N in i32:16 i64:8
func.func @simd.count.$T.v512(%mask: vector<${N}xi1>) -> i64
    attributes {tjit.inline, tjit.features = "avx512f"} {
  %bits = llvm.bitcast %mask : vector<${N}xi1> to i$N
  %word = arith.extui %bits : i$N to i64
  %r = math.ctpop %word : i64
  return %r : i64
}

// only x86_64-v3
// for T:N in i32:8 i64:4
func.func private @bits.$T(%mask: vector<${N}x$T>) -> i64 {
  %zero = arith.constant dense<0> : vector<${N}x$T>
  %active = arith.cmpi slt, %mask, %zero : vector<${N}x$T>
  %bits = llvm.bitcast %active : vector<${N}xi1> to i$N
  %r = arith.extui %bits : i$N to i64
  return %r : i64
}
func.func @simd.count.$T.v256(%mask: vector<${N}x$T>) -> i64 attributes {tjit.inline} {
  %bits = func.call @bits.$T(%mask) : (vector<${N}x$T>) -> i64
  %r = math.ctpop %bits : i64
  return %r : i64
}

// The lanes' numbers, a byte each, move as the lanes should. A 64-bit lane is two of 32 bits.
// only x86_64-v3
// for T in i32 i64
// for NAME:OP in compress:pext expand:pdep
func.func @simd.$NAME.$T.v256(%mask: vector<8xi32>, %values: vector<8xi32>) -> vector<8xi32>
    attributes {tjit.inline} {
  %bits = func.call @bits.i32(%mask) : (vector<8xi32>) -> i64
  %each_byte = arith.constant 0x0101010101010101 : i64
  %numbers = arith.constant 0x0706050403020100 : i64
  %whole_byte = arith.constant 255 : i64
  %ones = llvm.call_intrinsic "llvm.x86.bmi.pdep.64"(%bits, %each_byte) : (i64, i64) -> i64
  %active = arith.muli %ones, %whole_byte : i64
  %moved = llvm.call_intrinsic "llvm.x86.bmi.$OP.64"(%numbers, %active) : (i64, i64) -> i64
  %bytes = llvm.bitcast %moved : i64 to vector<8xi8>
  %indices = arith.extui %bytes : vector<8xi8> to vector<8xi32>
  %r = llvm.call_intrinsic "llvm.x86.avx2.permd"(%values, %indices)
      : (vector<8xi32>, vector<8xi32>) -> vector<8xi32>
  return %r : vector<8xi32>
}
