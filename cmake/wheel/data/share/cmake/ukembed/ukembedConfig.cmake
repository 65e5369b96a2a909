# What `find_package(ukembed)` finds in a Python environment that has the wheel.

include("${CMAKE_CURRENT_LIST_DIR}/ukembed.cmake")
