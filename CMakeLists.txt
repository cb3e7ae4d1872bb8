# The runtime, the command and the generator. The Makefile is the usual way in.
cmake_minimum_required(VERSION 3.21)
file(STRINGS include/tjit.h version REGEX "^#define TJIT_VERSION_[A-Z]+ [0-9]+$")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)
project(tjit VERSION ${version} LANGUAGES C ASM DESCRIPTION "A template JIT compiler for MLIR")

set(TJIT_HOST_BUILD "" CACHE PATH
    "A finished build for this machine, whose generator and templates this build uses")
set(TJIT_LLVM_PREFIX /usr/lib/llvm-22 CACHE PATH "Where LLVM and MLIR 22 are installed")
option(TJIT_FUZZERS "Build the libFuzzer targets; needs Clang and its sanitizer flags" OFF)
option(TJIT_PROFILE_GUIDED "Optimise the runtime by its own profile; only with a native GCC" OFF)

# The archive of `make dist` has what a host build would give, but for the programs.
set(is_own_checkout ${PROJECT_IS_TOP_LEVEL})
if(EXISTS ${PROJECT_SOURCE_DIR}/prebuilt)
  set(TJIT_HOST_BUILD ${PROJECT_SOURCE_DIR}/prebuilt)
  set(is_own_checkout OFF)
endif()
option(TJIT_WERROR "Treat warnings as errors" ${is_own_checkout})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
if(CMAKE_CROSSCOMPILING AND NOT TJIT_HOST_BUILD)
  message(FATAL_ERROR "A cross build needs -DTJIT_HOST_BUILD=DIR: see docs/building.md")
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runtime)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include_directories(include src)
add_compile_definitions(_GNU_SOURCE TJIT_VERSION_TEXT="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra $<$<BOOL:${TJIT_WERROR}>:-Werror>)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL riscv64) # elsewhere it is GCC's default
  add_compile_options(-fasynchronous-unwind-tables)
endif()

include(cmake/targets.cmake)
set(fallback_headers -idirafter${PROJECT_SOURCE_DIR}/src/target/x86_64/fallback)
set_source_files_properties(src/target/x86_64/cpus.c PROPERTIES COMPILE_OPTIONS ${fallback_headers})

# The runtime and the generator share a version, which names what the generator would make.
set(version_header ${PROJECT_BINARY_DIR}/generated/generator_version.h)
if(TJIT_HOST_BUILD)
  include_directories(${TJIT_HOST_BUILD}/generated)
  add_custom_target(generator-version)
else()
  include_directories(${PROJECT_BINARY_DIR}/generated)
  file(GLOB_RECURSE version_sources CONFIGURE_DEPENDS src/gen/*.[ch] src/gen/*.cpp src/store/*.h
       src/template/*.h src/target/*/holes.[ch] src/target/cpu.h src/target/*/cpus.c
       src/target/gen/*.[ch] src/target/*/gen/*.c)
  add_custom_command(OUTPUT ${version_header} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${version_header} "-DSOURCES=${version_sources}"
            -P ${PROJECT_SOURCE_DIR}/cmake/generator-version.cmake
    DEPENDS ${version_sources} cmake/generator-version.cmake)
  set(schemas ${PROJECT_BINARY_DIR}/generated/op_schemas.inc)
  add_custom_command(OUTPUT ${schemas} VERBATIM
    COMMAND ${PROJECT_SOURCE_DIR}/cmake/op-schemas ${TJIT_LLVM_PREFIX} ${schemas}
    DEPENDS cmake/op-schemas ${TJIT_LLVM_PREFIX}/bin/llvm-tblgen)
  set(linalg_table ${PROJECT_BINARY_DIR}/generated/linalg_table.inc)
  add_custom_command(OUTPUT ${linalg_table} VERBATIM
    COMMAND ${PROJECT_SOURCE_DIR}/cmake/linalg-table ${TJIT_LLVM_PREFIX} ${linalg_table}
    DEPENDS cmake/linalg-table ${TJIT_LLVM_PREFIX}/bin/llvm-tblgen)
  add_custom_target(generator-version DEPENDS ${version_header} ${schemas} ${linalg_table})
endif()

if(NOT TJIT_HOST_BUILD)
  add_subdirectory(src/gen)
endif()

file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c src/cli/run/*.c src/cli/aot/*.c)
file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*.c src/*.S)
list(FILTER runtime_sources EXCLUDE REGEX "^src/cli/|/gen/")
add_library(tjit-objects OBJECT ${runtime_sources})
add_dependencies(tjit-objects generator-version)

# Defines tjit-builtin, the object library that holds the built-in templates.
add_subdirectory(templates)
set(runtime_objects $<TARGET_OBJECTS:tjit-objects> $<TARGET_OBJECTS:tjit-builtin>)
if(TJIT_PROFILE_GUIDED AND CMAKE_C_COMPILER_ID STREQUAL GNU AND NOT CMAKE_CROSSCOMPILING
   AND CMAKE_BUILD_TYPE MATCHES "^Rel")
  include(cmake/profile-guided.cmake)
endif()

add_library(tjit-static STATIC ${runtime_objects})
add_library(tjit-shared SHARED ${runtime_objects})
set_target_properties(tjit-static tjit-shared PROPERTIES OUTPUT_NAME tjit)
set_target_properties(tjit-shared PROPERTIES VERSION ${PROJECT_VERSION}
                                             SOVERSION ${PROJECT_VERSION_MAJOR})
if(TARGET tjit-compiler)
  add_dependencies(tjit-static tjit-compiler)
  add_dependencies(tjit-shared tjit-compiler)
endif()
set(c_libraries m dl pthread) # before glibc 2.34, the last two are apart
target_link_libraries(tjit-static INTERFACE ${c_libraries})
target_link_libraries(tjit-shared PRIVATE ${c_libraries})
# GDB's hook is not exported, yet must be global in the ordinary symbol table for GDB to see it.
target_link_options(tjit-shared PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/api/exports.map)
add_custom_command(TARGET tjit-shared POST_BUILD COMMAND ${CMAKE_OBJCOPY} --wildcard
                   "--globalize-symbol=__jit_debug_*" $<TARGET_FILE:tjit-shared> VERBATIM)

foreach(library tjit-static tjit-shared)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:include>)
endforeach()
add_library(tjit::tjit ALIAS tjit-shared)
add_library(tjit::static ALIAS tjit-static)

add_executable(mlir-tjit ${command_sources})
target_link_libraries(mlir-tjit PRIVATE tjit-static)
target_link_options(mlir-tjit PRIVATE -static-libgcc) # its unwinder, for fault reports

if(EXISTS ${TJIT_LLVM_PREFIX}/include/mlir-c/ExecutionEngine.h)
  add_subdirectory(integrations/engine)
endif()

include(cmake/install.cmake)

# A project that includes this one gets none of the targets below, nor their names.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

add_subdirectory(src/cli/runner)
add_custom_target(quick DEPENDS mlir-tjit)
if(NOT TJIT_HOST_BUILD)
  include(cmake/dist.cmake)
  add_subdirectory(bench)
  add_subdirectory(integrations/postgres)
  add_subdirectory(integrations/lingodb)
endif()

if(TJIT_FUZZERS)
  add_subdirectory(tests/fuzz/libfuzzer libfuzzer)
endif()

# Each tests/unit/NAME.c is a program that exits with 0 when it passes.
file(GLOB unit_sources CONFIGURE_DEPENDS tests/unit/*.c)
add_custom_target(unit-tests)
if(NOT TJIT_HOST_BUILD)
  add_subdirectory(examples/dialect-plugin EXCLUDE_FROM_ALL)
  add_subdirectory(tests/compiler/sources sources-driver) # scripts/run-tests empties build/tests
  add_dependencies(unit-tests lingodb-host fixed sources-driver)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL riscv64)
  add_library(hwprobe MODULE EXCLUDE_FROM_ALL tests/compiler/cpus/Inputs/hwprobe.c)
  set_target_properties(hwprobe PROPERTIES C_VISIBILITY_PRESET default)
  add_dependencies(unit-tests hwprobe)
endif()
foreach(source ${unit_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(unit-${name} EXCLUDE_FROM_ALL ${source})
  set_target_properties(unit-${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unit)
  target_link_libraries(unit-${name} PRIVATE tjit-static)
  add_dependencies(unit-tests unit-${name})
endforeach()
