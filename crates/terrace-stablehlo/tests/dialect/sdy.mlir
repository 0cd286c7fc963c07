// RUN: terrace opt %s | same-as %s
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt | same-as %s
// RUN: terrace opt %s --mlir-print-op-generic | FileCheck %s
// CHECK: mesh = #sdy.mesh<["x"=1]>
module {
  sdy.mesh @mesh = <["x"=1]>
  func.func @main(%arg0: tensor<2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<2xf32> {
    %0 = sdy.sharding_constraint %arg0 <@mesh, [{"x"}]> : tensor<2xf32>
    %1 = sdy.reshard %0 <@mesh, [{}]> : tensor<2xf32>
    return %1 : tensor<2xf32>
  }
}
