// RUN: terrace opt %s --gpu-map-parallel-loops --convert-parallel-loops-to-gpu --convert-affine-for-to-gpu | FileCheck %s
// RUN: terrace opt %s --gpu-map-parallel-loops=mapping-policy=innermost-first | FileCheck %s --check-prefix=INNER
// RUN: terrace run %s --input 5x7xi32=1 | FileCheck %s --check-prefix=VALUES
// RUN: terrace run %s --input 5x7xi32=1 --pass-pipeline=gpu-map-parallel-loops,convert-parallel-loops-to-gpu,convert-affine-for-to-gpu,gpu-decompose-memrefs | FileCheck %s --check-prefix=VALUES

// The last tile is short, so threads beyond its end do nothing.
// CHECK-LABEL: @tiles
// CHECK: gpu.launch blocks({{.*}}) in (%{{.*}} = %c5{{.*}}, %{{.*}} = %c2{{.*}}, %{{.*}} = %c1{{.*}}) threads({{.*}}) in (%{{.*}} = %c4
// CHECK: scf.if
// CHECK-NOT: scf.parallel
// INNER: processor = thread_x
// INNER: processor = block_y{{.*}}processor = block_x
func.func private @tiles(%x: memref<5x7xi32>, %y: memref<5x7xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  scf.parallel (%row, %tile) = (%c0, %c0) to (%c5, %c7) step (%c1, %c4) {
    %length = affine.min affine_map<(start) -> (4, 7 - start)>(%tile)
    %from = memref.subview %x[%row, %tile] [1, %length] [1, 1] : memref<5x7xi32> to memref<?xi32, strided<[1], offset: ?>>
    scf.parallel (%within) = (%c0) to (%length) step (%c1) {
      %column = arith.addi %tile, %within : index
      %old = memref.load %from[%within] : memref<?xi32, strided<[1], offset: ?>>
      %step = arith.index_cast %column : index to i32
      %new = arith.addi %old, %step : i32
      memref.store %new, %y[%row, %column] : memref<5x7xi32>
    }
  }
  return
}

// On threads, the store would be repeated and would race with the inner loop.
// CHECK-LABEL: @effect_beside_a_loop
// CHECK: gpu.launch
// CHECK: memref.store
// CHECK: scf.parallel
func.func private @effect_beside_a_loop(%y: memref<5x7xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %nine = arith.constant 9 : i32
  scf.parallel (%row) = (%c0) to (%c2) step (%c1) {
    memref.store %nine, %y[%row, %c2] : memref<5x7xi32>
    scf.parallel (%column) = (%c0) to (%c2) step (%c1) {
      %value = memref.load %y[%row, %c2] : memref<5x7xi32>
      memref.store %value, %y[%row, %column] : memref<5x7xi32>
    }
  }
  return
}

// CHECK-LABEL: @affine_nest
// CHECK: gpu.launch blocks({{.*}}) in (%{{.*}} = %c2{{.*}}) threads({{.*}}) in (%{{.*}} = %c3
// CHECK-NOT: affine.for
func.func private @affine_nest(%y: memref<5x7xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %row = 3 to 5 {
    affine.for %column = 1 to 7 step 2 {
      affine.store %zero, %y[%row, %column] : memref<5x7xi32>
    }
  }
  return
}

// VALUES: 5x7xi32=9,9,9,4,5,6,7,9,9,9,4,5,6,7,1,2,3,4,5,6,7,1,0,3,0,5,0,7,1,0,3,0,5,0,7
func.func @main(%x: memref<5x7xi32>) -> memref<5x7xi32> {
  %y = memref.alloc() : memref<5x7xi32>
  call @tiles(%x, %y) : (memref<5x7xi32>, memref<5x7xi32>) -> ()
  call @effect_beside_a_loop(%y) : (memref<5x7xi32>) -> ()
  call @affine_nest(%y) : (memref<5x7xi32>) -> ()
  return %y : memref<5x7xi32>
}
