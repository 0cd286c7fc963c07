// RUN: terrace run %s
// RUN: terrace run %s -O0
// RUN: terrace opt %s --chlo-legalize-to-stablehlo | FileCheck %s
// CHECK-NOT: chlo.

func.func private @subtract(%x: tensor<?x?xi32>, %y: tensor<?xi32>) -> tensor<?x?xi32> attributes {no_inline} {
  %0 = chlo.broadcast_subtract %x, %y {broadcast_dimensions = array<i64: 0>} : (tensor<?x?xi32>, tensor<?xi32>) -> tensor<?x?xi32>
  return %0 : tensor<?x?xi32>
}

func.func @main() {
  %row = stablehlo.constant dense<[[10, 20, 30]]> : tensor<1x3xi32>
  %pair = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %x = tensor.cast %row : tensor<1x3xi32> to tensor<?x?xi32>
  %y = tensor.cast %pair : tensor<2xi32> to tensor<?xi32>
  %table = call @subtract(%x, %y) : (tensor<?x?xi32>, tensor<?xi32>) -> tensor<?x?xi32>
  %known = stablehlo.convert %table : (tensor<?x?xi32>) -> tensor<2x3xi32>
  check.expect_eq_const %known, dense<[[9, 19, 29], [8, 18, 28]]> : tensor<2x3xi32>

  %scores = stablehlo.constant dense<[1.0, 7.0, -0.0, 7.0, 0.0]> : tensor<5xf32>
  %best, %places = chlo.top_k(%scores, k = 4) : tensor<5xf32> -> (tensor<4xf32>, tensor<4xi32>)
  check.expect_eq_const %places, dense<[1, 3, 0, 4]> : tensor<4xi32>

  %big = stablehlo.constant dense<[-3, 4611686018427387904]> : tensor<2xi64>
  %other = stablehlo.constant dense<[5, 16]> : tensor<2xi64>
  %high = chlo.mulhi %big, %other : tensor<2xi64>, tensor<2xi64> -> tensor<2xi64>
  check.expect_eq_const %high, dense<[-1, 4]> : tensor<2xi64>

  %like = "chlo.constant_like"(%scores) <{value = #complex.number<:f32 1.0, 2.0> : complex<f32>}> : (tensor<5xf32>) -> tensor<5xcomplex<f32>>
  check.expect_eq_const %like, dense<(1.0, 2.0)> : tensor<5xcomplex<f32>>

  %zero = stablehlo.constant dense<0> : tensor<2xi32>
  %sums:2 = chlo.scan(%known) inits(%zero) dimension=1 attributes {is_reverse = true} {
  ^bb0(%column: tensor<2xi32>, %sum: tensor<2xi32>):
    %next = stablehlo.add %column, %sum : tensor<2xi32>
    stablehlo.return %sum, %next : tensor<2xi32>, tensor<2xi32>
  } : (tensor<2x3xi32>, tensor<2xi32>) -> (tensor<2x3xi32>, tensor<2xi32>)
  check.expect_eq_const %sums#0, dense<[[48, 29, 0], [46, 28, 0]]> : tensor<2x3xi32>

  %rows = stablehlo.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %experts = stablehlo.constant dense<[[[1], [0]], [[0], [10]]]> : tensor<2x2x1xi32>
  %routed = "chlo.ragged_dot"(%rows, %experts, %pair) {ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1],
    rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>} : (tensor<3x2xi32>, tensor<2x2x1xi32>, tensor<2xi32>) -> tensor<3x1xi32>
  check.expect_eq_const %routed, dense<[[1], [40], [60]]> : tensor<3x1xi32>
  %parts = "chlo.ragged_dot"(%row, %rows, %pair) {ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1],
    rhs_contracting_dimensions = [0], lhs_ragged_dimensions = [1]>} : (tensor<1x3xi32>, tensor<3x2xi32>, tensor<2xi32>) -> tensor<2x1x2xi32>
  check.expect_eq_const %parts, dense<[[[10, 20]], [[210, 260]]]> : tensor<2x1x2xi32>
  return
}
