// RUN: terrace opt %s --lower-to=linalg | FileCheck %s --check-prefix=LINALG
// LINALG: linalg.generic {{.*}} tensor<64xf32>
// RUN: terrace opt %s --lower-to=loops | FileCheck %s --check-prefix=LOOPS
// LOOPS-NOT: {{linalg|tensor<}}
// LOOPS: memref<64xf32>
// LOOPS-NOT: {{linalg|tensor<}}
// RUN: terrace opt %s --lower-to=llvm | terrace translate -mlir-to-llvmir | FileCheck %s --check-prefix=LLVM
// LLVM: define i32 @terrace.entry

// RUN: not terrace opt %s --convert-std-to-llvm 2>&1 | FileCheck %s --check-prefix=RENAMED
// RENAMED: no longer part of MLIR: use convert-func-to-llvm
// RUN: not terrace opt %s --sparsification 2>&1 | FileCheck %s --check-prefix=LACKING
// RUN: not terrace opt %s --pass-pipeline='func.func(sparsification)' 2>&1 | FileCheck %s --check-prefix=LACKING
// LACKING: MLIR 22 has the pass 'sparsification', but terrace does not
// RUN: not terrace opt %s --split-inptu-file 2>&1 | FileCheck %s --check-prefix=FLAG
// FLAG: did you mean 'split-input-file'?

// RUN: terrace opt --show-dialects | FileCheck %s --check-prefix=DIALECTS
// DIALECTS: Available Dialects: {{.*}}arith,
// RUN: terrace completions bash | FileCheck %s --check-prefix=BASH
// BASH: --affine-loop-tile

func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
  %y = stablehlo.negate %x : tensor<64xf32>
  return %y : tensor<64xf32>
}
