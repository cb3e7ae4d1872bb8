// Each function computes with its arguments, so that a wrong layout shows. Bytes are lowest first.

// do packed odd 4 x05 xfeff01 x01
// CHECK: odd: 03000000
llvm.func @odd(%a: i3, %b: i17, %c: i1) -> i17 {
  %wide = llvm.zext %a : i3 to i17
  %sum = llvm.add %wide, %b : i17
  %chosen = llvm.select %c, %sum, %b : i1, i17
  llvm.return %chosen : i17
}

// do packed extended 5 x1e xffffff
// CHECK-NEXT: extended: fdffff0000
llvm.func @extended(%a: i5 {llvm.signext}, %b: i24 {llvm.zeroext}) -> (i33 {llvm.signext}) {
  %x = llvm.sext %a : i5 to i33
  %y = llvm.zext %b : i24 to i33
  %sum = llvm.add %x, %y : i33
  llvm.return %sum : i33
}

// do packed wide 25 x01 xffffffffffffffff0100000000000080 x020000000000000001
// CHECK-NEXT: wide: 02000000000000000300000000000080000000000000000000
llvm.func @wide(%a: i8, %b: i128, %c: i65) -> i200 {
  %x = llvm.zext %a : i8 to i200
  %y = llvm.zext %b : i128 to i200
  %z = llvm.zext %c : i65 to i200
  %some = llvm.add %x, %y : i200
  %sum = llvm.add %some, %z : i200
  llvm.return %sum : i200
}

// 1.5 + 2 + 1 = 4.5
// do packed floats 16 x003e x0040 x0000000000000000000000000000ff3f
// CHECK-NEXT: floats: 00000000000000000000000000200140
llvm.func @floats(%a: f16, %b: bf16, %c: f128) -> f128 {
  %single = llvm.fpext %a : f16 to f32
  %other = llvm.fpext %b : bf16 to f32
  %some = llvm.fadd %single, %other : f32
  %quad = llvm.fpext %some : f32 to f128
  %sum = llvm.fadd %quad, %c : f128
  llvm.return %sum : f128
}

// do packed swap 16 x07000000000000000000000000000440
// CHECK-NEXT: swap: 00000000000004400700000000000000
llvm.func @swap(%pair: !llvm.struct<(i8, f64)>) -> !llvm.struct<(f64, i8)> {
  %a = llvm.extractvalue %pair[0] : !llvm.struct<(i8, f64)>
  %b = llvm.extractvalue %pair[1] : !llvm.struct<(i8, f64)>
  %none = llvm.mlir.poison : !llvm.struct<(f64, i8)>
  %half = llvm.insertvalue %b, %none[0] : !llvm.struct<(f64, i8)>
  %swapped = llvm.insertvalue %a, %half[1] : !llvm.struct<(f64, i8)>
  llvm.return %swapped : !llvm.struct<(f64, i8)>
}

!nested = !llvm.struct<packed (i8, struct<"inner", (i16, array<3 x i32>)>, i1, array<4 x i64>)>
// Its result is too large for registers.
// do packed nested 50 x010200000003000000040000000500000001060000000000000007000000000000000800000000000000ff00000000000000
// CHECK-NEXT: nested: 0102000000ff000000040000000500000001060000000000000007000000000000000800000000000000ff00000000000000
llvm.func @nested(%whole: !nested) -> !nested {
  %last = llvm.extractvalue %whole[3, 3] : !nested
  %low = llvm.trunc %last : i64 to i32
  %changed = llvm.insertvalue %low, %whole[1, 1, 0] : !nested
  llvm.return %changed : !nested
}

// do packed long_array 70 x00010203040506070809000102030405060708090001020304050607080900010203040506070809000102030405060708090001020304050607080900010203040506070877
// CHECK-NEXT: long_array: 7701020304{{([0-9]{128})}}77
llvm.func @long_array(%all: !llvm.array<70 x i8>) -> !llvm.array<70 x i8> {
  %last = llvm.extractvalue %all[69] : !llvm.array<70 x i8>
  %changed = llvm.insertvalue %last, %all[0] : !llvm.array<70 x i8>
  llvm.return %changed : !llvm.array<70 x i8>
}

// do packed empty 1 x x09
// CHECK-NEXT: empty: 09
llvm.func @empty(%none: !llvm.struct<()>, %x: i8) -> i8 {
  llvm.return %x : i8
}

// do packed lanes 12 x010203 x0000803f0000004000004040
// CHECK-NEXT: lanes: 0000803f0000804000001041
llvm.func @lanes(%a: vector<3xi8>, %b: vector<3xf32>) -> vector<3xf32> {
  %x = llvm.uitofp %a : vector<3xi8> to vector<3xf32>
  %product = llvm.fmul %x, %b : vector<3xf32>
  llvm.return %product : vector<3xf32>
}

// do packed masked 64 x85 x0100020003000400050006000700ffff
// CHECK-NEXT: masked: 01{{(0{30})}}03{{(0{78})}}ffffffffffffffff
llvm.func @masked(%mask: vector<8xi1>, %a: vector<8xi16>) -> vector<8xi64> {
  %x = llvm.sext %a : vector<8xi16> to vector<8xi64>
  %zero = llvm.mlir.zero : vector<8xi64>
  %chosen = llvm.select %mask, %x, %zero : vector<8xi1>, vector<8xi64>
  llvm.return %chosen : vector<8xi64>
}

// do packed less 1 x01050207 x2244
// CHECK-NEXT: less: 05
llvm.func @less(%a: vector<4xi8>, %b: vector<4xi4>) -> vector<4xi1> {
  %x = llvm.zext %b : vector<4xi4> to vector<4xi8>
  %is_less = llvm.icmp "ult" %a, %x : vector<4xi8>
  llvm.return %is_less : vector<4xi1>
}

// do packed rows 8 x01000000020000000a00000014000000
// CHECK-NEXT: rows: 0b00000016000000
llvm.func @rows(%both: !llvm.array<2 x vector<2xi32>>) -> vector<2xi32> {
  %a = llvm.extractvalue %both[0] : !llvm.array<2 x vector<2xi32>>
  %b = llvm.extractvalue %both[1] : !llvm.array<2 x vector<2xi32>>
  %sum = llvm.add %a, %b : vector<2xi32>
  llvm.return %sum : vector<2xi32>
}

// The last arguments go on the stack.
// do packed many i64 1 2 3 4 5 6 7 8 x09000000000000000000000000000000 x0a0000
// CHECK-NEXT: many: 27
llvm.func @many(%a: i64, %b: i64, %c: i64, %d: i64, %e: i64, %f: i64, %g: i64, %h: i64, %i: i128,
                %j: i24) -> i64 {
  %x = llvm.trunc %i : i128 to i64
  %y = llvm.zext %j : i24 to i64
  %some = llvm.add %x, %y : i64
  %sum = llvm.add %some, %h : i64
  llvm.return %sum : i64
}

// do packed words 4 x81 x0000c03f
// CHECK-NEXT: words: 0000fbc2
llvm.func @words(%a: i8, %b: f32) -> f32 {
  %x = llvm.sitofp %a : i8 to f32
  %sum = llvm.fadd %x, %b : f32
  llvm.return %sum : f32
}
