# tjit.so, the JIT provider for PostgreSQL 15. Only `make postgres` and the tests build it.
set(TJIT_POSTGRES_INCLUDE /usr/include/postgresql/15/server CACHE PATH
    "What PostgreSQL 15's `pg_config --includedir-server` prints")

add_library(tjit-postgres MODULE EXCLUDE_FROM_ALL
            aggregates.c deform.c emit.c expression.c operators.c provider.c)
set_target_properties(tjit-postgres PROPERTIES PREFIX "" OUTPUT_NAME tjit
                      C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/postgres)
target_include_directories(tjit-postgres SYSTEM PRIVATE ${TJIT_POSTGRES_INCLUDE})
# PostgreSQL's headers assume these.
target_compile_options(tjit-postgres PRIVATE -fno-strict-aliasing -fwrapv)
target_link_options(tjit-postgres PRIVATE
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_libraries(tjit-postgres PRIVATE tjit-static)
