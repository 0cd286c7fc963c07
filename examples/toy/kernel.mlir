func.func @scale(%x: memref<32xf32>, %factor: f32) {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %element = memref.load %x[%tx] : memref<32xf32>
    %scaled = arith.mulf %element, %factor : f32
    memref.store %scaled, %x[%tx] : memref<32xf32>
    gpu.terminator
  }
  return
}
