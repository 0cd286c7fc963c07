// RUN: not terrace run %s --device gpu-sim -e large_block 2>&1 | FileCheck %s --check-prefix=BLOCK
// RUN: not terrace run %s --device gpu-sim -e failed_check 2>&1 | FileCheck %s --check-prefix=ASSERT
// RUN: not terrace run %s --device gpu-sim -e large_tile 2>&1 | FileCheck %s --check-prefix=STATIC
// RUN: not terrace compile %s --emit ptx --cpu sm_86 -e large_tile -o %t 2>&1 | FileCheck %s --check-prefix=STATIC
// RUN: not terrace run %s --device gpu-sim -e much_memory 2>&1 | FileCheck %s --check-prefix=DYNAMIC
// RUN: not terrace compile %s --emit ptx --cpu sm_85 -e large_block -o %t 2>&1 | FileCheck %s --check-prefix=CHIP
// RUN: not terrace opt %s '--gpu-lower-to-nvvm-pipeline=cubin-chip=sm_90 cubin-features=+ptx71' 2>&1 | FileCheck %s --check-prefix=OLD
// RUN: not terrace opt %s --gpu-to-cubin 2>&1 | FileCheck %s --check-prefix=REMOVED
// RUN: not terrace opt %s '--pass-pipeline=gpu.module(gpu-to-cubin)' 2>&1 | FileCheck %s --check-prefix=REMOVED

// BLOCK: cannot launch @large_block_kernel on [1, 1, 1] blocks of [64, 64, 1] threads: a block has at most 1024 threads
// STATIC: needs 65536 bytes of shared memory, but a kernel can declare only 49152
// DYNAMIC: it needs 1000000 bytes of shared memory
// CHIP: there is no chip 'sm_85'
// OLD: PTX 7.1 is too old for sm_90
// OLD: +ptx78
// REMOVED: 'gpu-to-cubin' is no longer part of MLIR: use nvvm-attach-target and then gpu-module-to-binary

func.func @large_block() {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c64, %sz = %c1) {
    gpu.barrier
    gpu.terminator
  }
  return
}

func.func @failed_check() {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c64, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    gpu.barrier
    %is_below = arith.cmpi ule, %tx, %bx : index
    // ASSERT: failures.mlir:[[@LINE+1]]:5: error: above the diagonal
    cf.assert %is_below, "above the diagonal"
    gpu.barrier
    gpu.terminator
  }
  return
}

func.func @large_tile() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1)
      workgroup(%tile: memref<128x128xf32, #gpu.address_space<workgroup>>) {
    %first = memref.load %tile[%tx, %tx] : memref<128x128xf32, #gpu.address_space<workgroup>>
    gpu.printf "%f", %first : f32
    gpu.terminator
  }
  return
}

func.func @much_memory() {
  %c1 = arith.constant 1 : index
  %bytes = arith.constant 1000000 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1)
      dynamic_shared_memory_size %bytes {
    gpu.barrier
    gpu.terminator
  }
  return
}
