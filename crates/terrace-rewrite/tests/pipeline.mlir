// RUN: terrace opt %s -cse --canonicalize="top-down=false max-iterations=2" --dump-pass-pipeline 2>&1 | FileCheck %s --check-prefix=FLAGS
// FLAGS: builtin.module(cse,canonicalize{top-down=false max-iterations=2})

// RUN: terrace opt %s --pass-pipeline='builtin.module(func.func(canonicalize), func.func(cse), any(symbol-dce))' \
// RUN:   --dump-pass-pipeline 2>&1 | FileCheck %s --check-prefix=NESTED
// NESTED: builtin.module(func.func(canonicalize,cse),any(symbol-dce))
// NESTED: @outer
// NESTED-NEXT: return
// NESTED: @inner
// NESTED-NEXT: arith.constant

// RUN: terrace opt %s --pass-pipeline='builtin.module(builtin.module(cse))' | FileCheck %s --check-prefix=INNER
// INNER: @outer
// INNER-NEXT: arith.constant
// INNER: @inner
// INNER-NEXT: return

// RUN: terrace opt %s -cse | FileCheck %s --check-prefix=ALL
// ALL-NOT: arith.constant

// RUN: terrace opt %s -cse --mlir-print-ir-after-all --mlir-timing --verify-each=false 2>&1 | FileCheck %s --check-prefix=WATCH
// WATCH: IR Dump After Cse (cse)
// WATCH: ms cse

// RUN: terrace opt --list-passes | FileCheck %s --check-prefix=LIST
// LIST: --symbol-dce Erases the private symbols
// RUN: terrace describe canonicalize | FileCheck %s --check-prefix=DESCRIBE
// DESCRIBE: region-simplify {{.*}} (one of disabled, normal, aggressive; by default normal)

// RUN: not terrace opt %s --canonicalise 2>&1 | FileCheck %s --check-prefix=PASS
// RUN: not terrace opt %s --pass-pipeline=canonicalise 2>&1 | FileCheck %s --check-prefix=PASS
// PASS: error: there is no {{.*}}pass called 'canonicalise'
// PASS: help: did you mean 'canonicalize'?

// RUN: not terrace opt %s --canonicalize=topdown 2>&1 | FileCheck %s --check-prefix=OPTION
// OPTION: pass 'canonicalize': there is no option 'topdown'
// OPTION: did you mean 'top-down'?

// RUN: not terrace opt %s --canonicalize=max-iterations=many 2>&1 | FileCheck %s --check-prefix=VALUE
// VALUE: pass 'canonicalize': option 'max-iterations': 'many' is not an integer

// RUN: not terrace opt %s --canonicalize=region-simplify=agressive 2>&1 | FileCheck %s --check-prefix=CHOICE
// CHOICE: did you mean 'aggressive'?

// RUN: not terrace opt %s --pass-pipeline='func.func(inline)' 2>&1 | FileCheck %s --check-prefix=ANCHOR
// ANCHOR: pass 'inline' runs on a module, not on 'func.func'

// RUN: not terrace opt %s --pass-pipeline='func.fun(cse)' 2>&1 | FileCheck %s --check-prefix=OP
// OP: did you mean 'func.func'?

// RUN: not terrace opt %s --pass-pipeline='builtin.module(cse' 2>&1 | FileCheck %s --check-prefix=BRACKET
// BRACKET: a closing ) is missing after 'builtin.module(cse'

// RUN: not terrace opt %s --pass-pipeline='cse inline' 2>&1 | FileCheck %s --check-prefix=COMMA
// COMMA: cannot read 'inline' after 'cse'

// RUN: not terrace opt %s --pass-pipeline=cse --inline 2>&1 | FileCheck %s --check-prefix=BOTH
// BOTH: cannot be combined

// RUN: not terrace opt %s --canonicalize='max-iterations=1 test-convergence' 2>&1 | FileCheck %s --check-prefix=UNSETTLED
// UNSETTLED: 'func.func' was still changing

func.func @outer() {
  %unused = arith.constant 1 : i32
  return
}

module {
  func.func @inner() {
    %unused = arith.constant 1 : i32
    return
  }
}
