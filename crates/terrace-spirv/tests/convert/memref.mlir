// RUN: terrace opt %s --map-memref-spirv-storage-class | FileCheck %s --check-prefix=CLASS
// RUN: terrace opt %s --map-memref-spirv-storage-class --convert-memref-to-spirv | FileCheck %s

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  // CLASS: @bytes(%arg0: memref<6xi8, #spirv.storage_class<StorageBuffer>>
  // CLASS: memref<4xi8, #spirv.storage_class<Workgroup>>
  // CHECK: spirv.GlobalVariable @__workgroup_mem__bytes_0 : !spirv.ptr<!spirv.struct<(!spirv.array<4 x i32>)>, Workgroup>
  // CHECK: !spirv.ptr<!spirv.struct<(!spirv.array<2 x i32, stride=4> [0])>, StorageBuffer>
  // CHECK: spirv.Load "Workgroup"
  // CHECK: spirv.AtomicAnd <Device>
  // CHECK: spirv.AtomicOr <Device>
  func.func @bytes(%out: memref<6xi8>, %i: index) {
    %shared = memref.alloc() : memref<4xi8, 3>
    %byte = memref.load %shared[%i] : memref<4xi8, 3>
    memref.store %byte, %out[%i] : memref<6xi8>
    return
  }
}

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses], []>, #spirv.resource_limits<>>} {
  // CLASS: @opencl(%arg0: memref<?xf32, #spirv.storage_class<CrossWorkgroup>>
  // CHECK: spirv.PtrAccessChain {{.*}} : !spirv.ptr<f32, CrossWorkgroup>
  // CHECK: spirv.Load "CrossWorkgroup" %{{.*}} ["Aligned", 16] : f32
  func.func @opencl(%in: memref<?xf32>, %i: index) -> f32 {
    %0 = memref.load %in[%i] {alignment = 16} : memref<?xf32>
    return %0 : f32
  }
}
