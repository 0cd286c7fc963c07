// RUN: terrace opt %s --tosa-infer-shapes | FileCheck %s

// CHECK-LABEL: @through_ops
// CHECK: tosa.add {{.*}} -> tensor<2x6xf32>
// CHECK: tosa.reshape {{.*}} -> tensor<4x3xf32>
// CHECK: tensor.cast {{.*}} : tensor<4x3xf32> to tensor<*xf32>
func.func @through_ops(%x: tensor<2x1xf32>, %y: tensor<?x6xf32>) -> tensor<*xf32> {
  %shape = tosa.const_shape {values = dense<[-1, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.add %x, %y : (tensor<2x1xf32>, tensor<?x6xf32>) -> tensor<*xf32>
  %1 = tosa.reshape %0, %shape : (tensor<*xf32>, !tosa.shape<2>) -> tensor<*xf32>
  return %1 : tensor<*xf32>
}

// CHECK-LABEL: @growing
// CHECK: tosa.while_loop {{.*}} -> tensor<?x3xf32>
func.func @growing(%x: tensor<2x3xf32>, %goes_on: tensor<i1>) {
  %0 = tosa.while_loop (%y = %x) : (tensor<2x3xf32>) -> tensor<*xf32> {
    tosa.yield %goes_on : tensor<i1>
  } do {
  ^bb0(%y: tensor<*xf32>):
    %1 = tosa.concat %y, %y {axis = 0 : i32} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
    tosa.yield %1 : tensor<*xf32>
  }
  return
}

// CHECK-LABEL: @known_calls
// CHECK: tosa.abs {{.*}} -> tensor<5xf32>
func.func @known_calls(%x: tensor<?xf32>) attributes {terrace.argument_shapes = [array<i64: 5>]} {
  %0 = tosa.abs %x : (tensor<?xf32>) -> tensor<?xf32>
  return
}
