// RUN: terrace run %s --input 2xi64=-9223372036854775808,5 --input i64=1 | FileCheck %s

// Only the low 33 bits of the first lane count, and they are zero.
// CHECK: i64=0
func.func @main(%wide: tensor<2xi64>, %trips: index) -> i64 {
  %zero = arith.constant 0 : index
  %padding = arith.constant 0 : i64
  %start = vector.transfer_read %wide[%trips], %padding : tensor<2xi64>, vector<1xi64>
  %other = arith.trunci %start : vector<1xi64> to vector<1xi33>
  %one = arith.constant 1 : index
  %lane = scf.for %trip = %zero to %trips step %one iter_args(%before = %other) -> vector<1xi33> {
    %both = vector.transfer_read %wide[%zero], %padding : tensor<2xi64>, vector<2xi64>
    %narrow = arith.trunci %both : vector<2xi64> to vector<2xi33>
    %bounds = arith.constant dense<[2, 9]> : vector<2xi33>
    %least = arith.minui %narrow, %bounds : vector<2xi33>
    %first = vector.shuffle %least, %least [0] : vector<2xi33>, vector<2xi33>
    scf.yield %first : vector<1xi33>
  }
  %extended = arith.extsi %lane : vector<1xi33> to vector<1xi64>
  %result = vector.extract %extended[0] : i64 from vector<1xi64>
  return %result : i64
}
