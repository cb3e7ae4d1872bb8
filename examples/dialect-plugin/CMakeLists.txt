# Builds libfixed.so, on its own or as `ninja -C build fixed` in mlir-tjit's tree.
cmake_minimum_required(VERSION 3.25)
project(fixed LANGUAGES CXX)

set(TJIT_LLVM_PREFIX /usr/lib/llvm-22 CACHE PATH "Where LLVM and MLIR 22 are installed")

add_library(fixed MODULE Fixed.cpp)
foreach(part dialect-decls dialect-defs typedef-decls typedef-defs op-decls op-defs)
  add_custom_command(
    OUTPUT ${part}.inc
    COMMAND ${TJIT_LLVM_PREFIX}/bin/mlir-tblgen -gen-${part} -I ${TJIT_LLVM_PREFIX}/include
            ${CMAKE_CURRENT_SOURCE_DIR}/Fixed.td -o ${part}.inc
    DEPENDS Fixed.td)
  target_sources(fixed PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${part}.inc)
endforeach()
target_compile_features(fixed PRIVATE cxx_std_17)
# MLIR's templates take minutes to optimise, and this code runs once for each op.
target_compile_options(fixed PRIVATE -O0 -g0)
target_include_directories(fixed SYSTEM PRIVATE ${TJIT_LLVM_PREFIX}/include
                                                ${CMAKE_CURRENT_BINARY_DIR})
target_link_directories(fixed PRIVATE ${TJIT_LLVM_PREFIX}/lib)
target_link_libraries(fixed PRIVATE MLIR LLVM)
