// RUN: terrace opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @broadcast
// CHECK: %[[KNOWN:.*]] = shape.const_shape [3, 2]
// CHECK: shape.broadcast %arg0, %[[KNOWN]] : tensor<3xindex>, tensor<2xindex> -> tensor<3xindex>
func.func @broadcast(%a: tensor<3xindex>, %scalar: tensor<0xindex>) -> tensor<?xindex> {
  %row = shape.const_shape [2] : tensor<1xindex>
  %column = shape.const_shape [3, 1] : tensor<2xindex>
  %r = shape.broadcast %a, %row, %a, %scalar, %column
    : tensor<3xindex>, tensor<1xindex>, tensor<3xindex>, tensor<0xindex>, tensor<2xindex> -> tensor<?xindex>
  return %r : tensor<?xindex>
}

// CHECK-LABEL: @sure_to_broadcast
// CHECK-NOT: shape.
// CHECK: tensor.dim %arg0
func.func @sure_to_broadcast(%x: tensor<?x4xf32>, %y: tensor<1x4xf32>, %i: index) -> index {
  %a = shape.shape_of %x : tensor<?x4xf32> -> tensor<2xindex>
  %b = shape.shape_of %y : tensor<1x4xf32> -> tensor<2xindex>
  %w = shape.cstr_broadcastable %a, %b : tensor<2xindex>, tensor<2xindex>
  %r = shape.assuming %w -> index {
    %e = tensor.extract %a[%i] : tensor<2xindex>
    shape.assuming_yield %e : index
  }
  return %r : index
}

// CHECK-LABEL: @two_dynamic_sizes
// CHECK: shape.cstr_broadcastable
func.func @two_dynamic_sizes(%x: tensor<?xf32>, %y: tensor<?xf32>) -> !shape.witness {
  %a = shape.shape_of %x : tensor<?xf32> -> tensor<1xindex>
  %b = shape.shape_of %y : tensor<?xf32> -> tensor<1xindex>
  %w = shape.cstr_broadcastable %a, %b : tensor<1xindex>, tensor<1xindex>
  return %w : !shape.witness
}
