func.func private @collatz(%start: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %end:2 = scf.while (%n = %start, %steps = %zero) : (i32, i32) -> (i32, i32) {
    %more = arith.cmpi sgt, %n, %one : i32
    scf.condition(%more) %n, %steps : i32, i32
  } do {
  ^bb0(%n: i32, %steps: i32):
    %odd = arith.trunci %n : i32 to i1
    %next = scf.if %odd -> i32 {
      %triple = arith.muli %n, %three : i32
      %up = arith.addi %triple, %one : i32
      scf.yield %up : i32
    } else {
      %half = arith.shrui %n, %one : i32
      scf.yield %half : i32
    }
    %counted = arith.addi %steps, %one : i32
    scf.yield %next, %counted : i32, i32
  }
  return %end#1 : i32
}

// The loop of thread 0 makes no trips.
func.func @control_flow() -> memref<8xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %out = memref.alloc() : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %start = arith.constant 1000 : i32
    %sum = scf.for %i = %c0 to %t step %c1 iter_args(%so_far = %start) -> i32 {
      %n = arith.index_cast %i : index to i32
      %term = scf.index_switch %i -> i32
      case 1 {
        scf.yield %so_far : i32
      }
      default {
        %steps = func.call @collatz(%n) : (i32) -> i32
        scf.yield %steps : i32
      }
      %more = arith.addi %so_far, %term : i32
      scf.yield %more : i32
    }
    memref.store %sum, %out[%t] : memref<8xi32>
    gpu.terminator
  }
  return %out : memref<8xi32>
}

func.func @views() -> memref<4x6xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %seven = arith.constant 7 : i8
  %all = gpu.alloc (%c4) : memref<?x6xi8>
  gpu.memset %all, %seven : memref<?x6xi8>, i8
  %part = memref.subview %all[%c1, 1] [%c2, 4] [%c2, 1] : memref<?x6xi8> to memref<?x4xi8, strided<[?, 1], offset: ?>>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %row = memref.subview %part[%t, 0] [1, 4] [1, 1] : memref<?x4xi8, strided<[?, 1], offset: ?>> to memref<4xi8, strided<[1], offset: ?>>
    %old = vector.load %row[%c0] : memref<4xi8, strided<[1], offset: ?>>, vector<4xi8>
    %factors = arith.constant dense<[1, -2, 30, 100]> : vector<4xi8>
    %scaled = arith.muli %old, %factors : vector<4xi8>
    %turned = vector.shuffle %scaled, %old [3, 2, 5, 1] : vector<4xi8>, vector<4xi8>
    %sum = vector.reduction <add>, %scaled : vector<4xi8> into i8
    %new = vector.insert %sum, %turned[%t] : i8 into vector<4xi8>
    vector.store %new, %row[%c0] : memref<4xi8, strided<[1], offset: ?>>, vector<4xi8>
    gpu.terminator
  }
  %out = memref.alloc(%c4) : memref<?x6xi8>
  gpu.memcpy %out, %all : memref<?x6xi8>, memref<?x6xi8>
  %fixed = memref.cast %out : memref<?x6xi8> to memref<4x6xi8>
  return %fixed : memref<4x6xi8>
}

func.func @block_of_any_size() -> memref<3xindex> {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %out = memref.alloc() : memref<3xindex>
  scf.for %threads = %c1 to %c4 step %c1 {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %t, %tz) in (%sx = %c1, %sy = %threads, %sz = %c1) {
      %last = arith.subi %sy, %c1 : index
      %is_last = arith.cmpi eq, %t, %last : index
      scf.if %is_last {
        memref.store %sy, %out[%t] : memref<3xindex>
      }
      gpu.terminator
    }
  }
  return %out : memref<3xindex>
}

// More blocks than one dispatch may have.
func.func @many_blocks() -> memref<i32> {
  %c1 = arith.constant 1 : index
  %blocks = arith.constant 70000 : index
  %zero = arith.constant 0 : i32
  %out = memref.alloc() : memref<i32>
  memref.store %zero, %out[] : memref<i32>
  gpu.launch blocks(%b, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %id = gpu.global_id x
    %both = arith.addi %b, %id : index
    %all = arith.addi %both, %gx : index
    %number = arith.index_cast %all : index to i32
    %before = memref.atomic_rmw maxs %number, %out[] : (i32, memref<i32>) -> i32
    gpu.terminator
  }
  return %out : memref<i32>
}

func.func @together() -> memref<7xi32> {
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %out = memref.alloc() : memref<7xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c7, %sy = %c1, %sz = %c1)
      workgroup(%shared: memref<7xi32, #gpu.address_space<workgroup>>) {
    %own = arith.index_cast %t : index to i32
    memref.store %own, %shared[%t] : memref<7xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %mirror = arith.subi %c6, %t : index
    %other = memref.load %shared[%mirror] : memref<7xi32, #gpu.address_space<workgroup>>
    %total = gpu.all_reduce add %own uniform {} : (i32) -> i32
    %result = arith.muli %total, %other : i32
    memref.store %result, %out[%t] : memref<7xi32>
    gpu.terminator
  }
  return %out : memref<7xi32>
}

func.func @clusters() -> memref<8xi32> {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %out = memref.alloc() : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %own = arith.index_cast %t : index to i32
    %sum = gpu.subgroup_reduce add %own cluster(size = 2, stride = 2) : (i32) -> i32
    memref.store %sum, %out[%t] : memref<8xi32>
    gpu.terminator
  }
  return %out : memref<8xi32>
}

func.func private @scaled(%out: memref<1xf32>, %flag: i1, %half: f16, %long: i64, %z: complex<f32>) attributes {no_inline} {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %places = arith.constant 30 : i64
    %high = arith.shrsi %long, %places : i64
    %short = arith.trunci %high : i64 to i32
    %0 = arith.sitofp %short : i32 to f32
    %1 = arith.extf %half : f16 to f32
    %2 = complex.im %z : complex<f32>
    %3 = arith.addf %0, %1 : f32
    %4 = arith.mulf %3, %2 : f32
    %5 = arith.select %flag, %4, %3 : f32
    memref.store %5, %out[%t] : memref<1xf32>
    gpu.terminator
  }
  return
}

func.func @scalars() -> memref<1xf32> {
  %out = memref.alloc() : memref<1xf32>
  %flag = arith.constant true
  %half = arith.constant 0.25 : f16
  %long = arith.constant -7516192768 : i64
  %z = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
  call @scaled(%out, %flag, %half, %long, %z) : (memref<1xf32>, i1, f16, i64, complex<f32>) -> ()
  return %out : memref<1xf32>
}

memref.global "private" constant @primes : memref<2x2xi16> = dense<[[2, 3], [5, 7]]>

func.func @tables() -> memref<2xi16> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %out = memref.alloc() : memref<2xi16>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %primes = memref.get_global @primes : memref<2x2xi16>
    %own = memref.alloca() : memref<2x2xi16>
    memref.copy %primes, %own : memref<2x2xi16> to memref<2x2xi16>
    %prime = memref.load %own[%c1, %t] : memref<2x2xi16>
    memref.store %prime, %out[%t] : memref<2xi16>
    gpu.terminator
  }
  return %out : memref<2xi16>
}

func.func @too_much_memory() -> memref<1xf32> {
  %c1 = arith.constant 1 : index
  %out = memref.alloc() : memref<1xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1)
      workgroup(%shared: memref<1048576xf32, #gpu.address_space<workgroup>>) {
    %value = memref.load %shared[%t] : memref<1048576xf32, #gpu.address_space<workgroup>>
    memref.store %value, %out[%t] : memref<1xf32>
    gpu.terminator
  }
  return %out : memref<1xf32>
}

func.func @long_loop() -> memref<1xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %trips = arith.constant 100000 : index
  %out = memref.alloc() : memref<1xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    scf.for %i = %c0 to %trips step %c1 {
      %number = arith.index_cast %i : index to i32
      memref.store %number, %out[%t] : memref<1xi32>
    }
    gpu.terminator
  }
  return %out : memref<1xi32>
}

func.func @asserting() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %holds = arith.cmpi ne, %t, %c1 : index
    cf.assert %holds, "thread 1 is here"
    gpu.terminator
  }
  return
}

// The host gives each element a byte of its own.
func.func @nibbles() -> memref<6xi32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %six = arith.constant 6 : index
  %small = memref.alloc() : memref<6xi4>
  %out = memref.alloc() : memref<6xi32>
  scf.for %i = %zero to %six step %one {
    %x = arith.index_cast %i : index to i4
    memref.store %x, %small[%i] : memref<6xi4>
  }
  gpu.launch blocks(%0, %1, %2) in (%3 = %one, %4 = %one, %5 = %one) threads(%i, %6, %7) in (%8 = %six, %9 = %one, %10 = %one) {
    %x = memref.load %small[%i] : memref<6xi4>
    %square = arith.muli %x, %x : i4
    memref.store %square, %small[%i] : memref<6xi4>
    gpu.terminator
  }
  scf.for %i = %zero to %six step %one {
    %x = memref.load %small[%i] : memref<6xi4>
    %wide = arith.extui %x : i4 to i32
    memref.store %wide, %out[%i] : memref<6xi32>
  }
  return %out : memref<6xi32>
}
