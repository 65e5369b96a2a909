set(IREE_WHEEL_DIR "" CACHE PATH "What `ukembed toolchain install` prints")

foreach(tool IN ITEMS iree-opt iree-compile)
  add_executable(${tool} main.c)
  target_compile_definitions(${tool} PRIVATE "WHEEL_TOOL=\"${IREE_WHEEL_DIR}/${tool}\"")
  target_link_libraries(${tool} PRIVATE builtins)
endforeach()
