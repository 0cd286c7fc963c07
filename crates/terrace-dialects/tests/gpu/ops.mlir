// RUN: terrace opt %s --allow-unregistered-dialect | same-as %s
// RUN: terrace opt %s --allow-unregistered-dialect --mlir-print-op-generic | terrace opt --allow-unregistered-dialect | same-as %s
#map = affine_map<(d0)[s0] -> (d0 + s0)>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel(%arg0: f32 {x.y}, %arg1: memref<?xf32, 1>) workgroup(%arg2 : memref<32xf32, #gpu.address_space<workgroup>> {llvm.align = 16 : i64}, %arg3 : memref<4xi8, 3>) private(%arg4 : memref<1xf32, #gpu.address_space<private>>) kernel attributes {known_block_size = array<i32: 32, 1, 1>, known_cluster_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 2, 1, 1>, other} {
      %thread_id_x = gpu.thread_id  x
      %block_id_y = gpu.block_id  y upper_bound 4
      %block_dim_z = gpu.block_dim  z {a}
      %grid_dim_x = gpu.grid_dim  x
      %global_id_x = gpu.global_id  x
      %cluster_id_x = gpu.cluster_id  x
      %cluster_dim_x = gpu.cluster_dim  x
      %cluster_block_id_x = gpu.cluster_block_id  x
      %cluster_dim_blocks_x = gpu.cluster_dim_blocks  x
      %0 = gpu.lane_id upper_bound 32
      %1 = gpu.subgroup_id : index
      %2 = gpu.num_subgroups upper_bound 3 : index
      %3 = gpu.subgroup_size : index
      %c1_i32 = arith.constant 1 : i32
      %4 = gpu.all_reduce  add %arg0 uniform {
      } : (f32) -> f32
      %5 = gpu.all_reduce  %c1_i32 {
      ^bb0(%arg5: i32, %arg6: i32):
        %11 = arith.xori %arg5, %arg6 : i32
        gpu.yield %11 : i32
      } : (i32) -> i32
      %6 = gpu.subgroup_reduce  maximumf %arg0 : (f32) -> f32
      %7 = gpu.subgroup_reduce  add %c1_i32 uniform cluster(size = 4, stride = 2) : (i32) -> i32
      %shuffleResult, %valid = gpu.shuffle  xor %arg0, %c1_i32, %c1_i32 : f32
      %rotateResult, %valid_0 = gpu.rotate %arg0, 1, 16 : f32
      %8 = gpu.subgroup_broadcast %arg0,  first_active_lane : f32
      %9 = gpu.subgroup_broadcast %arg0,  specific_lane %c1_i32 : f32
      %10 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      gpu.barrier
      gpu.printf "plain\0A"
      gpu.printf "%f %d\0A", %arg0, %c1_i32 : f32, i32
      gpu.return
    }
    gpu.func @helper(%arg0: f32) -> f32 {
      gpu.return %arg0 : f32
    }
    gpu.func @matrices(%arg0: memref<32x32xf16>, %arg1: memref<32x32xf32>, %arg2: index, %arg3: f32) kernel {
      %0 = gpu.subgroup_mma_load_matrix %arg0[%arg2, %arg2] {leadDimension = 32 : index} : memref<32x32xf16> -> !gpu.mma_matrix<16x16xf16, "AOp">
      %1 = gpu.subgroup_mma_load_matrix %arg0[%arg2, %arg2] {leadDimension = 32 : index, transpose} : memref<32x32xf16> -> !gpu.mma_matrix<16x16xf16, "BOp">
      %2 = gpu.subgroup_mma_constant_matrix %arg3 : !gpu.mma_matrix<16x16xf32, "COp">
      %3 = gpu.subgroup_mma_compute %0, %1, %2 {b_transpose} : !gpu.mma_matrix<16x16xf16, "AOp">, !gpu.mma_matrix<16x16xf16, "BOp"> -> !gpu.mma_matrix<16x16xf32, "COp">
      %4 = gpu.subgroup_mma_elementwise  addf %3, %2 : (!gpu.mma_matrix<16x16xf32, "COp">, !gpu.mma_matrix<16x16xf32, "COp">) -> !gpu.mma_matrix<16x16xf32, "COp">
      %5 = gpu.subgroup_mma_extract_thread_local %4[%arg2] : !gpu.mma_matrix<16x16xf32, "COp"> -> f32
      %6 = gpu.subgroup_mma_insert_thread_local %5, %4[%arg2] : f32, !gpu.mma_matrix<16x16xf32, "COp"> -> !gpu.mma_matrix<16x16xf32, "COp">
      gpu.subgroup_mma_store_matrix %6, %arg1[%arg2, %arg2] {leadDimension = 32 : index} : !gpu.mma_matrix<16x16xf32, "COp">, memref<32x32xf32>
      gpu.return
    }
  }
  gpu.module @handled<#gpu.select_object<0 : i64>> [#some.target] attributes {a.b} {
  }
  gpu.binary @objects  [#gpu.object<#some.target, "fat">, #gpu.object<#some.target, properties = {O = 2 : i32}, kernels = <[#gpu.kernel_metadata<"j", (i32) -> (), arg_attrs = [{a.b}], metadata = {regs = 3 : i64}>, #gpu.kernel_metadata<"k", () -> ()>]>, assembly = "\00\FF">]
  gpu.binary @chosen <#gpu.select_object<1 : i64>> {a} [#gpu.object<#some.target, bin = "">, #gpu.object<#some.target, kernels = <>, offload = "">]
  func.func @launches(%arg0: index, %arg1: f32, %arg2: memref<?xf32, 1>, %arg3: i32, %arg4: i64, %arg5: !llvm.ptr) {
    gpu.launch blocks(%arg6, %arg7, %arg8) in (%arg12 = %arg0, %arg13 = %arg0, %arg14 = %arg0) threads(%arg9, %arg10, %arg11) in (%arg15 = %arg0, %arg16 = %arg0, %arg17 = %arg0) {
      gpu.terminator
    }
    %0 = gpu.wait async
    %1 = gpu.launch async [%0] clusters(%arg18, %arg19, %arg20) in (%arg21 = %arg0, %arg22 = %arg0, %arg23 = %arg0) blocks(%arg6, %arg7, %arg8) in (%arg12 = %arg0, %arg13 = %arg0, %arg14 = %arg0) threads(%arg9, %arg10, %arg11) in (%arg15 = %arg0, %arg16 = %arg0, %arg17 = %arg0) dynamic_shared_memory_size %arg3 module(@m) function(@f) workgroup(%arg24 : memref<4xf32, 3>) private(%arg25 : memref<4xf32, 5>) {
      gpu.printf "", %arg18, %arg21, %arg12, %arg15 : index, index, index, index
      gpu.terminator
    } {a}
    gpu.launch_func  @kernels::@kernel blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0)  args(%arg1 : f32, %arg2 : memref<?xf32, 1>)
    %2 = gpu.launch_func async [%0, %1] @objects::@k clusters in (%arg4, %arg4, %arg4) blocks in (%arg4, %arg4, %arg4) threads in (%arg4, %arg4, %arg4) : i64 dynamic_shared_memory_size %arg3 
    gpu.launch_func <%arg5 : !llvm.ptr> @objects::@k blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0)   {a}
    gpu.launch_func [%0] @objects::@k blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0)  
    gpu.wait [%2]
    gpu.wait 
    return
  }
  func.func @memory(%arg0: index, %arg1: memref<?xf32>, %arg2: f32, %arg3: memref<*xf32>, %arg4: i32) {
    gpu.set_default_device %arg4
    gpu.host_register %arg3 : memref<*xf32>
    gpu.host_unregister %arg3 : memref<*xf32>
    %memref = gpu.alloc  (%arg0) : memref<?xf32, 1>
    %memref_0 = gpu.alloc  host_shared ()[%arg0] : memref<4xf32, #map>
    %0 = gpu.wait async
    %memref_1, %asyncToken = gpu.alloc async [%0] () : memref<4xf32>
    gpu.memcpy  %memref, %arg1 : memref<?xf32, 1>, memref<?xf32>
    %1 = gpu.memset async [%asyncToken] %memref_1, %arg2 : memref<4xf32>, f32
    %2 = gpu.dealloc async %memref_1 : memref<4xf32>
    gpu.dealloc  %memref : memref<?xf32, 1>
    return
  }
  func.func @warps(%arg0: index, %arg1: vector<4xf32>) attributes {a = [#gpu.block<x>, #gpu.thread<linear_dim_0>, #gpu.warp<y>, #gpu.warpgroup<z>, #gpu.lane<linear_dim_1>, #gpu.mask<240>, #gpu.memory_space<workgroup>, #gpu.loop_dim_map<processor = block_x, map = (d0) -> (d0), bound = (d0) -> (d0 * 2)>, #gpu.select_object, #gpu.kernel_table<>, #gpu<dim x>]} {
    gpu.warp_execute_on_lane_0(%arg0)[32] {
    }
    %0 = gpu.warp_execute_on_lane_0(%arg0)[32] args(%arg1 : vector<4xf32>) -> (vector<4xf32>) {
    ^bb0(%arg2: vector<128xf32>):
      gpu.yield %arg2 : vector<128xf32>
    } {a}
    return
  }
  func.func @sparse(%arg0: index, %arg1: memref<?xindex>, %arg2: memref<?xf64>) {
    %0 = gpu.wait async
    %spmat, %asyncToken = gpu.create_coo async [%0] %arg0, %arg0, %arg0, %arg1, %arg1, %arg2 : memref<?xindex>, memref<?xindex>, memref<?xf64>
    %spmat_0 = gpu.create_coo_aos  %arg0, %arg0, %arg0, %arg1, %arg2 : memref<?xindex>, memref<?xf64>
    %spmat_1 = gpu.create_csr  %arg0, %arg0, %arg0, %arg1, %arg1, %arg2 : memref<?xindex>, memref<?xindex>, memref<?xf64>
    %spmat_2 = gpu.create_csc  %arg0, %arg0, %arg0, %arg1, %arg1, %arg2 : memref<?xindex>, memref<?xindex>, memref<?xf64>
    %spmat_3 = gpu.create_bsr  %arg0, %arg0, %arg0, %arg0, %arg0, %arg1, %arg1, %arg2 : memref<?xindex>, memref<?xindex>, memref<?xf64>
    %spMat = gpu.create_2to4_spmat { PRUNE_ONLY} %arg0, %arg0, %arg2 : memref<?xf64>
    %spMat_4 = gpu.create_2to4_spmat { PRUNE_AND_CHECK} %arg0, %arg0, %arg2 : memref<?xf64>
    %dnTensor = gpu.create_dn_tensor  %arg2, %arg0, %arg0 : index, index into memref<?xf64>
    %bufferSz = gpu.spmv_buffer_size  %spmat{ TRANSPOSE}, %dnTensor, %dnTensor into f64
    gpu.spmv  %spmat, %dnTensor, %dnTensor, %arg2 : memref<?xf64> into f64
    %bufferSzs:2, %asyncToken_5 = gpu.spmm_buffer_size async %spmat, %dnTensor{ CONJUGATE_TRANSPOSE}, %dnTensor : index, index into f64
    gpu.spmm  %spmat, %dnTensor, %dnTensor, %arg2 : memref<?xf64> into f64
    %bufferSz_6 = gpu.sddmm_buffer_size  %dnTensor, %dnTensor, %spmat into f64
    gpu.sddmm  %dnTensor, %dnTensor, %spmat, %arg2 : memref<?xf64> into f64
    %desc = gpu.spgemm_create_descr 
    %bufferSzNew = gpu.spgemm_work_estimation_or_compute { COMPUTE} %spmat, %spmat_0, %spmat_1, %desc, %arg0, %arg2 : f64 into memref<?xf64>
    gpu.spgemm_copy  %spmat, %spmat_0, %spmat_1, %desc : f64
    gpu.spgemm_destroy_descr  %desc
    %rows, %cols, %nnz = gpu.spmat_get_size  %spmat
    gpu.set_csr_pointers  %spmat_1, %arg1, %arg1, %arg2 : memref<?xindex>, memref<?xindex>, memref<?xf64>
    gpu.destroy_sp_mat  %spmat
    gpu.destroy_dn_tensor  %dnTensor
    return
  }
}

