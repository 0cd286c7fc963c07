// RUN: terrace opt %s --convert-gpu-to-nvvm=has-redux | FileCheck %s
// RUN: terrace opt %s --convert-gpu-to-nvvm=has-redux --nvvm-attach-target=chip=sm_90 --gpu-module-to-binary=format=isa | FileCheck %s --check-prefix=PTX

// PTX: .version 7.8\0A.target sm_90
// PTX-SAME: .extern .shared .align 128 .b8 __dynamic_shmem__0[]
// PTX-SAME: .entry odd$2ename(
gpu.module @kernels {
  // CHECK: llvm.mlir.global private @__wg_queries_0{{.*}}addr_space = 3
  // CHECK: llvm.func @queries({{.*}}nvvm.kernel, nvvm.maxntid = array<i32: 64, 1, 1>
  // CHECK: nvvm.read.ptx.sreg.tid.x range <i32, 0, 64>
  // CHECK: nvvm.read.ptx.sreg.nctaid.y range <i32, 1, 9>
  // CHECK: nvvm.read.ptx.sreg.cluster.ctaid.z
  // CHECK: nvvm.barrier0
  // CHECK: llvm.call @vprintf
  gpu.func @queries() workgroup(%shared: memref<8xindex, 3>) private(%own: memref<8xindex, 5>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %thread = gpu.thread_id x
    %blocks = gpu.grid_dim y upper_bound 8
    %place = gpu.cluster_block_id z
    memref.store %blocks, %shared[%thread] : memref<8xindex, 3>
    memref.store %blocks, %own[%thread] : memref<8xindex, 5>
    gpu.barrier
    %kept = memref.load %own[%place] : memref<8xindex, 5>
    gpu.printf "%ld\n", %kept : index
    gpu.return
  }

  // CHECK-LABEL: llvm.func @odd.name
  // CHECK: nvvm.redux.sync umax
  // CHECK-COUNT-2: nvvm.shfl.sync down
  // CHECK: llvm.call @__nv_expf
  // CHECK: llvm.call @__nv_fmod(
  // CHECK: llvm.call @__assertfail
  gpu.func @odd.name(%x: i32, %y: f64, %half: f16) kernel {
    %most = gpu.subgroup_reduce maxui %x uniform : (i32) -> i32
    %moved, %valid = gpu.shuffle down %y, %most, %x : f64
    %power = math.exp %half : f16
    %rest = arith.remf %moved, %y : f64
    %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %c0 = arith.constant 0 : index
    %view = memref.view %bytes[%c0][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<f64, #gpu.address_space<workgroup>>
    memref.store %rest, %view[] : memref<f64, #gpu.address_space<workgroup>>
    cf.assert %valid, "no such lane"
    gpu.printf "%f", %power : f16
    gpu.return
  }
}
