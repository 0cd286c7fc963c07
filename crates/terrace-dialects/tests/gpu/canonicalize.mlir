// RUN: terrace opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @idle_waits
// CHECK-NEXT: return
func.func @idle_waits() {
  %0 = gpu.wait async
  %1 = gpu.wait async [%0]
  gpu.wait [%1]
  return
}

// CHECK-LABEL: @size_of_allocation
// CHECK-NEXT: return %arg0
func.func @size_of_allocation(%n: index, %host: memref<4x?xf32>) -> index {
  %one = arith.constant 1 : index
  %buffer = gpu.alloc (%n) : memref<4x?xf32>
  gpu.memcpy %buffer, %host : memref<4x?xf32>, memref<4x?xf32>
  %size = memref.dim %buffer, %one : memref<4x?xf32>
  return %size : index
}

// CHECK-LABEL: @inside_a_launch
// CHECK: gpu.all_reduce add %arg1 uniform
// CHECK: gpu.barrier
// CHECK-NEXT: memref.store %{{.*}}, %arg2[%c0]
func.func @inside_a_launch(%n: index, %x: f32, %out: memref<?xf32>) {
  %one = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %one, %sz = %one) {
    %sum = gpu.all_reduce add %x {} : (f32) -> f32
    gpu.barrier
    gpu.barrier
    memref.store %sum, %out[%bx] : memref<?xf32>
    gpu.terminator
  }
  return
}
