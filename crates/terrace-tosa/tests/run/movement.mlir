// RUN: terrace run %s
// RUN: terrace run %s -O0 --backend cranelift
// RUN: terrace run %s -O0 --backend cranelift --pass-pipeline=tosa-to-linalg-pipeline,tosa-to-arith,tosa-to-tensor,tosa-to-scf

// Quantized elements move as they are, whether sizes are static or not.

!u8 = !quant.uniform<u8:f32, 0.5:128>
!i8 = !quant.uniform<i8:f32, 0.5:3>

func.func private @concat_op(%0: tensor<?x?x!u8>, %1: tensor<2x1x!u8>) -> tensor<?x?x!u8> {
  %r0 = tosa.concat %0, %1 {axis = 1 : i32} : (tensor<?x?x!u8>, tensor<2x1x!u8>) -> tensor<?x?x!u8>
  return %r0 : tensor<?x?x!u8>
}

func.func private @concat() {
  %0 = "tosa.const"() <{values = dense<[[164, 67, 9], [122, 175, 128]]> : tensor<2x3xui8>}> : () -> tensor<2x3x!u8>
  %open0 = tensor.cast %0 : tensor<2x3x!u8> to tensor<?x?x!u8>
  %1 = "tosa.const"() <{values = dense<[[164], [122]]> : tensor<2x1xui8>}> : () -> tensor<2x1x!u8>
  %r0 = call @concat_op(%open0, %1) : (tensor<?x?x!u8>, tensor<2x1x!u8>) -> tensor<?x?x!u8>
  %known0 = tensor.cast %r0 : tensor<?x?x!u8> to tensor<2x4x!u8>
  %stored = quant.scast %known0 : tensor<2x4x!u8> to tensor<2x4xi8>
  check.expect_eq_const %stored, dense<[[164, 67, 9, 164], [122, 175, 128, 122]]> : tensor<2x4xi8>
  return
}

func.func private @pad_op(%0: tensor<?x?x!u8>) -> tensor<?x?x!u8> {
  %1 = tosa.const_shape {values = dense<[1, 0, 0, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = "tosa.const"() <{values = dense<[200]> : tensor<1xui8>}> : () -> tensor<1x!u8>
  %r0 = tosa.pad %0, %1, %2 : (tensor<?x?x!u8>, !tosa.shape<4>, tensor<1x!u8>) -> tensor<?x?x!u8>
  return %r0 : tensor<?x?x!u8>
}

func.func private @pad() {
  %0 = "tosa.const"() <{values = dense<[[164, 67, 9], [122, 175, 128]]> : tensor<2x3xui8>}> : () -> tensor<2x3x!u8>
  %open0 = tensor.cast %0 : tensor<2x3x!u8> to tensor<?x?x!u8>
  %r0 = call @pad_op(%open0) : (tensor<?x?x!u8>) -> tensor<?x?x!u8>
  %known0 = tensor.cast %r0 : tensor<?x?x!u8> to tensor<3x5x!u8>
  %stored = quant.scast %known0 : tensor<3x5x!u8> to tensor<3x5xi8>
  check.expect_eq_const %stored, dense<[[200, 200, 200, 200, 200], [164, 67, 9, 200, 200], [122, 175, 128, 200, 200]]> : tensor<3x5xi8>
  return
}

func.func private @reshape_op(%0: tensor<?x?x!u8>) -> tensor<3x?x1x!u8> {
  %1 = tosa.const_shape {values = dense<[3, -1, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %r0 = tosa.reshape %0, %1 : (tensor<?x?x!u8>, !tosa.shape<3>) -> tensor<3x?x1x!u8>
  return %r0 : tensor<3x?x1x!u8>
}

func.func private @reshape() {
  %0 = "tosa.const"() <{values = dense<[[164, 67, 9], [122, 175, 128]]> : tensor<2x3xui8>}> : () -> tensor<2x3x!u8>
  %open0 = tensor.cast %0 : tensor<2x3x!u8> to tensor<?x?x!u8>
  %r0 = call @reshape_op(%open0) : (tensor<?x?x!u8>) -> tensor<3x?x1x!u8>
  %known0 = tensor.cast %r0 : tensor<3x?x1x!u8> to tensor<3x2x1x!u8>
  %stored = quant.scast %known0 : tensor<3x2x1x!u8> to tensor<3x2x1xi8>
  check.expect_eq_const %stored, dense<[[[164], [67]], [[9], [122]], [[175], [128]]]> : tensor<3x2x1xi8>
  return
}

func.func private @regroup() {
  %0 = "tosa.const"() <{values = dense<[[[[164], [67], [9]], [[122], [175], [128]]]]> : tensor<1x2x3x1xui8>}> : () -> tensor<1x2x3x1x!u8>
  %1 = tosa.const_shape {values = dense<[3, 1, 2]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %r0 = tosa.reshape %0, %1 : (tensor<1x2x3x1x!u8>, !tosa.shape<3>) -> tensor<3x1x2x!u8>
  %stored = quant.scast %r0 : tensor<3x1x2x!u8> to tensor<3x1x2xi8>
  check.expect_eq_const %stored, dense<[[[164, 67]], [[9, 122]], [[175, 128]]]> : tensor<3x1x2xi8>
  return
}

func.func private @reshape_one_op(%0: tensor<?x1xi8>) -> tensor<1x1x1xi8> {
  %1 = tosa.const_shape {values = dense<[1, 1, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %r0 = tosa.reshape %0, %1 : (tensor<?x1xi8>, !tosa.shape<3>) -> tensor<1x1x1xi8>
  return %r0 : tensor<1x1x1xi8>
}

func.func private @reshape_one() {
  %0 = "tosa.const"() <{values = dense<[[5]]> : tensor<1x1xi8>}> : () -> tensor<1x1xi8>
  %open0 = tensor.cast %0 : tensor<1x1xi8> to tensor<?x1xi8>
  %r0 = call @reshape_one_op(%open0) : (tensor<?x1xi8>) -> tensor<1x1x1xi8>
  check.expect_eq_const %r0, dense<[[[5]]]> : tensor<1x1x1xi8>
  return
}

func.func private @slice_op(%0: tensor<?x?x!u8>) -> tensor<1x?x!u8> {
  %1 = tosa.const_shape {values = dense<[1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.const_shape {values = dense<[1, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r0 = tosa.slice %0, %1, %2 : (tensor<?x?x!u8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x?x!u8>
  return %r0 : tensor<1x?x!u8>
}

func.func private @slice() {
  %0 = "tosa.const"() <{values = dense<[[164, 67, 9], [122, 175, 128]]> : tensor<2x3xui8>}> : () -> tensor<2x3x!u8>
  %open0 = tensor.cast %0 : tensor<2x3x!u8> to tensor<?x?x!u8>
  %r0 = call @slice_op(%open0) : (tensor<?x?x!u8>) -> tensor<1x?x!u8>
  %known0 = tensor.cast %r0 : tensor<1x?x!u8> to tensor<1x2x!u8>
  %stored = quant.scast %known0 : tensor<1x2x!u8> to tensor<1x2xi8>
  check.expect_eq_const %stored, dense<[[175, 128]]> : tensor<1x2xi8>
  return
}

func.func private @tile_op(%0: tensor<?x3x!u8>) -> tensor<?x6x!u8> {
  %1 = tosa.const_shape {values = dense<[2, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r0 = tosa.tile %0, %1 : (tensor<?x3x!u8>, !tosa.shape<2>) -> tensor<?x6x!u8>
  return %r0 : tensor<?x6x!u8>
}

func.func private @tile() {
  %0 = "tosa.const"() <{values = dense<[[164, 67, 9], [122, 175, 128]]> : tensor<2x3xui8>}> : () -> tensor<2x3x!u8>
  %open0 = tensor.cast %0 : tensor<2x3x!u8> to tensor<?x3x!u8>
  %r0 = call @tile_op(%open0) : (tensor<?x3x!u8>) -> tensor<?x6x!u8>
  %known0 = tensor.cast %r0 : tensor<?x6x!u8> to tensor<4x6x!u8>
  %stored = quant.scast %known0 : tensor<4x6x!u8> to tensor<4x6xi8>
  check.expect_eq_const %stored, dense<[[164, 67, 9, 164, 67, 9], [122, 175, 128, 122, 175, 128], [164, 67, 9, 164, 67, 9], [122, 175, 128, 122, 175, 128]]> : tensor<4x6xi8>
  return
}

func.func private @reverse_op(%0: tensor<?x?x!u8>) -> tensor<?x?x!u8> {
  %r0 = tosa.reverse %0 {axis = 1 : i32} : (tensor<?x?x!u8>) -> tensor<?x?x!u8>
  return %r0 : tensor<?x?x!u8>
}

func.func private @reverse() {
  %0 = "tosa.const"() <{values = dense<[[164, 67, 9], [122, 175, 128]]> : tensor<2x3xui8>}> : () -> tensor<2x3x!u8>
  %open0 = tensor.cast %0 : tensor<2x3x!u8> to tensor<?x?x!u8>
  %r0 = call @reverse_op(%open0) : (tensor<?x?x!u8>) -> tensor<?x?x!u8>
  %known0 = tensor.cast %r0 : tensor<?x?x!u8> to tensor<2x3x!u8>
  %stored = quant.scast %known0 : tensor<2x3x!u8> to tensor<2x3xi8>
  check.expect_eq_const %stored, dense<[[9, 67, 164], [128, 175, 122]]> : tensor<2x3xi8>
  return
}

func.func private @transpose_op(%0: tensor<?x?x!u8>) -> tensor<?x?x!u8> {
  %r0 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (tensor<?x?x!u8>) -> tensor<?x?x!u8>
  return %r0 : tensor<?x?x!u8>
}

func.func private @transpose() {
  %0 = "tosa.const"() <{values = dense<[[164, 67, 9], [122, 175, 128]]> : tensor<2x3xui8>}> : () -> tensor<2x3x!u8>
  %open0 = tensor.cast %0 : tensor<2x3x!u8> to tensor<?x?x!u8>
  %r0 = call @transpose_op(%open0) : (tensor<?x?x!u8>) -> tensor<?x?x!u8>
  %known0 = tensor.cast %r0 : tensor<?x?x!u8> to tensor<3x2x!u8>
  %stored = quant.scast %known0 : tensor<3x2x!u8> to tensor<3x2xi8>
  check.expect_eq_const %stored, dense<[[164, 122], [67, 175], [9, 128]]> : tensor<3x2xi8>
  return
}

func.func private @gather_op(%0: tensor<?x?x?x!i8>, %1: tensor<?x?xi32>) -> tensor<?x?x?x!i8> {
  %r0 = tosa.gather %0, %1 : (tensor<?x?x?x!i8>, tensor<?x?xi32>) -> tensor<?x?x?x!i8>
  return %r0 : tensor<?x?x?x!i8>
}

func.func private @gather() {
  %0 = "tosa.const"() <{values = dense<[[[72, 106], [-47, -64], [25, 60]], [[36, 78], [5, 13], [-13, 73]]]> : tensor<2x3x2xi8>}> : () -> tensor<2x3x2x!i8>
  %open0 = tensor.cast %0 : tensor<2x3x2x!i8> to tensor<?x?x?x!i8>
  %1 = "tosa.const"() <{values = dense<[[2, 0], [1, 2]]> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
  %open1 = tensor.cast %1 : tensor<2x2xi32> to tensor<?x?xi32>
  %r0 = call @gather_op(%open0, %open1) : (tensor<?x?x?x!i8>, tensor<?x?xi32>) -> tensor<?x?x?x!i8>
  %known0 = tensor.cast %r0 : tensor<?x?x?x!i8> to tensor<2x2x2x!i8>
  %stored = quant.scast %known0 : tensor<2x2x2x!i8> to tensor<2x2x2xi8>
  check.expect_eq_const %stored, dense<[[[25, 60], [72, 106]], [[5, 13], [-13, 73]]]> : tensor<2x2x2xi8>
  return
}

func.func private @scatter_op(%0: tensor<?x3x?x!i8>, %1: tensor<?x?xi32>, %2: tensor<2x2x2x!i8>) -> tensor<?x3x2x!i8> {
  %r0 = tosa.scatter %0, %1, %2 : (tensor<?x3x?x!i8>, tensor<?x?xi32>, tensor<2x2x2x!i8>) -> tensor<?x3x2x!i8>
  return %r0 : tensor<?x3x2x!i8>
}

func.func private @scatter() {
  %0 = "tosa.const"() <{values = dense<[[[72, 106], [-47, -64], [25, 60]], [[36, 78], [5, 13], [-13, 73]]]> : tensor<2x3x2xi8>}> : () -> tensor<2x3x2x!i8>
  %open0 = tensor.cast %0 : tensor<2x3x2x!i8> to tensor<?x3x?x!i8>
  %1 = "tosa.const"() <{values = dense<[[2, 0], [1, 2]]> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
  %open1 = tensor.cast %1 : tensor<2x2xi32> to tensor<?x?xi32>
  %2 = "tosa.const"() <{values = dense<[[[-23, 69], [-51, 116]], [[33, 121], [114, -64]]]> : tensor<2x2x2xi8>}> : () -> tensor<2x2x2x!i8>
  %r0 = call @scatter_op(%open0, %open1, %2) : (tensor<?x3x?x!i8>, tensor<?x?xi32>, tensor<2x2x2x!i8>) -> tensor<?x3x2x!i8>
  %known0 = tensor.cast %r0 : tensor<?x3x2x!i8> to tensor<2x3x2x!i8>
  %stored = quant.scast %known0 : tensor<2x3x2x!i8> to tensor<2x3x2xi8>
  check.expect_eq_const %stored, dense<[[[-51, 116], [-47, -64], [-23, 69]], [[36, 78], [33, 121], [114, -64]]]> : tensor<2x3x2xi8>
  return
}

func.func @main() {
  call @concat() : () -> ()
  call @pad() : () -> ()
  call @reshape() : () -> ()
  call @regroup() : () -> ()
  call @reshape_one() : () -> ()
  call @slice() : () -> ()
  call @tile() : () -> ()
  call @reverse() : () -> ()
  call @transpose() : () -> ()
  call @gather() : () -> ()
  call @scatter() : () -> ()
  return
}
