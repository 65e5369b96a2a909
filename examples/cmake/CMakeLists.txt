# cmake -B build -DGPU_TARGETS=gfx942 && cmake --build build && build/example
cmake_minimum_required(VERSION 3.20)
project(ukembed_example C)

include(../../cmake/ukembed.cmake)
ukembed_add_library(kernels CATALOG ../../ukernels)

add_executable(example main.c)
target_link_libraries(example PRIVATE kernels)
