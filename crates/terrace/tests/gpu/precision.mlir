// RUN: terrace run %s --device gpu-sim -e fast --input 64x64xf32=1.0001 --input 64x64xf32=1 | FileCheck %s --check-prefix=FAST
// RUN: terrace run %s --device gpu-sim -e highest --input 64x64xf32=1.0001 --input 64x64xf32=1 | FileCheck %s --check-prefix=HIGHEST
// RUN: terrace run %s -e highest --input 64x64xf32=1.0001 --input 64x64xf32=1 | FileCheck %s --check-prefix=HIGHEST
// RUN: terrace run %s --device gpu-sim -e fast --input 64x64xf32=0.9999 --input 64x64xf32=1 | FileCheck %s --check-prefix=FAST
// RUN: terrace run %s --device gpu-sim -e fast --input 64x64xf32=inf --input 64x64xf32=1 | FileCheck %s --check-prefix=INFINITE

// TF32 rounds to the nearest, from either side.
// FAST: 64x64xf32=64,64,
// INFINITE: 64x64xf32=inf,inf,
func.func @fast(%a: tensor<64x64xf32>, %b: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %r = stablehlo.dot %a, %b : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %r : tensor<64x64xf32>
}

// HIGHEST: 64x64xf32=64.006
func.func @highest(%a: tensor<64x64xf32>, %b: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %r = stablehlo.dot %a, %b, precision = [HIGHEST, HIGHEST] : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %r : tensor<64x64xf32>
}
