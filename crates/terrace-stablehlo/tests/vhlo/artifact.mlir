// RUN: terrace translate --serialize --target=0.9.0 %s | terrace translate --deserialize | FileCheck %s
// RUN: terrace translate --serialize --target=current %s | terrace opt --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefixes=CHECK,PLACE
// RUN: terrace translate --serialize --target=1.3.2 %s | terrace run - --input 2xf32=0,0 | FileCheck %s --check-prefix=VALUES
// RUN: terrace opt %s --stablehlo-legalize-to-vhlo --vhlo-to-version=target=1.8.0 | FileCheck %s --check-prefix=OLD
// RUN: terrace opt %s --stablehlo-legalize-to-vhlo --vhlo-to-version=target=1.8.0 --vhlo-to-version=target=1.9.0 | FileCheck %s --check-prefix=NEW
// RUN: terrace opt %s --stablehlo-legalize-to-vhlo | terrace opt --vhlo-legalize-to-stablehlo | FileCheck %s
// RUN: not terrace translate --serialize --target=1.99.0 %s 2>&1 | FileCheck %s --check-prefix=LATER
// RUN: not terrace translate --deserialize %S/from-the-future.mlirbc 2>&1 | FileCheck %s --check-prefix=LATER

// LATER: StableHLO 1.99.0 is newer than 1.17.0
// VALUES: 2xf32=1{{.*}},3

// CHECK: func.func @main(%arg0: tensor<2xf32> {jax.name = "x"}
// OLD: vhlo.func_v1 @main(%arg0: !vhlo.tensor_v1<2x!vhlo.f32_v1>) -> (!vhlo.tensor_v1<2x!vhlo.f32_v1>)
func.func @main(%x: tensor<2xf32> {jax.name = "x"}) -> tensor<2xf32> {
  // CHECK: stablehlo.exponential %arg0 : tensor<2xf32>
  // PLACE-SAME: loc("jit(f)/exp"("model.py":4:2 to :9))
  // OLD: "vhlo.exponential_v1"(%arg0) :
  // NEW: "vhlo.exponential_v2"(%arg0) <{result_accuracy = #vhlo.result_accuracy_v1<
  %e = stablehlo.exponential %x : tensor<2xf32> loc("jit(f)/exp"("model.py":4:2 to :9))
  // CHECK: stablehlo.constant dense<[1.000000e+00, 3.000000e+00]>
  %c = arith.constant dense<[1.0, 3.0]> : tensor<2xf32>
  %r = stablehlo.multiply %e, %c : tensor<2xf32>
  return %r : tensor<2xf32>
}
