// RUN: terrace opt %s -cse -canonicalize -mlir-print-ir-before=canonicalize -o %t 2>&1 | FileCheck %s --check-prefix=BEFORE
// BEFORE-NOT: (cse)
// BEFORE: IR Dump Before Canonicalize (canonicalize)
// BEFORE: arith.addi

// RUN: terrace opt %s -cse -canonicalize --mlir-print-ir-after=canonicalize -o %t 2>&1 | FileCheck %s --check-prefix=AFTER
// RUN: terrace opt %s -cse -canonicalize --mlir-print-ir-after-change -o %t 2>&1 | FileCheck %s --check-prefix=AFTER
// AFTER-NOT: (cse)
// AFTER: IR Dump After Canonicalize (canonicalize)
// AFTER-NOT: arith.addi

// RUN: not terrace opt %s -cse -terrace-add-entry --mlir-print-ir-after-failure 2>&1 | FileCheck %s --check-prefix=FAILURE
// FAILURE-NOT: (cse)
// FAILURE: IR Dump After TerraceAddEntry Failed (terrace-add-entry)

// RUN: not terrace opt %s --mlir-print-ir-after=canonicalise 2>&1 | FileCheck %s --check-prefix=TYPO
// TYPO: did you mean 'canonicalize'?

// RUN: not terrace opt %s -cse -terrace-add-entry --mlir-pass-pipeline-crash-reproducer=%t 2>&1 | FileCheck %s --check-prefix=FAILS
// RUN: not terrace opt %t --run-reproducer 2>&1 | FileCheck %s --check-prefix=FAILS
// RUN: FileCheck %s --input-file=%t --check-prefix=REPRODUCER
// FAILS: error: no 'llvm.func' is marked as the entry
// REPRODUCER: pipeline: "builtin.module(cse,terrace-add-entry)"

// RUN: terrace opt %s -verify-roundtrip -mlir-disable-threading -verify-each=0 -mlir-print-op-generic=false \
// RUN:   -mlir-print-debuginfo -mlir-print-local-scope -mlir-elide-elementsattrs-if-larger=2 | FileCheck %s --check-prefix=STYLE
// STYLE: arith.constant dense_resource<__elided__> : tensor<3xi32> loc("{{.*}}watching.mlir":[[@LINE+3]]:

func.func @main(%x: i32) -> (i32, tensor<3xi32>) {
  %table = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %zero = arith.constant 0 : i32
  %sum = arith.addi %x, %zero : i32
  return %sum, %table : i32, tensor<3xi32>
}
