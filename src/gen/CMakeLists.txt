# mlir-tjit-gen, the one program that links MLIR, LLVM and Capstone.
enable_language(CXX)


file(GLOB_RECURSE generator_sources CONFIGURE_DEPENDS *.c *.cpp ../target/*.c ../template/*.c)
set(shared_sources
    base/arena.c base/diag.c base/fd.c base/nearest.c base/options.c base/pages.c ir/ir.c store/check.c
    store/client.c store/folder.c store/record.c)
list(TRANSFORM shared_sources PREPEND ${PROJECT_SOURCE_DIR}/src/)
add_executable(mlir-tjit-gen ${generator_sources} ${shared_sources})
set_target_properties(mlir-tjit-gen PROPERTIES CXX_STANDARD 17 INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(mlir-tjit-gen SYSTEM PRIVATE ${TJIT_LLVM_PREFIX}/include)
if(TARGET generator-version)
  add_dependencies(mlir-tjit-gen generator-version)
endif()

# The C API is in static libraries, over the shared MLIR.
foreach(name MLIRCAPIRegisterEverything MLIRCAPITarget MLIRCAPILLVM MLIRCAPIIR MLIR LLVM)
  find_library(TJIT_LIBRARY_${name} ${name} PATHS ${TJIT_LLVM_PREFIX}/lib NO_DEFAULT_PATH REQUIRED)
  target_link_libraries(mlir-tjit-gen PRIVATE ${TJIT_LIBRARY_${name}})
endforeach()
find_library(TJIT_LIBRARY_capstone capstone REQUIRED)
target_link_libraries(mlir-tjit-gen PRIVATE ${TJIT_LIBRARY_capstone})
