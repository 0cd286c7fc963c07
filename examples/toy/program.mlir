func.func @main(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %once = toy.transpose %x : tensor<2x3xf32>
  %twice = toy.transpose %once : tensor<3x2xf32>
  %square = toy.square %twice : tensor<2x3xf32>
  %result = toy.transpose %square : tensor<2x3xf32>
  return %result : tensor<3x2xf32>
}
