// RUN: terrace opt %s --terrace-lower-tosa --cse --terrace-fuse --canonicalize --terrace-bufferize --canonicalize --terrace-tile-contractions="vector-bits=512 vnni" | FileCheck %s

// The rescale and the clamp are inside the kernel, and only the flip of the input is left.
// CHECK: linalg.generic
// CHECK: arith.xori
// CHECK-NOT: linalg.{{generic|fill}}
// CHECK: scf.forall
// CHECK: call @llvm.x86.avx512.vpdpbusd.512
// CHECK: arith.shrsi {{.*}} : vector<16xi64>
// CHECK-NOT: linalg.{{generic|fill}}
func.func @layer(%x: tensor<1x64x4xi8>) -> tensor<1x64x16xi8> {
  %w = "tosa.const"() <{values = dense<"0x000102030405060708090A0B0C0D0E0F101112131415161718191A1B1C1D1E1F202122232425262728292A2B2C2D2E2F303132333435363738393A3B3C3D3E3F"> : tensor<1x4x16xi8>}> : () -> tensor<1x4x16xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %no_offset = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %multiplier = "tosa.const"() <{values = dense<1518500250> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<35> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.matmul %x, %w, %shift, %zero : (tensor<1x64x4xi8>, tensor<1x4x16xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x64x16xi32>
  %1 = tosa.rescale %0, %multiplier, %shift, %no_offset, %zero {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<1x64x16xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x64x16xi8>
  %2 = tosa.clamp %1 {max_val = 96 : i8, min_val = 0 : i8} : (tensor<1x64x16xi8>) -> tensor<1x64x16xi8>
  return %2 : tensor<1x64x16xi8>
}
