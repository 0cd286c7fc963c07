// RUN: terrace run %s
// RUN: terrace run %s -O0 --backend cranelift
// RUN: terrace run %s -O0 --backend cranelift --pass-pipeline=tosa-to-linalg-pipeline,tosa-to-arith,tosa-to-tensor,tosa-to-scf

// The expected values follow the pseudocode of the TOSA specification.

!u8 = !quant.uniform<u8:f32, 0.5:128>
!i8 = !quant.uniform<i8:f32, 0.5:3>

func.func private @conv_op(%0: tensor<?x?x?x3x!i8>) -> tensor<?x?x?x2xi32> {
  %1 = "tosa.const"() <{values = dense<[[[[37, -34, 75], [5, 105, 22], [52, -59, 82]], [[60, -37, -99], [88, -8, 97], [92, 79, -58]]], [[[-93, -17, -108], [49, 127, -56], [32, 82, -115]], [[92, 123, 111], [18, -76, -47], [-106, -70, 83]]]]> : tensor<2x2x3x3xi8>}> : () -> tensor<2x2x3x3x!i8>
  %2 = "tosa.const"() <{values = dense<[42, 33]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %3 = "tosa.const"() <{values = dense<[3]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<[0]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r0 = tosa.conv2d %0, %1, %2, %3, %4 {acc_type = i32, dilation = array<i64: 2, 1>, pad = array<i64: 1, 0, 1, 0>, stride = array<i64: 1, 2>} : (tensor<?x?x?x3x!i8>, tensor<2x2x3x3x!i8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<?x?x?x2xi32>
  return %r0 : tensor<?x?x?x2xi32>
}

func.func private @conv() {
  %0 = "tosa.const"() <{values = dense<[[[[-23, 51, -101], [-97, -126, -60], [-90, -23, 83], [19, -110, -15]], [[117, 7, -28], [-20, -19, 30], [62, -117, 107], [-61, -4, 65]], [[55, 3, -37], [-50, 27, 29], [-95, 89, -43], [7, -112, -34]]], [[[-114, 90, -97], [-119, -90, -81], [16, 5, 34], [45, 59, 24]], [[13, -10, 107], [104, -97, -96], [-52, 44, 5], [14, 47, -34]], [[-46, 0, 103], [7, 86, 123], [-112, -64, -120], [90, -84, -2]]]]> : tensor<2x3x4x3xi8>}> : () -> tensor<2x3x4x3x!i8>
  %open0 = tensor.cast %0 : tensor<2x3x4x3x!i8> to tensor<?x?x?x3x!i8>
  %r0 = call @conv_op(%open0) : (tensor<?x?x?x3x!i8>) -> tensor<?x?x?x2xi32>
  %known0 = tensor.cast %r0 : tensor<?x?x?x2xi32> to tensor<2x2x2x2xi32>
  check.expect_eq_const %known0, dense<[[[[1615, 9457], [3006, 15922]], [[-3883, 13058], [-26396, -1314]]], [[[18248, -15610], [21263, -25481]], [[4024, 7451], [-40856, 53861]]]]> : tensor<2x2x2x2xi32>
  return
}

func.func private @conv_unsigned() {
  %0 = "tosa.const"() <{values = dense<[[[[177, 4], [82, 243], [36, 169]], [[20, 160], [10, 31], [15, 124]], [[22, 70], [137, 63], [94, 14]]]]> : tensor<1x3x3x2xui8>}> : () -> tensor<1x3x3x2x!u8>
  %1 = "tosa.const"() <{values = dense<[[[[194, 122], [57, 147]], [[192, 8], [136, 251]]], [[[121, 199], [12, 148]], [[59, 200], [202, 214]]]]> : tensor<2x2x2x2xui8>}> : () -> tensor<2x2x2x2x!u8>
  %2 = "tosa.const"() <{values = dense<[22, -18]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %3 = "tosa.const"() <{values = dense<[128]> : tensor<1xui8>}> : () -> tensor<1xui8>
  %4 = "tosa.const"() <{values = dense<[140]> : tensor<1xui8>}> : () -> tensor<1xui8>
  %r0 = tosa.conv2d %0, %1, %2, %3, %4 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x2x!u8>, tensor<2x2x2x2x!u8>, tensor<2xi32>, tensor<1xui8>, tensor<1xui8>) -> tensor<1x3x2x2xi32>
  check.expect_eq_const %r0, dense<[[[[31887, -5769], [-12631, 7938]], [[-10612, -5283], [10067, 16181]], [[-2378, 19104], [1277, -4240]]]]> : tensor<1x3x2x2xi32>
  return
}

func.func private @conv_variable_weights() {
  %0 = "tosa.const"() <{values = dense<[[[[15, -18, 69, -93, 62], [107, 43, -28, -128, 2]], [[2, 113, 91, 65, 45], [87, 127, -127, 23, 50]]]]> : tensor<1x2x2x5xi8>}> : () -> tensor<1x2x2x5xi8>
  %1 = "tosa.const"() <{values = dense<[[[[-42, -109, -74, 24, 64]]], [[[-51, -55, 1, -119, -64]]], [[[-24, 23, 39, -7, 68]]]]> : tensor<3x1x1x5xi8>}> : () -> tensor<3x1x1x5xi8>
  %2 = "tosa.const"() <{values = dense<[31]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %3 = "tosa.const"() <{values = dense<[-9]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<[0]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r0 = tosa.conv2d %0, %1, %2, %3, %4 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x5xi8>, tensor<3x1x1x5xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x3xi32>
  check.expect_eq_const %r0, dense<[[[[-3240, 4832, 7706], [-11255, 4693, -717]], [[-15897, -19402, 9627], [-5549, -20047, 41]]]]> : tensor<1x2x2x3xi32>
  return
}

func.func private @conv_16_bits() {
  %0 = "tosa.const"() <{values = dense<[[[[31835, 17956], [20594, 30561]], [[-15273, 21573], [-8964, 30628]]]]> : tensor<1x2x2x2xi16>}> : () -> tensor<1x2x2x2xi16>
  %1 = "tosa.const"() <{values = dense<[[[[18, -94]], [[-98, -51]]], [[[-31, -14]], [[-93, -99]]]]> : tensor<2x2x1x2xi8>}> : () -> tensor<2x2x1x2xi8>
  %2 = "tosa.const"() <{values = dense<[-49, 32]> : tensor<2xi48>}> : () -> tensor<2xi48>
  %3 = "tosa.const"() <{values = dense<[0]> : tensor<1xi16>}> : () -> tensor<1xi16>
  %4 = "tosa.const"() <{values = dense<[0]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r0 = tosa.conv2d %0, %1, %2, %3, %4 {acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xi16>, tensor<2x2x1x2xi8>, tensor<2xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x1x2x2xi48>
  check.expect_eq_const %r0, dense<[[[[-718352, -1953575], [-3185647, -3264756]]]]> : tensor<1x1x2x2xi48>
  return
}

func.func private @conv_4_bits() {
  %0 = "tosa.const"() <{values = dense<[[[[-108, 105], [0, -15]], [[34, 78], [51, 30]]]]> : tensor<1x2x2x2xi8>}> : () -> tensor<1x2x2x2xi8>
  %1 = "tosa.const"() <{values = dense<[[[[0, 2]], [[-3, 2]]], [[[7, -3]], [[-4, -5]]]]> : tensor<2x2x1x2xi4>}> : () -> tensor<2x2x1x2xi4>
  %2 = "tosa.const"() <{values = dense<[-4, -24]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %3 = "tosa.const"() <{values = dense<[1]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<[0]> : tensor<1xi4>}> : () -> tensor<1xi4>
  %r0 = tosa.conv2d %0, %1, %2, %3, %4 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xi8>, tensor<2x2x1x2xi4>, tensor<2xi32>, tensor<1xi8>, tensor<1xi4>) -> tensor<1x1x2x2xi32>
  check.expect_eq_const %r0, dense<[[[[259, -1616], [-128, -328]]]]> : tensor<1x1x2x2xi32>
  return
}

func.func private @conv_3d() {
  %0 = "tosa.const"() <{values = dense<[[[[[121], [-43], [89]], [[118], [-71], [101]]], [[[17], [-34], [-15]], [[64], [28], [8]]]]]> : tensor<1x2x2x3x1xi8>}> : () -> tensor<1x2x2x3x1xi8>
  %1 = "tosa.const"() <{values = dense<[[[[[-3], [14]]], [[[64], [-97]]]], [[[[45], [5]]], [[[26], [41]]]]]> : tensor<2x2x1x2x1xi8>}> : () -> tensor<2x2x1x2x1xi8>
  %2 = "tosa.const"() <{values = dense<[33, -22]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %3 = "tosa.const"() <{values = dense<[5]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<[-2]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r0 = tosa.conv3d %0, %1, %2, %3, %4 {acc_type = i32, dilation = array<i64: 1, 1, 1>, pad = array<i64: 1, 0, 0, 0, 0, 1>, stride = array<i64: 1, 1, 2>} : (tensor<1x2x2x3x1xi8>, tensor<2x2x1x2x1xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x2x2xi32>
  check.expect_eq_const %r0, dense<[[[[[12249, 1162], [5577, 2330]], [[14711, -126], [6369, 2666]]], [[[3646, 3753], [-1371, 3366]], [[413, 7398], [135, 4574]]]]]> : tensor<1x2x2x2x2xi32>
  return
}

func.func private @depthwise_op(%0: tensor<?x3x3x2xi8>) -> tensor<?x2x3x2xi32> {
  %1 = "tosa.const"() <{values = dense<[[[[-4], [-9]], [[-91], [-127]]], [[[30], [-37]], [[31], [-35]]]]> : tensor<2x2x2x1xi8>}> : () -> tensor<2x2x2x1xi8>
  %2 = "tosa.const"() <{values = dense<[-44, -43]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %3 = "tosa.const"() <{values = dense<[-128]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<[0]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r0 = tosa.depthwise_conv2d %0, %1, %2, %3, %4 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 1, 1, 0>, stride = array<i64: 2, 1>} : (tensor<?x3x3x2xi8>, tensor<2x2x2x1xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<?x2x3x2xi32>
  return %r0 : tensor<?x2x3x2xi32>
}

func.func private @depthwise() {
  %0 = "tosa.const"() <{values = dense<[[[[75, -93], [112, 83], [55, -125]], [[-105, 3], [-33, -126], [-74, 93]], [[38, 18], [-17, 71], [64, 35]]]]> : tensor<1x3x3x2xi8>}> : () -> tensor<1x3x3x2xi8>
  %open0 = tensor.cast %0 : tensor<1x3x3x2xi8> to tensor<?x3x3x2xi8>
  %r0 = call @depthwise_op(%open0) : (tensor<?x3x3x2xi8>) -> tensor<?x2x3x2xi32>
  %known0 = tensor.cast %r0 : tensor<?x2x3x2xi32> to tensor<1x2x3x2xi32>
  check.expect_eq_const %known0, dense<[[[[-17804, -9073], [-19061, -32072], [-13133, -10132]], [[-15150, -18585], [-10809, -26630], [-17960, -22535]]]]> : tensor<1x2x3x2xi32>
  return
}

func.func private @depthwise_multiples() {
  %0 = "tosa.const"() <{values = dense<[[[[-93, -50], [125, 9]], [[-121, 89], [90, 103]]]]> : tensor<1x2x2x2xi8>}> : () -> tensor<1x2x2x2xi8>
  %1 = "tosa.const"() <{values = dense<[[[[-74, 31], [-26, -114]]]]> : tensor<1x1x2x2xi8>}> : () -> tensor<1x1x2x2xi8>
  %2 = "tosa.const"() <{values = dense<[-46, 35, 24, 18]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %3 = "tosa.const"() <{values = dense<[4]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<[1]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r0 = tosa.depthwise_conv2d %0, %1, %2, %3, %4 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 1, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xi8>, tensor<1x1x2x2xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x2x4xi32>
  check.expect_eq_const %r0, dense<[[[[7229, -2875, 1482, 6228], [-9121, 3665, -111, -557]], [[9329, -3715, -2271, -9757], [-6496, 2615, -2649, -11367]], [[-46, 35, 24, 18], [-46, 35, 24, 18]]]]> : tensor<1x3x2x4xi32>
  return
}

func.func private @transposed() {
  %0 = "tosa.const"() <{values = dense<[[[[-32, -16], [81, -4]], [[101, -61], [79, -111]]]]> : tensor<1x2x2x2xi8>}> : () -> tensor<1x2x2x2xi8>
  %1 = "tosa.const"() <{values = dense<[[[[87, 112], [-117, 30]], [[26, 121], [8, -77]], [[-67, -44], [52, -54]]]]> : tensor<1x3x2x2xi8>}> : () -> tensor<1x3x2x2xi8>
  %2 = "tosa.const"() <{values = dense<[-25]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %3 = "tosa.const"() <{values = dense<[7]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<[-3]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r0 = tosa.transpose_conv2d %0, %1, %2, %3, %4 {acc_type = i32, out_pad = array<i64: -1, 1, 1, 0>, stride = array<i64: 2, 3>} : (tensor<1x2x2x2xi8>, tensor<1x3x2x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x5x6x1xi32>
  check.expect_eq_const %r0, dense<[[[[-25], [-4008], [1248], [-25], [757], [1603]], [[-25], [4054], [-13957], [-25], [-11400], [-7496]], [[-25], [-5731], [6041], [-25], [-12569], [9499]], [[-25], [-3253], [8613], [-25], [205], [9953]], [[-25], [-25], [-25], [-25], [-25], [-25]]]]> : tensor<1x5x6x1xi32>
  return
}

func.func private @transposed_floats_op(%0: tensor<1x?x2x1xf32>) -> tensor<1x?x2x2xf32> {
  %1 = "tosa.const"() <{values = dense<[[[[3.0], [-3.0]], [[-1.0], [-1.0]]], [[[-1.0], [-1.0]], [[1.0], [-3.0]]]]> : tensor<2x2x2x1xf32>}> : () -> tensor<2x2x2x1xf32>
  %2 = "tosa.const"() <{values = dense<[-34.0, 46.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %3 = "tosa.const"() <{values = dense<[0.0]> : tensor<1xf32>}> : () -> tensor<1xf32>
  %4 = "tosa.const"() <{values = dense<[0.0]> : tensor<1xf32>}> : () -> tensor<1xf32>
  %r0 = tosa.transpose_conv2d %0, %1, %2, %3, %4 {acc_type = f32, out_pad = array<i64: 0, 0, -1, 0>, stride = array<i64: 1, 1>} : (tensor<1x?x2x1xf32>, tensor<2x2x2x1xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x?x2x2xf32>
  return %r0 : tensor<1x?x2x2xf32>
}

func.func private @transposed_floats() {
  %0 = "tosa.const"() <{values = dense<[[[[2.0], [3.0]], [[2.0], [-4.0]]]]> : tensor<1x2x2x1xf32>}> : () -> tensor<1x2x2x1xf32>
  %open0 = tensor.cast %0 : tensor<1x2x2x1xf32> to tensor<1x?x2x1xf32>
  %r0 = call @transposed_floats_op(%open0) : (tensor<1x?x2x1xf32>) -> tensor<1x?x2x2xf32>
  %known0 = tensor.cast %r0 : tensor<1x?x2x2xf32> to tensor<1x3x2x2xf32>
  check.expect_almost_eq_const %known0, dense<[[[[-31.0, 41.0], [-43.0, 43.0]], [[-57.0, 45.0], [-25.0, 41.0]], [[-32.0, 36.0], [-30.0, 58.0]]]]> : tensor<1x3x2x2xf32>
  return
}

func.func private @matmul_op(%0: tensor<?x?x5x!i8>, %1: tensor<2x5x3x!i8>) -> tensor<?x?x3xi32> {
  %2 = "tosa.const"() <{values = dense<[3]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<[-4]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r0 = tosa.matmul %0, %1, %2, %3 : (tensor<?x?x5x!i8>, tensor<2x5x3x!i8>, tensor<1xi8>, tensor<1xi8>) -> tensor<?x?x3xi32>
  return %r0 : tensor<?x?x3xi32>
}

func.func private @matmul() {
  %0 = "tosa.const"() <{values = dense<[[[26, -34, 30, 93, -14], [-50, 14, 98, -120, 57]], [[-47, 40, -69, -70, -118], [-122, -70, -9, -55, 54]]]> : tensor<2x2x5xi8>}> : () -> tensor<2x2x5x!i8>
  %open0 = tensor.cast %0 : tensor<2x2x5x!i8> to tensor<?x?x5x!i8>
  %1 = "tosa.const"() <{values = dense<[[[-35, 33, -104], [18, 122, -108], [46, -4, -39], [5, -52, 121], [113, 45, -49]], [[24, -90, -116], [1, -123, -111], [-117, -40, -8], [109, 56, 83], [-102, -13, -86]]]> : tensor<2x5x3xi8>}> : () -> tensor<2x5x3x!i8>
  %r0 = call @matmul_op(%open0, %1) : (tensor<?x?x5x!i8>, tensor<2x5x3x!i8>) -> tensor<?x?x3xi32>
  %known0 = tensor.cast %r0 : tensor<?x?x3xi32> to tensor<2x2x3xi32>
  check.expect_eq_const %known0, dense<[[[-1356, -8964, 12618], [11846, 7975, -16974]], [[10530, -802, 5500], [-14061, 15930, 12631]]]> : tensor<2x2x3xi32>
  return
}

func.func private @average_op(%0: tensor<1x?x?x1x!i8>) -> tensor<1x?x?x1x!i8> {
  %1 = "tosa.const"() <{values = dense<[3]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<[-20]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r0 = tosa.avg_pool2d %0, %1, %2 {acc_type = i32, kernel = array<i64: 3, 2>, pad = array<i64: 1, 2, 1, 1>, stride = array<i64: 1, 2>} : (tensor<1x?x?x1x!i8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x?x?x1x!i8>
  return %r0 : tensor<1x?x?x1x!i8>
}

func.func private @average() {
  %0 = "tosa.const"() <{values = dense<[[[[-71], [87], [-80], [107]], [[-120], [-118], [-89], [-125]], [[44], [-60], [-34], [-73]]]]> : tensor<1x3x4x1xi8>}> : () -> tensor<1x3x4x1x!i8>
  %open0 = tensor.cast %0 : tensor<1x3x4x1x!i8> to tensor<1x?x?x1x!i8>
  %r0 = call @average_op(%open0) : (tensor<1x?x?x1x!i8>) -> tensor<1x?x?x1x!i8>
  %known0 = tensor.cast %r0 : tensor<1x?x?x1x!i8> to tensor<1x4x3x1x!i8>
  %stored = quant.scast %known0 : tensor<1x4x3x1x!i8> to tensor<1x4x3x1xi8>
  check.expect_eq_const %stored, dense<[[[[-119], [-73], [-32]], [[-72], [-72], [-53]], [[-61], [-98], [-122]], [[21], [-70], [-96]]]]> : tensor<1x4x3x1xi8>
  return
}

func.func private @average_unsigned() {
  %0 = "tosa.const"() <{values = dense<[[[[222, 159], [154, 253], [96, 13]], [[204, 237], [182, 83], [138, 161]]]]> : tensor<1x2x3x2xui8>}> : () -> tensor<1x2x3x2x!u8>
  %1 = "tosa.const"() <{values = dense<[128]> : tensor<1xui8>}> : () -> tensor<1xui8>
  %2 = "tosa.const"() <{values = dense<[140]> : tensor<1xui8>}> : () -> tensor<1xui8>
  %r0 = tosa.avg_pool2d %0, %1, %2 {acc_type = i32, kernel = array<i64: 2, 3>, pad = array<i64: 0, 1, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x3x2x!u8>, tensor<1xui8>, tensor<1xui8>) -> tensor<1x2x1x2x!u8>
  %stored = quant.scast %r0 : tensor<1x2x1x2x!u8> to tensor<1x2x1x2xi8>
  check.expect_eq_const %stored, dense<[[[[178, 163]], [[187, 172]]]]> : tensor<1x2x1x2xi8>
  return
}

func.func private @average_floats() {
  %0 = "tosa.const"() <{values = dense<[[[[101.0], [-31.0]], [[64.0], [115.0]]]]> : tensor<1x2x2x1xf32>}> : () -> tensor<1x2x2x1xf32>
  %1 = "tosa.const"() <{values = dense<[0.0]> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = "tosa.const"() <{values = dense<[0.0]> : tensor<1xf32>}> : () -> tensor<1xf32>
  %r0 = tosa.avg_pool2d %0, %1, %2 {acc_type = f32, kernel = array<i64: 2, 2>, pad = array<i64: 1, 0, 0, 1>, stride = array<i64: 1, 1>} : (tensor<1x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x1xf32>
  check.expect_almost_eq_const %r0, dense<[[[[35.0], [-31.0]], [[62.25], [42.0]]]]> : tensor<1x2x2x1xf32>
  return
}

func.func private @max_unsigned() {
  %0 = "tosa.const"() <{values = dense<[[[[108], [164], [60]], [[0], [72], [243]]]]> : tensor<1x2x3x1xui8>}> : () -> tensor<1x2x3x1x!u8>
  %r0 = tosa.max_pool2d %0 {kernel = array<i64: 2, 2>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x3x1x!u8>) -> tensor<1x2x2x1x!u8>
  %stored = quant.scast %r0 : tensor<1x2x2x1x!u8> to tensor<1x2x2x1xi8>
  check.expect_eq_const %stored, dense<[[[[164], [164]], [[164], [243]]]]> : tensor<1x2x2x1xi8>
  return
}

func.func private @max_ignoring_nan() {
  %0 = "tosa.const"() <{values = dense<[[[[0x7FC00000], [0x7FC00000], [1.0], [0x7FC00000]]]]> : tensor<1x1x4x1xf32>}> : () -> tensor<1x1x4x1xf32>
  %r0 = tosa.max_pool2d %0 {nan_mode = IGNORE, kernel = array<i64: 1, 2>, pad = array<i64: 0, 0, 1, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x4x1xf32>) -> tensor<1x1x4x1xf32>
  check.expect_almost_eq_const %r0, dense<[[[[0x7FC00000], [0x7FC00000], [1.0], [1.0]]]]> : tensor<1x1x4x1xf32>
  return
}

func.func private @bilinear_op(%0: tensor<1x?x3x1x!i8>) -> tensor<1x?x4x1xi32> {
  %1 = tosa.const_shape {values = dense<[4, 2, 3, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.const_shape {values = dense<[-1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r0 = tosa.resize %0, %1, %2, %3 {mode = BILINEAR} : (tensor<1x?x3x1x!i8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x?x4x1xi32>
  return %r0 : tensor<1x?x4x1xi32>
}

func.func private @bilinear() {
  %0 = "tosa.const"() <{values = dense<[[[[-104], [26], [-123]], [[29], [63], [-110]]]]> : tensor<1x2x3x1xi8>}> : () -> tensor<1x2x3x1x!i8>
  %open0 = tensor.cast %0 : tensor<1x2x3x1x!i8> to tensor<1x?x3x1x!i8>
  %r0 = call @bilinear_op(%open0) : (tensor<1x?x3x1x!i8>) -> tensor<1x?x4x1xi32>
  %known0 = tensor.cast %r0 : tensor<1x?x4x1xi32> to tensor<1x4x4x1xi32>
  check.expect_eq_const %known0, dense<[[[[-1248], [-208], [-284], [-1476]], [[-849], [-1], [-197], [-1437]], [[-51], [413], [-23], [-1359]], [[348], [620], [64], [-1320]]]]> : tensor<1x4x4x1xi32>
  return
}

func.func private @bilinear_16_bits() {
  %0 = "tosa.const"() <{values = dense<[[[[-73], [76], [109]], [[-122], [45], [85]]]]> : tensor<1x2x3x1xi16>}> : () -> tensor<1x2x3x1xi16>
  %1 = tosa.const_shape {values = dense<[4, 2, 3, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.const_shape {values = dense<[-1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r0 = tosa.resize %0, %1, %2, %3 {mode = BILINEAR} : (tensor<1x2x3x1xi16>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x4x1xi48>
  check.expect_eq_const %r0, dense<[[[[-876], [316], [1044], [1308]], [[-1023], [205], [958], [1236]], [[-1317], [-17], [786], [1092]], [[-1464], [-128], [700], [1020]]]]> : tensor<1x4x4x1xi48>
  return
}

func.func private @bilinear_floats() {
  %0 = "tosa.const"() <{values = dense<[[[[46.0], [-70.0], [-66.0]], [[2.0], [22.0], [-3.0]]]]> : tensor<1x2x3x1xf32>}> : () -> tensor<1x2x3x1xf32>
  %1 = tosa.const_shape {values = dense<[4, 2, 3, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.const_shape {values = dense<[-1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r0 = tosa.resize %0, %1, %2, %3 {mode = BILINEAR} : (tensor<1x2x3x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x4x1xf32>
  check.expect_almost_eq_const %r0, dense<[[[[46.0], [-31.333333], [-68.666667], [-66.0]], [[35.0], [-19.666667], [-48.083333], [-50.25]], [[13.0], [3.666667], [-6.916667], [-18.75]], [[2.0], [15.333333], [13.666667], [-3.0]]]]> : tensor<1x4x4x1xf32>
  return
}

func.func private @nearest_op(%0: tensor<1x?x3x1x!i8>) -> tensor<1x?x4x1x!i8> {
  %1 = tosa.const_shape {values = dense<[4, 2, 3, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.const_shape {values = dense<[-1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r0 = tosa.resize %0, %1, %2, %3 {mode = NEAREST_NEIGHBOR} : (tensor<1x?x3x1x!i8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x?x4x1x!i8>
  return %r0 : tensor<1x?x4x1x!i8>
}

func.func private @nearest() {
  %0 = "tosa.const"() <{values = dense<[[[[95], [-52], [55]], [[38], [111], [5]]]]> : tensor<1x2x3x1xi8>}> : () -> tensor<1x2x3x1x!i8>
  %open0 = tensor.cast %0 : tensor<1x2x3x1x!i8> to tensor<1x?x3x1x!i8>
  %r0 = call @nearest_op(%open0) : (tensor<1x?x3x1x!i8>) -> tensor<1x?x4x1x!i8>
  %known0 = tensor.cast %r0 : tensor<1x?x4x1x!i8> to tensor<1x4x4x1x!i8>
  %stored = quant.scast %known0 : tensor<1x4x4x1x!i8> to tensor<1x4x4x1xi8>
  check.expect_eq_const %stored, dense<[[[[95], [-52], [-52], [55]], [[95], [-52], [-52], [55]], [[38], [111], [111], [5]], [[38], [111], [111], [5]]]]> : tensor<1x4x4x1xi8>
  return
}

func.func private @inverse_fft_op(%0: tensor<?x2x4xf32>, %1: tensor<?x2x4xf32>) -> (tensor<?x2x4xf32>, tensor<?x2x4xf32>) {
  %r0, %r1 = tosa.fft2d %0, %1 {inverse = true} : (tensor<?x2x4xf32>, tensor<?x2x4xf32>) -> (tensor<?x2x4xf32>, tensor<?x2x4xf32>)
  return %r0, %r1 : tensor<?x2x4xf32>, tensor<?x2x4xf32>
}

func.func private @inverse_fft() {
  %0 = "tosa.const"() <{values = dense<[[[-3.0, -2.0, 1.0, 3.0], [2.0, -4.0, -2.0, -1.0]]]> : tensor<1x2x4xf32>}> : () -> tensor<1x2x4xf32>
  %open0 = tensor.cast %0 : tensor<1x2x4xf32> to tensor<?x2x4xf32>
  %1 = "tosa.const"() <{values = dense<[[[1.0, 3.0, 3.0, 1.0], [1.0, 2.0, -2.0, 0.0]]]> : tensor<1x2x4xf32>}> : () -> tensor<1x2x4xf32>
  %open1 = tensor.cast %1 : tensor<1x2x4xf32> to tensor<?x2x4xf32>
  %r0, %r1 = call @inverse_fft_op(%open0, %open1) : (tensor<?x2x4xf32>, tensor<?x2x4xf32>) -> (tensor<?x2x4xf32>, tensor<?x2x4xf32>)
  %known0 = tensor.cast %r0 : tensor<?x2x4xf32> to tensor<1x2x4xf32>
  check.expect_almost_eq_const %known0, dense<[[[-6.0, -4.0, 2.0, 4.0], [4.0, -8.0, -8.0, -8.0]]]> : tensor<1x2x4xf32>
  %known1 = tensor.cast %r1 : tensor<?x2x4xf32> to tensor<1x2x4xf32>
  check.expect_almost_eq_const %known1, dense<[[[9.0, -7.0, -3.0, 9.0], [7.0, -7.0, 3.0, -3.0]]]> : tensor<1x2x4xf32>
  return
}

func.func private @real_fft() {
  %0 = "tosa.const"() <{values = dense<[[[-3.0, -2.0, 1.0, 3.0], [2.0, -4.0, -2.0, -1.0]]]> : tensor<1x2x4xf32>}> : () -> tensor<1x2x4xf32>
  %r0, %r1 = tosa.rfft2d %0 : (tensor<1x2x4xf32>) -> (tensor<1x2x3xf32>, tensor<1x2x3xf32>)
  check.expect_almost_eq_const %r0, dense<[[[-6.0, 0.0, 2.0], [4.0, -8.0, -8.0]]]> : tensor<1x2x3xf32>
  check.expect_almost_eq_const %r1, dense<[[[0.0, 8.0, 0.0], [0.0, 2.0, 0.0]]]> : tensor<1x2x3xf32>
  return
}

func.func @main() {
  call @conv() : () -> ()
  call @conv_unsigned() : () -> ()
  call @conv_variable_weights() : () -> ()
  call @conv_16_bits() : () -> ()
  call @conv_4_bits() : () -> ()
  call @conv_3d() : () -> ()
  call @depthwise() : () -> ()
  call @depthwise_multiples() : () -> ()
  call @transposed() : () -> ()
  call @transposed_floats() : () -> ()
  call @matmul() : () -> ()
  call @average() : () -> ()
  call @average_unsigned() : () -> ()
  call @average_floats() : () -> ()
  call @max_unsigned() : () -> ()
  call @max_ignoring_nan() : () -> ()
  call @bilinear() : () -> ()
  call @bilinear_16_bits() : () -> ()
  call @bilinear_floats() : () -> ()
  call @nearest() : () -> ()
  call @inverse_fft() : () -> ()
  call @real_fft() : () -> ()
  return
}
