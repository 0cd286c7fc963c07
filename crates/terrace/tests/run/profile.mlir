// RUN: terrace run %s --profile --input 64x64xf32=1 --output @%t.npy 2>&1 | FileCheck %s

// CHECK: ms share calls GFLOP/s GB/s source ops and lines
// CHECK-DAG: dot_general:[[@LINE+3]] negate:[[@LINE+4]]
// CHECK-DAG: (between kernels)
func.func @main(%x: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %product = stablehlo.dot_general %x, %x, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  %negated = stablehlo.negate %product : tensor<64x64xf32>
  return %negated : tensor<64x64xf32>
}
