// RUN: terrace opt %s --gpu-to-llvm | terrace translate --mlir-to-llvmir | FileCheck %s

// CHECK: call ptr @mgpuCreateCsr({{.*}}, i32 3, i32 2, i32 1, ptr
// CHECK: call void @mgpuCusparseLtCreate2To4SpMat({{.*}}, i32 2, ptr
// CHECK: call ptr @mgpuCreateDnVec(
// CHECK: call void @mgpuCreateCuSparseLtDnMat(
// CHECK: call i64 @mgpuSpMVBufferSize(i32 1, ptr
// CHECK: call void @mgpuCuSparseLtSpMMBufferSize({{.*}}, i32 0, i32 1, ptr
// CHECK: call i64 @mgpuSpGEMMCompute({{.*}}, i32 4, i64
// CHECK: call void @mgpuDestroyCuSparseLtDnMat(
func.func @sparse(%r: index, %c: index, %z: index, %i: memref<?xindex>, %j: memref<?xi32>, %v: memref<?xf64>, %h: memref<?xf16>, %buf: memref<?xi8>) {
  %t = gpu.wait async
  %a, %t1 = gpu.create_coo async [%t] %r, %c, %z, %j, %j, %v : memref<?xi32>, memref<?xi32>, memref<?xf64>
  %b, %t2 = gpu.create_coo_aos async [%t] %r, %c, %z, %j, %v : memref<?xi32>, memref<?xf64>
  %cs, %t3 = gpu.create_csr async [%t] %r, %c, %z, %i, %j, %v : memref<?xindex>, memref<?xi32>, memref<?xf64>
  %d, %t4 = gpu.create_csc async [%t] %r, %c, %z, %i, %j, %v : memref<?xindex>, memref<?xi32>, memref<?xf64>
  %e, %t5 = gpu.create_bsr async [%t] %r, %c, %z, %r, %c, %i, %j, %v : memref<?xindex>, memref<?xi32>, memref<?xf64>
  %f, %t6 = gpu.create_2to4_spmat async [%t] {PRUNE_ONLY} %r, %c, %h : memref<?xf16>
  %x, %t7 = gpu.create_dn_tensor async [%t] %v, %r : index into memref<?xf64>
  %m, %t8 = gpu.create_dn_tensor async [%t] %v, %r, %c : index, index into memref<?xf64>
  %l, %t9 = gpu.create_dn_tensor async [%t] %h, %r, %c : index, index into memref<?xf16>
  %s, %t10 = gpu.spmv_buffer_size async [%t] %a{TRANSPOSE}, %x, %x into f64
  %t11 = gpu.spmv async [%t] %a, %x, %x, %buf : memref<?xi8> into f32
  %s1, %t12 = gpu.spmm_buffer_size async [%t] %a, %m{CONJUGATE_TRANSPOSE}, %m : index into f16
  %t13 = gpu.spmm async [%t] %a, %m, %m, %buf : memref<?xi8> into bf16
  %s4:3, %t14 = gpu.spmm_buffer_size async [%t] %f, %l, %l : index, index, index into f16
  %t15 = gpu.spmm async [%t] %f, %l, %l, %buf, %buf, %buf : memref<?xi8>, memref<?xi8>, memref<?xi8> into f16
  %s2, %t16 = gpu.sddmm_buffer_size async [%t] %m, %m, %a into i8
  %t17 = gpu.sddmm async [%t] %m, %m, %a, %buf : memref<?xi8> into i32
  %g, %t18 = gpu.spgemm_create_descr async [%t]
  %s3, %t19 = gpu.spgemm_work_estimation_or_compute async [%t] {COMPUTE} %a, %b, %cs, %g, %z, %buf : complex<f32> into memref<?xi8>
  %s5, %t29 = gpu.spgemm_work_estimation_or_compute async [%t] {WORK_ESTIMATION} %a, %b, %cs, %g, %z, %buf : complex<f64> into memref<?xi8>
  %t20 = gpu.spgemm_copy async [%t] %a, %b, %cs, %g : i16
  %t21 = gpu.spgemm_destroy_descr async [%t] %g
  %rr, %cc, %zz, %t22 = gpu.spmat_get_size async [%t] %a
  %t23 = gpu.set_csr_pointers async [%t] %cs, %i, %j, %v : memref<?xindex>, memref<?xi32>, memref<?xf64>
  %t24 = gpu.destroy_sp_mat async [%t] %a
  %t25 = gpu.destroy_dn_tensor async [%t] %x
  %t26 = gpu.destroy_dn_tensor async [%t] %m
  %t27 = gpu.destroy_dn_tensor async [%t] %l
  %t28 = gpu.destroy_sp_mat async [%t] %f
  return
}
