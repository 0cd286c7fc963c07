// RUN: terrace opt %s | same-as %s
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt | same-as %s
module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.1.draft", level = none, profiles = [pro_int, pro_fp], extensions = [int4]>} {
  tosa.variable @v = dense<1.000000e+00> : tensor<2xf32>
  tosa.variable @w {a} : tensor<?x3xf32>
  func.func @elementwise(%arg0: tensor<2xf32>, %arg1: tensor<2xi32>, %arg2: tensor<2xi1>, %arg3: tensor<1xi32>, %arg4: tensor<?xf32>, %arg5: tensor<1xi8>, %arg6: tensor<1xf32>, %arg7: tensor<2xi8>, %arg8: tensor<256xi8>, %arg9: i32, %arg10: i8) {
    %0 = tosa.abs %arg0 : (tensor<2xf32>) -> tensor<2xf32>
    %1 = tosa.ceil %arg0 : (tensor<2xf32>) -> tensor<2xf32>
    %2 = tosa.cos %arg0 : (tensor<2xf32>) -> tensor<2xf32>
    %3 = tosa.erf %arg0 : (tensor<2xf32>) -> tensor<2xf32>
    %4 = tosa.exp %arg0 : (tensor<2xf32>) -> tensor<2xf32>
    %5 = tosa.floor %arg0 : (tensor<2xf32>) -> tensor<2xf32>
    %6 = tosa.log %arg0 : (tensor<2xf32>) -> tensor<2xf32>
    %7 = tosa.reciprocal %arg0 : (tensor<2xf32>) -> tensor<2xf32>
    %8 = tosa.rsqrt %arg0 : (tensor<2xf32>) -> tensor<2xf32>
    %9 = tosa.sigmoid %arg0 : (tensor<2xf32>) -> tensor<2xf32>
    %10 = tosa.sin %arg0 : (tensor<2xf32>) -> tensor<2xf32>
    %11 = tosa.tanh %arg0 : (tensor<2xf32>) -> tensor<2xf32>
    %12 = tosa.identity %arg0 : (tensor<2xf32>) -> tensor<2xf32>
    %13 = tosa.bitwise_not %arg1 : (tensor<2xi32>) -> tensor<2xi32>
    %14 = tosa.clz %arg1 : (tensor<2xi32>) -> tensor<2xi32>
    %15 = tosa.logical_not %arg2 : (tensor<2xi1>) -> tensor<2xi1>
    %16 = tosa.add %arg1, %arg3 : (tensor<2xi32>, tensor<1xi32>) -> tensor<2xi32>
    %17 = tosa.sub %arg1, %arg3 : (tensor<2xi32>, tensor<1xi32>) -> tensor<2xi32>
    %18 = tosa.intdiv %arg1, %arg3 : (tensor<2xi32>, tensor<1xi32>) -> tensor<2xi32>
    %19 = tosa.maximum %arg1, %arg3 : (tensor<2xi32>, tensor<1xi32>) -> tensor<2xi32>
    %20 = tosa.logical_left_shift %arg1, %arg3 : (tensor<2xi32>, tensor<1xi32>) -> tensor<2xi32>
    %21 = tosa.logical_right_shift %arg1, %arg3 : (tensor<2xi32>, tensor<1xi32>) -> tensor<2xi32>
    %22 = tosa.bitwise_and %arg1, %arg3 : (tensor<2xi32>, tensor<1xi32>) -> tensor<2xi32>
    %23 = tosa.bitwise_or %arg1, %arg3 : (tensor<2xi32>, tensor<1xi32>) -> tensor<2xi32>
    %24 = tosa.bitwise_xor %arg1, %arg3 : (tensor<2xi32>, tensor<1xi32>) -> tensor<2xi32>
    %25 = tosa.minimum %arg0, %arg0 {nan_mode = IGNORE} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    %26 = tosa.pow %arg0, %arg4 : (tensor<2xf32>, tensor<?xf32>) -> tensor<*xf32>
    %27 = tosa.arithmetic_right_shift %arg1, %arg1 {round = true} : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
    %28 = tosa.logical_and %arg2, %arg2 : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
    %29 = tosa.logical_or %arg2, %arg2 : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
    %30 = tosa.logical_xor %arg2, %arg2 : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
    %31 = tosa.equal %arg0, %arg0 : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
    %32 = tosa.greater %arg0, %arg0 : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
    %33 = tosa.greater_equal %arg0, %arg0 : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
    %34 = tosa.clamp %arg0 {fused = unit, max_val = 6.000000e+00 : f32, min_val = 0.000000e+00 : f32} : (tensor<2xf32>) -> tensor<2xf32>
    %35 = tosa.mul %arg1, %arg1, %arg5 : (tensor<2xi32>, tensor<2xi32>, tensor<1xi8>) -> tensor<2xi32>
    %36 = tosa.select %arg2, %arg0, %arg0 : (tensor<2xi1>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    %37 = tosa.negate %arg0, %arg6, %arg6 : (tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2xf32>
    %38 = tosa.table %arg7, %arg8 : (tensor<2xi8>, tensor<256xi8>) -> tensor<2xi8>
    %39 = tosa.cast %arg0 : (tensor<2xf32>) -> tensor<2xi32>
    %40 = tosa.rescale %arg1, %arg1, %arg7, %arg3, %arg5 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<2xi32>, tensor<2xi32>, tensor<2xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x!quant.uniform<i8:f32, 5.000000e-01:3>>
    %41 = tosa.apply_scale %arg9, %arg9, %arg10 {rounding_mode = SINGLE_ROUND} : (i32, i32, i8) -> i32
    %42:2 = tosa.custom %arg0 {domain_name = "b", implementation_attrs = "", operator_name = "a"} : (tensor<2xf32>) -> (tensor<2xf32>, tensor<2xi32>)
    %43 = "tosa.const"() <{values = dense<[1, 255]> : tensor<2xui8>}> : () -> tensor<2x!quant.uniform<u8:f32, 5.000000e-01>>
    return
  }
  func.func @layers(%arg0: tensor<1x4x4x2xf32>, %arg1: tensor<3x2x2x2xf32>, %arg2: tensor<1xf32>, %arg3: tensor<1x2x2x2x1xf32>, %arg4: tensor<2x2x2x3xf32>, %arg5: tensor<1x4x4xf32>, %arg6: tensor<1x4x32x!tosa.mxint8>, %arg7: tensor<1x4x1xf8E8M0FNU>, %arg8: tensor<1x4x32xf32>) {
    %0 = tosa.conv2d %arg0, %arg1, %arg2, %arg2, %arg2 {acc_type = f32, dilation = array<i64: 1, 1>, local_bound = true, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x4x2xf32>, tensor<3x2x2x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x3xf32>
    %1 = tosa.conv3d %arg3, %arg3, %arg2, %arg2, %arg2 {acc_type = f32, dilation = array<i64: 1, 1, 1>, pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>} : (tensor<1x2x2x2x1xf32>, tensor<1x2x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1x1xf32>
    %2 = tosa.depthwise_conv2d %arg0, %arg4, %arg2, %arg2, %arg2 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x4x2xf32>, tensor<2x2x2x3xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x6xf32>
    %3 = tosa.transpose_conv2d %arg0, %arg1, %arg2, %arg2, %arg2 {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x4x2xf32>, tensor<3x2x2x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x3xf32>
    %4 = tosa.avg_pool2d %arg0, %arg2, %arg2 {acc_type = f32, kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x4x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x2xf32>
    %5 = tosa.max_pool2d %arg0 {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x4x2xf32>) -> tensor<1x2x2x2xf32>
    %6 = tosa.matmul %arg5, %arg5, %arg2, %arg2 : (tensor<1x4x4xf32>, tensor<1x4x4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4xf32>
    %output_real, %output_imag = tosa.fft2d %arg5, %arg5 {inverse = true} : (tensor<1x4x4xf32>, tensor<1x4x4xf32>) -> (tensor<1x4x4xf32>, tensor<1x4x4xf32>)
    %output_real_0, %output_imag_1 = tosa.rfft2d %arg5 : (tensor<1x4x4xf32>) -> (tensor<1x4x3xf32>, tensor<1x4x3xf32>)
    %7 = tosa.matmul_t_block_scaled %arg6, %arg7, %arg6, %arg7 {block_size = BLOCK_SIZE_32} : (tensor<1x4x32x!tosa.mxint8>, tensor<1x4x1xf8E8M0FNU>, tensor<1x4x32x!tosa.mxint8>, tensor<1x4x1xf8E8M0FNU>) -> tensor<1x4x4xf32>
    %8 = tosa.cast_from_block_scaled %arg6, %arg7 {block_size = BLOCK_SIZE_32} : (tensor<1x4x32x!tosa.mxint8>, tensor<1x4x1xf8E8M0FNU>) -> tensor<1x4x32xf32>
    %output_data, %output_scale = tosa.cast_to_block_scaled %arg8 {block_size = BLOCK_SIZE_32} : (tensor<1x4x32xf32>) -> (tensor<1x4x32x!tosa.mxint8>, tensor<1x4x1xf8E8M0FNU>)
    %9 = tosa.const_shape  {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %10 = tosa.const_shape  {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
    %11 = tosa.const_shape  {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
    %12 = tosa.resize %arg0, %9, %10, %11 {mode = BILINEAR} : (tensor<1x4x4x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x8x8x2xf32>
    return
  }
  func.func @movement(%arg0: tensor<2xf32>, %arg1: tensor<2xi1>, %arg2: tensor<1xf32>, %arg3: tensor<1x4x4xf32>, %arg4: tensor<1x4xi32>) {
    %0 = tosa.argmax %arg0 {axis = 0 : i32} : (tensor<2xf32>) -> tensor<*xi32>
    %1 = tosa.reduce_max %arg0 {axis = 0 : i32} : (tensor<2xf32>) -> tensor<1xf32>
    %2 = tosa.reduce_min %arg0 {axis = 0 : i32} : (tensor<2xf32>) -> tensor<1xf32>
    %3 = tosa.reduce_product %arg0 {axis = 0 : i32} : (tensor<2xf32>) -> tensor<1xf32>
    %4 = tosa.reduce_sum %arg0 {axis = 0 : i32} : (tensor<2xf32>) -> tensor<1xf32>
    %5 = tosa.reduce_all %arg1 {axis = 0 : i32} : (tensor<2xi1>) -> tensor<1xi1>
    %6 = tosa.reduce_any %arg1 {axis = 0 : i32} : (tensor<2xi1>) -> tensor<1xi1>
    %7 = tosa.concat %arg0, %arg2 {axis = 0 : i32} : (tensor<2xf32>, tensor<1xf32>) -> tensor<3xf32>
    %8 = tosa.const_shape  {values = dense<[0, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %9 = tosa.pad %arg0, %8, %arg2 : (tensor<2xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<3xf32>
    %10 = tosa.const_shape  {values = dense<[-1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %11 = tosa.reshape %arg0, %10 : (tensor<2xf32>, !tosa.shape<2>) -> tensor<2x1xf32>
    %12 = tosa.reverse %arg0 {axis = 0 : i32} : (tensor<2xf32>) -> tensor<2xf32>
    %13 = tosa.const_shape  {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
    %14 = tosa.const_shape  {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
    %15 = tosa.slice %arg0, %13, %14 : (tensor<2xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xf32>
    %16 = tosa.const_shape  {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
    %17 = tosa.tile %arg2, %16 : (tensor<1xf32>, !tosa.shape<1>) -> tensor<2xf32>
    %18 = tosa.transpose %arg3 {perms = array<i32: 1, 2, 0>} : (tensor<1x4x4xf32>) -> tensor<4x4x1xf32>
    %19 = tosa.gather %arg3, %arg4 : (tensor<1x4x4xf32>, tensor<1x4xi32>) -> tensor<1x4x4xf32>
    %20 = tosa.scatter %arg3, %arg4, %arg3 : (tensor<1x4x4xf32>, tensor<1x4xi32>, tensor<1x4x4xf32>) -> tensor<1x4x4xf32>
    return
  }
  func.func @shapes(%arg0: tensor<2xf32>, %arg1: tensor<1xi32>) {
    %0 = tosa.dim %arg0 {axis = 0 : i32} : (tensor<2xf32>) -> !tosa.shape<1>
    %1 = tosa.const_shape  {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
    %2 = tosa.const_shape  {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
    %3 = tosa.concat_shape %1, %2 : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
    %4 = tosa.const_shape  {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %5 = tosa.slice_shape %4, %arg1, %arg1 : (!tosa.shape<2>, tensor<1xi32>, tensor<1xi32>) -> !tosa.shape<1>
    %6 = tosa.const_shape  {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
    %7 = tosa.const_shape  {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
    %8 = tosa.add_shape %6, %7 : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
    %9 = tosa.const_shape  {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
    %10 = tosa.const_shape  {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
    %11 = tosa.sub_shape %9, %10 : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
    %12 = tosa.const_shape  {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
    %13 = tosa.const_shape  {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
    %14 = tosa.mul_shape %12, %13 : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
    %15 = tosa.const_shape  {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
    %16 = tosa.const_shape  {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
    %17 = tosa.div_ceil_shape %15, %16 : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
    %18 = tosa.const_shape  {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
    %19 = tosa.const_shape  {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
    %20 = tosa.div_floor_shape %18, %19 : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
    %21 = tosa.const_shape  {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
    %22 = tosa.const_shape  {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
    %23 = tosa.mod_shape %21, %22 : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
    %24 = tosa.const_shape  {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
    %25 = tosa.const_shape  {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
    %26 = tosa.max_shape %24, %25 : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
    %27 = tosa.const_shape  {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
    %28 = tosa.const_shape  {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
    %29 = tosa.min_shape %27, %28 : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
    %30 = tosa.const_shape  {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
    %31 = tosa.exp2_shape %30 : (!tosa.shape<1>) -> !tosa.shape<1>
    %32 = tosa.const_shape  {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
    %33 = tosa.log2_ceil_shape %32 : (!tosa.shape<1>) -> !tosa.shape<1>
    %34 = tosa.const_shape  {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
    %35 = tosa.log2_floor_shape %34 : (!tosa.shape<1>) -> !tosa.shape<1>
    return
  }
  func.func @control(%arg0: tensor<2xf32>, %arg1: tensor<i1>) {
    %0 = tosa.cond_if %arg1 (%arg2 = %arg0) : tensor<i1> (tensor<2xf32>) -> tensor<2xf32> {
    ^bb0(%arg2: tensor<2xf32>):
      tosa.yield %arg2 : tensor<2xf32>
    } else {
    ^bb0(%arg2: tensor<2xf32>):
      tosa.yield %arg2 : tensor<2xf32>
    } {q}
    %1 = tosa.cond_if %arg1 : tensor<i1> -> tensor<2xf32> {
      tosa.yield %arg0 : tensor<2xf32>
    } else {
      tosa.yield %arg0 : tensor<2xf32>
    }
    %2 = tosa.while_loop (%arg2 = %arg0) : (tensor<2xf32>) -> tensor<2xf32> {
      tosa.yield %arg1 : tensor<i1>
    } do {
    ^bb0(%arg2: tensor<2xf32>):
      tosa.yield %arg2 : tensor<2xf32>
    } attributes {q}
    %3 = tosa.variable_read @v : tensor<2xf32>
    tosa.variable_write @v, %3 : tensor<2xf32>
    return
  }
}
