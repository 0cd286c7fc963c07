// RUN: not terrace run %s 2>&1 | FileCheck %s

func.func @main() {
  %one = stablehlo.constant dense<1> : tensor<i32>
  %two = stablehlo.constant dense<2> : tensor<i32>
  // CHECK: :[[@LINE+1]]:{{.*}} error: check.eq failed
  %unused = stablehlo.custom_call @check.eq(%one, %two) : (tensor<i32>, tensor<i32>) -> tensor<i1>
  return
}
