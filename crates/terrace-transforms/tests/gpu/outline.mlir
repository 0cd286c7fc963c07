// RUN: terrace opt %s --gpu-launch-sink-index-computations --gpu-kernel-outlining --gpu-async-region | FileCheck %s
// RUN: terrace opt %s --gpu-launch-sink-index-computations --gpu-kernel-outlining --terrace-merge-gpu-modules | FileCheck %s --check-prefix=MERGED
// RUN: terrace opt %s '--gpu-kernel-outlining=data-layout-str=#dlti.dl_spec<index=32:i32>' | FileCheck %s --check-prefix=LAYOUT

// CHECK: module attributes {gpu.container_module}
// CHECK: %[[START:.*]] = gpu.wait async
// CHECK: %[[A:.*]] = gpu.launch_func async [%[[START]]] @a_b_kernel::@a_b_kernel {{.*}} args(%arg0 : memref<?xindex>)
// CHECK: %[[B:.*]] = gpu.launch_func async [%[[A]]] @a_b_kernel_0::@a_b_kernel
// CHECK: %[[C:.*]] = gpu.launch_func async [%[[B]]] @chosen::@caller
// CHECK: gpu.wait [%[[C]]]
// CHECK-NEXT: return
// CHECK: gpu.func @a_b_kernel(%arg0: memref<?xindex>) kernel attributes {known_block_size = array<i32: 1, 1, 1>}
// CHECK: memref.dim
// CHECK: gpu.module @chosen
// CHECK: func.func private @outer
// CHECK: func.func private @inner

// MERGED-COUNT-2: gpu.launch_func @a_b_kernel::@a_b_kernel
// MERGED: gpu.launch_func @a_b_kernel::@caller
// MERGED: gpu.func @a_b_kernel(
// MERGED-NOT: gpu.module
// MERGED-NOT: gpu.func @a_b_kernel

// LAYOUT: gpu.module @a_b_kernel attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>}
func.func @a.b(%out: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %out, %c0 : memref<?xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %n, %out[%bx] : memref<?xindex>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %n, %out[%bx] : memref<?xindex>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1)
      module(@chosen) function(@caller) {
    func.call @outer() : () -> ()
    gpu.terminator
  }
  return
}

func.func private @outer() {
  call @inner() : () -> ()
  return
}

func.func private @inner()
