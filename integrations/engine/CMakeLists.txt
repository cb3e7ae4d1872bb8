# libtjit-engine, MLIR's C API for its execution engine. It links no MLIR: the host brings its own.
add_library(tjit-engine-objects OBJECT engine.c)
target_include_directories(tjit-engine-objects SYSTEM PRIVATE ${TJIT_LLVM_PREFIX}/include)

add_library(tjit-engine SHARED $<TARGET_OBJECTS:tjit-engine-objects>)
add_library(tjit-engine-static STATIC $<TARGET_OBJECTS:tjit-engine-objects>)
set_target_properties(tjit-engine PROPERTIES EXPORT_NAME engine INSTALL_RPATH $ORIGIN
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(tjit-engine-static PROPERTIES EXPORT_NAME engine-static
                      OUTPUT_NAME tjit-engine)
# Python loads it before the library that has the rest of the C API.
target_link_options(tjit-engine PRIVATE LINKER:-z,lazy)
target_link_libraries(tjit-engine PUBLIC tjit-shared)
target_link_libraries(tjit-engine-static PUBLIC tjit-static)
add_library(tjit::engine ALIAS tjit-engine)
add_library(tjit::engine-static ALIAS tjit-engine-static)

install(TARGETS tjit-engine tjit-engine-static EXPORT tjit DESTINATION lib)
configure_file(tjit-engine.pc.in tjit-engine.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tjit-engine.pc DESTINATION lib/pkgconfig)
