/* Four threads compile, run and drop COUNT different modules. It fails if the process grows after the first tenth. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <terrace.h>

enum { THREADS = 4, ALLOWED_KIB = 8192 };

static atomic_int next;
static int end;

static void check(terrace_error *error) {
  if (!error) return;
  fprintf(stderr, "%s\n", terrace_error_message(error));
  exit(1);
}

static void *work(void *unused) {
  for (int number; (number = next++) < end;) {
    char text[512];
    size_t size = 1 + number % 64;
    int length = snprintf(text, sizeof text,
                          "!row = tensor<%zuxi32>\n"
                          "func.func @add_%d(%%x: !row) -> !row {\n"
                          "  %%number = stablehlo.constant dense<%d> : !row\n"
                          "  %%sum = stablehlo.add %%x, %%number : !row\n"
                          "  return %%sum : !row\n"
                          "}",
                          size, number, number);
    int32_t ones[64] = {1};
    terrace_module *module;
    terrace_program *program;
    terrace_results *results;
    check(terrace_module_read("add.mlir", text, length, &module));
    check(terrace_module_compile(module, NULL, &program));
    check(terrace_program_call(program, &(terrace_array){TERRACE_I32, 1, &size, ones, NULL, false}, 1, &results));
    if (*(const int32_t *)terrace_results_get(results, 0)->data != number + 1) abort();
    terrace_results_free(results);
    terrace_program_free(program);
    terrace_module_free(module);
  }
  return unused;
}

/* Returns the resident memory after the modules up to `last`. */
static long kib_after(int last) {
  pthread_t threads[THREADS];
  next = end, end = last;
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, NULL);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  long pages = 0;
  FILE *status = fopen("/proc/self/statm", "r");
  if (!status || fscanf(status, "%*d %ld", &pages) != 1) abort();
  fclose(status);
  return 4 * pages;
}

int main(int count, char **words) {
  int total = count > 1 ? atoi(words[1]) : 10000;
  long early = kib_after(total / 10), late = kib_after(total);
  printf("%ld KiB after %d modules, %ld KiB after %d\n", early, total / 10, late, total);
  return late > early + ALLOWED_KIB;
}
