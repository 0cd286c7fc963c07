// RUN: terrace run %s
// RUN: terrace run %s -O0

func.func @main() {
  // The known answers that the generators' authors give for a key and a counter of zeros.
  %zeros = stablehlo.constant dense<0> : tensor<3xui64>
  %next, %philox = stablehlo.rng_bit_generator %zeros, algorithm = PHILOX : (tensor<3xui64>) -> (tensor<3xui64>, tensor<4xui32>)
  check.expect_eq_const %philox, dense<[0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]> : tensor<4xui32>
  check.expect_eq_const %next, dense<[0, 1, 0]> : tensor<3xui64>
  %short = stablehlo.constant dense<0> : tensor<2xui64>
  %later, %threefry = stablehlo.rng_bit_generator %short, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<2xui32>)
  check.expect_eq_const %threefry, dense<[0x6B200159, 0x99BA4EFE]> : tensor<2xui32>

  // The mean of many draws lies near that of their distribution.
  %shape = stablehlo.constant dense<40000> : tensor<1xi64>
  %two = stablehlo.constant dense<2.0> : tensor<f32>
  %four = stablehlo.constant dense<4.0> : tensor<f32>
  %share = stablehlo.constant dense<0.000025> : tensor<40000xf32>
  %uniform = stablehlo.rng %two, %four, %shape, distribution = UNIFORM : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<40000xf32>
  %middle = stablehlo.dot %uniform, %share : (tensor<40000xf32>, tensor<40000xf32>) -> tensor<f32>
  check.expect_almost_eq_const %middle, dense<3.0> : tensor<f32>, tolerance = 0.05
  %normal = stablehlo.rng %four, %two, %shape, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<40000xf32>
  %squares = stablehlo.multiply %normal, %normal : tensor<40000xf32>
  %moment = stablehlo.dot %squares, %share : (tensor<40000xf32>, tensor<40000xf32>) -> tensor<f32>
  check.expect_almost_eq_const %moment, dense<20.0> : tensor<f32>, tolerance = 1.0
  return
}
