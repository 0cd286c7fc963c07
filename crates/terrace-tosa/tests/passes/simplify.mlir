// RUN: terrace opt %s --tosa-layerwise-constant-fold | FileCheck %s

// CHECK-LABEL: @constants
// CHECK-DAG: dense<{{\[\[}}1, 3], [2, 4]]>
// CHECK-DAG: dense<{{\[\[}}-6], [8]]>
// CHECK-DAG: dense<[5.000000e-01, 2.500000e-01]>
// CHECK-NOT: tosa.{{transpose|reduce|reciprocal}}
func.func @constants() -> (tensor<2x2xi8>, tensor<2x1xi8>, tensor<2xf32>) {
  %a = "tosa.const"() <{values = dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>}> : () -> tensor<2x2xi8>
  %b = "tosa.const"() <{values = dense<[[5, -6], [9, 8]]> : tensor<2x2xi8>}> : () -> tensor<2x2xi8>
  %c = "tosa.const"() <{values = dense<[2.0, 4.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %0 = tosa.transpose %a {perms = array<i32: 1, 0>} : (tensor<2x2xi8>) -> tensor<2x2xi8>
  %1 = tosa.reduce_min %b {axis = 1 : i32} : (tensor<2x2xi8>) -> tensor<2x1xi8>
  %2 = tosa.reciprocal %c : (tensor<2xf32>) -> tensor<2xf32>
  return %0, %1, %2 : tensor<2x2xi8>, tensor<2x1xi8>, tensor<2xf32>
}

// Adding +0.0 changes -0.0, and a product with 0.0 keeps NaN.
// CHECK-LABEL: @zeros
// CHECK: %[[SUM:.*]] = tosa.add
// CHECK: %[[PRODUCT:.*]] = tosa.mul
// CHECK: return %[[SUM]], %arg0, %[[PRODUCT]]
func.func @zeros(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.add %x, %zero : (tensor<2xf32>, tensor<1xf32>) -> tensor<2xf32>
  %1 = tosa.sub %x, %zero : (tensor<2xf32>, tensor<1xf32>) -> tensor<2xf32>
  %2 = tosa.mul %x, %zero, %shift : (tensor<2xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<2xf32>
  return %0, %1, %2 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// CHECK-LABEL: @chains
// CHECK-NEXT: %[[CLAMP:.*]] = tosa.clamp %arg0 {max_val = 5 : i8, min_val = 0 : i8}
// CHECK-NEXT: return %[[CLAMP]]
func.func @chains(%x: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %start = tosa.const_shape {values = dense<[2, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xi8>) -> tensor<3x2xi8>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (tensor<3x2xi8>) -> tensor<2x3xi8>
  %2 = tosa.clamp %1 {max_val = 9 : i8, min_val = 0 : i8} : (tensor<2x3xi8>) -> tensor<2x3xi8>
  %3 = tosa.clamp %2 {max_val = 5 : i8, min_val = -5 : i8} : (tensor<2x3xi8>) -> tensor<2x3xi8>
  %4 = tosa.concat %x, %3 {axis = 0 : i32} : (tensor<2x3xi8>, tensor<2x3xi8>) -> tensor<4x3xi8>
  %5 = tosa.slice %4, %start, %size : (tensor<4x3xi8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x3xi8>
  return %5 : tensor<2x3xi8>
}
