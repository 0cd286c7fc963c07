// RUN: terrace run %s
// RUN: terrace opt %s 2>&1 | FileCheck %s

// Each @old_… function is as MLIR 15 wrote it, and must give what its twin in @main does.

// CHECK: mlir-15.mlir:{{.*}} note: this file has TOSA in a form from before
// CHECK-NOT: note:

!u8 = !quant.uniform<u8:f32, 0.5:120>

func.func private @old_elementwise(%x: tensor<1x4xi32>) -> (tensor<1x4xi32>, tensor<1x4xi32>, tensor<1x1xi32>, tensor<1x4xi8>) {
  %three = "tosa.const"() {value = dense<3> : tensor<i32>} : () -> tensor<i32>
  %0 = "tosa.div"(%x, %three) : (tensor<1x4xi32>, tensor<i32>) -> tensor<1x4xi32>
  %1 = "tosa.mul"(%0, %x) {shift = 2 : i32} : (tensor<1x4xi32>, tensor<1x4xi32>) -> tensor<1x4xi32>
  %2 = "tosa.reluN"(%x) {max_fp = 0.0 : f32, max_int = 60 : i64} : (tensor<1x4xi32>) -> tensor<1x4xi32>
  %3 = "tosa.reduce_prod"(%x) {axis = 1 : i64} : (tensor<1x4xi32>) -> tensor<1x1xi32>
  %4 = "tosa.rescale"(%x) {double_round = true, input_zp = 0 : i32, multiplier = [1073741824 : i32, 1610612736 : i32, 1073741824 : i32, 2000000000 : i32], output_zp = -3 : i32, per_channel = true, scale32 = true, shift = [32 : i32, 31 : i32, 30 : i32, 33 : i32]} : (tensor<1x4xi32>) -> tensor<1x4xi8>
  %5 = "tosa.negate"(%4) {quantization_info = #tosa.unary_quant<input_zp = -3, output_zp = 4>} : (tensor<1x4xi8>) -> tensor<1x4xi8>
  %6 = "tosa.clamp"(%5) {max_fp = 0.0 : f32, max_int = 255 : i64, min_fp = 0.0 : f32, min_int = -20 : i64} : (tensor<1x4xi8>) -> tensor<1x4xi8>
  return %1, %2, %3, %6 : tensor<1x4xi32>, tensor<1x4xi32>, tensor<1x1xi32>, tensor<1x4xi8>
}

func.func private @old_unsigned() -> tensor<2xi8> {
  %0 = "tosa.const"() {value = dense<[-56, 3]> : tensor<2xi8>} : () -> tensor<2x!u8>
  %1 = "tosa.rescale"(%0) {double_round = true, input_zp = 200 : i32, multiplier = [16384 : i32], output_zp = 0 : i32, per_channel = false, scale32 = false, shift = [15 : i32]} : (tensor<2x!u8>) -> tensor<2xi8>
  return %1 : tensor<2xi8>
}

func.func private @old_movement(%x: tensor<1x4x4x1xi8>) -> tensor<6x4xi8> {
  %perms = "tosa.const"() {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %padding = "tosa.const"() {value = dense<[[1, 0], [0, 0]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
  %0 = "tosa.reshape"(%x) {new_shape = [-1, 4]} : (tensor<1x4x4x1xi8>) -> tensor<4x4xi8>
  %1 = "tosa.slice"(%0) {size = [3, 3], start = [1, 0]} : (tensor<4x4xi8>) -> tensor<3x3xi8>
  %2 = "tosa.pad"(%1, %padding) {quantization_info = #tosa.pad_quant<input_zp = -9>} : (tensor<3x3xi8>, tensor<2x2xi32>) -> tensor<4x3xi8>
  %3 = "tosa.transpose"(%2, %perms) : (tensor<4x3xi8>, tensor<2xi32>) -> tensor<3x4xi8>
  %4 = "tosa.tile"(%3) {multiples = [2, 1]} : (tensor<3x4xi8>) -> tensor<6x4xi8>
  return %4 : tensor<6x4xi8>
}

// The windows stop short of the end: one of the padding, and one of the input itself.
func.func private @old_windows(%x: tensor<1x4x4x1xi8>, %w: tensor<1x3x3x1xi8>, %b: tensor<1xi32>) -> (tensor<1x2x1x1xi32>, tensor<1x2x2x1xi8>, tensor<1x7x7x1xi32>) {
  %0 = "tosa.conv2d"(%x, %w, %b) {dilation = [1, 1], pad = [1, 1, 0, 0], quantization_info = #tosa.conv_quant<input_zp = 3, weight_zp = -1>, stride = [2, 2]} : (tensor<1x4x4x1xi8>, tensor<1x3x3x1xi8>, tensor<1xi32>) -> tensor<1x2x1x1xi32>
  %1 = "tosa.avg_pool2d"(%x) {kernel = [2, 2], pad = [0, 1, 0, 0], quantization_info = #tosa.unary_quant<input_zp = 3, output_zp = -1>, stride = [2, 2]} : (tensor<1x4x4x1xi8>) -> tensor<1x2x2x1xi8>
  %2 = "tosa.transpose_conv2d"(%x, %w, %b) {out_pad = [0, 0, 0, 0], out_shape = [1, 7, 7, 1], quantization_info = #tosa.conv_quant<input_zp = 3, weight_zp = -1>, stride = [1, 1]} : (tensor<1x4x4x1xi8>, tensor<1x3x3x1xi8>, tensor<1xi32>) -> tensor<1x7x7x1xi32>
  return %0, %1, %2 : tensor<1x2x1x1xi32>, tensor<1x2x2x1xi8>, tensor<1x7x7x1xi32>
}

func.func private @old_products(%x: tensor<2x2xi8>, %y: tensor<1x2x2xi8>, %b: tensor<2xi32>) -> (tensor<2x2xi32>, tensor<1x2x2xi32>) {
  %0 = "tosa.fully_connected"(%x, %x, %b) {quantization_info = #tosa.conv_quant<input_zp = 1, weight_zp = 0>} : (tensor<2x2xi8>, tensor<2x2xi8>, tensor<2xi32>) -> tensor<2x2xi32>
  %1 = "tosa.matmul"(%y, %y) {quantization_info = #tosa.matmul_quant<a_zp = 1, b_zp = 0>} : (tensor<1x2x2xi8>, tensor<1x2x2xi8>) -> tensor<1x2x2xi32>
  return %0, %1 : tensor<2x2xi32>, tensor<1x2x2xi32>
}

func.func private @old_resizes(%x: tensor<1x4x4x1xi8>, %f: tensor<1x1x2x1xf32>) -> (tensor<1x8x8x1xi32>, tensor<1x1x4x1xf32>) {
  %0 = "tosa.resize"(%x) {mode = "BILINEAR", offset = [-64, -64], offset_fp = [0.0 : f32, 0.0 : f32], output_size = [8, 8], shift = 8 : i32, stride = [128, 128], stride_fp = [0.0 : f32, 0.0 : f32]} : (tensor<1x4x4x1xi8>) -> tensor<1x8x8x1xi32>
  %1 = "tosa.resize"(%f) {mode = "BILINEAR", offset = [0, 0], offset_fp = [0.0 : f32, -0.25 : f32], output_size = [1, 4], shift = 0 : i32, stride = [0, 0], stride_fp = [1.0 : f32, 0.5 : f32]} : (tensor<1x1x2x1xf32>) -> tensor<1x1x4x1xf32>
  return %0, %1 : tensor<1x8x8x1xi32>, tensor<1x1x4x1xf32>
}

func.func @main() {
  %words = arith.constant dense<[[-6, 7, 100, 11]]> : tensor<1x4xi32>
  %e:4 = call @old_elementwise(%words) : (tensor<1x4xi32>) -> (tensor<1x4xi32>, tensor<1x4xi32>, tensor<1x1xi32>, tensor<1x4xi8>)
  check.expect_eq_const %e#0, dense<[[3, 4, 825, 8]]> : tensor<1x4xi32>
  check.expect_eq_const %e#1, dense<[[0, 7, 60, 11]]> : tensor<1x4xi32>
  check.expect_eq_const %e#2, dense<-46200> : tensor<1x1xi32>
  check.expect_eq_const %e#3, dense<[[6, -1, -20, 1]]> : tensor<1x4xi8>
  %u = call @old_unsigned() : () -> tensor<2xi8>
  check.expect_eq_const %u, dense<[0, -98]> : tensor<2xi8>

  %x = arith.constant dense<"0x0102030405060708090A0B0C0D0E0F7F"> : tensor<1x4x4x1xi8>
  %m = call @old_movement(%x) : (tensor<1x4x4x1xi8>) -> tensor<6x4xi8>
  check.expect_eq_const %m, dense<[[-9, 5, 9, 13], [-9, 6, 10, 14], [-9, 7, 11, 15], [-9, 5, 9, 13], [-9, 6, 10, 14], [-9, 7, 11, 15]]> : tensor<6x4xi8>

  %w = arith.constant dense<"0x01FE030405FA070809"> : tensor<1x3x3x1xi8>
  %b = arith.constant dense<10> : tensor<1xi32>
  %x_zp = arith.constant dense<3> : tensor<1xi8>
  %w_zp = arith.constant dense<-1> : tensor<1xi8>
  %old:3 = call @old_windows(%x, %w, %b) : (tensor<1x4x4x1xi8>, tensor<1x3x3x1xi8>, tensor<1xi32>) -> (tensor<1x2x1x1xi32>, tensor<1x2x2x1xi8>, tensor<1x7x7x1xi32>)
  %seen = tensor.extract_slice %x[0, 0, 0, 0] [1, 4, 3, 1] [1, 1, 1, 1] : tensor<1x4x4x1xi8> to tensor<1x4x3x1xi8>
  %conv = tosa.conv2d %seen, %w, %b, %x_zp, %w_zp {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x3x1xi8>, tensor<1x3x3x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x1x1xi32>
  check.expect_eq %old#0, %conv : tensor<1x2x1x1xi32>
  %mean = tosa.avg_pool2d %x, %x_zp, %w_zp {acc_type = i32, kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x4x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  check.expect_eq %old#1, %mean : tensor<1x2x2x1xi8>
  %spread = tosa.transpose_conv2d %x, %w, %b, %x_zp, %w_zp {acc_type = i32, out_pad = array<i64: 0, 1, 0, 1>, stride = array<i64: 1, 1>} : (tensor<1x4x4x1xi8>, tensor<1x3x3x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x7x7x1xi32>
  check.expect_eq %old#2, %spread : tensor<1x7x7x1xi32>

  %matrix = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
  %batch = arith.constant dense<[[[1, 2], [3, 4]]]> : tensor<1x2x2xi8>
  %biases = arith.constant dense<[100, 200]> : tensor<2xi32>
  %p:2 = call @old_products(%matrix, %batch, %biases) : (tensor<2x2xi8>, tensor<1x2x2xi8>, tensor<2xi32>) -> (tensor<2x2xi32>, tensor<1x2x2xi32>)
  check.expect_eq_const %p#0, dense<[[102, 204], [108, 218]]> : tensor<2x2xi32>
  check.expect_eq_const %p#1, dense<[[[3, 4], [11, 16]]]> : tensor<1x2x2xi32>

  %floats = arith.constant dense<[[[[0.0], [8.0]]]]> : tensor<1x1x2x1xf32>
  %r:2 = call @old_resizes(%x, %floats) : (tensor<1x4x4x1xi8>, tensor<1x1x2x1xf32>) -> (tensor<1x8x8x1xi32>, tensor<1x1x4x1xf32>)
  %scale = tosa.const_shape {values = dense<[256, 128, 256, 128]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<-64> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<64> : tensor<2xindex>} : () -> !tosa.shape<2>
  %resized = tosa.resize %x, %scale, %offset, %border {mode = BILINEAR} : (tensor<1x4x4x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x8x8x1xi32>
  check.expect_eq %r#0, %resized : tensor<1x8x8x1xi32>
  check.expect_eq_const %r#1, dense<[[[[0.0], [2.0], [6.0], [8.0]]]]> : tensor<1x1x4x1xf32>
  return
}
