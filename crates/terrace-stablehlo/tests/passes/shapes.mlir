// RUN: terrace opt %s --shape-legalize-to-stablehlo --reconcile-unrealized-casts | FileCheck %s
// RUN: terrace run %s --pass-pipeline=shape-legalize-to-stablehlo --input 2x1xi32=1,2 --input 3xi32=0 | FileCheck %s --check-prefix=VALUES
// RUN: not terrace run %s --pass-pipeline=shape-legalize-to-stablehlo --input 2x2xi32=1 --input 3xi32=0 2>&1 | FileCheck %s --check-prefix=UNEQUAL

// CHECK-NOT: index
// CHECK: stablehlo.custom_call @shape_assertion
// CHECK-NOT: index
// VALUES: 6xi32=1,1,1,2,2,2
// UNEQUAL: error: the shapes do not broadcast
func.func @main(%x: tensor<?x?xi32>, %y: tensor<?xi32>) -> tensor<?xi32> {
  %of_x = shape.shape_of %x : tensor<?x?xi32> -> tensor<2xindex>
  %zero = arith.constant 0 : index
  %length = tensor.dim %y, %zero : tensor<?xi32>
  %of_y = tensor.from_elements %length : tensor<1xindex>
  %holds = shape.cstr_broadcastable %of_x, %of_y : tensor<2xindex>, tensor<1xindex>
  %joint = shape.broadcast %of_x, %of_y : tensor<2xindex>, tensor<1xindex> -> tensor<2xindex>
  %wide = stablehlo.dynamic_broadcast_in_dim %x, %joint, dims = [0, 1] : (tensor<?x?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  %count = shape.num_elements %joint : tensor<2xindex> -> index
  %flat = tensor.from_elements %count : tensor<1xindex>
  %list = stablehlo.dynamic_reshape %wide, %flat : (tensor<?x?xi32>, tensor<1xindex>) -> tensor<?xi32>
  return %list : tensor<?xi32>
}
