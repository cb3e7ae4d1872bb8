# mlir-peer, which times stock MLIR and LLVM. Only the benchmarks build it.
add_executable(mlir-peer EXCLUDE_FROM_ALL peer.c)
enable_language(CXX)
set_target_properties(mlir-peer PROPERTIES LINKER_LANGUAGE CXX)
target_include_directories(mlir-peer SYSTEM PRIVATE ${TJIT_LLVM_PREFIX}/include)
target_link_directories(mlir-peer PRIVATE ${TJIT_LLVM_PREFIX}/lib)
target_link_libraries(mlir-peer PRIVATE
                      MLIRCAPIRegisterEverything MLIRCAPITarget MLIRCAPIIR MLIR LLVM)

add_library(qemu-count MODULE EXCLUDE_FROM_ALL count.c)
add_dependencies(mlir-peer qemu-count)

# builder-bench, which times the builder against mlir::ExecutionEngine.
add_executable(builder-bench EXCLUDE_FROM_ALL builder/main.c builder/query.c builder/stock.cpp)
set_target_properties(builder-bench PROPERTIES CXX_STANDARD 17)
set_source_files_properties(builder/stock.cpp PROPERTIES COMPILE_OPTIONS -g0)
target_include_directories(builder-bench SYSTEM PRIVATE ${TJIT_LLVM_PREFIX}/include)
target_link_directories(builder-bench PRIVATE ${TJIT_LLVM_PREFIX}/lib)
target_link_libraries(builder-bench PRIVATE tjit-static MLIRCAPIRegisterEverything MLIRCAPIIR
                      MLIRExecutionEngineShared MLIR LLVM)
