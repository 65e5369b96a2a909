/* A compiler's tool. `--list-builtins` prints its tables, and all else is left to the wheel's tool. */

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "builtins/builtin_kernels.h"
#include "builtins/builtin_patterns.h"

static void list(const char* title, const char* level, const iree_file_toc_t* files) {
  for (const iree_file_toc_t* file = files; file->name; ++file) {
    printf("%s %s, verified at %s\n", title, file->name, level);
  }
}

int main(int argc, char** argv) {
  if (argc == 2 && strcmp(argv[1], "--list-builtins") == 0) {
    list("patterns", builtin_patterns_level(), builtin_patterns_create());
    list("kernels", builtin_kernels_level(), builtin_kernels_create());
    return 0;
  }
  argv[0] = WHEEL_TOOL;
  execv(argv[0], argv);
  perror(argv[0]);
  return 127;
}
