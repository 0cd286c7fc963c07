// RUN: terrace run %s
// RUN: terrace run %s -O0

func.func @main() {
  %a = stablehlo.constant dense<[[3.0, 1.0], [4.0, 3.0]]> : tensor<2x2xf32>
  %lu:3 = stablehlo.custom_call @lapack_sgetrf_ffi(%a) : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2xi32>, tensor<i32>)
  check.expect_almost_eq_const %lu#0, dense<[[4.0, 3.0], [0.75, -1.25]]> : tensor<2x2xf32>
  check.expect_eq_const %lu#1, dense<[2, 2]> : tensor<2xi32>

  %qr:2 = stablehlo.custom_call @lapack_sgeqrf_ffi(%a) : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2xf32>)
  check.expect_almost_eq_const %qr#0, dense<[[-5.0, -3.0], [0.5, 1.0]]> : tensor<2x2xf32>
  %q = stablehlo.custom_call @lapack_sorgqr_ffi(%qr#0, %qr#1) : (tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  check.expect_almost_eq_const %q, dense<[[-0.6, -0.8], [-0.8, 0.6]]> : tensor<2x2xf32>

  %s = stablehlo.constant dense<[[4.0, 2.0], [2.0, 10.0]]> : tensor<2x2xf32>
  %l:2 = stablehlo.custom_call @lapack_spotrf_ffi(%s) {mhlo.backend_config = {uplo = 76 : ui8}} : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<i32>)
  %x = stablehlo.custom_call @lapack_strsm_ffi(%l#0, %s) {mhlo.backend_config = {diag = 78 : ui8, side = 76 : ui8, trans_x = 78 : ui8, uplo = 76 : ui8}}
    : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  check.expect_almost_eq_const %x, dense<[[2.0, 1.0], [0.0, 3.0]]> : tensor<2x2xf32>
  return
}
