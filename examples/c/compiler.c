/* A compiler with an LLVM of its own, 15 or later, inlines a snippet of MLIR into its function and runs that. */
#include <assert.h>
#include <llvm-c/Core.h>
#include <llvm-c/ExecutionEngine.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <terrace.h>

static const char own_code[] =
    "declare float @squares(ptr, ptr, i64, i64, i64)\n"
    "define float @norm(ptr %x, i64 %count) {\n"
    "  %sum = call float @squares(ptr %x, ptr %x, i64 0, i64 %count, i64 1)\n"
    "  %root = call float @llvm.sqrt.f32(float %sum)\n"
    "  ret float %root\n"
    "}\n"
    "declare float @llvm.sqrt.f32(float)\n";

static const char body[] =
    "%zero = arith.constant dense<0.0> : tensor<f32>\n"
    "%dot = linalg.dot ins(%x, %x : tensor<?xf32>, tensor<?xf32>) outs(%zero : tensor<f32>) -> tensor<f32>\n"
    "%sum = tensor.extract %dot[] : tensor<f32>\n"
    "return %sum : f32";

static void fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  exit(1);
}

static LLVMModuleRef parse(const char *text) {
  LLVMModuleRef module;
  char *message;
  LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "text");
  if (LLVMParseIRInContext(LLVMGetGlobalContext(), buffer, &module, &message)) fail(message);
  return module;
}

int main(void) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  char *triple = LLVMGetDefaultTargetTriple(), *message;
  LLVMTargetRef target;
  if (LLVMGetTargetFromTriple(triple, &target, &message)) fail(message);
  LLVMTargetMachineRef machine =
      LLVMCreateTargetMachine(target, triple, "", "", LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelDefault);
  char *layout = LLVMCopyStringRepOfTargetData(LLVMCreateTargetDataLayout(machine));

  terrace_snippet snippet = {
      .text = body, .file = "norm.lang", .line = 40,
      .arguments = (const char *[]){"%x: tensor<?xf32>"}, .argument_count = 1,
      .results = (const char *[]){"f32"}, .result_count = 1,
  };
  terrace_bytes *ir;
  terrace_error *error = terrace_inline(&snippet, "squares", triple, layout, &ir);
  if (error) fail(terrace_error_message(error));

  LLVMModuleRef module = parse(own_code);
  LLVMSetTarget(module, triple);
  LLVMSetDataLayout(module, layout);
  if (LLVMLinkModules2(module, parse(terrace_bytes_data(ir)))) fail("cannot link");
  terrace_bytes_free(ir);
  if (LLVMRunPasses(module, "default<O2>", machine, LLVMCreatePassBuilderOptions())) fail("cannot optimize");
  assert(!strstr(LLVMPrintValueToString(LLVMGetNamedFunction(module, "norm")), "@squares"));

  LLVMExecutionEngineRef engine;
  LLVMLinkInMCJIT();
  if (LLVMCreateMCJITCompilerForModule(&engine, module, NULL, 0, &message)) fail(message);
  float (*norm)(const float *, int64_t) = (float (*)(const float *, int64_t))LLVMGetFunctionAddress(engine, "norm");
  assert(norm((float[]){3, 4, 12}, 3) == 13);

  /* A mistake is shown in the host's own file. */
  uint32_t line;
  snippet.results = (const char *[]){"f64"};
  error = terrace_inline(&snippet, "squares", triple, layout, &ir);
  assert(terrace_error_place(error, NULL, &line, NULL) && line == 43);
  puts(terrace_error_message(error));
  terrace_error_free(error);

  /* terrace's own LLVM works beside the host's. */
  terrace_module *own;
  terrace_program *program;
  snippet.results = (const char *[]){"f32"};
  if ((error = terrace_module_from_snippet(&snippet, &own)) || (error = terrace_module_compile(own, NULL, &program)))
    fail(terrace_error_message(error));
  terrace_program_free(program);
  terrace_module_free(own);
}
