// RUN: not terrace opt %s --split-input-file 2>&1 | FileCheck %s

// CHECK: :[[@LINE+2]]:8: error: 'tosa.add' cannot broadcast [2, 3] and [2, 4] to one shape
func.func @f(%x: tensor<2x3xf32>, %y: tensor<2x4xf32>) {
  %0 = tosa.add %x, %y : (tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<2x4xf32>
  return
}

// -----

// CHECK: error: 'tosa.add' needs one rank, but has [2, 1, 2]
func.func @f(%x: tensor<2x3xf32>, %y: tensor<3xf32>) {
  %0 = tosa.add %x, %y : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

// CHECK: error: 'tosa.max_pool2d' moves its window by 3 along dimension 1, which is no multiple of the stride 2
func.func @f(%x: tensor<1x5x4x1xi8>) {
  %0 = tosa.max_pool2d %x {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x5x4x1xi8>) -> tensor<1x2x2x1xi8>
  return
}

// -----

// CHECK: error: 'tosa.reshape' cannot put 6 elements into the shape [4]
func.func @f(%x: tensor<2x3xf32>) {
  %shape = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.reshape %x, %shape : (tensor<2x3xf32>, !tosa.shape<1>) -> tensor<4xf32>
  return
}

// -----

// CHECK: error: 'tosa.negate' needs the zero point 0 for i16
func.func @f(%x: tensor<2xi16>) {
  %one = "tosa.const"() <{values = dense<1> : tensor<1xi16>}> : () -> tensor<1xi16>
  %0 = tosa.negate %x, %one, %one : (tensor<2xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<2xi16>
  return
}

// -----

// CHECK: error: 'tosa.while_loop' needs a condition that is one tensor of one i1
func.func @f(%x: tensor<2xi1>) {
  %0 = tosa.while_loop (%y = %x) : (tensor<2xi1>) -> tensor<2xi1> {
    tosa.yield %y : tensor<2xi1>
  } do {
  ^bb0(%y: tensor<2xi1>):
    tosa.yield %y : tensor<2xi1>
  }
  return
}

// -----

// CHECK: error: 'tosa.variable_read' names @missing, which is no 'tosa.variable'
func.func @f() {
  %0 = tosa.variable_read @missing : tensor<f32>
  return
}
