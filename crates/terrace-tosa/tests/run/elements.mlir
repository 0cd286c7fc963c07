// RUN: terrace run %s
// RUN: terrace run %s -O0 --backend cranelift
// RUN: terrace run %s -O0 --backend cranelift --pass-pipeline=tosa-to-linalg-pipeline,tosa-to-arith,tosa-to-tensor,tosa-to-scf

// The expected values follow the pseudocode of the TOSA specification.

!u8 = !quant.uniform<u8:f32, 0.5:128>
!i8 = !quant.uniform<i8:f32, 0.5:3>

func.func private @single_round() {
  %0 = "tosa.const"() <{values = dense<[-6, -5, -3, -2, -1, 1, 2, 3, 5, 6, 1000, -1000]> : tensor<12xi32>}> : () -> tensor<12xi32>
  %1 = "tosa.const"() <{values = dense<[1073741824]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<[32]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<[0]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = "tosa.const"() <{values = dense<[1]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r0 = tosa.rescale %0, %1, %2, %3, %4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<12xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<12xi8>
  check.expect_eq_const %r0, dense<[0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 127, -128]> : tensor<12xi8>
  return
}

func.func private @double_round() {
  %0 = "tosa.const"() <{values = dense<[-6, -5, -3, -2, -1, 1, 2, 3, 5, 6, 1000, -1000]> : tensor<12xi32>}> : () -> tensor<12xi32>
  %1 = "tosa.const"() <{values = dense<[1073741824]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<[32]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<[0]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = "tosa.const"() <{values = dense<[1]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r0 = tosa.rescale %0, %1, %2, %3, %4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<12xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<12xi8>
  check.expect_eq_const %r0, dense<[-1, 0, 0, 0, 1, 2, 2, 2, 3, 3, 127, -128]> : tensor<12xi8>
  return
}

func.func private @inexact_round() {
  %0 = "tosa.const"() <{values = dense<[-6, -5, -3, -2, -1, 1, 2, 3, 5, 6, 1000, -1000]> : tensor<12xi32>}> : () -> tensor<12xi32>
  %1 = "tosa.const"() <{values = dense<[1073741824]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<[32]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<[0]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = "tosa.const"() <{values = dense<[1]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r0 = tosa.rescale %0, %1, %2, %3, %4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = INEXACT_ROUND, scale32 = true} : (tensor<12xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<12xi8>
  check.expect_eq_const %r0, dense<[0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 127, -128]> : tensor<12xi8>
  return
}

func.func private @per_channel_op(%0: tensor<?x3xi32>) -> tensor<?x3x!i8> {
  %1 = "tosa.const"() <{values = dense<[1518500250, 1073741824, 2000000011]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %2 = "tosa.const"() <{values = dense<[37, 31, 38]> : tensor<3xi8>}> : () -> tensor<3xi8>
  %3 = "tosa.const"() <{values = dense<[0]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = "tosa.const"() <{values = dense<[3]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r0 = tosa.rescale %0, %1, %2, %3, %4 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<?x3xi32>, tensor<3xi32>, tensor<3xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<?x3x!i8>
  return %r0 : tensor<?x3x!i8>
}

func.func private @per_channel() {
  %0 = "tosa.const"() <{values = dense<[[-6085, -5954, -3480], [-7968, -8260, 7103], [-7018, -6541, -6282]]> : tensor<3x3xi32>}> : () -> tensor<3x3xi32>
  %open0 = tensor.cast %0 : tensor<3x3xi32> to tensor<?x3xi32>
  %r0 = call @per_channel_op(%open0) : (tensor<?x3xi32>) -> tensor<?x3x!i8>
  %known0 = tensor.cast %r0 : tensor<?x3x!i8> to tensor<3x3x!i8>
  %stored = quant.scast %known0 : tensor<3x3x!i8> to tensor<3x3xi8>
  check.expect_eq_const %stored, dense<[[-64, -128, -22], [-85, -128, 55], [-75, -128, -43]]> : tensor<3x3xi8>
  return
}

func.func private @run_time_scale_op(%0: tensor<?x2xi8>, %1: tensor<2xi32>, %2: tensor<2xi8>, %3: tensor<1xi8>, %4: tensor<1xi16>) -> tensor<?x2xi16> {
  %r0 = tosa.rescale %0, %1, %2, %3, %4 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<?x2xi8>, tensor<2xi32>, tensor<2xi8>, tensor<1xi8>, tensor<1xi16>) -> tensor<?x2xi16>
  return %r0 : tensor<?x2xi16>
}

func.func private @run_time_scale() {
  %0 = "tosa.const"() <{values = dense<[[80, -121], [76, 15]]> : tensor<2x2xi8>}> : () -> tensor<2x2xi8>
  %open0 = tensor.cast %0 : tensor<2x2xi8> to tensor<?x2xi8>
  %1 = "tosa.const"() <{values = dense<[1518500250, 1073741824]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %2 = "tosa.const"() <{values = dense<[25, 33]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %3 = "tosa.const"() <{values = dense<[-7]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<[0]> : tensor<1xi16>}> : () -> tensor<1xi16>
  %r0 = call @run_time_scale_op(%open0, %1, %2, %3, %4) : (tensor<?x2xi8>, tensor<2xi32>, tensor<2xi8>, tensor<1xi8>, tensor<1xi16>) -> tensor<?x2xi16>
  %known0 = tensor.cast %r0 : tensor<?x2xi16> to tensor<2x2xi16>
  check.expect_eq_const %known0, dense<[[3937, -14], [3756, 3]]> : tensor<2x2xi16>
  return
}

func.func private @from_unsigned() {
  %0 = "tosa.const"() <{values = dense<[0, 127, 128, 255]> : tensor<4xui8>}> : () -> tensor<4x!u8>
  %1 = "tosa.const"() <{values = dense<[1073741824]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<[30]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<[128]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<[0]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r0 = tosa.rescale %0, %1, %2, %3, %4 {input_unsigned = true, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<4x!u8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  check.expect_eq_const %r0, dense<[-128, -1, 0, 127]> : tensor<4xi8>
  return
}

func.func private @to_unsigned() {
  %0 = "tosa.const"() <{values = dense<[-187, 137, -220, -273, -256]> : tensor<5xi16>}> : () -> tensor<5xi16>
  %1 = "tosa.const"() <{values = dense<[20000]> : tensor<1xi16>}> : () -> tensor<1xi16>
  %2 = "tosa.const"() <{values = dense<[14]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<[0]> : tensor<1xi16>}> : () -> tensor<1xi16>
  %4 = "tosa.const"() <{values = dense<[200]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r0 = tosa.rescale %0, %1, %2, %3, %4 {input_unsigned = false, output_unsigned = true, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = false} : (tensor<5xi16>, tensor<1xi16>, tensor<1xi8>, tensor<1xi16>, tensor<1xi8>) -> tensor<5xi8>
  check.expect_eq_const %r0, dense<[0, 255, 0, 0, 0]> : tensor<5xi8>
  return
}

func.func private @unsigned_16() {
  %0 = "tosa.const"() <{values = dense<[0, 32768, 65535]> : tensor<3xui16>}> : () -> tensor<3xui16>
  %1 = "tosa.const"() <{values = dense<[1073741824]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<[30]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<[32768]> : tensor<1xi16>}> : () -> tensor<1xi16>
  %4 = "tosa.const"() <{values = dense<[0]> : tensor<1xi16>}> : () -> tensor<1xi16>
  %r0 = tosa.rescale %0, %1, %2, %3, %4 {input_unsigned = true, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<3xui16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi16>) -> tensor<3xi16>
  check.expect_eq_const %r0, dense<[-32768, 0, 32767]> : tensor<3xi16>
  return
}

func.func private @from_48_bits() {
  %0 = "tosa.const"() <{values = dense<[881148231371, 13477091708335, 33115375044564, 31157471891069, -25759942187778]> : tensor<5xi48>}> : () -> tensor<5xi48>
  %1 = "tosa.const"() <{values = dense<[31111]> : tensor<1xi16>}> : () -> tensor<1xi16>
  %2 = "tosa.const"() <{values = dense<[33]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<[0]> : tensor<1xi48>}> : () -> tensor<1xi48>
  %4 = "tosa.const"() <{values = dense<[0]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %r0 = tosa.rescale %0, %1, %2, %3, %4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = false} : (tensor<5xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi32>) -> tensor<5xi32>
  check.expect_eq_const %r0, dense<[3191340, 48811291, 119937169, 112846041, -93297283]> : tensor<5xi32>
  return
}

func.func private @mul_with_shift() {
  %0 = "tosa.const"() <{values = dense<[-4308615, -508279, -15755926, -9420759, 16556009]> : tensor<5xi32>}> : () -> tensor<5xi32>
  %1 = "tosa.const"() <{values = dense<[325054, 780161, -214830, 757863, -971632]> : tensor<5xi32>}> : () -> tensor<5xi32>
  %2 = "tosa.const"() <{values = dense<[15]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r0 = tosa.mul %0, %1, %2 : (tensor<5xi32>, tensor<5xi32>, tensor<1xi8>) -> tensor<5xi32>
  check.expect_eq_const %r0, dense<[-42740861, -12101424, 103297290, -217884664, -490916386]> : tensor<5xi32>
  return
}

func.func private @mul_unsigned() {
  %0 = "tosa.const"() <{values = dense<[206, 5, 58, 0]> : tensor<4xui8>}> : () -> tensor<4x!u8>
  %1 = "tosa.const"() <{values = dense<[208, 132, 110, 164]> : tensor<4xui8>}> : () -> tensor<4x!u8>
  %2 = "tosa.const"() <{values = dense<[0]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r0 = tosa.mul %0, %1, %2 : (tensor<4x!u8>, tensor<4x!u8>, tensor<1xi8>) -> tensor<4xi32>
  check.expect_eq_const %r0, dense<[42848, 660, 6380, 0]> : tensor<4xi32>
  return
}

func.func private @greater_unsigned() {
  %0 = "tosa.const"() <{values = dense<[200, 3]> : tensor<2xui8>}> : () -> tensor<2x!u8>
  %1 = "tosa.const"() <{values = dense<[100, 130]> : tensor<2xui8>}> : () -> tensor<2x!u8>
  %r0 = tosa.greater %0, %1 : (tensor<2x!u8>, tensor<2x!u8>) -> tensor<2xi1>
  check.expect_eq_const %r0, dense<[true, false]> : tensor<2xi1>
  return
}

func.func private @clamp_unsigned() {
  %0 = "tosa.const"() <{values = dense<[0, 100, 250]> : tensor<3xui8>}> : () -> tensor<3x!u8>
  %r0 = tosa.clamp %0 {max_val = 200 : ui8, min_val = 10 : ui8} : (tensor<3x!u8>) -> tensor<3x!u8>
  %stored = quant.scast %r0 : tensor<3x!u8> to tensor<3xi8>
  check.expect_eq_const %stored, dense<[10, 100, 200]> : tensor<3xi8>
  return
}

func.func private @negate() {
  %0 = "tosa.const"() <{values = dense<[-128, 0, 127]> : tensor<3xi8>}> : () -> tensor<3x!i8>
  %1 = "tosa.const"() <{values = dense<[3]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<[5]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r0 = tosa.negate %0, %1, %2 : (tensor<3x!i8>, tensor<1xi8>, tensor<1xi8>) -> tensor<3x!i8>
  %stored = quant.scast %r0 : tensor<3x!i8> to tensor<3xi8>
  check.expect_eq_const %stored, dense<[127, 8, -119]> : tensor<3xi8>
  return
}

func.func private @rounding_shift() {
  %0 = "tosa.const"() <{values = dense<[-7, -6, 7, 5, -128, 127]> : tensor<6xi8>}> : () -> tensor<6xi8>
  %1 = "tosa.const"() <{values = dense<[1, 2, 1, 0, 7, 7]> : tensor<6xi8>}> : () -> tensor<6xi8>
  %r0 = tosa.arithmetic_right_shift %0, %1 {round = true} : (tensor<6xi8>, tensor<6xi8>) -> tensor<6xi8>
  check.expect_eq_const %r0, dense<[-3, -1, 4, 5, -1, 1]> : tensor<6xi8>
  return
}

func.func private @division() {
  %0 = "tosa.const"() <{values = dense<[7, -7, -2147483648]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %1 = "tosa.const"() <{values = dense<[-2, 2, 2]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %r0 = tosa.intdiv %0, %1 : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
  check.expect_eq_const %r0, dense<[-3, -3, -1073741824]> : tensor<3xi32>
  return
}

func.func private @table_8() {
  %0 = "tosa.const"() <{values = dense<[-128, -1, 0, 127]> : tensor<4xi8>}> : () -> tensor<4x!i8>
  %1 = "tosa.const"() <{values = dense<[-128, -121, -114, -107, -100, -93, -86, -79, -72, -65, -58, -51, -44, -37, -30, -23, -16, -9, -2, 5, 12, 19, 26, 33, 40, 47, 54, 61, 68, 75, 82, 89, 96, 103, 110, 117, 124, -125, -118, -111, -104, -97, -90, -83, -76, -69, -62, -55, -48, -41, -34, -27, -20, -13, -6, 1, 8, 15, 22, 29, 36, 43, 50, 57, 64, 71, 78, 85, 92, 99, 106, 113, 120, 127, -122, -115, -108, -101, -94, -87, -80, -73, -66, -59, -52, -45, -38, -31, -24, -17, -10, -3, 4, 11, 18, 25, 32, 39, 46, 53, 60, 67, 74, 81, 88, 95, 102, 109, 116, 123, -126, -119, -112, -105, -98, -91, -84, -77, -70, -63, -56, -49, -42, -35, -28, -21, -14, -7, 0, 7, 14, 21, 28, 35, 42, 49, 56, 63, 70, 77, 84, 91, 98, 105, 112, 119, 126, -123, -116, -109, -102, -95, -88, -81, -74, -67, -60, -53, -46, -39, -32, -25, -18, -11, -4, 3, 10, 17, 24, 31, 38, 45, 52, 59, 66, 73, 80, 87, 94, 101, 108, 115, 122, -127, -120, -113, -106, -99, -92, -85, -78, -71, -64, -57, -50, -43, -36, -29, -22, -15, -8, -1, 6, 13, 20, 27, 34, 41, 48, 55, 62, 69, 76, 83, 90, 97, 104, 111, 118, 125, -124, -117, -110, -103, -96, -89, -82, -75, -68, -61, -54, -47, -40, -33, -26, -19, -12, -5, 2, 9, 16, 23, 30, 37, 44, 51, 58, 65, 72, 79, 86, 93, 100, 107, 114, 121]> : tensor<256xi8>}> : () -> tensor<256xi8>
  %r0 = tosa.table %0, %1 : (tensor<4x!i8>, tensor<256xi8>) -> tensor<4x!i8>
  %stored = quant.scast %r0 : tensor<4x!i8> to tensor<4xi8>
  check.expect_eq_const %stored, dense<[-128, -7, 0, 121]> : tensor<4xi8>
  return
}

func.func private @table_16() {
  %0 = "tosa.const"() <{values = dense<[-32768, -129, 77, 32767]> : tensor<4xi16>}> : () -> tensor<4xi16>
  %1 = "tosa.const"() <{values = dense<[-48, -47, -44, -39, -32, -23, -12, 1, 16, 33, -45, -24, -1, 24, -46, -17, 14, 47, -15, 22, -36, 5, 48, -4, 43, -5, 46, 2, -40, 17, -21, 40, 6, -26, 41, 13, -13, -37, 38, 18, 0, -16, -30, -42, 45, 37, 31, 27, 25, 25, 27, 31, 37, 45, -42, -30, -16, 0, 18, 38, -37, -13, 13, 41, -26, 6, 40, -21, 17, -40, 2, 46, -5, 43, -4, 48, 5, -36, 22, -15, 47, 14, -17, -46, 24, -1, -24, -45, 33, 16, 1, -12, -23, -32, -39, -44, -47, -48, -47, -44, -39, -32, -23, -12, 1, 16, 33, -45, -24, -1, 24, -46, -17, 14, 47, -15, 22, -36, 5, 48, -4, 43, -5, 46, 2, -40, 17, -21, 40, 6, -26, 41, 13, -13, -37, 38, 18, 0, -16, -30, -42, 45, 37, 31, 27, 25, 25, 27, 31, 37, 45, -42, -30, -16, 0, 18, 38, -37, -13, 13, 41, -26, 6, 40, -21, 17, -40, 2, 46, -5, 43, -4, 48, 5, -36, 22, -15, 47, 14, -17, -46, 24, -1, -24, -45, 33, 16, 1, -12, -23, -32, -39, -44, -47, -48, -47, -44, -39, -32, -23, -12, 1, 16, 33, -45, -24, -1, 24, -46, -17, 14, 47, -15, 22, -36, 5, 48, -4, 43, -5, 46, 2, -40, 17, -21, 40, 6, -26, 41, 13, -13, -37, 38, 18, 0, -16, -30, -42, 45, 37, 31, 27, 25, 25, 27, 31, 37, 45, -42, -30, -16, 0, 18, 38, -37, -13, 13, 41, -26, 6, 40, -21, 17, -40, 2, 46, -5, 43, -4, 48, 5, -36, 22, -15, 47, 14, -17, -46, 24, -1, -24, -45, 33, 16, 1, -12, -23, -32, -39, -44, -47, -48, -47, -44, -39, -32, -23, -12, 1, 16, 33, -45, -24, -1, 24, -46, -17, 14, 47, -15, 22, -36, 5, 48, -4, 43, -5, 46, 2, -40, 17, -21, 40, 6, -26, 41, 13, -13, -37, 38, 18, 0, -16, -30, -42, 45, 37, 31, 27, 25, 25, 27, 31, 37, 45, -42, -30, -16, 0, 18, 38, -37, -13, 13, 41, -26, 6, 40, -21, 17, -40, 2, 46, -5, 43, -4, 48, 5, -36, 22, -15, 47, 14, -17, -46, 24, -1, -24, -45, 33, 16, 1, -12, -23, -32, -39, -44, -47, -48, -47, -44, -39, -32, -23, -12, 1, 16, 33, -45, -24, -1, 24, -46, -17, 14, 47, -15, 22, -36, 5, 48, -4, 43, -5, 46, 2, -40, 17, -21, 40, 6, -26, 41, 13, -13, -37, 38, 18, 0, -16, -30, -42, 45, 37, 31, 27, 25, 25, 27, 31, 37, 45, -42, -30, -16, 0, 18, 38, -37, -13, 13, 41, -26, 6, 40, -21, 17, -40, 2, 46, -5, 43, -4, 48, 5, -36, 22, -15, 47, 14, -17, -46, 24, -1, -24, -45, 33, 16, 1, -12, -23, -32, -39, -44, -47, -48, -47, -44, -39, -32, -23, -12, 1, 16, 33, -45, -24, -1, 24, -46, -17, 14, 47, -15, 22, -36, 5, 48, -4, 43, -5, 46, 2]> : tensor<513xi16>}> : () -> tensor<513xi16>
  %r0 = tosa.table %0, %1 : (tensor<4xi16>, tensor<513xi16>) -> tensor<4xi32>
  check.expect_eq_const %r0, dense<[-6144, -1688, 3820, 300]> : tensor<4xi32>
  return
}

func.func private @float_to_i32() {
  %0 = "tosa.const"() <{values = dense<[0.5, 1.5, -2.5, 3000000000.0, -3000000000.0, 0x7F800000, 2147483520.0]> : tensor<7xf32>}> : () -> tensor<7xf32>
  %r0 = tosa.cast %0 : (tensor<7xf32>) -> tensor<7xi32>
  check.expect_eq_const %r0, dense<[0, 2, -2, 2147483647, -2147483648, 2147483647, 2147483520]> : tensor<7xi32>
  return
}

func.func private @half_to_u8() {
  %0 = "tosa.const"() <{values = dense<[-3.0, 254.5, 300.0]> : tensor<3xf16>}> : () -> tensor<3xf16>
  %r0 = tosa.cast %0 : (tensor<3xf16>) -> tensor<3x!u8>
  %stored = quant.scast %r0 : tensor<3x!u8> to tensor<3xi8>
  check.expect_eq_const %stored, dense<[0, 254, 255]> : tensor<3xi8>
  return
}

func.func private @from_bool() {
  %0 = "tosa.const"() <{values = dense<[true, false]> : tensor<2xi1>}> : () -> tensor<2xi1>
  %r0 = tosa.cast %0 : (tensor<2xi1>) -> tensor<2xi8>
  check.expect_eq_const %r0, dense<[1, 0]> : tensor<2xi8>
  return
}

func.func private @dynamic_broadcast_op(%0: tensor<?x?xi32>, %1: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %r0 = tosa.sub %0, %1 : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  return %r0 : tensor<?x?xi32>
}

func.func private @dynamic_broadcast() {
  %0 = "tosa.const"() <{values = dense<[[1, 2, 3]]> : tensor<1x3xi32>}> : () -> tensor<1x3xi32>
  %open0 = tensor.cast %0 : tensor<1x3xi32> to tensor<?x?xi32>
  %1 = "tosa.const"() <{values = dense<[[10], [20]]> : tensor<2x1xi32>}> : () -> tensor<2x1xi32>
  %open1 = tensor.cast %1 : tensor<2x1xi32> to tensor<?x?xi32>
  %r0 = call @dynamic_broadcast_op(%open0, %open1) : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %known0 = tensor.cast %r0 : tensor<?x?xi32> to tensor<2x3xi32>
  check.expect_eq_const %known0, dense<[[-9, -8, -7], [-19, -18, -17]]> : tensor<2x3xi32>
  return
}

func.func private @argmax_propagate_op(%0: tensor<?x3xf32>) -> tensor<?xi32> {
  %r0 = tosa.argmax %0 {axis = 1 : i32, nan_mode = PROPAGATE} : (tensor<?x3xf32>) -> tensor<?xi32>
  return %r0 : tensor<?xi32>
}

func.func private @argmax_propagate() {
  %0 = "tosa.const"() <{values = dense<[[1.0, 0x7FC00000, 3.0], [0x7FC00000, 0xFF800000, 0x7FC00000]]> : tensor<2x3xf32>}> : () -> tensor<2x3xf32>
  %open0 = tensor.cast %0 : tensor<2x3xf32> to tensor<?x3xf32>
  %r0 = call @argmax_propagate_op(%open0) : (tensor<?x3xf32>) -> tensor<?xi32>
  %known0 = tensor.cast %r0 : tensor<?xi32> to tensor<2xi32>
  check.expect_eq_const %known0, dense<[1, 0]> : tensor<2xi32>
  return
}

func.func private @max_propagate() {
  %0 = "tosa.const"() <{values = dense<[[1.0, 0x7FC00000, 3.0], [0x7FC00000, 0xFF800000, 0x7FC00000]]> : tensor<2x3xf32>}> : () -> tensor<2x3xf32>
  %r0 = tosa.reduce_max %0 {axis = 1 : i32, nan_mode = PROPAGATE} : (tensor<2x3xf32>) -> tensor<2x1xf32>
  check.expect_almost_eq_const %r0, dense<[[0x7FC00000], [0x7FC00000]]> : tensor<2x1xf32>
  return
}

func.func private @argmax_ignore_op(%0: tensor<?x3xf32>) -> tensor<?xi32> {
  %r0 = tosa.argmax %0 {axis = 1 : i32, nan_mode = IGNORE} : (tensor<?x3xf32>) -> tensor<?xi32>
  return %r0 : tensor<?xi32>
}

func.func private @argmax_ignore() {
  %0 = "tosa.const"() <{values = dense<[[1.0, 0x7FC00000, 3.0], [0x7FC00000, 0xFF800000, 0x7FC00000]]> : tensor<2x3xf32>}> : () -> tensor<2x3xf32>
  %open0 = tensor.cast %0 : tensor<2x3xf32> to tensor<?x3xf32>
  %r0 = call @argmax_ignore_op(%open0) : (tensor<?x3xf32>) -> tensor<?xi32>
  %known0 = tensor.cast %r0 : tensor<?xi32> to tensor<2xi32>
  check.expect_eq_const %known0, dense<[2, 1]> : tensor<2xi32>
  return
}

func.func private @max_ignore() {
  %0 = "tosa.const"() <{values = dense<[[1.0, 0x7FC00000, 3.0], [0x7FC00000, 0xFF800000, 0x7FC00000]]> : tensor<2x3xf32>}> : () -> tensor<2x3xf32>
  %r0 = tosa.reduce_max %0 {axis = 1 : i32, nan_mode = IGNORE} : (tensor<2x3xf32>) -> tensor<2x1xf32>
  check.expect_almost_eq_const %r0, dense<[[3.0], [0xFF800000]]> : tensor<2x1xf32>
  return
}

func.func private @clamp_nan() {
  %0 = "tosa.const"() <{values = dense<[0x7FC00000, 9.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %r0 = tosa.clamp %0 {max_val = 6.0 : f32, min_val = 1.0 : f32, nan_mode = IGNORE} : (tensor<2xf32>) -> tensor<2xf32>
  check.expect_almost_eq_const %r0, dense<[1.0, 6.0]> : tensor<2xf32>
  return
}

func.func private @min_unsigned() {
  %0 = "tosa.const"() <{values = dense<[200, 100, 130]> : tensor<3xui8>}> : () -> tensor<3x!u8>
  %r0 = tosa.reduce_min %0 {axis = 0 : i32} : (tensor<3x!u8>) -> tensor<1x!u8>
  %stored = quant.scast %r0 : tensor<1x!u8> to tensor<1xi8>
  check.expect_eq_const %stored, dense<[100]> : tensor<1xi8>
  return
}

func.func @main() {
  call @single_round() : () -> ()
  call @double_round() : () -> ()
  call @inexact_round() : () -> ()
  call @per_channel() : () -> ()
  call @run_time_scale() : () -> ()
  call @from_unsigned() : () -> ()
  call @to_unsigned() : () -> ()
  call @unsigned_16() : () -> ()
  call @from_48_bits() : () -> ()
  call @mul_with_shift() : () -> ()
  call @mul_unsigned() : () -> ()
  call @greater_unsigned() : () -> ()
  call @clamp_unsigned() : () -> ()
  call @negate() : () -> ()
  call @rounding_shift() : () -> ()
  call @division() : () -> ()
  call @table_8() : () -> ()
  call @table_16() : () -> ()
  call @float_to_i32() : () -> ()
  call @half_to_u8() : () -> ()
  call @from_bool() : () -> ()
  call @dynamic_broadcast() : () -> ()
  call @argmax_propagate() : () -> ()
  call @max_propagate() : () -> ()
  call @argmax_ignore() : () -> ()
  call @max_ignore() : () -> ()
  call @clamp_nan() : () -> ()
  call @min_unsigned() : () -> ()
  return
}
