// RUN: terrace opt %s --stablehlo-aggressive-folder | FileCheck %s
// RUN: terrace opt %s --stablehlo-aggressive-folder="fold-op-element-limit=3 optimize-float=false" | FileCheck %s --check-prefix=LIMITED

// CHECK-LABEL: @integers
// CHECK-DAG: dense<[-128, -1, -3]> : tensor<3xi8>
// CHECK-DAG: dense<[0, 5, -1]> : tensor<3xi8>
// CHECK-DAG: dense<[0, 5, -28]> : tensor<3xi8>
func.func @integers() -> (tensor<3xi8>, tensor<3xi8>, tensor<3xi8>) {
  %x = stablehlo.constant dense<[-128, 5, -7]> : tensor<3xi8>
  %y = stablehlo.constant dense<[-1, 0, 2]> : tensor<3xi8>
  %q = stablehlo.divide %x, %y : tensor<3xi8>
  %r = stablehlo.remainder %x, %y : tensor<3xi8>
  %s = stablehlo.shift_left %x, %y : tensor<3xi8>
  return %q, %r, %s : tensor<3xi8>, tensor<3xi8>, tensor<3xi8>
}

// CHECK-LABEL: @floats
// CHECK-DAG: dense<[0, 0, 255]> : tensor<3xui8>
// CHECK-DAG: dense<[false, false, true]>
// CHECK-DAG: dense<[true, false, true]>
// LIMITED-LABEL: @floats
// LIMITED: stablehlo.convert
func.func @floats() -> (tensor<3xui8>, tensor<3xi1>, tensor<3xi1>) {
  %x = stablehlo.constant dense<[0x7FC00000, -0.0, 1.0e9]> : tensor<3xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<3xf32>
  %i = stablehlo.convert %x : (tensor<3xf32>) -> tensor<3xui8>
  %above = stablehlo.compare GT, %x, %zero : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xi1>
  %after = stablehlo.compare GE, %x, %zero, TOTALORDER : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xi1>
  return %i, %above, %after : tensor<3xui8>, tensor<3xi1>, tensor<3xi1>
}

// CHECK-LABEL: @moved
// CHECK-NEXT: dense<{{\[}}[4, 9, 1], [5, 9, 2]]>
// CHECK-NEXT: return
// LIMITED-LABEL: @moved
// LIMITED: stablehlo.iota
func.func @moved() -> tensor<2x3xi32> {
  %0 = stablehlo.iota dim = 0 : tensor<6xi32>
  %1 = stablehlo.reshape %0 : (tensor<6xi32>) -> tensor<2x3xi32>
  %2 = stablehlo.transpose %1, dims = [1, 0] : (tensor<2x3xi32>) -> tensor<3x2xi32>
  %3 = stablehlo.reverse %2, dims = [1] : tensor<3x2xi32>
  %4 = stablehlo.slice %3 [1:3, 0:2] : (tensor<3x2xi32>) -> tensor<2x2xi32>
  %nine = stablehlo.constant dense<9> : tensor<i32>
  %5 = stablehlo.pad %4, %nine, low = [0, 0], high = [0, 0], interior = [0, 1] : (tensor<2x2xi32>, tensor<i32>) -> tensor<2x3xi32>
  return %5 : tensor<2x3xi32>
}

// CHECK-LABEL: @large
// CHECK: dense<49> : tensor<1000000x1000000xi32>
// CHECK: stablehlo.iota
func.func @large() -> (tensor<1000000x1000000xi32>, tensor<1000000xi32>) {
  %seven = stablehlo.constant dense<7> : tensor<i32>
  %0 = stablehlo.broadcast_in_dim %seven, dims = [] : (tensor<i32>) -> tensor<1000000x1000000xi32>
  %1 = stablehlo.multiply %0, %0 : tensor<1000000x1000000xi32>
  %2 = stablehlo.iota dim = 0 : tensor<1000000xi32>
  return %1, %2 : tensor<1000000x1000000xi32>, tensor<1000000xi32>
}

// CHECK-LABEL: @out_of_range
// CHECK-NEXT: return %arg1
func.func @out_of_range(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
  %index = stablehlo.constant dense<-1> : tensor<i32>
  %0 = "stablehlo.case"(%index) ({ stablehlo.return %a : tensor<f32> }, { stablehlo.return %b : tensor<f32> }) : (tensor<i32>) -> tensor<f32>
  return %0 : tensor<f32>
}
