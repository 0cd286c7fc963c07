// RUN: not terrace opt %s --split-input-file 2>&1 | FileCheck %s

// CHECK: :[[@LINE+2]]:8: error: this old 'tosa.transpose' cannot be upgraded: its 'perms' must now be constant
func.func @f(%x: tensor<2x2xf32>, %perms: tensor<2xi32>) {
  %0 = "tosa.transpose"(%x, %perms) : (tensor<2x2xf32>, tensor<2xi32>) -> tensor<2x2xf32>
  return
}

// -----

// CHECK: error: this old 'tosa.pad' cannot be upgraded: its 'padding' must now be constant
func.func @f(%x: tensor<2xf32>, %padding: tensor<1x2xi32>) {
  %0 = "tosa.pad"(%x, %padding) : (tensor<2xf32>, tensor<1x2xi32>) -> tensor<?xf32>
  return
}

// -----

// CHECK: error: this old 'tosa.resize' cannot be upgraded: its 'stride_fp' and 'offset_fp' are not multiples of 1/2048
func.func @f(%x: tensor<1x1x1x1xf32>) {
  %0 = "tosa.resize"(%x) {mode = "BILINEAR", offset = [0, 0], offset_fp = [0.0 : f32, 0.0 : f32], output_size = [3, 3], shift = 0 : i32, stride = [0, 0], stride_fp = [0.333 : f32, 0.333 : f32]} : (tensor<1x1x1x1xf32>) -> tensor<1x3x3x1xf32>
  return
}

// -----

// CHECK: error: this old 'tosa.rescale' cannot be upgraded: its zero point 128 is out of the range of i8
func.func @f(%x: tensor<2xi8>) {
  %0 = "tosa.rescale"(%x) {double_round = false, input_zp = 128 : i32, multiplier = [1 : i32], output_zp = 0 : i32, per_channel = false, scale32 = true, shift = [30 : i32]} : (tensor<2xi8>) -> tensor<2xi8>
  return
}

// -----

// CHECK: error: this old 'tosa.variable' cannot be upgraded: a variable now belongs to a module
func.func @f() {
  "tosa.variable"() {name = "v", type = tensor<2xi32>} : () -> ()
  return
}
