// RUN: terrace opt %s --canonicalize --stablehlo-aggressive-folder | FileCheck %s

!huge = tensor<10000000000xf32>

// CHECK-DAG: dense<3> : tensor<10000000000xi32>
// CHECK-DAG: dense<4.500000e+00> : tensor<10000000000xf32>
// CHECK-DAG: dense<3.000000e+00> : tensor<10000000000xf32>
func.func @f() -> (tensor<10000000000xi32>, !huge, !huge) {
  %a = arith.constant dense<1.5> : !huge
  %twice = arith.addf %a, %a : !huge
  %whole = arith.fptosi %twice : !huge to tensor<10000000000xi32>
  %product = stablehlo.multiply %a, %twice : !huge
  %sum = tosa.add %a, %a : (!huge, !huge) -> !huge
  return %whole, %product, %sum : tensor<10000000000xi32>, !huge, !huge
}
