// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(affine-loop-tile{tile-size=8}))' | FileCheck %s
// RUN: mlir-opt %s --affine-loop-invariant-code-motion --mlir-print-ir-after-all -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=HOISTED

// CHECK:      affine.for %{{.*}} = 0 to 64 step 8
// CHECK-NEXT:   affine.for %{{.*}} = 0 to 32 step 8

// HOISTED:      IR Dump After {{.*}} (affine-loop-invariant-code-motion)
// HOISTED:      arith.mulf
// HOISTED-NEXT: affine.for
func.func @fill(%out: memref<64x32xf32>, %x: f32) {
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 32 {
      %square = arith.mulf %x, %x : f32
      affine.store %square, %out[%i, %j] : memref<64x32xf32>
    }
  }
  return
}
