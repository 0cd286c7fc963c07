// RUN: terrace run %s --device gpu-sim | FileCheck %s
// RUN: terrace run %s --device gpu-sim --backend cranelift | FileCheck %s
// RUN: terrace compile %s --emit ptx --cpu sm_86 -o - | FileCheck %s --check-prefix=PTX

// PTX: .target sm_86
// PTX-DAG: wmma.mma.sync.aligned.row.row.m16n16k8.f32.tf32.tf32.f32
// PTX-DAG: wmma.mma.sync.aligned.row.col.m32n8k16.f16.f16
// PTX-DAG: wmma.mma.sync.aligned.row.row.m16n16k16.f32.bf16.bf16.f32
// PTX-DAG: wmma.mma.sync.aligned.row.col.m8n32k16.s32.s8.s8.s32

// Each kernel multiplies the matrix of these elements with itself, or with its transpose.
func.func private @element(%row: index, %column: index) -> i8 {
  %index = affine.apply affine_map<(r, c) -> ((3 * r + c) mod 7 - 2)>(%row, %column)
  %element = arith.index_cast %index : index to i8
  return %element : i8
}

func.func @tf32(%out: memref<32x32xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %depth = arith.constant 8 : index
  %c32 = arith.constant 32 : index
  %start = arith.constant 1.0 : f32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1)
      workgroup(%x: memref<32x32xf32, #gpu.address_space<workgroup>>) {
    scf.for %row = %c0 to %c32 step %c1 {
      %element = func.call @element(%row, %tx) : (index, index) -> i8
      %converted = arith.sitofp %element : i8 to f32
      memref.store %converted, %x[%row, %tx] : memref<32x32xf32, #gpu.address_space<workgroup>>
    }
    %ones = gpu.subgroup_mma_constant_matrix %start : !gpu.mma_matrix<16x16xf32, "COp">
    %sum = scf.for %k = %c0 to %c32 step %depth iter_args(%c = %ones) -> !gpu.mma_matrix<16x16xf32, "COp"> {
      %a = gpu.subgroup_mma_load_matrix %x[%c0, %k] {leadDimension = 32 : index} : memref<32x32xf32, #gpu.address_space<workgroup>> -> !gpu.mma_matrix<16x8xf32, "AOp">
      %b = gpu.subgroup_mma_load_matrix %x[%k, %c0] {leadDimension = 32 : index} : memref<32x32xf32, #gpu.address_space<workgroup>> -> !gpu.mma_matrix<8x16xf32, "BOp">
      %d = gpu.subgroup_mma_compute %a, %b, %c : !gpu.mma_matrix<16x8xf32, "AOp">, !gpu.mma_matrix<8x16xf32, "BOp"> -> !gpu.mma_matrix<16x16xf32, "COp">
      scf.yield %d : !gpu.mma_matrix<16x16xf32, "COp">
    }
    %own = gpu.subgroup_mma_extract_thread_local %ones[%c1] : !gpu.mma_matrix<16x16xf32, "COp"> -> f32
    %same = gpu.subgroup_mma_insert_thread_local %own, %ones[%c0] : f32, !gpu.mma_matrix<16x16xf32, "COp"> -> !gpu.mma_matrix<16x16xf32, "COp">
    %product = gpu.subgroup_mma_elementwise subf %sum, %same : (!gpu.mma_matrix<16x16xf32, "COp">, !gpu.mma_matrix<16x16xf32, "COp">) -> !gpu.mma_matrix<16x16xf32, "COp">
    gpu.subgroup_mma_store_matrix %product, %out[%c0, %c0] {leadDimension = 32 : index} : !gpu.mma_matrix<16x16xf32, "COp">, memref<32x32xf32>
    gpu.terminator
  }
  return
}

func.func @f16_transposed(%out: memref<32x32xf16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %depth = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %start = arith.constant 1.0 : f16
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1)
      workgroup(%x: memref<32x32xf16, #gpu.address_space<workgroup>>) {
    scf.for %row = %c0 to %c32 step %c1 {
      %element = func.call @element(%row, %tx) : (index, index) -> i8
      %converted = arith.sitofp %element : i8 to f16
      memref.store %converted, %x[%row, %tx] : memref<32x32xf16, #gpu.address_space<workgroup>>
    }
    %ones = gpu.subgroup_mma_constant_matrix %start : !gpu.mma_matrix<32x8xf16, "COp">
    %sum = scf.for %k = %c0 to %c32 step %depth iter_args(%c = %ones) -> !gpu.mma_matrix<32x8xf16, "COp"> {
      %a = gpu.subgroup_mma_load_matrix %x[%c0, %k] {leadDimension = 32 : index} : memref<32x32xf16, #gpu.address_space<workgroup>> -> !gpu.mma_matrix<32x16xf16, "AOp">
      %b = gpu.subgroup_mma_load_matrix %x[%c0, %k] {leadDimension = 32 : index, transpose} : memref<32x32xf16, #gpu.address_space<workgroup>> -> !gpu.mma_matrix<16x8xf16, "BOp">
      %d = gpu.subgroup_mma_compute %a, %b, %c {b_transpose} : !gpu.mma_matrix<32x16xf16, "AOp">, !gpu.mma_matrix<16x8xf16, "BOp"> -> !gpu.mma_matrix<32x8xf16, "COp">
      scf.yield %d : !gpu.mma_matrix<32x8xf16, "COp">
    }
    %own = gpu.subgroup_mma_extract_thread_local %ones[%c1] : !gpu.mma_matrix<32x8xf16, "COp"> -> f16
    %same = gpu.subgroup_mma_insert_thread_local %own, %ones[%c0] : f16, !gpu.mma_matrix<32x8xf16, "COp"> -> !gpu.mma_matrix<32x8xf16, "COp">
    %product = gpu.subgroup_mma_elementwise subf %sum, %same : (!gpu.mma_matrix<32x8xf16, "COp">, !gpu.mma_matrix<32x8xf16, "COp">) -> !gpu.mma_matrix<32x8xf16, "COp">
    gpu.subgroup_mma_store_matrix %product, %out[%c0, %c0] {leadDimension = 32 : index} : !gpu.mma_matrix<32x8xf16, "COp">, memref<32x32xf16>
    gpu.terminator
  }
  return
}

func.func @bf16(%out: memref<32x32xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %depth = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %start = arith.constant 1.0 : f32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1)
      workgroup(%x: memref<32x32xbf16, #gpu.address_space<workgroup>>) {
    scf.for %row = %c0 to %c32 step %c1 {
      %element = func.call @element(%row, %tx) : (index, index) -> i8
      %converted = arith.sitofp %element : i8 to bf16
      memref.store %converted, %x[%row, %tx] : memref<32x32xbf16, #gpu.address_space<workgroup>>
    }
    %ones = gpu.subgroup_mma_constant_matrix %start : !gpu.mma_matrix<16x16xf32, "COp">
    %sum = scf.for %k = %c0 to %c32 step %depth iter_args(%c = %ones) -> !gpu.mma_matrix<16x16xf32, "COp"> {
      %a = gpu.subgroup_mma_load_matrix %x[%c0, %k] {leadDimension = 32 : index} : memref<32x32xbf16, #gpu.address_space<workgroup>> -> !gpu.mma_matrix<16x16xbf16, "AOp">
      %b = gpu.subgroup_mma_load_matrix %x[%k, %c0] {leadDimension = 32 : index} : memref<32x32xbf16, #gpu.address_space<workgroup>> -> !gpu.mma_matrix<16x16xbf16, "BOp">
      %d = gpu.subgroup_mma_compute %a, %b, %c : !gpu.mma_matrix<16x16xbf16, "AOp">, !gpu.mma_matrix<16x16xbf16, "BOp"> -> !gpu.mma_matrix<16x16xf32, "COp">
      scf.yield %d : !gpu.mma_matrix<16x16xf32, "COp">
    }
    %own = gpu.subgroup_mma_extract_thread_local %ones[%c1] : !gpu.mma_matrix<16x16xf32, "COp"> -> f32
    %same = gpu.subgroup_mma_insert_thread_local %own, %ones[%c0] : f32, !gpu.mma_matrix<16x16xf32, "COp"> -> !gpu.mma_matrix<16x16xf32, "COp">
    %product = gpu.subgroup_mma_elementwise subf %sum, %same : (!gpu.mma_matrix<16x16xf32, "COp">, !gpu.mma_matrix<16x16xf32, "COp">) -> !gpu.mma_matrix<16x16xf32, "COp">
    gpu.subgroup_mma_store_matrix %product, %out[%c0, %c0] {leadDimension = 32 : index} : !gpu.mma_matrix<16x16xf32, "COp">, memref<32x32xf32>
    gpu.terminator
  }
  return
}

func.func @bytes(%out: memref<32x32xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %depth = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %start = arith.constant 1 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1)
      workgroup(%x: memref<32x32xi8, #gpu.address_space<workgroup>>) {
    scf.for %row = %c0 to %c32 step %c1 {
      %element = func.call @element(%row, %tx) : (index, index) -> i8
      %converted = arith.bitcast %element : i8 to i8
      memref.store %converted, %x[%row, %tx] : memref<32x32xi8, #gpu.address_space<workgroup>>
    }
    %ones = gpu.subgroup_mma_constant_matrix %start : !gpu.mma_matrix<8x32xi32, "COp">
    %sum = scf.for %k = %c0 to %c32 step %depth iter_args(%c = %ones) -> !gpu.mma_matrix<8x32xi32, "COp"> {
      %a = gpu.subgroup_mma_load_matrix %x[%c0, %k] {leadDimension = 32 : index} : memref<32x32xi8, #gpu.address_space<workgroup>> -> !gpu.mma_matrix<8x16xsi8, "AOp">
      %b = gpu.subgroup_mma_load_matrix %x[%c0, %k] {leadDimension = 32 : index, transpose} : memref<32x32xi8, #gpu.address_space<workgroup>> -> !gpu.mma_matrix<16x32xsi8, "BOp">
      %d = gpu.subgroup_mma_compute %a, %b, %c {b_transpose} : !gpu.mma_matrix<8x16xsi8, "AOp">, !gpu.mma_matrix<16x32xsi8, "BOp"> -> !gpu.mma_matrix<8x32xi32, "COp">
      scf.yield %d : !gpu.mma_matrix<8x32xi32, "COp">
    }
    %own = gpu.subgroup_mma_extract_thread_local %ones[%c1] : !gpu.mma_matrix<8x32xi32, "COp"> -> i32
    %same = gpu.subgroup_mma_insert_thread_local %own, %ones[%c0] : i32, !gpu.mma_matrix<8x32xi32, "COp"> -> !gpu.mma_matrix<8x32xi32, "COp">
    %product = gpu.subgroup_mma_elementwise subi %sum, %same : (!gpu.mma_matrix<8x32xi32, "COp">, !gpu.mma_matrix<8x32xi32, "COp">) -> !gpu.mma_matrix<8x32xi32, "COp">
    gpu.subgroup_mma_store_matrix %product, %out[%c0, %c0] {leadDimension = 32 : index} : !gpu.mma_matrix<8x32xi32, "COp">, memref<32x32xi32>
    gpu.terminator
  }
  return
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index

  // CHECK: ( 55, -31, 30, 21 )
  %tf32 = gpu.alloc host_shared () : memref<32x32xf32>
  call @tf32(%tf32) : (memref<32x32xf32>) -> ()
  %tf32_row = vector.load %tf32[%c7, %c2] : memref<32x32xf32>, vector<4xf32>
  vector.print %tf32_row : vector<4xf32>

  // CHECK: ( 50, 2, -11, 60 )
  %f16_transposed = gpu.alloc host_shared () : memref<32x32xf16>
  call @f16_transposed(%f16_transposed) : (memref<32x32xf16>) -> ()
  %f16_transposed_row = vector.load %f16_transposed[%c7, %c2] : memref<32x32xf16>, vector<4xf16>
  vector.print %f16_transposed_row : vector<4xf16>

  // CHECK: ( 55, -31, 30, 21 )
  %bf16 = gpu.alloc host_shared () : memref<32x32xf32>
  call @bf16(%bf16) : (memref<32x32xf32>) -> ()
  %bf16_row = vector.load %bf16[%c7, %c2] : memref<32x32xf32>, vector<4xf32>
  vector.print %bf16_row : vector<4xf32>

  // CHECK: ( 50, 2, -11, 60 )
  %bytes = gpu.alloc host_shared () : memref<32x32xi32>
  call @bytes(%bytes) : (memref<32x32xi32>) -> ()
  %bytes_row = vector.load %bytes[%c7, %c2] : memref<32x32xi32>, vector<4xi32>
  vector.print %bytes_row : vector<4xi32>
  return
}
