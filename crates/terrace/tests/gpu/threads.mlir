// RUN: terrace run %s --device gpu-sim | FileCheck %s
// RUN: terrace run %s --device gpu-sim --backend cranelift -O0 | FileCheck %s
// RUN: terrace run %s | FileCheck %s
// RUN: terrace compile %s --emit ptx --target sm_90 -o - | FileCheck %s --check-prefix=PTX

// PTX: .target sm_90
// PTX-NOT: memrefCopy
// PTX-NOT: malloc

func.func private @printMemrefI32(memref<*xi32>)
func.func private @printMemrefF64(memref<*xf64>)

func.func @show(%device: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %device, %c0 : memref<?xi32>
  %host = memref.alloc(%n) : memref<?xi32>
  gpu.memcpy %host, %device : memref<?xi32>, memref<?xi32>
  %any = memref.cast %host : memref<?xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  memref.dealloc %host : memref<?xi32>
  gpu.dealloc %device : memref<?xi32>
  return
}

// Each block turns its numbers round three times, through the memory that it shares.
// CHECK: [6, 5, 4, 3, 10, 9, 8, 7]
func.func @barriers() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %one = arith.constant 1 : i32
  %out = gpu.alloc (%c8) : memref<?xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1)
      workgroup(%shared: memref<4xi32, #gpu.address_space<workgroup>>) private(%own: memref<1xi32, #gpu.address_space<private>>) {
    %id = gpu.global_id x
    %first = arith.index_cast %id : index to i32
    %mirror = arith.subi %c3, %tx : index
    memref.store %one, %own[%c0] : memref<1xi32, #gpu.address_space<private>>
    %last = scf.for %trip = %c0 to %c3 step %c1 iter_args(%value = %first) -> i32 {
      memref.store %value, %shared[%tx] : memref<4xi32, #gpu.address_space<workgroup>>
      gpu.barrier
      %other = memref.load %shared[%mirror] : memref<4xi32, #gpu.address_space<workgroup>>
      gpu.barrier
      %step = memref.load %own[%c0] : memref<1xi32, #gpu.address_space<private>>
      %next = arith.addi %other, %step : i32
      scf.yield %next : i32
    }
    memref.store %last, %out[%id] : memref<?xi32>
    gpu.terminator
  }
  call @show(%out) : (memref<?xi32>) -> ()
  return
}

// A block of 7x10 threads, whose last subgroup has 6 lanes. Thread 69 reports.
// CHECK: [2415, 69, 399, 137, 2, 3, 68, 65, 0, 1]
func.func @reductions() {
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c10 = arith.constant 10 : index
  %out = gpu.alloc (%c10) : memref<?xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c7, %sy = %c10, %sz = %c1) {
    %row = arith.muli %ty, %sx : index
    %linear = arith.addi %row, %tx : index
    %x = arith.index_cast %linear : index to i32
    %sum = gpu.all_reduce add %x uniform {} : (i32) -> i32
    %most = gpu.all_reduce %x uniform {
    ^bb0(%a: i32, %b: i32):
      %larger = arith.maxsi %a, %b : i32
      gpu.yield %larger : i32
    } : (i32) -> i32
    %part = gpu.subgroup_reduce add %x uniform : (i32) -> i32
    %pair = gpu.subgroup_reduce add %x uniform cluster(size = 2) : (i32) -> i32
    %id = gpu.subgroup_id : index
    %count = gpu.num_subgroups : index
    %id32 = arith.index_cast %id : index to i32
    %count32 = arith.index_cast %count : index to i32
    %one = arith.constant 1 : i32
    %six = arith.constant 6 : i32
    %wide = arith.extui %x : i32 to i64
    %before, %has_before = gpu.shuffle up %wide, %one, %six : i64
    %after, %has_after = gpu.shuffle down %x, %one, %six : i32
    %second = gpu.subgroup_broadcast %x, specific_lane %one : i32
    %before32 = arith.trunci %before : i64 to i32
    %has_after32 = arith.extui %has_after : i1 to i32
    %has_before32 = arith.extui %has_before : i1 to i32
    %is_last = arith.cmpi eq, %x, %most : i32
    scf.if %is_last {
      %all = vector.from_elements %sum, %most, %part, %pair, %id32, %count32, %before32, %second, %has_after32, %has_before32 : vector<10xi32>
      vector.store %all, %out[%bx] : memref<?xi32>, vector<10xi32>
    }
    gpu.terminator
  }
  call @show(%out) : (memref<?xi32>) -> ()
  return
}

// CHECK: block 0 has 16 bytes and 1.5
// CHECK: block 1 has 16 bytes and 1.5
// CHECK: [1.5, 1.5, 1.5]
func.func @printing() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %bytes = arith.constant 16 : i32
  %value = arith.constant 1.5 : f64
  %both = gpu.alloc host_shared () : memref<3xf64>
  gpu.memset %both, %value : memref<3xf64>, f64
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1)
      dynamic_shared_memory_size %bytes {
    %shared = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %size = memref.dim %shared, %tx : memref<?xi8, #gpu.address_space<workgroup>>
    %read = memref.load %both[%c2] : memref<3xf64>
    %narrow = arith.truncf %read : f64 to f32
    gpu.printf "block %ld has %ld bytes and %.1f\n", %bx, %size, %narrow : index, index, f32
    gpu.terminator
  }
  %any = memref.cast %both : memref<3xf64> to memref<*xf64>
  call @printMemrefF64(%any) : (memref<*xf64>) -> ()
  return
}

// CHECK: [11, 22, 33]
memref.global "private" constant @weights : memref<3xi32> = dense<[1, 2, 3]>
func.func private @scale(%x: i32) -> i32 {
  %eleven = arith.constant 11 : i32
  %scaled = arith.muli %x, %eleven : i32
  return %scaled : i32
}
func.func @constants_and_calls() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %weights = memref.get_global @weights : memref<3xi32> {terrace.resident}
  %out = gpu.alloc (%c3) : memref<?xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c3) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %weight = memref.load %weights[%bz] : memref<3xi32>
    %scaled = func.call @scale(%weight) : (i32) -> i32
    memref.store %scaled, %out[%bz] : memref<?xi32>
    gpu.terminator
  }
  call @show(%out) : (memref<?xi32>) -> ()
  return
}

// Thread 0 copies a column into a buffer that the kernel allocates for its block, and all read it.
// CHECK: [2, 4]
memref.global "private" constant @square : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
func.func @allocations() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %out = gpu.alloc (%c2) : memref<?xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %shared = memref.alloc() : memref<2xi32, #gpu.address_space<workgroup>>
    %is_first = arith.cmpi eq, %tx, %c0 : index
    scf.if %is_first {
      %square = memref.get_global @square : memref<2x2xi32>
      %column = memref.subview %square[0, 1] [2, 1] [1, 1] : memref<2x2xi32> to memref<2xi32, strided<[2], offset: 1>>
      memref.copy %column, %shared : memref<2xi32, strided<[2], offset: 1>> to memref<2xi32, #gpu.address_space<workgroup>>
    }
    gpu.barrier
    %own = memref.load %shared[%tx] : memref<2xi32, #gpu.address_space<workgroup>>
    memref.store %own, %out[%tx] : memref<?xi32>
    memref.dealloc %shared : memref<2xi32, #gpu.address_space<workgroup>>
    gpu.terminator
  }
  call @show(%out) : (memref<?xi32>) -> ()
  return
}

func.func @main() {
  call @barriers() : () -> ()
  call @reductions() : () -> ()
  call @printing() : () -> ()
  call @constants_and_calls() : () -> ()
  call @allocations() : () -> ()
  return
}
