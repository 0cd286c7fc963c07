/* terrace: MLIR, rebuilt in Rust. There is nothing to register or to initialize.
 *
 * A function that can fail returns null, or else an error that the caller frees; it then sets what it would have made to
 * null. Strings are UTF-8. Any thread may use any object, and several may share one that they do not change. Freeing
 * null does nothing. */
#ifndef TERRACE_H
#define TERRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Errors and bytes */

typedef struct terrace_error terrace_error;
typedef struct terrace_bytes terrace_bytes;

/* `file:line:column: error: ...`, with the source line and any notes. It lives as long as the error. */
const char *terrace_error_message(const terrace_error *error);
/* Whether the error has a place. If so, each pointer that is not null gets its part. */
bool terrace_error_place(const terrace_error *error, const char **file, uint32_t *line, uint32_t *column);
void terrace_error_free(terrace_error *error);

/* The data is followed by a zero, which the size does not count. */
const char *terrace_bytes_data(const terrace_bytes *bytes);
size_t terrace_bytes_size(const terrace_bytes *bytes);
void terrace_bytes_free(terrace_bytes *bytes);

/* Snippets: MLIR that stands in a file of another language */

typedef struct {
  /* The body of a function, with its `return`; or else a whole module. */
  const char *text;
  bool is_module;
  /* For a body, lists such as "f32" or "%scale: f32". An argument without a name is %arg0, %arg1, and so on. */
  const char *const *arguments;
  size_t argument_count;
  const char *const *results;
  size_t result_count;
  /* Where the text begins, for diagnostics. The file may be null. */
  const char *file;
  uint32_t line;
} terrace_snippet;

/* Makes the text of LLVM IR that defines `symbol` and `SYMBOL_last_error`, for LLVM 15 or later. It needs no libLLVM. */
terrace_error *terrace_inline(const terrace_snippet *snippet, const char *symbol, const char *triple,
                              const char *data_layout, terrace_bytes **llvm_ir);

/* Modules */

typedef struct terrace_module terrace_module;

/* Reads and verifies text, bytecode or a portable artifact of StableHLO, which diagnostics call `name`. */
terrace_error *terrace_module_read(const char *name, const void *data, size_t size, terrace_module **module);
terrace_error *terrace_module_from_snippet(const terrace_snippet *snippet, terrace_module **module);
/* Runs a pipeline, such as "inline,canonicalize". After an error, the module is as it was. */
terrace_error *terrace_module_run_passes(terrace_module *module, const char *pipeline);
terrace_error *terrace_module_print(const terrace_module *module, terrace_bytes **text);
void terrace_module_free(terrace_module *module);

/* Compiling
 *
 * Options are null, or pairs of a name and a value that end with null, as in {"entry", "predict", "threads", "2", NULL}.
 * They are as the command line has them: entry, threads, cpu, target, backend, device, and optimize and checked,
 * which are true or false. */

typedef struct terrace_program terrace_program;

/* Makes the contents of a file. The kind is obj, shared, asm, llvm, header, ptx or spirv. */
terrace_error *terrace_module_emit(const terrace_module *module, const char *kind, const char *const *options,
                                   terrace_bytes **contents);
/* Makes code in this process. The program does not need the module afterwards. */
terrace_error *terrace_module_compile(const terrace_module *module, const char *const *options,
                                      terrace_program **program);
void terrace_program_free(terrace_program *program);

/* Calling */

/* A signless integer, an index and a quantized type travel as the integer that stores them. */
typedef enum {
  TERRACE_BOOL, TERRACE_I8, TERRACE_I16, TERRACE_I32, TERRACE_I64, TERRACE_U8, TERRACE_U16, TERRACE_U32, TERRACE_U64,
  TERRACE_F16, TERRACE_BF16, TERRACE_F32, TERRACE_F64, TERRACE_COMPLEX64, TERRACE_COMPLEX128
} terrace_element;

/* A scalar has rank 0. */
typedef struct {
  terrace_element element;
  size_t rank;
  const size_t *shape;
  const void *data;
  /* In bytes, or null for dense and row-major. Such an input is not copied. */
  const int64_t *strides;
  /* Whether what the program writes to a memref argument is to reach `data`. A tensor is never written. */
  bool is_mutable;
} terrace_array;

typedef struct terrace_results terrace_results;

/* Calls the entry. A wrong input, and a check that fails in the program, come back as errors. */
terrace_error *terrace_program_call(const terrace_program *program, const terrace_array *inputs, size_t input_count,
                                    terrace_results **results);
size_t terrace_results_count(const terrace_results *results);
/* A dense, row-major array that lives as long as the results; or null if there is none of this number. */
const terrace_array *terrace_results_get(const terrace_results *results, size_t index);
void terrace_results_free(terrace_results *results);

#ifdef __cplusplus
}
#endif

#endif
