// RUN: terrace compile %s --emit header -o - | FileCheck %s
// CHECK: void _mlir_ciface_layer(terrace_memref_2d_f32 *result, const terrace_memref_2d_f32 *input0, const
// CHECK: int32_t _mlir_ciface_divide(int32_t input0, int32_t input1);

func.func @layer(%x: tensor<?x256xf32>, %weights: tensor<256x128xf32>) -> tensor<?x128xf32> {
  %product = stablehlo.dot %x, %weights : (tensor<?x256xf32>, tensor<256x128xf32>) -> tensor<?x128xf32>
  %size = stablehlo.abs %product : tensor<?x128xf32>
  return %size : tensor<?x128xf32>
}

func.func @divide(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %can_divide = arith.cmpi ne, %b, %zero : i32
  cf.assert %can_divide, "the divisor is zero"
  %quotient = arith.divsi %a, %b : i32
  return %quotient : i32
}

func.func @both(%x: tensor<2xi8>) -> (tensor<2xi8>, tensor<2xi8>, i1) {
  %table = arith.constant dense<[7, 9]> : tensor<2xi8>
  %true = arith.constant true
  return %x, %table, %true : tensor<2xi8>, tensor<2xi8>, i1
}
