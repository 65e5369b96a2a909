cmake_minimum_required(VERSION 3.20)
project(compiler C)

# With the wheel: find_package(ukembed REQUIRED)
include(../../cmake/ukembed.cmake)

add_subdirectory(builtins)
add_subdirectory(tools)
