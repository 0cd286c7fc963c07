// RUN: terrace run %s --input '1x2xcomplex<f32>=(1,2),(3,4)' | FileCheck %s
// CHECK: 2x2xcomplex<f32>=(5,6),(5,6),(1,2),(3,4)
func.func @main(%x: tensor<1x2xcomplex<f32>>) -> tensor<2x2xcomplex<f32>> {
  %filler = stablehlo.constant dense<(5.0, 6.0)> : tensor<complex<f32>>
  %padded = stablehlo.pad %x, %filler, low = [1, 0], high = [0, 0], interior = [0, 0]
    : (tensor<1x2xcomplex<f32>>, tensor<complex<f32>>) -> tensor<2x2xcomplex<f32>>
  return %padded : tensor<2x2xcomplex<f32>>
}
