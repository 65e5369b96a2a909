/* Prints the digest and path of each embedded file. */

#include <stdio.h>

#include "kernels.h"

int main(void) {
  for (const iree_file_toc_t* file = kernels_create(); file->name; ++file) {
    printf("%s  %s\n", kernels_sha256(file), file->name);
  }
  return 0;
}
