// RUN: terrace opt %s --stablehlo-aggressive-simplification | FileCheck %s

// CHECK-LABEL: @integers
// CHECK: %[[LOW:.*]] = stablehlo.and %arg0
// CHECK-NEXT: %[[MAX:.*]] = stablehlo.maximum %[[LOW]], %arg1
// CHECK-NEXT: return %[[MAX]]
func.func @integers(%x: tensor<2xi32>, %y: tensor<2xi32>) -> tensor<2xi32> {
  %one = stablehlo.constant dense<1> : tensor<2xi32>
  %zero = stablehlo.subtract %y, %y : tensor<2xi32>
  %0 = stablehlo.add %zero, %x : tensor<2xi32>
  %1 = stablehlo.multiply %one, %0 : tensor<2xi32>
  %2 = stablehlo.and %one, %1 : tensor<2xi32>
  %less = stablehlo.compare LT, %y, %2 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  %3 = stablehlo.select %less, %2, %y : tensor<2xi1>, tensor<2xi32>
  return %3 : tensor<2xi32>
}

// Only the sum with -0 is the same for NaN, infinity and -0.
// CHECK-LABEL: @floats
// CHECK: stablehlo.add %arg0
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: stablehlo.subtract
// CHECK-NEXT: stablehlo.compare
// CHECK-NEXT: return
func.func @floats(%x: tensor<f32>) -> tensor<i1> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %negative = stablehlo.constant dense<-0.0> : tensor<f32>
  %0 = stablehlo.add %x, %negative : tensor<f32>
  %1 = stablehlo.add %0, %zero : tensor<f32>
  %2 = stablehlo.multiply %1, %zero : tensor<f32>
  %3 = stablehlo.subtract %2, %2 : tensor<f32>
  %4 = stablehlo.compare EQ, %3, %3 : (tensor<f32>, tensor<f32>) -> tensor<i1>
  return %4 : tensor<i1>
}

// CHECK-LABEL: @moves
// CHECK-NEXT: stablehlo.transpose %arg0, dims = [2, 0, 1]
// CHECK-NEXT: return
func.func @moves(%x: tensor<2x3x4xf32>, %y: tensor<1x2x3xf32>) -> tensor<4x2x3xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [1, 2, 0] : (tensor<2x3x4xf32>) -> tensor<4x2x3xf32>
  %1 = stablehlo.concatenate %y, %0, dim = 0 : (tensor<1x2x3xf32>, tensor<4x2x3xf32>) -> tensor<5x2x3xf32>
  %far = stablehlo.constant dense<99> : tensor<i32>
  %2 = stablehlo.dynamic_slice %1, %far, %far, %far, sizes = [4, 2, 3] : (tensor<5x2x3xf32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<4x2x3xf32>
  return %2 : tensor<4x2x3xf32>
}

// CHECK-LABEL: @dynamic_sizes
// CHECK: stablehlo.dynamic_broadcast_in_dim
// CHECK: stablehlo.subtract
func.func @dynamic_sizes(%x: tensor<?xi32>, %shape: tensor<1xi64>) -> tensor<?xi32> {
  %0 = stablehlo.dynamic_broadcast_in_dim %x, %shape, dims = [0] : (tensor<?xi32>, tensor<1xi64>) -> tensor<?xi32>
  %1 = stablehlo.subtract %0, %0 : tensor<?xi32>
  return %1 : tensor<?xi32>
}

// CHECK-LABEL: @carried
// CHECK: stablehlo.while(%{{[a-zA-Z]+}} = %arg0) : tensor<i32>
// CHECK: return %{{.*}}, %arg1
func.func @carried(%start: tensor<i32>, %end: tensor<i32>) -> (tensor<i32>, tensor<i32>) {
  %0:2 = stablehlo.while(%limit = %end, %i = %start) : tensor<i32>, tensor<i32> cond {
    %more = stablehlo.compare LT, %i, %limit : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = stablehlo.add %i, %i : tensor<i32>
    stablehlo.return %limit, %next : tensor<i32>, tensor<i32>
  }
  return %0#1, %0#0 : tensor<i32>, tensor<i32>
}
