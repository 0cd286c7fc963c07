// RUN: not terrace opt %s --split-input-file --tosa-attach-target=profiles=pro_int --tosa-validate=strict-op-spec-alignment 2>&1 | FileCheck %s

// CHECK: error: 'tosa.abs' needs the profile pro_fp
func.func @f(%x: tensor<2xf32>) {
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

// CHECK: error: 'tosa.identity' needs the extension int16
func.func @f(%x: tensor<2xi48>) {
  %0 = tosa.identity %x : (tensor<2xi48>) -> tensor<2xi48>
  return
}

// -----

// CHECK: error: 'tosa.abs' is in no profile or extension with the types (i8, i8)
func.func @f(%x: tensor<2xi8>) {
  %0 = tosa.abs %x : (tensor<2xi8>) -> tensor<2xi8>
  return
}

// -----

// CHECK: error: 'tosa.abs' has 7 for a rank, where level 8k allows 6
func.func @f(%x: tensor<1x1x1x1x1x1x1xi32>) {
  %0 = tosa.abs %x : (tensor<1x1x1x1x1x1x1xi32>) -> tensor<1x1x1x1x1x1x1xi32>
  return
}

// -----

// CHECK: error: 'tosa.mul' needs the extension dynamic for a 'shift' that is not constant
func.func @f(%x: tensor<2xi32>, %shift: tensor<1xi8>) {
  %0 = tosa.mul %x, %x, %shift : (tensor<2xi32>, tensor<2xi32>, tensor<1xi8>) -> tensor<2xi32>
  return
}
