# The libFuzzer targets, in a build of their own: `make fuzzers`.
set(wrapped malloc calloc realloc strdup asprintf mmap mprotect memfd_create ftruncate pwrite)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/base/arena.c DIRECTORY ${PROJECT_SOURCE_DIR} APPEND
             PROPERTY COMPILE_OPTIONS -include ${CMAKE_CURRENT_SOURCE_DIR}/weak_arena.h)

add_library(fuzz-harness OBJECT harness.c faults.c)
# Which allocation fails is not progress.
target_compile_options(fuzz-harness PRIVATE -fno-sanitize=fuzzer-no-link)

add_custom_target(fuzzers)
foreach(name reader bytecode builder store saved)
  add_executable(fuzz-${name} ${name}.c ${runtime_objects})
  target_link_libraries(fuzz-${name} PRIVATE fuzz-harness m)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer ${wrapped})
  add_dependencies(fuzzers fuzz-${name})
endforeach()
target_sources(fuzz-builder PRIVATE builder_generic.c)
