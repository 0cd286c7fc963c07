// RUN: terrace opt %s | same-as %s
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt | same-as %s
// RUN: terrace translate %s --mlir-to-llvmir | FileCheck %s
// CHECK: define ptx_kernel void @f({{.*}}) "nvvm.maxnreg"="40" "nvvm.maxntid"="32,2,1"
// CHECK: @llvm.nvvm.mma.m8n8k16.row.col.satfinite.s8.u8(
// CHECK: @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x2.trans.b16(
// CHECK: @llvm.nvvm.cp.async.cg.shared.global.16.s(
// CHECK: call range(i32 0, 32) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
module attributes {gpu.container_module} {
  llvm.func @f(%arg0: vector<2xf16>, %arg1: f32, %arg2: i32, %arg3: !llvm.ptr<3>, %arg4: !llvm.ptr<1>, %arg5: i1) attributes {nvvm.kernel, nvvm.maxnreg = 40 : i32, nvvm.maxntid = array<i32: 32, 2, 1>} {
    %0 = nvvm.mma.sync A[%arg0, %arg0]  B[%arg0]  C[%arg1, %arg1, %arg1, %arg1]  {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 16, n = 8, k = 8>} : (vector<2xf16>, vector<2xf16>, f32) -> !llvm.struct<(f32, f32, f32, f32)>
    %1 = nvvm.mma.sync A[%arg2]  B[%arg2]  C[%arg2, %arg2]  {intOverflowBehavior = #nvvm.mma_int_overflow<satfinite>, layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, multiplicandAPtxType = #nvvm.mma_type<s8>, multiplicandBPtxType = #nvvm.mma_type<u8>, shape = #nvvm.shape<m = 8, n = 8, k = 16>} : (i32, i32, i32) -> !llvm.struct<(i32, i32)>
    %2 = nvvm.mma.sync A[%arg2]  B[%arg2]  C[%arg2, %arg2]  {b1Op = #nvvm.mma_b1op<xor_popc>, layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, multiplicandAPtxType = #nvvm.mma_type<b1>, multiplicandBPtxType = #nvvm.mma_type<b1>, shape = #nvvm.shape<m = 8, n = 8, k = 128>} : (i32, i32, i32) -> !llvm.struct<(i32, i32)>
    %3 = nvvm.ldmatrix %arg3 {eltType = #nvvm.ld_st_matrix_elt_type<b16>, layout = #nvvm.mma_layout<col>, num = 2 : i32, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>} : (!llvm.ptr<3>) -> !llvm.struct<(i32, i32)>
    nvvm.cp.async.shared.global %arg3, %arg4, 16, cache =  cg, %arg2 : !llvm.ptr<3>, !llvm.ptr<1>, i32
    nvvm.cp.async.shared.global %arg3, %arg4, 4, cache =  ca : !llvm.ptr<3>, !llvm.ptr<1>
    nvvm.cp.async.commit.group
    nvvm.cp.async.wait.group 0
    nvvm.barrier0
    nvvm.barrier
    nvvm.barrier id = %arg2 number_of_threads = %arg2
    %4 = nvvm.barrier #nvvm.reduction<popc> %arg2 -> i32
    nvvm.barrier.arrive number_of_threads = %arg2
    nvvm.bar.warp.sync %arg2 : i32
    nvvm.memory.barrier <gpu>
    %5 = nvvm.shfl.sync  bfly %arg2, %arg1, %arg2, %arg2 {return_value_and_is_valid} : f32 -> !llvm.struct<(f32, i1)>
    %6 = nvvm.vote.sync  ballot %arg2, %arg5 -> i32
    %7 = nvvm.redux.sync  umax %arg2, %arg2 : i32 -> i32
    %8 = nvvm.redux.sync  fmin %arg1, %arg2 {abs = true, nan = true} : f32 -> f32
    %9 = nvvm.read.ptx.sreg.tid.x range <i32, 0, 32> : i32
    %10 = nvvm.read.ptx.sreg.total.smem.size : i32
    %11 = nvvm.rcp.approx.ftz.f %arg1 : f32
    %12 = nvvm.wmma.load %arg3, %arg2 {eltype = #nvvm.mma_type<tf32>, frag = #nvvm.mma_frag<a>, k = 8 : i32, layout = #nvvm.mma_layout<row>, m = 16 : i32, n = 16 : i32} : (!llvm.ptr<3>) -> !llvm.struct<(i32, i32, i32, i32)>
    %13 = nvvm.wmma.mma %arg2, %arg2, %arg2, %arg2, %arg2, %arg2, %arg2, %arg2, %arg1, %arg1, %arg1, %arg1, %arg1, %arg1, %arg1, %arg1 {eltypeA = #nvvm.mma_type<tf32>, eltypeB = #nvvm.mma_type<f32>, k = 8 : i32, layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, m = 16 : i32, n = 16 : i32} : (i32, i32, i32, i32, i32, i32, i32, i32, f32, f32, f32, f32, f32, f32, f32, f32) -> !llvm.struct<(f32, f32, f32, f32, f32, f32, f32, f32)>
    nvvm.wmma.store %arg4, %arg2, %arg0, %arg0, %arg0, %arg0 {eltype = #nvvm.mma_type<f16>, k = 16 : i32, layout = #nvvm.mma_layout<row>, m = 16 : i32, n = 16 : i32} : !llvm.ptr<1>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>
    %14 = nvvm.read.ptx.sreg.tid.x : i32
    %15 = nvvm.read.ptx.sreg.tid.y : i32
    %16 = nvvm.read.ptx.sreg.tid.z : i32
    %17 = nvvm.read.ptx.sreg.ntid.x : i32
    %18 = nvvm.read.ptx.sreg.ntid.y : i32
    %19 = nvvm.read.ptx.sreg.ntid.z : i32
    %20 = nvvm.read.ptx.sreg.ctaid.x : i32
    %21 = nvvm.read.ptx.sreg.ctaid.y : i32
    %22 = nvvm.read.ptx.sreg.ctaid.z : i32
    %23 = nvvm.read.ptx.sreg.nctaid.x : i32
    %24 = nvvm.read.ptx.sreg.nctaid.y : i32
    %25 = nvvm.read.ptx.sreg.nctaid.z : i32
    %26 = nvvm.read.ptx.sreg.clusterid.x : i32
    %27 = nvvm.read.ptx.sreg.clusterid.y : i32
    %28 = nvvm.read.ptx.sreg.clusterid.z : i32
    %29 = nvvm.read.ptx.sreg.nclusterid.x : i32
    %30 = nvvm.read.ptx.sreg.nclusterid.y : i32
    %31 = nvvm.read.ptx.sreg.nclusterid.z : i32
    %32 = nvvm.read.ptx.sreg.cluster.ctaid.x : i32
    %33 = nvvm.read.ptx.sreg.cluster.ctaid.y : i32
    %34 = nvvm.read.ptx.sreg.cluster.ctaid.z : i32
    %35 = nvvm.read.ptx.sreg.cluster.nctaid.x : i32
    %36 = nvvm.read.ptx.sreg.cluster.nctaid.y : i32
    %37 = nvvm.read.ptx.sreg.cluster.nctaid.z : i32
    %38 = nvvm.read.ptx.sreg.cluster.ctarank : i32
    %39 = nvvm.read.ptx.sreg.cluster.nctarank : i32
    %40 = nvvm.read.ptx.sreg.laneid : i32
    %41 = nvvm.read.ptx.sreg.warpsize : i32
    %42 = nvvm.read.ptx.sreg.warpid : i32
    %43 = nvvm.read.ptx.sreg.nwarpid : i32
    %44 = nvvm.read.ptx.sreg.smid : i32
    %45 = nvvm.read.ptx.sreg.nsmid : i32
    %46 = nvvm.read.ptx.sreg.lanemask.eq : i32
    %47 = nvvm.read.ptx.sreg.lanemask.le : i32
    %48 = nvvm.read.ptx.sreg.lanemask.lt : i32
    %49 = nvvm.read.ptx.sreg.lanemask.ge : i32
    %50 = nvvm.read.ptx.sreg.lanemask.gt : i32
    %51 = nvvm.read.ptx.sreg.dynamic.smem.size : i32
    %52 = nvvm.read.ptx.sreg.total.smem.size : i32
    %53 = nvvm.read.ptx.sreg.clock : i32
    %54 = nvvm.read.ptx.sreg.clock64 : i64
    %55 = nvvm.read.ptx.sreg.globaltimer : i64
    %56 = nvvm.read.ptx.sreg.globaltimer.lo : i32
    nvvm.exit
    llvm.return
  }
  gpu.module @targets [#nvvm.target, #nvvm.target<O = 3, chip = "sm_90", features = "+ptx80", flags = {ftz}, link = ["a.bc"], verifyTarget = false>] {
  }
}

