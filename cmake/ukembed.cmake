# Verifies a folder of MLIR microkernels and embeds it in a static library.
#
#   ukembed_add_library(<target> CATALOG <folder>
#     [NAME <identifier> | TABLES <identifier>=<glob>...] [TOOLS <target or absolute path>...]
#     [TARGETS <gpu>...] [LEVEL <level>] [ALLOW <rule>...]
#     [SDK <name>=<version>...] [ENCODING text|bytecode] [COMPRESS]
#     [FLATTEN] [REQUIRE_TARGETS] [DENY_WARNINGS] [INSTALL_IREE])
#
# docs/cmake.md describes each argument. The functions whose names start with `_` read its `arg_` variables.

include_guard(GLOBAL)
if(CMAKE_VERSION VERSION_LESS 3.20)
  message(FATAL_ERROR "ukembed.cmake needs CMake 3.20 or later")
endif()
cmake_policy(VERSION 3.20)

function(ukembed_add_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg
    "COMPRESS;DENY_WARNINGS;FLATTEN;INSTALL_IREE;REQUIRE_TARGETS"
    "CATALOG;ENCODING;LEVEL;NAME"
    "ALLOW;SDK;TABLES;TARGETS;TOOLS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "ukembed_add_library: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT DEFINED arg_CATALOG)
    message(FATAL_ERROR "ukembed_add_library: CATALOG is required")
  elseif(DEFINED arg_NAME AND DEFINED arg_TABLES)
    message(FATAL_ERROR "ukembed_add_library: TABLES names each table, so there can be no NAME")
  elseif("TOOLS" IN_LIST ARGN AND NOT arg_TOOLS)
    message(FATAL_ERROR "ukembed_add_library: TOOLS is empty")
  elseif(arg_TOOLS AND arg_INSTALL_IREE)
    message(FATAL_ERROR "ukembed_add_library: TOOLS names an IREE, so there can be no INSTALL_IREE")
  endif()
  # The wheel has this file in share/cmake/ukembed.
  find_program(UKEMBED_EXECUTABLE ukembed
    HINTS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../bin" "$ENV{HOME}/.cargo/bin"
    DOC "The ukembed program" REQUIRED)
  cmake_path(ABSOLUTE_PATH arg_CATALOG)

  if(DEFINED arg_TABLES)
    list(TRANSFORM arg_TABLES PREPEND "--table=" OUTPUT_VARIABLE naming)
    list(TRANSFORM arg_TABLES REPLACE "=.*" "" OUTPUT_VARIABLE names)
    list(REMOVE_DUPLICATES names)
  else()
    if(NOT DEFINED arg_NAME)
      string(MAKE_C_IDENTIFIER "${target}" arg_NAME)
    endif()
    set(names "${arg_NAME}")
    set(naming "--name=${arg_NAME}")
  endif()
  _ukembed_target_list(selecting ${ARGN})
  _ukembed_flags(choosing SDK)
  _ukembed_flags(writing COMPRESS ENCODING FLATTEN)
  _ukembed_flags(checking ALLOW DENY_WARNINGS INSTALL_IREE LEVEL REQUIRE_TARGETS)

  set(out "${CMAKE_CURRENT_BINARY_DIR}/${target}.ukembed")
  list(TRANSFORM names PREPEND "${out}/" OUTPUT_VARIABLE stems)
  if(DEFINED arg_TOOLS)
    _ukembed_write_tables(${target} "Embedding" ${selecting} ${choosing} ${naming} ${writing} --unverified)
    _ukembed_add_verification(${target} ${selecting} ${choosing} ${checking})
  else()
    _ukembed_write_tables(${target} "Verifying and embedding" ${selecting} ${choosing} ${naming} ${writing} ${checking})
  endif()

  list(TRANSFORM stems APPEND ".c" OUTPUT_VARIABLE sources)
  add_library(${target} STATIC ${sources})
  add_dependencies(${target} ${target}_ukembed)
  _ukembed_forward_headers("${out}-include")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${out}>" "$<BUILD_INTERFACE:${out}-include>")
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_STANDARD 11 CXX_STANDARD 17 UKEMBED_PACKAGE_DIR "${out}")
  if(NOT CMAKE_C_COMPILER_LOADED)
    set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
  endif()
endfunction()

# Sets `result` to the flags that hold the target list. The arguments of the call follow it.
function(_ukembed_target_list result)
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
  set(${result} "--targets=${gpus}" "--targets-from=${origin}" PARENT_SCOPE)
endfunction()

# Sets `result` to the flags for the keywords that follow it.
function(_ukembed_flags result)
  set(flags "")
  foreach(keyword IN LISTS ARGN)
    string(TOLOWER "--${keyword}" flag)
    string(REPLACE "_" "-" flag "${flag}")
    # These two are what a switch is parsed as.
    if("${arg_${keyword}}" STREQUAL "TRUE")
      list(APPEND flags "${flag}")
    elseif(NOT "${arg_${keyword}}" STREQUAL "FALSE")
      list(TRANSFORM arg_${keyword} PREPEND "${flag}=")
      list(APPEND flags ${arg_${keyword}})
    endif()
  endforeach()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# Adds `<target>_ukembed`, which writes the files of `stems` in `out`. The flags follow `verb`.
function(_ukembed_write_tables target verb)
  set(tables "")
  foreach(stem IN LISTS stems)
    list(APPEND tables "${stem}.c" "${stem}.h" "${stem}.json" "${stem}Config.cmake")
  endforeach()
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
  list(JOIN names ", " shown)
  _ukembed_forget_inputs(forget ${target}_ukembed)
  add_custom_command(
    OUTPUT "${out}.d"
    BYPRODUCTS ${byproducts}
    ${forget}
    COMMAND "${UKEMBED_EXECUTABLE}" embed "${arg_CATALOG}" --out "${out}" --emit c,cmake,json --depfile "${out}.d" ${ARGN}
    DEPENDS "${UKEMBED_EXECUTABLE}"
    DEPFILE "${out}.d"
    COMMENT "${verb} ${shown}"
    VERBATIM)
  add_custom_target(${target}_ukembed DEPENDS "${out}.d")
  if(TARGET ${target}_ukembed_missing)
    add_dependencies(${target}_ukembed ${target}_ukembed_missing)
  endif()
endfunction()

# Adds `<target>_verified`, which verifies the bytes of the tables with TOOLS. The flags follow `target`.
function(_ukembed_add_verification target)
  # A target need not be there yet, so it is known by not being a path.
  list(TRANSFORM arg_TOOLS REPLACE "^([A-Za-z0-9_.+:-]+)$" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE tools)
  list(TRANSFORM tools PREPEND "--tool=" OUTPUT_VARIABLE naming_tools)
  list(TRANSFORM stems APPEND ".json" OUTPUT_VARIABLE same_files)
  list(TRANSFORM same_files PREPEND "--same-files-as=")
  set(verdict "${out}-verified")
  _ukembed_forget_inputs(forget ${target}_verified)
  add_custom_command(
    OUTPUT "${verdict}.d"
    ${forget}
    COMMAND "${UKEMBED_EXECUTABLE}" embed "${arg_CATALOG}" --out "${verdict}" --name verified --emit json
      --depfile "${verdict}.d" ${same_files} ${naming_tools} ${ARGN}
    DEPENDS "${UKEMBED_EXECUTABLE}" ${tools}
    DEPFILE "${verdict}.d"
    COMMENT "Verifying ${target}"
    VERBATIM)
  add_custom_target(${target}_verified ALL DEPENDS "${verdict}.d")
  add_dependencies(${target}_verified ${target}_ukembed)
endfunction()

# For make, CMake adds each depfile to the inputs that it knew, so a deleted file would have a command run
# on every build. Sets `result` to a command by which a target starts over.
function(_ukembed_forget_inputs result target)
  set(${result} "" PARENT_SCOPE)
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    set(known "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/compiler_depend.internal")
    set(${result} COMMAND "${CMAKE_COMMAND}" -E rm -f "${known}" PARENT_SCOPE)
  endif()
endfunction()

# Writes headers in `folder`, so that each table's can be included by this folder's path from the top of
# the source tree, or of the project.
function(_ukembed_forward_headers folder)
  foreach(top IN ITEMS "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}")
    cmake_path(IS_PREFIX top "${CMAKE_CURRENT_SOURCE_DIR}" is_below)
    if(is_below)
      cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY "${top}" OUTPUT_VARIABLE path)
      cmake_path(RELATIVE_PATH out BASE_DIRECTORY "${folder}/${path}" OUTPUT_VARIABLE back)
      foreach(name IN LISTS names)
        file(CONFIGURE OUTPUT "${folder}/${path}/${name}.h" CONTENT "#include \"@back@/@name@.h\"\n" @ONLY)
      endforeach()
    endif()
  endforeach()
  file(MAKE_DIRECTORY "${folder}")
endfunction()
