// Shapes that divide by nothing, so that every tail runs. `kernels.rs` calls each function.

func.func @deep_product(%arg0: tensor<13x4999xf32>, %arg1: tensor<4999x83xf32>, %arg2: tensor<83xf32>) -> (tensor<13x83xf32>) {
  %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0] : (tensor<13x4999xf32>, tensor<4999x83xf32>) -> tensor<13x83xf32>
  %1 = stablehlo.broadcast_in_dim %arg2, dims = [1] : (tensor<83xf32>) -> tensor<1x83xf32>
  %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<1x83xf32>) -> tensor<13x83xf32>
  %3 = stablehlo.add %0, %2 : tensor<13x83xf32>
  %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %4 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<13x83xf32>
  %5 = stablehlo.maximum %3, %4 : tensor<13x83xf32>
  return %5 : tensor<13x83xf32>
}

func.func @transposed_product(%arg0: tensor<70x101xf32>, %arg1: tensor<37x70xf32>) -> (tensor<37x101xf32>) {
  %0 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<70x101xf32>) -> tensor<101x70xf32>
  %1 = stablehlo.transpose %arg1, dims = [1, 0] : (tensor<37x70xf32>) -> tensor<70x37xf32>
  %2 = stablehlo.dot_general %0, %1, contracting_dims = [1] x [0] : (tensor<101x70xf32>, tensor<70x37xf32>) -> tensor<101x37xf32>
  %3 = stablehlo.transpose %2, dims = [1, 0] : (tensor<101x37xf32>) -> tensor<37x101xf32>
  return %3 : tensor<37x101xf32>
}

func.func @batched_product_in_f64(%arg0: tensor<3x9x17xf64>, %arg1: tensor<3x21x17xf64>) -> (tensor<3x9x21xf64>) {
  %0 = stablehlo.dot_general %arg0, %arg1, batching_dims = [0] x [0], contracting_dims = [2] x [2] : (tensor<3x9x17xf64>, tensor<3x21x17xf64>) -> tensor<3x9x21xf64>
  return %0 : tensor<3x9x21xf64>
}

func.func @widening_product(%arg0: tensor<11x40xi8>, %arg1: tensor<40x35xi8>) -> (tensor<11x35xi32>) {
  %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0] : (tensor<11x40xi8>, tensor<40x35xi8>) -> tensor<11x35xi32>
  return %0 : tensor<11x35xi32>
}

func.func @product_with_constant_weights(%arg0: tensor<100x6xi32>) -> (tensor<100x19xi32>) {
  %c = stablehlo.constant dense<"0xFEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF000000000100000002000000FEFFFFFFFFFFFFFF0000000001000000"> : tensor<6x19xi32>
  %0 = stablehlo.dot_general %arg0, %c, contracting_dims = [1] x [0] : (tensor<100x6xi32>, tensor<6x19xi32>) -> tensor<100x19xi32>
  return %0 : tensor<100x19xi32>
}

func.func @product_used_twice(%arg0: tensor<50x30xf32>, %arg1: tensor<30x70xf32>) -> (tensor<50x70xi1>, tensor<50x70xf32>) {
  %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0] : (tensor<50x30xf32>, tensor<30x70xf32>) -> tensor<50x70xf32>
  %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %1 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<50x70xf32>
  %2 = stablehlo.compare GT, %0, %1, FLOAT : (tensor<50x70xf32>, tensor<50x70xf32>) -> tensor<50x70xi1>
  %3 = stablehlo.multiply %0, %0 : tensor<50x70xf32>
  return %2, %3 : tensor<50x70xi1>, tensor<50x70xf32>
}

func.func @matrix_and_vectors(%arg0: tensor<67x130xf32>, %arg1: tensor<130xf32>, %arg2: tensor<67xf32>) -> (tensor<67xf32>, tensor<130xf32>) {
  %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0] : (tensor<67x130xf32>, tensor<130xf32>) -> tensor<67xf32>
  %1 = stablehlo.dot_general %arg2, %arg0, contracting_dims = [0] x [0] : (tensor<67xf32>, tensor<67x130xf32>) -> tensor<130xf32>
  return %0, %1 : tensor<67xf32>, tensor<130xf32>
}

func.func @strided_convolution(%arg0: tensor<2x9x11x3xf32>, %arg1: tensor<3x3x3x20xf32>) -> (tensor<2x5x11x20xf32>) {
  %0 = stablehlo.convolution(%arg0, %arg1) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [2, 1], pad = [[1, 1], [2, 2]], lhs_dilate = [1, 1], rhs_dilate = [1, 2], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x9x11x3xf32>, tensor<3x3x3x20xf32>) -> tensor<2x5x11x20xf32>
  return %0 : tensor<2x5x11x20xf32>
}

func.func @grouped_convolutions(%arg0: tensor<1x7x7x18xf32>, %arg1: tensor<2x2x9x10xf32>, %arg2: tensor<3x3x1x18xf32>) -> (tensor<1x7x7x10xf32>, tensor<1x7x7x18xf32>) {
  %0 = stablehlo.convolution(%arg0, %arg1) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [1, 1], pad = [[0, 1], [0, 1]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 2 : i64} : (tensor<1x7x7x18xf32>, tensor<2x2x9x10xf32>) -> tensor<1x7x7x10xf32>
  %1 = stablehlo.convolution(%arg0, %arg2) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [1, 1], pad = [[1, 1], [1, 1]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 18 : i64} : (tensor<1x7x7x18xf32>, tensor<3x3x1x18xf32>) -> tensor<1x7x7x18xf32>
  return %0, %1 : tensor<1x7x7x10xf32>, tensor<1x7x7x18xf32>
}

func.func @channels_first_convolution(%arg0: tensor<2x3x5x19xf32>, %arg1: tensor<7x3x2x3xf32>) -> (tensor<2x7x11x18xf32>) {
  %0 = stablehlo.convolution(%arg0, %arg1) dim_numbers = [b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1], window = {stride = [1, 1], pad = [[1, 2], [-1, 2]], lhs_dilate = [2, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x3x5x19xf32>, tensor<7x3x2x3xf32>) -> tensor<2x7x11x18xf32>
  return %0 : tensor<2x7x11x18xf32>
}

func.func @padded_pool(%arg0: tensor<1x12x9x21xf32>) -> (tensor<1x6x5x21xf32>) {
  %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %0 = "stablehlo.reduce_window"(%arg0, %cst) <{base_dilations = array<i64: 1, 1, 1, 1>, padding = dense<[[0, 0], [0, 1], [1, 1], [0, 0]]> : tensor<4x2xi64>, window_dilations = array<i64: 1, 1, 1, 1>, window_dimensions = array<i64: 1, 3, 3, 1>, window_strides = array<i64: 1, 2, 2, 1>}> ({
  ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
    %1 = stablehlo.maximum %arg1, %arg2 : tensor<f32>
    stablehlo.return %1 : tensor<f32>
  }) : (tensor<1x12x9x21xf32>, tensor<f32>) -> tensor<1x6x5x21xf32>
  return %0 : tensor<1x6x5x21xf32>
}

func.func @pool_with_one_place(%arg0: tensor<40x4xf32>) -> (tensor<40x1xf32>) {
  %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %0 = "stablehlo.reduce_window"(%arg0, %cst) <{base_dilations = array<i64: 1, 1>, padding = dense<0> : tensor<2x2xi64>, window_dilations = array<i64: 1, 1>, window_dimensions = array<i64: 1, 3>, window_strides = array<i64: 1, 2>}> ({
  ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
    %1 = stablehlo.add %arg1, %arg2 : tensor<f32>
    stablehlo.return %1 : tensor<f32>
  }) : (tensor<40x4xf32>, tensor<f32>) -> tensor<40x1xf32>
  return %0 : tensor<40x1xf32>
}

func.func @rows(%arg0: tensor<6x50x77xf32>, %arg1: tensor<77xf32>) -> (tensor<6x50x77xf32>) {
  %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.maximum across dimensions = [2] : (tensor<6x50x77xf32>, tensor<f32>) -> tensor<6x50xf32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<6x50xf32>) -> tensor<6x50x1xf32>
  %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1, 2] : (tensor<6x50x1xf32>) -> tensor<6x50x77xf32>
  %3 = stablehlo.subtract %arg0, %2 : tensor<6x50x77xf32>
  %4 = stablehlo.multiply %3, %3 : tensor<6x50x77xf32>
  %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %5 = stablehlo.reduce(%4 init: %cst_0) applies stablehlo.add across dimensions = [2] : (tensor<6x50x77xf32>, tensor<f32>) -> tensor<6x50xf32>
  %6 = stablehlo.broadcast_in_dim %5, dims = [0, 1] : (tensor<6x50xf32>) -> tensor<6x50x1xf32>
  %7 = stablehlo.broadcast_in_dim %6, dims = [0, 1, 2] : (tensor<6x50x1xf32>) -> tensor<6x50x77xf32>
  %8 = stablehlo.multiply %3, %7 : tensor<6x50x77xf32>
  %9 = stablehlo.broadcast_in_dim %arg1, dims = [2] : (tensor<77xf32>) -> tensor<1x1x77xf32>
  %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1, 2] : (tensor<1x1x77xf32>) -> tensor<6x50x77xf32>
  %11 = stablehlo.add %8, %10 : tensor<6x50x77xf32>
  return %11 : tensor<6x50x77xf32>
}

func.func @reductions(%arg0: tensor<131x301xf32>, %arg1: tensor<131x301xi1>) -> (tensor<301xf32>, tensor<131xf32>, tensor<f32>, tensor<131xi1>, tensor<131x301xi1>) {
  %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [0] : (tensor<131x301xf32>, tensor<f32>) -> tensor<301xf32>
  %cst_0 = stablehlo.constant dense<0x7F800000> : tensor<f32>
  %1 = stablehlo.reduce(%arg0 init: %cst_0) applies stablehlo.minimum across dimensions = [1] : (tensor<131x301xf32>, tensor<f32>) -> tensor<131xf32>
  %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %2 = stablehlo.reduce(%arg0 init: %cst_1) applies stablehlo.add across dimensions = [0, 1] : (tensor<131x301xf32>, tensor<f32>) -> tensor<f32>
  %c = stablehlo.constant dense<false> : tensor<i1>
  %3 = stablehlo.reduce(%arg1 init: %c) applies stablehlo.or across dimensions = [1] : (tensor<131x301xi1>, tensor<i1>) -> tensor<131xi1>
  %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %4 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<131x301xf32>
  %5 = stablehlo.compare GT, %arg0, %4, FLOAT : (tensor<131x301xf32>, tensor<131x301xf32>) -> tensor<131x301xi1>
  %6 = stablehlo.and %arg1, %5 : tensor<131x301xi1>
  return %0, %1, %2, %3, %6 : tensor<301xf32>, tensor<131xf32>, tensor<f32>, tensor<131xi1>, tensor<131x301xi1>
}

func.func @long_loop_with_a_tail(%arg0: tensor<70001xi32>, %arg1: tensor<70001xi32>) -> (tensor<70001xi32>) {
  %0 = stablehlo.divide %arg0, %arg1 : tensor<70001xi32>
  %1 = stablehlo.subtract %0, %arg0 : tensor<70001xi32>
  return %1 : tensor<70001xi32>
}

func.func @moved_elements(%arg0: tensor<33x50xf32>) -> (tensor<33x50xf32>, tensor<50x33xf32>, tensor<32x17xf32>, tensor<2x1650xf32>) {
  %0 = stablehlo.reverse %arg0, dims = [1] : tensor<33x50xf32>
  %1 = stablehlo.add %0, %arg0 : tensor<33x50xf32>
  %2 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<33x50xf32>) -> tensor<50x33xf32>
  %cst = stablehlo.constant dense<2.000000e+00> : tensor<f32>
  %3 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<50x33xf32>
  %4 = stablehlo.multiply %2, %3 : tensor<50x33xf32>
  %5 = stablehlo.slice %arg0 [1:33, 0:50:3] : (tensor<33x50xf32>) -> tensor<32x17xf32>
  %6 = stablehlo.multiply %arg0, %arg0 : tensor<33x50xf32>
  %7 = stablehlo.concatenate %arg0, %6, dim = 1 : (tensor<33x50xf32>, tensor<33x50xf32>) -> tensor<33x100xf32>
  %8 = stablehlo.reshape %7 : (tensor<33x100xf32>) -> tensor<2x1650xf32>
  %cst_0 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
  %9 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<2x1650xf32>
  %10 = stablehlo.add %8, %9 : tensor<2x1650xf32>
  return %1, %4, %5, %10 : tensor<33x50xf32>, tensor<50x33xf32>, tensor<32x17xf32>, tensor<2x1650xf32>
}

func.func @gathered_rows(%arg0: tensor<3x37xf32>, %arg1: tensor<45x1xi32>) -> (tensor<45x37xf32>, tensor<45xf32>) {
  %0 = "stablehlo.gather"(%arg0, %arg1) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, indices_are_sorted = false, slice_sizes = array<i64: 1, 37>}> : (tensor<3x37xf32>, tensor<45x1xi32>) -> tensor<45x37xf32>
  %1 = stablehlo.slice %arg0 [0:1, 0:37] : (tensor<3x37xf32>) -> tensor<1x37xf32>
  %2 = stablehlo.reshape %1 : (tensor<1x37xf32>) -> tensor<37xf32>
  %3 = "stablehlo.gather"(%2, %arg1) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, indices_are_sorted = false, slice_sizes = array<i64: 1>}> : (tensor<37xf32>, tensor<45x1xi32>) -> tensor<45xf32>
  return %0, %3 : tensor<45x37xf32>, tensor<45xf32>
}

func.func @state_that_swaps(%arg0: tensor<20x30xf32>, %arg1: tensor<20x30xf32>) -> (tensor<i32>, tensor<20x30xf32>, tensor<20x30xf32>) {
  %c = stablehlo.constant dense<0> : tensor<i32>
  %0:3 = stablehlo.while(%iterArg = %c, %iterArg_0 = %arg0, %iterArg_1 = %arg1) : tensor<i32>, tensor<20x30xf32>, tensor<20x30xf32>
  cond {
    %c_2 = stablehlo.constant dense<5> : tensor<i32>
    %1 = stablehlo.compare LT, %iterArg, %c_2, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %1 : tensor<i1>
  } do {
    %c_2 = stablehlo.constant dense<1> : tensor<i32>
    %1 = stablehlo.add %iterArg, %c_2 : tensor<i32>
    %2 = stablehlo.add %iterArg_0, %iterArg_1 : tensor<20x30xf32>
    stablehlo.return %1, %iterArg_1, %2 : tensor<i32>, tensor<20x30xf32>, tensor<20x30xf32>
  }
  return %0#0, %0#1, %0#2 : tensor<i32>, tensor<20x30xf32>, tensor<20x30xf32>
}

func.func @dynamic_product(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %sums = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %sums : tensor<?x?xf32>
}

func.func @dynamic_batch(%a: tensor<?x5x40xf32>, %b: tensor<?x40x21xf32>, %c: tensor<?x5x21xf32>) -> tensor<?x5x21xf32> {
  %sums = linalg.batch_matmul ins(%a, %b : tensor<?x5x40xf32>, tensor<?x40x21xf32>) outs(%c : tensor<?x5x21xf32>) -> tensor<?x5x21xf32>
  return %sums : tensor<?x5x21xf32>
}

func.func @dynamic_maps_and_reductions(%x: tensor<?x?xi32>, %y: tensor<?xi32>) -> (tensor<?x?xi32>, tensor<?xi32>, tensor<?xi32>) {
  %turned = linalg.transpose ins(%x : tensor<?x?xi32>) outs(%x : tensor<?x?xi32>) permutation = [1, 0]
  %product = arith.muli %turned, %x : tensor<?x?xi32>
  %rows = linalg.reduce { arith.maxsi } ins(%x : tensor<?x?xi32>) outs(%y : tensor<?xi32>) dimensions = [1]
  %columns = linalg.reduce { arith.addi } ins(%x : tensor<?x?xi32>) outs(%y : tensor<?xi32>) dimensions = [0]
  return %product, %rows, %columns : tensor<?x?xi32>, tensor<?xi32>, tensor<?xi32>
}

func.func @dynamic_strides(%a: memref<?x?xf32, strided<[?, ?], offset: ?>>, %c: memref<?x?xf32>) -> memref<?x?xf32> {
  %first = arith.constant 0 : index
  %size = memref.dim %c, %first : memref<?x?xf32>
  %sums = memref.alloc(%size, %size) : memref<?x?xf32>
  memref.copy %c, %sums : memref<?x?xf32> to memref<?x?xf32>
  linalg.matmul ins(%c, %a : memref<?x?xf32>, memref<?x?xf32, strided<[?, ?], offset: ?>>) outs(%sums : memref<?x?xf32>)
  return %sums : memref<?x?xf32>
}

// Nine bytes to a row of the window, which is no multiple of four, and both zero points.
func.func @byte_convolution(%x: tensor<2x9x8x3xi8>, %w: tensor<21x2x3x3xi8>) -> tensor<2x8x6x21xi32> {
  %x_zero = arith.constant -7 : i32
  %w_zero = arith.constant 5 : i32
  %start = arith.constant dense<3> : tensor<2x8x6x21xi32>
  %y = linalg.conv_2d_nhwc_fhwc_q ins(%x, %w, %x_zero, %w_zero : tensor<2x9x8x3xi8>, tensor<21x2x3x3xi8>, i32, i32) outs(%start : tensor<2x8x6x21xi32>) -> tensor<2x8x6x21xi32>
  return %y : tensor<2x8x6x21xi32>
}

// The sum is cut into blocks, the last of which ends in a part of a step.
func.func @deep_byte_product(%x: tensor<1x5x40001xi8>, %w: tensor<1x40001x70xi8>) -> tensor<1x5x70xi32> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.matmul %x, %w, %zero, %zero : (tensor<1x5x40001xi8>, tensor<1x40001x70xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x5x70xi32>
  return %y : tensor<1x5x70xi32>
}

func.func @constant_byte_weights(%x: tensor<1x4x7x2xi8>, %row: tensor<1x1x3x2xi8>) -> (tensor<1x4x5x3xi32>, tensor<1x1x1x3xi32>) {
  %w = "tosa.const"() <{values = dense<[[[[1, -128], [127, 4], [5, -6]]], [[[7, 8], [-9, 10], [11, 12]]], [[[13, 0], [15, 16], [-17, 99]]]]> : tensor<3x1x3x2xi8>}> : () -> tensor<3x1x3x2xi8>
  %bias = "tosa.const"() <{values = dense<[1, 2, 3]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %x_zero = "tosa.const"() <{values = dense<9> : tensor<1xi8>}> : () -> tensor<1xi8>
  %w_zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.conv2d %x, %w, %bias, %x_zero, %w_zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x7x2xi8>, tensor<3x1x3x2xi8>, tensor<3xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x5x3xi32>
  %z = tosa.conv2d %row, %w, %bias, %x_zero, %x_zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x2xi8>, tensor<3x1x3x2xi8>, tensor<3xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x1x3xi32>
  return %y, %z : tensor<1x4x5x3xi32>, tensor<1x1x1x3xi32>
}

func.func @byte_product_of_any_size(%x: tensor<?x?xi8>, %w: tensor<?x?xi8>, %start: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %zero = arith.constant 2 : i32
  %y = linalg.quantized_matmul ins(%x, %w, %zero, %zero : tensor<?x?xi8>, tensor<?x?xi8>, i32, i32) outs(%start : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %y : tensor<?x?xi32>
}

func.func @rescaled_depthwise(%x: tensor<2x7x5x43xi8>, %w: tensor<3x3x43x1xi8>, %bias: tensor<43xi32>) -> tensor<2x4x5x43xi8> {
  %x_zero = "tosa.const"() <{values = dense<-2> : tensor<1xi8>}> : () -> tensor<1xi8>
  %no_zero = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %multiplier = "tosa.const"() <{values = dense<1518500250> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<32> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.depthwise_conv2d %x, %w, %bias, %x_zero, %x_zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 2, 1>} : (tensor<2x7x5x43xi8>, tensor<3x3x43x1xi8>, tensor<43xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x4x5x43xi32>
  %y = tosa.rescale %sums, %multiplier, %shift, %no_zero, %x_zero {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<2x4x5x43xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x4x5x43xi8>
  return %y : tensor<2x4x5x43xi8>
}

// Each row ends in a vector of one truncated lane, next to a row that is already written.
func.func @narrowing_with_a_tail_of_one(%x: tensor<2x20x17xi32>) -> tensor<20x2x17xi8> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %multiplier = "tosa.const"() <{values = dense<1518500250> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<32> : tensor<1xi8>}> : () -> tensor<1xi8>
  %w = tosa.reverse %x {axis = 1 : i32} : (tensor<2x20x17xi32>) -> tensor<2x20x17xi32>
  %square = tensor.extract_slice %w[0, 0, 0] [2, 17, 17] [1, 1, 1] : tensor<2x20x17xi32> to tensor<2x17x17xi32>
  %sums = tosa.matmul %x, %square, %zero, %zero : (tensor<2x20x17xi32>, tensor<2x17x17xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<2x20x17xi32>
  %bytes = tosa.rescale %sums, %multiplier, %shift, %zero, %shift {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<2x20x17xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x20x17xi8>
  %y = tosa.transpose %bytes {perms = array<i32: 1, 0, 2>} : (tensor<2x20x17xi8>) -> tensor<20x2x17xi8>
  return %y : tensor<20x2x17xi8>
}

func.func @attention_in_blocks(%arg0: tensor<480x3x17xf32>, %arg1: tensor<401x3x17xf32>, %arg2: tensor<401x3x5xf32>) -> (tensor<480x3x5xf32>) {
  %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %c = stablehlo.constant dense<0> : tensor<i32>
  %0 = stablehlo.dot_general %arg0, %arg1, batching_dims = [1] x [1], contracting_dims = [2] x [2] : (tensor<480x3x17xf32>, tensor<401x3x17xf32>) -> tensor<3x480x401xf32>
  %1 = stablehlo.iota dim = 0 : tensor<480x401xi32>
  %2 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<480x401xi32>
  %3 = stablehlo.add %1, %2 : tensor<480x401xi32>
  %4 = stablehlo.iota dim = 1 : tensor<480x401xi32>
  %5 = stablehlo.compare GE, %3, %4, SIGNED : (tensor<480x401xi32>, tensor<480x401xi32>) -> tensor<480x401xi1>
  %6 = stablehlo.reduce(%0 init: %cst) applies stablehlo.maximum across dimensions = [2] : (tensor<3x480x401xf32>, tensor<f32>) -> tensor<3x480xf32>
  %7 = stablehlo.broadcast_in_dim %6, dims = [0, 1] : (tensor<3x480xf32>) -> tensor<3x480x1xf32>
  %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2] : (tensor<3x480x1xf32>) -> tensor<3x480x401xf32>
  %9 = stablehlo.subtract %0, %8 : tensor<3x480x401xf32>
  %10 = stablehlo.convert %c : (tensor<i32>) -> tensor<f32>
  %11 = stablehlo.broadcast_in_dim %5, dims = [1, 2] : (tensor<480x401xi1>) -> tensor<3x480x401xi1>
  %12 = stablehlo.broadcast_in_dim %10, dims = [] : (tensor<f32>) -> tensor<3x480x401xf32>
  %13 = stablehlo.select %11, %9, %12 : tensor<3x480x401xi1>, tensor<3x480x401xf32>
  %14 = stablehlo.dot_general %arg2, %13, batching_dims = [1] x [0], contracting_dims = [0] x [2] : (tensor<401x3x5xf32>, tensor<3x480x401xf32>) -> tensor<3x5x480xf32>
  %15 = stablehlo.transpose %14, dims = [2, 0, 1] : (tensor<3x5x480xf32>) -> tensor<480x3x5xf32>
  return %15 : tensor<480x3x5xf32>
}

func.func @product_in_a_loop(%arg0: tensor<21x83xf32>, %arg1: tensor<83x83xf32>) -> (tensor<21x83xf32>) {
  %c = stablehlo.constant dense<-2> : tensor<i32>
  %c_0 = stablehlo.constant dense<2> : tensor<i32>
  %c_1 = stablehlo.constant dense<1> : tensor<i32>
  %c_2 = stablehlo.constant dense<11> : tensor<i32>
  %c_3 = stablehlo.constant dense<0> : tensor<i32>
  %0:3 = stablehlo.while(%iterArg = %arg1, %iterArg_4 = %c_3, %iterArg_5 = %arg0) : tensor<83x83xf32>, tensor<i32>, tensor<21x83xf32>
  cond {
    %1 = stablehlo.compare LT, %iterArg_4, %c_2, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %1 : tensor<i1>
  } do {
    %1 = stablehlo.transpose %iterArg, dims = [1, 0] : (tensor<83x83xf32>) -> tensor<83x83xf32>
    %2 = stablehlo.dot_general %iterArg_5, %1, contracting_dims = [1] x [0] : (tensor<21x83xf32>, tensor<83x83xf32>) -> tensor<21x83xf32>
    %3 = stablehlo.convert %c : (tensor<i32>) -> tensor<f32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [] : (tensor<f32>) -> tensor<21x83xf32>
    %5 = stablehlo.maximum %4, %2 : tensor<21x83xf32>
    %6 = stablehlo.convert %c_0 : (tensor<i32>) -> tensor<f32>
    %7 = stablehlo.broadcast_in_dim %6, dims = [] : (tensor<f32>) -> tensor<21x83xf32>
    %8 = stablehlo.minimum %7, %5 : tensor<21x83xf32>
    %9 = stablehlo.add %iterArg_4, %c_1 : tensor<i32>
    stablehlo.return %iterArg, %9, %8 : tensor<83x83xf32>, tensor<i32>, tensor<21x83xf32>
  }
  return %0#2 : tensor<21x83xf32>
}

func.func @skinny_products(%arg0: tensor<301xf32>, %arg1: tensor<3x301xf32>, %arg2: tensor<301x1031xf32>) -> (tensor<1031xf32>, tensor<3x1031xf32>) {
  %0 = stablehlo.dot_general %arg0, %arg2, contracting_dims = [0] x [0] : (tensor<301xf32>, tensor<301x1031xf32>) -> tensor<1031xf32>
  %1 = stablehlo.dot_general %arg1, %arg2, contracting_dims = [1] x [0] : (tensor<3x301xf32>, tensor<301x1031xf32>) -> tensor<3x1031xf32>
  return %0, %1 : tensor<1031xf32>, tensor<3x1031xf32>
}

func.func @transposes_with_arithmetic(%arg0: tensor<3x37x150xf32>, %arg1: tensor<3x150x37xf32>) -> (tensor<3x150x37xf32>, tensor<150x3x37xf32>) {
  %cst = stablehlo.constant dense<2.000000e+00> : tensor<f32>
  %0 = stablehlo.transpose %arg0, dims = [0, 2, 1] : (tensor<3x37x150xf32>) -> tensor<3x150x37xf32>
  %1 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<3x150x37xf32>
  %2 = stablehlo.multiply %0, %1 : tensor<3x150x37xf32>
  %3 = stablehlo.add %2, %arg1 : tensor<3x150x37xf32>
  %4 = stablehlo.transpose %arg0, dims = [2, 0, 1] : (tensor<3x37x150xf32>) -> tensor<150x3x37xf32>
  return %3, %4 : tensor<3x150x37xf32>, tensor<150x3x37xf32>
}

func.func @kernel_gradient(%arg0: tensor<2x5x9x11xf32>, %arg1: tensor<19x5x3x3xf32>) -> (tensor<19x5x3x3xf32>) {
  %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
  %cst_0 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
  %0 = stablehlo.convolution(%arg0, %arg1) dim_numbers = [b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1], window = {stride = [2, 2], pad = [[1, 1], [1, 1]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x5x9x11xf32>, tensor<19x5x3x3xf32>) -> tensor<2x19x5x6xf32>
  %1 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<2x19x5x6xf32>
  %2 = stablehlo.multiply %1, %0 : tensor<2x19x5x6xf32>
  %3 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2x19x5x6xf32>
  %4 = stablehlo.multiply %3, %2 : tensor<2x19x5x6xf32>
  %5 = stablehlo.convolution(%arg0, %4) dim_numbers = [f, b, 0, 1]x[i, o, 0, 1]->[f, b, 0, 1], window = {pad = [[1, 1], [1, 1]], rhs_dilate = [2, 2]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x5x9x11xf32>, tensor<2x19x5x6xf32>) -> tensor<19x5x3x3xf32>
  return %5 : tensor<19x5x3x3xf32>
}

func.func @dynamic_layer(%arg0: tensor<?x30xf32>, %arg1: tensor<30x70xf32>, %arg2: tensor<70xf32>) -> (tensor<?x70xf32>) {
  %c = stablehlo.constant dense<70> : tensor<1xi32>
  %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %c_1 = stablehlo.constant dense<1> : tensor<1xi32>
  %0 = stablehlo.get_dimension_size %arg0, dim = 0 : (tensor<?x30xf32>) -> tensor<i32>
  %1 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0] : (tensor<?x30xf32>, tensor<30x70xf32>) -> tensor<?x70xf32>
  %2 = stablehlo.broadcast_in_dim %arg2, dims = [1] : (tensor<70xf32>) -> tensor<1x70xf32>
  %3 = stablehlo.reshape %0 : (tensor<i32>) -> tensor<1xi32>
  %4 = stablehlo.concatenate %3, %c, dim = 0 : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  %5 = stablehlo.dynamic_broadcast_in_dim %2, %4, dims = [0, 1] : (tensor<1x70xf32>, tensor<2xi32>) -> tensor<?x70xf32>
  %6 = stablehlo.add %1, %5 : tensor<?x70xf32>
  %7 = stablehlo.dynamic_broadcast_in_dim %cst, %4, dims = [] : (tensor<f32>, tensor<2xi32>) -> tensor<?x70xf32>
  %8 = stablehlo.maximum %6, %7 : tensor<?x70xf32>
  %9 = stablehlo.reduce(%8 init: %cst_0) applies stablehlo.maximum across dimensions = [1] : (tensor<?x70xf32>, tensor<f32>) -> tensor<?xf32>
  %10 = stablehlo.concatenate %3, %c_1, dim = 0 : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  %11 = stablehlo.dynamic_broadcast_in_dim %9, %10, dims = [0] : (tensor<?xf32>, tensor<2xi32>) -> tensor<?x1xf32>
  %12 = stablehlo.dynamic_broadcast_in_dim %11, %4, dims = [0, 1] : (tensor<?x1xf32>, tensor<2xi32>) -> tensor<?x70xf32>
  %13 = stablehlo.subtract %8, %12 : tensor<?x70xf32>
  return %13 : tensor<?x70xf32>
}

func.func @dynamic_sum_of_products(%arg0: tensor<?x9xf32>, %arg1: tensor<?x21xf32>) -> (tensor<9x21xf32>) {
  %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
  %0 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<?x9xf32>) -> tensor<9x?xf32>
  %1 = stablehlo.dot_general %0, %arg1, contracting_dims = [1] x [0] : (tensor<9x?xf32>, tensor<?x21xf32>) -> tensor<9x21xf32>
  %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<9x21xf32>
  %3 = stablehlo.maximum %1, %2 : tensor<9x21xf32>
  return %3 : tensor<9x21xf32>
}

func.func @sorts(%arg0: tensor<7x131xf32>) -> (tensor<7x131xf32>, tensor<7x131xf32>, tensor<7x131xf32>, tensor<7x5xf32>, tensor<7x5xi32>) {
  %cst = stablehlo.constant dense<0x7FC00000> : tensor<f32>
  %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %0 = stablehlo.reverse %arg0, dims = [0] : tensor<7x131xf32>
  %1:2 = "stablehlo.sort"(%arg0, %0) <{dimension = 1 : i64, is_stable = true}> ({
  ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>, %arg3: tensor<f32>, %arg4: tensor<f32>):
    %7 = stablehlo.compare EQ, %arg1, %cst_0, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %8 = stablehlo.select %7, %cst_0, %arg1 : tensor<i1>, tensor<f32>
    %9 = stablehlo.compare NE, %arg1, %arg1, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %10 = stablehlo.select %9, %cst, %8 : tensor<i1>, tensor<f32>
    %11 = stablehlo.compare EQ, %arg2, %cst_0, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %12 = stablehlo.select %11, %cst_0, %arg2 : tensor<i1>, tensor<f32>
    %13 = stablehlo.compare NE, %arg2, %arg2, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %14 = stablehlo.select %13, %cst, %12 : tensor<i1>, tensor<f32>
    %15 = stablehlo.compare LT, %10, %14, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %15 : tensor<i1>
  }) : (tensor<7x131xf32>, tensor<7x131xf32>) -> (tensor<7x131xf32>, tensor<7x131xf32>)
  %2 = "stablehlo.sort"(%arg0) <{dimension = 0 : i64, is_stable = true}> ({
  ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
    %7 = stablehlo.compare EQ, %arg1, %cst_0, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %8 = stablehlo.select %7, %cst_0, %arg1 : tensor<i1>, tensor<f32>
    %9 = stablehlo.compare NE, %arg1, %arg1, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %10 = stablehlo.select %9, %cst, %8 : tensor<i1>, tensor<f32>
    %11 = stablehlo.compare EQ, %arg2, %cst_0, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %12 = stablehlo.select %11, %cst_0, %arg2 : tensor<i1>, tensor<f32>
    %13 = stablehlo.compare NE, %arg2, %arg2, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %14 = stablehlo.select %13, %cst, %12 : tensor<i1>, tensor<f32>
    %15 = stablehlo.compare LT, %10, %14, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %15 : tensor<i1>
  }) : (tensor<7x131xf32>) -> tensor<7x131xf32>
  %3 = stablehlo.iota dim = 1 : tensor<7x131xi32>
  %4:2 = "stablehlo.sort"(%arg0, %3) <{dimension = 1 : i64, is_stable = true}> ({
  ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>, %arg3: tensor<i32>, %arg4: tensor<i32>):
    %7 = stablehlo.compare GT, %arg1, %arg2, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %7 : tensor<i1>
  }) : (tensor<7x131xf32>, tensor<7x131xi32>) -> (tensor<7x131xf32>, tensor<7x131xi32>)
  %5 = stablehlo.slice %4#0 [0:7, 0:5] : (tensor<7x131xf32>) -> tensor<7x5xf32>
  %6 = stablehlo.slice %4#1 [0:7, 0:5] : (tensor<7x131xi32>) -> tensor<7x5xi32>
  return %1#0, %1#1, %2, %5, %6 : tensor<7x131xf32>, tensor<7x131xf32>, tensor<7x131xf32>, tensor<7x5xf32>, tensor<7x5xi32>
}

func.func @running_sums(%arg0: tensor<21x67xf32>) -> (tensor<21x67xf32>, tensor<21x67xf32>) {
  %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %0 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<f32>
  %1 = "stablehlo.reduce_window"(%arg0, %0) <{padding = dense<[[0, 0], [66, 0]]> : tensor<2x2xi64>, window_dimensions = array<i64: 1, 67>}> ({
  ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
    %4 = stablehlo.add %arg1, %arg2 : tensor<f32>
    stablehlo.return %4 : tensor<f32>
  }) : (tensor<21x67xf32>, tensor<f32>) -> tensor<21x67xf32>
  %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<f32>
  %3 = "stablehlo.reduce_window"(%arg0, %2) <{padding = dense<[[0, 20], [0, 0]]> : tensor<2x2xi64>, window_dimensions = array<i64: 21, 1>}> ({
  ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
    %4 = stablehlo.maximum %arg1, %arg2 : tensor<f32>
    stablehlo.return %4 : tensor<f32>
  }) : (tensor<21x67xf32>, tensor<f32>) -> tensor<21x67xf32>
  return %1, %3 : tensor<21x67xf32>, tensor<21x67xf32>
}

func.func @extreme_positions(%arg0: tensor<19x77xf32>) -> (tensor<19xi32>, tensor<77xi32>) {
  %cst = stablehlo.constant dense<0x7F800000> : tensor<f32>
  %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %c = stablehlo.constant dense<0> : tensor<i32>
  %0 = stablehlo.reverse %arg0, dims = [0] : tensor<19x77xf32>
  %1 = stablehlo.divide %arg0, %0 : tensor<19x77xf32>
  %2 = stablehlo.iota dim = 1 : tensor<19x77xi32>
  %3:2 = stablehlo.reduce(%1 init: %cst_0), (%2 init: %c) across dimensions = [1] : (tensor<19x77xf32>, tensor<19x77xi32>, tensor<f32>, tensor<i32>) -> (tensor<19xf32>, tensor<19xi32>)
   reducer(%arg1: tensor<f32>, %arg3: tensor<f32>) (%arg2: tensor<i32>, %arg4: tensor<i32>)  {
    %6 = stablehlo.compare GT, %arg1, %arg3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %7 = stablehlo.compare NE, %arg1, %arg1, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %8 = stablehlo.or %6, %7 : tensor<i1>
    %9 = stablehlo.compare EQ, %arg1, %arg3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %10 = stablehlo.compare LT, %arg2, %arg4, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %11 = stablehlo.and %9, %10 : tensor<i1>
    %12 = stablehlo.or %8, %11 : tensor<i1>
    %13 = stablehlo.select %8, %arg1, %arg3 : tensor<i1>, tensor<f32>
    %14 = stablehlo.select %12, %arg2, %arg4 : tensor<i1>, tensor<i32>
    stablehlo.return %13, %14 : tensor<f32>, tensor<i32>
  }
  %4 = stablehlo.iota dim = 0 : tensor<19x77xi32>
  %5:2 = stablehlo.reduce(%arg0 init: %cst), (%4 init: %c) across dimensions = [0] : (tensor<19x77xf32>, tensor<19x77xi32>, tensor<f32>, tensor<i32>) -> (tensor<77xf32>, tensor<77xi32>)
   reducer(%arg1: tensor<f32>, %arg3: tensor<f32>) (%arg2: tensor<i32>, %arg4: tensor<i32>)  {
    %6 = stablehlo.compare LT, %arg1, %arg3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %7 = stablehlo.compare NE, %arg1, %arg1, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %8 = stablehlo.or %6, %7 : tensor<i1>
    %9 = stablehlo.compare EQ, %arg1, %arg3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %10 = stablehlo.compare LT, %arg2, %arg4, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %11 = stablehlo.and %9, %10 : tensor<i1>
    %12 = stablehlo.or %8, %11 : tensor<i1>
    %13 = stablehlo.select %8, %arg1, %arg3 : tensor<i1>, tensor<f32>
    %14 = stablehlo.select %12, %arg2, %arg4 : tensor<i1>, tensor<i32>
    stablehlo.return %13, %14 : tensor<f32>, tensor<i32>
  }
  return %3#1, %5#1 : tensor<19xi32>, tensor<77xi32>
}

func.func @scatter_of_rows(%arg0: tensor<3x5x37xf32>, %arg1: tensor<9xi32>, %arg2: tensor<9x5x37xf32>) -> (tensor<3x5x37xf32>) {
  %c = stablehlo.constant dense<3> : tensor<i32>
  %c_0 = stablehlo.constant dense<0> : tensor<i32>
  %0 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<9xi32>
  %1 = stablehlo.compare LT, %arg1, %0, SIGNED : (tensor<9xi32>, tensor<9xi32>) -> tensor<9xi1>
  %2 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<9xi32>
  %3 = stablehlo.add %arg1, %2 : tensor<9xi32>
  %4 = stablehlo.select %1, %3, %arg1 : tensor<9xi1>, tensor<9xi32>
  %5 = stablehlo.broadcast_in_dim %4, dims = [0] : (tensor<9xi32>) -> tensor<9x1xi32>
  %6 = "stablehlo.scatter"(%arg0, %5, %arg2) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1, 2], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%arg3: tensor<f32>, %arg4: tensor<f32>):
    %7 = stablehlo.add %arg3, %arg4 : tensor<f32>
    stablehlo.return %7 : tensor<f32>
  }) : (tensor<3x5x37xf32>, tensor<9x1xi32>, tensor<9x5x37xf32>) -> tensor<3x5x37xf32>
  return %6 : tensor<3x5x37xf32>
}

func.func @bfloat_product(%arg0: tensor<19x43xf32>, %arg1: tensor<43x43xf32>) -> (tensor<19x43xf32>) {
  %cst = stablehlo.constant dense<5.000000e+00> : tensor<bf16>
  %cst_0 = stablehlo.constant dense<3.000000e+00> : tensor<bf16>
  %0 = stablehlo.convert %arg0 : (tensor<19x43xf32>) -> tensor<19x43xbf16>
  %1 = stablehlo.convert %arg1 : (tensor<43x43xf32>) -> tensor<43x43xbf16>
  %2 = stablehlo.dot_general %0, %1, contracting_dims = [1] x [0] : (tensor<19x43xbf16>, tensor<43x43xbf16>) -> tensor<19x43xf32>
  %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<bf16>) -> tensor<19x43xbf16>
  %4 = stablehlo.divide %0, %3 : tensor<19x43xbf16>
  %5 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<bf16>) -> tensor<19x43xbf16>
  %6 = stablehlo.multiply %4, %5 : tensor<19x43xbf16>
  %7 = stablehlo.convert %6 : (tensor<19x43xbf16>) -> tensor<19x43xf32>
  %8 = stablehlo.add %2, %7 : tensor<19x43xf32>
  return %8 : tensor<19x43xf32>
}

func.func @concatenated_parts(%arg0: tensor<9x100xf32>) -> (tensor<9x234xf32>) {
  %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
  %cst_0 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
  %0 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<9x100xf32>
  %1 = stablehlo.multiply %arg0, %0 : tensor<9x100xf32>
  %2 = stablehlo.slice %arg0 [0:9, 0:100:3] : (tensor<9x100xf32>) -> tensor<9x34xf32>
  %3 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<9x34xf32>
  %4 = stablehlo.subtract %2, %3 : tensor<9x34xf32>
  %5 = stablehlo.negate %arg0 : tensor<9x100xf32>
  %6 = stablehlo.concatenate %1, %4, %5, dim = 1 : (tensor<9x100xf32>, tensor<9x34xf32>, tensor<9x100xf32>) -> tensor<9x234xf32>
  return %6 : tensor<9x234xf32>
}
