// RUN: terrace opt %s --stablehlo-legalize-composite-to-call=except=my.kept | FileCheck %s

// CHECK: stablehlo.composite "my.kept"
// CHECK-NEXT: call @negate
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.composite "my.kept" %x {decomposition = @negate} : (tensor<f32>) -> tensor<f32>
  %1 = stablehlo.composite "my.negate" %0 {decomposition = @negate} : (tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}

func.func private @negate(%x: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.negate %x : tensor<f32>
  return %0 : tensor<f32>
}
