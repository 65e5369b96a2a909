# Verifies a folder of MLIR microkernels and embeds it in a static library.
#
#   ukembed_add_library(<target> CATALOG <folder>
#     [NAME <identifier>] [TARGETS <gpu>...] [LEVEL <level>] [ALLOW <rule>...]
#     [SDK <name>=<version>...] [ENCODING text|bytecode] [COMPRESS]
#     [FLATTEN] [REQUIRE_TARGETS] [DENY_WARNINGS] [INSTALL_IREE])
#
# docs/cmake.md describes each argument.

include_guard(GLOBAL)
if(CMAKE_VERSION VERSION_LESS 3.20)
  message(FATAL_ERROR "ukembed.cmake needs CMake 3.20 or later")
endif()
cmake_policy(VERSION 3.20)

function(ukembed_add_library target)
  set(switches COMPRESS FLATTEN REQUIRE_TARGETS DENY_WARNINGS INSTALL_IREE)
  set(single ENCODING LEVEL)
  set(repeated ALLOW SDK)
  cmake_parse_arguments(PARSE_ARGV 1 arg "${switches}" "CATALOG;NAME;${single}" "TARGETS;${repeated}")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "ukembed_add_library: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT DEFINED arg_CATALOG)
    message(FATAL_ERROR "ukembed_add_library: CATALOG is required")
  endif()
  find_program(UKEMBED_EXECUTABLE ukembed HINTS "$ENV{HOME}/.cargo/bin" DOC "The ukembed program" REQUIRED)
  if(NOT DEFINED arg_NAME)
    string(MAKE_C_IDENTIFIER "${target}" arg_NAME)
  endif()

  # A blank GPU_TARGETS means that nobody chose, which only REQUIRE_TARGETS objects to.
  set(not_blank "[^ \t\r\n]")
  if("TARGETS" IN_LIST ARGN)
    set(gpus "${arg_TARGETS}")
    set(origin "TARGETS in ukembed_add_library")
  elseif(DEFINED UKEMBED_TARGETS)
    set(gpus "${UKEMBED_TARGETS}")
    set(origin "the CMake variable UKEMBED_TARGETS")
  elseif("${GPU_TARGETS}" MATCHES "${not_blank}")
    set(gpus "${GPU_TARGETS}")
    set(origin "the CMake variable GPU_TARGETS")
  elseif(DEFINED ENV{UKEMBED_TARGETS})
    set(gpus "$ENV{UKEMBED_TARGETS}")
    set(origin "UKEMBED_TARGETS in CMake's environment")
  elseif("$ENV{GPU_TARGETS}" MATCHES "${not_blank}")
    set(gpus "$ENV{GPU_TARGETS}")
    set(origin "GPU_TARGETS in CMake's environment")
  elseif(arg_REQUIRE_TARGETS AND DEFINED GPU_TARGETS)
    set(gpus "")
    set(origin "the CMake variable GPU_TARGETS")
  elseif(arg_REQUIRE_TARGETS AND DEFINED ENV{GPU_TARGETS})
    set(gpus "")
    set(origin "GPU_TARGETS in CMake's environment")
  else()
    set(gpus all)
    set(origin "the default")
  endif()
  # One word, which no generator splits or drops.
  string(REGEX REPLACE "[;\r\n]" "," gpus "${gpus}")
  set(flags "--targets=${gpus}" "--targets-from=${origin}" "--name=${arg_NAME}")

  foreach(keyword IN LISTS switches single repeated)
    string(TOLOWER "--${keyword}" flag)
    string(REPLACE "_" "-" flag "${flag}")
    if(NOT keyword IN_LIST switches)
      list(TRANSFORM arg_${keyword} PREPEND "${flag}=")
      list(APPEND flags ${arg_${keyword}})
    elseif(arg_${keyword})
      list(APPEND flags "${flag}")
    endif()
  endforeach()

  cmake_path(ABSOLUTE_PATH arg_CATALOG)
  set(out "${CMAKE_CURRENT_BINARY_DIR}/${target}.ukembed")
  set(table "${out}/${arg_NAME}")
  set(tables "${table}.c" "${table}.h" "${table}Config.cmake")
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    # make has no rule for a byproduct. So a missing table gets one, which has the command run again.
    foreach(file IN LISTS tables)
      add_custom_command(OUTPUT "${file}" COMMAND "${CMAKE_COMMAND}" -E rm -f "${out}.d" COMMENT "" VERBATIM)
    endforeach()
    add_custom_target(${target}_ukembed_missing DEPENDS ${tables})
    set(byproducts "")
  else()
    set(byproducts ${tables})
  endif()
  add_custom_command(
    OUTPUT "${out}.d"
    BYPRODUCTS ${byproducts}
    COMMAND "${UKEMBED_EXECUTABLE}" embed "${arg_CATALOG}" --out "${out}" --emit c,cmake --depfile "${out}.d" ${flags}
    DEPENDS "${UKEMBED_EXECUTABLE}"
    DEPFILE "${out}.d"
    COMMENT "Verifying and embedding ${arg_NAME}"
    VERBATIM)
  add_custom_target(${target}_ukembed DEPENDS "${out}.d")
  if(TARGET ${target}_ukembed_missing)
    add_dependencies(${target}_ukembed ${target}_ukembed_missing)
  endif()

  add_library(${target} STATIC "${table}.c")
  add_dependencies(${target} ${target}_ukembed)
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${out}>")
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_STANDARD 11 CXX_STANDARD 17 UKEMBED_PACKAGE_DIR "${out}")
  if(NOT CMAKE_C_COMPILER_LOADED)
    set_source_files_properties("${table}.c" PROPERTIES LANGUAGE CXX)
  endif()
endfunction()
