// Prints the digest and the path of each embedded file.

#include <stdio.h>

#include "kernels.h"

int main(void) {
  const iree_file_toc_t* files = kernels_create();
  for (size_t i = 0; i < kernels_size(); ++i) {
    printf("%s  %s\n", kernels_sha256(&files[i]), files[i].name);
  }
  return 0;
}
