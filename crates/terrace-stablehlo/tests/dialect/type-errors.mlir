// RUN: not terrace opt %s --split-input-file 2>&1 | FileCheck %s

// CHECK: needs its 'operand' to be
func.func @f(%a: tensor<2x!quant.uniform<i8:f32:0, {1.0, 2.0}>>) {
  %0 = stablehlo.negate %a : tensor<2x!quant.uniform<i8:f32:0, {1.0, 2.0}>>
  return
}

// -----

// CHECK: needs its 'lhs' to be
func.func @f(%a: tensor<3x!quant.uniform<i8:f32:0, {1.0, 2.0}>>) {
  %0 = stablehlo.add %a, %a : tensor<3x!quant.uniform<i8:f32:0, {1.0, 2.0}>>
  return
}

// -----

// CHECK: needs its 'operand' to be
func.func @f(%a: tensor<!quant.uniform<i8:f32, 2.0:900>>) {
  %0 = stablehlo.negate %a : tensor<!quant.uniform<i8:f32, 2.0:900>>
  return
}

// -----

// CHECK: needs one storage type throughout
func.func @f(%a: tensor<!quant.uniform<i8:f32, 2.0>>) {
  %0 = stablehlo.add %a, %a : (tensor<!quant.uniform<i8:f32, 2.0>>, tensor<!quant.uniform<i8:f32, 2.0>>) -> tensor<!quant.uniform<i16:f32, 2.0>>
  return
}

// -----

// CHECK: must keep its operand's scales
func.func @f(%a: tensor<!quant.uniform<i8:f32, 2.0>>) {
  %0 = stablehlo.reshape %a : (tensor<!quant.uniform<i8:f32, 2.0>>) -> tensor<1x!quant.uniform<i8:f32, 3.0>>
  return
}

// -----

// CHECK: must move the axis of its scales
func.func @f(%a: tensor<2x2x!quant.uniform<i8:f32:0, {1.0, 2.0}>>) {
  %0 = stablehlo.transpose %a, dims = [1, 0] : (tensor<2x2x!quant.uniform<i8:f32:0, {1.0, 2.0}>>) -> tensor<2x2x!quant.uniform<i8:f32:0, {1.0, 2.0}>>
  return
}

// -----

// CHECK: must give scales along dimension 1, not 0
func.func @f(%a: tensor<2x!quant.uniform<i8:f32:0, {1.0, 2.0}>>) {
  %0 = stablehlo.broadcast_in_dim %a, dims = [1] : (tensor<2x!quant.uniform<i8:f32:0, {1.0, 2.0}>>) -> tensor<2x2x!quant.uniform<i8:f32:0, {1.0, 2.0}>>
  return
}

// -----

// CHECK: cannot sum along the axis
func.func @f(%a: tensor<2xf32>, %b: tensor<2x!quant.uniform<i8:f32:0, {1.0, 2.0}>>) {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0] : (tensor<2xf32>, tensor<2x!quant.uniform<i8:f32:0, {1.0, 2.0}>>) -> tensor<f32>
  return
}

// -----

// CHECK: must be quantized in its rhs alone, or throughout
func.func @f(%a: tensor<2x!quant.uniform<i8:f32, 2.0>>, %b: tensor<2xf32>) {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0] : (tensor<2x!quant.uniform<i8:f32, 2.0>>, tensor<2xf32>) -> tensor<f32>
  return
}

// -----

// CHECK: must give a type that stands for f16
func.func @f(%a: tensor<f16>) {
  %0 = stablehlo.uniform_quantize %a : (tensor<f16>) -> tensor<!quant.uniform<i8:f32, 2.0>>
  return
}

// -----

// CHECK: a tensor of rank 2 cannot have 1 bounds
func.func private @f(tensor<?x?xf32, #stablehlo.bounds<3>>)

// -----

// CHECK: dimension 1 has a static size
func.func private @f(tensor<?x2xf32, #stablehlo.bounds<3, 3>>)
