ukembed_add_library(builtins
  CATALOG .
  TABLES "builtin_patterns=ukernel_patterns_*" "builtin_kernels=matmul_*"
  FLATTEN
  DENY_WARNINGS
  TOOLS iree-opt iree-compile)
