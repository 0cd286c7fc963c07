// RUN: not terrace opt %s --split-input-file 2>&1 | FileCheck %s

// CHECK: 'gpu.launch_func' must be in a module that is marked as holding kernels
func.func @unmarked(%n: index) {
  gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
  return
}

// -----

// CHECK: passes (index), but @m::@k takes (f32)
module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%x: f32) kernel { gpu.return }
  }
  func.func @wrong_argument(%n: index) {
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%n : index)
    return
  }
}

// -----

// CHECK: is a kernel, and so cannot return anything
gpu.module @m {
  gpu.func @k(%x: f32) -> f32 kernel { gpu.return %x : f32 }
}

// -----

// CHECK: needs its workgroup buffers to be memrefs in that address space
gpu.module @m {
  gpu.func @k() workgroup(%w: memref<4xf32, #gpu.address_space<private>>) { gpu.return }
}

// -----

// CHECK: needs at least 3 arguments in its body, not 0
gpu.module @m {
  "gpu.func"() <{function_type = () -> ()}> ({ gpu.return }) {sym_name = "k", workgroup_attributions = 3} : () -> ()
}

// -----

// CHECK: cannot reduce f32 by 'xor'
func.func @bits_of_floats(%x: f32) {
  %0 = gpu.all_reduce xor %x {} : (f32) -> f32
  return
}

// -----

// CHECK: needs powers of two for its size and its stride
func.func @odd_cluster(%x: f32) {
  %0 = gpu.subgroup_reduce add %x cluster(size = 3) : (f32) -> f32
  return
}

// -----

// CHECK: cannot multiply 16x8 with 16x16 into 16x16
func.func @depths(%a: !gpu.mma_matrix<16x8xf16, "AOp">, %b: !gpu.mma_matrix<16x16xf16, "BOp">, %c: !gpu.mma_matrix<16x16xf32, "COp">) {
  %0 = gpu.subgroup_mma_compute %a, %b, %c : !gpu.mma_matrix<16x8xf16, "AOp">, !gpu.mma_matrix<16x16xf16, "BOp"> -> !gpu.mma_matrix<16x16xf32, "COp">
  return
}

// -----

// CHECK: cannot share out a vector<64xf32> among 32 lanes as vector<4xf32>
func.func @lanes(%lane: index, %v: vector<4xf32>) {
  gpu.warp_execute_on_lane_0(%lane)[32] args(%v : vector<4xf32>) {
  ^bb0(%w: vector<64xf32>):
  }
  return
}
