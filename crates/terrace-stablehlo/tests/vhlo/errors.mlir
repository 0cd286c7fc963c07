// RUN: not terrace opt %s --split-input-file --stablehlo-legalize-to-vhlo --vhlo-to-version=target=1.0.0 2>&1 | FileCheck %s

func.func @op(%x: tensor<f32>) {
  // CHECK: :[[@LINE+1]]:{{.*}} 'vhlo.tan_v2' is not in StableHLO 1.0.0: it came in 1.4.0
  %0 = stablehlo.tan %x : tensor<f32>
  return
}

// -----

// CHECK: :[[@LINE+1]]:{{.*}} has the type f4E2M1FN, which StableHLO 1.0.0 lacks: it came in 1.8.0
func.func private @type(tuple<tensor<f4E2M1FN>>)

// -----

func.func @attribute(%x: tensor<f32>) {
  // CHECK: :[[@LINE+1]]:{{.*}} has a 'result_accuracy', which StableHLO 1.0.0 lacks: it came in 1.9.0
  %0 = stablehlo.exponential %x {result_accuracy = #stablehlo.result_accuracy<mode = #stablehlo.result_accuracy_mode<HIGHEST>>} : tensor<f32>
  return
}

// -----

func.func @ability() {
  // CHECK: :[[@LINE+1]]:{{.*}} has the typed FFI, which StableHLO 1.0.0 lacks: it came in 1.3.0
  stablehlo.custom_call @f() {api_version = 4 : i32} : () -> ()
  return
}

// -----

func.func @other_dialect(%x: tensor<f32>) {
  // CHECK: :[[@LINE+2]]:{{.*}} 'chlo.erf' is no op of StableHLO
  // CHECK: --chlo-legalize-to-stablehlo
  %0 = chlo.erf %x : tensor<f32> -> tensor<f32>
  return
}

// -----

// CHECK: :[[@LINE+1]]:{{.*}} has the type vector<2xf32>, which no portable artifact can hold
func.func private @other_type(vector<2xf32>)
