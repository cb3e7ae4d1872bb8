// The forms that MLIR 18 to 21 had.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
!matrix = tensor<2x3xi8>
!image = tensor<1x2x3x1xi8>
!bytes = tensor<*xi8>
!words = tensor<*xi32>
tosa.variable @v : !matrix

func.func @words(%t: !words) {
  %flat = tosa.reshape %t {new_shape = array<i64: -1>} : (!words) -> tensor<?xi32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %flat, %c0 : tensor<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %x = tensor.extract %flat[%i] : tensor<?xi32>
    vector.print %x : i32 punctuation <comma>
  }
  vector.print punctuation <newline>
  return
}

func.func @bytes(%t: !bytes) {
  %wide = tosa.cast %t : (!bytes) -> !words
  call @words(%wide) : (!words) -> ()
  return
}

func.func @layouts(%m: !matrix) {
  %0 = tosa.slice %m {start = array<i64: 0, 1>, size = array<i64: 2, 1>} : (!matrix) -> !bytes
  %1 = tosa.tile %0 {multiples = array<i64: 1, 2>} : (!bytes) -> !bytes
  call @bytes(%1) : (!bytes) -> ()
  // CHECK: 2, 2, 5, 5,
  %order = "tosa.const"() <{value = dense<[1, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %2 = tosa.transpose %m, %order : (!matrix, tensor<2xi32>) -> !bytes
  call @bytes(%2) : (!bytes) -> ()
  // CHECK-NEXT: 1, 4, 2, 5, 3, 6,
  %pads = arith.constant dense<[[0, 0], [1, 0]]> : tensor<2x2xi64>
  %3 = tosa.pad %m, %pads {quantization_info = #tosa.pad_quant<input_zp = -9>} : (!matrix, tensor<2x2xi64>) -> !bytes
  call @bytes(%3) : (!bytes) -> ()
  // CHECK-NEXT: -9, 1, 2, 3, -9, 4, 5, 6,
  %shape = tosa.const_shape {value = dense<[0, 0, 0, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %fill = "tosa.const"() {value = dense<8> : tensor<i8>} : () -> tensor<i8>
  %4 = tosa.pad %m, %shape, %fill : (!matrix, !tosa.shape<4>, tensor<i8>) -> !bytes
  call @bytes(%4) : (!bytes) -> ()
  // CHECK-NEXT: 1, 2, 3, 8, 4, 5, 6, 8,
  return
}

func.func @elements(%m: !matrix) {
  %wide = tosa.cast %m : (!matrix) -> tensor<2x3xi32>
  %row = "tosa.const"() <{value = dense<[2, 3, 4]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = tosa.mul %wide, %row {shift = 1 : i8} : (tensor<2x3xi32>, tensor<3xi32>) -> !words
  call @words(%0) : (!words) -> ()
  // CHECK-NEXT: 1, 3, 6, 4, 8, 12,
  %1 = tosa.div %0, %row : (!words, tensor<3xi32>) -> !words
  %2 = tosa.int_div %0, %row : (!words, tensor<3xi32>) -> !words
  %3 = tosa.add %1, %2 : (!words, !words) -> !words
  %4 = tosa.reduce_prod %3 {axis = 0 : i32} : (!words) -> !words
  call @words(%4) : (!words) -> ()
  // CHECK-NEXT: 0, 8, 12,
  %5 = tosa.negate %m {quantization_info = #tosa.unary_quant<input_zp = 1, output_zp = 2>} : (!matrix) -> !bytes
  %6 = tosa.clamp %5 {min_int = -1 : i64, max_int = 2147483647 : i64, min_fp = 0.0 : f32, max_fp = 0.0 : f32} : (!bytes) -> !bytes
  call @bytes(%6) : (!bytes) -> ()
  // CHECK-NEXT: 2, 1, 0, -1, -1, -1,
  %halves = arith.constant dense<[0x7E00, 3.0, 9.0]> : tensor<3xf16>
  %7 = tosa.clamp %halves {min_int = 0 : i64, max_int = 0 : i64, min_fp = 1.0 : f32, max_fp = 6.0 : f32, nan_mode = "IGNORE"} : (tensor<3xf16>) -> tensor<3xf16>
  %8 = "tosa.maximum"(%halves, %7) <{nan_mode = "IGNORE"}> : (tensor<3xf16>, tensor<3xf16>) -> tensor<3xf16>
  %9 = tosa.concat %7, %8 {axis = 0 : i64} : (tensor<3xf16>, tensor<3xf16>) -> tensor<6xf16>
  %10 = tosa.cast %9 : (tensor<6xf16>) -> !words
  call @words(%10) : (!words) -> ()
  // CHECK-NEXT: 1, 3, 6, 1, 3, 9,
  %11 = tosa.rescale %m {input_zp = 1 : i32, output_zp = 200 : i32, multiplier = array<i32: 1073741824, 1073741824, 1610612736>,
    shift = array<i8: 30, 26, 30>, scale32 = true, double_round = true, per_channel = true} : (!matrix) -> tensor<2x3xui8>
  %12 = tosa.cast %11 : (tensor<2x3xui8>) -> !words
  call @words(%12) : (!words) -> ()
  // CHECK-NEXT: 200, 216, 203, 203, 255, 208,
  return
}

func.func @products(%m: !matrix) {
  %image = tosa.reshape %m {new_shape = array<i64: 1, 2, 3, 1>} : (!matrix) -> !image
  %bias = "tosa.const"() <{value = dense<100> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = tosa.conv2d %image, %image, %bias {pad = array<i64: 0, 1, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>,
    quantization_info = #tosa.conv_quant<input_zp = 1, weight_zp = 2>} : (!image, !image, tensor<1xi32>) -> !words
  call @words(%0) : (!words) -> ()
  // CHECK-NEXT: 140, 102,
  %1 = tosa.fully_connected %m, %m, %bias {quantization_info = #tosa.conv_quant<input_zp = 1, weight_zp = 0>}
    : (!matrix, !matrix, tensor<1xi32>) -> !words
  call @words(%1) : (!words) -> ()
  // CHECK-NEXT: 108, 117, 126, 162,
  %row = tosa.reshape %m {new_shape = array<i64: 1, 1, 6>} : (!matrix) -> !bytes
  %column = tosa.reshape %m {new_shape = array<i64: 1, -9223372036854775808, 1>} : (!matrix) -> !bytes
  %2 = tosa.matmul %row, %column {quantization_info = #tosa.matmul_quant<a_zp = 0, b_zp = 1>} : (!bytes, !bytes) -> !words
  call @words(%2) : (!words) -> ()
  // CHECK-NEXT: 70,
  %3 = tosa.avg_pool2d %image {acc_type = i32, kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>,
    quantization_info = #tosa.unary_quant<input_zp = 1, output_zp = 10>} : (!image) -> !bytes
  call @bytes(%3) : (!bytes) -> ()
  // CHECK-NEXT: 12,
  %4 = tosa.resize %image {scale = array<i64: 1, 1, 1, 2>, offset = array<i64: 0, 0>, border = array<i64: 0, 0>,
    mode = "NEAREST_NEIGHBOR"} : (!image) -> !bytes
  call @bytes(%4) : (!bytes) -> ()
  // CHECK-NEXT: 1, 3, 4, 6,
  return
}

func.func @main() {
  %first = "tosa.const"() <{value = dense<[[1, 2, 3], [4, 5, 6]]> : !matrix}> : () -> !matrix
  tosa.variable.write @v, %first : !matrix
  %yes = "tosa.const"() <{value = dense<true> : tensor<i1>}> : () -> tensor<i1>
  %m = tosa.cond_if %yes -> (!matrix) {
    %read = tosa.variable.read @v : !matrix
    tosa.yield %read : !matrix
  } else {
    tosa.yield %first : !matrix
  }
  call @layouts(%m) : (!matrix) -> ()
  call @elements(%m) : (!matrix) -> ()
  call @products(%m) : (!matrix) -> ()
  return
}
