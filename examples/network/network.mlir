// A small convolutional network on tensors, laid out as Torch-MLIR would: two convolutions, each
// with ReLU and pooling, two dense layers, and a softmax. reference.py is the same in NumPy.
//
//   mlir-tjit network.mlir
//   ./reference.py images.npy expected.npy
//   mlir-tjit network.mlir -e classify --input=images.npy --expect=expected.npy --benchmark
//   mlir-tjit network.mlir -e classify -o classify && ./classify --input=images.npy --output
//
// The network is not trained. Its weights come from a formula, so that this file can be read.
#nchw = affine_map<(n, c, h, w) -> (n, c, h, w)>
#matrix = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>
!maps = tensor<?x?x?x?xf32>

// `count` numbers between -scale and scale.
func.func private @noise(%count: index, %seed: i32, %scale: f32) -> tensor<?xf32> {
  %prime = arith.constant 668265261 : i32
  %shift = arith.constant 15 : i32
  %unit = arith.constant 0x30000000 : f32 // 2^-31
  %empty = tensor.empty(%count) : tensor<?xf32>
  %numbers = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%empty : tensor<?xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %0 = arith.index_cast %i : index to i32
    %1 = arith.addi %0, %seed : i32
    %2 = arith.muli %1, %prime : i32
    %3 = arith.shrui %2, %shift : i32
    %4 = arith.xori %2, %3 : i32
    %5 = arith.muli %4, %prime : i32
    %6 = arith.sitofp %5 : i32 to f32
    %7 = arith.mulf %6, %unit : f32
    %8 = arith.mulf %7, %scale : f32
    linalg.yield %8 : f32
  } -> tensor<?xf32>
  return %numbers : tensor<?xf32>
}

// A 3x3 convolution that keeps the size, then ReLU, then 2x2 max pooling.
func.func private @convolve(%input: !maps, %filters: index, %seed: i32) -> !maps {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %zero = arith.constant 0.0 : f32
  %lowest = arith.constant 0xFF800000 : f32
  %scale = arith.constant 0.25 : f32
  %batch = tensor.dim %input, %c0 : !maps
  %channels = tensor.dim %input, %c1 : !maps
  %side = tensor.dim %input, %c2 : !maps

  %pairs = arith.muli %filters, %channels : index
  %count = arith.muli %pairs, %c9 : index
  %flat = call @noise(%count, %seed, %scale) : (index, i32, f32) -> tensor<?xf32>
  %shape = tensor.from_elements %filters, %channels, %c3, %c3 : tensor<4xindex>
  %weights = tensor.reshape %flat(%shape) : (tensor<?xf32>, tensor<4xindex>) -> !maps
  %bias = call @noise(%filters, %seed, %scale) : (index, i32, f32) -> tensor<?xf32>

  %padded = tensor.pad %input low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%n: index, %c: index, %h: index, %w: index):
    tensor.yield %zero : f32
  } : !maps to !maps
  %empty = tensor.empty(%batch, %filters, %side, %side) : !maps
  %start = linalg.broadcast ins(%bias : tensor<?xf32>) outs(%empty : !maps) dimensions = [0, 2, 3]
  %sums = linalg.conv_2d_nchw_fchw ins(%padded, %weights : !maps, !maps)
                                   outs(%start : !maps) -> !maps
  %active = linalg.generic {indexing_maps = [#nchw],
                            iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      outs(%sums : !maps) {
  ^bb0(%x: f32):
    %y = arith.maximumf %x, %zero : f32
    linalg.yield %y : f32
  } -> !maps

  %half = arith.divui %side, %c2 : index
  %small = tensor.empty(%batch, %filters, %half, %half) : !maps
  %floor = linalg.fill ins(%lowest : f32) outs(%small : !maps) -> !maps
  %window = tensor.empty() : tensor<2x2xf32>
  %pooled = linalg.pooling_nchw_max {strides = dense<2> : vector<2xi64>}
    ins(%active, %window : !maps, tensor<2x2xf32>) outs(%floor : !maps) -> !maps
  return %pooled : !maps
}

// input * weights + bias, with nothing less than `floor`.
func.func private @dense(%input: tensor<?x?xf32>, %width: index, %seed: i32, %floor: f32)
    -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %scale = arith.constant 0.125 : f32
  %batch = tensor.dim %input, %c0 : tensor<?x?xf32>
  %depth = tensor.dim %input, %c1 : tensor<?x?xf32>

  %count = arith.muli %depth, %width : index
  %flat = call @noise(%count, %seed, %scale) : (index, i32, f32) -> tensor<?xf32>
  %shape = tensor.from_elements %depth, %width : tensor<2xindex>
  %weights = tensor.reshape %flat(%shape) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %bias = call @noise(%width, %seed, %scale) : (index, i32, f32) -> tensor<?xf32>

  %empty = tensor.empty(%batch, %width) : tensor<?x?xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x?xf32>) -> tensor<?x?xf32>
  %sums = linalg.matmul ins(%input, %weights : tensor<?x?xf32>, tensor<?x?xf32>)
                        outs(%start : tensor<?x?xf32>) -> tensor<?x?xf32>
  %output = linalg.generic {indexing_maps = [#column, #matrix],
                            iterator_types = ["parallel", "parallel"]}
      ins(%bias : tensor<?xf32>) outs(%sums : tensor<?x?xf32>) {
  ^bb0(%b: f32, %sum: f32):
    %x = arith.addf %sum, %b : f32
    %y = arith.maximumf %x, %floor : f32
    linalg.yield %y : f32
  } -> tensor<?x?xf32>
  return %output : tensor<?x?xf32>
}

// For each of four images, the probabilities of ten classes.
func.func @classify(%images: tensor<4x1x28x28xf32>) -> tensor<4x10xf32> {
  %c8 = arith.constant 8 : index
  %c10 = arith.constant 10 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %seed1 = arith.constant 100000 : i32
  %seed2 = arith.constant 200000 : i32
  %seed3 = arith.constant 300000 : i32
  %seed4 = arith.constant 400000 : i32
  %zero = arith.constant 0.0 : f32
  %lowest = arith.constant 0xFF800000 : f32

  %0 = tensor.cast %images : tensor<4x1x28x28xf32> to !maps
  %1 = call @convolve(%0, %c8, %seed1) : (!maps, index, i32) -> !maps
  %2 = call @convolve(%1, %c16, %seed2) : (!maps, index, i32) -> !maps
  %maps = tensor.cast %2 : !maps to tensor<4x16x7x7xf32>
  %rows = tensor.collapse_shape %maps [[0], [1, 2, 3]] : tensor<4x16x7x7xf32> into tensor<4x784xf32>
  %3 = tensor.cast %rows : tensor<4x784xf32> to tensor<?x?xf32>
  %4 = call @dense(%3, %c64, %seed3, %zero) : (tensor<?x?xf32>, index, i32, f32) -> tensor<?x?xf32>
  %5 = call @dense(%4, %c10, %seed4, %lowest) : (tensor<?x?xf32>, index, i32, f32) -> tensor<?x?xf32>
  %scores = tensor.cast %5 : tensor<?x?xf32> to tensor<4x10xf32>
  %empty = tensor.empty() : tensor<4x10xf32>
  %probabilities = linalg.softmax dimension(1) ins(%scores : tensor<4x10xf32>)
                                  outs(%empty : tensor<4x10xf32>) -> tensor<4x10xf32>
  return %probabilities : tensor<4x10xf32>
}

// Classifies four images of noise, and prints a line for each.
func.func @main() {
  %c0 = arith.constant 0 : index
  %pixels = arith.constant 3136 : index
  %seed = arith.constant 0 : i32
  %scale = arith.constant 4.0 : f32
  %any = call @noise(%pixels, %seed, %scale) : (index, i32, f32) -> tensor<?xf32>
  %flat = tensor.cast %any : tensor<?xf32> to tensor<3136xf32>
  %images = tensor.expand_shape %flat [[0, 1, 2, 3]] output_shape [4, 1, 28, 28]
    : tensor<3136xf32> into tensor<4x1x28x28xf32>
  %probabilities = call @classify(%images) : (tensor<4x1x28x28xf32>) -> tensor<4x10xf32>
  affine.for %image = 0 to 4 {
    %row = vector.transfer_read %probabilities[%image, %c0], %scale {in_bounds = [true]}
      : tensor<4x10xf32>, vector<10xf32>
    vector.print %row : vector<10xf32>
  }
  return
}
