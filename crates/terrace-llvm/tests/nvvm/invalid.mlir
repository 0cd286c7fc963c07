// RUN: not terrace opt %s --split-input-file --convert-gpu-to-nvvm --nvvm-attach-target=chip=sm_75 --gpu-module-to-binary=format=isa 2>&1 | FileCheck %s

// CHECK: 'llvm.intr.sin' needs the C library, which a GPU does not have
gpu.module @m {
  llvm.func @sine(%x: f64) -> f64 {
    %0 = llvm.intr.sin(%x) : (f64) -> f64
    llvm.return %0 : f64
  }
}

// -----

// CHECK: 'nvvm.cp.async.commit.group' needs sm_80 or later, but the chip is sm_75
gpu.module @m {
  llvm.func @copies() {
    nvvm.cp.async.commit.group
    llvm.return
  }
}

// -----

// CHECK: works on f128, which a GPU does not have
gpu.module @m {
  func.func @wide(%x: f128) -> f128 {
    %0 = arith.mulf %x, %x : f128
    return %0 : f128
  }
}

// -----

// CHECK: is in shared memory, and so cannot have an initial value
gpu.module @m {
  memref.global @table : memref<2xi32, 3> = dense<1>
}

// -----

// CHECK: tensor cores have no !gpu.mma_matrix<16x16xf32, "AOp">; their sizes for it are: 16x8
gpu.module @m {
  gpu.func @sizes(%x: f32) kernel {
    %0 = gpu.subgroup_mma_constant_matrix %x : !gpu.mma_matrix<16x16xf32, "AOp">
    gpu.return
  }
}

// -----

// CHECK: 'nvvm.shfl.sync' gives !llvm.struct<(f32, i1)>, not f32
llvm.func @shuffle(%i: i32, %x: f32) {
  %0 = nvvm.shfl.sync idx %i, %x, %i, %i {return_value_and_is_valid} : f32 -> f32
  llvm.return
}

// -----

// CHECK: 'nvvm.mma.sync' has no form for a product of m8n8k8 of f64
llvm.func @product(%x: f64) {
  %0 = nvvm.mma.sync A[%x] B[%x] C[%x, %x] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 8, n = 8, k = 8>}
    : (f64, f64, f64) -> !llvm.struct<(f64, f64)>
  llvm.return
}
