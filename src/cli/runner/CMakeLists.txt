# lib/tjit/TARGET.runner, for each target: what `-o` joins a program to. It is a shared object with
# an entry point, so that it can become a library or an executable.
set(runner_dir ${PROJECT_BINARY_DIR}/lib/tjit)
file(MAKE_DIRECTORY ${runner_dir})
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src *.c ../run/*.c
     ../../runtime/*.c ../../base/*.c)
list(APPEND sources cli/files.c cli/report.c cli/streams.c target/cpu.c)
list(APPEND sources exec/definitions.c exec/resolve.c)
set(compile_flags -std=gnu11 -O2 -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections
    -fasynchronous-unwind-tables -D_GNU_SOURCE -DNDEBUG "-DTJIT_VERSION_TEXT=\"${PROJECT_VERSION}\""
    -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src ${fallback_headers})
set(link_flags -shared -s -e _start -Wl,--gc-sections,--no-undefined,--as-needed,-z,now
    -Wl,--hash-style=sysv,--build-id=none,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

function(build_runner target compiler runner)
  set(start ${PROJECT_SOURCE_DIR}/src/target/${target}/start.s)
  if(NOT EXISTS ${start})
    execute_process(COMMAND ${compiler} -print-file-name=Scrt1.o OUTPUT_VARIABLE start
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
  set(objects "")
  foreach(source ${sources} target/${target}/cpus.c)
    string(MAKE_C_IDENTIFIER ${source} name)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}-${name}.o)
    list(APPEND objects ${object})
    add_custom_command(OUTPUT ${object} DEPFILE ${object}.d VERBATIM
      COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${compiler} ${compile_flags} -MMD -MF ${object}.d
              -c ${PROJECT_SOURCE_DIR}/src/${source} -o ${object}
      DEPENDS ${PROJECT_SOURCE_DIR}/src/${source}
      COMMENT "Building ${source} for the ${target} runner")
  endforeach()
  add_custom_command(OUTPUT ${runner} VERBATIM
    COMMAND ${compiler} ${link_flags} ${start} ${objects} -lm -ldl -lpthread -o ${runner}
    DEPENDS ${objects} ${start} exports.map
    COMMENT "Linking the ${target} runner")
endfunction()

set(runners "")
foreach(target ${tjit_targets})
  set(runner ${runner_dir}/${target}.runner)
  find_program(TJIT_${target}_COMPILER ${target}-linux-gnu-gcc)
  set(compiler ${TJIT_${target}_COMPILER})
  if(target STREQUAL CMAKE_SYSTEM_PROCESSOR AND (NOT compiler OR NOT is_own_checkout))
    set(compiler ${CMAKE_C_COMPILER})
  endif()
  if(NOT compiler)
    message(STATUS "No ${target}-linux-gnu-gcc: -o will make only objects for ${target}")
    continue()
  elseif(TJIT_HOST_BUILD AND is_own_checkout)
    set(original ${TJIT_HOST_BUILD}/lib/tjit/${target}.runner)
    add_custom_command(OUTPUT ${runner} COMMAND ${CMAKE_COMMAND} -E copy ${original} ${runner}
                       DEPENDS ${original} VERBATIM)
  else()
    build_runner(${target} ${compiler} ${runner})
  endif()
  list(APPEND runners ${runner})
endforeach()
add_custom_target(runners DEPENDS ${runners})
add_dependencies(mlir-tjit runners)
install(FILES ${runners} DESTINATION lib/tjit)

# Never built: it gives these files their warnings in the compilation database, for clang-tidy.
add_library(runner-sources OBJECT EXCLUDE_FROM_ALL load.c main.c start.c threads.c)

# These parts of the command are not hot, and count towards the size of the runtime.
file(GLOB cold_sources ../aot/*.c ../run/*.c)
set_source_files_properties(${cold_sources} DIRECTORY ${PROJECT_SOURCE_DIR}
                            PROPERTIES COMPILE_OPTIONS -Os)
