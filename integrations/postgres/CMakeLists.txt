# tjit.so, the JIT provider for PostgreSQL. Only `make postgres` and the tests build it.
set(TJIT_PG_CONFIG /usr/lib/postgresql/15/bin/pg_config CACHE FILEPATH
    "The pg_config of the PostgreSQL that the provider is for")
execute_process(COMMAND ${TJIT_PG_CONFIG} --includedir-server
                OUTPUT_VARIABLE headers OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT headers)
  return()
endif()

add_library(tjit-postgres MODULE EXCLUDE_FROM_ALL
            aggregates.c deform.c emit.c expression.c later.c operators.c provider.c)
set_target_properties(tjit-postgres PROPERTIES PREFIX "" OUTPUT_NAME tjit
                      C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/postgres)
target_include_directories(tjit-postgres SYSTEM PRIVATE ${headers})
target_compile_options(tjit-postgres PRIVATE -idirafter${CMAKE_CURRENT_SOURCE_DIR}/fallback)
# PostgreSQL's headers assume these.
target_compile_options(tjit-postgres PRIVATE -fno-strict-aliasing -fwrapv)
target_link_options(tjit-postgres PRIVATE
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_libraries(tjit-postgres PRIVATE tjit-static)
# It tells the tools which server to start.
add_custom_command(TARGET tjit-postgres POST_BUILD VERBATIM COMMAND ${CMAKE_COMMAND} -E create_symlink
                   ${TJIT_PG_CONFIG} ${PROJECT_BINARY_DIR}/postgres/pg_config)
