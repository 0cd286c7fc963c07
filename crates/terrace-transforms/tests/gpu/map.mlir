// RUN: terrace opt %s '--terrace-map-to-gpu=shuffles mma=tf32 workgroup-size=256 workgroup-bytes=49152' | FileCheck %s
// RUN: terrace opt %s --terrace-map-to-gpu | FileCheck %s --check-prefix=LEAST
// RUN: not terrace opt %s --terrace-map-to-gpu=workgroup-size=100 2>&1 | FileCheck %s --check-prefix=SIZE

// LEAST-NOT: {{gpu.shuffle|gpu.subgroup_mma|linalg\.}}
// LEAST: math.fma
// LEAST-NOT: {{gpu.shuffle|gpu.subgroup_mma|linalg\.}}
// SIZE: 'workgroup-size' must be a power of two up to 1024, not 100

#each = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

// CHECK-LABEL: func.func @product_with_epilogue
// CHECK-SAME: terrace.argument_places = ["device", "device"], terrace.result_places = ["device"]
// CHECK: gpu.alloc () : memref<128x128xf32>
// CHECK: gpu.launch {{.*}} workgroup(
// CHECK: gpu.subgroup_mma_compute
// CHECK-NOT: gpu.launch
// CHECK: math.exp
// CHECK-NOT: gpu.launch
// CHECK: return
func.func @product_with_epilogue(%a: memref<128x64xf32>, %b: memref<64x128xf32>) -> memref<128x128xf32> {
  %zero = arith.constant 0.0 : f32
  %c = memref.alloc() : memref<128x128xf32>
  linalg.fill ins(%zero : f32) outs(%c : memref<128x128xf32>)
  linalg.matmul ins(%a, %b : memref<128x64xf32>, memref<64x128xf32>) outs(%c : memref<128x128xf32>)
  linalg.exp ins(%c : memref<128x128xf32>) outs(%c : memref<128x128xf32>)
  return %c : memref<128x128xf32>
}

// CHECK-LABEL: func.func @compared_product
// CHECK-NOT: gpu.subgroup_mma
// CHECK: math.fma
// CHECK: arith.cmpf ogt
func.func @compared_product(%a: memref<128x64xf32>, %b: memref<64x128xf32>, %c: memref<128x128xf32>, %signs: memref<128x128xi1>) {
  %zero = arith.constant 0.0 : f32
  linalg.matmul ins(%a, %b : memref<128x64xf32>, memref<64x128xf32>) outs(%c : memref<128x128xf32>)
  linalg.map ins(%c : memref<128x128xf32>) outs(%signs : memref<128x128xi1>) (%sum: f32, %old: i1) {
    %is_positive = arith.cmpf ogt, %sum, %zero : f32
    linalg.yield %is_positive : i1
  }
  return
}

// The sums never leave the workgroup.
// CHECK-LABEL: func.func @normalized_rows
// CHECK-NOT: gpu.alloc
// CHECK: gpu.launch {{.*}} workgroup(
// CHECK-COUNT-5: gpu.shuffle xor
// CHECK-NOT: gpu.launch
// CHECK: gpu.barrier
// CHECK: arith.divf
// CHECK-NOT: gpu.launch
// CHECK: return
func.func @normalized_rows(%x: memref<64x128xf32>) {
  %zero = arith.constant 0.0 : f32
  %sums = memref.alloc() : memref<64xf32>
  linalg.fill ins(%zero : f32) outs(%sums : memref<64xf32>)
  linalg.reduce { arith.addf } ins(%x : memref<64x128xf32>) outs(%sums : memref<64xf32>) dimensions = [1]
  linalg.generic {indexing_maps = [#row, #each], iterator_types = ["parallel", "parallel"]}
      ins(%sums : memref<64xf32>) outs(%x : memref<64x128xf32>) {
  ^bb0(%sum: f32, %element: f32):
    %share = arith.divf %element, %sum : f32
    linalg.yield %share : f32
  }
  return
}

memref.global "private" constant @weights : memref<4xf32> = dense<[1.0, 2.0, 3.0, 4.0]>

// CHECK-LABEL: func.func @temporaries
// CHECK: %[[ARENA:.*]] = gpu.alloc () : memref<256xi8>
// CHECK: memref.get_global @weights : memref<4xf32> {terrace.resident}
// CHECK: memref.view %[[ARENA]]
// CHECK: gpu.memcpy
// CHECK: gpu.dealloc %[[ARENA]]
func.func @temporaries(%y: memref<4xf32>) {
  %weights = memref.get_global @weights : memref<4xf32>
  %powers = memref.alloc() : memref<4xf32>
  linalg.exp ins(%weights : memref<4xf32>) outs(%powers : memref<4xf32>)
  memref.copy %powers, %y : memref<4xf32> to memref<4xf32>
  return
}

// A thread for each column goes through the rows, and takes flat buffers.
// CHECK-LABEL: func.func @scatter
// CHECK: gpu.launch {{.*}} threads({{.*}}) in (%{{.*}} = %c32{{[_0-9]*}},
// CHECK: scf.for
// CHECK-NOT: scf.for
// CHECK: memref.store %{{.*}} : memref<256xf32>
func.func @scatter(%rows: memref<100xindex>, %x: memref<100x32xf32>) -> memref<8x32xf32> {
  %y = memref.alloc() : memref<8x32xf32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c100 = arith.constant 100 : index
  scf.for %i = %c0 to %c100 step %c1 {
    %row = memref.load %rows[%i] : memref<100xindex>
    scf.for %j = %c0 to %c32 step %c1 {
      %element = memref.load %x[%i, %j] : memref<100x32xf32>
      memref.store %element, %y[%row, %j] : memref<8x32xf32>
    }
  }
  return %y : memref<8x32xf32>
}

// The host fetches only the element that it returns, and hands over the one that no kernel writes.
// CHECK-LABEL: func.func @scalars
// CHECK-SAME: terrace.argument_places = ["device", "host"]
// CHECK-NOT: gpu.memcpy
// CHECK: memref.load %arg1[]
// CHECK-COUNT-2: gpu.launch
// CHECK: arith.negf
// CHECK: gpu.terminator
// CHECK: gpu.memcpy
// CHECK-NOT: gpu.memcpy
// CHECK: return
func.func @scalars(%x: memref<4xf32>, %first: memref<f32>) -> f32 {
  %y = memref.alloc() : memref<5xf32>
  %c2 = arith.constant 2 : index
  linalg.broadcast ins(%first : memref<f32>) outs(%x : memref<4xf32>) dimensions = [0]
  %element = memref.load %x[%c2] : memref<4xf32>
  %negated = arith.negf %element : f32
  linalg.fill ins(%negated : f32) outs(%y : memref<5xf32>)
  %result = memref.load %y[%c2] : memref<5xf32>
  return %result : f32
}

func.func private @outside(memref<4xf32>)

// CHECK-LABEL: func.func @shared
// CHECK: gpu.alloc host_shared () : memref<4xf32>
// CHECK: gpu.launch
// CHECK: call @outside
func.func @shared(%value: f32) {
  %x = memref.alloc() : memref<4xf32>
  linalg.fill ins(%value : f32) outs(%x : memref<4xf32>)
  call @outside(%x) : (memref<4xf32>) -> ()
  return
}
