// RUN: terrace run %s | FileCheck %s
// RUN: terrace run %s -O0 | FileCheck %s
// RUN: terrace run %s --pass-pipeline=stablehlo-aggressive-folder,stablehlo-aggressive-simplification,canonicalize,sccp | FileCheck %s
// RUN: terrace translate %s --serialize --target=1.0.0 | terrace run | FileCheck %s

!signed = tensor<2x!quant.uniform<i8:f32, 0.5:1>>
!unsigned = tensor<2x!quant.uniform<u8:f32, 2.0:128>>

// A stored 0 stands for -0.5, so adding it is no identity.
// CHECK: 2xf32=0.5,-2.5
// CHECK: 2xf32=254,-252
func.func @main() -> (tensor<2xf32>, tensor<2xf32>) {
  %a = stablehlo.constant() {value = dense<[3, -3]> : tensor<2xi8>} : () -> !signed
  %b = stablehlo.constant() {value = dense<0> : tensor<2xi8>} : () -> !signed
  %c = stablehlo.constant() {value = dense<[-1, 2]> : tensor<2xi8>} : () -> !unsigned
  %sum = stablehlo.add %a, %b : !signed
  %0 = stablehlo.uniform_dequantize %sum : (!signed) -> tensor<2xf32>
  %1 = stablehlo.uniform_dequantize %c : (!unsigned) -> tensor<2xf32>
  return %0, %1 : tensor<2xf32>, tensor<2xf32>
}
