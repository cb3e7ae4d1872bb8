# Builds the compiler proper twice: once to count what it does on cmake/training, and again as one
# object, optimised by those counts. Replaces runtime_objects.
set(guided_sources ${runtime_sources})
list(FILTER guided_sources INCLUDE REGEX
     "^src/((base|dialects|front|ir|lower|mlir|opt|stitch|syntax|target)/.*|api/module|object/layout|exec/link)\\.c$")
list(FILTER guided_sources EXCLUDE REGEX "^src/(.*/vector|front/bytecode)/") # the training has none
list(FILTER guided_sources EXCLUDE REGEX "^src/target/.*/linking\\.c$") # nor does it link
set(other_sources ${runtime_sources})
list(REMOVE_ITEM other_sources ${guided_sources})
set(training ${PROJECT_BINARY_DIR}/training)

# tjit-objects is not built, but still gives clang-tidy each file's ordinary flags.
set_target_properties(tjit-objects PROPERTIES EXCLUDE_FROM_ALL ON)
add_library(tjit-others OBJECT ${other_sources})
add_library(tjit-counting OBJECT ${guided_sources})
add_library(tjit-guided OBJECT ${guided_sources})
add_executable(tjit-counting-command ${command_sources})
add_executable(tjit-counting-query examples/embed/query.c)
foreach(target others counting guided counting-command counting-query)
  add_dependencies(tjit-${target} generator-version)
  set_target_properties(tjit-${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF
                                                  RUNTIME_OUTPUT_DIRECTORY ${training})
endforeach()
# The two copies must agree on what a function is called in the counts. GCC's usual name for a static
# one depends on the object's path, and ccache may rewrite the source's.
foreach(target tjit-counting tjit-guided)
  target_compile_options(${target} PRIVATE --param=profile-func-internal-id=1)
  set_target_properties(${target} PROPERTIES C_COMPILER_LAUNCHER "")
endforeach()

# Branches alone are counted, at a fixed address, so that the counts are the same every time.
target_compile_options(tjit-counting PRIVATE -fprofile-arcs -g0)
foreach(program tjit-counting-command tjit-counting-query)
  target_link_libraries(${program} PRIVATE tjit-counting tjit-others tjit-builtin m dl pthread)
  target_link_options(${program} PRIVATE -fprofile-arcs -no-pie)
endforeach()

set(trained_targets ${tjit_targets})
if(TJIT_ONE_TARGET)
  set(trained_targets ${CMAKE_SYSTEM_PROCESSOR})
endif()
file(GLOB training_inputs CONFIGURE_DEPENDS cmake/training/*)
add_custom_command(OUTPUT ${training}/counted VERBATIM COMMENT "Profiling the compiler"
  COMMAND ${PROJECT_SOURCE_DIR}/cmake/training/train ${training}
          ${PROJECT_BINARY_DIR}/CMakeFiles/tjit-counting.dir
          ${PROJECT_BINARY_DIR}/CMakeFiles/tjit-guided.dir ${trained_targets}
  COMMAND ${CMAKE_COMMAND} -E touch ${training}/counted
  DEPENDS tjit-counting-command tjit-counting-query ${training_inputs})
add_custom_target(tjit-training DEPENDS ${training}/counted)
add_dependencies(tjit-guided tjit-training)

# All that ran counts as hot, and what did not is optimised as usual. The compiler's loops make a few
# trips each, so unrolling, peeling and vectorising them only costs time.
# A missing count is no error; the counting copy has already been held to -Werror.
set(guided_flags -flto -fno-plt -fprofile-use -fprofile-partial-training -Wno-error
    --param=hot-bb-count-ws-permille=1000 -fno-profile-values -fno-vpt -fno-tracer -fno-unroll-loops
    -fno-peel-loops -fno-split-loops -fno-tree-vectorize -fno-tree-loop-distribute-patterns)
# Including the stamp, which is empty, makes each object depend on the counts.
target_compile_options(tjit-guided PRIVATE ${guided_flags} "SHELL:-include ${training}/counted")

# Plain machine code, so that whoever links libtjit.a needs no LTO.
set(guided_object ${training}/compiler.o)
separate_arguments(user_flags UNIX_COMMAND "${CMAKE_C_FLAGS}")
add_custom_command(OUTPUT ${guided_object} VERBATIM COMMAND_EXPAND_LISTS
  COMMENT "Optimising the compiler by its profile"
  COMMAND ${CMAKE_C_COMPILER} ${user_flags} ${guided_flags} -flto=auto -r -nostdlib
          -flinker-output=nolto-rel $<TARGET_OBJECTS:tjit-guided> -o ${guided_object}
  DEPENDS tjit-guided $<TARGET_OBJECTS:tjit-guided>)
add_custom_target(tjit-compiler DEPENDS ${guided_object})
set(runtime_objects ${guided_object} $<TARGET_OBJECTS:tjit-others> $<TARGET_OBJECTS:tjit-builtin>)
