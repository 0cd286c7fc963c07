// RUN: terrace run %s --input 2x2xui8=128,130,0,255 | FileCheck %s
// RUN: terrace run %s --input 2x2xui8=128,130,0,255 -O0 | FileCheck %s
// RUN: terrace opt %s --stablehlo-legalize-quant-to-math | FileCheck %s --check-prefix=TYPES
// TYPES-NOT: quant.

!input = tensor<2x2x!quant.uniform<u8:f32, 0.5:128>>
!weights = tensor<2x2x!quant.uniform<i8:f32:1, {1.0, 0.25}>>
!output = tensor<2x2x!quant.uniform<i8:f32, 2.0:1>>
!scalar = tensor<!quant.uniform<u8:f32, 0.5:128>>

// The input stands for 0, 1, -64 and 63.5, and the weights for 1, 1, 2 and -1.
// CHECK: 2x2xi8=2,0,32,-63
// CHECK: 2x2xf32=2{{.*}},-1{{.*}},63{{.*}},-127.5
// CHECK: 2x2xui8=128,132,0,255
// CHECK: 2xui8=130,255
func.func @main(%x: !input) -> (!output, tensor<2x2xf32>, !input, tensor<2x!quant.uniform<u8:f32, 0.5:128>>) {
  %real = stablehlo.constant dense<[[1.0, 1.0], [2.0, -1.0]]> : tensor<2x2xf32>
  %weights = stablehlo.uniform_quantize %real : (tensor<2x2xf32>) -> !weights
  %product = stablehlo.dot_general %x, %weights, contracting_dims = [1] x [0] : (!input, !weights) -> !output
  %floats = stablehlo.uniform_dequantize %x : (!input) -> tensor<2x2xf32>
  %hybrid = stablehlo.dot_general %floats, %weights, contracting_dims = [1] x [0] : (tensor<2x2xf32>, !weights) -> tensor<2x2xf32>
  %twice = stablehlo.add %x, %x : !input
  %least = stablehlo.constant dense<-64.0> : tensor<f32>
  %start = stablehlo.uniform_quantize %least : (tensor<f32>) -> !scalar
  %greatest = stablehlo.reduce(%x init: %start) applies stablehlo.maximum across dimensions = [1] : (!input, !scalar) -> tensor<2x!quant.uniform<u8:f32, 0.5:128>>
  return %product, %hybrid, %twice, %greatest : !output, tensor<2x2xf32>, !input, tensor<2x!quant.uniform<u8:f32, 0.5:128>>
}
