// RUN: terrace run %s
// RUN: terrace opt %s 2>&1 | FileCheck %s

// Each @old_… function is as MLIR 19 wrote it, and must give what its twin in @main does.

// CHECK: note: this file has TOSA in a form from before
// CHECK-NOT: note:

"tosa.variable"() <{initial_value = dense<[12, 20]> : tensor<2xi32>, name = "state", type = tensor<2xi32>}> : () -> ()

// CHECK: tosa.intdiv
// CHECK: tosa.apply_scale {{.*}} {rounding_mode = DOUBLE_ROUND}
func.func private @old_control(%flag: tensor<i1>, %x: i32, %shift: i8) -> (tensor<2xi32>, i32) {
  %0 = tosa.variable.read @state : tensor<2xi32>
  %1 = "tosa.const"() <{value = dense<4> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = tosa.cond_if %flag -> (tensor<2xi32>) {
    %5 = tosa.int_div %0, %1 : (tensor<2xi32>, tensor<1xi32>) -> tensor<2xi32>
    tosa.yield %5 : tensor<2xi32>
  } else {
    tosa.yield %0 : tensor<2xi32>
  }
  %3 = tosa.mul %2, %2 {shift = 1 : i8} : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  tosa.variable.write @state, %3 : tensor<2xi32>
  %4 = tosa.apply_scale %x, %x, %shift {double_round = true} : (i32, i32, i8) -> i32
  return %3, %4 : tensor<2xi32>, i32
}

func.func private @old_layers(%x: tensor<1x2x2x1xf32>, %b: tensor<1xf32>) -> tensor<2x6xf32> {
  %w = tosa.reshape %x {new_shape = array<i64: 2, 2, 1, 1>} : (tensor<1x2x2x1xf32>) -> tensor<2x2x1x1xf32>
  %padding = "tosa.const"() <{value = dense<[[0, 0], [0, 1], [0, 1], [0, 0]]> : tensor<4x2xi64>}> : () -> tensor<4x2xi64>
  %filler = "tosa.const"() <{value = dense<1.0> : tensor<f32>}> : () -> tensor<f32>
  %0 = tosa.pad %x, %padding, %filler : (tensor<1x2x2x1xf32>, tensor<4x2xi64>, tensor<f32>) -> tensor<1x3x3x1xf32>
  %1 = tosa.depthwise_conv2d %0, %w, %b {dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x1xf32>, tensor<2x2x1x1xf32>, tensor<1xf32>) -> tensor<1x2x2x1xf32>
  %2 = tosa.clamp %1 {max_fp = 25.0 : f32, max_int = 0 : i64, min_fp = 15.0 : f32, min_int = 0 : i64} : (tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
  %3 = tosa.resize %2 {border = array<i64: 0, 1>, mode = "NEAREST_NEIGHBOR", offset = array<i64: 0, 0>, scale = array<i64: 1, 1, 2, 1>} : (tensor<1x2x2x1xf32>) -> tensor<1x2x4x1xf32>
  %4 = tosa.slice %3 {size = array<i64: 1, 2, 3, 1>, start = array<i64: 0, 0, 0, 0>} : (tensor<1x2x4x1xf32>) -> tensor<1x2x3x1xf32>
  %5 = "tosa.reshape"(%4) <{new_shape = array<i64: 2, 3>}> : (tensor<1x2x3x1xf32>) -> tensor<2x3xf32>
  %6 = tosa.tile %5 {multiples = array<i64: 1, 2>} : (tensor<2x3xf32>) -> tensor<2x6xf32>
  return %6 : tensor<2x6xf32>
}

func.func private @old_volume(%x: tensor<1x2x1x1x1xi8>, %b: tensor<1xi32>) -> tensor<1x1x1x1x1xui8> {
  %0 = tosa.conv3d %x, %x, %b {dilation = array<i64: 1, 1, 1>, pad = array<i64: 0, 0, 0, 0, 0, 0>, quantization_info = #tosa.conv_quant<input_zp = 1, weight_zp = 0>, stride = array<i64: 1, 1, 1>} : (tensor<1x2x1x1x1xi8>, tensor<1x2x1x1x1xi8>, tensor<1xi32>) -> tensor<1x1x1x1x1xi32>
  %1 = "tosa.rescale"(%0) <{double_round = false, input_zp = 0 : i32, multiplier = array<i32: 1073741824>, output_zp = 200 : i32, per_channel = false, scale32 = true, shift = array<i8: 31>}> : (tensor<1x1x1x1x1xi32>) -> tensor<1x1x1x1x1xui8>
  return %1 : tensor<1x1x1x1x1xui8>
}

func.func @main() {
  %true = arith.constant dense<true> : tensor<i1>
  %root = arith.constant 40000 : i32
  %shift = arith.constant 32 : i8
  %c:2 = call @old_control(%true, %root, %shift) : (tensor<i1>, i32, i8) -> (tensor<2xi32>, i32)
  %state = tosa.variable_read @state : tensor<2xi32>
  check.expect_eq_const %c#0, dense<[5, 13]> : tensor<2xi32>
  check.expect_eq %c#0, %state : tensor<2xi32>
  %scaled = tensor.from_elements %c#1 : tensor<1xi32>
  check.expect_eq_const %scaled, dense<1> : tensor<1xi32>

  %x = arith.constant dense<[[[[1.0], [2.0]], [[3.0], [4.0]]]]> : tensor<1x2x2x1xf32>
  %b = arith.constant dense<0.5> : tensor<1xf32>
  %l = call @old_layers(%x, %b) : (tensor<1x2x2x1xf32>, tensor<1xf32>) -> tensor<2x6xf32>
  check.expect_eq_const %l, dense<[[25.0, 20.5, 20.5, 25.0, 20.5, 20.5], [18.5, 15.0, 15.0, 18.5, 15.0, 15.0]]> : tensor<2x6xf32>

  %volume = arith.constant dense<[[[[[3]]], [[[5]]]]]> : tensor<1x2x1x1x1xi8>
  %bias = arith.constant dense<4> : tensor<1xi32>
  %v = call @old_volume(%volume, %bias) : (tensor<1x2x1x1x1xi8>, tensor<1xi32>) -> tensor<1x1x1x1x1xui8>
  check.expect_eq_const %v, dense<215> : tensor<1x1x1x1x1xui8>
  return
}
