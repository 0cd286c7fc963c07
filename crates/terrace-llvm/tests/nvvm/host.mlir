// RUN: terrace opt %s --gpu-to-llvm | FileCheck %s
// RUN: terrace opt %s --gpu-to-llvm=intersperse-sizes-for-kernels | FileCheck %s --check-prefix=SIZES
// RUN: terrace opt %s --gpu-to-llvm --reconcile-unrealized-casts | terrace translate --mlir-to-llvmir | FileCheck %s --check-prefix=IR

// IR: @kernels_binary = private constant [5 x i8] c"code\00", align 8
// IR: @llvm.global_ctors
// IR: call ptr @mgpuModuleGetFunction
// IR: call void @mgpuLaunchKernel
// IR: call ptr @mgpuModuleLoad(ptr @kernels_binary, i64 4)
module attributes {gpu.container_module} {
  gpu.binary @kernels [#gpu.object<#nvvm.target, "code">]

  // CHECK: %[[FIRST:.*]] = llvm.call @mgpuStreamCreate()
  // CHECK: llvm.call @mgpuMemAlloc(%{{.*}}, %[[FIRST]], %{{.*}})
  // CHECK: llvm.call @mgpuMemset16
  // CHECK: %[[JOINED:.*]] = llvm.call @mgpuStreamCreate()
  // CHECK: llvm.call @mgpuStreamWaitEvent(%[[JOINED]],
  // CHECK: gpu.launch_func <%[[JOINED]] : !llvm.ptr> @kernels::@fill {{.*}} : i64 args({{.*}} : !llvm.ptr, {{.*}} : !llvm.ptr, {{.*}} : i64, {{.*}} : i64, {{.*}} : i64)
  // CHECK: llvm.call @mgpuStreamSynchronize(%[[JOINED]])
  // CHECK: llvm.call @mgpuStreamDestroy(%[[JOINED]])
  // SIZES: args(%{{[0-9]+}} : !llvm.ptr, %{{[0-9]+}} : i64)
  func.func @streams(%n: index, %value: f16) {
    %start = gpu.wait async
    %buffer, %made = gpu.alloc async [%start] () : memref<8xf16>
    %set = gpu.memset async [%made] %buffer, %value : memref<8xf16>, f16
    %joined = gpu.wait async [%set]
    %done = gpu.launch_func async [%joined] @kernels::@fill blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%buffer : memref<8xf16>)
    gpu.wait [%done]
    return
  }
}
