// RUN: not terrace opt %s --split-input-file --tosa-to-linalg 2>&1 | FileCheck %s

// CHECK: :[[@LINE+3]]:8: error: {{.*}} it needs each shift to be from 2 to 62, not 63
func.func @f(%x: tensor<2xi8>, %m: tensor<1xi32>, %z: tensor<1xi8>) {
  %s = "tosa.const"() <{values = dense<63> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.rescale %x, %m, %s, %z, %z {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  return
}

// -----

// CHECK: :[[@LINE+3]]:8: error: 'tosa.rescale' cannot have the input_zp 5
func.func @f(%x: tensor<2xi16>, %m: tensor<1xi32>, %z: tensor<1xi8>) {
  %zp = "tosa.const"() <{values = dense<5> : tensor<1xi16>}> : () -> tensor<1xi16>
  %0 = tosa.rescale %x, %m, %z, %zp, %z {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2xi16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi8>) -> tensor<2xi8>
  return
}

// -----

// CHECK: :[[@LINE+2]]:8: error: 'tosa.rescale' needs 2 multipliers, not 1
func.func @f(%x: tensor<2xi8>, %m: tensor<1xi32>, %z: tensor<1xi8>) {
  %0 = tosa.rescale %x, %m, %z, %z, %z {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  return
}

// -----

// CHECK: :[[@LINE+2]]:8: error: {{.*}} it needs a scale of 16 bits for an input of 48
func.func @f(%x: tensor<2xi48>, %m: tensor<1xi32>, %z: tensor<1xi8>, %zp: tensor<1xi48>) {
  %0 = tosa.rescale %x, %m, %z, %zp, %z {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2xi48>, tensor<1xi32>, tensor<1xi8>, tensor<1xi48>, tensor<1xi8>) -> tensor<2xi8>
  return
}
