// RUN: mlir-opt %s -one-shot-bufferize -convert-linalg-to-loops -convert-scf-to-cf -convert-to-llvm \
// RUN:   -reconcile-unrealized-casts -o %t
// RUN: mlir-translate --mlir-to-llvmir %t | FileCheck %s --check-prefix=LLVM
// RUN: mlir-runner %t -O3 -e main -entry-point-result=f32 | FileCheck %s

// LLVM: define float @main()
// CHECK: 3.200000e+01
func.func @main() -> f32 {
  %a = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %b = arith.constant dense<[4.0, 5.0, 6.0]> : tensor<3xf32>
  %zero = arith.constant dense<0.0> : tensor<f32>
  %dot = linalg.dot ins(%a, %b : tensor<3xf32>, tensor<3xf32>) outs(%zero : tensor<f32>) -> tensor<f32>
  %sum = tensor.extract %dot[] : tensor<f32>
  return %sum : f32
}
